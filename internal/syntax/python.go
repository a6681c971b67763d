package syntax

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

// statements parses straight-line Python. It stops at the first unsupported statement.
func (p *parser) statements() []Statement {
	var list []Statement
	var open blocks
	for p.err == nil {
		t := p.peek()
		if end := p.endBlock(&open, t); end != nil {
			list = append(list, end)
			if Is[*Outside](end) {
				return list
			}
		}
		if what := unsupportedBlock(t, open.inDef); what != "" {
			return append(list, &Outside{Node{t.span}, what})
		}
		switch {
		case t.kind == endToken:
			return list
		case t.kind == newlineToken || t.is(";") || t.is("pass"):
			p.take()
		case t.kind == directiveToken:
			list = append(list, p.directive())
		case t.is("@"):
			list = append(list, p.decorator(&open)...)
		case t.is("def"):
			list = append(list, p.def(&open)...)
		case t.is("with"):
			list = append(list, p.with(&open)...)
		case t.is("import") || t.is("from"):
			list = append(list, p.imports()...)
			p.endStatement()
		default:
			list = append(list, p.simpleStatement())
			p.endStatement()
		}
	}
	return nil
}

func unsupportedBlock(t *token, inDef bool) string {
	if t.kind != wordToken {
		return ""
	}
	switch t.text {
	case "for", "while":
		return "a loop (" + t.text + ")"
	case "if", "elif", "else", "try":
		return "a branch (" + t.text + ")"
	case "class":
		return "a class"
	case "raise", "yield", "global", "nonlocal", "async", "await":
		return t.text
	case "def":
		if inDef {
			return "a second def"
		}
	}
	return ""
}

func (p *parser) endStatement() {
	if t := p.peek(); !t.endsLine() && !t.is(";") {
		p.unexpected("the end of the statement")
	}
}

func (p *parser) simpleStatement() Statement {
	start := p.peek().span
	switch {
	case p.accept("return"):
		var value Expr
		if startsValue(p.peek()) {
			value = p.expressions()
		}
		return &Return{p.since(start), value}
	case p.accept("assert"):
		test := p.expression()
		p.skipTo(";")
		return &Assert{Node{start.To(test.Where())}, test}
	case p.accept("del"):
		targets := []Expr{p.expression()}
		for p.accept(",") {
			targets = append(targets, p.expression())
		}
		return &Delete{p.since(start), targets}
	}
	return p.assignment()
}

func (p *parser) assignment() Statement {
	value := p.expressions()
	start := value.Where()
	if t := p.peek(); isUpdate(t) {
		p.take()
		operand := p.expressions()
		return &Update{p.since(start), strings.TrimSuffix(t.text, "="), value, operand}
	}
	if p.accept(":") {
		p.skipTo("=", ";")
		if !p.peek().is("=") {
			return &Ellipsis{p.since(start)} // an annotation alone does nothing
		}
	}
	var targets []Expr
	for p.accept("=") {
		targets, value = append(targets, value), p.expressions()
	}
	if targets == nil {
		return value
	}
	return &Assign{p.since(start), targets, value}
}

func isUpdate(t *token) bool {
	return t.kind == punctToken && len(t.text) > 1 && strings.HasSuffix(t.text, "=") && precedenceOf(t) == noPrecedence && t.text != ":="
}

// Dotted returns the text of a name such as self.a.b, or "" for any other expression.
func Dotted(e Expr) string {
	path := ""
	for range MaxNameParts {
		switch node := e.(type) {
		case *Name:
			return node.Text + path
		case *Attribute:
			path, e = "."+node.Name.Text+path, node.Of
		default:
			return ""
		}
	}
	return ""
}

func (p *parser) imports() []Statement {
	start := p.peek().span
	from := ""
	if p.accept("from") {
		for p.accept(".") || p.accept("..") || p.accept("...") {
			from = "."
		}
		if !p.peek().is("import") {
			from += p.modulePath()
		}
		from += "."
	}
	if !p.accept("import") {
		p.unexpected("import")
	}
	if p.accept("*") {
		return []Statement{&Import{p.since(start), "*", strings.TrimSuffix(from, ".")}}
	}
	bracketed := p.accept("(")
	var list []Statement
	for more := true; more && p.peek().isName(); more = p.accept(",") {
		path := p.modulePath()
		name, _, _ := strings.Cut(path, ".")
		if p.accept("as") {
			name = p.name().Text
		} else {
			path = name
		}
		list = append(list, &Import{p.since(start), name, from + path})
	}
	if bracketed {
		p.expect(")")
	}
	return list
}

func (p *parser) modulePath() string {
	parts := []string{p.name().Text}
	for p.accept(".") {
		parts = append(parts, p.name().Text)
	}
	return strings.Join(parts, ".")
}

func (p *parser) directive() *Directive {
	t := p.take()
	inner := newParser(p.text, t.span)
	if !inner.accept("assert") {
		inner.fail(diag.Errorf(diag.Syntax, `expected "assert" after "# tlayout:"`))
	}
	rules := inner.rulesToEnd()
	p.fail(inner.err)
	return &Directive{Node{t.span}, rules}
}

// Reachable counts the statements that run: those up to a return, and the assertions that trail it.
func Reachable(statements []Statement) int {
	returned := false
	for i, statement := range statements {
		if returned && !Is[*Directive](statement) {
			return i
		}
		returned = returned || Is[*Return](statement)
	}
	return len(statements)
}
