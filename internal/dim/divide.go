package dim

import (
	"math"
	"slices"
)

// floorDiv returns a // b in a normal form, so that the usual spellings of one
// quotient come out identical.
func floorDiv(a, b Dim) Dim {
	switch {
	case a.Err() != nil:
		return a
	case b.Err() != nil:
		return b
	case b.is(0):
		return poison(ErrDivideByZero)
	case b.is(-1):
		return a.Neg()
	case a.p == nil && b.p == nil:
		return Of(FloorDiv64(a.n, b.n))
	}
	if quotient, ok := divideExactly(a, b); ok {
		return quotient
	}
	if b.p == nil && b.n < 0 {
		return floorDiv(a.Neg(), b.Neg())
	}
	a, b = cancel(a, b)
	if b.p == nil {
		return divideByNumber(a, b.n)
	}
	if len(b.p.terms) > 1 {
		return division(a, b)
	}
	whole, rest := splitMultiples(a, b.p.terms[0])
	return whole.Add(division(rest, b))
}

// division returns a // b as a variable, without simplifying it.
func division(a, b Dim) Dim {
	switch {
	case a.Err() != nil, a.is(0):
		return a
	case b.Err() != nil:
		return b
	}
	depth := 1
	for _, inner := range b.appendDivisions(a.appendDivisions(nil)) {
		depth = max(depth, inner.depth+1)
	}
	if depth > maxDepth {
		return poison(ErrTooComplex)
	}
	v := &variable{numerator: a, divisor: b, depth: depth, order: -1}
	v.self = monomialDim(1, monomial{v})
	return v.self
}

// divideByNumber returns a // n for n > 0.
func divideByNumber(a Dim, n int64) Dim {
	if a.p == nil {
		return Of(FloorDiv64(a.n, n))
	}
	whole, rest := splitMultiples(fromSorted(a.varying()), term{coef: n})
	whole = whole.plus(FloorDiv64(a.constant(), n))
	remainder := Mod64(a.constant(), n)
	if rest.is(0) {
		return whole
	}
	// (2*T + 1)//4 is T//2: the 1 can never carry.
	if g := GCD64(contentOf(rest.terms()).coef, n); g > 1 {
		return whole.Add(divideByNumber(divideByTerm(rest, term{coef: g}).plus(remainder/g), n/g))
	}
	// (T//2 + 1)//3 is (T + 2)//6.
	if inner, k := rest.linear(); k == 1 && !inner.isName() && inner.divisor.p == nil {
		numerator := inner.numerator.Add(inner.divisor.Scale(remainder))
		return whole.Add(floorDiv(numerator, inner.divisor.Scale(n)))
	}
	return whole.Add(division(rest.plus(remainder), Of(n)))
}

// splitMultiples returns whole and rest such that a = whole*divisor + rest.
func splitMultiples(a Dim, divisor term) (whole, rest Dim) {
	var multiples, others []term
	for _, t := range a.terms() {
		if quotient, ok := t.over(divisor); ok {
			multiples = append(multiples, quotient)
		} else {
			others = append(others, t)
		}
	}
	return fromSorted(multiples), fromSorted(others)
}

// over returns t / divisor, if that is a term.
func (t term) over(divisor term) (term, bool) {
	if t.coef%divisor.coef != 0 || t.coef == math.MinInt64 && divisor.coef == -1 {
		return term{}, false
	}
	vars, ok := t.vars.over(divisor.vars)
	return term{t.coef / divisor.coef, vars}, ok
}

// divideByTerm divides a by a term that divides each of its terms.
func divideByTerm(a Dim, divisor term) Dim {
	if divisor.coef == 1 && len(divisor.vars) == 0 {
		return a
	}
	whole, rest := splitMultiples(a, divisor)
	if !rest.is(0) {
		return poison(ErrOverflow)
	}
	return whole
}

