package syntax

import (
	"cmp"
	"slices"
	"strings"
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
	// python is set unless the text is a chain or a binding, which may use keywords as names and has fewer kinds of number.
	python   bool
	hasScope bool // a lambda or a comprehension was parsed

	calls   []Expr      // of "# tlayout: call" comments
	pending []Statement // assertions that wait for the next block
	splitAt int         // where a number last ended inside a token
	codeEnd int         // where the last statement ended
	next    codeLine    // what nextLine last found
}

// tokenBuffers fits the tokens of a typical line. The tree keeps no tokens, so the buffers are reused, which saves a
// third of a batch's allocation.
type tokenBuffers struct{ lexed, split [128]token }

var bufferPool = sync.Pool{New: func() any { return new(tokenBuffers) }}

// Parse reads a chain or a Python program, and decides from the text which it is.
// On an error in a chain, the returned program has the stages before the error.
func Parse(text string) (*Program, *diag.Error) {
	text, err := codeIn(text)
	if err != nil {
		return &Program{}, err
	}
	stored, rest := storedSource(text)
	buffers := bufferPool.Get().(*tokenBuffers)
	defer bufferPool.Put(buffers)
	p := &parser{text: text, spare: buffers.split[:0]}
	p.lex(diag.Span{Start: rest, End: len(text)}, buffers.lexed[:0])
	p.skipNewlines()
	program := &Program{}
	switch {
	case p.err != nil:
	case stored == nil && p.peek().kind == endToken:
		return program, diag.Errorf(diag.Syntax, "the input is empty").WithHint(`start with a shape, as in "3x4 | T"`)
	case stored != nil || startsChain(p.tokens[p.at:]):
		program.Chain = p.chain(stored)
	default:
		p.program(program)
		if p.err != nil && p.err.Kind == diag.Syntax && p.err.Hint.IsZero() && p.followsPipe(p.err.Span) {
			p.err.WithHint(MixedHint)
		}
		return program, p.err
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
	const bytesPerToken = 6 // in typical code
	p, program := &parser{text: text}, &Program{}
	p.lex(diag.Span{End: len(text)}, make([]token, 0, len(text)/bytesPerToken))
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

func newParser(text string, within diag.Span) *parser {
	p := &parser{text: text}
	p.lex(within, nil)
	return p
}

// lex splits a span of the text into tokens. If that fails, the parser has the error and sees only the end.
func (p *parser) lex(within diag.Span, buffer []token) {
	if p.tokens, p.err = lex(p.text, within, buffer); p.err != nil {
		p.tokens = []token{{kind: endToken}}
	}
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
	p.skipUntil(func(t *token) bool { return slices.ContainsFunc(stops, t.is) })
}
