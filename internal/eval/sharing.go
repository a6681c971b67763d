package eval

import (
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// This file answers who shares memory with whom.

// inspected returns a tensor whose memory the program asks about, or an Unknown if a branch on data may have replaced it.
func (m *machine) inspected(t *tensor) (*ops.Tensor, *interp.Unknown) {
	now := t.now()
	if m.Escape(now, graph.LayoutRead); m.uncertain[now.Storage] {
		return now, m.eitherSide()
	} else if holdsMeta(now) {
		return now, m.NewUnknown("tlayout does not follow storages on the meta device")
	}
	return now, t.lost
}

func (m *machine) sharingMember(t *tensor, name string) (Value, bool) {
	if !ops.HasWord("_base _is_view data_ptr untyped_storage storage is_set_to", name) {
		return nil, false
	}
	now, unknown := m.inspected(t)
	switch {
	case unknown != nil:
		return unknown, true
	case name == "_base":
		return m.baseOf(t), true
	case name == "_is_view":
		return question(name, m.Binary("is not", m.baseOf(t), nil))
	case name == "data_ptr":
		return question(name, m.addressOf(now, now.Placed().Offset, now.Count()))
	case name == "is_set_to":
		return method(name, func(args interp.Args) Value {
			return m.compareMemory(t, m.Unpack(args, "tensor")[0], func(a, b *ops.Tensor) (bool, bool) {
				return a.Borrowed == b.Borrowed && m.Env.Eq(a.Offset.FloorDiv(a.ItemSize()), b.Offset.FloorDiv(b.ItemSize())) &&
					a.HasShape(m.Env, b.Shape()) && a.SameStrides(m.Env, b.Layout), a.DType == b.DType
			})
		})
	}
	return question(name, &storage{of: t, typed: name == "storage"})
}

func (m *machine) baseOf(t *tensor) Value {
	switch {
	case t.mayBeView:
		return m.NewData("whether the framework made this as a view of a temporary")
	case t.base == nil:
		return nil
	}
	return t.base
}

// compareMemory answers a question about two tensors, which is false unless they are in one storage.
func (m *machine) compareMemory(left, right Value, inOneStorage func(a, b *ops.Tensor) (holds, decided bool)) Value {
	var tensors [2]*ops.Tensor
	for i, v := range [...]Value{left, right} {
		t, ok := v.(*tensor)
		if !ok {
			return m.OrUnknown(func() Value { m.Mismatch("this needs a tensor, not a %s", v); return nil })
		}
		var unknown *interp.Unknown
		if tensors[i], unknown = m.inspected(t); unknown != nil {
			return unknown
		}
	}
	if tensors[0].Storage != tensors[1].Storage {
		return interp.Bool(false)
	}
	const cost = 1000 // of a search
	m.Spend(cost)
	if holds, decided := inOneStorage(tensors[0], tensors[1]); decided {
		return interp.Bool(holds)
	}
	return m.NewData("a search over all pairs of elements")
}

func sharesMemory(th *interp.Thread, args interp.Args) Value {
	pair := th.Unpack(args, "a", "b", "max_work?")
	return hostOf(th).compareMemory(pair[0], pair[1], func(a, b *ops.Tensor) (bool, bool) { return a.Placed().Shares(th.Env, b.Placed()) })
}

func mayShareMemory(th *interp.Thread, args interp.Args) Value {
	pair := th.Unpack(args, "a", "b")
	return hostOf(th).compareMemory(pair[0], pair[1], func(a, b *ops.Tensor) (bool, bool) { return a.Placed().MayShare(th.Env, b.Placed()), true })
}

func (m *machine) numpyMember(t *tensor, name string) (Value, bool) {
	if !ops.HasWord("base ctypes __array_interface__", name) {
		return m.commonMember(t, name)
	}
	now, unknown := m.inspected(t)
	if unknown != nil {
		return unknown, true
	}
	pointer := m.addressOf(now, now.Offset, now.Count())
	switch name {
	case "ctypes":
		return fields{"data": pointer}.value(), true
	case "__array_interface__":
		d := m.NewDict()
		d.SetNamed(m.Thread, "data", interp.Tuple{pointer, interp.Bool(now.ReadOnly)})
		d.SetNamed(m.Thread, "shape", ops.TupleOf(now.Shape()))
		if d.SetNamed(m.Thread, "strides", nil); !now.Contiguous(m.Env) {
			d.SetNamed(m.Thread, "strides", ops.TupleOf(now.ByteStrides()))
		}
		return d, true
	}
	return m.baseOf(t), true
}

// setShape is a.shape = shape, which never copies.
func (m *machine) setShape(t *tensor, shape Value) {
	args := append(interp.Positional(t, shape), ops.Arg{Keyword: "copy", Value: interp.Bool(false)})
	thrown := m.Catch(interp.ValueError, func() { m.becomeView(t, m.callOp(catalog.Find(ops.NumPy, "reshape", ops.Method), args, ops.AsMethod)) })
	if thrown == nil {
		return
	}
	if failure, ok := thrown.Detail.(*graph.Failure); ok && failure.Why.Code == ops.CannotMerge {
		m.reject(failure, interp.AttributeError)
	}
	panic(thrown)
}
