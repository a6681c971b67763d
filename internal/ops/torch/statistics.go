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
	row := rules.ComputeOp
	return slices.Concat([]ops.Op{
		row("nansum", overDims+withDType, nanSum, "As sum, with NaN taken as 0."),
		assembledOp("nanmean", overDims+withDType, methodAndFunction, ops.Computes, nanMean, "As mean, leaving out NaN."),
		assembledOp("count_nonzero", "x, *dim|axis: ints = None", methodAndFunction, ops.Computes, countNonzero, "How many elements are not zero; row-major."),
		assembledOp("sum_to_size", "x, *size: [sizes]", ops.Method, ops.Computes, sumToSize, "Sum the dims that broadcasting a shape would add or expand."),
		twoOutputs(row("aminmax", "x, *, dim: int = None, keepdim: bool = False", nil, "amin and amax together."), "min,max", aminmax, inputDType),
		twoOutputs(withCheck(checkUnbiased, asFunction(row("var_mean std_mean", varianceSignature, nil, "var or std, and the mean."))), "", spread, inputDType),
		withIndices(andIndices(withCheck(keepDimNeedsDim, row("median nanmedian", alongDim, nil, "The middle element; along a dim, the values and their indices.")), median)),
		andIndices(row("mode", "x, dim: int = -1, keepdim: bool = False", nil, "The commonest values along a dim, and their indices."), commonestValue),
		andIndices(row("kthvalue", "x, k: size, dim: int = -1, keepdim: bool = False", nil, "The k-th smallest along a dim, and their indices."), kthValue),
		row("quantile nanquantile", "x, q: operand, dim: int = None, keepdim: bool = False, *, interpolation: str = linear", quantile,
			"Quantiles along a dim. Several make a new first dim, which is innermost in memory."),
		andIndices(row("cummax cummin", "x, dim: int", nil, "Running extremes along a dim, and their indices; row-major."), runningExtreme),
		row("logcumsumexp", "x, dim: int", logCumSumExp, "A running logsumexp; row-major."),
		inPlaceOp("cumsum cumprod", "x, dim|axis: int"+withDType, cumsumInPlace),
		assembledOp("msort", "x", methodAndFunction, ops.Computes, func(a *assembly) *ops.Tensor { return a.run("sort", a.X, 0) }, "sort's values, along dim 0."),
		row("trace", "x", matrixTrace, "The sum of a matrix's diagonal."),
		row("cov", "x, *, correction: int = 1, fweights: tensor = None, aweights: tensor = None", covariance, "The covariances of the rows; row-major."),
		row("corrcoef", "x", covariance, "The correlations of the rows; row-major."),
	}, updateOps("renorm", "x, p: number, dim: int, maxnorm: number", rowMajorResult, checkRenorm, "Scale down each slice whose norm is too large; row-major."),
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

// copyToReorder records the copy of a kernel that sorts its input, or a part of it, in place.
func copyToReorder(k *kernel.Call, x kernel.Operand) {
	k.CopyTo(x, k.RowMajorLike(x), ops.Because(ops.AskedToCopy, "%s reorders a copy of %s", k.Op.Called(), x.Role))
}

func median(k *kernel.Call) (layout.Layout, error) {
	x := k.Input()
	if !k.Has("dim") {
		if k.Given("pick") {
			return layout.Layout{}, rules.ErrOneOutput(k.Call)
		}
		copyToReorder(k, x)
		return reduceTo(k, x.DType, unlessEmpty(k, kernel.Reals))
	}
	result, err := reduceNonEmpty(k, k.X.DType, kernel.Reals)
	if d, _ := k.Axis("dim", wrapRank(k.X)); err == nil && x.Rank() > 0 && k.Env.Less(x.ItemSize(), x.Axes[d].Stride) {
		order := append(slices.Delete(layout.RowMajor(x.Rank()), d, d+1), d)
		if !x.Permute(order).Contiguous(k.Env) {
			k.CopyTo(x, k.RowMajorLike(x), ops.WhyNotContiguous(k.Env, ops.NotContiguous, "the kernel needs the reduced dim innermost: ", x.Layout, order))
		}
	}
	return result, err
}

func commonestValue(k *kernel.Call) (layout.Layout, error) {
	if k.X.Rank() == 0 {
		return reduceNonEmpty(k, k.X.DType, kernel.AnyDType)
	}
	return reduceNonEmpty(k, k.X.DType, unlessEmpty(k, kernel.NonComplex))
}

func kthValue(k *kernel.Call) (layout.Layout, error) {
	takes := kernel.Reals
	if k.X.Rank() == 0 {
		takes = kernel.AnyDType
	}
	result, err := reduceNonEmpty(k, k.X.DType, kernel.AnyDType)
	if err != nil {
		return result, err
	}
	d, _ := k.Axis("dim", wrapRank(k.X))
	if size := ops.WithLeadingOnes(k.X.Shape(), 1)[d]; !k.AtLeast(k.Size("k"), 1) || !k.Env.NeedLessEq(k.Size("k"), size) {
		return result, ops.Reject(ops.OutOfRange, "k must be from 1 to %v, the size of dim %d, and is %v", size, d, k.Size("k"))
	}
	copyToReorder(k, k.Input())
	return result, k.CheckDType(k.X.DType, takes)
}

func quantile(k *kernel.Call) (layout.Layout, error) {
	x, q := k.Input(), k.Arg("q")
	if err := cmp.Or(checkWord(k, "interpolation", "linear lower higher midpoint nearest"), kernel.CheckRank(q, 0, 1)); err != nil {
		return layout.Layout{}, err
	}
	levels := []ops.Value{q.Number}
	switch {
	case x.Empty(k.Env):
		return layout.Layout{}, ops.Reject(ops.ShapeMismatch, "an empty tensor has no quantiles")
	case x.DType != layout.Float32 && x.DType != layout.Float64:
		return layout.Layout{}, ops.Reject(ops.WrongDType, "the input must be float32 or float64, not %s", x.DType)
	case q.Tensor != nil && q.DType != x.DType:
		return layout.Layout{}, checkSameDType(x, q)
	case q.Tensor != nil:
		levels = k.Elements(q.Tensor)
	}
	result, err := reduceTo(k, x.DType, kernel.Floats)
	if err != nil {
		return result, err
	}
	for _, v := range levels {
		if level, known := ops.AsFloat(v); known && (level < 0 || level > 1) {
			return result, ops.Reject(ops.OutOfRange, "q must be from 0 to 1, and is %v", v)
		}
	}
	const mostSorted = 1 << 24
	if count, known := x.Count().FloorDiv(result.Count()).Int(); known && count > mostSorted {
		return result, ops.NeedsBinding("a quantile of more than 2**24 elements")
	}
	if !k.Has("dim") {
		x = k.Reshape(x, []dim.Dim{x.Count()}, "with no dim given, the input is flattened")
	}
	copyToReorder(k, x)
	k.MayCopyInside() // it also converts its ranks and masks
	if last := result.Rank(); q.Rank() == 1 {
		result = layout.PackedRowMajor(k.Env, append(result.Shape(), q.Count()), x.DType).Permute(append([]int{last}, layout.RowMajor(last)...))
	}
	return result, nil
}

// checkWord checks that a string argument is one of some words, which spaces separate.
func checkWord(k *kernel.Call, name, words string) error {
	if k.Has(name) && !ops.HasWord(words, k.Str(name)) {
		return ops.Reject(ops.BadArgument, "%s cannot be %q; the choices are: %s", name, diag.Clip(k.Str(name)), words)
	}
	return nil
}

func runningExtreme(k *kernel.Call) (layout.Layout, error) {
	takes := unlessEmpty(k, kernel.NonComplex)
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

func matrixTrace(k *kernel.Call) (layout.Layout, error) {
	result := layout.Layout{DType: k.X.DType}
	if !result.DType.Inexact() {
		result.DType = layout.Int64
	}
	return result, cmp.Or(kernel.CheckRank(k.Input(), 2, 2), k.CheckDType(k.X.DType, kernel.Numeric))
}

func covariance(k *kernel.Call) (layout.Layout, error) {
	x := k.Input()
	if err := cmp.Or(kernel.CheckRank(x, 0, 2), ops.As(ops.RuntimeError, k.CheckDType(x.DType, kernel.Numeric))); err != nil {
		return layout.Layout{}, err
	}
	shape, dtype := ops.WithLeadingOnes(x.Shape(), 2), ops.Torch.FloatOf(x.DType)
	for _, name := range []string{"fweights", "aweights"} {
		w := k.OptionalArg(name)
		if w != nil && (w.Rank() != 1 || !k.Env.NeedEq(w.Count(), shape[1]) || name == "fweights" && !w.DType.Integer() || name == "aweights" && w.DType != x.DType ||
			x.DType.Class() != layout.Floating || w.Empty(k.Env)) {
			return layout.Layout{}, ops.NoRule("cov with these weights", "give a float input one weight for each column: integers as fweights, or its own dtype as aweights")
		}
	}
	k.MayCopyInside()
	if k.Env.IsOne(shape[0]) {
		return layout.Layout{DType: dtype}, nil
	}
	return layout.PackedRowMajor(k.Env, []dim.Dim{shape[0], shape[0]}, dtype), nil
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
