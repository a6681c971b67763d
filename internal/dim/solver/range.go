package solver

import "github.com/tlayout/tlayout/internal/dim/poly"

// bounds gives some variables a range.
type bounds []bound

type bound struct {
	v      *poly.Variable
	values Interval
}

func (b bounds) index(v *poly.Variable) int {
	for i := range b {
		if b[i].v.Equal(v) {
			return i
		}
	}
	return -1
}

func (b bounds) of(v *poly.Variable) Interval {
	if i := b.index(v); i >= 0 {
		return b[i].values
	}
	return unbounded()
}

// Range returns the values that d can take, from the ranges of its terms and from any fact about their sum.
func (s *State) Range(d poly.Expr) (values Interval) {
	if d.Err() != nil {
		return unbounded()
	}
	if d.IsNumber() {
		return exactly(d.N)
	}
	s.Budget.Spend(visitCost * (1 + len(s.facts)))
	for _, t := range d.VariableTerms() {
		values = values.add(s.rangeOfProduct(t.Coef, t.Vars))
	}
	for _, fact := range s.facts {
		if fact.Is == NonZero {
			continue
		}
		if sign := poly.RelativeSign(d, fact.Expr); sign != 0 {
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
	if v.IsName() {
		return s.bounds.of(v).intersect(Interval{v.Min, v.Max})
	}
	if i := s.divisions.index(v); i >= 0 {
		return s.divisions[i].values
	}
	values := s.Range(v.Numerator).floorDiv(s.Range(v.Divisor)).intersect(s.bounds.of(v))
	s.divisions = append(s.divisions, bound{v, values})
	return values
}

func (s *State) rangeOfProduct(coef int64, vars poly.Monomial) Interval {
	s.Budget.Spend(visitCost * len(vars))
	values := exactly(coef)
	for _, v := range vars {
		values = values.mul(s.rangeOf(v))
	}
	return values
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
	s.Budget.Spend(RewriteCost * shifted.Complexity())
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
	s.divisions = s.divisions[:0]
	if i := s.bounds.index(v); i >= 0 {
		s.bounds[i].values = values
	} else {
		s.bounds = append(s.bounds, bound{v, values})
	}
}
