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
		givingTuple(2, returningGivenEdges(uncountedOp("histogram", binned+", density: truth = None, weights: tensor = None", ops.Function, histogram,
			"The count in each bin, and the bins' edges."))),
		returningGivenEdges(uncountedOp("histogram_bin_edges", binned+", *, weights: default = None", ops.Function, binEdges, "The edges that histogram would use.")),
		givingTuple(3, uncountedOp("histogram2d", "x, y: tensor, bins: size = 10, *, range: default = None, density: default = None, weights: default = None",
			ops.Function, histogram2D,
			"The count in each cell, and the edges along each axis.")),
		uncountedOp("bincount", "(x): tensor, weights: tensor = None, minlength: size = 0", ops.Function, binCount, "How often each integer occurs."),
	}
}

// returningGivenEdges makes an op's output of edges the array that it was given as bins, if there is one.
func returningGivenEdges(op ops.Op) ops.Op {
	run := op.Run
	op.Run = func(c *ops.Call) (ops.Result, error) {
		result, err := run(c)
		if bins := c.Tensor("bins"); err == nil && bins != nil && (c.Op.Outputs == nil || c.Int("pick")%2 != 0) {
			return ops.Result{Tensor: bins.WithLayout(bins.Layout), Effect: ops.Compute, Unowned: true}, nil
		}
		return result, err
	}
	return op
}

// binEdges returns the edges of the bins that a call asks for.
func binEdges(k *kernel.Call) (layout.Layout, error) {
	if bounds, _ := ops.Items(k.Value("range")); k.Has("range") {
		if len(bounds) != 2 || !ops.Every(bounds, ops.IsNumber) {
			return layout.Layout{}, ops.NoRule("this range", "give two Python numbers")
		}
		low, _ := ops.AsFloat(bounds[0])
		if high, known := ops.AsFloat(bounds[1]); known && low > high && ops.Is[dim.Dim](k.Value("bins")) {
			return layout.Layout{}, ops.Reject(ops.BadArgument, "the range ends before it starts")
		}
	}
	switch bins := k.Value("bins").(type) {
	case dim.Dim:
		checkBins(k, bins, k.X.DType)
		return newVector(k, bins.Plus(1), ops.NumPy.FloatOf(k.X.DType)), nil
	case ops.Tuple, ops.List:
		return checkedEdges(k, kernel.Must(rules.FromData(k.Call, bins)).Tensor)
	case *ops.Tensor:
		return checkedEdges(k, bins)
	}
	return layout.Layout{}, ops.DependsOnData("the number of bins")
}

func checkBins(k *kernel.Call, count dim.Dim, dtype layout.DType) {
	if !k.AtLeast(count, 1) {
		kernel.Check(ops.Reject(ops.BadArgument, "there must be at least one bin"))
	}
	if dtype.Class() == layout.Complex {
		kernel.Check(ops.NoRule("a histogram of complex numbers", "take their real parts"))
	}
}

func checkedEdges(k *kernel.Call, edges *ops.Tensor) (layout.Layout, error) {
	if edges.Rank() != 1 || edges.Empty(k.Env) {
		return layout.Layout{}, ops.NoRule("bins of this shape", "give a number or a vector")
	}
	if !slices.IsSorted(knownFloats(k, edges)) {
		return layout.Layout{}, ops.Reject(ops.BadArgument, "the bin edges must be increasing")
	}
	return edges.Layout, nil
}

func histogram(k *kernel.Call) (layout.Layout, error) {
	dtype := layout.Int64
	if weights := k.OptionalArg("weights"); weights != nil {
		kernel.Check(k.CheckShape(*weights, k.X.Shape()...))
		if dtype = weights.DType; !dtype.Inexact() || k.Bool("density") {
			kernel.Check(ops.NoRule("a histogram with these weights", "give floats, and leave out density"))
		}
	}
	if kernel.Must(kernel.Pick(k.Call, 2)) == 1 {
		return binEdges(k)
	}
	if k.Bool("density") {
		dtype = layout.Float64
	}
	return newVector(k, kernel.Must(binEdges(k)).Count().Plus(-1), dtype), nil
}

func histogram2D(k *kernel.Call) (layout.Layout, error) {
	pick := kernel.Must(kernel.Pick(k.Call, 3))
	bins, dtype := k.Size("bins"), resultType(k.Input(), k.Arg("y"))
	if k.X.Rank() != 1 || k.X.Empty(k.Env) || dtype == layout.Bool {
		return layout.Layout{}, ops.NoRule("histogram2d of this array", "give vectors of numbers")
	}
	kernel.Check(k.CheckShape(k.Arg("y"), k.X.Count()))
	checkBins(k, bins, dtype)
	if pick > 0 {
		return newVector(k, bins.Plus(1), ops.NumPy.FloatOf(dtype)), nil
	}
	// The counts are the middle of a matrix that also has cells for the outliers.
	one, side := dim.Of(1), bins.Plus(2)
	whole := newArray(k, []dim.Dim{side, side}, layout.Float64)
	k.Whole = &whole
	return whole.Slice(0, one, bins, one).Slice(1, one, bins, one), nil
}

func binCount(k *kernel.Call) (layout.Layout, error) {
	dtype, length := layout.Int64, k.Size("minlength")
	if k.X.Empty(k.Env) {
		return layout.Layout{}, ops.NoRule("bincount of an empty array", "use zeros")
	}
	kernel.Check(cmp.Or(kernel.CheckRank(k.Input(), 1, 1), k.CheckDType(k.X.DType, kernel.Bitwise), k.CheckSizes([]dim.Dim{length})))
	if weights := k.OptionalArg("weights"); weights != nil {
		dtype = layout.Float64
		kernel.Check(cmp.Or(k.CheckDType(weights.DType, kernel.NonComplex), k.CheckShape(*weights, k.X.Count())))
	}
	values := knownFloats(k, k.X)
	switch {
	case values == nil:
		return layout.Layout{}, ops.DependsOnData("the length of bincount's result")
	case slices.Min(values) < 0:
		return layout.Layout{}, ops.Reject(ops.OutOfRange, "bincount cannot count a negative integer")
	}
	if needed := dim.Of(int64(slices.Max(values))).Plus(1); !k.Env.NeedLessEq(needed, length) {
		length = needed
	}
	return newVector(k, length, dtype), nil
}
