package edit

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
)

// costOfAnEdit makes the fewest edits win among sets that copy the same.
const costOfAnEdit = 0.25

// leastMinorShare is the share of all copied bytes that a minor change must save.
const leastMinorShare = 0.005

// search chooses among the changes that a graph's source allows.
type search struct {
	*trial
	Options
	sites   []*site   // by step; nil where there is none
	changes []*change // in the order of their first steps
	byStep  [][]*change
	// banned has the changes that failed a proof, and keepsFormat the convolutions that those gave another memory
	// format. Each comes with the fault.
	banned      map[*change]string
	keepsFormat map[*site]string
	given       map[*change]bool // the changes in the trial that must stay
	ownFiles    map[*file]bool
	guard       *guard
}

func newSearch(g *graph.Graph, options Options) *search {
	if g.Named != nil { // what a search asks about named sizes would join the assumptions that are shown
		g = g.Program.Build(new(dim.Env))
	}
	s := &search{Options: options, sites: make([]*site, len(g.Steps)), byStep: make([][]*change, len(g.Steps)), banned: map[*change]string{}}
	s.keepsFormat, s.ownFiles = map[*site]string{}, map[*file]bool{}
	files := sources{}
	var used []*site
	for i := range g.Steps {
		step := &g.Steps[i]
		at := files.locate(step.Place, nameOf(step))
		// A weight that the expression is the first to use is not one of its steps.
		if at == nil || step.Op == nil && len(step.Inputs) == 0 {
			continue
		}
		if len(at.steps) == 0 {
			used = append(used, at)
		}
		s.sites[i], at.steps = at, append(at.steps, i)
	}
	for place := range g.Entered {
		if files[place.Source] == nil { // no step is there
			continue
		}
		if at := files.locate(place, anyCall); at != nil {
			at.wasEntered = true
		}
	}
	s.trial = newTrial(g, options.Effort)
	s.guard = newGuard(s)
	s.allowViews(s.isOwn)
	for _, at := range used {
		if results := at.results(g); len(results) > 0 && !at.isIgnored() {
			s.addChanges(at, results)
		}
	}
	return s
}

func (s *search) addChanges(at *site, results []int) {
	for _, kind := range kindsOfChange {
		if c := kind(s, at, results); c != nil {
			if c.site, s.changes = at, append(s.changes, c); c.steps == nil {
				c.steps = results
			}
			for _, i := range c.steps {
				s.byStep[i] = append(s.byStep[i], c)
			}
		}
	}
}

// isOwn asks once for each file, since the answer takes a look at the disk.
func (s *search) isOwn(at *site) bool {
	if _, known := s.ownFiles[at.file]; !known {
		s.ownFiles[at.file] = s.IsOwn == nil || s.IsOwn(at.file.Source)
	}
	return s.ownFiles[at.file]
}

// allowViews lets the views in some files become reshapes.
func (s *search) allowViews(mayEdit func(*site) bool) {
	for i, at := range s.sites {
		if _, isView := s.g.Steps[i].AllowingCopy(); isView && at != nil && at.isView() && !at.isIgnored() && mayEdit(at) {
			s.reshapes[i] = true
		}
	}
}

func (s *search) score() float64 { return s.cost + costOfAnEdit*float64(s.made) }

// try toggles changes, and keeps them if keep says so. That gets the length of the log before them.
func (s *search) try(changes []*change, keep func(mark int) bool) bool {
	mark, works := len(s.log), true
	for _, c := range changes {
		// A change takes the place of any other at its steps.
		for _, i := range c.steps {
			if other := s.state[i].change; works && other != nil && other != c {
				works = !s.given[other] && s.toggle(other)
			}
		}
		works = works && s.toggle(c)
	}
	if works && keep(mark) {
		return true
	}
	s.undo(mark)
	return false
}

// make toggles changes, and reports whether they work.
func (s *search) make(changes ...*change) bool { return s.try(changes, func(int) bool { return true }) }

// start puts the trial back to just these changes.
func (s *search) start(changes []*change) {
	s.undo(0)
	s.make(changes...)
}

// pays reports whether more changes are safe, and copy less than those before.
func (s *search) pays(before, more []*change) bool {
	s.start(before)
	cost := s.cost
	return s.try(more, func(int) bool { return s.cost < cost && s.guard.objection() == "" })
}

