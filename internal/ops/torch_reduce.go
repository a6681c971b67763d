package ops

import (
	"cmp"
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

func torchReduceOps() []Op {
	const (
		overDims  = "x, dim|axis: ints = None, keepdim|keepdims: bool = False"
		overDim   = "x, dim|axis: int = None, keepdim|keepdims: bool = False"
		alongDim  = "x, dim|axis: int = ..., keepdim|keepdims: bool = False"
		withDType = ", *, dtype: dtype = None"
		withPick  = ", *, pick: int = 0"
	)
	row := func(names, signature string, follow func(*kernel) (layout.Layout, error), help string) Op {
		return Op{Names: names, Signature: signature, Forms: Method | Function, Copies: Computes, Run: computing(follow), Help: help}
	}
	withIndices := func(op Op) Op {
		op.Outputs = valuesAndIndices
		return op
	}
	heldTo := func(check func(*Call) *diag.Error, op Op) Op {
		op.InPython = check
		return op
	}
	return []Op{
		heldTo(keepDimNeedsDim, row("sum", overDims+withDType, torchSum, "Reduce dims. The result is row-major whatever the input.")),
		heldTo(keepDimNeedsDim, row("prod", alongDim+withDType, torchSum, "As sum, over one dim or all.")),
		heldTo(keepDimNeedsDim, row("mean", overDims+withDType, torchMean, "As sum, for floats.")),
		heldTo(checkUnbiased, row("var std",
			"x, dim|axis: ints = None, unbiased: bool = True, keepdim|keepdims: bool = False, *, correction: number | None = 1",
			torchMagnitude, "As mean.")),
		row("norm", "x, p: any = fro, dim: ints = None, keepdim: bool = False", torchNorm, "A vector norm over dims."),
		{Names: "norm", Signature: "x, ord: number = None, dim: ints = None, keepdim: bool = False", Forms: Linalg, Copies: Computes,
			Run: computing(torchLinalgNorm), Help: "linalg.norm is vector_norm over one dim, and without an order also over two or all."},
		{Names: "vector_norm", Signature: "x, ord: number = 2, dim: ints = None, keepdim: bool = False", Forms: Linalg, Copies: Computes,
			Run: computing(torchVectorNorm), Help: "A norm of any order over dims; row-major."},
		row("logsumexp", "x, dim: ints, keepdim: bool = False", torchLogSumExp, "As sum; integers give float32."),
		row("amax amin", overDims, torchExtreme, "As sum; an empty dim has no answer."),
		row("any all", overDims, torchAnyAll, "As sum, giving bool."),
		row("argmax argmin", overDim, torchArgExtreme, "The place of the extreme, along one dim or among all elements."),
		withIndices(heldTo(keepDimNeedsDim, row("max min", alongDim+", other: tensor = ..."+withPick, torchMax,
			"The extreme of all elements, or of each pair; along a dim, the values and their indices."))),
		row("cumsum cumprod", "x, dim|axis: int"+withDType, torchCumulative, "Running totals along a dim, row-major."),
		withIndices(row("topk", "x, k: size, dim: int = -1, largest: bool = True, sorted: bool = True"+withPick, torchTopK,
			"The k largest along a dim, and their indices.")),
		withIndices(heldTo(checkStable, row("sort", "x, dim: int = -1, descending: bool = False"+withPick+", stable: bool | None = False", torchSort,
			"The sorted values and their indices; both keep the order of the strides."))),
		heldTo(checkStable, row("argsort", "x, dim: int = -1, descending: bool = False, *, stable: bool = False", torchSort,
			"The indices that sort gives.")),
		row("tril triu", "x, diagonal: size = 0", torchTriangle, "Zero all but a triangle of the last two dims; row-major."),
	}
}

// keepDimNeedsDim is for an op whose overload for all elements has no keepdim.
func keepDimNeedsDim(c *Call) *diag.Error {
	if c.isGiven("keepdim") {
		return needsDim(c)
	}
	return nil
}

// checkUnbiased holds var and std to the overloads that have unbiased.
func checkUnbiased(c *Call) *diag.Error {
	switch {
	case !c.isGiven("unbiased"):
		return nil
	case c.isGiven("correction"):
		return diag.Errorf(diag.Syntax, "%s takes unbiased or correction, not both", c.Op.Called())
	}
	return keepDimNeedsDim(c)
}

// checkStable holds sort and argsort to the overload that has stable.
func checkStable(c *Call) *diag.Error {
	if c.isGiven("stable") && c.byPosition("dim") {
		return diag.Errorf(diag.Syntax, "with stable, %s takes its other arguments only by keyword", c.Op.Called()).WithHint("write dim=")
	}
	return nil
}

func needsDim(c *Call) *diag.Error {
	if !c.isGiven("dim") {
		return c.missing("dim")
	}
	return nil
}

// valuesAndIndices counts the outputs of an op that, along a dim, also says where it found its values.
func valuesAndIndices(c *Call) (dim.Dim, bool, error) { return dim.Of(2), c.Has("dim"), nil }

// pickedDType returns the dtype of the chosen output: the values' or the indices'.
func (k *kernel) pickedDType() (layout.DType, error) {
	switch pick := k.integer("pick"); {
	case !k.Has("pick") || pick == 1 || pick == -1:
		return layout.Int64, nil
	case pick != 0 && pick != -2:
		return layout.Int64, reject(outOfRange, "there is no output %d: this op gives the values and their indices", pick)
	}
	return k.X.DType, nil
}

// reducedShape drops the reduced dims, or keeps them with size 1.
func reducedShape(shape []dim.Dim, reduced []int, keep bool) []dim.Dim {
	result := make([]dim.Dim, 0, len(shape))
	for d, size := range shape {
		if !slices.Contains(reduced, d) {
			result = append(result, size)
		} else if keep {
			result = append(result, dim.Of(1))
		}
	}
	return result
}

// reducedDims returns the dims that the call names; naming none means all.
func (k *kernel) reducedDims() ([]int, error) {
	named, err := axes(k.integers("dim"), k.torchRank())
	if err == nil && (len(named) == 0 || k.X.Rank() == 0) {
		return layout.RowMajor(k.X.Rank()), nil
	}
	return named, err
}

// reducedTo returns the result of a reduction, which is defined on the given dtypes.
func (k *kernel) reducedTo(dtype layout.DType, takes domain) (layout.Layout, error) {
	reduced, err := k.reducedDims()
	result := layout.PackedRowMajor(k.Env, reducedShape(k.X.Shape(), reduced, k.flag("keepdim")), dtype)
	return result, cmp.Or(err, k.checkDomain(k.X.DType, takes))
}

func (k *kernel) checkNotEmptyAlong(dims []int) error {
	for _, d := range dims {
		if k.isZero(k.X.Axes[d].Size) {
			return reject(shapeMismatch, "dim %d is empty, so it has no largest or smallest element", d)
		}
	}
	return nil
}

// accumulated returns the dtype that a sum is kept in. The CPU converts the whole input to it first.
func (k *kernel) accumulated() layout.DType {
	dtype := k.X.DType
	if !dtype.Inexact() {
		dtype = layout.Int64
	}
	return k.castOnCPU(k.input(), k.dtype(dtype)).DType
}

func torchSum(k *kernel) (layout.Layout, error) { return k.reducedTo(k.accumulated(), anyDType) }

func torchMean(k *kernel) (layout.Layout, error) {
	dtype := k.dtype(k.X.DType)
	if err := k.checkDomain(dtype, inexact); err != nil {
		return layout.Layout{}, err
	}
	k.castOnCPU(k.input(), widened(dtype))
	return k.reducedTo(dtype, anyDType)
}

// widened returns the dtype that PyTorch computes in where 16-bit floats would lose too much.
func widened(dtype layout.DType) layout.DType {
	if dtype == layout.Float16 || dtype == layout.BFloat16 {
		return layout.Float32
	}
	return dtype
}

func torchMagnitude(k *kernel) (layout.Layout, error) {
	return k.reducedTo(k.X.DType.RealPart(), inexact)
}

func torchNorm(k *kernel) (layout.Layout, error) {
	switch p, asTensor := k.Value("p"), k.tensor("p"); {
	case k.text("p") == "nuc":
		return layout.Layout{}, unsupportedForm("the nuclear norm", "bind the result with --let")
	case k.text("p") == "fro" && len(k.sizes("dim")) > 2:
		return layout.Layout{}, reject(badArgument, "the default, Frobenius norm takes at most two dims; p=2 takes any")
	case k.text("p") == "fro":
		return torchMagnitude(k)
	case p == nil || isNumber(p) || asTensor != nil && asTensor.Rank() == 0:
		return k.vectorNorm(p)
	default:
		return layout.Layout{}, reject(badArgument, "p is a number, \"fro\" or \"nuc\", not %s", diag.Clip(Repr(p)))
	}
}

func torchVectorNorm(k *kernel) (layout.Layout, error) { return k.vectorNorm(k.Value("ord")) }

func (k *kernel) vectorNorm(order Value) (layout.Layout, error) {
	if n, known := AsFloat(order); order != nil && (!known || n < 0 || math.IsInf(n, 1)) && k.X.Empty(k.Env) {
		return layout.Layout{}, unsupportedForm("a norm of this order of an empty tensor", "bind the result with --let")
	}
	return torchMagnitude(k)
}

func torchLinalgNorm(k *kernel) (layout.Layout, error) {
	dims := len(k.sizes("dim"))
	if !k.Has("dim") {
		dims = k.X.Rank()
	}
	switch {
	case (k.Has("dim") || k.Has("ord")) && dims != 1 && dims != 2:
		return layout.Layout{}, reject(wrongRank, "linalg.norm takes a vector or a matrix, and here has %s; vector_norm takes any", diag.Count(dims, "dim"))
	case k.Has("ord") && dims == 2:
		return layout.Layout{}, unsupportedForm("a matrix norm of a given order", "bind the result with --let")
	}
	return torchVectorNorm(k)
}

func torchLogSumExp(k *kernel) (layout.Layout, error) {
	if len(k.sizes("dim")) == 0 {
		return layout.Layout{}, unsupportedForm("logsumexp over no dims", "name the dims")
	}
	return k.reducedTo(k.cast(k.input(), torchFloat(k.X.DType)).DType, anyDType)
}

func torchAnyAll(k *kernel) (layout.Layout, error) {
	dtype := layout.Bool
	if k.X.DType == layout.Uint8 {
		dtype = layout.Uint8
	}
	if isSequence(k.Value("dim")) && len(k.sizes("dim")) == 0 {
		return layout.Layout{}, unsupportedForm("any or all over no dims", "leave dim out to reduce them all")
	}
	result, err := k.reducedTo(dtype, anyDType)
	if x := k.input(); k.isOne(x.Count()) { // a lone element takes the result's shape, and then becomes a bool
		k.cast(x.with(layout.PackedRowMajor(k.Env, result.Shape(), x.DType)), layout.Bool)
	} else {
		k.castOnCPU(x, dtype)
	}
	return result, err
}

func torchExtreme(k *kernel) (layout.Layout, error) {
	if k.X.Empty(k.Env) { // no kernel runs, so none can object to the dtype
		return k.extremeAs(k.X.DType, anyDType)
	}
	return k.extremeAs(k.X.DType, ordered)
}

func (k *kernel) extremeAs(dtype layout.DType, takes domain) (layout.Layout, error) {
	result, err := k.reducedTo(dtype, takes)
	if err != nil {
		return result, err
	}
	reduced, _ := k.reducedDims()
	return result, k.checkNotEmptyAlong(reduced)
}

func torchArgExtreme(k *kernel) (layout.Layout, error) {
	if !k.Has("dim") {
		k.reshaped(k.input(), []dim.Dim{k.X.Count()}, "with no dim given, the input is flattened")
	}
	return k.extremeAs(layout.Int64, reals)
}

func torchMax(k *kernel) (layout.Layout, error) {
	if !k.Has("dim") && k.integer("pick") != 0 {
		return layout.Layout{}, reject(badArgument, "without a dim there are no indices to pick")
	}
	if k.Has("other") {
		return promoting(ordered)(k, k.input(), k.operandOf(k.Value("other"), "the second operand"))
	}
	if !k.Has("dim") {
		k.packed(k.input(), ContiguousFormat)
	}
	dtype, err := k.pickedDType()
	result, reduceErr := k.extremeAs(dtype, ordered)
	return result, cmp.Or(reduceErr, err)
}

func torchCumulative(k *kernel) (layout.Layout, error) {
	_, err := k.reducedDims()
	return layout.PackedRowMajor(k.Env, k.X.Shape(), k.accumulated()).Continuing(k.X.Layout), cmp.Or(err, k.checkDomain(k.X.DType, anyDType))
}

func torchTopK(k *kernel) (layout.Layout, error) {
	d, err := axis(k.integer("dim"), k.torchRank())
	if err != nil {
		return layout.Layout{}, err
	}
	shape, count := withLeadingOnes(k.X.Shape(), 1), k.size("k")
	if !k.atLeast(count, 0) || !k.Env.NeedLessEq(count, shape[d]) {
		return layout.Layout{}, reject(outOfRange, "k must be from 0 to %v, the size of dim %d, and is %v", shape[d], d, count)
	}
	shape[d] = count
	dtype, err := k.pickedDType()
	return layout.PackedRowMajor(k.Env, shape[:k.X.Rank()], dtype), cmp.Or(err, k.checkDomain(k.X.DType, reals))
}

func torchSort(k *kernel) (layout.Layout, error) {
	_, dimErr := k.reducedDims()
	dtype, err := k.pickedDType()
	return k.X.Preserved(k.Env, dtype), cmp.Or(dimErr, err, k.checkDomain(k.X.DType, ordered))
}

func torchTriangle(k *kernel) (layout.Layout, error) {
	return k.rowMajorLike(k.input()), cmp.Or(checkRank(k.input(), 2, layout.MaxRank), k.checkDomain(k.X.DType, anyDType))
}
