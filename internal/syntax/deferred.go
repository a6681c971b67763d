package syntax

import (
	"strings"
	"sync"

	"github.com/tlayout/tlayout/internal/diag"
)

// A program calls few of the functions in the library's files, so each is parsed only when it is first needed.

// ParseLibrary is ParsePython for text that is known to be valid and evenly indented. A def that is not inside another
// comes back with only its Name, its Decorators and Whole.
func ParseLibrary(text string) (*Program, *diag.Error) {
	p, program := &parser{text: text}, &Program{}
	defer bufferPool.Put(p.borrowBuffers(diag.Span{End: len(text)}, true))
	p.program(program)
	return program, p.err
}

// skipDefinition makes one token of a def that starts its line, and reports whether there is one. The token's text is the name.
func (l *lexer) skipDefinition() bool {
	rest, isDef := strings.CutPrefix(l.text[l.at:], "def ")
	if !isDef {
		return false
	}
	margin := l.text[strings.LastIndexByte(l.text[:l.at], '\n')+1 : l.at]
	if strings.TrimLeft(margin, " ") != "" {
		return false
	}
	at, end := l.at, l.at
	for line := range strings.Lines(l.text[l.at:]) {
		inside := len(line) > len(margin) && strings.HasPrefix(line, margin) && (line[len(margin)] == ' ' || line[len(margin)] == ')')
		if inside || at == l.at {
			end = at + len(strings.TrimSuffix(line, "\n"))
		} else if line != "\n" {
			break
		}
		at += len(line)
	}
	l.emit(definitionToken, rest[:strings.IndexAny(rest, "([")], end)
	return true
}

// deferredFunction takes a definitionToken.
func (p *parser) deferredFunction(h header, decorators []Expr) *Function {
	t, text := p.take(), p.text
	span, nameAt := t.span, t.span.Start+len("def ")
	p.codeEnd = span.End
	name := Name{Node{diag.Span{Start: nameAt, End: nameAt + len(t.text)}}, t.text}
	return &Function{Node: Node{span}, Name: name, Decorators: decorators, Whole: sync.OnceValue(func() *Function {
		p := &parser{text: text, python: true}
		defer bufferPool.Put(p.borrowBuffers(span, false))
		whole := p.definition(h).(*Function)
		if p.resolve(whole); p.err != nil {
			panic(name.Text + ": " + p.err.Message) // a test parses every function
		}
		whole.Decorators = decorators
		return whole
	})}
}
