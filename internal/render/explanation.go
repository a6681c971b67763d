// Package render holds what explain has to show. Each kind of output is a sub-package: text, json, ci, svg and kernel.
// They share page (wrapping, colour and tables), wording (phrases) and drawing (the labels of a picture).
package render

import (
	"github.com/tlayout/tlayout/internal/analysis/access"
	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/analysis/diff"
	"github.com/tlayout/tlayout/internal/analysis/fix"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/picture"
	"github.com/tlayout/tlayout/internal/render/kernel"
)

// Explanation is a graph with the results of its analyses. A field is nil if that analysis did not run.
type Explanation struct {
	*graph.Graph
	Advice   *fix.Advice
	Verdicts []check.Verdict
	Access   []access.Step
	Kernel   *kernel.Source
	Location *picture.Location
	Pictures []picture.Picture
}

// WorseSide returns the side of a comparison whose failure decides the exit status, or 0 if neither is worse.
func WorseSide(c *diff.Comparison) int {
	if a, b := c.Sides[0], c.Sides[1]; b.Failure != nil && (a.Failure == nil || a.Rejected() && !b.Rejected()) {
		return 1
	}
	return 0
}
