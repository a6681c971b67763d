package eval

import (
	"math"
	"reflect"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// comparisons evaluates a < b <= c. As in Python, b is evaluated once, and c only if a < b.
func (m *machine) comparisons(e *syntax.Comparisons) (ops.Value, error) {
	left, err := m.operand(e.Links[0].Left)
	if err != nil {
		return nil, err
	}
	for links := e.Links; ; links = links[1:] {
		right, err := m.operand(links[0].Right)
		if err != nil {
			return nil, err
		}
		outcome, err := m.applyOperator(links[0], left, right, len(m.Steps))
		if err != nil || len(links) == 1 {
			return outcome, err
		}
		if holds, err := m.isTrue(outcome, links[0].Span); err != nil || !holds {
			return outcome, err
		}
		left = right
	}
}

// equal is Python's == on anything but tensors. It returns an error for types that may define their own ==, as NumPy's
// dtypes do when compared with a string.
func (m *machine) equal(left, right ops.Value, span diag.Span) (bool, error) {
	left, right = plain(left), plain(right)
	a, leftWhole := asInteger(left)
	b, rightWhole := asInteger(right)
	x, leftIsNumber := asFloat(left)
	y, rightIsNumber := asFloat(right)
	switch {
	case leftWhole && rightWhole:
		return m.Env.NeedEq(a, b), nil
	case leftIsNumber && rightIsNumber && (math.IsNaN(x) || math.IsNaN(y)):
		return false, errUnknownFloat(span)
	case leftIsNumber && rightIsNumber:
		return x == y, nil
	case isContainer(left) && isContainer(right):
		return m.equalItems(left, right, span)
	case left == nil || right == nil || comparableInGo(left, right):
		return left == right, nil
	case (leftIsNumber || isContainer(left) || ops.Is[ops.Str](left)) && (rightIsNumber || isContainer(right) || ops.Is[ops.Str](right)):
		return false, nil
	}
	return false, errOperands("==", span, left, right)
}

// comparableInGo reports whether Go's == on two values is Python's.
func comparableInGo(left, right ops.Value) bool {
	switch left.(type) {
	case ops.Str, global, layout.DType, ops.MemoryFormat, ops.Ellipsis:
		return reflect.TypeOf(left) == reflect.TypeOf(right)
	}
	return false
}

func (m *machine) equalItems(left, right ops.Value, span diag.Span) (bool, error) {
	items, _ := itemsIn(left)
	others, _ := itemsIn(right)
	if ops.Is[ops.List](left) != ops.Is[ops.List](right) || len(items) != len(others) {
		return false, nil
	}
	for i := range items {
		if same, err := m.equal(items[i], others[i], span); !same {
			return false, err
		}
	}
	return true, nil
}

// contains is Python's in.
func (m *machine) contains(container, wanted ops.Value, span diag.Span) (bool, error) {
	items, err := m.itemsOf(container, span)
	found := false
	for i := 0; i < len(items) && !found && err == nil; i++ {
		found, err = m.equal(wanted, items[i], span)
	}
	return found, err
}

// identical is Python's is.
func (m *machine) identical(left, right ops.Value, span diag.Span) (bool, error) {
	if reflect.TypeOf(left) != reflect.TypeOf(right) {
		return false, nil
	}
	switch left := left.(type) {
	case *ops.Tensor:
		a, b := m.objectOf(left), m.objectOf(right.(*ops.Tensor))
		if a != b && a.Framework == ops.NumPy && a.Storage == b.Storage && slices.EqualFunc(a.Shape(), b.Shape(), dim.Identical) {
			return false, errOperands("is", span, a, b) // some of NumPy's views that change nothing are the array itself
		}
		return a == b, nil
	case ops.List:
		return sameList(left, right.(ops.List)), nil
	}
	same, err := m.equal(left, right, span)
	if same && isContainer(left) {
		return false, errOperands("is", span, left, right) // equal tuples may be one object or two
	}
	return same, err
}

// objectOf returns the earliest tensor that is the same Python object as t. In-place ops and no-ops return their input.
func (m *machine) objectOf(t *ops.Tensor) *ops.Tensor {
	m.Escape(t, graph.LayoutRead)
	for ; t.Step != ops.Unnumbered; m.handled++ {
		step := &m.Steps[t.Step]
		if step.Effect != ops.Same && !step.InPlace || len(step.Inputs) == 0 {
			break
		}
		t = m.Steps[step.Inputs[0]].Tensor
	}
	return t
}

// isTrue is Python's bool.
func (m *machine) isTrue(value ops.Value, span diag.Span) (bool, error) {
	switch value := plain(value).(type) {
	case nil:
		return false, nil
	case dim.Dim:
		return !m.Env.IsZero(value), nil
	case ops.Str:
		return value != "", nil
	}
	if items, ok := itemsIn(value); ok {
		return len(items) > 0, nil
	}
	if f, ok := ops.AsFloat(plain(value)); ok {
		return f != 0, nil
	}
	return false, diag.Errorf(diag.Unsupported, "this depends on data, which tlayout does not have").At(span)
}
