package dim

import "slices"

// maxDeductions cuts short bounds that creep towards a contradiction.
const maxDeductions = 200

// with returns s with more literals assumed, or nil if it finds that impossible.
func (s *state) with(literals ...literal) *state {
	next := s.deduce(literals)
	if next == nil || next.linearlyImpossible() || next.exhaustivelyImpossible() {
		return nil
	}
	return next
}

// deduce is the part of with that takes no search.
func (s *state) deduce(literals []literal) *state {
	d := deduction{state: *s}
	d.given = slices.Concat(s.given, literals)
	d.bounds = append(make([]bound, 0, len(s.bounds)+len(literals)), s.bounds...)
	d.bindings = slices.Clone(s.bindings)
	d.facts = slices.Clone(s.facts)
	d.queue = append(make([]literal, 0, len(literals)+len(s.facts)), literals...)
	for steps := 0; len(d.queue) > 0 && steps < maxDeductions+len(literals); steps++ {
		next := d.queue[0]
		d.queue = d.queue[1:]
		if !d.absorb(next) {
			return nil
		}
	}
	d.facts, d.queue = append(d.facts, d.queue...), nil
	return &d.state
}

// implies reports whether l provably holds wherever s does.
func (s *state) implies(l literal) bool {
	if truth := s.truth(l); truth != Either {
		return truth == Yes
	}
	return s.with(l.not()) == nil
}

// A deduction is a state under construction. Its methods that return a bool
// return false on a contradiction.
type deduction struct {
	state
	queue []literal // true, but not yet absorbed
}

func (d *deduction) absorb(l literal) bool {
	if l.p.Err() != nil {
		return true
	}
	l = d.rewrite(d.simplify(l))
	if truth := d.check(l); truth != Either {
		return truth == Yes
	}
	l = d.sharpen(l)
	if l.p.Err() != nil {
		return true
	}
	if l.rel == unequal {
		d.keepUnequal(l)
		return true
	}
	if v, _ := l.p.linear(); v != nil {
		return d.propagate(l)
	}
	if l.rel == equal {
		if v, value := d.solve(l.p); v != nil {
			d.bind(v, value)
			return true
		}
	}
	d.reconsider(func(fact literal) bool {
		if l.rel == equal {
			_, shortens := d.rewriteBy(fact, l)
			return shortens
		}
		return fact.rel == unequal && (proportion(fact.p.varying(), l.p.varying()) != 0 || mayFactor(fact.p.terms()))
	})
	d.facts = append(d.facts, l)
	return d.propagate(l)
}

// sharpen uses the ends of a literal's range: S != T is S < T where S <= T.
func (s *state) sharpen(l literal) literal {
	values := s.span(l.p)
	switch {
	case l.rel == unequal && values.lo == 0:
		return s.sharpen(literal{atLeast, l.p.plus(-1)})
	case l.rel == unequal && values.hi == 0:
		return s.sharpen(literal{atLeast, Of(-1).Sub(l.p)})
	case l.rel == atLeast && values.hi == 0:
		return literal{equal, l.p}.primitive()
	}
	return l
}

// keepUnequal records a product that is not 0 as factors that are not.
func (d *deduction) keepUnequal(l literal) {
	if mayFactor(l.p.terms()) {
		if factors := factorize(l.p).factors(); len(factors) > 1 {
			for _, factor := range factors {
				d.queue = append(d.queue, literal{unequal, factor})
			}
			return
		}
	}
	d.reconsider(func(fact literal) bool { return fact.rel == equal && mayFactor(fact.p.terms()) })
	d.facts = append(d.facts, l)
}

// reconsider moves the facts that pass the test back to the queue.
func (d *deduction) reconsider(test func(literal) bool) {
	var kept []literal
	for _, fact := range d.facts {
		if test(fact) {
			d.queue = append(d.queue, fact)
		} else {
			kept = append(kept, fact)
		}
	}
	d.facts = kept
}

// rewrite shortens l by the equations between products: where B*T == H*D,
// B*T*C == H*D is C == 1.
func (s *state) rewrite(l literal) literal {
	for _, fact := range s.facts {
		if shorter, ok := s.rewriteBy(l, fact); ok {
			return s.rewrite(shorter)
		}
	}
	return l
}

func (s *state) rewriteBy(l, equation literal) (literal, bool) {
	if equation.rel != equal {
		return l, false
	}
	for _, side := range equation.p.varying() {
		for _, t := range l.p.varying() {
			rest, ok := t.vars.over(side.vars)
			if !ok {
				continue
			}
			// Scale l by a positive number, so that the equation cancels t.
			scale := Of(side.coef).Mul(Of(sign64(side.coef)))
			multiple := equation.p.Mul(monomialDim(t.coef, rest)).Scale(sign64(side.coef))
			result := s.cancelFactors(literal{l.rel, l.p.Mul(scale).Sub(multiple)}.primitive())
			s.spend(2)
			if result.p.Err() == nil && result.p.weight() < l.p.weight() {
				return result, true
			}
		}
	}
	return l, false
}

