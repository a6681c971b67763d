package graph

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// Cause is the step that parted two dims which a later step needed to merge.
type Cause struct {
	Step int
	Did  string // what it did to them, as in "put them in this order"
}

// CauseOf traces a failed merge back from the tensors that a step, or the failed op, was given.
func (g *Graph) CauseOf(why *ops.Reason, args []ops.Arg) (Cause, bool) {
	if why == nil || why.Merge == nil {
		return Cause{}, false
	}
	pair := why.Merge.In.PairOf(&why.Merge.CannotMerge)
	cause, found := Cause{}, false
	// The cause is the earliest step since which the pair has been unable to merge.
	for at, state := g.holderOf(pair, InputsOf(args)); state == layout.PairCannotMerge || state == layout.PairNotAdjacent; {
		step := &g.Steps[at]
		before, stateBefore := g.holderOf(pair, step.Inputs)
		if state == layout.PairCannotMerge {
			cause, found = Cause{at, g.describeParting(step, before, stateBefore, why.Merge)}, true
		} else if step.Effect != ops.View && step.Effect != ops.Same {
			break // strides were chosen anew here, so what came earlier no longer matters
		}
		at, state = before, stateBefore
	}
	return cause, found
}

// holderOf returns the first of the steps that has both dims of the pair.
func (g *Graph) holderOf(pair layout.DimPair, steps []int) (int, layout.PairState) {
	for _, i := range steps {
		if state := g.Steps[i].Tensor.StateOf(pair); state != layout.PairMissing {
			return i, state
		}
	}
	return 0, layout.PairMissing
}

func (g *Graph) describeParting(step *Step, before int, state layout.PairState, merge *ops.Merge) string {
	zero := dim.Of(0)
	switch {
	case step.Effect == ops.Input:
		return "is stored this way"
	case step.Effect != ops.View:
		return "laid them out this way"
	case state == layout.PairNotAdjacent && g.Steps[before].Tensor.Rank() > step.Tensor.Rank():
		return "dropped a dim between them"
	case state == layout.PairNotAdjacent:
		return "put them in this order"
	case dim.Identical(merge.Have, zero) || dim.Identical(merge.Need, zero):
		return "stretched one of them with stride 0"
	case state == layout.PairMissing:
		return "gave them these strides"
	}
	return "skipped or reversed elements along one of them"
}

// Blame is CauseOf for any copy that an operand's strides forced, and not only where dims cannot merge.
func (g *Graph) Blame(why *ops.Reason, args []ops.Arg) (Cause, bool) {
	inputs := InputsOf(args)
	if why == nil || why.Merge != nil || len(inputs) != 1 || g.Steps[inputs[0]].Tensor.Contiguous(g.Env) {
		return g.CauseOf(why, args)
	}
	at := inputs[0]
	strides := g.Steps[at].Tensor.ByteStrides()
	// Only so many of the last strides decide, so the step that last changed one of those is the cause.
	matter := map[ops.Code]int{ops.NotContiguous: 1, ops.NeedsBLAS: 2, ops.FormatChange: len(strides)}[why.Code]
	if why.Code == ops.NotContiguous && dim.Identical(strides[len(strides)-1], g.Steps[at].Tensor.ItemSize()) {
		matter = len(strides)
	}
	if matter == 0 || matter > len(strides) {
		return Cause{}, false
	}
	alike := func(input int) bool {
		earlier := g.Steps[input].Tensor.ByteStrides()
		return len(earlier) >= matter && slices.EqualFunc(earlier[len(earlier)-matter:], strides[len(strides)-matter:], dim.Identical)
	}
	for slices.ContainsFunc(g.Steps[at].Inputs, alike) {
		at = g.Steps[at].Inputs[slices.IndexFunc(g.Steps[at].Inputs, alike)]
	}
	if g.Steps[at].Effect == ops.Input {
		return Cause{at, "is stored this way"}, true
	}
	return Cause{at, "gave it these strides"}, true
}
