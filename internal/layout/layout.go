// Package layout is the stride engine: where each element of a tensor lives in its storage.
//
// It has no text, no I/O and no tensor data. Strides and offsets are in bytes, because NumPy's need not be
// multiples of the item size. Every comparison of sizes goes through a dim.Env, so one algorithm serves numbers
// and named sizes. It does not validate arguments; the ops do.
package layout

import (
	"math/bits"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
)

// MaxRank is the most dims that a tensor may have.
const MaxRank = 64

// Axis is one dim of a layout.
type Axis struct {
	Size   dim.Dim
	Stride dim.Dim // in bytes
	Edges  Edges
}

// Layout places the element at index i at byte Offset + Σ i[d] × Axes[d].Stride of a storage.
// It is immutable: layouts share their Axes, and every method that changes one returns a copy.
type Layout struct {
	Axes   []Axis
	Offset dim.Dim // in bytes
	DType  DType
}

// Strided returns the layout with the given shape, byte strides and byte offset.
func Strided(shape, strides []dim.Dim, offset dim.Dim, dtype DType) Layout {
	axes := make([]Axis, len(shape))
	for i := range axes {
		axes[i] = Axis{Size: shape[i], Stride: strides[i]}
	}
	return Layout{axes, offset, dtype}
}

// Rank returns the number of dims.
func (l Layout) Rank() int { return len(l.Axes) }

// ItemSize returns the bytes that one element takes.
func (l Layout) ItemSize() dim.Dim { return dim.Of(l.DType.Size()) }

// Shape returns the size of each dim.
func (l Layout) Shape() []dim.Dim {
	shape := make([]dim.Dim, len(l.Axes))
	for i, a := range l.Axes {
		shape[i] = a.Size
	}
	return shape
}

// ByteStrides returns the stride of each dim in bytes.
func (l Layout) ByteStrides() []dim.Dim {
	strides := make([]dim.Dim, len(l.Axes))
	for i, a := range l.Axes {
		strides[i] = a.Stride
	}
	return strides
}

// Strides returns the stride of each dim in elements, or false if one is not a multiple of the item size.
func (l Layout) Strides() ([]dim.Dim, bool) {
	strides := l.ByteStrides()
	for i, stride := range strides {
		var whole bool
		if strides[i], whole = l.InElements(stride); !whole {
			return nil, false
		}
	}
	return strides, true
}

// InElements converts bytes to elements, and reports whether they are a multiple of the item size.
func (l Layout) InElements(bytes dim.Dim) (dim.Dim, bool) {
	if n, known := bytes.Int(); known && !l.DType.Described() { // the size of a number is a power of two, and a shift is far cheaper than a division
		size := l.DType.Size()
		return dim.Of(n >> bits.TrailingZeros64(uint64(size))), n&(size-1) == 0
	}
	elements := bytes.FloorDiv(l.ItemSize())
	return elements, dim.Identical(elements.Scale(l.DType.Size()), bytes)
}

// Count returns the number of elements.
func (l Layout) Count() dim.Dim {
	count := dim.Of(1)
	for i := range l.Axes {
		count = count.Mul(l.Axes[i].Size)
	}
	return count
}

// Bytes returns the size of a contiguous copy.
func (l Layout) Bytes() dim.Dim { return l.Count().Scale(l.DType.Size()) }

// Empty reports whether the layout has no elements.
func (l Layout) Empty(env *dim.Env) bool {
	return slices.ContainsFunc(l.Axes, func(a Axis) bool { return env.IsZero(a.Size) })
}

// HasShape reports whether the layout has exactly this shape.
func (l Layout) HasShape(env *dim.Env, shape []dim.Dim) bool {
	return slices.EqualFunc(l.Axes, shape, func(a Axis, size dim.Dim) bool { return env.Eq(a.Size, size) })
}

// IndexAt returns the index of the element at a row-major position. The sizes must be numbers above 0.
func (l Layout) IndexAt(position int64) []int64 {
	index := make([]int64, len(l.Axes))
	for d, a := range slices.Backward(l.Axes) {
		index[d], position = position%a.Size.Number(), position/a.Size.Number()
	}
	return index
}

// Extent returns the first byte that the layout addresses and the byte after its last. Both are 0 if it is empty.
func (l Layout) Extent(env *dim.Env) (first, end dim.Dim) {
	if l.Empty(env) {
		return dim.Of(0), dim.Of(0)
	}
	first, end = l.Offset, l.Offset.Add(l.ItemSize())
	for _, a := range l.Axes {
		toLast := a.Size.Sub(dim.Of(1)).Mul(a.Stride)
		if env.IsNegative(a.Stride) {
			first = first.Add(toLast)
		} else {
			end = end.Add(toLast)
		}
	}
	return first, end
}

// Err reports whether a size, stride or offset has overflowed or become too complex for a dim.Dim.
func (l Layout) Err() error {
	for i := range l.Axes {
		if err := l.Axes[i].Stride.Err(); err != nil {
			return err
		}
	}
	if err := l.Offset.Err(); err != nil {
		return err
	}
	return l.Bytes().Err()
}

func every(operands []Layout, test func(Layout) bool) bool {
	return !slices.ContainsFunc(operands, func(l Layout) bool { return !test(l) })
}

// SameStrides reports whether two layouts have one shape and equal strides along every dim above size 1.
func (l Layout) SameStrides(env *dim.Env, other Layout) bool {
	alike := func(a, b Axis) bool { return hasStrideOrSizeOne(env, &a, b.Stride) }
	return l.HasShape(env, other.Shape()) && (slices.EqualFunc(l.Axes, other.Axes, alike) || l.Empty(env))
}

// WholeElements reports whether the strides and the offset are whole numbers of elements.
func (l Layout) WholeElements() bool {
	_, whole := l.InElements(l.Offset)
	for i := 0; i < len(l.Axes) && whole; i++ {
		_, whole = l.InElements(l.Axes[i].Stride)
	}
	return whole
}
