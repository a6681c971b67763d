// Package listing is what the readers of all formats share: the list of tensors that they fill in,
// and the checks on the sizes that a file declares.
package listing

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// Format is the way a file is encoded, such as "torch" or "npy". Each reader sets its own.
type Format string

// File is what a checkpoint holds.
type File struct {
	Path     string
	Format   Format
	Bytes    int64 // on disk; with its shards, for an index
	Tensors  []Tensor
	Storages []int64  // the size of each in bytes
	Notes    []string // what else is in the file

	tally Tally
}

// AddStorage returns the index of a new storage.
func (f *File) AddStorage(bytes int64) int {
	f.Storages = append(Doubled(f.Storages, 1), bytes)
	return len(f.Storages) - 1
}

// Add lists a tensor, after checking that it lies within its storage.
func (f *File) Add(t Tensor) error {
	if err := f.tally.Count(t.Name, t.Shape); err != nil {
		return err
	}
	if err := f.validate(&t); err != nil {
		return TensorError(t.Name, err)
	}
	f.Tensors = append(Doubled(f.Tensors, 1), t)
	return nil
}

// Include adds the storages and tensors of a file that is part of this one. Their names go under prefix.
func (f *File) Include(part *File, prefix, shard string) error {
	first := len(f.Storages)
	f.Storages = append(f.Storages, part.Storages...)
	for _, t := range part.Tensors {
		t.Name, t.Shard = JoinNames(prefix, t.Name), shard
		if t.Storage != NoStorage {
			t.Storage += first
		}
		if err := f.Add(t); err != nil {
			return err
		}
	}
	return nil
}

// JoinNames puts a dot between two parts of a name, unless one is empty.
func JoinNames(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + "." + inner
}

// Note adds a note, unless the file has it already.
func (f *File) Note(note string) {
	if !slices.Contains(f.Notes, note) {
		f.Notes = append(f.Notes, note)
	}
}

// NoteTrailing reports bytes past the end of the data, which the frameworks ignore.
func (f *File) NoteTrailing(end int64) {
	if end < f.Bytes {
		f.Notes = append(f.Notes, fmt.Sprintf("%d bytes after the end of the data were not read", f.Bytes-end))
	}
}

func (f *File) validate(t *Tensor) error {
	switch err := ValidateShape(t.Shape); {
	case err != nil || t.Strides == nil:
		return err
	case len(t.Strides) != len(t.Shape):
		return fmt.Errorf("corrupt: it has %d sizes and %d strides", len(t.Shape), len(t.Strides))
	case t.Offset < 0 || slices.ContainsFunc(t.Strides, isNegative):
		return errors.New("corrupt: a stride or the offset is negative")
	}
	switch end := Product(t.End(), t.ItemSize); {
	case end == TooLarge || t.Bytes() == TooLarge:
		return ErrOverflow
	case t.Storage != NoStorage && end > f.Storages[t.Storage]:
		return fmt.Errorf("corrupt: it needs %d bytes of a storage that has %d", end, f.Storages[t.Storage])
	}
	return nil
}

// ValidateShape checks a shape that a file declares.
func ValidateShape(shape []int64) error {
	switch {
	case len(shape) > layout.MaxRank:
		return fmt.Errorf("it has more than the limit of %d dims", layout.MaxRank)
	case slices.ContainsFunc(shape, isNegative):
		return errors.New("corrupt: a size is negative")
	case Product(shape...) == TooLarge:
		return ErrOverflow
	}
	return nil
}

func isNegative(n int64) bool { return n < 0 }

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
	Chunked     Kind = "chunked"  // saved in pieces, which follow it
)

// NoStorage is the Storage of a tensor that has no data of its own.
const NoStorage = -1

// Tensor is a tensor or an array as its framework would load it.
type Tensor struct {
	Name     string // keys, indices and attributes joined by dots; empty if the file is one tensor
	Kind     Kind
	DType    string
	ItemSize int64   // 0 where elements take no fixed number of whole bytes
	Shape    []int64 // nil where the metadata does not say
	Strides  []int64 // in elements; nil if it has none
	Offset   int64   // in elements
	Storage  int     // an index into File.Storages, or NoStorage
	Shard    string
	Block    *Block
	Chunk    *Chunk

	Element      layout.DType // of a NumPy array, if chains have its dtype; DType leaves out a number's byte order
	NumPy        bool
	BigEndian    bool
	Part         bool // the indices, values or scales of another tensor
	RequiresGrad bool
	Conjugated   bool // PyTorch's conjugate bit
	Negated      bool // PyTorch's negative bit
}

