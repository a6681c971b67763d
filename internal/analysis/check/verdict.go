package check

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// maxAssertions is the most places with assertions that one chain or program may have. With named sizes, each is explored on its own.
const maxAssertions = 1000

// Verdict is the outcome of one assertion.
type Verdict struct {
	Rule    string // its name
	Text    string // as typed
	At      Location
	Step    int      // the step whose tensor it is about
	Finding *Finding // nil if it holds
}

// Verdicts tests the assertions of a graph, and returns nil if it has none. An error in one is a *graph.Failure.
func Verdicts(g *graph.Graph) ([]Verdict, error) {
	verdicts := VerdictsOf(g)
	for _, verdict := range verdicts {
		if f := verdict.Finding; f != nil && f.Error {
			return nil, graph.FailureAt(f.At.Source, &diag.Error{Kind: diag.Kind(f.Rule), Message: f.Message, Hint: f.Hint, Span: f.At.Span})
		}
	}
	return verdicts, nil
}

// VerdictsOf tests the assertions that a program reached, at any size, and gives one verdict for each place.
func VerdictsOf(g *graph.Graph) []Verdict {
	var verdicts []Verdict
	all, everySize := byPlace(g), prover{}
	for i, rounds := range all[:min(len(all), maxAssertions+1)] {
		a := rounds[0]
		var finding *Finding
		switch {
		case i == maxAssertions:
			finding = errorAt(a, diag.Errorf(diag.Limit, "more than %d assertions, the limit for one chain or program", maxAssertions))
		case g.Named.GenericOnly() && isPrecondition(g, a) && rounds.test(g) == nil:
			continue
		case g.Named.GenericOnly():
			finding = testGenericCase(g, rounds)
		case g.Named != nil:
			finding = everySize.testAtEverySize(g, a)
		default:
			finding = rounds.test(g)
		}
		verdicts = append(verdicts, Verdict{Rule: a.Rule.Name, Text: textOf(a), At: Locate(a.Source, a.Rule.Span), Step: a.Subject, Finding: finding})
	}
	return verdicts
}

// isPrecondition reports whether an assertion is a function's own test of its arguments, and says nothing of layouts.
// Like a raise, it is part of whether the program runs at all.
func isPrecondition(g *graph.Graph, a *graph.Assertion) bool {
	readsLayout := a.Subject < len(g.Steps) && g.Steps[a.Subject].Escapes&graph.LayoutRead != 0
	return isPythonAssert(a) && placeOf(a).Position().Column > 1 && !readsLayout
}

// mostAssertions returns the first of the cases that reach the most assertions.
func mostAssertions(g *graph.Graph) *graph.Graph {
	if !g.Named.Exact() {
		return g
	}
	return slices.MaxFunc(g.Named.All(), func(a, b *graph.Graph) int { return len(a.Assertions) - len(b.Assertions) })
}

func errorAt(a *graph.Assertion, err *diag.Error) *Finding {
	return new(ErrorFinding(a.Source, err.At(a.Rule.Span)))
}

func (k *Kind) refuseInChain() *diag.Error {
	if k.About == AboutWaste {
		return diag.Errorf(diag.Unsupported, "%s applies to a checkpoint file, not to a chain", k.Name).
			With(diag.Set("run tlayout inspect", diag.Assertion, k.Usage()))
	}
	return nil
}

// Holds reports whether an assertion is true in the graph's case of the named sizes.
func Holds(g *graph.Graph, a *graph.Assertion) bool {
	state, err := stateOf(g, a)
	return err == nil && state == holds
}

// stateOf tests an assertion in one case, and asks no more about the sizes than the verdict needs.
func stateOf(g *graph.Graph, a *graph.Assertion) (state, *diag.Error) {
	if a.Unknown != nil {
		return undecided, noAnswerFor(a.Unknown, "this assertion depends on code that tlayout could not follow")
	} else if isPythonAssert(a) {
		return holdsIf(a.Value == ops.Bool(true)), nil
	}
	rule, err := readRule(a)
	switch {
	case err != nil:
		return undecided, err
	case rule.About == AboutWaste:
		return undecided, rule.refuseInChain()
	case rule.About == AboutTensor:
		return rule.test(g.Env, rule, g.Steps[a.Subject].Tensor), nil
	}
	allowed := rule.allows(g, a.From, a.Steps)
	if call := unknownAmong(g, a); allowed && call != nil {
		return undecided, noAnswerFor(call, "this total is only a lower bound")
	} else if branch := g.HigherPeak; allowed && rule.About == AboutPeak && branch != nil && branch.Steps <= a.Steps {
		return undecided, noAnswerFor(branch, "this peak is only a lower bound")
	} else if step := g.MayCopyInside(a.From, a.Steps); allowed && step != nil {
		return undecided, diag.Errorf(diag.Unsupported, "this total is only a lower bound: tlayout does not know whether %s copies inside", diag.Clip(step.Text))
	}
	return holdsIf(allowed), nil
}

