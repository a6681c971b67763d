package numpy

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// mergedAxes returns the input with the reduced axes as one, and that axis. Several are moved last and reshaped.
func mergedAxes(k *kernel.Call, reduced []int) (layout.Layout, int) {
	if len(reduced) == 1 {
		return k.X.Layout, reduced[0]
	}
	kept := axesOtherThan(k.X.Layout, reduced)
	order := slices.Concat(kept, slices.Sorted(slices.Values(reduced)))
	shape := append(k.X.Permute(kept).Shape(), k.X.Permute(reduced).Count())
	return afterReshape(k, k.X.Permute(order), shape), len(kept)
}

// withKeptAxes puts the reduced axes back as None does, if the call asks for that. They follow so many leading axes.
func withKeptAxes(k *kernel.Call, l layout.Layout, reduced []int, leading int) layout.Layout {
	if !k.Bool("keepdims") {
		return l
	}
	k.Keeps0D, k.Unowned = true, true
	for _, d := range slices.Sorted(slices.Values(reduced)) {
		l = l.Insert(leading+d, dim.Of(1), dim.Of(0))
	}
	return l
}

func copyToSort(k *kernel.Call) {
	k.CopyTo(k.Input(), k.RowMajorLike(k.Input()), ops.Because(ops.AskedToCopy, "%s reorders a copy of the input", k.Op.Called()))
}

func median(k *kernel.Call) (layout.Layout, error) {
	reduced := listedAxes(k)
	copyToSort(k)
	x, d := mergedAxes(k, reduced)
	x = emptyLike(k.Env, x, "K", x.DType)
	middle := func(count int64) layout.Layout {
		return meanOf(k, x.WithAxis(d, dim.Of(count), x.Axes[d].Stride), []int{d}, false)
	}
	// Whether one or two elements are in the middle matters only to the strides of size-1 axes.
	result := middle(2)
	if odd := middle(1); !sameByteStrides(odd, result) && !k.Env.IsZero(x.Axes[d].Size.Mod(dim.Of(2))) {
		result = odd
	}
	return withKeptAxes(k, result, reduced, 0), nil
}

func nanMedian(k *kernel.Call) (layout.Layout, error) {
	const longAxis = 600 // from which NumPy takes one slice at a time
	if k.X.Empty(k.Env) {
		return nanMoment(mean, false)(k)
	}
	reduced := listedAxes(k)
	x, d := mergedAxes(k, reduced)
	dtype := ops.NumPy.FloatOf(x.DType)
	result := newArray(k, rules.ReducedShape(x.Shape(), []int{d}, false), dtype)
	// For a short axis, it gathers the two middle elements by the counts of those that are not NaN.
	isNaN := emptyLike(k.Env, x, "K", layout.Bool)
	if !isNaN.Contiguous(k.Env) && !isNaN.FContiguous(k.Env) { // or else the mask takes the order of the sorted copy
		isNaN = emptyLike(k.Env, arithmetic(k, temporary(x)).Layout, "K", layout.Bool)
	}
	counts := temporary(reduceLayout(k, isNaN, []int{d}, layout.Int64, true))
	counts = arithmetic(k, counts)
	pairs := reduceLayout(k, afterConcatenate(k, d, counts, counts).Layout, nil, dtype, true)
	if short := reduceLayout(k, pairs, []int{d}, dtype, false); !sameByteStrides(short, result) && k.Env.Less(x.Axes[d].Size, dim.Of(longAxis)) {
		result = short
	}
	k.Unowned = result.Rank() > 0
	return withKeptAxes(k, result, reduced, 0), nil
}

func quantile(k *kernel.Call) (layout.Layout, error) {
	q, ignoresNaN := k.Arg("q"), strings.HasPrefix(k.Op.Called(), "nan")
	kernel.Check(k.CheckDType(k.X.DType, kernel.NonComplex))
	kernel.Check(checkQuantiles(k, q))
	if ignoresNaN && k.X.Empty(k.Env) {
		return nanMoment(mean, false)(k)
	}
	reduced := listedAxes(k)
	dtype := quantileDType(k, q)
	if k.X.Permute(reduced).Empty(k.Env) {
		return layout.Layout{}, ops.Raise(ops.IndexError, ops.ShapeMismatch, "an empty axis has no quantiles")
	}
	kept := rules.ReducedShape(k.X.Shape(), reduced, false)
	order := layout.RowMajor(q.Rank() + len(kept))
	switch {
	case q.Rank() < 2 || q.Contiguous(k.Env) && !ignoresNaN:
	case len(kept) > 0 || k.Str("method") != "linear" || !q.DType.Inexact() || slices.ContainsFunc(q.Shape(), k.Env.IsOne):
		return layout.Layout{}, ops.NoRule("this matrix of quantiles", "flatten q")
	default: // the result then has the order of the weights that it interpolates with
		order = layout.IteratorOrder(k.Env, q.Shape(), q.Layout)
	}
	if ignoresNaN {
		order, k.Unowned = slices.Concat(order[q.Rank():], order[:q.Rank()]), len(kept) > 0
	} else {
		copyToSort(k)
	}
	return withKeptAxes(k, layout.FreshNumPy(k.Env, append(q.Shape(), kept...), dtype, order), reduced, q.Rank()), nil
}

func checkQuantiles(k *kernel.Call, q kernel.Operand) error {
	most, values := 1.0, []ops.Value{q.Number}
	if strings.HasSuffix(k.Op.Called(), "percentile") {
		most = 100
	}
	if q.Tensor != nil {
		values = k.Elements(q.Tensor)
	}
	for _, v := range values {
		if f, known := ops.AsFloat(v); known && (f < 0 || f > most) {
			return ops.Reject(ops.OutOfRange, "q must be from 0 to %v, and is %v", most, v)
		}
	}
	if q.DType == layout.Bool || q.DType.Class() == layout.Complex {
		return ops.NoRule("quantiles of "+q.DType.String(), "give floats")
	}
	return kernel.CheckRank(q, 0, 2)
}

// quantileDType is the input's dtype if the method picks elements, and a float if it interpolates.
func quantileDType(k *kernel.Call, q kernel.Operand) layout.DType {
	method := k.Str("method")
	if strings.HasSuffix(k.Op.Called(), "percentile") {
		q.DType = ops.NumPy.FloatOf(q.DType)
	}
	switch {
	case ops.HasWord("lower higher nearest inverted_cdf closest_observation", method), method == "linear" && q.DType.Integer():
		return k.X.DType
	case !ops.HasWord("linear midpoint averaged_inverted_cdf interpolated_inverted_cdf hazen weibull median_unbiased normal_unbiased", method):
		kernel.Check(ops.Reject(ops.BadArgument, "NumPy has no method %q for quantiles", diag.Clip(method)))
	case q.Number != nil:
		q = anyFloat(k)
	case q.DType.Integer():
		kernel.Check(ops.NoRule("integer quantiles with this method", "give floats"))
	}
	kernel.Check(k.CheckDType(k.X.DType, kernel.Numeric))
	return resultType(k.Input(), q)
}
