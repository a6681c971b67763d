package render

import (
	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/analysis/edit"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/trace"
)

// Fixes is what fix has to show.
type Fixes struct {
	*edit.Plan
	Files      []EditedFile
	Proof      *trace.Proof   // nil if the code was read, and not run
	Unfollowed []graph.Remark // the calls that reading could not follow
}

// EditedFile is a file that has edits.
type EditedFile struct {
	Name, Diff string
	Kept       string // why it may not be written, if that is so
	Written    bool
}

// Results returns a finding for each edit, with those that serve it.
func (f *Fixes) Results() *check.Results {
	results := &check.Results{Noun: "edit"}
	for _, finding := range f.Findings() {
		results.Targets = append(results.Targets, check.Target{
			File: finding.At.File, Line: finding.At.Line, Assertions: 1, Findings: []check.Finding{finding},
		})
	}
	return results
}
