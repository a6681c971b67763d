package diag

import (
	"fmt"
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
type Position struct {
	Line, Column int
	Cell         int // in a notebook, where lines count from the start of each cell; otherwise 0
}

// Cell is a notebook's cell of code.
type Cell struct {
	Number int // among all cells, from 1
	Start  int // the offset of its first line in the text
}

// Source is one chain or program and where it came from. Its lines end in "\n".
type Source struct {
	Name        string // a file or flag; empty for an argument
	IsFlag      bool
	Text        string
	LinesBefore int    // lines of the file that come before Text
	Cells       []Cell // of a notebook, in order

	indexOnce  sync.Once
	lineStarts []int
	isASCII    bool
}

// IsFile reports whether the text is that of a file with a name.
func (s *Source) IsFile() bool { return s.Name != "" && !s.IsFlag }

// Slice returns the text that the span covers.
func (s *Source) Slice(span Span) string { return s.Text[span.Start:span.End] }

// Position returns the line and column of a byte offset.
func (s *Source) Position(offset int) Position {
	before := s.Text[s.LineAt(offset).Start:offset]
	at := Position{Line: s.LineNumber(offset), Column: len(before) + 1, Cell: s.cellAt(offset).Number}
	if !s.isASCII { // counting would be slow for the many steps of one long line
		at.Column = utf8.RuneCountInString(before) + 1
	}
	return at
}

// LineNumber returns the number of the line that holds a byte offset.
func (s *Source) LineNumber(offset int) int {
	return s.LinesBefore + s.lineIndex(offset) - s.lineIndex(s.cellAt(offset).Start) + 1
}

// Where names the line on which a span starts: "model.py:7", "demo.ipynb:cell 3:2", "line 7", or a flag.
func (s *Source) Where(span Span) string {
	switch line, cell := s.LineNumber(span.Start), s.cellAt(span.Start).Number; {
	case s.IsFlag:
		return s.Name
	case s.Name == "":
		return fmt.Sprint("line ", line)
	case cell > 0:
		return fmt.Sprintf("%s:cell %d:%d", s.Name, cell, line)
	default:
		return fmt.Sprintf("%s:%d", s.Name, line)
	}
}

// LineAt returns the span of the line that holds a byte offset, without its line break.
func (s *Source) LineAt(offset int) Span {
	return s.lineSpan(s.lineIndex(offset))
}

// Line returns the span of the text's line with a number, counted from 1. Past the last line, it is empty.
func (s *Source) Line(number int) Span {
	if s.lineIndex(0); number < 1 || number > len(s.lineStarts) {
		return Span{len(s.Text), len(s.Text)}
	}
	return s.lineSpan(number - 1)
}

func (s *Source) lineSpan(i int) Span {
	if i+1 < len(s.lineStarts) {
		return Span{s.lineStarts[i], s.lineStarts[i+1] - 1}
	}
	return Span{s.lineStarts[i], len(s.Text)}
}

func (s *Source) cellAt(offset int) Cell {
	after, _ := slices.BinarySearchFunc(s.Cells, offset+1, func(c Cell, at int) int { return c.Start - at })
	if after == 0 {
		return Cell{}
	}
	return s.Cells[after-1]
}

func (s *Source) lineIndex(offset int) int {
	s.indexOnce.Do(func() {
		start := 0
		for line := range strings.SplitSeq(s.Text, "\n") {
			s.lineStarts = append(s.lineStarts, start)
			start += len(line) + 1
		}
		s.isASCII = utf8.RuneCountInString(s.Text) == len(s.Text)
	})
	after, _ := slices.BinarySearch(s.lineStarts, offset+1)
	return after - 1
}
