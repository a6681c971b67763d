package syntax

import (
	"slices"
	"strings"
	"sync"

	"github.com/tlayout/tlayout/internal/diag"
)

// tokenBuffers are reused, since the tree keeps no tokens.
type tokenBuffers struct{ lexed, split []token }

var bufferPool = sync.Pool{New: func() any { return new(tokenBuffers) }}

// borrowBuffers has the parser lex a span into reused buffers. The caller must return them to the pool.
func (p *parser) borrowBuffers(within diag.Span, defers bool) *tokenBuffers {
	const bytesPerToken, inALine = 4, 64 // in typical code
	buffers := bufferPool.Get().(*tokenBuffers)
	room := (within.End - within.Start) / bytesPerToken
	if defers {
		room /= 8
	}
	buffers.lexed = slices.Grow(buffers.lexed[:0], inALine+room)
	buffers.split = slices.Grow(buffers.split[:0], inALine)
	p.spare = buffers.split
	p.lex(within, buffers.lexed, defers)
	if cap(p.tokens) > cap(buffers.lexed) {
		buffers.lexed = p.tokens
	}
	return buffers
}

// Parse reads a chain or a Python program, and decides from the text which it is.
// On an error in a chain, the returned program has the stages before the error.
func Parse(text string) (*Program, *diag.Error) {
	nodes := releasedNodes.Get().(*nodes)
	program := &nodes.program
	if program.nodes, program.Chain = nodes, plainChain(text, nodes); program.Chain != nil {
		return program, nil
	}
	return parseInto(program, text)
}

func parseInto(program *Program, text string) (*Program, *diag.Error) {
	text, err := codeIn(text)
	if err != nil {
		return &Program{}, err
	}
	stored, rest := storedSource(text)
	p := &parser{text: text, nodes: program.nodes}
	defer bufferPool.Put(p.borrowBuffers(diag.Span{Start: rest, End: len(text)}, false))
	p.skipNewlines()
	switch {
	case p.err != nil:
	case stored == nil && p.peek().kind == endToken:
		return program, diag.Errorf(diag.Syntax, "the input is empty").WithHint(`start with a shape, as in "3x4 | T"`)
	case stored != nil || startsChain(p.tokens[p.at:]):
		program.Chain = p.chain(stored)
	default:
		p.program(program)
		return p.orContinued(program)
	}
	if stored != nil || p.err != nil && strings.ContainsAny(text, "\n;") {
		if python, err := parsePython(text); err == nil && slices.ContainsFunc(python.Statements, isNeverInAChain) {
			return python, nil
		}
	}
	return program, p.err
}

// ParsePython reads a Python program, which may be empty. It never takes the text for a chain.
func ParsePython(text string) (*Program, *diag.Error) {
	text, err := codeIn(text)
	if err != nil {
		return &Program{}, err
	}
	return parsePython(text)
}

func parsePython(text string) (*Program, *diag.Error) {
	p, program := &parser{text: text}, &Program{}
	defer bufferPool.Put(p.borrowBuffers(diag.Span{End: len(text)}, false))
	p.program(program)
	return program, p.err
}

// ParseExpression reads one Python expression.
func ParseExpression(text string) (Expr, *diag.Error) {
	if len(text) > MaxText {
		return nil, diag.Errorf(diag.Limit, "the expression is longer than 1 MiB")
	}
	p := newParser(text, diag.Span{End: len(text)})
	return p.pythonExpression(), p.err
}

// codeIn checks the input's length, and blanks what is not code.
func codeIn(text string) (string, *diag.Error) {
	if len(text) > MaxText {
		return "", diag.Errorf(diag.Limit, "the input is longer than 1 MiB, the limit for one chain or program")
	}
	return withoutPrompts(text)
}

// program parses Python into an empty program, which stays without statements on an error.
func (p *parser) program(program *Program) {
	p.python, program.Framework = true, namedFramework(p.tokens)
	statements := p.lines(nil, header{indent: outermost, lenient: true}, false)
	if p.resolve(statements...); p.err == nil {
		program.Statements, program.Calls = statements, p.calls
	}
}

// pythonExpression parses an expression that must fill the rest of the text. It returns nil on an error.
func (p *parser) pythonExpression() Expr {
	p.python = true
	p.skipNewlines()
	value := p.expressions()
	if p.skipNewlines(); p.peek().kind != endToken {
		p.unexpected("the end of the expression")
	}
	if p.resolve(value); p.err != nil {
		return nil
	}
	return value
}

func namedFramework(tokens []token) string {
	framework := ""
	for i := range tokens[:len(tokens)-1] {
		t := &tokens[i]
		imported := i > 0 && (tokens[i-1].is("import") || tokens[i-1].is("from"))
		if t.kind != wordToken || !imported && !tokens[i+1].is(".") {
			continue
		}
		switch t.text {
		case "torch", "nn":
			return "torch"
		case "numpy", "np":
			if imported || !isScalarMath(tokens[min(i+2, len(tokens)-1)].text) {
				framework = "numpy"
			}
		}
	}
	return framework
}

// isScalarMath reports whether PyTorch code also commonly uses this NumPy name.
func isScalarMath(name string) bool {
	return slices.Contains([]string{"pi", "e", "inf", "nan", "sqrt", "prod", "log", "log2"}, name)
}