// amount returns what the rule limits, over the steps from one index up to another.
func (r Rule) amount(g *graph.Graph, from, to int) dim.Dim {
	if r.About == AboutPeak {
		return g.PeakBetween(from, to)
	}
	count, bytes := g.CopiesBetween(from, to)
	if r.About == AboutCopies {
		return dim.Of(int64(count))
	}
	return bytes
}

func (r Rule) allows(g *graph.Graph, from, to int) bool {
	return g.Env.LessEq(r.amount(g, from, to), r.number)
}

// testOnce returns the finding of an assertion over numbers, or nil if it holds.
func testOnce(g *graph.Graph, a *graph.Assertion) *Finding {
	state, err := stateOf(g, a)
	if limit := g.Env.Err(); limit != nil && err == nil && g.Failure == nil {
		err = diag.Errorf(diag.Limit, "%v", limit)
	}
	if err != nil {
		return errorAt(a, err)
	}
	if state == holds {
		return nil
	}
	finding := describeFailure(g, a)
	finding.At = Locate(a.Source, a.Rule.Span)
	return finding
}

func describeFailure(g *graph.Graph, a *graph.Assertion) *Finding {
	if isPythonAssert(a) {
		return describePythonAssert(g, a)
	}
	rule, _ := readRule(a) // stateOf has read it
	if rule.About == AboutTensor {
		return describeTensor(g, rule, a.Subject)
	}
	count, bytes := g.CopiesBetween(a.From, a.Steps)
	found := exactBytes(rule.amount(g, a.From, a.Steps))
	if rule.About == AboutCopies {
		found = diag.Count(count, "copy") + " of " + exactBytes(bytes)
	}
	finding := rule.failure(found)
	finding.Notes = blameAmount(g, rule, a.From, a.Steps)
	return finding
}

func describeTensor(g *graph.Graph, rule Rule, subject int) *Finding {
	finding := rule.Check(g.Env, g.Steps[subject].Tensor)
	if !finding.Undecided {
		finding.Notes = []Note{blameLayout(g, rule, subject)}
	}
	return finding
}

// describePythonAssert can say what was found where the test is about one variable's tensor.
func describePythonAssert(g *graph.Graph, a *graph.Assertion) *Finding {
	finding := &Finding{Rule: graph.PythonAssert, Message: diag.Clip(a.Rule.Text) + " is false", Wanted: "True", Found: "False"}
	if a.Subject >= len(g.Steps) {
		return finding
	}
	step := &g.Steps[a.Subject]
	switch test, isAboutStep := strings.CutPrefix(a.Rule.Text, step.Variable+"."); {
	case !isAboutStep || strings.Contains(step.Variable, "."):
	case test == "is_contiguous()" && !step.Tensor.Contiguous(g.Env):
		finding = describeTensor(g, Rule{Kind: kindNamed(contiguous)}, a.Subject)
		finding.Rule = graph.PythonAssert
	default:
		found := step.Variable + " has " + foundLayout(g.Env, Rule{}, step.Tensor)
		finding.Notes = []Note{{Label: "found", Message: found}, stepNote(g, a.Subject, "made it")}
	}
	return finding
}

// whyNoResult returns the finding of a graph that failed. A rejection is the answer no, and not an error.
func whyNoResult(g *graph.Graph) *Finding {
	finding := FailureFinding(g.Failure)
	if g.Rejected() {
		finding.Error, finding.Message = false, g.Failure.Raiser()+" rejects this: "+finding.Message
		finding.Notes = causeNotes(g, g.Failure.Why, g.Failure.Args)
	}
	return &finding
}
