package ops

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

func torchPartOps() []Op {
	return []Op{
		{Names: "narrow", Signature: "x, dim: int, start: size, length: size", Forms: Method | Function, Copies: Never, Run: torchNarrow,
			Counterpart: "slices such as [1:3]", Help: "Keep a range of one dim. Unlike a slice, it must fit."},
		{Names: "select", Signature: "x, dim: int, index: size", Forms: Method | Function, Copies: Never, Run: torchSelect,
			Counterpart: "indices such as [:, 0]", Help: "Fix one dim's index and drop the dim."},
		{Names: "diagonal", Signature: "x, offset: size = 0, dim1: int = 0, dim2: int = 1", Forms: Method | Function,
			Copies: Never, Run: torchDiagonal,
			Help: "Replace two dims with their diagonal, as the last dim."},
		{Names: "unfold", Signature: "x, dimension|(dim): int, size: size, step: size", Forms: Method, Copies: Never, Run: torchUnfold,
			Counterpart: "sliding_window_view", Help: "Slide a window along one dim; the window is the new last dim."},
		{Names: "as_strided", Signature: "x, size|(shape): [sizes], stride|(strides): [sizes], storage_offset|(offset): size = None",
			Forms: Method | Function, Copies: Never, Run: torchAsStrided, ReadsStorage: true,
			Help: "Take any shape and strides (in elements) within the storage."},
	}
}

func torchNarrow(c *Call) (Result, error) {
	d, err := axis(c.integer("dim"), c.X.Rank())
	if err != nil {
		return Result{}, err
	}
	size, start, length := c.X.Axes[d].Size, c.size("start"), c.size("length")
	if !c.atLeast(start, 0) {
		start = start.Add(size)
	}
	if !c.atLeast(start, 0) || !c.atLeast(length, 0) || !c.Env.NeedLessEq(start.Add(length), size) {
		return Result{}, reject(outOfRange, "start %v and length %v do not fit in a dim of size %v", c.size("start"), length, size)
	}
	return c.view(c.X.Slice(d, start, length, dim.Of(1)))
}

func torchSelect(c *Call) (Result, error) {
	d, err := axis(c.integer("dim"), c.X.Rank())
	if err != nil {
		return Result{}, err
	}
	l, err := c.selected(c.X.Layout, d, c.size("index"))
	if err != nil {
		return Result{}, err
	}
	return c.view(l)
}

func torchDiagonal(c *Call) (Result, error) {
	l, err := c.diagonal("dim1", "dim2", 1)
	if err != nil {
		return Result{}, err
	}
	return c.view(l)
}

// diagonal takes the diagonal that the offset argument names. One shorter than shortest stays at the input's
// offset; the frameworks differ in that bound.
func (c *Call) diagonal(first, second string, shortest int64) (layout.Layout, error) {
	a, b, err := c.axisPair(first, second, c.X.Rank())
	if err != nil {
		return layout.Layout{}, err
	}
	if a == b {
		return layout.Layout{}, reject(badArgument, "a diagonal needs two different dims, and both are dim %d", a)
	}
	startA, startB := dim.Of(0), c.size("offset")
	if !c.atLeast(startB, 0) {
		startA, startB = startB.Neg(), startA
	}
	length := c.atMost(c.X.Axes[a].Size.Sub(startA), c.X.Axes[b].Size.Sub(startB))
	if !c.atLeast(length, shortest) {
		startA, startB, length = dim.Of(0), dim.Of(0), dim.Of(0)
	}
	return c.X.Diagonal(a, b, startA, startB, length), nil
}

func torchUnfold(c *Call) (Result, error) {
	d, err := axis(c.integer("dimension"), c.torchRank())
	if err != nil {
		return Result{}, err
	}
	l, size, step := c.X.Layout, c.size("size"), c.size("step")
	if l.Rank() == 0 {
		l = unsqueezed(l, 0)
	}
	if err := c.checkWindow(size, l.Axes[d].Size); err != nil {
		return Result{}, err
	}
	if !c.atLeast(step, 1) {
		return Result{}, reject(badArgument, "the step must be positive, and it is %v", step)
	}
	if l = l.Windows(d, size, step); c.X.Rank() == 0 {
		l = l.Select(0, dim.Of(0))
	}
	return c.view(l)
}

func (c *Call) checkWindow(window, size dim.Dim) error {
	if !c.atLeast(window, 0) || !c.Env.NeedLessEq(window, size) {
		return reject(outOfRange, "a window of %v does not fit in a dim of size %v", window, size)
	}
	return nil
}

func torchAsStrided(c *Call) (Result, error) {
	shape := c.sizes("size")
	l, err := strided(shape, c.sizes("stride"), c.X.DType.Size(), c.X.DType)
	if err != nil {
		return Result{}, err
	}
	if l.Offset = c.X.Offset; c.Has("storage_offset") {
		l.Offset = c.size("storage_offset").Scale(l.DType.Size())
	}
	if err := c.checkSizes(shape); err != nil {
		return Result{}, err
	}
	if err := c.checkTorchStrides(l); err != nil {
		return Result{}, err
	}
	room := c.X.Storage.Bytes
	if c.X.Borrowed != nil {
		room = c.X.Borrowed.Bytes
	}
	if _, end := l.Extent(c.Env); !c.Env.NeedLessEq(end, room) {
		return Result{}, reject(outOfRange, "the view needs a storage of %v bytes, and this one has %v", end, room)
	}
	return c.view(l)
}
