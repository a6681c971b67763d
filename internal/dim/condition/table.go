package condition

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim/poly"
	"github.com/tlayout/tlayout/internal/dim/solver"
	"github.com/tlayout/tlayout/internal/each"
)

// A literalID is the index of a literal in a table. Flipping its low bit negates the literal.
type literalID int32

const noLiteral literalID = -1

// A conjunction is a set of literals that must all hold.
type conjunction []literalID

func (c conjunction) contains(part conjunction) bool {
	return !slices.ContainsFunc(part, func(id literalID) bool { return !slices.Contains(c, id) })
}

func (c conjunction) equal(other conjunction) bool { return len(c) == len(other) && c.contains(other) }

func (c conjunction) without(ids ...literalID) conjunction {
	return slices.DeleteFunc(slices.Clone(c), func(id literalID) bool { return slices.Contains(ids, id) })
}

// A table numbers the literals of a partition, and caches whether each holds on each path.
type table struct {
	*Partition
	base       *solver.State // knows only the range of each name
	literals   []solver.Literal
	ids        map[string]literalID
	assumed    []conjunction // by path
	numAssumed int           // the literals that some path assumed, and their negations, come first
	cache      [][]cell      // by literal, then by path
}

// A cell is a Truth plus one, or 0 if the literal has not been checked on the path.
type cell uint8

func newTable(p *Partition) *table {
	t := &table{Partition: p, base: &solver.State{Budget: &p.Budget}, ids: map[string]literalID{}}
	var previous []solver.Literal
	for i, path := range p.Paths {
		ids := make(conjunction, len(path.Assumed))
		for j, l := range path.Assumed {
			// Consecutive paths share most of their literals.
			if j < len(previous) && previous[j].Equal(l) {
				ids[j] = t.assumed[i-1][j]
			} else {
				ids[j] = t.intern(l)
			}
			t.record(ids[j], i, solver.Yes)
		}
		t.assumed, previous = append(t.assumed, ids), path.Assumed
	}
	t.numAssumed = len(t.literals)
	return t
}

// intern returns the ID of l, adding it and its negation if they are new.
func (t *table) intern(l solver.Literal) literalID {
	if id, ok := t.ids[string(poly.AppendKey(append(make([]byte, 0, 64), byte(l.Is)), l.Expr))]; ok {
		return id
	}
	for _, added := range [...]solver.Literal{l, l.Not()} {
		t.ids[string(poly.AppendKey([]byte{byte(added.Is)}, added.Expr))] = literalID(len(t.literals))
		t.literals, t.cache = append(t.literals, added), append(t.cache, make([]cell, len(t.Paths)))
	}
	return literalID(len(t.literals) - 2)
}

func (t *table) record(id literalID, path int, truth solver.Truth) {
	negated := [...]solver.Truth{solver.Yes: solver.No, solver.No: solver.Yes, solver.Either: solver.Either}
	t.cache[id][path], t.cache[id^1][path] = cell(truth+1), cell(negated[truth]+1)
}

// check says whether a literal holds on a path, as far as that takes no search.
func (t *table) check(id literalID, path int) solver.Truth {
	if t.cache[id][path] == 0 {
		if t.Budget.Exhausted() {
			return solver.Either
		}
		t.record(id, path, t.Paths[path].Check(t.literals[id]))
	}
	return solver.Truth(t.cache[id][path] - 1)
}

// checkAll is check for a conjunction. If that fails, it also returns a literal that fails.
func (t *table) checkAll(c conjunction, path int) (solver.Truth, literalID) {
	t.Budget.Spend(1 + len(c)/4)
	if i := slices.IndexFunc(c, func(id literalID) bool { return t.cache[id][path] == cell(solver.No+1) }); i >= 0 {
		return solver.No, c[i]
	}
	all := solver.Yes
	for _, id := range c {
		switch t.check(id, path) {
		case solver.No:
			return solver.No, id
		case solver.Either:
			all = solver.Either
		}
	}
	return all, noLiteral
}

func (t *table) literalsOf(c conjunction) []solver.Literal {
	return each.Map(c, func(id literalID) solver.Literal { return t.literals[id] })
}

// unproven returns the literals of c that are not known to hold on a path.
func (t *table) unproven(c conjunction, path int) conjunction {
	return slices.DeleteFunc(slices.Clone(c), func(id literalID) bool { return t.check(id, path) == solver.Yes })
}
