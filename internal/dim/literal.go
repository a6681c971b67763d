package dim

import (
	"cmp"
	"slices"
)

type relation uint8

const (
	equal   relation = iota // p == 0
	atLeast                 // p >= 0
	unequal                 // p != 0
)

// A literal compares an expression with 0. Paths and conditions are made of these.
type literal struct {
	rel relation
	p   Dim
}

func (l literal) not() literal {
	switch l.rel {
	case equal:
		return literal{unequal, l.p}
	case unequal:
		return literal{equal, l.p}
	}
	return literal{atLeast, Of(-1).Sub(l.p)}
}

func (l literal) same(other literal) bool { return l.rel == other.rel && Identical(l.p, other.p) }

// within says whether l holds when its expression lies in values.
func (l literal) within(values interval) Truth {
	switch {
	case l.rel == atLeast && values.lo >= 0:
		return Yes
	case l.rel == atLeast && values.hi < 0:
		return No
	case l.rel == atLeast:
		return Either
	case values.excludesZero():
		return truthOf(l.rel == unequal)
	case values.single():
		return truthOf(l.rel == equal)
	}
	return Either
}

// at says whether l holds at the given sizes.
func (l literal) at(size func(*variable) (int64, bool)) Truth {
	if value, ok := l.p.evaluate(valuation{size: size, total: true}); ok {
		return l.within(exactly(value))
	}
	return Either
}

// primitive divides l by what its coefficients have in common, and starts an
// equation with a positive term.
func (l literal) primitive() literal {
	terms := l.p.varying()
	if len(terms) == 0 {
		return l
	}
	var g int64
	for _, t := range terms {
		g = gcd64(g, t.coef)
	}
	c := l.p.constant()
	if l.rel != atLeast && c%g != 0 {
		return literal{l.rel, Of(1)}
	}
	if l.rel != atLeast && terms[0].coef < 0 {
		return literal{l.rel, divideByTerm(l.p, term{coef: -g})}
	}
	if g == 1 {
		return l
	}
	return literal{l.rel, divideByTerm(fromSorted(terms), term{coef: g}).plus(floorDiv64(c, g))}
}

// neighbours lists the literals that differ from l by one value of its expression
// or one side of it, as S < T does from S <= T and from S != T.
func (l literal) neighbours() []literal {
	negated := l.p.Neg()
	switch l.rel {
	case equal:
		return []literal{{atLeast, l.p}, {atLeast, negated}}
	case unequal:
		return []literal{{atLeast, l.p.plus(-1)}, {atLeast, negated.plus(-1)}}
	}
	return []literal{{equal, l.p}, {unequal, l.p.plus(1)}, {atLeast, l.p.plus(1)}}
}

// compareForReading orders literals by the name that each is about, as in
// S != B, S > 1, S < 9, S < T.
func compareForReading(a, b literal) int {
	aSubject, aRank := a.subject()
	bSubject, bRank := b.subject()
	return cmp.Or(
		aSubject-bSubject,
		aRank-bRank,
		slices.CompareFunc(a.p.appendNames(nil), b.p.appendNames(nil), compareVariables),
		a.p.weight()-b.p.weight(),
		int(a.rel)-int(b.rel),
		compareDims(b.p, a.p),
	)
}

// subject returns the order of the name that l is about, and l's rank among the
// literals about that name.
func (l literal) subject() (order, rank int) {
	first, last := nameOrders(l.p)
	switch {
	case first == last:
		return first, 1
	case l.rel == atLeast:
		return last, 2
	}
	return first, 0
}

func (p *printer) comparison(l literal) {
	left, right := sides(l.p)
	if v, k, c := p.remainderForm(l.p); v != nil && k == 1 {
		left, right = v.remainder(), Of(c).Neg()
	} else if v != nil {
		left, right = Of(c), v.remainder()
	}
	operator, mirrored := l.operators()
	if l.rel == atLeast {
		if values := p.guard.span(l.p); values.hi == 0 && len(l.p.varying()) == 1 {
			operator, mirrored = " == ", " == "
		} else if readsBetterStrict(left, right) {
			operator, mirrored = " > ", " < "
			if left.p == nil {
				left = left.plus(1)
			} else {
				right = right.plus(-1)
			}
		}
	}
	if readsBetterMirrored(left, right, l.rel) {
		left, right, operator = right, left, mirrored
	}
	p.expression(left)
	p.write(operator)
	p.expression(right)
}

// operators returns the operator of l, and that for its sides swapped.
func (l literal) operators() (operator, mirrored string) {
	switch l.rel {
	case equal:
		return " == ", " == "
	case unequal:
		return " != ", " != "
	}
	return " >= ", " <= "
}

// sides returns two sums of positive terms whose difference is d.
func sides(d Dim) (left, right Dim) {
	for _, t := range d.terms() {
		if t.coef > 0 {
			left = left.Add(t.dim())
		} else {
			right = right.Sub(t.dim())
		}
	}
	return left, right
}

// readsBetterStrict says whether to write left >= right with > instead. It keeps
// round numbers, as in T >= 512, and otherwise prefers T > 1 and S < T.
func readsBetterStrict(left, right Dim) bool {
	isRound := func(n int64) bool { return n >= 8 && n%2 == 0 }
	switch {
	case right.p == nil:
		return right.n > 0 && !isRound(right.n)
	case left.p == nil:
		return !isRound(left.n) && left.n < horizon
	}
	return right.constant() > 0
}

// readsBetterMirrored puts a number on the right and the simpler side on the left.
// A later name is usually an argument, and so the subject of an inequality: S <= T.
func readsBetterMirrored(left, right Dim, rel relation) bool {
	leftName, _ := nameOrders(left)
	rightName, _ := nameOrders(right)
	switch {
	case left.p == nil || right.p == nil:
		return left.p == nil
	case left.weight() != right.weight():
		return left.weight() > right.weight()
	case rel == atLeast:
		return leftName < rightName
	}
	return leftName > rightName
}
