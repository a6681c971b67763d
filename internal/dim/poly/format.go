package poly

import (
	"slices"
	"strconv"
)

// String returns d as a Python expression, such as 4*B*(T - 1) or (T + 1)//2.
func (d Expr) String() string {
	if d.IsNumber() {
		return strconv.FormatInt(d.N, 10)
	}
	return Format(d, nil)
}

// TypeName returns "int", Python's name for the type of a size.
func (Expr) TypeName() string { return "int" }

// Signs is what is known about expressions at the point where Python will evaluate the printed text.
type Signs interface {
	IsNonZero(Expr) bool
	IsNonNegative(Expr) bool
}

// Format is String for text that must never divide by zero: a divisor that may be 0 is written so that it counts
// as 1 there. With nil signs, no divisor is taken to be 0.
func Format(d Expr, signs Signs) string {
	p := printer{signs: signs}
	p.expression(d)
	return string(p.text)
}

// Notation is how a language other than Python writes names and divisions.
type Notation interface {
	Name(name string) string
	// Division writes Python's numerator // divisor, or numerator % divisor.
	Division(numerator, divisor Expr, remainder bool) string
}

// OperandIn writes d in another language, in parentheses unless it is a name or a number without a sign.
func (d Expr) OperandIn(notation Notation) string {
	p := printer{notation: notation}
	p.operand(d)
	return string(p.text)
}

type printer struct {
	text     []byte
	signs    Signs
	notation Notation // nil for Python
}

func (p *printer) write(s string) { p.text = append(p.text, s...) }

func (p *printer) canDivideBy(divisor Expr) bool { return p.signs == nil || p.signs.IsNonZero(divisor) }

func (p *printer) expression(d Expr) {
	switch {
	case d.IsNumber():
		p.text = strconv.AppendInt(p.text, d.N, 10)
	case d.Err() != nil:
		p.write("?")
	case len(d.Terms()) == 1:
		p.product(factorization{Term: d.Terms()[0]})
	case p.trySingleDivision(d), p.tryRemainder(d):
	default:
		if f := factorize(d); len(f.Vars)+len(f.sums) > 1 || Abs64(f.Coef) > 1 && d.Constant() == 0 {
			p.product(f)
		} else {
			p.sum(d.Poly.terms)
		}
	}
}

// trySingleDivision writes (T + 1)//2 - 1 as (T - 1)//2, if d has that form.
func (p *printer) trySingleDivision(d Expr) bool {
	v, k := d.Linear()
	if k != 1 || v.IsName() || !v.Divisor.IsNumber() || v.Numerator.Constant() == 0 {
		return false
	}
	numerator := v.Numerator.Add(v.Divisor.Scale(d.Constant()))
	if numerator.Err() != nil {
		return false
	}
	p.division(numerator, "//", v.Divisor)
	return true
}

// tryRemainder writes C - H*(C//H) as C % H, if d has that form. H must not be 0: the polynomial is C there, and
// C % max(H, 1) is not.
func (p *printer) tryRemainder(d Expr) bool {
	v, k, c := AsRemainder(d)
	if k != 1 || c != 0 || !p.canDivideBy(v.Divisor) {
		return false
	}
	p.division(v.Numerator, " % ", v.Divisor)
	return true
}

// sum writes terms, starting with a positive one if there is one.
func (p *printer) sum(terms []Term) {
	first := max(slices.IndexFunc(terms, func(t Term) bool { return t.Coef > 0 }), 0)
	p.product(factorization{Term: terms[first]})
	for i, t := range terms {
		switch {
		case i == first:
			continue
		case t.Coef < 0:
			p.write(" - ")
		default:
			p.write(" + ")
		}
		p.unsignedProduct(factorization{Term: t}, false)
	}
}

func (p *printer) product(f factorization) {
	// -C*(S - T) reads better as C*(T - S).
	if i := slices.IndexFunc(f.sums, hasNegativeTerm); f.Coef < 0 && f.Coef != -f.Coef && i >= 0 {
		if negated := f.sums[i].Neg(); negated.Err() == nil {
			f.Coef, f.sums = -f.Coef, slices.Replace(slices.Clone(f.sums), i, i+1, negated)
		}
	}
	if f.Coef < 0 {
		p.write("-")
	}
	p.unsignedProduct(f, f.Coef < 0)
}

func hasNegativeTerm(d Expr) bool {
	return slices.ContainsFunc(d.Terms(), func(t Term) bool { return t.Coef < 0 })
}

// unsignedProduct writes f without its sign. A division after a unary minus needs parentheses: -(T//2) is not -T//2.
func (p *printer) unsignedProduct(f factorization, afterMinus bool) {
	count := len(f.Vars) + len(f.sums)
	if count == 1 && Abs64(f.Coef) == 1 && len(f.Vars) == 1 && f.Vars[0].IsDivision() && !afterMinus {
		p.division(f.Vars[0].Numerator, "//", f.Vars[0].Divisor)
		return
	}
	separator, times := "", "*"
	if p.notation != nil {
		times = " * "
	}
	if Abs64(f.Coef) != 1 || count == 0 {
		p.text = strconv.AppendUint(p.text, Abs64(f.Coef), 10)
		separator = times
	}
	if len(f.sums) == 0 && !slices.ContainsFunc(f.Vars, (*Variable).IsDivision) {
		for _, v := range f.Vars {
			if p.notation != nil {
				p.write(separator + p.notation.Name(v.Name))
			} else {
				p.write(separator + v.Name)
			}
			separator = times
		}
		return
	}
	factors := f.factors()
	slices.SortStableFunc(factors, func(a, b Expr) int { return positionInProduct(a) - positionInProduct(b) })
	for _, factor := range factors {
		p.write(separator)
		p.operand(factor)
		separator = times
	}
}

// positionInProduct sorts factors by their first name, except that a division goes after its last name.
func positionInProduct(factor Expr) int {
	first, last := NameIndices(factor)
	if factor.ContainsFunc((*Variable).IsDivision) {
		return 2*last + 1
	}
	return 2 * first
}

func (p *printer) division(numerator Expr, operator string, divisor Expr) {
	if p.notation != nil {
		p.write(p.notation.Division(numerator, divisor, operator != "//"))
		return
	}
	p.operand(numerator)
	p.write(operator)
	switch {
	case p.canDivideBy(divisor):
		p.operand(divisor)
	case p.signs.IsNonNegative(divisor):
		p.enclosed("max(", divisor, ", 1)")
	default:
		p.enclosed("(", divisor, " or 1)")
	}
}

// operand writes d, in parentheses unless it is a name or a number without a sign.
func (p *printer) operand(d Expr) {
	if v, k := d.Linear(); d.IsNumber() && d.N >= 0 || k == 1 && v.IsName() && d.Constant() == 0 {
		p.expression(d)
	} else {
		p.enclosed("(", d, ")")
	}
}

func (p *printer) enclosed(before string, d Expr, after string) {
	p.write(before)
	p.expression(d)
	p.write(after)
}
