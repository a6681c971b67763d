package eval

import (
	"math"
	"math/big"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
)

// asFloat converts any number. It returns NaN, meaning unknown, for a named size.
func asFloat(v ops.Value) (float64, bool) {
	if f, known := ops.AsFloat(v); known {
		return f, true
	}
	return math.NaN(), ops.IsNumber(v)
}

func errUnknownFloat(span diag.Span) error {
	return diag.Errorf(diag.Unsupported, "tlayout cannot know this float exactly").With(diag.Bind("use integers and //, or bind its named sizes")).At(span)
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
		return ops.Float(a + b), nil
	case "-":
		return ops.Float(a - b), nil
	case "*":
		return ops.Float(a * b), nil
	case "/":
		return ops.Float(a / b), nil
	case "//":
		return ops.Float(math.Round((a - floatMod(a, b)) / b)), nil
	case "%":
		return ops.Float(floatMod(a, b)), nil
	case "**":
		return ops.Float(floatPower(a, b)), nil
	case "<", "<=", ">", ">=":
		if math.IsNaN(a) || math.IsNaN(b) {
			return nil, errUnknownFloat(span)
		}
		return ops.Bool(op == "<" && a < b || op == "<=" && a <= b || op == ">" && a > b || op == ">=" && a >= b), nil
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

// floatPower returns NaN, meaning unknown, for a root that is nearly whole, such as 27**(1/3): its last bit
// decides what int() makes of it, and Go's differs from the C library's.
func floatPower(base, exponent float64) float64 {
	const near = 1e-9
	power := math.Pow(base, exponent)
	if exponent*2 != math.Trunc(exponent*2) && power > 1 && math.Abs(power-math.Round(power)) < near*power {
		return math.NaN()
	}
	return power
}

// nearestLog rounds the logarithm correctly, as the C library nearly always does and math.Log often does not. The last
// bit decides what int(log(243) / log(3)) is.
func nearestLog(x float64) float64 {
	estimate := math.Log(x)
	if math.IsNaN(estimate) || math.IsInf(estimate, 0) {
		return estimate
	}
	// One step of Newton's method: log x = estimate + x/e^estimate - 1.
	const bits, halvings, terms = 192, 16, 16
	wide := func(f float64) *big.Float { return big.NewFloat(f).SetPrec(bits) }
	small, power := wide(math.Ldexp(estimate, -halvings)), wide(1)
	for n := terms; n > 0; n-- {
		power.Mul(power, small).Quo(power, wide(float64(n))).Add(power, wide(1))
	}
	for range halvings {
		power.Mul(power, power)
	}
	nearest, _ := power.Quo(wide(x), power).Sub(power, wide(1)).Add(power, wide(estimate)).Float64()
	return nearest
}
