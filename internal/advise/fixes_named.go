package advise

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
)

// mostExplored bounds the cases of the named sizes, times the steps of each, in which fixes are replayed.
const mostExplored = 1024

// withConditions keeps the fixes that hold in the generic case, each with the sizes for which it was verified.
// Where there are too many cases to replay them in all, those are the generic case's.
func (s subject) withConditions(fixes []Fix, named *graph.Named) []Fix {
	// Following elements asks of every size whether it is 1, even where the ops did not.
	cases := max(len(named.All()), 1<<len(named.Names()))
	if len(fixes) == 0 || cases*(s.target+1) > mostExplored {
		return s.inGenericCase(fixes)
	}
	generic, verdicts := graph.Observe(within(new(dim.Env), s.source, s.options).Program, func(g *graph.Graph) []dim.Truth { return s.verdicts(g, fixes) })
	if generic.Named == nil {
		return s.inGenericCase(fixes)
	}
	var kept []Fix
	for i, fix := range fixes {
		verdict := func(g *graph.Graph) dim.Truth { return verdicts[g][i] }
		if verdict(generic) != dim.Yes {
			continue
		}
		if when := generic.Named.When(verdict); !when.Always() {
			fix.Condition = when.String()
		}
		kept = append(kept, fix)
	}
	return kept
}

func (s subject) inGenericCase(fixes []Fix) []Fix {
	var kept []Fix
	for _, fix := range fixes {
		g := within(new(dim.Env), s.source, s.options)
		if s.verdicts(g, []Fix{fix})[0] != dim.Yes {
			continue
		}
		var conditions []string
		for _, name := range g.Env.Names() {
			conditions = append(conditions, name+" > 1")
		}
		fix.Condition = strings.Join(append(conditions, g.Env.Assumes()...), " and ")
		kept = append(kept, fix)
	}
	return kept
}

// verdicts says of each fix whether it is right in a report's case, and a view there if it claims to be one.
// It does not matter where the original fails.
func (s subject) verdicts(g *graph.Graph, fixes []Fix) []dim.Truth {
	verdicts := slices.Repeat([]dim.Truth{dim.Either}, len(fixes))
	original, reached := s.of(g)
	if !reached {
		return verdicts
	}
	for i, fix := range fixes {
		solve := &solver{env: g.Env}
		replayed, works := solve.replay(fix.Chain, original.root().Framework)
		free := dim.Identical(fix.BytesCopied, dim.Of(0))
		verdicts[i] = dim.TruthOf(works && solve.standsFor(replayed, original) && (!free || isZero(g.Env, replayed.bytesCopied())))
	}
	return verdicts
}

// viewUnderAssumptions asks again in the report's own Env, so that what the answer rests on is listed with the rest.
func (s subject) viewUnderAssumptions(g *graph.Graph) viewing {
	l, ok := s.of(g)
	if g.Failure != nil {
		l, ok = s.in(g.Env)
	}
	if !ok {
		return viewing{possible: dim.Either}
	}
	return (&solver{env: g.Env}).viewOfBase(l)
}
