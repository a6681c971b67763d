package graph

import (
	"cmp"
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
	// IsPython tells Python from a chain.
	IsPython() bool
	// At returns the program with numbers for named sizes.
	At(sizes dim.Assignment) Program
	// Repairing returns the program as it was meant: where a view is rejected for its strides, it reshapes and goes on.
	Repairing() Program
	// Edited returns the Python program with each of its files as edit returns it.
	Edited(edit func(*diag.Source) *diag.Source) Program
}

// maxNamedSteps bounds the steps of all cases of the named sizes, which are kept in memory together.
// Python has an answer without the other cases, so it gives up on them sooner: after about two seconds.
const maxNamedSteps, maxNamedPythonSteps = 200_000, 70_000

// Run builds a program's graph. With named sizes it builds one for each case, and returns that of the generic case.
// Where the other cases are too much work, or one has no answer, a chain fails and Python is [Named.GenericOnly].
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
	// Most chains have no names, and are spared the exploration. Python takes too long to be run once more for that.
	var first *Graph
	if !p.IsPython() {
		if first = build(new(dim.Env)); first.needsNoCases() {
			return first
		}
	}
	generic, cases, err := exploreWithinLimit(p, build)
	switch {
	case first == nil && generic != nil && generic.needsNoCases():
		return generic
	case err != nil && p.IsPython() && generic != nil && generic.Env.Err() == nil:
		return generic.alone("there are too many cases to work through")
	case err != nil:
		if first == nil {
			first = build(new(dim.Env))
		}
		first.Abandon(err)
		return first
	}
	for _, g := range cases.All() {
		// A case without an answer would make every condition a guess.
		switch failure := g.Failure; {
		case len(g.Unknown) > 0 && len(generic.Unknown) == 0:
			return generic.alone("at some sizes, " + g.Unknown[0].Message)
		case !g.unanswered():
		case failure.NoTensor:
			return generic.alone("the program makes no tensor")
		case g == generic:
			return generic
		case generic.Python:
			return generic.alone("at some sizes, " + failure.Message())
		default:
			failure.message = "at some sizes, " + failure.Message()
			failure.Hint = diag.Bind("bind " + strings.Join(cases.Names(), " or "))
			generic.Failure = failure
			return generic
		}
	}
	generic.Named = &Named{Cases: cases, generic: generic}
	return generic
}

func (g *Graph) unanswered() bool { return g.Failure != nil && !g.Rejected() }

func (g *Graph) needsNoCases() bool {
	return len(g.Env.Names()) == 0 || g.unanswered() && !g.Failure.NoTensor
}

// alone marks the generic case as the only one that is known.
func (g *Graph) alone(why string) *Graph {
	g.Named = &Named{Unexplored: why, generic: g}
	return g
}

// exploreWithinLimit returns the generic case even if it gives up on the others.
func exploreWithinLimit(p Program, build func(*dim.Env) *Graph) (generic *Graph, _ *dim.Cases[*Graph], _ error) {
	effort, most := 0, maxNamedSteps
	if p.IsPython() {
		most = maxNamedPythonSteps
	}
	cases, err := dim.Explore(p.Ranges(), func(env *dim.Env) *Graph {
		if effort > most || generic != nil && generic.needsNoCases() {
			return generic
		}
		g := build(env)
		effort, generic = effort+g.Effort, cmp.Or(generic, g)
		return g
	})
	if effort > most && !generic.needsNoCases() {
		return generic, nil, diag.Errorf(diag.Limit, "checking every case of the named sizes would take more than %d steps", most).
			With(diag.Bind("bind " + generic.Env.Names()[0]))
	} else if err != nil {
		return generic, nil, BeyondLimit(err, diag.Span{})
	}
	return generic, cases, nil
}
