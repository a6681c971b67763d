package dim

// Multiples returns the part of d // divisor that needs no floor division, such as T of (T*C + 2) // C. Names that
// e's answers have fixed are put in first. The divisor must not be zero.
func (e *Env) Multiples(d, divisor Dim) Dim {
	if e != nil && e.known != nil && (d.p != nil || divisor.p != nil) {
		d, divisor = e.known.substitute(d), e.known.substitute(divisor)
	}
	if d.p == nil && divisor.p == nil || d.Err() != nil || divisor.Err() != nil || divisor.is(0) {
		return d.FloorDiv(divisor)
	}
	if quotient, ok := divideExactly(d, divisor); ok {
		return quotient
	}
	if d.p == nil || divisor.p != nil && len(divisor.p.terms) > 1 {
		return Dim{}
	}
	unit := term{coef: divisor.n}
	if divisor.p != nil {
		unit = divisor.p.terms[0]
	}
	whole, _ := splitMultiples(d, unit)
	return whole
}
