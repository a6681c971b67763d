package eval_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
)

func readSource(path string) (*diag.Source, error) {
	text, err := os.ReadFile(path)
	return &diag.Source{Name: path, Text: string(text)}, err
}

// Each NAME.out is what real Python prints for NAME.py. testdata/live/test_programs.py checks that.
func TestProgramsPrintWhatPythonDoes(t *testing.T) {
	paths, _ := filepath.Glob("testdata/programs/*.py")
	if len(paths) == 0 {
		t.Fatal("no programs")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".py"), func(t *testing.T) {
			source, err := readSource(path)
			recorded, err2 := os.ReadFile(strings.TrimSuffix(path, ".py") + ".out")
			if err != nil || err2 != nil {
				t.Fatal(err, err2)
			}
			g := eval.Explain(source, eval.Options{Read: readSource})
			want := strings.Split(strings.TrimSuffix(string(recorded), "\n"), "\n")
			for i := range min(len(want), len(g.Printed)) {
				if g.Printed[i] != want[i] {
					t.Errorf("line %d of the output:\n got %s\nwant %s", i+1, g.Printed[i], want[i])
				}
			}
			if g.Failure != nil && !g.Failure.NoTensor {
				t.Fatal(describe(g))
			}
			if len(g.Printed) != len(want) {
				t.Errorf("%d lines printed, want %d", len(g.Printed), len(want))
			}
		})
	}
}
