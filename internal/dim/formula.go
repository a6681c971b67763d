package dim

import (
	"cmp"
	"slices"
)

type connective uint8

const (
	leaf connective = iota
	and
	or
)

// A formula is a literal, or formulas joined by and or by or. An and of nothing
// is true, and an or of nothing is false.
type formula struct {
	op      connective
	literal literal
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
		return formula{literal: f.literal.not()}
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

// inContext simplifies each part of f by the literals beside and around it:
// W > 1 or B != H*W is W > 1 or B != H.
func (f formula) inContext(known *state) formula {
	if f.op == leaf {
		switch {
		case known.implies(f.literal):
			return formula{op: and}
		case known.implies(f.literal.not()):
			return formula{op: or}
		}
		return known.guarded(known.inContext(f.literal))
	}
	isInequality := func(part formula) int { return int(TruthOf(part.op == leaf && part.literal.rel == atLeast)) }
	slices.SortStableFunc(f.parts, func(a, b formula) int { return isInequality(a) - isInequality(b) })
	for i, part := range f.parts {
		if part.sum(func(l literal) int { return l.p.weight() - 1 }) == 0 {
			continue
		}
		if context := known.deduce(f.besides(i)); context != nil {
			f.parts[i] = part.inContext(context)
		}
	}
	return join(f.op, f.parts...)
}

func (s *state) inContext(written literal) literal {
	l := written
	if simple := s.simplify(l); simple.p.weight() < l.p.weight() {
		l = simple
	}
	// S != T beside S <= T becomes S < T, which leaves the other needless.
	if values := s.span(l.p); l.rel == unequal && (values.lo == 0 || values.hi == 0) {
		l = s.sharpen(l)
	} else if l.rel == equal && (values.lo == 0 || values.hi == 0) {
		l = s.sharpen(l.not()).not()
	}
	if plain := new(state).readable(l.primitive()); plain.p.Err() == nil {
		return plain
	}
	return written
}

// guarded returns l with its divisor tested first, if that lets it be written as
// a remainder: T > 1 and C % (T - 1) == 0.
func (s *state) guarded(l literal) formula {
	v, k, c := l.p.remainderForm()
	if v != nil && l.rel == atLeast && s.span(v.divisor).lo == 0 && s.span(v.numerator).lo > 0 {
		// The remainder is never negative here, so these two bounds are equations.
		if k == 1 && c == -1 {
			l, c = literal{unequal, v.remainder()}, 0
		} else if k == -1 && c == 0 {
			l = literal{equal, v.remainder()}
		}
	}
	if v == nil || c != 0 || l.rel == atLeast || s.nonzero(v.divisor) || !s.nonzero(v.numerator) {
		return formula{literal: l}
	}
	if l.rel == unequal {
		return s.guarded(l.not()).not()
	}
	return join(and, formula{literal: new(state).readable(literal{unequal, v.divisor}.primitive())}, formula{literal: l})
}

// besides lists what the other literals of f must be for part i to matter.
func (f formula) besides(i int) []literal {
	var literals []literal
	for j, part := range f.parts {
		switch {
		case j == i || part.op != leaf:
		case f.op == or:
			literals = append(literals, part.literal.not())
		default:
			literals = append(literals, part.literal)
		}
	}
	return literals
}

// length counts the literals of f.
func (f formula) length() int { return f.sum(func(literal) int { return 1 }) }

// cost ranks formulas by their length, and then by that of their literals.
func (f formula) cost() int { return f.sum(func(l literal) int { return 16 + l.p.weight() }) }

func (f formula) sum(measure func(literal) int) int {
	if f.op == leaf {
		return measure(f.literal)
	}
	total := 0
	for _, part := range f.parts {
		total += part.sum(measure)
	}
	return total
}

// sorted orders the parts of f for reading: the short first, then by their names,
// and a division after what may guard it.
func (f formula) sorted() formula {
	for i, part := range f.parts {
		f.parts[i] = part.sorted()
	}
	slices.SortStableFunc(f.parts, compareFormulas)
	return f
}

func compareFormulas(a, b formula) int {
	if a.op == leaf && b.op == leaf {
		return cmp.Or(int(TruthOf(a.needsGuard()))-int(TruthOf(b.needsGuard())), compareForReading(a.literal, b.literal))
	}
	return cmp.Or(a.length()-b.length(), slices.CompareFunc(a.parts, b.parts, compareFormulas))
}

// String returns f in Python, with parentheses around an and within an or too.
func (f formula) String() string {
	p := printer{guard: new(state)}
	p.formula(f)
	return string(p.text)
}

func (p *printer) formula(f formula) {
	separator, empty := " and ", "True"
	if f.op == or {
		separator, empty = " or ", "False"
	}
	if f.op == leaf {
		p.comparison(f.literal)
	} else if len(f.parts) == 0 {
		p.write(empty)
	}
	outer := p.guard
	for i, part := range f.parts {
		if i > 0 {
			p.write(separator)
			p.passOver(f.parts[i-1], f.op, f.parts[i:])
		}
		if part.op == leaf {
			p.formula(part)
			continue
		}
		p.write("(")
		p.formula(part)
		p.write(")")
	}
	p.guard = outer
}

// passOver notes what Python knows once it has gone past a part, if that may
// show that a divisor in the rest is not 0.
func (p *printer) passOver(part formula, op connective, rest []formula) {
	if part.op != leaf || !slices.ContainsFunc(rest, formula.needsGuard) {
		return
	}
	if op == or {
		part = part.not()
	}
	if guard := p.guard.with(part.literal); guard != nil {
		p.guard = guard
	}
}

// needsGuard reports whether f has a divisor that is 0 at some sizes.
func (f formula) needsGuard() bool {
	return slices.ContainsFunc(f.parts, formula.needsGuard) || f.literal.p.anyVariable(func(v *variable) bool {
		return !v.isName() && !new(state).span(v.divisor).excludesZero()
	})
}

// factor returns the or of cubes, with what they share taken out as in algebra:
// ac + ad + bc + bd + e is (a + b)(c + d) + e.
func (t *table) factor(cubes []cube) formula {
	id, count := commonest(cubes)
	if count < 2 {
		parts := make([]formula, len(cubes))
		for i, c := range cubes {
			parts[i] = t.conjunction(c)
		}
		return join(or, parts...)
	}
	divisor := quotient(cubes, cube{id})
	shared := slices.Clone(divisor[0])
	for _, c := range divisor {
		shared = shared.without(shared.without(c...)...)
	}
	divisor = quotient(divisor, shared)
	multipliers := []cube{append(shared, id)}
	for _, candidate := range quotient(cubes, divisor[0]) {
		if len(divisor[0]) > 0 && !candidate.same(multipliers[0]) && hasAllProducts(cubes, candidate, divisor) {
			multipliers = append(multipliers, candidate)
		}
	}
	rest := slices.DeleteFunc(slices.Clone(cubes), func(c cube) bool {
		return slices.ContainsFunc(multipliers, func(m cube) bool {
			return c.contains(m) && slices.ContainsFunc(divisor, c.without(m...).same)
		})
	})
	return join(or, join(and, t.factor(multipliers), t.factor(divisor)), t.factor(rest))
}

func (t *table) conjunction(c cube) formula {
	parts := make([]formula, len(c))
	for i, id := range c {
		parts[i].literal = t.literals[id]
	}
	return join(and, parts...)
}

// commonest returns the literal that most cubes have.
func commonest(cubes []cube) (best litID, count int) {
	counts := map[litID]int{}
	for _, c := range cubes {
		for _, id := range c {
			if counts[id]++; counts[id] > count {
				best, count = id, counts[id]
			}
		}
	}
	return best, count
}

// quotient returns the rest of each cube that contains part.
func quotient(cubes []cube, part cube) []cube {
	var rests []cube
	for _, c := range cubes {
		if c.contains(part) {
			rests = append(rests, c.without(part...))
		}
	}
	return rests
}

func hasAllProducts(cubes []cube, multiplier cube, divisor []cube) bool {
	rests := quotient(cubes, multiplier)
	return !slices.ContainsFunc(divisor, func(d cube) bool { return !slices.ContainsFunc(rests, d.same) })
}

func (c cube) contains(part cube) bool {
	return !slices.ContainsFunc(part, func(id litID) bool { return !slices.Contains(c, id) })
}

func (c cube) same(other cube) bool { return len(c) == len(other) && c.contains(other) }
