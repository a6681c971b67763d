package eval

import (
	"fmt"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/syntax"
)

// sequence returns items as a list or a tuple.
func sequence(items []ops.Value, list bool) ops.Value {
	if list {
		return newList(items)
	}
	return ops.Tuple(items)
}

// sequenceLike returns items as the kind of sequence that slicing, adding or repeating the operands gives.
func sequenceLike(items []ops.Value, operands ...ops.Value) ops.Value {
	if slices.ContainsFunc(operands, ops.Is[torchSize]) {
		return asTorchSize(ops.Tuple(items))
	}
	return sequence(items, ops.Is[ops.List](operands[0]))
}

func (m *machine) tuple(e *syntax.Tuple) (_ ops.Value, err error) {
	items := make([]ops.Value, 0, len(e.Items))
	for _, item := range e.Items {
		values := []ops.Value{nil}
		if star, starred := item.(*syntax.Star); starred {
			values, err = m.spread(star, len(items))
		} else {
			values[0], err = m.operand(item)
		}
		if err != nil {
			return nil, err
		}
		items = append(items, values...)
	}
	return sequence(items, e.List), nil
}

// spread returns the items of a starred expression, given how many values come before them.
func (m *machine) spread(star *syntax.Star, before int) ([]ops.Value, error) {
	value, err := m.operand(star.Value)
	if err != nil {
		return nil, err
	}
	items, err := m.itemsOf(value, star.Span)
	if before+len(items) > maxItems {
		return nil, tooManyItems(star.Span)
	}
	return items, err
}

// iterable turns a tensor into its rows, as a loop over it would; other values stay as they are.
func (m *machine) iterable(value ops.Value, span diag.Span) (ops.Value, error) {
	t, ok := value.(*ops.Tensor)
	if !ok {
		return value, nil
	}
	if t.Framework == ops.Torch {
		return m.applyLazily(invoke(catalog.Find(ops.Torch, "unbind", ops.Method), []ops.Arg{{Value: t}}, ops.AsMethod, "unbind(0)", span))
	}
	if t.Rank() == 0 {
		return nil, pythonRaises(span, "a 0-d array has no rows to unpack")
	}
	return makeItems(t.Axes[0].Size, span, func(i int) (ops.Value, error) {
		return m.operate(syntax.IndexOp, fmt.Sprintf("[%d]", i), span, t, number(i))
	})
}

// makeItems builds a tuple item by item, if its length is a number within the limit.
func makeItems(length dim.Dim, span diag.Span, item func(i int) (ops.Value, error)) (ops.Tuple, error) {
	count, err := plainInt(length, span)
	if count > maxItems {
		return nil, tooManyItems(span)
	}
	items := make(ops.Tuple, max(count, 0))
	for i := 0; i < count && err == nil; i++ {
		items[i], err = item(i)
	}
	return items, err
}

// itemsOf lists what a loop over the value would give.
func (m *machine) itemsOf(value ops.Value, span diag.Span) ([]ops.Value, error) {
	value, err := m.iterable(value, span)
	if items, ok := itemsIn(value); ok || err != nil {
		return items, err
	}
	cut, ok := value.(*pieces)
	if !ok {
		return nil, diag.Errorf(diag.Syntax, "%s is not a tuple or a list", quote(value)).At(span)
	}
	return makeItems(cut.count, span, func(i int) (ops.Value, error) { return m.piece(cut, i) })
}

// itemAt indexes or slices anything but a tensor.
func (m *machine) itemAt(container, index ops.Value, span diag.Span) (ops.Value, error) {
	if cut, ok := container.(*pieces); ok {
		if i, err := plainInt(index, span); err == nil {
			return m.piece(cut, i)
		}
	}
	if _, isNumber := container.(dim.Dim); isNumber || index == nil || isContainer(index) {
		return nil, hintIfNumbers(diag.Errorf(diag.Syntax, "%s cannot be indexed like this", quote(container)).At(span), container)
	}
	items, err := m.itemsOf(container, span)
	if err != nil {
		return nil, err
	}
	if slice, ok := index.(ops.Slice); ok {
		part, err := sliceOf(items, slice, span)
		return sequenceLike(part, container), err
	}
	i, err := position(index, len(items), span)
	if err != nil {
		return nil, err
	}
	return items[i], nil
}

func position(index ops.Value, length int, span diag.Span) (int, error) {
	i, err := plainInt(index, span)
	if err != nil {
		return 0, err
	}
	if i < -length || i >= length {
		return 0, pythonRaises(span, "index %d is out of range for %s", i, diag.Count(length, "item"))
	}
	return (i + length) % length, nil
}

func sliceOf(items []ops.Value, slice ops.Slice, span diag.Span) ([]ops.Value, error) {
	for _, bound := range [...]ops.Value{slice.Start, slice.Stop, slice.Step} {
		if _, err := plainInt(bound, span); bound != nil && err != nil {
			return nil, err
		}
	}
	start, length, step, err := slice.Resolve(nil, number(len(items)))
	if err != nil {
		return nil, pythonRaises(span, "%v", err)
	}
	return makeItems(length, span, func(i int) (ops.Value, error) { return items[start.Add(step.Scale(int64(i))).Number()], nil })
}

func combineSequences(op string, span diag.Span, left, right ops.Value) (ops.Value, error) {
	if op == "*" && !isContainer(left) {
		left, right = right, left
	}
	items, _ := itemsIn(left)
	if more, ok := itemsIn(right); ok && op == "+" && isContainer(left) {
		if ops.Is[ops.List](left) != ops.Is[ops.List](right) {
			return nil, pythonRaises(span, "a tuple and a list cannot be added; convert one with tuple(…) or list(…)")
		}
		return sequenceLike(slices.Concat(items, more), left, right), nil
	}
	times, ok := asInteger(right)
	if !ok || op != "*" {
		return nil, errOperands(op, span, left, right)
	}
	count, err := plainInt(times, span)
	if count > maxItems/max(len(items), 1) {
		return nil, tooManyItems(span)
	}
	return sequenceLike(slices.Repeat(items, max(count, 0)), left), err
}
