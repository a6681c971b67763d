package eval

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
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

// assignGrad is t.grad = v.
func (m *machine) assignGrad(t *tensor, v Value) {
	if grad, ok := v.(*tensor); ok && grad.lost == nil && t.lost == nil && !grad.now().HasShape(m.Env, t.now().Shape()) {
		m.Raise(interp.RuntimeError, "a tensor of shape %v cannot have a grad of shape %v", ops.Shape(t.now().Shape()), ops.Shape(grad.now().Shape()))
	}
	was := t.gradAssignedAfter
	m.OnRewind(func() { t.gradAssignedAfter = was })
	t.gradAssignedAfter = m.backwards
	t.store(m.Thread, "grad", v)
}

// backward is Tensor.backward, of which only the checks are followed.
func (m *machine) backward(t *tensor, args interp.Args) Value {
	given := m.Unpack(args, "gradient?", "retain_graph?", "create_graph?", "inputs?")[0]
	if gradient, ok := given.(*tensor); ok && gradient.lost == nil && !gradient.now().HasShape(m.Env, t.now().Shape()) {
		m.Raise(interp.RuntimeError, "the gradient must have the tensor's shape, %v", ops.Shape(t.now().Shape()))
	} else if given == nil && t.now().RequiresGrad() && !m.Env.NeedEq(t.now().Count(), dim.Of(1)) {
		m.Raise(interp.RuntimeError, "backward needs a gradient, unless the tensor has one element; this one has shape %v", ops.Shape(t.now().Shape()))
	}
	m.ranBackward(m.notFollowed(diag.Errorf(diag.Unsupported, "tlayout does not follow backward").WithHint("tlayout trace counts its copies"), false))
	return nil
}

// ranBackward makes unknown the grads, and what the hooks that backward calls would change.
func (m *machine) ranBackward(u *interp.Unknown) {
	m.backwards++
	for _, hook := range m.backwardHooks {
		if method, ok := hook.(*interp.Method); ok && interp.Is[*interp.List](method.Self) {
			m.Refuse("tlayout does not follow backward, so it cannot tell what a hook adds to a list; tlayout trace does")
		}
		m.HandOver(hook, u)
	}
}
