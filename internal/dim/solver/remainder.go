package solver

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim/poly"
)

// isExactDivision reports whether v is a division whose remainder is known to be 0.
func (s *State) isExactDivision(v *poly.Variable) bool {
	return v.IsDivision() && len(s.Assumed) > 0 && s.isPositive(v.Divisor) && s.Check(Literal{Zero, v.Remainder()}) == Yes
}

// CancelExactDivisions rewrites H*(C//H) as C, for each division whose remainder is known to be 0.
func (s *State) CancelExactDivisions(d poly.Expr) poly.Expr {
	if !d.ContainsFunc(s.isExactDivision) {
		return d
	}
	for _, v := range slices.Backward(poly.AddDivisions(nil, d)) {
		if factor, rest, ok := splitOffDivision(d, v); ok && s.isExactDivision(v) {
			d = rest.Add(factor.Mul(v.Numerator))
		}
	}
	return poly.MapVariables(d, func(v *poly.Variable) poly.Expr {
		return s.rebuildDivision(v, s.CancelExactDivisions(v.Numerator), s.CancelExactDivisions(v.Divisor))
	})
}

// splitOffDivision writes d as factor*b*(a//b) + rest, where v is a//b and factor is not 0.
func splitOffDivision(d poly.Expr, v *poly.Variable) (factor, rest poly.Expr, ok bool) {
	coefficient, rest := poly.SplitMultiples(d, poly.Term{Coef: 1, Vars: poly.Monomial{v}})
	factor, ok = poly.DivideExactly(coefficient, v.Divisor)
	return factor, rest, ok && !poly.Is(factor, 0)
}

// A ScaledRemainder is Factor times the remainder of Division.
type ScaledRemainder struct {
	Factor   poly.Expr
	Division *poly.Variable
}

// AsSumOfRemainders writes p or -p as a sum of parts that are never negative, or returns nil. Then p is 0 only if
// every part is: H*W == P*P*(H//P)*(W//P) requires that P divides both H and W.
func (s *State) AsSumOfRemainders(p poly.Expr) (parts []ScaledRemainder) {
	var factors Interval
	for _, v := range slices.Backward(poly.AddDivisions(nil, p)) {
		if factor, rest, ok := splitOffDivision(p, v); ok && s.isPositive(v.Divisor) {
			values := s.Range(factor)
			factors = Interval{min(factors.Lo, values.Lo), max(factors.Hi, values.Hi)}
			parts = slices.Insert(parts, 0, ScaledRemainder{factor, v})
			p = rest.Add(factor.Mul(v.Numerator))
		}
	}
	if !poly.Is(p, 0) || factors.Lo < 0 && factors.Hi > 0 {
		return nil
	}
	return parts
}
