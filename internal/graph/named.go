package graph

import (
	"github.com/tlayout/tlayout/internal/dim"
)

// Named holds the outcome at every size of a program's names.
type Named struct {
	*dim.Cases[*Graph]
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

// StepCopiesWhen returns the sizes at which a step copies. It may say either where the step does not succeed.
func (n *Named) StepCopiesWhen(step int) dim.Condition {
	return n.When(func(g *Graph) dim.Truth {
		if step >= len(g.Steps) {
			return dim.Either
		}
		return dim.TruthOf(g.Steps[step].Copied())
	})
}

// StepFailsWhen returns the sizes at which a step is rejected. It may say either where an earlier one is.
func (n *Named) StepFailsWhen(step int) dim.Condition {
	return n.When(func(g *Graph) dim.Truth {
		if g.Failure != nil && g.Failure.Step < step {
			return dim.Either
		}
		return dim.TruthOf(g.Failure != nil && g.Failure.Step == step)
	})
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
