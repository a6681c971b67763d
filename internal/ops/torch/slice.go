package torch

import (
	"cmp"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func sliceOps() []ops.Op {
	return []ops.Op{
		{Names: "narrow", Signature: "x, dim: int, start: size, length: size", Forms: ops.Method | ops.Function, Copies: ops.Never, Run: narrow,
			Counterpart: "slices such as [1:3]", Help: "Keep a range of one dim. Unlike a slice, it must fit."},
		{Names: "select", Signature: "x, dim: int, index: size", Forms: ops.Method | ops.Function, Copies: ops.Never, Run: selectIndex,
			Counterpart: "indices such as [:, 0]", Help: "Fix one dim's index and drop the dim."},
		{Names: "diagonal", Signature: "x, offset: size = 0, dim1: int = 0, dim2: int = 1", Forms: ops.Method | ops.Function,
			Copies: ops.Never, Run: diagonal,
			Help: "Replace two dims with their diagonal, as the last dim."},
		{Names: "unfold", Signature: "x, dimension|(dim): int, size: size, step: size", Forms: ops.Method, Copies: ops.Never, Run: unfold,
			Counterpart: "sliding_window_view", Help: "Slide a window along one dim; the window is the new last dim."},
		{Names: "as_strided", Signature: "x, size|(shape): [sizes], stride|(strides): [sizes], storage_offset|(offset): size = None",
			Forms: ops.Method | ops.Function, Copies: ops.Never, Run: asStrided, ReadsStorage: true,
			Help: "Take any shape and strides (in elements) within the storage."},
	}
}

func narrow(c *ops.Call) (ops.Result, error) {
	d, err := c.Axis("dim", c.X.Rank())
	if err != nil {
		return ops.Result{}, err
	}
	size, start, length := c.X.Axes[d].Size, c.Size("start"), c.Size("length")
	if !c.AtLeast(start, 0) {
		start = start.Add(size)
	}
	if !c.AtLeast(start, 0) || !c.AtLeast(length, 0) || !c.Env.NeedLessEq(start.Add(length), size) {
		return ops.Result{}, ops.Reject(ops.OutOfRange, "start %v and length %v do not fit in a dim of size %v", c.Size("start"), length, size)
	}
	return c.View(c.X.Slice(d, start, length, dim.Of(1)))
}

func selectIndex(c *ops.Call) (ops.Result, error) {
	d, err := c.Axis("dim", c.X.Rank())
	if err != nil {
		return ops.Result{}, err
	}
	l, err := rules.Select(c, c.X.Layout, d, c.Size("index"))
	if err != nil {
		return ops.Result{}, err
	}
	return c.View(l)
}

func diagonal(c *ops.Call) (ops.Result, error) {
	l, err := rules.Diagonal(c, "dim1", "dim2", 1)
	if err != nil {
		return ops.Result{}, err
	}
	return c.View(l)
}

func unfold(c *ops.Call) (ops.Result, error) {
	d, err := c.Axis("dimension", wrapRank(c.X))
	if err != nil {
		return ops.Result{}, err
	}
	l, size, step := c.X.Layout, c.Size("size"), c.Size("step")
	if l.Rank() == 0 {
		l = rules.Unsqueeze(l, 0)
	}
	if err := rules.CheckWindow(c, size, l.Axes[d].Size); err != nil {
		return ops.Result{}, err
	}
	if !c.AtLeast(step, 1) {
		return ops.Result{}, ops.Reject(ops.BadArgument, "the step must be positive, and it is %v", step)
	}
	if l = l.Windows(d, size, step); c.X.Rank() == 0 {
		l = l.Select(0, dim.Of(0))
	}
	return c.View(l)
}

func asStrided(c *ops.Call) (ops.Result, error) {
	shape := c.Sizes("size")
	l, err := ops.StridedLayout(shape, c.Sizes("stride"), c.X.DType.Size(), c.X.DType)
	if err != nil {
		return ops.Result{}, err
	}
	if l.Offset = c.X.Offset; c.Has("storage_offset") {
		l.Offset = c.Size("storage_offset").Scale(l.DType.Size())
	}
	if err := cmp.Or(c.CheckSizes(shape), c.CheckTorchStrides(l)); err != nil {
		return ops.Result{}, err
	}
	available := c.X.Storage.Bytes
	if c.X.Borrowed != nil {
		available = c.X.Borrowed.Bytes
	}
	if _, end := l.Extent(c.Env); !c.Env.NeedLessEq(end, available) {
		return ops.Result{}, ops.Reject(ops.OutOfRange, "the view needs a storage of %v bytes, and this one has %v", end, available)
	}
	return c.View(l)
}
