package condition

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim/poly"
	"github.com/tlayout/tlayout/internal/dim/solver"
)

type connective uint8

const (
	leaf connective = iota
	and
	or
)

// A formula is a literal, or formulas joined by and or by or. An empty and is true, and an empty or is false.
type formula struct {
	op      connective
	literal solver.Literal
	parts   []formula
}

func join(op connective, parts ...formula) formula {
	joined := formula{op: op}
	for _, part := range parts {
		switch {
		case part.op == op:
			joined.parts = append(joined.parts, part.parts...)
		case part.op != leaf && len(part.parts) == 0:
			return part
		default:
			joined.parts = append(joined.parts, part)
		}
	}
	if len(joined.parts) == 1 {
		return joined.parts[0]
	}
	return joined
}

func (f formula) not() formula {
	if f.op == leaf {
		return formula{literal: f.literal.Not()}
	}
	negated := formula{op: and}
	if f.op == and {
		negated.op = or
	}
	for _, part := range f.parts {
		negated.parts = append(negated.parts, part.not())
	}
	return negated
}

// length counts the literals of f.
func (f formula) length() int { return f.sum(func(poly.Expr) int { return 1 }) }

// cost ranks formulas by their length, and then by that of their literals.
func (f formula) cost() int { return 16*f.length() + f.sum(poly.Expr.Complexity) }

func (f formula) sum(measure func(poly.Expr) int) (total int) {
	if f.op == leaf {
		return measure(f.literal.Expr)
	}
	for _, part := range f.parts {
		total += part.sum(measure)
	}
	return total
}

// simplified rewrites each part of f using the other parts: W > 1 or B != H*W becomes W > 1 or B != H.
func (f formula) simplified(known *solver.State) formula {
	if f.op == leaf {
		switch {
		case known.Budget.Exhausted():
			return f
		case known.Implies(f.literal):
			return formula{op: and}
		case known.Implies(f.literal.Not()):
			return formula{op: or}
		}
		return withDivisorTest(known, known.ReadableInContext(f.literal))
	}
	isBound := func(part formula) bool { return part.op == leaf && part.literal.Is == solver.NonNegative }
	slices.SortStableFunc(f.parts, func(a, b formula) int { return compareBools(isBound(a), isBound(b)) })
	for i, part := range f.parts {
		if part.sum(poly.Expr.Complexity) == part.length() { // one variable to a literal cannot get simpler
			continue
		}
		if context := known.Deduce(f.contextOf(i)); context != nil {
			f.parts[i] = part.simplified(context)
		}
	}
	return join(f.op, f.parts...)
}

// contextOf lists what holds whenever part i decides f: the other literals of an and, or their negations in an or.
func (f formula) contextOf(i int) (literals []solver.Literal) {
	for j, part := range f.parts {
		switch {
		case j == i || part.op != leaf:
		case f.op == or:
			literals = append(literals, part.literal.Not())
		default:
			literals = append(literals, part.literal)
		}
	}
	return literals
}

// withDivisorTest tests the divisor of l first, if that lets l be written with %: T > 1 and C % (T - 1) == 0.
func withDivisorTest(known *solver.State, l solver.Literal) formula {
	v, k, c := poly.AsRemainder(l.Expr)
	if v != nil && l.Is == solver.NonNegative && known.Range(v.Divisor).Lo == 0 && known.Range(v.Numerator).Lo > 0 {
		// The remainder is never negative here, so >= 1 means != 0, and <= 0 means == 0.
		if k == 1 && c == -1 {
			l, c = solver.NonZero.Of(v.Remainder()), 0
		} else if k == -1 && c == 0 {
			l = solver.Zero.Of(v.Remainder())
		}
	}
	if v == nil || c != 0 || l.Is == solver.NonNegative || known.IsNonZero(v.Divisor) || !known.IsNonZero(v.Numerator) {
		return formula{literal: l}
	}
	if l.Is == solver.NonZero {
		return withDivisorTest(known, l.Not()).not()
	}
	test := new(solver.State).Readable(solver.NonZero.Of(v.Divisor).Normalized())
	return join(and, formula{literal: test}, formula{literal: l})
}

// factor returns the or of the terms, factored as in algebra: ac + ad + bc + bd + e is (a + b)(c + d) + e.
func (t *table) factor(terms []conjunction) formula {
	id, count := mostFrequent(terms)
	if count < 2 {
		parts := make([]formula, len(terms))
		for i, term := range terms {
			parts[i] = formula{op: and}
			for _, id := range term {
				parts[i] = join(and, parts[i], formula{literal: t.literals[id]})
			}
		}
		return join(or, parts...)
	}
	divisor := quotient(terms, conjunction{id})
	shared := slices.Clone(divisor[0])
	for _, term := range divisor {
		shared = shared.without(shared.without(term...)...)
	}
	divisor = quotient(divisor, shared)
	multipliers := []conjunction{append(shared, id)}
	for _, candidate := range quotient(terms, divisor[0]) {
		if len(divisor[0]) > 0 && !candidate.equal(multipliers[0]) && hasAllProducts(terms, candidate, divisor) {
			multipliers = append(multipliers, candidate)
		}
	}
	rest := slices.DeleteFunc(slices.Clone(terms), func(term conjunction) bool {
		return slices.ContainsFunc(multipliers, func(m conjunction) bool {
			return term.contains(m) && slices.ContainsFunc(divisor, term.without(m...).equal)
		})
	})
	return join(or, join(and, t.factor(multipliers), t.factor(divisor)), t.factor(rest))
}

// mostFrequent returns the literal that is in the most terms.
func mostFrequent(terms []conjunction) (best literalID, count int) {
	counts := map[literalID]int{}
	for _, id := range slices.Concat(terms...) {
		if counts[id]++; counts[id] > count {
			best, count = id, counts[id]
		}
	}
	return best, count
}

// quotient returns the rest of each term that contains part.
func quotient(terms []conjunction, part conjunction) (rests []conjunction) {
	for _, term := range terms {
		if term.contains(part) {
			rests = append(rests, term.without(part...))
		}
	}
	return rests
}

// hasAllProducts reports whether the terms include the multiplier times each term of the divisor.
func hasAllProducts(terms []conjunction, multiplier conjunction, divisor []conjunction) bool {
	rests := quotient(terms, multiplier)
	return !slices.ContainsFunc(divisor, func(d conjunction) bool { return !slices.ContainsFunc(rests, d.equal) })
}
