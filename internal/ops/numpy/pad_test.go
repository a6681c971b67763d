package numpy_test

import (
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
)

func TestWidthsThatNumPyTakesAreNotRejected(t *testing.T) {
	for _, width := range []string{"np.array([1, 2])", "(True, 1)", "[np.array([1, 2])]"} {
		if g := eval.Explain(&diag.Source{Text: "np.pad(np.zeros(3), " + width + ")"}, eval.Options{}); g.Rejected() {
			t.Errorf("%s: %v", width, g.Failure)
		}
	}
}
