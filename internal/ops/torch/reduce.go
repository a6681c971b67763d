package torch

import (
	"math"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// Parts of the reductions' signatures.
const (
	overDims          = "x, dim|axis: ints = None, keepdim|keepdims: bool = False"
	overDim           = "x, dim|axis: int = None, keepdim|keepdims: bool = False"
	alongDim          = "x, dim|axis: int = ..., keepdim|keepdims: bool = False"
	withDType         = ", *, dtype: dtype = None"
	withPick          = ", *, pick: int = 0"
	varianceSignature = "x, dim|axis: ints = None, unbiased: bool = True, keepdim|keepdims: bool = False, *, correction: number | None = 1"
)

func withIndices(op ops.Op) ops.Op {
	op.Outputs = valuesAndIndices
	return op
}

func reduceOps() []ops.Op {
	return []ops.Op{
		withCheck(keepDimNeedsDim, methodOp("sum", overDims+withDType, sum, "Reduce dims. The result is row-major whatever the input.").
			WithOut(ops.PlainOut).WithCUDAAutocast(ops.ToFloat32)),
		withCheck(keepDimNeedsDim, methodOp("prod", alongDim+withDType, sum, "As sum, over one dim or all.").WithOut(ops.PlainOut).WithAutocast(ops.ToFloat32)),
		withCheck(keepDimNeedsDim, methodOp("mean", overDims+withDType, mean, "As sum, for floats.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.NoCast)),
		varianceOp("var std", reduceToReal, "As mean.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.NoCast),
		compositeOp("norm", "x, p: any = fro, dim: ints = None, keepdim: bool = False"+withDType, methodAndFunction, ops.Computes, norm,
			"A vector norm over dims, or the nuclear norm over two.").WithOut(ops.PlainOut).WithCPUAutocast(ops.CastsInside).WithCUDAAutocast(ops.ToFloat32),
		methodOp("logsumexp", "x, dim: ints, keepdim: bool = False", logSumExp,
			"As sum; integers give float32.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.ToFloat32),
		methodOp("amax amin", overDims, amax, "As sum; an empty dim is an error.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.NoCast),
		methodOp("any all", overDims, anyAll, "As sum, giving bool.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.NoCast),
		methodOp("argmax argmin", overDim, argmax, "The index of the largest or smallest element, along one dim or among all elements.").
			WithOut(ops.PlainOut).WithCUDAAutocast(ops.NoCast),
		withIndices(withCheck(keepDimNeedsDim, methodOp("max min", alongDim+", other: tensor = ..."+withPick, maxOrMin,
			"The largest or smallest of all elements, or of each pair; along a dim, the values and their indices.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.NoCast))),
		methodOp("cumsum cumprod", "x, dim|axis: int"+withDType, cumsum,
			"Running totals along a dim, row-major.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.ToFloat32),
		withIndices(methodOp("topk", "x, k: size, dim: int = -1, largest: bool = True, sorted: bool = True"+withPick, topK,
			"The k largest along a dim, and their indices.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.NoCast)),
		withIndices(withCheck(checkStable, methodOp("sort", "x, dim: int = -1, descending: bool = False"+withPick+", stable: bool | None = False", sort,
			"The sorted values and their indices; both keep the order of the strides.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.NoCast))),
		withCheck(checkStable, methodOp("argsort", "x, dim: int = -1, descending: bool = False, *, stable: bool = False", sort,
			"The indices that sort gives.").WithCUDAAutocast(ops.NoCast)),
		methodOp("tril triu", "x, diagonal: size = 0", tril, "Zero all but a triangle of the last two dims; row-major.").
			WithOut(ops.StrictOut).WithCUDAAutocast(ops.NoCast),
	}
}

// keepDimNeedsDim rejects keepdim without dim, because the overload that reduces all elements has no keepdim.
func keepDimNeedsDim(c *ops.Call) *diag.Error {
	if c.Given("keepdim") {
		return needsDim(c)
	}
	return nil
}

// varianceOp returns the row of var or one of its kin, for which a lone bool after the input is unbiased.
func varianceOp(names string, rule layoutRule, help string) ops.Op {
	op := withCheck(checkUnbiased, methodOp(names, varianceSignature, rule, help))
	op.Overload = func(args []ops.Arg) []ops.Arg {
		if (len(args) == 2 || len(args) == 3 && args[2].Keyword == "pick") && args[1].Keyword == "" && ops.Is[ops.Bool](args[1].Value) {
			return append([]ops.Arg{args[0], {Keyword: "unbiased", Value: args[1].Value, Span: args[1].Span}}, args[2:]...)
		}
		return args
	}
	return op
}

// checkUnbiased rejects the uses of unbiased that no overload of var and std allows.
func checkUnbiased(c *ops.Call) *diag.Error {
	switch {
	case !c.Given("unbiased"):
		return nil
	case c.Given("correction"):
		return diag.Errorf(diag.Syntax, "%s takes unbiased or correction, not both", c.Op.Called())
	}
	return keepDimNeedsDim(c)
}

// checkStable rejects a positional dim together with stable, which no overload of sort and argsort allows.
func checkStable(c *ops.Call) *diag.Error {
	if c.Given("stable") && c.ByPosition("dim") {
		return diag.Errorf(diag.Syntax, "with stable, %s takes its other arguments only by keyword", c.Op.Called()).WithHint("write dim=")
	}
	return nil
}

func needsDim(c *ops.Call) *diag.Error {
	if !c.Given("dim") {
		return c.Missing("dim")
	}
	return nil
}

// valuesAndIndices counts the outputs of an op that, given a dim, returns values and their indices.
func valuesAndIndices(c *ops.Call) (dim.Dim, bool, error) { return dim.Of(2), c.Has("dim"), nil }

// outputDType returns the dtype of the chosen output: the values' or the indices'. An op with no pick gives the indices.
func outputDType(k *kernel.Call) layout.DType {
	if k.Has("pick") && kernel.Must(kernel.Pick(k.Call, 2)) == 0 {
		return k.X.DType
	}
	return layout.Int64
}

// reducedDims returns the dims that the call names; naming none means all.
func reducedDims(k *kernel.Call) []int {
	if named := kernel.Must(k.Axes("dim", wrapRank(k.X))); len(named) > 0 && k.X.Rank() > 0 {
		return named
	}
	return layout.RowMajor(k.X.Rank())
}

// reduced returns the layout of a reduction's result.
func reduced(k *kernel.Call, dims []int, dtype layout.DType) layout.Layout {
	return k.RowMajor(rules.ReducedShape(k.X.Shape(), dims, k.Bool("keepdim")), dtype)
}

// reduceTo reduces the dims that the call names, and checks that the op supports the input's dtype.
func reduceTo(k *kernel.Call, dtype layout.DType, takes kernel.DTypes) layout.Layout {
	dims := reducedDims(k)
	kernel.Check(k.CheckDType(k.X.DType, takes))
	return reduced(k, dims, dtype)
}

// accumulatorDType returns the dtype that a sum is kept in. The CPU converts the whole input to it first.
func accumulatorDType(k *kernel.Call) layout.DType {
	dtype := k.DType(summedDType(k.X.DType))
	kernel.Check(k.CheckDType(dtype, kernel.AnyDType))
	return k.CastOnCPU(k.Input(), dtype).DType
}

func sum(k *kernel.Call) layout.Layout {
	return reduceTo(k, accumulatorDType(k), kernel.AnyDType)
}

func mean(k *kernel.Call) layout.Layout {
	dtype := k.DType(k.X.DType)
	kernel.Check(checkDTypeFirst(k, dtype, kernel.Inexact))
	k.CastOnCPU(k.Input(), opMathDType(dtype))
	return reduceTo(k, dtype, kernel.AnyDType)
}

func reduceToReal(k *kernel.Call) layout.Layout {
	kernel.Check(checkDTypeFirst(k, k.X.DType, kernel.Inexact))
	return reduced(k, reducedDims(k), k.X.DType.RealPart())
}

func norm(k *kernel.Call) *ops.Tensor {
	op, p, dims := "vector_norm", k.Value("p"), k.Value("dim")
	switch asTensor := k.Tensor("p"); {
	case k.Str("p") == "nuc":
		if op = "matrix_norm"; dims == nil {
			dims = kernel.ArgOf([]int(layout.RowMajor(k.X.Rank()))).Value
		}
	case k.Str("p") == "fro" || p == nil:
		k.RejectIf(p != nil && len(k.Sizes("dim")) > 2, ops.BadArgument, "the default, Frobenius norm takes at most two dims; p=2 takes any")
		p = dim.Of(2)
	case asTensor != nil && asTensor.Rank() == 0:
		p = ops.Float(math.NaN())
	default:
		k.RejectIf(!ops.IsNumber(p), ops.BadArgument, "p is a number, \"fro\" or \"nuc\", not %s", diag.Clip(ops.Repr(p)))
	}
	return k.Apply(op, k.X, p, dims, k.Value("keepdim"), ops.Arg{Keyword: "dtype", Value: k.Value("dtype")})
}

func logSumExp(k *kernel.Call) layout.Layout {
	k.NoRuleIf(len(k.Sizes("dim")) == 0, "logsumexp over no dims", "name the dims")
	return reduceTo(k, k.Cast(k.Input(), ops.Torch.FloatOf(k.X.DType)).DType, kernel.AnyDType)
}

func anyAll(k *kernel.Call) layout.Layout {
	x, dtype := k.Input(), layout.Bool
	if x.DType == layout.Uint8 {
		dtype = layout.Uint8
	}
	result := reduceTo(k, dtype, kernel.AnyDType)
	switch {
	case ops.IsSequence(k.Value("dim")) && len(k.Sizes("dim")) == 0:
		k.MayCopyInside()
		return k.RowMajor(x.Shape(), dtype)
	case k.Env.IsOne(x.Count()): // PyTorch reshapes a single element to the result's shape, and then casts it
		k.Cast(x.With(k.RowMajor(result.Shape(), x.DType)), layout.Bool)
	default:
		k.CastOnCPU(x, dtype)
	}
	return result
}

func amax(k *kernel.Call) layout.Layout {
	return reduceNonEmpty(k, k.X.DType, unlessEmpty(k, kernel.NonComplex))
}

func reduceNonEmpty(k *kernel.Call, dtype layout.DType, takes kernel.DTypes) layout.Layout {
	result := reduceTo(k, dtype, kernel.AnyDType)
	err := rules.CheckNotEmptyAlong(k, reducedDims(k))
	if len(k.Sizes("dim")) == 0 && k.Op.Name() != "argmax" {
		err = ops.As(ops.RuntimeError, err)
	}
	kernel.Check(err, k.CheckDType(k.X.DType, takes))
	return result
}

func argmax(k *kernel.Call) layout.Layout {
	kernel.Check(checkDTypeFirst(k, k.X.DType, kernel.Reals))
	if !k.Has("dim") {
		k.Reshape(k.Input(), []dim.Dim{k.X.Count()}, "with no dim given, the input is flattened")
	}
	return reduceNonEmpty(k, layout.Int64, kernel.AnyDType)
}

func maxOrMin(k *kernel.Call) layout.Layout {
	k.RejectIf(!k.Has("dim") && k.Int("pick") != 0, ops.BadArgument, "without a dim there are no indices to pick")
	switch {
	case k.Has("other"):
		return maximum(k, k.Input(), k.Operand(k.Value("other"), "the second operand"))
	case !k.Has("dim"):
		return aminmax(k)
	}
	shape := reduceNonEmpty(k, k.X.DType, kernel.AnyDType).Shape()
	kernel.Check(checkDTypeFirst(k, k.X.DType, kernel.NonComplex))
	return k.RowMajor(shape, outputDType(k))
}

func aminmax(k *kernel.Call) layout.Layout {
	if !k.Has("dim") {
		k.Contiguous(k.Input(), ops.ContiguousFormat)
	}
	return reduceNonEmpty(k, k.X.DType, kernel.NonComplex)
}

// runningTotals returns the layout of a scan along a dim, and checks that the op supports the input's dtype.
func runningTotals(k *kernel.Call, dtype layout.DType, takes kernel.DTypes) layout.Layout {
	dimArgument(k)
	kernel.Check(k.CheckDType(k.X.DType, takes))
	return broadcastRowMajor(k, dtype, k.Input())
}

func cumsum(k *kernel.Call) layout.Layout {
	return runningTotals(k, accumulatorDType(k), kernel.AnyDType)
}

func topK(k *kernel.Call) layout.Layout {
	d, shape, count := dimArgument(k), ops.WithLeadingOnes(k.X.Shape(), 1), k.Size("k")
	k.RejectIf(!k.AtLeast(count, 0) || !k.Env.NeedLessEq(count, shape[d]), ops.OutOfRange,
		"k must be from 0 to %v, the size of dim %d, and is %v", shape[d], d, count)
	kernel.Check(checkDTypeFirst(k, k.X.DType, kernel.Reals))
	shape[d] = count
	return k.RowMajor(shape[:k.X.Rank()], outputDType(k))
}

func sort(k *kernel.Call) layout.Layout {
	dimArgument(k)
	kernel.Check(checkDTypeFirst(k, k.X.DType, kernel.NonComplex))
	return k.X.Preserved(k.Env, outputDType(k))
}

func tril(k *kernel.Call) layout.Layout {
	kernel.Check(kernel.CheckRank(k.Input(), 2, layout.MaxRank), k.CheckDType(k.X.DType, kernel.AnyDType))
	if !matricesInSequence(k, 0) {
		k.Contiguous(k.Input(), ops.ContiguousFormat)
	}
	return rowMajorResult(k)
}

// matricesInSequence reports whether the input's matrices lie one after another along the batch dims from first on.
// tril's kernel needs that, but follows any strides inside a matrix.
func matricesInSequence(k *kernel.Call, first int) bool {
	for x, d := k.X, k.X.Rank()-3; d >= first; d-- {
		if !k.Env.Eq(x.Axes[d].Stride, dim.Product(x.Shape()[d+1:]).Mul(x.ItemSize())) {
			return false
		}
	}
	return true
}

// trilInPlace allows more strides than tril. With any others it works on a copy, which it then writes back.
func trilInPlace(k *kernel.Call) (ops.Result, error) {
	x, first := k.Input(), 0
	kernel.Check(kernel.CheckRank(x, 2, layout.MaxRank), k.CheckDType(x.DType, kernel.AnyDType))
	if x.Rank() <= 3 {
		return k.Written()
	}
	if k.Env.IsZero(x.Axes[0].Stride) || k.Env.IsOne(x.Size(0)) {
		first = 1
	}
	if !matricesInSequence(k, first) {
		k.Contiguous(x, ops.ContiguousFormat)
		kernel.Check(checkWrite(k, k.X))
	}
	return k.Written()
}
