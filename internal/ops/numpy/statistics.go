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
		fromFirst   = "x, axis: ints | None = 0, *, keepdims: truth = False"
		cumulative  = "x, axis: int = None, dtype: dtype = None"
		alongFirst  = "x, axis: int = 0, dtype: dtype = None"
		ofQuantiles = "x, q: operand, axis: ints = None, *, method: str = linear, keepdims: truth = False"
	)
	return slices.Concat([]ops.Op{
		functionOp("nansum nanprod", axesAndDType, withoutNaN(sum), "As sum and prod, on a copy without NaN."),
		functionOp("nanmean", axesAndDType, withoutNaN(nanMoment(mean, false)), "As mean, on a copy without NaN."),
		functionOp("nanvar nanstd", axesAndDType+", ddof: number = 0", withoutNaN(nanMoment(variance, true)), "As var and std, on a copy without NaN."),
		functionOp("nanmax nanmin", axesOnly, amax, "As max and min, ignoring NaN."),
		functionOp("nanargmax nanargmin", "x, axis: int = None, *, keepdims: truth = False", withoutNaN(argmax), "As argmax and argmin, on a copy without NaN."),
		functionOp("nancumsum nancumprod", cumulative, withoutNaN(cumsum), "As cumsum and cumprod, on a copy without NaN."),
		recipeOp("cumulative_sum cumulative_prod", "(x): tensor, *, axis: int = None, dtype: dtype = None, include_initial: truth = False", cumulativeSum,
			"As cumsum and cumprod; more than one axis needs axis."),
		functionOp("add.reduce multiply.reduce", "x, axis: ints | None = 0, dtype: dtype = None, *, keepdims: truth = False", sum, "As sum and prod, along axis 0."),
		functionOp("maximum.reduce minimum.reduce fmax.reduce fmin.reduce", fromFirst, amax, "As max and min, along axis 0."),
		functionOp("logical_and.reduce logical_or.reduce logical_xor.reduce", fromFirst, anyAll, "As all and any, along axis 0."),
		functionOp("add.accumulate multiply.accumulate", alongFirst, accumulate(sumDType), "As cumsum and cumprod, along axis 0."),
		functionOp("maximum.accumulate minimum.accumulate", "x, axis: int = 0", accumulate(func(k *kernel.Call) layout.DType { return k.X.DType }),
			"The largest or smallest so far."),
		recipeOp("ptp", axesOnly, peakToPeak, "max minus min."),
		recipeOp("count_nonzero", axesOnly, countNonzero, "Count the elements that are not 0."),
		recipeOp("average", "x, axis: ints = None, weights: tensor = None, *, keepdims: truth = False", average, "A mean, which may have weights."),
		alsoMethod(functionOp("trace", "x, offset: size = 0, axis1: int = 0, axis2: int = 1, dtype: dtype = None", trace, "The sum along a diagonal.")),
		recipeOp("median", axesOnly, median, "The middle value, found in a copy that keeps the order of the strides."),
		recipeOp("nanmedian", axesOnly, nanMedian, "As median, ignoring NaN."),
		recipeOp("quantile percentile", ofQuantiles, quantile, "Quantiles, found in a copy. The result is in C order, with the axes of q first."),
		recipeOp("nanquantile nanpercentile", ofQuantiles, quantile, "As quantile, ignoring NaN; the axes of q are innermost in memory."),
	}, differenceOps(), sortOps(), histogramOps())
}

