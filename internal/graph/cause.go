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
	Did  string // what it did to them, as in "reordered these dims"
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
		if model, follows := g.modelOf(step); follows {
			pair = g.Steps[model].Tensor.PairAt(pair, step.Tensor.Layout)
			before, stateBefore = model, g.Steps[model].Tensor.StateOf(pair)
		}
		at, state = before, stateBefore
	}
	return cause, found
}

// modelOf returns the operand whose order in memory a new tensor follows, as after an elementwise op or a cast. There
// is none if that order is row-major, which needs no model.
func (g *Graph) modelOf(step *Step) (operand int, follows bool) {
	if step.Effect != ops.Compute && step.Effect != ops.Copy {
		return 0, false
	}
	scratch := *g.Env // naming a cause must add no assumption
	for _, input := range step.Inputs {
		if t := g.Steps[input].Tensor; t.OrderedLike(g.Env, step.Tensor.Layout) && !t.Contiguous(&scratch) {
			return input, !step.Tensor.Contiguous(&scratch)
		}
	}
	return 0, false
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
		return "has this layout from the start"
	case step.Effect != ops.View:
		return "created a new tensor with this layout"
	case state == layout.PairNotAdjacent && g.Steps[before].Tensor.Rank() > step.Tensor.Rank():
		return "removed a dim that was between these dims"
	case state == layout.PairNotAdjacent:
		return "reordered these dims"
	case dim.Identical(merge.Have, zero) || dim.Identical(merge.Need, zero):
		return "expanded one of these dims, which gave it stride 0"
	case state == layout.PairMissing:
		return "gave these dims their strides"
	}
	return "sliced or reversed one of these dims"
}

// Blame is CauseOf for any copy or rejection that an operand's strides forced, and not only where dims cannot merge.
func (g *Graph) Blame(why *ops.Reason, args []ops.Arg) (Cause, bool) {
	inputs := InputsOf(args)
	if why == nil || why.Merge != nil || len(inputs) == 0 || len(inputs) > 1 && why.Code != ops.SelfOverlap ||
		g.Steps[inputs[0]].Tensor.Contiguous(g.Env) {
		return g.CauseOf(why, args)
	}
	at := inputs[0]
	hasFault, did := faultOf(g.Env, why.Code, g.Steps[at].Tensor)
	if hasFault == nil {
		return Cause{}, false
	}
	inherited := func(input int) bool { return hasFault(g.Steps[input].Tensor) }
	for {
		step := &g.Steps[at]
		if i := slices.IndexFunc(step.Inputs, inherited); i >= 0 && (step.Effect == ops.View || step.Effect == ops.Same) {
			at = step.Inputs[i]
		} else if model, follows := g.modelOf(step); follows {
			at = model
			hasFault, _ = faultOf(g.Env, why.Code, g.Steps[at].Tensor)
		} else if step.Effect == ops.Input {
			return Cause{at, "has this layout from the start"}, true
		} else {
			return Cause{at, did}, true
		}
	}
}

// faultOf returns a test for what is wrong with a tensor's strides, and words for the step that made them so. It is nil
// if a reason with this code is not about strides.
func faultOf(env *dim.Env, code ops.Code, t *ops.Tensor) (hasFault func(*ops.Tensor) bool, did string) {
	strides := t.ByteStrides()
	// Only so many of the last strides decide, so the step that last changed one of those is the cause.
	matter := min(len(strides), map[ops.Code]int{ops.NotContiguous: 1, ops.BadStrides: 1, ops.NeedsBLAS: 2, ops.FormatChange: len(strides)}[code])
	switch {
	case code == ops.SelfOverlap:
		return func(earlier *ops.Tensor) bool { return OverlapNote(env, earlier) != nil }, "made the tensor's elements overlap in memory"
	case matter == 0:
		return nil, ""
	case matter == 1 && dim.Identical(strides[len(strides)-1], t.ItemSize()):
		matter = len(strides)
	}
	return func(other *ops.Tensor) bool {
		earlier := other.ByteStrides()
		return len(earlier) >= matter && slices.EqualFunc(earlier[len(earlier)-matter:], strides[len(strides)-matter:], dim.Identical) &&
			!other.Contiguous(env)
	}, "gave the tensor these strides"
}
