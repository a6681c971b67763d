package dim

import (
	"encoding/binary"
	"slices"
)

// A litID numbers a literal in a table. Flipping its low bit negates it.
type litID int32

const noLiteral litID = -1

func (id litID) not() litID { return id ^ 1 }

// A cube is a conjunction of literals.
type cube []litID

// A table numbers the literals of an exploration, and remembers on which paths
// each is known to hold.
type table struct {
	*space
	base     *state // knows nothing
	literals []literal
	ids      map[string]litID
	decided  int      // how many of the literals some path decided; they come first
	own      []cube   // the literals that each path decided
	truths   [][]cell // by pair of literals, then by path
}

// A cell is a Truth plus one, or 0 if that is yet to be worked out.
type cell uint8

func newTable(sp *space) *table {
	t := &table{space: sp, base: &state{work: sp.work}, ids: map[string]litID{}, own: make([]cube, len(sp.paths))}
	var previous []literal
	for i, path := range sp.paths {
		t.own[i] = make(cube, len(path.given))
		for j, l := range path.given {
			// Neighbouring paths share most of their literals.
			if j < len(previous) && previous[j].rel == l.rel && previous[j].p.p == l.p.p && l.p.p != nil {
				t.own[i][j] = t.own[i-1][j]
			} else {
				t.own[i][j] = t.intern(l)
			}
			t.record(t.own[i][j], i, Yes)
		}
		previous = path.given
	}
	t.decided = len(t.literals)
	return t
}

func (t *table) intern(l literal) litID {
	var buffer [64]byte
	if id, ok := t.ids[string(l.appendKey(buffer[:0]))]; ok {
		return id
	}
	id := litID(len(t.literals))
	t.literals = append(t.literals, l, l.not())
	t.truths = append(t.truths, make([]cell, len(t.paths)))
	t.ids[string(l.appendKey(nil))] = id
	t.ids[string(l.not().appendKey(nil))] = id.not()
	return id
}

func (l literal) appendKey(key []byte) []byte { return l.p.appendKey(append(key, byte(l.rel))) }

// appendKey appends bytes that differ for different expressions.
func (d Dim) appendKey(key []byte) []byte {
	key = binary.AppendVarint(key, int64(len(d.terms())))
	for _, t := range d.terms() {
		key = append(binary.AppendVarint(key, t.coef), byte(len(t.vars)))
		for _, v := range t.vars {
			key = binary.AppendVarint(key, int64(v.order))
			if v.isName() {
				key = append(append(key, v.name...), 0)
			} else {
				key = v.divisor.appendKey(v.numerator.appendKey(key))
			}
		}
	}
	return key
}

func (t *table) record(id litID, path int, truth Truth) {
	t.truths[id/2][path] = cell(flipped(truth, id)) + 1
}

// flipped turns the truth of a literal into that of the first in its pair, and back.
func flipped(truth Truth, id litID) Truth {
	if truth == Either {
		return Either
	}
	return truth ^ Truth(id&1)
}

// recorded returns what is already known of a literal on a path.
func (t *table) recorded(id litID, path int) Truth {
	if c := t.truths[id/2][path]; c != 0 {
		return flipped(Truth(c-1), id)
	}
	return Either
}

// truth says whether a literal holds on a path, as far as that takes no search.
func (t *table) truth(id litID, path int) Truth {
	if t.truths[id/2][path] == 0 {
		t.record(id, path, t.paths[path].truth(t.literals[id]))
	}
	return t.recorded(id, path)
}

// cubeTruth says whether a cube holds on a path. With No comes a literal that fails.
func (t *table) cubeTruth(c cube, path int) (Truth, litID) {
	if i := slices.IndexFunc(c, func(id litID) bool { return t.recorded(id, path) == No }); i >= 0 {
		return No, c[i]
	}
	all := Yes
	for _, id := range c {
		switch t.truth(id, path) {
		case No:
			return No, id
		case Either:
			all = Either
		}
	}
	return all, noLiteral
}

func (t *table) expand(c cube) []literal {
	literals := make([]literal, len(c))
	for i, id := range c {
		literals[i] = t.literals[id]
	}
	return literals
}

// undecided returns the literals of c that may not hold on a path.
func (t *table) undecided(c cube, path int) cube {
	return slices.DeleteFunc(slices.Clone(c), func(id litID) bool { return t.truth(id, path) == Yes })
}
