package text

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

func isFile(source *diag.Source) bool {
	return source.Name != "" && !source.IsFlag
}

// locate writes "at file:line:column", leaving out what says nothing for a one-line argument.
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

// Fault shows an error in the user's text: the place, the cause, the line with a caret, and a hint.
func (p *Page) Fault(source *diag.Source, span diag.Span, message string, hint diag.Hint) {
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
	p.hint(hint)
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
