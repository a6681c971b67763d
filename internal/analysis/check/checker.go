package check

import (
	"bufio"
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/syntax"
)

// Checker checks chains and files, and gathers the results.
type Checker struct {
	Results
	options eval.Options
	rules   []*diag.Source // to append to every chain; they come from one flag
	Unused  []string       // the bindings of the options that no chain has asked for yet
}

// NewChecker returns a checker whose bindings override those of files.
func NewChecker(options eval.Options) *Checker {
	c := &Checker{Results: Results{Noun: "chain"}, options: options}
	for _, let := range options.Lets {
		c.Unused = append(c.Unused, let.Name)
	}
	return c
}

// Require adds rules at the end of every chain that is checked from now on. The span of an error is in the text.
func (c *Checker) Require(source *diag.Source) *diag.Error {
	rules, err := syntax.ParseRules(source.Text)
	if err != nil {
		return err
	}
	for _, rule := range rules {
		if err := checkWithoutRunning(rule); err != nil {
			return err
		}
		// A mistyped dtype would otherwise be reported for every chain.
		if kindNamed(rule.Name).Value == dtypeValue && !strings.HasSuffix(rule.Text, ".dtype") {
			if _, err := readDType(&graph.Assertion{Rule: rule}); err != nil {
				return err.At(rule.Span)
			}
		}
	}
	c.rules = append(c.rules, source)
	return nil
}

// File checks a .tl file or a Python file. If the name says neither, the text tells which.
func (c *Checker) File(name string, file io.Reader) error {
	input := syntax.NewReader(file)
	if extension := strings.ToLower(filepath.Ext(name)); extension == ".tl" || extension != ".py" && startsAsChains(input) {
		return c.chains(name, input)
	}
	text, err := syntax.ReadText(input)
	if err == nil {
		c.check(&diag.Source{Name: name, Text: text}, entry{text: text}, c.options)
	}
	return err
}

// Chain checks one chain or program that was given as an argument.
func (c *Checker) Chain(source *diag.Source) { c.check(source, entry{text: source.Text}, c.options) }

// startsAsChains tells a .tl file from Python by the first entry.
func startsAsChains(input *bufio.Reader) bool {
	head, _ := input.Peek(input.Size())
	for first := range entries("", bufio.NewReader(strings.NewReader(string(head)))) {
		e := readEntry(first.Text)
		tree, _ := syntax.Parse(e.text)
		return e.keyword != "" || tree.Chain != nil || tree.Statements == nil && strings.Contains(e.text, "|")
	}
	return true
}

// check checks one chain or program, of which the source has the whole text.
func (c *Checker) check(source *diag.Source, e entry, options eval.Options) {
	target := Target{File: source.Name, Name: e.name, Line: source.LinesBefore + 1}
	if tree, err := syntax.Parse(e.text); err != nil {
		target.Findings = []Finding{ErrorFinding(source, err)}
	} else {
		e.resolvePath(tree.Chain)
		target.Assertions, target.Findings = c.run(&program{eval.Program{Source: source, Tree: tree, Options: options}})
	}
	for i := range target.Findings {
		target.Findings[i].Name = e.name
	}
	c.Targets = append(c.Targets, target)
}

// program is a chain or a piece of Python that is being checked.
type program struct{ eval.Program }

func (c *Checker) run(p *program) (assertions int, findings []Finding) {
	if findings = p.staticErrors(); findings != nil {
		return 0, findings
	}
	end := len(p.Source.Text)
	for _, rules := range c.rules {
		p.appendRules(rules.Text)
	}
	g := graph.Run(&p.Program)
	c.Unused = g.StillUnused(c.Unused)
	if g.Failure != nil && !g.Rejected() && len(g.Env.Names()) > 0 {
		g.Assertions = nil // without the cases, nothing can be said of every size
	}
	verdicts := verdictsOf(g)
	for _, verdict := range verdicts {
		if verdict.Finding != nil {
			findings = append(findings, *verdict.Finding)
		}
	}
	findings = append(findings, failures(g)...)
	for i := range findings {
		if at := &findings[i].At; at.Source == p.Source && at.Span.Start > end {
			from := Note{Label: "from", Message: c.rules[0].Name + " " + p.Source.Slice(p.Source.LineAt(at.Span.Start))}
			*at, findings[i].Notes = p.endOf(g, end), append(findings[i].Notes, from)
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.At.Line, b.At.Line), cmp.Compare(a.At.Column, b.At.Column))
	})
	return len(verdicts), findings
}

// appendRules adds an assertion at the end. Its text becomes a further line of the source, so that spans stay valid.
func (p *program) appendRules(text string) {
	rules, _ := syntax.ParseRules(strings.Repeat(" ", len(p.Source.Text)+len("\n")) + text) // Require has parsed each
	p.Source = &diag.Source{Name: p.Source.Name, Text: p.Source.Text + "\n" + text, LinesBefore: p.Source.LinesBefore}
	if chain := p.Tree.Chain; chain != nil {
		chain.Stages = append(chain.Stages, syntax.Stage{Rules: rules})
		return
	}
	p.AtEnd = append(p.AtEnd, rules...)
}

// endOf returns where the findings of appended rules point: at the last step in the user's own text.
func (p *program) endOf(g *graph.Graph, end int) Location {
	if final := mostAssertions(g).Final(); final != nil && final.Place.Source == p.Source && final.Place.Span.End <= end {
		return Locate(p.Source, final.Place.Span)
	}
	return Locate(p.Source, p.Source.LineAt(0))
}
