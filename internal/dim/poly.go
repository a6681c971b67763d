package dim

import (
	"cmp"
	"slices"
	"sync/atomic"
)

// A variable is what polynomials are made of: a name, or a floor division
// that does not simplify.
type variable struct {
	name   string   // empty for a floor division
	order  int      // of a name: how many were declared before it
	limits interval // of a name: the sizes that it may take

	numerator, divisor Dim
	depth              int // 0 for a name, and one more for each division around it

	self Dim // the variable alone, as an expression
}

func newName(name string, order int, limits interval) *variable {
	v := &variable{name: name, order: order, limits: limits}
	v.self = monomialDim(1, monomial{v})
	return v
}

func (v *variable) isName() bool { return v.depth == 0 }

// compareVariables puts names first, in the order of their declaration.
func compareVariables(a, b *variable) int {
	switch {
	case a == b:
		return 0
	case a.depth != b.depth:
		return a.depth - b.depth
	case a.order != b.order:
		return a.order - b.order
	case a.isName():
		return cmp.Compare(a.name, b.name)
	}
	if c := compareDims(a.numerator, b.numerator); c != 0 {
		return c
	}
	return compareDims(a.divisor, b.divisor)
}

func sameVariable(a, b *variable) bool {
	return a == b || a.order == b.order && compareVariables(a, b) == 0
}

// A monomial is a sorted product of variables, each repeated for its power.
type monomial []*variable

// compareMonomials puts higher degrees first. Multiplication keeps this order,
// which exact division relies on.
func compareMonomials(a, b monomial) int {
	if len(a) != len(b) {
		return len(b) - len(a)
	}
	return slices.CompareFunc(a, b, compareVariables)
}

func (m monomial) has(v *variable) bool {
	return slices.ContainsFunc(m, func(w *variable) bool { return sameVariable(v, w) })
}

// appendProduct appends a * b to m.
func (m monomial) appendProduct(a, b monomial) monomial {
	for len(a) > 0 && len(b) > 0 {
		if compareVariables(a[0], b[0]) <= 0 {
			m, a = append(m, a[0]), a[1:]
		} else {
			m, b = append(m, b[0]), b[1:]
		}
	}
	return append(append(m, a...), b...)
}

// over returns m / divisor, if that is a monomial.
func (m monomial) over(divisor monomial) (monomial, bool) {
	if len(divisor) == 0 {
		return m, true
	}
	if len(divisor) > len(m) || !m.has(divisor[0]) {
		return nil, false
	}
	quotient := make(monomial, 0, len(m)-len(divisor))
	for _, v := range m {
		if len(divisor) > 0 && sameVariable(v, divisor[0]) {
			divisor = divisor[1:]
		} else {
			quotient = append(quotient, v)
		}
	}
	return quotient, len(divisor) == 0
}

// common returns the greatest monomial that divides both m and other.
func (m monomial) common(other monomial) monomial {
	var shared monomial
	for len(m) > 0 && len(other) > 0 {
		c := compareVariables(m[0], other[0])
		if c == 0 {
			shared = append(shared, m[0])
		}
		if c <= 0 {
			m = m[1:]
		}
		if c >= 0 {
			other = other[1:]
		}
	}
	return shared
}

type term struct {
	coef int64
	vars monomial
}

func (t term) dim() Dim { return monomialDim(t.coef, t.vars) }

// A poly is a sum of terms that is not a number, or else an error. Its terms
// are sorted and distinct, and none is zero, so equal polys look the same.
type poly struct {
	terms []term
	err   error

	products atomic.Pointer[product] // some that it has been a factor of
}

// terms returns the terms of d, of which 0 and an error have none.
func (d Dim) terms() []term {
	switch {
	case d.p != nil:
		return d.p.terms
	case d.n == 0:
		return nil
	}
	return []term{{coef: d.n}}
}

// constant returns the term of d that has no variables.
func (d Dim) constant() int64 {
	terms := d.terms()
	if n := len(terms); n > 0 && len(terms[n-1].vars) == 0 {
		return terms[n-1].coef
	}
	return 0
}

// varying returns the terms of d that have variables.
func (d Dim) varying() []term {
	if d.p == nil {
		return nil
	}
	if d.constant() != 0 {
		return d.p.terms[:len(d.p.terms)-1]
	}
	return d.p.terms
}

// linear returns v and k if d is k*v plus a number, and otherwise nil.
func (d Dim) linear() (v *variable, k int64) {
	if terms := d.varying(); len(terms) == 1 && len(terms[0].vars) == 1 {
		return terms[0].vars[0], terms[0].coef
	}
	return nil, 0
}

func monomialDim(coef int64, vars monomial) Dim {
	if coef == 0 || len(vars) == 0 {
		return Of(coef)
	}
	// Nearly every size and stride is one term, so this takes one allocation.
	block := &struct {
		poly
		only [1]term
	}{only: [1]term{{coef, vars}}}
	block.terms = block.only[:]
	return Dim{p: &block.poly}
}

// fromSorted returns the sum of terms that already meet the rules of a poly.
func fromSorted(terms []term) Dim {
	switch {
	case len(terms) == 0:
		return Dim{}
	case len(terms[0].vars) == 0:
		return Of(terms[0].coef)
	case len(terms) > maxTerms || len(terms[0].vars) > maxDegree:
		return poison(ErrTooComplex)
	}
	return Dim{p: &poly{terms: terms}}
}

// sumOf adds up terms, reusing their storage.
func sumOf(terms []term) Dim {
	slices.SortFunc(terms, func(a, b term) int { return compareMonomials(a.vars, b.vars) })
	sum := terms[:0]
	for _, t := range terms {
		last := len(sum) - 1
		if last < 0 || compareMonomials(sum[last].vars, t.vars) != 0 {
			sum = append(sum, t)
			continue
		}
		coef, ok := add64(sum[last].coef, t.coef)
		if !ok {
			return poison(ErrOverflow)
		}
		sum[last].coef = coef
	}
	return fromSorted(slices.DeleteFunc(sum, func(t term) bool { return t.coef == 0 }))
}

func samePoly(a, b *poly) bool {
	if a.err != nil || b.err != nil {
		return false
	}
	return a == b || sameTerms(a.terms, b.terms)
}

func sameTerms(a, b []term) bool {
	return slices.EqualFunc(a, b, func(s, t term) bool {
		return s.coef == t.coef && slices.EqualFunc(s.vars, t.vars, sameVariable)
	})
}

// compareDims is an arbitrary total order on expressions.
func compareDims(a, b Dim) int {
	return slices.CompareFunc(a.terms(), b.terms(), func(s, t term) int {
		return cmp.Or(compareMonomials(s.vars, t.vars), cmp.Compare(s.coef, t.coef))
	})
}
