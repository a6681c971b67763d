package page

import (
	"strings"
	"unicode/utf8"

	"github.com/tlayout/tlayout/internal/diag"
)

// Excerpt shows the line that a span starts on, with carets under the span. A long line is cut around it.
func (p *Page) Excerpt(source *diag.Source, span diag.Span) {
	if source.Text == "" {
		return
	}
	const indent = 2
	line := source.LineAt(span.Start)
	clean := func(start, end int) string { return p.Clean(strings.ReplaceAll(source.Text[start:end], "\t", "    ")) }
	end := min(max(span.End, span.Start), line.End)
	before, marked, after := strings.TrimLeft(clean(line.Start, span.Start), " "), clean(span.Start, end), clean(end, line.End)

	room := max(p.Width-indent, 40)
	marked = p.keepStart(marked, room/2)
	before = p.keepEnd(before, max(room-Width(marked)-Width(after), room/3))
	after = p.keepStart(after, room-Width(before)-Width(marked))
	p.Verbatim(indent, before+marked+after, strings.Repeat(" ", Width(before))+p.Paint(Bad, strings.Repeat("^", max(Width(marked), 1))))
}

func (p *Page) keepStart(text string, columns int) string {
	if Width(text) <= columns {
		return text
	}
	dots := p.Clean("…")
	return text[:fitting(text, columns-Width(dots))] + dots
}

func (p *Page) keepEnd(text string, columns int) string {
	if Width(text) <= columns {
		return text
	}
	dots, start := p.Clean("…"), len(text)
	for columns -= Width(dots); ; {
		r, size := utf8.DecodeLastRuneInString(text[:start])
		if columns -= Width(string(r)); columns < 0 {
			return dots + text[start:]
		}
		start -= size
	}
}
