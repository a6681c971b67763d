package checkpoint

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
)

// readTorchZip reads the form that torch.save writes since 1.6: data.pkl, and a member for each storage.
func readTorchZip(file *File, a *archive, root string) error {
	file.Format = TorchZip
	value, err := a.unpickle(a.byName[root+"data.pkl"])
	if err != nil {
		return err
	}
	w := newWalker(file)
	if err := w.visit(value); err != nil {
		return err
	}
	for _, s := range w.storages.inOrder {
		member := a.byName[root+"data/"+s.key]
		if member == nil {
			return fmt.Errorf("corrupt: the data of storage %.40q is missing from the archive", s.key)
		}
		if _, err := a.locate(member); err != nil {
			return err
		}
		if want := file.Storages[s.index]; member.UncompressedSize64 != uint64(want) {
			return fmt.Errorf("corrupt: storage %.40q should have %d bytes, but has %d", s.key, want, member.UncompressedSize64)
		}
	}
	return addUnusedStorages(file, a, root, w.storages.byKey)
}

func addUnusedStorages(file *File, a *archive, root string, used map[string]*torchStorage) error {
	for _, member := range a.members {
		key, ok := strings.CutPrefix(member.Name, root+"data/")
		if !ok || used[key] != nil || member.UncompressedSize64 == 0 {
			continue
		}
		if _, err := a.locate(member); err != nil {
			return err
		}
		file.addStorage(int64(member.UncompressedSize64))
	}
	return nil
}

func (a *archive) unpickle(member *zip.File) (pickle.Value, error) {
	content, err := a.pickleIn(member)
	if err != nil {
		return nil, err
	}
	return decodePickle(pickle.NewDecoder(content))
}

// pickleIn returns the content of data.pkl. Its checksum catches damage that would leave a valid
// pickle with other numbers in it.
func (a *archive) pickleIn(member *zip.File) (*io.SectionReader, error) {
	if member.UncompressedSize64 > maxHeaderBytes {
		if member.Method != zip.Store {
			return nil, fmt.Errorf("data.pkl decompresses to more than the limit of %d bytes", maxHeaderBytes)
		}
		return a.locate(member) // it is mostly array data, which is never read
	}
	content, err := a.locate(member)
	if err != nil {
		return nil, err
	}
	if member.Method == zip.Deflate {
		data := make([]byte, member.UncompressedSize64)
		if _, err := io.ReadFull(flate.NewReader(content), data); err != nil {
			return nil, fmt.Errorf("corrupt: data.pkl: %w", err)
		}
		content = io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	}
	if member.CRC32 == 0 { // PyTorch can be told to write no checksums
		return content, nil
	}
	hash := crc32.NewIEEE()
	if _, err := io.Copy(hash, content); err != nil {
		return nil, withoutPath(err)
	}
	if hash.Sum32() != member.CRC32 {
		return nil, errors.New("corrupt: data.pkl does not match its checksum")
	}
	return content, nil
}

func decodePickle(d *pickle.Decoder) (pickle.Value, error) {
	value, err := d.Decode()
	if errors.Is(err, pickle.ErrCutOff) {
		return nil, fmt.Errorf("cut off or corrupt: %w", err)
	}
	return value, err
}

// isTorchLegacy looks for the pickle of PyTorch's magic number, in binary or in decimal.
func isTorchLegacy(head []byte) bool {
	const binaryMagic, afterFrameHeader = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19", 11
	start := head[:min(len(head), afterFrameHeader+len(binaryMagic))]
	return bytes.Contains(start, []byte(binaryMagic)) || bytes.HasPrefix(head, []byte("L119547037146038801333356L"))
}

// readTorchLegacy reads five pickles and then each storage, as its length and its data.
func readTorchLegacy(file *File, r *io.SectionReader) error {
	file.Format = TorchLegacy
	var magic, version, system, value, keys pickle.Value
	d := pickle.NewDecoder(r)
	for _, part := range []*pickle.Value{&magic, &version, &system, &value, &keys} {
		var err error
		if *part, err = decodePickle(d); err != nil {
			return err
		}
	}
	if version != int64(1001) {
		return errors.New("corrupt: its version is not 1001, the only one that torch.save has written")
	}
	w := newWalker(file)
	if err := w.visit(value); err != nil {
		return err
	}
	return verifyLegacyData(file, r, d.Offset(), pickle.Items(keys), w.storages.byKey)
}

// verifyLegacyData removes each storage that it finds from pending.
func verifyLegacyData(file *File, r *io.SectionReader, offset int64, keys []pickle.Value, pending map[string]*torchStorage) error {
	const lengthBytes = 8
	for _, key := range keys {
		s := pending[label(key)]
		if s == nil {
			return fmt.Errorf("corrupt: storage %.40q is listed twice or belongs to no tensor", label(key))
		}
		delete(pending, s.key)
		size := file.Storages[s.index]
		end := sum(offset+lengthBytes, size)
		if end > r.Size() {
			return cutOff("a storage's data", end, r.Size())
		}
		length, err := readAt(r, offset, lengthBytes)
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
	file.noteTrailing(offset)
	return nil
}
