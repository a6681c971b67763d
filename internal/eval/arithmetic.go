package eval

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/syntax"
)

func (m *machine) unary(e *syntax.Unary) (ops.Value, error) {
	operand, err := m.operand(e.Operand)
	if err != nil {
		return nil, err
	}
	switch size, whole := operand.(dim.Dim); {
	case e.Op == "not":
		holds, err := m.isTrue(operand, e.Operand.Where())
		return ops.Bool(!holds), err
	case isTensor(operand):
		return m.operate(e.Op+"x", e.Op+m.operandText(e.Operand), e.Span, operand)
	case e.Op == "-" && whole: // fast path for -1
		return checked(size.Neg(), e.Span)
	case e.Op == "~":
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
		if holds, err := m.isTrue(left, e.Left.Where()); err != nil || holds == (e.Op == "or") {
			return left, err
		}
		return m.operand(e.Right)
	}
	if e.Op == "|" && isTensor(left) && m.looksLikeChainOp(e.Right) {
		return nil, diag.Errorf(diag.Syntax, "%s is an op of a chain, and this is Python", diag.Clip(m.textOf(e.Right.Where()))).
			WithHint(syntax.MixedHint).At(e.Right.Where())
	}
	right, err := m.operand(e.Right)
	if err != nil {
		return nil, err
	}
	return m.applyOperator(e, left, right, firstNew)
}

// looksLikeChainOp recognises the right side of "x[0] | T" or "x[0] | reshape(12)".
func (m *machine) looksLikeChainOp(e syntax.Expr) bool {
	if call, ok := e.(*syntax.Call); ok {
		e = call.Callee
	}
	name := syntax.Dotted(e)
	return m.isUnbound(e) && m.calls[name] == nil && catalog.Exists(name)
}

// applyOperator combines the values of e's two sides. The steps from firstNew on computed those values.
func (m *machine) applyOperator(e *syntax.Binary, left, right ops.Value, firstNew int) (ops.Value, error) {
	if !isTensor(left) && !isTensor(right) {
		return m.combine(e.Op, "", e.Span, left, right)
	}
	text := m.operandText(e.Left) + " " + e.Op + " " + m.operandText(e.Right)
	between := diag.Span{Start: e.Left.Where().End, End: e.Right.Where().Start}
	span := diag.Span{Start: between.Start + max(strings.Index(m.current.Slice(between), e.Op), 0), End: e.Span.End}
	if result, reused, err := m.reuseTemporary(e.Op, text, span, left, right, firstNew); reused {
		return result, err
	}
	return m.combine(e.Op, text, span, left, right)
}

// operandText returns an operand's text, or … if that is long, since its own steps show it.
func (m *machine) operandText(e syntax.Expr) string {
	const longest = 24
	if span := e.Where(); span.End-span.Start <= longest {
		return m.textOf(span)
	}
	return "…"
}

// combine applies a binary operator. The text names the step, if it makes one.
func (m *machine) combine(op, text string, span diag.Span, left, right ops.Value) (ops.Value, error) {
	switch {
	case op == "is" || op == "is not":
		same, err := m.identical(left, right, span)
		return ops.Bool(same == (op == "is")), err
	case isTensor(left) || isTensor(right):
		return m.operate(op, text, span, left, right)
	case ops.Is[numpyNumber](left) || ops.Is[numpyNumber](right):
		return m.combineNumPyNumbers(op, span, plain(left), plain(right))
	case op == "in" || op == "not in":
		found, err := m.contains(right, left, span)
		return ops.Bool(found == (op == "in")), err
	case op == "==" || op == "!=":
		same, err := m.equal(left, right, span)
		return ops.Bool(same == (op == "==")), err
	case isContainer(left) || isContainer(right):
		return combineSequences(op, span, left, right)
	}
	a, leftWhole := asInteger(left)
	b, rightWhole := asInteger(right)
	if rightWhole && (op == "/" || op == "//" || op == "%") && m.Env.IsZero(b) {
		return nil, pythonRaises(span, "division by zero")
	}
	if leftWhole && rightWhole && op != "/" && !(op == "**" && m.Env.IsNegative(b)) {
		return m.combineIntegers(op, span, a, b)
	}
	return combineFloats(op, span, left, right)
}

func errOperands(op string, span diag.Span, left, right ops.Value) error {
	return diag.Errorf(diag.Unsupported, "tlayout cannot evaluate %s %s %s", quote(left), op, quote(right)).At(span)
}

func (m *machine) combineIntegers(op string, span diag.Span, a, b dim.Dim) (ops.Value, error) {
	var result dim.Dim
	switch op {
	case "<":
		return ops.Bool(m.Env.NeedLessEq(a.Add(number(1)), b)), nil
	case "<=":
		return ops.Bool(m.Env.NeedLessEq(a, b)), nil
	case ">":
		return ops.Bool(m.Env.NeedLessEq(b.Add(number(1)), a)), nil
	case ">=":
		return ops.Bool(m.Env.NeedLessEq(b, a)), nil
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
		return powerOrShift(op, span, a, b)
	default:
		return nil, errOperands(op, span, a, b)
	}
	return checked(result, span)
}

// checked returns a size as a value, or an error if it overflowed.
func checked(size dim.Dim, span diag.Span) (ops.Value, error) {
	if err := size.Err(); err != nil {
		return nil, graph.BeyondLimit(err, span)
	}
	if n, known := size.Int(); known {
		return integer(n), nil
	}
	return size, nil
}

// powerOrShift evaluates **, << and >>. A shift multiplies or divides by a power of two.
func powerOrShift(op string, span diag.Span, a, b dim.Dim) (ops.Value, error) {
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
