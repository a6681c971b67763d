package syntax

import (
	"cmp"
	"slices"
	"sync"

	"github.com/tlayout/tlayout/internal/diag"
)

// parser keeps the first error and from then on sees only the end of the text, so its methods need no error checks.
type parser struct {
	text   string
	tokens []token // the last is an endToken
	spare  []token // a buffer for splitCrosses; may be nil
	ints   []Int   // numbers are most of a chain's nodes, so they are allocated in blocks
	at     int
	depth  int
	err    *diag.Error
	// inChain is set while parsing a chain's arguments, which spaces separate as well as commas.
	inChain bool
}

// tokenBuffers fits the tokens of a typical line. The tree keeps no tokens, so the buffers are reused, which saves a
// third of a batch's allocation.
type tokenBuffers struct{ lexed, split [128]token }

var bufferPool = sync.Pool{New: func() any { return new(tokenBuffers) }}

// Parse reads a chain or a Python program, and decides from the text which it is.
// On an error in a chain, the returned program has the stages before the error.
func Parse(text string) (*Program, *diag.Error) {
	if len(text) > MaxText {
		return &Program{}, diag.Errorf(diag.Limit, "the input is longer than 1 MiB, the limit for one chain or program")
	}
	text, err := withoutPrompts(text)
	if err != nil {
		return &Program{}, err
	}
	stored, rest := storedSource(text)
	buffers := bufferPool.Get().(*tokenBuffers)
	defer bufferPool.Put(buffers)
	tokens, err := lex(text, diag.Span{Start: rest, End: len(text)}, buffers.lexed[:0])
	if err != nil {
		return &Program{}, err
	}
	p := &parser{text: text, tokens: tokens, spare: buffers.split[:0]}
	program := &Program{}
	p.skipNewlines()
	switch {
	case stored == nil && p.peek().kind == endToken:
		return program, diag.Errorf(diag.Syntax, "the input is empty").WithHint(`start with a shape, as in "3x4 | T"`)
	case stored != nil || startsChain(p.tokens[p.at:]):
		program.Chain = p.chain(stored)
	default:
		program.Framework, program.Statements = namedFramework(p.tokens), p.statements()
		if p.err != nil && p.err.Kind == diag.Syntax && p.err.Hint.IsZero() && p.followsPipe(p.err.Span) {
			p.err.WithHint(MixedHint)
		}
	}
	return program, p.err
}

// MixedHint is for a chain's op after Python, as in x[0] | T.
const MixedHint = "a chain cannot continue Python; write one or the other, as in x | [0] | T or x[0].T"

// followsPipe reports whether a | comes before a span, in the same statement and outside brackets.
func (p *parser) followsPipe(place diag.Span) bool {
	found, depth := false, 0
	for i := 0; i < len(p.tokens) && p.tokens[i].span.Start < place.Start; i++ {
		switch t := &p.tokens[i]; {
		case t.opens():
			depth++
		case t.closes():
			depth--
		case t.is("|") && depth == 0:
			found = true
		case t.is(";") || t.kind == newlineToken:
			found = false
		}
	}
	return found
}

// newParser lexes a span of the text. If that fails, the parser has the error and sees only the end.
func newParser(text string, within diag.Span) *parser {
	tokens, err := lex(text, within, nil)
	if err != nil {
		tokens = []token{{kind: endToken}}
	}
	return &parser{text: text, tokens: tokens, err: err}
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

func (p *parser) peek() *token { return p.ahead(0) }

func (p *parser) ahead(n int) *token { return &p.tokens[min(p.at+n, len(p.tokens)-1)] }

func (p *parser) take() *token {
	t := p.peek()
	if t.kind != endToken {
		p.at++
	}
	return t
}

func (p *parser) accept(text string) bool {
	found := p.peek().is(text)
	if found {
		p.at++
	}
	return found
}

func (p *parser) expect(punct string) {
	if !p.accept(punct) {
		p.unexpected(punct)
	}
}

func (p *parser) name() Name {
	t := p.peek()
	if !t.isName() {
		p.unexpected("a name")
	}
	p.take()
	return Name{Node{t.span}, t.text}
}

// since returns the node from the start of a span through the last token taken.
func (p *parser) since(start diag.Span) Node {
	if p.at == 0 {
		return Node{start}
	}
	return Node{diag.Span{Start: start.Start, End: max(start.Start, p.tokens[p.at-1].span.End)}}
}

// fail records an error, unless it is nil.
func (p *parser) fail(err *diag.Error) {
	if err != nil {
		p.err = cmp.Or(p.err, err.At(p.peek().span))
		p.at = len(p.tokens) - 1
	}
}

func (p *parser) unexpected(wanted string) {
	if t := p.peek(); t.endsLine() {
		p.fail(diag.Errorf(diag.Syntax, "expected %s", wanted))
	} else {
		p.fail(diag.Errorf(diag.Syntax, "expected %s, found %q", wanted, diag.Clip(p.text[t.span.Start:t.span.End])))
	}
}

func (p *parser) skipNewlines() {
	for p.peek().kind == newlineToken {
		p.at++
	}
}

// skipUntil skips tokens and whole brackets until stop returns true or the enclosing bracket or line ends.
func (p *parser) skipUntil(stop func(*token) bool) {
	for depth := 0; ; p.at++ {
		switch t := p.peek(); {
		case t.endsLine(), depth == 0 && (t.closes() || stop(t)):
			return
		case t.opens():
			depth++
		case t.closes():
			depth--
		}
	}
}

// skipTo skips to one of the tokens, or with none, to the end of the bracket or line.
func (p *parser) skipTo(stops ...string) {
	p.skipUntil(func(t *token) bool { return slices.ContainsFunc(stops, t.is) })
}
