package layout

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
)

// Order lists a tensor's dims as they nest in memory, outermost (slowest) first.
type Order []int

// RowMajor is C order: the last dim is the fastest.
func RowMajor(rank int) Order {
	order := make(Order, 0, 8) // room of a fixed size can be on the caller's stack
	for i := range rank {
		order = append(order, i)
	}
	return slices.Clip(order)
}

// ColumnMajor is Fortran order: the first dim is the fastest.
func ColumnMajor(rank int) Order {
	order := RowMajor(rank)
	slices.Reverse(order)
	return order
}

// ChannelsLast is row-major with dim 1 moved innermost. The rank must be at least 2.
func ChannelsLast(rank int) Order {
	return append(slices.Delete(RowMajor(rank), 1, 2), 1)
}

// Inverse returns the permutation that undoes this one.
func (o Order) Inverse() Order {
	inverse := make(Order, len(o))
	for position, d := range o {
		inverse[d] = position
	}
	return inverse
}

// Packed returns the layout without gaps whose dims nest in the given order.
// A dim of size 0 counts as 1 in the strides of the dims outside it.
func Packed(env *dim.Env, shape []dim.Dim, dtype DType, order Order) Layout {
	return pack(shape, dtype, order, func(size dim.Dim) bool { return !env.IsZero(size) })
}

func pack(shape []dim.Dim, dtype DType, order Order, counts func(size dim.Dim) bool) Layout {
	axes := make([]Axis, len(shape))
	stride := dim.Of(dtype.Size())
	for _, d := range slices.Backward(order) {
		if axes[d] = (Axis{Size: shape[d], Stride: stride}); counts(shape[d]) {
			stride = stride.Mul(shape[d])
		}
	}
	return Layout{Axes: axes, DType: dtype}
}

// PackedRowMajor returns the C-contiguous layout.
func PackedRowMajor(env *dim.Env, shape []dim.Dim, dtype DType) Layout {
	return Packed(env, shape, dtype, RowMajor(len(shape)))
}

// PackedWithZeroStrides is Packed, except that a size of 0 counts as 0, so the dims outside it get stride 0.
func PackedWithZeroStrides(shape []dim.Dim, dtype DType, order Order) Layout {
	return pack(shape, dtype, order, func(dim.Dim) bool { return true })
}

// PackedIn reports whether the dims above size 1 nest in the given order without gaps.
func (l Layout) PackedIn(env *dim.Env, order Order) bool {
	return l.packed(env, func(i int) int { return order[i] })
}

func (l Layout) packed(env *dim.Env, dimAt func(position int) int) bool {
	want := l.ItemSize()
	for i := l.Rank() - 1; i >= 0; i-- {
		a := &l.Axes[dimAt(i)]
		if !hasStrideOrSizeOne(env, a, want) {
			return false
		}
		want = want.Mul(a.Size)
	}
	return true
}

// hasStrideOrSizeOne reports whether the axis has this stride, or has size 1 so that its stride does not matter.
// Identical comes first because it needs no assumption about named sizes.
func hasStrideOrSizeOne(env *dim.Env, a *Axis, stride dim.Dim) bool {
	return dim.Identical(a.Stride, stride) || env.IsOne(a.Size) || env.Eq(a.Stride, stride)
}

// Contiguous is PyTorch's is_contiguous and NumPy's C_CONTIGUOUS. It is true for empty tensors.
func (l Layout) Contiguous(env *dim.Env) bool {
	return l.packed(env, func(i int) int { return i }) || l.Empty(env)
}

// FContiguous is NumPy's F_CONTIGUOUS. It is true for empty tensors.
func (l Layout) FContiguous(env *dim.Env) bool {
	return l.packed(env, func(i int) int { return l.Rank() - 1 - i }) || l.Empty(env)
}

// ChannelsLast is PyTorch's is_contiguous for channels_last at rank 4 and channels_last_3d at rank 5.
// Unlike Contiguous, it checks the strides of empty tensors too.
func (l Layout) ChannelsLast(env *dim.Env) bool {
	return l.Rank() == 4 && l.PackedIn(env, Order{0, 2, 3, 1}) || l.Rank() == 5 && l.PackedIn(env, Order{0, 2, 3, 4, 1})
}

// StrideOrder sorts the dims by decreasing absolute stride, with ties in dim order. It is NumPy's order K.
func (l Layout) StrideOrder(env *dim.Env) Order {
	skipsNone := func(Axis) bool { return false }
	return sortDims(RowMajor(l.Rank()), []Layout{l}, skipsNone, func(a, b Axis) bool { return hasSmallerStride(env, b, a) })
}

// Dense reports whether the elements fill one range of storage, each once, in any order of dims.
func (l Layout) Dense(env *dim.Env) bool {
	if l.Contiguous(env) {
		return true
	}
	remaining := slices.Clone(l.Axes)
	for want := l.ItemSize(); len(remaining) > 0; {
		next := slices.IndexFunc(remaining, func(a Axis) bool { return dim.Identical(a.Stride, want) && !env.IsOne(a.Size) })
		if next < 0 {
			next = slices.IndexFunc(remaining, func(a Axis) bool { return hasStrideOrSizeOne(env, &a, want) })
		}
		if next < 0 {
			return false
		}
		want = want.Mul(remaining[next].Size)
		remaining = slices.Delete(remaining, next, next+1)
	}
	return true
}

func hasSmallerStride(env *dim.Env, a, b Axis) bool {
	return env.Less(Abs(env, a.Stride), Abs(env, b.Stride))
}

// Abs returns a stride without its sign.
func Abs(env *dim.Env, stride dim.Dim) dim.Dim {
	if env.IsNegative(stride) {
		return stride.Neg()
	}
	return stride
}
