package eval

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// out=, resize_ and set_ change a tensor that the program already holds, and return that same object.

// targetOf returns the tensor, or the several, that a call changes in this way. It is nil if there is none.
func targetOf(op *ops.Op, args interp.Args) Value {
	if op.Resizes && len(args) > 0 {
		return args[0].Value
	}
	if out, given := args.Keyword("out"); given || len(args) < 2 {
		return out
	}
	if at := op.OutPosition(); at < len(args) && args[at].Keyword == "" {
		return args[at].Value
	}
	return nil
}

// writtenToAll returns a call's result as the objects that are its targets.
func (m *machine) writtenToAll(targets, result Value, op *ops.Op) Value {
	outputs, several := result.(*pieces)
	i := 0
	m.eachTensor(targets, func(target *tensor) {
		if several { // they are written now, and not when they are first used
			outputs.taken[i] = m.writtenTo(target, outputs.at(m.Thread, i).(*tensor).now(), op)
			i++
		} else if t, ok := result.(*tensor); ok {
			result = m.writtenTo(target, t.now(), op)
		}
	})
	return result
}

// writtenTo returns the target of a call, which the call has left as now.
func (m *machine) writtenTo(target *tensor, now *ops.Tensor, op *ops.Op) *tensor {
	was := target.now()
	if was.Storage != now.Storage && m.hasViews(target) {
		m.Refuse("this gives the tensor a larger storage, and tlayout does not follow its views there")
	}
	if !op.Resizes {
		m.forget(now)
	}
	if was.Storage != now.Storage || !sameLayout(was, now) {
		m.replace(target, now)
	}
	return &tensor{object: target.object, at: now, version: target.object.version}
}

// hasViews reports whether another tensor may share a tensor's storage.
func (m *machine) hasViews(t *tensor) bool {
	now := t.now()
	later := m.Steps[max(m.Maker(now), 0):]
	m.Spend(len(later) / 8)
	return t.base != nil || slices.ContainsFunc(later, func(s graph.Step) bool {
		return s.Effect == ops.View && s.Tensor.Storage == now.Storage && (s.Op == nil || !s.Op.Resizes)
	})
}

// loseTargets makes unknown the tensors that PyTorch may have resized in a call that was not followed.
func (m *machine) loseTargets(op *ops.Op, args interp.Args, u *interp.Unknown) {
	m.eachTensor(targetOf(op, args), func(t *tensor) {
		if m.forget(t.now()); op.Framework == ops.Torch {
			t.lost = u
		}
	})
}

// setTo is Tensor.set_, which makes a tensor a view of all of another, or empty.
func (m *machine) setTo(t *tensor, args interp.Args) Value {
	now, source := t.now(), Value(nil)
	if len(args) == 0 {
		source = m.callNamed(ops.Torch, ops.Method, "new_empty", t, interp.IntOf(0))
	} else if len(args) == 1 {
		source = args[0].Value
	}
	other, isTensor := source.(*tensor)
	if !isTensor || other.lost != nil || other.now().Framework != ops.Torch || other.now().DType != now.DType || other.now().Device != now.Device ||
		other.now().Conjugated != now.Conjugated || !m.noGrad && (now.RequiresGrad() || other.now().RequiresGrad()) {
		m.pass(args.After(t))
		t.lost = m.notFollowed(diag.Errorf(diag.Unsupported, "tlayout follows set_ only to a tensor of the same dtype, device and flags, outside autograd"), true)
		return t.lost
	}
	m.forOps(other) // a weight becomes a step
	t.SetAttr(m.Thread, "data", other)
	return t
}
