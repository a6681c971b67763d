package dim

import (
	"cmp"
	"slices"
)

// maxTidyWork bounds the reasoning spent on shortening one condition. Past it,
// the condition is longer than it need be, and still exact.
const maxTidyWork = 400_000

// shortestFormula returns the shorter of two formulas: one that lists where the
// verdict is Yes, and the negation of one that lists where it is No.
func (t *table) shortestFormula(verdicts []Truth) formula {
	deadline := *t.work + maxTidyWork
	yes, no := t.newCover(verdicts, Yes, deadline), t.newCover(verdicts, No, deadline)
	// One side can need far more cubes than the other, so they grow in turn.
	for !yes.done() && !no.done() {
		yes.grow()
		no.grow()
	}
	first, second := yes, no
	if !yes.done() {
		first, second = no, yes
	}
	best := first.formula()
	for !second.done() && len(second.cubes) <= 2*best.length() {
		second.grow()
	}
	if second.done() {
		if other := second.formula(); other.cost() < best.cost() {
			return other
		}
	}
	return best
}

// A cover is a growing list of cubes that hold on every path with one verdict,
// and provably on none with the opposite. It works as Espresso does: take a path
// that is not yet covered, widen it as far as it can go, and at the end drop the
// cubes that the others cover.
type cover struct {
	*table
	verdict  Truth
	inside   []int // the paths to cover, the most generic first
	next     int   // how many of them are covered
	outside  []int // the paths to avoid
	blockers cube  // for each of those, the literal that last ruled it out
	cubes    []cube
	deadline int
}

func (t *table) newCover(verdicts []Truth, verdict Truth, deadline int) *cover {
	c := &cover{table: t, verdict: verdict, deadline: deadline}
	for i, v := range verdicts {
		if v == verdict {
			c.inside = append(c.inside, i)
		} else if v != Either {
			c.outside = append(c.outside, i)
			c.blockers = append(c.blockers, -1)
		}
	}
	slices.SortStableFunc(c.inside, func(i, j int) int { return t.paths[i].equations() - t.paths[j].equations() })
	return c
}

func (s *state) equations() int {
	count := len(s.bindings)
	for _, fact := range s.facts {
		if fact.rel == equal {
			count++
		}
	}
	return count
}

func (c *cover) done() bool  { return c.next == len(c.inside) }
func (c *cover) tired() bool { return *c.work > c.deadline }

// grow covers the next path, and passes over those that need no cube of their own.
func (c *cover) grow() {
	c.cubes = append(c.cubes, c.widen(c.inside[c.next]))
	for c.next++; !c.done() && c.covers(c.cubes, c.inside[c.next]); {
		c.next++
	}
}

// widen returns a short cube that holds on the path.
func (c *cover) widen(path int) cube {
	if c.tired() {
		return c.own[path]
	}
	pool := c.consequences(path)
	wide := c.dropNeedless(pool, -1)
	// One literal may do the work of two: T > 2 for T > 1 and T != 2.
	for i := len(pool) - 1; i >= 0 && len(wide) > 1 && !c.tired(); i-- {
		if id := pool[i]; !slices.Contains(wide, id) && c.overlaps(id, wide) {
			if shorter := c.dropNeedless(append(slices.Clone(wide), id), id); len(shorter) < len(wide) {
				wide = shorter
			}
		}
	}
	return wide
}

// overlaps reports whether a literal shares names with two literals of the cube.
func (c *cover) overlaps(id litID, with cube) bool {
	count := 0
	for _, other := range with {
		if c.literals[other].p.anyVariable(c.literals[id].p.mentions) {
			count++
		}
	}
	return count >= 2
}

// consequences lists literals that hold on the path: its own, their neighbours,
// and those of other paths. The ones most worth dropping stand first.
func (c *cover) consequences(path int) cube {
	pool := slices.Clone(c.own[path])
	base := new(state)
	for _, id := range c.own[path] {
		for _, l := range c.literals[id].neighbours() {
			if l = base.readable(l.primitive()); l.p.Err() == nil && l.not().p.Err() == nil && base.check(l) == Either {
				pool = c.appendIfTrue(pool, c.intern(l), path)
			}
		}
	}
	for id := range litID(c.decided) {
		pool = c.appendIfTrue(pool, id, path)
	}
	slices.SortStableFunc(pool, func(a, b litID) int { return compareForDropping(c.literals[a], c.literals[b]) })
	return pool
}

