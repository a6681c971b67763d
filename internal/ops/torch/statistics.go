package torch

import (
	"cmp"
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

const methodAndFunction = ops.Method | ops.Function

func statisticOps() []ops.Op {
	const lastDim = "dim|axis: int = -1, keepdim|keepdims: bool = False"
	row := rules.ComputeOp
	return slices.Concat[[]ops.Op]([]ops.Op{
		row("nansum", overDims+withDType, nanSum, "As sum, with NaN taken as 0.").WithOut(ops.PlainOut),
		assembledOp("nanmean", overDims+withDType, methodAndFunction, ops.Computes, nanMean, "As mean, leaving out NaN.").WithOut(ops.PlainOut),
		assembledOp("count_nonzero", "x, *dim|axis: ints = None", methodAndFunction, ops.Computes, countNonzero, "How many elements are not zero; row-major."),
		assembledOp("sum_to_size", "x, *size: [sizes]", ops.Method, ops.Computes, sumToSize, "Sum the dims that broadcasting a shape would add or expand."),
		twoOutputs(row("aminmax", "x, *, dim|axis: int = None, keepdim|keepdims: bool = False", nil, "amin and amax together.").
			WithOut(ops.PlainOut), "min,max", aminmax, inputDType),
		twoOutputs(asFunction(varianceOp("var_mean std_mean", nil, "var or std, and the mean.")), "", spread, inputDType),
		withIndices(andIndices(withCheck(keepDimNeedsDim, row("median nanmedian", alongDim, nil, "The middle element; along a dim, the values and their indices.")), median)),
		andIndices(row("mode", "x, "+lastDim, nil, "The commonest values along a dim, and their indices.").WithOut(ops.PlainOut), commonestValue),
		andIndices(row("kthvalue", "x, k: size, "+lastDim, nil, "The k-th smallest along a dim, and their indices.").WithOut(ops.PlainOut), kthValue),
		row("quantile nanquantile", "x, q: operand, dim|axis: int = None, keepdim|keepdims: bool = False, *, interpolation: str = linear", quantile,
			"Quantiles along a dim. Several make a new first dim, which is innermost in memory.").WithOut(ops.StrictOut).WithCPUAutocast(ops.ToFloat32),
		andIndices(row("cummax cummin", "x, dim|axis: int", nil, "Running extremes along a dim, and their indices; row-major.").
			WithOut(ops.PlainOut), runningExtreme),
		row("logcumsumexp", "x, dim|axis: int", logCumSumExp, "A running logsumexp; row-major.").WithOut(ops.PlainOut),
		inPlaceOp("cumsum cumprod", "x, dim|axis: int"+withDType, cumsumInPlace),
		assembledOp("msort", "x", methodAndFunction, ops.Computes, func(a *assembly) *ops.Tensor { return a.run("sort", a.X, 0) }, "sort's values, along dim 0.").
			WithOut(ops.StrictOut),
		row("hash_tensor", "x, dim: ints = None, *, keepdim: bool = False", hashTensor, "A uint64 hash of the elements, over dims; row-major."),
		row("trace", "x", matrixTrace, "The sum of a matrix's diagonal.").WithCPUAutocast(ops.ToFloat32),
		row("cov", "x, *, correction: int = 1, fweights: tensor = None, aweights: tensor = None", covariance, "The covariances of the rows; row-major.").
			WithCPUAutocast(ops.CastsInside),
		row("corrcoef", "x", covariance, "The correlations of the rows; row-major.").WithCPUAutocast(ops.CastsInside),
	}, updateOps("renorm", "x, p: number, dim: int, maxnorm: number", rowMajorResult, checkRenorm, "Scale down each slice whose norm is too large; row-major.").
		WithOut(ops.StrictOut).WithCUDAAutocast(ops.ToFloat32),
		searchOps(), differenceOps())
}

// twoOutputs completes the row of an op whose second output is row-major, in the shape of the first.
func twoOutputs(op ops.Op, fields string, first kernel.LayoutRule, second func(*kernel.Call) layout.DType) ops.Op {
	return kernel.WithOutputs(op, fields, func(k *kernel.Call) ([]layout.Layout, error) {
		l, err := first(k)
		return []layout.Layout{l, layout.PackedRowMajor(k.Env, l.Shape(), second(k)).WithEdgesOf(l)}, err
	})
}

func andIndices(op ops.Op, values kernel.LayoutRule) ops.Op {
	return twoOutputs(op, "values,indices", values, func(*kernel.Call) layout.DType { return layout.Int64 })
}

func inputDType(k *kernel.Call) layout.DType { return k.X.DType }

// asFunction marks an op that is no method.
func asFunction(op ops.Op) ops.Op {
	op.Forms = ops.Function
	return op
}

// unlessEmpty returns the dtypes that an op takes if it looks for its kernel only when there are elements.
func unlessEmpty(k *kernel.Call, takes kernel.DTypes) kernel.DTypes {
	if k.X.Empty(k.Env) {
		return kernel.AnyDType
	}
	return takes
}

func nanSum(k *kernel.Call) (layout.Layout, error) {
	if err := ops.As(ops.RuntimeError, k.CheckDType(k.X.DType, kernel.NonComplex)); err != nil {
		return layout.Layout{}, err
	}
	result, err := sum(k)
	if err == nil && k.X.DType.Inexact() {
		if err = k.CheckDType(result.DType, unlessEmpty(k, kernel.NonComplex)); !result.DType.Inexact() {
			k.MayCopyInside()
		}
	}
	return result, err
}

func nanMean(a *assembly) *ops.Tensor {
	a.check(ops.As(ops.RuntimeError, cmp.Or(a.CheckDType(a.X.DType, kernel.Inexact), a.CheckDType(a.DType(a.X.DType), kernel.Inexact))))
	count := a.run("sum", a.run("isnan", a.X), a.Value("dim"), a.Value("keepdim"))
	return a.run("div", a.run("nansum", a.X, a.Value("dim"), a.Value("keepdim"), ops.Arg{Keyword: "dtype", Value: a.Value("dtype")}), count)
}

func countNonzero(a *assembly) *ops.Tensor {
	if len(a.Sizes("dim")) > 0 {
		return a.run("sum", a.run("ne", a.X, ops.Bool(false)), a.Value("dim"))
	}
	a.check(a.CheckDType(a.X.DType, kernel.AnyDType))
	return a.NewTensor(layout.Layout{DType: layout.Int64})
}

func sumToSize(a *assembly) *ops.Tensor {
	shape := a.Sizes("size")
	a.check(a.CheckSizes(shape))
	a.check(a.CheckBroadcastsTo(kernel.Operand{Layout: layout.PackedRowMajor(a.Env, shape, a.X.DType), Role: "the result"}, a.X.Shape()))
	if len(shape) == 0 {
		return a.run("sum", a.X)
	}
	added := a.X.Rank() - len(shape)
	summed := slices.DeleteFunc([]int(layout.RowMajor(a.X.Rank())), func(d int) bool { return d >= added && a.Env.Eq(shape[d-added], a.X.Axes[d].Size) })
	if len(summed) == 0 {
		return a.X
	}
	return a.run("view", a.run("sum", a.X, summed, ops.Bool(true)), shape)
}

func aminmax(k *kernel.Call) (layout.Layout, error) {
	if !k.Has("dim") {
		k.Contiguous(k.Input(), ops.ContiguousFormat)
	}
	return reduceNonEmpty(k, k.X.DType, kernel.NonComplex)
}

func spread(k *kernel.Call) (layout.Layout, error) {
	if k.X.DType.Class() == layout.Complex {
		k.MayCopyInside()
	}
	result, err := reduceToReal(k)
	return result, cmp.Or(ops.As(ops.RuntimeError, k.CheckDType(k.X.DType, kernel.Inexact)), err)
}

// checkWord checks that a string argument is one of some words, which spaces separate.
func checkWord(k *kernel.Call, name, words string) error {
	if k.Has(name) && !ops.HasWord(words, k.Str(name)) {
		return ops.Reject(ops.BadArgument, "%s cannot be %q; the choices are: %s", name, diag.Clip(k.Str(name)), words)
	}
	return nil
}

func runningExtreme(k *kernel.Call) (layout.Layout, error) {
	if k.X.Empty(k.Env) { // no kernel runs, so not even the dim is checked
		return k.RowMajorLike(k.Input()), nil
	}
	takes := kernel.NonComplex
	if k.X.Rank() == 0 {
		takes = kernel.AnyDType
	}
	_, err := reducedDims(k)
	return k.RowMajorLike(k.Input()), cmp.Or(err, k.CheckDType(k.X.DType, takes))
}

func logCumSumExp(k *kernel.Call) (layout.Layout, error) {
	_, err := reducedDims(k)
	return k.RowMajorLike(k.Input()), cmp.Or(err, k.CheckDType(k.X.DType, kernel.Inexact))
}

func cumsumInPlace(k *kernel.Call) (ops.Result, error) {
	_, err := reducedDims(k)
	if dtype := k.DType(k.X.DType); err == nil && dtype != k.X.DType {
		err = ops.Reject(ops.WrongDType, "the result is %s, which cannot be written into a tensor of %s", dtype, k.X.DType)
	}
	if err == nil && k.X.Rank() > 0 {
		err = cmp.Or(k.CheckDType(k.X.DType, unlessEmpty(k, kernel.Numeric)), checkWrite(k, k.X))
	}
	return writtenIf(k, err)
}

func hashTensor(k *kernel.Call) (layout.Layout, error) {
	return reduceNonEmpty(k, layout.Uint64, unlessEmpty(k, kernel.NonComplex))
}

func matrixTrace(k *kernel.Call) (layout.Layout, error) {
	result := layout.Layout{DType: k.X.DType}
	if !result.DType.Inexact() {
		result.DType = layout.Int64
	}
	return result, cmp.Or(k.CheckDType(k.X.DType, kernel.Numeric), kernel.CheckRank(k.Input(), 2, 2))
}

func covariance(k *kernel.Call) (layout.Layout, error) {
	x := k.Input()
	if err := cmp.Or(kernel.CheckRank(x, 0, 2), ops.As(ops.RuntimeError, k.CheckDType(x.DType, kernel.Numeric))); err != nil {
		return layout.Layout{}, err
	}
	shape, dtype := ops.WithLeadingOnes(x.Shape(), 2), ops.Torch.FloatOf(x.DType)
	for _, name := range []string{"fweights", "aweights"} {
		if w := k.OptionalArg(name); w != nil && !arePlainWeights(k, *w, name == "fweights", shape[1]) {
			return layout.Layout{}, ops.NoRule("cov with these weights",
				"give a float input one positive weight for each column: integers as fweights, or its own dtype as aweights")
		}
	}
	k.MayCopyInside()
	if k.Env.IsOne(shape[0]) {
		return layout.Layout{DType: dtype}, nil
	}
	return layout.PackedRowMajor(k.Env, []dim.Dim{shape[0], shape[0]}, dtype), nil
}

// arePlainWeights reports whether cov surely accepts some weights, and keeps the input's dtype.
func arePlainWeights(k *kernel.Call, w kernel.Operand, whole bool, count dim.Dim) bool {
	positive := func(v ops.Value) bool { n, known := ops.AsFloat(v); return !known || n > 0 }
	return k.X.DType.Class() == layout.Floating && (whole && w.DType.Integer() || !whole && w.DType == k.X.DType) &&
		w.Rank() == 1 && k.Env.NeedEq(w.Count(), count) && !w.Empty(k.Env) && ops.Every(k.Elements(w.Tensor), positive)
}

func checkRenorm(k *kernel.Call) error {
	p, pKnown := ops.AsFloat(k.Value("p"))
	if most, _ := ops.AsFloat(k.Value("maxnorm")); pKnown && p <= 0 || most < 0 {
		return ops.Reject(ops.BadArgument, "p must be positive, and maxnorm cannot be negative")
	}
	if err := kernel.CheckRank(k.Input(), 2, layout.MaxRank); err != nil {
		return err
	}
	if k.X.DType.Class() == layout.Complex || opMathDType(k.X.DType) != k.X.DType {
		k.MayCopyInside()
	}
	_, err := k.Axis("dim", k.X.Rank())
	if err == nil && math.IsInf(p, 1) && k.X.Empty(k.Env) {
		return ops.NeedsBinding("a norm of this order of an empty tensor")
	}
	return cmp.Or(err, ops.As(ops.RuntimeError, k.CheckDType(k.X.DType, kernel.Inexact)))
}
