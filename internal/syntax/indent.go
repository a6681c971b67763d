package syntax

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

// Pasted code is often indented unevenly, so the rule is looser than Python's: a block lasts while its lines are
// indented past its header. That gives valid Python the same blocks.

// indent is a line's indentation, with a tab as one column and as up to eight. Python requires that both agree.
type indent struct{ narrow, wide int }

// outermost is the indentation of the header that the top level does not have, and of the end of the text.
var outermost = indent{-1, -1}

// header is the line that opens a block.
type header struct {
	indent indent
	// lenient is set for the top level, def and with, whose lines need not line up with the first.
	lenient bool
	isCase  bool
}

// codeLine is a line that has more than a comment.
type codeLine struct {
	after  int // the index of its first token, plus one
	indent indent
}

// indentAt measures the line that the token with this index starts.
func (p *parser) indentAt(index int) indent {
	if p.tokens[index].kind == endToken {
		return outermost
	}
	start := 0
	if index > 0 {
		start = p.tokens[index-1].span.End
	}
	var width indent
	for _, r := range p.text[start:] {
		switch {
		case r == '\f' || r == '\ufeff' || width.narrow == 0 && strings.ContainsRune("\\\n", r):
			width = indent{}
		case r == '\t':
			width = indent{width.narrow + 1, width.wide/8*8 + 8}
		case fold(r) == ' ':
			width = indent{width.narrow + 1, width.wide + 1}
		default:
			return width
		}
	}
	return width
}

// nextLine looks past blank lines and comments. It returns the first token of the code there, and its indentation.
func (p *parser) nextLine() (*token, indent) {
	if p.next.after <= p.at {
		at := p.at
		for p.tokens[at].endsLine() && p.tokens[at].kind != endToken {
			at++
		}
		p.next = codeLine{at + 1, p.indentAt(at)}
	}
	return &p.tokens[p.next.after-1], p.next.indent
}

// block parses a header's colon and the statements under it, of which there must be one.
func (p *parser) block(h header) []Statement {
	colon := p.peek()
	list := p.optionalBlock(h)
	if p.codeEnd == colon.span.End {
		p.failAt(Node{colon.span}, "an indented block must follow this line")
	}
	return list
}

func (p *parser) optionalBlock(h header) []Statement {
	p.codeEnd = p.peek().span.End
	p.expect(":")
	p.descend()
	list := p.pending
	p.pending, p.unresolved = nil, true
	inline := !p.peek().endsLine()
	list = p.lines(p.line(list, h.indent, false), h, inline)
	p.depth--
	return list
}

// lines appends the statements of the lines that are indented past a header. Inline says that its own line had some.
func (p *parser) lines(list []Statement, h header, inline bool) []Statement {
	first := outermost
	for p.skipNewlines(); p.err == nil; p.skipNewlines() {
		next, at := p.nextLine()
		inside := at.narrow > h.indent.narrow
		if p.peek().kind == directiveToken {
			if !inside && p.indentAt(p.at).narrow <= h.indent.narrow && !(at == h.indent && h.isContinuedBy(next)) {
				break
			}
			list = p.directive(list)
			continue
		}
		if first == outermost {
			first = at
		}
		switch {
		case h.lenient:
		case inside != (at.wide > h.indent.wide):
			p.failAt(Node{next.span}, "this line's block depends on the width of a tab")
		case inside && (inline || at.narrow < first.narrow || at.wide < first.wide):
			p.failAt(Node{next.span}, "this line's indentation matches no block")
		}
		if !inside {
			break
		}
		list = p.line(list, at, true)
	}
	return list
}

func (h header) isContinuedBy(t *token) bool { return isClause(t) || h.isCase && t.is("case") }

func isClause(t *token) bool {
	return t.is("else") || t.is("elif") || t.is("except") || t.is("finally")
}

// clause takes a keyword such as else, if it starts the next line and lines up with the header.
func (p *parser) clause(h header, keyword string) bool {
	_, at := p.nextLine()
	return at == h.indent && p.accept(keyword)
}

// line appends the statements of the rest of a line, with their blocks and the assertions that trail them.
func (p *parser) line(list []Statement, at indent, atStart bool) []Statement {
	for ; !p.peek().endsLine(); atStart = false {
		// Python lets no block start after a semicolon, but a one-line program has no other place for a def or with.
		if t := p.peek(); atStart || t.is("def") || t.is("with") {
			if compound := p.compound(header{indent: at}); compound != nil {
				return append(list, compound)
			}
		}
		if !p.accept(";") {
			if !p.accept("pass") {
				list = append(list, p.simpleStatement())
			}
			if t := p.peek(); !t.endsLine() && !t.is(";") {
				p.unexpected("the end of the statement")
			}
		}
		p.codeEnd = p.since(diag.Span{}).Span.End
	}
	for p.peek().kind == directiveToken {
		list = p.directive(list)
	}
	return list
}

// throughBlock returns the node from the start of a span through the last statement, without the comments after it.
func (p *parser) throughBlock(start diag.Span) Node {
	return Node{diag.Span{Start: start.Start, End: p.codeEnd}}
}
