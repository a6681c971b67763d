package checkpoint

import (
	"archive/zip"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
)

const npyMagic = "\x93NUMPY"

func readNPY(file *File, r *io.SectionReader) error {
	file.Format = NPY
	data, err := addArray(file, "", io.NewSectionReader(r, 0, r.Size()), r.Size())
	if err != nil {
		return err
	}
	file.noteTrailing(data.end)
	if file.Tensors[0].Kind != Objects {
		return nil
	}
	// Pickled objects have no declared length, but a whole pickle ends in its STOP opcode.
	last, err := readAt(r, r.Size()-1, 1)
	if err == nil && last[0] != '.' {
		err = errors.New("cut off: the pickle of its objects does not end")
	}
	return err
}

func isNPYMember(member *zip.File) bool {
	return strings.HasSuffix(member.Name, ".npy") && !strings.HasPrefix(member.Name, "__MACOSX/")
}

func readNPZ(file *File, a *archive) error {
	file.Format = NPZ
	headerBytes, others := int64(0), 0
	for _, member := range a.members {
		if !isNPYMember(member) {
			others++
			continue
		}
		// Of members with one name, as adding to an archive leaves, NumPy loads the last.
		if a.byName[member.Name] != member {
			continue
		}
		content, err := a.open(member)
		if err != nil {
			return err
		}
		data, err := addArray(file, strings.TrimSuffix(member.Name, ".npy"), content, int64(member.UncompressedSize64))
		if err := cmp.Or(err, content.Close()); err != nil {
			return err
		}
		// Members can be compressed or overlap, so the file's size is no bound on this.
		if headerBytes += data.start; headerBytes > maxHeaderBytes {
			return fmt.Errorf("its headers take more than the limit of %d bytes", maxHeaderBytes)
		}
	}
	if others > 0 {
		file.Notes = append(file.Notes, fmt.Sprintf("members that are not .npy arrays were not read: %d", others))
	}
	return nil
}

// addArray lists the array in a stream of size bytes, and returns where its data lies.
func addArray(file *File, name string, r io.Reader, size int64) (interval, error) {
	header, start, err := readNPYHeader(r, size)
	if err != nil {
		return interval{}, tensorError(name, err)
	}
	t, err := parseNPYHeader(header)
	if err != nil {
		return interval{}, tensorError(name, err)
	}
	end := sum(start, t.Bytes())
	if t.Kind == Objects {
		end = size
	}
	if end > size {
		return interval{}, tensorError(name, cutOff("the data", end, size))
	}
	t.Name, t.Storage = name, file.addStorage(end-start)
	return interval{start, end}, file.add(t)
}

// readNPYHeader returns the header's text and the offset of the data.
func readNPYHeader(r io.Reader, size int64) (string, int64, error) {
	position := int64(0)
	next := func(n int64) ([]byte, error) {
		if position += n; position > size {
			return nil, cutOff("the header", position, size)
		}
		if n > maxNPYHeader {
			return nil, fmt.Errorf("its header is longer than the limit of %d bytes", maxNPYHeader)
		}
		data := make([]byte, n)
		if _, err := io.ReadFull(r, data); err != nil {
			return nil, fmt.Errorf("its header cannot be read: %w", err)
		}
		return data, nil
	}
	start, err := next(int64(len(npyMagic)) + 2)
	if err != nil {
		return "", 0, err
	}
	width, err := npyLengthWidth(start)
	if err != nil {
		return "", 0, err
	}
	length, err := next(width)
	if err != nil {
		return "", 0, err
	}
	header, err := next(int64(binary.LittleEndian.Uint32(append(length, 0, 0))))
	return string(header), position, err
}

// npyLengthWidth returns how many bytes the header's length takes in the version that start names.
func npyLengthWidth(start []byte) (int64, error) {
	switch version, ok := strings.CutPrefix(string(start), npyMagic); {
	case !ok:
		return 0, errors.New("corrupt: it does not start as a .npy array does")
	case version == "\x01\x00":
		return 2, nil
	case version == "\x02\x00", version == "\x03\x00":
		return 4, nil
	default:
		return 0, fmt.Errorf("it has .npy version %d.%d; only 1.0, 2.0 and 3.0 are read", version[0], version[1])
	}
}

func parseNPYHeader(text string) (Tensor, error) {
	value, err := parseLiteral(text)
	if err != nil {
		return Tensor{}, fmt.Errorf("corrupt header: %w", err)
	}
	fields, _ := value.(map[string]any)
	fortran, orderOK := fields["fortran_order"].(bool)
	shape, shapeOK := literalShape(fields["shape"])
	if !orderOK || !shapeOK || fields["descr"] == nil || len(fields) != 3 {
		return Tensor{}, errors.New("corrupt header: it needs a descr, a fortran_order and a shape, and nothing else")
	}
	if err := validateShape(shape); err != nil {
		return Tensor{}, err
	}
	element, err := parseDescr(fields["descr"])
	t := element.array(shape, fortran)
	// NumPy allocates a vector, whose stride is 0 if it is empty, and only another shape gives it new strides.
	if len(shape) == 1 && shape[0] == 0 {
		t.Strides[0] = 0
	}
	return t, err
}

func literalShape(v any) ([]int64, bool) {
	items, ok := v.(tuple)
	shape := make([]int64, len(items))
	for i, item := range items {
		if shape[i], ok = item.(int64); !ok {
			return nil, false
		}
	}
	return shape, ok
}
