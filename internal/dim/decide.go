package dim

import (
	"cmp"
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/dim/poly"
	"github.com/tlayout/tlayout/internal/dim/solver"
)

// A question is one of the comparisons that an Env offers.
type question uint8

const (
	askEq question = iota
	askLess
	askLessEq
	needEq
	needLessEq
)

// askCost stands for the work of a run between two questions.
const askCost = 3

// ask answers a question in which a or b is not a number. Up to the point where a run branches off an earlier one,
// it reuses that run's answers.
func (e *Env) ask(a, b Dim, q question) bool {
	if e == nil {
		e = new(Env)
	}
	// The arithmetic that made a and b has no budget of its own, so it is paid for here, unless they are short.
	const fewTerms = 4
	if len(a.Terms())+len(b.Terms()) > fewTerms && !e.spend(solver.RewriteCost*(a.Complexity()+b.Complexity())) {
		return false
	}
	s := e.search
	if s == nil {
		return e.answer(a, b, q)
	}
	s.Budget.Spend(askCost)
	var answer bool
	if i := e.asked; i < len(s.log) && s.log[i].q == q && Identical(s.log[i].a, a) && Identical(s.log[i].b, b) {
		answer = s.log[i].answer
	} else if answer = e.answer(a, b, q); i == len(s.log) {
		s.log = append(s.log, loggedAnswer{a, b, q, answer})
	}
	e.asked++
	return answer
}

// spend pays for steps of reasoning. If there are none left, it fails and reports false.
func (e *Env) spend(steps int) bool {
	if e.state().Budget.Spend(steps); e.known.Budget.Exhausted() {
		e.checkLimits()
		return false
	}
	return true
}

func (e *Env) answer(a, b Dim, q question) bool {
	if err := cmp.Or(a.Err(), b.Err()); err != nil {
		e.fail(err)
		return false
	}
	if truth := q.answerFromSign(e.state().SignOfDifference(b, a)); truth != Either {
		return truth == Yes
	}
	key := poly.AppendKey(poly.AppendKey(append(make([]byte, 0, 128), byte(q)), a), b)
	answer, repeated := e.answers[string(key)]
	if !repeated {
		if answer = e.reason(a, b, q); e.answers == nil {
			e.answers = map[string]bool{}
		}
		e.answers[string(key)] = answer
	}
	return answer
}

// reason answers a question that the signs of a and b do not settle. The answer holds for the rest of the run.
func (e *Env) reason(a, b Dim, q question) bool {
	if !e.spend(2 * solver.CallCost) {
		return false
	}
	difference := b.Sub(a)
	switch q {
	case askEq, needEq:
		return e.isZero(difference, a, q == needEq)
	case askLess:
		difference = difference.Plus(-1)
	}
	l := e.known.Simplify(solver.NonNegative.Of(difference))
	return e.decide(l, q == needLessEq || e.estimateGeneric(l.Expr) >= 0)
}

// answerFromSign answers q if the sign of b - a is enough.
func (q question) answerFromSign(sign solver.Interval) Truth {
	switch q {
	case askEq, needEq:
		return solver.Zero.HoldsFor(sign)
	case askLess:
		sign.Lo, sign.Hi = sign.Lo-1, sign.Hi-1
	}
	return solver.NonNegative.HoldsFor(sign)
}

// isZero decides p == 0, where p is the difference of two sides and side is one of them. It splits the equation into
// the simplest comparisons that it can, because those are what the printed conditions are made of.
func (e *Env) isZero(p, side Dim, required bool) bool {
	l := e.known.Simplify(solver.Zero.Of(p))
	if truth := e.known.CheckSimplified(l); truth != Either {
		return truth == Yes
	}
	if _, factors := poly.Factor(l.Expr); len(factors) > 1 {
		// If the code requires B*C == B*768, it means C == 768: the factor on both sides is 0 only by coincidence.
		side = e.known.Substitute(side)
		return slices.ContainsFunc(factors, func(factor Dim) bool {
			_, onBothSides := poly.DivideExactly(side, factor)
			return e.isZero(factor, Dim{}, required && (!onBothSides || poly.Is(side, 0)))
		})
	}
	if factors := e.factorsOfOne(l.Expr); len(factors) > 1 {
		return !slices.ContainsFunc(factors, func(factor Dim) bool { return !e.isZero(factor.Plus(-1), Dim{}, required) })
	}
	if parts := e.known.AsSumOfRemainders(l.Expr); len(parts) > 1 {
		return !slices.ContainsFunc(parts, func(part solver.ScaledRemainder) bool {
			return !e.isZero(part.Factor, Dim{}, false) && !e.isZero(part.Division.Remainder(), Dim{}, required)
		})
	}
	return e.decide(l, required)
}

// factorsOfOne returns sizes that must all be 1 for p to be 0, such as B and H for B*H - 1.
func (e *Env) factorsOfOne(p Dim) []Dim {
	product := p.Plus(1)
	if p.Constant() == 1 {
		product = Of(1).Sub(p)
	}
	coef, factors := poly.Factor(product)
	for i, factor := range factors {
		if values := e.known.Range(factor); values.Hi <= 0 {
			factors[i], coef = factor.Neg(), -coef
		} else if values.Lo < 0 {
			return nil
		}
	}
	if coef != 1 {
		return nil
	}
	return factors
}

// decide answers a simplified literal. If both answers are possible, it assumes the preferred one and leaves the
// other for a later run.
func (e *Env) decide(l solver.Literal, preferred bool) bool {
	if truth := e.known.CheckSimplified(l); truth != Either {
		return truth == Yes
	}
	l = e.known.Readable(l.Is.Of(e.known.CancelExactDivisions(l.Expr)).Normalized())
	taken, other := l, l.Not()
	if !preferred {
		taken, other = other, taken
	}
	e.fail(cmp.Or(taken.Expr.Err(), other.Expr.Err()))
	e.checkLimits()
	switch {
	case e.err != nil:
		return false
	case slices.ContainsFunc(e.known.Assumed, taken.Equal):
		return preferred
	case slices.ContainsFunc(e.known.Assumed, other.Equal):
		return !preferred
	}
	next := e.known.Assume(taken)
	if next == nil {
		return !preferred
	}
	later := e.known.Assume(other)
	if later == nil {
		return preferred
	}
	if !e.nonGeneric && e.forcesNameToOne(next) && !e.forcesNameToOne(later) {
		next, later, preferred = later, next, !preferred
	}
	if e.search != nil {
		e.search.pending = append(e.search.pending, branch{later, e.asked})
	}
	e.known = next
	return preferred
}

// forcesNameToOne reports whether s rules out that every name is above 1.
func (e *Env) forcesNameToOne(s *solver.State) bool {
	above := slices.DeleteFunc(e.allAboveOne(), func(l solver.Literal) bool { return s.IsNonNegative(l.Expr) })
	return len(above) > 0 && s.Assume(above...) == nil
}

// estimateGeneric estimates the value of d in the generic case.
func (e *Env) estimateGeneric(d Dim) float64 {
	const large = 1e18
	sum := float64(d.Constant())
	for _, t := range d.VariableTerms() {
		product := float64(t.Coef)
		for _, v := range t.Vars {
			switch {
			case v.IsName():
				product *= min(large/(1+float64(v.Index)/256), e.genericLimit(v))
			case v.Divisor.IsNumber():
				product *= math.Floor(e.estimateGeneric(v.Numerator) / float64(v.Divisor.Number()))
			default:
				product *= math.Sqrt(math.Abs(e.estimateGeneric(v.Numerator)))
			}
		}
		sum += product
	}
	return sum
}
