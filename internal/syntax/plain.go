package syntax

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

// plain reads a chain whose arguments are only small integers, words, and tuples and slices of integers. Most lines of a
// batch are such chains, and without tokens they take a quarter of the time. It builds the very tree that the parser does,
// and gives up on all else, mistakes included.
type plain struct {
	text  string
	at    int // past the end, once it has given up
	nodes *nodes
}

// plainChain returns nil if the text is not a plain chain.
func plainChain(text string, nodes *nodes) *Chain {
	p := plain{text: text, nodes: nodes}
	if !isDigit(rune(p.next())) && p.next() != '(' || len(text) > MaxSteps { // a shorter text is within every limit
		return nil
	}
	chain := nodes.chains.New()
	p.source(&chain.Source)
	chain.Stages = nodes.stages.Make(strings.Count(text, "|"))
	for i := range chain.Stages {
		p.skipSpaces()
		p.expect('|')
		p.skipSpaces()
		p.stage(&chain.Stages[i])
	}
	if p.skipSpaces(); p.at != len(text) {
		return nil
	}
	return chain
}

// next returns 0 at the end.
func (p *plain) next() byte {
	if uint(p.at) < uint(len(p.text)) {
		return p.text[p.at]
	}
	return 0
}

func (p *plain) accept(c byte) bool {
	found := p.next() == c
	if found {
		p.at++
	}
	return found
}

func (p *plain) expect(c byte) { p.require(p.accept(c)) }

func (p *plain) require(holds bool) {
	if !holds {
		p.at = len(p.text) + 1
	}
}

func (p *plain) skipSpaces() {
	for p.accept(' ') {
	}
}

func (p *plain) acceptComma() bool {
	found := p.accept(',')
	if found {
		p.skipSpaces()
	}
	return found
}

// acceptGap moves past the space before another argument of the stage, if there is one.
func (p *plain) acceptGap() bool {
	found := p.at+1 < len(p.text) && p.text[p.at] == ' ' && p.text[p.at+1] != '|'
	if found {
		p.at++
	}
	return found
}

func (p *plain) since(start int) Node { return Node{diag.Span{Start: start, End: p.at}} }

func (p *plain) source(source *Stage) {
	shape := p.value()
	if p.next() == 'x' && Is[*Int](shape) {
		sizes := append(p.nodes.items.Make(6)[:0], shape)
		for p.accept('x') {
			sizes = append(sizes, p.digits())
		}
		shape = p.nodes.tuples.Copy(Tuple{Node: p.since(0), Items: sizes})
	}
	source.Args = append(p.nodes.args.Make(4)[:0], Arg{Value: shape})
	for p.acceptGap() {
		arg := p.argument()
		word, isWord := arg.Value.(*Name)
		p.require(arg.Keyword != "" || isWord && !slices.Contains(sourceLabels[:], word.Text))
		source.Args = append(source.Args, arg)
	}
	source.Node = p.since(0)
}

func (p *plain) stage(stage *Stage) {
	start := p.at
	if p.accept('[') {
		stage.Name, stage.Args = IndexOp, append(p.nodes.args.Make(1)[:0], Arg{Value: p.subscript(start)})
		p.expect(']')
		stage.Node = p.since(start)
		return
	}
	stage.Name = p.word()
	p.require(len(stage.Name) != len("assert") || !strings.EqualFold(stage.Name, "assert"))
	if p.accept('(') {
		for more := p.next() != ')'; more; more = p.acceptComma() {
			p.addArgument(stage)
		}
		p.expect(')')
	} else {
		for p.acceptGap() {
			p.addArgument(stage)
		}
	}
	stage.Node = p.since(start)
}

func (p *plain) addArgument(stage *Stage) {
	if stage.Args == nil {
		stage.Args = p.nodes.args.Make(4)[:0]
	}
	stage.Args = append(stage.Args, p.argument())
}

func (p *plain) argument() Arg {
	if start := p.at; isLetter(p.next()) {
		word := p.word()
		if !p.accept('=') {
			return Arg{Value: p.name(start, word)}
		}
		p.require(!isKeywordText(word))
		return Arg{word, p.value()}
	}
	return Arg{Value: p.value()}
}

func (p *plain) value() Expr {
	switch start, c := p.at, p.next(); {
	case c == '(' || c == '[':
		return p.tuple(c)
	case isLetter(c):
		return p.name(start, p.word())
	}
	return p.integer()
}

func (p *plain) word() string {
	if p.require(isLetter(p.next())); p.at > len(p.text) {
		return ""
	}
	text, start, end := p.text, p.at, p.at+1
	for end < len(text) && isASCIIWordPart(text[end]) {
		end++
	}
	p.at = end
	return text[start:end]
}

// name takes a word for a value, unless it is Python's or its x may stand between sizes.
func (p *plain) name(start int, word string) Expr {
	p.require(!isKeywordText(word) && word != "x" && word != "X" && !hasCross(word, false))
	return p.nodes.names.Copy(Name{p.since(start), word})
}

func (p *plain) tuple(open byte) Expr {
	tuple := p.nodes.tuples.New()
	start, comma := p.at, true
	tuple.List, tuple.Parens, tuple.Items = open == '[', open == '(', p.nodes.items.Make(6)[:0]
	for p.at++; comma && p.next() != ')' && p.next() != ']'; comma = p.acceptComma() {
		tuple.Items = append(tuple.Items, p.integer())
	}
	p.require(tuple.List && p.accept(']') || tuple.Parens && p.accept(')') && (comma || len(tuple.Items) > 1))
	tuple.Node = p.since(start)
	return tuple
}

func (p *plain) integer() Expr {
	if start := p.at; p.accept('-') {
		digits := p.digits()
		return p.nodes.signs.Copy(Unary{p.since(start), "-", digits})
	}
	return p.digits()
}

func (p *plain) digits() *Int {
	n, start := p.nodes.ints.New(), p.at
	for c := p.next(); c-'0' <= 9; c = p.next() {
		n.Value, p.at = 10*n.Value+int64(c-'0'), p.at+1
	}
	length := p.at - start
	p.require(length == 1 || 1 < length && length <= 18 && p.text[start] != '0')
	n.Node = p.since(start)
	return n
}

func (p *plain) subscript(start int) Expr {
	first := p.indexItem()
	if p.next() != ',' {
		return first
	}
	items := append(p.nodes.items.Make(6)[:0], first)
	for p.acceptComma() {
		items = append(items, p.indexItem())
	}
	return p.nodes.tuples.Copy(Tuple{Node: p.since(start), Items: items})
}

func (p *plain) indexItem() Expr {
	start := p.at
	switch c := p.next(); {
	case isLetter(c):
		return p.name(start, p.word())
	case c == '.' && strings.HasPrefix(p.text[start:], "..."):
		p.at += len("...")
		return &Ellipsis{p.since(start)}
	}
	var parts [3]Expr
	if p.next() != ':' {
		if parts[0] = p.integer(); p.next() != ':' {
			return parts[0]
		}
	}
	for i := 1; i < len(parts) && p.accept(':'); i++ {
		if c := p.next(); c == '-' || c-'0' <= 9 {
			parts[i] = p.integer()
		}
	}
	return p.nodes.slices.Copy(Slice{p.since(start), parts[0], parts[1], parts[2]})
}
