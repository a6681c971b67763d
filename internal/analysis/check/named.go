package check

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
)

// observation is the outcome of one assertion in one case of the named sizes.
type observation struct {
	state state
	err   *diag.Error
}

// sameAssertion matches by place, which is all that two runs have in common.
func sameAssertion(a, b *graph.Assertion) bool {
	return a.Source == b.Source && a.Rule.Span == b.Rule.Span
}

// observe returns the worst verdict: an assertion in a declared call is met once for each call.
func observe(g *graph.Graph, wanted *graph.Assertion) (worst observation) {
	for i := range g.Assertions {
		if a := &g.Assertions[i]; sameAssertion(a, wanted) && worst.err == nil {
			state, err := stateOf(g, a)
			worst = observation{max(worst.state, state), err}
		}
	}
	return worst
}

// testAtEverySize explores the program for one assertion. Exploring for all at once would multiply their cases.
func testAtEverySize(p graph.Program, a *graph.Assertion) *Finding {
	g, observed := graph.Observe(p, func(g *graph.Graph) observation { return observe(g, a) })
	if err := observed[g].err; err != nil {
		return errorAt(a, err)
	}
	at := Locate(a.Source, a.Rule.Span)
	if g.Named == nil {
		return undecidedAt(a.Rule.Name, at, g.Failure.Message(), g.Env.Names())
	}
	notProved, refuted := reaches(g.Named, observed, undecided), reaches(g.Named, observed, violated)
	if notProved.Never() {
		return nil
	}
	find := func(concrete *graph.Graph) *Finding { return findingOf(concrete, a) }
	isExact := g.Named.Example(func(g *graph.Graph) bool { return observed[g].state == undecided }) == nil
	if finding := counterexample(p, notProved, find); finding != nil {
		if isExact {
			finding.When, finding.Always = refuted.String(), refuted.Always()
		}
		return finding
	}
	// The solver could not decide. Trying numbers may still find a failure, or cover every size in the ranges.
	trials, areAll := trialsOf(p.Ranges(), g.Named.Names())
	for _, sizes := range trials {
		if finding := findAt(p, sizes, find); finding != nil {
			return finding
		}
	}
	if areAll {
		return nil
	}
	if finding := counterexample(p, refuted, find); finding != nil {
		return finding
	}
	return undecidedAt(a.Rule.Name, at, "it may fail if "+notProved.String(), g.Named.Names())
}

// reaches returns the sizes at which the observed assertion is in this state or a worse one.
func reaches(named *graph.Named, observed map[*graph.Graph]observation, least state) dim.Condition {
	return named.When(func(g *graph.Graph) dim.Truth {
		switch state := observed[g].state; {
		case state == unreached:
			return dim.Either
		case state >= least:
			return dim.Yes
		}
		return dim.No
	})
}

func findingOf(g *graph.Graph, wanted *graph.Assertion) *Finding {
	for i := range g.Assertions {
		if a := &g.Assertions[i]; sameAssertion(a, wanted) {
			if finding := testOnce(g, a); finding != nil {
				return finding
			}
		}
	}
	return nil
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
func failures(g *graph.Graph) []Finding {
	if g.Named == nil {
		if g.Failure == nil {
			return nil
		}
		return []Finding{*whyNoResult(g)}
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
		switch {
		case failsHere(g):
			return dim.Yes
		case g.Failure != nil && g.Failure.Step < example.Failure.Step:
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

// mostTrials bounds the choices of sizes that are tried one by one.
const mostTrials = 4096

// trialsOf lists small choices of sizes, those with the least product first, and says whether they are all there are.
func trialsOf(limits map[string]dim.Range, names []string) (trials []dim.Assignment, areAll bool) {
	ranges := make([]dim.Range, len(names))
	for i, name := range names {
		ranges[i] = dim.Range{Min: 1, Max: math.MaxInt64}
		if limit, limited := limits[name]; limited {
			ranges[i] = limit
		}
	}
	counts := trialCounts(ranges)
	trials, areAll = []dim.Assignment{nil}, true
	for i, name := range names {
		var longer []dim.Assignment
		for _, sizes := range trials {
			for n := range counts[i] {
				longer = append(longer, append(slices.Clip(sizes), dim.Size{Name: name, Value: ranges[i].Min + n}))
			}
		}
		trials, areAll = longer, areAll && counts[i] > ranges[i].Max-ranges[i].Min
	}
	slices.SortStableFunc(trials, func(a, b dim.Assignment) int { return cmp.Compare(product(a), product(b)) })
	return trials, areAll
}

// trialCounts shares the trials out evenly: it returns how many sizes to try from the start of each range.
func trialCounts(ranges []dim.Range) []int64 {
	counts, total := slices.Repeat([]int64{1}, len(ranges)), int64(1)
	for grew := true; grew; {
		grew = false
		for i, sizes := range ranges {
			if more := total / counts[i] * (counts[i] + 1); more <= mostTrials && counts[i] <= sizes.Max-sizes.Min {
				counts[i], total, grew = counts[i]+1, more, true
			}
		}
	}
	return counts
}

func product(sizes dim.Assignment) float64 {
	product := 1.0
	for _, size := range sizes {
		product *= float64(size.Value)
	}
	return product
}
