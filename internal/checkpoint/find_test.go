package checkpoint

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// folderOf writes files, given as names and contents in turn.
func folderOf(t *testing.T, files ...string) string {
	folder := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(folder, pair[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(pair[1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestFolderSearch(t *testing.T) {
	clean, pointer := string(fixture(t, "clean.pt")), "version https://git-lfs.github.com/spec/v1\n"
	folder := folderOf(t,
		".git/object", clean, "README.md", "# A model", "config.json", "{}", "tokenizer.model", pointer,
		"deep/no-extension", clean, "index.json", `{"weight_map": {"bias": "./shard"}}`, "shard", clean,
		"unfetched.safetensors", pointer, "quantized", "GGUF\x03\x00\x00\x00", "self.json", `{"weight_map": {"a": "self.json"}}`)
	var got []string
	for _, c := range Find([]string{folder}) {
		switch _, err := Read(c.Path); {
		case err == nil:
			got = append(got, filepath.Base(c.Path))
		case !c.ignorable(err):
			got = append(got, filepath.Base(c.Path)+" fails")
		}
	}
	want := []string{"no-extension", "index.json", "quantized fails", "self.json fails", "unfetched.safetensors fails"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBadShardsLeaveTheOthers(t *testing.T) {
	for entry, cause := range map[string]string{
		`"x": "absent"`:   `shard "absent"`,
		`"x": "../good"`:  "outside the checkpoint's folder",
		`"x": "good"`:     `"x" is in this shard, but it is not`,
		`"x": "cut.part"`: `shard "cut.part": cut off`,
	} {
		clean := string(fixture(t, "clean.pt"))
		index := "\ufeff" + `{"weight_map": {"bias": "good", ` + entry + `}}`
		file, err := Read(filepath.Join(folderOf(t, "index", index, "good", clean, "cut.part", clean[:500]), "index"))
		if err == nil || !strings.Contains(err.Error(), cause) || len(file.Tensors) != 2 {
			t.Errorf("%s: got %+v, %v", entry, file, err)
		}
	}
}
