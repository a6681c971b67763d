package syntax

import (
	"errors"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

// Python's operators by how tightly they bind.
const (
	anyPower = iota
	orPower
	andPower
	notPower
	comparePower
	bitOrPower
	bitXorPower
	bitAndPower
	shiftPower
	sumPower
	productPower
	signPower
	exponentPower
)

func binaryPower(t *token) int {
	if t.kind != punctToken && t.kind != wordToken {
		return anyPower
	}
	switch t.text {
	case "or":
		return orPower
	case "and":
		return andPower
	case "==", "!=", "<", "<=", ">", ">=", "is", "in", "not":
		return comparePower
	case "|":
		return bitOrPower
	case "^":
		return bitXorPower
	case "&":
		return bitAndPower
	case "<<", ">>":
		return shiftPower
	case "+", "-":
		return sumPower
	case "*", "/", "//", "%", "@":
		return productPower
	case "**":
		return exponentPower
	}
	return anyPower
}

// expression parses one expression, without a bare tuple.
func (p *parser) expression() Expr {
	if p.loose {
		return p.crossed()
	}
	start := p.peek().span
	if p.acceptWord("lambda") {
		p.skipUntil(func(t *token) bool { return t.is(":") })
		p.skipUntil(func(t *token) bool { return t.is(",") })
		return &Outside{p.since(start), "a lambda"}
	}
	value := p.operation(anyPower)
	switch keyword := p.peek(); {
	case keyword.isWord("if"):
		p.skipUntil(func(t *token) bool { return t.is(",") || t.is(";") })
		return &Outside{Node{keyword.span}, "a branch (if … else)"}
	case keyword.isWord("for"):
		p.skipUntil(never)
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
		power := binaryPower(p.peek())
		switch {
		case power <= above || p.loose && (power < sumPower || p.startsSignedArgument()):
			return left
		case power == comparePower:
			left = p.comparisons(left)
		default:
			left = p.binary(left, power)
		}
	}
}

// binary parses an operator and its right side.
func (p *parser) binary(left Expr, power int) *Binary {
	op := p.take().text
	if op == "is" && p.acceptWord("not") {
		op = "is not"
	} else if op == "not" && p.acceptWord("in") {
		op = "not in"
	}
	var right Expr
	if power == exponentPower {
		right = p.nested(signPower)
	} else {
		right = p.operation(power)
	}
	return &Binary{p.since(left.Where()), op, left, right}
}

func (p *parser) comparisons(first Expr) Expr {
	var links []*Binary
	for left := first; binaryPower(p.peek()) == comparePower; left = links[len(links)-1].Right {
		links = append(links, p.binary(left, comparePower))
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

// nested is operation where the parser recurses without a bracket, which the lexer would have counted.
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
	if t.kind == wordToken && !t.isName() && (p.loose || p.ahead(1).kind != punctToken) {
		return p.integer() // most operands, so they take the short way
	}
	power := signPower
	if t.isWord("not") {
		power = notPower
	} else if !t.is("-") && !t.is("+") && !t.is("~") {
		return p.postfixed()
	}
	p.take()
	operand := p.nested(power)
	return &Unary{p.since(t.span), t.text, operand}
}

func (p *parser) postfixed() Expr {
	value := p.atom()
	for {
		t := p.peek()
		if t.kind != punctToken || p.loose && (t.spaced || !isNamed(value)) {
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

func isNamed(e Expr) bool {
	switch e.(type) {
	case *Name, *Attribute:
		return true
	}
	return false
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
		p.skipUntil(never)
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
	for more := true; more && !p.peek().closes() && p.err == nil; more = comma || p.loose {
		items = append(items, p.item())
		comma = p.accept(",")
	}
	if !p.peek().closes() {
		p.unexpected("a comma")
	}
	p.take()
	node := p.since(open.span)
	if open.is("(") && len(items) == 1 && !comma {
		if _, starred := items[0].(*Star); !starred {
			return &Paren{node, items[0]}
		}
	}
	return &Tuple{node, items, open.is("[")}
}

func (p *parser) callArguments() []Arg {
	p.expect("(")
	var args []Arg
	for more := true; more && !p.peek().closes() && p.err == nil; more = p.accept(",") || p.loose {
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

// subscript parses [...]. One index stays bare, and several make a tuple, as in Python.
func (p *parser) subscript() Expr {
	open := p.take()
	loose := p.loose
	p.loose = false
	index := p.indexItem()
	if p.peek().is(",") {
		items := []Expr{index}
		for p.accept(",") && !p.peek().closes() {
			items = append(items, p.indexItem())
		}
		index = &Tuple{Node: p.since(open.span), Items: items}
	}
	p.loose = loose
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
