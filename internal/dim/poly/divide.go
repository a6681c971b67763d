package poly

import (
	"math"
	"slices"
)

// floorDiv returns a // b in a normal form, so that the usual ways to write one quotient come out identical.
func floorDiv(a, b Expr) Expr {
	switch {
	case a.Err() != nil:
		return a
	case b.Err() != nil:
		return b
	case Is(b, 0):
		return Invalid(ErrDivideByZero)
	case Is(b, -1):
		return a.Neg()
	case a.IsNumber() && b.IsNumber():
		return Of(FloorDiv64(a.N, b.N))
	}
	if quotient, ok := DivideExactly(a, b); ok {
		return quotient
	}
	if b.N < 0 {
		return floorDiv(a.Neg(), b.Neg())
	}
	a, b = cancelCommonFactors(a, b)
	if b.IsNumber() {
		return DivideByNumber(a, b.N)
	}
	if len(b.Terms()) > 1 {
		return Division(a, b)
	}
	whole, rest := SplitMultiples(a, b.Terms()[0])
	return whole.Add(Division(rest, b))
}

// Division returns a // b as a variable, without simplifying it.
func Division(a, b Expr) Expr {
	switch {
	case a.Err() != nil, Is(a, 0):
		return a
	case b.Err() != nil:
		return b
	}
	v := &Variable{Numerator: a, Divisor: b, depth: 1, inside: a.Complexity() + b.Complexity(), Index: -1}
	const prime = 0x100000001b3
	for _, part := range [...]Expr{a, b} {
		for _, t := range part.Terms() {
			v.hash = v.hash*prime + uint64(t.Coef)
			for _, inner := range t.Vars {
				v.depth, v.hash = max(v.depth, inner.depth+1), v.hash*prime+inner.hash
			}
		}
	}
	if v.depth > maxDepth {
		return Invalid(ErrTooComplex)
	}
	v.Expr = Monomial{v}.Scale(1)
	return v.Expr
}

// DivideByNumber returns a // n for n > 0.
func DivideByNumber(a Expr, n int64) Expr {
	whole, rest := SplitMultiples(fromSorted(a.VariableTerms()), Term{Coef: n})
	whole = whole.Plus(FloorDiv64(a.Constant(), n))
	remainder := Mod64(a.Constant(), n)
	if Is(rest, 0) {
		return whole
	}
	// (2*T + 1)//4 is T//2: the 1 can never carry.
	if g := GCD64(gcdOfTerms(rest.Terms()).Coef, n); g > 1 {
		return whole.Add(DivideByNumber(divideByTerm(rest, Term{Coef: g}).Plus(remainder/g), n/g))
	}
	// (T//2 + 1)//3 is (T + 2)//6.
	if inner, k := rest.Linear(); k == 1 && inner.IsDivision() && inner.Divisor.IsNumber() {
		numerator := inner.Numerator.Add(inner.Divisor.Scale(remainder))
		return whole.Add(floorDiv(numerator, inner.Divisor.Scale(n)))
	}
	return whole.Add(Division(rest.Plus(remainder), Of(n)))
}

// SplitMultiples writes a as whole*divisor + rest, where rest holds the terms that divisor does not divide.
func SplitMultiples(a Expr, divisor Term) (whole, rest Expr) {
	var multiples, others []Term
	terms := a.Terms()
	for i, t := range terms {
		if quotient, ok := t.divide(divisor); ok {
			multiples = append(slices.Grow(multiples, len(terms)-i), quotient)
		} else {
			others = append(slices.Grow(others, len(terms)-i), t)
		}
	}
	return fromSorted(multiples), fromSorted(others)
}

// divide returns t / divisor, if that is a term.
func (t Term) divide(divisor Term) (Term, bool) {
	if t.Coef%divisor.Coef != 0 || t.Coef == math.MinInt64 && divisor.Coef == -1 {
		return Term{}, false
	}
	vars, ok := t.Vars.Divide(divisor.Vars)
	return Term{t.Coef / divisor.Coef, vars}, ok
}

// divideByTerm divides a by a term that divides each of its terms.
func divideByTerm(a Expr, divisor Term) Expr {
	if divisor.Coef == 1 && len(divisor.Vars) == 0 {
		return a
	}
	whole, rest := SplitMultiples(a, divisor)
	if !Is(rest, 0) {
		return Invalid(ErrOverflow)
	}
	return whole
}

