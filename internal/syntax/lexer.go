package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/tlayout/tlayout/internal/diag"
)

type tokenKind uint8

const (
	endToken  tokenKind = iota
	wordToken           // a name, a whole number, or a run of both such as 3x4
	floatToken
	stringToken
	formatToken  // the start of an f-string; literal parts and fields in braces follow
	literalToken // text in an f-string, outside its fields or in a format spec
	formatEndToken
	punctToken
	newlineToken
	directiveToken  // the part of a comment after "# tlayout:"
	definitionToken // a whole def of the library
)

type token struct {
	kind   tokenKind
	spaced bool   // preceded by whitespace
	text   string // folded to ASCII, except inside strings
	span   diag.Span
}

// is reports whether the token is this word or punctuation, and not a string that holds it.
func (t *token) is(text string) bool {
	return t.text == text && (t.kind == punctToken || t.kind == wordToken)
}

func (t *token) opens() bool  { return t.is("(") || t.is("[") || t.is("{") }
func (t *token) closes() bool { return t.is(")") || t.is("]") || t.is("}") }
func (t *token) isName() bool { return t.kind == wordToken && !isDigit(rune(t.text[0])) }

// endsLine reports whether no more code follows on the line.
func (t *token) endsLine() bool {
	return t.kind == newlineToken || t.kind == endToken || t.kind == directiveToken
}

// cross is the text of the token between the sizes of 3x4.
const cross = string(crossSign)

type lexer struct {
	text       string
	at         int
	spaced     bool
	tokens     []token
	open       []int   // indices in tokens of the brackets that are still open
	directives []token // emitted when their statement ends
	defers     bool    // a def is one token
}

// lex splits a span of the text into tokens, which it appends to buffer. Line breaks inside brackets are dropped,
// and brackets must match.
func lex(text string, within diag.Span, buffer []token) ([]token, *diag.Error) {
	l := lexer{text: text[:within.End], at: within.Start, tokens: buffer, open: make([]int, 0, 8)}
	err := l.all()
	return l.tokens, err
}

func (l *lexer) all() *diag.Error {
	for l.at < len(l.text) {
		if err := l.next(); err != nil {
			return err
		}
	}
	if len(l.open) > 0 {
		return l.neverClosed()
	}
	l.tokens = append(l.tokens, l.directives...)
	l.emit(endToken, "", l.at)
	return nil
}

// peek returns the folded character at a byte offset and the offset after it; 0 at the end.
func (l *lexer) peek(at int) (rune, int) {
	if at >= len(l.text) {
		return 0, at
	}
	if c := l.text[at]; ' ' <= c && c < utf8.RuneSelf {
		return rune(c), at + 1
	}
	r, size := utf8.DecodeRuneInString(l.text[at:])
	return fold(r), at + size
}

func (l *lexer) skip(at int, while func(rune) bool) int {
	for {
		r, next := l.peek(at)
		if next == at || !while(r) {
			return at
		}
		at = next
	}
}

func (l *lexer) emit(kind tokenKind, text string, end int) {
	l.tokens = append(l.tokens, token{kind, l.spaced, text, diag.Span{Start: l.at, End: end}})
	l.at, l.spaced = end, false
}

func (l *lexer) next() *diag.Error {
	r, next := l.peek(l.at)
	switch {
	case r == ' ' || r == '\n' && len(l.open) > 0:
		l.at, l.spaced = next, true
	case r == '\n':
		l.tokens, l.directives = append(l.tokens, l.directives...), nil
		l.emit(newlineToken, "\n", next)
		l.spaced = true
	case r == '#':
		l.comment(next)
	case r == '"' || r == '\'':
		return l.quoted(l.at)
	case r == '.' && next < len(l.text) && l.text[next]|0x20-'a' < 26: // fast path: an attribute
		l.emit(punctToken, ".", next)
	case r == 'd' && l.defers && l.skipDefinition():
	case isWordPart(r) || r == '.':
		return l.wordOrNumber()
	case r == '\\':
		if after, end := l.peek(l.skip(next, func(r rune) bool { return r == ' ' })); after == '\n' || after == 0 {
			l.at, l.spaced = end, true
			return nil
		}
		fallthrough
	default:
		return l.punctuation()
	}
	return nil
}

func (l *lexer) comment(start int) {
	comment, _, _ := strings.Cut(l.text[start:], "\n")
	l.at = start + len(comment)
	if body, found := DirectiveIn(comment); found {
		l.directives = append(l.directives, token{kind: directiveToken, spaced: true, text: "#", span: diag.Span{Start: start + body, End: l.at}})
	}
}