// withoutNaN applies a reduction to the copy in which NumPy replaces NaN. Integers need none.
func withoutNaN(reduce kernel.LayoutRule) kernel.LayoutRule {
	return func(k *kernel.Call) (layout.Layout, error) {
		if !k.X.DType.Inexact() {
			return reduce(k)
		}
		clean := k.CopyTo(k.Input(), emptyLike(k.Env, k.X.Layout, "K", k.X.DType), ops.Because(ops.AskedToCopy, "NaN is replaced in a copy of the input"))
		return reduce(&kernel.Call{Call: k.With("x", k.X.WithLayout(clean.Layout))})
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
		reduced, err := namedAxes(k.Call, true)
		return reduceLayout(k, k.X.Layout, reduced, k.DType(dtype), k.Bool("keepdims")), err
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

func cumulativeSum(r *recipe) layout.Layout {
	if r.X.Rank() > 1 && !r.Has("axis") {
		return r.fail(ops.Reject(ops.BadArgument, "%s needs an axis for an array of %d axes", r.Op.Called(), r.X.Rank()))
	}
	totals, err := cumsum(r.Call)
	if !r.check(err) || !r.Bool("include_initial") {
		return totals
	}
	d, _ := r.Axis("axis", totals.Rank())
	first := totals.WithAxis(d, dim.Of(1), totals.Axes[d].Stride)
	first = layout.FreshNumPy(r.Env, first.Shape(), first.DType, keptOrder(r.Env, totals))
	return r.joined(d, temporary(first), temporary(totals)).Layout
}

// joined is np.concatenate.
func (r *recipe) joined(d int, parts ...kernel.Operand) kernel.Operand {
	if !r.check(kernel.CheckRank(parts[0], 1, layout.MaxRank)) {
		return parts[0]
	}
	_, shape, err := rules.JoinedShape(r.Call, parts, d)
	if !r.check(err) {
		return parts[0]
	}
	return temporary(layout.Packed(r.Env, shape, resultType(parts...), layout.ConcatenateOrder(r.Env, kernel.Layouts(parts)...)))
}

func peakToPeak(r *recipe) layout.Layout {
	largest, err := amax(r.Call)
	r.check(err)
	return r.subtract(temporary(largest), temporary(largest)).Layout
}

func countNonzero(r *recipe) layout.Layout {
	reduced, err := namedAxes(r.Call.Call, true)
	r.check(err)
	return reduceLayout(r.Call, r.converted(r.Input(), layout.Bool).Layout, reduced, layout.Int64, r.Bool("keepdims"))
}

// listedAxes is namedAxes for the functions that take a list as well as a tuple.
func (r *recipe) listedAxes() []int {
	if !r.Has("axis") {
		return layout.RowMajor(r.X.Rank())
	}
	axes, err := r.Axes("axis", r.X.Rank())
	r.check(err)
	return axes
}

func average(r *recipe) layout.Layout {
	reduced, keep := r.listedAxes(), r.Bool("keepdims")
	if r.err != nil {
		return layout.Layout{}
	}
	if !r.Has("weights") {
		result := meanOf(r.Call, r.X.Layout, reduced, keep)
		if result.Empty(r.Env) {
			r.check(ops.Raise(ops.ZeroDivisionError, ops.ShapeMismatch, "average divides by the size of its result, which is empty"))
		}
		return result
	}
	weights := r.Arg("weights")
	if weights.Rank() != r.X.Rank() || !slices.EqualFunc(weights.Shape(), r.X.Shape(), r.Env.NeedEq) {
		if !r.Has("axis") {
			return r.fail(ops.Raise(ops.TypeError, ops.ShapeMismatch, "weights of another shape than the input's need an axis"))
		}
		if !r.check(r.CheckShape(weights, r.X.Permute(reduced).Shape()...)) {
			return layout.Layout{}
		}
		sorted := slices.Sorted(slices.Values(reduced))
		weights.Layout = weights.Permute(each.Map(sorted, func(d int) int { return slices.Index(reduced, d) }))
		for d := range r.X.Rank() {
			if !slices.Contains(reduced, d) {
				weights.Layout = weights.Insert(d, dim.Of(1), dim.Of(0))
			}
		}
	}
	dtype := resultType(r.Input(), weights)
	if !r.X.DType.Inexact() {
		dtype = layout.PromoteNumPy(dtype, layout.Float64)
	}
	scale := temporary(reduceLayout(r.Call, weights.Layout, reduced, dtype, keep))
	if weights.Empty(r.Env) && !scale.Empty(r.Env) {
		return r.fail(ops.Raise(ops.ZeroDivisionError, ops.ShapeMismatch, "there are no weights to divide by"))
	}
	products := r.loop(ufunc{takes: kernel.AnyDType, reads: always(dtype)}, r.Input(), weights)
	total := temporary(reduceLayout(r.Call, products.Layout, reduced, dtype, keep))
	return r.reusing(r.arithmetic(total, scale), total, scale).Layout
}

func trace(k *kernel.Call) (layout.Layout, error) {
	diagonal, err := rules.Diagonal(k.Call, "axis1", "axis2", 0)
	if err != nil {
		return layout.Layout{}, err
	}
	return reduceLayout(k, diagonal.Tensor.Layout, []int{diagonal.Tensor.Rank() - 1}, sumDType(k), false), nil
}
