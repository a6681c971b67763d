package ops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

func numpyCopyOps() []Op {
	return []Op{
		{Names: "copy", Signature: "x, order: order = C", Forms: Method, Copies: Always, Run: numpyCopy, Counterpart: "clone",
			Help: "Copy, in C order unless told otherwise."},
		{Names: "copy", Signature: "x, order: order = K", Forms: Function, Copies: Always, Run: numpyCopy, Counterpart: "clone",
			Help: "Unlike the method, which a chain means, np.copy keeps the order of the strides."},
		{Names: "ascontiguousarray", Signature: "x, dtype: dtype = None", Forms: Function, Copies: May, Run: asPackedArray("C"),
			Counterpart: "contiguous", Help: "Copy into C order, unless the array already has that flag."},
		{Names: "asfortranarray", Signature: "x, dtype: dtype = None", Forms: Function, Copies: May, Run: asPackedArray("F"),
			Counterpart: "T | contiguous | T", Help: "Copy into Fortran order, unless the array already has that flag."},
		{Names: "tile", Signature: "x, reps: sizes", Forms: Function, Copies: Always, Run: numpyTile,
			Help: "Lay copies side by side, so many along each axis."},
	}
}

// numpyLike returns the layout of a new array with the input's shape, in order C, F, A or K.
func (c *Call) numpyLike(order string, dtype layout.DType) layout.Layout {
	l := c.X.Layout
	nested := nesting(c.isFortran(order), l.Rank())
	if order == "K" && !l.Contiguous(c.Env) {
		if nested = layout.ColumnMajor(l.Rank()); !l.FContiguous(c.Env) {
			nested = l.StrideOrder(c.Env)
		}
	}
	return layout.FreshNumPy(c.Env, l.Shape(), dtype, nested).Continuing(l)
}

func numpyCopy(c *Call) (Result, error) {
	return c.copied(c.numpyLike(c.text("order"), c.X.DType), Because(AskedToCopy, "copy always copies"))
}

// whyNotAsIs returns the reason why the input is not already an array of this dtype and order, or nil if it is.
func (c *Call) whyNotAsIs(dtype layout.DType, order string) *Reason {
	l := c.X.Layout
	switch {
	case dtype != l.DType:
		return Because(dtypeChange, "%s becomes %s, which takes a new storage", l.DType, dtype)
	case order == "K" || order != "F" && l.Contiguous(c.Env) || order != "C" && l.FContiguous(c.Env):
		return nil
	case order == "F":
		return whyNotPacked(c.Env, notContiguous, "it is not F-contiguous: ", l, layout.ColumnMajor(l.Rank()))
	}
	return whyNotPacked(c.Env, notContiguous, "it is not C-contiguous: ", l, layout.RowMajor(l.Rank()))
}

func asPackedArray(order string) func(*Call) (Result, error) {
	return func(c *Call) (Result, error) {
		dtype := c.dtype(c.X.DType)
		why := c.whyNotAsIs(dtype, order)
		switch {
		case why != nil:
			return c.copied(atLeastRank(c.numpyLike(order, dtype), 1), why)
		case c.X.Rank() == 0:
			return c.view(atLeastRank(c.X.Layout, 1))
		}
		return c.same()
	}
}

// atLeastRank adds leading axes of size 1 to a layout that has too few.
func atLeastRank(l layout.Layout, rank int) layout.Layout {
	for l.Rank() < rank {
		l = unsqueezed(l, 0)
	}
	return l
}

func numpyTile(c *Call) (Result, error) {
	counts := withLeadingOnes(c.sizes("reps"), c.X.Rank())
	why := Because(AskedToCopy, "tile always writes out every repetition")
	if !slices.ContainsFunc(counts, func(count dim.Dim) bool { return !c.isOne(count) }) {
		return c.copiedAtRank(c.X.DType, "K", len(counts), why)
	}
	from, shape := tiled(c.X.Layout, counts)
	if c.X.Empty(c.Env) {
		return c.delegate("reshape", c.X, TupleOf(shape))
	}
	if err := c.checkSizes(counts); err != nil {
		return Result{}, err
	}
	result, err := c.moved(from, layout.PackedRowMajor(c.Env, shape, c.X.DType), why)
	result.Unowned = true
	return result, err
}

// copiedAtRank is the copy that np.array makes, with at least rank axes.
func (c *Call) copiedAtRank(dtype layout.DType, order string, rank int, why *Reason) (Result, error) {
	result, err := c.copied(c.withLeadingAxes(c.numpyLike(order, dtype), rank, order), why)
	result.Unowned = rank > c.X.Rank()
	return result, err
}

// withLeadingAxes is np.array's ndmin. A Fortran array's new axes take the item size as their stride.
func (c *Call) withLeadingAxes(l layout.Layout, rank int, order string) layout.Layout {
	stride := l.ItemSize()
	if order != "F" && l.Rank() > 0 && (l.Contiguous(c.Env) || !l.FContiguous(c.Env)) {
		stride = l.Axes[0].Size.Mul(l.Axes[0].Stride)
	}
	for l.Rank() < rank {
		l = l.Insert(0, dim.Of(1), stride)
	}
	return l
}
