// Package page lays out paragraphs and tables for a terminal or as Markdown. It is the only user of tablewriter and color.
package page

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/fatih/color"
	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/each"
)

// Look is how text is drawn.
type Look struct {
	Width    int // columns
	Color    bool
	Terminal bool
	ASCII    bool
	Markdown bool
	Bytes    bool // strides and offsets in bytes, not elements
	Flags    diag.Flags
	Command  []string // what the user typed, for a hint to add to
}

// Style is what a piece of text means. Each command uses the same few, and the words always carry the meaning too.
type Style uint8

const (
	Plain  Style = iota
	Strong       // headings and verdicts
	Faint        // what can be skipped
	Good         // no copy, a pass, a fix
	Costly       // a copy, a warning
	Bad          // an error, a failed check
	Code         // text to type
)

// These codes pick a colour from the 256-colour palette.
const foreground, background, fromPalette color.Attribute = 38, 48, 5

// colors are the terminal's own, which suit its background. Code is the exception: the usual cyan is faint on white
// and the usual blue on black, so it takes a middle blue from the palette.
var colors = [...][]color.Attribute{
	Strong: {color.Bold},
	Faint:  {color.Faint},
	Good:   {color.FgGreen},
	Costly: {color.FgMagenta, color.Bold},
	Bad:    {color.FgRed, color.Bold},
	Code:   {foreground, fromPalette, 31},
}

// Page collects text for a terminal or as Markdown. Its methods wrap and escape what they are given, so users'
// text stays text.
type Page struct {
	Look
	text bytes.Buffer
}

// New returns an empty page.
func New(look Look) *Page {
	twwidth.SetEastAsian(false) // or borders are halved under such a locale
	return &Page{Look: look}
}

// WriteTo writes the page in one piece.
func (p *Page) WriteTo(w io.Writer) (int64, error) { return p.text.WriteTo(w) }

// WriteIfFull writes most of a long page, so that the page need not keep it. The last line stays, for Gap.
func (p *Page) WriteIfFull(w io.Writer) (err error) {
	const full = 64 << 10
	if text := p.text.Bytes(); len(text) > full {
		_, err = w.Write(p.text.Next(bytes.LastIndexByte(bytes.TrimRight(text, "\n"), '\n') + 1))
	}
	return err
}

func (p *Page) String() string { return p.text.String() }

// Paint colours text that is already wrapped and escaped.
func (p *Page) Paint(style Style, text string) string { return p.paintWith(text, colors[style]...) }

// PaintOn writes text in black on a colour of the 256-colour palette.
func (p *Page) PaintOn(shade uint8, text string) string {
	const black = 16
	return p.paintWith(text, foreground, fromPalette, black, background, fromPalette, color.Attribute(shade))
}

func (p *Page) paintWith(text string, attributes ...color.Attribute) string {
	if !p.Color || p.Markdown || len(attributes) == 0 || text == "" {
		return text
	}
	paint := color.New(attributes...)
	paint.EnableColor()
	return paint.Sprint(text)
}

// Clean makes text safe to show: control characters become escapes, and under ASCII our own symbols become letters.
func (p *Page) Clean(text string) string {
	text = EscapeControls(text)
	if p.ASCII && !isASCII(text) {
		return strings.NewReplacer("×", "x", "…", "...", "→", "->", "·", ".").Replace(text)
	}
	return text
}

// Gap starts a new block, with one empty line before it unless it is the first.
func (p *Page) Gap() {
	if p.text.Len() > 0 && !bytes.HasSuffix(p.text.Bytes(), []byte("\n\n")) {
		p.text.WriteByte('\n')
	}
}

// DropTrailingGap undoes a Gap that nothing followed.
func (p *Page) DropTrailingGap() {
	if bytes.HasSuffix(p.text.Bytes(), []byte("\n\n")) {
		p.text.Truncate(p.text.Len() - 1)
	}
}

// Heading starts a block with a title.
func (p *Page) Heading(text string) {
	if p.Gap(); p.Markdown {
		p.line("## " + EscapeMarkdown(text))
	} else {
		p.line(p.Paint(Strong, text))
	}
}

// Say writes a wrapped paragraph.
func (p *Page) Say(format string, args ...any) { p.Lead(Plain, "", format, args...) }

