package fix

import (
	"testing"

	"github.com/tlayout/tlayout/internal/analysis/summary"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/eval/evaltest"
)

func TestADropMustHoldEveryTimeThatItsLineRuns(t *testing.T) {
	const head = "x = torch.rand(3, 4)\nfor i in range(3):\n  y = x.T.clone()\n"
	for rest, saved := range map[string]int64{
		"  z = y.sum()\nz":                      3 * 48,
		"  if i == 2: y.add_(1)\n  y.sum()\nx":  0, // the last round needs its copy
		"  if i == 1: y.stride()\n  y.sum()\nx": 0,
	} {
		g := evaltest.Result(t, head+rest, eval.Options{})
		fix := ForLines(g, [][]int{summary.Copies(g)[0].Steps})[0]
		if drops := fix.Action != "" && fix.Rewrite == nil; drops != (saved > 0) || drops && fix.BytesSaved.Number() != saved {
			t.Errorf("%q: %+v", rest, fix)
		}
	}
}
