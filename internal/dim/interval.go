package dim

import "math"

// An interval holds every value that an expression can take, and maybe more.
type interval struct{ lo, hi int64 }

const (
	// unbounded stands for infinity as hi, and its negation does as lo.
	unbounded = math.MaxInt64
	// horizon is the largest finite end. Ends past it are moved outwards, so
	// that the sum of two ends never overflows.
	horizon = 1<<62 - 1
)

func everything() interval { return interval{-unbounded, unbounded} }

// between returns an interval that holds lo to hi.
func between(lo, hi int64) interval {
	if lo < -horizon {
		lo = -unbounded
	}
	if hi > horizon {
		hi = unbounded
	}
	return interval{min(lo, horizon), max(hi, -horizon)}
}

func exactly(n int64) interval { return between(n, n) }

func (a interval) empty() bool        { return a.lo > a.hi }
func (a interval) single() bool       { return a.lo == a.hi }
func (a interval) excludesZero() bool { return a.lo > 0 || a.hi < 0 }
func (a interval) neg() interval      { return interval{-a.hi, -a.lo} }

func (a interval) intersect(b interval) interval {
	return interval{max(a.lo, b.lo), min(a.hi, b.hi)}
}

func (a interval) add(b interval) interval {
	lo, hi := a.lo+b.lo, a.hi+b.hi
	if a.lo == -unbounded || b.lo == -unbounded {
		lo = -unbounded
	}
	if a.hi == unbounded || b.hi == unbounded {
		hi = unbounded
	}
	return between(lo, hi)
}

func (a interval) mul(b interval) interval {
	if a.lo >= 0 && b.lo >= 0 {
		return between(saturatingMul(a.lo, b.lo), saturatingMul(a.hi, b.hi))
	}
	w, x := saturatingMul(a.lo, b.lo), saturatingMul(a.lo, b.hi)
	y, z := saturatingMul(a.hi, b.lo), saturatingMul(a.hi, b.hi)
	return between(min(w, x, y, z), max(w, x, y, z))
}

func saturatingMul(a, b int64) int64 {
	product, ok := mul64(a, b)
	switch {
	case ok:
		return max(product, -unbounded)
	case (a < 0) != (b < 0):
		return -unbounded
	}
	return unbounded
}

// floorDiv returns the values of a // b, where a divisor of 0 reads as 1.
func (a interval) floorDiv(b interval) interval {
	if b.lo < 0 {
		return everything()
	}
	b = interval{max(b.lo, 1), max(b.hi, 1)}
	quotient := everything()
	if a.lo != -unbounded {
		quotient.lo = min(FloorDiv64(a.lo, b.lo), FloorDiv64(a.lo, b.hi))
	}
	if a.hi != unbounded {
		quotient.hi = max(FloorDiv64(a.hi, b.lo), FloorDiv64(a.hi, b.hi))
	}
	return quotient
}

// solve returns the x for which x*b can lie in a. Every value of b is positive.
func (a interval) solve(b interval) interval {
	x := everything()
	if a.lo != -unbounded {
		x.lo = -max(FloorDiv64(-a.lo, b.lo), FloorDiv64(-a.lo, b.hi))
	}
	if a.hi != unbounded {
		x.hi = max(FloorDiv64(a.hi, b.lo), FloorDiv64(a.hi, b.hi))
	}
	return x
}
