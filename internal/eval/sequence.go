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
	if slices.ContainsFunc(operands, is[torchSize]) {
		return asTorchSize(ops.Tuple(items))
	}
	return sequence(items, isList(operands[0]))
}

func (m *machine) tuple(e *syntax.Tuple) (ops.Value, error) {
	items := make([]ops.Value, 0, len(e.Items))
	for _, item := range e.Items {
		value, err := m.operand(unstarred(item))
		values := []ops.Value{value}
		if err == nil && isStarred(item) {
			values, err = m.spread(value, len(items), item.Where())
		}
		if err != nil {
			return nil, err
		}
		items = append(items, values...)
	}
	return sequence(items, e.List), nil
}

func isStarred(e syntax.Expr) bool { return isNode[*syntax.Star](e) }

func unstarred(e syntax.Expr) syntax.Expr {
	if star, ok := e.(*syntax.Star); ok {
		return star.Value
	}
	return e
}

// spread returns the items of a starred value, which join some that came before.
func (m *machine) spread(value ops.Value, before int, span diag.Span) ([]ops.Value, error) {
	items, err := m.itemsOf(value, span)
	if before+len(items) > maxItems {
		return nil, tooManyItems(span)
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
	count, err := itemCount(t.Axes[0].Size, span)
	rows := make(ops.Tuple, count)
	for i := 0; i < count && err == nil; i++ {
		rows[i], err = m.operate(syntax.IndexOp, fmt.Sprintf("[%d]", i), span, t, number(i))
	}
	return rows, err
}

func itemCount(size dim.Dim, span diag.Span) (int, error) {
	count, known := size.Int()
	switch {
	case !known:
		return 0, needsNumber(size, span)
	case count > maxItems:
		return 0, tooManyItems(span)
	}
	return int(max(count, 0)), nil
}

// itemsOf lists what a loop over the value would give.
func (m *machine) itemsOf(value ops.Value, span diag.Span) ([]ops.Value, error) {
	value, err := m.iterable(value, span)
	if items, ok := itemsIn(value); ok || err != nil {
		return items, err
	}
	cut, ok := value.(*pieces)
	if !ok {
		return nil, diag.Errorf(diag.Syntax, "%s is no tuple or list", quote(value)).At(span)
	}
	count, err := itemCount(cut.count, span)
	items := make([]ops.Value, count)
	for i := 0; i < count && err == nil; i++ {
		items[i], err = m.piece(cut, i)
	}
	return items, err
}

// itemAt indexes or slices anything but a tensor.
func (m *machine) itemAt(container, index ops.Value, span diag.Span) (ops.Value, error) {
	if cut, ok := container.(*pieces); ok {
		if i, err := plainInt(index, span); err == nil {
			return m.piece(cut, i)
		}
	}
	if _, isNumber := container.(dim.Dim); isNumber || index == nil || isContainer(index) {
		return nil, perhapsTensor(diag.Errorf(diag.Syntax, "%s cannot be indexed like this", quote(container)).At(span), container)
	}
	items, err := m.itemsOf(container, span)
	if err != nil {
		return nil, err
	}
	if slice, ok := index.(ops.Slice); ok {
		part, err := sliceOf(items, slice, span)
		if err != nil {
			return nil, err
		}
		return sequenceLike(part, container), nil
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
	count := length.Number()
	part := make([]ops.Value, count)
	for i := range part {
		at := start.Add(step.Scale(int64(i))).Number()
		part[i] = items[at]
	}
	return part, nil
}

func combineSequences(op string, span diag.Span, left, right ops.Value) (ops.Value, error) {
	if op == "*" && !isContainer(left) {
		left, right = right, left
	}
	items, _ := itemsIn(left)
	if more, ok := itemsIn(right); ok && op == "+" && isContainer(left) {
		if isList(left) != isList(right) {
			return nil, pythonRaises(span, "a tuple and a list cannot be added; convert one with tuple(…) or list(…)")
		}
		return sequenceLike(slices.Concat(items, more), left, right), nil
	}
	times, ok := asInteger(right)
	if !ok || op != "*" {
		return nil, errOperands(op, span, left, right)
	}
	count, err := itemCount(times, span)
	if err == nil && count*len(items) > maxItems {
		err = tooManyItems(span)
	}
	if err != nil {
		return nil, err
	}
	return sequenceLike(slices.Repeat(items, count), left), nil
}
