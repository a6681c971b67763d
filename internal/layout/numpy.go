package layout

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
)

// FreshNumPy returns the layout of a newly allocated NumPy array: packed, or all strides 0 if it is empty.
func FreshNumPy(env *dim.Env, shape []dim.Dim, dtype DType, order Order) Layout {
	fresh := PackedWithZeroStrides(shape, dtype, order)
	if fresh.Empty(env) {
		for i := range fresh.Axes {
			fresh.Axes[i].Stride = dim.Of(0)
		}
	}
	return fresh
}

// IteratorOrder returns the order in which NumPy's iterator nests dims, for operands that broadcast to shape.
// A dim moves inside another only if its stride is smaller in every operand that is not broadcast along the two.
func IteratorOrder(env *dim.Env, shape []dim.Dim, operands ...Layout) Order {
	isBroadcast := func(a Axis) bool { return env.IsOne(a.Size) || env.IsZero(a.Stride) }
	order := sortDims(ColumnMajor(len(shape)), broadcastAll(env, shape, operands), isBroadcast, func(a, b Axis) bool {
		return hasSmallerStride(env, a, b)
	})
	slices.Reverse(order)
	return order
}

// sortDims is NumPy's insertion sort of dims, in place. A dim moves past an earlier one if goesBefore holds in every
// operand that skips neither. Where all operands skip one of the two, the comparisons further on decide.
func sortDims(order Order, operands []Layout, skips func(Axis) bool, goesBefore func(a, b Axis) bool) Order {
	for i, d := range order {
		position := i
		for j, blocked := i-1, false; j >= 0 && !blocked; j-- {
			compared := false
			for _, operand := range operands {
				if a, b := operand.Axes[d], operand.Axes[order[j]]; !blocked && !skips(a) && !skips(b) {
					compared, blocked = true, !goesBefore(a, b)
				}
			}
			if compared && !blocked {
				position = j
			}
		}
		copy(order[position+1:], order[position:i])
		order[position] = d
	}
	return order
}

// UfuncOrder returns the order of the result that a NumPy ufunc allocates when no operand needs a cast.
// If all operands have one shape and are all C- or all F-contiguous, NumPy skips its iterator. That changes only
// the strides of size-1 dims.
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

// ConcatenateOrder returns the order of the result of np.concatenate. Unlike the iterator, it sorts from the outside
// in and compares strides of 0 too. A dim moves outside another only if its stride is larger in every operand in which
// neither has size 1.
func ConcatenateOrder(env *dim.Env, operands ...Layout) Order {
	isOne := func(a Axis) bool { return env.IsOne(a.Size) }
	return sortDims(RowMajor(operands[0].Rank()), operands, isOne, func(a, b Axis) bool { return hasSmallerStride(env, b, a) })
}
