// Package eval builds the graph of a chain or of Python: it gives the interpreter its tensors, modules and bindings,
// and turns what the program does with them into steps.
package eval

import (
	"slices"
	"sync"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// Options are what a chain or program is run with.
type Options struct {
	// Framework is that of sources and bound tensors. If it is empty, Python that names one decides, else PyTorch.
	Framework ops.Framework
	Lets      []syntax.Let
	// Calls are expressions to evaluate, in order, once the file has run. They replace its "# tlayout: call" comments.
	Calls []*diag.Source
	// Target is a class, method or function of the file, such as Block.attend, to call with the bindings.
	Target string
	// AtEnd holds rules to assert of the result, after any calls.
	AtEnd []Rules
	// Read returns the Python file at a path, for an import. If it is nil, no file of the user's is imported.
	Read func(path string) (*diag.Source, error)
	// Load finds a tensor in a checkpoint file, for a source such as model.pt:fc.weight. The name may be empty.
	// It returns a new tensor on each call, made with ops.Allocate.
	Load func(path, name string) (*ops.Tensor, error)
	// LoadAll is Load for all of a file's tensors, of which some may share a storage.
	LoadAll func(path string) ([]Stored, error)
}

// Rules are assertions with the text that they were read from.
type Rules struct {
	Source *diag.Source
	Rules  []syntax.Rule
}

// Program is a parsed chain or piece of Python, with what it is run with.
type Program struct {
	Source  *diag.Source
	Tree    *syntax.Program
	Options Options
	repairs bool
	files   map[string]*userFile // those imported so far, by path; all runs share them
}

// Explain parses and runs one chain or program. Errors in it come back as the graph's Failure.
func Explain(source *diag.Source, options Options) *graph.Graph {
	tree, err := syntax.Parse(source.Text)
	p := releasedPrograms.Get().(*Program)
	p.Source, p.Tree, p.Options = source, tree, options
	if err == nil {
		return graph.Run(p)
	}
	// The steps of a chain before a syntax error are run, so that they can be shown.
	m := p.newMachine(new(dim.Env))
	if tree.Chain != nil && err.Kind != diag.Limit {
		m.run()
	}
	m.Abandon(err)
	return m.Graph
}

var releasedPrograms = sync.Pool{New: func() any { return new(Program) }}

// Release gives up a graph from Explain, and its tree, so that the next can reuse their memory.
func Release(g *graph.Graph) {
	if p, ok := g.Program.(*Program); ok {
		p.Tree.Release()
		*p = Program{}
		releasedPrograms.Put(p)
	}
	g.Release()
}

// Unrun returns the graph of an input that failed before it could run.
func Unrun(source *diag.Source, options Options, failure *graph.Failure) *graph.Graph {
	g := (&Program{Source: source, Tree: &syntax.Program{}, Options: options}).newMachine(new(dim.Env)).Graph
	g.Failure = failure
	return g
}

// Build implements graph.Program.
func (p *Program) Build(env *dim.Env) *graph.Graph {
	m := p.newMachine(env)
	m.run()
	// A program that is long, or handles large values, takes time even if it has few steps.
	const textPerStep, workPerEffort = 50, 4 * workPerStep
	m.Program, m.Effort = p, max(len(m.Steps), len(p.Source.Text)/textPerStep, m.Work()/workPerEffort)
	return m.finish()
}

// Ranges implements graph.Program.
func (p *Program) Ranges() map[string]dim.Range {
	ranges := map[string]dim.Range{}
	for _, let := range p.Options.Lets {
		delete(ranges, let.Name) // the last binding of a name counts
		if let.Range != nil {
			ranges[let.Name] = dim.Range(*let.Range)
		}
	}
	return ranges
}

// IsPython implements graph.Program.
func (p *Program) IsPython() bool {
	return p.Tree.Chain == nil && (p.Tree.Statements != nil || p.Tree.Calls != nil || p.Options.Calls != nil)
}

// At implements graph.Program.
func (p *Program) At(sizes dim.Assignment) graph.Program {
	bound := *p
	bound.Options.Lets = slices.Clip(p.Options.Lets)
	for _, size := range sizes {
		bound.Options.Lets = append(bound.Options.Lets, syntax.Let{Source: p.Source, Name: size.Name, Value: &syntax.Int{Value: size.Value}})
	}
	return &bound
}

// Repairing implements graph.Program.
func (p *Program) Repairing() graph.Program {
	repairing := *p
	repairing.repairs = true
	return &repairing
}

// Edited implements graph.Program. Text that no longer parses gives a program without statements, which has no result.
func (p *Program) Edited(edit func(*diag.Source) *diag.Source) graph.Program {
	edited := &Program{Source: edit(p.Source), Tree: p.Tree, Options: p.Options, repairs: p.repairs}
	if edited.Source != p.Source {
		var err *diag.Error
		if edited.Tree, err = syntax.ParsePython(edited.Source.Text); err != nil {
			edited.Tree = &syntax.Program{}
		}
	}
	if read := p.Options.Read; read != nil {
		edited.Options.Read = func(path string) (*diag.Source, error) {
			source, err := read(path)
			if err != nil {
				return nil, err
			}
			return edit(source), nil
		}
	}
	return edited
}
