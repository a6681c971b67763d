package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"
)

// outputFile collects a report for a file, which keeps its old content until save.
type outputFile struct {
	io.Writer
	save func() error
	old  os.FileInfo // nil if there is no content to lose
}

// addOutputFile adds -o to a command that writes its report on standard output.
func addOutputFile(cmd *cobra.Command) {
	path, run := cmd.Flags().StringP("output", "o", "", "write the report to `FILE`"), cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *path == "" || *path == "-" {
			return run(cmd, args)
		}
		file, err := openOutput(*path)
		if err != nil {
			return fmt.Errorf("cannot write the report: %w", err)
		}
		if file.old != nil && (isProgramFile(*path) || isInput(cmd, args, file.old)) {
			return usageError(cmd, fmt.Errorf("the report would overwrite %s, which is code or an input; choose another name", *path))
		}
		cmd.SetOut(file.Writer)
		outcome := run(cmd, args)
		if report, isKept := file.Writer.(*bytes.Buffer); isKept && report.Len() == 0 && outcome != nil {
			return outcome // An older report is better than none.
		}
		if err := file.save(); err != nil {
			return fmt.Errorf("cannot write the report: %w", err)
		}
		return outcome
	}
}

// isInput reports whether a command was told to read a file.
func isInput(cmd *cobra.Command, args []string, file os.FileInfo) bool {
	for _, name := range [...]string{"file", "batch"} {
		if flag := cmd.Flags().Lookup(name); flag != nil {
			args = append(slices.Clip(args), flag.Value.String())
		}
	}
	return os.SameFile(file, statOf(os.Stdin)) || slices.ContainsFunc(args, func(argument string) bool {
		before, _, _ := strings.Cut(argument, ":") // as in model.pt:weight
		whole, _ := os.Stat(argument)
		start, _ := os.Stat(before)
		return os.SameFile(file, whole) || os.SameFile(file, start)
	})
}

// openOutput fails if the path cannot be written, so that this is known before a long run.
func openOutput(path string) (*outputFile, error) {
	_, before := os.Stat(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	info := statOf(file)
	// Whoever handed us an open file would not see another that took its name.
	if info == nil || !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/") ||
		os.SameFile(info, statOf(os.Stdout)) || os.SameFile(info, statOf(os.Stderr)) {
		return &outputFile{Writer: file, save: file.Close}, nil
	}
	target, err := filepath.EvalSymlinks(path)
	if err = errors.Join(err, file.Close()); err == nil && errors.Is(before, os.ErrNotExist) {
		info, err = nil, os.Remove(target)
	}
	var report bytes.Buffer
	return &outputFile{&report, func() error { return replaceFile(target, report.Bytes()) }, info}, err
}

// statOf describes the file behind a stream, or returns nil.
func statOf(stream io.Reader) (info os.FileInfo) {
	if file, ok := stream.(*os.File); ok {
		info, _ = file.Stat()
	}
	return info
}

// replaceFile renames a temporary file to path, so that a full disk or a crash leaves the old content whole. Where
// only the file itself may change, as in a read-only folder or a container's mount, it writes in place.
func replaceFile(path string, content []byte) error {
	err := maybe.WriteFile(path, content, 0o666)
	if errors.Is(err, os.ErrPermission) || errors.Is(err, syscall.EROFS) || errors.Is(err, syscall.EBUSY) {
		return os.WriteFile(path, content, 0o666)
	}
	return err
}
