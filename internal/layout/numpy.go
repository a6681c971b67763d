package layout

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
)

// FreshNumPy returns the layout of a newly allocated NumPy array: packed, or all strides 0 if it is empty.
func FreshNumPy(env *dim.Env, shape []dim.Dim, dtype DType, order Order) Layout {
	fresh := PackedThroughZero(shape, dtype, order)
	if fresh.Empty(env) {
		for i := range fresh.Axes {
			fresh.Axes[i].Stride = dim.Of(0)
		}
	}
	return fresh
}

// NumPyOrder returns the order in which NumPy's iterator nests dims to follow its operands, which all have one
// shape. A dim moves inward only if every operand that has a say agrees; size 1 and stride 0 have none.
func NumPyOrder(env *dim.Env, operands ...Layout) Order {
	fastestFirst := ColumnMajor(operands[0].Rank())
	for i := 1; i < len(fastestFirst); i++ {
		moving, place := fastestFirst[i], i
		for j := i - 1; j >= 0; j-- {
			inside, decided := belongsInside(env, operands, moving, fastestFirst[j])
			if decided && !inside {
				break
			}
			if decided {
				place = j
			}
		}
		fastestFirst = slices.Insert(slices.Delete(fastestFirst, i, i+1), place, moving)
	}
	slices.Reverse(fastestFirst)
	return fastestFirst
}

func belongsInside(env *dim.Env, operands []Layout, a, b int) (inside, decided bool) {
	silent := func(a Axis) bool { return env.Eq(a.Size, dim.Of(1)) || env.Eq(a.Stride, dim.Of(0)) }
	for _, operand := range operands {
		x, y := operand.Axes[a], operand.Axes[b]
		if silent(x) || silent(y) {
			continue
		}
		if !env.Less(Abs(env, x.Stride), Abs(env, y.Stride)) {
			return false, true
		}
		decided = true
	}
	return decided, decided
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
