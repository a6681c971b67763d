package solver

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim/poly"
)

// maxPoints limits the sizes tried for one state. Beyond it, the state counts as possible.
const maxPoints = 4000

// refutedByEnumeration tries every size of the names that have a small range, and reports whether none satisfies
// the literals that contain only those names.
func (s *State) refutedByEnumeration() bool {
	hasWideRange := func(v *poly.Variable) bool { return v.IsName() && s.rangeOf(v).Hi-s.rangeOf(v).Lo > maxPoints }
	hasWideName := func(l Literal) bool { return l.Expr.ContainsFunc(hasWideRange) }
	if !slices.ContainsFunc(s.facts, func(fact Literal) bool { return !hasWideName(fact) }) {
		return false
	}
	search := enumeration{state: s, literals: slices.DeleteFunc(slices.Clone(s.Assumed), hasWideName)}
	for _, l := range search.literals {
		search.names = poly.AddNames(search.names, l.Expr)
	}
	possible := search.canExtend(nil)
	s.Budget.Spend(RewriteCost * search.points * len(search.literals))
	return !possible
}

type enumeration struct {
	state    *State
	literals []Literal
	names    []*poly.Variable
	points   int // tried so far
}

// canExtend reports whether these sizes for the first names may be part of a solution.
func (e *enumeration) canExtend(sizes []int64) bool {
	if e.points++; e.points >= maxPoints {
		return true
	}
	sizeOf := func(name *poly.Variable) (int64, bool) {
		if i := slices.IndexFunc(e.names[:len(sizes)], name.Equal); i >= 0 {
			return sizes[i], true
		}
		return 0, false
	}
	if slices.ContainsFunc(e.literals, func(l Literal) bool { return l.HoldsAt(sizeOf) == No }) {
		return false
	}
	if len(sizes) == len(e.names) {
		return true
	}
	values, longer := e.state.rangeOf(e.names[len(sizes)]), append(sizes, 0)
	for size := values.Lo; size <= values.Hi; size++ {
		if longer[len(sizes)] = size; e.canExtend(longer) {
			return true
		}
	}
	return false
}
