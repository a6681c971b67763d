package rules

import (
	"cmp"
	"math"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// Create is torch.empty or np.empty, with the dtype, format and order that the call asks for.
func Create(c *ops.Call, shape []dim.Dim, fallback layout.DType) (ops.Result, error) {
	if err := c.CheckSizes(shape); err != nil {
		return ops.Result{}, err
	}
	if c.Op.Framework == ops.NumPy {
		return createArray(c, shape, c.DType(fallback))
	}
	l, err := c.CheckedLayoutIn(c.Format(ops.ContiguousFormat), shape, c.DType(fallback))
	if err != nil {
		return ops.Result{}, err
	}
	return WithOptions(c, ops.Result{Tensor: c.NewTensor(l), Effect: ops.Input})
}

// FromData makes a tensor from a number or from nested lists of numbers.
func FromData(c *ops.Call, data ops.Value) (ops.Result, error) {
	shape, numbers, ok := ops.Flatten(data)
	if !ok {
		return ops.Result{}, ops.Raise(ops.ValueError, ops.ShapeMismatch, "the nested lists differ in length")
	}
	if !ops.Every(numbers, ops.IsNumber) {
		return ops.Result{}, diag.Errorf(diag.Unsupported, "%s takes a tensor, or nested lists of numbers alone", c.Op.Name())
	}
	dtype := c.DType(c.DTypeOfNumbers(numbers...))
	for _, number := range numbers {
		if err := checkElement(c, number, dtype); err != nil {
			return ops.Result{}, err
		}
	}
	result, err := Create(c, shape, dtype)
	if err == nil {
		result.Tensor.Literal = data
	}
	return result, err
}

// RangeArguments returns arange's start, end and step. A single bound is the end, unless it is given as start=.
func RangeArguments(c *ops.Call) (start, end, step ops.Value) {
	start, end, step = c.Value("start"), c.Value("end"), c.Value("step")
	if end == nil && !c.ByKeyword("start") {
		start, end = nil, start
	}
	return cmp.Or[ops.Value](start, dim.Of(0)), end, cmp.Or[ops.Value](step, dim.Of(1))
}

func Truncate(number ops.Value) ops.Value {
	if f, isFloat := number.(ops.Float); isFloat {
		return ops.Float(math.Trunc(float64(f)))
	}
	return number
}

// RangeLength counts the steps from start to end. It is negative if they lead away from end.
func RangeLength(c *ops.Call, start, end, step ops.Value) (dim.Dim, error) {
	if stride, ok := ops.AsFloat(step); ok && stride == 0 {
		return dim.Dim{}, ops.Raise(ops.ByFramework(c.Op.Framework, ops.RuntimeError, ops.ZeroDivisionError), ops.BadArgument, "the step cannot be 0")
	}
	if bounds, whole := ops.Sizes(ops.Tuple{start, end, step}); whole {
		span, stride := bounds[1].Sub(bounds[0]), bounds[2]
		if !c.AtLeast(stride, 1) {
			span, stride = span.Neg(), stride.Neg()
		}
		if !c.AtLeast(span, 0) {
			return dim.Of(-1), nil
		}
		return ops.CeilDiv(span, stride), nil
	}
	from, fromKnown := ops.AsFloat(start)
	to, toKnown := ops.AsFloat(end)
	stride, paceKnown := ops.AsFloat(step)
	steps := (to - from) / stride
	switch {
	case !fromKnown || !toKnown || !paceKnown || math.IsNaN(steps):
		return dim.Dim{}, diag.Errorf(diag.Unsupported, "a range of floats needs numbers").With(diag.Bind("bind its named sizes"))
	case steps < 0:
		return dim.Of(-1), nil
	case steps >= math.MaxInt64:
		return dim.Dim{}, diag.Errorf(diag.Limit, "%v", dim.ErrOverflow)
	}
	return dim.Of(int64(math.Ceil(steps))), nil
}

func Linspace(c *ops.Call) (ops.Result, error) {
	return Create(c, []dim.Dim{c.Size("steps")}, c.Op.Framework.DefaultDType())
}

func Eye(c *ops.Call) (ops.Result, error) {
	shape := []dim.Dim{c.Size("n"), c.Size("n")}
	if c.Has("m") {
		shape[1] = c.Size("m")
	}
	return Create(c, shape, c.Op.Framework.DefaultDType())
}

func createArray(c *ops.Call, shape []dim.Dim, dtype layout.DType) (ops.Result, error) {
	order := c.Str("order")
	if (order == "A" || order == "K") && !c.Has("object") {
		return ops.Result{}, ops.Reject(ops.BadArgument, "the order of a new array must be C or F")
	}
	shape = ops.WithLeadingOnes(shape, min(c.Int("ndmin"), layout.MaxRank+1))
	return ops.Created(c.NewTensor(layout.FreshNumPy(c.Env, shape, dtype, MemoryOrder(order == "F", len(shape)))))
}

func MemoryOrder(fortran bool, rank int) layout.Order {
	if fortran {
		return layout.ColumnMajor(rank)
	}
	return layout.RowMajor(rank)
}

// WithOptions checks a PyTorch constructor's layout and requires_grad, and applies that and its device to the result.
func WithOptions(c *ops.Call, result ops.Result) (ops.Result, error) {
	t := result.Tensor
	if c.Has("_layout") && !ops.Is[ops.Strided](c.Value("_layout")) {
		return ops.Result{}, ops.NoRule("a layout other than torch.strided", "only a strided tensor has strides")
	}
	if c.Bool("requires_grad") && !t.DType.Inexact() {
		return ops.Result{}, ops.Reject(ops.Autograd, "a tensor of %s has no gradient, so it cannot require one", t.DType)
	}
	if t.Grad = ops.Untracked; c.Bool("requires_grad") {
		t.Grad = ops.Leaf
	}
	if c.Bool("pin_memory") {
		t.Storage.Pinned = true
	}
	if c.Has("device") {
		t.Device = ops.NormalizeDevice(c.Str("device"))
	}
	return result, nil
}

// CheckFill checks that a tensor can hold its fill value.
func CheckFill(c *ops.Call, l layout.Layout, value ops.Value) error {
	switch {
	case c.Op.Framework == ops.NumPy && ops.Is[ops.Float](value): // NumPy casts a float as it would an array
		return nil
	case c.Op.Framework == ops.NumPy:
		return CheckOverflow(c, value, l.DType)
	case l.DType == layout.Float16 && CheckTorchOverflow(c, value, l.DType) != nil && c.Env.IsOne(l.Count()):
		return nil // a single element overflows to infinity
	}
	return CheckTorchOverflow(c, value, l.DType)
}

// WithFillCheck adds CheckFill to a constructor.
func WithFillCheck(construct ops.Rule) ops.Rule {
	return func(c *ops.Call) (ops.Result, error) {
		result, err := construct(c)
		if err != nil {
			return ops.Result{}, err
		}
		return result, CheckFill(c, result.Tensor.Layout, c.Value("fill_value"))
	}
}

// checkElement checks that a number written in a list converts to the dtype.
func checkElement(c *ops.Call, number ops.Value, dtype layout.DType) error {
	if !dtype.Integer() {
		return nil
	}
	if c.Op.Framework == ops.Torch {
		return CheckTorchOverflow(c, number, dtype)
	}
	return CheckOverflow(c, Truncate(number), dtype)
}

// CheckRandIntBounds checks randint's bounds. If only one is given, it is the upper bound.
func CheckRandIntBounds(c *ops.Call, low, high ops.Value, dtype layout.DType) error {
	if high == nil {
		low, high = nil, low
	}
	bounds, whole := ops.Sizes(ops.Tuple{cmp.Or[ops.Value](low, dim.Of(0)), high})
	if ops.Is[*ops.Tensor](low) || ops.Is[*ops.Tensor](high) {
		return ops.NoRule("a tensor as a bound", "give an integer")
	}
	if !whole && c.Op.Framework == ops.Torch {
		return ops.Raise(ops.TypeError, ops.BadArgument, "randint's bounds must be integers")
	}
	if !whole { // NumPy drops the fractions
		return nil
	}
	first, last := bounds[0], bounds[1].Sub(dim.Of(1))
	switch {
	case !c.Env.NeedLessEq(first, last):
		return ops.Reject(ops.BadArgument, "there is no integer from %v up to but not including %v", first, bounds[1])
	case dtype == layout.Bool && (!c.AtLeast(first, 0) || !c.Env.NeedLessEq(last, dim.Of(1))):
		return ops.Reject(ops.OutOfRange, "integers from %v to %v do not fit in bool", first, last)
	}
	err := cmp.Or(CheckOverflow(c, first, dtype), CheckOverflow(c, last, dtype), CheckTorchOverflow(c, last, dtype))
	return ops.As(ops.ByFramework(c.Op.Framework, ops.RuntimeError, ops.ValueError), err)
}
