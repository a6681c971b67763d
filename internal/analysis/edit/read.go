package edit

import (
	"slices"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
)

// Reading returns a program that tlayout's own interpreter runs, given its graph. Its proof is to run the edited text,
// in every case of the named sizes.
func Reading(g *graph.Graph) Program { return &reading{original: g} }

type reading struct{ original, latest *graph.Graph }

// Run implements Program.
func (r *reading) Run(edits []Edit) (*graph.Graph, error) {
	if r.latest = r.original; len(edits) > 0 {
		r.latest = r.run(edits)
	}
	return r.latest, nil
}

func (r *reading) run(edits []Edit) *graph.Graph {
	return graph.Run(r.original.Program.Edited(func(source *diag.Source) *diag.Source { return Apply(source, edits) }))
}

// Prove implements Program.
func (r *reading) Prove(edits []Edit) (verdict Verdict, _ error) {
	switch was, now := r.latest, r.run(edits); {
	case now.Failure != nil:
		verdict.Fault = "the program would then fail: " + now.Failure.Message()
	case len(now.Unknown) > len(was.Unknown):
		verdict.Fault = "tlayout could then not follow the program: " + now.Unknown[len(now.Unknown)-1].Message
	case !slices.Equal(now.Printed, was.Printed):
		verdict.Fault = "the program would then print something else"
	case copiedOutsideInit(now) >= copiedOutsideInit(was):
		verdict.Fault = "the edit would not reduce what the program copies"
	case was.Named.Exact() && (!now.Named.Exact() || failsAtMoreSizes(was, now)):
		verdict.Fault = "the program might then fail at other sizes"
	default:
		if broken := brokenAssertion(was, now); broken != nil {
			verdict.Fault = "the assertion at " + broken.At.Source.Where(broken.At.Span) + " would no longer hold"
		}
	}
	return verdict, nil
}

// brokenAssertion returns the first assertion that held before the edits, and does not with them. The guard cannot see
// that of a peak: a view keeps the whole of its operand alive, where a copy did not.
func brokenAssertion(was, now *graph.Graph) *check.Verdict {
	if !slices.ContainsFunc(was.Assertions, func(a graph.Assertion) bool { return a.Rule.Name == check.MaxPeak }) {
		return nil
	}
	before, after := check.VerdictsOf(was), check.VerdictsOf(now)
	for i := range min(len(before), len(after)) {
		if before[i].Finding == nil && after[i].Finding != nil {
			return &before[i]
		}
	}
	return nil
}

func copiedOutsideInit(g *graph.Graph) (bytes float64) {
	for i := range g.Steps {
		if !g.Steps[i].InInit {
			bytes += weigh(g.Steps[i].BytesCopied())
		}
	}
	return bytes
}

// failsAtMoreSizes tries the original at the smallest sizes of each case in which the edited program fails.
func failsAtMoreSizes(was, now *graph.Graph) bool {
	return slices.ContainsFunc(now.Named.All(), func(g *graph.Graph) bool {
		if g.Failure == nil {
			return false
		}
		sizes, found := now.Named.When(func(other *graph.Graph) dim.Truth { return dim.TruthOf(other == g) }).Smallest()
		return found && was.Program.At(sizes).Build(new(dim.Env)).Failure == nil
	})
}
