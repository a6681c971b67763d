package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/syntax"
)

// Python checks a Python file, or if target is set, that class or function of it.
func (c *Checker) Python(source *diag.Source, target string) {
	options := c.options
	options.Target = target
	tree, err := syntax.ParsePython(source.Text)
	c.checkParsed(eval.Program{Source: source, Tree: tree, Options: options}, "", err)
}

// eachCall splits a program into one for each of its calls, so that a failure in one does not hide the others.
func (p program) eachCall() (calls []program) {
	if p.Options.Target != "" || p.Tree.Chain != nil {
		return []program{p}
	}
	for _, source := range p.Options.Calls {
		one := p
		one.Options.Calls, one.call = []*diag.Source{source}, graph.Place{Source: source, Span: diag.Span{End: len(source.Text)}}
		calls = append(calls, one)
	}
	for i := 0; i < len(p.Tree.Calls) && len(p.Options.Calls) == 0; i++ {
		one, tree := p, *p.Tree
		tree.Calls = tree.Calls[i : i+1]
		one.Tree, one.call = &tree, graph.Place{Source: p.Source, Span: tree.Calls[0].Where()}
		calls = append(calls, one)
	}
	if calls == nil {
		return []program{p}
	}
	return calls
}

// spot identifies a place in any run, whichever path led to its file.
type spot struct {
	file   string
	offset int
}

func realPath(name string) string {
	absolute, _ := filepath.Abs(name)
	resolved, _ := filepath.EvalSymlinks(absolute)
	return cmp.Or(resolved, absolute)
}

// coverage is what the runs of one file did about its assertions.
type coverage struct {
	source    *diag.Source
	target    int         // the index of its last
	unreached []diag.Span // in order
	// cutShort is set if a run did not see all that the file does, so that it may yet reach them.
	cutShort bool
	// isLibrary is set if the file has no call, and makes no step by itself. Calls in other files may use it.
	isLibrary, makesNoTensor bool
}

func (c *Checker) noteReached(cover *coverage, g *graph.Graph, verdicts []Verdict) {
	reached := map[int]bool{}
	for _, verdict := range verdicts {
		if at := verdict.At; at.Source == g.Source {
			reached[at.Span.Start] = true
		} else if verdict.Rule != graph.PythonAssert && at.Source.IsFile() {
			c.imported[spot{realPath(at.File), at.Span.Start}] = true
		}
	}
	cover.unreached = slices.DeleteFunc(cover.unreached, func(span diag.Span) bool { return reached[span.Start] })
	cover.cutShort = cover.cutShort || g.Failure != nil || g.Named.GenericOnly() || len(verdicts) > maxAssertions
}

// Finish reports the assertions that no run has reached. It comes last, since a call in one file may reach those of another.
func (c *Checker) Finish() {
	for _, cover := range c.uncovered {
		file, target := realPath(cover.source.Name), &c.Targets[cover.target]
		left := slices.DeleteFunc(slices.Clone(cover.unreached), func(span diag.Span) bool { return c.imported[spot{file, span.Start}] })
		if cover.isLibrary && (cover.makesNoTensor || len(left) < len(cover.unreached)) {
			target.Findings = slices.DeleteFunc(target.Findings, func(f Finding) bool { return f.Error })
			target.Uncounted = true
		} else if cover.cutShort && !cover.isLibrary {
			continue
		}
		for _, span := range left {
			err := diag.Errorf(diag.Unsupported, "no call reaches this assertion, so it is never tested").
				WithHint(`add a comment that runs this code, as in "# tlayout: call f(torch.empty(2, 3))"`)
			target.Findings = append(target.Findings, ErrorFinding(cover.source, err.At(span)))
		}
	}
	c.uncovered = nil
	c.handOver()
}

// callText names a run after its call.
func (p *program) callText() string {
	return diag.Clip(strings.Join(strings.Fields(p.call.Source.Slice(p.call.Span)), " "))
}
