package numpy

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func orderOps() []ops.Op {
	return []ops.Op{
		{Names: "T", Signature: "x", Forms: ops.Attribute, Copies: ops.Never, Run: rules.ReverseDims, Help: "Reverse the order of all axes."},
		{Names: "mT", Signature: "x", Forms: ops.Attribute, Copies: ops.Never, Run: rules.SwapLastTwo, Help: "Swap the last two axes."},
		{Names: "matrix_transpose", Signature: "x", Forms: ops.Function, Copies: ops.Never, Run: rules.SwapLastTwo, Counterpart: "mT", Help: "As mT."},
		{Names: "transpose", Signature: "x, *axes: ints = None", Forms: ops.Method | ops.Function, Copies: ops.Never, Run: transpose,
			Counterpart: "permute", Help: "Put the axes in the given order, or reverse them."},
		{Names: "permute_dims", Signature: "x, axes: ints = None", Forms: ops.Function, Copies: ops.Never, Run: transpose, Counterpart: "permute",
			Help: "As transpose."},
		{Names: "swapaxes", Signature: "x, axis1: int, axis2: int", Forms: ops.Method | ops.Function, Copies: ops.Never, Run: swapAxes,
			Help: "Swap two axes."},
		{Names: "moveaxis", Signature: "x, source: ints, destination: ints", Forms: ops.Function, Copies: ops.Never, Run: moveAxes,
			Help: "Move axes to new positions; the others keep their order."},
		{Names: "rollaxis", Signature: "x, axis: int, start: int = 0", Forms: ops.Function, Copies: ops.Never, Run: rollAxis, Counterpart: "movedim",
			Help: "Move an axis to just before the one now at start."},
	}
}

func transpose(c *ops.Call) (ops.Result, error) {
	if !c.Has("axes") {
		return rules.ReverseDims(c)
	}
	return rules.Permute(c, c.Ints("axes"))
}

func swapAxes(c *ops.Call) (ops.Result, error) { return rules.Swap(c, "axis1", "axis2", c.X.Rank()) }

func moveAxes(c *ops.Call) (ops.Result, error) {
	result, err := rules.MoveDims(c, c.X.Rank())
	if err == nil && c.X.Scalar { // np.moveaxis calls the scalar's transpose, which returns a scalar
		return c.Delegate("transpose", c.X)
	}
	return result, err
}

func rollAxis(c *ops.Call) (ops.Result, error) {
	rank, place := c.X.Rank(), c.Int("start")
	d, err := c.Axis("axis", rank)
	if err == nil && place != rank {
		place, err = ops.WrapAxis(place, rank)
	}
	if err != nil {
		return ops.Result{}, err
	}
	if d < place {
		place--
	}
	return c.Delegate("moveaxis", c.X, dim.Of(int64(d)), dim.Of(int64(place)))
}

func shapeOps() []ops.Op {
	return []ops.Op{
		{Names: "reshape", Signature: "x, *shape: sizes, order: order = C, *, copy: truth = None", Forms: ops.Method | ops.Function, Copies: ops.May,
			Run: reshape, Help: "Take a new shape: a view if the strides allow one, else a copy; copy=False fails instead."},
		{Names: "ravel", Signature: "x, order: order = C", Forms: ops.Method | ops.Function, Copies: ops.May, Run: ravel,
			Help: "Make one contiguous axis; copies whatever is not contiguous in that order."},
		{Names: "flatten", Signature: "x, order: order = C", Forms: ops.Method, Copies: ops.Always, Run: flatten, Help: "Copy into one axis."},
		{Names: "squeeze", Signature: "x, axis: ints = None", Forms: ops.Method | ops.Function, Copies: ops.Never, Run: squeeze,
			Help: "Drop axes of size 1: those named, or all."},
		{Names: "expand_dims", Signature: "x, axis: ints", Forms: ops.Function, Copies: ops.Never, Run: expandDims, Counterpart: "unsqueeze",
			Help: "Insert axes of size 1."},
		{Names: "broadcast_to", Signature: "x, shape: sizes, *" + subOK, Forms: ops.Function, Copies: ops.Never, Run: broadcastTo,
			Help: "Expand size-1 axes and add leading ones, with stride 0. The result is read-only."},
	}
}

