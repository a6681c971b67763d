package dim

import "slices"

// A state is what follows from some literals. All that it holds is true wherever
// they are, but it may miss a contradiction: that costs tidiness, not exactness.
// The zero value knows only the limits of each name. States do not change once
// built, so they share their slices.
type state struct {
	given    []literal // as they were assumed
	bounds   []bound   // variables known to lie in less than their whole range
	bindings []binding // variables that equations have eliminated
	facts    []literal // the rest, in terms of the variables that remain

	work *int // if set, counts the steps of reasoning in this state and those built on it
}

type bound struct {
	v      *variable
	values interval
}

type binding struct {
	v     *variable
	value Dim
}

func (s *state) spend(steps int) {
	if s.work != nil {
		*s.work += steps
	}
}

// spanOf returns the values that v can take.
func (s *state) spanOf(v *variable) interval {
	values := v.limits
	if !v.isName() {
		values = s.span(v.numerator).floorDiv(s.span(v.divisor))
	}
	for i := range s.bounds {
		if sameVariable(s.bounds[i].v, v) {
			return values.intersect(s.bounds[i].values)
		}
	}
	return values
}

func (s *state) spanOfTerm(t term) interval {
	values := exactly(t.coef)
	for _, v := range t.vars {
		values = values.mul(s.spanOf(v))
	}
	return values
}

// span returns the values that d can take, by its terms and by any fact about
// their sum.
func (s *state) span(d Dim) interval {
	if d.Err() != nil {
		return everything()
	}
	terms := d.varying()
	var values interval
	for _, t := range terms {
		values = values.add(s.spanOfTerm(t))
	}
	for _, fact := range s.facts {
		if fact.rel == unequal {
			continue
		}
		if sign := proportion(terms, fact.p.varying()); sign != 0 {
			known := interval{0, unbounded}
			if fact.rel == equal {
				known.hi = 0
			}
			values = values.intersect(known.add(exactly(fact.p.constant()).neg()).mul(exactly(sign)))
		}
	}
	return values.add(exactly(d.constant()))
}

// proportion returns 1 if a and b are the same terms, -1 if they are opposite, or else 0.
func proportion(a, b []term) int64 {
	if len(a) != len(b) || len(a) == 0 {
		return 0
	}
	sign := int64(1)
	if a[0].coef != b[0].coef {
		sign = -1
	}
	for i := range a {
		if coef, ok := mul64(b[i].coef, sign); !ok || coef != a[i].coef || !slices.EqualFunc(a[i].vars, b[i].vars, sameVariable) {
			return 0
		}
	}
	return sign
}

// shiftedSpan measures each variable from its least value before it sums the
// terms, which shows that B*T - B - T >= 0 where both are above 1.
func (s *state) shiftedSpan(d Dim) interval {
	if terms := d.varying(); len(terms) < 2 || len(terms[0].vars) < 2 || len(terms[0].vars) > 6 || !sharesVariable(terms) {
		return everything()
	}
	origin := func(v *variable) int64 { return max(s.spanOf(v).lo, 0) }
	shifted := d.mapVariables(func(v *variable) Dim { return v.self.plus(origin(v)) })
	if shifted.Err() != nil {
		return everything()
	}
	s.spend(len(shifted.terms()))
	var sum interval
	for _, t := range shifted.terms() {
		product := exactly(t.coef)
		for _, v := range t.vars {
			product = product.mul(s.spanOf(v).add(exactly(-origin(v))))
		}
		sum = sum.add(product)
	}
	return sum
}

func sharesVariable(terms []term) bool {
	for i, t := range terms {
		for _, later := range terms[i+1:] {
			if slices.ContainsFunc(t.vars, later.vars.has) {
				return true
			}
		}
	}
	return false
}

func (s *state) nonzero(d Dim) bool {
	return s.span(d).excludesZero() || slices.ContainsFunc(s.facts, literal{unequal, d}.same)
}

