package text

import (
	"github.com/tlayout/tlayout/internal/analysis/check"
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
