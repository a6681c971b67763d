// Package checkpoint lists the tensors in checkpoint files and finds what is wrong with their
// layouts. It reads metadata only and runs nothing from a file. This package detects the format
// and analyzes the tensors; each format has its reader in a package below.
package checkpoint

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/tlayout/tlayout/internal/checkpoint/archive"
	"github.com/tlayout/tlayout/internal/checkpoint/distributed"
	"github.com/tlayout/tlayout/internal/checkpoint/gguf"
	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/checkpoint/numpy"
	"github.com/tlayout/tlayout/internal/checkpoint/safetensors"
	"github.com/tlayout/tlayout/internal/checkpoint/sharded"
	"github.com/tlayout/tlayout/internal/checkpoint/torch"
)

// The result of [Read], under the names that callers use.
type (
	File   = listing.File
	Tensor = listing.Tensor
)

// Unnamed stands in text for the empty name of a file that is one tensor.
const Unnamed = "(unnamed)"

// Read lists the tensors in a file, whose format is told by its content. Errors do not name the
// path. Where only some shards of an index are unreadable, it returns the rest with the error.
func Read(path string) (*File, error) { return read(path, func(string) {}) }

// read calls beforeOpen with the path of each file that it is about to read.
func read(path string, beforeOpen func(path string)) (*File, error) {
	beforeOpen(path)
	file, err := withFile(path, func(head []byte, r *io.SectionReader) (*File, error) {
		openShard := func(name string, use func(head []byte, r *io.SectionReader) (*File, error)) (*File, error) {
			name = filepath.Join(filepath.Dir(path), name)
			beforeOpen(name)
			return withFile(name, use)
		}
		switch {
		case sharded.Is(head, r):
			return sharded.Read(r, func(name string) (*File, error) { return openShard(name, decode) })
		case distributed.Is(head):
			return distributed.Read(r, openShard)
		}
		return decode(head, r)
	})
	if file != nil {
		file.Path = path
	}
	return file, err
}

// headBytes reaches a tar file's signature, the furthest of any format.
const headBytes = 512

// withFile opens a regular file, and passes it to use with its first bytes.
func withFile[T any](path string, use func(head []byte, r *io.SectionReader) (T, error)) (none T, err error) {
	// Opening a pipe would wait for a writer, so look first.
	info, err := os.Stat(path)
	if err != nil {
		return none, listing.WithoutPath(err)
	}
	if !info.Mode().IsRegular() && !info.IsDir() {
		return none, errors.New("not a regular file; save the checkpoint to a file first")
	}
	f, err := os.Open(path)
	if err != nil {
		return none, listing.WithoutPath(err)
	}
	defer f.Close()
	if info.IsDir() {
		return none, errors.New("a folder, not a file")
	}
	r := io.NewSectionReader(f, 0, info.Size())
	head, err := listing.ReadAt(r, 0, min(r.Size(), headBytes))
	if err != nil {
		return none, err
	}
	return use(head, r)
}

// decode lists the tensors of a file that starts with head, in any format that is one file.
func decode(head []byte, r *io.SectionReader) (*File, error) {
	file := &File{Bytes: r.Size()}
	var err error
	switch {
	case safetensors.Is(head):
		err = safetensors.Read(file, r)
	case numpy.IsNPY(head):
		err = numpy.ReadNPY(file, r)
	case archive.Is(head):
		err = decodeZip(file, r)
	case gguf.Is(head):
		err = gguf.Read(file, r)
	case torch.IsLegacy(head):
		err = torch.ReadLegacy(file, r)
	default:
		err = describeUnsupported(head)
	}
	if err != nil {
		return nil, err
	}
	return file, nil
}

func decodeZip(file *File, r *io.SectionReader) error {
	a, err := archive.Open(r, new(listing.Budget))
	if err != nil {
		return err
	}
	root := a.Root()
	unread := func(description string) error {
		return &listing.UnsupportedError{Description: description, HasWeights: true}
	}
	switch {
	case a.IsJoined():
		return unread("several zip archives joined, or a damaged one; a .distcp file can be read only with the .metadata file that was saved beside it")
	case a.ByName[root+"constants.pkl"] != nil:
		return torch.ReadScript(file, a)
	case a.ByName[root+"data.pkl"] != nil:
		return torch.ReadZip(file, a)
	case torch.IsExport(a):
		return torch.ReadExport(file, a)
	case a.ByName[root+".data/extern_modules"] != nil:
		return unread("a torch.package archive, which tlayout does not read")
	case a.ByName["model.weights.h5"] != nil:
		return unread("a Keras archive, which tlayout does not read")
	case numpy.IsNPZ(a):
		return numpy.ReadNPZ(file, a)
	}
	return &listing.UnsupportedError{Description: "not a checkpoint: this zip archive was not written by PyTorch or NumPy"}
}

func describeUnsupported(head []byte) error {
	const shortest, safetensorsHeaderAt, tarSignatureAt = 10, 8, 257
	starts := func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) }
	text := bytes.ToLower(bytes.TrimSpace(head))
	e := &listing.UnsupportedError{}
	switch {
	case len(head) == 0:
		e.Description = "the file is empty"
	case starts("version https://git-lfs"):
		e.Description = "a Git LFS pointer, not the data; fetch that with `git lfs pull`"
	case starts("/annex/objects/"):
		e.Description = "a git-annex pointer, not the data; fetch that with `git annex get`"
	case starts("\x89HDF\r\n"):
		e.Description = "an HDF5 file, which tlayout does not read"
	case bytes.HasPrefix(head[min(len(head), tarSignatureAt):], []byte("ustar")):
		e.Description = "a tar archive or an old tar checkpoint, which tlayout does not read; unpack it, or load it and save it again"
		e.HasWeights = starts("sys_info\x00")
	case starts("\x1f\x8b"), starts("BZh"), starts("\xfd7zXZ\x00"), starts("\x28\xb5\x2f\xfd"):
		e.Description = "a compressed file (gzip, bzip2, xz or zstd); decompress it first"
	case bytes.HasPrefix(text, []byte("<!doctype html")), bytes.HasPrefix(text, []byte("<html")):
		e.Description = "an HTML page, not a checkpoint; the download probably failed"
	case len(head) > 1 && head[0] == 0x80 && head[1] >= 2 && head[1] <= 5:
		e.Description = "a plain pickle, not a file from torch.save; or one that is cut off in its first bytes"
	case bytes.HasPrefix(text, []byte("{")):
		e.Description = `not a checkpoint: a JSON file is read only as an index of shards, and this one has no "weight_map" in its first MiB`
	case len(head) < shortest:
		e.Description = "too short to be a checkpoint; it may be cut off"
	case bytes.HasPrefix(head[safetensorsHeaderAt:], []byte("{")):
		e.Description = "corrupt: it looks like safetensors, but declares a header far longer than the limit"
	default:
		e.Description = "not a checkpoint: it is not a PyTorch, safetensors, GGUF or NumPy file, or an index of shards"
	}
	return e
}
