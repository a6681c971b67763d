package numpy

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func statisticOps() []ops.Op {
	const (
		fromFirst   = "x, axis: ints | None = 0, *, keepdims: truth = False, dtype: default = None" + initial + mask
		overwrite   = ", overwrite_input: default = False"
		cumulative  = "x, axis: int = None, dtype: dtype = None"
		alongFirst  = "x, axis: int = 0, dtype: dtype = None"
		ofQuantiles = "x, q: operand, axis: ints = None, *, method: str = linear, keepdims: truth = False, weights: default = None" + overwrite
	)
	return slices.Concat([]ops.Op{
		computeOp("nansum nanprod", axesAndDType+noInitial+noMask, ops.Function, withoutNaN(sum), "As sum and prod, on a copy without NaN.").WithOut(ops.PlainOut),
		computeOp("nanmean", axesAndDType+noMask, ops.Function, withoutNaN(nanMoment(mean, false)), "As mean, on a copy without NaN.").WithOut(ops.PlainOut),
		computeOp("nanvar nanstd", axesAndDType+spreadOptions, ops.Function, withoutNaN(nanMoment(variance, true)),
			"As var and std, on a copy without NaN.").WithOut(ops.PlainOut),
		computeOp("nanmax nanmin", axesOnly+noInitial+noMask, ops.Function, amax, "As max and min, ignoring NaN.").WithOut(ops.PlainOut),
		computeOp("nanargmax nanargmin", "x, axis: int = None, *, keepdims: truth = False", ops.Function, withoutNaN(argmax),
			"As argmax and argmin, on a copy without NaN.").WithOut(ops.PlainOut),
		computeOp("nancumsum nancumprod", cumulative, ops.Function, withoutNaN(cumsum), "As cumsum and cumprod, on a copy without NaN.").WithOut(ops.PlainOut),
		uncountedOp("cumulative_sum cumulative_prod", "(x): tensor, *, axis: int = None, dtype: dtype = None, include_initial: truth = False", ops.Function, cumulativeSum,
			"As cumsum and cumprod; more than one axis needs axis.").WithOut(ops.PlainOut),
		computeOp("add.reduce multiply.reduce", "x, axis: ints | None = 0, dtype: dtype = None, *, keepdims: truth = False"+initial+mask, ops.Function, withMask(sum),
			"As sum and prod, along axis 0."),
		computeOp("maximum.reduce minimum.reduce fmax.reduce fmin.reduce", fromFirst, ops.Function, withMask(amax), "As max and min, along axis 0."),
		computeOp("logical_and.reduce logical_or.reduce logical_xor.reduce", fromFirst, ops.Function, withMask(anyAll), "As all and any, along axis 0."),
		computeOp("add.accumulate multiply.accumulate", alongFirst, ops.Function, accumulate(sumDType), "As cumsum and cumprod, along axis 0."),
		computeOp("maximum.accumulate minimum.accumulate", "x, axis: int = 0, *, dtype: default = None",
			ops.Function, accumulate(func(k *kernel.Call) layout.DType { return k.X.DType }),
			"The largest or smallest so far."),
		uncountedOp("ptp", axesOnly, ops.Function, peakToPeak, "max minus min.").WithOut(ops.PlainOut),
		uncountedOp("count_nonzero", axesOnly, ops.Function, countNonzero, "Count the elements that are not 0."),
		uncountedOp("average", "x, axis: ints = None, weights: tensor = None, *, keepdims: truth = False, returned: default = False", ops.Function, average,
			"A mean, which may have weights."),
		computeOp("trace", "x, offset: size = 0, axis1: int = 0, axis2: int = 1, dtype: dtype = None",
			ops.Method|ops.Function, trace, "The sum along a diagonal.").WithOut(ops.PlainOut),
		uncountedOp("median", axesOnly+overwrite, ops.Function, median, "The middle value, found in a copy that keeps the order of the strides.").WithOut(ops.PlainOut),
		uncountedOp("nanmedian", axesOnly+overwrite, ops.Function, nanMedian, "As median, ignoring NaN.").WithOut(ops.PlainOut),
		uncountedOp("quantile percentile", ofQuantiles,
			ops.Function, quantile, "Quantiles, found in a copy. The result is in C order, with the axes of q first.").WithOut(ops.PlainOut),
		uncountedOp("nanquantile nanpercentile", ofQuantiles, ops.Function, quantile, "As quantile, ignoring NaN; the axes of q are innermost in memory.").WithOut(ops.PlainOut),
	}, differenceOps(), sortOps(), histogramOps())
}

// withoutNaN applies a reduction to the copy in which NumPy replaces NaN. Integers need none.
func withoutNaN(reduce kernel.LayoutRule) kernel.LayoutRule {
	return func(k *kernel.Call) (layout.Layout, error) {
		if !k.X.DType.Inexact() {
			return reduce(k)
		}
		clean := k.CopyTo(k.Input(), emptyLike(k.Env, k.X.Layout, "K", k.X.DType), ops.Because(ops.AskedToCopy, "NaN is replaced in a copy of the input"))
		inner := &kernel.Call{Call: k.With("x", k.X.WithLayout(clean.Layout))}
		inner.X.ReadOnly = false
		result, err := reduce(inner)
		for _, hidden := range inner.Hidden {
			hidden.Operand = k.X
			k.Hidden = append(k.Hidden, hidden)
		}
		return result, err
	}
}

