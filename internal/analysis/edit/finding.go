package edit

import (
	"slices"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
)

// Groups returns each edit together with those that serve it.
func (p *Plan) Groups() (groups [][]Edit) {
	for _, e := range p.Edits {
		if !e.Serves {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], e)
	}
	return groups
}

// Findings returns a finding for each group of edits.
func (p *Plan) Findings() (findings []check.Finding) {
	for _, group := range p.Groups() {
		main := group[0]
		f := check.Finding{Rule: check.AvoidableCopy, Message: main.Summary(), At: check.Locate(main.Source, main.Span), Fix: fixOf(group)}
		if main.IsRepair() {
			f.Rule = check.Rejected
		}
		for _, note := range main.Notes {
			f.Notes = append(f.Notes, check.Note{Label: "note", Message: note})
		}
		findings = append(findings, f)
	}
	return findings
}

func fixOf(group []Edit) *check.SuggestedFix {
	edits := each.Map(group, func(e Edit) check.TextEdit { return check.TextEdit{Source: e.Source, Span: e.Span, Text: e.Text} })
	return &check.SuggestedFix{Message: group[0].Summary(), Edits: edits}
}

// Suggest gives each finding the first group of edits that changes a step on its line, or on that of one of its notes.
func (p *Plan) Suggest(findings []check.Finding) {
	type line struct {
		file   string
		number int
	}
	fixes, firstOn := each.Map(p.Groups(), fixOf), map[line]int{}
	for k, group := range slices.Backward(p.Groups()) {
		for _, place := range append(slices.Clip(group[0].Reaches), group[0].Place) {
			firstOn[line{place.Source.Name, place.Position().Line}] = k
		}
	}
	for i := range findings {
		f, first := &findings[i], len(fixes)
		for _, note := range append(slices.Clip(f.Notes), check.Note{At: f.At}) {
			if k, found := firstOn[line{note.At.File, note.At.Line}]; found {
				first = min(first, k)
			}
		}
		if f.Fix == nil && first < len(fixes) {
			f.Fix = fixes[first]
		}
	}
}

// IsRepair reports whether the edit mends an error.
func (e Edit) IsRepair() bool { return !e.Serves && e.Reaches == nil }

// Summary is the message, with what the edit saves.
func (e Edit) Summary() string {
	if bytes, isNumber := e.BytesSaved.Int(); !isNumber {
		return e.Message + "; that saves " + e.BytesSaved.String() + " bytes"
	} else if bytes > 0 {
		return e.Message + "; that saves " + diag.Bytes(bytes)
	}
	return e.Message
}

// Rescale puts the bytes that were measured in place of those that were predicted, and shares the saving among the
// edits as the prediction did. They differ where a run has a backward pass, or is longer than its graph.
func (p *Plan) Rescale(before, after dim.Dim) {
	predicted, left := weigh(p.Before.Sub(p.After)), before.Sub(after)
	share := weigh(left) / predicted
	for i := range slices.Backward(p.Edits) {
		if e := &p.Edits[i]; !e.Serves && !e.IsRepair() {
			if predicted -= weigh(e.BytesSaved); predicted > 0 {
				e.BytesSaved = dim.Of(int64(weigh(e.BytesSaved) * share))
			} else {
				e.BytesSaved = left
			}
			left = left.Sub(e.BytesSaved)
		}
	}
	p.Before, p.After = before, after
}
