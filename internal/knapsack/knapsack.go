// Package knapsack solves Σ index × stride = address for bounded indices, to find which elements lie at an address.
// That is NP-hard where strides interleave, so every search has a limited number of tries.
package knapsack

import (
	"cmp"
	"math/big"
	"math/bits"
	"slices"
)

// Term is one unknown count, from 0 to Size-1. It adds count × Step to the sum, and count × Weight to the number by
// which a solution is reported, such as an element's row-major position.
type Term struct{ Size, Step, Weight int64 }

// Equation is Σ count × Step = sum, for any sum.
type Equation struct {
	levels []level // by decreasing step
	// The least possible sum, and its weight. Levels count up from there, which makes every step positive.
	minSum, weight int64
}

// level is a term with a positive step, and the constraints that the later terms put on its count.
type level struct {
	Term
	maxRest int64 // the most that the later levels can add
	gcd     int64 // of this step and the later ones
	// The later levels can supply the rest of a sum only if count ≡ sum/gcd × inverse (mod period).
	period, inverse int64
}

// New returns the equation of some terms. No step may be 0, and the sums must span less than 2⁶³.
func New(terms []Term) *Equation {
	e := &Equation{levels: make([]level, len(terms))}
	for i, t := range terms {
		if t.Step < 0 {
			e.minSum, e.weight = e.minSum+(t.Size-1)*t.Step, e.weight+(t.Size-1)*t.Weight
			t.Step, t.Weight = -t.Step, -t.Weight
		}
		e.levels[i].Term = t
	}
	slices.SortStableFunc(e.levels, func(a, b level) int { return cmp.Compare(b.Step, a.Step) })
	var maxRest, laterGCD int64
	for i := range slices.Backward(e.levels) {
		l := &e.levels[i]
		var gcd, inverse big.Int
		gcd.GCD(&inverse, nil, big.NewInt(l.Step), big.NewInt(laterGCD))
		l.maxRest, l.gcd = maxRest, gcd.Int64()
		l.period = max(laterGCD/l.gcd, 1)
		l.inverse = inverse.Mod(&inverse, big.NewInt(l.period)).Int64()
		maxRest, laterGCD = maxRest+(l.Size-1)*l.Step, l.gcd
	}
	return e
}

// Solve calls found with the weight of each solution, until that returns false. It subtracts 1 from tries for each
// count that it tries, and gives up when tries falls below 0.
func (e *Equation) Solve(sum int64, tries *int, found func(weight int64) bool) {
	solve(e.levels, sum-e.minSum, e.weight, tries, found)
}

// solve reports whether to go on.
func solve(levels []level, sum, weight int64, tries *int, found func(int64) bool) bool {
	if len(levels) == 0 {
		return sum != 0 || found(weight)
	}
	l := &levels[0]
	if sum < 0 || sum%l.gcd != 0 {
		return true
	}
	for count, last := l.firstCount(sum), min(l.Size-1, sum/l.Step); count <= last; count += l.period {
		*tries--
		if *tries < 0 || !solve(levels[1:], sum-count*l.Step, weight+count*l.Weight, tries, found) {
			return false
		}
	}
	return true
}

// firstCount returns the lowest count that leaves at most maxRest, and a multiple of the later steps' GCD.
func (l *level) firstCount(sum int64) int64 {
	var least int64
	if sum > l.maxRest {
		least = (sum-l.maxRest-1)/l.Step + 1
	}
	high, low := bits.Mul64(uint64(sum/l.gcd), uint64(l.inverse))
	count := least - least%l.period + int64(bits.Rem64(high, low, uint64(l.period)))
	if count < least {
		count += l.period
	}
	return count
}