func reshape(c *ops.Call) (ops.Result, error) {
	if c.Str("order") == "K" {
		return ops.Result{}, ops.Reject(ops.BadArgument, "reshape has no order K; ravel and flatten do")
	}
	shape, fortran := c.Sizes("shape"), isFortran(c.Env, c.X.Layout, c.Str("order"))
	if !c.Bool("copy") && c.X.HasShape(c.Env, shape) {
		return c.View(c.X.Layout) // checked before -1 is inferred, so a shape with -1 does not keep the strides
	}
	if err := rules.InferSize(c, shape, c.X.Count()); err != nil {
		return ops.Result{}, err
	}
	why := ops.Because(ops.AskedToCopy, "copy=True always copies")
	if !c.Bool("copy") {
		view, conflict := c.X.ViewNumPy(c.Env, shape, fortran)
		if conflict == nil {
			return c.View(view)
		}
		if why = ops.WhyCannotMerge(ops.CannotMerge, "", c.X.Layout, conflict); c.Has("copy") {
			return ops.Result{}, why
		}
	}
	result, err := c.Copied(layout.Packed(c.Env, shape, c.X.DType, rules.MemoryOrder(fortran, len(shape))), why)
	result.Unowned = true
	if move := &result.Moves[0]; fortran {
		move.From, move.To = move.From.Reversed(), move.To.Reversed()
	}
	return result, err
}

func ravel(c *ops.Call) (ops.Result, error) {
	order := rules.MemoryOrder(isFortran(c.Env, c.X.Layout, c.Str("order")), c.X.Rank())
	if c.Str("order") == "K" {
		order = c.X.StrideOrder(c.Env)
	}
	if c.X.Empty(c.Env) || c.X.PackedIn(c.Env, order) {
		return c.View(layout.Strided([]dim.Dim{c.X.Count()}, []dim.Dim{c.X.ItemSize()}, c.X.Offset, c.X.DType))
	}
	return copyFlat(c, ops.WhyNotContiguous(c.Env, ops.NotContiguous, "ravel needs an array that is contiguous in the order asked for: ", c.X.Layout, order))
}

func flatten(c *ops.Call) (ops.Result, error) {
	return copyFlat(c, ops.Because(ops.AskedToCopy, "NumPy's flatten always copies; ravel and reshape need not"))
}

func copyFlat(c *ops.Call, why *ops.Reason) (ops.Result, error) {
	order := rules.MemoryOrder(isFortran(c.Env, c.X.Layout, c.Str("order")), c.X.Rank())
	if c.Str("order") == "K" {
		order = layout.IteratorOrder(c.Env, c.X.Shape(), c.X.Layout)
	}
	return c.CopiedFrom(c.X.Permute(order), layout.FreshNumPy(c.Env, []dim.Dim{c.X.Count()}, c.X.DType, layout.RowMajor(1)), why)
}

func squeeze(c *ops.Call) (ops.Result, error) {
	named, err := namedAxes(c, true)
	if err != nil {
		return ops.Result{}, err
	}
	for _, d := range named {
		if c.Has("axis") && !c.Env.IsOne(c.X.Axes[d].Size) {
			return ops.Result{}, ops.Reject(ops.ShapeMismatch, "axis %d has size %v, and only size 1 can be squeezed", d, c.X.Axes[d].Size)
		}
	}
	l := rules.Squeeze(c, func(d int) bool { return slices.Contains(named, d) })
	if l.Rank() == c.X.Rank() {
		return c.Same()
	}
	return c.View(l)
}

func expandDims(c *ops.Call) (ops.Result, error) {
	places := c.Ints("axis")
	places, err := ops.WrapAxes(places, c.X.Rank()+len(places))
	if err != nil {
		return ops.Result{}, err
	}
	if len(places) == 0 {
		return c.View(c.X.Layout)
	}
	slices.Sort(places)
	shape, history := c.X.Shape(), c.X.Layout
	for _, d := range places {
		shape, history = slices.Insert(shape, d, dim.Of(1)), history.Insert(d, dim.Of(1), dim.Of(0))
	}
	view, _ := c.X.ViewNumPy(c.Env, shape, false) // adding axes of size 1 is always a view
	return c.View(view.WithEdgesOf(history))
}

func broadcastTo(c *ops.Call) (ops.Result, error) {
	shape, l := c.Sizes("shape"), c.X.Layout
	if err := c.CheckSizes(shape); err != nil {
		return ops.Result{}, err
	}
	added := len(shape) - l.Rank()
	if added < 0 {
		return ops.Result{}, ops.Reject(ops.WrongRank, "broadcast_to cannot drop axes: shape %v has fewer than %v", ops.Shape(shape), ops.Shape(l.Shape()))
	}
	for d, size := range shape[added:] {
		if have := l.Axes[d].Size; c.Env.IsOne(have) {
			l = l.WithAxis(d, size, dim.Of(0))
		} else if !c.Env.NeedEq(have, size) {
			return ops.Result{}, ops.Reject(ops.ShapeMismatch, "axis %d has size %v and cannot become %v: only size 1 can be expanded", d, have, size)
		}
	}
	for _, size := range slices.Backward(shape[:added]) {
		l = l.Insert(0, size, dim.Of(0))
	}
	return readOnlyView(c, l, true)
}

func readOnlyView(c *ops.Call, l layout.Layout, readOnly bool) (ops.Result, error) {
	result, err := c.View(l)
	result.Tensor.ReadOnly = result.Tensor.ReadOnly || readOnly
	return result, err
}
