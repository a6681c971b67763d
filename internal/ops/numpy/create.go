package numpy

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func createOps() []ops.Op {
	const (
		options     = "dtype: dtype = None, order: order = C, *" + onCPU + like
		likeOptions = "dtype: dtype = None, order: order = K, *, shape: sizes = None" + onCPU + subOK
	)
	return []ops.Op{
		{Names: "empty", Signature: "shape: sizes, " + options, Forms: ops.Function, Copies: ops.Creates, Run: empty,
			Help: "A new array, in C or Fortran order."},
		{Names: "zeros ones", Signature: "shape: sizes, " + options, Forms: ops.Function, Copies: ops.Creates, FixesValues: true, Run: empty,
			Help: "As empty."},
		{Names: "full", Signature: "shape: sizes, fill_value: operand, " + options, Forms: ops.Function, Copies: ops.Creates, FixesValues: true,
			Run: rules.WithFillCheck(full), Help: "A new array, of the value's dtype."},
		{Names: "rand randn", Signature: "*(shape): size = ()", Forms: ops.Random, Copies: ops.Creates, Run: empty, Help: "A new array of float64."},
		{Names: "random standard_normal", Signature: "(shape)|size: sizes", Forms: ops.Random, Copies: ops.Creates, Run: empty,
			Help: "A new array of float64."},
		{Names: "normal", Signature: "loc: number = 0, scale: number = 1, (shape)|size: sizes", Forms: ops.Random, Copies: ops.Creates, Run: empty,
			Help: "A new array of float64."},
		{Names: "uniform", Signature: "low: number = 0, high: number = 1, (shape)|size: sizes", Forms: ops.Random, Copies: ops.Creates, Run: empty,
			Help: "A new array of float64."},
		{Names: "randint", Signature: "low: number, high: number = None, (shape)|size: sizes, dtype: dtype = None", Forms: ops.Random,
			Copies: ops.Creates, Run: randInt, Help: "A new array of int64."},
		{Names: "arange", Signature: "start: number = None, (end)|stop: number = None, step: number | None = 1, dtype: dtype = None, *" + onCPU + like,
			Forms: ops.Function, Copies: ops.Creates, FixesValues: true, Run: arange, Help: "A new array of one axis."},
		{Names: "linspace", Signature: spacedSignature + ", *, dtype: dtype = None, axis: int = 0, retstep: default = False" + onCPU,
			Forms: ops.Function, Copies: ops.Creates, FixesValues: true, Run: linspace, Help: "A new array of one axis."},
		{Names: "eye", Signature: "(n)|N: size, (m)|M: size = None, k: int = 0, " + options, Forms: ops.Function, Copies: ops.Creates,
			FixesValues: true, Run: rules.Eye, Help: "A new matrix."},
		{Names: "identity", Signature: "n: size, dtype: dtype = None, *" + like, Forms: ops.Function, Copies: ops.Creates, FixesValues: true, Run: rules.Eye,
			Help: "A new square matrix."},
		{Names: "array", Signature: "object: any, dtype: dtype = None, *, copy: truth | None = True, order: order = K, ndmin: int = 0, ndmax: default = 0" + subOK + like,
			Forms: ops.Function, Copies: ops.Creates, Run: array,
			Help: "A new array from nested lists, or a copy of an array that keeps the order of its strides."},
		{Names: "asarray asanyarray", Signature: "(object)|a: any, dtype: dtype = None, order: order = K, *, copy: truth = None" + onCPU + like, Forms: ops.Function,
			Copies: ops.Creates, Run: array, Help: "As array, but an array of the right dtype and order is returned as it is."},
		{Names: "asarray_chkfinite", Signature: "(object)|a: any, dtype: dtype = None, order: order = K", Forms: ops.Function, Copies: ops.Creates, Run: array,
			Help: "As asarray, for an array without NaN or infinities."},
		{Names: "empty_like zeros_like ones_like", Signature: "x, " + likeOptions, Forms: ops.Function, Copies: ops.Computes,
			Run: likeInput, Help: "New values in the input's shape, keeping the order of its strides."},
		{Names: "full_like", Signature: "x, fill_value: operand, " + likeOptions, Forms: ops.Function, Copies: ops.Computes,
			Run: rules.WithFillCheck(likeInput), Help: "As empty_like."},
	}
}

func empty(c *ops.Call) (ops.Result, error) {
	return rules.Create(c, c.Sizes("shape"), layout.Float64)
}

