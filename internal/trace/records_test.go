package trace

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

const attached = `{"torch": "2.13.0"}` + "\n"

func copyLine(id, calls int, file string) string {
	return fmt.Sprintf(`{"calls": %d, "bytes": %d, "id": %d, "copy": {"site": {"file": %q, "line": 4}, "op": "reshape", `+
		`"phase": "forward", "size": 48, "ending": "contiguous", `+
		`"operand": {"source": "4x3 float32 strides=(1, 4)", "result": "4x3 float32 strides=(1, 4)"}}}`+"\n", calls, 48*calls, id, file)
}

func reportOf(t *testing.T, roots roots, journals ...string) *Report {
	t.Helper()
	folder := fstest.MapFS{"started": {}}
	for i, journal := range journals {
		folder[fmt.Sprintf("%d.jsonl", i)] = &fstest.MapFile{Data: []byte(journal)}
	}
	records, err := readRecords(folder)
	if err != nil {
		t.Fatal(err)
	}
	return newReport(records, roots)
}

func TestProcessesAreSummedAndRanked(t *testing.T) {
	report := reportOf(t, nil, attached+copyLine(1, 3, "a.py")+copyLine(2, 2, "b.py"), copyLine(1, 5, "b.py"))
	var got []string
	for _, site := range report.Sites {
		got = append(got, fmt.Sprintf("%s %d %d", site.File, site.Calls, site.BytesCopied))
	}
	if want := "b.py 7 336, a.py 3 144"; strings.Join(got, ", ") != want || report.BytesCopied != 480 {
		t.Errorf("got %v and a total of %d, want %s and 480", got, report.BytesCopied, want)
	}
}

func TestAmendmentsAddToAnEntry(t *testing.T) {
	report := reportOf(t, nil, attached+copyLine(1, 3, "a.py")+`{"id": 1, "copy": {"reshape": "reshape 12"}}`+"\n")
	if site := report.Sites[0]; site.Calls != 3 || site.Chain != "4x3 float32 strides=(1, 4) | reshape 12" {
		t.Errorf("got %+v", site)
	}
}

func TestOnlyAHalfWrittenLastLineIsForgiven(t *testing.T) {
	for tail, incomplete := range map[string]int{`{"calls": 1, "by`: 0, "{nonsense}\n": 1, `{"failure": "OSError"}` + "\n": 1} {
		report := reportOf(t, nil, attached+copyLine(1, 1, "a.py")+tail)
		if report.BytesCopied != 48 || len(report.Incomplete) != incomplete {
			t.Errorf("%q: got %d bytes and %q", tail, report.BytesCopied, report.Incomplete)
		}
	}
}

func TestFilesBelowTheWorkingFolderAreRelative(t *testing.T) {
	root := t.TempDir()
	outside := filepath.Join(root+"-other", "a.py")
	for file, want := range map[string]string{
		filepath.Join(root, "src", "a.py"): "src/a.py",
		outside:                            filepath.ToSlash(outside),
		"timm/layers.py":                   "timm/layers.py",
		"<string>":                         "<string>",
	} {
		if got := reportOf(t, roots{root}, copyLine(1, 1, file)).Sites[0].File; got != want {
			t.Errorf("%s: got %s, want %s", file, got, want)
		}
	}
}
