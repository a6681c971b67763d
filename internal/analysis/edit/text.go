package edit

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/each"
)

// Files lists the files that the edits are in, each once.
func Files(edits []Edit) []*diag.Source {
	return each.Firsts(each.Map(edits, func(e Edit) *diag.Source { return e.Source }), func(file *diag.Source) string { return file.Name })
}

// In returns the edits to one file, in the order of its text.
func In(edits []Edit, name string) []Edit {
	own := slices.DeleteFunc(slices.Clone(edits), func(e Edit) bool { return e.Source.Name != name })
	slices.SortStableFunc(own, func(a, b Edit) int { return cmp.Or(a.Span.Start-b.Span.Start, a.Span.End-b.Span.End) })
	return own
}

// Apply returns a source with those of the edits that are in it.
func Apply(source *diag.Source, edits []Edit) *diag.Source {
	own := In(edits, source.Name)
	if len(own) == 0 {
		return source
	}
	edited := &diag.Source{Name: source.Name, LinesBefore: source.LinesBefore, Cells: slices.Clone(source.Cells)}
	var text strings.Builder
	done := 0
	for _, e := range own {
		text.WriteString(source.Text[done:e.Span.Start] + e.Text)
		done = e.Span.End
		for i, cell := range source.Cells {
			if cell.Start > e.Span.Start {
				edited.Cells[i].Start += len(e.Text) - (e.Span.End - e.Span.Start)
			}
		}
	}
	edited.Text = text.String() + source.Text[done:]
	return edited
}

// ErrChanged is the error for a file that no longer has the text which its edits were made for.
var ErrChanged = errors.New("it has changed since it was read")

// ApplyToFile edits a file's bytes, of which source is the decoded text. Its line ends and its encoding stay as they are.
func ApplyToFile(content []byte, source *diag.Source, edits []Edit) ([]byte, error) {
	if bytes.HasPrefix(content, []byte{0xff, 0xfe}) || bytes.HasPrefix(content, []byte{0xfe, 0xff}) {
		return nil, errors.New("it is in UTF-16, which Python cannot run")
	}
	rest := bytes.TrimPrefix(content, []byte("\ufeff"))
	edited, done := slices.Clone(content[:len(content)-len(rest)]), 0
	// take returns the bytes that stand for the text up to an offset.
	same := true
	take := func(end int) []byte {
		taken := 0
		for ; done < end && same; done++ {
			if source.Text[done] == '\n' && bytes.HasPrefix(rest[taken:], []byte("\r\n")) {
				taken++
			}
			if same = taken < len(rest) && (rest[taken] == source.Text[done] || rest[taken] == '\r' && source.Text[done] == '\n'); same {
				taken++
			}
		}
		defer func() { rest = rest[taken:] }()
		return rest[:taken]
	}
	for _, e := range In(edits, source.Name) { // no edit adds a line
		edited = append(append(edited, take(e.Span.Start)...), e.Text...)
		take(e.Span.End)
	}
	if edited = append(edited, take(len(source.Text))...); !same || len(rest) > 0 {
		return nil, ErrChanged
	}
	return edited, nil
}

// LineBefore returns the number that a line of an edited file had before the edits.
func LineBefore(edits []Edit, name string, line int) int {
	for _, e := range In(edits, name) {
		if first := e.Source.Position(e.Span.Start); first.Line < line || first.Line == line && first.Column == 1 {
			line += strings.Count(e.Source.Slice(e.Span), "\n")
		}
	}
	return line
}

// EditedLines returns the lines that a group of edits touches, as they read with all of the plan's edits.
func (p *Plan) EditedLines(group []Edit) (lines []string) {
	for _, e := range group {
		span := e.Source.LineAt(e.Span.Start).To(e.Source.LineAt(max(e.Span.Start, e.Span.End-1)))
		var within []Edit
		for _, other := range In(p.Edits, e.Source.Name) {
			if other.Span.Start >= span.Start && other.Span.End <= span.End {
				other.Span = diag.Span{Start: other.Span.Start - span.Start, End: other.Span.End - span.Start}
				within = append(within, other)
			}
		}
		text := strings.TrimSpace(Apply(&diag.Source{Name: e.Source.Name, Text: e.Source.Slice(span)}, within).Text)
		if e.Span.End > span.End {
			text = "# delete: " + text
		}
		if !slices.Contains(lines, text) {
			lines = append(lines, text)
		}
	}
	return lines
}
