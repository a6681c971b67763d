package numpy

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func histogramOps() []ops.Op {
	const binned = "x, bins: any = 10, range: any = None"
	return []ops.Op{
		withOutputs(2, recipeOp("histogram", binned+", density: truth = None, weights: tensor = None", histogram, "The count in each bin, and the bins' edges.")),
		recipeOp("histogram_bin_edges", binned, binEdges, "The edges that histogram would use."),
		withOutputs(3, recipeOp("histogram2d", "x, y: tensor, bins: size = 10", histogram2D, "The count in each cell, and the edges along each axis.")),
		recipeOp("bincount", "(x): tensor, weights: tensor = None, minlength: size = 0", binCount, "How often each integer occurs."),
	}
}

// edges returns the edges of the bins that a call asks for.
func (r *recipe) edges() layout.Layout {
	if bounds, _ := ops.Items(r.Value("range")); r.Has("range") {
		if len(bounds) != 2 || !ops.Every(bounds, ops.IsNumber) {
			return r.fail(ops.NoRule("this range", "give two Python numbers"))
		}
		low, _ := ops.AsFloat(bounds[0])
		if high, known := ops.AsFloat(bounds[1]); known && low > high && ops.Is[dim.Dim](r.Value("bins")) {
			return r.fail(ops.Reject(ops.BadArgument, "the range ends before it starts"))
		}
	}
	switch bins := r.Value("bins").(type) {
	case dim.Dim:
		r.checkBins(bins, r.X.DType)
		return newArray(r.Call, []dim.Dim{bins.Add(dim.Of(1))}, ops.NumPy.FloatOf(r.X.DType))
	case ops.Tuple, ops.List:
		made, err := rules.FromData(r.Call.Call, bins)
		if err != nil {
			return r.fail(err)
		}
		return r.checkedEdges(made.Tensor)
	case *ops.Tensor:
		return r.checkedEdges(bins)
	}
	return r.fail(ops.DependsOnData("the number of bins"))
}

func (r *recipe) checkBins(count dim.Dim, dtype layout.DType) {
	if !r.AtLeast(count, 1) {
		r.check(ops.Reject(ops.BadArgument, "there must be at least one bin"))
	}
	if dtype.Class() == layout.Complex {
		r.check(ops.NoRule("a histogram of complex numbers", "take their real parts"))
	}
}

func (r *recipe) checkedEdges(edges *ops.Tensor) layout.Layout {
	if edges.Rank() != 1 || edges.Empty(r.Env) {
		return r.fail(ops.NoRule("bins of this shape", "give a number or a vector"))
	}
	if !slices.IsSorted(r.knownFloats(edges)) {
		return r.fail(ops.Reject(ops.BadArgument, "the edges of the bins must rise"))
	}
	return edges.Layout
}

func binEdges(r *recipe) layout.Layout {
	if r.Tensor("bins") != nil { // the result is that array itself
		r.givesBack = r.Tensor("bins")
	}
	return r.edges()
}

func histogram(r *recipe) layout.Layout {
	pick, err := rules.Pick(r.Call.Call, 2)
	dtype := layout.Int64
	if weights := r.OptionalArg("weights"); weights != nil {
		if dtype = weights.DType; r.check(r.CheckShape(*weights, r.X.Shape()...)) && (!dtype.Inexact() || r.Bool("density")) {
			r.check(ops.NoRule("a histogram with these weights", "give floats, and leave out density"))
		}
	}
	if r.check(err); pick == 1 {
		return binEdges(r)
	}
	if r.Bool("density") {
		dtype = layout.Float64
	}
	return newArray(r.Call, []dim.Dim{r.edges().Count().Sub(dim.Of(1))}, dtype)
}

func histogram2D(r *recipe) layout.Layout {
	pick, err := rules.Pick(r.Call.Call, 3)
	bins, dtype := r.Size("bins"), resultType(r.Input(), r.Arg("y"))
	if r.check(err); r.X.Rank() != 1 || r.X.Empty(r.Env) || dtype == layout.Bool {
		return r.fail(ops.NoRule("histogram2d of this array", "give vectors of numbers"))
	}
	r.check(r.CheckShape(r.Arg("y"), r.X.Count()))
	if r.checkBins(bins, dtype); pick > 0 {
		return newArray(r.Call, []dim.Dim{bins.Add(dim.Of(1))}, ops.NumPy.FloatOf(dtype))
	}
	// The counts are the middle of a matrix that also has cells for the outliers.
	one, side := dim.Of(1), bins.Add(dim.Of(2))
	whole := newArray(r.Call, []dim.Dim{side, side}, layout.Float64)
	r.within = &whole
	return whole.Slice(0, one, bins, one).Slice(1, one, bins, one)
}

func binCount(r *recipe) layout.Layout {
	dtype, length := layout.Int64, r.Size("minlength")
	if r.X.Empty(r.Env) {
		return r.fail(ops.NoRule("bincount of an empty array", "use zeros"))
	}
	r.check(cmp.Or(kernel.CheckRank(r.Input(), 1, 1), r.CheckDType(r.X.DType, kernel.Bitwise), r.CheckSizes([]dim.Dim{length})))
	if weights := r.OptionalArg("weights"); weights != nil {
		dtype = layout.Float64
		r.check(cmp.Or(r.CheckDType(weights.DType, kernel.NonComplex), r.CheckShape(*weights, r.X.Count())))
	}
	values := r.knownFloats(r.X)
	switch {
	case values == nil:
		return r.fail(ops.DependsOnData("the length of bincount's result"))
	case slices.Min(values) < 0:
		return r.fail(ops.Reject(ops.OutOfRange, "bincount cannot count a negative integer"))
	}
	if needed := dim.Of(int64(slices.Max(values))).Add(dim.Of(1)); !r.Env.NeedLessEq(needed, length) {
		length = needed
	}
	return newArray(r.Call, []dim.Dim{length}, dtype)
}
