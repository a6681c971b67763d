package analysis

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/analysis/diff"
	"github.com/tlayout/tlayout/internal/analysis/fix"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/eval/evaltest"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// rolledBack is a chain of so many rolls that cancel, which only enumeration can tell.
func rolledBack(elements, rolls int) string {
	return fmt.Sprintf("%d%s | roll %d", elements, strings.Repeat(" | roll 1", rolls-1), 1-rolls)
}

func firstIndices(count int) string {
	return "300 | [[" + strings.ReplaceAll(words(layout.RowMajor(count)), " ", ", ") + "]]"
}

func TestLimitsOfWhatIsDecided(t *testing.T) {
	for name, c := range map[string]struct{ within, past, view string }{
		"elements": {rolledBack(1<<20, 2), rolledBack(1<<20+1, 2), "1048577"},
		"work":     {rolledBack(1<<20, 15), rolledBack(1<<20, 16), "1048576"},
		"indices":  {firstIndices(256), firstIndices(257), "300 | [:257]"},
	} {
		if got := fix.Find(evaltest.Answer(t, c.within, eval.Options{Framework: ops.Torch})); got.Avoidable != dim.Yes || len(got.Fixes) == 0 {
			t.Errorf("within the limit on %s: %+v", name, got)
		}
		if got := fix.Find(evaltest.Answer(t, c.past, eval.Options{Framework: ops.Torch})).Avoidable; got != dim.Either {
			t.Errorf("past the limit on %s, avoidable is %v", name, got)
		}
		if got := diff.Compare(evaltest.Answer(t, c.past, eval.Options{Framework: ops.Torch}), evaltest.Answer(t, c.view, eval.Options{Framework: ops.Torch})).Elements.Same; got != dim.Either {
			t.Errorf("past the limit on %s, the same is %v", name, got)
		}
	}
}

// Allocations stand in for time, which is too noisy to test.
func TestWorkGrowsWithStepsAndNotWithElements(t *testing.T) {
	for _, pair := range []string{" | T | T", " | T | contiguous", " | T | reshape R C", " | roll 1 0 | half"} {
		work := func(rows, columns string, pairs int) float64 {
			chain := rows + "x" + columns + strings.Repeat(strings.NewReplacer("R", rows, "C", columns).Replace(pair), pairs)
			return testing.AllocsPerRun(1, func() {
				fix.Find(evaltest.Answer(t, chain, eval.Options{Framework: ops.Torch}))
				diff.Compare(evaltest.Answer(t, chain, eval.Options{Framework: ops.Torch}), evaltest.Answer(t, chain, eval.Options{Framework: ops.Torch}))
			})
		}
		short, long, large := work("61", "47", 50), work("61", "47", 500), work("1000003", "1000033", 50)
		if long > 11*short || large > 1.5*short {
			t.Errorf("%s: %v allocations, %v with ten times the steps, %v on a large tensor", pair, short, long, large)
		}
	}
}
