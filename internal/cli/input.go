package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/syntax"
	"github.com/tlayout/tlayout/internal/syntax/notebook"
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
	source := &diag.Source{}
	if hasExtension(path, notebook.Extension) {
		source, err = notebook.Read(file)
	} else {
		source.Text, err = syntax.ReadText(file)
	}
	if err != nil {
		return nil, cannotRead(path, err)
	}
	if path != "-" {
		source.Name = path
	}
	return source, nil
}

// argumentSource returns a chain or program that was given as an argument.
func argumentSource(text string) *diag.Source {
	return &diag.Source{Text: syntax.UnifyLineBreaks(text)}
}

// input is a chain or program, and the Name if it was given as FILE::Name.
type input struct {
	*diag.Source
	target string
}

// readInput reads PATH or PATH::Name.
func readInput(cmd *cobra.Command, argument string) (input, error) {
	path, target := splitTarget(argument)
	source, err := readSource(cmd, path)
	return input{source, target}, err
}

// splitTarget takes FILE::Name apart. A slice, as in x[::n], and a file that has :: in its name are left whole.
func splitTarget(argument string) (path, target string) {
	at := strings.LastIndex(argument, "::")
	if at < 0 || exists(argument) {
		return argument, ""
	}
	path, target = argument[:at], argument[at+len("::"):]
	isName := target != "" && !strings.ContainsFunc(target, func(r rune) bool {
		return r != '.' && r != '_' && !unicode.In(r, unicode.Letter, unicode.Digit)
	})
	if !isName || path != "-" && !isProgramFile(path) && !exists(path) {
		return argument, ""
	}
	return path, target
}

// inputOf reads the file that a lone argument names, or takes the arguments as the text itself.
func inputOf(cmd *cobra.Command, lets []syntax.Let, args ...string) (input, error) {
	if path, target := splitTarget(args[0]); len(args) == 1 && (target != "" || path == "-" || isProgramFile(path) || isOtherFile(path, lets)) {
		return readInput(cmd, args[0])
	}
	return input{Source: argumentSource(strings.Join(args, " "))}, nil
}

// isProgramFile reports whether an argument can only be a file, so that --file is not needed.
func isProgramFile(argument string) bool {
	return (isPythonFile(argument) || hasExtension(argument, ".tl")) && (exists(argument) || !strings.Contains(argument, " "))
}

func isPythonFile(path string) bool {
	return hasExtension(path, ".py") || hasExtension(path, notebook.Extension)
}

// isOtherFile reports whether an argument names a file or a folder, and would mean nothing as a chain or as an expression.
func isOtherFile(argument string, lets []syntax.Let) bool {
	if !exists(argument) || isBound(argument, lets) {
		return false
	}
	tree, err := syntax.Parse(argument)
	return tree.Chain == nil || err != nil
}

// isBound reports whether an argument such as x or x.T starts with a name that has a binding.
func isBound(argument string, lets []syntax.Let) bool {
	root, _, _ := strings.Cut(argument, ".")
	return slices.ContainsFunc(lets, func(let syntax.Let) bool { return let.Name == root || let.Name == argument })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}
