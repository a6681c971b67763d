package checkpoint

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

func isZip(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("PK\x05\x06"))
}

// archive is a zip file whose members are checked against its size as they are used.
type archive struct {
	data    *io.SectionReader
	members []*zip.File
	byName  map[string]*zip.File
}

func readZip(file *File, r *io.SectionReader) error {
	a, err := openArchive(r)
	if err != nil {
		return err
	}
	unread := func(description string) error { return &foreignError{description: description, hasWeights: true} }
	switch root := a.root(); {
	case len(a.members) > 0 && (!a.coversStart() || a.isFollowed()):
		return unread("corrupt, or several zip archives joined, as in a .distcp file of torch.distributed.checkpoint, which is not read")
	case a.byName[root+"constants.pkl"] != nil:
		return unread("a TorchScript archive, which is not read; save torch.jit.load(path).state_dict() instead")
	case a.byName[root+"data.pkl"] != nil:
		return readTorchZip(file, a, root)
	case a.byName[root+"archive_format"] != nil, a.byName[root+"serialized_exported_program.json"] != nil:
		return unread("a torch.export archive, which is not read; save torch.export.load(path).state_dict instead")
	case a.byName[root+".data/extern_modules"] != nil:
		return unread("a torch.package archive, which is not read")
	case a.byName["model.weights.h5"] != nil:
		return unread("a Keras archive, which is not read")
	case len(a.members) == 0, slices.ContainsFunc(a.members, isNPYMember):
		return readNPZ(file, a)
	}
	return &foreignError{description: "a zip archive with neither a data.pkl nor .npy members, so not a checkpoint"}
}

func openArchive(r *io.SectionReader) (*archive, error) {
	// Package zip keeps every entry of the directory, at several times its size.
	const searchForEnd = 128 << 10 // covers the longest comment, and what is read twice
	limited := &limitedReaderAt{source: r, left: maxHeaderBytes + searchForEnd}
	reader, err := zip.NewReader(limited, r.Size())
	if limited.left < 0 {
		return nil, &foreignError{description: fmt.Sprintf("a zip archive whose directory is larger than the limit of %d bytes", maxHeaderBytes)}
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, errors.New("cut off or corrupt: it starts as a zip archive, but the directory at its end is missing or damaged")
	}
	limited.left = tooLarge
	a := &archive{data: r, members: reader.File, byName: make(map[string]*zip.File, len(reader.File))}
	for _, member := range a.members {
		a.byName[member.Name] = member
	}
	return a, nil
}

// limitedReaderAt ends once more than left bytes have been asked of it.
type limitedReaderAt struct {
	source io.ReaderAt
	left   int64
}

func (r *limitedReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= int64(len(p)); r.left < 0 {
		return 0, io.EOF
	}
	return r.source.ReadAt(p, offset)
}

// coversStart reports whether the directory lists the member that the file starts with.
// Of archives that are joined, only one's directory is found.
func (a *archive) coversStart() bool {
	const localHeader, nameLengthAt, extraLengthAt = 30, 26, 28
	header, err := readAt(a.data, 0, localHeader)
	if err != nil {
		return false
	}
	length := func(at int) int64 { return int64(binary.LittleEndian.Uint16(header[at:])) }
	return slices.ContainsFunc(a.members, func(member *zip.File) bool {
		start, err := member.DataOffset()
		return err == nil && start == localHeader+length(nameLengthAt)+length(extraLengthAt)
	})
}

// isFollowed reports whether the file ends in a directory that lies too far past the members to be theirs.
func (a *archive) isFollowed() bool {
	const entryBytes, endRecordBytes, slack = 46, 22, 256 // the slack is for a data descriptor and zip64's records
	last, err := readAt(a.data, a.data.Size()-endRecordBytes, endRecordBytes)
	if err != nil || !bytes.HasPrefix(last, []byte("PK\x05\x06")) {
		return false
	}
	earliest := a.data.Size() - slack
	for _, member := range a.members {
		earliest -= int64(entryBytes + len(member.Name) + len(member.Extra) + len(member.Comment))
	}
	for _, member := range slices.Backward(a.members) {
		// A member that is out of place is reported when it is used.
		stored, err := a.locate(member)
		if err != nil {
			return false
		}
		if _, start, size := stored.Outer(); start+size >= earliest {
			return false
		}
	}
	return true
}

// root returns the folder that PyTorch puts all members in.
func (a *archive) root() string {
	if len(a.members) == 0 {
		return ""
	}
	first := a.members[0].Name
	return first[:strings.IndexByte(first, '/')+1]
}

// locate returns a member's bytes as stored, having checked that they are all there.
func (a *archive) locate(member *zip.File) (*io.SectionReader, error) {
	start, err := member.DataOffset()
	if err != nil || start < 0 {
		return nil, fmt.Errorf("corrupt: member %.200q is not where the zip directory says", member.Name)
	}
	stored := int64(min(member.CompressedSize64, tooLarge))
	if end := sum(start, stored); end > a.data.Size() {
		return nil, cutOff(fmt.Sprintf("member %.200q", member.Name), end, a.data.Size())
	}
	const encrypted, deflateBestRatio = 1, 1032
	size := member.UncompressedSize64
	switch {
	case member.Flags&encrypted != 0:
		return nil, fmt.Errorf("member %.200q is encrypted", member.Name)
	case member.Method != zip.Store && member.Method != zip.Deflate:
		return nil, fmt.Errorf("member %.200q uses zip compression method %d; only stored and deflated members are read",
			member.Name, member.Method)
	case member.Method == zip.Store && size != uint64(stored), size/deflateBestRatio > uint64(stored):
		return nil, fmt.Errorf("corrupt: member %.200q declares %d bytes but stores %d", member.Name, size, stored)
	}
	return io.NewSectionReader(a.data, start, stored), nil
}

// open returns a member's content.
func (a *archive) open(member *zip.File) (io.ReadCloser, error) {
	if _, err := a.locate(member); err != nil {
		return nil, err
	}
	return member.Open()
}