func sign64(n int64) int64 {
	if n < 0 {
		return -1
	}
	return 1
}

// solve finds a name that p == 0 determines, the latest declared if several.
func (d *deduction) solve(p Dim) (*variable, Dim) {
	for _, t := range slices.Backward(p.varying()) {
		v := t.vars[0]
		if len(t.vars) > 1 || !v.isName() || magnitude(t.coef) != 1 {
			continue
		}
		// v may stay inside a division that the value leaves as it is, as it does
		// when C % H == 0 gives C = H*(C//H).
		value := v.self.Sub(p.Scale(t.coef))
		if value.Err() == nil && Identical(d.replace(value, v, value), value) {
			return v, value
		}
	}
	return nil, Dim{}
}

// bind eliminates v. What was known of v is then to be learnt of its value,
// unless that is the one number left to it.
func (d *deduction) bind(v *variable, value Dim) {
	if value.p != nil {
		d.queue = append(d.queue, d.spanOf(v).about(v)...)
	}
	for _, b := range d.bounds {
		if !b.v.isName() && !sameVariable(b.v, v) && b.v.self.mentions(v) {
			d.queue = append(d.queue, b.values.about(b.v)...)
		}
	}
	d.reconsider(func(fact literal) bool { return fact.p.mentions(v) })
	kept := d.bindings[:0]
	for _, b := range d.bindings {
		b.value = d.replace(b.value, v, value)
		if b.value.Err() == nil && !Identical(b.value, b.v.self) && !sameVariable(b.v, v) {
			kept = append(kept, b)
		}
	}
	d.bindings = append(kept, binding{v, value})
}

// about says, as literals, that v lies in a.
func (a interval) about(v *variable) []literal {
	var ends []literal
	if a.lo != -unbounded {
		ends = append(ends, literal{atLeast, v.self.plus(-a.lo)})
	}
	if a.hi != unbounded {
		ends = append(ends, literal{atLeast, Of(a.hi).Sub(v.self)})
	}
	return ends
}

// propagate narrows each variable of an equation or inequality by the others.
func (d *deduction) propagate(l literal) bool {
	terms := l.p.varying()
	for i, t := range terms {
		room := interval{0, unbounded}
		if l.rel == equal {
			room.hi = 0
		}
		room = room.add(exactly(l.p.constant()).neg())
		for j, other := range terms {
			if j != i {
				room = room.add(d.spanOfTerm(other).neg())
			}
		}
		if !d.narrowTerm(t, room) {
			return false
		}
	}
	return true
}

// narrowTerm narrows the variables of t, given that t lies in room.
func (d *deduction) narrowTerm(t term, room interval) bool {
	coef := exactly(t.coef)
	if t.coef < 0 {
		coef, room = coef.neg(), room.neg()
	}
	for i, v := range t.vars {
		others := coef
		for j, w := range t.vars {
			if j != i {
				others = others.mul(d.spanOf(w))
			}
		}
		if others.lo == 0 && others.hi > 0 && room.excludesZero() {
			others.lo = 1
		}
		if others.empty() || others.lo > 0 && !d.narrow(v, room.solve(others)) {
			return false
		}
	}
	return true
}

func (d *deduction) narrow(v *variable, values interval) bool {
	before := d.spanOf(v)
	values = values.intersect(before)
	if values.empty() || values == before {
		return !values.empty()
	}
	d.setBound(v, values)
	if !v.isName() && d.span(v.divisor).lo > 0 {
		d.boundNumerator(v, values)
	}
	if values.single() {
		d.bind(v, Of(values.lo))
	} else {
		d.reconsider(func(fact literal) bool { return fact.p.mentions(v) })
	}
	return true
}

// boundNumerator queues what the values of a division say of its parts.
func (d *deduction) boundNumerator(v *variable, values interval) {
	if values.lo != -unbounded {
		d.queue = append(d.queue, literal{atLeast, v.numerator.Sub(v.divisor.Scale(values.lo))})
	}
	if values.hi != unbounded {
		d.queue = append(d.queue, literal{atLeast, v.divisor.Scale(values.hi + 1).Sub(v.numerator).plus(-1)})
	}
}

func (s *state) setBound(v *variable, values interval) {
	if i := slices.IndexFunc(s.bounds, func(b bound) bool { return sameVariable(b.v, v) }); i >= 0 {
		s.bounds[i].values = values
	} else {
		s.bounds = append(s.bounds, bound{v, values})
	}
}
