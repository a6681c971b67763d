package eval

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// The graph shows one side of a branch on data. This file keeps what assertions need of the other.

// sideAssertion is an assertion on one side of a branch, with the tensor that it is about.
type sideAssertion struct {
	graph.Assertion
	subject *ops.Tensor
}

func (k *mark) sideAssertions() []sideAssertion {
	return each.Map(k.Assertions[k.assertions:], func(a graph.Assertion) sideAssertion {
		if a.Subject >= len(k.Steps) {
			return sideAssertion{a, new(ops.Tensor)}
		}
		return sideAssertion{a, k.Steps[a.Subject].Tensor}
	})
}

func (k *mark) sideBytes() (bytes dim.Dim) {
	for i := k.graph.Steps(); i < len(k.Steps); i++ {
		if t := k.Steps[i].Tensor; k.Maker(t) == i {
			bytes = bytes.Add(t.Storage.Bytes)
		}
	}
	return bytes
}

// addUnshown keeps assertions from passing on the side that is shown alone.
func (k *mark) addUnshown() {
	if len(k.unshown) == 0 && dim.Identical(k.unshownBytes, dim.Of(0)) {
		return
	}
	why := k.remark(diag.Errorf(diag.Unsupported, "only the first side of this branch on data is shown"))
	if extra := k.unshownBytes.Sub(k.sideBytes()); k.HigherPeak == nil && (!extra.IsNumber() || extra.Number() > 0) {
		k.HigherPeak = &why
	}
	shown := k.sideAssertions()
	k.Spend(len(shown) * len(k.unshown))
	for _, a := range k.unshown {
		isAlike := func(b sideAssertion) bool {
			return a.Source == b.Source && a.Rule.Span == b.Rule.Span && sameLayout(a.subject, b.subject)
		}
		switch {
		case a.Rule.Name == graph.PythonAssert && a.Value == ops.Bool(true):
			continue
		case a.Rule.Name == graph.PythonAssert:
		case slices.ContainsFunc(shown, isAlike):
			continue
		default:
			a.Unknown = &why
		}
		a.Subject, a.Steps, a.From = max(min(a.Subject, k.graph.Steps()-1), 0), len(k.Steps), min(a.From, k.graph.Steps())
		k.addAssertion(a.Assertion)
	}
}
