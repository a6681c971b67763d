package syntax

// Python's operator precedence, lowest first.
const (
	noPrecedence = iota
	orPrecedence
	andPrecedence
	notPrecedence
	comparePrecedence
	bitOrPrecedence
	bitXorPrecedence
	bitAndPrecedence
	shiftPrecedence
	sumPrecedence
	productPrecedence
	signPrecedence
	exponentPrecedence
)

func precedenceOf(t *token) int {
	if t.kind != punctToken && t.kind != wordToken {
		return noPrecedence
	}
	switch t.text {
	case "or":
		return orPrecedence
	case "and":
		return andPrecedence
	case "==", "!=", "<", "<=", ">", ">=", "is", "in", "not":
		return comparePrecedence
	case "|":
		return bitOrPrecedence
	case "^":
		return bitXorPrecedence
	case "&":
		return bitAndPrecedence
	case "<<", ">>":
		return shiftPrecedence
	case "+", "-":
		return sumPrecedence
	case "*", "/", "//", "%", "@":
		return productPrecedence
	case "**":
		return exponentPrecedence
	}
	return noPrecedence
}

// expression parses one expression, and stops at a comma.
func (p *parser) expression() Expr {
	if p.inChain {
		return p.chainArgument()
	}
	if p.peek().is("lambda") {
		return p.lambda()
	}
	value := p.operation(noPrecedence)
	if !p.accept("if") {
		return value
	}
	test := p.operation(noPrecedence)
	p.expect("else")
	p.descend()
	otherwise := p.expression()
	p.depth--
	return &Conditional{p.since(value.Where()), test, value, otherwise}
}

// named parses an expression where name := value needs no parentheses.
func (p *parser) named() Expr {
	if p.inChain || !p.ahead(1).is(":=") {
		return p.expression()
	}
	name := p.variable()
	p.take()
	value := p.expression()
	return &Walrus{p.since(name.Span), name, value}
}

// yieldOrExpressions parses what may follow an assignment's "=".
func (p *parser) yieldOrExpressions() Expr {
	start := p.peek().span
	if !p.accept("yield") {
		return p.expressions()
	}
	yield := &Yield{From: p.accept("from")}
	if yield.From {
		yield.Value = p.expression()
	} else if startsValue(p.peek()) {
		yield.Value = p.expressions()
	}
	yield.Node, p.unresolved = p.since(start), true
	return yield
}

// expressions parses what may be a tuple without parentheses.
func (p *parser) expressions() Expr {
	first := p.item()
	if !p.peek().is(",") {
		if p.python && Is[*Star](first) {
			p.failAt(first, "a starred value must be in a list, a tuple or a call")
		}
		return first
	}
	items := []Expr{first}
	for p.accept(",") && startsValue(p.peek()) {
		items = append(items, p.item())
	}
	return &Tuple{Node: p.since(first.Where()), Items: items}
}

// wholeExpression parses an expression that fills the rest of the text, or returns nil.
func (p *parser) wholeExpression() Expr {
	if value := p.expressions(); p.err == nil && p.peek().kind == endToken {
		return value
	}
	return nil
}

func (p *parser) item() Expr {
	if n := p.loneInteger(); n != nil {
		return n
	}
	if start := p.peek().span; p.accept("*") {
		value := p.expression()
		return &Star{p.since(start), value}
	}
	return p.named()
}

func startsValue(t *token) bool {
	if t.kind == punctToken {
		return t.text == "-" || t.text == "+" || t.text == "~" || t.text == "*" || t.text == "..."
	}
	return t.kind == wordToken || t.opens() || t.kind == floatToken || t.kind == stringToken || t.kind == formatToken
}

// operation parses operators that bind more tightly than above.
func (p *parser) operation(above int) Expr {
	left := p.signed()
	for {
		precedence := precedenceOf(p.peek())
		switch {
		case precedence <= above || p.inChain && (precedence < sumPrecedence || p.startsSignedArgument()):
			return left
		case precedence == comparePrecedence:
			left = p.comparisons(left)
		default:
			left = p.binary(left, precedence)
		}
	}
}

