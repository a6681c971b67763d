package fix

import (
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/eval/evaltest"
	"github.com/tlayout/tlayout/internal/ops"
)

func TestLimitOfCasesVerified(t *testing.T) {
	const chain = "(A, B, C, D, E, G, H, I) | transpose 0 7 | contiguous | [:]" // 256 cases of 4 steps
	for text, everywhere := range map[string]bool{chain: true, chain + " | [:]": false} {
		if got := advise(t, ops.Torch, text).Fixes[0]; (got.Condition == "") != everywhere {
			t.Errorf("%s: %+v", text, got)
		}
	}
}

func regionOf(t *testing.T, chain string) *region {
	s, output, _ := newSearch(evaltest.Answer(t, chain, eval.Options{Framework: ops.Torch}))
	return s.regionOf(output)
}

func TestLimitOfSingleDrops(t *testing.T) {
	r := regionOf(t, "3x4"+strings.Repeat(" | clone", 7))
	r.tryDrops()
	for step, want := range map[int]bool{6: true, 7: false} {
		dropsIt := func(v verified) bool { return len(v.edits) == 1 && v.edits[0].Step == step }
		if slices.ContainsFunc(r.found, dropsIt) != want {
			t.Errorf("dropping step %d alone is tried: %t", step, !want)
		}
	}
}

func TestLimitOfReplayedSteps(t *testing.T) {
	for replayed, want := range map[int]int{50_000: 1, 50_001: 0} {
		r := regionOf(t, "3x4 | T | clone")
		r.replayed = replayed
		if r.tryDrops(); len(r.found) != want {
			t.Errorf("after %d steps, %d fixes are found", replayed, len(r.found))
		}
	}
}

func TestLimitOfListedFixes(t *testing.T) {
	for found, want := range map[int]int{4: 4, 5: 4} {
		r := regionOf(t, "3x4")
		for i := range found { // each changes something else, so none outdoes another
			r.found = append(r.found, verified{candidate: candidate{approach: rewriting}, changes: 1 << i})
		}
		if got := len(r.choose(maxFixes)); got != want {
			t.Errorf("of %d fixes, %d are listed", found, got)
		}
	}
}

func TestLimitOfFixesElsewhere(t *testing.T) {
	for copies, want := range map[int]int{8: 8, 9: 8} {
		if got := advise(t, ops.Torch, strings.Repeat("torch.rand(3).clone(); ", copies)+"torch.rand(3)").Elsewhere; len(got) != want {
			t.Errorf("%d copies get %d fixes", copies, len(got))
		}
	}
}
