package poly

import (
	"slices"

	"github.com/tlayout/tlayout/internal/each"
)

// ContainsFunc reports whether some variable of d passes the test, including those inside divisions.
func (d Expr) ContainsFunc(test func(*Variable) bool) bool {
	for _, t := range d.VariableTerms() {
		for _, v := range t.Vars {
			if test(v) || v.IsDivision() && (v.Numerator.ContainsFunc(test) || v.Divisor.ContainsFunc(test)) {
				return true
			}
		}
	}
	return false
}

// Contains reports whether v occurs anywhere in d.
func (d Expr) Contains(v *Variable) bool { return d.ContainsFunc(v.Equal) }

// AddNames adds the names in d to a sorted set.
func AddNames(set []*Variable, d Expr) []*Variable { return addVariables(set, d, (*Variable).IsName) }

// AddDivisions adds the divisions in d to a sorted set, in which inner divisions come before outer ones.
func AddDivisions(set []*Variable, d Expr) []*Variable {
	return addVariables(set, d, (*Variable).IsDivision)
}

func addVariables(set []*Variable, d Expr, test func(*Variable) bool) []*Variable {
	d.ContainsFunc(func(v *Variable) bool {
		if test(v) {
			if i, found := slices.BinarySearchFunc(set, v, CompareVariables); !found {
				set = slices.Insert(set, i, v)
			}
		}
		return false
	})
	return set
}

// Names lists the names in d, in the order of their declaration.
func (d Expr) Names() []string { return NamesOf(AddNames(nil, d)) }

// NamesOf returns the name of each variable.
func NamesOf(variables []*Variable) []string {
	return each.Map(variables, func(v *Variable) string { return v.Name })
}

// NameIndices returns the Index of the first and of the last name in d, or -1 if it has none.
func NameIndices(d Expr) (first, last int) {
	if names := AddNames(nil, d); len(names) > 0 {
		return names[0].Index, names[len(names)-1].Index
	}
	return -1, -1
}

// Complexity counts the occurrences of variables in d, as a measure of how long it is to read.
func (d Expr) Complexity() (count int) {
	for _, t := range d.VariableTerms() {
		for _, v := range t.Vars {
			count += 1 + v.inside
		}
	}
	return count
}

// Evaluate returns the value of d at the given sizes, or false if a name has no size or the value overflows.
// A divisor of 0 counts as 1, so that a condition has a value at every size, whatever the order of its parts.
func Evaluate(d Expr, size func(name *Variable) (int64, bool)) (int64, bool) {
	return sumTerms(d, func(v *Variable) (int64, bool) { return v.evaluate(size) })
}

// sumTerms is Evaluate with a value for each variable, divisions included.
func sumTerms(d Expr, valueOf func(*Variable) (int64, bool)) (int64, bool) {
	sum := d.Constant()
	for _, t := range d.VariableTerms() {
		product, fits := t.Coef, true
		for _, v := range t.Vars {
			value, known := valueOf(v)
			if product, fits = Mul64(product, value); !known || !fits {
				return 0, false
			}
		}
		if sum, fits = add64(sum, product); !fits {
			return 0, false
		}
	}
	return sum, d.Err() == nil
}

func (v *Variable) evaluate(size func(*Variable) (int64, bool)) (int64, bool) {
	if v.IsName() {
		return size(v)
	}
	numerator, numeratorKnown := Evaluate(v.Numerator, size)
	divisor, divisorKnown := Evaluate(v.Divisor, size)
	if known := numeratorKnown && divisorKnown; !known || divisor == 0 {
		return numerator, known
	}
	return Of(numerator).FloorDiv(Of(divisor)).Int()
}

// MapVariables replaces each variable of d. It does not look inside divisions.
func MapVariables(d Expr, replacement func(*Variable) Expr) Expr {
	terms := d.Terms()
	var mapped []Term // nil until a term changes
	for i, t := range terms {
		result, changed := t.mapVariables(replacement)
		if result.Err() != nil {
			return result
		}
		if changed && mapped == nil {
			mapped = append(make([]Term, 0, len(terms)), terms[:i]...)
		}
		if changed {
			mapped = append(mapped, result.Terms()...)
		} else if mapped != nil {
			mapped = append(mapped, t)
		}
	}
	if mapped == nil {
		return d
	}
	return sumOf(mapped)
}

func (t Term) mapVariables(replacement func(*Variable) Expr) (result Expr, changed bool) {
	kept, factor := make(Monomial, 0, 16), Of(t.Coef)
	for _, v := range t.Vars {
		if value := replacement(v); value.Poly == v.Expr.Poly {
			kept = append(kept, v)
		} else {
			factor = factor.Mul(value)
		}
	}
	if len(kept) == len(t.Vars) {
		return Expr{}, false
	}
	if n, ok := factor.Int(); ok {
		return slices.Clone(kept).Scale(n), true
	}
	return factor.Mul(slices.Clone(kept).Scale(1)), true
}
