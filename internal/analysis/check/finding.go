// Package check tests assertions about layouts and copies. It has the rules, the reader of .tl files, and the
// one finding type from which every format is written.
package check

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
)

// The rule names of findings that do not come from an assertion. An error in the user's text has its diag.Kind as its rule.
const (
	Rejected       = string(diag.Rejected)
	Unreadable     = "unreadable"
	NothingChecked = "nothing-checked"
	AvoidableCopy  = "avoidable-copy"
)

// Finding is one thing that is wrong. Rule and Message are always set.
type Finding struct {
	Rule    string
	Message string // one sentence, in lower case and without a full stop
	At      Location
	Name    string // of the chain or tensor, if it has one
	// Wanted and Found are the two halves of a failed assertion's Message.
	Wanted, Found string
	Notes         []Note
	Hint          diag.Hint
	Fix           *SuggestedFix
	// Error is set where there is no answer, as for a syntax error or an unreadable file. Otherwise the answer is no.
	Error bool
	// Undecided is set where an assertion could be neither proved nor refuted. It fails.
	Undecided bool
	// When and Counterexample are set over named sizes: the Python condition under which it fails, if that is known
	// exactly, and the smallest sizes that show it. The Message and the Notes then hold at those sizes.
	When           string
	Counterexample dim.Assignment
	Always         bool // When is true at every size
}

// SuggestedFix is edits to the user's text that are to be made together.
type SuggestedFix struct {
	Message string
	Edits   []TextEdit
}

// TextEdit replaces a span.
type TextEdit struct {
	Source *diag.Source
	Span   diag.Span
	Text   string
}

// Note is a further line under a finding.
type Note struct {
	Label   string // such as Responsible, Fix or "cause"
	Message string
	At      Location // may be empty
	Step    int      // for Responsible
}

// The labels of the notes that a format treats specially.
const (
	Responsible = "step" // points to the step that broke a rule
	Fix         = "fix"
)

// Location is a file, and if it is known, a place in it.
type Location struct {
	File string
	// Line and Column count from 1, columns in characters. They are 0 where the whole file is meant.
	Line, Column int
	Cell         int // of a notebook; then Line counts from the cell's start
	// Source and Span give the text to show. Source may be nil.
	Source *diag.Source
	Span   diag.Span
}

// Locate returns the location of a span. A span of several lines is cut to its first.
func Locate(source *diag.Source, span diag.Span) Location {
	at := source.Position(span.Start)
	span.End = max(span.Start, min(span.End, source.LineAt(span.Start).End))
	return Location{File: source.Name, Line: at.Line, Column: at.Column, Cell: at.Cell, Source: source, Span: span}
}

// Position returns the location without its file.
func (l Location) Position() diag.Position {
	return diag.Position{Line: l.Line, Column: l.Column, Cell: l.Cell}
}

// InFile is for a tool that counts a file's lines. To that, a place in a notebook's cell is the whole file.
func (l Location) InFile() Location {
	if l.Cell > 0 {
		return Location{File: l.File}
	}
	return l
}

// EndColumn returns the column after the location's last character.
func (l Location) EndColumn() int {
	if l.Source == nil {
		return l.Column
	}
	return l.Source.Position(l.Span.End).Column
}

// ErrorFinding returns the finding for an error in the user's text.
func ErrorFinding(source *diag.Source, err *diag.Error) Finding {
	return FailureFinding(graph.FailureAt(source, err))
}

// FailureFinding is ErrorFinding for an error that has its source.
func FailureFinding(f *graph.Failure) Finding {
	return Finding{Rule: string(f.Kind), Message: f.Message(), Hint: f.Hint, At: Locate(f.Place.Source, f.Place.Span), Error: true}
}
