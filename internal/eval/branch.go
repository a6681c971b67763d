package eval

import (
	"fmt"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// mark is a point to which a branch on data goes back.
type mark struct {
	*machine
	graph   *graph.Mark
	printed int
	parts   int
	unknown int
	grads   int
	noGrad  bool
	written []*ops.Tensor // in place, on either side
	// hasTensors is set if the sides make or choose tensors, so that which one is shown matters.
	hasTensors bool
	// lostCalls is set if the side that is rewound made unknown calls.
	rewound, lostCalls bool
	// What the side that is rewound asserted and allocated, which the graph then does not show.
	assertions   int // how many there were before the branch
	unshown      []sideAssertion
	unshownBytes dim.Dim
}

// Mark implements interp.Host.
func (h host) Mark() interp.Mark {
	h.Spend(100 + len(h.Steps)/2)
	return &mark{
		machine: h.machine, graph: h.Graph.Mark(), printed: h.output.Len(), parts: len(h.parts), unknown: len(h.Unknown),
		assertions: len(h.Assertions), grads: h.gradChanges, noGrad: h.noGrad,
	}
}

// Effects implements interp.Mark.
func (k *mark) Effects() string {
	var copies []string
	note := func(r *ops.Result) {
		k.hasTensors = true
		if r.Copied() {
			copies = append(copies, r.BytesCopied().String())
		}
		// A weight is older than the branch even if its step is not.
		if maker := k.Maker(r.Tensor); r.InPlace && (maker < k.graph.Steps() || k.Steps[maker].Effect == ops.Input) {
			k.written = append(k.written, r.Tensor)
		}
	}
	for i := k.graph.Steps(); i < len(k.Steps); i++ {
		note(&k.Steps[i].Result)
	}
	for i := k.parts; i < len(k.machine.parts); i++ {
		note(&k.machine.parts[i].Result)
	}
	// The side that is kept may make unknown calls alone, as in "if loss < best: save(model)", since the report lists them.
	k.lostCalls = k.lostCalls || !k.rewound && len(k.Unknown) > k.unknown
	return fmt.Sprint(copies, k.machine.noGrad, k.lostCalls && len(k.Unknown) > k.unknown, k.output.String()[k.printed:])
}

// Rewind implements interp.Mark.
func (k *mark) Rewind() {
	k.rewound, k.unshown, k.unshownBytes = true, k.sideAssertions(), k.sideBytes()
	steps := k.Steps
	k.Graph.Rewind(k.graph)
	k.hideUses(steps)
	if k.tracker != nil {
		k.tracker.Rewind(k.graph.Steps())
	}
	if printed := k.output.String(); len(printed) > k.printed {
		k.SpendOnText(k.printed)
		k.output.Reset()
		k.output.WriteString(printed[:k.printed])
	}
	k.machine.parts, k.machine.noGrad = k.machine.parts[:k.parts], k.noGrad
}

// hideUses notes that the side which is taken back, with these steps, is code that the graph does not show.
func (k *mark) hideUses(steps []graph.Step) {
	for i := range steps {
		if i < len(k.Steps) {
			k.Steps[i].Escapes |= steps[i].Escapes
			continue
		}
		for _, input := range steps[i].Inputs {
			if input < len(k.Steps) {
				k.Steps[input].Escapes |= graph.Passed
			}
		}
	}
}

// Merge implements interp.Mark.
func (k *mark) Merge(kept, other Value) (merged Value, isOwn, agree bool) {
	a, keptIsTensor := kept.(*tensor)
	b, otherIsTensor := other.(*tensor)
	if !keptIsTensor || !otherIsTensor {
		return nil, keptIsTensor || otherIsTensor, false
	}
	ours, theirs := a.now(), b.now()
	if a.object != b.object {
		if k.uncertain == nil {
			k.uncertain = map[*ops.Storage]bool{}
		}
		k.uncertain[ours.Storage], k.uncertain[theirs.Storage], k.hasTensors = true, true, true
	}
	if ours.Storage != theirs.Storage { // a later write reaches only one of them
		k.forget(ours)
		k.forget(theirs)
	}
	k.gradIsUncertain = k.gradIsUncertain || ours.RequiresGrad() != theirs.RequiresGrad()
	return kept, true, sameLayout(ours, theirs)
}

// Close implements interp.Mark.
func (k *mark) Close() {
	k.gradIsUncertain = k.gradIsUncertain || k.gradChanges != k.grads
	k.addUnshown()
	for _, t := range k.written {
		k.forget(t)
	}
	if k.hasTensors {
		k.assume("this branch depends on data; both sides give the same layouts and copies, and the first is shown")
	}
}

// eitherSide answers a question about memory that differs between the sides. It is not plain data, so no assert passes on it.
func (m *machine) eitherSide() *interp.Unknown {
	return m.NewUnknown("this depends on which side of a branch on data ran")
}
