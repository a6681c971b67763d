package syntax

import (
	"strconv"
	"strings"
	"unicode"
)

// formatBuilder collects the parts of adjacent strings, or of a format spec.
type formatBuilder struct {
	fields []Field
	text   strings.Builder // since the last field
}

// strings parses a string or an f-string. In Python, it joins those that are adjacent.
func (p *parser) strings() Expr {
	start := p.peek().span
	if t, next := p.peek(), p.ahead(1).kind; t.kind == stringToken && next != stringToken && next != formatToken && !strings.Contains(t.text, `\`) {
		_, isBytes := p.prefix(p.take())
		return &String{p.since(start), t.text, isBytes} // fast path: the text needs no copy
	}
	var b formatBuilder
	isFormat := false
	_, isBytes := p.prefix(p.peek())
	for more := true; more; more = !p.inChain && (p.peek().kind == stringToken || p.peek().kind == formatToken) {
		t := p.take()
		raw, bytes := p.prefix(t)
		if bytes != isBytes {
			p.failAt(Node{t.span}, "bytes and a string cannot be joined")
		}
		if t.kind == stringToken {
			writeUnescaped(&b.text, t.text, raw, bytes)
			continue
		}
		isFormat = true
		p.formatParts(&b, raw)
		p.take()
	}
	if isFormat {
		return &Format{p.since(start), b.fields, b.text.String()}
	}
	return &String{p.since(start), b.text.String(), isBytes}
}

// prefix reads the letters before a string's quote.
func (p *parser) prefix(t *token) (raw, bytes bool) {
	for at := t.span.Start; isASCIIWordPart(p.text[at]); at++ {
		letter := p.text[at] | 0x20
		raw, bytes = raw || letter == 'r', bytes || letter == 'b'
	}
	return raw, bytes
}

func (p *parser) formatParts(b *formatBuilder, raw bool) {
	for {
		switch t := p.peek(); {
		case t.kind == literalToken:
			writeUnescaped(&b.text, p.take().text, raw, false)
		case t.is("{"):
			p.field(b, raw)
		default:
			return
		}
	}
}

func (p *parser) field(b *formatBuilder, raw bool) {
	p.take()
	first := p.at
	field := Field{Value: p.asPython(p.yieldOrExpressions)}
	echoed := p.accept("=")
	if echoed {
		p.echo(&b.text, first)
	}
	if p.accept("!") {
		if t := p.peek(); t.is("r") || t.is("s") || t.is("a") {
			field.Conversion = p.take().text[0]
		} else {
			p.unexpected("r, s or a after the !")
		}
	}
	if colon := p.peek(); p.accept(":") {
		var spec formatBuilder
		p.formatParts(&spec, raw)
		field.Spec = &Format{p.since(colon.span), spec.fields, spec.text.String()}
	} else if echoed && field.Conversion == 0 {
		field.Conversion = 'r'
	}
	p.expect("}")
	field.Before = b.text.String()
	b.fields = append(b.fields, field)
	b.text.Reset()
}

// echo writes the text around the tokens from first up to the next, without its comments.
func (p *parser) echo(out *strings.Builder, first int) {
	written := p.tokens[first-1].span.End
	for i := first; i <= p.at; i++ {
		for at := p.tokens[i-1].span.End; at < p.tokens[i].span.Start; at++ {
			if p.text[at] == '#' {
				out.WriteString(p.text[written:at])
				at += strings.IndexByte(p.text[at:], '\n') // a comment in braces always ends
				written = at
			}
		}
	}
	out.WriteString(p.text[written:p.peek().span.Start])
}

// writeUnescaped resolves the backslashes in a part of a string. It keeps one that starts no escape, and \N{NAME}.
func writeUnescaped(out *strings.Builder, part string, raw, bytes bool) {
	for !raw {
		before, after, _ := strings.Cut(part, `\`)
		if after == "" {
			break
		}
		out.WriteString(before)
		code, length := escape(after, bytes)
		switch {
		case after[0] == '\n':
			length = 1
		case length == 0:
			out.WriteByte('\\')
		case bytes:
			out.WriteByte(byte(code))
		default:
			out.WriteRune(code)
		}
		part = after[length:]
	}
	out.WriteString(part)
}

// escape reads what follows a backslash. The length is 0 if that is no escape.
func escape(text string, bytes bool) (code rune, length int) {
	if i := strings.IndexByte(`\'"abfnrtv`, text[0]); i >= 0 {
		return rune("\\'\"\a\b\f\n\r\t\v"[i]), 1
	}
	for ; length < min(3, len(text)) && '0' <= text[length] && text[length] <= '7'; length++ {
		code = code*8 + rune(text[length]-'0')
	}
	if i := strings.IndexByte("xuU", text[0]); i == 0 || i > 0 && !bytes {
		if end := 1 + 2<<i; end <= len(text) {
			if value, err := strconv.ParseUint(text[1:end], 16, 32); err == nil && value <= unicode.MaxRune {
				return rune(value), end
			}
		}
	}
	return code, length
}
