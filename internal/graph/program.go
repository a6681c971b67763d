package graph

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
)

// Program is something that builds a graph, such as a chain with its bindings.
type Program interface {
	// Build runs the program in the case of its named sizes that env stands for.
	Build(env *dim.Env) *Graph
	// Ranges returns the limits that were set on named sizes.
	Ranges() map[string]dim.Range
	// At returns the program with numbers for named sizes.
	At(sizes dim.Assignment) Program
	// Repairing returns the program as it was meant: where a view is rejected for its strides, it reshapes and goes on.
	Repairing() Program
}

// maxNamedSteps bounds the steps of all cases of the named sizes, which are kept in memory together.
const maxNamedSteps = 200_000

// Run builds a program's graph. With named sizes it builds one for each case, and returns that of the generic case.
func Run(p Program) *Graph { return explore(p, p.Build) }

// Observe is Run with a question put to the graph of each case. What the question asks of the graph's Env splits
// cases further, so each answer is exact for its case.
func Observe[T any](p Program, question func(*Graph) T) (*Graph, map[*Graph]T) {
	answers := map[*Graph]T{}
	return explore(p, func(env *dim.Env) *Graph {
		g := p.Build(env)
		answers[g] = question(g)
		return g
	}), answers
}

func explore(p Program, build func(*dim.Env) *Graph) *Graph {
	first := build(new(dim.Env))
	if len(first.Env.Names()) == 0 || first.Failure != nil && !first.Rejected() {
		return first
	}
	cases, err := exploreWithinLimit(p, first, build)
	if err != nil {
		first.Abandon(err)
		return first
	}
	generic := cases.Generic()
	for _, g := range cases.All() {
		// A case without an answer would make every condition a guess.
		if failure := g.Failure; failure != nil && !g.Rejected() {
			if g != generic {
				failure.message = "at some sizes, " + failure.Message()
				failure.Hint = diag.Bind("bind " + strings.Join(cases.Names(), " or "))
			}
			generic.Failure = failure
			return generic
		}
	}
	generic.Named = &Named{cases}
	return generic
}

func exploreWithinLimit(p Program, first *Graph, build func(*dim.Env) *Graph) (*dim.Cases[*Graph], error) {
	effort := 0
	cases, err := dim.Explore(p.Ranges(), func(env *dim.Env) *Graph {
		if effort > maxNamedSteps {
			return first
		}
		g := build(env)
		effort += g.Effort
		return g
	})
	if effort > maxNamedSteps {
		return nil, diag.Errorf(diag.Limit, "the cases of the named sizes take more than %d steps in all", maxNamedSteps).
			With(diag.Bind("bind " + first.Env.Names()[0]))
	} else if err != nil {
		return nil, BeyondLimit(err, diag.Span{})
	}
	return cases, nil
}