// Block is the unit of a quantized GGUF tensor: so many elements of a row, stored together with their scales.
type Block struct{ Elements, Bytes int64 }

// Chunk places a tensor within the [Chunked] one that it is a piece of.
type Chunk struct {
	Of    string
	Start []int64 // the index of its first element
}

// Elements returns the number of elements.
func (t *Tensor) Elements() int64 {
	if t.Shape == nil {
		return 0
	}
	return Product(t.Shape...)
}

// Bytes returns the size of a contiguous copy.
func (t *Tensor) Bytes() int64 { return Product(t.Elements(), t.ItemSize) }

// HasData reports whether the tensor reads a known, non-zero number of bytes from a storage.
func (t *Tensor) HasData() bool { return t.Storage != NoStorage && t.Bytes() > 0 }

// End returns one past the offset of the last element, or 0 if there is none.
func (t *Tensor) End() int64 {
	if t.Elements() == 0 {
		return 0
	}
	end := Sum(t.Offset, 1)
	for i, size := range t.Shape {
		end = Sum(end, Product(size-1, t.Strides[i]))
	}
	return end
}

// PackedStrides returns the strides of a row-major or a column-major array.
func PackedStrides(shape []int64, columnMajor bool) []int64 {
	strides := make([]int64, len(shape))
	stride := int64(1)
	for i := range shape {
		if !columnMajor {
			i = len(shape) - 1 - i
		}
		strides[i] = stride
		stride = Product(stride, max(shape[i], 1))
	}
	return strides
}

// Loaded returns the tensor for a chain to start from, or says why it cannot.
func (f *File) Loaded(t *Tensor) (*ops.Tensor, error) {
	dtype, known := layout.DTypeNamed(t.DType)
	if t.Element != layout.NoDType {
		dtype, known = t.Element, true
	}
	isComplex := dtype.RealPart() != dtype
	switch {
	case t.Block != nil:
		return nil, fmt.Errorf("it is quantized as %s, in blocks of %d elements, so its elements have no strides", t.DType, t.Block.Elements)
	case t.Kind == Chunked:
		return nil, fmt.Errorf("it was saved in chunks, and only they have strides; name one, as in %s.chunk0", t.Name)
	case t.Kind != Strided:
		return nil, fmt.Errorf("its kind is %s, and chains support only ordinary strided tensors", t.Kind)
	case !known:
		return nil, fmt.Errorf("chains do not support its dtype, %s", t.DType)
	case isComplex && t.Negated, !isComplex && t.Conjugated:
		return nil, errors.New("chains support the conjugate bit only on complex tensors, and the negative bit only on real ones")
	}
	loaded := ops.Allocate(t.Framework(), t.InBytes(t.ItemSize, dtype), dim.Of(f.Storages[t.Storage]))
	loaded.Conjugated = t.Conjugated || t.Negated
	if t.RequiresGrad {
		loaded.Grad = ops.Leaf
	}
	return loaded, nil
}

// Framework returns the framework that loads the tensor. For safetensors and GGUF that is taken to be PyTorch.
func (t *Tensor) Framework() ops.Framework {
	if t.NumPy {
		return ops.NumPy
	}
	return ops.Torch
}

// Geometry returns the tensor's layout with one-byte elements, which is enough to test contiguity.
// The tensor must have strides.
func (t *Tensor) Geometry() layout.Layout { return t.InBytes(1, layout.Uint8) }

// InBytes returns the layout that the tensor would have with this item size and dtype.
func (t *Tensor) InBytes(itemSize int64, dtype layout.DType) layout.Layout {
	axes := make([]layout.Axis, len(t.Shape))
	for i, size := range t.Shape {
		axes[i] = layout.Axis{Size: dim.Of(size), Stride: dim.Of(t.Strides[i]).Scale(itemSize)}
	}
	return layout.Layout{Axes: axes, Offset: dim.Of(t.Offset).Scale(itemSize), DType: dtype}
}

// Contiguous is the framework's row-major flag. A tensor without strides does not have it.
func (t *Tensor) Contiguous() bool {
	// Most tensors have exactly the packed strides, which can be seen without building a layout.
	packed, stride := t.Strides != nil, int64(1)
	for i := len(t.Strides) - 1; packed && i >= 0; i-- {
		packed, stride = t.Strides[i] == stride, stride*t.Shape[i]
	}
	return packed || t.Strides != nil && t.Geometry().Contiguous(nil)
}
