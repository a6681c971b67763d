package dim

import "slices"

// anyVariable reports whether some variable of d passes the test, those inside
// floor divisions included.
func (d Dim) anyVariable(test func(*variable) bool) bool {
	for _, t := range d.varying() {
		for _, v := range t.vars {
			if test(v) || !v.isName() && (v.numerator.anyVariable(test) || v.divisor.anyVariable(test)) {
				return true
			}
		}
	}
	return false
}

func (d Dim) mentions(v *variable) bool {
	return d.anyVariable(func(w *variable) bool { return sameVariable(v, w) })
}

// appendVariables adds the variables of d that pass the test to a sorted set.
func (d Dim) appendVariables(set []*variable, test func(*variable) bool) []*variable {
	d.anyVariable(func(v *variable) bool {
		if test(v) {
			if i, found := slices.BinarySearchFunc(set, v, compareVariables); !found {
				set = slices.Insert(set, i, v)
			}
		}
		return false
	})
	return set
}

func (d Dim) appendNames(set []*variable) []*variable {
	return d.appendVariables(set, (*variable).isName)
}

func (d Dim) appendDivisions(set []*variable) []*variable {
	return d.appendVariables(set, isDivision)
}

func isDivision(v *variable) bool { return !v.isName() }

func nameStrings(names []*variable) []string {
	var list []string
	for _, v := range names {
		list = append(list, v.name)
	}
	return list
}

// A valuation gives names their numbers.
type valuation func(name *variable) (int64, bool)

// evaluate reports false if a name has no number or the value overflows. It reads a divisor
// of 0 as 1, so that a condition has a value at every size, in whatever order its parts stand.
func (d Dim) evaluate(at valuation) (int64, bool) {
	sum := d.constant()
	for _, t := range d.varying() {
		product := t.coef
		for _, v := range t.vars {
			value, known := v.evaluate(at)
			var fits bool
			if product, fits = mul64(product, value); !known || !fits {
				return 0, false
			}
		}
		var fits bool
		if sum, fits = add64(sum, product); !fits {
			return 0, false
		}
	}
	return sum, d.Err() == nil
}

func (v *variable) evaluate(at valuation) (int64, bool) {
	if v.isName() {
		return at(v)
	}
	numerator, numeratorKnown := v.numerator.evaluate(at)
	divisor, divisorKnown := v.divisor.evaluate(at)
	if !numeratorKnown || !divisorKnown {
		return 0, false
	}
	if divisor == 0 {
		return numerator, true
	}
	return Of(numerator).FloorDiv(Of(divisor)).Int()
}

// mapVariables replaces each variable of d, but not those inside divisions.
func (d Dim) mapVariables(replacement func(*variable) Dim) Dim {
	terms := d.terms()
	var mapped []term // nil while every term is as it was
	for i, t := range terms {
		result, changed := t.mapVariables(replacement)
		if result.Err() != nil {
			return result
		}
		if changed && mapped == nil {
			mapped = append(make([]term, 0, len(terms)), terms[:i]...)
		}
		if changed {
			mapped = append(mapped, result.terms()...)
		} else if mapped != nil {
			mapped = append(mapped, t)
		}
	}
	if mapped == nil {
		return d
	}
	return sumOf(mapped)
}

func (t term) mapVariables(replacement func(*variable) Dim) (result Dim, changed bool) {
	var buffer [16]*variable
	kept, factor := buffer[:0], Of(t.coef)
	for _, v := range t.vars {
		if value := replacement(v); value.p == v.self.p {
			kept = append(kept, v)
		} else {
			factor = factor.Mul(value)
		}
	}
	if len(kept) == len(t.vars) {
		return Dim{}, false
	}
	if n, ok := factor.Int(); ok {
		return monomialDim(n, slices.Clone(kept)), true
	}
	return factor.Mul(monomialDim(1, slices.Clone(kept))), true
}

// weight measures how much there is to read in d.
func (d Dim) weight() int {
	weight := 0
	for _, t := range d.varying() {
		for _, v := range t.vars {
			weight += 1 + v.numerator.weight() + v.divisor.weight()
		}
	}
	return weight
}