// improve returns the changes to add to those given. It stops where no one change, and no two that meet, gain anything.
func (s *search) improve(given []*change, allowed func(*change) bool) []*change {
	s.start(given)
	s.given = map[*change]bool{}
	for _, c := range given {
		s.given[c] = true
	}
	isOpen := func(c *change) bool {
		if s.effort <= 0 || s.banned[c] != "" || !allowed(c) || s.given[c] {
			return false
		}
		return s.isMade(c) || !c.adds || slices.ContainsFunc(c.steps, func(i int) bool { return !s.state[i].tensor.Contiguous(s.g.Env) })
	}
	for s.takeSafely(s.singles(isOpen)) || s.takeSafely(s.pairs(isOpen)) {
	}
	return slices.DeleteFunc(slices.Clone(s.changes), func(c *change) bool { return !s.isMade(c) || s.given[c] })
}

// move is toggles that gain something together.
type move struct {
	changes []*change
	gain    float64 // when it was found; zero for a pair
}

// takeSafely takes the moves that still gain something, and are safe. The guard reads the whole graph, so it is asked
// about all of them at once, and only if it objects about each half.
func (s *search) takeSafely(moves []move) (took bool) {
	mark := len(s.log)
	for _, m := range moves {
		// One that has lost some of its worth to those before it waits for the next round, where it may not be the best.
		if len(m.changes) > 1 || !took || s.gainOf(m.changes[0]) >= m.gain {
			took = s.take(m.changes) || took
		}
	}
	if !took || s.guard.objection() == "" {
		return took
	}
	if s.undo(mark); len(moves) == 1 || s.effort < -QuickEffort {
		return false
	}
	took = s.takeSafely(moves[:len(moves)/2])
	return s.takeSafely(moves[len(moves)/2:]) || took
}

// take keeps toggles that gain something. None may trade a repeat or a clone for more layout copies.
func (s *search) take(changes []*change) bool {
	score, layoutCost := s.score(), s.layoutCost
	if slices.ContainsFunc(changes, func(c *change) bool { return c.isMinor && !s.isMade(c) }) {
		score -= leastMinorShare * s.cost
	}
	return s.try(changes, func(int) bool { return s.score() < score && s.layoutCost <= layoutCost })
}

func (s *search) gainOf(c *change) (gain float64) {
	score := s.score()
	s.try([]*change{c}, func(int) bool { gain = score - s.score(); return false })
	return gain
}

// byGain returns a move for each of the changes that pass a test, the best first.
func (s *search) byGain(changes []*change, test func(*change) bool) (moves []move) {
	for _, c := range changes {
		if test(c) {
			moves = append(moves, move{[]*change{c}, s.gainOf(c)})
		}
	}
	slices.SortStableFunc(moves, func(a, b move) int { return cmp.Compare(b.gain, a.gain) })
	return moves
}

// singles finds the changes that gain alone.
func (s *search) singles(isOpen func(*change) bool) []move {
	return slices.DeleteFunc(s.byGain(s.changes, isOpen), func(m move) bool { return m.gain <= 0 })
}

// pairs finds two changes of which neither is any good alone, as when a copy moves to a better place.
func (s *search) pairs(isOpen func(*change) bool) (moves []move) {
	for _, first := range s.changes {
		if !isOpen(first) {
			continue
		}
		score := s.score()
		s.try([]*change{first}, func(mark int) bool {
			for _, second := range s.near(s.touched(mark)) {
				if second != first && isOpen(second) && s.score()-s.gainOf(second) < score {
					moves = append(moves, move{changes: []*change{first, second}})
				}
			}
			return false
		})
	}
	return moves
}

// near lists the changes at some steps, and at their operands.
func (s *search) near(steps []int) (changes []*change) {
	for _, step := range steps {
		for _, i := range append([]int{step}, s.g.Steps[step].Inputs...) {
			changes = append(changes, s.byStep[i]...)
		}
	}
	return each.Distinct(changes)
}

func (s *search) bytesBefore() (bytes dim.Dim) {
	for i := range s.g.Steps {
		bytes = bytes.Add(s.unchanged(i).bytes)
	}
	return bytes
}

// savedSince returns the bytes that the steps no longer copy, since the log had this length.
func (s *search) savedSince(mark int) (bytes dim.Dim) {
	for _, first := range each.Firsts(s.log[mark:], func(entry logEntry) int { return entry.step }) {
		bytes = bytes.Add(first.was.bytes).Sub(s.state[first.step].bytes)
	}
	return s.g.Env.Simplify(bytes)
}
