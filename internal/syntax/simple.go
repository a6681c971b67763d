package syntax

import "strings"

// simpleStatement parses a statement that has no block.
func (p *parser) simpleStatement() Statement {
	t := p.peek()
	if !isKeyword(t) && !startsTypeAlias(p.tokens[p.at:]) {
		return p.assignment()
	}
	start := t.span
	p.unresolved = true
	switch {
	case p.accept("type"):
		name, params := p.variable(), p.typeParams()
		p.expect("=")
		value := p.expression()
		return &TypeAlias{p.since(start), name, params, value}
	case p.accept("return"):
		var value Expr
		if startsValue(p.peek()) {
			value = p.expressions()
		}
		return &Return{p.since(start), value}
	case p.accept("raise"):
		var value, cause Expr
		if startsValue(p.peek()) {
			if value = p.expression(); p.accept("from") {
				cause = p.expression()
			}
		}
		return &Raise{p.since(start), value, cause}
	case p.accept("assert"):
		test := p.expression()
		assert := &Assert{Node: p.since(start), Test: test}
		if p.accept(",") {
			assert.Message = p.expression()
		}
		return assert
	case p.accept("del"):
		targets := []Expr{p.deleted(p.expression())}
		for p.accept(",") && startsValue(p.peek()) {
			targets = append(targets, p.deleted(p.expression()))
		}
		return &Delete{p.since(start), targets}
	case p.accept("global") || p.accept("nonlocal"):
		names := []Name{p.variable()}
		for p.accept(",") {
			names = append(names, p.variable())
		}
		return &Declare{p.since(start), names, t.is("global")}
	case p.accept("break"):
		return &Break{Node{start}}
	case p.accept("continue"):
		return &Continue{Node{start}}
	case t.is("import") || t.is("from"):
		return p.imports()
	case t.is("if") || t.is("for") || t.is("while") || t.is("try") || t.is("class"):
		p.failAt(Node{start}, "this %s must start a line", t.text)
	}
	return p.assignment()
}

func startsTypeAlias(tokens []token) bool {
	return tokens[0].is("type") && tokens[1].isName() && !isKeyword(&tokens[1]) && (tokens[2].is("=") || tokens[2].is("["))
}

// assignment parses any kind of assignment, or an expression alone.
func (p *parser) assignment() Statement {
	value := p.yieldOrExpressions()
	start := value.Where()
	switch t := p.peek(); {
	case isUpdate(t):
		p.take()
		target, operand := p.singleTarget(value), p.yieldOrExpressions()
		return &Update{p.since(start), strings.TrimSuffix(t.text, "="), target, operand}
	case p.accept(":"):
		assign := &Assign{Targets: []Expr{p.singleTarget(value)}, Annotation: p.expression()}
		if p.accept("=") {
			assign.Value = p.yieldOrExpressions()
		}
		assign.Node = p.since(start)
		return assign
	}
	var targets []Expr
	for p.accept("=") {
		targets, value = append(targets, p.target(value)), p.yieldOrExpressions()
	}
	if targets == nil {
		return value
	}
	return &Assign{Node: p.since(start), Targets: targets, Value: value}
}

func isUpdate(t *token) bool {
	return t.kind == punctToken && len(t.text) > 1 && strings.HasSuffix(t.text, "=") && precedenceOf(t) == noPrecedence && t.text != ":="
}

func (p *parser) imports() *Import {
	start := p.peek().span
	result := &Import{IsFrom: p.accept("from")}
	if result.IsFrom {
		for t := p.peek(); p.accept(".") || p.accept("..") || p.accept("..."); t = p.peek() {
			result.Level += len(t.text)
		}
		if result.Level == 0 || !p.peek().is("import") {
			result.Module = p.modulePath()
		}
	}
	p.expect("import")
	alias := func() {
		first := p.peek().span
		var alias Alias
		if result.IsFrom {
			alias.Path = p.variable().Text
		} else {
			alias.Path = p.modulePath()
		}
		if p.accept("as") {
			alias.As = p.variable().Text
		}
		alias.Node = p.since(first)
		result.Names = append(result.Names, alias)
	}
	switch t := p.peek(); {
	case result.IsFrom && p.accept("*"):
		result.Names = []Alias{{Node: Node{t.span}, Path: "*"}}
	case result.IsFrom && !p.ahead(1).closes() && p.accept("("):
		p.inBrackets(alias)
	default:
		for more := true; more; more = p.accept(",") && !p.peek().endsLine() {
			alias()
		}
	}
	result.Node = p.since(start)
	return result
}

func (p *parser) modulePath() string {
	parts := []string{p.name().Text}
	for p.accept(".") {
		parts = append(parts, p.name().Text)
	}
	return strings.Join(parts, ".")
}