// Lead writes a paragraph that starts with styled words, as in "step 2 copies: …". Further lines are indented.
func (p *Page) Lead(style Style, lead, format string, args ...any) {
	lead, text := p.Clean(lead), p.Clean(fmt.Sprintf(format, args...))
	if p.Markdown {
		if p.Gap(); lead != "" {
			lead = "**" + EscapeMarkdown(lead) + "**"
		}
		p.line(strings.TrimSpace(lead + " " + EscapeMarkdown(text)))
		return
	}
	indent := ""
	if lead != "" {
		text, indent = lead+" "+text, "  "
	}
	for i, line := range WrapWords(text, p.Width, p.Width-len(indent)) {
		if rest, starts := strings.CutPrefix(line, lead); i == 0 && starts {
			line = p.Paint(style, lead) + rest
		} else if i > 0 {
			line = indent + line
		}
		p.line(line)
	}
}

// DetailIndent is where the text of a Detail starts.
const DetailIndent = len("  cause: ")

// Detail writes a labelled line under a Lead, such as "  cause: …". The label may be empty.
func (p *Page) Detail(style Style, label, format string, args ...any) {
	text := p.Clean(fmt.Sprintf(format, args...))
	if label != "" {
		label += ":"
	}
	if p.Markdown {
		p.line("- " + strings.TrimSpace(label+" "+EscapeMarkdown(text)))
		return
	}
	indent := max(DetailIndent, len("  "+label+" "))
	margin := "  " + p.Paint(style, label) + strings.Repeat(" ", indent-len("  "+label))
	for _, line := range WrapWords(text, p.Width-indent, p.Width-indent) {
		p.line(margin + line)
		margin = strings.Repeat(" ", indent)
	}
}

// Item writes one of a list's items under a Lead.
func (p *Page) Item(format string, args ...any) {
	const margin, further = "  ", "    "
	text := p.Clean(fmt.Sprintf(format, args...))
	if p.Markdown {
		p.line("- " + EscapeMarkdown(text))
		return
	}
	p.line(margin + strings.Join(WrapWords(text, p.Width-len(margin), p.Width-len(further)), "\n"+further))
}

// Verbatim writes lines as they are, at an indent; in Markdown, as a code block. They are never wrapped, so that
// they can be copied. The caller cleans and paints them.
func (p *Page) Verbatim(indent int, lines ...string) {
	fence := "```"
	for _, line := range lines {
		for strings.Contains(line, fence) {
			fence += "`"
		}
	}
	if p.Markdown {
		p.Gap()
		p.line(fence + "text\n" + strings.Join(lines, "\n") + "\n" + fence)
		p.Gap()
		return
	}
	for _, line := range lines {
		p.line(strings.Repeat(" ", indent) + line)
	}
}

// Code writes lines to type, as Verbatim does.
func (p *Page) Code(indent int, lines ...string) {
	p.Verbatim(indent, each.Map(lines, func(line string) string { return p.Paint(Code, p.Clean(line)) })...)
}

// UnifiedDiff writes a diff. Without colour it is written byte for byte, so that patch can apply it.
func (p *Page) UnifiedDiff(diff string) {
	lines := strings.Split(strings.TrimSuffix(diff, "\n"), "\n")
	if p.Markdown {
		p.Verbatim(0, lines...)
		return
	}
	for _, line := range lines {
		if p.Color || p.Terminal {
			line = EscapeControlsButTabs(strings.TrimSuffix(line, "\r"))
			line = p.Paint(map[string]Style{"+": Good, "-": Bad, "@": Faint}[line[:min(len(line), 1)]], line)
		}
		p.text.WriteString(line + "\n")
	}
}

func (p *Page) line(text string) {
	p.text.WriteString(strings.TrimRight(text, " "))
	p.text.WriteByte('\n')
}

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

	room, dots := max(p.Width-indent, 40), p.Clean("…")
	marked = narrow.Truncate(marked, max(room/2, room-Width(before)-Width(after)), dots)
	if excess := Width(before) - max(room-Width(marked)-Width(after), room/3); excess > 0 {
		before = narrow.TruncateLeft(before, excess+Width(dots), dots)
	}
	after = narrow.Truncate(after, room-Width(before)-Width(marked), dots)
	p.Verbatim(indent, before+marked+after, strings.Repeat(" ", Width(before))+p.Paint(Bad, strings.Repeat("^", max(Width(marked), 1))))
}
