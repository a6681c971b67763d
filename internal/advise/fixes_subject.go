package advise

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// mostRepairs bounds how many rejected views are replaced, since each takes a run of the whole program.
const mostRepairs = 8

// subject is the program that advice is about, and the step whose elements a fix must give.
type subject struct {
	source  *diag.Source
	options eval.Options
	target  int
}

// subjectOf returns what to advise on, and its lineage. It reports false if a report's failure leaves nothing.
func subjectOf(g *graph.Graph, options eval.Options) (about subject, l lineage, ok bool) {
	switch {
	case g.Failure == nil:
		about, l = subject{g.Source, options, g.Result}, lineageOf(g, g.Result)
		if g.Named == nil || len(l.copies) == 0 {
			return about, l, true
		}
	case g.Rejected():
		if about, ok = repaired(g, options); !ok {
			return subject{}, lineage{}, false
		}
	default:
		return subject{}, lineage{}, false
	}
	// What a search asks about named sizes would join the report's assumptions, so it has a run of its own.
	l, ok = about.in(new(dim.Env))
	return about, l, ok
}

// in runs the subject at the sizes of env. It reports false if the target is not reached there.
func (s subject) in(env *dim.Env) (lineage, bool) {
	return s.of(within(env, s.source, s.options))
}

// of returns the lineage of the target in a report of the subject, if it was reached.
func (s subject) of(g *graph.Graph) (lineage, bool) {
	if s.target >= len(g.Steps) {
		return lineage{}, false
	}
	return lineageOf(g, s.target), true
}

// repaired returns what a program with a rejected view was meant to be: the same with reshape there. The target is
// its result if that comes from the view by layout ops alone, and else the view's own step.
func repaired(g *graph.Graph, options eval.Options) (subject, bool) {
	rejected := g.Failure.Step
	for range mostRepairs {
		source, ok := withReshape(g)
		if !ok {
			break
		}
		g = within(new(dim.Env), source, options)
		if g.Failure == nil {
			break
		}
	}
	s := subject{g.Source, options, rejected}
	if g.Failure == nil {
		if l := lineageOf(g, g.Result); slices.Contains(l.steps[l.base+1:], rejected) || !g.Python {
			s.target = g.Result
		}
	}
	return s, rejected < len(g.Steps)
}

func within(env *dim.Env, source *diag.Source, options eval.Options) *graph.Graph {
	tree, err := syntax.Parse(source.Text)
	if err != nil {
		return eval.Explain(source, options)
	}
	return (&eval.Program{Source: source, Tree: tree, Options: options}).Build(env)
}

// withReshape edits the text of a rejected view so that it may copy.
func withReshape(g *graph.Graph) (*diag.Source, bool) {
	failure := g.Failure
	if failure.Why == nil || failure.Why.Code != ops.CannotMerge || failure.Place.Source != g.Source {
		return nil, false
	}
	span, replacement := failure.Place.Span, "reshape"
	if at := slices.IndexFunc(failure.Args, func(arg ops.Arg) bool { return arg.Keyword == "copy" }); at >= 0 {
		span, replacement = failure.Args[at].Span, "None"
	} else if strings.HasPrefix(strings.ToLower(g.Source.Slice(span)), "view") {
		span.End = span.Start + len("view")
	} else {
		return nil, false
	}
	return &diag.Source{Text: g.Source.Text[:span.Start] + replacement + g.Source.Text[span.End:]}, true
}
