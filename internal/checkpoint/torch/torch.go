// Package torch lists the tensors in a file that torch.save, torch.jit.save or torch.export.save wrote.
package torch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/archive"
	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
)

// ReadZip reads the form that torch.save writes since 1.6: data.pkl and a member for each storage.
func ReadZip(file *listing.File, a *archive.Archive) error {
	file.Format = "torch"
	storages, err := readPickle(file, a, "data", (*walker).visit)
	if err != nil {
		return err
	}
	// Storages that no tensor uses count as waste.
	folder := a.Root() + "data/"
	for _, member := range a.Members {
		if key, ok := strings.CutPrefix(member.Name, folder); ok && storages[key] == nil && member.UncompressedSize64 > 0 {
			if _, err := a.Locate(member); err != nil {
				return err
			}
			file.AddStorage(int64(member.UncompressedSize64))
		}
	}
	return nil
}

// ReadScript reads a TorchScript archive. It is torch.save's zip of the module, with a second pickle for the
// tensors that tracing or freezing put in its code. Those get the names that the code has for them.
func ReadScript(file *listing.File, a *archive.Archive) error {
	if err := ReadZip(file, a); err != nil {
		return err
	}
	file.Format = "torchscript"
	_, err := readPickle(file, a, "constants", func(w *walker, constants pickle.Value) {
		for i := range constants.Len() {
			w.child(step{prefix: "CONSTANTS.c", position: i}, constants.At(i))
		}
	})
	return err
}

// readPickle lists the tensors in NAME.pkl, and checks their storages, which are in the folder NAME.
func readPickle(file *listing.File, a *archive.Archive, name string, visit func(*walker, pickle.Value)) (map[string]*storage, error) {
	path := a.Root() + name
	if a.ByName[path+".pkl"] == nil {
		return nil, fmt.Errorf("corrupt: %s.pkl is missing from the archive", name)
	}
	content, err := a.Content(a.ByName[path+".pkl"])
	if err != nil {
		return nil, err
	}
	value, err := pickle.NewDecoder(content, a.Budget).Decode()
	if err != nil {
		return nil, err
	}
	w := newWalker(file, a.Budget)
	if visit(w, value); w.err != nil {
		return nil, w.err
	}
	for _, s := range w.inOrder {
		member := a.ByName[path+"/"+s.key]
		if member == nil {
			return nil, fmt.Errorf("corrupt: the data of storage %.40q is missing from the archive", s.key)
		}
		if _, err := a.Locate(member); err != nil {
			return nil, err
		}
		if want := file.Storages[s.index]; member.UncompressedSize64 != uint64(want) {
			return nil, fmt.Errorf("corrupt: storage %.40q should have %d bytes, but has %d", s.key, want, member.UncompressedSize64)
		}
	}
	return w.storages, nil
}

// IsLegacy looks for the pickle of PyTorch's magic number, in binary or in decimal.
func IsLegacy(head []byte) bool {
	const binaryMagic, afterFrameHeader = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19", 11
	start := head[:min(len(head), afterFrameHeader+len(binaryMagic))]
	return bytes.Contains(start, []byte(binaryMagic)) || bytes.HasPrefix(head, []byte("L119547037146038801333356L"))
}

// ReadLegacy reads five pickles and then each storage, as its length and its data.
func ReadLegacy(file *listing.File, r *io.SectionReader) error {
	file.Format = "torch-legacy"
	var magic, version, system, value, keys pickle.Value
	budget := new(listing.Budget)
	d := pickle.NewDecoder(r, budget)
	for _, part := range []*pickle.Value{&magic, &version, &system, &value, &keys} {
		var err error
		if *part, err = d.Decode(); err != nil {
			return err
		}
	}
	if number, _ := version.Int(); number != 1001 {
		return errors.New("corrupt: its version is not 1001, the only one that torch.save has written")
	}
	w := newWalker(file, budget)
	if w.visit(value); w.err != nil {
		return w.err
	}
	if w.metUntyped {
		file.Note("torch.load fails on this file, because the legacy format cannot load untyped storages, which dtypes such as " +
			"float8 and uint16 use; save it without _use_new_zipfile_serialization=False")
	}
	return verifyLegacyData(file, r, d.Offset(), keys, w.storages)
}

// verifyLegacyData removes each storage that it finds from pending.
func verifyLegacyData(file *listing.File, r *io.SectionReader, offset int64, keys pickle.Value, pending map[string]*storage) error {
	const lengthBytes = 8
	for i := range keys.Len() {
		key := label(keys.At(i))
		s := pending[key]
		if s == nil {
			return fmt.Errorf("corrupt: storage %.40q is listed twice or belongs to no tensor", key)
		}
		delete(pending, s.key)
		size := file.Storages[s.index]
		end := listing.Sum(offset+lengthBytes, size)
		if end > r.Size() {
			return listing.CutOff("a storage's data", end, r.Size())
		}
		length, err := listing.ReadAt(r, offset, lengthBytes)
		if err != nil {
			return err
		}
		if found := binary.LittleEndian.Uint64(length); found != uint64(size/s.itemSize) {
			return fmt.Errorf("corrupt: storage %.40q should have %d elements, but has %d", s.key, size/s.itemSize, found)
		}
		offset = end
	}
	if len(pending) > 0 {
		return fmt.Errorf("corrupt: the data of %d of its storages is missing", len(pending))
	}
	file.NoteTrailing(offset)
	return nil
}
