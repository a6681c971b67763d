package solver

import (
	"math"

	"github.com/tlayout/tlayout/internal/dim/poly"
)

// An Interval holds every value that an expression can take, and maybe more. Both ends are inclusive.
type Interval struct{ Lo, Hi int64 }

const (
	// Infinity is the Hi of an interval with no upper bound, and -Infinity the Lo of one with no lower bound.
	Infinity = math.MaxInt64
	// MaxFinite is the largest finite end, chosen so that the sum of two ends never overflows.
	MaxFinite = 1<<62 - 1
)

func unbounded() Interval { return Interval{-Infinity, Infinity} }

// Between returns an interval that holds lo to hi. An end beyond ±MaxFinite is rounded outwards.
func Between(lo, hi int64) Interval {
	if lo < -MaxFinite {
		lo = -Infinity
	}
	if hi > MaxFinite {
		hi = Infinity
	}
	return Interval{min(lo, MaxFinite), max(hi, -MaxFinite)}
}

func exactly(n int64) Interval { return Between(n, n) }

func (a Interval) isEmpty() bool      { return a.Lo > a.Hi }
func (a Interval) isPoint() bool      { return a.Lo == a.Hi }
func (a Interval) excludesZero() bool { return a.Lo > 0 || a.Hi < 0 }
func (a Interval) neg() Interval      { return Interval{-a.Hi, -a.Lo} }

func (a Interval) intersect(b Interval) Interval { return Interval{max(a.Lo, b.Lo), min(a.Hi, b.Hi)} }

func (a Interval) add(b Interval) Interval {
	lo, hi := a.Lo+b.Lo, a.Hi+b.Hi
	if a.Lo == -Infinity || b.Lo == -Infinity {
		lo = -Infinity
	}
	if a.Hi == Infinity || b.Hi == Infinity {
		hi = Infinity
	}
	return Between(lo, hi)
}

func (a Interval) mul(b Interval) Interval {
	if a.Lo >= 0 && b.Lo >= 0 {
		return Between(saturatingMul(a.Lo, b.Lo), saturatingMul(a.Hi, b.Hi))
	}
	w, x := saturatingMul(a.Lo, b.Lo), saturatingMul(a.Lo, b.Hi)
	y, z := saturatingMul(a.Hi, b.Lo), saturatingMul(a.Hi, b.Hi)
	return Between(min(w, x, y, z), max(w, x, y, z))
}

func saturatingMul(a, b int64) int64 {
	product, ok := poly.Mul64(a, b)
	switch {
	case ok:
		return max(product, -Infinity)
	case (a < 0) != (b < 0):
		return -Infinity
	}
	return Infinity
}

// floorDiv returns the values of a // b, where a divisor of 0 counts as 1.
func (a Interval) floorDiv(b Interval) Interval {
	quotient := unbounded()
	if b.Lo < 0 {
		return quotient
	}
	b = Interval{max(b.Lo, 1), max(b.Hi, 1)}
	if a.Lo != -Infinity {
		quotient.Lo = min(poly.FloorDiv64(a.Lo, b.Lo), poly.FloorDiv64(a.Lo, b.Hi))
	}
	if a.Hi != Infinity {
		quotient.Hi = max(poly.FloorDiv64(a.Hi, b.Lo), poly.FloorDiv64(a.Hi, b.Hi))
	}
	return quotient
}

// exactDiv returns the integers x for which x*b can lie in a. Every value of b must be positive.
func (a Interval) exactDiv(b Interval) Interval {
	return Interval{-a.neg().floorDiv(b).Hi, a.floorDiv(b).Hi}
}

// literals returns the comparisons which say that v lies in a.
func (a Interval) literals(v *poly.Variable) (ends []Literal) {
	if a.Lo != -Infinity {
		ends = append(ends, Literal{NonNegative, v.Expr.Plus(-a.Lo)})
	}
	if a.Hi != Infinity {
		ends = append(ends, Literal{NonNegative, poly.Of(a.Hi).Sub(v.Expr)})
	}
	return ends
}
