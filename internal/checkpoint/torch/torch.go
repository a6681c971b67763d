// Package torch lists the tensors in a file that torch.save wrote, in its zip form or its legacy form.
package torch

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/archive"
	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
)

// ReadZip reads the form that torch.save writes since 1.6: data.pkl and a member for each storage,
// all in the folder root.
func ReadZip(file *listing.File, a *archive.Archive, root string) error {
	file.Format = "torch"
	content, err := openPickle(a, a.ByName[root+"data.pkl"])
	if err != nil {
		return err
	}
	value, err := pickle.NewDecoder(content).Decode()
	if err != nil {
		return err
	}
	storages, err := walk(file, value)
	if err != nil {
		return err
	}
	for _, s := range slices.SortedFunc(maps.Values(storages), func(a, b *storage) int { return a.index - b.index }) {
		member := a.ByName[root+"data/"+s.key]
		if member == nil {
			return fmt.Errorf("corrupt: the data of storage %.40q is missing from the archive", s.key)
		}
		if _, err := a.Locate(member); err != nil {
			return err
		}
		if want := file.Storages[s.index]; member.UncompressedSize64 != uint64(want) {
			return fmt.Errorf("corrupt: storage %.40q should have %d bytes, but has %d", s.key, want, member.UncompressedSize64)
		}
	}
	// Storages that no tensor uses count as waste.
	for _, member := range a.Members {
		if key, ok := strings.CutPrefix(member.Name, root+"data/"); ok && storages[key] == nil && member.UncompressedSize64 > 0 {
			if _, err := a.Locate(member); err != nil {
				return err
			}
			file.AddStorage(int64(member.UncompressedSize64))
		}
	}
	return nil
}

// openPickle returns the content of data.pkl. Its checksum catches damage that would leave a valid
// pickle with other numbers in it.
func openPickle(a *archive.Archive, member *zip.File) (*io.SectionReader, error) {
	compressed, large := member.Method != zip.Store, member.UncompressedSize64 > listing.MaxHeaderBytes
	if compressed && large {
		return nil, fmt.Errorf("data.pkl decompresses to more than the limit of %d bytes", listing.MaxHeaderBytes)
	}
	content, err := a.Locate(member)
	if err != nil || large { // a large one is mostly array data, which is never read
		return content, err
	}
	// PyTorch can be told to write 0 for every checksum, which package zip accepts only without this flag.
	const hasDataDescriptor = 8
	member.Flags &^= hasDataDescriptor
	r, err := member.Open()
	if err == nil && compressed {
		data := make([]byte, member.UncompressedSize64)
		_, err = io.ReadFull(r, data)
		content = io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	}
	if err == nil {
		_, err = io.Copy(io.Discard, r) // the checksum is compared at the end
	}
	if errors.Is(err, zip.ErrChecksum) {
		return nil, errors.New("corrupt: data.pkl does not match its checksum")
	} else if err != nil {
		return nil, fmt.Errorf("corrupt: data.pkl: %w", listing.WithoutPath(err))
	}
	return content, nil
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
	d := pickle.NewDecoder(r)
	for _, part := range []*pickle.Value{&magic, &version, &system, &value, &keys} {
		var err error
		if *part, err = d.Decode(); err != nil {
			return err
		}
	}
	if version != pickle.Int(1001) {
		return errors.New("corrupt: its version is not 1001, the only one that torch.save has written")
	}
	storages, err := walk(file, value)
	if err != nil {
		return err
	}
	return verifyLegacyData(file, r, d.Offset(), pickle.Items(keys), storages)
}

// verifyLegacyData removes each storage that it finds from pending.
func verifyLegacyData(file *listing.File, r *io.SectionReader, offset int64, keys []pickle.Value, pending map[string]*storage) error {
	const lengthBytes = 8
	for _, key := range keys {
		s := pending[label(key)]
		if s == nil {
			return fmt.Errorf("corrupt: storage %.40q is listed twice or belongs to no tensor", label(key))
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
