// Package solver reasons about comparisons of named sizes. A [State] holds the comparisons assumed so far, and says
// what follows from them by interval arithmetic, substitution, factoring and linear elimination.
//
// It is sound but not complete: whatever it concludes is true, but it may miss a contradiction. That can make a
// printed condition longer, never wrong.
package solver

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim/poly"
)

// A State is some literals and what has been deduced from them. The zero value knows only the range of each name.
// States do not change once built, so they share their slices.
type State struct {
	Assumed []Literal // as they were given
	Budget  *Budget   // if set, pays for the reasoning in this state and those built on it

	bounds   bounds    // variables whose range has been narrowed
	bindings []binding // variables that equations have eliminated
	facts    []Literal // everything else, in terms of the variables that remain

	divisions bounds // a cache of the ranges of divisions, which follow from bounds and facts
}

type binding struct {
	v     *poly.Variable
	value poly.Expr
}

// Equations counts the equations that s knows. The fewer there are, the more general s is.
func (s *State) Equations() int {
	count := len(s.bindings)
	for _, fact := range s.facts {
		if fact.Is == Zero {
			count++
		}
	}
	return count
}

// NumbersOnly returns a state that knows only which variables equal a number in s.
func (s *State) NumbersOnly() *State {
	return &State{bindings: slices.DeleteFunc(slices.Clone(s.bindings), func(b binding) bool { return !b.value.IsNumber() })}
}

// Check says whether l holds, as far as s can tell without a search.
func (s *State) Check(l Literal) Truth {
	if truth := l.Is.HoldsFor(s.Range(l.Expr)); truth != Either {
		return truth
	}
	return s.CheckSimplified(s.Simplify(l))
}

// CheckSimplified is Check for a result of Simplify.
func (s *State) CheckSimplified(l Literal) Truth {
	if truth := l.Is.HoldsFor(s.Range(l.Expr)); truth != Either {
		return truth
	}
	if l.Is != NonNegative && slices.ContainsFunc(s.facts, Literal{NonZero, l.Expr}.Equal) {
		return TruthOf(l.Is == NonZero)
	}
	return l.Is.HoldsFor(s.shiftedRange(l.Expr))
}

// IsNonZero reports whether d is known not to be 0.
func (s *State) IsNonZero(d poly.Expr) bool {
	return s.Range(d).excludesZero() || slices.ContainsFunc(s.facts, Literal{NonZero, d}.Equal)
}

// IsNonNegative reports whether d is known to be at least 0.
func (s *State) IsNonNegative(d poly.Expr) bool { return s.Range(d).Lo >= 0 }

func (s *State) isPositive(d poly.Expr) bool { return s.Range(d).Lo > 0 }

// Substitute rewrites d without the variables that equations have eliminated.
func (s *State) Substitute(d poly.Expr) poly.Expr {
	if !d.ContainsFunc(s.isEliminated) {
		return d
	}
	s.Budget.Spend(RewriteCost * d.Complexity())
	var done []binding // a division recurs in many terms
	result := poly.MapVariables(d, func(v *poly.Variable) poly.Expr {
		if v.IsName() {
			return s.valueOf(v)
		}
		if i := slices.IndexFunc(done, func(b binding) bool { return b.v == v }); i >= 0 {
			return done[i].value
		}
		value := poly.MapVariables(s.rebuildDivision(v, s.Substitute(v.Numerator), s.Substitute(v.Divisor)), s.valueOf)
		done = append(done, binding{v, value})
		return value
	})
	if result.Err() == nil {
		return result
	}
	return d
}

// SubstituteFixed is Substitute, and also replaces each division whose range is one number.
func (s *State) SubstituteFixed(d poly.Expr) poly.Expr {
	return poly.MapVariables(s.Substitute(d), func(v *poly.Variable) poly.Expr {
		if values := s.rangeOf(v); values.isPoint() {
			return poly.Of(values.Lo)
		}
		return v.Expr
	})
}

func (s *State) isEliminated(v *poly.Variable) bool { return s.valueOf(v).Poly != v.Expr.Poly }

// valueOf returns what v is known to equal, or else v itself.
func (s *State) valueOf(v *poly.Variable) poly.Expr {
	for i := range s.bindings {
		if s.bindings[i].v.Equal(v) {
			return s.bindings[i].value
		}
	}
	if v.IsName() && v.Min == v.Max {
		return poly.Of(v.Min)
	}
	return v.Expr
}

// rebuildDivision returns the division v with a rewritten numerator and divisor. A divisor of 0 counts as 1.
func (s *State) rebuildDivision(v *poly.Variable, numerator, divisor poly.Expr) poly.Expr {
	switch {
	case poly.Identical(numerator, v.Numerator) && poly.Identical(divisor, v.Divisor):
		return v.Expr
	case poly.Is(divisor, 0):
		return numerator
	case s.IsNonZero(divisor) || s.IsNonZero(v.Divisor):
		return numerator.FloorDiv(divisor)
	}
	return poly.Division(numerator, divisor)
}

// replace substitutes value for v throughout d.
func (s *State) replace(d poly.Expr, v *poly.Variable, value poly.Expr) poly.Expr {
	if !d.Contains(v) {
		return d
	}
	s.Budget.Spend(RewriteCost * d.Complexity())
	return poly.MapVariables(d, func(w *poly.Variable) poly.Expr {
		switch {
		case v.Equal(w):
			return value
		case w.IsName():
			return w.Expr
		}
		return s.rebuildDivision(w, s.replace(w.Numerator, v, value), s.replace(w.Divisor, v, value))
	})
}

// Simplify returns a literal that is equivalent to l wherever s holds.
func (s *State) Simplify(l Literal) Literal {
	s.Budget.Spend(CallCost + visitCost*l.Expr.Complexity())
	if simple := s.cancelFactors(Literal{l.Is, s.Substitute(l.Expr)}.Normalized()); simple.Expr.Err() == nil {
		return simple
	}
	return l
}

// cancelFactors drops the factors of l that cannot change whether it holds.
func (s *State) cancelFactors(l Literal) Literal {
	if poly.MayFactor(l.Expr) {
		s.Budget.Spend(RewriteCost * l.Expr.Complexity())
	}
	if l.Is != NonNegative {
		l.Expr, _ = dropFactors(l.Expr, s.IsNonZero)
		return l
	}
	if rest, dropped := dropFactors(l.Expr, s.isPositive); dropped {
		return Literal{NonNegative, rest}.Normalized()
	}
	// p >= 0 is also p + 1 > 0, and p + 1 may factor where p does not.
	if terms := l.Expr.Terms(); len(terms) > 2 || len(terms) > 0 && len(terms[0].Vars) > 1 {
		if rest, dropped := dropFactors(l.Expr.Plus(1), s.isPositive); dropped {
			return Literal{NonNegative, rest.Plus(-1)}.Normalized()
		}
	}
	return l
}

// dropFactors divides d by each of its factors that passes the test.
func dropFactors(d poly.Expr, test func(poly.Expr) bool) (rest poly.Expr, dropped bool) {
	coef, factors := poly.Factor(d)
	if !slices.ContainsFunc(factors, test) {
		return d, false
	}
	rest = poly.Of(coef)
	for _, factor := range factors {
		if test(factor) {
			dropped = true
		} else {
			rest = rest.Mul(factor)
		}
	}
	return rest, dropped
}
