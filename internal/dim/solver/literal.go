package solver

import "github.com/tlayout/tlayout/internal/dim/poly"

// Truth is a yes or a no that may be left open.
type Truth uint8

// The values of a Truth.
const (
	No Truth = iota
	Yes
	Either // it is not known, or does not matter
)

// TruthOf returns Yes for true and No for false.
func TruthOf(b bool) Truth {
	if b {
		return Yes
	}
	return No
}

// A Relation is how an expression compares with 0.
type Relation uint8

// The relations, from the one that says most to the one that says least.
const (
	Zero Relation = iota
	NonNegative
	NonZero
)

// A Literal is one comparison of an expression with 0.
type Literal struct {
	Is   Relation
	Expr poly.Expr
}

// Of returns the literal which says that d has this relation to 0.
func (r Relation) Of(d poly.Expr) Literal { return Literal{r, d} }

// AboveOne returns the literal name > 1.
func AboveOne(name *poly.Variable) Literal { return Literal{NonNegative, name.Expr.Plus(-2)} }

// Not returns the negation of l.
func (l Literal) Not() Literal {
	switch l.Is {
	case Zero:
		return Literal{NonZero, l.Expr}
	case NonZero:
		return Literal{Zero, l.Expr}
	}
	return Literal{NonNegative, poly.Of(-1).Sub(l.Expr)}
}

// Equal reports whether l and other have the same relation and identical expressions.
func (l Literal) Equal(other Literal) bool {
	return l.Is == other.Is && poly.Identical(l.Expr, other.Expr)
}

// HoldsFor says whether the relation holds for all of the values, or for none.
func (r Relation) HoldsFor(values Interval) Truth {
	switch {
	case r == NonNegative && (values.Lo >= 0 || values.Hi < 0):
		return TruthOf(values.Lo >= 0)
	case r != NonNegative && (values.excludesZero() || values.isPoint()):
		return TruthOf(values.excludesZero() == (r == NonZero))
	}
	return Either
}

// HoldsAt says whether l holds at the given sizes.
func (l Literal) HoldsAt(size func(name *poly.Variable) (int64, bool)) Truth {
	if value, ok := poly.Evaluate(l.Expr, size); ok {
		return l.Is.HoldsFor(exactly(value))
	}
	return Either
}

// rangeOfVariableTerms returns the values that an equation or a >= allows for its expression less the constant.
func (l Literal) rangeOfVariableTerms() Interval {
	values := Interval{0, Infinity}
	if l.Is == Zero {
		values.Hi = 0
	}
	return values.add(exactly(l.Expr.Constant()).neg())
}

// Normalized divides l by the GCD of its coefficients. For == and != it also makes the first coefficient positive.
func (l Literal) Normalized() Literal {
	terms := l.Expr.VariableTerms()
	var g int64
	for _, t := range terms {
		g = poly.GCD64(g, t.Coef)
	}
	switch {
	case g == 0:
	case l.Is != NonNegative && l.Expr.Constant()%g != 0:
		l.Expr = poly.Of(1) // no integers make it 0
	case l.Is != NonNegative && terms[0].Coef < 0:
		l.Expr = l.Expr.FloorDiv(poly.Of(-g))
	case g > 1:
		l.Expr = poly.DivideByNumber(l.Expr, g)
	}
	return l
}

// Variants lists the literals that compare the same two sides as l in another way, such as S < T for S <= T or S != T.
func (l Literal) Variants() []Literal {
	switch l.Is {
	case Zero:
		return []Literal{{NonNegative, l.Expr}, {NonNegative, l.Expr.Neg()}}
	case NonZero:
		return []Literal{{NonNegative, l.Expr.Plus(-1)}, {NonNegative, l.Expr.Neg().Plus(-1)}}
	}
	return []Literal{{Zero, l.Expr}, {NonZero, l.Expr.Plus(1)}, {NonNegative, l.Expr.Plus(1)}}
}
