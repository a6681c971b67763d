package trace

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tlayout/tlayout/internal/trace/journal"
)

const attached = `{"torch": "2.13.0"}` + "\n"

const transposed = `{"shape":[4,3],"strides":[1,4],"dtype":"float32","storage":1,"from":%d}`

// callLines is a call of op that copies a transposed tensor, whose source is the output with the number from.
func callLines(number, calls int, file, op, args string, from int) string {
	operand := fmt.Sprintf(transposed, from)
	return fmt.Sprintf(`{"place":%d,"site":{"file":%q,"line":4}}
{"call":%[1]d,"at":%[1]d,"op":%[3]q,"form":"method","phase":"forward","args":[{"tensor":%[4]s}%[5]s],"outputs":[{"shape":[12],"strides":[1],"dtype":"float32","storage":2}]}
{"calls":%d,"bytes":%d,"copy_in":%[1]d,"operand":%[4]s,"wanted":"contiguous","size":48}
`, number, file, op, operand, args, calls, 48*calls)
}

func copyLine(number, calls int, file string) string {
	return callLines(number, calls, file, "flatten", "", 0)
}

// viewLines is output 1: a view of a 3x4 tensor that was seen to give the transposed one.
func viewLines(op, args string) string {
	return fmt.Sprintf(`{"place":1,"site":{"file":"view.py","line":7}}
{"call":1,"at":1,"op":%q,"form":"method","args":[{"tensor":{"shape":[3,4],"strides":[4,1],"dtype":"float32","storage":1}}%s],"outputs":[%s]}
`, op, args, fmt.Sprintf(transposed, 0))
}

func reportOf(t *testing.T, roots roots, journals ...string) *Report {
	t.Helper()
	folder := fstest.MapFS{"started": {}}
	for i, text := range journals {
		folder[fmt.Sprintf("%d.jsonl", i)] = &fstest.MapFile{Data: []byte(text)}
	}
	run, err := journal.Read(folder)
	if err != nil {
		t.Fatal(err)
	}
	return newReport(run, roots)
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

func TestChainsReasonsAndCauses(t *testing.T) {
	const unexplained = "4x3 strides=(1, 4) | flatten"
	for name, test := range map[string]struct{ view, viewArgs, op, args, chain, differs string }{
		"the program's own call":         {"T", "", "flatten", "", "3x4 | T | flatten", ""},
		"an op that the engine lacks":    {"T", "", "my_op", ",1", "3x4 | T | contiguous", ""},
		"an argument that it lacks":      {"T", "", "reshape", ",{}", "3x4 | T | contiguous", ""},
		"a view that the engine lacks":   {"my_view", "", "flatten", "", unexplained, ""},
		"a view that gave other strides": {"view", ",4,3", "flatten", "", unexplained, ""},
		"a call that should have failed": {"T", "", "view", ",12", "3x4 | T | contiguous", "rejects"},
	} {
		report := reportOf(t, nil, attached+viewLines(test.view, test.viewArgs)+callLines(2, 1, "a.py", test.op, test.args, 1))
		got := report.Sites[0]
		if got.Chain != test.chain || got.Why == nil || got.Cause == nil || got.Cause.Line != 7 || report.Causes[0].Op != test.view {
			t.Errorf("%s: got %+v, want the chain %s, a reason and line 7", name, got.Explanation, test.chain)
		}
		if (got.EngineDiffers == "") != (test.differs == "") || !strings.Contains(got.EngineDiffers, test.differs) {
			t.Errorf("%s: marked %q, want %q", name, got.EngineDiffers, test.differs)
		}
	}
}

func TestAForkedChildRefersToItsParentsCalls(t *testing.T) {
	report := reportOf(t, nil, `{"parent":"1.jsonl"}`+"\n"+callLines(2, 1, "a.py", "flatten", "", 1), attached+viewLines("T", ""))
	if cause := report.Sites[0].Cause; cause == nil || cause.File != "view.py" {
		t.Errorf("got %+v", cause)
	}
}

func TestADTypeThatTheEngineLacksIsMarked(t *testing.T) {
	got := reportOf(t, nil, attached+strings.ReplaceAll(copyLine(1, 1, "a.py"), "float32", "float3")).Sites[0]
	if got.BytesCopied != 48 || got.Why != nil || !strings.Contains(got.EngineDiffers, "cannot replay") {
		t.Errorf("got %+v", got)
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
