// Package archive opens the zip files of PyTorch and np.savez with archive/zip, and adds the checks
// that it lacks: a limit on the directory, and that members are whole, without reading their data.
package archive

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
)

// Is reports whether a file that starts with head is a zip archive.
func Is(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("PK\x05\x06"))
}

// Archive is a zip file whose members are checked against its size as they are used.
type Archive struct {
	Budget  *listing.Budget // of the file that this is, or is inside
	Members []*zip.File
	ByName  map[string]*zip.File // of members with one name, the last

	data     *io.SectionReader
	claimed  int64
	buffer   *bufio.Reader
	inflater io.Reader
}

// Open reads the directory.
func Open(r *io.SectionReader, budget *listing.Budget) (*Archive, error) {
	// Package zip keeps every entry of the directory, at several times its size.
	const searchForEnd = 128 << 10 // covers the longest comment, and what is read twice
	limited := &limitedReaderAt{source: r, left: listing.MaxHeaderBytes + searchForEnd}
	reader, err := zip.NewReader(limited, r.Size())
	if limited.left < 0 {
		return nil, &listing.UnsupportedError{Description: fmt.Sprintf("a zip archive whose directory is larger than the limit of %d bytes", listing.MaxHeaderBytes)}
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, errors.New("cut off or corrupt: it starts as a zip archive, but the directory at its end is missing or damaged")
	}
	limited.left = listing.TooLarge
	a := &Archive{data: r, Budget: budget, Members: reader.File, ByName: make(map[string]*zip.File, len(reader.File))}
	for _, member := range a.Members {
		a.ByName[member.Name] = member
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

// IsJoined reports whether the file seems to be several archives in a row. Package zip finds the
// directory of only one of them, and would silently leave out the others.
func (a *Archive) IsJoined() bool {
	return len(a.Members) > 0 && (!a.listsFirstMember() || a.endsInAnotherDirectory())
}

// listsFirstMember reports whether the directory lists the member that the file starts with.
func (a *Archive) listsFirstMember() bool {
	const localHeader, nameLengthAt, extraLengthAt = 30, 26, 28
	header, err := listing.ReadAt(a.data, 0, localHeader)
	if err != nil {
		return false
	}
	length := func(at int) int64 { return int64(binary.LittleEndian.Uint16(header[at:])) }
	return slices.ContainsFunc(a.Members, func(member *zip.File) bool {
		start, err := member.DataOffset()
		return err == nil && start == localHeader+length(nameLengthAt)+length(extraLengthAt)
	})
}

// endsInAnotherDirectory reports whether the last directory lies too far past the members to be theirs.
func (a *Archive) endsInAnotherDirectory() bool {
	const entryBytes, endRecordBytes, slack = 46, 22, 256 // the slack is for a data descriptor and zip64's records
	last, err := listing.ReadAt(a.data, a.data.Size()-endRecordBytes, endRecordBytes)
	if err != nil || !bytes.HasPrefix(last, []byte("PK\x05\x06")) {
		return false
	}
	earliest := a.data.Size() - slack
	for _, member := range a.Members {
		earliest -= int64(entryBytes + len(member.Name) + len(member.Extra) + len(member.Comment))
	}
	for _, member := range slices.Backward(a.Members) {
		// A member that is out of place is reported when it is used.
		stored, err := a.Locate(member)
		if err != nil {
			return false
		}
		if _, start, size := stored.Outer(); start+size >= earliest {
			return false
		}
	}
	return true
}

// Content returns a member that holds metadata, decompressed. Its checksum catches damage that would leave
// valid metadata with other numbers in it.
func (a *Archive) Content(member *zip.File) (*io.SectionReader, error) {
	name := path.Base(member.Name)
	compressed, large := member.Method != zip.Store, member.UncompressedSize64 > listing.MaxHeaderBytes
	if compressed {
		if err := a.Budget.Load(member.UncompressedSize64); err != nil {
			return nil, fmt.Errorf("cannot decompress %.200s: %w", name, err)
		}
	}
	content, err := a.Locate(member)
	if err != nil || large { // a large pickle is mostly array data, which is never read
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
		return nil, fmt.Errorf("corrupt: %.200s does not match its checksum", name)
	} else if err != nil {
		return nil, fmt.Errorf("corrupt: %.200s: %w", name, listing.WithoutPath(err))
	}
	return content, nil
}

// Claim is like [Archive.Locate] for a member that is read only once. All such members must fit in the file together,
// or a small file could have the same bytes read any number of times.
func (a *Archive) Claim(member *zip.File) (*io.SectionReader, error) {
	stored, err := a.Locate(member)
	if err != nil {
		return nil, err
	}
	if a.claimed += stored.Size(); a.claimed > a.data.Size() {
		return nil, fmt.Errorf("corrupt: member %.200q is used twice or overlaps another", member.Name)
	}
	return stored, nil
}

// Stream claims a member, and returns a reader for the start of its content. That is valid until the next call.
func (a *Archive) Stream(member *zip.File) (io.Reader, error) {
	stored, err := a.Claim(member)
	if err != nil {
		return nil, err
	}
	if a.buffer == nil {
		const usualHeader = 512
		a.buffer, a.inflater = bufio.NewReaderSize(nil, usualHeader), flate.NewReader(nil)
	}
	if a.buffer.Reset(stored); member.Method == zip.Store {
		return a.buffer, nil
	}
	return a.inflater, a.inflater.(flate.Resetter).Reset(a.buffer, nil)
}

// Root returns the folder that PyTorch puts all members in, with its slash.
func (a *Archive) Root() string {
	if len(a.Members) == 0 {
		return ""
	}
	first := a.Members[0].Name
	return first[:strings.IndexByte(first, '/')+1]
}

// Locate returns a member's bytes as stored, having checked that they are all there.
func (a *Archive) Locate(member *zip.File) (*io.SectionReader, error) {
	start, err := member.DataOffset()
	if err != nil || start < 0 {
		return nil, fmt.Errorf("corrupt: member %.200q is not where the zip directory says", member.Name)
	}
	stored := int64(min(member.CompressedSize64, listing.TooLarge))
	if end := listing.Sum(start, stored); end > a.data.Size() {
		return nil, listing.CutOff(fmt.Sprintf("member %.200q", member.Name), end, a.data.Size())
	}
	const encrypted, deflateBestRatio = 1, 1032
	size := member.UncompressedSize64
	switch {
	case member.Flags&encrypted != 0:
		return nil, fmt.Errorf("member %.200q is encrypted", member.Name)
	case member.Method != zip.Store && member.Method != zip.Deflate:
		return nil, fmt.Errorf("member %.200q uses zip compression method %d; tlayout reads only uncompressed and deflated members",
			member.Name, member.Method)
	case member.Method == zip.Store && size != uint64(stored), size/deflateBestRatio > uint64(stored):
		return nil, fmt.Errorf("corrupt: member %.200q declares %d bytes but stores %d", member.Name, size, stored)
	}
	return io.NewSectionReader(a.data, start, stored), nil
}
