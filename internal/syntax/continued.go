package syntax

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

// MixedHint is for a chain's op where Python cannot go on as a chain.
const MixedHint = "only the last line of typed code can continue as a chain; write this in Python, as in x[0].T"

// continued reads Python whose last statement goes on as a chain, as in x[0] | T. It returns nil if the text has no
// such place, or if the word after the | may be one of the program's variables.
func continued(text string, tokens []token) (*Program, *diag.Error) {
	start, pipe := lastStatementsPipe(tokens)
	if pipe <= start {
		return nil, nil
	}
	op := tokens[pipe+1]
	isVariable := func(i int) bool {
		return tokens[i].is(op.text) && (i == 0 || !tokens[i-1].is(".")) || tokens[i].is("*") && i > 0 && tokens[i-1].is("import")
	}
	for i := range start {
		if op.isName() && isVariable(i) {
			return nil, nil
		}
	}
	if slices.ContainsFunc(tokens[start:pipe], func(t token) bool { return t.is("lambda") || t.is(":=") }) {
		return nil, nil
	}
	program, err := parsePython(text[:tokens[pipe].span.Start])
	if err != nil || len(program.Statements) == 0 || !givesValue(program.Statements[len(program.Statements)-1]) {
		return nil, nil
	}
	p := newParser(text, diag.Span{Start: tokens[pipe].span.Start, End: len(text)})
	chain := p.chain(&Stored{}) // There is no source to read.
	if p.err != nil {
		return nil, p.err
	}
	program.Then = chain.Stages
	return program, nil
}

func givesValue(s Statement) bool {
	_, isExpression := s.(Expr)
	return isExpression || Is[*Assign](s)
}

// lastStatementsPipe returns where the last statement starts, and its first | or -> outside brackets, or 0.
func lastStatementsPipe(tokens []token) (start, pipe int) {
	depth, ended := 0, false
	for i := range tokens {
		t := &tokens[i]
		if ended && !t.endsLine() {
			if ended = false; !t.separatesStages() {
				start, pipe = i, 0
			}
		}
		switch {
		case t.opens():
			depth++
		case t.closes():
			depth--
		case depth != 0:
		case t.separatesStages() && pipe == 0:
			pipe = i
		case t.is(";") || t.kind == newlineToken:
			ended = true
		}
	}
	return start, pipe
}

func (t *token) separatesStages() bool { return t.is("|") || t.is("->") }

// orContinued returns the reading of a text that may be Python continued as a chain. It is given the reading as Python.
func (p *parser) orContinued(python *Program) (*Program, *diag.Error) {
	if !strings.Contains(p.text, "|") && !strings.Contains(p.text, "->") {
		return python, p.err
	}
	mixed, err := continued(p.text, p.tokens)
	switch {
	case p.err == nil:
		python.AsChain = mixed
	case mixed != nil || err != nil:
		return cmp.Or(mixed, python), err
	case p.err.Kind == diag.Syntax && p.err.Hint.IsZero() && p.followsPipe(p.err.Span):
		p.err.WithHint(MixedHint)
	}
	return python, p.err
}

// followsPipe reports whether a | comes before a span, in the same statement and outside brackets.
func (p *parser) followsPipe(place diag.Span) bool {
	before := slices.IndexFunc(p.tokens, func(t token) bool { return t.span.Start >= place.Start })
	start, pipe := lastStatementsPipe(append(p.tokens[:max(before, 0):max(before, 0)], token{kind: wordToken}))
	return pipe > start
}
