package cli

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/analysis/pasted"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// engineFlags are the flags that say how to run a chain or program. They mean the same in every command.
type engineFlags struct {
	cmd         *cobra.Command
	framework   *choice
	lets, calls []string
	rules       []string // for a command that has --assert and shows one graph
}

func addEngineFlags(cmd *cobra.Command) *engineFlags {
	f := &engineFlags{cmd: cmd}
	f.framework = addChoice(cmd, "framework", "", "whose rules apply (default torch)", string(ops.Torch), string(ops.NumPy))
	cmd.Flags().StringArrayVar(&f.lets, "let", nil, "bind `NAME=VALUE`, as in B=8 or x=3x4 (repeatable)")
	cmd.Flags().StringArrayVar(&f.calls, "call", nil, "evaluate `EXPR` once the Python file has run (repeatable)")
	return f
}

// options returns what the flags ask for. A binding that does not parse comes back as a failure placed in its text.
func (f *engineFlags) options() (eval.Options, *graph.Failure) {
	stored := new(storedFiles)
	options := eval.Options{Framework: ops.Framework(f.framework.value), Load: stored.load, LoadAll: stored.loadAll, Read: (&importedFiles{cmd: f.cmd}).read}
	for _, text := range f.calls {
		options.Calls = append(options.Calls, flagSource(diag.Call, text))
	}
	for _, text := range f.rules {
		source := flagSource(diag.Assertion, text)
		rules, err := check.ReadRules(source)
		if err != nil {
			return options, graph.FailureAt(source, err)
		}
		options.AtEnd = append(options.AtEnd, rules)
	}
	return withLets(options, f.lets)
}

func withLets(options eval.Options, lets []string) (eval.Options, *graph.Failure) {
	options.Lets = slices.Clip(options.Lets)
	for _, text := range lets {
		source := flagSource(diag.Binding, text)
		let, err := syntax.ParseLet(source)
		if err != nil {
			return options, graph.FailureAt(source, err)
		}
		options.Lets = append(options.Lets, let)
	}
	return options, nil
}

// evaluate runs a command's one input, which is in the file if one is named, and else in the arguments.
func (f *engineFlags) evaluate(file string, args []string) (*graph.Graph, eval.Options) {
	options, failure := f.options()
	var in input
	var err error
	if file != "" {
		in, err = readInput(f.cmd, file)
	} else {
		in, err = inputOf(f.cmd, options.Lets, args...)
	}
	if err != nil {
		in.Source, failure = &diag.Source{}, unreadable(err)
	}
	if failure != nil {
		return eval.Unrun(in.Source, options, failure), options
	}
	return in.run(options), options
}

func (in input) run(options eval.Options) *graph.Graph {
	options.Target = in.target
	if !isPythonFile(in.Name) {
		return runText(in.Source, options)
	}
	tree, err := syntax.ParsePython(in.Text)
	if err != nil {
		return eval.Unrun(in.Source, options, graph.FailureAt(in.Source, err))
	}
	defer relaxCollector()()
	return graph.Run(&eval.Program{Source: in.Source, Tree: tree, Options: options})
}

// runText runs what was typed or pasted, which may be a chain, Python, or a console session.
func runText(source *diag.Source, options eval.Options) *graph.Graph {
	for _, t := range pasted.Tensors(source.Text) {
		let, err := syntax.ParseLet(&diag.Source{Name: "the printed layout", IsFlag: true, Text: t.Name + "=" + t.Source})
		if err != nil {
			continue
		}
		if options.Lets = append([]syntax.Let{let}, options.Lets...); t.NumPy {
			options.Framework = cmp.Or(options.Framework, ops.NumPy)
		}
	}
	g := eval.Explain(source, options)
	switch {
	case g.Failure == nil || g.Rejected():
	case hasExtension(source.Name, ".tl"):
		g.Failure.Hint = diag.Hint{Advice: "a .tl file holds many chains, so run: " + diag.Hint{}.Command([]string{"tlayout", "check", source.Name}, flagNames)}
	case pasted.IsProse(source.Text):
		g.Failure = graph.FailureAt(source, diag.Errorf(diag.Syntax, "tlayout reads shapes, code and error messages, but not sentences").
			WithHint(`write the shape and the ops, as in "8x16x32 | permute 2 0 1 | reshape -1", or with a layout, as in "3x4 strides=(1, 3) | reshape 12". For NumPy, add --framework numpy and write byte_strides=. For a kernel's index formula, add --kernel triton or --kernel cuda`))
	}
	return g
}

// importedFiles reads the Python files that a program imports. Each is read once, so that the places of all runs match.
type importedFiles struct {
	cmd     *cobra.Command
	sources sync.Map // by path
}

func (files *importedFiles) read(path string) (*diag.Source, error) {
	known, found := files.sources.Load(path)
	if !found {
		if info, err := os.Stat(path); err != nil {
			return nil, cannotRead(path, err)
		} else if !info.Mode().IsRegular() { // reading a pipe might never end
			return nil, cannotRead(path, errors.New("it is not a regular file"))
		}
		source, err := readSource(files.cmd, path)
		if err != nil {
			return nil, err
		}
		known, _ = files.sources.LoadOrStore(path, source)
	}
	return known.(*diag.Source), nil
}
