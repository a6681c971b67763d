package torch

import (
	"cmp"
	"math"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// searchOps returns the rows of the ops that look values up, or count them.
func searchOps() []ops.Op {
	const options = ", *, out_int32: bool = False, right: bool = False"
	row := rules.ComputeOp
	return []ops.Op{
		asFunction(row("searchsorted", "(boundaries)|sorted_sequence: tensor, input|self: operand"+options+", side: str = None, sorter: tensor = None", searchSorted,
			"Where each value belongs in a sorted sequence; row-major.").WithOut(ops.StrictOut)),
		asFunction(row("bucketize", "input|self: operand, boundaries: tensor"+options, searchSorted, "As searchsorted, with the values first.").
			WithOut(ops.StrictOut)),
		asFunction(row("isin", "elements|element: operand, test_elements|test_element: operand, *, assume_unique: bool = False, invert: bool = False", isIn,
			"Whether each element is among some others; row-major.").WithOut(ops.StrictOut)),
		row("nonzero_static", "x, *, size: size, fill_value: int = -1", nonzeroStatic, "As nonzero, cut or padded to a number of rows; row-major."),
		withoutGrad(row("histc", "x, bins: size = 100, min: number = 0, max: number = 0", histc, "How many elements fall in each of some equal bins.").
			WithOut(ops.StrictOut)),
		kernel.WithOutputs(row("histogram", "x, bins: operand = 100, *, range: any = None, weight: tensor = None, density: bool = False", nil,
			"How many elements fall in each bin, and the bins' edges."), "hist,bin_edges", histogram),
		row("bincount", "x, weights: tensor = None, minlength: size = 0", binCount, "How often each integer occurs, up to the largest."),
	}
}

// withoutGrad marks an op whose result autograd does not track.
func withoutGrad(op ops.Op) ops.Op {
	run := op.Run
	op.Run = func(c *ops.Call) (ops.Result, error) {
		result, err := run(c)
		if err == nil {
			result.Tensor.Grad = ops.Untracked
		}
		return result, err
	}
	return op
}

func searchSorted(k *kernel.Call) (layout.Layout, error) {
	values, sorted := k.Operand(k.Value("input"), "the tensor of values"), k.Operand(k.Value("boundaries"), "the sorted sequence")
	result, most := layout.PackedRowMajor(k.Env, values.Shape(), layout.Int64).WithEdgesOf(values.Layout), layout.MaxRank
	if k.Bool("out_int32") {
		result = layout.PackedRowMajor(k.Env, values.Shape(), layout.Int32).WithEdgesOf(values.Layout)
	}
	if k.Op.Name() == "bucketize" {
		most = 1
	}
	err := cmp.Or(checkWord(k, "side", "left right"), kernel.CheckRank(sorted, 1, most))
	switch {
	case err != nil:
	case k.Str("side") == "left" && k.Bool("right"):
		err = ops.Reject(ops.BadArgument, "side is \"left\", but right is True")
	case sorted.Rank() > 1 && values.Rank() != sorted.Rank():
		err = kernel.CheckRank(values, sorted.Rank(), sorted.Rank())
	case sorted.Rank() > 1:
		err = k.CheckShape(values, append(sorted.Shape()[:sorted.Rank()-1], values.Size(-1))...)
	}
	sorter := k.OptionalArg("sorter")
	if err == nil && sorter != nil {
		k.Contiguous(*sorter, ops.ContiguousFormat) // to check its range
		if err = cmp.Or(k.CheckShape(*sorter, sorted.Shape()...), checkInt64(*sorter)); err == nil {
			err = checkKnownIndices(k, sorter.Tensor, sorted.Size(-1), ops.RuntimeError)
		}
	}
	if err != nil || values.Empty(k.Env) {
		return result, err
	}
	if sorter != nil {
		k.Contiguous(*sorter, ops.ContiguousFormat)
	}
	common, err := commonDType(k, kernel.Reals, sorted, values)
	k.Cast(k.Contiguous(values, ops.ContiguousFormat), common)
	k.Cast(k.Contiguous(sorted, ops.ContiguousFormat), common)
	return result, err
}

func isIn(k *kernel.Call) (layout.Layout, error) {
	elements, among := k.Operand(k.Value("elements"), "the first operand"), k.Operand(k.Value("test_elements"), "the second operand")
	if err := ops.As(ops.RuntimeError, cmp.Or(k.CheckDType(elements.DType, kernel.Reals), k.CheckDType(among.DType, kernel.Reals))); err != nil {
		return layout.Layout{}, err
	}
	common, err := resultType(elements, among)
	count, countKnown := elements.Count().Int()
	tested, testedKnown := among.Count().Int()
	// PyTorch compares with each in turn if there are few to compare with. Otherwise it sorts, with copies that depend on the data.
	switch _, conflict := among.ViewTorch(k.Env, []dim.Dim{among.Count()}); {
	case among.Number != nil || countKnown && testedKnown && tested < int64(10*math.Pow(float64(count), 0.145)):
		k.Cast(elements, common)
		if k.Cast(among, common); conflict != nil {
			err = ops.WhyCannotMerge(ops.CannotMerge, "isin views the second operand as one dim: ", among.Layout, conflict)
		}
	case conflict != nil && !(countKnown && testedKnown):
		err = ops.NoRule("isin with named sizes and a second operand that cannot be viewed as one dim", "make it contiguous")
	case !elements.Empty(k.Env):
		k.MayCopyInside()
	}
	return layout.PackedRowMajor(k.Env, elements.Shape(), layout.Bool).WithEdgesOf(elements.Layout), err
}

func nonzeroStatic(k *kernel.Call) (layout.Layout, error) {
	shape := []dim.Dim{k.Size("size"), dim.Of(int64(k.X.Rank()))}
	return layout.PackedRowMajor(k.Env, shape, layout.Int64), cmp.Or(k.CheckSizes(shape), k.CheckDType(k.X.DType, kernel.AnyDType))
}

// binned checks a number of bins, and records that the input is flattened to fill them.
func binned(k *kernel.Call, bins dim.Dim) (layout.Layout, error) {
	if !k.AtLeast(bins, 1) {
		return layout.Layout{}, ops.Reject(ops.BadArgument, "there must be at least one bin, not %v", bins)
	}
	k.Reshape(k.Input(), []dim.Dim{k.X.Count()}, "the input is flattened")
	return layout.PackedRowMajor(k.Env, []dim.Dim{bins}, k.X.DType), k.CheckDType(k.X.DType, kernel.Floats)
}

func checkBinRange(bounds ...ops.Value) error {
	low, lowKnown := ops.AsFloat(bounds[0])
	high, highKnown := ops.AsFloat(bounds[1])
	if lowKnown && highKnown && (!(low <= high) || math.IsInf(low, 0) || math.IsInf(high, 0)) {
		return ops.Reject(ops.BadArgument, "the bins need a finite, ascending range, not %v to %v", bounds[0], bounds[1])
	}
	return nil
}

// checkFiniteValues checks an input whose values give the bins their range, as far as those are known.
func checkFiniteValues(k *kernel.Call) error {
	for _, v := range k.Elements(k.X) {
		if err := checkBinRange(v, v); err != nil {
			return ops.Reject(ops.BadArgument, "the input holds %v, so it gives the bins no finite range", v)
		}
	}
	return nil
}

func histc(k *kernel.Call) (layout.Layout, error) {
	result, err := binned(k, k.Size("bins"))
	low, _ := ops.AsFloat(k.Value("min"))
	if high, known := ops.AsFloat(k.Value("max")); known && low == high && !k.X.Empty(k.Env) {
		k.Contiguous(k.Input(), ops.ContiguousFormat) // to find the range
		return result, cmp.Or(checkFiniteValues(k), err)
	}
	return result, cmp.Or(checkBinRange(k.Value("min"), k.Value("max")), err)
}

func histogram(k *kernel.Call) ([]layout.Layout, error) {
	x, edges, bins := k.Input(), k.Arg("bins"), k.Size("bins")
	var err error
	bounds, _ := ops.Items(k.Value("range"))
	switch {
	case edges.Tensor != nil && !k.Has("range"):
		bins, err = edges.Count().Plus(-1), cmp.Or(checkSameDType(x, edges), kernel.CheckRank(edges, 1, 1))
	case !ops.Is[dim.Dim](edges.Number) || k.Has("range") && (bounds == nil || !ops.Every(bounds, ops.IsNumber)):
		err = ops.Raise(ops.TypeError, ops.BadArgument, "bins is a tensor of edges, or a count with an optional range of two numbers")
	case k.Has("range") && len(bounds) != 2:
		err = ops.Reject(ops.BadArgument, "a range has two numbers, and this one has %d", len(bounds))
	case k.Has("range"):
		err = checkBinRange(bounds...)
	case opMathDType(x.DType) != x.DType && !x.Empty(k.Env) && k.AtLeast(bins, 1):
		err = ops.Raise(ops.NotImplementedError, ops.WrongDType, "PyTorch does not find the range of a tensor of %s; give range", x.DType)
	default:
		err = checkFiniteValues(k)
	}
	if weight := k.OptionalArg("weight"); err == nil && weight != nil {
		if err = cmp.Or(checkSameDType(x, *weight), k.CheckShape(weight.With(layout.PackedRowMajor(k.Env, []dim.Dim{weight.Count()}, x.DType)), x.Count())); err == nil {
			k.Reshape(*weight, []dim.Dim{x.Count()}, "the weight is flattened")
		}
	}
	if err != nil {
		return nil, err
	}
	counts, err := binned(k, bins)
	return []layout.Layout{counts, layout.PackedRowMajor(k.Env, []dim.Dim{bins.Plus(1)}, x.DType)}, err
}

func binCount(k *kernel.Call) (layout.Layout, error) {
	x, count, dtype := k.Input(), k.Size("minlength"), layout.Int64
	if err := cmp.Or(k.CheckDType(x.DType, kernel.Integers), k.CheckSizes([]dim.Dim{count}), kernel.CheckRank(x, 1, 1)); err != nil || x.Empty(k.Env) {
		return layout.PackedRowMajor(k.Env, []dim.Dim{count}, dtype), err
	}
	k.Contiguous(x, ops.ContiguousFormat)
	if weights := k.OptionalArg("weights"); weights != nil {
		if dtype = layout.Float64; weights.DType == layout.Float32 {
			dtype = layout.Float32
		}
		if err := k.CheckShape(*weights, x.Count()); err != nil {
			return layout.Layout{}, err
		}
		k.Cast(k.Contiguous(*weights, ops.ContiguousFormat), dtype)
	}
	seen, err := countClasses(k)
	if err == nil && k.Env.NeedLessEq(count, seen) {
		count = seen
	}
	return layout.PackedRowMajor(k.Env, []dim.Dim{count}, dtype), cmp.Or(err, checkKnownIndices(k, k.X, count, ops.RuntimeError))
}
