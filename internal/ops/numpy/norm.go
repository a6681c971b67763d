package numpy

import (
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func normOps() []ops.Op {
	return []ops.Op{
		uncountedOp("norm", "x, ord: any = None, axis: ints = None, keepdims: truth = False", ops.Linalg, linalgNorm,
			"The norm of vectors along an axis, or of matrices along two. The other axes keep their order in memory."),
		uncountedOp("matrix_norm", "x, *, keepdims: truth = False, ord: any = fro", ops.Linalg,
			func(k *kernel.Call) (layout.Layout, error) {
				return normAlong(k, k.X.Layout, []int{-2, -1}, k.Bool("keepdims"))
			}, "As norm, along the last two axes."),
		uncountedOp("vector_norm", "x, *, axis: ints = None, keepdims: truth = False, ord: any = 2", ops.Linalg, mergedNorm,
			"As norm, with several axes merged into one."),
	}
}

func linalgNorm(k *kernel.Call) (layout.Layout, error) {
	switch {
	case ops.Is[ops.List](k.Value("axis")):
		return layout.Layout{}, ops.Raise(ops.TypeError, ops.BadArgument, "two axes go in a tuple here, not in a list")
	case k.Has("axis"):
		return normAlong(k, k.X.Layout, k.Ints("axis"), k.Bool("keepdims"))
	case k.Has("ord"):
		return normAlong(k, k.X.Layout, layout.RowMajor(k.X.Rank()), k.Bool("keepdims"))
	}
	return newArray(k, rules.ReducedShape(k.X.Shape(), layout.RowMajor(k.X.Rank()), k.Bool("keepdims")), ops.NumPy.FloatOf(k.X.DType).RealPart()), nil
}

func mergedNorm(k *kernel.Call) (layout.Layout, error) {
	l, along := k.X.Layout, k.Ints("axis")
	axes, err := namedAxes(k.Call, false)
	if !ops.IsConstantInt(k.Value("axis")) {
		kernel.Check(err)
		l = l.Permute(slices.Concat(axes, axesOtherThan(l, axes)))
		l, along = afterReshape(k, l, append([]dim.Dim{dim.Product(l.Shape()[:len(axes)])}, l.Shape()[len(axes):]...)), []int{0}
	}
	l = kernel.Must(normAlong(k, l, along, false)) // it checks a single axis, after the order
	return afterReshape(k, l, rules.ReducedShape(k.X.Shape(), axes, k.Bool("keepdims"))), nil
}

func normAlong(k *kernel.Call, l layout.Layout, axes []int, keep bool) (layout.Layout, error) {
	if len(axes) != 1 && len(axes) != 2 {
		return l, ops.Reject(ops.WrongRank, "a norm of this order is taken along one axis or two, not %d", len(axes))
	}
	order := k.Value("ord")
	if len(axes) == 1 && ops.Is[ops.Str](order) {
		return l, ops.Reject(ops.BadArgument, "the order of a vector's norm is a number, not %v", order)
	}
	axes = kernel.Must(ops.WrapAxes(axes, l.Rank()))
	if _, known := ops.AsFloat(order); !known && order != nil && !ops.Is[ops.Str](order) {
		return l, ops.NoRule("this order of a norm", "give a number")
	}
	if l = afterCast(k, l, ops.NumPy.FloatOf(l.DType)); len(axes) == 1 {
		return vectorNorm(k, l, order, axes[0], keep)
	}
	result := kernel.Must(matrixNorm(k, l, order, axes[0], axes[1]))
	return afterReshape(k, result, rules.ReducedShape(l.Shape(), axes, keep)), nil
}

func vectorNorm(k *kernel.Call, l layout.Layout, order ops.Value, d int, keep bool) (layout.Layout, error) {
	p, _ := ops.AsFloat(order)
	magnitudes := afterUfunc(k, l, l.DType.RealPart())
	switch {
	case order == nil || p == 2:
		return rootOfSquares(k, l, []int{d}, keep), nil
	case p == 0:
		magnitudes = emptyLike(k.Env, magnitudes, "K", magnitudes.DType)
	}
	return reduceLayout(k, magnitudes, []int{d}, magnitudes.DType, keep), checkHasSmallest(k, math.IsInf(p, -1), l.Axes[d].Size)
}

func rootOfSquares(k *kernel.Call, l layout.Layout, axes []int, keep bool) layout.Layout {
	conjugate := l
	if l.DType.Class() == layout.Complex {
		conjugate = afterUfunc(k, l, l.DType)
	}
	squares := afterMultiply(k, conjugate, l)
	return afterUfunc(k, reduceLayout(k, squares, axes, l.DType.RealPart(), keep), l.DType.RealPart())
}

func matrixNorm(k *kernel.Call, l layout.Layout, order ops.Value, rows, columns int) (layout.Layout, error) {
	p, _ := ops.AsFloat(order)
	dtype := l.DType.RealPart()
	switch {
	case order == nil || order == ops.Str("fro") || order == ops.Str("f"):
		return rootOfSquares(k, l, []int{rows, columns}, false), nil
	case math.Abs(p) == 2 || order == ops.Str("nuc"):
		m := stackOf(k, withAxesLast(l, rows, columns), false)
		kernel.Check(m.badDType)
		return reduceLayout(k, m.singularValues(), []int{l.Rank() - 2}, dtype, false), checkHasSmallest(k, p < 0, m.shorterSide())
	case math.IsInf(p, 0):
		rows, columns = columns, rows
	case math.Abs(p) != 1:
		return l, ops.Reject(ops.BadArgument, "a matrix has no norm of order %v", order)
	}
	sums := reduceLayout(k, afterUfunc(k, l, dtype), []int{rows}, dtype, false)
	if columns > rows {
		columns--
	}
	return reduceLayout(k, sums, []int{columns}, dtype, false), checkHasSmallest(k, p < 0, sums.Axes[columns].Size)
}

func checkHasSmallest(k *kernel.Call, takesSmallest bool, count dim.Dim) error {
	if takesSmallest && !k.AtLeast(count, 1) {
		return ops.Reject(ops.ShapeMismatch, "a norm of this order takes the smallest value along an axis, and that axis is empty")
	}
	return nil
}
