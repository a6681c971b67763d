package ops

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

func torchShapeOps() []Op {
	return []Op{
		{Names: "view", Signature: "x, *(shape)|size: [sizes] = ..., dtype: dtype = ...", Forms: Method, Copies: Never, Run: torchView,
			Help: "Take a new shape, or read the bytes as another dtype; fails rather than copy."},
		{Names: "reshape", Signature: "x, *shape: [sizes]", Forms: Method | Function, Copies: May, Run: torchReshape,
			Help: "Take a new shape: a view if the strides allow one, else a copy."},
		{Names: "flatten", Signature: "x, start_dim: int = 0, end_dim: int = -1", Forms: Method | Function, Copies: May, Run: torchFlatten,
			Help: "Merge a range of dims, as reshape would."},
		{Names: "unflatten", Signature: "x, dim: int, sizes: [sizes]", Forms: Method | Function, Copies: Never, Run: torchUnflatten,
			Counterpart: "reshape", Help: "Split one dim into several."},
		{Names: "ravel", Signature: "x", Forms: Method | Function, Copies: May, Run: torchRavel,
			Help: "Make one contiguous dim; copies whatever is not contiguous."},
		{Names: "squeeze", Signature: "x, *dim|axis: ints = ...", Forms: Method | Function, Copies: Never, Run: torchSqueeze,
			Help: "Drop dims of size 1: those named, or all."},
		{Names: "unsqueeze", Signature: "x, dim|axis: int", Forms: Method | Function, Copies: Never, Run: torchUnsqueeze,
			Counterpart: "expand_dims", Help: "Insert a dim of size 1."},
		{Names: "expand", Signature: "x, *size|(shape): [sizes]", Forms: Method, Copies: Never, Run: torchExpand,
			Counterpart: "broadcast_to", Help: "Stretch size-1 dims and add leading ones, with stride 0; -1 keeps a size."},
		{Names: "broadcast_to", Signature: "x, *size|(shape): [sizes]", Forms: Method | Function, Copies: Never, Run: torchExpand, Help: "As expand."},
		{Names: "meshgrid", Signature: "*(tensors): tensors, *, indexing: str = None, pick: int = 0", Forms: Function, Copies: Never,
			Run: running(torchMeshGrid), Outputs: onePerTensor, Help: "Expand each of some vectors to the grid that they span, with stride 0."},
		withShapeOfOther("view", Never, "reshape"),
		withShapeOfOther("reshape", May, "reshape"),
		withShapeOfOther("expand", Never, "broadcast_to"),
	}
}

// withShapeOfOther makes the row of an op such as view_as.
func withShapeOfOther(method string, copies Copies, counterpart string) Op {
	shape := func(c *Call) Value { return TupleOf(c.tensor("other").Shape()) }
	return Op{Names: method + "_as", Signature: "x, other: tensor", Forms: Method, Copies: copies, Counterpart: counterpart,
		Run:       func(c *Call) (Result, error) { return c.delegate(method, c.X, shape(c)) },
		StandsFor: func(c *Call) (string, Value) { return method, shape(c) },
		Help:      method + ", with another tensor's shape."}
}

// resolveShape checks that a shape holds count elements, and fills in, in place, the one size left open.
// PyTorch leaves a size open with -1, and NumPy with any negative number.
func (c *Call) resolveShape(shape []dim.Dim, count dim.Dim) error {
	open, known := -1, dim.Of(1)
	for i, size := range shape {
		switch {
		case c.atLeast(size, 0):
			known = known.Mul(size)
		case c.Op.Framework == Torch && !c.Env.Eq(size, dim.Of(-1)):
			return reject(badArgument, "%v is no size; only -1 may stand for the rest", size)
		case open >= 0:
			return reject(badArgument, "only one size can be left open, and shape %v leaves more", Shape(shape))
		default:
			open = i
		}
	}
	switch {
	case open < 0 && c.Env.NeedEq(known, count):
		return nil
	case open < 0:
		return reject(shapeMismatch, "shape %v holds %v elements, not %v", Shape(shape), known, count)
	case c.isZero(known):
		return reject(shapeMismatch, "the open size of %v cannot be worked out, because the others multiply to 0", Shape(shape))
	case !c.Env.NeedDivisible(count, known):
		return reject(shapeMismatch, "shape %v cannot hold %v elements: that is no multiple of %v", Shape(shape), count, known)
	}
	shape[open] = count.FloorDiv(known)
	return nil
}

