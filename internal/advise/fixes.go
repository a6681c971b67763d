package advise

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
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
	OtherX        bool  // the program's own x is, at some point, not the Input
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
	// InProgram is the Python again, over the Operand, so that it clashes with none of the program's names.
	InProgram string
	Operand   Operand
	// Readers are the steps off the fix's path that read a tensor which it changes. It was not verified for them.
	Readers []int
}

// Fixes advises on a report that was made with these options.
func Fixes(g *graph.Graph, options eval.Options) Advice {
	about, l, ok := subjectOf(g, options)
	if !ok {
		return Advice{Avoidable: dim.Either}
	}
	advice := Advice{Avoidable: dim.Either, Base: l.steps[l.base], Input: l.steps[0], Output: about.target}
	advice.Partial = l.g.Failure != nil || l.g.Result != about.target
	for _, i := range l.copies {
		advice.Copies = append(advice.Copies, l.steps[i])
	}
	if len(l.copies) == 0 && g.Failure == nil {
		if l.fromInput() && !l.overwritten() {
			advice.Avoidable = dim.Yes
		}
		return advice
	}

	s := newSearch(l)
	view := s.viewOfBase(l)
	s.tryAll(g.Failure, view)
	if len(s.found) > 0 {
		names := scopeOf(g, options.Lets)
		advice.Fixes, advice.OtherX = s.choose(names), names.hasOtherX(advice.Input)
	}
	if g.Named != nil {
		advice.Fixes = about.withConditions(advice.Fixes, g.Named)
		if view.possible != dim.Either {
			view = about.viewUnderAssumptions(g)
		}
	}
	advice.Obstacle = view.obstacle
	if l.fromInput() {
		advice.Avoidable = view.possible
	}
	return advice
}
