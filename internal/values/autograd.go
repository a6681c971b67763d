package values

import (
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// mayHaveGradFn reports false for a tensor outside autograd, and for a leaf. The Grad field misses a write through
// another tensor, and does not tell a leaf from a view of one.
func (tr *Tracker) mayHaveGradFn(t *ops.Tensor) bool {
	if v := tr.latest(t); v != nil && v.tracked {
		return v.since > t.Step || t.Step >= len(tr.g.Steps) || !startsAfresh(&tr.g.Steps[t.Step])
	}
	if t.RequiresGrad() && tr.isLeaf(t) {
		tr.leaves[t] = true
	}
	return t.RequiresGrad() && !tr.leaves[t]
}

// isLeaf goes back through the steps that returned their own input.
func (tr *Tracker) isLeaf(t *ops.Tensor) bool {
	for ; !tr.leaves[t]; tr.effort++ {
		if t.Grad != ops.Leaf || t.Step == ops.Unnumbered || t.Step >= len(tr.g.Steps) {
			return false
		}
		step := &tr.g.Steps[t.Step]
		inputs := tensorsIn(step.Args)
		switch {
		case len(inputs) == 0 || inputs[0].Storage != t.Storage || !inputs[0].RequiresGrad() || startsAfresh(step):
			return true
		case step.Effect != ops.Same && !step.InPlace:
			return false
		}
		t = inputs[0]
	}
	return true
}

// startsAfresh reports whether a step's tensor shares its input's memory but not its place in autograd.
func startsAfresh(step *graph.Step) bool { return ops.HasWord("detach data Parameter", nameOf(step)) }
