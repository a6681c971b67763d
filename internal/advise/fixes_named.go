package advise

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
)

// mostExplored bounds the cases of the named sizes, times the steps of each, in which fixes are replayed.
const mostExplored = 1024

// withConditions keeps the fixes that hold in the generic case, each with the sizes for which it was verified.
// Where there are too many cases to replay them in all, those are the generic case's.
func (s subject) withConditions(fixes []Fix, named *eval.Named) []Fix {
	// Following elements asks of every size whether it is 1, even where the ops did not.
	cases := max(len(named.All()), 1<<len(named.Names()))
	if len(fixes) == 0 || cases*(s.target+1) > mostExplored {
		return s.inGenericCase(fixes)
	}
	options := s.options
	options.Observe = func(r *eval.Report) any { return s.verdicts(r, fixes) }
	generic := eval.Explain(s.source, options)
	if generic.Named == nil {
		return s.inGenericCase(fixes)
	}
	var kept []Fix
	for i, fix := range fixes {
		verdict := func(r *eval.Report) dim.Truth { return r.Observed.([]dim.Truth)[i] }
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
		r := eval.ExplainWithin(new(dim.Env), s.source, s.options)
		if s.verdicts(r, []Fix{fix})[0] != dim.Yes {
			continue
		}
		var conditions []string
		for _, name := range r.Env.Names() {
			conditions = append(conditions, name+" > 1")
		}
		fix.Condition = strings.Join(append(conditions, r.Env.Assumes()...), " and ")
		kept = append(kept, fix)
	}
	return kept
}

// verdicts says of each fix whether it is right in a report's case, and a view there if it claims to be one.
// It does not matter where the original fails.
func (s subject) verdicts(r *eval.Report, fixes []Fix) []dim.Truth {
	verdicts := slices.Repeat([]dim.Truth{dim.Either}, len(fixes))
	original, reached := s.of(r)
	if !reached {
		return verdicts
	}
	for i, fix := range fixes {
		solve := &solver{env: r.Env}
		replayed, works := solve.replay(fix.Chain, original.root().Framework)
		free := dim.Identical(fix.BytesCopied, dim.Of(0))
		verdicts[i] = dim.TruthOf(works && solve.standsFor(replayed, original) && (!free || isZero(r.Env, replayed.bytesCopied())))
	}
	return verdicts
}

// viewUnderAssumptions asks again in the report's own Env, so that what the answer rests on is listed with the rest.
func (s subject) viewUnderAssumptions(r *eval.Report) viewing {
	l, ok := s.of(r)
	if r.Failure != nil {
		l, ok = s.in(r.Env)
	}
	if !ok {
		return viewing{possible: dim.Either}
	}
	return (&solver{env: r.Env}).viewOfBase(l)
}