// binary parses an operator and its right side.
func (p *parser) binary(left Expr, precedence int) *Binary {
	op := p.take().text
	if op == "is" && p.accept("not") {
		op = "is not"
	} else if op == "not" {
		p.expect("in")
		op = "not in"
	}
	var right Expr
	if precedence == exponentPrecedence {
		right = p.nested(signPrecedence)
	} else {
		right = p.operation(precedence)
	}
	return &Binary{p.since(left.Where()), op, left, right}
}

func (p *parser) comparisons(first Expr) Expr {
	var links []*Binary
	for left := first; precedenceOf(p.peek()) == comparePrecedence; left = links[len(links)-1].Right {
		links = append(links, p.binary(left, comparePrecedence))
	}
	if len(links) == 1 {
		return links[0]
	}
	return &Comparisons{p.since(first.Where()), links}
}

// startsSignedArgument tells "reshape 3 -1" from "T - 1" and "T-1".
func (p *parser) startsSignedArgument() bool {
	t := p.peek()
	return (t.is("-") || t.is("+")) && t.spaced && !p.ahead(1).spaced
}

// nested calls operation and limits the depth of recursion.
func (p *parser) nested(above int) Expr {
	p.descend()
	value := p.operation(above)
	p.depth--
	return value
}

func (p *parser) signed() Expr {
	t := p.peek()
	if t.kind == wordToken && !t.isName() && p.inChain {
		return p.integer() // fast path: most operands are numbers
	}
	precedence := signPrecedence
	if t.is("not") {
		precedence = notPrecedence
	} else if p.python && p.accept("await") {
		value := p.postfixed()
		return &Await{p.since(t.span), value}
	} else if !t.is("-") && !t.is("+") && !t.is("~") {
		return p.postfixed()
	}
	p.take()
	operand := p.nested(precedence)
	return p.new().signs.Copy(Unary{p.since(t.span), t.text, operand})
}

func (p *parser) postfixed() Expr {
	value := p.atom()
	for {
		t := p.peek()
		if t.kind < punctToken || p.inChain && (t.spaced || !Is[*Name](value) && !Is[*Attribute](value)) {
			return value
		}
		switch t.text {
		case ".":
			p.take()
			name := p.name()
			value = &Attribute{p.since(value.Where()), value, name}
		case "(":
			args := p.callArguments()
			value = &Call{p.since(value.Where()), value, args}
		case "[":
			index := p.subscript()
			value = &Subscript{p.since(value.Where()), value, index, p.since(t.span).Span}
		default:
			return value
		}
	}
}

func (p *parser) atom() Expr {
	t := p.peek()
	node := Node{t.span}
	switch {
	case t.isName():
		if p.python && isKeyword(t) {
			break
		}
		p.take()
		return p.new().names.Copy(Name{node, t.text})
	case p.python && (t.kind == wordToken || t.kind == floatToken):
		return p.number()
	case t.kind == wordToken:
		return p.integer()
	case t.kind == floatToken:
		return &Float{node, floatValue(p.take().text)}
	case t.kind == stringToken || t.kind == formatToken:
		return p.strings()
	case p.accept("..."):
		return &Ellipsis{node}
	case t.is("(") || t.is("["):
		return p.bracketed()
	case t.is("{"):
		return p.asPython(p.braced)
	}
	p.unexpected("a value")
	return &Ellipsis{node}
}

// asPython parses a part of an expression by Python's rules, in which spaces separate nothing, even in a chain.
func (p *parser) asPython(parse func() Expr) Expr {
	if !p.inChain {
		return parse()
	}
	p.inChain = false
	value := parse()
	p.inChain = true
	p.resolve(value)
	return value
}
