package dim

import (
	"slices"
	"strconv"
)

// String returns d as a Python expression, such as 4*B*(T - 1) or (T + 1)//2.
func (d Dim) String() string {
	if d.p == nil {
		return strconv.FormatInt(d.n, 10)
	}
	var p printer
	p.expression(d)
	return string(p.text)
}

// TypeName returns "int", Python's name for the type of a size.
func (Dim) TypeName() string { return "int" }

// A printer writes expressions in Python.
type printer struct {
	text []byte
	// guard, if set, holds what is known where the text will be evaluated.
	// A divisor that could be 0 there is written so that it reads as 1.
	guard *state
}

func (p *printer) write(s string) { p.text = append(p.text, s...) }

func (p *printer) expression(d Dim) {
	switch {
	case d.p == nil:
		p.text = strconv.AppendInt(p.text, d.n, 10)
	case d.Err() != nil:
		p.write("?")
	case len(d.p.terms) == 1:
		p.product(factorization{term: d.p.terms[0]})
	case p.shiftedDivision(d), p.remainder(d):
	default:
		if f := factorize(d); len(f.vars)+len(f.sums) > 1 || magnitude(f.coef) > 1 && d.constant() == 0 {
			p.product(f)
		} else {
			p.sum(d.p.terms)
		}
	}
}

// shiftedDivision writes (T + 1)//2 - 1 as (T - 1)//2, if d has that form.
func (p *printer) shiftedDivision(d Dim) bool {
	v, k := d.linear()
	if k != 1 || v.isName() || v.divisor.p != nil || v.numerator.constant() == 0 {
		return false
	}
	numerator := v.numerator.Add(v.divisor.Scale(d.constant()))
	if numerator.Err() != nil {
		return false
	}
	p.division(numerator, "//", v.divisor)
	return true
}

// remainder writes C - H*(C//H) as C % H, if d has that form.
func (p *printer) remainder(d Dim) bool {
	v, k, c := p.remainderForm(d)
	if k != 1 || c != 0 {
		return false
	}
	p.division(v.numerator, " % ", v.divisor)
	return true
}

// remainderForm finds a remainder only if its divisor cannot be 0. There,
// a - b*(a//b) is a, and no guard on the divisor of a % b would give that.
func (p *printer) remainderForm(d Dim) (v *variable, k, c int64) {
	if v, k, c = d.remainderForm(); v != nil && p.mayDivideBy(v.divisor) {
		return v, k, c
	}
	return nil, 0, 0
}

func (p *printer) mayDivideBy(divisor Dim) bool { return p.guard == nil || p.guard.nonzero(divisor) }

// sum writes terms, starting with a positive one if there is one.
func (p *printer) sum(terms []term) {
	first := max(slices.IndexFunc(terms, func(t term) bool { return t.coef > 0 }), 0)
	p.product(factorization{term: terms[first]})
	for i, t := range terms {
		switch {
		case i == first:
			continue
		case t.coef < 0:
			p.write(" - ")
		default:
			p.write(" + ")
		}
		p.unsignedProduct(factorization{term: t}, false)
	}
}

func (p *printer) product(f factorization) {
	// -C*(S - T) reads better as C*(T - S).
	if i := slices.IndexFunc(f.sums, hasNegativeTerm); f.coef < 0 && f.coef != -f.coef && i >= 0 {
		if negated := f.sums[i].Neg(); negated.Err() == nil {
			f.coef, f.sums[i] = -f.coef, negated
		}
	}
	if f.coef < 0 {
		p.write("-")
	}
	p.unsignedProduct(f, f.coef < 0)
}

func hasNegativeTerm(d Dim) bool {
	return slices.ContainsFunc(d.terms(), func(t term) bool { return t.coef < 0 })
}

// unsignedProduct writes f without its sign. A minus just before it would bind
// tighter than a division.
func (p *printer) unsignedProduct(f factorization, afterMinus bool) {
	count := len(f.vars) + len(f.sums)
	if count == 1 && magnitude(f.coef) == 1 && len(f.vars) == 1 && !f.vars[0].isName() && !afterMinus {
		p.division(f.vars[0].numerator, "//", f.vars[0].divisor)
		return
	}
	separator := ""
	if magnitude(f.coef) != 1 || count == 0 {
		p.text = strconv.AppendUint(p.text, magnitude(f.coef), 10)
		separator = "*"
	}
	if len(f.sums) == 0 && !slices.ContainsFunc(f.vars, isDivision) {
		for _, v := range f.vars {
			p.write(separator)
			p.write(v.name)
			separator = "*"
		}
		return
	}
	factors := f.factors()
	slices.SortStableFunc(factors, func(a, b Dim) int { return placeInProduct(a) - placeInProduct(b) })
	for _, factor := range factors {
		p.write(separator)
		p.operand(factor)
		separator = "*"
	}
}

// placeInProduct orders factors by their names, with a division after all of its own.
func placeInProduct(factor Dim) int {
	first, last := nameOrders(factor)
	if factor.anyVariable(isDivision) {
		return 2*last + 1
	}
	return 2 * first
}

// nameOrders returns the orders of the earliest and the latest name in d.
func nameOrders(d Dim) (first, last int) {
	if names := d.appendNames(nil); len(names) > 0 {
		return names[0].order, names[len(names)-1].order
	}
	return -1, -1
}

func (p *printer) division(numerator Dim, operator string, divisor Dim) {
	p.operand(numerator)
	p.write(operator)
	switch {
	case p.mayDivideBy(divisor):
		p.operand(divisor)
	case p.guard.span(divisor).lo == 0:
		p.write("max(")
		p.expression(divisor)
		p.write(", 1)")
	default:
		p.write("(")
		p.expression(divisor)
		p.write(" or 1)")
	}
}

// operand writes d, in parentheses unless it is a name or a plain number.
func (p *printer) operand(d Dim) {
	v, k := d.linear()
	if d.p == nil && d.n >= 0 || k == 1 && v.isName() && d.constant() == 0 {
		p.expression(d)
		return
	}
	p.write("(")
	p.expression(d)
	p.write(")")
}
