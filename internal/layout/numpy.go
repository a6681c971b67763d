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

// NumPyOrder returns the order in which NumPy's iterator nests dims, for operands that all have one shape.
// A dim moves inside another only if its stride is smaller in every operand that is not broadcast along the two.
func NumPyOrder(env *dim.Env, operands ...Layout) Order {
	isBroadcast := func(a Axis) bool { return env.Eq(a.Size, dim.Of(1)) || env.Eq(a.Stride, dim.Of(0)) }
	order := insertionSort(ColumnMajor(operands[0].Rank()), func(a, b int) dim.Truth {
		inside := dim.Either
		for _, operand := range operands {
			x, y := operand.Axes[a], operand.Axes[b]
			if isBroadcast(x) || isBroadcast(y) {
				continue
			}
			if !hasSmallerStride(env, x, y) {
				return dim.No
			}
			inside = dim.Yes
		}
		return inside
	})
	slices.Reverse(order)
	return order
}

// insertionSort sorts dims in place by a comparison that may be undecided. Each dim is compared with those before
// it until the answer is No, and goes in front of the last one for which the answer was Yes.
func insertionSort(order Order, goesBefore func(a, b int) dim.Truth) Order {
	for i, d := range order {
		position := i
		for j := i - 1; j >= 0; j-- {
			if answer := goesBefore(d, order[j]); answer == dim.No {
				break
			} else if answer == dim.Yes {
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

// IteratorOrder is NumPyOrder for operands that broadcast to shape.
func IteratorOrder(env *dim.Env, shape []dim.Dim, operands ...Layout) Order {
	return NumPyOrder(env, broadcastAll(env, shape, operands)...)
}

// ConcatenateOrder returns the order of the result of np.concatenate. Unlike the iterator, it sorts from the outside
// in and compares strides of 0 too. A dim moves outside another only if its stride is larger in every operand in which
// neither has size 1.
func ConcatenateOrder(env *dim.Env, operands ...Layout) Order {
	return insertionSort(RowMajor(operands[0].Rank()), func(a, b int) dim.Truth {
		outside := dim.Either
		for _, operand := range operands {
			x, y := operand.Axes[a], operand.Axes[b]
			if !isNotOne(env, x.Size) || !isNotOne(env, y.Size) {
				continue
			}
			if !hasSmallerStride(env, y, x) {
				return dim.No
			}
			outside = dim.Yes
		}
		return outside
	})
}