func (l *lexer) wordOrNumber() *diag.Error {
	if end, plain := l.plainWordEnd(); plain {
		l.emit(wordToken, l.text[l.at:end], end)
		return nil
	}
	if end := l.floatEnd(); end > l.at {
		l.emit(floatToken, Fold(l.text[l.at:end]), end)
		return nil
	}
	end := l.skip(l.at, isWordPart)
	if end == l.at {
		return l.punctuation()
	}
	word := Fold(l.text[l.at:end])
	if quote, _ := l.peek(end); quote == '"' || quote == '\'' {
		switch strings.ToLower(word) {
		case "r", "b", "u", "rb", "br":
			return l.quoted(end)
		case "f", "rf", "fr":
			return l.format(end, len(word) > 1)
		}
	}
	l.emit(wordToken, word, end)
	return nil
}

// plainWordEnd is the fast path for most words: ASCII, and followed by nothing that could continue them.
func (l *lexer) plainWordEnd() (end int, plain bool) {
	hasExponent := false
	for end = l.at; end < len(l.text) && isASCIIWordPart(l.text[end]); end++ {
		hasExponent = hasExponent || l.text[end]|0x20 == 'e'
	}
	if end == l.at || hasExponent && isDigit(rune(l.text[l.at])) {
		return end, false
	}
	if end == len(l.text) {
		return end, true
	}
	next := l.text[end]
	return end, next < utf8.RuneSelf && (next != '.' || !isDigit(rune(l.text[l.at]))) && next != '"' && next != '\''
}

// floatEnd returns where a number with a point or an exponent ends, or l.at if none starts there.
func (l *lexer) floatEnd() int {
	whole := l.skip(l.at, isDigit)
	end := whole
	if r, next := l.peek(end); r == '.' {
		if after, _ := l.peek(next); after == '.' {
			return l.at // a range such as 2..64, or an ellipsis
		}
		if end = l.skip(next, isDigit); end == next && whole == l.at {
			return l.at
		}
	}
	if r, next := l.peek(end); end > l.at && (r == 'e' || r == 'E') {
		if sign, afterSign := l.peek(next); sign == '-' || sign == '+' {
			next = afterSign
		}
		if exponent := l.skip(next, isDigit); exponent > next {
			end = exponent
		}
	}
	if end == whole {
		return l.at
	}
	return end
}

var operators = [...]string{
	"...", "**=", "//=", ">>=", "<<=",
	"..", "**", "//", "==", "!=", "<=", ">=", "->", "+=", "-=", "*=", "/=", "%=", "@=", "&=", "|=", "^=", "<<", ">>", ":=",
}

func (l *lexer) punctuation() *diag.Error {
	switch l.text[l.at] {
	case ',', '(', ')', '[', ']': // fast path: these are most punctuation, and start no operator
		l.emit(punctToken, l.text[l.at:l.at+1], l.at+1)
		return l.matchBracket()
	}
	r, next := l.peek(l.at)
	here := diag.Span{Start: l.at, End: next}
	if second, _ := l.peek(next); second == '.' || second == '*' || second == '/' || '<' <= second && second <= '>' {
		for _, operator := range operators {
			if end, ok := l.matches(operator); ok {
				l.emit(punctToken, operator, end)
				return nil
			}
		}
	}
	const singles = "([{)]}|,:;.=+-*/%@<>&^~"
	i := strings.IndexRune(singles, r)
	switch {
	case r == crossSign:
		l.emit(punctToken, cross, next)
	case r == ellipsisSign:
		l.emit(punctToken, "...", l.skip(next, func(r rune) bool { return r == ellipsisSign }))
	case r == utf8.RuneError:
		return diag.Errorf(diag.Syntax, "this is not UTF-8 or UTF-16 text").WithHint("save the file as UTF-8").At(here)
	case i < 0:
		return diag.Errorf(diag.Syntax, "unexpected character %q", r).At(here)
	default:
		l.emit(punctToken, singles[i:i+1], next)
		return l.matchBracket()
	}
	return nil
}

func (l *lexer) matches(operator string) (end int, ok bool) {
	end = l.at
	for _, want := range operator {
		var r rune
		if r, end = l.peek(end); r != want {
			return 0, false
		}
	}
	return end, true
}

func (l *lexer) matchBracket() *diag.Error {
	last := len(l.tokens) - 1
	t := &l.tokens[last]
	switch t.text {
	case "(", "[", "{":
		if len(l.open) == maxNesting {
			return tooDeep().At(t.span)
		}
		l.open = append(l.open, last)
	case ")", "]", "}":
		if len(l.open) == 0 {
			return diag.Errorf(diag.Syntax, "this %s closes nothing", t.text).At(t.span)
		}
		opener := l.tokens[l.open[len(l.open)-1]].text
		if (opener == "(") != (t.text == ")") || (opener == "[") != (t.text == "]") {
			return diag.Errorf(diag.Syntax, "this %s does not match the %s before it", t.text, opener).At(t.span)
		}
		l.open = l.open[:len(l.open)-1]
	}
	return nil
}

func (l *lexer) neverClosed() *diag.Error {
	bracket := l.tokens[l.open[len(l.open)-1]]
	return diag.Errorf(diag.Syntax, "this %s is never closed", bracket.text).At(bracket.span)
}

func tooDeep() *diag.Error {
	return diag.Errorf(diag.Limit, "nested more than %d deep", maxNesting)
}
