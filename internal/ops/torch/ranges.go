package torch

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// rangeOps lists the rarer constructors, and the ops on a tensor's storage.
func rangeOps() []ops.Op {
	row := func(names, signature string, run ops.Rule, help string) ops.Op {
		return ops.Op{Names: names, Signature: signature + factoryOptions, Forms: ops.Function, Copies: ops.Creates, FixesValues: true, Run: run, Help: help}
	}
	signal := func(names, settings string) ops.Op {
		return ops.Op{Names: names, Signature: "M: size" + factoryOptions + ", sym: truth = True" + settings, Forms: ops.Signal, Copies: ops.Creates,
			FixesValues: true, Run: signalWindow, Help: "A window of M floats."}
	}
	const window, windowHelp = "window_length: size, periodic: bool = True", "A window of floats."
	return append([]ops.Op{
		row("logspace", "start: operand, end: operand, steps: size, base: number = 10", linspace, "A new tensor of one dim.").WithOut(ops.PlainOut),
		row("range", "start: number, end: number, step: number = 1", closedRange, "As arange, but with the end, and in float32."),
		row("scalar_tensor", "(fill_value)|s: number", rules.WithFillCheck(scalarTensor), "A new 0-d tensor, of float32."),
		row("tril_indices triu_indices", "row: size, col: size, offset: size = 0", triangleIndices, "The rows and columns of a triangle's elements."),
		row("hann_window bartlett_window blackman_window", window, spectralWindow, windowHelp),
		row("hamming_window", window+", alpha: number = 0.54, beta: number = 0.46", spectralWindow, windowHelp),
		row("kaiser_window", window+", beta: number = 12", spectralWindow, windowHelp),
		signal("hann hamming bartlett blackman cosine nuttall", ""),
		signal("exponential", ", center: number = None, tau: number = 1"),
		signal("gaussian", ", std: number = 1"),
		signal("kaiser", ", beta: number = 12"),
		signal("general_hamming", ", alpha: number = 0.54"),
		signal("general_cosine", ", a: any"),
		{Names: "empty_permuted", Signature: "size: [sizes], physical_layout: [ints]" + factoryOptions, Forms: ops.Function, Copies: ops.Creates,
			Run: emptyPermuted, Help: "A new tensor whose dims lie in memory in the given order."},
		{Names: "new_empty_strided", Signature: "x, size: [sizes], stride: [sizes]" + factoryOptions, Forms: ops.Method, Copies: ops.Computes,
			Run: newEmptyStrided, Help: "As empty_strided, in the input's dtype."},
		{Names: "randint_like", Random: true, Signature: "x, low: size = ..., high: size = ..." + factoryOptions + formatOption + generator, Forms: ops.Function,
			Copies: ops.Computes, Run: randIntLike, Help: "As empty_like, with random integers."},
	}, storageOps()...)
}

// linspace is also logspace. Its bounds may be 0-d tensors.
func linspace(c *ops.Call) (ops.Result, error) {
	dtype := c.DType(layout.Float32)
	for _, bound := range c.Tensors() {
		if bound.Rank() > 0 {
			return ops.Result{}, ops.Reject(ops.WrongRank, "a bound of %s must be a number or a 0-d tensor", c.Op.Called())
		}
		if bound.DType.Class() == layout.Complex || bound.Framework != ops.Torch || bound.Device != "" {
			return ops.Result{}, ops.NoRule("this tensor as a bound of "+c.Op.Called(), "give a number")
		}
	}
	if kernel.HasLimitedSupport(dtype) {
		return ops.Result{}, kernel.ErrLimitedSupport(dtype)
	}
	if dtype == layout.Bool && c.Env.Less(dim.Of(1), c.Size("steps")) {
		return ops.Result{}, ops.Raise(ops.NotImplementedError, ops.WrongDType, "%s does not count in bool", c.Op.Called())
	}
	return rules.Linspace(c)
}

// closedRange has one element more than the whole steps that fit between its bounds.
func closedRange(c *ops.Call) (ops.Result, error) {
	bounds, known := [3]float64{}, c.DType(layout.Float32).Class() == layout.Floating
	for i, name := range [...]string{"start", "end", "step"} {
		bound, ok := ops.AsFloat(c.Value(name))
		bounds[i], known = bound, known && ok
	}
	switch steps := (bounds[1] - bounds[0]) / bounds[2]; {
	case known && (bounds[2] == 0 || steps < 0):
		return ops.Result{}, ops.Reject(ops.BadArgument, "steps of %v do not lead from %v to %v", bounds[2], bounds[0], bounds[1])
	case known && steps < 1<<53:
		return rules.Create(c, []dim.Dim{dim.Of(int64(steps) + 1)}, layout.Float32)
	}
	return ops.Result{}, ops.NoRule("this range", "write torch.arange")
}

func scalarTensor(c *ops.Call) (ops.Result, error) { return rules.Create(c, nil, layout.Float32) }

