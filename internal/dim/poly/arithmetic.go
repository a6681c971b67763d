package poly

import "slices"

func add(a, b Expr) Expr {
	if sum, ok := add64(a.N, b.N); ok && a.IsNumber() && b.IsNumber() {
		return Of(sum)
	}
	return addScaled(a, b, 1)
}

func subtract(a, b Expr) Expr {
	if difference := a.N - b.N; a.IsNumber() && b.IsNumber() && (difference < a.N) == (b.N > 0) {
		return Of(difference)
	}
	return addScaled(a, b, -1)
}

// addScaled returns a + k*b.
func addScaled(a, b Expr, k int64) Expr {
	switch {
	case a.Err() != nil, Is(b, 0):
		return a
	case b.Err() != nil, Is(a, 0) && k == 1:
		return b
	}
	left, right := a.Terms(), b.Terms()
	terms := make([]Term, 0, len(left)+len(right))
	for _, t := range right {
		for len(left) > 0 && compareMonomials(left[0].Vars, t.Vars) < 0 {
			terms, left = append(terms, left[0]), left[1:]
		}
		coef, ok := Mul64(t.Coef, k)
		if ok && len(left) > 0 && left[0].Vars.Equal(t.Vars) {
			coef, ok = add64(coef, left[0].Coef)
			left = left[1:]
		}
		if !ok {
			return Invalid(ErrOverflow)
		} else if coef != 0 {
			terms = append(terms, Term{coef, t.Vars})
		}
	}
	return fromSorted(append(terms, left...))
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
	if len(left) == 1 || len(right) == 1 {
		return fromSorted(terms)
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
	vars, left := make(Monomial, 0, len(a.Vars)+len(b.Vars)), a.Vars
	for _, v := range b.Vars {
		for len(left) > 0 && CompareVariables(left[0], v) <= 0 {
			vars, left = append(vars, left[0]), left[1:]
		}
		vars = append(vars, v)
	}
	return Term{coef, append(vars, left...)}, nil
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