func full(c *ops.Call) (ops.Result, error) {
	fill := (&kernel.Call{Call: c}).Arg("fill_value")
	result, err := rules.Create(c, c.Sizes("shape"), fill.DType)
	if err != nil {
		return result, err
	}
	return result, checkFillArray(c, c.Sizes("shape"))
}

func randInt(c *ops.Call) (ops.Result, error) {
	dtype := c.DType(layout.Int64)
	if dtype.Inexact() {
		return ops.Result{}, ops.Reject(ops.WrongDType, "randint draws integers, not %s", dtype)
	}
	result, err := rules.Create(c, c.Sizes("shape"), dtype)
	if err != nil || result.Tensor.Empty(c.Env) {
		return result, err
	}
	return result, rules.CheckRandIntBounds(c, c.Value("low"), c.Value("high"), dtype)
}

func arange(c *ops.Call) (ops.Result, error) {
	start, end, step := rules.RangeArguments(c)
	if end == nil {
		return ops.Result{}, c.Missing("end")
	}
	length, err := rules.RangeLength(c, start, end, step)
	if err != nil {
		return ops.Result{}, err
	}
	if !c.AtLeast(length, 0) {
		length = dim.Of(0)
	}
	if c.Value("dtype") == layout.Bool && !c.Env.NeedLessEq(length, dim.Of(2)) {
		return ops.Result{}, ops.Reject(ops.WrongDType, "a range of bools has at most 2 elements, not %v", length)
	}
	return rules.Create(c, []dim.Dim{length}, c.DTypeOfNumbers(start, end, step))
}

func likeInput(c *ops.Call) (ops.Result, error) {
	l := emptyLike(c.Env, c.X.Layout, c.Str("order"), c.DType(c.X.DType))
	if shape := c.Sizes("shape"); c.Has("shape") {
		order := rules.MemoryOrder(isFortran(c.Env, c.X.Layout, c.Str("order")), len(shape))
		if c.Str("order") == "K" && len(shape) == c.X.Rank() {
			order = orderLike(c.Env, c.X.Layout, "K")
		}
		if err := c.CheckSizes(shape); err != nil {
			return ops.Result{}, err
		}
		l = layout.FreshNumPy(c.Env, shape, l.DType, order)
	}
	if err := checkFillArray(c, l.Shape()); err != nil {
		return ops.Result{}, err
	}
	return c.Computed(l)
}

// checkFillArray checks a fill value that is an array.
func checkFillArray(c *ops.Call, shape []dim.Dim) error {
	if c.Tensor("fill_value") == nil {
		return nil
	}
	k := &kernel.Call{Call: c}
	return k.CheckBroadcastsTo(withoutLeadingOnes(k, k.Arg("fill_value"), len(shape)), shape)
}

func array(c *ops.Call) (ops.Result, error) {
	if (c.X == nil || c.X.Scalar) && c.Has("copy") && !c.Bool("copy") {
		return ops.Result{}, ops.Reject(ops.BadArgument, "copy=False needs an array; copy=None copies only where it must")
	}
	if holdsArrays(c) {
		return kernel.Run(arrayOfArrays)(c)
	}
	if c.X == nil {
		return rules.FromData(c, c.Value("object"))
	}
	array := c.X
	if array.Framework == ops.Torch {
		shared, err := rules.ToNumPy(c)
		if err != nil {
			return ops.Result{}, err
		}
		array = shared.Tensor
	}
	dtype, order, rank := c.DType(array.DType), c.Str("order"), min(c.Int("ndmin"), layout.MaxRank+1)
	needed := order
	if order == "A" {
		needed = "K" // unlike astype, np.array accepts any strides for order A
		if dtype != array.DType && !isFortran(c.Env, array.Layout, order) {
			order = "K"
		}
	}
	why := whyCopy(c, dtype, needed)
	switch {
	case why == nil && !c.Bool("copy") && array == c.X && rank <= array.Rank():
		return c.Same()
	case why == nil && !c.Bool("copy"):
		return ops.Result{Tensor: array.WithLayout(withLeadingAxes(c, array.Layout, rank, order)), Effect: ops.View}, nil
	case why == nil:
		why = ops.Because(ops.AskedToCopy, "np.array copies unless told not to; np.asarray need not")
	case c.Has("copy") && !c.Bool("copy"):
		return ops.Result{}, why
	}
	return copyWithNDMin(c, dtype, order, rank, why)
}
