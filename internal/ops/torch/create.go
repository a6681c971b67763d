package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// factoryOptions are the keywords that every constructor takes.
const factoryOptions = ", *, dtype: dtype = None, device: device = None, requires_grad: bool | None = False, pin_memory: bool | None = False" +
	", _layout|layout: any = None"

const formatOption, generator = ", memory_format: format = None", ", _generator|generator: any = None"

func createOps() []ops.Op {
	return []ops.Op{
		{Names: "empty", Signature: "*size: [sizes]" + factoryOptions + formatOption, Forms: ops.Function, Copies: ops.Creates, Run: empty,
			Out: ops.PlainOut, Help: "A new tensor, row-major unless a format is given."},
		{Names: "zeros ones", Signature: "*size: [sizes]" + factoryOptions, Forms: ops.Function, Copies: ops.Creates, FixesValues: true, Run: empty,
			Out: ops.PlainOut, Help: "A new row-major tensor."},
		{Names: "rand", Signature: "*size: [sizes]" + factoryOptions + generator, Forms: ops.Function, Copies: ops.Creates,
			Run: withFloatCheck(empty, true), Out: ops.PlainOut, Help: "A new row-major tensor of floats."},
		{Names: "randn", Signature: "*size: [sizes]" + factoryOptions + generator, Forms: ops.Function, Copies: ops.Creates,
			Run: withFloatCheck(empty, false), Out: ops.PlainOut, Help: "As rand."},
		{Names: "randperm", Signature: "n: size" + factoryOptions + generator, Forms: ops.Function, Copies: ops.Creates, Run: randPerm,
			Out: ops.PlainOut, Help: "A new tensor of one dim, of int64."},
		{Names: "full", Signature: "size: [sizes], fill_value: number" + factoryOptions, Forms: ops.Function, Copies: ops.Creates, FixesValues: true,
			Run: rules.WithFillCheck(empty), Out: ops.PlainOut, Help: "A new row-major tensor, of the value's dtype."},
		{Names: "randint", Signature: "low: any = None, high: any = None, size: any = None" + factoryOptions + generator, Forms: ops.Function,
			Copies: ops.Creates, Run: randInt, Out: ops.PlainOut, Help: "A new row-major tensor of int64."},
		{Names: "arange", Signature: "start: number = ..., end: number = ..., step: number = ..." + factoryOptions, Forms: ops.Function,
			Copies: ops.Creates, FixesValues: true, Run: arange, Out: ops.PlainOut, Help: "A new tensor of one dim."},
		{Names: "linspace", Signature: "start: operand, end: operand, steps: size" + factoryOptions, Forms: ops.Function, Copies: ops.Creates,
			FixesValues: true, Run: linspace, Out: ops.PlainOut, Help: "A new tensor of one dim."},
		{Names: "eye", Signature: "n: size, m: size = ..." + factoryOptions, Forms: ops.Function, Copies: ops.Creates, FixesValues: true,
			Run: rules.Eye, Out: ops.PlainOut, Help: "A new row-major matrix."},
		{Names: "empty_strided", Signature: "size: [sizes], stride: [sizes]" + factoryOptions, Forms: ops.Function, Copies: ops.Creates,
			Run: emptyStrided, Help: "A new tensor with the given strides."},
		{Names: "tensor", Signature: "data: any" + factoryOptions, Forms: ops.Function, Copies: ops.Creates, Run: newTensorFromData,
			Help: "A new tensor from nested lists, or a copy of a tensor or an array."},
		{Names: "empty_like zeros_like ones_like", Signature: "x" + factoryOptions + formatOption, Forms: ops.Function, Copies: ops.Computes,
			Run: likeInput, Help: "New values in the input's shape, keeping the order of its strides."},
		{Names: "rand_like", Random: true, Signature: "x" + factoryOptions + formatOption + generator, Forms: ops.Function, Copies: ops.Computes,
			Run: withFloatCheck(likeInput, true), Help: "As empty_like, for floats."},
		{Names: "randn_like", Random: true, Signature: "x" + factoryOptions + formatOption + generator, Forms: ops.Function, Copies: ops.Computes,
			Run: withFloatCheck(likeInput, false), Help: "As rand_like."},
		{Names: "full_like", Signature: "x, fill_value: number" + factoryOptions + formatOption, Forms: ops.Function, Copies: ops.Computes,
			Run: rules.WithFillCheck(likeInput), Help: "As empty_like."},
		{Names: "new_empty new_zeros new_ones", Signature: "x, *size: [sizes]" + factoryOptions, Forms: ops.Method, Copies: ops.Computes, Run: newEmpty,
			Help: "A new row-major tensor of the input's dtype."},
		{Names: "new_full", Signature: "x, size: [sizes], fill_value: number" + factoryOptions, Forms: ops.Method, Copies: ops.Computes,
			Run: rules.WithFillCheck(newEmpty), Help: "As new_empty."},
	}
}

