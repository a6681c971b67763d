package ops

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

func numpyPartOps() []Op {
	return []Op{
		{Names: "flip", Signature: "x, axis: ints = None", Forms: Function, Copies: Never, Run: numpyFlip,
			Help: "Reverse the elements along the axes named, or all, with negative strides."},
		{Names: "flipud", Signature: "x", Forms: Function, Copies: Never, Run: flipAlong(0), Counterpart: "flip 0", Help: "Flip the first axis."},
		{Names: "fliplr", Signature: "x", Forms: Function, Copies: Never, Run: flipAlong(1), Counterpart: "flip 1", Help: "Flip the second axis."},
		{Names: "rot90", Signature: "x, k: int = 1, axes: ints = (0,1)", Forms: Function, Copies: Never, Run: numpyRot90,
			Counterpart: "flip and transpose", Help: "Turn by k quarter turns in the plane of two axes."},
		{Names: "diagonal", Signature: "x, offset: size = 0, axis1: int = 0, axis2: int = 1", Forms: Method | Function,
			Copies: Never, Run: numpyDiagonal,
			Help: "Replace two axes with their diagonal, as the last axis. The result is read-only."},
		{Names: "sliding_window_view", Signature: "x, window_shape: sizes, axis: ints = None, *, writeable: truth = False", Forms: Tricks,
			Copies: Never, Run: numpySlidingWindows, Counterpart: "unfold",
			Help: "Slide a window along axes; the window's axes come last. The result is read-only."},
		{Names: "as_strided", Signature: "x, shape: [sizes] = None, strides: [sizes] = None, *, writeable: truth = True", Forms: Tricks,
			Copies: Never, Run: numpyAsStrided, ReadsStorage: true,
			Help: "Take any shape and strides (in bytes). NumPy checks no bounds."},
	}
}

// flipped is the slice [::-1], which leaves an empty axis as it is.
func (c *Call) flipped(l layout.Layout, dims ...int) layout.Layout {
	for _, d := range dims {
		if !c.isZero(l.Axes[d].Size) {
			l = l.Flip(d)
		}
	}
	return l
}

func numpyFlip(c *Call) (Result, error) {
	dims, err := axes(c.integers("axis"), c.X.Rank())
	switch {
	case err != nil:
		return Result{}, err
	case c.X.Rank() == 0:
		return c.asScalar(c.X.Layout)
	case !c.Has("axis"):
		dims = layout.RowMajor(c.X.Rank())
	}
	return c.view(c.flipped(c.X.Layout, dims...))
}

func flipAlong(d int) func(*Call) (Result, error) {
	return func(c *Call) (Result, error) { return c.delegate("flip", c.X, dim.Of(int64(d))) }
}

func numpyRot90(c *Call) (Result, error) {
	plane, err := axes(c.integers("axes"), c.X.Rank())
	if err != nil {
		return Result{}, err
	}
	if len(plane) != 2 {
		return Result{}, reject(badArgument, "rot90 turns in the plane of 2 axes, and %d are named", len(plane))
	}
	l, a, b := c.X.Layout, plane[0], plane[1]
	switch c.integer("k") & 3 {
	case 1:
		l = c.flipped(l, b).Swap(a, b)
	case 2:
		l = c.flipped(l, a, b)
	case 3:
		l = c.flipped(l.Swap(a, b), b)
	}
	return c.view(l)
}

func numpyDiagonal(c *Call) (Result, error) {
	l, err := c.diagonal("axis1", "axis2", 0)
	if err != nil {
		return Result{}, err
	}
	return c.readOnlyView(l, true)
}

func numpySlidingWindows(c *Call) (Result, error) {
	windows, dims := c.sizes("window_shape"), c.integers("axis")
	if !c.Has("axis") {
		dims = layout.RowMajor(c.X.Rank())
	}
	if len(windows) != len(dims) {
		return Result{}, reject(wrongRank, "the window has %s, but slides along %d; axis= names those it slides along",
			diag.Count(len(windows), "size"), len(dims))
	}
	l := c.X.Layout
	for i, window := range windows {
		d, err := axis(dims[i], c.X.Rank())
		if err == nil {
			err = c.checkWindow(window, l.Axes[d].Size)
		}
		if err != nil {
			return Result{}, err
		}
		l = l.Windows(d, window, dim.Of(1))
	}
	return c.readOnlyView(l, !c.flag("writeable"))
}

func numpyAsStrided(c *Call) (Result, error) {
	shape, strides := c.X.Shape(), c.X.ByteStrides()
	if c.Has("shape") {
		shape = c.sizes("shape")
	}
	if err := c.checkSizes(shape); err != nil {
		return Result{}, err
	}
	if c.Has("strides") {
		strides = c.sizes("strides")
	} else if c.X.Contiguous(c.Env) {
		strides = layout.PackedRowMajor(c.Env, shape, c.X.DType).ByteStrides() // a contiguous array passes no strides on
	}
	l, err := strided(shape, strides, 1, c.X.DType)
	if err != nil {
		return Result{}, err
	}
	l.Offset = c.X.Offset
	result, err := c.readOnlyView(l, !c.flag("writeable"))
	if first, end := l.Extent(c.Env); !c.atLeast(first, 0) || !c.Env.NeedLessEq(end, c.X.Storage.Bytes) {
		result.Notes = append(result.Notes, Because(outsideStorage,
			"the view spans bytes %v to %v of a storage of %v; NumPy does not check, so it reads foreign memory", first, end, c.X.Storage.Bytes))
	}
	return result, err
}
