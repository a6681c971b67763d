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

func errOperands(op string, span diag.Span, left, right ops.Value) error {
	return diag.Errorf(diag.Unsupported, "tlayout cannot work out %s %s %s", diag.Clip(ops.Repr(left)), op, diag.Clip(ops.Repr(right))).At(span)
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