// divideExactly returns a / b, if that is a polynomial. b is not 0.
func divideExactly(a, b Dim) (Dim, bool) {
	if a.Err() != nil || b.Err() != nil {
		return Dim{}, false
	}
	divisor := b.terms()
	if len(divisor) == 1 {
		whole, rest := splitMultiples(a, divisor[0])
		return whole, rest.is(0)
	}
	var quotient []term
	for !a.is(0) {
		if a.Err() != nil || len(quotient) == maxTerms {
			return Dim{}, false
		}
		next, ok := a.terms()[0].over(divisor[0])
		if !ok {
			return Dim{}, false
		}
		quotient = append(quotient, next)
		a = a.Sub(b.Mul(next.dim()))
	}
	return fromSorted(quotient), true
}

// cancel removes the common factors of a and b, neither of which is 0.
func cancel(a, b Dim) (Dim, Dim) {
	common := contentOf(slices.Concat(a.terms(), b.terms()))
	a, b = divideByTerm(a, common), divideByTerm(b, common)
	if len(b.terms()) < 2 {
		return a, b
	}
	for _, sum := range factorize(b).sums {
		top, dividesTop := divideExactly(a, sum)
		bottom, dividesBottom := divideExactly(b, sum)
		if dividesTop && dividesBottom {
			a, b = top, bottom
		}
	}
	if b.p == nil && b.n < 0 {
		return a.Neg(), b.Neg()
	}
	return a, b
}

// contentOf returns the greatest positive term that divides all of terms.
func contentOf(terms []term) term {
	content := term{vars: terms[len(terms)-1].vars}
	for i, t := range terms {
		content.coef = GCD64(content.coef, t.coef)
		if i < len(terms)-1 {
			content.vars = content.vars.common(t.vars)
		}
	}
	return content
}

// A factorization is a term times some sums.
type factorization struct {
	term
	sums []Dim // each starts with a positive term and has no content
}

// factorize splits d, which is neither 0 nor an error, into factors. It finds
// those of products of sizes, such as B*(T - 1)*(C + 2), not all that exist.
func factorize(d Dim) factorization {
	terms := d.terms()
	if len(terms) == 1 {
		return factorization{term: terms[0]}
	}
	content := contentOf(terms)
	if terms[0].coef < 0 {
		content.coef = -content.coef
	}
	sum := divideByTerm(d, content)
	if sum.Err() != nil {
		return factorization{term{coef: 1}, []Dim{d}}
	}
	return factorization{content, appendFactors(nil, sum)}
}

// appendFactors appends the factors of a sum that has no content.
func appendFactors(factors []Dim, sum Dim) []Dim {
	for _, candidate := range likelyFactors(sum) {
		if quotient, ok := divideExactly(sum, candidate); ok && len(quotient.terms()) > 1 {
			return appendFactors(append(factors, candidate), quotient)
		}
	}
	return append(factors, sum)
}

// likelyFactors uses that a factor without some variable also divides what
// multiplies that variable. In a sum of one variable v, a factor is v - root.
func likelyFactors(sum Dim) []Dim {
	terms := sum.terms()
	if len(terms) < 3 || len(terms[0].vars) < 2 {
		return nil
	}
	v := slices.MinFunc(terms[0].vars, func(a, b *variable) int { return occurrences(terms, a) - occurrences(terms, b) })
	isOther := func(w *variable) bool { return !sameVariable(v, w) }
	if slices.ContainsFunc(terms, func(t term) bool { return slices.ContainsFunc(t.vars, isOther) }) {
		cofactor, _ := splitMultiples(sum, term{1, monomial{v}})
		return factorize(cofactor).sums
	}
	const largestRoot = 32
	var candidates []Dim
	for root := int64(1); root <= largestRoot; root++ {
		if sum.constant()%root == 0 {
			candidates = append(candidates, v.self.plus(-root), v.self.plus(root))
		}
	}
	return candidates
}

func occurrences(terms []term, v *variable) int {
	count := 0
	for _, t := range terms {
		if t.vars.has(v) {
			count++
		}
	}
	return count
}

// factors lists the variables and the sums of f.
func (f factorization) factors() []Dim {
	all := make([]Dim, 0, len(f.vars)+len(f.sums))
	for _, v := range f.vars {
		all = append(all, v.self)
	}
	return append(all, f.sums...)
}