func torchView(c *Call) (Result, error) {
	switch {
	case c.Has("dtype") && !c.Has("shape"):
		result, err := torchViewDType(c)
		if err == nil {
			result.Tensor.Grad = Untracked // autograd does not follow bytes, even to the same dtype
		}
		return result, err
	case c.Has("dtype") == c.Has("shape"):
		return Result{}, c.missing("shape or its dtype")
	}
	shape := c.sizes("shape")
	if err := c.resolveShape(shape, c.X.Count()); err != nil {
		return Result{}, err
	}
	return c.viewAs(shape)
}

func (c *Call) viewAs(shape []dim.Dim) (Result, error) {
	view, conflict := c.X.ViewTorch(c.Env, shape)
	if conflict != nil {
		return Result{}, cannotMerge(CannotMerge, "", c.X.Layout, conflict)
	}
	return c.view(view)
}

func torchReshape(c *Call) (Result, error) {
	shape := c.sizes("shape")
	if err := c.resolveShape(shape, c.X.Count()); err != nil {
		return Result{}, err
	}
	return c.reshapeAs(shape)
}

func (c *Call) reshapeAs(shape []dim.Dim) (Result, error) {
	view, conflict := c.X.ViewTorch(c.Env, shape)
	if conflict != nil {
		return c.copied(layout.PackedRowMajor(c.Env, shape, c.X.DType), cannotMerge(CannotMerge, "", c.X.Layout, conflict))
	}
	return c.view(view)
}

func torchFlatten(c *Call) (Result, error) {
	first, last, err := c.axisPair("start_dim", "end_dim", c.torchRank())
	switch {
	case err != nil:
		return Result{}, err
	case first > last:
		return Result{}, reject(badArgument, "the range is backwards: it starts at dim %d and ends at dim %d", first, last)
	case c.X.Rank() == 0:
		return c.reshapeAs([]dim.Dim{dim.Of(1)})
	case first == last:
		return c.same()
	}
	shape := c.X.Shape()
	return c.reshapeAs(slices.Replace(shape, first, last+1, dim.Product(shape[first:last+1])))
}

func torchUnflatten(c *Call) (Result, error) {
	d, err := axis(c.integer("dim"), c.X.Rank())
	if err != nil {
		return Result{}, err
	}
	parts := c.sizes("sizes")
	if len(parts) == 0 {
		return Result{}, reject(badArgument, "unflatten needs at least one size")
	}
	if err := c.resolveShape(parts, c.X.Axes[d].Size); err != nil {
		return Result{}, err
	}
	return c.viewAs(slices.Replace(c.X.Shape(), d, d+1, parts...))
}

func torchRavel(c *Call) (Result, error) {
	flat := []dim.Dim{c.X.Count()}
	if c.X.Contiguous(c.Env) {
		return c.viewAs(flat)
	}
	why := whyNotPacked(c.Env, notContiguous, "ravel copies whatever is not contiguous: ", c.X.Layout, layout.RowMajor(c.X.Rank()))
	return c.copied(layout.PackedRowMajor(c.Env, flat, c.X.DType), why)
}

func torchSqueeze(c *Call) (Result, error) {
	named, err := axes(c.integers("dim"), c.torchRank())
	if err != nil {
		return Result{}, err
	}
	return c.view(c.squeezed(func(d int) bool { return !c.Has("dim") || slices.Contains(named, d) }))
}

