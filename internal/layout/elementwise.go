package layout

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
)

// Stretched returns l as an elementwise loop over shape reads it: missing and repeated dims have stride 0.
func (l Layout) Stretched(env *dim.Env, shape []dim.Dim) Layout {
	axes := make([]Axis, len(shape))
	missing := len(shape) - l.Rank()
	for d, size := range shape {
		axes[d] = Axis{Size: size}
		if d >= missing && env.Eq(l.Axes[d-missing].Size, size) {
			axes[d] = l.Axes[d-missing]
		}
	}
	return Layout{axes, l.Offset, l.DType}
}

func stretchAll(env *dim.Env, shape []dim.Dim, operands []Layout) []Layout {
	stretched := make([]Layout, len(operands))
	for i, operand := range operands {
		stretched[i] = operand.Stretched(env, shape)
	}
	return stretched
}

func every(operands []Layout, holds func(Layout) bool) bool {
	return !slices.ContainsFunc(operands, func(l Layout) bool { return !holds(l) })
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
			return PackedThroughZero(shape, dtype, ChannelsLast(rank))
		case every(operands, func(l Layout) bool { return l.Dense(env) && l.sameElementStrides(env, operands[0]) }):
			return operands[0].Preserved(env, dtype)
		}
	}
	order := TorchOrder(env, stretchAll(env, shape, operands)...)
	if slices.IsSorted(order) {
		return Packed(env, shape, dtype, order)
	}
	return PackedThroughZero(shape, dtype, order)
}

func (l Layout) sameElementStrides(env *dim.Env, other Layout) bool {
	return slices.EqualFunc(l.Axes, other.Axes, func(a, b Axis) bool {
		return env.Eq(a.Stride.Scale(other.DType.Size()), b.Stride.Scale(l.DType.Size()))
	})
}

// UfuncOrder returns the order of the result that a NumPy ufunc allocates when no operand needs a cast.
// Operands of one shape and one contiguous order skip the iterator, which shows in the strides of size-1 dims.
func UfuncOrder(env *dim.Env, shape []dim.Dim, operands ...Layout) Order {
	arrays := slices.DeleteFunc(slices.Clone(operands), func(l Layout) bool { return l.Rank() == 0 })
	if every(arrays, func(l Layout) bool { return l.HasShape(env, shape) }) {
		switch {
		case every(arrays, func(l Layout) bool { return l.Contiguous(env) }):
			return RowMajor(len(shape))
		case every(arrays, func(l Layout) bool { return l.FContiguous(env) }):
			return ColumnMajor(len(shape))
		}
	}
	return IteratorOrder(env, shape, operands...)
}

// IteratorOrder is NumPyOrder for operands that broadcast to shape.
func IteratorOrder(env *dim.Env, shape []dim.Dim, operands ...Layout) Order {
	return NumPyOrder(env, stretchAll(env, shape, operands)...)
}

// ConcatenateOrder returns the order of the result of np.concatenate. Unlike the iterator, it sorts from the
// outside in, and a stride of 0 has a say: a dim moves outward if every operand agrees, those aside in which one
// of the two dims has size 1.
func ConcatenateOrder(env *dim.Env, operands ...Layout) Order {
	order := RowMajor(operands[0].Rank())
	for i := 1; i < len(order); i++ {
		moving, place := order[i], i
		for j := i - 1; j >= 0; j-- {
			abstains := func(l Layout) bool {
				return !isNotOne(env, l.Axes[moving].Size) || !isNotOne(env, l.Axes[order[j]].Size)
			}
			allows := func(l Layout) bool {
				return abstains(l) || env.Less(Abs(env, l.Axes[order[j]].Stride), Abs(env, l.Axes[moving].Stride))
			}
			if !every(operands, allows) {
				break
			}
			if !every(operands, abstains) {
				place = j
			}
		}
		order = slices.Insert(slices.Delete(order, i, i+1), place, moving)
	}
	return order
}
