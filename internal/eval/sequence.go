package eval

import (
	"fmt"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/syntax"
)

// This file lets a tensor be indexed, unpacked and looped over.

// Len implements interp.Sized.
func (t *tensor) Len(th *interp.Thread) dim.Dim {
	if t.known(th).Rank() == 0 {
		th.Raise(interp.TypeError, "a 0-d tensor has no length")
	}
	return t.now().Axes[0].Size
}

// Index implements interp.Indexable.
func (t *tensor) Index(th *interp.Thread, index Value) Value {
	return hostOf(th).operate(syntax.IndexOp, t, t.ownIndex(th, index))
}

// ownIndex converts what the other framework made in a tensor's index. NumPy takes a tensor of one element for an integer.
func (t *tensor) ownIndex(th *interp.Thread, index Value) Value {
	m, framework := hostOf(th), t.now().Framework
	isForeign := func(v Value) bool {
		other, ok := v.(*tensor)
		return ok && other.now().Framework != framework && !other.IsScalar()
	}
	if items, several := index.(interp.Tuple); several && slices.ContainsFunc(items, isForeign) {
		return interp.Tuple(each.Map(items, func(item Value) Value { return t.ownIndex(th, item) }))
	}
	switch other, _ := index.(*tensor); {
	case !isForeign(index):
		return index
	case framework == ops.Torch:
		return m.callOpAs("torch.as_tensor(…)", catalog.Find(ops.Torch, "as_tensor", ops.Function), ops.Arg{Value: index})
	case other.lost == nil && !other.now().DType.Inexact() && m.Env.IsOne(other.now().Count()):
		return th.OrUnknown(func() Value { return th.Int(other.Number(th)) })
	}
	return m.sharedArray(index)
}

// SetIndex implements interp.HasSetIndex.
func (t *tensor) SetIndex(th *interp.Thread, index, item Value) {
	m := hostOf(th)
	if written, ok := item.(*tensor); ok && syntax.Is[*syntax.Update](th.Frame().Node) && !written.now().Scalar {
		if written.now().Storage == t.now().Storage {
			return // storing a written view back in its place changes nothing
		}
		if step := written.now().Step; step != ops.Unnumbered { // a written copy is stored back, so the write is not lost
			m.Steps[step].Notes = slices.DeleteFunc(m.Steps[step].Notes, func(note *ops.Reason) bool { return note.Code == graph.LostWrite })
		}
	}
	if u, ok := item.(*interp.Unknown); ok && u.Data && u.Text == "" && t.now().Framework == ops.Torch {
		item = interp.UnknownFloat
	}
	m.operate("[]=", t, t.ownIndex(th, index), item)
}

// rows returns what a loop over the tensor goes over.
func (t *tensor) rows(th *interp.Thread) Value {
	m := hostOf(th)
	if t.known(th).Rank() == 0 {
		th.Raise(interp.TypeError, "a 0-d tensor cannot be iterated over")
	}
	if t.now().Framework == ops.Torch {
		return m.callOpAs("unbind(0)", catalog.Find(ops.Torch, "unbind", ops.Method), ops.Arg{Value: t})
	}
	count, index := th.GoInt(t.Len(th)), catalog.Find(ops.NumPy, syntax.IndexOp, ops.AnyForm)
	return th.NewIterator("iterator", th.Counting(func() int { return count }, func(i int) Value {
		return m.callOpAs(fmt.Sprintf("[%d]", i), index, interp.Positional(t, interp.IntOf(i))...)
	}))
}

// Iterate implements interp.Iterable.
func (t *tensor) Iterate(th *interp.Thread) interp.Next { return th.Iterate(t.rows(th)) }

// Unpack implements interp.Unpackable.
func (t *tensor) Unpack(th *interp.Thread, count int) []Value {
	m := hostOf(th)
	if t.now().Rank() == count && m.wasBoundInParentheses(t.now()) {
		th.Stop(diag.Errorf(diag.Syntax, "%s was bound as a tensor, and this line unpacks it like sizes", m.Steps[t.now().Step].Text).
			With(diag.Bind("bind numbers in brackets, or a tensor with x", "NAME=[7, 7]", "NAME=7x7")))
	}
	rows := t.rows(th)
	if unpackable, ok := rows.(interp.Unpackable); ok {
		return unpackable.Unpack(th, count)
	}
	return th.Items(rows)
}

// wasBoundInParentheses reports whether t comes from a binding such as size=(7, 7), with nothing after the shape.
func (m *machine) wasBoundInParentheses(t *ops.Tensor) bool {
	return t.Step != ops.Unnumbered && slices.ContainsFunc(m.options.Lets, func(let syntax.Let) bool {
		shape := tupleIn(&let)
		return shape != nil && m.Steps[t.Step].Place == graph.Place{Source: let.Source, Span: shape.Span}
	})
}
