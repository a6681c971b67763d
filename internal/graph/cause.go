package graph

import (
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
