package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// open opens a file, or standard input for "-".
func open(cmd *cobra.Command, path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(cmd.InOrStdin()), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, cannotRead(path, err)
	}
	return file, nil
}

func cannotRead(path string, err error) error {
	return fmt.Errorf("cannot read %s: %w", path, listing.WithoutPath(err))
}

// unreadable makes an input that could not be read a graph's failure, so that --json reports it too.
func unreadable(err error) *graph.Failure {
	return graph.FailureAt(&diag.Source{}, diag.Errorf(diag.Unsupported, "%v", err))
}

// readSource reads one chain or program from a file, or from standard input for "-".
func readSource(cmd *cobra.Command, path string) (*diag.Source, error) {
	file, err := open(cmd, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := syntax.ReadText(file)
	if err != nil {
		return nil, cannotRead(path, err)
	}
	if path == "-" {
		path = ""
	}
	return &diag.Source{Name: path, Text: text}, nil
}

// argumentSource returns a chain or program that was given as an argument.
func argumentSource(text string) *diag.Source {
	return &diag.Source{Text: syntax.UnifyLineBreaks(text)}
}

// sourceOf reads the file that a lone argument names, or takes the arguments as the text itself.
func sourceOf(cmd *cobra.Command, args ...string) (*diag.Source, error) {
	if len(args) == 1 && (args[0] == "-" || isProgramFile(args[0])) {
		return readSource(cmd, args[0])
	}
	return argumentSource(strings.Join(args, " ")), nil
}

// isProgramFile reports whether an argument can only be a file, so that --file is not needed.
func isProgramFile(argument string) bool {
	if !hasExtension(argument, ".py") && !hasExtension(argument, ".tl") {
		return false
	}
	_, err := os.Stat(argument)
	return err == nil || !strings.Contains(argument, " ")
}

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}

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
