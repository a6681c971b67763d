package check

import (
	"cmp"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/syntax"
)

// observation is the outcome of one assertion in one case of the named sizes.
type observation struct {
	state state
	err   *diag.Error
}

// observe returns the worst verdict of all rounds.
func observe(g *graph.Graph, place graph.Place) (worst observation) {
	rounds := roundsAt(g, place)
	for i, a := range rounds {
		if worst.err == nil && !rounds.isImplied(i) {
			state, err := stateOf(g, a)
			worst = observation{max(worst.state, state), err}
		}
	}
	return worst
}

// prover tests assertions at every size.
type prover struct {
	// pastLimit is an exploration that ran into a limit. Reaching one takes a second or two, so no other is started.
	pastLimit *graph.Graph
}

// observeEachCase explores the program for one assertion. Exploring for all at once would multiply their cases.
func (v *prover) observeEachCase(g *graph.Graph, a *graph.Assertion) (*graph.Graph, map[*graph.Graph]observation) {
	kind := kindNamed(a.Rule.Name)
	countsCopies := kind != nil && kind.About == AboutCopies && (a.Rule.Value == nil || syntax.Is[*syntax.Int](a.Rule.Value))
	if !isPythonAssert(a) && !countsCopies {
		if v.pastLimit != nil {
			return v.pastLimit, nil
		}
		explored, observed := graph.Observe(g.Program, func(g *graph.Graph) observation { return observe(g, placeOf(a)) })
		if explored.Named == nil && explored.Failure != nil && explored.Failure.Kind == diag.Limit {
			v.pastLimit = explored
		}
		return explored, observed
	}
	// It compares no sizes, so the cases that there are already settle it.
	observed := map[*graph.Graph]observation{}
	for _, other := range g.Named.All() {
		observed[other] = observe(other, placeOf(a))
	}
	return g, observed
}

// testGenericCase can refute an assertion, and never prove it.
func testGenericCase(g *graph.Graph, r rounds) *Finding {
	generic := r.test(g)
	if generic == nil {
		return undecidedAt(r[0].Rule.Name, Locate(r[0].Source, r[0].Rule.Span), "it holds in the one case of the named sizes that was checked, but "+g.Named.Unexplored, g.Named.Names())
	} else if generic.Error {
		return generic
	}
	finding, _ := tryNumbers(g, func(concrete *graph.Graph) *Finding { return roundsAt(concrete, placeOf(r[0])).test(concrete) })
	return cmp.Or(finding, generic)
}

func (v *prover) testAtEverySize(g *graph.Graph, a *graph.Assertion) *Finding {
	g, observed := v.observeEachCase(g, a)
	if err := observed[g].err; err != nil {
		return errorAt(a, err)
	}
	p, at := g.Program, Locate(a.Source, a.Rule.Span)
	switch own := roundsAt(g, placeOf(a)); {
	case g.Named == nil:
		return undecidedAt(a.Rule.Name, at, g.Failure.Message(), g.Env.Names())
	case g.Named.GenericOnly() && own == nil:
		return undecidedAt(a.Rule.Name, at, g.Named.Unexplored, g.Named.Names())
	case g.Named.GenericOnly():
		return testGenericCase(g, own)
	}
	for _, other := range g.Named.All() {
		if err := observed[other].err; err != nil && err.Kind == diag.Unsupported {
			return errorAt(a, err)
		}
	}
	notProved, refuted := reaches(g.Named, observed, undecided), reaches(g.Named, observed, violated)
	if notProved.Never() {
		return nil
	}
	find := func(concrete *graph.Graph) *Finding { return roundsAt(concrete, placeOf(a)).test(concrete) }
	isExact := g.Named.Example(func(g *graph.Graph) bool { return observed[g].state == undecided }) == nil
	if finding := counterexample(p, notProved, find); finding != nil {
		if isExact {
			finding.When, finding.Always = refuted.String(), refuted.Always()
		}
		return finding
	}
	// The solver could not decide. Trying numbers may still find a failure, or cover every size in the ranges.
	if finding, triedAll := tryNumbers(g, find); finding != nil || triedAll {
		return finding
	}
	if finding := counterexample(p, refuted, find); finding != nil {
		return finding
	}
	return undecidedAt(a.Rule.Name, at, "it may fail if "+notProved.String(), g.Named.Names())
}

// reaches returns the sizes at which the observed assertion is in this state or a worse one.
func reaches(named *graph.Named, observed map[*graph.Graph]observation, least state) dim.Condition {
	return named.When(func(g *graph.Graph) dim.Truth {
		if observed[g].state == unreached {
			return dim.Either
		}
		return dim.TruthOf(observed[g].state >= least)
	})
}

// counterexample runs the program with numbers, at the smallest of the sizes. That confirms the failure, and gives
// wanted and found values that the user can try. It returns nil if there is no finding at those sizes.
func counterexample(p graph.Program, suspects dim.Condition, find func(*graph.Graph) *Finding) *Finding {
	if sizes, found := suspects.Smallest(); found {
		return findAt(p, sizes, find)
	}
	return nil
}

func findAt(p graph.Program, sizes dim.Assignment, find func(*graph.Graph) *Finding) *Finding {
	finding := find(graph.Run(p.At(sizes)))
	if finding != nil {
		finding.Counterexample, finding.Message = sizes, "at "+sizes.String()+", "+finding.Message
	}
	return finding
}

func undecidedAt(rule string, at Location, why string, names []string) *Finding {
	hint := diag.Bind("bind "+strings.Join(names, " or ")+" to a number or a short range", names[0]+"=1..8")
	return &Finding{Rule: rule, Message: "cannot decide this for every size: " + why, Hint: hint, At: at, Undecided: true}
}

// failures returns the findings for a graph without a result. With named sizes, there is one for each step that is
// rejected at some size.
func failures(g *graph.Graph, call graph.Place) []Finding {
	switch {
	case g.Named.Exact():
	case g.Failure != nil:
		return []Finding{*whyNoResult(g)}
	case g.Named.GenericOnly():
		last := cmp.Or(call, g.Final().Place)
		why := "the program runs in the one case of the named sizes that was checked, but " + g.Named.Unexplored
		return []Finding{*undecidedAt(Rejected, Locate(last.Source, last.Span), why, g.Named.Names())}
	default:
		return nil
	}
	var findings []Finding
	seen := map[graph.Place]bool{}
	for _, example := range g.Named.All() {
		if example.Failure != nil && !seen[example.Failure.Place] {
			seen[example.Failure.Place] = true
			findings = append(findings, *rejection(g.Named, example))
		}
	}
	return findings
}

// rejection describes the place at which one case fails. Sizes that fail at an earlier step are ignored in its
// condition.
func rejection(named *graph.Named, example *graph.Graph) *Finding {
	place := example.Failure.Place
	failsHere := func(g *graph.Graph) bool { return g.Rejected() && g.Failure.Place == place }
	when := named.When(func(g *graph.Graph) dim.Truth {
		switch _, isDone := named.StepAt(g, named.SiteOf(example, len(example.Steps))); {
		case failsHere(g):
			return dim.Yes
		case g.Failure != nil && !isDone:
			return dim.Either
		}
		return dim.No
	})
	finding := counterexample(example.Program, when, func(concrete *graph.Graph) *Finding {
		if !failsHere(concrete) {
			return nil
		}
		return whyNoResult(concrete)
	})
	if finding == nil {
		return undecidedAt(Rejected, Locate(place.Source, place.Span), "it may be rejected if "+when.String(), named.Names())
	}
	finding.When, finding.Always = when.String(), when.Always()
	return finding
}
