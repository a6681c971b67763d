package eval

import (
	"fmt"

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
	noGrad  bool
	written []*ops.Tensor // in place, on either side
	// hasTensors is set if the sides make or choose tensors, so that which one is shown matters.
	hasTensors bool
}

// Mark implements interp.Host.
func (h host) Mark() interp.Mark {
	h.Spend(100 + len(h.Steps)/2)
	return &mark{machine: h.machine, graph: h.Graph.Mark(), printed: h.output.Len(), parts: len(h.parts), noGrad: h.noGrad}
}

// Effects implements interp.Mark.
func (k *mark) Effects() string {
	var copies []string
	note := func(r *ops.Result) {
		k.hasTensors = true
		if r.Copied() {
			copies = append(copies, r.BytesCopied().String())
		}
		if r.InPlace && r.Tensor.Storage.ID != ops.Unnumbered && k.Maker(r.Tensor) < k.graph.Steps() {
			k.written = append(k.written, r.Tensor)
		}
	}
	for i := k.graph.Steps(); i < len(k.Steps); i++ {
		note(&k.Steps[i].Result)
	}
	for i := k.parts; i < len(k.machine.parts); i++ {
		note(&k.machine.parts[i].Result)
	}
	return fmt.Sprint(copies, k.machine.noGrad, len(k.Unknown), k.output.String()[k.printed:])
}

// Rewind implements interp.Mark.
func (k *mark) Rewind() {
	k.Graph.Rewind(k.graph)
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

// Merge implements interp.Mark.
func (k *mark) Merge(kept, other Value) (merged Value, isOwn, agree bool) {
	a, keptIsTensor := kept.(*tensor)
	b, otherIsTensor := other.(*tensor)
	if !keptIsTensor || !otherIsTensor {
		return nil, keptIsTensor || otherIsTensor, false
	}
	ours, theirs := a.now(), b.now()
	if ours.Storage != theirs.Storage {
		if k.uncertain == nil {
			k.uncertain = map[*ops.Storage]bool{}
		}
		k.uncertain[ours.Storage], k.hasTensors = true, true
		k.forget(ours)
	}
	return kept, true, sameLayout(ours, theirs)
}

// Close implements interp.Mark.
func (k *mark) Close() {
	for _, t := range k.written {
		k.forget(t)
	}
	if k.hasTensors {
		k.assume("this branch depends on data; both sides give the same layouts and copies, and the first is shown")
	}
}
