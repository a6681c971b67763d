package values

import (
	"cmp"
	"math"

	"github.com/tlayout/tlayout/internal/layout"
)

// loop says how a kernel computes.
type loop struct {
	dtype layout.DType
	numpy bool
	cpu   bool
}

// function is arithmetic on one element or two. A unary function ignores b. Either half may be missing.
type function struct {
	ints   func(in loop, a, b int64) (result int64, known bool) // wrapped afterwards
	floats func(in loop, a, b float64) float64                  // rounded afterwards; NaN if unknown
	// cpuOnly is set if other devices may compute floats another way, such as by multiplying by a reciprocal.
	cpuOnly bool
}

// of computes floats in float64. For the basic operations, rounding that again gives the correctly rounded result.
func (f function) of(in loop, a, b cell) cell {
	switch {
	case !a.known || !b.known:
	case in.dtype.Inexact() && f.floats != nil && (in.cpu || !f.cpuOnly):
		return floatCell(round(f.floats(in, a.float(), b.float()), in.dtype))
	case !in.dtype.Inexact() && f.ints != nil:
		if n, known := f.ints(in, a.n, b.n); known {
			return wrap(n, in.dtype)
		}
	}
	return unknown
}

// plain returns a function that every kernel computes alike.
func plain(ints func(a, b int64) int64, floats func(a, b float64) float64) function {
	var f function
	if ints != nil {
		f.ints = func(_ loop, a, b int64) (int64, bool) { return ints(a, b), true }
	}
	if floats != nil {
		f.floats = func(_ loop, a, b float64) float64 { return floats(a, b) }
	}
	return f
}

// rounding returns a function that leaves integers as they are.
func rounding(floats func(float64) float64) function {
	return plain(func(a, _ int64) int64 { return a }, func(a, _ float64) float64 { return floats(a) })
}

// These are literals, so that they take no code at start-up.
var (
	add = function{
		ints:   func(_ loop, a, b int64) (int64, bool) { return a + b, true },
		floats: func(_ loop, a, b float64) float64 { return a + b },
	}
	multiply = function{
		ints:   func(_ loop, a, b int64) (int64, bool) { return a * b, true },
		floats: func(_ loop, a, b float64) float64 { return a * b },
	}
	trueDivide  = function{floats: func(_ loop, a, b float64) float64 { return a / b }, cpuOnly: true}
	floorDivide = function{ints: floorQuotient, floats: floorFloatQuotient, cpuOnly: true}
	truncDivide = function{ints: truncQuotient, floats: truncFloatQuotient, cpuOnly: true}
	raise       = function{ints: integerPower, floats: floatPower, cpuOnly: true}
)

func maximum() function { return plain(func(a, b int64) int64 { return max(a, b) }, larger) }

func minimum() function {
	return plain(func(a, b int64) int64 { return min(a, b) }, func(a, b float64) float64 { return -larger(-a, -b) })
}

// functions lists those that need no rule of their own.
func functions() map[string]function {
	return map[string]function{
		"* mul multiply":             multiply,
		"maximum clamp_min":          maximum(),
		"minimum clamp_max":          minimum(),
		"// floor_divide":            floorDivide,
		"% remainder mod":            {ints: floorRemainder, floats: floorFloatRemainder, cpuOnly: true},
		"fmod":                       {ints: truncRemainder, floats: truncFloatRemainder, cpuOnly: true},
		"reciprocal":                 {floats: func(_ loop, a, _ float64) float64 { return 1 / a }, cpuOnly: true},
		"sqrt":                       {floats: squareRoot, cpuOnly: true},
		"floor":                      rounding(math.Floor),
		"ceil":                       rounding(math.Ceil),
		"trunc":                      rounding(math.Trunc),
		"+x positive conj conjugate": rounding(func(a float64) float64 { return a }),
		"-x neg negative":            plain(func(a, _ int64) int64 { return -a }, func(a, _ float64) float64 { return -a }),
		"abs absolute":               plain(func(a, _ int64) int64 { return max(a, -a) }, func(a, _ float64) float64 { return math.Abs(a) }),
		"square":                     plain(func(a, _ int64) int64 { return a * a }, func(a, _ float64) float64 { return a * a }),
		"relu":                       plain(func(a, _ int64) int64 { return max(a, 0) }, func(a, _ float64) float64 { return larger(a, 0) }),
		"sign":                       plain(sign[int64], sign[float64]),
		"& bitwise_and":              plain(func(a, b int64) int64 { return a & b }, nil),
		"| bitwise_or":               plain(func(a, b int64) int64 { return a | b }, nil),
		"^ bitwise_xor":              plain(func(a, b int64) int64 { return a ^ b }, nil),
		"~x bitwise_not invert":      {ints: invert},
		"<< bitwise_left_shift":      {ints: func(in loop, a, b int64) (int64, bool) { return a << uint64(b), isShift(in, b) }},
		">> bitwise_right_shift":     {ints: func(in loop, a, b int64) (int64, bool) { return a >> uint64(b), isShift(in, b) }},
	}
}

