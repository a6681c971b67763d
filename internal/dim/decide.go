package dim

import (
	"fmt"
	"math"
	"slices"
)

// A question is one of the predicates of an Env.
type question uint8

const (
	askEq question = iota
	askLess
	askLessEq
	needEq
	needLessEq
)

// ask answers a question in which a or b is not a number.
func (e *Env) ask(a, b Dim, q question) bool {
	if e == nil {
		e = new(Env)
	}
	if e.walk == nil {
		return e.answer(a, b, q)
	}
	answer, recalled := e.walk.recall(e.asked, a, b, q)
	if !recalled {
		answer = e.answer(a, b, q)
		e.walk.note(e.asked, a, b, q, answer)
	}
	e.asked++
	return answer
}

func (e *Env) answer(a, b Dim, q question) bool {
	for _, err := range [...]error{a.Err(), b.Err()} {
		if err != nil {
			e.fail(err)
			return false
		}
	}
	if e.known == nil {
		e.known = new(state)
	}
	if truth := q.bySign(e.known.signOfDifference(b, a)); truth != Either {
		return truth == Yes
	}
	if q == askEq || q == needEq {
		return e.isZero(b.Sub(a), a, q == needEq)
	}
	l := literal{atLeast, b.Sub(a)}
	if q == askLess {
		l.p = l.p.plus(-1)
	}
	l = e.known.simplify(l)
	return e.decide(l, q == needLessEq || whenLarge(l.p) >= 0)
}

// bySign answers q, if the sign of b - a settles it.
func (q question) bySign(sign interval) Truth {
	switch q {
	case askEq, needEq:
		return literal{rel: equal}.within(sign)
	case askLess:
		return literal{rel: atLeast}.within(sign.add(exactly(-1)))
	}
	return literal{rel: atLeast}.within(sign)
}

// signOfDifference returns an interval that holds a number with the sign of a - b.
// Most questions compare two products, and end here without an allocation.
func (s *state) signOfDifference(a, b Dim) interval {
	left, right := a.terms(), b.terms()
	if len(left) != 1 || len(right) != 1 {
		if Identical(a, b) {
			return exactly(0)
		}
		return s.span(a).add(s.span(b).neg())
	}
	x, y := exactly(left[0].coef), exactly(right[0].coef)
	for m, n := left[0].vars, right[0].vars; len(m)+len(n) > 0; {
		switch {
		case len(m) > 0 && len(n) > 0 && sameVariable(m[0], n[0]) && s.spanOf(m[0]).lo > 0:
			m, n = m[1:], n[1:]
		case len(n) == 0 || len(m) > 0 && compareVariables(m[0], n[0]) < 0:
			x, m = x.mul(s.spanOf(m[0])), m[1:]
		default:
			y, n = y.mul(s.spanOf(n[0])), n[1:]
		}
	}
	return x.add(y.neg())
}

// isZero decides p == 0 in the simplest pieces that it can find, because those
// become the words of conditions. p is the difference of side and something else.
func (e *Env) isZero(p, side Dim, needed bool) bool {
	l := e.known.simplify(literal{equal, p})
	if truth := e.known.check(l); truth != Either {
		return truth == Yes
	}
	if l.p.Err() == nil && mayFactor(l.p.terms()) {
		if factors := factorize(l.p).factors(); len(factors) > 1 {
			return e.anyIsZero(factors, e.known.substitute(side), needed)
		}
	}
	if factors := e.known.factorsOfOne(l.p); len(factors) > 1 {
		return !slices.ContainsFunc(factors, func(factor Dim) bool { return !e.isZero(factor.plus(-1), Dim{}, needed) })
	}
	if parts := e.known.sumOfRemainders(l.p); len(parts) > 1 {
		return !slices.ContainsFunc(parts, func(part scaledRemainder) bool {
			return !e.isZero(part.times, Dim{}, false) && !e.isZero(part.of.remainder(), Dim{}, needed)
		})
	}
	return e.decide(l, needed)
}

// anyIsZero decides whether a product is 0. A factor that both sides of a
// requirement share is 0 only by coincidence, so the others are to meet it.
func (e *Env) anyIsZero(factors []Dim, side Dim, needed bool) bool {
	return slices.ContainsFunc(factors, func(factor Dim) bool {
		_, shared := divideExactly(side, factor)
		return e.isZero(factor, Dim{}, needed && (!shared || side.is(0)))
	})
}

// factorsOfOne returns sizes that must all be 1 for p to be 0, as B and H must
// be for B*H - 1.
func (s *state) factorsOfOne(p Dim) []Dim {
	product := p.plus(1)
	if p.constant() == 1 {
		product = Of(1).Sub(p)
	}
	if product.Err() != nil || !mayFactor(product.terms()) {
		return nil
	}
	f := factorize(product)
	factors := f.factors()
	for i, factor := range factors {
		if values := s.span(factor); values.hi <= 0 {
			factors[i], f.coef = factor.Neg(), -f.coef
		} else if values.lo < 0 {
			return nil
		}
	}
	if f.coef != 1 {
		return nil
	}
	return factors
}

// decide answers a simplified literal. If it can go either way, the answer is
// the preferred one, and the other is left for a later run.
func (e *Env) decide(l literal, preferred bool) bool {
	if truth := e.known.check(l); truth != Either {
		return truth == Yes
	}
	l = e.known.readable(literal{l.rel, e.known.restore(l.p)}.primitive())
	taken, other := l, l.not()
	if !preferred {
		taken, other = other, taken
	}
	if !e.mayDecide(taken, other) {
		return false
	}
	switch {
	case slices.ContainsFunc(e.known.given, taken.same):
		return preferred
	case slices.ContainsFunc(e.known.given, other.same):
		return !preferred
	}
	next := e.known.with(taken)
	if next == nil {
		return !preferred
	}
	later := e.known.with(other)
	if later == nil {
		return preferred
	}
	if !e.resumed && e.forcesOne(next) && !e.forcesOne(later) {
		next, later, preferred = later, next, !preferred
	}
	if e.walk != nil {
		e.walk.postpone(later, e.asked)
	}
	e.known = next
	return preferred
}

// mayDecide records why not, if the literals overflowed or a limit is passed.
func (e *Env) mayDecide(literals ...literal) bool {
	for _, l := range literals {
		if err := l.p.Err(); err != nil {
			e.fail(err)
		}
	}
	if given := e.known.given; len(given) >= maxDecisions {
		e.fail(fmt.Errorf("the answer depends on more than %d comparisons of sizes; bind %s to a number",
			maxDecisions, busiestName(given)))
	}
	if e.walk != nil && e.err == nil {
		e.fail(e.walk.overLimit())
	}
	return e.err == nil
}

func (e *Env) forcesOne(s *state) bool {
	above := slices.DeleteFunc(aboveOne(e.names), func(l literal) bool { return l.within(s.span(l.p)) == Yes })
	return len(above) > 0 && s.with(above...) == nil
}

// whenLarge estimates d in the generic case.
func whenLarge(d Dim) float64 {
	const large = 1e18
	sum := float64(d.constant())
	for _, t := range d.varying() {
		product := float64(t.coef)
		for _, v := range t.vars {
			switch {
			case v.isName():
				product *= min(large/(1+float64(v.order)/256), float64(v.limits.hi))
			case v.divisor.p == nil:
				product *= math.Floor(whenLarge(v.numerator) / float64(v.divisor.n))
			default:
				product *= math.Sqrt(math.Abs(whenLarge(v.numerator)))
			}
		}
		sum += product
	}
	return sum
}
