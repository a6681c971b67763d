package syntax

import "github.com/tlayout/tlayout/internal/diag"

// compound parses a statement that has a block. It returns nil if another kind of statement starts here.
func (p *parser) compound(h header) Statement {
	t := p.peek()
	keyword, async := t, t.is("async")
	if async {
		keyword = p.ahead(1)
	}
	switch {
	case t.is("@") || t.is("class") || keyword.is("def") || t.kind == definitionToken:
		return p.definition(h)
	case keyword.is("for"):
		return p.forLoop(h)
	case keyword.is("with"):
		return p.with(h)
	case t.is("if"):
		return p.branch(h)
	case p.accept("while"):
		loop := &While{Test: p.named(), Body: p.block(h), Else: p.optionalClause(h, "else")}
		loop.Node = p.throughBlock(t.span)
		return loop
	case t.is("try"):
		return p.try(h)
	case startsMatch(p.tokens[p.at:]):
		return p.match(h)
	case isClause(t):
		p.failAt(Node{t.span}, "this %s lines up with no statement that it can continue", t.text)
	}
	return nil
}

func (p *parser) optionalClause(h header, keyword string) []Statement {
	if !p.clause(h, keyword) {
		return nil
	}
	return p.block(h)
}

// branch parses an if in a loop, so that a long run of elif does not count as nesting.
func (p *parser) branch(h header) *If {
	var branches []*If
	for keyword := p.take(); branches == nil || p.clause(h, "elif"); keyword = p.peek() {
		branches = append(branches, &If{Node: Node{keyword.span}, Test: p.named(), Then: p.block(h)})
	}
	rest := p.optionalClause(h, "else")
	for i := len(branches) - 1; i >= 0; i-- {
		branches[i].Node, branches[i].Else = p.throughBlock(branches[i].Span), rest
		rest = []Statement{branches[i]}
	}
	return branches[0]
}

func (p *parser) forLoop(h header) *For {
	start := p.peek().span
	async := p.accept("async")
	p.take()
	loop := &For{Async: async, Target: p.loopTarget(), Over: p.expressions(), Body: p.block(h), Else: p.optionalClause(h, "else")}
	loop.Node = p.throughBlock(start)
	return loop
}

func (p *parser) with(h header) *With {
	start := p.peek().span
	with := &With{Async: p.accept("async")}
	p.take()
	item := func() {
		item := WithItem{Context: p.expression()}
		if p.accept("as") {
			item.Target = p.target(p.operation(comparePrecedence))
		}
		with.Items = append(with.Items, item)
	}
	if p.bracketHoldsItems() {
		p.take()
		p.inBrackets(item)
	} else {
		for more := true; more; more = p.accept(",") {
			item()
		}
	}
	h.lenient = true
	with.Body = p.optionalBlock(h)
	with.Node = p.throughBlock(start)
	return with
}

// bracketHoldsItems tells with (a, b): from with (a, b) as c: and from parentheses that a value needs.
func (p *parser) bracketHoldsItems() bool {
	probe := *p
	if !probe.accept("(") || probe.peek().closes() {
		return false
	}
	probe.skipUntil(func(t *token) bool {
		before := &p.tokens[probe.at-1]
		return t.is("for") || t.is("yield") || t.is(":=") || t.is("*") && (before.is("(") || before.is(","))
	})
	return probe.accept(")") && probe.accept(":")
}

func (p *parser) try(h header) *Try {
	start := p.take().span
	try := &Try{Body: p.block(h)}
	for keyword := p.peek(); p.clause(h, "except"); keyword = p.peek() {
		if groups := p.accept("*"); try.Handlers == nil {
			try.Groups = groups
		} else if groups != try.Groups {
			p.failAt(Node{keyword.span}, "one try cannot have both except and except*")
		}
		try.Handlers = append(try.Handlers, p.handler(h, keyword.span))
	}
	if try.Handlers != nil {
		try.Else = p.optionalClause(h, "else")
	}
	if p.clause(h, "finally") {
		try.Finally = p.block(h)
	} else if try.Handlers == nil {
		p.failAt(Node{start}, "this try needs an except or a finally")
	}
	try.Node = p.throughBlock(start)
	return try
}

func (p *parser) handler(h header, start diag.Span) Handler {
	var handler Handler
	if !p.peek().is(":") {
		if handler.Type = p.expression(); p.accept("as") {
			handler.Name = p.variable()
		}
	}
	handler.Body = p.block(h)
	handler.Node = p.throughBlock(start)
	return handler
}
