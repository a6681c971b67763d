package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/tlayout/tlayout/internal/diag"
)

// quote is the mark that opened a string.
type quote struct {
	span        diag.Span
	char        rune // folded
	triple      bool
	typographic bool // only then can a typographic quote close the string
	raw         bool // set for an f-string only
	inSpec      bool // lexing a format spec, which a line break also ends
}

func (l *lexer) quoteAt(start int) quote {
	char, end := l.peek(start)
	q := quote{span: diag.Span{Start: start, End: end}, char: char, typographic: l.text[start] >= utf8.RuneSelf}
	if q.triple = l.hasThree(start, char); q.triple {
		q.span.End = start + 3
	}
	return q
}

func (l *lexer) hasThree(at int, char rune) bool {
	c := byte(char)
	return at+2 < len(l.text) && l.text[at] == c && l.text[at+1] == c && l.text[at+2] == c
}

// stringEnd finds the closing quote, or in an f-string, a brace before it. It returns where that starts and ends.
func (l *lexer) stringEnd(q quote, from int, isFormat bool) (start, end int, err *diag.Error) {
	for at := from; at < len(l.text); {
		r, next := l.peek(at)
		switch c := l.text[at]; {
		case c == '\\' && isFormat && !q.raw && strings.HasPrefix(l.text[next:], "N{"):
			next = l.skip(next, func(r rune) bool { return r != '}' && r != q.char && r != '\n' })
			if strings.HasPrefix(l.text[next:], "}") {
				next++
			}
		case c == '\\':
			if escaped, after := l.peek(next); escaped != '{' && escaped != '}' {
				next = after
			}
		case isFormat && (c == '{' || c == '}'):
			return at, next, nil
		case q.triple:
			if l.hasThree(at, q.char) {
				return at, at + 3, nil
			}
		case r == q.char && (q.typographic || next == at+1):
			return at, next, nil
		case r == '\n' && q.inSpec:
			return at, next, nil
		case r == '\n':
			next = len(l.text)
		}
		at = next
	}
	return 0, 0, diag.Errorf(diag.Syntax, "this quote is never closed").At(q.span)
}

// quoted lexes a string whose quote is at start, after any prefix.
func (l *lexer) quoted(start int) *diag.Error {
	q := l.quoteAt(start)
	closer, end, err := l.stringEnd(q, q.span.End, false)
	if err == nil {
		l.emit(stringToken, l.text[q.span.End:closer], end)
	}
	return err
}

// format lexes an f-string whose quote is at start.
func (l *lexer) format(start int, raw bool) *diag.Error {
	q := l.quoteAt(start)
	q.raw = raw
	l.emit(formatToken, "", q.span.End)
	return l.formatParts(q)
}

// formatParts lexes text and fields through the closing quote, or in a format spec, up to the closing brace.
func (l *lexer) formatParts(q quote) *diag.Error {
	for {
		at, end, err := l.stringEnd(q, l.at, true)
		if err != nil {
			return err
		}
		c := l.text[at]
		isBrace := c == '{' || c == '}'
		if isBrace && !q.inSpec && end < len(l.text) && l.text[end] == c {
			l.emit(literalToken, l.text[l.at:end], end+1)
			continue
		}
		if at > l.at {
			l.emit(literalToken, l.text[l.at:at], at)
		}
		switch {
		case c == '{':
			if err := l.field(q); err != nil {
				return err
			}
		case q.inSpec && (isBrace || c == '\n'):
			return nil
		case q.inSpec:
			return l.neverClosed()
		case isBrace:
			return diag.Errorf(diag.Syntax, "this } closes nothing").WithHint("in an f-string, write }} for a brace").At(diag.Span{Start: at, End: end})
		default:
			l.emit(formatEndToken, "", end)
			return nil
		}
	}
}

// field lexes a pair of braces in an f-string. They count as brackets, which limits the recursion.
func (l *lexer) field(q quote) *diag.Error {
	outside := l.depth
	l.emit(punctToken, "{", l.at+1)
	err := l.matchBracket()
	for err == nil && l.depth > outside {
		r, next := l.peek(l.at)
		switch onTop := l.depth == outside+1; {
		case next == l.at:
			return l.neverClosed()
		case onTop && r == ':':
			l.emit(punctToken, ":", next)
			q.inSpec = true
			err = l.formatParts(q)
		case onTop && r == '!' && !strings.HasPrefix(l.text[next:], "="):
			l.emit(punctToken, "!", next)
		default:
			err = l.next()
		}
	}
	return err
}
