package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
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
func (f *engineFlags) options() (eval.Options, *eval.Failure) {
	options := eval.Options{Framework: ops.Framework(f.framework.value), Load: new(storedFiles).load}
	for _, text := range f.lets {
		source := &diag.Source{Name: "--let", Text: syntax.UnifyLineBreaks(text)}
		let, err := syntax.ParseLet(source)
		if err != nil {
			return options, eval.FailureAt(source, err)
		}
		options.Lets = append(options.Lets, let)
	}
	return options, nil
}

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
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}

// unreadable makes an input that could not be read a report's failure, so that --json reports it too.
func unreadable(err error) *eval.Failure {
	return eval.FailureAt(&diag.Source{}, diag.Errorf(diag.Unsupported, "%v", err))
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

// statusOf returns the exit status that a report calls for.
func statusOf(report *eval.Report) status {
	switch {
	case report.Failure == nil:
		return fine
	case report.Rejected():
		return answerNo
	}
	return noAnswer
}
