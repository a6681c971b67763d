package ops_test

import (
	"testing"

	"github.com/tlayout/tlayout/internal/corpustest"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/ops"
)

func TestRejectionsHaveTheRecordedException(t *testing.T) {
	type recorded struct {
		Framework ops.Framework
		Python    string
		Exception ops.Exception
	}
	for _, kind := range []string{"torch", "numpy", "cross", "einops", "compute", "layers", "data", "misuse"} {
		checked := 0
		for _, c := range corpustest.Read[recorded](t, corpustest.Path(kind)) {
			if c.Exception == "" {
				continue
			}
			failure := eval.Explain(&diag.Source{Text: c.Python}, eval.Options{Framework: c.Framework}).Failure
			if failure == nil || failure.Kind != diag.Rejected {
				t.Errorf("%s: want %s, got %v", c.Python, c.Exception, failure)
			} else if failure.Why != nil && failure.Op != nil { // or else Python itself raises, as for a tuple's index
				if checked++; failure.Why.Exception(failure.Op) != c.Exception {
					t.Errorf("%s: want %s, got %s", c.Python, c.Exception, failure.Why.Exception(failure.Op))
				}
			}
		}
		if checked == 0 {
			t.Errorf("no case of %s is rejected", kind)
		}
	}
}
