package syntax

import "slices"

// startsMatch tells a match statement from a use of the name match: only a header's line ends in a colon.
func startsMatch(tokens []token) bool {
	if !tokens[0].is("match") {
		return false
	}
	return tokens[slices.IndexFunc(tokens, func(t token) bool { return t.endsLine() })-1].is(":")
}

func (p *parser) match(h header) *Match {
	start := p.take().span
	match := &Match{Subject: p.expressions()}
	p.expect(":")
	_, at := p.nextLine()
	p.pending = p.directives(p.pending)
	for inner := (header{indent: at, isCase: true}); at.narrow > h.indent.narrow; _, at = p.nextLine() {
		if !p.clause(inner, "case") {
			p.unexpected("a case that lines up with the first")
		}
		c := Case{Pattern: p.patterns()}
		if p.accept("if") {
			c.Guard = p.named()
		}
		c.Body = p.block(inner)
		match.Cases = append(match.Cases, c)
	}
	if match.Cases == nil {
		p.failAt(Node{start}, "an indented case must follow this line")
	}
	match.Node = p.throughBlock(start)
	return match
}

// patterns parses a case's pattern, which may be a sequence without brackets.
func (p *parser) patterns() Pattern {
	start := p.peek().span
	items, comma := p.patternList()
	if len(items) == 0 {
		p.unexpected("a pattern")
	}
	if len(items) == 1 && !comma && !isStarred(items[0]) {
		return items[0]
	}
	return &SequencePattern{p.since(start), items}
}

func isStarred(pattern Pattern) bool {
	capture, ok := pattern.(*CapturePattern)
	return ok && capture.Starred
}

// patternList parses a sequence's items, and reports whether a comma follows the last.
func (p *parser) patternList() (items []Pattern, comma bool) {
	starred := false
	for more := true; more && startsValue(p.peek()) && !p.peek().is("if"); more = comma {
		if star := p.peek().span; p.accept("*") {
			if starred {
				p.failAt(Node{star}, "only one pattern of a sequence can be starred")
			}
			name := p.captureName()
			items, starred = append(items, &CapturePattern{Node: p.since(star), Name: name, Starred: true}), true
		} else {
			items = append(items, p.pattern())
		}
		comma = p.accept(",")
	}
	return items, comma
}

// captureName returns an empty name for _.
func (p *parser) captureName() Name {
	if p.accept("_") {
		return Name{}
	}
	return p.variable()
}

func (p *parser) pattern() Pattern {
	start := p.peek().span
	pattern := p.closedPattern()
	if p.peek().is("|") {
		options := []Pattern{pattern}
		for p.accept("|") {
			options = append(options, p.closedPattern())
		}
		pattern = &OrPattern{p.since(start), options}
	}
	if !p.accept("as") {
		return pattern
	}
	name := p.variable()
	return &CapturePattern{Node: p.since(start), Pattern: pattern, Name: name}
}

func (p *parser) closedPattern() Pattern {
	t := p.peek()
	switch {
	case p.accept("(") || p.accept("["):
		items, comma := p.patternList()
		p.closeBracket()
		if t.is("(") && len(items) == 1 && !comma && !isStarred(items[0]) {
			return items[0]
		}
		return &SequencePattern{p.since(t.span), items}
	case t.is("{"):
		return p.mappingPattern()
	case t.isName() && !isConstant(t.text) && !p.ahead(1).is(".") && !p.ahead(1).is("("):
		return &CapturePattern{Node: Node{t.span}, Name: p.captureName()}
	}
	value := p.patternValue()
	if t.isName() && p.accept("(") {
		return p.classPattern(value)
	}
	return &ValuePattern{Node{value.Where()}, value}
}

// patternValue parses a literal or a dotted name.
func (p *parser) patternValue() Expr {
	t := p.peek()
	if !t.isName() {
		value := p.operation(shiftPrecedence)
		if !isLiteral(value) {
			p.failAt(value, "a pattern's value must be a number, a string or a dotted name")
		}
		return value
	}
	value := p.atom()
	for p.accept(".") {
		name := p.name()
		value = &Attribute{p.since(t.span), value, name}
	}
	return value
}

func isLiteral(e Expr) bool {
	if sum, ok := e.(*Binary); ok && (sum.Op == "+" || sum.Op == "-") && Is[*Imaginary](sum.Right) {
		e = sum.Left
	} else if Is[*String](e) {
		return true
	}
	if signed, ok := e.(*Unary); ok && signed.Op == "-" {
		e = signed.Operand
	}
	return Is[*Int](e) || Is[*Huge](e) || Is[*Float](e) || Is[*Imaginary](e)
}

func (p *parser) mappingPattern() Pattern {
	open := p.take().span
	mapping := &MappingPattern{}
	p.inBrackets(func() {
		if mapping.Rest.Text != "" {
			p.unexpected("} after the ** pattern")
		}
		if p.accept("**") {
			mapping.Rest = p.variable()
			return
		}
		mapping.Keys = append(mapping.Keys, p.patternValue())
		p.expect(":")
		mapping.Values = append(mapping.Values, p.pattern())
	})
	mapping.Node = p.since(open)
	return mapping
}

func (p *parser) classPattern(class Expr) Pattern {
	pattern := &ClassPattern{Class: class}
	keyword := ""
	p.inBrackets(func() {
		if p.ahead(1).is("=") {
			keyword = p.name().Text
			p.take()
		} else if keyword != "" {
			p.failAt(Node{p.peek().span}, "a positional pattern cannot follow a keyword pattern")
		}
		pattern.Keywords, pattern.Items = append(pattern.Keywords, keyword), append(pattern.Items, p.pattern())
	})
	pattern.Node = p.since(class.Where())
	return pattern
}
