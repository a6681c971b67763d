package syntax

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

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
	for rest := t.text; rest != ""; {
		literal, after, opened := strings.Cut(rest, "{")
		field, tail, closed := strings.Cut(after, "}")
		code, echoed := strings.CutSuffix(strings.TrimRight(field, " "), "=")
		at += len(literal) + len("{")
		if echoed {
			literal += field
		}
		if format.Parts = append(format.Parts, &String{node, literal}); !opened {
			break
		}
		value := p.standalone(diag.Span{Start: at, End: at + len(code)})
		if !closed || value == nil {
			return outside
		}
		format.Parts = append(format.Parts, value)
		at, rest = at+len(field)+len("}"), tail
	}
	return format
}

// standalone parses a span that should hold exactly one expression, or returns nil.
func (p *parser) standalone(span diag.Span) Expr {
	inner, err := newParser(p.text, span)
	if err != nil {
		return nil
	}
	inner.depth = p.depth + 1
	if value := inner.expressions(); inner.err == nil && inner.peek().kind == endToken {
		return value
	}
	return nil
}
