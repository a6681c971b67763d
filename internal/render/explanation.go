// Package render holds what explain and fix have to show. Each kind of output is a sub-package: text, json, ci, svg and kernel.
// They share page (wrapping, colour and tables), wording (phrases) and drawing (the labels of a picture).
package render

import (
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/access"
	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/analysis/diff"
	"github.com/tlayout/tlayout/internal/analysis/edit"
	"github.com/tlayout/tlayout/internal/analysis/fix"
	"github.com/tlayout/tlayout/internal/analysis/pasted"
	"github.com/tlayout/tlayout/internal/analysis/summary"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/picture"
	"github.com/tlayout/tlayout/internal/render/kernel"
)

// Explanation is a graph with the results of its analyses. A field is nil if that analysis did not run.
type Explanation struct {
	*graph.Graph
	Advice   *fix.Advice
	Plan     *edit.Plan // for Python
	Verdicts []check.Verdict
	Access   []access.Step
	Kernel   *kernel.Source
	Location *picture.Location
	Pictures []picture.Picture

	// Pasted is set if the input is no program, but an error message that tlayout knows.
	Pasted *pasted.Error

	// AllFixes is set if the user asked for more than the best fix.
	AllFixes bool
	// MayOnlyPrint is set if the user asked for nothing that needs a tensor.
	MayOnlyPrint bool
	// AllSteps is set if the user asked for every step, however many there are.
	AllSteps bool
	// Lines has the copies of a program that is Long, by line.
	Lines []summary.Line
}

// longestTable is the most steps of Python that read better as a table than as a summary.
const longestTable = 50

// MostLines bounds the lines that a summary explains.
const MostLines = 8

// Long reports whether people get a summary of the graph in place of its table.
func (e *Explanation) Long() bool { return isLong(e.Graph) }

func isLong(g *graph.Graph) bool { return g.Python && len(g.Steps) > longestTable }

// Peak returns a graph's peak. For a long program with named sizes, that may be the largest of several sizes; then it
// returns them as a Python expression.
func Peak(g *graph.Graph) (peak dim.Dim, largestOf string) {
	if g.Named == nil || !isLong(g) {
		return g.Peak(len(g.Steps)), ""
	}
	peaks := g.Peaks()
	if len(peaks) == 1 {
		return peaks[0], ""
	}
	return peak, "max(" + strings.Join(each.Map(peaks, func(d dim.Dim) string { return g.Env.Simplify(d).String() }), ", ") + ")"
}

// OnlyPrints reports whether the program made no tensor, and its answer is what it printed or its last value.
func (e *Explanation) OnlyPrints() bool {
	return e.MayOnlyPrint && e.Failure != nil && e.Failure.NoTensor && (e.Printed != nil || e.Value != "")
}

// Answered reports whether there is an answer, which may be that the framework rejects the program.
func (e *Explanation) Answered() bool { return e.Failure == nil || e.Rejected() || e.OnlyPrints() }

// WorseSide returns the side of a comparison whose failure decides the exit status, or 0 if neither is worse.
func WorseSide(c *diff.Comparison) int {
	if a, b := c.Sides[0], c.Sides[1]; b.Failure != nil && (a.Failure == nil || a.Rejected() && !b.Rejected()) {
		return 1
	}
	return 0
}
