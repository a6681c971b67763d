package condition

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim/solver"
)

// shortestFormula returns the shorter of two formulas: one that lists where the verdict is Yes, and the negation of
// one that lists where it is No.
func (t *table) shortestFormula(verdicts []solver.Truth) formula {
	first, second := t.newCover(verdicts, solver.Yes), t.newCover(verdicts, solver.No)
	// One can need far more conjunctions than the other, so they grow in turn until one is done.
	for !first.done() && !second.done() {
		first.grow()
		second.grow()
	}
	if !first.done() {
		first, second = second, first
	}
	best := first.formula()
	for !second.done() && len(second.terms) <= 2*best.length() {
		second.grow()
	}
	if second.done() {
		if other := second.formula(); other.cost() < best.cost() {
			return other
		}
	}
	return best
}

// A cover is an or of conjunctions that holds on every path with one verdict, and provably on no path with the
// opposite verdict. It is built as the Espresso logic minimiser would: take a path that is not yet covered, drop
// as many of its literals as possible, and at the end drop the conjunctions that the others make redundant.
type cover struct {
	*table
	verdict  solver.Truth
	included []int // the paths to cover, the most general first
	covered  int   // how many of them are done
	excluded []excludedPath
	terms    []conjunction
}

// An excludedPath is a path on which the cover must not hold, with literals last found to contradict it.
type excludedPath struct {
	path     int
	conflict conjunction
}

func (t *table) newCover(verdicts []solver.Truth, verdict solver.Truth) *cover {
	c := &cover{table: t, verdict: verdict}
	for i, v := range verdicts {
		if v == verdict {
			c.included = append(c.included, i)
		} else if v != solver.Either {
			c.excluded = append(c.excluded, excludedPath{path: i})
		}
	}
	slices.SortStableFunc(c.included, func(i, j int) int { return t.Paths[i].Equations() - t.Paths[j].Equations() })
	return c
}

func (c *cover) done() bool       { return c.covered == len(c.included) }
func (c *cover) outOfSteps() bool { return c.Budget.Exhausted() }

// grow adds a conjunction for the next path, and skips the paths after it that are then covered too.
func (c *cover) grow() {
	c.terms = append(c.terms, c.generalize(c.included[c.covered]))
	for c.covered++; !c.done() && c.coversPath(c.terms, c.included[c.covered]); {
		c.covered++
	}
}

// generalize returns a short conjunction that holds on the path and on no excluded path.
func (c *cover) generalize(path int) conjunction {
	if c.outOfSteps() {
		return slices.Clone(c.assumed[path])
	}
	candidates := c.trueLiterals(path)
	best := c.dropRedundant(c.dropLongest(candidates), noLiteral)
	// One literal may replace two: T > 2 for T > 1 and T != 2.
	var known *solver.State
	for _, id := range slices.Backward(candidates) {
		if slices.Contains(best, id) || !c.mayReplaceTwo(id, best) {
			continue
		}
		if known == nil {
			known = c.base.Deduce(c.literalsOf(best))
		}
		if known == nil || c.outOfSteps() {
			break
		}
		if known.Check(c.literals[id]) != solver.Yes {
			continue
		}
		if shorter := c.dropRedundant(append(slices.Clone(best), id), id); len(shorter) < len(best) {
			best, known = shorter, nil
		}
	}
	return best
}

// trueLiterals lists literals that hold on the path: those it assumed, their variants, and those of other paths.
// They are sorted for dropping: long before short, then strong before weak.
func (c *cover) trueLiterals(path int) conjunction {
	found := slices.Clone(c.assumed[path])
	addIfTrue := func(id literalID) {
		if c.check(id, path) == solver.Yes && !slices.Contains(found, id) {
			found = append(found, id)
		}
	}
	numbers := c.Paths[path].NumbersOnly()
	for _, assumed := range c.literalsOf(c.assumed[path]) {
		if testsForMinimum(assumed) {
			continue
		}
		variants := assumed.Variants()
		if assumed.Expr.Complexity() > 1 {
			variants = append(variants, numbers.Simplify(assumed))
		}
		for _, l := range variants {
			l = c.base.Readable(l.Normalized())
			if l.Expr.Err() == nil && l.Not().Expr.Err() == nil && c.base.CheckSimplified(l) == solver.Either {
				addIfTrue(c.intern(l))
			}
		}
	}
	for id := range literalID(c.numAssumed) {
		addIfTrue(id)
	}
	slices.SortStableFunc(found, func(i, j literalID) int {
		a, b := c.literals[i], c.literals[j]
		return cmp.Or(b.Expr.Complexity()-a.Expr.Complexity(), cmp.Compare(a.Is, b.Is), cmp.Compare(a.Expr.Constant(), b.Expr.Constant()))
	})
	return found
}

// testsForMinimum reports whether l says that a name is at its minimum or above it, as T == 1 and T > 1 do.
// No variant of such a literal is simpler.
func testsForMinimum(l solver.Literal) bool {
	v, k := l.Expr.Linear()
	return l.Is == solver.NonNegative && v != nil && v.IsName() &&
		(k == 1 && l.Expr.Constant() == -v.Min-1 || k == -1 && l.Expr.Constant() == v.Min)
}

// dropLongest drops at once all the literals above some length, if the shorter ones are enough.
func (c *cover) dropLongest(sorted conjunction) conjunction {
	for i := len(sorted) - 1; i > 0; i-- {
		if c.literals[sorted[i-1]].Expr.Complexity() > c.literals[sorted[i]].Expr.Complexity() && c.avoidsExcluded(sorted[i:]) {
			return sorted[i:]
		}
	}
	return sorted
}