func triangleIndices(c *ops.Call) (ops.Result, error) {
	rows, columns, offset := c.Size("row"), c.Size("col"), c.Size("offset")
	if err := c.CheckSizes([]dim.Dim{rows, columns}); err != nil {
		return ops.Result{}, err
	}
	if dtype := c.DType(layout.Int64); dtype != layout.Int64 && dtype != layout.Int32 {
		return ops.Result{}, ops.NoRule(c.Op.Called()+" in a dtype other than int64 and int32", "convert its result with to")
	}
	triangle := func(side dim.Dim) dim.Dim {
		if c.Env.LessEq(side, dim.Of(0)) {
			return dim.Of(0)
		}
		return side.Mul(side.Plus(1)).FloorDiv(dim.Of(2))
	}
	// What is on or below a diagonal is a triangle, without the parts that lie outside the matrix.
	below := func(diagonal dim.Dim) dim.Dim {
		bottom := rows.Add(diagonal)
		return triangle(bottom).Sub(triangle(diagonal)).Sub(triangle(bottom.Sub(columns))).Add(triangle(diagonal.Sub(columns)))
	}
	if c.Op.Called() == "tril_indices" {
		return rules.Create(c, []dim.Dim{dim.Of(2), below(offset)}, layout.Int64)
	}
	return rules.Create(c, []dim.Dim{dim.Of(2), rows.Mul(columns).Sub(below(offset.Plus(-1)))}, layout.Int64)
}

// spectralWindow makes a periodic window by leaving out the last element of a longer one.
func spectralWindow(c *ops.Call) (ops.Result, error) {
	length := c.Size("window_length")
	switch dtype := c.DType(layout.Float32); {
	case !dtype.Inexact():
		return ops.Result{}, ops.Reject(ops.WrongDType, "a window holds floats, not %s", dtype)
	case dtype.Class() == layout.Complex || dtype.Size() == 1:
		return ops.Result{}, ops.NoRule("a window of "+dtype.String(), "convert one of float32 with to")
	}
	result, err := rules.Create(c, []dim.Dim{length}, layout.Float32)
	if err == nil && c.Bool("periodic") && c.Env.Less(dim.Of(1), length) {
		result.Tensor.Storage.Bytes = result.Tensor.Bytes().Add(result.Tensor.ItemSize())
	}
	return result, err
}

func signalWindow(c *ops.Call) (ops.Result, error) {
	var err error
	setting := func(name string) float64 {
		if value, known := ops.AsFloat(c.Value(name)); known {
			return value
		}
		return 1
	}
	terms, isList := ops.Items(c.Value("a"))
	switch dtype := c.DType(layout.Float32); {
	case c.Given("pin_memory") || c.Given("a") && (!isList || len(terms) == 0):
		return ops.Result{}, ops.NoRule("a window with these arguments", "give a list of numbers for a, and no pin_memory")
	case dtype != layout.Float32 && dtype != layout.Float64:
		err = ops.Reject(ops.WrongDType, "these windows are float32 or float64, not %s", dtype)
	case setting("tau") <= 0 || setting("std") <= 0 || setting("beta") < 0:
		err = ops.Reject(ops.OutOfRange, "the window's width must be positive")
	case c.Has("center") && c.Bool("sym"):
		err = ops.Reject(ops.BadArgument, "a symmetric window cannot be given a center; add sym=False")
	}
	result, sizeErr := rules.Create(c, []dim.Dim{c.Size("M")}, layout.Float32)
	return result, ops.As(ops.ValueError, cmp.Or(err, sizeErr))
}

func emptyPermuted(c *ops.Call) (ops.Result, error) {
	shape, order := c.Sizes("size"), c.Ints("physical_layout")
	if !slices.Equal(slices.Sorted(slices.Values(order)), layout.RowMajor(len(shape))) {
		return ops.Result{}, ops.Reject(ops.BadArgument, "physical_layout must list each of the %d dims once, counting from 0", len(shape))
	}
	if err := c.CheckSizes(shape); err != nil {
		return ops.Result{}, err
	}
	return rules.WithOptions(c, ops.Result{Tensor: c.NewTensor(layout.Packed(c.Env, shape, c.DType(layout.Float32), order)), Effect: ops.Input})
}

func newEmptyStrided(c *ops.Call) (ops.Result, error) {
	result, err := emptyStrided(c.With("dtype", c.DType(c.X.DType)))
	if err == nil && !c.Has("device") {
		result.Tensor.Device = c.X.Device
	}
	result.Effect = ops.Compute
	return result, err
}

func randIntLike(c *ops.Call) (ops.Result, error) {
	if !c.Has("high") && !c.ByPosition("low") {
		return ops.Result{}, c.Missing("high")
	}
	if err := checkIntegerRange(c, c.Value("low"), c.Value("high"), c.DType(c.X.DType)); err != nil {
		return ops.Result{}, err
	}
	return likeInput(c)
}
