package syntax

import (
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

// literalString parses a string. In Python, it joins adjacent strings.
func (p *parser) literalString() Expr {
	start := p.peek().span
	var text strings.Builder
	for more := true; more; more = !p.inChain && p.peek().kind == stringToken {
		t := p.take()
		text.WriteString(p.unescaped(t, t.text))
	}
	return &String{p.since(start), text.String()}
}

// unescaped resolves the backslashes in a part of a string, unless the string is raw.
func (p *parser) unescaped(t *token, part string) string {
	if !strings.Contains(part, `\`) {
		return part
	}
	if prefix := strings.ToLower(p.text[t.span.Start:][:len("rf")]); prefix[0] == 'r' || prefix == "fr" || prefix == "br" {
		return part
	}
	var text strings.Builder
	for part != "" {
		r, _, rest, err := strconv.UnquoteChar(part, 0)
		switch {
		case err == nil:
			text.WriteRune(r)
		case strings.HasPrefix(part, "\\\n"):
			rest = part[2:]
		case strings.HasPrefix(part, `\'`) || strings.HasPrefix(part, `\"`):
			text.WriteByte(part[1])
			rest = part[2:]
		default: // Python keeps a backslash that starts no escape
			text.WriteByte(part[0])
			rest = part[1:]
		}
		part = rest
	}
	return text.String()
}

// format parses an f-string whose fields are plain expressions, with or without a closing "=".
func (p *parser) format() Expr {
	t := p.take()
	for p.peek().kind == formatToken || p.peek().kind == stringToken {
		p.take()
	}
	node := p.since(t.span)
	outside := &Outside{node, "an f-string of this form"}
	if node.Span != t.span || p.depth > 0 {
		return outside
	}
	format := &Format{Node: node}
	at := t.span.Start + strings.LastIndex(p.text[t.span.Start:t.span.End-1], t.text)
	for rest := t.text; ; {
		literal, after, opened := strings.Cut(rest, "{")
		if strings.Contains(literal, "}") {
			return outside
		}
		if !opened {
			format.Tail = p.unescaped(t, literal)
			return format
		}
		inside, tail, closed := strings.Cut(after, "}")
		code, echoed := strings.CutSuffix(strings.TrimRight(inside, " "), "=")
		at += len(literal) + len("{")
		inner := newParser(p.text, diag.Span{Start: at, End: at + len(code)})
		inner.depth = p.depth + 1
		field := Field{p.unescaped(t, literal), inner.wholeExpression(), echoed}
		if !closed || field.Value == nil {
			return outside
		}
		if echoed {
			field.Before += inside
		}
		format.Fields = append(format.Fields, field)
		at, rest = at+len(inside)+len("}"), tail
	}
}
