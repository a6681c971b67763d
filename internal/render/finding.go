package render

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
)

// Finding writes "file:line:column: message [rule]" and, unless quiet is set, the source line and the notes under it.
// The first line is never wrapped, so that editors and grep can read it.
func (p *Page) Finding(f *check.Finding, quiet bool) {
	first := p.place(where(f.At), f.Error) + p.Clean(headline(f)) + " " + p.Paint(Bad, p.Clean("["+f.Rule+"]"))
	if quiet {
		p.Verbatim(0, first)
		return
	}
	p.Gap()
	p.Verbatim(0, first)
	if f.At.Source != nil {
		p.excerpt(f.At.Source, f.At.Span)
	}
	p.findingNotes(f)
}

func (p *Page) findingNotes(f *check.Finding) {
	for _, note := range notesOf(f) {
		style := Strong
		if note.Label == "hint" || note.Label == "fix" {
			style = Good
		}
		p.Detail(style, note.Label, "%s", note.Message)
	}
}

// Count writes the closing count of a run.
func (p *Page) Count(results *check.Results) {
	verdict, checked := count(results)
	style := Good
	if totals := results.Totals(); totals.Failures+totals.Errors > 0 {
		style = Bad
	} else if nothingAsserted(results) {
		style = Costly
	}
	p.Gap()
	p.Lead(style, verdict, "%s", checked)
}

func nothingAsserted(results *check.Results) bool {
	return results.Against == "" && results.Totals().Assertions == 0
}

func count(results *check.Results) (verdict, checked string) {
	totals := results.Totals()
	targets := diag.Count(totals.Checked, results.Noun)
	switch {
	case totals.Failures > 0 && totals.Errors > 0:
		verdict = diag.Count(totals.Failures, "finding") + " and " + diag.Count(totals.Errors, "error") + ";"
	case totals.Failures > 0:
		verdict = diag.Count(totals.Failures, "finding") + ";"
	case totals.Errors > 0:
		verdict = diag.Count(totals.Errors, "error") + ";"
	case nothingAsserted(results):
		return "No assertions;", fmt.Sprintf("checked only that the framework accepts %s.", targets)
	default:
		verdict = "No findings;"
	}
	if results.Against != "" {
		return verdict, fmt.Sprintf("checked %s against %s.", targets, results.Against)
	}
	return verdict, fmt.Sprintf("checked %s and %s.", targets, diag.Count(totals.Assertions, "assertion"))
}

// SpellInASCII rewrites the findings' prose as a page does under ASCII, for the formats that have no page.
func SpellInASCII(results *check.Results) {
	page := NewPage(Look{ASCII: true})
	for _, target := range results.Targets {
		for i := range target.Findings {
			f := &target.Findings[i]
			f.Message = page.Clean(f.Message)
			for j := range f.Notes {
				f.Notes[j].Message = page.Clean(f.Notes[j].Message)
			}
		}
	}
}

func where(at check.Location) string {
	switch {
	case at.Line == 0:
		return at.File
	case at.Column == 0:
		return fmt.Sprintf("%s:%d", at.File, at.Line)
	}
	return fmt.Sprintf("%s:%d:%d", at.File, at.Line, at.Column)
}

// headline is a finding's message, after the name of what it is about.
func headline(f *check.Finding) string {
	if f.Name == "" {
		return f.Message
	}
	return f.Name + ": " + f.Message
}

// notesOf returns a finding's notes as people read them: the condition first, and other lines by their number.
func notesOf(f *check.Finding) []check.Note {
	var notes []check.Note
	switch f.When {
	case "":
	case "True":
		notes = append(notes, check.Note{Label: "when", Message: "at every size"})
	default:
		notes = append(notes, check.Note{Label: "when", Message: f.When})
	}
	for _, note := range f.Notes {
		if note.At.Line != 0 && note.At.File == f.At.File && note.At.Line != f.At.Line {
			note.Message = fmt.Sprintf("line %d: %s", note.At.Line, note.Message)
		}
		notes = append(notes, note)
	}
	return notes
}

// findingLines returns a finding's headline and notes, without control characters, for formats that have no page.
func findingLines(f *check.Finding) []string {
	lines := []string{escapeControls(headline(f))}
	for _, note := range notesOf(f) {
		lines = append(lines, escapeControls(strings.TrimPrefix(note.Label+": "+note.Message, ": ")))
	}
	return lines
}
