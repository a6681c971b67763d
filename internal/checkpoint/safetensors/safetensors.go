// Package safetensors lists the tensors in a .safetensors file, and refuses what that library would.
package safetensors

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/checkpoint/rawjson"
)

const (
	lengthBytes = 8              // the header's length starts the file
	metadataKey = "__metadata__" // the one key of a header that names no tensor
)

// Is looks for a JSON object after a plausible length; the format has no signature.
func Is(head []byte) bool {
	return len(head) > lengthBytes && binary.LittleEndian.Uint32(head[4:]) == 0 &&
		bytes.HasPrefix(bytes.TrimSpace(head[lengthBytes:]), []byte("{"))
}

// Read lists the tensors in file, sorted by name.
func Read(file *listing.File, r *io.SectionReader) error {
	file.Format = "safetensors"
	prefix, err := listing.ReadAt(r, 0, lengthBytes)
	if err != nil {
		return err
	}
	length := binary.LittleEndian.Uint64(prefix)
	if length > listing.MaxHeaderBytes {
		return fmt.Errorf("corrupt: its header declares %d bytes, more than the limit of %d", length, listing.MaxHeaderBytes)
	}
	header, err := listing.ReadAt(r, lengthBytes, int64(length))
	if err != nil {
		return err
	}
	entries, err := splitHeader(header)
	if err != nil {
		return err
	}
	extents := make([]listing.Extent, 0, len(entries))
	file.Tensors = make([]listing.Tensor, 0, len(entries))
	for _, e := range entries {
		t, offsets, err := parseEntry(e.fields)
		if err != nil {
			return listing.TensorError(e.name, err)
		}
		t.Name, t.Storage = e.name, file.AddStorage(offsets[1]-offsets[0])
		extents = append(extents, listing.Extent{Storage: t.Storage, Start: offsets[0], End: offsets[1]})
		if err := file.Add(t); err != nil {
			return err
		}
	}
	return verifyCoverage(file, extents, lengthBytes+int64(length))
}

// entry is a tensor's part of the header.
type entry struct {
	name     string
	fields   rawjson.Value
	position int
}

// splitHeader sorts the entries by name. Of two with one name, the later counts.
func splitHeader(text []byte) ([]entry, error) {
	header, err := rawjson.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("corrupt: its header is not a JSON object: %w", err)
	}
	var entries []entry
	for key, value := range header.Members() {
		if name := key.Text(); name != metadataKey {
			entries = append(listing.Doubled(entries, 1), entry{name, value, len(entries)})
		} else if !isValidMetadata(value) {
			return nil, fmt.Errorf("corrupt: its %s has values that are not strings, which safetensors does not allow", name)
		}
		if len(entries) > listing.MaxTensors {
			return nil, listing.ErrTooManyTensors
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(strings.Compare(a.name, b.name), b.position-a.position) })
	return slices.CompactFunc(entries, func(a, b entry) bool { return a.name == b.name }), nil
}

func isValidMetadata(metadata rawjson.Value) bool {
	for _, value := range metadata.Members() {
		if !value.IsString() {
			return false
		}
	}
	return metadata.IsObject() || string(metadata) == "null"
}

func parseEntry(fields rawjson.Value) (t listing.Tensor, offsets []int64, err error) {
	var found [3]rawjson.Value
	fields.GetAll(found[:], "dtype", "shape", "data_offsets")
	code := found[0].Text()
	t.Shape, offsets = found[1].Ints(listing.MaxSizes), found[2].Ints(listing.MaxSizes)
	dtype, bits := dtypeOf(code)
	need := listing.Product(listing.Product(t.Shape...), bits)
	switch err := listing.ValidateShape(t.Shape); {
	case code == "" || t.Shape == nil || len(offsets) != 2:
		return t, nil, errors.New("corrupt: it needs a dtype, a shape and two data_offsets")
	case dtype == "":
		return t, nil, fmt.Errorf("its dtype %.40q is not known", code)
	case err != nil:
		return t, nil, err
	case offsets[0] < 0 || offsets[1] < offsets[0] || need == listing.TooLarge || need != listing.Product(offsets[1]-offsets[0], 8):
		return t, nil, fmt.Errorf("corrupt: data_offsets [%d, %d] do not fit %s elements in shape %v", offsets[0], offsets[1], code, t.Shape)
	}
	t.Kind, t.DType, t.ItemSize = listing.Strided, dtype, bits/8
	switch last := len(t.Shape) - 1; {
	case code == "F4" && last >= 0 && t.Shape[last]%2 == 0: // PyTorch loads these in pairs
		t.DType, t.ItemSize = dtype+"_x2", 1
		t.Shape[last] /= 2
	case bits%8 != 0:
		t.Kind = listing.Packed
	}
	t.Strides = listing.PackedStrides(t.Shape, false)
	return t, offsets, nil
}

// verifyCoverage checks that the tensors' data fills the file from start on, with no gap or overlap.
func verifyCoverage(file *listing.File, extents []listing.Extent, start int64) error {
	listing.SortExtents(extents)
	covered := int64(0)
	for _, e := range extents {
		if e.Start != covered {
			return listing.Misplaced(file.Tensors[e.Storage].Name, e.Start, covered)
		}
		covered = e.End
	}
	switch end, size := listing.Sum(start, covered), file.Bytes; {
	case end > size:
		return listing.CutOff("the data", end, size)
	case end < size:
		return fmt.Errorf("corrupt: %d bytes at its end belong to no tensor, which safetensors does not allow", size-end)
	}
	return nil
}

// dtypes have PyTorch's names.
var dtypes = [...]struct {
	code, name string
	bits       int64
}{
	{"BF16", "bfloat16", 16}, {"F16", "float16", 16}, {"F32", "float32", 32}, {"F64", "float64", 64}, {"C64", "complex64", 64},
	{"I8", "int8", 8}, {"I16", "int16", 16}, {"I32", "int32", 32}, {"I64", "int64", 64},
	{"U8", "uint8", 8}, {"U16", "uint16", 16}, {"U32", "uint32", 32}, {"U64", "uint64", 64}, {"BOOL", "bool", 8},
	{"F8_E4M3", "float8_e4m3fn", 8}, {"F8_E4M3FNUZ", "float8_e4m3fnuz", 8},
	{"F8_E5M2", "float8_e5m2", 8}, {"F8_E5M2FNUZ", "float8_e5m2fnuz", 8}, {"F8_E8M0", "float8_e8m0fnu", 8},
	{"F4", "float4_e2m1fn", 4}, {"F6_E2M3", "float6_e2m3fn", 6}, {"F6_E3M2", "float6_e3m2fn", 6},
}

// dtypeOf returns "" for a code that is not known.
func dtypeOf(code string) (name string, bits int64) {
	for _, dtype := range &dtypes {
		if dtype.code == code {
			return dtype.name, dtype.bits
		}
	}
	return "", 0
}
