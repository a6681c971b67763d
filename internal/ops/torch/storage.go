package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func storageOps() []ops.Op {
	order := rules.LayoutProperty("dim_order", ops.Method, "The dims, from the outermost in memory to the innermost.", dimOrder)
	order.Signature += ", *, ambiguity_check: default = False"
	return []ops.Op{
		{Names: "resize_", Signature: "x, *size: [sizes]" + formatOption, Forms: ops.Method, Copies: ops.May, Run: resize, Resizes: true, ReadsStorage: true,
			Help: "Read the storage as a packed tensor of another shape, whatever the strides were; copies if the storage must grow."},
		{Names: "resize_as_", Signature: "x, the_template: tensor" + formatOption, Forms: methodAndFunction, Copies: ops.May, Run: resize,
			Resizes: true, ReadsStorage: true, Help: "As resize_, to another tensor's shape."},
		{Names: "pin_memory", Signature: "x", Forms: ops.Method, Copies: ops.May, Run: pinMemory,
			Help: "Copy into page-locked memory, keeping the strides and their gaps."},
		{Names: "from_dlpack", Signature: "ext_tensor: tensor, *, device: default = None, copy: default = None", Forms: ops.Function, Copies: ops.Creates, Run: fromDLPack,
			Help: "The memory of a tensor or an array, as a new tensor."},
		order,
	}
}

func resize(c *ops.Call) (ops.Result, error) {
	shape, format := c.Sizes("size"), c.Format(ops.ContiguousFormat)
	if template := c.Tensor("the_template"); template != nil {
		if shape = template.Shape(); format == ops.PreserveFormat {
			format = ops.SuggestFormat(c.Env, template.Layout)
		}
	}
	if c.X.RequiresGrad() {
		return ops.Result{}, ops.Reject(ops.Autograd, "a tensor that requires grad cannot be resized")
	}
	if err := c.CheckSizes(shape); err != nil {
		return ops.Result{}, err
	}
	if !c.Has("memory_format") && c.X.HasShape(c.Env, shape) {
		return c.Same()
	}
	to, err := c.CheckedLayoutIn(format, shape, c.X.DType)
	if err != nil {
		return ops.Result{}, err
	}
	return c.Resized(c.X, to)
}

func pinMemory(c *ops.Call) (ops.Result, error) {
	switch {
	case c.X.Device != "":
		return ops.Result{}, ops.Reject(ops.BadArgument, "only the CPU's memory can be pinned, and this tensor is on %s", c.X.Device)
	case c.X.Storage.Pinned:
		return c.Same()
	}
	if err := c.CheckOverlap(c.X); err != nil { // the copy has the same strides
		return ops.Result{}, err
	}
	to := c.X.Layout
	to.Offset = dim.Of(0)
	result, err := c.Copied(to, ops.Because(ops.AskedToCopy, "pin_memory copies into page-locked memory"))
	_, result.Tensor.Storage.Bytes = to.Extent(c.Env)
	result.Tensor.Storage.Pinned = true
	return result, err
}

func fromDLPack(c *ops.Call) (ops.Result, error) {
	backwards := func(a layout.Axis) bool { return c.Env.IsNegative(a.Stride) }
	if c.X.RequiresGrad() || c.X.Scalar || c.X.ReadOnly || c.X.Conjugated || !c.X.WholeElements() || slices.ContainsFunc(c.X.Axes, backwards) ||
		c.X.Framework == ops.NumPy && !ops.Torch.Has(c.X.DType) {
		return ops.Result{}, ops.NoRule("from_dlpack of a tensor that requires grad, is read-only, conjugated or negated, or has strides that PyTorch lacks",
			"detach or copy it first")
	}
	shared := c.X.WithLayout(c.X.Layout)
	shared.Framework, shared.Offset = ops.Torch, dim.Of(0)
	_, end := shared.Extent(c.Env)
	shared.Borrowed = &ops.Window{Start: c.X.Placed().Offset, Bytes: end}
	return ops.Result{Tensor: shared, Effect: ops.View}, nil
}

func dimOrder(c *ops.Call) ops.Value {
	order := layout.RowMajor(c.X.Rank())
	switch contiguous, channelsLast := c.X.Contiguous(c.Env), c.X.Rank() == 4 && c.X.ChannelsLast(c.Env); {
	case contiguous == channelsLast:
		order = c.X.LoopOrderTorch(c.Env)
	case channelsLast:
		order = layout.ChannelsLast(4)
	}
	return ops.Tuple(each.Map(order, func(d int) ops.Value { return dim.Of(int64(d)) }))
}
