package check

import (
	"cmp"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/syntax"
)

// staticErrors lists what is wrong with the program's assertions whatever the tensors are.
func (p *program) staticErrors() []Finding {
	var findings []Finding
	for _, rule := range rulesIn(p.Tree) {
		if err := checkWithoutRunning(rule); err != nil {
			findings = append(findings, ErrorFinding(p.Source, err))
		}
	}
	if err := cmp.Or(p.mistypedTensor(), p.ignoredAssertion()); err != nil {
		findings = append(findings, ErrorFinding(p.Source, err))
	}
	return findings
}

// mistypedTensor catches a typo that would otherwise pass: an unbound name at the start of a chain is a size, and so a vector.
func (p *program) mistypedTensor() *diag.Error {
	const shortest = 3 // a shorter name, such as B, is near every other
	name := startingName(p.Tree.Chain)
	if name == nil || len(name.Text) < shortest {
		return nil
	}
	var tensors []string
	for _, let := range p.Options.Lets {
		if let.Name == name.Text {
			return nil
		}
		if let.Tensors != nil {
			tensors = append(tensors, let.Name)
		}
	}
	if nearest, found := diag.Nearest(name.Text, tensors); found {
		return diag.Errorf(diag.Syntax, "%s has no value", name.Text).With(diag.Hint{Meant: nearest}).At(name.Span)
	}
	return nil
}

// startingName returns the name that is a chain's whole shape, or nil.
func startingName(chain *syntax.Chain) *syntax.Name {
	if chain == nil {
		return nil
	}
	name, _ := chain.Source.Args[0].Value.(*syntax.Name)
	return name
}

func rulesIn(tree *syntax.Program) []syntax.Rule {
	var rules []syntax.Rule
	if tree.Chain != nil {
		for i := range tree.Chain.Stages {
			rules = append(rules, tree.Chain.Stages[i].Rules...)
		}
	}
	for _, statement := range tree.Statements {
		if directive, ok := statement.(*syntax.Directive); ok {
			rules = append(rules, directive.Rules...)
		}
	}
	return rules
}

// ignoredAssertion catches an assertion that would never be tested. It looks in the text, because the parser stops
// at a second def.
func (p *program) ignoredAssertion() *diag.Error {
	if rest := p.Tree.Statements[syntax.Reachable(p.Tree.Statements):]; len(rest) > 0 {
		if span, found := p.findInLines(rest[0].Where().Start, pythonAssertion); found {
			return diag.Errorf(diag.Unsupported, "this assertion comes after the return, where tlayout stops").
				WithHint("keep one function to a file").At(span)
		}
	}
	return nil
}

// pythonAssertion returns where a line's assert statement or comment starts, or -1.
func pythonAssertion(line string) int {
	if code := strings.TrimLeft(line, " \t"); strings.HasPrefix(code, "assert ") || strings.HasPrefix(code, "assert(") {
		return len(line) - len(code)
	}
	return assertingComment(line)
}

// findInLines returns the rest of the first line from a byte offset on in which find finds something.
func (p *program) findInLines(start int, find func(line string) int) (diag.Span, bool) {
	for line := range strings.Lines(p.Source.Text[start:]) {
		if at := find(line); at >= 0 {
			return diag.Span{Start: start + at, End: start + len(line)}, true
		}
		start += len(line)
	}
	return diag.Span{}, false
}

// checkWithoutRunning finds the errors in a rule that need no values of names, so that each is reported even if
// the chain never gets as far as the rule.
func checkWithoutRunning(rule syntax.Rule) *diag.Error {
	kind, err := kindOf(rule)
	if err != nil {
		return err
	}
	if kind.Value == sizeValue && rule.Value == nil {
		_, err = ParseSize(rule.Text)
	}
	if err = cmp.Or(kind.refuseInChain(), err); err != nil {
		return err.At(rule.Span)
	}
	return nil
}
