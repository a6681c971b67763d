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
	outside  []rival
	cubes    []cube
	deadline int
}

// A rival is a path to avoid, and the literals that last ruled it out.
type rival struct {
	path   int
	reason cube
}

func (t *table) newCover(verdicts []Truth, verdict Truth, deadline int) *cover {
	c := &cover{table: t, verdict: verdict, deadline: deadline}
	for i, v := range verdicts {
		if v == verdict {
			c.inside = append(c.inside, i)
		} else if v != Either {
			c.outside = append(c.outside, rival{path: i})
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
		return slices.Clone(c.own[path])
	}
	pool := c.consequences(path)
	wide := c.dropNeedless(c.simplestEnough(pool), noLiteral)
	// One literal may do the work of two: T > 2 for T > 1 and T != 2.
	var known *state
	for _, id := range slices.Backward(pool) {
		if slices.Contains(wide, id) || !c.mayReplaceTwo(id, wide) {
			continue
		}
		if known == nil {
			known = c.base.deduce(c.expand(wide))
		}
		if known == nil || c.tired() {
			break
		}
		if known.truth(c.literals[id]) != Yes {
			continue
		}
		if shorter := c.dropNeedless(append(slices.Clone(wide), id), id); len(shorter) < len(wide) {
			wide, known = shorter, nil
		}
	}
	return wide
}

// simplestEnough drops the long literals of a pool at once, if the short suffice.
func (c *cover) simplestEnough(pool cube) cube {
	for i := len(pool) - 1; i > 0; i-- {
		if c.literals[pool[i-1]].p.weight() > c.literals[pool[i]].p.weight() && c.avoidsOutside(pool[i:]) {
			return pool[i:]
		}
	}
	return pool
}

// mayReplaceTwo reports whether a literal shares names with two of the cube, and
// is no longer than a pair of them.
func (c *cover) mayReplaceTwo(id litID, of cube) bool {
	count, longest := 0, 0
	for _, other := range of {
		if p := c.literals[other].p; p.anyVariable(c.literals[id].p.mentions) {
			count, longest = count+1, max(longest, p.weight())
		}
	}
	return count >= 2 && c.literals[id].p.weight() <= longest+1
}

// consequences lists literals that hold on the path: its own, variants of those,
// and those of other paths. The ones most worth dropping stand first.
func (c *cover) consequences(path int) cube {
	pool := slices.Clone(c.own[path])
	fixed := c.paths[path].numbersOnly()
	for _, id := range c.own[path] {
		if c.literals[id].isAboutLeastSize() {
			continue
		}
		variants := c.literals[id].neighbours()
		if c.literals[id].p.weight() > 1 {
			variants = append(variants, fixed.simplify(c.literals[id]))
		}
		for _, l := range variants {
			if l = c.base.readable(l.primitive()); l.p.Err() == nil && l.not().p.Err() == nil && c.base.check(l) == Either {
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

// isAboutLeastSize reports whether l is like T > 1 or T == 1, which no variant improves on.
func (l literal) isAboutLeastSize() bool {
	v, k := l.p.linear()
	return l.rel == atLeast && v != nil && v.isName() &&
		(k == 1 && l.p.constant() == -v.limits.lo-1 || k == -1 && l.p.constant() == v.limits.lo)
}

// numbersOnly returns a state that knows only which names are numbers in s.
func (s *state) numbersOnly() *state {
	return &state{bindings: slices.DeleteFunc(slices.Clone(s.bindings), func(b binding) bool { return b.value.p != nil })}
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
	absent := func(id litID) bool { return !member[id] }
	var doubtful []int
	for i := range c.outside {
		r := &c.outside[i]
		if len(r.reason) > 0 && !slices.ContainsFunc(r.reason, absent) {
			continue
		}
		switch truth, blocker := c.cubeTruth(candidate, r.path); truth {
		case Yes:
			return false
		case No:
			r.reason = append(r.reason[:0], blocker)
		case Either:
			doubtful = append(doubtful, i)
		}
	}
	for _, i := range doubtful {
		if r := c.outside[i]; c.tired() || !c.rulesOut(candidate, &c.outside[i]) {
			// It is likely to stop the next candidate too.
			copy(c.outside[1:], c.outside[:i])
			c.outside[0] = r
			return false
		}
	}
	return true
}

// rulesOut reports whether the literals of a cube together contradict a path.
func (c *cover) rulesOut(candidate cube, r *rival) bool {
	open := c.undecided(candidate, r.path)
	if path, literals := c.paths[r.path], c.expand(open); c.meetAtCorner(path, literals) || path.with(literals...) != nil {
		return false
	}
	r.reason = open
	return true
}

// meetAtCorner tries the least sizes that the bounds allow, which usually shows
// far sooner than reasoning that some literals can hold on a path.
func (sp *space) meetAtCorner(path *state, literals []literal) bool {
	r := sp.region(path, 0)
	for _, l := range literals {
		if v, k := l.p.linear(); k == 1 && v.isName() && l.rel != unequal && v.order < len(r.corner) {
			r.corner[v.order] = max(r.corner[v.order], -l.p.constant())
		}
	}
	_, blocked := sp.obstacle(r.corner, literals)
	if !blocked {
		_, blocked = sp.obstacle(r.corner, path.given)
	}
	return !blocked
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
		open[i] = c.expand(c.undecided(candidate, path))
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

// preferBounds writes T > 2 for T != 2 where the sizes below do not matter.
func (c *cover) preferBounds() {
	for _, old := range c.cubes {
		for i, id := range old {
			l := c.literals[id]
			if v, _ := l.p.linear(); v == nil || l.rel != unequal || c.tired() {
				continue
			}
			wide := slices.Clone(old)
			if old[i] = c.intern(literal{atLeast, l.p.plus(-1)}); !c.replaces(c.cubes, wide) {
				old[i] = id
			}
		}
	}
}

// formula returns where the verdict is Yes, by this finished cover.
func (c *cover) formula() formula {
	c.dropCovered()
	c.preferBounds()
	f := c.factor(c.cubes)
	if c.verdict == No {
		f = f.not()
	}
	return f.inContext(c.base).sorted()
}
