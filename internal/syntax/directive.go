package syntax

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

// DirectiveIn returns where the words after "tlayout:" start in a comment, given without its #. The marker may be in
// any case, and needs no colon before "assert", because an ignored assertion would look like one that passed.
func DirectiveIn(comment string) (body int, found bool) {
	const marker = "tlayout"
	for at := 0; at+len(marker) <= len(comment); at++ {
		if comment[at]|0x20 != 't' || !strings.EqualFold(comment[at:at+len(marker)], marker) {
			continue
		}
		lead := strings.TrimSpace(Fold(comment[:at]))
		rest, hasColon := strings.CutPrefix(strings.TrimLeft(comment[at+len(marker):], " \t"), ":")
		if !hasColon {
			rest, hasColon = strings.CutPrefix(rest, "：")
		}
		return len(comment) - len(rest), (lead == "" || strings.HasSuffix(lead, "#")) && (hasColon || strings.HasPrefix(rest, "assert "))
	}
	return 0, false
}

// HasDirective reports whether Python has a "# tlayout: call" or "# tlayout: assert" comment. It does not parse.
func HasDirective(text string) bool {
	if !mayHaveDirective(text) {
		return false
	}
	tokens, err := lex(text, diag.Span{End: len(text)}, nil, false)
	// A broken file counts, so that its error is reported and its assertions are not skipped.
	return err != nil || slices.ContainsFunc(tokens, func(t token) bool {
		return t.kind == directiveToken && callsOrAsserts(text[t.span.Start:t.span.End])
	})
}

// mayHaveDirective does not tell comments from strings.
func mayHaveDirective(text string) bool {
	for line := range strings.Lines(text) {
		for comment := range strings.SplitSeq(Fold(line), "#") {
			if body, found := DirectiveIn(comment); found && callsOrAsserts(comment[body:]) {
				return true
			}
		}
	}
	return false
}

func callsOrAsserts(body string) bool {
	word := firstWord(body)
	return word == "call" || word == "assert"
}

func firstWord(text string) string {
	text = strings.TrimSpace(Fold(text))
	return text[:len(text)-len(strings.TrimLeftFunc(text, isWordPart))]
}

// directive parses a comment for tlayout. It appends an assertion to the list, and a call to the program's calls.
func (p *parser) directive(list []Statement) []Statement {
	t := p.take()
	if firstWord(p.text[t.span.Start:t.span.End]) == "ignore" {
		return list
	}
	inner := newParser(p.text, t.span)
	switch {
	case inner.accept("assert"):
		list = append(list, &Directive{Node{t.span}, inner.rulesToEnd()})
	case inner.accept("call"):
		p.calls = append(p.calls, inner.pythonExpression())
	default:
		inner.fail(diag.Errorf(diag.Syntax, `expected "assert", "call" or "ignore" after "# tlayout:"`))
	}
	p.fail(inner.err)
	return list
}

// directives parses the comments for tlayout up to the next code.
func (p *parser) directives(list []Statement) []Statement {
	for p.skipNewlines(); p.peek().kind == directiveToken; p.skipNewlines() {
		list = p.directive(list)
	}
	return list
}
