package poly

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync/atomic"
)

// A Variable is a named size, or a floor division that does not simplify.
type Variable struct {
	Name     string // empty for a division
	Index    int    // of a name: its position in the order of declaration
	Min, Max int64  // of a name: the sizes that it may take

	Numerator, Divisor Expr
	depth              int    // 0 for a name; for a division, 1 more than the deepest variable in it
	inside             int    // the Complexity of the numerator and the divisor
	hash               uint64 // the same for equal variables
	remainder          atomic.Pointer[Expr]

	Expr Expr // the variable alone
}

// NewName returns a named size that ranges from lo to hi.
func NewName(name string, index int, lo, hi int64) *Variable {
	v := &Variable{Name: name, Index: index, Min: lo, Max: hi, hash: uint64(index + 1)}
	v.Expr = Monomial{v}.Scale(1)
	return v
}

// IsName reports whether v is a named size.
func (v *Variable) IsName() bool { return v.depth == 0 }

// IsDivision reports whether v is a floor division.
func (v *Variable) IsDivision() bool { return v.depth > 0 }

// Equal reports whether v and w are the same name or the same division.
func (v *Variable) Equal(w *Variable) bool {
	return v == w || v.hash == w.hash && CompareVariables(v, w) == 0
}

// CompareVariables puts names before divisions, in the order of their declaration.
func CompareVariables(a, b *Variable) int {
	switch {
	case a == b:
		return 0
	case a.depth != b.depth:
		return a.depth - b.depth
	case a.Index != b.Index:
		return a.Index - b.Index
	case a.IsName():
		return cmp.Compare(a.Name, b.Name)
	}
	if order := Compare(a.Numerator, b.Numerator); order != 0 {
		return order
	}
	return Compare(a.Divisor, b.Divisor)
}

// A Monomial is a sorted product of variables. A power repeats its variable.
type Monomial []*Variable

// compareMonomials puts higher degrees first. Multiplication keeps this order, which long division relies on.
func compareMonomials(a, b Monomial) int {
	if len(a) != len(b) {
		return len(b) - len(a)
	}
	return slices.CompareFunc(a, b, CompareVariables)
}

// Equal reports whether m and other are the same product.
func (m Monomial) Equal(other Monomial) bool { return slices.EqualFunc(m, other, (*Variable).Equal) }

func (m Monomial) contains(v *Variable) bool { return slices.ContainsFunc(m, v.Equal) }

// Divide returns m / divisor, if that is a monomial.
func (m Monomial) Divide(divisor Monomial) (Monomial, bool) {
	if len(divisor) == 0 {
		return m, true
	}
	if len(divisor) > len(m) || slices.ContainsFunc(divisor, func(v *Variable) bool { return !m.contains(v) }) {
		return nil, false
	}
	quotient := make(Monomial, 0, len(m)-len(divisor))
	for _, v := range m {
		if len(divisor) > 0 && v.Equal(divisor[0]) {
			divisor = divisor[1:]
		} else {
			quotient = append(quotient, v)
		}
	}
	return quotient, len(divisor) == 0
}

// gcd returns the greatest monomial that divides both m and other.
func (m Monomial) gcd(other Monomial) (shared Monomial) {
	for _, v := range m {
		if i := slices.IndexFunc(other, v.Equal); i >= 0 {
			shared, other = append(shared, v), other[i+1:]
		}
	}
	return shared
}

// Scale returns coef * m.
func (m Monomial) Scale(coef int64) Expr {
	if coef == 0 || len(m) == 0 {
		return Of(coef)
	}
	// Nearly every size and stride is one term, so the polynomial and its term share one allocation.
	block := &struct {
		polynomial
		only [1]Term
	}{only: [1]Term{{coef, m}}}
	block.terms = block.only[:]
	return Expr{Poly: &block.polynomial}
}

// A Term is a coefficient times a monomial.
type Term struct {
	Coef int64
	Vars Monomial
}

