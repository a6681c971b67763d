package checkpoint

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Read lists the tensors in a file, whose format is told by its content. Errors do not name the
// path. Where only some shards of an index are unreadable, it returns the rest with the error.
func Read(path string) (*File, error) { return read(path, func(string) {}) }

// read calls beforeOpen with the path of each file that it is about to read.
func read(path string, beforeOpen func(path string)) (*File, error) {
	beforeOpen(path)
	var file *File
	err := withFile(path, func(r *io.SectionReader) (err error) {
		if isIndex(r) {
			file, err = readSharded(path, r, beforeOpen)
		} else {
			file, err = decode(r)
		}
		return err
	})
	if file != nil {
		file.Path = path
	}
	return file, err
}

// decode lists the tensors of a checkpoint in any format but [Sharded].
func decode(r *io.SectionReader) (*File, error) {
	head, err := readAt(r, 0, min(r.Size(), headBytes))
	if err != nil {
		return nil, err
	}
	file := &File{Bytes: r.Size()}
	switch {
	case isSafetensors(head):
		err = readSafetensors(file, r)
	case bytes.HasPrefix(head, []byte(npyMagic)):
		err = readNPY(file, r)
	case isZip(head):
		err = readZip(file, r)
	case isTorchLegacy(head):
		err = readTorchLegacy(file, r)
	default:
		err = identifyForeign(head)
	}
	if err != nil {
		return nil, err
	}
	return file, nil
}

// headBytes reaches a tar file's signature, the furthest of any format.
const headBytes = 512

func withFile(path string, use func(*io.SectionReader) error) error {
	// Opening a pipe would wait for a writer, so look first.
	info, err := os.Stat(path)
	if err != nil {
		return withoutPath(err)
	}
	if !info.Mode().IsRegular() {
		return irregular(path, info)
	}
	f, err := os.Open(path)
	if err != nil {
		return withoutPath(err)
	}
	defer f.Close()
	return use(io.NewSectionReader(f, 0, info.Size()))
}

func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

// readAt allocates only for bytes that the file has.
func readAt(r *io.SectionReader, offset, length int64) ([]byte, error) {
	if length > r.Size()-offset {
		return nil, cutOff("the header", sum(offset, length), r.Size())
	}
	data := make([]byte, length)
	_, err := io.ReadFull(io.NewSectionReader(r, offset, length), data)
	return data, withoutPath(err)
}

func cutOff(what string, end, size int64) error {
	return fmt.Errorf("cut off: %s should end at byte %d, but there are only %d", what, end, size)
}

// noteTrailing reports bytes past the end of the data, which the frameworks ignore.
func (f *File) noteTrailing(end int64) {
	if end < f.Bytes {
		f.Notes = append(f.Notes, fmt.Sprintf("%d bytes after the end of the data were not read", f.Bytes-end))
	}
}

func irregular(path string, info fs.FileInfo) error {
	if !info.IsDir() {
		return errors.New("not a regular file; the readers need to seek")
	}
	if _, err := os.ReadDir(path); err != nil {
		return withoutPath(err)
	}
	return errors.New("a folder, not a file")
}
