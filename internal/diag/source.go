package diag

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Span is a range of bytes in a Source's text.
type Span struct{ Start, End int }

// To returns the span from the start of s to the end of last.
func (s Span) To(last Span) Span { return Span{s.Start, last.End} }

// Position is a line and a column, both counted from 1. Columns count characters.
type Position struct{ Line, Column int }

// Source is one chain or program and where it came from. Its lines end in "\n".
type Source struct {
	Name        string // a file or flag; empty for an argument
	IsFlag      bool
	Text        string
	LinesBefore int // lines of the file that come before Text

	indexOnce  sync.Once
	lineStarts []int
}

// Slice returns the text that the span covers.
func (s *Source) Slice(span Span) string { return s.Text[span.Start:span.End] }

// Position returns the line and column of a byte offset.
func (s *Source) Position(offset int) Position {
	return Position{s.LineNumber(offset), utf8.RuneCountInString(s.Text[s.LineAt(offset).Start:offset]) + 1}
}

// LineNumber returns the number of the line that holds a byte offset.
func (s *Source) LineNumber(offset int) int { return s.LinesBefore + s.lineIndex(offset) + 1 }

// LineAt returns the span of the line that holds a byte offset, without its line break.
func (s *Source) LineAt(offset int) Span {
	i := s.lineIndex(offset)
	if i+1 < len(s.lineStarts) {
		return Span{s.lineStarts[i], s.lineStarts[i+1] - 1}
	}
	return Span{s.lineStarts[i], len(s.Text)}
}

func (s *Source) lineIndex(offset int) int {
	s.indexOnce.Do(func() {
		start := 0
		for line := range strings.SplitSeq(s.Text, "\n") {
			s.lineStarts = append(s.lineStarts, start)
			start += len(line) + 1
		}
	})
	after, _ := slices.BinarySearch(s.lineStarts, offset+1)
	return after - 1
}
