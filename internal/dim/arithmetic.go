package dim

// addScaled returns a + k*b.
func addScaled(a, b Dim, k int64) Dim {
	switch {
	case a.Err() != nil, b.is(0):
		return a
	case b.Err() != nil, a.is(0) && k == 1:
		return b
	}
	left, right := a.terms(), b.terms()
	terms := append(make([]term, 0, len(left)+len(right)), left...)
	for _, t := range right {
		coef, ok := mul64(t.coef, k)
		if !ok {
			return poison(ErrOverflow)
		}
		terms = append(terms, term{coef, t.vars})
	}
	return sumOf(terms)
}

func multiply(a, b Dim) Dim {
	switch {
	case a.Err() != nil, b.is(1):
		return a
	case b.Err() != nil, a.is(1):
		return b
	}
	if a.p == nil && b.p == nil {
		if n, ok := mul64(a.n, b.n); ok {
			return Of(n)
		}
		return poison(ErrOverflow)
	}
	left, right := a.terms(), b.terms()
	if len(left) == 1 && len(right) == 1 {
		if len(left[0].vars) < len(right[0].vars) {
			return b.p.times(a)
		}
		return a.p.times(b)
	}
	terms := make([]term, 0, len(left)*len(right))
	for _, s := range left {
		for _, t := range right {
			next, err := multiplyTerms(s, t)
			if err != nil {
				return poison(err)
			}
			terms = append(terms, next)
		}
	}
	return sumOf(terms)
}

// A product is an entry in a list of multiplications already done.
type product struct {
	factor, result Dim
	next           *product
}

// times multiplies two single terms. Each run of an exploration works out much
// the same strides, so a term remembers its first few products.
func (p *poly) times(factor Dim) Dim {
	const maxProducts = 16
	first, count := p.products.Load(), 0
	for known := first; known != nil; known, count = known.next, count+1 {
		if known.factor.p == factor.p && known.factor.n == factor.n {
			return known.result
		}
	}
	t, err := multiplyTerms(p.terms[0], factor.terms()[0])
	if err != nil {
		return poison(err)
	}
	result := t.dim()
	if count < maxProducts {
		p.products.Store(&product{factor, result, first})
	}
	return result
}

func multiplyTerms(a, b term) (term, error) {
	coef, ok := mul64(a.coef, b.coef)
	degree := len(a.vars) + len(b.vars)
	switch {
	case !ok:
		return term{}, ErrOverflow
	case degree > maxDegree:
		return term{}, ErrTooComplex
	case len(a.vars) == 0:
		return term{coef, b.vars}, nil
	case len(b.vars) == 0:
		return term{coef, a.vars}, nil
	}
	return term{coef, make(monomial, 0, degree).appendProduct(a.vars, b.vars)}, nil
}
