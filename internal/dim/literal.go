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
		return TruthOf(l.rel == unequal)
	case values.single():
		return TruthOf(l.rel == equal)
	}
	return Either
}

// at says whether l holds at the given sizes.
func (l literal) at(sizes valuation) Truth {
	if value, ok := l.p.evaluate(sizes); ok {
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
		g = GCD64(g, t.coef)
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
	return literal{l.rel, divideByTerm(fromSorted(terms), term{coef: g}).plus(FloorDiv64(c, g))}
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
