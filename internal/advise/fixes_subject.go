package advise

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/ops"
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
func subjectOf(r *eval.Report, options eval.Options) (about subject, l lineage, ok bool) {
	options.Observe = nil
	switch {
	case r.Failure == nil:
		about, l = subject{r.Source, options, r.Result}, lineageOf(r, r.Result)
		if r.Named == nil || len(l.copies) == 0 {
			return about, l, true
		}
	case r.Rejected():
		if about, ok = repaired(r, options); !ok {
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
	return s.of(eval.ExplainWithin(env, s.source, s.options))
}

// of returns the lineage of the target in a report of the subject, if it was reached.
func (s subject) of(r *eval.Report) (lineage, bool) {
	if s.target >= len(r.Steps) {
		return lineage{}, false
	}
	return lineageOf(r, s.target), true
}

// repaired returns what a program with a rejected view was meant to be: the same with reshape there. The target is
// its result if that comes from the view by layout ops alone, and else the view's own step.
func repaired(r *eval.Report, options eval.Options) (subject, bool) {
	rejected := r.Failure.Step
	for range mostRepairs {
		source, ok := withReshape(r)
		if !ok {
			break
		}
		r = eval.ExplainWithin(new(dim.Env), source, options)
		if r.Failure == nil {
			break
		}
	}
	s := subject{r.Source, options, rejected}
	if r.Failure == nil {
		if l := lineageOf(r, r.Result); slices.Contains(l.steps[l.base+1:], rejected) || !r.Python {
			s.target = r.Result
		}
	}
	return s, rejected < len(r.Steps)
}

// withReshape edits the text of a rejected view so that it may copy.
func withReshape(r *eval.Report) (*diag.Source, bool) {
	failure := r.Failure
	if failure.Why == nil || failure.Why.Code != ops.CannotMerge || failure.Place.Source != r.Source {
		return nil, false
	}
	span, replacement := failure.Place.Span, "reshape"
	if at := slices.IndexFunc(failure.Args, func(arg ops.Arg) bool { return arg.Keyword == "copy" }); at >= 0 {
		span, replacement = failure.Args[at].Span, "None"
	} else if strings.HasPrefix(strings.ToLower(r.Source.Slice(span)), "view") {
		span.End = span.Start + len("view")
	} else {
		return nil, false
	}
	return &diag.Source{Text: r.Source.Text[:span.Start] + replacement + r.Source.Text[span.End:]}, true
}
