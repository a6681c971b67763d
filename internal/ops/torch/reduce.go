package torch

import (
	"cmp"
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

func withCheck(check func(*ops.Call) *diag.Error, op ops.Op) ops.Op {
	op.InPython = check
	return op
}

func reduceOps() []ops.Op {
	row := rules.ComputeOp
	return []ops.Op{
		withCheck(keepDimNeedsDim, row("sum", overDims+withDType, sum, "Reduce dims. The result is row-major whatever the input.").
			WithOut(ops.PlainOut).WithCUDAAutocast(ops.ToFloat32)),
		withCheck(keepDimNeedsDim, row("prod", alongDim+withDType, sum, "As sum, over one dim or all.").WithOut(ops.PlainOut).WithAutocast(ops.ToFloat32)),
		withCheck(keepDimNeedsDim, row("mean", overDims+withDType, mean, "As sum, for floats.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.NoCast)),
		varianceOp("var std", reduceToReal, "As mean.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.NoCast),
		assembledOp("norm", "x, p: any = fro, dim: ints = None, keepdim: bool = False"+withDType, methodAndFunction, ops.Computes, norm,
			"A vector norm over dims, or the nuclear norm over two.").WithOut(ops.PlainOut).WithCPUAutocast(ops.CastsInside).WithCUDAAutocast(ops.ToFloat32),
		row("logsumexp", "x, dim: ints, keepdim: bool = False", logSumExp, "As sum; integers give float32.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.ToFloat32),
		row("amax amin", overDims, amax, "As sum; an empty dim is an error.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.NoCast),
		row("any all", overDims, anyAll, "As sum, giving bool.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.NoCast),
		row("argmax argmin", overDim, argmax, "The index of the largest or smallest element, along one dim or among all elements.").
			WithOut(ops.PlainOut).WithCUDAAutocast(ops.NoCast),
		withIndices(withCheck(keepDimNeedsDim, row("max min", alongDim+", other: tensor = ..."+withPick, maxOrMin,
			"The largest or smallest of all elements, or of each pair; along a dim, the values and their indices.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.NoCast))),
		row("cumsum cumprod", "x, dim|axis: int"+withDType, cumsum, "Running totals along a dim, row-major.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.ToFloat32),
		withIndices(row("topk", "x, k: size, dim: int = -1, largest: bool = True, sorted: bool = True"+withPick, topK,
			"The k largest along a dim, and their indices.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.NoCast)),
		withIndices(withCheck(checkStable, row("sort", "x, dim: int = -1, descending: bool = False"+withPick+", stable: bool | None = False", sort,
			"The sorted values and their indices; both keep the order of the strides.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.NoCast))),
		withCheck(checkStable, row("argsort", "x, dim: int = -1, descending: bool = False, *, stable: bool = False", sort,
			"The indices that sort gives.").WithCUDAAutocast(ops.NoCast)),
		row("tril triu", "x, diagonal: size = 0", tril, "Zero all but a triangle of the last two dims; row-major.").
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
func varianceOp(names string, rule kernel.LayoutRule, help string) ops.Op {
	op := withCheck(checkUnbiased, rules.ComputeOp(names, varianceSignature, rule, help))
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

// outputDType returns the dtype of the chosen output: the values' or the indices'.
func outputDType(k *kernel.Call) (layout.DType, error) {
	switch pick := k.Int("pick"); {
	case !k.Has("pick") || pick == 1 || pick == -1:
		return layout.Int64, nil
	case pick != 0 && pick != -2:
		return layout.Int64, ops.Raise(ops.IndexError, ops.OutOfRange, "there is no output %d: this op gives the values and their indices", pick)
	}
	return k.X.DType, nil
}

// reducedDims returns the dims that the call names; naming none means all.
func reducedDims(k *kernel.Call) ([]int, error) {
	named, err := k.Axes("dim", wrapRank(k.X))
	if err == nil && (len(named) == 0 || k.X.Rank() == 0) {
		return layout.RowMajor(k.X.Rank()), nil
	}
	return named, err
}

// reduceTo returns the layout of a reduction's result, and checks that the op supports the input's dtype.
func reduceTo(k *kernel.Call, dtype layout.DType, takes kernel.DTypes) (layout.Layout, error) {
	reduced, err := reducedDims(k)
	result := layout.PackedRowMajor(k.Env, rules.ReducedShape(k.X.Shape(), reduced, k.Bool("keepdim")), dtype)
	return result, cmp.Or(err, k.CheckDType(k.X.DType, takes))
}

// accumulatorDType returns the dtype that a sum is kept in. The CPU converts the whole input to it first.
func accumulatorDType(k *kernel.Call) layout.DType {
	dtype := k.X.DType
	if !dtype.Inexact() {
		dtype = layout.Int64
	}
	return k.CastOnCPU(k.Input(), k.DType(dtype)).DType
}

func sum(k *kernel.Call) (layout.Layout, error) {
	return reduceTo(k, accumulatorDType(k), kernel.AnyDType)
}

func mean(k *kernel.Call) (layout.Layout, error) {
	dtype := k.DType(k.X.DType)
	k.CastOnCPU(k.Input(), opMathDType(dtype))
	result, err := reduceTo(k, dtype, kernel.AnyDType)
	return result, cmp.Or(k.CheckDType(dtype, kernel.Inexact), err)
}

func reduceToReal(k *kernel.Call) (layout.Layout, error) {
	result, err := reduceTo(k, k.X.DType.RealPart(), kernel.AnyDType)
	return result, cmp.Or(k.CheckDType(k.X.DType, kernel.Inexact), err)
}

func norm(a *assembly) *ops.Tensor {
	op, p, dims := "vector_norm", a.Value("p"), a.Value("dim")
	switch asTensor := a.Tensor("p"); {
	case a.Str("p") == "nuc":
		if op = "matrix_norm"; dims == nil {
			dims = assemblyArg([]int(layout.RowMajor(a.X.Rank()))).Value
		}
	case a.Str("p") == "fro" || p == nil:
		a.require(p == nil || len(a.Sizes("dim")) <= 2, ops.BadArgument, "the default, Frobenius norm takes at most two dims; p=2 takes any")
		p = dim.Of(2)
	case asTensor != nil && asTensor.Rank() == 0:
		p = ops.Float(math.NaN())
	default:
		a.require(ops.IsNumber(p), ops.BadArgument, "p is a number, \"fro\" or \"nuc\", not %s", diag.Clip(ops.Repr(p)))
	}
	return a.run(op, a.X, p, dims, a.Value("keepdim"), ops.Arg{Keyword: "dtype", Value: a.Value("dtype")})
}

func logSumExp(k *kernel.Call) (layout.Layout, error) {
	if len(k.Sizes("dim")) == 0 {
		return layout.Layout{}, ops.NoRule("logsumexp over no dims", "name the dims")
	}
	return reduceTo(k, k.Cast(k.Input(), ops.Torch.FloatOf(k.X.DType)).DType, kernel.AnyDType)
}

func anyAll(k *kernel.Call) (layout.Layout, error) {
	dtype := layout.Bool
	if k.X.DType == layout.Uint8 {
		dtype = layout.Uint8
	}
	if ops.IsSequence(k.Value("dim")) && len(k.Sizes("dim")) == 0 {
		k.MayCopyInside()
		return layout.PackedRowMajor(k.Env, k.X.Shape(), dtype), k.CheckDType(k.X.DType, kernel.AnyDType)
	}
	result, err := reduceTo(k, dtype, kernel.AnyDType)
	if x := k.Input(); k.Env.IsOne(x.Count()) { // PyTorch reshapes a single element to the result's shape, and then casts it
		k.Cast(x.With(layout.PackedRowMajor(k.Env, result.Shape(), x.DType)), layout.Bool)
	} else {
		k.CastOnCPU(x, dtype)
	}
	return result, err
}

func amax(k *kernel.Call) (layout.Layout, error) {
	if k.X.Empty(k.Env) { // no kernel runs, so the dtype is not checked
		return reduceNonEmpty(k, k.X.DType, kernel.AnyDType)
	}
	return reduceNonEmpty(k, k.X.DType, kernel.NonComplex)
}

func reduceNonEmpty(k *kernel.Call, dtype layout.DType, takes kernel.DTypes) (layout.Layout, error) {
	result, err := reduceTo(k, dtype, kernel.AnyDType)
	if err != nil {
		return result, err
	}
	reduced, _ := reducedDims(k)
	err = rules.CheckNotEmptyAlong(k, reduced)
	if len(k.Sizes("dim")) == 0 && k.Op.Name() != "argmax" {
		err = ops.As(ops.RuntimeError, err)
	}
	return result, cmp.Or(err, k.CheckDType(k.X.DType, takes))
}

func argmax(k *kernel.Call) (layout.Layout, error) {
	if !k.Has("dim") {
		k.Reshape(k.Input(), []dim.Dim{k.X.Count()}, "with no dim given, the input is flattened")
	}
	result, err := reduceNonEmpty(k, layout.Int64, kernel.AnyDType)
	return result, cmp.Or(k.CheckDType(k.X.DType, kernel.Reals), err)
}

func maxOrMin(k *kernel.Call) (layout.Layout, error) {
	if !k.Has("dim") && k.Int("pick") != 0 {
		return layout.Layout{}, ops.Reject(ops.BadArgument, "without a dim there are no indices to pick")
	}
	if k.Has("other") {
		return promote(kernel.NonComplex)(k, k.Input(), k.Operand(k.Value("other"), "the second operand"))
	}
	if !k.Has("dim") {
		k.Contiguous(k.Input(), ops.ContiguousFormat)
	}
	dtype, err := outputDType(k)
	result, reduceErr := reduceNonEmpty(k, dtype, kernel.NonComplex)
	return result, cmp.Or(reduceErr, err)
}

func cumsum(k *kernel.Call) (layout.Layout, error) {
	_, err := reducedDims(k)
	return layout.PackedRowMajor(k.Env, k.X.Shape(), accumulatorDType(k)).WithEdgesOf(k.X.Layout), cmp.Or(err, k.CheckDType(k.X.DType, kernel.AnyDType))
}

func topK(k *kernel.Call) (layout.Layout, error) {
	d, err := k.Axis("dim", wrapRank(k.X))
	if err != nil {
		return layout.Layout{}, err
	}
	shape, count := ops.WithLeadingOnes(k.X.Shape(), 1), k.Size("k")
	if !k.AtLeast(count, 0) || !k.Env.NeedLessEq(count, shape[d]) {
		return layout.Layout{}, ops.Reject(ops.OutOfRange, "k must be from 0 to %v, the size of dim %d, and is %v", shape[d], d, count)
	}
	shape[d] = count
	dtype, err := outputDType(k)
	return layout.PackedRowMajor(k.Env, shape[:k.X.Rank()], dtype), cmp.Or(err, k.CheckDType(k.X.DType, kernel.Reals))
}

func sort(k *kernel.Call) (layout.Layout, error) {
	_, dimErr := reducedDims(k)
	dtype, err := outputDType(k)
	return k.X.Preserved(k.Env, dtype), cmp.Or(dimErr, err, k.CheckDType(k.X.DType, kernel.NonComplex))
}

func tril(k *kernel.Call) (layout.Layout, error) {
	if !matricesInSequence(k, 0) {
		k.Contiguous(k.Input(), ops.ContiguousFormat)
	}
	return k.RowMajorLike(k.Input()), cmp.Or(kernel.CheckRank(k.Input(), 2, layout.MaxRank), k.CheckDType(k.X.DType, kernel.AnyDType))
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
	err := cmp.Or(kernel.CheckRank(x, 2, layout.MaxRank), k.CheckDType(x.DType, kernel.AnyDType))
	if err != nil || x.Rank() <= 3 {
		return writtenIf(k, err)
	}
	if k.Env.IsZero(x.Axes[0].Stride) || k.Env.IsOne(x.Size(0)) {
		first = 1
	}
	if !matricesInSequence(k, first) {
		k.Contiguous(x, ops.ContiguousFormat)
		err = checkWrite(k, k.X)
	}
	return writtenIf(k, err)
}
