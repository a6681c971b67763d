package edit

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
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
	made        int       // changes in the trial
	given       []*change // those of them that must stay
	guard       *guard
}

func newSearch(g *graph.Graph, options Options) *search {
	if g.Named != nil { // what a search asks about named sizes would join the assumptions that are shown
		g = g.Program.Build(new(dim.Env))
	}
	s := &search{Options: options, sites: make([]*site, len(g.Steps)), byStep: make([][]*change, len(g.Steps)), banned: map[*change]string{}}
	s.keepsFormat = map[*site]string{}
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
	s.trial = newTrial(g, options.Effort)
	s.guard = newGuard(s)
	s.allowViews(func(at *site) bool { return options.IsOwn == nil || options.IsOwn(at.file.Source) })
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
			c.site, s.changes = at, append(s.changes, c)
			for _, i := range c.steps {
				s.byStep[i] = append(s.byStep[i], c)
			}
		}
	}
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

// try toggles changes, and keeps them if keep says so. It gets the steps that they touched.
func (s *search) try(changes []*change, keep func(mark int) bool) bool {
	mark, made := len(s.log), s.made
	works := true
	for _, c := range changes {
		// A change takes the place of any other at its steps.
		for _, i := range c.steps {
			if other := s.state[i].change; works && other != nil && other != c {
				s.made, works = s.made-1, !slices.Contains(s.given, other) && s.toggle(other)
			}
		}
		if s.made++; s.isMade(c) {
			s.made -= 2
		}
		works = works && s.toggle(c)
	}
	if works && keep(mark) {
		return true
	}
	s.undo(mark)
	s.made = made
	return false
}

// start puts the trial back to just these changes. It reports false if they do not work.
func (s *search) start(changes []*change) bool {
	s.undo(0)
	s.made = 0
	return s.try(changes, func(int) bool { return true })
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
	s.given = given
	isOpen := func(c *change) bool {
		if s.banned[c] != "" || !allowed(c) || slices.Contains(s.given, c) {
			return false
		}
		return s.isMade(c) || !c.adds || slices.ContainsFunc(c.steps, func(i int) bool { return !s.state[i].tensor.Contiguous(s.g.Env) })
	}
	for s.effort > 0 && (s.takeSingles(isOpen) || s.takePairs(isOpen)) {
	}
	return slices.DeleteFunc(slices.Clone(s.changes), func(c *change) bool { return !s.isMade(c) || slices.Contains(given, c) })
}

// take keeps toggles that gain something and are safe. None may trade a repeat or a clone for more layout copies.
func (s *search) take(changes ...*change) bool {
	score, layoutCost := s.score(), s.layoutCost
	if slices.ContainsFunc(changes, func(c *change) bool { return c.isMinor && !s.isMade(c) }) {
		score -= leastMinorShare * s.cost
	}
	return s.try(changes, func(int) bool { return s.score() < score && s.layoutCost <= layoutCost && s.guard.objection() == "" })
}

func (s *search) gainOf(c *change) (gain float64) {
	score := s.score()
	s.try([]*change{c}, func(int) bool { gain = score - s.score(); return false })
	return gain
}

// takeSingles takes the changes that gain alone, the best first.
func (s *search) takeSingles(isOpen func(*change) bool) (took bool) {
	gains := map[*change]float64{}
	var gaining []*change
	for _, c := range s.changes {
		if s.effort > 0 && isOpen(c) {
			if gains[c] = s.gainOf(c); gains[c] > 0 {
				gaining = append(gaining, c)
			}
		}
	}
	slices.SortStableFunc(gaining, func(a, b *change) int { return cmp.Compare(gains[b], gains[a]) })
	for _, c := range gaining {
		// One that has lost some of its worth to those before it waits for the next round, where it may not be the best.
		if !took || s.gainOf(c) >= gains[c] {
			took = s.take(c) || took
		}
	}
	return took
}

// takePairs finds two changes of which neither is any good alone, as when a copy moves to a better place.
func (s *search) takePairs(isOpen func(*change) bool) (took bool) {
	for _, first := range s.changes {
		if s.effort <= 0 || !isOpen(first) {
			continue
		}
		score := s.score()
		var partners []*change
		s.try([]*change{first}, func(mark int) bool {
			for _, second := range s.near(s.touched(mark)) {
				if second != first && s.effort > 0 && isOpen(second) && s.score()-s.gainOf(second) < score {
					partners = append(partners, second)
				}
			}
			return false
		})
		took = slices.ContainsFunc(partners, func(second *change) bool { return s.take(first, second) }) || took
	}
	return took
}

// near lists the changes at some steps, and at their operands.
func (s *search) near(steps []int) (changes []*change) {
	seen := map[*change]bool{}
	for _, step := range steps {
		for _, i := range append([]int{step}, s.g.Steps[step].Inputs...) {
			for _, c := range s.byStep[i] {
				if !seen[c] {
					seen[c], changes = true, append(changes, c)
				}
			}
		}
	}
	return changes
}

func (s *search) bytesBefore() (bytes dim.Dim) {
	for i := range s.g.Steps {
		bytes = bytes.Add(s.unchanged(i).bytes)
	}
	return bytes
}

// savedSince returns the bytes that the steps no longer copy, since the log had this length.
func (s *search) savedSince(mark int) (bytes dim.Dim) {
	seen := map[int]bool{}
	for _, entry := range s.log[mark:] {
		if !seen[entry.step] {
			seen[entry.step], bytes = true, bytes.Add(entry.was.bytes).Sub(s.state[entry.step].bytes)
		}
	}
	return s.g.Env.Simplify(bytes)
}
