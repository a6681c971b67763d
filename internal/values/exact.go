package values

import (
	"math"
	"math/bits"

	"github.com/tlayout/tlayout/internal/layout"
)

// Kernels add and multiply floats in many orders and precisions. All give the same result if none has to round.
// The functions here return NaN otherwise.

func isMinusZero(f float64) bool { return f == 0 && math.Signbit(f) }

func isFinite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }

// lowestBit returns the largest power of two that f is a multiple of. For 0 that is infinity.
func lowestBit(f float64) float64 {
	if f == 0 || !isFinite(f) {
		return math.Inf(1)
	}
	fraction, exponent := math.Frexp(math.Abs(f))
	return math.Ldexp(1, exponent-53+bits.TrailingZeros64(uint64(fraction*(1<<53))))
}

// addsExactly reports whether a dtype holds every multiple of a unit up to a bound, as a normal number.
func addsExactly(unit, bound float64, dtype layout.DType) bool {
	format := formatOf(dtype)
	return unit >= math.Ldexp(1, format.minExponent-1) && bound < math.Ldexp(unit, format.precision) && isFinite(round(bound, dtype))
}

// exactSum is a running sum of floats.
type exactSum struct {
	total, bound, unit float64
	terms              int // not counting zeros
	hasMinusZero       bool
	signed             bool // a term is not -0, so the sum does not depend on the sign of the zero that a kernel starts from
}

func newSum() exactSum { return exactSum{unit: math.Inf(1)} }

func (s *exactSum) add(f float64) {
	s.total, s.bound, s.unit = s.total+f, s.bound+math.Abs(f), min(s.unit, lowestBit(f))
	s.signed, s.hasMinusZero = s.signed || !isMinusZero(f), s.hasMinusZero || isMinusZero(f)
	if f != 0 {
		s.terms++
	}
}

// result allows one rounding, since two terms have only one order.
func (s *exactSum) result(dtype layout.DType) float64 {
	if s.hasMinusZero && !s.signed || s.terms > 2 && !addsExactly(s.unit, s.bound, dtype) {
		return math.NaN()
	}
	return round(s.total, dtype)
}

// exactProduct is a running product of floats.
type exactProduct struct {
	total        float64
	digits       float64 // the product of the factors' odd parts
	large, small float64 // bounds on the product of any of the factors, and on its lowest bit
}

func newProduct() exactProduct { return exactProduct{1, 1, 1, 1} }

func (p *exactProduct) multiply(f float64) {
	if p.total *= f; f != 0 {
		unit := lowestBit(f)
		p.digits, p.large, p.small = p.digits*(math.Abs(f)/unit), p.large*max(math.Abs(f), 1), p.small*min(unit, 1)
	}
}

func (p *exactProduct) result(dtype layout.DType) float64 {
	if !addsExactly(1, p.digits, dtype) || !addsExactly(p.small, 0, dtype) || !isFinite(round(p.large, dtype)) {
		return math.NaN()
	}
	return p.total
}

func times(a, b float64, dtype layout.DType) float64 {
	p := newProduct()
	p.multiply(a)
	p.multiply(b)
	return p.result(dtype)
}

func exactRoot(f float64, dtype layout.DType) float64 {
	if root := math.Sqrt(f); times(root, root, dtype) == f {
		return root
	}
	return math.NaN()
}
