package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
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
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}

// unreadable makes an input that could not be read a report's failure, so that --json reports it too.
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

// isProgramFile spares users --file where the argument can be nothing else.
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