func (t Term) equal(other Term) bool { return t.Coef == other.Coef && t.Vars.Equal(other.Vars) }

// A polynomial is a sum that has variables, or else an error. It is in normal form, so that equal polynomials have
// equal terms: they are sorted, no two have the same monomial, and none is zero.
type polynomial struct {
	terms    []Term
	err      error
	products atomic.Pointer[cachedProduct]
	factors  atomic.Pointer[factorization]
}

// fromSorted returns the sum of terms that are already in normal form.
func fromSorted(terms []Term) Expr {
	switch {
	case len(terms) == 0:
		return Expr{}
	case len(terms[0].Vars) == 0:
		return Of(terms[0].Coef)
	case len(terms) > maxTerms || len(terms[0].Vars) > maxDegree:
		return Invalid(ErrTooComplex)
	}
	return Expr{Poly: &polynomial{terms: terms}}
}

// Terms returns the terms of d, highest degree first. Zero and errors have none.
func (d Expr) Terms() []Term {
	switch {
	case d.Poly != nil:
		return d.Poly.terms
	case d.N == 0:
		return nil
	}
	return []Term{{Coef: d.N}}
}

// Constant returns the constant term of d.
func (d Expr) Constant() int64 {
	if d.Poly == nil {
		return d.N
	}
	if terms := d.Poly.terms; len(terms) > 0 && len(terms[len(terms)-1].Vars) == 0 {
		return terms[len(terms)-1].Coef
	}
	return 0
}

// VariableTerms returns the terms of d other than the constant.
func (d Expr) VariableTerms() []Term {
	if d.Poly == nil {
		return nil
	}
	terms := d.Poly.terms
	if last := len(terms) - 1; last >= 0 && len(terms[last].Vars) == 0 {
		return terms[:last]
	}
	return terms
}

// Linear returns v and k if d is k*v plus a number. Otherwise v is nil.
func (d Expr) Linear() (v *Variable, k int64) {
	if terms := d.VariableTerms(); len(terms) == 1 && len(terms[0].Vars) == 1 {
		return terms[0].Vars[0], terms[0].Coef
	}
	return nil, 0
}

// RelativeSign returns 1 if a and b have the same variable terms, -1 if they have opposite ones, and otherwise 0.
func RelativeSign(a, b Expr) int64 {
	left, right := a.VariableTerms(), b.VariableTerms()
	if len(left) != len(right) || len(left) == 0 {
		return 0
	}
	sign := int64(1)
	if left[0].Coef != right[0].Coef {
		sign = -1
	}
	for i, t := range left {
		if coef, ok := Mul64(right[i].Coef, sign); !ok || coef != t.Coef || !t.Vars.Equal(right[i].Vars) {
			return 0
		}
	}
	return sign
}

// Compare is a total order on expressions, for sorting. It says nothing about their values.
func Compare(a, b Expr) int {
	if a.Poly == b.Poly && a.N == b.N {
		return 0
	}
	left, right := a.Terms(), b.Terms()
	for i := range min(len(left), len(right)) {
		if order := cmp.Or(compareMonomials(left[i].Vars, right[i].Vars), cmp.Compare(left[i].Coef, right[i].Coef)); order != 0 {
			return order
		}
	}
	return len(left) - len(right)
}

// AppendKey appends bytes that identify d, for use as a map key.
func AppendKey(key []byte, d Expr) []byte {
	key = binary.AppendVarint(key, int64(len(d.Terms())))
	for _, t := range d.Terms() {
		key = append(binary.AppendVarint(key, t.Coef), byte(len(t.Vars)))
		for _, v := range t.Vars {
			key = binary.AppendVarint(key, int64(v.Index))
			if v.IsName() {
				key = append(append(key, v.Name...), 0)
			} else {
				key = AppendKey(AppendKey(key, v.Numerator), v.Divisor)
			}
		}
	}
	return key
}