// squeezed drops those of the chosen dims that have size 1.
func (c *Call) squeezed(chosen func(d int) bool) layout.Layout {
	l := c.X.Layout
	for d := l.Rank() - 1; d >= 0; d-- {
		if chosen(d) && c.isOne(l.Axes[d].Size) {
			l = l.Select(d, dim.Of(0))
		}
	}
	return l
}

func torchUnsqueeze(c *Call) (Result, error) {
	d, err := axis(c.integer("dim"), c.X.Rank()+1)
	if err != nil {
		return Result{}, err
	}
	return c.view(unsqueezed(c.X.Layout, d))
}

// unsqueezed inserts a size-1 dim with PyTorch's stride for it: one that spans the dim it displaces.
func unsqueezed(l layout.Layout, d int) layout.Layout {
	stride := l.ItemSize()
	if d < l.Rank() {
		stride = l.Axes[d].Size.Mul(l.Axes[d].Stride)
	}
	return l.Insert(d, dim.Of(1), stride)
}

func torchExpand(c *Call) (Result, error) {
	shape, l := c.sizes("size"), c.X.Layout
	added := len(shape) - l.Rank()
	if added < 0 {
		return Result{}, reject(wrongRank, "%s cannot drop dims: shape %v has fewer than %v", c.Op.Name(), Shape(shape), Shape(l.Shape()))
	}
	for d, size := range shape[added:] {
		var err error
		if l, err = c.stretched(l, d, size); err != nil {
			return Result{}, err
		}
	}
	for _, size := range slices.Backward(shape[:added]) {
		if !c.atLeast(size, 0) {
			return Result{}, reject(badArgument, "a new leading dim has no size to keep, so it cannot be %v", size)
		}
		if c.X.Rank() > 0 && c.isOne(size) {
			l = unsqueezed(l, 0)
		} else {
			l = l.Insert(0, size, dim.Of(0))
		}
	}
	return c.view(l)
}

func (c *Call) stretched(l layout.Layout, d int, size dim.Dim) (layout.Layout, error) {
	have := l.Axes[d].Size
	switch {
	case dim.Identical(have, size) || c.Env.Eq(size, dim.Of(-1)):
		return l, nil
	case !c.isOne(have) && !c.Env.NeedEq(have, size):
		return l, reject(shapeMismatch, "dim %d has size %v and cannot become %v: only size 1 stretches", d, have, size)
	case !c.isOne(have) || c.isOne(size):
		return l, nil
	}
	return l.WithAxis(d, size, dim.Of(0)), c.checkSizes([]dim.Dim{size})
}

func onePerTensor(c *Call) (dim.Dim, bool, error) {
	return dim.Of(int64(len(tensorsIn(c.values)))), true, nil
}

func torchMeshGrid(k *kernel) (Result, error) {
	vectors := tensorsIn(k.values)
	pick, err := axis(k.integer("pick"), len(vectors))
	if err != nil {
		return Result{}, reject(outOfRange, "there is no grid %d: meshgrid gives %s", k.integer("pick"), diag.Count(len(vectors), "grid"))
	}
	places := layout.RowMajor(len(vectors))
	if indexing := cmp.Or(k.text("indexing"), "ij"); indexing == "xy" && len(places) > 1 {
		places[0], places[1] = 1, 0
	} else if !hasWord("ij xy", indexing) {
		return Result{}, reject(badArgument, "indexing is \"ij\" or \"xy\", not %q", diag.Clip(indexing))
	}
	grid, line := make([]dim.Dim, len(vectors)), withLeadingOnes(nil, len(vectors))
	for i, t := range vectors {
		vector := k.operandOf(t, "the "+ordinal(i)+" tensor")
		if err := cmp.Or(checkRank(vector, 0, 1), checkSameDType(k.operandOf(vectors[0], "the first tensor"), vector)); err != nil {
			return Result{}, err
		}
		grid[places[i]] = t.Count()
	}
	line[places[pick]] = vectors[pick].Count()
	placed, _ := vectors[pick].ViewTorch(k.Env, line) // dims of size 1 need nothing merged
	return k.delegate("expand", vectors[pick].viewed(placed), TupleOf(grid))
}
