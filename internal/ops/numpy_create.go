package ops

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

func numpyCreateOps() []Op {
	const options = "dtype: dtype = None, order: order = C"
	return []Op{
		{Names: "empty", Signature: "shape: sizes, " + options, Forms: Function, Copies: Creates, Run: numpyNew,
			Help: "A new array, in C or Fortran order."},
		{Names: "zeros ones", Signature: "shape: sizes, " + options, Forms: Function, Copies: Creates, FixesValues: true, Run: numpyNew,
			Help: "As empty."},
		{Names: "full", Signature: "shape: sizes, fill_value: number, " + options, Forms: Function, Copies: Creates, FixesValues: true, Run: filled(numpyNew),
			Help: "A new array, of the value's dtype."},
		{Names: "rand randn", Signature: "*(shape): size = ()", Forms: Random, Copies: Creates, Run: numpyNew, Help: "A new array of float64."},
		{Names: "random standard_normal", Signature: "(shape)|size: sizes", Forms: Random, Copies: Creates, Run: numpyNew, Help: "A new array of float64."},
		{Names: "normal", Signature: "loc: number = 0, scale: number = 1, (shape)|size: sizes", Forms: Random,
			Copies: Creates, Run: numpyNew, Help: "A new array of float64."},
		{Names: "uniform", Signature: "low: number = 0, high: number = 1, (shape)|size: sizes", Forms: Random,
			Copies: Creates, Run: numpyNew, Help: "A new array of float64."},
		{Names: "randint", Signature: "low: number, high: number = None, (shape)|size: sizes, dtype: dtype = None", Forms: Random,
			Copies: Creates, Run: numpyRandInt, Help: "A new array of int64."},
		{Names: "arange", Signature: "start: number = None, (end)|stop: number = None, step: number | None = 1, dtype: dtype = None", Forms: Function,
			Copies: Creates, FixesValues: true, Run: numpyArange, Help: "A new array of one axis."},
		{Names: "linspace", Signature: "start: number, stop: number, (steps)|num: size = 50, endpoint: truth = True, *, dtype: dtype = None", Forms: Function,
			Copies: Creates, FixesValues: true, Run: numpyLinspace, Help: "A new array of one axis."},
		{Names: "eye", Signature: "(n)|N: size, (m)|M: size = None, k: int = 0, " + options, Forms: Function, Copies: Creates, FixesValues: true, Run: eye,
			Help: "A new matrix."},
		{Names: "identity", Signature: "n: size, dtype: dtype = None", Forms: Function, Copies: Creates, FixesValues: true, Run: eye, Help: "A new square matrix."},
		{Names: "array", Signature: "object: any, dtype: dtype = None, *, copy: truth | None = True, order: order = K, ndmin: int = 0",
			Forms: Function, Copies: Creates, Run: numpyArray,
			Help: "A new array from nested lists, or a copy of an array that keeps the order of its strides."},
		{Names: "asarray asanyarray", Signature: "(object)|a: any, dtype: dtype = None, order: order = K, *, copy: truth = None",
			Forms: Function, Copies: Creates, Run: numpyArray,
			Help: "As array, but an array of the right dtype and order is returned as it is."},
		{Names: "empty_like zeros_like ones_like", Signature: "x, dtype: dtype = None, order: order = K", Forms: Function,
			Copies: Computes, Run: numpyNewLike, Help: "New values in the input's shape, keeping the order of its strides."},
		{Names: "full_like", Signature: "x, fill_value: number, dtype: dtype = None, order: order = K", Forms: Function,
			Copies: Computes, Run: filled(numpyNewLike), Help: "As empty_like."},
	}
}

func (c *Call) createArray(shape []dim.Dim, dtype layout.DType) (Result, error) {
	order := c.text("order")
	if (order == "A" || order == "K") && !c.Has("object") {
		return Result{}, reject(badArgument, "a new array's order is C or F")
	}
	shape = withLeadingOnes(shape, min(c.integer("ndmin"), layout.MaxRank+1))
	return created(c.fresh(layout.FreshNumPy(c.Env, shape, dtype, nesting(order == "F", len(shape)))))
}