func empty(c *ops.Call) (ops.Result, error) {
	return rules.Create(c, c.Sizes("size"), c.DTypeOfNumbers(c.Value("fill_value")))
}

func newEmpty(c *ops.Call) (ops.Result, error) {
	result, err := rules.Create(c, c.Sizes("size"), c.X.DType)
	result.Effect = ops.Compute
	return result, err
}

func randInt(c *ops.Call) (ops.Result, error) {
	high, size := c.Value("high"), c.Value("size")
	if size == nil { // low may be left out
		high, size = nil, high
	}
	shape, ok := ops.Sizes(size)
	if !ok || !ops.IsSequence(size) {
		return ops.Result{}, c.Missing("size")
	}
	if high == nil && c.ByKeyword("low") {
		return ops.Result{}, c.Missing("high")
	}
	dtype := c.DType(layout.Int64)
	if err := checkIntegerRange(c, c.Value("low"), high, dtype); err != nil {
		return ops.Result{}, err
	}
	return rules.Create(c, shape, dtype)
}

func arange(c *ops.Call) (ops.Result, error) {
	start, end, step := rules.RangeArguments(c)
	dtype := c.DType(c.DTypeOfNumbers(start, end, step))
	switch {
	case end == nil:
		return ops.Result{}, c.Missing("end")
	case c.Has("step") && !(c.Has("start") && c.Has("end")):
		return ops.Result{}, ops.Reject(ops.BadArgument, "with a step, arange needs both a start and an end")
	case kernel.HasLimitedSupport(dtype):
		return ops.Result{}, kernel.ErrLimitedSupport(dtype)
	case dtype == layout.Bool && c.Has("dtype") || dtype.Class() == layout.Complex:
		return ops.Result{}, ops.Raise(ops.NotImplementedError, ops.WrongDType, "arange does not count in %s", dtype)
	}
	length, err := rules.RangeLength(c, start, end, step)
	if err == nil && dtype == layout.Int64 && c.AtLeast(length, 0) { // int64 alone drops the fractions before it counts
		length, err = rules.RangeLength(c, rules.Truncate(start), rules.Truncate(end), rules.Truncate(step))
	}
	if err != nil {
		return ops.Result{}, err
	}
	if !c.AtLeast(length, 0) {
		return ops.Result{}, ops.Reject(ops.BadArgument, "steps of %s lead from %s away from %s", ops.Repr(step), ops.Repr(start), ops.Repr(end))
	}
	return rules.Create(c, []dim.Dim{length}, dtype)
}

func randPerm(c *ops.Call) (ops.Result, error) {
	if dtype := c.DType(layout.Int64); dtype != layout.Int64 && dtype != layout.Int32 {
		return ops.Result{}, ops.NoRule("randperm in a dtype other than int64 and int32", "convert its result with to")
	}
	return rules.Create(c, []dim.Dim{c.Size("n")}, layout.Int64)
}

func likeInput(c *ops.Call) (ops.Result, error) {
	l, err := emptyLike(c, c.Format(ops.PreserveFormat), c.DType(c.X.DType))
	if err != nil {
		return ops.Result{}, err
	}
	return rules.WithOptions(c, ops.Result{Tensor: c.NewTensor(l), Effect: ops.Compute})
}