func sign[T int64 | float64](a, _ T) T { return T(cmp.Compare(a, 0)) }

func compare(a, b cell, dtype layout.DType) int {
	if dtype.Inexact() {
		return cmp.Compare(a.float(), b.float())
	}
	return cmp.Compare(a.n, b.n)
}

// larger is unknown for 0 and -0, because kernels differ in which they choose.
func larger(a, b float64) float64 {
	if a == b {
		return agreed(a, b)
	}
	return max(a, b)
}

func invert(in loop, a, _ int64) (int64, bool) {
	if in.dtype == layout.Bool {
		return 1 - a, true
	}
	return ^a, true
}

func isShift(in loop, bits int64) bool { return bits >= 0 && bits < 8*in.dtype.Size() }

// divides excludes a division by zero, and the one quotient that overflows.
func divides(in loop, a, b int64) bool { return b != 0 && (b != -1 || a != -1<<(8*in.dtype.Size()-1)) }

func truncQuotient(in loop, a, b int64) (int64, bool) {
	if !divides(in, a, b) {
		return 0, false
	}
	return a / b, true
}

func truncRemainder(in loop, a, b int64) (int64, bool) {
	quotient, known := truncQuotient(in, a, b)
	return a - quotient*b, known
}

func floorQuotient(in loop, a, b int64) (int64, bool) {
	quotient, known := truncQuotient(in, a, b)
	if quotient*b != a && a < 0 != (b < 0) {
		quotient--
	}
	return quotient, known
}

func floorRemainder(in loop, a, b int64) (int64, bool) {
	quotient, known := floorQuotient(in, a, b)
	return a - quotient*b, known
}

func truncFloatQuotient(in loop, a, b float64) float64 {
	if isHalf(in.dtype) { // the quotient may or may not be rounded first
		return agreed(math.Trunc(round(a/b, in.dtype)), round(math.Trunc(round(a/b, layout.Float32)), in.dtype))
	}
	return math.Trunc(round(a/b, in.dtype))
}

// truncFloatRemainder is exact. It is unknown where the quotient is so large that kernels lose its last digits.
func truncFloatRemainder(in loop, a, b float64) float64 {
	if !isFinite(b) || !addsExactly(1, 8*math.Abs(a/b), in.dtype) {
		return math.NaN()
	}
	return math.Mod(a, b)
}

func floorFloatQuotient(in loop, a, b float64) float64 {
	rest := truncFloatRemainder(in, a, b)
	quotient := math.Round((a - rest) / b)
	if rest != 0 && rest < 0 != (b < 0) {
		quotient--
	}
	return math.Copysign(quotient, a/b)
}

func floorFloatRemainder(in loop, a, b float64) float64 {
	switch rest := truncFloatRemainder(in, a, b); {
	case rest == 0 && in.numpy:
		return math.Copysign(0, b)
	case rest != 0 && rest < 0 != (b < 0):
		return rest + b
	default:
		return rest
	}
}

func integerPower(_ loop, base, exponent int64) (int64, bool) {
	result := int64(1)
	for rest := exponent; rest > 0; rest, base = rest/2, base*base {
		if rest%2 == 1 {
			result *= base
		}
	}
	return result, exponent >= 0
}

// floatPower is known only where it is exact.
func floatPower(in loop, base, exponent float64) float64 {
	if exponent == 0.5 && base > 0 {
		return exactRoot(base, in.dtype)
	}
	if exponent != math.Trunc(exponent) || math.Abs(exponent) > 64 || exponent < 0 && math.Abs(base) != lowestBit(base) {
		return math.NaN()
	}
	if exponent < 0 {
		base = 1 / base
	}
	p := newProduct()
	for range int(math.Abs(exponent)) {
		p.multiply(base)
	}
	return p.result(in.dtype)
}

// squareRoot is correctly rounded in NumPy. PyTorch's is often off by a bit.
func squareRoot(in loop, a, _ float64) float64 {
	if in.numpy {
		return math.Sqrt(a)
	}
	return exactRoot(a, in.dtype)
}
