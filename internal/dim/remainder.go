package dim

import "slices"

// There is no variable for a % b: it is the polynomial a - b*(a//b), so that
// arithmetic sees through it. This file finds it again, for people to read.

// remainder returns what the division v leaves over.
func (v *variable) remainder() Dim { return v.numerator.Sub(v.divisor.Mul(v.self)) }

// remainderForm returns the division v, and k and c, such that d is
// k*(v.numerator % v.divisor) + c with k = ±1. If there is none, v is nil.
func (d Dim) remainderForm() (v *variable, k, c int64) {
	if len(d.varying()) < 2 && !d.anyVariable(func(v *variable) bool { return !v.isName() && v.numerator.p == nil }) {
		return nil, 0, 0
	}
	divisions := d.appendDivisions(nil)
	if nested := nestedDivision(d); nested != nil {
		divisions = append(divisions, nested)
	}
	for _, candidate := range divisions {
		for _, sign := range [...]int64{1, -1} {
			if rest, ok := addScaled(d, candidate.remainder(), -sign).Int(); ok {
				return candidate, sign, rest
			}
		}
	}
	return nil, 0, 0
}

// nestedDivision returns (T//2)//3 if d is made of T//2 and 3*(T//6), as
// (T//2) % 3 is. That is no normal form, so it serves only to describe d.
func nestedDivision(d Dim) *variable {
	terms := d.varying()
	if len(terms) != 2 || len(terms[0].vars) != 1 {
		return nil
	}
	inner, outer := terms[0].vars[0], terms[1].vars[0]
	if inner.divisor.n > outer.divisor.n {
		inner, outer = outer, inner
	}
	if inner.divisor.n <= 0 || outer.divisor.n%inner.divisor.n != 0 {
		return nil
	}
	numerator := inner.self.plus(outer.numerator.constant() / inner.divisor.n)
	divisor := Of(outer.divisor.n / inner.divisor.n)
	return &variable{numerator: numerator, divisor: divisor, self: numerator.FloorDiv(divisor), depth: inner.depth + 1}
}

// isExact reports whether v is known to be a division with nothing left over.
func (s *state) isExact(v *variable) bool {
	return !v.isName() && len(s.given) > 0 && s.span(v.divisor).lo > 0 && s.truth(literal{equal, v.remainder()}) == Yes
}

// restore multiplies out each exact division that stands beside its divisor.
func (s *state) restore(d Dim) Dim {
	if !d.anyVariable(s.isExact) {
		return d
	}
	for _, v := range slices.Backward(d.appendDivisions(nil)) {
		cofactor, rest := splitMultiples(d, term{1, monomial{v}})
		if times, ok := divideExactly(cofactor, v.divisor); ok && !times.is(0) && s.isExact(v) {
			d = rest.Add(times.Mul(v.numerator))
		}
	}
	return d.mapVariables(func(v *variable) Dim {
		return s.redivide(v, s.restore(v.numerator), s.restore(v.divisor))
	})
}

// A scaledRemainder is some multiple of what a division leaves over.
type scaledRemainder struct {
	times Dim
	of    *variable
}

// sumOfRemainders writes ±p as a sum of parts that are never negative, so that p
// is 0 only if each is: H*W == P*P*(H//P)*(W//P) needs P to divide H and W.
// It returns nil if p is no such sum.
func (s *state) sumOfRemainders(p Dim) []scaledRemainder {
	var parts []scaledRemainder
	var all interval
	for _, v := range slices.Backward(p.appendDivisions(nil)) {
		cofactor, rest := splitMultiples(p, term{1, monomial{v}})
		if times, ok := divideExactly(cofactor, v.divisor); ok && !times.is(0) && s.span(v.divisor).lo > 0 {
			values := s.span(times)
			all = interval{min(all.lo, values.lo), max(all.hi, values.hi)}
			parts = append(parts, scaledRemainder{times, v})
			p = rest.Add(times.Mul(v.numerator))
		}
	}
	if !p.is(0) || all.lo < 0 && all.hi > 0 {
		return nil
	}
	slices.Reverse(parts)
	return parts
}
