package syntax

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

// blocks tracks the only blocks that are supported: one def, and with. Both run from top to bottom, so
// indentation matters only for where they end.
type blocks struct {
	inDef     bool
	defIndent int
	// noGrad is set inside no_grad or inference_mode, which lasts while lines are indented past noGradIndent.
	noGrad       bool
	noGradIndent int
}

const wholeDef = -1 // as noGradIndent: a decorator turned autograd off

// indentOf returns the column of a token that starts a line, or false for any other.
func (p *parser) indentOf(t *token) (int, bool) {
	if p.at > 0 && p.tokens[p.at-1].kind != newlineToken || t.endsLine() {
		return 0, false
	}
	return t.span.Start - strings.LastIndexAny(p.text[:t.span.Start], "\n\f") - 1, true
}

// endBlock returns the statement to add if a block ends before this token, or nil.
func (p *parser) endBlock(b *blocks, t *token) Statement {
	switch indent, startsLine := p.indentOf(t); {
	case !startsLine:
	case b.inDef && indent <= b.defIndent:
		return &Outside{Node{t.span}, AfterDef}
	case b.noGrad && indent <= b.noGradIndent:
		b.noGrad = false
		return &Autograd{Node{t.span}, true}
	}
	return nil
}

// AfterDef is Outside.What for code after the def. Python would run it, unlike code after the def's return.
const AfterDef = "code after the def"

// def parses a function's header, and returns the defaults of its parameters.
func (p *parser) def(b *blocks) []Statement {
	b.defIndent, _ = p.indentOf(p.peek())
	b.inDef = true
	p.take()
	p.name()
	p.expect("(")
	var defaults []Statement
	for more := true; more; more = p.accept(",") {
		parameter := p.peek()
		p.skipTo("=", ",")
		if p.accept("=") {
			value := p.expression()
			defaults = append(defaults, &Default{p.since(parameter.span), parameter.text, value})
		}
	}
	p.expect(")")
	p.skipTo(":")
	p.expect(":")
	return defaults
}

// decorator skips a decorator, unless it is known to change dtypes, shapes or autograd.
func (p *parser) decorator(b *blocks) []Statement {
	at := p.take().span
	name := contextName(p.expression())
	p.skipTo()
	switch name {
	case "no_grad", "inference_mode":
		return b.turnOffAutograd(at, wholeDef)
	case "autocast", "custom_fwd", "vmap", "compile", "vectorize":
		return []Statement{&Outside{Node{at}, "the decorator " + name}}
	}
	return nil
}

// with parses the header of a with block. Only contexts that cannot change layouts or dtypes are skipped.
func (p *parser) with(b *blocks) []Statement {
	indent, _ := p.indentOf(p.peek())
	keyword := p.take().span
	var effects []Statement
	for more := true; more; more = p.accept(",") {
		switch contextName(p.expression()) {
		case "no_grad", "inference_mode":
			effects = append(effects, b.turnOffAutograd(keyword, indent)...)
		case "record_function", "errstate":
		default:
			effects = append(effects, &Outside{Node{keyword}, "a with block other than no_grad or inference_mode"})
		}
		p.skipTo(":", ",")
	}
	p.expect(":")
	return effects
}

func (b *blocks) turnOffAutograd(at diag.Span, indent int) []Statement {
	if b.noGrad {
		return nil
	}
	b.noGrad, b.noGradIndent = true, indent
	return []Statement{&Autograd{Node{at}, false}}
}

// contextName returns "no_grad" for torch.no_grad and torch.no_grad().
func contextName(e Expr) string {
	if call, ok := e.(*Call); ok {
		e = call.Callee
	}
	path := Dotted(e)
	return path[strings.LastIndex(path, ".")+1:]
}