func emptyStrided(c *ops.Call) (ops.Result, error) {
	dtype := c.DType(layout.Float32)
	isNegative := func(stride dim.Dim) bool { return !c.AtLeast(stride, 0) }
	if slices.ContainsFunc(c.Sizes("stride"), isNegative) && slices.ContainsFunc(c.Sizes("size"), func(n dim.Dim) bool { return !c.AtLeast(n, 2) }) {
		return ops.Result{}, ops.NoRule("a negative stride with a size of 0 or 1, which PyTorch may let through", "make it positive")
	}
	l, err := c.StridedLayout(c.Sizes("size"), c.Sizes("stride"), dtype.Size(), dim.Of(0), dtype)
	if err != nil {
		return ops.Result{}, err
	}
	_, end := l.Extent(c.Env)
	return rules.WithOptions(c, ops.Result{Tensor: ops.Allocate(ops.Torch, l, end), Effect: ops.Input})
}

func newTensorFromData(c *ops.Call) (ops.Result, error) {
	if c.X == nil {
		return rules.FromData(c, c.Value("data"))
	}
	if c.X.Framework == ops.NumPy && !c.X.Scalar {
		if _, err := rules.FromNumPy(c); err != nil {
			return ops.Result{}, err
		}
	}
	result, _ := c.Copied(c.X.Preserved(c.Env, c.DType(c.X.DType)), ops.Because(ops.AskedToCopy, "torch.tensor always copies"))
	return rules.WithOptions(c, result)
}

// withFloatCheck makes a random constructor reject integer dtypes. rand does so even for an empty tensor, unlike randn.
func withFloatCheck(construct ops.Rule, checksEmpty bool) ops.Rule {
	return func(c *ops.Call) (ops.Result, error) {
		result, err := construct(c)
		if t := result.Tensor; err == nil && !t.DType.Inexact() && (checksEmpty || !t.Empty(c.Env)) {
			return ops.Result{}, ops.Raise(ops.NotImplementedError, ops.WrongDType, "%s draws floats, not %s; randint draws integers", c.Op.Name(), t.DType)
		}
		return result, err
	}
}

// fromDataOps lists the constructors that take data, and keep its memory where they can.
func fromDataOps() []ops.Op {
	// A single *args would not tell Tensor(2, 3) from Tensor((2, 3)).
	const dataOrSizes = "data: any = ..., *(sizes): size = ..., *, _size|size: [sizes] = ..., device: default | None = cpu"
	rows := []ops.Op{
		{Names: "as_tensor", Signature: "data: any, *, dtype: dtype = None, device: device = None", Forms: ops.Function, Copies: ops.Creates,
			Run: asTensor, Help: "As tensor, but a tensor or an array of the right dtype keeps its memory."},
		{Names: "asarray", Signature: "(data)|obj: any, *, dtype: dtype = None, device: device = None, copy: bool = None", Forms: ops.Function,
			Copies: ops.Creates, Run: asArray, Help: "As as_tensor; copy=True always copies, and copy=False fails instead."},
		{Names: "new_tensor", Signature: "x, data: any, *, dtype: dtype = None, device: device = None, requires_grad: bool = False", Forms: ops.Method,
			Copies: ops.Computes, Run: newTensor, Help: "As tensor, in the input's dtype."},
		{Names: "Parameter", Signature: "data: tensor, requires_grad: bool = True", Forms: ops.NN, Copies: ops.Never, Run: nnParameter,
			Help: "The same elements, as a leaf of autograd."},
		{Names: "requires_grad_", Signature: "x, requires_grad: bool = True", Forms: ops.Method, Copies: ops.Never, Run: setRequiresGrad,
			Help: "Set whether autograd tracks the tensor."},
	}
	for _, class := range [...]struct {
		names string
		dtype layout.DType
	}{
		{"Tensor FloatTensor", layout.Float32}, {"DoubleTensor", layout.Float64}, {"HalfTensor", layout.Float16},
		{"LongTensor", layout.Int64}, {"IntTensor", layout.Int32}, {"ByteTensor", layout.Uint8}, {"BoolTensor", layout.Bool},
	} {
		rows = append(rows, ops.Op{Names: class.names, Signature: dataOrSizes, Forms: ops.Function, Copies: ops.Creates,
			Run: typedTensor(class.dtype), Help: "A tensor of " + class.dtype.String() + ", from sizes, nested lists or an array."})
	}
	return rows
}

