package syntax

// definition parses a def or a class, with its decorators.
func (p *parser) definition(h header) Statement {
	var decorators []Expr
	for p.accept("@") {
		if decorators = append(decorators, p.named()); !p.peek().endsLine() {
			p.unexpected("the end of the decorator")
		}
		_, h.indent = p.nextLine()
		p.pending = p.directives(p.pending)
	}
	if p.peek().kind == definitionToken {
		return p.deferredFunction(h, decorators)
	}
	start := p.peek().span
	if p.accept("class") {
		class := &Class{Decorators: decorators, Name: p.variable(), TypeParams: p.typeParams()}
		if p.peek().is("(") {
			class.Bases = p.callArguments()
		}
		class.Body = p.block(h)
		class.Node = p.throughBlock(start)
		return class
	}
	f := &Function{Decorators: decorators, Async: p.accept("async")}
	if !p.accept("def") {
		p.unexpected("def or class after a decorator")
	}
	f.Name, f.TypeParams = p.variable(), p.typeParams()
	p.expect("(")
	f.Params = p.params(")")
	if p.accept("->") {
		f.Returns = p.expression()
	}
	h.lenient = true
	if p.isLastHeader() {
		f.Body = p.optionalBlock(h)
	} else {
		f.Body = p.block(h)
	}
	f.Node = p.throughBlock(start)
	return f
}

// isLastHeader reports whether no code follows the next token, as when a paste ends with the next def's first line.
func (p *parser) isLastHeader() bool {
	at := p.at + 1
	for at < len(p.tokens) && p.tokens[at].endsLine() {
		at++
	}
	return at >= len(p.tokens)
}

func (p *parser) lambda() Expr {
	keyword := p.take().span
	p.descend()
	params := p.params(":")
	value := p.expression()
	p.depth--
	p.unresolved = true
	return &Function{
		Node: p.since(keyword), Name: Name{Node{keyword}, "<lambda>"}, IsLambda: true,
		Params: params, Body: []Statement{&Return{Node{value.Where()}, value}},
	}
}

// params parses parameters through their end: a def's ")", or a lambda's ":".
func (p *parser) params(end string) []Param {
	var params []Param
	kind, hasDefault := Ordinary, false
	for more := true; more && !p.peek().is(end) && p.err == nil; more = p.accept(",") {
		mark := Node{p.peek().span}
		param := Param{Kind: kind}
		switch {
		case kind == VarKeywords:
			p.failAt(mark, "no parameter can follow the one with **")
		case p.accept("..."): // pasted code may leave parameters out
			continue
		case p.accept("/"):
			if kind != Ordinary || params == nil || params[0].Kind == PositionalOnly {
				p.failAt(mark, "a / comes once, after a parameter and before any *")
			}
			for i := range params {
				params[i].Kind = PositionalOnly
			}
			continue
		case p.accept("**"):
			param.Kind, kind = VarKeywords, VarKeywords
		case kind == Ordinary && p.accept("*"):
			if param.Kind, kind = VarArgs, KeywordOnly; p.peek().is(",") {
				continue
			}
		}
		if param.Name = p.variable(); end != ":" && p.accept(":") {
			param.Annotation = p.item()
		}
		if param.Kind != VarArgs && param.Kind != VarKeywords && p.accept("=") {
			param.Default, hasDefault = p.expression(), true
		} else if hasDefault && param.Kind == Ordinary {
			p.failAt(param.Name, "%s needs a default, because a parameter before it has one", param.Name.Text)
		}
		params = append(params, param)
	}
	p.expect(end)
	return params
}

// typeParams parses [T: Bound = Default, *Ts, **P], if it is there. Bounds and defaults never run, so they are dropped.
func (p *parser) typeParams() []Name {
	var names []Name
	if p.accept("[") {
		p.inBrackets(func() {
			_ = p.accept("*") || p.accept("**")
			if names = append(names, p.variable()); p.accept(":") {
				p.expression()
			}
			if p.accept("=") {
				p.item()
			}
		})
	}
	return names
}
