package text

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// Finding writes "file:line:column: message [rule]" and, unless quiet is set, the source line and the notes under it.
// The first line is never wrapped, so that editors and grep can read it.
func (p *Page) Finding(f *check.Finding, quiet bool) {
	first := p.place(wording.Where(f.At), f.Error) + p.Clean(wording.Headline(f)) + " " + p.Paint(page.Bad, p.Clean("["+f.Rule+"]"))
	if quiet {
		p.Verbatim(0, first)
		return
	}
	p.Gap()
	p.Verbatim(0, first)
	if f.At.Source != nil {
		p.Excerpt(f.At.Source, f.At.Span)
	}
	p.findingNotes(f)
}

func (p *Page) findingNotes(f *check.Finding) {
	for _, note := range wording.Notes(f) {
		style := page.Strong
		if note.Label == check.Fix {
			style = page.Good
		}
		p.Detail(style, note.Label, "%s", note.Message)
	}
	p.hint(f.Hint)
}

// Count writes the closing count of a run.
func (p *Page) Count(results *check.Results) {
	verdict, checked := wording.Summary(results)
	style := page.Good
	if totals := results.Totals(); totals.Failures+totals.Errors > 0 {
		style = page.Bad
	} else if wording.NothingAsserted(results) {
		style = page.Costly
	}
	p.Gap()
	p.Lead(style, verdict, "%s", checked)
}

func (p *Page) verdicts(verdicts []check.Verdict, everySize bool) {
	holds := "holds"
	if everySize {
		holds = "holds for every size"
	}
	p.Gap()
	for _, verdict := range verdicts {
		lead := "assert " + diag.Clip(verdict.Text)
		if f := verdict.Finding; f == nil {
			p.Lead(page.Good, lead, "%s at step %d.", holds, verdict.Step)
		} else {
			p.Lead(page.Bad, lead, "FAILS at step %d: %s.", verdict.Step, f.Message)
			p.findingNotes(f)
		}
	}
}

func isFile(source *diag.Source) bool {
	return source.Name != "" && !source.IsFlag
}

// locate writes "at file:line:column", or just the column for a one-line argument.
func locate(source *diag.Source, span diag.Span) string {
	at := source.Position(span.Start)
	switch {
	case isFile(source):
		return "at " + wording.Where(check.Locate(source, span))
	case source.Name != "":
		return "in " + source.Name
	case strings.Contains(source.Text, "\n"):
		return fmt.Sprintf("at line %d, column %d", at.Line, at.Column)
	}
	return fmt.Sprintf("at column %d", at.Column)
}

// place writes the start of a line that an editor can follow: "file:line:column: error: ". Either part may be missing.
func (p *Page) place(at string, isError bool) string {
	if at != "" {
		at = p.Paint(page.Strong, p.Clean(at+":")) + " "
	}
	if isError {
		at += p.Paint(page.Bad, "error:") + " "
	}
	return at
}

// Failure shows an error in the user's text: the place, the cause, the line with a caret, and a hint.
func (p *Page) Failure(prefix string, failure *graph.Failure) {
	source, span, message := failure.Place.Source, failure.Place.Span, prefix+failure.Message()
	switch {
	case span == (diag.Span{}):
		p.Lead(page.Bad, "error:", "%s", message)
	case isFile(source):
		p.Verbatim(0, p.place(wording.Where(check.Locate(source, span)), true)+p.Clean(message))
		p.Excerpt(source, span)
	default:
		p.Lead(page.Bad, "error "+locate(source, span)+":", "%s", message)
		p.Excerpt(source, span)
	}
	p.hint(failure.Hint)
}

func (p *Page) hint(hint diag.Hint) {
	if !hint.IsZero() {
		p.Detail(page.Good, "hint", "%s", hint.Text(p.Flags))
	}
}

// Error shows an error that has no place, keeping its lines.
func (p *Page) Error(err error) {
	lead := p.place("", true)
	for line := range strings.SplitSeq(strings.TrimSpace(err.Error()), "\n") {
		p.Verbatim(0, lead+p.Clean(strings.ReplaceAll(line, "\t", "  ")))
		lead = ""
	}
}
