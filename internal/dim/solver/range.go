package solver

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim/poly"
)

// Range returns the values that d can take, from the ranges of its terms and from any fact about their sum.
func (s *State) Range(d poly.Expr) (values Interval) {
	if d.Err() != nil {
		return unbounded()
	}
	terms := d.VariableTerms()
	for _, t := range terms {
		values = values.add(s.rangeOfProduct(t.Coef, t.Vars))
	}
	for _, fact := range s.facts {
		if fact.Is == NonZero {
			continue
		}
		if sign := relativeSign(terms, fact.Expr.VariableTerms()); sign != 0 {
			values = values.intersect(fact.rangeOfVariableTerms().mul(exactly(sign)))
		}
	}
	return values.add(exactly(d.Constant()))
}

// RangeOfName returns the values that a name can take, even if an equation has eliminated it.
func (s *State) RangeOfName(name *poly.Variable) Interval {
	return s.rangeOf(name).intersect(s.Range(s.valueOf(name)))
}

func (s *State) rangeOf(v *poly.Variable) Interval {
	values := Interval{v.Min, v.Max}
	if v.IsDivision() {
		values = s.Range(v.Numerator).floorDiv(s.Range(v.Divisor))
	}
	for i := range s.bounds {
		if s.bounds[i].v.Equal(v) {
			return values.intersect(s.bounds[i].values)
		}
	}
	return values
}

func (s *State) rangeOfProduct(coef int64, vars poly.Monomial) Interval {
	values := exactly(coef)
	for _, v := range vars {
		values = values.mul(s.rangeOf(v))
	}
	return values
}

// relativeSign returns 1 if a and b are the same terms, -1 if one is the negation of the other, and otherwise 0.
func relativeSign(a, b []poly.Term) int64 {
	if len(a) != len(b) || len(a) == 0 {
		return 0
	}
	sign := int64(1)
	if a[0].Coef != b[0].Coef {
		sign = -1
	}
	for i := range a {
		if coef, ok := poly.Mul64(b[i].Coef, sign); !ok || coef != a[i].Coef || !a[i].Vars.Equal(b[i].Vars) {
			return 0
		}
	}
	return sign
}

// shiftedRange writes each variable as its minimum plus an offset before it sums the terms. That is tighter than
// Range where terms share a variable: it shows that B*T - B - T >= 0 if both are above 1.
func (s *State) shiftedRange(d poly.Expr) (sum Interval) {
	if terms := d.VariableTerms(); len(terms) < 2 || len(terms[0].Vars) < 2 || len(terms[0].Vars) > 6 || !poly.MayFactor(d) {
		return unbounded()
	}
	minimum := func(v *poly.Variable) int64 { return max(s.rangeOf(v).Lo, 0) }
	shifted := poly.MapVariables(d, func(v *poly.Variable) poly.Expr { return v.Expr.Plus(minimum(v)) })
	if shifted.Err() != nil {
		return unbounded()
	}
	s.countSteps(len(shifted.Terms()))
	for _, t := range shifted.Terms() {
		product := exactly(t.Coef)
		for _, v := range t.Vars {
			product = product.mul(s.rangeOf(v).add(exactly(-minimum(v))))
		}
		sum = sum.add(product)
	}
	return sum
}

// SignOfDifference returns an interval that holds a number with the sign of a - b. Most comparisons are between two
// products, and this settles them without an allocation by cancelling their common positive factors.
func (s *State) SignOfDifference(a, b poly.Expr) Interval {
	left, right := a.Terms(), b.Terms()
	if len(left) != 1 || len(right) != 1 {
		if poly.Identical(a, b) {
			return exactly(0)
		}
		return s.Range(a).add(s.Range(b).neg())
	}
	x, y := exactly(left[0].Coef), exactly(right[0].Coef)
	for m, n := left[0].Vars, right[0].Vars; len(m)+len(n) > 0; {
		switch {
		case len(m) > 0 && len(n) > 0 && m[0].Equal(n[0]) && s.rangeOf(m[0]).Lo > 0:
			m, n = m[1:], n[1:]
		case len(n) == 0 || len(m) > 0 && poly.CompareVariables(m[0], n[0]) < 0:
			x, m = x.mul(s.rangeOf(m[0])), m[1:]
		default:
			y, n = y.mul(s.rangeOf(n[0])), n[1:]
		}
	}
	return x.add(y.neg())
}

// Narrowed returns s with a name restricted to some values, or nil if that is impossible. It leaves Assumed as it
// is, and records the range even if an equation has eliminated the name, so that RangeOfName always shrinks.
func (s *State) Narrowed(name *poly.Variable, values Interval) *State {
	next := s.Deduce(values.literals(name))
	if next == nil {
		return nil
	}
	if values = values.intersect(next.rangeOf(name)); values.isEmpty() {
		return nil
	}
	next.Assumed = s.Assumed
	next.setRange(name, values)
	return next
}

func (s *State) setRange(v *poly.Variable, values Interval) {
	if i := slices.IndexFunc(s.bounds, func(b bound) bool { return b.v.Equal(v) }); i >= 0 {
		s.bounds[i].values = values
	} else {
		s.bounds = append(s.bounds, bound{v, values})
	}
}
