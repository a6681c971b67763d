package check

import (
	"cmp"
	"slices"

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
	if err := cmp.Or(p.mistypedTensor(), p.assertionAfterReturn()); err != nil {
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

// assertionAfterReturn catches an assertion that pasted code never gets to, since that ends at its first return.
func (p *program) assertionAfterReturn() (err *diag.Error) {
	code := p.Tree.Statements
	if len(code) == 0 || p.Options.Target != "" || len(p.Options.Calls)+len(p.Tree.Calls) > 0 {
		return nil
	} else if def, isPasted := code[len(code)-1].(*syntax.Function); isPasted {
		code = def.Body
	}
	if end := slices.IndexFunc(code, func(s syntax.Statement) bool { return syntax.Is[*syntax.Return](s) }); end >= 0 {
		syntax.WalkAll(code[end+1:], func(node syntax.Statement) bool {
			if err == nil && syntax.Is[*syntax.Assert](node) {
				err = diag.Errorf(diag.Unsupported, "this assertion comes after the return, so it is never tested").At(node.Where())
			}
			return err == nil
		})
	}
	return err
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
	for _, comment := range assertingComments(tree) {
		rules = append(rules, comment.Rules...)
	}
	return rules
}

// assertingComments lists the "# tlayout: assert" comments.
func assertingComments(tree *syntax.Program) (comments []*syntax.Directive) {
	syntax.WalkAll(tree.Statements, func(node syntax.Statement) bool {
		if directive, ok := node.(*syntax.Directive); ok {
			comments = append(comments, directive)
		}
		return true
	})
	return comments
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
