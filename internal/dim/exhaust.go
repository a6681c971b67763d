package dim

import "slices"

// maxPoints bounds the sizes tried for one state. Past it, no contradiction is found.
const maxPoints = 4000

// exhaustivelyImpossible tries every size of the names that have few, against
// the literals that are about those names alone.
func (s *state) exhaustivelyImpossible() bool {
	open := func(v *variable) bool { return v.isName() && s.spanOf(v).hi-s.spanOf(v).lo > maxPoints }
	if !slices.ContainsFunc(s.facts, func(fact literal) bool { return !fact.p.anyVariable(open) }) {
		return false
	}
	search := pointSearch{state: s, left: maxPoints}
	for _, l := range s.given {
		if !l.p.anyVariable(open) {
			search.literals = append(search.literals, l)
			search.names = l.p.appendNames(search.names)
		}
	}
	found := search.extend()
	s.spend((maxPoints - search.left) / 4)
	return !found
}

type pointSearch struct {
	state    *state
	literals []literal
	names    []*variable
	sizes    []int64 // of the first names
	left     int
}

// extend reports whether the sizes so far may lead to a solution.
func (p *pointSearch) extend() bool {
	if p.left--; p.left <= 0 {
		return true
	}
	for _, l := range p.literals {
		if l.at(p.size) == No {
			return false
		}
	}
	next := len(p.sizes)
	if next == len(p.names) {
		return true
	}
	values := p.state.spanOf(p.names[next])
	for size := values.lo; size <= values.hi; size++ {
		if p.sizes = append(p.sizes[:next], size); p.extend() {
			return true
		}
	}
	return false
}

func (p *pointSearch) size(name *variable) (int64, bool) {
	for i, size := range p.sizes {
		if sameVariable(p.names[i], name) {
			return size, true
		}
	}
	return 0, false
}
