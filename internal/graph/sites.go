package graph

// Site identifies a step across the cases of the named sizes, which differ in their steps where the program branches
// on a size. Steps at one site have the same place and layer, and as many such steps before them.
type Site int32

// sites numbers the steps of all cases.
type sites struct {
	numbers map[siteKey]Site
	ofStep  map[*Graph][]Site  // with one more for a failure
	steps   map[*Graph][]int32 // by site: the step's index plus 1, or 0
}

type siteKey struct {
	place  Place
	module string
	round  int
}

// SiteOf returns the site of a step of one case. The step after the last stands for the case's failure.
func (n *Named) SiteOf(g *Graph, step int) Site { return n.numbered().ofStep[g][step] }

// StepAt returns the step that one case did at a site, if it did.
func (n *Named) StepAt(g *Graph, site Site) (step int, done bool) {
	steps := n.numbered().steps[g]
	if int(site) >= len(steps) {
		return 0, false
	}
	return int(steps[site]) - 1, steps[site] > 0
}

func (n *Named) numbered() *sites {
	if n.sites == nil {
		n.sites = &sites{map[siteKey]Site{}, map[*Graph][]Site{}, map[*Graph][]int32{}}
		for _, g := range n.All() {
			n.sites.addSteps(g)
		}
		for _, g := range n.All() {
			if g.Failure != nil {
				n.sites.ofStep[g] = append(n.sites.ofStep[g], n.siteOfFailure(g))
			}
		}
	}
	return n.sites
}

func (s *sites) number(key siteKey) Site {
	if _, found := s.numbers[key]; !found {
		s.numbers[key] = Site(len(s.numbers))
	}
	return s.numbers[key]
}

func (s *sites) addSteps(g *Graph) {
	ofStep, rounds := make([]Site, len(g.Steps), len(g.Steps)+1), map[siteKey]int{}
	for i := range g.Steps {
		key := siteKey{round: i} // a chain has no branches
		if g.Python {
			first := siteKey{place: g.Steps[i].Place, module: g.Steps[i].Module}
			key = siteKey{first.place, first.module, rounds[first]}
			rounds[first]++
		}
		ofStep[i] = s.number(key)
	}
	steps := make([]int32, len(s.numbers))
	for i, site := range ofStep {
		steps[site] = int32(i) + 1
	}
	s.ofStep[g], s.steps[g] = ofStep, steps
}

// siteOfFailure finds the step that a failed case was about to do: the first at that place that another case does
// after all that the two have in common.
func (n *Named) siteOfFailure(g *Graph) Site {
	s, failure := n.sites, g.Failure
	if !g.Python {
		return s.number(siteKey{round: len(g.Steps)})
	}
	for _, other := range n.All() {
		next := len(other.Steps)
		for ; next > 0; next-- {
			if _, shared := n.StepAt(g, s.ofStep[other][next-1]); shared {
				break
			}
		}
		for i := next; i < len(other.Steps); i++ {
			// What is no op, such as a raise, counts as the failure of the step that would have come next.
			if other.Steps[i].Place == failure.Place || failure.Op == nil {
				return s.ofStep[other][i]
			}
		}
	}
	rounds := 0
	for i := range g.Steps {
		if g.Steps[i].Place == failure.Place {
			rounds++
		}
	}
	return s.number(siteKey{place: failure.Place, round: -1 - rounds}) // no case gets past it
}
