package check

import (
	"bufio"
	"io"
	"path/filepath"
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
	Unused  []string // the bindings of the options that no chain has asked for yet
	// Suggest, if it is set, adds fixes to the findings in a graph.
	Suggest func(*graph.Graph, []Finding)
	// Report, if it is set, gets each target once nothing can change it. The results then do not keep it.
	Report func(*Target)

	imported  map[spot]bool // the assertions that were reached in imported files
	uncovered []coverage
}

// NewChecker returns a checker whose bindings override those of files.
func NewChecker(options eval.Options) *Checker {
	c := &Checker{Results: Results{Noun: "chain"}, options: options, imported: map[spot]bool{}}
	for _, let := range options.Lets {
		c.Unused = append(c.Unused, let.Name)
	}
	return c
}

// handOver gives Report the targets so far, unless Finish may yet add to one of them.
func (c *Checker) handOver() {
	if c.Report != nil && c.uncovered == nil {
		c.Each(c.Report)
		c.Targets = c.Targets[:0]
	}
}

// Require adds rules at the end of every chain that is checked from now on. The span of an error is in the text.
func (c *Checker) Require(source *diag.Source) *diag.Error {
	rules, err := ReadRules(source)
	if err == nil {
		c.options.AtEnd = append(c.options.AtEnd, rules)
	}
	return err
}

// ReadRules parses rules that are given apart from a chain, and rejects those that no chain could pass or fail.
func ReadRules(source *diag.Source) (eval.Rules, *diag.Error) {
	rules, err := syntax.ParseRules(source.Text)
	if err != nil {
		return eval.Rules{}, err
	}
	for _, rule := range rules {
		if err := checkWithoutRunning(rule); err != nil {
			return eval.Rules{}, err
		}
		// A mistyped dtype would otherwise be reported for every chain.
		if kindNamed(rule.Name).Value == dtypeValue && !strings.HasSuffix(rule.Text, ".dtype") {
			if _, err := readDType(&graph.Assertion{Rule: rule}); err != nil {
				return eval.Rules{}, err.At(rule.Span)
			}
		}
	}
	return eval.Rules{Source: source, Rules: rules}, nil
}

// File checks a .tl file. If it has another extension, the text tells whether it holds chains or Python.
func (c *Checker) File(name string, file io.Reader) error {
	input := syntax.NewReader(file)
	if strings.EqualFold(filepath.Ext(name), ".tl") || startsAsChains(input) {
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
	tree, err := syntax.Parse(e.text)
	if err == nil {
		e.resolvePath(tree.Chain)
	}
	c.checkParsed(eval.Program{Source: source, Tree: tree, Options: options}, e.name, err)
}
