package ops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

func numpyShapeOps() []Op {
	return []Op{
		{Names: "reshape", Signature: "x, *shape: sizes, order: order = C, *, copy: truth = None", Forms: Method | Function,
			Copies: May, Run: numpyReshape,
			Help: "Take a new shape: a view if the strides allow one, else a copy; copy=False fails instead."},
		{Names: "ravel", Signature: "x, order: order = C", Forms: Method | Function, Copies: May, Run: numpyRavel,
			Help: "Make one contiguous axis; copies whatever is not contiguous in that order."},
		{Names: "flatten", Signature: "x, order: order = C", Forms: Method, Copies: Always, Run: numpyFlatten,
			Help: "Copy into one axis."},
		{Names: "squeeze", Signature: "x, axis: ints = None", Forms: Method | Function, Copies: Never, Run: numpySqueeze,
			Help: "Drop axes of size 1: those named, or all."},
		{Names: "expand_dims", Signature: "x, axis: ints", Forms: Function, Copies: Never, Run: numpyExpandDims, Counterpart: "unsqueeze",
			Help: "Insert axes of size 1."},
		{Names: "broadcast_to", Signature: "x, shape: sizes", Forms: Function, Copies: Never, Run: numpyBroadcastTo,
			Help: "Stretch size-1 axes and add leading ones, with stride 0. The result is read-only."},
	}
}

// isFortran resolves the orders C, F and A: the last means F for an array that is only F-contiguous.
func (c *Call) isFortran(order string) bool {
	return order == "F" || order == "A" && !c.X.Contiguous(c.Env) && c.X.FContiguous(c.Env)
}

func nesting(fortran bool, rank int) layout.Order {
	if fortran {
		return layout.ColumnMajor(rank)
	}
	return layout.RowMajor(rank)
}

func numpyReshape(c *Call) (Result, error) {
	if c.text("order") == "K" {
		return Result{}, reject(badArgument, "reshape has no order K; ravel and flatten do")
	}
	shape, fortran := c.sizes("shape"), c.isFortran(c.text("order"))
	if !c.flag("copy") && c.X.HasShape(c.Env, shape) {
		return c.view(c.X.Layout) // checked before an open size is filled in, so -1 does not keep the strides
	}
	if err := c.resolveShape(shape, c.X.Count()); err != nil {
		return Result{}, err
	}
	why := Because(AskedToCopy, "copy=True always copies")
	if !c.flag("copy") {
		view, conflict := c.X.ViewNumPy(c.Env, shape, fortran)
		if conflict == nil {
			return c.view(view)
		}
		if why = cannotMerge(CannotMerge, "", c.X.Layout, conflict); c.Has("copy") {
			return Result{}, why
		}
	}
	result, err := c.copied(layout.Packed(c.Env, shape, c.X.DType, nesting(fortran, len(shape))), why)
	result.Unowned = true
	if move := &result.Moves[0]; fortran {
		move.From, move.To = move.From.Reversed(), move.To.Reversed()
	}
	return result, err
}

func numpyRavel(c *Call) (Result, error) {
	order := nesting(c.isFortran(c.text("order")), c.X.Rank())
	if c.text("order") == "K" {
		order = c.X.StrideOrder(c.Env)
	}
	if c.X.Empty(c.Env) || c.X.PackedIn(c.Env, order) {
		return c.view(layout.Strided([]dim.Dim{c.X.Count()}, []dim.Dim{c.X.ItemSize()}, c.X.Offset, c.X.DType))
	}
	return c.flattened(whyNotPacked(c.Env, notContiguous, "ravel copies whatever is not contiguous in its order: ", c.X.Layout, order))
}

func numpyFlatten(c *Call) (Result, error) {
	return c.flattened(Because(AskedToCopy, "NumPy's flatten always copies; ravel and reshape need not"))
}

func (c *Call) flattened(why *Reason) (Result, error) {
	order := nesting(c.isFortran(c.text("order")), c.X.Rank())
	if c.text("order") == "K" {
		order = layout.NumPyOrder(c.Env, c.X.Layout)
	}
	return c.moved(c.X.Permute(order), layout.FreshNumPy(c.Env, []dim.Dim{c.X.Count()}, c.X.DType, layout.RowMajor(1)), why)
}

func numpySqueeze(c *Call) (Result, error) {
	if is[List](c.Value("axis")) {
		return Result{}, errListOfAxes()
	}
	rank := c.X.Rank()
	if rank == 0 && !isSequence(c.Value("axis")) {
		rank = 1 // a 0-d array answers to a lone axis 0 or -1
	}
	named, err := axes(c.integers("axis"), rank)
	if err != nil {
		return Result{}, err
	}
	for _, d := range named {
		if d < c.X.Rank() && !c.isOne(c.X.Axes[d].Size) {
			return Result{}, reject(shapeMismatch, "axis %d has size %v, and only size 1 can be squeezed", d, c.X.Axes[d].Size)
		}
	}
	l := c.squeezed(func(d int) bool { return !c.Has("axis") || slices.Contains(named, d) })
	if l.Rank() == c.X.Rank() {
		return c.same()
	}
	return c.view(l)
}

func numpyExpandDims(c *Call) (Result, error) {
	places := c.integers("axis")
	places, err := axes(places, c.X.Rank()+len(places))
	if err != nil {
		return Result{}, err
	}
	if len(places) == 0 {
		return c.view(c.X.Layout)
	}
	slices.Sort(places)
	shape, history := c.X.Shape(), c.X.Layout
	for _, d := range places {
		shape, history = slices.Insert(shape, d, dim.Of(1)), history.Insert(d, dim.Of(1), dim.Of(0))
	}
	view, _ := c.X.ViewNumPy(c.Env, shape, false) // axes of size 1 need nothing merged
	return c.view(view.Continuing(history))
}

func numpyBroadcastTo(c *Call) (Result, error) {
	shape, l := c.sizes("shape"), c.X.Layout
	if err := c.checkSizes(shape); err != nil {
		return Result{}, err
	}
	added := len(shape) - l.Rank()
	if added < 0 {
		return Result{}, reject(wrongRank, "broadcast_to cannot drop axes: shape %v has fewer than %v", Shape(shape), Shape(l.Shape()))
	}
	for d, size := range shape[added:] {
		if have := l.Axes[d].Size; c.isOne(have) {
			l = l.WithAxis(d, size, dim.Of(0))
		} else if !c.Env.NeedEq(have, size) {
			return Result{}, reject(shapeMismatch, "axis %d has size %v and cannot become %v: only size 1 stretches", d, have, size)
		}
	}
	for _, size := range slices.Backward(shape[:added]) {
		l = l.Insert(0, size, dim.Of(0))
	}
	return c.readOnlyView(l, true)
}

func (c *Call) readOnlyView(l layout.Layout, readOnly bool) (Result, error) {
	result, err := c.view(l)
	result.Tensor.ReadOnly = result.Tensor.ReadOnly || readOnly
	return result, err
}

func errListOfAxes() error {
	return reject(badArgument, "several axes go in a tuple here, not in a list")
}
