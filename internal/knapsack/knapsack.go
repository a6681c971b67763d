// Package knapsack finds the indices at which strides add up to a given sum: which elements lie at an address.
// That is NP-hard where strides interleave, so every search has a number of tries.
package knapsack

import (
	"cmp"
	"math/big"
	"math/bits"
	"slices"
)

// Term has a count from 0 to Size-1. Each count adds Step to the sum, and Weight to what a solution is known by.
type Term struct{ Size, Step, Weight int64 }

// Equation is Σ count × Step = sum, for any sum.
type Equation struct {
	levels []level // by falling step
	// The sum and the weight where every count is at the end at which it adds least.
	lowest, weight int64
}

// level is a term with a positive step, and what the later ones leave open to it.
type level struct {
	Term
	reachInside int64 // the most that the later levels add
	divisor     int64 // of this step and the later ones
	// The later levels can make up the rest only if the count is sum/divisor × inverse, modulo period.
	period, inverse int64
}

// New returns the equation of some terms. No step may be 0, and the sums must span less than 2⁶³.
func New(terms []Term) *Equation {
	e := &Equation{levels: make([]level, len(terms))}
	for i, t := range terms {
		if t.Step < 0 {
			e.lowest, e.weight = e.lowest+(t.Size-1)*t.Step, e.weight+(t.Size-1)*t.Weight
			t.Step, t.Weight = -t.Step, -t.Weight
		}
		e.levels[i].Term = t
	}
	slices.SortStableFunc(e.levels, func(a, b level) int { return cmp.Compare(b.Step, a.Step) })
	var reach, divisorInside int64
	for i := range slices.Backward(e.levels) {
		l := &e.levels[i]
		var divisor, inverse big.Int
		divisor.GCD(&inverse, nil, big.NewInt(l.Step), big.NewInt(divisorInside))
		l.reachInside, l.divisor = reach, divisor.Int64()
		l.period = max(divisorInside/l.divisor, 1)
		l.inverse = inverse.Mod(&inverse, big.NewInt(l.period)).Int64()
		reach, divisorInside = reach+(l.Size-1)*l.Step, l.divisor
	}
	return e
}

// Solve calls found with the weight of each solution, until that returns false. Each count that it tries takes one
// of the tries; if it leaves them below 0, it gave up.
func (e *Equation) Solve(sum int64, tries *int, found func(weight int64) bool) {
	solve(e.levels, sum-e.lowest, e.weight, tries, found)
}

// solve reports whether to go on.
func solve(levels []level, sum, weight int64, tries *int, found func(int64) bool) bool {
	if len(levels) == 0 {
		return sum != 0 || found(weight)
	}
	l := &levels[0]
	if sum < 0 || sum%l.divisor != 0 {
		return true
	}
	for count, last := l.first(sum), min(l.Size-1, sum/l.Step); count <= last; count += l.period {
		*tries--
		if *tries < 0 || !solve(levels[1:], sum-count*l.Step, weight+count*l.Weight, tries, found) {
			return false
		}
	}
	return true
}

// first returns the lowest count whose rest the later levels can reach, and their divisor divides.
func (l *level) first(sum int64) int64 {
	var least int64
	if sum > l.reachInside {
		least = (sum-l.reachInside-1)/l.Step + 1
	}
	high, low := bits.Mul64(uint64(sum/l.divisor), uint64(l.inverse))
	count := least - least%l.period + int64(bits.Rem64(high, low, uint64(l.period)))
	if count < least {
		count += l.period
	}
	return count
}
