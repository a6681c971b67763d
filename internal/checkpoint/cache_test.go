package checkpoint

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// matrix is a checkpoint with one tensor, w. Its size does not depend on the number of rows.
func matrix(rows int) string {
	return safetensorsFile(fmt.Sprintf(`{"w":{"dtype":"U8","shape":[%d,%d],"data_offsets":[0,6]}}`, rows, 6/rows), 6)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

func wantRows(t *testing.T, cache *Cache, path string, rows int64) *File {
	t.Helper()
	file, err := cache.Read(path)
	if err != nil || file.Tensors[0].Shape[0] != rows {
		t.Fatalf("got %+v, %v; want %d rows", file, err, rows)
	}
	return file
}

// longAfter runs a test on a fake clock by which every file is old enough to be cached.
func longAfter(t *testing.T, test func(t *testing.T)) {
	later := time.Now().Add(24 * time.Hour)
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(later))
		test(t)
	})
}

// saveOnALaterTick overwrites a file until the file system's clock shows it, as it would for an old file.
func saveOnALaterTick(t *testing.T, path, content string) {
	for before := stampOf(path).changed; stampOf(path).changed == before; {
		save(t, path, content)
	}
}

func TestCacheSeesEveryKindOfChange(t *testing.T) {
	for name, change := range map[string]func(t *testing.T, path string){
		"saved again": func(t *testing.T, path string) { saveOnALaterTick(t, path, matrix(3)) },
		"saved with its old time": func(t *testing.T, path string) {
			if runtime.GOOS == "windows" {
				t.Skip("there is no inode change time")
			}
			modified := time.Unix(0, stampOf(path).modified)
			saveOnALaterTick(t, path, matrix(3))
			must(t, os.Chtimes(path, modified, modified))
		},
		"renamed over": func(t *testing.T, path string) {
			modified := time.Unix(0, stampOf(path).modified)
			save(t, path+".new", matrix(3))
			must(t, os.Chtimes(path+".new", modified, modified))
			must(t, os.Rename(path+".new", path))
		},
	} {
		for _, asked := range []string{"shard", "index"} {
			t.Run(name+"/"+asked, func(t *testing.T) {
				longAfter(t, func(t *testing.T) {
					folder := folderOf(t, "shard", matrix(2), "index", `{"weight_map": {"w": "shard"}}`)
					cache, path := new(Cache), filepath.Join(folder, asked)
					if first, second := wantRows(t, cache, path, 2), wantRows(t, cache, path, 2); first != second {
						t.Error("an unchanged file was read again")
					}
					change(t, filepath.Join(folder, "shard"))
					wantRows(t, cache, path, 3)
				})
			})
		}
	}
}

func TestCacheFollowsALinkThatMoves(t *testing.T) {
	longAfter(t, func(t *testing.T) {
		cache, link := new(Cache), filepath.Join(folderOf(t, "2", matrix(2), "3", matrix(3)), "latest")
		for _, rows := range []int64{2, 3} {
			if err := os.Symlink(fmt.Sprint(rows), link); err != nil {
				t.Skip(err)
			}
			wantRows(t, cache, link, rows)
			must(t, os.Remove(link))
		}
	})
}

func TestCacheSeesASaveWithinOneClockTick(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache, path := new(Cache), filepath.Join(folderOf(t, "m", matrix(2)), "m")
		time.Sleep(time.Until(time.Unix(0, stampOf(path).changed).Add(10 * time.Millisecond)))
		wantRows(t, cache, path, 2)
		save(t, path, matrix(3))
		for _, entry := range cache.entries {
			entry.stamps[path] = stampOf(path) // as if the save had left the stamp as it was
		}
		wantRows(t, cache, path, 3)
	})
	wholeSecond := time.Unix(1e9, 0)
	if !(stamp{changed: wholeSecond.UnixNano()}).isRecent(wholeSecond.Add(2 * time.Second)) {
		t.Error("a clock that counts pairs of seconds is trusted too soon")
	}
}

func TestCacheKeepsNoErrorAndNoRemovedFile(t *testing.T) {
	longAfter(t, func(t *testing.T) {
		folder := folderOf(t, "index", `{"weight_map": {"w": "shard"}}`)
		cache, shard := new(Cache), filepath.Join(folder, "shard")
		_, err := os.Stat(shard)
		missing := errors.Unwrap(err).Error() // in the system's words
		for path, want := range map[string]string{shard: missing, filepath.Join(folder, "index"): `shard "shard": ` + missing} {
			for range 2 {
				if _, err := cache.Read(path); err == nil || err.Error() != want {
					t.Fatalf("%s without its data: got %v, want %q", path, err, want)
				}
				save(t, shard, matrix(2))
				wantRows(t, cache, path, 2)
				must(t, os.Remove(shard))
			}
		}
	})
}

func TestCacheDropsTheLeastRecentlyUsed(t *testing.T) {
	for _, c := range []struct{ nameBytes, kept int }{{1, 255}, {maxCachedBytes / 5, 4}, {maxCachedBytes, minCachedFiles}} {
		longAfter(t, func(t *testing.T) {
			content := safetensorsFile(`{"`+strings.Repeat("w", c.nameBytes)+`":{"dtype":"U8","shape":[2],"data_offsets":[0,2]}}`, 2)
			cache, path := new(Cache), filepath.Join(folderOf(t, "m", content), "m")
			inUse := wantRows(t, cache, path, 2)
			for i := range c.kept + 1 {
				save(t, fmt.Sprint(path, i), content)
				wantRows(t, cache, fmt.Sprint(path, i), 2)
				if wantRows(t, cache, path, 2) != inUse {
					t.Fatal("the file in use was dropped")
				}
			}
			if len(cache.entries) != c.kept {
				t.Errorf("%d files with names of %d bytes are kept, want %d", len(cache.entries), c.nameBytes, c.kept)
			}
		})
	}
}
