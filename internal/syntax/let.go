package syntax

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

// Let is NAME=VALUE. Exactly one of Tensors, Range and Value is set.
type Let struct {
	Source *diag.Source
	Node
	Name string // dotted, as self.n_head is
	// Call is set for NAME()=…, which declares what a call returns.
	Call    bool
	Tensors []*Chain // several, separated by ";", make a tuple
	Range   *Range
	Value   Expr
}

// Range is Min..Max, both included.
type Range struct{ Min, Max int64 }

// ParseLet reads a binding that fills the source's text.
func ParseLet(source *diag.Source) (Let, *diag.Error) {
	let := Let{Source: source, Node: Node{diag.Span{End: len(source.Text)}}}
	if len(source.Text) > MaxText {
		return let, diag.Errorf(diag.Limit, "the binding is longer than 1 MiB")
	}
	end := len(source.Text)
	var stored *Stored
	if name, value, found := strings.Cut(source.Text, "="); found {
		if stored, _ = storedSource(strings.Repeat(" ", len(name)+1) + value); stored != nil {
			end = len(name) + 1
		}
	}
	p := newParser(source.Text, diag.Span{End: end})
	let.Name = p.modulePath()
	if let.Call = p.accept("("); let.Call {
		p.expect(")")
	}
	if !p.accept("=") {
		p.unexpected("= and a value, as in B=8 or x=3x4")
	}
	if stored != nil && p.err == nil {
		p = newParser(source.Text, diag.Span{Start: stored.Span.End, End: len(source.Text)})
		let.Tensors = []*Chain{p.chain(stored)}
		return let, p.err
	}
	p.letValue(&let)
	p.skipNewlines()
	if p.peek().kind != endToken {
		p.unexpected("the end of the binding")
	}
	return let, p.err
}

func (p *parser) letValue(let *Let) {
	switch {
	case p.ahead(1).is(".."):
		let.Range = p.sizeRange()
	case let.Call && startsChain(p.tokens[p.at:]) || p.bindsTensor(let.Name):
		for more := true; more && p.err == nil; more = p.accept(";") {
			let.Tensors = append(let.Tensors, p.chainUntilSemicolon())
		}
	default:
		let.Value = p.expressions()
		p.resolve(let.Value)
	}
}

// bindsTensor tells a tensor from other values. 3x4 and (3, 4) are tensors; 8, H*D and [7, 7] are not.
// Neither is a tuple on an attribute, such as self.window=(7, 7), unless a dtype follows.
func (p *parser) bindsTensor(name string) bool {
	rest := p.firstChain()
	if rest[0].kind == endToken || !startsChain(rest) {
		return false
	}
	probe := parser{text: p.text, tokens: splitCrosses(nil, rest), inChain: true}
	shape := probe.chainArgument()
	tuple, isTuple := shape.(*Tuple)
	isAttributeTuple := rest[0].is("(") && strings.Contains(name, ".")
	return probe.peek().kind != endToken || isTuple && !tuple.List && !isAttributeTuple
}

// firstChain returns the tokens up to the next ";" followed by an endToken.
func (p *parser) firstChain() []token {
	probe := *p
	probe.skipTo(";")
	end := probe.peek().span
	return append(p.tokens[p.at:probe.at:probe.at], token{kind: endToken, span: diag.Span{Start: end.Start, End: end.Start}})
}

func (p *parser) chainUntilSemicolon() *Chain {
	inner := parser{text: p.text, tokens: p.firstChain()}
	p.at += len(inner.tokens) - 1
	chain := inner.chain(nil)
	p.fail(inner.err)
	return chain
}

func (p *parser) sizeRange() *Range {
	start := p.peek().span
	low, lowIsNumber := p.atom().(*Int)
	p.take()
	high, highIsNumber := p.atom().(*Int)
	if !lowIsNumber || !highIsNumber || low.Value < 1 || high.Value < low.Value {
		p.fail(diag.Errorf(diag.Syntax, "a range is two whole numbers from 1 up, the smaller first, as in 2..64").At(p.since(start).Span))
		return nil
	}
	return &Range{low.Value, high.Value}
}
