package poly

import (
	"slices"

	"github.com/tlayout/tlayout/internal/each"
)

// Factor writes d as coef times a product of variables and sums. It returns no factors unless [MayFactor] holds.
func Factor(d Expr) (coef int64, factors []Expr) {
	if !MayFactor(d) {
		return 0, nil
	}
	f := factorize(d)
	return f.Coef, f.factors()
}

// MayFactor is a quick test for d being a product: it is one term of several variables, or two terms share a variable.
func MayFactor(d Expr) bool {
	terms := d.VariableTerms()
	for i, t := range terms {
		for _, later := range terms[i+1:] {
			if slices.ContainsFunc(t.Vars, later.Vars.contains) {
				return true
			}
		}
	}
	return len(terms) == 1 && len(terms[0].Vars) > 1 && d.Constant() == 0
}

// A factorization is a term times some sums.
type factorization struct {
	Term
	sums []Expr // each starts with a positive term, and its terms have no common factor
}

// factors lists the variables and the sums of f.
func (f factorization) factors() []Expr {
	return append(each.Map(f.Vars, func(v *Variable) Expr { return v.Expr }), f.sums...)
}

// factorize splits d, which must not be 0 or an error. It is a heuristic for products of sizes, such as
// B*(T - 1)*(C + 2), and may miss other factors.
func factorize(d Expr) factorization {
	terms := d.Terms()
	if len(terms) == 1 {
		return factorization{Term: terms[0]}
	}
	if f := d.Poly.factors.Load(); f != nil {
		return *f
	}
	common := gcdOfTerms(terms)
	if terms[0].Coef < 0 {
		common.Coef = -common.Coef
	}
	f := factorization{Term{Coef: 1}, []Expr{d}}
	if sum := divideByTerm(d, common); sum.Err() == nil {
		f = factorization{common, appendFactors(nil, sum)}
	}
	d.Poly.factors.Store(&f)
	return f
}

// gcdOfTerms returns the greatest positive term that divides all of terms.
func gcdOfTerms(terms []Term) Term {
	last := terms[len(terms)-1]
	common := Term{GCD64(0, last.Coef), last.Vars}
	for _, t := range terms[:len(terms)-1] {
		if common.Coef == 1 && len(common.Vars) == 0 {
			break
		}
		common = Term{GCD64(common.Coef, t.Coef), common.Vars.gcd(t.Vars)}
	}
	return common
}

// appendFactors appends the factors of a sum whose terms have no common factor.
func appendFactors(factors []Expr, sum Expr) []Expr {
	for _, candidate := range candidateFactors(sum) {
		if quotient, ok := DivideExactly(sum, candidate); ok && len(quotient.Terms()) > 1 {
			return appendFactors(append(factors, candidate), quotient)
		}
	}
	return append(factors, sum)
}

// candidateFactors picks a variable v. A factor that does not contain v must divide the coefficient of v. If v is
// the only variable, the candidates are v - root for small integer roots.
func candidateFactors(sum Expr) (candidates []Expr) {
	terms := sum.Terms()
	if len(terms) < 3 || len(terms[0].Vars) < 2 {
		return nil
	}
	v := slices.MinFunc(terms[0].Vars, func(a, b *Variable) int { return occurrences(terms, a) - occurrences(terms, b) })
	isOther := func(w *Variable) bool { return !v.Equal(w) }
	if slices.ContainsFunc(terms, func(t Term) bool { return slices.ContainsFunc(t.Vars, isOther) }) {
		coefficient, _ := SplitMultiples(sum, Term{1, Monomial{v}})
		return factorize(coefficient).sums
	}
	const largestRoot = 32
	for root := int64(1); root <= largestRoot; root++ {
		if sum.Constant()%root == 0 {
			candidates = append(candidates, v.Expr.Plus(-root), v.Expr.Plus(root))
		}
	}
	return candidates
}

func occurrences(terms []Term, v *Variable) (count int) {
	for _, t := range terms {
		if t.Vars.contains(v) {
			count++
		}
	}
	return count
}
