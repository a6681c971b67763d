package check

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/syntax"
)

// program is a chain or a piece of Python that is being checked.
type program struct {
	eval.Program
	call graph.Place // of the one call that it makes once the file has run, if any
}

func (c *Checker) addTarget(target Target) {
	for i := range target.Findings {
		target.Findings[i].Name = target.Name
	}
	c.Targets = append(c.Targets, target)
}

// checkParsed checks a program, unless it has a syntax error or a mistake in an assertion.
func (c *Checker) checkParsed(parsed eval.Program, name string, syntaxErr *diag.Error) {
	whole, target := program{Program: parsed}, Target{File: parsed.Source.Name, Name: name, Line: parsed.Source.LinesBefore + 1}
	if syntaxErr != nil {
		target.Findings = []Finding{ErrorFinding(parsed.Source, syntaxErr)}
	} else {
		target.Findings = whole.staticErrors()
	}
	if target.Findings != nil {
		c.addTarget(target)
	} else {
		c.checkCalls(whole, target)
	}
	c.handOver()
}

// checkCalls adds a target for each of a program's calls. What several calls share is counted and reported once.
func (c *Checker) checkCalls(whole program, blank Target) {
	source := whole.Source
	type mention struct {
		file    string
		span    diag.Span
		message string
	}
	mentioned := map[mention]bool{}
	isNew := func(at Location, message string) bool {
		key := mention{at.File, at.Span, message}
		defer func() { mentioned[key] = true }()
		return !mentioned[key]
	}
	mustBeReached := each.Map(assertingComments(whole.Tree), func(comment *syntax.Directive) diag.Span { return comment.Rules[0].Span })
	cover, calls := coverage{source: source, unreached: mustBeReached}, whole.eachCall()
	for _, p := range calls {
		target := blank
		g, verdicts, findings := c.run(&p)
		target.Assertions = len(verdicts)
		if target.IsCall = p.call.Source != nil; target.IsCall && len(calls) > 1 {
			target.Name = p.callText()
			target.Assertions = len(slices.DeleteFunc(slices.Clone(verdicts), func(v Verdict) bool { return !isNew(v.At, "") }))
			all := len(findings)
			findings = slices.DeleteFunc(findings, func(f Finding) bool { return !isNew(f.At, f.Message) })
			target.Uncounted = len(findings) < all && g.Failure != nil && !g.Rejected()
		}
		if p.call.Source == source {
			target.Line = p.call.Position().Line
		}
		target.Findings = findings
		c.addTarget(target)
		if g.Python {
			c.noteReached(&cover, g, verdicts)
			cover.isLibrary = !target.IsCall && p.Options.Target == "" && len(g.Steps) == 0 && !g.Rejected()
			cover.makesNoTensor = cover.isLibrary && g.Failure.NoTensor
		}
	}
	if cover.target = len(c.Targets) - 1; len(cover.unreached) > 0 {
		c.uncovered = append(c.uncovered, cover)
	}
}

func (c *Checker) run(p *program) (g *graph.Graph, verdicts []Verdict, findings []Finding) {
	g = graph.Run(&p.Program)
	c.Unused = g.StillUnused(c.Unused)
	if g.Failure != nil && !g.Rejected() && len(g.Env.Names()) > 0 {
		g.Assertions, g.Named = nil, nil // without the cases, nothing can be said of every size
	}
	verdicts = VerdictsOf(g)
	for _, verdict := range verdicts {
		if verdict.Finding != nil {
			findings = append(findings, *verdict.Finding)
		}
	}
	findings = append(findings, failures(g, p.call)...)
	for i := range findings {
		at := &findings[i].At
		if slices.ContainsFunc(p.Options.AtEnd, func(added eval.Rules) bool { return added.Source == at.Source }) {
			from := Note{Label: "from", Message: at.Source.Name + " " + at.Source.Text}
			*at, findings[i].Notes = p.endOf(g), append(findings[i].Notes, from)
		}
	}
	if c.Suggest != nil && g.Python && len(findings) > 0 {
		c.Suggest(g, findings)
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.At.Cell, b.At.Cell), cmp.Compare(a.At.Line, b.At.Line), cmp.Compare(a.At.Column, b.At.Column))
	})
	return g, verdicts, findings
}

// endOf returns where the findings of added rules point: at the call, or else the last step in the user's own text.
func (p *program) endOf(g *graph.Graph) Location {
	if p.call.Source != nil && !p.call.Source.IsFlag {
		return Locate(p.Source, p.call.Span)
	}
	if final := mostAssertions(g).Final(); final != nil && final.Place.Source == p.Source {
		return Locate(p.Source, final.Place.Span)
	}
	return Locate(p.Source, p.Source.LineAt(0))
}
