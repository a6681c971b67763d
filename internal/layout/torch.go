package layout

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
)

// LooksChannelsLast reports whether PyTorch would choose channels-last for a result computed from l.
// Unlike [Layout.ChannelsLast], it allows gaps, and the strides of size-1 dims matter.
func (l Layout) LooksChannelsLast(env *dim.Env) bool {
	if l.Rank() != 4 && l.Rank() != 5 || l.Empty(env) {
		return false
	}
	channelStride := l.Axes[1].Stride
	if env.IsZero(channelStride) {
		return false
	}
	innerExtent := dim.Of(0)
	for _, d := range slices.Backward(ChannelsLast(l.Rank())) {
		a := l.Axes[d]
		if env.Less(a.Stride, innerExtent) || d == 0 && env.Eq(innerExtent, channelStride) {
			return false
		}
		innerExtent = a.Stride.Mul(a.Size)
	}
	return true
}

// LoopOrderTorch returns the order in which PyTorch's elementwise loop nests the dims of this one operand.
func (l Layout) LoopOrderTorch(env *dim.Env) Order { return torchOrder(env, l) }

// torchOrder returns the order in which PyTorch nests a result's dims, for operands that all have the result's
// shape. For each pair of dims, the first operand that is not broadcast along them and does not tie decides.
//
// The comparison is not transitive, so the outcome depends on this exact insertion sort.
func torchOrder(env *dim.Env, operands ...Layout) Order {
	fastestFirst := ColumnMajor(operands[0].Rank())
	for i := 1; i < len(fastestFirst); i++ {
		moving := i
		for j := i - 1; j >= 0; j-- {
			comparison := compareForTorch(env, operands, fastestFirst[j], fastestFirst[moving])
			if comparison < 0 {
				break
			}
			if comparison > 0 {
				fastestFirst[j], fastestFirst[moving] = fastestFirst[moving], fastestFirst[j]
				moving = j
			}
		}
	}
	slices.Reverse(fastestFirst)
	return fastestFirst
}

// compareForTorch is negative if dim a belongs inside dim b, positive if outside, and 0 if no operand decides.
func compareForTorch(env *dim.Env, operands []Layout, a, b int) int {
	for _, operand := range operands {
		x, y := operand.Axes[a], operand.Axes[b]
		switch {
		case env.IsZero(x.Stride) || env.IsZero(y.Stride):
		case env.Less(x.Stride, y.Stride):
			return -1
		case env.Less(y.Stride, x.Stride) || env.Less(y.Size, x.Size):
			return 1
		}
	}
	return 0
}

// Preserved returns the layout of a PyTorch copy under preserve_format: a dense tensor keeps its strides,
// and any other is packed in the order of its strides.
func (l Layout) Preserved(env *dim.Env, dtype DType) Layout {
	if !l.Dense(env) {
		return Packed(env, l.Shape(), dtype, torchOrder(env, l)).WithEdgesOf(l)
	}
	axes := slices.Clone(l.Axes)
	for i, a := range axes {
		axes[i].Stride = a.Stride.FloorDiv(l.ItemSize()).Scale(dtype.Size())
	}
	return Layout{Axes: axes, DType: dtype}
}

// ElementwiseTorch returns the result that PyTorch allocates for operands that broadcast to shape.
// A Python number is an operand of rank 0.
func ElementwiseTorch(env *dim.Env, shape []dim.Dim, dtype DType, operands ...Layout) Layout {
	rank := len(shape)
	if every(operands, func(l Layout) bool { return l.HasShape(env, shape) }) {
		switch {
		case every(operands, func(l Layout) bool { return l.Contiguous(env) }):
			return Packed(env, shape, dtype, RowMajor(rank))
		case rank == 4 && every(operands, func(l Layout) bool { return l.ChannelsLast(env) }):
			return PackedWithZeroStrides(shape, dtype, ChannelsLast(rank))
		case every(operands, func(l Layout) bool { return l.Dense(env) && l.sameElementStrides(env, operands[0]) }):
			return operands[0].Preserved(env, dtype)
		}
	}
	order := torchOrder(env, broadcastAll(env, shape, operands)...)
	if slices.IsSorted(order) {
		return Packed(env, shape, dtype, order)
	}
	return PackedWithZeroStrides(shape, dtype, order)
}

func (l Layout) sameElementStrides(env *dim.Env, other Layout) bool {
	return slices.EqualFunc(l.Axes, other.Axes, func(a, b Axis) bool {
		return env.Eq(a.Stride.Scale(other.DType.Size()), b.Stride.Scale(l.DType.Size()))
	})
}
