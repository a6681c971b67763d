package syntax

// target checks that an expression can be assigned to, and returns it.
func (p *parser) target(e Expr) Expr {
	p.checkTarget(e, "assigned to", true)
	return e
}

func (p *parser) deleted(e Expr) Expr {
	p.checkTarget(e, "deleted", false)
	return e
}

// singleTarget is for an annotated or augmented assignment, which cannot unpack.
func (p *parser) singleTarget(e Expr) Expr {
	if Is[*Tuple](withoutParens(e)) {
		p.failAt(e, "this kind of assignment takes one target")
	}
	return p.target(e)
}

func withoutParens(e Expr) Expr {
	for Is[*Paren](e) {
		e = e.(*Paren).Value
	}
	return e
}

func (p *parser) checkTarget(e Expr, verb string, mayStar bool) {
	switch target := withoutParens(e).(type) {
	case *Attribute, *Subscript:
	case *Name:
		if isConstant(target.Text) {
			p.failAt(e, "%s cannot be %s", target.Text, verb)
		}
	case *Tuple:
		starred := false
		for _, item := range target.Items {
			if star, ok := item.(*Star); ok && mayStar {
				if starred {
					p.failAt(star, "only one target can be starred")
				}
				item, starred = star.Value, true
			}
			p.checkTarget(item, verb, mayStar)
		}
	default:
		p.failAt(e, "only a name, an attribute or a subscript can be %s", verb)
	}
}

// loopTarget parses what follows a for, through the in.
func (p *parser) loopTarget() Expr {
	item := func() Expr {
		start := p.peek().span
		if !p.accept("*") {
			return p.operation(comparePrecedence)
		}
		value := p.operation(comparePrecedence)
		return &Star{p.since(start), value}
	}
	target := item()
	if p.peek().is(",") {
		items := []Expr{target}
		for p.accept(",") && !p.peek().is("in") {
			items = append(items, item())
		}
		target = &Tuple{Node: p.since(target.Where()), Items: items}
	}
	p.expect("in")
	return p.target(target)
}