// DivideExactly returns a / b, if that is a polynomial. b must not be 0.
func DivideExactly(a, b Expr) (Expr, bool) {
	if a.Err() != nil || b.Err() != nil {
		return Expr{}, false
	}
	divisor := b.Terms()
	if len(divisor) == 1 {
		whole, rest := SplitMultiples(a, divisor[0])
		return whole, Is(rest, 0)
	}
	if !mayDivide(a, b) {
		return Expr{}, false
	}
	var quotient []Term
	for !Is(a, 0) {
		if a.Err() != nil || len(quotient) == maxTerms {
			return Expr{}, false
		}
		next, ok := a.Terms()[0].divide(divisor[0])
		if !ok {
			return Expr{}, false
		}
		quotient = append(quotient, next)
		a = a.Sub(b.Mul(next.Vars.Scale(next.Coef)))
	}
	return fromSorted(quotient), true
}

// mayDivide is a quick test that a / b may be a polynomial: then it is an integer whatever the variables are.
func mayDivide(a, b Expr) bool {
	sample := func(v *Variable) (int64, bool) { return int64(2 + v.hash%5), true }
	x, xFits := sumTerms(a, sample)
	y, yFits := sumTerms(b, sample)
	return !xFits || !yFits || x == 0 || y != 0 && x%y == 0
}

// cancelCommonFactors reduces the fraction a / b. Neither may be 0.
func cancelCommonFactors(a, b Expr) (Expr, Expr) {
	common := gcdOfTerms(slices.Concat(a.Terms(), b.Terms()))
	a, b = divideByTerm(a, common), divideByTerm(b, common)
	if len(b.Terms()) < 2 {
		return a, b
	}
	for _, sum := range factorize(b).sums {
		top, dividesTop := DivideExactly(a, sum)
		bottom, dividesBottom := DivideExactly(b, sum)
		if dividesTop && dividesBottom {
			a, b = top, bottom
		}
	}
	if b.N < 0 {
		return a.Neg(), b.Neg()
	}
	return a, b
}

// Remainder returns Numerator % Divisor of the division v. A remainder is no variable of its own: a % b is the
// polynomial a - b*(a//b), so that ordinary arithmetic simplifies it.
func (v *Variable) Remainder() Expr {
	if v.remainder.Load() == nil {
		v.remainder.Store(new(v.Numerator.Sub(v.Divisor.Mul(v.Expr))))
	}
	return *v.remainder.Load()
}

// AsRemainder returns v, k and c such that d is k*v.Remainder() + c, with k = ±1. If there are none, v is nil.
func AsRemainder(d Expr) (v *Variable, k, c int64) {
	dividesNumber := func(v *Variable) bool { return v.IsDivision() && v.Numerator.IsNumber() }
	if len(d.VariableTerms()) < 2 && !d.ContainsFunc(dividesNumber) {
		return nil, 0, 0
	}
	divisions := AddDivisions(nil, d)
	if nested := nestedDivision(d); nested != nil {
		divisions = append(divisions, nested)
	}
	for _, candidate := range divisions {
		remainder := candidate.Remainder()
		if sign := RelativeSign(d, remainder); sign != 0 {
			if rest, ok := addScaled(d, remainder, -sign).Int(); ok {
				return candidate, sign, rest
			}
		}
	}
	return nil, 0, 0
}

// nestedDivision recovers (T//2)//3 from T//2 - 3*(T//6), which is the normal form of (T//2) % 3. The result is not
// in normal form, so it must not become part of a polynomial.
func nestedDivision(d Expr) *Variable {
	terms := d.VariableTerms()
	if len(terms) != 2 || len(terms[0].Vars) != 1 {
		return nil
	}
	inner, outer := terms[0].Vars[0], terms[1].Vars[0]
	if inner.Divisor.N > outer.Divisor.N {
		inner, outer = outer, inner
	}
	if inner.Divisor.N <= 0 || outer.Divisor.N%inner.Divisor.N != 0 {
		return nil
	}
	numerator := inner.Expr.Plus(outer.Numerator.Constant() / inner.Divisor.N)
	divisor := Of(outer.Divisor.N / inner.Divisor.N)
	return &Variable{Numerator: numerator, Divisor: divisor, Expr: numerator.FloorDiv(divisor), depth: inner.depth + 1}
}
