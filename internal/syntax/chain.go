package syntax

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

func (p *parser) chain(stored *Stored) *Chain {
	for i := p.at; i < len(p.tokens); i++ {
		if t := &p.tokens[i]; t.kind == directiveToken && strings.HasPrefix(strings.TrimSpace(p.text[t.span.Start:t.span.End]), "assert ") {
			comment := diag.Span{Start: max(strings.LastIndex(p.text[:t.span.Start], "#"), 0), End: t.span.End}
			p.fail(diag.Errorf(diag.Syntax, "in a chain, an assertion is a step, not a comment").WithHint("write it as in | assert no-copy").At(comment))
			return nil
		}
	}
	p.inChain = true
	p.tokens, p.at = splitCrosses(p.spare, p.tokens[p.at:]), 0
	chain := p.new().chains.New()
	chain.Stages = p.new().stages.Make(min(strings.Count(p.text, "|"), 16))[:0]
	if stored != nil {
		chain.Source = Stage{Node: stored.Node, Args: []Arg{{Value: stored}}}
	} else {
		chain.Source = p.source()
	}
	if p.err != nil {
		return nil
	}
	for steps := 0; p.nextStage(); {
		stage := p.stage()
		if stage.Rules == nil {
			steps++
		}
		if steps > MaxSteps {
			p.fail(diag.Errorf(diag.Limit, "more than %d steps, the limit for one chain", MaxSteps).At(stage.Span))
		}
		if p.err == nil {
			chain.Stages = append(chain.Stages, stage)
		}
	}
	return chain
}

// nextStage moves past what separates two stages, and reports whether another follows.
func (p *parser) nextStage() bool {
	newLine := p.peek().kind == newlineToken
	p.skipNewlines()
	switch t := p.peek(); {
	case t.kind == endToken:
		return false
	case p.accept("|") || p.accept("->"):
		p.skipNewlines()
		if p.peek().kind == endToken || p.peek().separatesStages() {
			p.fail(diag.Errorf(diag.Syntax, "an op must follow this %s", t.text).At(t.span))
		}
	case t.is(".") || t.is("[") && !t.spaced || !newLine && p.startsCall(): // these need no |
	case newLine:
		p.fail(diag.Errorf(diag.Syntax, "a chain continues only with |").
			With(diag.Set("for one chain a line, check a .tl file, or explain each line", diag.Batch)))
	default:
		p.unexpected("| before the next op")
	}
	return p.err == nil
}

func (p *parser) source() Stage {
	start := p.peek().span
	p.at += shapeLabel(p.tokens[p.at:])
	if word := p.peek(); word.isName() && p.ahead(1).is(cross) {
		p.fail(AmbiguousCross(word.text))
	}
	shape := p.chainArgument()
	if p.peek().is(",") && !Is[*Tuple](shape) && !Is[*Call](shape) {
		sizes := []Expr{shape}
		for p.accept(",") && startsValue(p.peek()) {
			sizes = append(sizes, p.operation(noPrecedence))
		}
		shape = &Tuple{Node: p.since(start), Items: sizes}
	}
	if product, ok := shape.(*Binary); ok && isProductOfNumbers(product) {
		p.fail(diag.Errorf(diag.Syntax, "this could be one size or several").
			WithHint("write 3x4 for two dims, or (3*4,) for one").At(product.Span))
	}
	p.accept(",")
	args := p.appendSourceArguments(append(p.new().args.Make(4)[:0], Arg{Value: shape}))
	return Stage{Node: p.since(start), Args: args}
}

// isProductOfNumbers finds 3*4, which people type for 3x4.
func isProductOfNumbers(e Expr) bool {
	if product, ok := e.(*Binary); ok {
		return product.Op == "*" && isProductOfNumbers(product.Right) && isProductOfNumbers(product.Left)
	}
	return Is[*Int](e)
}

func (p *parser) stage() Stage {
	start := p.peek().span
	if p.peek().is("[") {
		attached := !p.peek().spaced && p.at > 0 && p.tokens[p.at-1].is(")")
		index := p.subscript()
		return Stage{Node: p.since(start), Name: IndexOp, Args: []Arg{{Value: index}}, Attached: attached}
	}
	p.accept(".")
	if !p.peek().isName() {
		p.unexpected("an op")
	}
	name := p.name()
	for isModule(name.Text) && p.accept(".") {
		name = p.name()
	}
	stage := Stage{Name: name.Text}
	switch t := p.peek(); {
	case strings.EqualFold(name.Text, "assert"):
		stage.Rules = p.rules()
	case t.is("(") && (!t.spaced || p.bracketContains("=")):
		stage.Args = p.callArguments()
		if !p.peek().is("[") || p.peek().spaced {
			stage.Args = p.appendChainArguments(stage.Args)
		}
	case t.is("[") && !t.spaced && (p.bracketContains(":") || name.Text == "T" || name.Text == "mT"):
		// The subscript is the next stage.
	default:
		stage.Args = p.appendChainArguments(nil)
	}
	stage.Node = p.since(start)
	return stage
}

func isModule(name string) bool {
	return slices.Contains([]string{"torch", "np", "numpy", "F", "nn", "functional", "einops", "lib", "stride_tricks"}, name)
}

// bracketContains looks inside the next bracket: "=" tells a call from a tuple, and ":" a subscript from a list.
func (p *parser) bracketContains(punct string) bool {
	defer func(at int) { p.at = at }(p.at)
	p.take()
	p.skipTo(punct)
	return p.peek().is(punct)
}

func (p *parser) appendChainArguments(args []Arg) []Arg {
	for startsValue(p.peek()) {
		if args == nil {
			args = p.new().args.Make(4)[:0]
		}
		args = append(args, p.argument())
		p.accept(",")
	}
	return args
}

// chainArgument parses one of a chain's arguments, which may be a shape such as 2x6.
func (p *parser) chainArgument() Expr {
	first := p.operation(noPrecedence)
	if !p.peek().is(cross) {
		return first
	}
	sizes := append(p.new().items.Make(5)[:0], first)
	for p.accept(cross) {
		if t := p.peek(); t.isName() && !t.spaced {
			p.fail(AmbiguousCross(t.text))
		} else if !startsValue(t) {
			p.unexpected("another size")
		}
		sizes = append(sizes, p.operation(noPrecedence))
	}
	return p.new().tuples.Copy(Tuple{Node: p.since(first.Where()), Items: sizes})
}