// check says whether a simplified literal holds, as far as that takes no search.
func (s *state) check(l literal) Truth {
	if truth := l.within(s.span(l.p)); truth != Either {
		return truth
	}
	if l.rel != atLeast && slices.ContainsFunc(s.facts, literal{unequal, l.p}.same) {
		return TruthOf(l.rel == unequal)
	}
	return l.within(s.shiftedSpan(l.p))
}

// truth is check for any literal.
func (s *state) truth(l literal) Truth {
	if truth := l.within(s.span(l.p)); truth != Either {
		return truth
	}
	return s.check(s.simplify(l))
}

// substitute rewrites d in terms of the variables that remain.
func (s *state) substitute(d Dim) Dim {
	if result := d.mapVariables(s.valueOf); result.Err() == nil {
		return result
	}
	return d
}

func (s *state) valueOf(v *variable) Dim {
	if v.isName() {
		return s.boundTo(v)
	}
	return s.redivide(v, s.substitute(v.numerator), s.substitute(v.divisor)).mapVariables(s.boundTo)
}

func (s *state) boundTo(v *variable) Dim {
	for i := range s.bindings {
		if sameVariable(s.bindings[i].v, v) {
			return s.bindings[i].value
		}
	}
	if v.isName() && v.limits.single() {
		return Of(v.limits.lo)
	}
	return v.self
}

// redivide returns the division v with its parts rewritten.
func (s *state) redivide(v *variable, numerator, divisor Dim) Dim {
	switch {
	case Identical(numerator, v.numerator) && Identical(divisor, v.divisor):
		return v.self
	case divisor.is(0):
		return numerator
	case s.nonzero(divisor) || s.nonzero(v.divisor):
		return numerator.FloorDiv(divisor)
	}
	return division(numerator, divisor)
}

// replace puts value for v throughout d.
func (s *state) replace(d Dim, v *variable, value Dim) Dim {
	return d.mapVariables(func(w *variable) Dim {
		switch {
		case sameVariable(v, w):
			return value
		case w.isName():
			return w.self
		}
		return s.redivide(w, s.replace(w.numerator, v, value), s.replace(w.divisor, v, value))
	})
}

// simplify returns a literal that is equivalent to l where s holds.
func (s *state) simplify(l literal) literal {
	s.spend(1 + len(l.p.terms())/2)
	simple := s.cancelFactors(literal{l.rel, s.substitute(l.p)}.primitive())
	if simple.p.Err() != nil {
		return l
	}
	return simple
}

// cancelFactors drops the factors of l that cannot change its answer.
func (s *state) cancelFactors(l literal) literal {
	if l.p.p == nil || l.p.Err() != nil {
		return l
	}
	if l.rel != atLeast {
		rest, _ := withoutFactors(l.p, s.nonzero)
		return literal{l.rel, rest}
	}
	positive := func(d Dim) bool { return s.span(d).lo > 0 }
	if rest, dropped := withoutFactors(l.p, positive); dropped {
		return literal{atLeast, rest}.primitive()
	}
	// p >= 0 is also p + 1 > 0.
	if terms := l.p.terms(); len(terms) > 2 || len(terms[0].vars) > 1 {
		if rest, dropped := withoutFactors(l.p.plus(1), positive); dropped {
			return literal{atLeast, rest.plus(-1)}.primitive()
		}
	}
	return l
}

// withoutFactors divides d by each of its factors that passes the test.
func withoutFactors(d Dim, test func(Dim) bool) (rest Dim, dropped bool) {
	if d.Err() != nil || !mayFactor(d.terms()) {
		return d, false
	}
	f := factorize(d)
	rest = Of(f.coef)
	for _, factor := range f.factors() {
		if test(factor) {
			dropped = true
		} else {
			rest = rest.Mul(factor)
		}
	}
	return rest, dropped
}

// mayFactor is a quick test that most sums without factors fail.
func mayFactor(terms []term) bool {
	return len(terms) == 1 && len(terms[0].vars) > 1 || sharesVariable(terms)
}
