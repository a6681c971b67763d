// Package diag holds positions in the user's text and the errors that point at them.
package diag

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/each"
)

// Kind says why there is no result. Its values are those of the JSON.
type Kind string

const (
	Rejected    Kind = "rejected" // the framework would raise
	Syntax      Kind = "syntax"
	Unsupported Kind = "unsupported"
	Limit       Kind = "limit"
)

// Error is a problem with the user's input.
type Error struct {
	Kind    Kind
	Message string
	Hint    Hint
	Span    Span // empty until a caller sets it with At
}

// Errorf returns an error that has no place yet.
func Errorf(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// At places the error, unless it already has a more exact place.
func (e *Error) At(span Span) *Error {
	if e.Span == (Span{}) {
		e.Span = span
	}
	return e
}

// With replaces the error's hint.
func (e *Error) With(hint Hint) *Error {
	e.Hint = hint
	return e
}

// WithHint replaces the error's hint with advice that needs no setting.
func (e *Error) WithHint(format string, args ...any) *Error {
	return e.With(Hint{Advice: fmt.Sprintf(format, args...)})
}

// Suggesting replaces the hint with a "did you mean" if one of the candidates is near the word.
func (e *Error) Suggesting(word string, candidates []string) *Error {
	if nearest, ok := Nearest(word, candidates); ok {
		return e.With(Hint{Meant: nearest})
	}
	return e
}

func (e *Error) Error() string { return e.Hint.After(e.Message, Flags{}) }

// Count writes a number with its noun: "1 dim", "2 dims", "0 copies".
func Count(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case noun[len(noun)-1] == 'y':
		return fmt.Sprintf("%d %sies", n, noun[:len(noun)-1])
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Numbered writes "dim 0", "dims 0 and 2" or "dims 0, 1 and 2". There must be a number.
func Numbered(noun string, numbers []int) string {
	words := each.Map(numbers, strconv.Itoa)
	if len(words) > 1 {
		noun += "s"
	}
	return noun + " " + And(words)
}

// And writes "a", "a and b" or "a, b and c". There must be a word.
func And(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return words[0]
}

// Bytes writes a number of bytes in binary units: "48 B", "1.5 KiB", "24 MiB".
func Bytes(n int64) string {
	if n < 1024 {
		return strconv.FormatInt(n, 10) + " B"
	}
	value, unit := float64(n)/1024, 0
	for ; value >= 1023.95; unit++ {
		value /= 1024
	}
	return strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0") + " " + "KMGTPE"[unit:unit+1] + "iB"
}

// Quote writes a string as Python does: in single quotes, unless double ones save an escape.
func Quote(text string) string {
	quoted := strconv.Quote(text)
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		return quoted
	}
	return "'" + strings.NewReplacer(`\"`, `"`, "'", `\'`).Replace(quoted[1:len(quoted)-1]) + "'"
}

// Clip shortens a piece of the user's text for quoting in a message.
func Clip(text string) string {
	const longest = 60
	characters := 0
	for i := range text {
		if characters++; characters > longest {
			return text[:i] + "…"
		}
	}
	return text
}
