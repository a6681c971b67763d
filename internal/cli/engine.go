package cli

import (
	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// engineFlags are the flags that say how to run a chain. They mean the same in every command.
type engineFlags struct {
	framework *choice
	lets      []string
}

func addEngineFlags(cmd *cobra.Command) *engineFlags {
	f := &engineFlags{}
	f.framework = addChoice(cmd, "framework", "", "whose rules apply (default torch)", string(ops.Torch), string(ops.NumPy))
	cmd.Flags().StringArrayVar(&f.lets, "let", nil, "bind `NAME=VALUE`, as in B=8 or x=3x4 (repeatable)")
	return f
}

// options returns what the flags ask for. A binding that does not parse comes back as a failure placed in its text.
func (f *engineFlags) options() (eval.Options, *graph.Failure) {
	options := eval.Options{Framework: ops.Framework(f.framework.value), Load: new(storedFiles).load}
	for _, text := range f.lets {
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
func (f *engineFlags) evaluate(cmd *cobra.Command, file string, args []string) (*graph.Graph, eval.Options) {
	options, failure := f.options()
	var source *diag.Source
	var err error
	if file != "" {
		source, err = readSource(cmd, file)
	} else {
		source, err = sourceOf(cmd, args...)
	}
	if err != nil {
		source, failure = &diag.Source{}, unreadable(err)
	}
	if failure != nil {
		return eval.Unrun(source, options, failure), options
	}
	return eval.Explain(source, options), options
}
