package check

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// placeOf identifies an assertion across rounds and runs.
func placeOf(a *graph.Assertion) graph.Place { return graph.Place{Source: a.Source, Span: a.Rule.Span} }

// rounds are the times that one run met the assertion at one place, in a loop or in a layer that repeats.
type rounds []*graph.Assertion

// byPlace groups the assertions of a graph. With named sizes, those of each place are from one case that reaches it.
func byPlace(g *graph.Graph) (all []rounds) {
	cases := []*graph.Graph{mostAssertions(g)}
	if g.Named.Exact() {
		cases = append(cases, g.Named.All()...)
	}
	index := map[graph.Place]int{}
	for _, g := range cases {
		earlier := len(all)
		for i := range g.Assertions {
			a := &g.Assertions[i]
			if at, found := index[placeOf(a)]; !found {
				index[placeOf(a)], all = len(all), append(all, rounds{a})
			} else if at >= earlier {
				all[at] = append(all[at], a)
			}
		}
	}
	return all
}

func roundsAt(g *graph.Graph, place graph.Place) (found rounds) {
	for i := range g.Assertions {
		if a := &g.Assertions[i]; placeOf(a) == place {
			found = append(found, a)
		}
	}
	return found
}

// Implies reports whether an assertion holds if a later one does, as a limit on a running total does. Testing just the
// later one spares a long loop from adding up all its steps in every round.
func Implies(later, earlier *graph.Assertion) bool {
	kind := kindNamed(later.Rule.Name)
	sameLimit := later.Rule.Value == nil || later.ValueErr == nil && earlier.ValueErr == nil && ops.Equal(later.Value, earlier.Value)
	return kind != nil && kind.About != AboutTensor && placeOf(later) == placeOf(earlier) && later.From == earlier.From && sameLimit &&
		earlier.Unknown == nil
}

func (r rounds) isImplied(i int) bool { return i+1 < len(r) && Implies(r[i+1], r[i]) }

// test returns the finding of the first round that does not hold, or nil.
func (r rounds) test(g *graph.Graph) *Finding {
	start := 0
	for i := range r {
		if r.isImplied(i) {
			continue
		}
		if finding := testOnce(g, r[i]); finding != nil {
			if first := start + sort.Search(i-start, func(k int) bool { return !Holds(g, r[start+k]) }); first < i {
				i, finding = first, testOnce(g, r[first])
			}
			finding.Notes = append(r.whichRound(i), finding.Notes...)
			return finding
		}
		start = i + 1
	}
	return nil
}

// whichRound says in which round and layer an assertion failed, where there is a choice.
func (r rounds) whichRound(i int) []Note {
	in := r[i].Module
	if len(r) > 1 {
		in = strings.TrimPrefix(fmt.Sprintf("%s, round %d of %d", in, i+1, len(r)), ", ")
	}
	if in == "" {
		return nil
	}
	return []Note{{Label: "in", Message: in}}
}

// unknownAmong returns the first call that could not be followed among the steps that an assertion adds up.
func unknownAmong(g *graph.Graph, a *graph.Assertion) *graph.Remark {
	i, _ := slices.BinarySearchFunc(g.Unknown, a.From, func(call graph.Remark, from int) int { return call.Steps - from })
	if i < min(len(g.Unknown), a.Unfollowed) {
		return &g.Unknown[i]
	}
	return nil
}

func noAnswerFor(call *graph.Remark, why string) *diag.Error {
	return diag.Errorf(diag.Unsupported, "%s: at %s, %s", why, call.Place.Where(), call.Message).With(call.Hint)
}
