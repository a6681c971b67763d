package advise

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/ops"
)

// Advice is what can be done about the copies on the way to a result, or about a rejected view.
type Advice struct {
	// Avoidable says whether the result's elements, in its shape, could be a strided view of the input as it is stored.
	// It is Either if that is not known, as for computed values.
	Avoidable dim.Truth
	// Obstacle is set if no view gives the result, of the input or of the last tensor of new values before it.
	Obstacle Obstacle
	Base     int   // the step that the Obstacle speaks of
	Fixes    []Fix // cheapest first
	// Input is the step that a fix starts from, and Output the step whose elements it gives.
	Input, Output int
	Copies        []int // the steps between them that the advice is about
	Partial       bool  // Output is a rejected view that is not the end of the program
}

// Fix is a chain that the engine has replayed, and found to give the same elements in the same places.
type Fix struct {
	Action       string // what to do, in lower case and without a full stop
	Changes      string // a sentence on what else differs; may be empty
	Condition    string // in Python, the named sizes for which it was verified; empty if for all
	Chain        string
	Python       string // an expression over the input, x
	BytesCopied  dim.Dim
	InputStrides []dim.Dim // in elements; nil unless the fix stores the input differently
}

const mostFixes = 4

// Fixes advises on a report that was made with these options.
func Fixes(r *eval.Report, options eval.Options) Advice {
	options.Observe = nil
	about, ok := subject{r.Source, options, r.Result}, r.Failure == nil
	if r.Rejected() {
		about, ok = repaired(r, options)
	}
	if !ok {
		return Advice{Avoidable: dim.Either}
	}
	// What a search asks about named sizes would join the report's assumptions, so it has a run of its own.
	var l lineage
	if r.Failure == nil {
		l = lineageOf(r, r.Result)
	}
	if r.Failure != nil || r.Named != nil && len(l.copies()) > 0 {
		if l, ok = about.in(new(dim.Env)); !ok {
			return Advice{Avoidable: dim.Either}
		}
	}
	advice := Advice{Avoidable: dim.Either, Base: l.steps[l.base], Input: l.steps[0], Output: about.target}
	advice.Partial = l.report.Failure != nil || l.report.Result != about.target
	for _, i := range l.copies() {
		advice.Copies = append(advice.Copies, l.steps[i])
	}
	if len(advice.Copies) == 0 && r.Failure == nil {
		if l.fromInput() && !l.overwritten() {
			advice.Avoidable = dim.Yes
		}
		return advice
	}

	s := newSearch(l)
	view := s.viewOfBase(l)
	s.tryAll(r, view)
	if advice.Fixes = s.choose(); r.Named != nil {
		advice.Fixes = about.withConditions(advice.Fixes, r.Named)
	}
	if r.Named != nil && view.possible != dim.Either {
		view = about.viewUnderAssumptions(r)
	}
	if advice.Obstacle = view.obstacle; l.fromInput() {
		advice.Avoidable = view.possible
	}
	return advice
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

func (s *search) tryAll(r *eval.Report, view viewing) {
	if s.original.leavesDevice() {
		return
	}
	if r.Failure != nil {
		action := "write reshape for view, which copies"
		if r.Failure.Op.Framework == ops.NumPy {
			action = "leave out copy=False, so that it copies"
		}
		s.try(candidate{reshaping, s.original.root().Layout, s.stages, action})
	}
	s.tryRewrites(s.original, view)
	s.tryUntangled()
	s.tryRestoring()
	s.tryDrops()
}

// choose returns the fixes that each have something over the cheaper ones.
func (s *search) choose() []Fix {
	var chosen []verified
	var fixes []Fix
	for _, v := range s.ranked() {
		outdone := slices.ContainsFunc(chosen, func(better verified) bool { return better.outdoes(s.env, v) })
		if outdone || len(chosen) >= mostFixes && v.approach != reshaping {
			continue
		}
		var written bool
		if v.Python, written = python(v.lineage); written {
			chosen, fixes = append(chosen, v), append(fixes, v.Fix)
		}
	}
	return fixes
}