// nanMoment is nanmean or nanvar, which for floats are sums that are then divided in place.
func nanMoment(ofIntegers kernel.LayoutRule, isReal bool) kernel.LayoutRule {
	return func(k *kernel.Call) (layout.Layout, error) {
		dtype := k.X.DType
		switch {
		case !dtype.Inexact():
			return ofIntegers(k)
		case !k.DType(dtype).Inexact():
			return layout.Layout{}, ops.Reject(ops.WrongDType, "%s of floats cannot give %s", k.Op.Called(), k.DType(dtype))
		case isReal:
			dtype = dtype.RealPart()
		}
		return reduceInput(k, k.DType(dtype))
	}
}

func accumulate(dtype func(*kernel.Call) layout.DType) kernel.LayoutRule {
	return func(k *kernel.Call) (layout.Layout, error) {
		if k.X.Rank() == 0 {
			return layout.Layout{}, ops.Raise(ops.TypeError, ops.WrongRank, "a 0-d array has no axis to accumulate along")
		}
		_, err := k.Axis("axis", k.X.Rank())
		return reduceLayout(k, k.X.Layout, nil, dtype(k), true), err
	}
}

func cumulativeSum(k *kernel.Call) (layout.Layout, error) {
	if k.X.Rank() > 1 && !k.Has("axis") {
		return layout.Layout{}, ops.Reject(ops.BadArgument, "%s needs an axis for an array of %d axes", k.Op.Called(), k.X.Rank())
	}
	totals := kernel.Must(cumsum(k))
	if !k.Bool("include_initial") {
		return totals, nil
	}
	d, _ := k.Axis("axis", totals.Rank())
	first := resizedLike(k, totals, "K", d, dim.Of(1), totals.DType)
	return afterConcatenate(k, d, temporary(first), temporary(totals)).Layout, nil
}

func peakToPeak(k *kernel.Call) (layout.Layout, error) {
	largest := kernel.Must(amax(k))
	return ofNumbers.of(k, temporary(largest), temporary(largest)).Layout, nil
}

func countNonzero(k *kernel.Call) (layout.Layout, error) {
	reduced := kernel.Must(namedAxes(k.Call, true))
	return reduceLayout(k, afterCast(k, k.X.Layout, layout.Bool), reduced, layout.Int64, k.Bool("keepdims")), nil
}

// listedAxes is namedAxes for the functions that take a list as well as a tuple.
func listedAxes(k *kernel.Call) []int {
	if !k.Has("axis") {
		return layout.RowMajor(k.X.Rank())
	}
	return kernel.Must(k.Axes("axis", k.X.Rank()))
}

func average(k *kernel.Call) (layout.Layout, error) {
	reduced, keep := listedAxes(k), k.Bool("keepdims")
	if !k.Has("weights") {
		result := meanOf(k, k.X.Layout, reduced, keep)
		if result.Empty(k.Env) {
			kernel.Check(ops.Raise(ops.ZeroDivisionError, ops.ShapeMismatch, "average divides by the size of its result, which is empty"))
		}
		return result, nil
	}
	weights := k.Arg("weights")
	if weights.Rank() != k.X.Rank() || !slices.EqualFunc(weights.Shape(), k.X.Shape(), k.Env.NeedEq) {
		if !k.Has("axis") {
			return layout.Layout{}, ops.Raise(ops.TypeError, ops.ShapeMismatch, "weights of another shape than the input's need an axis")
		}
		kernel.Check(k.CheckShape(weights, k.X.Permute(reduced).Shape()...))
		sorted := slices.Sorted(slices.Values(reduced))
		weights.Layout = weights.Permute(each.Map(sorted, func(d int) int { return slices.Index(reduced, d) }))
		for d := range k.X.Rank() {
			if !slices.Contains(reduced, d) {
				weights.Layout = weights.Insert(d, dim.Of(1), dim.Of(0))
			}
		}
	}
	dtype := resultType(k.Input(), weights)
	if !k.X.DType.Inexact() {
		dtype = layout.PromoteNumPy(dtype, layout.Float64)
	}
	scale := temporary(reduceLayout(k, weights.Layout, reduced, dtype, keep))
	if weights.Empty(k.Env) && !scale.Empty(k.Env) {
		return layout.Layout{}, ops.Raise(ops.ZeroDivisionError, ops.ShapeMismatch, "there are no weights to divide by")
	}
	products := ufunc{takes: kernel.AnyDType, reads: always(dtype)}.of(k, k.Input(), weights)
	total := temporary(reduceLayout(k, products.Layout, reduced, dtype, keep))
	return orReused(k, arithmetic(k, total, scale), total, scale).Layout, nil
}

func trace(k *kernel.Call) (layout.Layout, error) {
	diagonal := kernel.Must(rules.Diagonal(k.Call, "axis1", "axis2", 0))
	return reduceLayout(k, diagonal.Tensor.Layout, []int{diagonal.Tensor.Rank() - 1}, sumDType(k), false), nil
}
