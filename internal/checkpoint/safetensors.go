package checkpoint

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
)

// safetensorsPrefix is the size of the header's length, which starts the file.
const safetensorsPrefix = 8

// isSafetensors looks for a JSON object after a plausible length; the format has no signature.
func isSafetensors(head []byte) bool {
	return len(head) > safetensorsPrefix && binary.LittleEndian.Uint32(head[4:]) == 0 &&
		bytes.HasPrefix(bytes.TrimSpace(head[safetensorsPrefix:]), []byte("{"))
}

// safetensorsMetadata is the one key of a header that names no tensor.
const safetensorsMetadata = "__metadata__"

type safetensorsEntry struct {
	name, dtype string
	shape       []int64
	data        interval // from the end of the header
}

func readSafetensors(file *File, r *io.SectionReader) error {
	file.Format = Safetensors
	prefix, err := readAt(r, 0, safetensorsPrefix)
	if err != nil {
		return err
	}
	length := binary.LittleEndian.Uint64(prefix)
	if length > maxHeaderBytes {
		return fmt.Errorf("corrupt: its header declares %d bytes, more than the limit of %d", length, maxHeaderBytes)
	}
	header, err := readAt(r, safetensorsPrefix, int64(length))
	if err != nil {
		return err
	}
	entries, err := parseSafetensorsHeader(header)
	if err != nil {
		return err
	}
	file.Tensors = make([]Tensor, 0, len(entries))
	for _, entry := range entries {
		t, err := entry.tensor()
		if err != nil {
			return tensorError(entry.name, err)
		}
		t.Storage = file.addStorage(entry.data.end - entry.data.start)
		if err := file.add(t); err != nil {
			return err
		}
	}
	return verifyCoverage(entries, safetensorsPrefix+int64(length), r.Size())
}

// parseSafetensorsHeader returns the entries by name. Of two with one name, the later counts.
func parseSafetensorsHeader(text []byte) ([]safetensorsEntry, error) {
	header, err := parseJSON(text)
	if err != nil {
		return nil, fmt.Errorf("corrupt: its header is not a JSON object: %w", err)
	}
	count := 0
	for name, value := range header.members() {
		if name != safetensorsMetadata {
			count++
		} else if !isSafetensorsMetadata(value) {
			return nil, fmt.Errorf("corrupt: its %s holds more than strings, which safetensors does not allow", name)
		}
		if count > maxTensors {
			return nil, tooManyTensors()
		}
	}
	byName := make(map[string]jsonValue, count)
	maps.Insert(byName, header.members())
	delete(byName, safetensorsMetadata)
	entries := make([]safetensorsEntry, 0, len(byName))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		entry, ok := parseSafetensorsEntry(name, byName[name])
		if !ok {
			return nil, tensorError(name, errors.New("corrupt: it needs a dtype, a shape and two data_offsets"))
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func isSafetensorsMetadata(metadata jsonValue) bool {
	for _, value := range metadata.members() {
		if !value.isString() {
			return false
		}
	}
	return metadata.isObject() || string(metadata) == "null"
}

func parseSafetensorsEntry(name string, fields jsonValue) (entry safetensorsEntry, ok bool) {
	var offsets []int64
	for key, value := range fields.members() {
		switch key {
		case "dtype":
			entry.dtype = value.text()
		case "shape":
			entry.shape = value.integers()
		case "data_offsets":
			offsets = value.integers()
		}
	}
	if entry.dtype == "" || entry.shape == nil || len(offsets) != 2 {
		return entry, false
	}
	entry.name, entry.data = name, interval{offsets[0], offsets[1]}
	return entry, true
}

func (e *safetensorsEntry) tensor() (Tensor, error) {
	dtype, bits := safetensorsDType(e.dtype)
	if dtype == "" {
		return Tensor{}, fmt.Errorf("its dtype %.40q is not known", e.dtype)
	}
	if err := validateShape(e.shape); err != nil {
		return Tensor{}, err
	}
	begin, end := e.data.start, e.data.end
	if need := product(product(e.shape...), bits); begin < 0 || end < begin || need == tooLarge || need != product(end-begin, 8) {
		return Tensor{}, fmt.Errorf("corrupt: data_offsets [%d, %d] do not fit %s elements in shape %v", begin, end, e.dtype, e.shape)
	}
	t := Tensor{Name: e.name, Kind: Strided, DType: dtype, ItemSize: bits / 8, Shape: e.shape}
	switch last := len(t.Shape) - 1; {
	case e.dtype == "F4" && last >= 0 && t.Shape[last]%2 == 0: // PyTorch loads these in pairs
		t.DType, t.ItemSize = dtype+"_x2", 1
		t.Shape[last] /= 2
	case bits%8 != 0:
		t.Kind = Packed
	}
	t.Strides = packedStrides(t.Shape, false)
	return t, nil
}

// verifyCoverage holds the data to the format's rule: no gap, no overlap, nothing left over.
func verifyCoverage(entries []safetensorsEntry, start, size int64) error {
	slices.SortStableFunc(entries, func(a, b safetensorsEntry) int {
		return cmp.Or(cmp.Compare(a.data.start, b.data.start), cmp.Compare(a.data.end, b.data.end))
	})
	covered := int64(0)
	for _, entry := range entries {
		if entry.data.start != covered {
			return tensorError(entry.name,
				fmt.Errorf("corrupt: its data starts at %d, but the data before it ends at %d", entry.data.start, covered))
		}
		covered = entry.data.end
	}
	switch end := sum(start, covered); {
	case end > size:
		return cutOff("the data", end, size)
	case end < size:
		return fmt.Errorf("corrupt: %d bytes at its end belong to no tensor, which safetensors does not allow", size-end)
	}
	return nil
}

func safetensorsDType(code string) (name string, bits int64) {
	switch code {
	case "BOOL":
		return "bool", 8
	case "F4":
		return "float4_e2m1fn", 4
	case "F6_E2M3":
		return "float6_e2m3fn", 6
	case "F6_E3M2":
		return "float6_e3m2fn", 6
	case "F8_E4M3":
		name = "float8_e4m3fn"
	case "F8_E8M0":
		name = "float8_e8m0fnu"
	case "F8_E5M2", "F8_E4M3FNUZ", "F8_E5M2FNUZ":
		name = "float" + strings.ToLower(code[1:])
	case "F16", "F32", "F64":
		name = "float" + code[1:]
	case "I8", "I16", "I32", "I64":
		name = "int" + code[1:]
	case "U8", "U16", "U32", "U64":
		name = "uint" + code[1:]
	case "BF16":
		name = "bfloat16"
	case "C64":
		name = "complex64"
	}
	return name, 8 * torchItemSize(name)
}
