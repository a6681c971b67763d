package poly

import "slices"

// addScaled returns a + k*b.
func addScaled(a, b Expr, k int64) Expr {
	switch {
	case a.Err() != nil, Is(b, 0):
		return a
	case b.Err() != nil, Is(a, 0) && k == 1:
		return b
	}
	left, right := a.Terms(), b.Terms()
	terms := append(make([]Term, 0, len(left)+len(right)), left...)
	for _, t := range right {
		coef, ok := Mul64(t.Coef, k)
		if !ok {
			return Invalid(ErrOverflow)
		}
		terms = append(terms, Term{coef, t.Vars})
	}
	return sumOf(terms)
}

func multiply(a, b Expr) Expr {
	switch {
	case a.Err() != nil, Is(b, 1):
		return a
	case b.Err() != nil, Is(a, 1):
		return b
	case a.IsNumber() && b.IsNumber():
		if n, ok := Mul64(a.N, b.N); ok {
			return Of(n)
		}
		return Invalid(ErrOverflow)
	}
	left, right := a.Terms(), b.Terms()
	if len(left) == 1 && len(right) == 1 {
		if len(left[0].Vars) < len(right[0].Vars) {
			a, b = b, a
		}
		return a.Poly.multiplyCached(b)
	}
	terms := make([]Term, 0, len(left)*len(right))
	for _, s := range left {
		for _, t := range right {
			next, err := multiplyTerms(s, t)
			if err != nil {
				return Invalid(err)
			}
			terms = append(terms, next)
		}
	}
	return sumOf(terms)
}

// A cachedProduct is an entry in the list of a term's earlier multiplications.
type cachedProduct struct {
	factor, result Expr
	next           *cachedProduct
}

// multiplyCached multiplies two single terms. Every case of an exploration computes nearly the same strides, so a
// term caches its first few products.
func (p *polynomial) multiplyCached(factor Expr) Expr {
	const maxProducts = 16
	first, count := p.products.Load(), 0
	for known := first; known != nil; known, count = known.next, count+1 {
		if known.factor.Poly == factor.Poly && known.factor.N == factor.N {
			return known.result
		}
	}
	t, err := multiplyTerms(p.terms[0], factor.Terms()[0])
	if err != nil {
		return Invalid(err)
	}
	result := t.Vars.Scale(t.Coef)
	if count < maxProducts {
		p.products.Store(&cachedProduct{factor, result, first})
	}
	return result
}

func multiplyTerms(a, b Term) (Term, error) {
	coef, ok := Mul64(a.Coef, b.Coef)
	switch {
	case !ok:
		return Term{}, ErrOverflow
	case len(a.Vars)+len(b.Vars) > maxDegree:
		return Term{}, ErrTooComplex
	case len(a.Vars) == 0:
		return Term{coef, b.Vars}, nil
	case len(b.Vars) == 0:
		return Term{coef, a.Vars}, nil
	}
	vars := slices.Concat(a.Vars, b.Vars)
	slices.SortStableFunc(vars, CompareVariables)
	return Term{coef, vars}, nil
}

// sumOf adds up terms, reusing their storage.
func sumOf(terms []Term) Expr {
	slices.SortFunc(terms, func(a, b Term) int { return compareMonomials(a.Vars, b.Vars) })
	sum := terms[:0]
	for _, t := range terms {
		last := len(sum) - 1
		if last < 0 || !sum[last].Vars.Equal(t.Vars) {
			sum = append(sum, t)
			continue
		}
		coef, ok := add64(sum[last].Coef, t.Coef)
		if !ok {
			return Invalid(ErrOverflow)
		}
		sum[last].Coef = coef
	}
	return fromSorted(slices.DeleteFunc(sum, func(t Term) bool { return t.Coef == 0 }))
}
