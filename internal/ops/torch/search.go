package torch

import (
	"math"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// searchOps returns the rows of the ops that look values up, or count them.
func searchOps() []ops.Op {
	const options = ", *, out_int32: bool = False, right: bool = False"
	return []ops.Op{
		computeOp(ops.Function, "searchsorted", "(boundaries)|sorted_sequence: tensor, input|self: operand"+options+", side: str = None, sorter: tensor = None", searchSorted,
			"Where each value belongs in a sorted sequence; row-major.").WithOut(ops.StrictOut),
		computeOp(ops.Function, "bucketize", "input|self: operand, boundaries: tensor"+options, searchSorted, "As searchsorted, with the values first.").
			WithOut(ops.StrictOut),
		computeOp(ops.Function, "isin", "elements|element: operand, test_elements|test_element: operand, *, assume_unique: bool = False, invert: bool = False", isIn,
			"Whether each element is among some others; row-major.").WithOut(ops.StrictOut),
		methodOp("nonzero_static", "x, *, size: size, fill_value: int = -1", nonzeroStatic, "As nonzero, cut or padded to a number of rows; row-major."),
		withoutGrad(methodOp("histc", "x, bins: size = 100, min: number = 0, max: number = 0", histc, "How many elements fall in each of some equal bins.").
			WithOut(ops.StrictOut)),
		withOutputs(methodOp("histogram", "x, bins: operand = 100, *, range: any = None, weight: tensor = None, density: bool = False", nil,
			"How many elements fall in each bin, and the bins' edges."), "hist,bin_edges", histogram),
		methodOp("bincount", "x, weights: tensor = None, minlength: size = 0", binCount, "How often each integer occurs, up to the largest."),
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

func searchSorted(k *kernel.Call) layout.Layout {
	values, sorted := k.Operand(k.Value("input"), "the tensor of values"), k.Operand(k.Value("boundaries"), "the sorted sequence")
	dtype, most, sorter := layout.Int64, layout.MaxRank, k.OptionalArg("sorter")
	if k.Bool("out_int32") {
		dtype = layout.Int32
	}
	if k.Op.Name() == "bucketize" {
		most = 1
	}
	kernel.Check(checkWord(k, "side", "left right"), kernel.CheckRank(sorted, 1, most))
	k.RejectIf(k.Str("side") == "left" && k.Bool("right"), ops.BadArgument, "side is \"left\", but right is True")
	if rank := sorted.Rank(); rank > 1 {
		kernel.Check(kernel.CheckRank(values, rank, rank))
		kernel.Check(k.CheckShape(values, append(sorted.Shape()[:rank-1], values.Size(-1))...))
	}
	if sorter != nil {
		k.Contiguous(*sorter, ops.ContiguousFormat) // to check its range
		kernel.Check(k.CheckShape(*sorter, sorted.Shape()...), checkDTypeIs(*sorter, layout.Int64))
		kernel.Check(checkKnownIndices(k, sorter.Tensor, sorted.Size(-1), ops.RuntimeError))
	}
	if !values.Empty(k.Env) {
		if sorter != nil {
			k.Contiguous(*sorter, ops.ContiguousFormat)
		}
		common := kernel.Must(commonDType(k, kernel.Reals, sorted, values))
		k.Cast(k.Contiguous(values, ops.ContiguousFormat), common)
		k.Cast(k.Contiguous(sorted, ops.ContiguousFormat), common)
	}
	return broadcastRowMajor(k, dtype, values)
}

func isIn(k *kernel.Call) layout.Layout {
	elements, among := k.Operand(k.Value("elements"), "the first operand"), k.Operand(k.Value("test_elements"), "the second operand")
	kernel.Check(checkDTypeFirst(k, elements.DType, kernel.Reals), checkDTypeFirst(k, among.DType, kernel.Reals))
	common := kernel.Must(resultType(elements, among))
	count, countKnown := elements.Count().Int()
	tested, testedKnown := among.Count().Int()
	_, conflict := among.ViewTorch(k.Env, []dim.Dim{among.Count()})
	k.NoRuleIf(conflict != nil && !(countKnown && testedKnown),
		"isin with named sizes and a second operand that cannot be viewed as one dim", "make it contiguous")
	// PyTorch compares with each in turn if there are few to compare with. Otherwise it sorts, with copies that depend on the data.
	if among.Number != nil || countKnown && testedKnown && tested < int64(10*math.Pow(float64(count), 0.145)) {
		k.Cast(elements, common)
		if k.Cast(among, common); conflict != nil {
			kernel.Check(ops.WhyCannotMerge(ops.CannotMerge, "isin views the second operand as one dim: ", among.Layout, conflict))
		}
	} else if !elements.Empty(k.Env) {
		k.MayCopyInside()
	}
	return broadcastRowMajor(k, layout.Bool, elements)
}

func nonzeroStatic(k *kernel.Call) layout.Layout {
	kernel.Check(k.CheckSizes(k.Sizes("size")), k.CheckDType(k.X.DType, kernel.AnyDType))
	return k.RowMajor([]dim.Dim{k.Size("size"), dim.Of(int64(k.X.Rank()))}, layout.Int64)
}

// binned checks a number of bins, and records that the input is flattened to fill them.
func binned(k *kernel.Call, bins dim.Dim) layout.Layout {
	k.RejectIf(!k.AtLeast(bins, 1), ops.BadArgument, "there must be at least one bin, not %v", bins)
	kernel.Check(k.CheckDType(k.X.DType, kernel.Floats))
	k.Reshape(k.Input(), []dim.Dim{k.X.Count()}, "the input is flattened")
	return k.RowMajor([]dim.Dim{bins}, k.X.DType)
}

func requireBinRange(k *kernel.Call, from, to ops.Value) {
	low, lowKnown := ops.AsFloat(from)
	high, highKnown := ops.AsFloat(to)
	k.RejectIf(lowKnown && highKnown && (low > high || math.IsInf(low, 0) || math.IsInf(high, 0)), ops.BadArgument,
		"the bins need a finite, ascending range, not %v to %v", from, to)
}

// requireFiniteValues checks an input whose values give the bins their range, as far as those are known.
func requireFiniteValues(k *kernel.Call) {
	for _, v := range k.Elements(k.X) {
		number, _ := ops.AsFloat(v)
		k.RejectIf(math.IsInf(number, 0), ops.BadArgument, "the input holds %v, so it gives the bins no finite range", v)
	}
}

func histc(k *kernel.Call) layout.Layout {
	low, _ := ops.AsFloat(k.Value("min"))
	if high, known := ops.AsFloat(k.Value("max")); !known || low != high || k.X.Empty(k.Env) {
		requireBinRange(k, k.Value("min"), k.Value("max"))
		return binned(k, k.Size("bins"))
	}
	requireFiniteValues(k)
	result := binned(k, k.Size("bins"))
	k.Contiguous(k.Input(), ops.ContiguousFormat) // to find the range
	return result
}

func histogram(k *kernel.Call) []layout.Layout {
	x, edges, bins := k.Input(), k.Arg("bins"), k.Size("bins")
	bounds, _ := ops.Items(k.Value("range"))
	switch {
	case edges.Tensor != nil && !k.Has("range"):
		kernel.Check(checkSameDType(x, edges), kernel.CheckRank(edges, 1, 1))
		bins = edges.Count().Plus(-1)
	case !ops.Is[dim.Dim](edges.Number) || k.Has("range") && (bounds == nil || !ops.Every(bounds, ops.IsNumber)):
		kernel.Check(ops.Raise(ops.TypeError, ops.BadArgument, "bins is a tensor of edges, or a count with an optional range of two numbers"))
	case k.Has("range"):
		k.RejectIf(len(bounds) != 2, ops.BadArgument, "a range has two numbers, and this one has %d", len(bounds))
		requireBinRange(k, bounds[0], bounds[1])
	default:
		k.RaiseIf(isHalf(x.DType) && !x.Empty(k.Env) && k.AtLeast(bins, 1), ops.NotImplementedError, ops.WrongDType,
			"PyTorch does not find the range of a tensor of %s; give range", x.DType)
		requireFiniteValues(k)
	}
	if weight := k.OptionalArg("weight"); weight != nil {
		kernel.Check(checkSameDType(x, *weight), k.CheckShape(weight.With(k.RowMajor([]dim.Dim{weight.Count()}, x.DType)), x.Count()))
		k.Reshape(*weight, []dim.Dim{x.Count()}, "the weight is flattened")
	}
	return []layout.Layout{binned(k, bins), k.RowMajor([]dim.Dim{bins.Plus(1)}, x.DType)}
}

func binCount(k *kernel.Call) layout.Layout {
	x, count, dtype := k.Input(), k.Size("minlength"), layout.Int64
	kernel.Check(k.CheckDType(x.DType, kernel.Integers), k.CheckSizes([]dim.Dim{count}), kernel.CheckRank(x, 1, 1))
	if x.Empty(k.Env) {
		return k.RowMajor([]dim.Dim{count}, dtype)
	}
	k.Contiguous(x, ops.ContiguousFormat)
	if weights := k.OptionalArg("weights"); weights != nil {
		if dtype = layout.Float64; weights.DType == layout.Float32 {
			dtype = layout.Float32
		}
		kernel.Check(k.CheckShape(*weights, x.Count()))
		k.Cast(k.Contiguous(*weights, ops.ContiguousFormat), dtype)
	}
	if seen := countClasses(k); k.Env.NeedLessEq(count, seen) {
		count = seen
	}
	kernel.Check(checkKnownIndices(k, k.X, count, ops.RuntimeError))
	return k.RowMajor([]dim.Dim{count}, dtype)
}
