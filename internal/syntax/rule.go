package syntax

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

// ParseRules reads assertions as they follow the word assert, such as "no-copy last-stride=1".
func ParseRules(text string) ([]Rule, *diag.Error) {
	p := newParser(text, diag.Span{End: len(text)})
	rules := p.rulesToEnd()
	return rules, p.err
}

// rulesToEnd parses rules that must fill the rest of the text, so that none is left unchecked.
func (p *parser) rulesToEnd() []Rule {
	p.inChain = true
	rules := p.rules()
	if p.peek().kind != endToken {
		p.unexpected("a rule")
	}
	return rules
}

func (p *parser) rules() []Rule {
	bracketed := p.accept("(")
	var rules []Rule
	for p.peek().isName() {
		rules = append(rules, p.rule())
		p.accept(",")
	}
	if rules == nil {
		p.unexpected("a rule such as no-copy")
	}
	if bracketed {
		p.expect(")")
	}
	return rules
}

func (p *parser) rule() Rule {
	start := p.take().span
	for t := p.peek(); !t.spaced && (t.is("-") || t.is(cross) || t.kind == wordToken); t = p.peek() {
		p.take()
	}
	name := p.since(start).Span
	rule := Rule{Name: strings.ReplaceAll(strings.ToLower(Fold(p.text[name.Start:name.End])), "_", "-")}
	if p.accept("=") || p.accept("==") {
		rule.Text, rule.Value = p.ruleValue()
	}
	rule.Node = p.since(start)
	return rule
}

// ruleValue reads up to the next rule. A value may have spaces in it, as "3 x 4" and "4 MiB" do.
func (p *parser) ruleValue() (string, Expr) {
	first := p.at
	p.skipUntil(func(t *token) bool {
		if t.is("|") || p.at == first {
			return t.is("|")
		}
		before := &p.tokens[p.at-1]
		isUnit := strings.HasSuffix(strings.ToLower(t.text), "b") && len(t.text) <= len("MiB") || t.is("bytes")
		afterOperator := before.kind == punctToken || before.opens()
		return t.is(",") && p.ahead(1).isName() && p.ahead(1).spaced || t.isName() && t.spaced && !afterOperator && !isUnit
	})
	if p.at == first {
		p.unexpected("a value after the =")
		return "", nil
	}
	span := p.since(p.tokens[first].span).Span
	inner := newParser(p.text, span)
	inner.tokens, inner.inChain = splitCrosses(nil, inner.tokens), true
	return Fold(p.text[span.Start:span.End]), inner.wholeExpression()
}
