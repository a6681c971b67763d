package syntax

import "slices"

// bracketed parses a list, a tuple, a comprehension, or an expression in parentheses.
func (p *parser) bracketed() Expr {
	open := p.take()
	if p.python && open.is("(") && p.peek().is("yield") {
		value := p.yieldOrExpressions()
		p.expect(")")
		return &Paren{p.since(open.span), value}
	}
	items := p.new().items.Make(4)[:0]
	comma := false
	for more := true; more && !p.peek().closes() && p.err == nil; more = comma || p.inChain {
		items = append(items, p.item())
		if len(items) == 1 && p.startsClause() {
			return p.comprehension(open, nil, items[0])
		}
		comma = p.accept(",")
	}
	p.closeBracket()
	node := p.since(open.span)
	if open.is("(") && len(items) == 1 && !comma && !Is[*Star](items[0]) {
		return &Paren{node, items[0]}
	}
	return p.new().tuples.Copy(Tuple{node, items, open.is("["), open.is("(")})
}

// braced parses a dict, a set, or a comprehension of either.
func (p *parser) braced() Expr {
	open := p.take()
	var keys, values []Expr
	isDict := true
	for more := true; more && !p.peek().closes() && p.err == nil; more = p.accept(",") {
		var key, value Expr
		if isDict && p.accept("**") {
			values, keys = append(values, p.expression()), append(keys, nil)
			continue
		}
		if value = p.item(); values == nil {
			isDict = p.peek().is(":") && !Is[*Star](value)
		}
		if isDict {
			p.expect(":")
			key, value = p.unstarred(value), p.expression()
			keys = append(keys, key)
		}
		if values == nil && p.startsClause() {
			return p.comprehension(open, key, value)
		}
		values = append(values, value)
	}
	if p.closeBracket(); isDict {
		return &Dict{p.since(open.span), keys, values}
	}
	return &Set{p.since(open.span), values}
}

func (p *parser) unstarred(value Expr) Expr {
	if Is[*Star](value) {
		p.failAt(value, "a value cannot be starred here")
	}
	return value
}

func (p *parser) startsClause() bool {
	return !p.inChain && (p.peek().is("for") || p.peek().is("async") && p.ahead(1).is("for"))
}

// comprehension parses from the first for through the closing bracket.
func (p *parser) comprehension(open *token, key, value Expr) Expr {
	result := &Comprehension{Bracket: open.text[0], Key: key, Value: p.unstarred(value)}
	for p.startsClause() {
		clause := Clause{Async: p.accept("async")}
		p.take()
		clause.Target = p.loopTarget()
		clause.Over = p.operation(noPrecedence)
		for p.accept("if") {
			clause.Ifs = append(clause.Ifs, p.operation(noPrecedence))
		}
		result.Clauses = append(result.Clauses, clause)
	}
	if !p.peek().closes() {
		p.unexpected("the end of the comprehension")
	}
	p.take()
	result.Node, p.unresolved = p.since(open.span), true
	return result
}

func (p *parser) callArguments() []Arg {
	open := p.take()
	var args []Arg
	for more := true; more && !p.peek().closes() && p.err == nil; more = p.accept(",") || p.inChain {
		arg := p.argument()
		if args == nil && !p.peek().closes() {
			args = p.new().args.Make(3)[:0] // saves growing it
		}
		args = append(args, arg)
		if len(args) == 1 && args[0].Keyword == "" && p.startsClause() {
			args[0].Value = p.comprehension(open, nil, args[0].Value)
			return args
		}
	}
	if p.closeBracket(); p.python && len(args) > 1 && slices.ContainsFunc(args[:len(args)-1], func(arg Arg) bool { return arg.Keyword != "" }) {
		p.checkOrder(args)
	}
	return args
}

func (p *parser) argument() Arg {
	if start := p.peek(); start.isName() && p.ahead(1).is("=") {
		p.at += 2
		return Arg{start.text, p.expression()}
	}
	if p.accept("**") {
		return Arg{Unpacked, p.expression()}
	}
	return Arg{Value: p.item()}
}

// checkOrder rejects a positional argument after a keyword, and a keyword that is repeated.
func (p *parser) checkOrder(args []Arg) {
	given := map[string]bool{}
	for _, arg := range args {
		switch {
		case arg.Keyword == "":
			if len(given) > 0 && (!Is[*Star](arg.Value) || given[Unpacked]) {
				p.failAt(arg.Value, "a positional argument cannot follow a keyword argument")
			}
		case given[arg.Keyword] && arg.Keyword != Unpacked:
			p.failAt(arg.Value, "%s is given twice", arg.Keyword)
		default:
			given[arg.Keyword] = true
		}
	}
}

// subscript parses [...]. Several indices make a tuple, as in Python.
func (p *parser) subscript() Expr {
	open := p.take()
	index := p.asPython(func() Expr {
		first := p.indexItem()
		if !p.peek().is(",") && !(p.python && Is[*Star](first)) {
			return first
		}
		items := append(p.new().items.Make(6)[:0], first)
		for p.accept(",") && !p.peek().closes() {
			items = append(items, p.indexItem())
		}
		return p.new().tuples.Copy(Tuple{Node: p.since(open.span), Items: items})
	})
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
		p.unstarred(parts[0])
	}
	for i := 1; i < len(parts) && p.accept(":"); i++ {
		if parts[i] = p.loneInteger(); parts[i] == nil && startsValue(p.peek()) {
			parts[i] = p.expression()
		}
	}
	return p.new().slices.Copy(Slice{p.since(start), parts[0], parts[1], parts[2]})
}
