// Package safetensors lists the tensors in a .safetensors file, and refuses what that library would.
package safetensors

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/checkpoint/rawjson"
	"github.com/tlayout/tlayout/internal/ops"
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

// extent is where a tensor's data lies, counted from the end of the header.
type extent struct {
	name       string
	start, end int64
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
	byName, err := splitHeader(header)
	if err != nil {
		return err
	}
	extents := make([]extent, 0, len(byName))
	file.Tensors = make([]listing.Tensor, 0, len(byName))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		t, offsets, err := parseEntry(byName[name])
		if err != nil {
			return listing.TensorError(name, err)
		}
		extents = append(extents, extent{name, offsets[0], offsets[1]})
		t.Name, t.Storage = name, file.AddStorage(offsets[1]-offsets[0])
		if err := file.Add(t); err != nil {
			return err
		}
	}
	return verifyCoverage(extents, lengthBytes+int64(length), r.Size())
}

// splitHeader returns each tensor's part of the header. Of two with one name, the later counts.
func splitHeader(text []byte) (map[string]rawjson.Value, error) {
	header, err := rawjson.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("corrupt: its header is not a JSON object: %w", err)
	}
	byName, count := map[string]rawjson.Value{}, 0
	for name, value := range header.Members() {
		if name != metadataKey {
			byName[name], count = value, count+1
		} else if !isValidMetadata(value) {
			return nil, fmt.Errorf("corrupt: its %s has values that are not strings, which safetensors does not allow", name)
		}
		if count > listing.MaxTensors {
			return nil, listing.ErrTooManyTensors
		}
	}
	return byName, nil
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
	var code string
	for key, value := range fields.Members() {
		switch key {
		case "dtype":
			code = value.Text()
		case "shape":
			t.Shape = value.Ints(listing.MaxSizes)
		case "data_offsets":
			offsets = value.Ints(listing.MaxSizes)
		}
	}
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
func verifyCoverage(extents []extent, start, size int64) error {
	slices.SortStableFunc(extents, func(a, b extent) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end)) })
	covered := int64(0)
	for _, e := range extents {
		if e.start != covered {
			return listing.TensorError(e.name, fmt.Errorf("corrupt: its data starts at %d, but the data before it ends at %d", e.start, covered))
		}
		covered = e.end
	}
	switch end := listing.Sum(start, covered); {
	case end > size:
		return listing.CutOff("the data", end, size)
	case end < size:
		return fmt.Errorf("corrupt: %d bytes at its end belong to no tensor, which safetensors does not allow", size-end)
	}
	return nil
}

// dtypeOf returns PyTorch's name for a dtype, or "" if it is not known.
func dtypeOf(code string) (name string, bits int64) {
	switch code {
	case "F4":
		return "float4_e2m1fn", 4
	case "F6_E2M3":
		return "float6_e2m3fn", 6
	case "F6_E3M2":
		return "float6_e3m2fn", 6
	case "BOOL", "U8", "U16", "U32", "U64", "I8", "I16", "I32", "I64", "F16", "BF16", "F32", "F64", "C64",
		"F8_E4M3", "F8_E4M3FNUZ", "F8_E5M2", "F8_E5M2FNUZ", "F8_E8M0":
		dtype, _ := ops.ParseDType(ops.Torch, strings.TrimPrefix(code, "F8_")) // each is one of a dtype's short names
		return dtype.String(), 8 * dtype.Size()
	}
	return "", 0
}
