// Package gguf lists the tensors in a GGUF file, the format of llama.cpp and ggml.
package gguf

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
)

const magic = "GGUF"

// Is reports whether a file that starts with head is GGUF.
func Is(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

// Read lists the tensors in the file's order. GGUF writes the innermost dim first; shapes are reversed to PyTorch's order.
func Read(file *listing.File, r *io.SectionReader) error {
	file.Format = "gguf"
	h := newHeader(r)
	h.skip(int64(len(magic)))
	version := h.uint32()
	if h.bigEndian = version&0xffff == 0; h.bigEndian { // nothing else tells the byte order
		version = int64(bits.ReverseBytes32(uint32(version)))
	}
	if version != 2 && version != 3 {
		h.fail(fmt.Errorf("it is GGUF version %d, and tlayout reads only versions 2 and 3", version))
	}
	tensors, keys := h.uint64(), h.uint64()
	if tensors > listing.MaxTensors {
		h.fail(listing.ErrTooManyTensors)
	}
	alignment := readAlignment(h, keys)
	var extents []listing.Extent // from the end of the padded header
	named := map[string]bool{}
	for i := int64(0); i < tensors && h.err == nil; i++ {
		t, size, err := readTensor(h)
		if named[t.Name] {
			err = errors.New("corrupt: two tensors have this name")
		}
		if err != nil {
			h.fail(listing.TensorError(t.Name, err))
		}
		start := h.uint64()
		t.Storage, named[t.Name] = file.AddStorage(size), true
		extents = append(extents, listing.Extent{Storage: t.Storage, Start: start, End: listing.Sum(start, size)})
		h.fail(file.Add(t))
	}
	if h.err != nil {
		return h.err
	}
	return verifyData(file, extents, h.position, alignment)
}

// readAlignment passes over the metadata, of which only this key affects the tensors.
func readAlignment(h *header, keys int64) int64 {
	alignment := int64(32)
	for ; keys > 0 && h.err == nil; keys-- {
		key, valueType := h.string(), h.uint32()
		if key != "general.alignment" {
			h.skipValues(valueType, 1, 0)
		} else if alignment = h.uint32(); valueType != uint32Type || bits.OnesCount64(uint64(alignment)) != 1 {
			h.fail(errors.New("corrupt: general.alignment must be a uint32 and a power of two"))
		}
	}
	return alignment
}

func readTensor(h *header) (t listing.Tensor, size int64, err error) {
	t.Name = h.string()
	t.Shape = make([]int64, min(h.uint32(), listing.MaxSizes))
	for i := range slices.Backward(t.Shape) {
		t.Shape[i] = h.uint64()
	}
	if err := listing.ValidateShape(t.Shape); err != nil {
		return t, 0, err
	}
	number := h.uint32()
	if number >= int64(len(types)) || types[number].name == "" {
		return t, 0, fmt.Errorf("its GGUF type, number %d, is not known", number)
	}
	name, block := types[number].name, listing.Block{Elements: types[number].elements, Bytes: types[number].bytes}
	t.DType, t.BigEndian = name, h.bigEndian && block.Bytes > 1
	switch {
	case block.Elements == 1:
		t.Kind, t.ItemSize, t.Strides = listing.Strided, block.Bytes, listing.PackedStrides(t.Shape, false)
	case len(t.Shape) == 0 || t.Shape[len(t.Shape)-1]%block.Elements != 0:
		return t, 0, fmt.Errorf("corrupt: its rows must be whole %s blocks of %d elements, but its shape is %v", name, block.Elements, t.Shape)
	default:
		t.Kind, t.Block = listing.Quantized, new(block)
	}
	return t, listing.Product(t.Elements()/block.Elements, block.Bytes), nil
}

// verifyData checks that the tensors' data is aligned, does not overlap, and lies within the file.
func verifyData(file *listing.File, extents []listing.Extent, headerEnd, alignment int64) error {
	padded := func(n int64) int64 { return listing.Sum(n, -n&(alignment-1)) }
	listing.SortExtents(extents)
	covered := int64(0)
	for _, e := range extents {
		switch name := file.Tensors[e.Storage].Name; {
		case e.Start%alignment != 0:
			return listing.TensorError(name, fmt.Errorf("corrupt: its data starts at %d, which is not a multiple of %d", e.Start, alignment))
		case e.Start < covered:
			return listing.Misplaced(name, e.Start, covered)
		}
		covered = e.End
	}
	end := listing.Sum(padded(headerEnd), covered)
	if covered > 0 && end > file.Bytes {
		return listing.CutOff("the data", end, file.Bytes)
	}
	file.NoteTrailing(padded(end))
	return nil
}
