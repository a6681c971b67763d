package advise

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/dim"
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
		if got := advise(t, ops.Torch, c.within); got.Avoidable != dim.Yes || len(got.Fixes) == 0 {
			t.Errorf("within the limit on %s: %+v", name, got)
		}
		if got := advise(t, ops.Torch, c.past).Avoidable; got != dim.Either {
			t.Errorf("past the limit on %s, avoidable is %v", name, got)
		}
		if got := Compare(side(ops.Torch, c.past), side(ops.Torch, c.view)).Elements.Same; got != dim.Either {
			t.Errorf("past the limit on %s, the same is %v", name, got)
		}
	}
}

func TestLimitOfRepairedViews(t *testing.T) {
	for views, partial := range map[int]bool{8: false, 9: true} {
		if got := advise(t, ops.Torch, "3x4"+strings.Repeat(" | T | view 3 4", views)); got.Partial != partial || len(got.Fixes) == 0 {
			t.Errorf("%d rejected views: %+v", views, got)
		}
	}
}

func TestLimitOfCasesVerified(t *testing.T) {
	const chain = "(A, B, C, D, E, G, H, I) | transpose 0 7 | contiguous | [:]" // 256 cases of 4 steps
	for text, everywhere := range map[string]bool{chain: true, chain + " | [:]": false} {
		if got := advise(t, ops.Torch, text).Fixes[0]; (got.Condition == "") != everywhere {
			t.Errorf("%s: %+v", text, got)
		}
	}
}

func searchOf(t *testing.T, chain string) *search {
	g := run(t, ops.Torch, chain)
	return newSearch(lineageOf(g, g.Result))
}

func TestLimitOfSingleDrops(t *testing.T) {
	s := searchOf(t, "3x4"+strings.Repeat(" | clone", 7))
	s.tryDrops()
	for step, want := range map[int]bool{6: true, 7: false} {
		dropsIt := func(v verified) bool { return v.Action == fmt.Sprintf("drop step %d (clone)", step) }
		if slices.ContainsFunc(s.found, dropsIt) != want {
			t.Errorf("dropping step %d alone is tried: %t", step, !want)
		}
	}
}

func TestLimitOfReplayedSteps(t *testing.T) {
	for replayed, want := range map[int]int{29_999: 1, 30_000: 0} {
		s := searchOf(t, "3x4 | T | clone")
		s.replayed = replayed
		if s.tryDrops(); len(s.found) != want {
			t.Errorf("after %d steps, %d fixes are found", replayed, len(s.found))
		}
	}
}

func TestLimitOfListedFixes(t *testing.T) {
	for found, want := range map[int]int{4: 4, 5: 4} {
		s := searchOf(t, "3x4")
		for i := range found { // each changes something else, so none outdoes another
			s.found = append(s.found, verified{Fix: Fix{Chain: strconv.Itoa(i)}, approach: rewriting, changes: 1 << i, lineage: s.original})
		}
		if got := len(s.choose(scopeOf(s.original.g, nil))); got != want {
			t.Errorf("of %d fixes, %d are listed", found, got)
		}
	}
}

func TestLimitOfTries(t *testing.T) {
	// The search counts the outermost index up from 0, and then takes a try for each of the other two.
	for first, want := range map[int64]dim.Truth{65533: dim.Yes, 65534: dim.Either} {
		l := run(t, ops.Torch, "70000x70000x70000 uint8 strides=(31415926535897, 27182818284590, 14142135623731)").Final().Tensor.Layout
		address := first * l.Axes[0].Stride.Number()
		positions, _ := trail{{walk(nil, l).inverse(nil)}}.numeric()
		if _, covered := new(solver).at(positions, address); covered != want {
			t.Errorf("at [%d, 0, 0], covered is %v", first, covered)
		}
	}
}

// Allocations stand in for time, which is too noisy to test.
func TestWorkGrowsWithStepsAndNotWithElements(t *testing.T) {
	for _, pair := range []string{" | T | T", " | T | contiguous", " | T | reshape R C", " | roll 1 0 | half"} {
		work := func(rows, columns string, pairs int) float64 {
			chain := rows + "x" + columns + strings.Repeat(strings.NewReplacer("R", rows, "C", columns).Replace(pair), pairs)
			return testing.AllocsPerRun(1, func() {
				advise(t, ops.Torch, chain)
				Compare(side(ops.Torch, chain), side(ops.Torch, chain))
			})
		}
		short, long, large := work("61", "47", 50), work("61", "47", 500), work("1000003", "1000033", 50)
		if long > 11*short || large > 1.5*short {
			t.Errorf("%s: %v allocations, %v with ten times the steps, %v on a large tensor", pair, short, long, large)
		}
	}
}
