// Package fix finds cheaper ways to a program's tensors.
//
// A candidate is a guess at a few edits to the graph. It is kept only if the whole graph, replayed with them, copies
// less and gives every tensor the same values. So a bad guess can lose a fix, but cannot give a wrong one. The chain
// and the Python that the user sees are printed from the replayed graph.
package fix

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/indexmap"
	"github.com/tlayout/tlayout/internal/ops"
)

// Advice is what can be done about a program's copies, or about a rejected view.
type Advice struct {
	// Avoidable says whether the result's elements, in its shape, could be a strided view of the input as it is stored.
	// It is Either if that is not known, as for computed values.
	Avoidable dim.Truth
	// Obstacle is set if no view gives the result, of the input or of the last tensor of new values before it.
	Obstacle indexmap.Obstacle
	Base     int // the step that the Obstacle is about
	// Fixes are alternatives, cheapest first, for the copies between the steps Input and Output.
	Fixes         []Fix
	Input, Output int
	Copies        []int
	// Blocker is why the copies cannot simply be dropped, if that lies elsewhere in the program.
	Blocker *Blocker
	// Elsewhere has one fix for each other part of the program that has any, in the program's order.
	Elsewhere []Fix
}

// Fix is a change that has been replayed, and found to leave every value as it was.
type Fix struct {
	Action    string   // what to do, in lower case and without a full stop
	Changes   []string // sentences on what else differs
	Condition string   // in Python, the named sizes for which it was verified; empty if for all
	// Chain and Python give the step Output from the step Input, which Python calls x. Where a chain cannot say it,
	// Chain is a Python program that makes x first.
	Chain, Python string
	IsProgram     bool // Chain is such a program
	Input, Output int
	Partial       bool      // Output is not the program's result
	OtherX        bool      // the program's own x is, at some point, not the Input
	BytesCopied   dim.Dim   // between Input and Output
	BytesSaved    dim.Dim   // in the whole program
	InputStrides  []dim.Dim // in elements; nil unless the fix stores the input differently
	// Restore is then the methods that give the input those strides, as in ".T.contiguous().T".
	Restore string
	// InProgram is the Python again, over the Operand, so that it clashes with none of the program's names.
	InProgram string
	Operand   Operand
}

// maxElsewhere bounds the fixes for copies that are not on the way to the result.
const maxElsewhere = 8

// Find advises on a graph.
func Find(g *graph.Graph) Advice {
	advice := Advice{Avoidable: dim.Either}
	if copies, _ := g.Copies(len(g.Steps)); copies == 0 && g.Failure == nil {
		if p := indexmap.PathTo(g, g.Result); p.FromInput() && !p.Overwritten() {
			advice.Avoidable = dim.Yes
		}
		return advice
	}
	s, output, ok := newSearch(g)
	if !ok {
		return advice
	}
	r := s.regionOf(output)
	r.addCopies(s.pathTo(r.input).Copies) // without them, the expression reaches further back
	advice.Base, advice.Input, advice.Output, advice.Copies = r.path.Steps[0], r.input, output, r.copies
	view := indexmap.View{Possible: dim.Either}
	if len(r.path.Copies) > 0 || g.Failure != nil {
		view = s.ViewOf(r.path)
	} else if !r.path.Overwritten() {
		view.Possible = dim.Yes
	}
	advice.Fixes, advice.Blocker = r.fixes(view, maxFixes), r.blocker
	if g.Failure == nil {
		advice.Elsewhere = s.fixesElsewhere(r)
	}
	if g.Named != nil && view.Possible != dim.Either && len(r.path.Copies) > 0 {
		view = s.viewInShownCase(output)
	}
	if advice.Obstacle = view.Obstacle; r.path.FromInput() {
		advice.Avoidable = view.Possible
	}
	return advice
}

// newSearch also returns the step that the main advice is about. It reports false if a failure leaves nothing to fix.
func newSearch(g *graph.Graph) (s *search, output int, ok bool) {
	s, edited := &search{shown: g, program: g.Program}, g
	switch {
	case g.Failure != nil && (g.Failure.Why == nil || g.Failure.Why.Code != ops.CannotMerge):
		return nil, 0, false
	case g.Failure != nil:
		s.program = s.program.Repairing()
		fallthrough
	case g.Named != nil:
		// What a search asks about named sizes would join the assumptions that are shown, so it has a run of its own.
		edited = s.program.Build(new(dim.Env))
	}
	s.verifier = newVerifier(edited)
	s.printer = newPrinter(edited, s.unseen, func(i int) int { return i })
	_, s.bytesCopied = s.graph.Copies(len(s.graph.Steps))
	if g.Failure == nil {
		return s, g.Result, s.graph.Failure == nil && len(s.graph.Steps) == len(g.Steps)
	}
	// After a rejected view, advice goes on to the result if only layout ops lead there.
	output = g.Failure.Step
	if s.graph.Failure == nil && (!g.Python || slices.Contains(s.pathTo(s.graph.Result).Steps[1:], output)) {
		output = s.graph.Result
	}
	return s, output, g.Failure.Step < len(s.graph.Steps) && s.graph.Steps[g.Failure.Step].Repaired
}

// fixesElsewhere goes back through the steps that no region has covered yet, and takes the best fix for each region
// that has a new copy.
func (s *search) fixesElsewhere(main *region) (fixes []Fix) {
	covered := map[int]bool{}
	cover := func(r *region) {
		for _, i := range r.steps {
			covered[i] = true
		}
	}
	cover(main)
	firstCopy := slices.IndexFunc(s.graph.Steps, func(step graph.Step) bool { return step.Effect == ops.Copy })
	for i := len(s.graph.Steps) - 1; firstCopy >= 0 && i >= firstCopy && len(fixes) < maxElsewhere && s.replayed <= maxReplayed; i-- {
		if covered[i] || i == main.output {
			continue
		}
		r := s.regionOf(i)
		s.replayed += len(r.steps) + len(r.path.Steps)
		if slices.ContainsFunc(r.copies, func(i int) bool { return !covered[i] }) {
			fixes = append(fixes, r.fixes(s.ViewOf(r.path), 1)...)
		}
		cover(r)
	}
	slices.Reverse(fixes)
	return fixes
}
