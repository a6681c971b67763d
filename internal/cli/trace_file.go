package cli

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2/maybe"
)

// outputFile collects a report for a file, which keeps its old content until save.
type outputFile struct {
	io.Writer
	save func() error
	old  os.FileInfo // nil if there is no content to lose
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
