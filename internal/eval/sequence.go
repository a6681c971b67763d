package eval

import (
	"fmt"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// maxItems bounds a tuple or list, nested items included, so that doubling one cannot exhaust memory.
const maxItems = 4096

func tooManyItems(span diag.Span) error {
	return diag.Errorf(diag.Limit, "a tuple or list has more than %d items", maxItems).At(span)
}

// sequence returns items as a list or a tuple.
func sequence(items []ops.Value, list bool, span diag.Span) (ops.Value, error) {
	if roomLeft(items, maxItems) < 0 {
		return nil, tooManyItems(span)
	}
	if list {
		return newList(items), nil
	}
	return ops.Tuple(items), nil
}

func roomLeft(items []ops.Value, room int) int {
	room -= len(items)
	for i := 0; i < len(items) && room >= 0; i++ {
		if inner, ok := ops.Items(items[i]); ok {
			room = roomLeft(inner, room)
		}
	}
	return room
}

func isContainer(v ops.Value) bool {
	_, ok := ops.Items(v)
	return ok
}

func isList(v ops.Value) bool { return is[ops.List](v) }

func (m *machine) tuple(e *syntax.Tuple) (ops.Value, error) {
	items := make([]ops.Value, 0, len(e.Items))
	for _, item := range e.Items {
		var err error
		if items, err = m.appendValues(items, item); err != nil {
			return nil, err
		}
	}
	return sequence(items, e.List, e.Span)
}

// appendValues appends an expression's value, or the items of a starred one.
func (m *machine) appendValues(values []ops.Value, e syntax.Expr) ([]ops.Value, error) {
	star, starred := e.(*syntax.Star)
	if starred {
		e = star.Value
	}
	value, err := m.evaluate(e)
	if err != nil || !starred {
		return append(values, value), err
	}
	items, err := m.itemsOf(value, e.Where())
	if len(values)+len(items) > maxItems {
		return nil, tooManyItems(e.Where())
	}
	return append(values, items...), err
}

// iterable turns a tensor into its rows, as a loop over it would; other values stay as they are.
func (m *machine) iterable(value ops.Value, span diag.Span) (ops.Value, error) {
	t, ok := value.(*ops.Tensor)
	if !ok {
		return value, nil
	}
	if t.Framework == ops.Torch {
		return m.applyOrCut(invocation{ops.Find(ops.Torch, "unbind", ops.Method), []ops.Arg{{Value: t}}, ops.AsMethod, "unbind(0)", span})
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

func needsNumber(size dim.Dim, span diag.Span) error {
	if err := size.Err(); err != nil {
		return beyondLimit(err, span)
	}
	return diag.Errorf(diag.Unsupported, "this needs a number, not %v", size).WithHint("bind %s with --let", size.Names()[0]).At(span)
}

// itemsOf lists what a loop over the value would give.
func (m *machine) itemsOf(value ops.Value, span diag.Span) ([]ops.Value, error) {
	value, err := m.iterable(value, span)
	if items, ok := ops.Items(value); ok || err != nil {
		return items, err
	}
	cut, ok := value.(*pieces)
	if !ok {
		return nil, diag.Errorf(diag.Syntax, "%s is no tuple or list", diag.Clip(ops.Repr(value))).At(span)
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
		return nil, perhapsTensor(diag.Errorf(diag.Syntax, "%s cannot be indexed like this", diag.Clip(ops.Repr(container))).At(span), container)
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
		return sequence(part, isList(container), span)
	}
	i, err := position(index, len(items), span)
	if err != nil {
		return nil, err
	}
	return items[i], nil
}

func plainInt(v ops.Value, span diag.Span) (int, error) {
	size, ok := v.(dim.Dim)
	if !ok {
		return 0, diag.Errorf(diag.Syntax, "this needs an integer, not %s", diag.Clip(ops.Repr(v))).At(span)
	}
	n, known := size.Int()
	if !known {
		return 0, needsNumber(size, span)
	}
	return int(n), nil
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
	count, _ := length.Int()
	part := make([]ops.Value, count)
	for i := range part {
		at, _ := start.Add(step.Scale(int64(i))).Int()
		part[i] = items[at]
	}
	return part, nil
}

func combineSequences(op string, span diag.Span, left, right ops.Value) (ops.Value, error) {
	if op == "*" && !isContainer(left) {
		left, right = right, left
	}
	items, _ := ops.Items(left)
	if more, ok := ops.Items(right); ok && op == "+" && isContainer(left) {
		if isList(left) != isList(right) {
			return nil, pythonRaises(span, "a tuple and a list cannot be added; convert one with tuple(…) or list(…)")
		}
		return sequence(slices.Concat(items, more), isList(left), span)
	}
	times, ok := right.(dim.Dim)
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
	return sequence(slices.Repeat(items, count), isList(left), span)
}
