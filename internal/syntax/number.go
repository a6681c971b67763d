package syntax

import (
	"errors"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

// integer parses a chain's whole number, which is decimal.
func (p *parser) integer() Expr {
	t := p.peek()
	if value, isShort := t.shortInteger(); isShort {
		p.at++
		return p.newInt(t.span, value)
	}
	value, err := strconv.ParseInt(strings.ReplaceAll(t.text, "_", ""), 10, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		p.fail(diag.Errorf(diag.Limit, "%s does not fit in a 64-bit integer", diag.Clip(t.text)))
	case err != nil:
		p.fail(diag.Errorf(diag.Syntax, "%s is neither a number nor a name", diag.Clip(t.text)))
	case value > 0 && t.text[0] == '0':
		p.fail(leadingZero())
	}
	p.take()
	return p.newInt(t.span, value)
}

// shortInteger returns the value of a few plain digits, which most numbers are.
func (t *token) shortInteger() (value int64, isShort bool) {
	if t.kind != wordToken || len(t.text) > 9 || t.text[0] == '0' && len(t.text) > 1 {
		return 0, false
	}
	for _, c := range []byte(t.text) {
		if c-'0' > 9 {
			return 0, false
		}
		value = 10*value + int64(c-'0')
	}
	return value, true
}

// loneInteger parses a short integer, with its minus, if that is a whole item or size. Otherwise it returns nil. It spares
// most of them the descent through every level of precedence.
func (p *parser) loneInteger() Expr {
	first, at := &p.tokens[p.at], p.at
	if first.is("-") && p.depth < maxNesting {
		at++
	}
	digits := &p.tokens[at]
	value, isShort := digits.shortInteger()
	if !isShort {
		return nil
	}
	next := &p.tokens[at+1]
	if !next.closes() && !next.endsLine() && !next.is(",") && !next.is(":") && !(p.inChain && (next.is("|") || next.kind == wordToken && next.spaced)) {
		return nil
	}
	if p.at = at + 1; digits == first {
		return p.newInt(digits.span, value)
	}
	return p.new().signs.Copy(Unary{Node{first.span.To(digits.span)}, "-", p.newInt(digits.span, value)})
}

func (p *parser) newInt(span diag.Span, value int64) *Int {
	return p.new().ints.Copy(Int{Node{span}, value})
}

// number parses a number in Python. The lexer splits numbers as chains need, so one may be several tokens, as
// 1_000.5j is, or a part of one, as in 1if.
func (p *parser) number() Expr {
	first := p.peek()
	text := first.text
	const mostTokens = 5 // as in 1_0 . e + 1
	for i := 1; i < mostTokens && continuesNumber(p.ahead(i)); i++ {
		text += p.ahead(i).text
	}
	end, base := numberEnd(text)
	if end < len(first.text) && !isKeyword(&token{kind: wordToken, text: first.text[end:]}) {
		return p.integer() // for its error
	}
	node := p.takeBytes(end)
	text = strings.ReplaceAll(text[:end], "_", "")
	switch {
	case text[len(text)-1]|0x20 == 'j':
		return &Imaginary{node, floatValue(text[:len(text)-1])}
	case base == 10 && strings.ContainsAny(text, ".eE"):
		return &Float{node, floatValue(text)}
	case base == 10 && text[0] == '0' && strings.Trim(text, "0") != "":
		p.fail(leadingZero().At(node.Span))
	}
	value, err := strconv.ParseInt(text, 0, 64)
	if err != nil {
		return &Huge{node, text}
	}
	return p.newInt(node.Span, value)
}

func continuesNumber(t *token) bool {
	return !t.spaced && (t.kind == wordToken || t.kind == floatToken || t.is(".") || t.is("..") || t.is("+") || t.is("-"))
}

// takeBytes moves past n bytes of the tokens' text. If they end inside a token, the rest of it stays.
func (p *parser) takeBytes(n int) Node {
	start := p.peek().span
	for n > 0 && n >= len(p.peek().text) {
		n -= len(p.take().text)
	}
	if n == 0 {
		return p.since(start)
	}
	t := p.peek()
	t.text = t.text[n:]
	p.splitAt = t.span.End - len(t.text)
	t.span.Start = p.splitAt
	return Node{diag.Span{Start: start.Start, End: p.splitAt}}
}

// numberEnd returns the length and base of the number that starts a text.
func numberEnd(text string) (end, base int) {
	has := func(at int, set string) bool { return at < len(text) && strings.IndexByte(set, text[at]) >= 0 }
	if text[0] == '0' && has(1, "bBoOxX") {
		base = [...]int{2, 8, 16}[strings.IndexByte("box", text[1]|0x20)]
		if end = digitsEnd(text, 2, base); end > 2 {
			return end, base
		}
	}
	if end = digitsEnd(text, 0, 10); has(end, ".") {
		if end++; !has(end, "_") {
			end = digitsEnd(text, end, 10)
		}
	}
	if has(end, "eE") {
		exponent := end + 1
		if has(exponent, "+-") {
			exponent++
		}
		if has(exponent, "0123456789") {
			end = digitsEnd(text, exponent, 10)
		}
	}
	if has(end, "jJ") {
		end++
	}
	return end, 10
}

// digitsEnd skips digits, each of which may follow an underscore.
func digitsEnd(text string, at, base int) int {
	for {
		digit := at
		if digit < len(text) && text[digit] == '_' {
			digit++
		}
		if digit == len(text) || !isASCIIWordPart(text[digit]) || strings.IndexByte("0123456789abcdef"[:base], text[digit]|0x20) < 0 {
			return at
		}
		at = digit + 1
	}
}

// floatValue gives infinity for a number that is too large, as Python does.
func floatValue(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64)
	return value
}

func leadingZero() *diag.Error {
	return diag.Errorf(diag.Syntax, "a number cannot start with 0").WithHint("a comma separates sizes; write 1024, not 1,024")
}
