package syntax

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
)

// parser keeps the first error and from then on sees only the end of the text, so its methods need no error checks.
type parser struct {
	text   string
	tokens []token // the last is an endToken
	spare  []token // a buffer for splitCrosses; may be nil
	nodes  *nodes  // may be nil
	at     int
	depth  int
	err    *diag.Error
	// inChain is set while parsing a chain's arguments, which spaces separate as well as commas.
	inChain bool
	// python is set unless the text is a chain or a binding, which may use keywords as names and has fewer kinds of number.
	python     bool
	unresolved bool // there may be a scope, or a statement out of place; without one, resolve is skipped

	calls   []Expr      // of "# tlayout: call" comments
	pending []Statement // assertions that wait for the next block
	splitAt int         // where a number last ended inside a token
	codeEnd int         // where the last statement ended
	next    codeLine    // what nextLine last found
}

func newParser(text string, within diag.Span) *parser {
	p := &parser{text: text}
	p.lex(within, nil, false)
	return p
}

// lex splits a span of the text into tokens. If that fails, the parser has the error and sees only the end.
func (p *parser) lex(within diag.Span, buffer []token, defers bool) {
	if p.tokens, p.err = lex(p.text, within, buffer, defers); p.err != nil {
		p.tokens = []token{{kind: endToken}}
	}
}

func (p *parser) peek() *token { return &p.tokens[p.at] }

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

// variable parses a name that Python can bind.
func (p *parser) variable() Name {
	if t := p.peek(); isKeyword(t) || isConstant(t.text) {
		p.unexpected("a name")
	}
	return p.name()
}

// since returns the node from the start of a span through the last token taken.
func (p *parser) since(start diag.Span) Node {
	if p.at == 0 {
		return Node{start}
	}
	return Node{diag.Span{Start: start.Start, End: max(start.Start, p.tokens[p.at-1].span.End, p.splitAt)}}
}

// fail records an error, unless it is nil.
func (p *parser) fail(err *diag.Error) {
	if err != nil {
		p.err = cmp.Or(p.err, err.At(p.peek().span))
		p.at = len(p.tokens) - 1
	}
}

// failAt records a syntax error about a node.
func (p *parser) failAt(node Statement, format string, args ...any) {
	if p.err == nil {
		p.fail(diag.Errorf(diag.Syntax, format, args...).At(node.Where()))
	}
}

// descend limits the depth of recursion; the caller decrements depth afterwards. The lexer limits only brackets.
func (p *parser) descend() {
	if p.depth++; p.depth > maxNesting {
		p.fail(tooDeep())
	}
}

// inBrackets calls item for each of the items, with commas between them, up to and including a closing bracket.
func (p *parser) inBrackets(item func()) {
	for more := true; more && !p.peek().closes() && p.err == nil; more = p.accept(",") {
		item()
	}
	p.closeBracket()
}

// closeBracket needs no argument, because the lexer has matched the brackets.
func (p *parser) closeBracket() {
	if !p.peek().closes() {
		p.unexpected("a comma")
	}
	p.take()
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
	p.skipUntil(func(t *token) bool { return t.kind >= wordToken && slices.Contains(stops, t.text) })
}
