package torch

import (
	"cmp"
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func statisticOps() []ops.Op {
	const lastDim = "dim|axis: int = -1, keepdim|keepdims: bool = False"
	return slices.Concat[[]ops.Op]([]ops.Op{
		methodOp("nansum", overDims+withDType, nanSum, "As sum, with NaN taken as 0.").WithOut(ops.PlainOut),
		compositeOp("nanmean", overDims+withDType, methodAndFunction, ops.Computes, nanMean, "As mean, leaving out NaN.").WithOut(ops.PlainOut),
		compositeOp("count_nonzero", "x, *dim|axis: ints = None", methodAndFunction, ops.Computes, countNonzero, "How many elements are not zero; row-major."),
		compositeOp("sum_to_size", "x, *size: [sizes]", ops.Method, ops.Computes, sumToSize, "Sum the dims that broadcasting a shape would add or expand."),
		twoOutputs(methodOp("aminmax", "x, *, dim|axis: int = None, keepdim|keepdims: bool = False", nil, "amin and amax together.").
			WithOut(ops.PlainOut), "min,max", aminmax, inputDType),
		twoOutputs(inForms(ops.Function, varianceOp("var_mean std_mean", nil, "var or std, and the mean.")), "", spread, inputDType),
		withIndices(andIndices(withCheck(keepDimNeedsDim, methodOp("median nanmedian", alongDim, nil,
			"The middle element; along a dim, the values and their indices.")), median)),
		andIndices(methodOp("mode", "x, "+lastDim, nil, "The commonest values along a dim, and their indices.").WithOut(ops.PlainOut), commonestValue),
		andIndices(methodOp("kthvalue", "x, k: size, "+lastDim, nil, "The k-th smallest along a dim, and their indices.").WithOut(ops.PlainOut), kthValue),
		methodOp("quantile nanquantile", "x, q: operand, dim|axis: int = None, keepdim|keepdims: bool = False, *, interpolation: str = linear", quantile,
			"Quantiles along a dim. Several make a new first dim, which is innermost in memory.").WithOut(ops.StrictOut).WithCPUAutocast(ops.ToFloat32),
		andIndices(methodOp("cummax cummin", "x, dim|axis: int", nil, "Running extremes along a dim, and their indices; row-major.").
			WithOut(ops.PlainOut), runningExtreme),
		methodOp("logcumsumexp", "x, dim|axis: int", logCumSumExp, "A running logsumexp; row-major.").WithOut(ops.PlainOut),
		inPlaceOp("cumsum cumprod", "x, dim|axis: int"+withDType, cumsumInPlace),
		compositeOp("msort", "x", methodAndFunction, ops.Computes, func(k *kernel.Call) *ops.Tensor { return k.Apply("sort", k.X, 0) },
			"sort's values, along dim 0.").
			WithOut(ops.StrictOut),
		methodOp("hash_tensor", "x, dim: ints = None, *, keepdim: bool = False", hashTensor, "A uint64 hash of the elements, over dims; row-major."),
		methodOp("trace", "x", matrixTrace, "The sum of a matrix's diagonal.").WithCPUAutocast(ops.ToFloat32),
		methodOp("cov", "x, *, correction: int = 1, fweights: tensor = None, aweights: tensor = None", covariance, "The covariances of the rows; row-major.").
			WithCPUAutocast(ops.CastsInside),
		methodOp("corrcoef", "x", covariance, "The correlations of the rows; row-major.").WithCPUAutocast(ops.CastsInside),
	}, updateOps("renorm", "x, p: number, dim: int, maxnorm: number", rowMajorResult, renorm, "Scale down each slice whose norm is too large; row-major.").
		WithOut(ops.StrictOut).WithCUDAAutocast(ops.ToFloat32),
		searchOps(), differenceOps())
}

// twoOutputs completes the row of an op whose second output is row-major, in the shape of the first.
func twoOutputs(op ops.Op, fields string, first layoutRule, second func(*kernel.Call) layout.DType) ops.Op {
	return withOutputs(op, fields, func(k *kernel.Call) []layout.Layout {
		l := first(k)
		return []layout.Layout{l, k.RowMajor(l.Shape(), second(k)).WithEdgesOf(l)}
	})
}

func andIndices(op ops.Op, values layoutRule) ops.Op {
	return twoOutputs(op, "values,indices", values, func(*kernel.Call) layout.DType { return layout.Int64 })
}

func inputDType(k *kernel.Call) layout.DType { return k.X.DType }

func nanSum(k *kernel.Call) layout.Layout {
	kernel.Check(checkDTypeFirst(k, k.X.DType, kernel.NonComplex))
	result := sum(k)
	if k.X.DType.Inexact() {
		kernel.Check(k.CheckDType(result.DType, unlessEmpty(k, kernel.NonComplex)))
		if !result.DType.Inexact() {
			k.MayCopyInside()
		}
	}
	return result
}

func nanMean(k *kernel.Call) *ops.Tensor {
	kernel.Check(ops.As(ops.RuntimeError, cmp.Or(k.CheckDType(k.X.DType, kernel.Inexact), k.CheckDType(k.DType(k.X.DType), kernel.Inexact))))
	count := k.Apply("sum", k.Apply("isnan", k.X), k.Value("dim"), k.Value("keepdim"))
	return k.Apply("div", k.Apply("nansum", k.X, k.Value("dim"), k.Value("keepdim"), ops.Arg{Keyword: "dtype", Value: k.Value("dtype")}), count)
}

func countNonzero(k *kernel.Call) *ops.Tensor {
	if len(k.Sizes("dim")) > 0 {
		return k.Apply("sum", k.Apply("ne", k.X, ops.Bool(false)), k.Value("dim"))
	}
	kernel.Check(k.CheckDType(k.X.DType, kernel.AnyDType))
	return k.NewTensor(layout.Layout{DType: layout.Int64})
}

func sumToSize(k *kernel.Call) *ops.Tensor {
	shape := k.Sizes("size")
	kernel.Check(k.CheckSizes(shape))
	kernel.Check(k.CheckBroadcastsTo(kernel.Operand{Layout: k.RowMajor(shape, k.X.DType), Role: "the result"}, k.X.Shape()))
	if len(shape) == 0 {
		return k.Apply("sum", k.X)
	}
	added := k.X.Rank() - len(shape)
	summed := slices.DeleteFunc([]int(layout.RowMajor(k.X.Rank())), func(d int) bool { return d >= added && k.Env.Eq(shape[d-added], k.X.Axes[d].Size) })
	if len(summed) == 0 {
		return k.X
	}
	return k.Apply("view", k.Apply("sum", k.X, summed, ops.Bool(true)), shape)
}

func spread(k *kernel.Call) layout.Layout {
	if rules.IsComplex(k.Call) {
		k.MayCopyInside()
	}
	return reduceToReal(k)
}

func runningExtreme(k *kernel.Call) layout.Layout {
	if k.X.Empty(k.Env) { // no kernel runs, so not even the dim is checked
		return rowMajorResult(k)
	}
	return runningTotals(k, k.X.DType, unless0D(k, kernel.NonComplex))
}

func logCumSumExp(k *kernel.Call) layout.Layout { return runningTotals(k, k.X.DType, kernel.Inexact) }

func cumsumInPlace(k *kernel.Call) (ops.Result, error) {
	dimArgument(k)
	dtype := k.DType(k.X.DType)
	k.RejectIf(dtype != k.X.DType, ops.WrongDType, "the result is %s, which cannot be written into a tensor of %s", dtype, k.X.DType)
	if k.X.Rank() > 0 {
		kernel.Check(k.CheckDType(dtype, unlessEmpty(k, kernel.Numeric)), checkWrite(k, k.X))
	}
	return k.Written()
}

func hashTensor(k *kernel.Call) layout.Layout {
	return reduceNonEmpty(k, layout.Uint64, unlessEmpty(k, kernel.NonComplex))
}

func matrixTrace(k *kernel.Call) layout.Layout {
	kernel.Check(k.CheckDType(k.X.DType, kernel.Numeric), kernel.CheckRank(k.Input(), 2, 2))
	return layout.Layout{DType: summedDType(k.X.DType)}
}

func covariance(k *kernel.Call) layout.Layout {
	kernel.Check(kernel.CheckRank(k.Input(), 0, 2), checkDTypeFirst(k, k.X.DType, kernel.Numeric))
	shape, dtype := ops.WithLeadingOnes(k.X.Shape(), 2), ops.Torch.FloatOf(k.X.DType)
	for _, name := range []string{"fweights", "aweights"} {
		k.NoRuleIf(k.Has(name) && !arePlainWeights(k, k.Arg(name), name == "fweights", shape[1]), "cov with these weights",
			"give a float input one positive weight for each column: integers as fweights, or its own dtype as aweights")
	}
	if k.MayCopyInside(); k.Env.IsOne(shape[0]) {
		return layout.Layout{DType: dtype}
	}
	return k.RowMajor([]dim.Dim{shape[0], shape[0]}, dtype)
}

// arePlainWeights reports whether cov surely accepts some weights, and keeps the input's dtype.
func arePlainWeights(k *kernel.Call, w kernel.Operand, whole bool, count dim.Dim) bool {
	positive := func(v ops.Value) bool { n, known := ops.AsFloat(v); return !known || n > 0 }
	return k.X.DType.Class() == layout.Floating && (whole && w.DType.Integer() || !whole && w.DType == k.X.DType) &&
		w.Rank() == 1 && k.Env.NeedEq(w.Count(), count) && !w.Empty(k.Env) && ops.Every(k.Elements(w.Tensor), positive)
}

func renorm(k *kernel.Call) {
	p, pKnown := ops.AsFloat(k.Value("p"))
	most, _ := ops.AsFloat(k.Value("maxnorm"))
	k.RejectIf(pKnown && p <= 0 || most < 0, ops.BadArgument, "p must be positive, and maxnorm cannot be negative")
	kernel.Check(kernel.CheckRank(k.Input(), 2, layout.MaxRank))
	dimArgument(k)
	k.NeedsBindingIf(math.IsInf(p, 1) && k.X.Empty(k.Env), "a norm of this order of an empty tensor")
	kernel.Check(checkDTypeFirst(k, k.X.DType, kernel.Inexact))
	if rules.IsComplex(k.Call) || isHalf(k.X.DType) {
		k.MayCopyInside()
	}
}

// copyToReorder records the copy of a kernel that sorts its input, or a part of it, in place.
func copyToReorder(k *kernel.Call, x kernel.Operand) {
	k.CopyTo(x, k.RowMajorLike(x), ops.Because(ops.AskedToCopy, "%s reorders a copy of %s", k.Op.Called(), x.Role))
}

func median(k *kernel.Call) layout.Layout {
	x := k.Input()
	if !k.Has("dim") {
		if k.Given("pick") {
			kernel.Check(rules.ErrOneOutput(k.Call))
		}
		copyToReorder(k, x)
		return reduceTo(k, x.DType, unlessEmpty(k, kernel.Reals))
	}
	result, d := reduceNonEmpty(k, x.DType, kernel.Reals), dimArgument(k)
	if x.Rank() > 0 && k.Env.Less(x.ItemSize(), x.Axes[d].Stride) {
		if order := append(dimsExcept(x.Rank(), d), d); !x.Permute(order).Contiguous(k.Env) {
			k.CopyTo(x, k.RowMajorLike(x), ops.WhyNotContiguous(k.Env, ops.NotContiguous, "the kernel needs the reduced dim innermost: ", x.Layout, order))
		}
	}
	return result
}

func commonestValue(k *kernel.Call) layout.Layout {
	return reduceNonEmpty(k, k.X.DType, unless0D(k, unlessEmpty(k, kernel.NonComplex)))
}

func kthValue(k *kernel.Call) layout.Layout {
	result, d, rank := reduceNonEmpty(k, k.X.DType, kernel.AnyDType), dimArgument(k), k.Size("k")
	size := sizeAlong(k, d)
	k.RejectIf(!k.AtLeast(rank, 1) || !k.Env.NeedLessEq(rank, size), ops.OutOfRange, "k must be from 1 to %v, the size of dim %d, and is %v", size, d, rank)
	kernel.Check(k.CheckDType(k.X.DType, unless0D(k, kernel.Reals)))
	copyToReorder(k, k.Input())
	return result
}

func quantile(k *kernel.Call) layout.Layout {
	x, q := k.Input(), k.Arg("q")
	kernel.Check(checkWord(k, "interpolation", "linear lower higher midpoint nearest"), kernel.CheckRank(q, 0, 1))
	k.RejectIf(x.Empty(k.Env), ops.ShapeMismatch, "an empty tensor has no quantiles")
	kernel.Check(checkDTypeIs(x, layout.Float32, layout.Float64))
	levels := []ops.Value{q.Number}
	if q.Tensor != nil {
		kernel.Check(checkSameDType(x, q))
		levels = k.Elements(q.Tensor)
	}
	result := reduceTo(k, x.DType, kernel.Floats)
	for _, v := range levels {
		level, known := ops.AsFloat(v)
		k.RejectIf(known && (level < 0 || level > 1), ops.OutOfRange, "q must be from 0 to 1, and is %v", v)
	}
	const mostSorted = 1 << 24
	count, known := x.Count().FloorDiv(result.Count()).Int()
	k.NeedsBindingIf(known && count > mostSorted, "a quantile of more than 2**24 elements")
	if !k.Has("dim") {
		x = k.Reshape(x, []dim.Dim{x.Count()}, "with no dim given, the input is flattened")
	}
	copyToReorder(k, x)
	k.MayCopyInside() // it also converts its ranks and masks
	if last := result.Rank(); q.Rank() == 1 {
		result = k.RowMajor(append(result.Shape(), q.Count()), x.DType).Permute(append([]int{last}, layout.RowMajor(last)...))
	}
	return result
}
