package text

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render"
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

// verdicts lists the assertions. Those of Python's own that hold are only counted, where there may be many.
func (p *Page) verdicts(e *render.Explanation) {
	holds, counted := "holds", 0
	if e.Named != nil {
		holds = "holds for every size"
	}
	p.Gap()
	for _, verdict := range e.Verdicts {
		lead, at := "assert "+diag.Clip(verdict.Text), fmt.Sprint("step ", verdict.Step)
		imported := verdict.At.Source != e.Source && verdict.At.Source.IsFile()
		if e.Long() || len(e.Steps) == 0 || imported {
			at = verdict.At.Source.Where(verdict.At.Span)
		}
		switch f := verdict.Finding; {
		case f != nil:
			p.Lead(page.Bad, lead, "FAILS at %s: %s.", at, f.Message)
			p.findingNotes(f)
		case verdict.Rule == graph.PythonAssert && (e.Long() || imported):
			counted++
		default:
			p.Lead(page.Good, lead, "%s at %s.", holds, at)
		}
	}
	if counted > 1 {
		holds = strings.Replace(holds, "holds", "hold", 1)
	}
	if counted > 0 {
		p.Lead(page.Good, diag.Count(counted, "assert statement"), "%s.", holds)
	}
}

// locate writes "at file:line:column", or just the column for a one-line argument.
func locate(source *diag.Source, span diag.Span) string {
	at := source.Position(span.Start)
	switch {
	case source.IsFile():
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
	case source.IsFile():
		p.Verbatim(0, p.place(wording.Where(check.Locate(source, span)), true)+p.Clean(message))
		p.Excerpt(source, span)
	default:
		p.Lead(page.Bad, "error "+locate(source, span)+":", "%s", message)
		p.Excerpt(source, span)
	}
	p.hint(failure.Hint)
}

func (p *Page) hint(hint diag.Hint) {
	switch {
	case hint.Rerun && p.Command != nil:
		p.Detail(page.Good, "hint", "%s:", diag.Hint{Meant: hint.Meant, Advice: hint.Advice, Caveat: hint.Caveat}.Text(p.Flags))
		p.Verbatim(2, p.Paint(page.Code, page.EscapeControls(hint.Command(p.Command, p.Flags))))
	case !hint.IsZero():
		p.Detail(page.Good, "hint", "%s", hint.Text(p.Flags))
	}
}

// Error shows an error that has no place, keeping its lines.
func (p *Page) Error(err error) {
	message, hint := err.Error(), diag.Hint{}
	if fault, ok := err.(*diag.Error); ok {
		message, hint = fault.Message, fault.Hint
	}
	lead := p.place("", true)
	for line := range strings.SplitSeq(strings.TrimSpace(message), "\n") {
		p.Verbatim(0, lead+p.Clean(strings.ReplaceAll(line, "\t", "  ")))
		lead = ""
	}
	p.hint(hint)
}