func (c *cover) appendIfTrue(pool cube, id litID, path int) cube {
	if c.truth(id, path) == Yes && !slices.Contains(pool, id) {
		return append(pool, id)
	}
	return pool
}

// compareForDropping puts long literals before short ones, and strong before weak.
func compareForDropping(a, b literal) int {
	return cmp.Or(b.p.weight()-a.p.weight(), int(a.rel)-int(b.rel), cmp.Compare(a.p.constant(), b.p.constant()))
}

// dropNeedless removes from a cube, in order, each literal but keep that it can spare.
func (c *cover) dropNeedless(from cube, keep litID) cube {
	kept := slices.Clone(from)
	for _, id := range from {
		if id == keep {
			continue
		}
		if without := kept.without(id); c.avoidsOutside(without) {
			kept = without
		}
	}
	return kept
}

func (c cube) without(ids ...litID) cube {
	return slices.DeleteFunc(slices.Clone(c), func(id litID) bool { return slices.Contains(ids, id) })
}

// avoidsOutside reports whether the cube provably holds on no path to avoid.
func (c *cover) avoidsOutside(candidate cube) bool {
	*c.work += 1 + len(c.outside)/64
	member := make([]bool, len(c.literals))
	for _, id := range candidate {
		member[id] = true
	}
	var doubtful []int
	for i, path := range c.outside {
		if blocker := c.blockers[i]; blocker >= 0 && member[blocker] {
			continue
		}
		truth, blocker := c.cubeTruth(candidate, path)
		switch truth {
		case Yes:
			return false
		case No:
			c.blockers[i] = blocker
		case Either:
			doubtful = append(doubtful, path)
		}
	}
	for _, path := range doubtful {
		if c.tired() || c.paths[path].with(c.undecided(candidate, path)...) != nil {
			return false
		}
	}
	return true
}

// covers reports whether one cube or another provably holds all along a path.
func (c *cover) covers(cubes []cube, path int) bool {
	var partial []cube
	for _, candidate := range cubes {
		switch truth, _ := c.cubeTruth(candidate, path); truth {
		case Yes:
			return true
		case Either:
			partial = append(partial, candidate)
		}
	}
	open := make([][]literal, len(partial))
	for i, candidate := range partial {
		open[i] = c.undecided(candidate, path)
	}
	slices.SortStableFunc(open, func(a, b []literal) int { return len(a) - len(b) })
	return c.noEscape(c.paths[path], open)
}

// noEscape reports whether it is impossible, where s holds, to break every conjunction.
func (c *cover) noEscape(s *state, conjunctions [][]literal) bool {
	if len(conjunctions) == 0 || c.tired() {
		return false
	}
	if slices.ContainsFunc(conjunctions[0], func(l literal) bool { return s.truth(l) == No }) {
		return c.noEscape(s, conjunctions[1:])
	}
	for _, l := range conjunctions[0] {
		if broken := s.with(l.not()); broken != nil && !c.noEscape(broken, conjunctions[1:]) {
			return false
		}
	}
	return true
}

// dropCovered removes the cubes that the others make needless, the longest first.
func (c *cover) dropCovered() {
	slices.SortStableFunc(c.cubes, func(a, b cube) int { return len(a) - len(b) })
	for i := len(c.cubes) - 1; i >= 0 && len(c.cubes) > 1 && !c.tired(); i-- {
		others := slices.Concat(c.cubes[:i], c.cubes[i+1:])
		if c.replaces(others, c.cubes[i]) {
			c.cubes = others
		}
	}
}

// replaces reports whether cubes cover every path to cover that old may touch.
func (c *cover) replaces(cubes []cube, old cube) bool {
	*c.work += len(c.inside) / 16
	return !slices.ContainsFunc(c.inside, func(path int) bool {
		truth, _ := c.cubeTruth(old, path)
		return truth != No && !c.covers(cubes, path)
	})
}

// formula returns where the verdict is Yes, by this finished cover.
func (c *cover) formula() formula {
	c.dropCovered()
	f := c.factor(c.cubes)
	if c.verdict == No {
		f = f.not()
	}
	return f.sorted()
}
