package graph

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
)

// Named holds the outcome at every size of a program's names.
type Named struct {
	*dim.Cases[*Graph] // nil unless Exact
	// Unexplored says why only the generic case is known, if that is so. Then there are no conditions to ask for.
	Unexplored string

	generic *Graph
	sites   *sites
}

// Exact reports whether there are named sizes, and the outcome is known for all their values. n may be nil.
func (n *Named) Exact() bool { return n != nil && n.Cases != nil }

// GenericOnly reports whether there are named sizes, and only their generic case is known. n may be nil.
func (n *Named) GenericOnly() bool { return n != nil && n.Cases == nil }

// Names lists the names that any case declared, in order.
func (n *Named) Names() []string {
	if n.Exact() {
		return n.Cases.Names()
	}
	return n.generic.Env.Names()
}

// CopiesWhen returns the sizes at which some step copies. It may say either where the program fails.
func (n *Named) CopiesWhen() dim.Condition {
	return n.When(func(g *Graph) dim.Truth {
		if g.Failure != nil {
			return dim.Either
		}
		count, _ := g.Copies(len(g.Steps))
		return dim.TruthOf(count > 0)
	})
}

// FailsWhen returns the sizes at which the framework would raise.
func (n *Named) FailsWhen() dim.Condition {
	return n.When(func(g *Graph) dim.Truth { return dim.TruthOf(g.Failure != nil) })
}

// StepCopiesWhen is CopiesAt for a step of the generic case.
func (n *Named) StepCopiesWhen(step int) dim.Condition { return n.CopiesAt(n.SiteOf(n.generic, step)) }

// StepFailsWhen is FailsAt for a step of the generic case.
func (n *Named) StepFailsWhen(step int) dim.Condition { return n.FailsAt(n.SiteOf(n.generic, step)) }

// CopiesAt returns the sizes at which a step at one of the sites copies. It may say either where the program fails
// without having done them all.
func (n *Named) CopiesAt(sites ...Site) dim.Condition {
	return n.When(func(g *Graph) dim.Truth {
		copies := dim.No
		for _, site := range sites {
			switch step, done := n.StepAt(g, site); {
			case done && g.Steps[step].Copied():
				return dim.Yes
			case !done && g.Failure != nil:
				copies = dim.Either
			}
		}
		return copies
	})
}

// FailsAt returns the sizes at which the step at a site is rejected. It may say either where an earlier one is.
func (n *Named) FailsAt(site Site) dim.Condition {
	return n.When(func(g *Graph) dim.Truth {
		switch _, done := n.StepAt(g, site); {
		case done || g.Failure == nil:
			return dim.No
		case n.SiteOf(g, len(g.Steps)) == site:
			return dim.Yes
		}
		return dim.Either
	})
}

// Skips reports whether at some size the program runs to its end without the step at a site.
func (n *Named) Skips(site Site) bool {
	return n.Example(func(g *Graph) bool { _, done := n.StepAt(g, site); return !done && g.Failure == nil }) != nil
}

// Example returns the most generic case that has the property, or nil.
func (n *Named) Example(has func(*Graph) bool) *Graph {
	for _, g := range n.All() {
		if has(g) {
			return g
		}
	}
	return nil
}

// Departure is a copy or a rejection that the generic case does not have, in the most generic case that does.
type Departure struct {
	Case *Graph
	Step int // len(Case.Steps) for a rejection
	Site Site
}

// Fails reports whether the departure is a rejection.
func (d Departure) Fails() bool { return d.Step == len(d.Case.Steps) }

// Departures lists them in the order of their steps.
func (n *Named) Departures() (list []Departure) {
	copies, fails := map[Site]bool{}, map[Site]bool{}
	note := func(seen map[Site]bool, g *Graph, step int) {
		if site := n.SiteOf(g, step); !seen[site] {
			if seen[site] = true; g != n.generic {
				list = append(list, Departure{g, step, site})
			}
		}
	}
	for _, g := range n.All() {
		for i := range g.Steps {
			if g.Steps[i].Copied() {
				note(copies, g, i)
			}
		}
	}
	for _, g := range n.All() {
		if g.Failure != nil {
			note(fails, g, len(g.Steps))
		}
	}
	slices.SortStableFunc(list, func(a, b Departure) int { return a.Step - b.Step })
	return list
}
