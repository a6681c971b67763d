// Package numpy lists the arrays in .npy and .npz files, and those pickled inside a PyTorch checkpoint.
package numpy

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tlayout/tlayout/internal/checkpoint/archive"
	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/diag"
)

// Limits on a .npy header.
const (
	maxHeader  = 1 << 20
	maxNesting = 64
)

const magic = "\x93NUMPY"

// IsNPY reports whether a file that starts with head is a .npy array.
func IsNPY(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

// ReadNPY lists the one array in file.
func ReadNPY(file *listing.File, r *io.SectionReader) error {
	file.Format = "npy"
	start, err := addArray(file, "", io.NewSectionReader(r, 0, r.Size()), r.Size(), new(listing.Budget))
	if err != nil {
		return err
	}
	file.NoteTrailing(start + file.Storages[0])
	if file.Tensors[0].Kind != listing.Objects {
		return nil
	}
	// Pickled objects have no declared length, but a whole pickle ends in its STOP opcode.
	last, err := listing.ReadAt(r, r.Size()-1, 1)
	if err == nil && last[0] != '.' {
		err = errors.New("cut off: its pickled objects are incomplete")
	}
	return err
}

// IsNPZ reports whether an archive has arrays, or is what np.savez writes when given none.
func IsNPZ(a *archive.Archive) bool {
	return len(a.Members) == 0 || slices.ContainsFunc(a.Members, isArray)
}

func isArray(member *zip.File) bool {
	return strings.HasSuffix(member.Name, ".npy") && !strings.HasPrefix(member.Name, "__MACOSX/")
}

// ReadNPZ lists the arrays in file.
func ReadNPZ(file *listing.File, a *archive.Archive) error {
	file.Format = "npz"
	others := 0
	for _, member := range a.Members {
		if !isArray(member) {
			others++
			continue
		}
		// Adding to an archive can leave members with one name. NumPy loads the last.
		if a.ByName[member.Name] != member {
			continue
		}
		content, err := a.Stream(member)
		if err != nil {
			return err
		}
		start, err := addArray(file, strings.TrimSuffix(member.Name, ".npy"), content, int64(member.UncompressedSize64), a.Budget)
		if err := cmp.Or(err, a.Budget.Load(uint64(start))); err != nil {
			return err
		}
	}
	if others > 0 {
		file.Note("only .npy arrays are listed, and the archive has " + diag.Count(others, "other file"))
	}
	return nil
}

// addArray lists the array in a stream of size bytes, and returns where its data starts.
func addArray(file *listing.File, name string, r io.Reader, size int64, budget *listing.Budget) (int64, error) {
	t, start, err := readHeader(r, size, budget)
	if err != nil {
		return 0, listing.TensorError(name, err)
	}
	end := listing.Sum(start, t.Bytes())
	if t.Kind == listing.Objects {
		end = size
	}
	if end > size {
		return 0, listing.TensorError(name, listing.CutOff("the data", end, size))
	}
	t.Name, t.Storage = name, file.AddStorage(end-start)
	return start, file.Add(t)
}

// readHeader returns the array that a header describes, and the header's length.
func readHeader(r io.Reader, size int64, budget *listing.Budget) (t listing.Tensor, end int64, err error) {
	next := func(n int64) (data []byte) {
		switch end += n; {
		case err != nil: // nothing is read after the first failure
		case end > size:
			err = listing.CutOff("the header", end, size)
		case n > maxHeader:
			err = fmt.Errorf("its header is longer than the limit of %d bytes", maxHeader)
		default:
			data = make([]byte, n)
			if _, cause := io.ReadFull(r, data); cause != nil {
				err = fmt.Errorf("its header cannot be read: %w", cause)
			}
		}
		return data
	}
	var length [4]byte
	version, ok := strings.CutPrefix(string(next(int64(len(magic))+2)), magic)
	switch {
	case !ok || err != nil:
		err = cmp.Or(err, errors.New("corrupt: it does not start with the .npy signature"))
	case version == "\x01\x00":
		copy(length[:], next(2))
	case version == "\x02\x00", version == "\x03\x00":
		copy(length[:], next(4))
	default:
		err = fmt.Errorf("it has .npy version %d.%d; tlayout reads only 1.0, 2.0 and 3.0", version[0], version[1])
	}
	if text := next(int64(binary.LittleEndian.Uint32(length[:]))); err == nil {
		if version != "\x03\x00" {
			text = fromLatin1(text)
		}
		t, err = parseHeader(string(text), budget)
	}
	return t, end, err
}

func fromLatin1(text []byte) []byte {
	converted := make([]byte, 0, len(text))
	for _, b := range text {
		converted = utf8.AppendRune(converted, rune(b))
	}
	return converted
}

func parseHeader(text string, budget *listing.Budget) (listing.Tensor, error) {
	value, err := parseLiteral(text, budget)
	if err != nil {
		return listing.Tensor{}, err
	}
	fields, _ := value.(dict)
	fortran, ok := fields["fortran_order"].(bool)
	shape := shapeOf(fields["shape"])
	if !ok || shape == nil || fields["descr"] == nil || len(fields) != 3 {
		return listing.Tensor{}, errors.New("corrupt header: it needs a descr, a fortran_order and a shape, and nothing else")
	}
	element, err := parseDescr(fields["descr"])
	t := element.array(shape, fortran)
	// NumPy allocates a vector, whose stride is 0 if it is empty, and only another shape gives it new strides.
	if len(shape) == 1 && shape[0] == 0 {
		t.Strides[0] = 0
	}
	return t, cmp.Or(listing.ValidateShape(shape), err)
}

// shapeOf returns nil for anything but a tuple of integers.
func shapeOf(literal any) []int64 {
	sizes, ok := literal.(tuple)
	shape := make([]int64, min(len(sizes), listing.MaxSizes))
	for i := 0; ok && i < len(shape); i++ {
		shape[i], ok = sizes[i].(int64)
	}
	if !ok {
		return nil
	}
	return shape
}
