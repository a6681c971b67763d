package eval

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

func (m *machine) unary(e *syntax.Unary) (ops.Value, error) {
	operand, err := m.operand(e.Operand)
	if err != nil {
		return nil, err
	}
	if e.Op == "not" {
		holds, err := m.isTrue(plain(operand), e.Operand.Where())
		return !holds, err
	}
	if isTensor(operand) {
		return m.operate(e.Op+"x", e.Op+m.operandText(e.Operand), e.Span, operand)
	}
	if e.Op == "~" {
		return m.combine("-", "", e.Span, number(-1), operand)
	}
	return m.combine(e.Op, "", e.Span, number(0), operand)
}

func (m *machine) binary(e *syntax.Binary) (ops.Value, error) {
	firstNew := len(m.Steps)
	left, err := m.operand(e.Left)
	if err != nil {
		return nil, err
	}
	if e.Op == "and" || e.Op == "or" {
		if holds, err := m.isTrue(plain(left), e.Left.Where()); err != nil || holds == (e.Op == "or") {
			return left, err
		}
		return m.evaluate(e.Right)
	}
	right, err := m.operand(e.Right)
	if err != nil {
		return nil, err
	}
	text, span := "", e.Span
	if isTensor(left) || isTensor(right) {
		text = m.operandText(e.Left) + " " + e.Op + " " + m.operandText(e.Right)
		between := diag.Span{Start: e.Left.Where().End, End: e.Right.Where().Start}
		span.Start = between.Start + max(strings.Index(m.current.Slice(between), e.Op), 0)
		if result, reused, err := m.reuseTemporary(e.Op, text, span, left, right, firstNew); reused {
			return result, err
		}
	}
	return m.combine(e.Op, text, span, left, right)
}

// operandText leaves out a long operand: its own steps show it.
func (m *machine) operandText(e syntax.Expr) string {
	const longest = 24
	if span := e.Where(); span.End-span.Start <= longest {
		return m.textOf(span)
	}
	return "…"
}

func is[T any](v ops.Value) bool {
	_, ok := v.(T)
	return ok
}

func isTensor(v ops.Value) bool { return is[*ops.Tensor](v) }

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

// combine applies a binary operator. The text names the step, if it makes one.
func (m *machine) combine(op, text string, span diag.Span, left, right ops.Value) (ops.Value, error) {
	switch {
	case op == "is" || op == "is not":
		return identical(m.objectOf(left), m.objectOf(right)) == (op == "is"), nil
	case isTensor(left) || isTensor(right):
		return m.operate(op, text, span, left, right)
	case is[numpyNumber](left) || is[numpyNumber](right):
		result, err := m.combine(op, text, span, plain(left), plain(right))
		if is[dim.Dim](result) || is[float64](result) {
			result = numpyNumber{result}
		}
		return result, err
	case is[layout.DType](left) != is[layout.DType](right) && left != nil && right != nil && !isContainer(right):
		return nil, errOperands(op, span, left, right) // the frameworks differ on a dtype beside a string or a type
	case op == "in" || op == "not in":
		items, err := m.itemsOf(right, span)
		return slices.ContainsFunc(items, func(item ops.Value) bool { return m.equal(left, item) }) == (op == "in"), err
	case (op == "==" || op == "!=") && (isUnknown(left) || isUnknown(right)):
		return nil, errUnknownFloat(span)
	case op == "==" || op == "!=":
		return m.equal(left, right) == (op == "=="), nil
	case isContainer(left) || isContainer(right):
		return combineSequences(op, span, left, right)
	}
	a, leftWhole := asInteger(left)
	b, rightWhole := asInteger(right)
	if rightWhole && (op == "/" || op == "//" || op == "%") && m.Env.Eq(b, number(0)) {
		return nil, pythonRaises(span, "division by zero")
	}
	if leftWhole && rightWhole && op != "/" && !(op == "**" && m.Env.Less(b, number(0))) {
		return m.combineIntegers(op, span, a, b)
	}
	return combineFloats(op, span, left, right)
}

func asInteger(v ops.Value) (dim.Dim, bool) {
	if truth, ok := v.(bool); ok && truth {
		return number(1), true
	} else if ok {
		return number(0), true
	}
	size, ok := v.(dim.Dim)
	return size, ok
}

func identical(left, right ops.Value) bool {
	switch left.(type) {
	case nil, bool, *ops.Tensor:
		return left == right
	}
	return right != nil && ops.Repr(left) == ops.Repr(right)
}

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

func errOperands(op string, span diag.Span, left, right ops.Value) error {
	return diag.Errorf(diag.Unsupported, "tlayout cannot work out %s %s %s", diag.Clip(ops.Repr(left)), op, diag.Clip(ops.Repr(right))).At(span)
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

func (m *machine) combineIntegers(op string, span diag.Span, a, b dim.Dim) (ops.Value, error) {
	var result dim.Dim
	switch op {
	case "<":
		return m.Env.NeedLessEq(a.Add(number(1)), b), nil
	case "<=":
		return m.Env.NeedLessEq(a, b), nil
	case ">":
		return m.Env.NeedLessEq(b.Add(number(1)), a), nil
	case ">=":
		return m.Env.NeedLessEq(b, a), nil
	case "+":
		result = a.Add(b)
	case "-":
		result = a.Sub(b)
	case "*":
		result = a.Mul(b)
	case "//":
		result = a.FloorDiv(b)
	case "%":
		result = a.Mod(b)
	case "**", "<<", ">>":
		return raise(op, span, a, b)
	default:
		return nil, errOperands(op, span, a, b)
	}
	return checked(result, span)
}

func checked(size dim.Dim, span diag.Span) (ops.Value, error) {
	if err := size.Err(); err != nil {
		return nil, beyondLimit(err, span)
	}
	return size, nil
}

// raise works out a power, or a shift, which is by a power of two.
func raise(op string, span diag.Span, a, b dim.Dim) (ops.Value, error) {
	exponent, err := plainInt(b, span)
	if err != nil {
		return nil, err
	}
	if exponent < 0 {
		return nil, pythonRaises(span, "a shift cannot be negative")
	}
	base, power := a, number(1)
	if op != "**" {
		base = number(2)
	}
	const overflowing = 128 // even, so that the powers of -1 keep their sign
	for range min(exponent, overflowing+exponent%2) {
		power = power.Mul(base)
	}
	switch op {
	case "<<":
		return checked(a.Mul(power), span)
	case ">>":
		return checked(a.FloorDiv(power), span)
	}
	return checked(power, span)
}
