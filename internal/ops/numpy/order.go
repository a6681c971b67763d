package numpy

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// This file has the orders in memory that NumPy gives to new arrays.

// isFortran reports whether an order means Fortran order. A does if the array is F-contiguous and not C-contiguous.
func isFortran(env *dim.Env, l layout.Layout, order string) bool {
	return order == "F" || order == "A" && !l.Contiguous(env) && l.FContiguous(env)
}

// orderLike returns what the order C, F, A or K means for a new array like l.
func orderLike(env *dim.Env, l layout.Layout, order string) layout.Order {
	switch {
	case order != "K":
		return rules.MemoryOrder(isFortran(env, l, order), l.Rank())
	case l.Contiguous(env):
		return layout.RowMajor(l.Rank())
	case l.FContiguous(env):
		return layout.ColumnMajor(l.Rank())
	}
	return l.StrideOrder(env)
}

// askedOrder returns the order C or F if the call asks for one, and else the fallback.
func askedOrder(k *kernel.Call, rank int, fallback layout.Order) layout.Order {
	if order := k.Str("order"); order == "C" || order == "F" {
		return rules.MemoryOrder(order == "F", rank)
	}
	return fallback
}

// newArray returns a new array in C order.
func newArray(k *kernel.Call, shape []dim.Dim, dtype layout.DType) layout.Layout {
	return layout.FreshNumPy(k.Env, shape, dtype, layout.RowMajor(len(shape)))
}

// newVector returns a new array of one axis.
func newVector(k *kernel.Call, length dim.Dim, dtype layout.DType) layout.Layout {
	return newArray(k, []dim.Dim{length}, dtype)
}

// emptyLike returns the layout of np.empty_like: a new array with l's shape, in order C, F, A or K.
func emptyLike(env *dim.Env, l layout.Layout, order string, dtype layout.DType) layout.Layout {
	return layout.FreshNumPy(env, l.Shape(), dtype, orderLike(env, l, order)).WithEdgesOf(l)
}

// resizedLike is emptyLike with another size along one axis.
func resizedLike(k *kernel.Call, l layout.Layout, order string, d int, size dim.Dim, dtype layout.DType) layout.Layout {
	return layout.FreshNumPy(k.Env, shapeWith(l, d, size), dtype, orderLike(k.Env, l, order)).WithEdgesOf(l)
}

// shapeWith returns l's shape with another size along one axis.
func shapeWith(l layout.Layout, d int, size dim.Dim) []dim.Dim {
	return slices.Replace(l.Shape(), d, d+1, size)
}

// iterated returns the array that NumPy's general iterator allocates for some operands, which must broadcast.
func iterated(k *kernel.Call, dtype layout.DType, operands ...layout.Layout) layout.Layout {
	shape := kernel.Must(k.Broadcast(operands...))
	return layout.FreshNumPy(k.Env, shape, dtype, layout.IteratorOrder(k.Env, shape, operands...))
}

// withLeadingAxes is np.array's ndmin. A Fortran array's new axes take the item size as their stride.
func withLeadingAxes(c *ops.Call, l layout.Layout, rank int, order string) layout.Layout {
	stride := l.ItemSize()
	if order != "F" && l.Rank() > 0 && (l.Contiguous(c.Env) || !l.FContiguous(c.Env)) {
		stride = l.Axes[0].Size.Mul(l.Axes[0].Stride)
	}
	for l.Rank() < rank {
		l = l.Insert(0, dim.Of(1), stride)
	}
	return l
}
