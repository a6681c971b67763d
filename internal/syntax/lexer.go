package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/tlayout/tlayout/internal/diag"
)

type tokenKind uint8

// The kinds that end a line come first, and those whose text is code come last.
const (
	endToken tokenKind = iota
	newlineToken
	directiveToken  // the part of a comment after "# tlayout:"
	definitionToken // a whole def of the library
	floatToken
	stringToken
	formatToken  // the start of an f-string; literal parts and fields in braces follow
	literalToken // text in an f-string, outside its fields or in a format spec
	formatEndToken
	wordToken // a name, a whole number, or a run of both such as 3x4
	punctToken
	openToken // a bracket
	closeToken
)

type token struct {
	kind   tokenKind
	spaced bool   // preceded by whitespace
	text   string // folded to ASCII, except inside strings
	span   diag.Span
}

// is reports whether the token is this word or punctuation, and not a string that holds it.
func (t *token) is(text string) bool { return t.kind >= wordToken && t.text == text }

func (t *token) opens() bool  { return t.kind == openToken }
func (t *token) closes() bool { return t.kind == closeToken }
func (t *token) isName() bool { return t.kind == wordToken && t.text[0]-'0' > 9 }

// endsLine reports whether no more code follows on the line.
func (t *token) endsLine() bool { return t.kind <= directiveToken }

// cross is the text of the token between the sizes of 3x4.
const cross = string(crossSign)

type lexer struct {
	text       string
	at         int
	spaced     bool
	tokens     []token
	open       [maxNesting]int32 // indices in tokens of the brackets that are still open
	depth      int               // how many those are
	directives []token           // emitted when their statement ends
	defers     bool              // a def is one token
}

// lex splits a span of the text into tokens, which it appends to buffer. Line breaks inside brackets are dropped,
// and brackets must match. With defers, a def is one token.
func lex(text string, within diag.Span, buffer []token, defers bool) ([]token, *diag.Error) {
	l := lexer{text: text[:within.End], at: within.Start, tokens: buffer, defers: defers}
	err := l.all()
	return l.tokens, err
}

func (l *lexer) all() *diag.Error {
	for l.at < len(l.text) {
		var err *diag.Error
		// The commonest characters need none of next's folding.
		switch at, c := l.at, l.text[l.at]; {
		case c == ' ':
			l.at, l.spaced = at+1, true
		case isASCIIWordPart(c) && (c != 'd' || !l.defers) && l.plainWord():
		case c == ',' || (c == '|' || c == '=' || c == '-' || c == ':') && l.endsOperator(at+1):
			l.emit(punctToken, l.text[at:at+1], at+1)
		case c == '(' || c == ')' || c == '[' || c == ']':
			l.emit(punctToken, l.text[at:at+1], at+1)
			err = l.matchBracket()
		default:
			err = l.next()
		}
		if err != nil {
			return err
		}
	}
	if l.depth > 0 {
		return l.neverClosed()
	}
	l.tokens = append(l.tokens, l.directives...)
	l.emit(endToken, "", l.at)
	return nil
}

// endsOperator reports whether the byte at an offset surely continues no operator.
func (l *lexer) endsOperator(at int) bool {
	return at < len(l.text) && l.text[at] < utf8.RuneSelf && l.text[at] != '=' && l.text[at] != '>'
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
	l.tokens = append(l.tokens, token{})
	t := &l.tokens[len(l.tokens)-1] // filled in place, which is quicker than a copy
	t.kind, t.spaced, t.text, t.span = kind, l.spaced, text, diag.Span{Start: l.at, End: end}
	l.at, l.spaced = end, false
}

func (l *lexer) next() *diag.Error {
	r, next := l.peek(l.at)
	switch {
	case r == ' ' || r == '\n' && l.depth > 0:
		l.at, l.spaced = next, true
	case r == '\n':
		l.tokens, l.directives = append(l.tokens, l.directives...), nil
		l.emit(newlineToken, "\n", next)
		l.spaced = true
	case r == '#':
		l.comment(next)
	case r == '"' || r == '\'':
		return l.quoted(l.at)
	case r == '.' && next < len(l.text) && isLetter(l.text[next]): // fast path: an attribute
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
	if l.plainWord() {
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

// plainWord lexes a word if it is like most: ASCII, and followed by nothing that could continue it.
func (l *lexer) plainWord() bool {
	text, end := l.text, l.at
	for end < len(text) && isASCIIWordPart(text[end]) {
		end++
	}
	word, next := text[l.at:end], byte(' ')
	if end < len(text) {
		next = text[end]
	}
	if word == "" || next >= utf8.RuneSelf || next == '"' || next == '\'' ||
		isDigit(rune(word[0])) && (next == '.' || len(word) > 1 && hasLetter(word, 'e')) {
		return false
	}
	l.emit(wordToken, word, end)
	return true
}

// hasLetter reports whether a short word has a letter in either case.
func hasLetter(word string, lower byte) bool {
	for _, c := range []byte(word) {
		if c|0x20 == lower {
			return true
		}
	}
	return false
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

// matchBracket gives the last token its kind if it is a bracket, and checks that it has a partner.
func (l *lexer) matchBracket() *diag.Error {
	last := len(l.tokens) - 1
	t := &l.tokens[last]
	switch t.text {
	case "(", "[", "{":
		if l.depth == maxNesting {
			return tooDeep().At(t.span)
		}
		t.kind, l.open[l.depth] = openToken, int32(last)
		l.depth++
	case ")", "]", "}":
		if t.kind = closeToken; l.depth == 0 {
			return diag.Errorf(diag.Syntax, "this %s closes nothing", t.text).At(t.span)
		}
		opener := l.tokens[l.open[l.depth-1]].text
		if (opener == "(") != (t.text == ")") || (opener == "[") != (t.text == "]") {
			return diag.Errorf(diag.Syntax, "this %s does not match the %s before it", t.text, opener).At(t.span)
		}
		l.depth--
	}
	return nil
}

func (l *lexer) neverClosed() *diag.Error {
	bracket := l.tokens[l.open[l.depth-1]]
	return diag.Errorf(diag.Syntax, "this %s is never closed", bracket.text).At(bracket.span)
}

func tooDeep() *diag.Error {
	return diag.Errorf(diag.Limit, "nested more than %d deep", maxNesting)
}
