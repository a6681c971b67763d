package eval

import (
	"math"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
)

// asFloat gives NaN, which stands for unknown, for a named size.
func asFloat(v ops.Value) (float64, bool) {
	if f, known := ops.AsFloat(v); known {
		return f, true
	}
	_, isSize := v.(dim.Dim)
	return math.NaN(), isSize || isUnknown(v)
}

func isUnknown(v ops.Value) bool {
	f, ok := v.(float64)
	return ok && math.IsNaN(f)
}

func errUnknownFloat(span diag.Span) error {
	return diag.Errorf(diag.Unsupported, "tlayout cannot know this float exactly").WithHint("use integers and //, or bind its named sizes with --let").At(span)
}

func combineFloats(op string, span diag.Span, left, right ops.Value) (ops.Value, error) {
	a, leftIsNumber := asFloat(left)
	b, rightIsNumber := asFloat(right)
	switch {
	case !leftIsNumber || !rightIsNumber:
		return nil, errOperands(op, span, left, right)
	case b == 0 && (op == "/" || op == "//" || op == "%"), a == 0 && b < 0 && op == "**":
		return nil, pythonRaises(span, "division by zero")
	}
	switch op {
	case "+":
		return a + b, nil
	case "-":
		return a - b, nil
	case "*":
		return a * b, nil
	case "/":
		return a / b, nil
	case "//":
		return math.Round((a - floatMod(a, b)) / b), nil
	case "%":
		return floatMod(a, b), nil
	case "**":
		return floatPower(a, b), nil
	case "<", "<=", ">", ">=":
		if math.IsNaN(a) || math.IsNaN(b) {
			return nil, errUnknownFloat(span)
		}
		return op == "<" && a < b || op == "<=" && a <= b || op == ">" && a > b || op == ">=" && a >= b, nil
	}
	return nil, errOperands(op, span, left, right)
}

// floatMod has the divisor's sign, as in Python.
func floatMod(a, b float64) float64 {
	rest := math.Mod(a, b)
	if rest != 0 && rest < 0 != (b < 0) {
		rest += b
	}
	return rest
}

// floatPower gives unknown for a root that is nearly whole, such as 27**(1/3): its last bit decides what int() makes
// of it, and Go's differs from the C library's.
func floatPower(base, exponent float64) float64 {
	const near = 1e-9
	power := math.Pow(base, exponent)
	if exponent*2 != math.Trunc(exponent*2) && power > 1 && math.Abs(power-math.Round(power)) < near*power {
		return math.NaN()
	}
	return power
}
