package solver

import "github.com/tlayout/tlayout/internal/dim/poly"

// Readable returns a literal that is equivalent to l wherever s holds, in the form that a person would write:
// T > 1 for T != 1, and T > 2 for (T + 1)//2 > 1.
func (s *State) Readable(l Literal) Literal {
	if v, k, c := poly.AsRemainder(l.Expr); v != nil {
		return s.readableRemainder(l, v, k, c)
	}
	if len(l.Expr.VariableTerms()) != 1 {
		return s.withoutDivision(l)
	}
	v, k := l.Expr.Linear()
	values := s.Range(l.Expr)
	switch {
	case l.Is == NonZero:
		return s.Readable(l.Not()).Not()
	case l.Is == Zero && values.Lo == 0 && (v != nil || l.Expr.Constant() == -1):
		return s.Readable(Literal{NonNegative, l.Expr.Neg()})
	case v == nil:
		return l
	case l.Is == Zero && values.Hi == 0 && (v.IsDivision() || v.Max == s.rangeOf(v).Hi):
		return s.Readable(Literal{NonNegative, l.Expr})
	case v.IsName() || poly.Abs64(k) != 1:
		return l
	case k < 0 && l.Is == NonNegative:
		return s.Readable(l.Not()).Not()
	case k < 0 || !s.isPositive(v.Divisor):
		return l
	}
	return s.readableQuotient(l, v)
}

// ReadableInContext is Readable for a part of a larger condition. s is what the other parts say; it may shorten l,
// but the form is chosen as if l stood alone.
func (s *State) ReadableInContext(written Literal) Literal {
	l := written
	if simple := s.Simplify(l); simple.Expr.Complexity() < l.Expr.Complexity() {
		l = simple
	}
	// S != T beside S <= T becomes S < T, which makes the other redundant.
	if values := s.Range(l.Expr); l.Is == NonZero && (values.Lo == 0 || values.Hi == 0) {
		l = s.tighten(l)
	} else if l.Is == Zero && (values.Lo == 0 || values.Hi == 0) {
		l = s.tighten(l.Not()).Not()
	}
	if l = new(State).Readable(l.Normalized()); l.Expr.Err() == nil {
		return l
	}
	return written
}

// withoutDivision turns a comparison of a name with a fraction of itself into a bound: C <= (C + 1)//2 is C <= 1.
// It returns other literals as they are.
func (s *State) withoutDivision(l Literal) Literal {
	terms := l.Expr.VariableTerms()
	if len(terms) != 2 || l.Expr.Complexity() != 3 || len(terms[0].Vars) != 1 || poly.Abs64(terms[1].Coef) != 1 {
		return l
	}
	name, v := terms[0].Vars[0], terms[1].Vars[0]
	switch {
	case name.IsDivision() || v.Divisor.Number() <= 0 || !v.Numerator.Contains(name):
		return l
	case l.Is == NonZero, l.Is == NonNegative && terms[1].Coef < 0:
		return s.withoutDivision(l.Not()).Not()
	case l.Is == NonNegative:
		return Literal{NonNegative, v.Numerator.Add(l.Expr.Sub(v.Expr).Mul(v.Divisor))}.Normalized()
	case s.Implies(Literal{NonNegative, l.Expr}):
		return s.withoutDivision(Literal{NonNegative, l.Expr.Neg()})
	case s.Implies(Literal{NonNegative, l.Expr.Neg()}):
		return s.withoutDivision(Literal{NonNegative, l.Expr})
	}
	return l
}

// readableQuotient is Readable where l compares the division v, whose divisor is positive, with a number.
func (s *State) readableQuotient(l Literal, v *poly.Variable) Literal {
	n := poly.Of(l.Expr.Constant()).Neg()
	multipliedOut := Literal{l.Is, v.Numerator.Sub(v.Divisor.Mul(n))}.Normalized()
	switch {
	case l.Is == NonNegative && (poly.Is(n, 1) || v.Divisor.IsNumber() || v.Numerator.IsNumber()):
		return s.Readable(multipliedOut)
	case l.Is == NonNegative:
		return l
	case s.isExactDivision(v):
		return multipliedOut
	case s.Implies(Literal{NonNegative, l.Expr}):
		return s.Readable(Literal{NonNegative, l.Expr.Neg()})
	}
	return l
}

// readableRemainder is Readable where the expression of l is k*v.Remainder() + c.
func (s *State) readableRemainder(l Literal, v *poly.Variable, k, c int64) Literal {
	if !s.isPositive(v.Divisor) {
		return l
	}
	if l.Is == NonNegative { // a bound that allows or excludes just one remainder becomes == or !=
		switch {
		case k == 1 && c == -1:
			return s.readableRemainder(Literal{NonZero, v.Remainder()}.Normalized(), v, 1, 0)
		case k == -1 && c == 0:
			return s.readableRemainder(Literal{Zero, v.Remainder()}.Normalized(), v, 1, 0)
		case k == 1 && poly.Is(v.Divisor, 1-c):
			return s.readableRemainder(Literal{Zero, l.Expr}.Normalized(), v, 1, c)
		case k == -1 && poly.Is(v.Divisor, c+2):
			return s.readableRemainder(Literal{NonZero, l.Expr.Plus(1)}.Normalized(), v, 1, -c-1)
		}
		return l
	}
	// (T//2) % 2 == 0 is T % 4 == 0 if T is even.
	if inner, _ := v.Numerator.Linear(); c == 0 && inner != nil && poly.Identical(inner.Expr, v.Numerator) && s.isExactDivision(inner) {
		return s.Readable(Literal{l.Is, inner.Numerator.Mod(inner.Divisor.Mul(v.Divisor))}.Normalized())
	}
	n, isNumber := v.Divisor.Int()
	wanted := -k * c
	if !isNumber || wanted < 0 || wanted >= n {
		return l
	}
	// (T + 1) % 3 == 0 is T % 3 == 2, and T % 2 == 1 is T % 2 != 0.
	shift := v.Numerator.Constant()
	remainder, wanted := v.Numerator.Plus(-shift).Mod(v.Divisor), poly.Mod64(wanted-shift, n)
	if n == 2 && wanted == 1 {
		return Literal{l.Is, remainder}.Not().Normalized()
	}
	return Literal{l.Is, remainder.Plus(-wanted)}.Normalized()
}