func asTensor(c *ops.Call) (ops.Result, error) {
	if c.X == nil || c.X.Scalar {
		return newTensorFromData(c)
	}
	if c.X.Framework == ops.Torch {
		return to(c)
	}
	shared, err := rules.FromNumPy(c)
	if err != nil {
		return ops.Result{}, err
	}
	converted, err := to(c.With("data", shared.Tensor))
	if converted.Effect == ops.Same {
		return shared, nil
	}
	for i := range converted.Moves {
		converted.Moves[i].Source = c.X
	}
	return converted, err
}

func asArray(c *ops.Call) (ops.Result, error) {
	if c.X != nil && c.X.Framework == ops.NumPy && c.X.Rank() == 0 {
		return ops.Result{}, ops.NoRule("torch.asarray of a 0-d array", "write torch.as_tensor")
	}
	result, err := asTensor(c)
	if shares := result.Effect == ops.Same || result.Effect == ops.View; err == nil && !shares && c.Has("copy") && !c.Bool("copy") {
		return ops.Result{}, ops.Raise(ops.ValueError, ops.BadArgument, "copy=False needs a tensor or an array that already has the dtype and the device")
	}
	return result, err
}

func newTensor(c *ops.Call) (ops.Result, error) {
	args := []ops.Arg{{Value: c.Value("data")}, {Keyword: "dtype", Value: c.DType(c.X.DType)},
		{Keyword: "requires_grad", Value: ops.Bool(c.Bool("requires_grad"))}}
	result, err := c.DelegateArgs("tensor", args...)
	if err != nil {
		return ops.Result{}, err
	}
	if result.Effect == ops.Input {
		result.Effect = ops.Compute
	}
	result.Tensor.Device = c.X.Device
	return rules.WithOptions(c, result)
}

// typedTensor makes the constructor of a class such as torch.LongTensor.
func typedTensor(dtype layout.DType) ops.Rule {
	return func(c *ops.Call) (ops.Result, error) {
		data := c.Value("data")
		_, areSizes := ops.Sizes(data)
		switch {
		case c.Has("_size") && c.Given("data"):
			return ops.Result{}, ops.Raise(ops.TypeError, ops.BadArgument, "%s takes a size or data, and not both", c.Op.Name())
		case c.Has("_size"):
			return rules.Create(c, c.Sizes("_size"), dtype)
		case !c.Given("data"):
			return rules.Create(c, []dim.Dim{dim.Of(0)}, dtype)
		case ops.Is[dim.Dim](data):
			return rules.Create(c, append(c.Sizes("data"), c.Sizes("sizes")...), dtype)
		case c.X != nil && c.Has("sizes"):
			return ops.Result{}, ops.NoRule("a tensor as a size", "give an integer")
		case c.X != nil && c.X.Framework == ops.Torch && (c.Op.Name() == "Tensor" || c.X.DType == dtype && c.X.Device == ""):
			return c.View(c.X.Layout)
		case c.Has("sizes") || data == nil || ops.IsNumber(data):
			return ops.Result{}, ops.Reject(ops.BadArgument, "%s takes sizes, or else one list or array", c.Op.Name())
		case ops.Is[ops.Tuple](data) && areSizes:
			return ops.Result{}, ops.NoRule("a tuple here, which is a shape if it is a torch.Size and data if not",
				"write torch.empty(shape) or torch.tensor(data)")
		case c.X != nil && (c.X.Framework == ops.Torch || c.X.Rank() == 0):
			return ops.Result{}, ops.NoRule(c.Op.Name()+" of a tensor of another type, or of a 0-d array", "write torch.as_tensor")
		}
		return c.DelegateArgs("as_tensor", ops.Arg{Value: data}, ops.Arg{Keyword: "dtype", Value: dtype})
	}
}

func nnParameter(c *ops.Call) (ops.Result, error) {
	return rules.WithOptions(c, ops.Result{Tensor: c.X.WithLayout(c.X.Layout), Effect: ops.View})
}

func setRequiresGrad(c *ops.Call) (ops.Result, error) {
	if c.X.Grad != ops.Derived || !c.X.RequiresGrad() {
		// This changes the input itself, so that every variable that holds the tensor sees it.
		if _, err := rules.WithOptions(c, ops.Result{Tensor: c.X}); err != nil {
			return ops.Result{}, err
		}
	} else if !c.Bool("requires_grad") {
		return ops.Result{}, ops.Reject(ops.Autograd, "requires_grad can be turned off only on a leaf tensor; call detach instead")
	}
	return c.Same()
}
