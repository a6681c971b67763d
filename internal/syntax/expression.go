package syntax

import (
	"errors"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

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
	start := p.peek().span
	if p.accept("lambda") {
		p.skipTo(":")
		p.skipTo(",")
		return &Outside{p.since(start), "a lambda"}
	}
	value := p.operation(noPrecedence)
	switch keyword := p.peek(); {
	case keyword.is("if"):
		p.skipTo(",", ";")
		return &Outside{Node{keyword.span}, "a branch (if … else)"}
	case keyword.is("for"):
		p.skipTo()
		return &Outside{Node{keyword.span}, "a loop (a comprehension)"}
	}
	return value
}

// expressions parses what may be a tuple without parentheses.
func (p *parser) expressions() Expr {
	first := p.item()
	if !p.peek().is(",") {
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
	if start := p.peek().span; p.accept("*") {
		value := p.expression()
		return &Star{p.since(start), value}
	}
	return p.expression()
}

func startsValue(t *token) bool {
	if t.kind == punctToken {
		return t.opens() || t.text == "-" || t.text == "+" || t.text == "~" || t.text == "*" || t.text == "..."
	}
	return t.kind == wordToken || t.kind == floatToken || t.kind == stringToken || t.kind == formatToken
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
	} else if op == "not" && p.accept("in") {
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

// nested calls operation and limits the depth of recursion. The lexer limits only the depth of brackets.
func (p *parser) nested(above int) Expr {
	if p.depth++; p.depth > maxNesting {
		p.fail(tooDeep())
	}
	value := p.operation(above)
	p.depth--
	return value
}

func (p *parser) signed() Expr {
	t := p.peek()
	if t.kind == wordToken && !t.isName() && (p.inChain || p.ahead(1).kind != punctToken) {
		return p.integer() // fast path: most operands are numbers
	}
	precedence := signPrecedence
	if t.is("not") {
		precedence = notPrecedence
	} else if !t.is("-") && !t.is("+") && !t.is("~") {
		return p.postfixed()
	}
	p.take()
	operand := p.nested(precedence)
	return &Unary{p.since(t.span), t.text, operand}
}

func (p *parser) postfixed() Expr {
	value := p.atom()
	for {
		t := p.peek()
		if t.kind != punctToken || p.inChain && (t.spaced || !Is[*Name](value) && !Is[*Attribute](value)) {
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
		p.take()
		return &Name{node, t.text}
	case t.kind == wordToken:
		return p.integer()
	case t.kind == floatToken:
		value, _ := strconv.ParseFloat(p.take().text, 64) // too large becomes infinity, as in Python
		return &Float{node, value}
	case t.kind == stringToken:
		return p.literalString()
	case t.kind == formatToken:
		return p.format()
	case p.accept("..."):
		return &Ellipsis{node}
	case t.is("(") || t.is("["):
		return p.bracketed()
	case p.accept("{"):
		p.skipTo()
		p.expect("}")
		return &Outside{p.since(t.span), "a dict or set"}
	}
	p.unexpected("a value")
	return &Outside{Node: node}
}

func (p *parser) integer() Expr {
	t := p.peek()
	if len(t.text) == 1 {
		return p.newInt(p.take().span, int64(t.text[0]-'0'))
	}
	value, err := strconv.ParseInt(strings.ReplaceAll(t.text, "_", ""), 10, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		p.fail(diag.Errorf(diag.Limit, "%s does not fit in a 64-bit integer", diag.Clip(t.text)))
	case err != nil:
		p.fail(diag.Errorf(diag.Syntax, "%s is neither a number nor a name", diag.Clip(t.text)))
	case value > 0 && t.text[0] == '0':
		p.fail(diag.Errorf(diag.Syntax, "a number cannot start with 0").WithHint("a comma separates sizes; write 1024, not 1,024"))
	}
	p.take()
	return p.newInt(t.span, value)
}

func (p *parser) newInt(span diag.Span, value int64) *Int {
	const block = 12
	if len(p.ints) == cap(p.ints) {
		p.ints = make([]Int, 0, block)
	}
	p.ints = append(p.ints, Int{Node{span}, value})
	return &p.ints[len(p.ints)-1]
}

// bracketed parses a list, a tuple, or an expression in parentheses.
func (p *parser) bracketed() Expr {
	open := p.take()
	items := make([]Expr, 0, 4)
	comma := false
	for more := true; more && !p.peek().closes() && p.err == nil; more = comma || p.inChain {
		items = append(items, p.item())
		comma = p.accept(",")
	}
	if !p.peek().closes() {
		p.unexpected("a comma")
	}
	p.take()
	node := p.since(open.span)
	if open.is("(") && len(items) == 1 && !comma && !Is[*Star](items[0]) {
		return &Paren{node, items[0]}
	}
	return &Tuple{node, items, open.is("["), open.is("(")}
}

func (p *parser) callArguments() []Arg {
	p.expect("(")
	var args []Arg
	for more := true; more && !p.peek().closes() && p.err == nil; more = p.accept(",") || p.inChain {
		args = append(args, p.argument())
	}
	if !p.accept(")") {
		p.unexpected("a comma")
	}
	return args
}

func (p *parser) argument() Arg {
	start := p.peek()
	if start.isName() && p.ahead(1).is("=") {
		p.at += 2
		return Arg{start.text, p.expression()}
	}
	if p.accept("**") {
		p.expression()
		return Arg{Value: &Outside{p.since(start.span), "** in a call"}}
	}
	return Arg{Value: p.item()}
}

// subscript parses [...]. Several indices make a tuple, as in Python.
func (p *parser) subscript() Expr {
	open := p.take()
	inChain := p.inChain
	p.inChain = false
	index := p.indexItem()
	if p.peek().is(",") {
		items := []Expr{index}
		for p.accept(",") && !p.peek().closes() {
			items = append(items, p.indexItem())
		}
		index = &Tuple{Node: p.since(open.span), Items: items}
	}
	p.inChain = inChain
	if !p.accept("]") {
		p.unexpected("a comma or ]")
	}
	return index
}

func (p *parser) indexItem() Expr {
	start := p.peek().span
	var parts [3]Expr
	if !p.peek().is(":") {
		if parts[0] = p.item(); !p.peek().is(":") {
			return parts[0]
		}
	}
	for i := 1; i < len(parts) && p.accept(":"); i++ {
		if startsValue(p.peek()) {
			parts[i] = p.expression()
		}
	}
	return &Slice{p.since(start), parts[0], parts[1], parts[2]}
}
