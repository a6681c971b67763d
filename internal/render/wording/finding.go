package wording

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/render/page"
)

// NothingAsserted reports whether a run had no assertions and no limits.
func NothingAsserted(results *check.Results) bool {
	return results.Against == "" && results.Totals().Assertions == 0
}

// Summary returns the two halves of the line that ends a run.
func Summary(results *check.Results) (verdict, checked string) {
	totals := results.Totals()
	var counts []string
	if totals.Calls == 0 || totals.Checked > totals.Calls {
		counts = append(counts, diag.Count(totals.Checked-totals.Calls, results.Noun))
	}
	if totals.Calls > 0 {
		counts = append(counts, diag.Count(totals.Calls, "call"))
	}
	targets := diag.And(counts)
	switch {
	case totals.Failures > 0 && totals.Errors > 0:
		verdict = diag.Count(totals.Failures, "finding") + " and " + diag.Count(totals.Errors, "error") + ";"
	case totals.Failures > 0:
		verdict = diag.Count(totals.Failures, "finding") + ";"
	case totals.Errors > 0:
		verdict = diag.Count(totals.Errors, "error") + ";"
	case NothingAsserted(results):
		return "No assertions;", fmt.Sprintf("checked only that the framework accepts %s.", targets)
	default:
		verdict = "No findings;"
	}
	if results.Against != "" {
		return verdict, fmt.Sprintf("checked %s against %s.", targets, results.Against)
	}
	if totals.Checked == 0 && totals.Assertions > 0 {
		counts = nil // what they belong to has an error, and so is not counted
	}
	return verdict, "checked " + diag.And(append(counts, diag.Count(totals.Assertions, "assertion"))) + "."
}

// Where writes "file:line:column", or as much of it as is known.
func Where(at check.Location) string {
	switch {
	case at.Line == 0:
		return at.File
	case at.Cell > 0:
		return fmt.Sprintf("%s:cell %d:%d:%d", at.File, at.Cell, at.Line, at.Column)
	case at.Column == 0:
		return fmt.Sprintf("%s:%d", at.File, at.Line)
	}
	return fmt.Sprintf("%s:%d:%d", at.File, at.Line, at.Column)
}

// Headline is a finding's message, after the name of what it is about.
func Headline(f *check.Finding) string {
	if f.Name == "" {
		return f.Message
	}
	return f.Name + ": " + f.Message
}

// Notes returns a finding's notes as people read them: the condition first, and other lines by their number.
func Notes(f *check.Finding) []check.Note {
	var notes []check.Note
	if f.Always {
		notes = append(notes, check.Note{Label: "when", Message: "at every size"})
	} else if f.When != "" {
		notes = append(notes, check.Note{Label: "when", Message: f.When})
	}
	for _, note := range f.Notes {
		switch at := note.At; {
		case at.Line == 0:
		case at.File == f.At.File && at.Cell == f.At.Cell && at.Line != f.At.Line:
			note.Message = fmt.Sprintf("line %d: %s", at.Line, note.Message)
		case (at.File != f.At.File || at.Cell != f.At.Cell) && at.Source != nil && at.Source.IsFile():
			note.Message = at.Source.Where(at.Span) + ": " + note.Message
		}
		notes = append(notes, note)
	}
	return notes
}

// FindingLines returns a finding's headline, notes and hint, without control characters, for formats that are not written on a page.
func FindingLines(f *check.Finding, flags diag.Flags) []string {
	lines := []string{page.EscapeControls(Headline(f))}
	for _, note := range Notes(f) {
		lines = append(lines, page.EscapeControls(strings.TrimPrefix(note.Label+": "+note.Message, ": ")))
	}
	if !f.Hint.IsZero() {
		lines = append(lines, page.EscapeControls("hint: "+f.Hint.Text(flags)))
	}
	return lines
}

// SpellInASCII rewrites the findings' prose as a page does under ASCII, for the formats that have no page.
func SpellInASCII(results *check.Results, flags diag.Flags) {
	p := page.New(page.Look{ASCII: true})
	spell := func(target *check.Target) {
		for i := range target.Findings {
			f := &target.Findings[i]
			f.Message, f.Hint = p.Clean(f.Message), diag.Hint{Advice: p.Clean(f.Hint.Text(flags))}
			for j := range f.Notes {
				f.Notes[j].Message = p.Clean(f.Notes[j].Message)
			}
		}
	}
	for i := range results.Targets {
		spell(&results.Targets[i])
	}
	if more := results.More; more != nil {
		results.More = func(report func(*check.Target)) {
			more(func(target *check.Target) { spell(target); report(target) })
		}
	}
}
