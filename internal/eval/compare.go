package eval

import (
	"slices"

	"github.com/tlayout/tlayout/internal/ops"
)

func (m *machine) equal(left, right ops.Value) bool {
	a, leftWhole := asInteger(left)
	b, rightWhole := asInteger(right)
	if leftWhole && rightWhole {
		return m.Env.NeedEq(a, b)
	}
	if x, ok := ops.AsFloat(left); ok {
		y, ok := ops.AsFloat(right)
		return ok && x == y
	}
	if items, ok := ops.Items(left); ok {
		others, ok := ops.Items(right)
		return ok && isList(left) == isList(right) && slices.EqualFunc(items, others, m.equal)
	}
	return identical(left, right)
}

func identical(left, right ops.Value) bool {
	switch left.(type) {
	case nil, bool, *ops.Tensor:
		return left == right
	}
	return right != nil && ops.Repr(left) == ops.Repr(right)
}

// objectOf returns the tensor that is the same Python object: an op with nothing to do, or in place, returns its input.
func (m *machine) objectOf(v ops.Value) ops.Value {
	t, ok := v.(*ops.Tensor)
	for ok && t.Step != ops.Unnumbered {
		step := &m.Steps[t.Step]
		if step.Effect != ops.Same && !step.InPlace || len(step.Inputs) == 0 {
			break
		}
		t = m.Steps[step.Inputs[0]].Tensor
		v = t
	}
	return v
}