// dropRedundant drops, in order, each literal other than keep that is not needed to avoid the excluded paths.
func (c *cover) dropRedundant(from conjunction, keep literalID) conjunction {
	kept := slices.Clone(from)
	for _, id := range from {
		if without := kept.without(id); id != keep && c.avoidsExcluded(without) {
			kept = without
		}
	}
	return kept
}

// mayReplaceTwo reports whether a literal shares variables with at least two in term, and is not much longer.
func (c *cover) mayReplaceTwo(id literalID, term conjunction) bool {
	count, longest := 0, 0
	for _, other := range term {
		if p := c.literals[other].Expr; p.ContainsFunc(c.literals[id].Expr.Contains) {
			count, longest = count+1, max(longest, p.Complexity())
		}
	}
	return count >= 2 && c.literals[id].Expr.Complexity() <= longest+1
}

// avoidsExcluded reports whether the candidate provably holds on no excluded path.
func (c *cover) avoidsExcluded(candidate conjunction) bool {
	c.Budget.Spend(len(c.excluded) + len(c.literals)/16)
	member := make([]bool, len(c.literals))
	for _, id := range candidate {
		member[id] = true
	}
	absent := func(id literalID) bool { return !member[id] }
	var needSearch []int
	for i := range c.excluded {
		e := &c.excluded[i]
		if len(e.conflict) > 0 && !slices.ContainsFunc(e.conflict, absent) {
			continue
		}
		switch truth, failing := c.checkAll(candidate, e.path); truth {
		case solver.Yes:
			return false
		case solver.No:
			e.conflict = append(e.conflict[:0], failing)
		case solver.Either:
			needSearch = append(needSearch, i)
		}
	}
	for _, i := range needSearch {
		if e := c.excluded[i]; c.outOfSteps() || !c.contradicts(candidate, &c.excluded[i]) {
			// This path is likely to stop the next candidate too, so it moves to the front.
			copy(c.excluded[1:], c.excluded[:i])
			c.excluded[0] = e
			return false
		}
	}
	return true
}

// contradicts reports whether the candidate's literals together contradict the path, and if so records them.
func (c *cover) contradicts(candidate conjunction, e *excludedPath) bool {
	unproven := c.unproven(candidate, e.path)
	if path, literals := c.Paths[e.path], c.literalsOf(unproven); c.holdAtMinimum(path, literals) || path.Assume(literals...) != nil {
		return false
	}
	e.conflict = unproven
	return true
}

// coversPath reports whether, at every size on the path, one of the terms provably holds.
func (c *cover) coversPath(terms []conjunction, path int) bool {
	var partial [][]solver.Literal
	for _, term := range terms {
		switch truth, _ := c.checkAll(term, path); truth {
		case solver.Yes:
			return true
		case solver.Either:
			if !c.outOfSteps() {
				partial = append(partial, c.literalsOf(c.unproven(term, path)))
			}
		}
	}
	slices.SortStableFunc(partial, func(a, b []solver.Literal) int { return len(a) - len(b) })
	return c.impliesAny(c.Paths[path], partial)
}

// impliesAny reports whether s implies the or of the terms, by showing that they cannot all fail.
func (c *cover) impliesAny(s *solver.State, terms [][]solver.Literal) bool {
	if len(terms) == 0 || c.outOfSteps() {
		return false
	}
	if slices.ContainsFunc(terms[0], func(l solver.Literal) bool { return s.Check(l) == solver.No }) {
		return c.impliesAny(s, terms[1:])
	}
	for _, l := range terms[0] {
		if failed := s.Assume(l.Not()); failed != nil && !c.impliesAny(failed, terms[1:]) {
			return false
		}
	}
	return true
}

// dropRedundantTerms drops the conjunctions that the others cover, the longest first.
func (c *cover) dropRedundantTerms() {
	slices.SortStableFunc(c.terms, func(a, b conjunction) int { return len(a) - len(b) })
	for i := len(c.terms) - 1; i >= 0 && len(c.terms) > 1 && !c.outOfSteps(); i-- {
		if others := slices.Concat(c.terms[:i], c.terms[i+1:]); c.canReplace(others, c.terms[i]) {
			c.terms = others
		}
	}
}

// canReplace reports whether the terms cover every included path on which old may hold.
func (c *cover) canReplace(terms []conjunction, old conjunction) bool {
	return !slices.ContainsFunc(c.included, func(path int) bool {
		truth, _ := c.checkAll(old, path)
		return truth != solver.No && !c.coversPath(terms, path)
	})
}

// preferBounds writes T > 2 for T != 2 if the smaller sizes do not matter.
func (c *cover) preferBounds() {
	for _, term := range c.terms {
		for i, id := range term {
			l := c.literals[id]
			if v, _ := l.Expr.Linear(); v == nil || l.Is != solver.NonZero || c.outOfSteps() {
				continue
			}
			old := slices.Clone(term)
			if term[i] = c.intern(solver.NonNegative.Of(l.Expr.Plus(-1))); !c.canReplace(c.terms, old) {
				term[i] = id
			}
		}
	}
}

// formula turns a finished cover into a formula for where the verdict is Yes.
func (c *cover) formula() formula {
	c.dropRedundantTerms()
	c.preferBounds()
	f := c.factor(c.terms)
	if c.verdict == solver.No {
		f = f.not()
	}
	return f.simplified(c.base).sorted()
}