func numpyNew(c *Call) (Result, error) {
	return c.create(c.sizes("shape"), c.dtypeOfNumbers(c.Value("fill_value")))
}

func numpyRandInt(c *Call) (Result, error) {
	dtype := c.dtype(layout.Int64)
	if dtype.Inexact() {
		return Result{}, reject(wrongDType, "randint draws integers, not %s", dtype)
	}
	result, err := c.create(c.sizes("shape"), dtype)
	if err != nil || result.Tensor.Empty(c.Env) {
		return result, err
	}
	return result, c.checkDraws(c.Value("low"), c.Value("high"), dtype)
}

func numpyArange(c *Call) (Result, error) {
	start, end, step := c.rangeArguments()
	if end == nil {
		return Result{}, c.missing("end")
	}
	length, err := c.rangeLength(start, end, step)
	if err != nil {
		return Result{}, err
	}
	if !c.atLeast(length, 0) {
		length = dim.Of(0)
	}
	if c.Value("dtype") == layout.Bool && !c.Env.NeedLessEq(length, dim.Of(2)) {
		return Result{}, reject(wrongDType, "a range of bools has at most 2 elements, not %v", length)
	}
	return c.create([]dim.Dim{length}, c.dtypeOfNumbers(start, end, step))
}

func numpyLinspace(c *Call) (Result, error) {
	result, err := linspace(c)
	result.Unowned = c.dtype(layout.Float64) == layout.Float64 // any other dtype is a conversion of that view
	return result, err
}

func numpyNewLike(c *Call) (Result, error) {
	return c.computed(c.numpyLike(c.text("order"), c.dtype(c.X.DType)))
}

func numpyArray(c *Call) (Result, error) {
	if (c.X == nil || c.X.Scalar) && c.Has("copy") && !c.flag("copy") {
		return Result{}, reject(badArgument, "copy=False needs an array; copy=None copies only where it must")
	}
	if items, _ := Items(c.Value("object")); len(items) > 0 && all(items, is[*Tensor]) {
		return joining(numpyArrayOfArrays)(c)
	}
	if c.X == nil {
		return c.literal(c.Value("object"))
	}
	array := c.X
	if array.Framework == Torch {
		crossed, err := toNumPy(c)
		if err != nil {
			return Result{}, err
		}
		array = crossed.Tensor
	}
	dtype, order, rank := c.dtype(array.DType), c.text("order"), min(c.integer("ndmin"), layout.MaxRank+1)
	needed := order
	if order == "A" {
		needed = "K" // unlike astype, any strides pass for order A
	}
	why := c.whyNotAsIs(dtype, needed)
	switch {
	case why == nil && !c.flag("copy") && array == c.X && rank <= array.Rank():
		return c.same()
	case why == nil && !c.flag("copy"):
		return Result{Tensor: array.viewed(c.withLeadingAxes(array.Layout, rank, order)), Effect: View}, nil
	case why == nil:
		why = Because(AskedToCopy, "np.array copies unless told not to; np.asarray need not")
	case c.Has("copy") && !c.flag("copy"):
		return Result{}, why
	}
	return c.copiedAtRank(dtype, order, rank, why)
}

// numpyArrayOfArrays stacks a list of arrays. Unlike stack, it pays no heed to their strides.
func numpyArrayOfArrays(k *kernel, parts []operand) (Result, error) {
	if _, err := k.checkStack(parts, 0); err != nil {
		return Result{}, reject(shapeMismatch, "the arrays in the list differ in shape")
	}
	shape := append([]dim.Dim{dim.Of(int64(len(parts)))}, parts[0].Shape()...)
	if k.integer("ndmin") > len(shape) {
		return Result{}, unsupportedForm("ndmin with a list of arrays", "add the axes with None")
	}
	to := layout.FreshNumPy(k.Env, shape, k.dtype(numpyResultType(parts...)), nesting(k.text("order") == "F", len(shape)))
	return k.joined(withUnitAxis(parts, 0, len(shape)), 0, to), nil
}
