package ops

import (
	"cmp"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// torchOptions are the keywords that every constructor takes.
const torchOptions = ", *, dtype: dtype = None, device: device = None, requires_grad: bool | None = False, pin_memory: bool | None = False" +
	", _layout|layout: any = None"

func torchCreateOps() []Op {
	const formatOption, generator = ", memory_format: format = None", ", _generator|generator: any = None"
	return []Op{
		{Names: "empty", Signature: "*size: [sizes]" + torchOptions + formatOption, Forms: Function, Copies: Creates, Run: torchNew,
			Help: "A new tensor, row-major unless a format is given."},
		{Names: "zeros ones", Signature: "*size: [sizes]" + torchOptions, Forms: Function, Copies: Creates, FixesValues: true, Run: torchNew,
			Help: "A new row-major tensor."},
		{Names: "rand", Signature: "*size: [sizes]" + torchOptions + generator, Forms: Function, Copies: Creates, Run: drawn(torchNew, true),
			Help: "A new row-major tensor of floats."},
		{Names: "randn", Signature: "*size: [sizes]" + torchOptions + generator, Forms: Function, Copies: Creates, Run: drawn(torchNew, false),
			Help: "As rand."},
		{Names: "randperm", Signature: "n: size" + torchOptions + generator, Forms: Function, Copies: Creates, Run: torchRandPerm,
			Help: "A new tensor of one dim, of int64."},
		{Names: "full", Signature: "size: [sizes], fill_value: number" + torchOptions, Forms: Function, Copies: Creates, FixesValues: true, Run: filled(torchNew),
			Help: "A new row-major tensor, of the value's dtype."},
		{Names: "randint", Signature: "low: any = None, high: any = None, size: any = None" + torchOptions + generator, Forms: Function,
			Copies: Creates, Run: torchRandInt, Help: "A new row-major tensor of int64."},
		{Names: "arange", Signature: "start: number = ..., end: number = ..., step: number = ..." + torchOptions, Forms: Function,
			Copies: Creates, FixesValues: true, Run: torchArange, Help: "A new tensor of one dim."},
		{Names: "linspace", Signature: "start: number, end: number, steps: size" + torchOptions, Forms: Function,
			Copies: Creates, FixesValues: true, Run: linspace, Help: "A new tensor of one dim."},
		{Names: "eye", Signature: "n: size, m: size = ..." + torchOptions, Forms: Function, Copies: Creates, FixesValues: true, Run: eye,
			Help: "A new row-major matrix."},
		{Names: "empty_strided", Signature: "size: [sizes], stride: [sizes]" + torchOptions, Forms: Function, Copies: Creates, Run: torchEmptyStrided,
			Help: "A new tensor with the given strides."},
		{Names: "tensor", Signature: "data: any" + torchOptions, Forms: Function, Copies: Creates, Run: torchTensor,
			Help: "A new tensor from nested lists, or a copy of a tensor or an array."},
		{Names: "empty_like zeros_like ones_like", Signature: "x" + torchOptions + formatOption, Forms: Function,
			Copies: Computes, Run: torchNewLike, Help: "New values in the input's shape, keeping the order of its strides."},
		{Names: "rand_like", Signature: "x" + torchOptions + formatOption + generator, Forms: Function,
			Copies: Computes, Run: drawn(torchNewLike, true), Help: "As empty_like, for floats."},
		{Names: "randn_like", Signature: "x" + torchOptions + formatOption + generator, Forms: Function,
			Copies: Computes, Run: drawn(torchNewLike, false), Help: "As rand_like."},
		{Names: "full_like", Signature: "x, fill_value: number" + torchOptions + formatOption, Forms: Function,
			Copies: Computes, Run: filled(torchNewLike), Help: "As empty_like."},
		{Names: "new_empty new_zeros new_ones", Signature: "x, *size: [sizes]" + torchOptions, Forms: Method, Copies: Computes, Run: torchNewAs,
			Help: "A new row-major tensor of the input's dtype."},
		{Names: "new_full", Signature: "x, size: [sizes], fill_value: number" + torchOptions, Forms: Method, Copies: Computes, Run: filled(torchNewAs),
			Help: "As new_empty."},
	}
}

// withOptions applies a constructor's device and requires_grad.
func (c *Call) withOptions(t *Tensor) *Tensor {
	if t.Grad = Untracked; c.flag("requires_grad") {
		t.Grad = Leaf
	}
	if c.Has("device") {
		t.Device = deviceOf(c.text("device"))
	}
	return t
}

func torchNew(c *Call) (Result, error) {
	return c.create(c.sizes("size"), c.dtypeOfNumbers(c.Value("fill_value")))
}

func torchNewAs(c *Call) (Result, error) {
	result, err := c.create(c.sizes("size"), c.X.DType)
	result.Effect = Compute
	return result, err
}

func torchRandInt(c *Call) (Result, error) {
	high, size := c.Value("high"), c.Value("size")
	if size == nil { // low may be left out
		high, size = nil, high
	}
	shape, ok := Sizes(size)
	if !ok || !isSequence(size) {
		return Result{}, c.missing("size")
	}
	if high == nil && c.byKeyword("low") {
		return Result{}, c.missing("high")
	}
	dtype := c.dtype(layout.Int64)
	if dtype.Class() == layout.Complex {
		return Result{}, reject(wrongDType, "randint does not draw %s", dtype)
	}
	if err := c.checkDraws(c.Value("low"), high, dtype); err != nil {
		return Result{}, err
	}
	return c.create(shape, dtype)
}

func torchArange(c *Call) (Result, error) {
	start, end, step := c.rangeArguments()
	dtype := c.dtype(c.dtypeOfNumbers(start, end, step))
	switch {
	case end == nil:
		return Result{}, c.missing("end")
	case c.Has("step") && !(c.Has("start") && c.Has("end")):
		return Result{}, reject(badArgument, "with a step, arange needs both a start and an end")
	case dtype == layout.Bool && c.Has("dtype") || dtype.Class() == layout.Complex:
		return Result{}, reject(wrongDType, "arange does not count in %s", dtype)
	}
	length, err := c.rangeLength(start, end, step)
	if err == nil && dtype == layout.Int64 && c.atLeast(length, 0) { // int64 alone drops the fractions before it counts
		length, err = c.rangeLength(truncated(start), truncated(end), truncated(step))
	}
	if err != nil {
		return Result{}, err
	}
	if !c.atLeast(length, 0) {
		return Result{}, reject(badArgument, "steps of %s lead from %s away from %s", Repr(step), Repr(start), Repr(end))
	}
	return c.create([]dim.Dim{length}, dtype)
}

func torchRandPerm(c *Call) (Result, error) {
	if c.Has("dtype") && c.dtype(layout.Int64) != layout.Int64 && c.dtype(layout.Int64) != layout.Int32 {
		return Result{}, unsupportedForm("randperm in a dtype other than int64 and int32", "convert its result with to")
	}
	return c.create([]dim.Dim{c.size("n")}, layout.Int64)
}

func torchNewLike(c *Call) (Result, error) {
	l, err := c.torchLike(c.format(PreserveFormat), c.dtype(c.X.DType))
	if err != nil {
		return Result{}, err
	}
	return Result{Tensor: c.withOptions(c.fresh(l)), Effect: Compute}, c.checkOptions(l.DType)
}

func torchEmptyStrided(c *Call) (Result, error) {
	shape, dtype := c.sizes("size"), c.dtype(layout.Float32)
	l, err := strided(shape, c.sizes("stride"), dtype.Size(), dtype)
	if err == nil {
		err = cmp.Or(c.checkSizes(shape), c.checkOptions(dtype))
	}
	if err == nil {
		err = c.checkTorchStrides(l)
	}
	if err != nil {
		return Result{}, err
	}
	_, end := l.Extent(c.Env)
	return created(c.withOptions(Allocate(Torch, l, end)))
}

func torchTensor(c *Call) (Result, error) {
	if c.X == nil {
		return c.literal(c.Value("data"))
	}
	if c.X.Framework == NumPy && !c.X.Scalar {
		if _, err := toTorch(c); err != nil {
			return Result{}, err
		}
	}
	result, err := c.copied(c.X.Preserved(c.Env, c.dtype(c.X.DType)), Because(AskedToCopy, "torch.tensor always copies"))
	c.withOptions(result.Tensor)
	return result, cmp.Or(err, c.checkOptions(result.Tensor.DType))
}
