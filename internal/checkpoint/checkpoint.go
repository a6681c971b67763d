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
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/archive"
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
		if !sharded.Is(head, r) {
			return decode(head, r)
		}
		return sharded.Read(r, func(shard string) (*File, error) {
			shard = filepath.Join(filepath.Dir(path), shard)
			beforeOpen(shard)
			return withFile(shard, decode)
		})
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
		return none, errors.New("not a regular file; the readers need to seek")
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

// decode lists the tensors of a file that starts with head, in any format but a sharded one.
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
	a, err := archive.Open(r)
	if err != nil {
		return err
	}
	root := "" // the folder that PyTorch puts all members in
	if len(a.Members) > 0 {
		first := a.Members[0].Name
		root = first[:strings.IndexByte(first, '/')+1]
	}
	unread := func(description string) error {
		return &listing.UnsupportedError{Description: description, HasWeights: true}
	}
	switch {
	case a.IsJoined():
		return unread("corrupt, or several zip archives joined, as in a .distcp file of torch.distributed.checkpoint, which is not read")
	case a.ByName[root+"constants.pkl"] != nil:
		return unread("a TorchScript archive, which is not read; save torch.jit.load(path).state_dict() instead")
	case a.ByName[root+"data.pkl"] != nil:
		return torch.ReadZip(file, a, root)
	case a.ByName[root+"archive_format"] != nil, a.ByName[root+"serialized_exported_program.json"] != nil:
		return unread("a torch.export archive, which is not read; save torch.export.load(path).state_dict instead")
	case a.ByName[root+".data/extern_modules"] != nil:
		return unread("a torch.package archive, which is not read")
	case a.ByName["model.weights.h5"] != nil:
		return unread("a Keras archive, which is not read")
	case numpy.IsNPZ(a):
		return numpy.ReadNPZ(file, a)
	}
	return &listing.UnsupportedError{Description: "a zip archive with neither a data.pkl nor .npy members, so not a checkpoint"}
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
	case starts("GGUF"):
		e.Description, e.HasWeights = "a GGUF file, which is not read", true
	case starts("\x89HDF\r\n"):
		e.Description = "an HDF5 file, which is not read"
	case bytes.HasPrefix(head[min(len(head), tarSignatureAt):], []byte("ustar")):
		e.Description = "a tar archive or an old tar checkpoint, which is not read; unpack it, or load it and save it again"
		e.HasWeights = starts("sys_info\x00")
	case starts("\x1f\x8b"), starts("BZh"), starts("\xfd7zXZ\x00"), starts("\x28\xb5\x2f\xfd"):
		e.Description = "a compressed file (gzip, bzip2, xz or zstd); decompress it first"
	case bytes.HasPrefix(text, []byte("<!doctype html")), bytes.HasPrefix(text, []byte("<html")):
		e.Description = "an HTML page, as a failed download leaves"
	case len(head) > 1 && head[0] == 0x80 && head[1] >= 2 && head[1] <= 5:
		e.Description = "a plain pickle without the header that torch.save writes, or one cut off within it"
	case bytes.HasPrefix(text, []byte("{")):
		e.Description = `JSON with no "weight_map" in its first MiB, so not the index of a sharded checkpoint`
	case len(head) < shortest:
		e.Description = "too short to be a checkpoint; it may be cut off"
	case bytes.HasPrefix(head[safetensorsHeaderAt:], []byte("{")):
		e.Description = "corrupt: it looks like safetensors, but declares a header far longer than the limit"
	default:
		e.Description = "not a checkpoint: its content is none of torch.save, safetensors, index.json, .npy and .npz"
	}
	return e
}
