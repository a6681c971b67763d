package eval_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/indexmap"
	"github.com/tlayout/tlayout/internal/ops"
)

// A fix may replace any run of steps that only move elements, so a conjugation must end that run.
func TestConjugatingDoesMoreThanMoveElements(t *testing.T) {
	for chain, base := range map[string]int{
		"3x4 complex64 | T | contiguous | conj | T | contiguous": 3,
		"3x4 complex64 | mH | resolve_conj | T":                  1,
		"3x4 complex64 | H | reshape 12":                         1,
		"3x4 complex64 | conj | imag | resolve_neg | T":          1,
		"3x4 float32 | mH | conj | reshape 12":                   0,
	} {
		g := explainChain(ops.Torch, chain)
		if got := indexmap.PathTo(g, g.Result).Steps[0]; got != base {
			t.Errorf("%s moves the elements of step %d, want %d", chain, got, base)
		}
	}
}

// The bytes in the storage would give each of these the wrong sign.
func TestValuesThroughANegatedViewAreUnknown(t *testing.T) {
	g := explainWith(t, "r = torch.ones(2, 2)\nn = torch.view_as_complex(r).conj().imag\nprint(n)\nprint(n.sum())\nn.fill_(3)\nprint(r[:, 1])\nn")
	if len(g.Printed) != 3 || slices.ContainsFunc(g.Printed, func(line string) bool { return !strings.HasPrefix(line, "<float32") }) {
		t.Errorf("got %q", g.Printed)
	}
}
