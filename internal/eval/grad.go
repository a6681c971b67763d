package eval

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// requires_grad belongs to a Python object, and can change after the step that made it.

func (m *machine) setRequiresGrad(t *tensor, wanted bool) {
	now, grad := t.now(), ops.Untracked
	switch {
	case now.Grad == ops.Derived && now.RequiresGrad():
		m.Raise(interp.RuntimeError, "requires_grad can be set only on a leaf tensor")
	case wanted && !now.DType.Inexact():
		m.Raise(interp.RuntimeError, "%s has no gradient", now.DType)
	case wanted:
		grad = ops.Leaf
	}
	if grad != now.Grad {
		now.Grad = grad
		m.setGrad(t, now)
	}
}

// setGrad has all that refer to an object see its new requires_grad.
func (m *machine) setGrad(t *tensor, now *ops.Tensor) {
	m.gradChanges++
	m.setCurrent(t, now)
}

// noteWrite has autograd track a tensor, and the one that it is a view of, once an op writes tracked values to it.
func (m *machine) noteWrite(t *tensor, call *graph.Call) {
	isTracked := func(arg ops.Arg) bool {
		source, ok := arg.Value.(*ops.Tensor)
		return ok && source.RequiresGrad()
	}
	if !m.noGrad && slices.ContainsFunc(call.Args, isTracked) {
		m.track(cmp.Or(t.base, t))
		m.track(t)
	}
}

// followBase has autograd track a view if it tracks the view's base.
func (m *machine) followBase(t *tensor) {
	if t.base != nil && t.base.now().Grad == ops.Derived {
		m.track(t)
	}
}

func (m *machine) track(t *tensor) {
	if now := t.now(); now.Grad == ops.Untracked && now.DType.Inexact() && now.Framework == ops.Torch {
		tracked := *now
		tracked.Grad = ops.Derived
		m.setGrad(t, &tracked)
	}
}
