package numpy

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func sliceOps() []ops.Op {
	return []ops.Op{
		{Names: "flip", Signature: "x, axis: ints = None", Forms: ops.Function, Copies: ops.Never, Run: flip,
			Help: "Reverse the elements along the axes named, or all, with negative strides."},
		{Names: "flipud", Signature: "x", Forms: ops.Function, Copies: ops.Never, Run: flipAlong(0), Counterpart: "flip 0",
			Help: "Flip the first axis."},
		{Names: "fliplr", Signature: "x", Forms: ops.Function, Copies: ops.Never, Run: flipAlong(1), Counterpart: "flip 1",
			Help: "Flip the second axis."},
		{Names: "rot90", Signature: "x, k: int = 1, axes: ints = (0,1)", Forms: ops.Function, Copies: ops.Never, Run: rot90,
			Counterpart: "flip and transpose", Help: "Turn by k quarter turns in the plane of two axes."},
		{Names: "diagonal", Signature: "x, offset: size = 0, axis1: int = 0, axis2: int = 1", Forms: ops.Method | ops.Function, Copies: ops.Never,
			Run: diagonal, Help: "Replace two axes with their diagonal, as the last axis. The result is read-only."},
		{Names: "sliding_window_view", Signature: "x, window_shape: sizes, axis: ints = None, *, writeable: truth = False" + subOK, Forms: ops.Tricks,
			Copies: ops.Never, Run: slidingWindows, Counterpart: "unfold",
			Help: "Slide a window along axes; the window's axes come last. The result is read-only."},
		{Names: "as_strided", Signature: "x, shape: [sizes] = None, strides: [sizes] = None, *, writeable: truth = True, check_bounds: default = None" + subOK, Forms: ops.Tricks,
			Copies: ops.Never, Run: asStrided, ReadsStorage: true, Help: "Take any shape and strides (in bytes). NumPy checks no bounds."},
	}
}

func sectionOps() []ops.Op {
	const signature = "(x)|ary: tensor, (sections)|(indices)|indices_or_sections: sizes"
	slice := rules.IndexRule(IndexItem)
	return append(rules.FixedSplitOps(signature, ops.Function, slice),
		rules.SplitOp("array_split", signature+", axis: int = 0", ops.Function, slice.Sections,
			"Split into nearly equal sections, or at the listed indices; pick chooses one."),
		rules.SplitOp("split", signature+", axis: int = 0", ops.Function, slice.EqualSections, "As array_split, but the sections must be equal."))
}

// flipAxes applies [::-1] to some axes. That leaves an empty axis as it is.
func flipAxes(c *ops.Call, l layout.Layout, dims ...int) layout.Layout {
	for _, d := range dims {
		if !c.Env.IsZero(l.Axes[d].Size) {
			l = l.Flip(d)
		}
	}
	return l
}

func flip(c *ops.Call) (ops.Result, error) {
	dims, err := c.Axes("axis", c.X.Rank())
	switch {
	case err != nil:
		return ops.Result{}, err
	case c.X.Rank() == 0:
		return asScalar(c, c.X.Layout)
	case !c.Has("axis"):
		dims = layout.RowMajor(c.X.Rank())
	}
	return c.View(flipAxes(c, c.X.Layout, dims...))
}

func flipAlong(d int) ops.Rule {
	return func(c *ops.Call) (ops.Result, error) {
		result, err := c.Delegate("flip", c.X, dim.Of(int64(d)))
		return result, ops.As(ops.ValueError, err)
	}
}

func rot90(c *ops.Call) (ops.Result, error) {
	plane, err := c.Axes("axes", c.X.Rank())
	if err != nil {
		return ops.Result{}, ops.As(ops.ValueError, err)
	}
	if len(plane) != 2 {
		return ops.Result{}, ops.Reject(ops.BadArgument, "rot90 turns in the plane of 2 axes, and %d are named", len(plane))
	}
	l, a, b := c.X.Layout, plane[0], plane[1]
	switch c.Int("k") & 3 {
	case 1:
		l = flipAxes(c, l, b).Swap(a, b)
	case 2:
		l = flipAxes(c, l, a, b)
	case 3:
		l = flipAxes(c, l.Swap(a, b), b)
	}
	return c.View(l)
}

func diagonal(c *ops.Call) (ops.Result, error) {
	result, err := rules.Diagonal(c, "axis1", "axis2", 0)
	if err == nil {
		result.Tensor.ReadOnly = true
	}
	return result, err
}

func slidingWindows(c *ops.Call) (ops.Result, error) {
	windows, dims := c.Sizes("window_shape"), c.Ints("axis")
	if !c.Has("axis") {
		dims = layout.RowMajor(c.X.Rank())
	}
	err := c.CheckSizes(windows)
	for i := 0; i < len(dims) && err == nil; i++ {
		dims[i], err = ops.WrapAxis(dims[i], c.X.Rank())
	}
	if err != nil {
		return ops.Result{}, err
	}
	if len(windows) != len(dims) {
		return ops.Result{}, ops.Reject(ops.WrongRank, "the window has %s, but slides along %d; axis= names those it slides along",
			diag.Count(len(windows), "size"), len(dims))
	}
	l := c.X.Layout
	for i, window := range windows {
		if err := rules.CheckWindow(c, window, l.Axes[dims[i]].Size); err != nil {
			return ops.Result{}, err
		}
		l = l.Windows(dims[i], window, dim.Of(1))
	}
	return readOnlyView(c, l, !c.Bool("writeable"))
}

func asStrided(c *ops.Call) (ops.Result, error) {
	shape, strides := c.X.Shape(), c.X.ByteStrides()
	if c.Has("shape") {
		shape = c.Sizes("shape")
	}
	if err := c.CheckSizes(shape); err != nil {
		return ops.Result{}, err
	}
	if c.Has("strides") {
		strides = c.Sizes("strides")
	} else if c.X.Contiguous(c.Env) {
		strides = layout.PackedRowMajor(c.Env, shape, c.X.DType).ByteStrides() // NumPy ignores a contiguous array's own strides here
	}
	l, err := c.StridedLayout(shape, strides, 1, c.X.Offset, c.X.DType)
	if err != nil {
		return ops.Result{}, err
	}
	result, err := readOnlyView(c, l, !c.Bool("writeable"))
	if first, end := l.Extent(c.Env); !c.AtLeast(first, 0) || !c.Env.NeedLessEq(end, c.X.Storage.Bytes) {
		result.Notes = append(result.Notes, ops.Because(ops.OutsideStorage,
			"the view spans bytes %v to %v of a storage of %v; NumPy does not check, so it reads memory that the array does not own",
			first, end, c.X.Storage.Bytes))
	}
	return result, err
}
