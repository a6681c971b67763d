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
func (r *recipe) mergedAxes(reduced []int) (layout.Layout, int) {
	if len(reduced) == 1 {
		return r.X.Layout, reduced[0]
	}
	kept := slices.DeleteFunc(layout.RowMajor(r.X.Rank()), func(d int) bool { return slices.Contains(reduced, d) })
	order := slices.Concat(kept, slices.Sorted(slices.Values(reduced)))
	shape := append(r.X.Permute(kept).Shape(), r.X.Permute(reduced).Count())
	if view, conflict := r.X.Permute(order).ViewNumPy(r.Env, shape, false); conflict == nil {
		return view, len(kept)
	}
	return newArray(r.Call, shape, r.X.DType), len(kept)
}

// withKeptAxes puts the reduced axes back as None does, if the call asks for that. They follow so many leading axes.
func (r *recipe) withKeptAxes(l layout.Layout, reduced []int, leading int) layout.Layout {
	if !r.Bool("keepdims") {
		return l
	}
	r.keeps0D, r.isView = true, true
	for _, d := range slices.Sorted(slices.Values(reduced)) {
		l = l.Insert(leading+d, dim.Of(1), dim.Of(0))
	}
	return l
}

func (r *recipe) sortsCopy() {
	r.CopyTo(r.Input(), r.RowMajorLike(r.Input()), ops.Because(ops.AskedToCopy, "%s reorders a copy of the input", r.Op.Called()))
}

func median(r *recipe) layout.Layout {
	reduced := r.listedAxes()
	if r.err != nil {
		return layout.Layout{}
	}
	r.sortsCopy()
	x, d := r.mergedAxes(reduced)
	x = emptyLike(r.Env, x, "K", x.DType)
	middle := func(count int64) layout.Layout {
		return meanOf(r.Call, x.WithAxis(d, dim.Of(count), x.Axes[d].Stride), []int{d}, false)
	}
	// Whether one or two elements are in the middle matters only to the strides of size-1 axes.
	result := middle(2)
	if odd := middle(1); !sameByteStrides(odd, result) && !r.Env.IsZero(x.Axes[d].Size.Mod(dim.Of(2))) {
		result = odd
	}
	return r.withKeptAxes(result, reduced, 0)
}

// ofEmpty is what the functions that ignore NaN give for an empty array.
func (r *recipe) ofEmpty() layout.Layout {
	l, err := nanMoment(mean, false)(r.Call)
	r.check(err)
	return l
}

func nanMedian(r *recipe) layout.Layout {
	const longAxis = 600 // from which NumPy takes one slice at a time
	if r.X.Empty(r.Env) {
		return r.ofEmpty()
	}
	reduced := r.listedAxes()
	if r.err != nil {
		return layout.Layout{}
	}
	x, d := r.mergedAxes(reduced)
	dtype := ops.NumPy.FloatOf(x.DType)
	result := newArray(r.Call, rules.ReducedShape(x.Shape(), []int{d}, false), dtype)
	// For a short axis, it gathers the two middle elements by the counts of those that are not NaN.
	counts := temporary(reduceLayout(r.Call, emptyLike(r.Env, x, "K", layout.Bool), []int{d}, layout.Int64, true))
	counts = r.arithmetic(counts)
	pairs := reduceLayout(r.Call, r.joined(d, counts, counts).Layout, nil, dtype, true)
	if short := reduceLayout(r.Call, pairs, []int{d}, dtype, false); !sameByteStrides(short, result) && r.Env.Less(x.Axes[d].Size, dim.Of(longAxis)) {
		result = short
	}
	r.isView = result.Rank() > 0
	return r.withKeptAxes(result, reduced, 0)
}

func quantile(r *recipe) layout.Layout {
	q, ignoresNaN := r.Arg("q"), strings.HasPrefix(r.Op.Called(), "nan")
	if !r.check(r.CheckDType(r.X.DType, kernel.NonComplex)) || !r.check(checkQuantiles(r.Call, q)) {
		return layout.Layout{}
	}
	if ignoresNaN && r.X.Empty(r.Env) {
		return r.ofEmpty()
	}
	reduced := r.listedAxes()
	dtype := quantileDType(r, q)
	if r.err != nil {
		return layout.Layout{}
	}
	if r.X.Permute(reduced).Empty(r.Env) {
		return r.fail(ops.Raise(ops.IndexError, ops.ShapeMismatch, "an empty axis has no quantiles"))
	}
	kept := rules.ReducedShape(r.X.Shape(), reduced, false)
	order := layout.RowMajor(q.Rank() + len(kept))
	switch {
	case q.Rank() > 1 && (ignoresNaN || !q.Contiguous(r.Env)):
		return r.fail(ops.NoRule("this matrix of quantiles", "flatten q"))
	case ignoresNaN:
		order, r.isView = slices.Concat(order[q.Rank():], order[:q.Rank()]), len(kept) > 0
	default:
		r.sortsCopy()
	}
	return r.withKeptAxes(layout.FreshNumPy(r.Env, append(q.Shape(), kept...), dtype, order), reduced, q.Rank())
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
func quantileDType(r *recipe, q kernel.Operand) layout.DType {
	method := r.Str("method")
	if strings.HasSuffix(r.Op.Called(), "percentile") {
		q.DType = ops.NumPy.FloatOf(q.DType)
	}
	switch {
	case ops.HasWord("lower higher nearest inverted_cdf closest_observation", method), method == "linear" && q.DType.Integer():
		return r.X.DType
	case !ops.HasWord("linear midpoint averaged_inverted_cdf interpolated_inverted_cdf hazen weibull median_unbiased normal_unbiased", method):
		r.check(ops.Reject(ops.BadArgument, "NumPy has no method %q for quantiles", diag.Clip(method)))
	case q.Number != nil:
		q = r.float()
	case q.DType.Integer():
		r.check(ops.NoRule("integer quantiles with this method", "give floats"))
	}
	r.check(r.CheckDType(r.X.DType, kernel.Numeric))
	return resultType(r.Input(), q)
}
