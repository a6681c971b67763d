package dim

// readable returns what l says, where s holds, in the form that a person would
// choose: T > 1 for T != 1, and T > 2 for (T + 1)//2 > 1.
func (s *state) readable(l literal) literal {
	if v, k, c := l.p.remainderForm(); v != nil {
		return s.readableRemainder(l, v, k, c)
	}
	if len(l.p.varying()) != 1 {
		return s.withoutDivision(l)
	}
	v, k := l.p.linear()
	values := s.span(l.p)
	switch {
	case l.rel == unequal:
		return s.readable(l.not()).not()
	case l.rel == equal && values.lo == 0 && (v != nil || l.p.constant() == -1):
		return s.readable(literal{atLeast, l.p.Neg()})
	case v == nil:
		return l
	case l.rel == equal && values.hi == 0 && (!v.isName() || v.limits.hi == s.spanOf(v).hi):
		return s.readable(literal{atLeast, l.p})
	case v.isName() || magnitude(k) != 1:
		return l
	case k < 0 && l.rel == atLeast:
		return s.readable(l.not()).not()
	case k < 0 || s.span(v.divisor).lo <= 0:
		return l
	}
	return s.readableQuotient(l, v)
}

// withoutDivision turns a comparison of a name with a fraction of itself into a
// bound: C <= (C + 1)//2 is C <= 1. It returns other literals as they are.
func (s *state) withoutDivision(l literal) literal {
	terms := l.p.varying()
	if len(terms) != 2 || l.p.weight() != 3 || len(terms[0].vars) != 1 || magnitude(terms[1].coef) != 1 {
		return l
	}
	name, v := terms[0].vars[0], terms[1].vars[0]
	switch {
	case !name.isName() || v.divisor.n <= 0 || !v.numerator.mentions(name):
		return l
	case l.rel == unequal, l.rel == atLeast && terms[1].coef < 0:
		return s.withoutDivision(l.not()).not()
	case l.rel == atLeast:
		return literal{atLeast, v.numerator.Add(l.p.Sub(v.self).Mul(v.divisor))}.primitive()
	case s.implies(literal{atLeast, l.p}):
		return s.withoutDivision(literal{atLeast, l.p.Neg()})
	case s.implies(literal{atLeast, l.p.Neg()}):
		return s.withoutDivision(literal{atLeast, l.p})
	}
	return l
}

// readableQuotient does the work of readable where l compares the division v,
// whose divisor is positive, with a number.
func (s *state) readableQuotient(l literal, v *variable) literal {
	n := Of(l.p.constant()).Neg()
	undivided := literal{l.rel, v.numerator.Sub(v.divisor.Mul(n))}.primitive()
	switch {
	case l.rel == atLeast && (n.is(1) || v.divisor.p == nil || v.numerator.p == nil):
		return s.readable(undivided)
	case l.rel == atLeast:
		return l
	case s.isExact(v):
		return undivided
	case s.implies(literal{atLeast, l.p}):
		return s.readable(literal{atLeast, l.p.Neg()})
	}
	return l
}

// readableRemainder does the work of readable where l compares k*r + c with 0,
// and r is the remainder of the division v.
func (s *state) readableRemainder(l literal, v *variable, k, c int64) literal {
	if s.span(v.divisor).lo <= 0 {
		return l
	}
	if l.rel == atLeast {
		switch {
		case k == 1 && c == -1:
			return s.readableRemainder(literal{unequal, v.remainder()}.primitive(), v, 1, 0)
		case k == -1 && c == 0:
			return s.readableRemainder(literal{equal, v.remainder()}.primitive(), v, 1, 0)
		case k == 1 && v.divisor.is(1-c):
			return s.readableRemainder(literal{equal, l.p}.primitive(), v, 1, c)
		case k == -1 && v.divisor.is(c+2):
			return s.readableRemainder(literal{unequal, l.p.plus(1)}.primitive(), v, 1, -c-1)
		}
		return l
	}
	// (T//2) % 2 == 0 is T % 4 == 0 where T is even.
	if inner, _ := v.numerator.linear(); c == 0 && inner != nil && Identical(inner.self, v.numerator) && s.isExact(inner) {
		return s.readable(literal{l.rel, inner.numerator.Mod(inner.divisor.Mul(v.divisor))}.primitive())
	}
	n, isNumber := v.divisor.Int()
	wanted := -k * c
	if !isNumber || wanted < 0 || wanted >= n {
		return l
	}
	// (T + 1) % 3 == 0 is T % 3 == 2, and T % 2 == 1 is T % 2 != 0.
	shift := v.numerator.constant()
	remainder, wanted := v.numerator.plus(-shift).Mod(v.divisor), Mod64(wanted-shift, n)
	if n == 2 && wanted == 1 {
		return literal{l.rel, remainder}.not().primitive()
	}
	return literal{l.rel, remainder.plus(-wanted)}.primitive()
}
