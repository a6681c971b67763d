// Package checkpoint lists the tensors in checkpoint files and finds what is wrong with their
// layouts. It reads metadata only and runs nothing from a file.
package checkpoint

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tlayout/tlayout/internal/layout"
)

// Limits on one file, besides those of package pickle.
const (
	maxTensors     = 1_000_000
	maxNesting     = 1000
	maxAliases     = 100_000     // tensors listed again because their container is referred to again
	maxNameBytes   = 128 << 20   // all tensors' names together
	maxHeaderBytes = 100_000_000 // a JSON header, an index, a zip's directory, a compressed pickle, or an npz's headers
	maxIndexLead   = 1 << 20     // the part of an index that is searched for its weight map
	maxNPYHeader   = 1 << 20
	maxNPYNesting  = 64
	maxRuns        = 1 << 20 // of bytes, listed one by one where no formula counts them
)

// Format is the way a file is encoded.
type Format string

// The formats that are read.
const (
	TorchZip    Format = "torch"
	TorchLegacy Format = "torch-legacy"
	Safetensors Format = "safetensors"
	Sharded     Format = "sharded"
	NPY         Format = "npy"
	NPZ         Format = "npz"
)

// Kind says what sort of thing a [Tensor] is. A sparse tensor's kind is its PyTorch layout,
// such as sparse_coo.
type Kind string

// The kinds other than the sparse ones.
const (
	Strided     Kind = "strided"
	Quantized   Kind = "quantized"
	Packed      Kind = "packed"   // elements are not whole bytes
	Objects     Kind = "object"   // a NumPy array of pickled objects
	Meta        Kind = "meta"     // saved without data
	Nested      Kind = "nested"   // its parts hold the data
	Subclass    Kind = "subclass" // a wrapper, such as DTensor, whose attributes hold the data
	BareStorage Kind = "storage"  // a storage saved without a tensor
)

// NoStorage is the Storage of a tensor that has no data of its own.
const NoStorage = -1

// Unnamed stands in text for the empty name of a file that is one tensor.
const Unnamed = "(unnamed)"

// File is what a checkpoint holds.
type File struct {
	Path     string
	Format   Format
	Bytes    int64 // on disk; with its shards, for an index
	Tensors  []Tensor
	Storages []int64  // the size of each in bytes
	Notes    []string // what else is in the file
}

// Tensor is a tensor or an array as its framework would load it.
type Tensor struct {
	Name      string // keys, indices and attributes joined by dots; empty if the file is one tensor
	Kind      Kind
	DType     string
	ItemSize  int64   // 0 where elements take no fixed number of whole bytes
	Shape     []int64 // nil where the metadata does not say
	Strides   []int64 // in elements; nil if it has none
	Offset    int64   // in elements
	Storage   int     // an index into File.Storages, or NoStorage
	NumPy     bool
	BigEndian bool
	Part      bool // the indices, values or scales of another tensor
	Shard     string
}

// addStorage returns the index of a new storage.
func (f *File) addStorage(bytes int64) int {
	f.Storages = append(f.Storages, bytes)
	return len(f.Storages) - 1
}

// add lists a tensor, once it is known to lie within its storage.
func (f *File) add(t Tensor) error {
	if len(f.Tensors) >= maxTensors {
		return tooManyTensors()
	}
	if err := f.validate(&t); err != nil {
		return tensorError(t.Name, err)
	}
	f.Tensors = append(f.Tensors, t)
	return nil
}

func tooManyTensors() error {
	return fmt.Errorf("it holds more than the limit of %d tensors", maxTensors)
}

func tensorError(name string, err error) error {
	if name == "" {
		return err
	}
	return fmt.Errorf("tensor %.200q: %w", name, err)
}

var errOverflow = errors.New("corrupt: its sizes overflow 64 bits")

func (f *File) validate(t *Tensor) error {
	if err := validateShape(t.Shape); err != nil {
		return err
	}
	if t.Strides == nil {
		return nil
	}
	if len(t.Strides) != len(t.Shape) {
		return fmt.Errorf("corrupt: it has %d sizes and %d strides", len(t.Shape), len(t.Strides))
	}
	if t.Offset < 0 || slices.ContainsFunc(t.Strides, isNegative) {
		return errors.New("corrupt: a stride or the offset is negative")
	}
	end := product(t.end(), t.ItemSize)
	if end == tooLarge || t.Bytes() == tooLarge {
		return errOverflow
	}
	if t.Storage != NoStorage && end > f.Storages[t.Storage] {
		return fmt.Errorf("corrupt: it needs %d bytes of a storage that has %d", end, f.Storages[t.Storage])
	}
	return nil
}

func validateShape(shape []int64) error {
	switch {
	case len(shape) > layout.MaxRank:
		return fmt.Errorf("it has more than the limit of %d dims", layout.MaxRank)
	case slices.ContainsFunc(shape, isNegative):
		return errors.New("corrupt: a size is negative")
	case product(shape...) == tooLarge:
		return errOverflow
	}
	return nil
}

func isNegative(n int64) bool { return n < 0 }

// Elements returns the number of elements.
func (t *Tensor) Elements() int64 {
	if t.Shape == nil {
		return 0
	}
	return product(t.Shape...)
}

// Bytes returns the size of a contiguous copy.
func (t *Tensor) Bytes() int64 { return product(t.Elements(), t.ItemSize) }

// end returns one past the offset of the last element, or 0 if there is none.
func (t *Tensor) end() int64 {
	if t.Elements() == 0 {
		return 0
	}
	end := sum(t.Offset, 1)
	for i, size := range t.Shape {
		end = sum(end, product(size-1, t.Strides[i]))
	}
	return end
}

// packedStrides returns the strides of a row-major or a column-major array.
func packedStrides(shape []int64, columnMajor bool) []int64 {
	strides := make([]int64, len(shape))
	stride := int64(1)
	for i := range shape {
		if !columnMajor {
			i = len(shape) - 1 - i
		}
		strides[i] = stride
		stride = product(stride, max(shape[i], 1))
	}
	return strides
}
