package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func orderOps() []ops.Op {
	return []ops.Op{
		{Names: "T", Signature: "x", Forms: ops.Attribute, Copies: ops.Never, Run: rules.ReverseDims, Help: "Reverse the order of all dims."},
		{Names: "t", Signature: "x", Forms: methodAndFunction, Copies: ops.Never, Run: matrixTranspose, Counterpart: "T",
			Help: "Transpose a tensor of at most two dims."},
		{Names: "mT", Signature: "x", Forms: ops.Attribute, Copies: ops.Never, Run: batchTranspose, Help: "Swap the last two dims."},
		{Names: "mH", Signature: "x", Forms: ops.Attribute, Copies: ops.Never, Run: conjugating(batchTranspose), Counterpart: "mT",
			Help: "conj of mT."},
		{Names: "adjoint", Signature: "x", Forms: methodAndFunction, Copies: ops.Never, Run: conjugating(batchTranspose), Counterpart: "mT",
			Help: "As mH."},
		{Names: "transpose swapaxes swapdims", Signature: "x, dim0|axis0: int, dim1|axis1: int", Forms: methodAndFunction, Copies: ops.Never,
			Run: transpose, Counterpart: "swapaxes", Help: "Swap two dims."},
		{Names: "permute", Signature: "x, *dims: [ints]", Forms: methodAndFunction, Copies: ops.Never, Run: permute, Counterpart: "transpose",
			Help: "Put the dims in the given order."},
		{Names: "movedim moveaxis", Signature: "x, source: ints, destination: ints", Forms: methodAndFunction, Copies: ops.Never, Run: moveDim,
			InPython: checkMoveDimOverload, Counterpart: "moveaxis", Help: "Move dims to new positions; the others keep their order."},
	}
}

func checkMoveDimOverload(c *ops.Call) *diag.Error {
	if ops.IsSequence(c.Value("source")) != ops.IsSequence(c.Value("destination")) {
		return diag.Errorf(diag.Syntax, "%s takes two integers or two tuples, and not one of each", c.Op.Called())
	}
	return nil
}

func matrixTranspose(c *ops.Call) (ops.Result, error) {
	if c.X.Rank() > 2 {
		return ops.Result{}, ops.Reject(ops.WrongRank, "t takes at most 2 dims, and this tensor has %d; mT swaps the last two", c.X.Rank())
	}
	return rules.ReverseDims(c)
}

func batchTranspose(c *ops.Call) (ops.Result, error) {
	if c.X.Rank() == 0 {
		return c.View(c.X.Layout)
	}
	return rules.SwapLastTwo(c)
}

func transpose(c *ops.Call) (ops.Result, error) { return rules.Swap(c, "dim0", "dim1", wrapRank(c.X)) }

func permute(c *ops.Call) (ops.Result, error) { return rules.Permute(c, c.Ints("dims")) }

func moveDim(c *ops.Call) (ops.Result, error) { return rules.MoveDims(c, wrapRank(c.X)) }

func shapeOps() []ops.Op {
	return []ops.Op{
		{Names: "view", Signature: "x, *(shape)|size: [sizes] = ..., dtype: dtype = ...", Forms: ops.Method, Copies: ops.Never, Run: view,
			Help: "Take a new shape, or read the bytes as another dtype; fails rather than copy."},
		{Names: "reshape", Signature: "x, *shape: [sizes]", Forms: methodAndFunction, Copies: ops.May, Run: reshape,
			Help: "Take a new shape: a view if the strides allow one, else a copy."},
		{Names: "flatten", Signature: "x, start_dim: int = 0, end_dim: int = -1", Forms: methodAndFunction, Copies: ops.May, Run: flatten,
			Help: "Merge a range of dims, as reshape would."},
		{Names: "unflatten", Signature: "x, dim: int, sizes: [sizes]", Forms: methodAndFunction, Copies: ops.Never, Run: rules.AlongDim(unflatten),
			Counterpart: "reshape", Help: "Split one dim into several."},
		{Names: "ravel", Signature: "x", Forms: methodAndFunction, Copies: ops.May, Run: ravel,
			Help: "Make one contiguous dim; copies whatever is not contiguous."},
		{Names: "squeeze", Signature: "x, *dim|axis: ints = ...", Forms: methodAndFunction, Copies: ops.Never, Run: squeeze,
			Help: "Drop dims of size 1: those named, or all."},
		{Names: "unsqueeze", Signature: "x, dim|axis: int", Forms: methodAndFunction, Copies: ops.Never, Run: unsqueeze,
			Counterpart: "expand_dims", Help: "Insert a dim of size 1."},
		{Names: "expand", Signature: "x, *size|(shape): [sizes]", Forms: ops.Method, Copies: ops.Never, Run: expand, Counterpart: "broadcast_to",
			Help: "Expand size-1 dims and add leading ones, with stride 0; -1 keeps a size."},
		{Names: "broadcast_to", Signature: "x, *size|(shape): [sizes]", Forms: methodAndFunction, Copies: ops.Never, Run: expand,
			Help: "As expand."},
		{Names: "meshgrid", Signature: "*(tensors): tensors, *, indexing: str = None, pick: int = 0", Forms: ops.Function, Copies: ops.Never,
			Run: kernel.Run(meshgrid), Outputs: onePerTensor, Help: "Expand each of some vectors to the grid that they span, with stride 0."},
		withShapeOfOther("view", ops.Never, "reshape"),
		withShapeOfOther("reshape", ops.May, "reshape"),
		withShapeOfOther("expand", ops.Never, "broadcast_to"),
	}
}

// withShapeOfOther makes the row of an op such as view_as.
func withShapeOfOther(method string, copies ops.Copies, counterpart string) ops.Op {
	shape := func(c *ops.Call) ops.Value { return ops.TupleOf(c.Tensor("other").Shape()) }
	return ops.Op{Names: method + "_as", Signature: "x, other: tensor", Forms: ops.Method, Copies: copies, Counterpart: counterpart,
		Run:       func(c *ops.Call) (ops.Result, error) { return c.Delegate(method, c.X, shape(c)) },
		StandsFor: func(c *ops.Call) (string, ops.Value) { return method, shape(c) }, Help: method + ", with another tensor's shape."}
}

func view(c *ops.Call) (ops.Result, error) {
	switch {
	case c.Has("dtype") && !c.Has("shape"):
		if c.X.Conjugated {
			return ops.Result{}, c.RejectConjugated("a view with a dtype")
		}
		result, err := rules.ViewAsDType(c, c.DType(c.X.DType), checkViewDType)
		if err == nil {
			result.Tensor.Grad = ops.Untracked // autograd does not follow bytes, even to the same dtype
		}
		return result, err
	case c.Has("dtype") == c.Has("shape"):
		return ops.Result{}, c.Missing("shape or its dtype")
	}
	shape := c.Sizes("shape")
	if err := rules.InferSize(c, shape, c.X.Count()); err != nil {
		return ops.Result{}, err
	}
	return viewToShape(c, shape)
}

func viewToShape(c *ops.Call, shape []dim.Dim) (ops.Result, error) {
	view, conflict := c.X.ViewTorch(c.Env, shape)
	if conflict != nil {
		return ops.Result{}, ops.WhyCannotMerge(ops.CannotMerge, "", c.X.Layout, conflict)
	}
	return c.View(view)
}

func reshape(c *ops.Call) (ops.Result, error) {
	shape := c.Sizes("shape")
	if err := rules.InferSize(c, shape, c.X.Count()); err != nil {
		return ops.Result{}, err
	}
	return reshapeTo(c, shape)
}

func reshapeTo(c *ops.Call, shape []dim.Dim) (ops.Result, error) {
	view, conflict := c.X.ViewTorch(c.Env, shape)
	if conflict != nil {
		return c.Copied(layout.PackedRowMajor(c.Env, shape, c.X.DType), ops.WhyCannotMerge(ops.CannotMerge, "", c.X.Layout, conflict))
	}
	return c.View(view)
}

func flatten(c *ops.Call) (ops.Result, error) {
	first, last, err := c.AxisPair("start_dim", "end_dim", wrapRank(c.X))
	switch {
	case err != nil:
		return ops.Result{}, err
	case first > last:
		return ops.Result{}, ops.Reject(ops.BadArgument, "the range is backwards: it starts at dim %d and ends at dim %d", first, last)
	case c.X.Rank() == 0:
		return reshapeTo(c, []dim.Dim{dim.Of(1)})
	case first == last:
		return c.Same()
	}
	shape := c.X.Shape()
	return reshapeTo(c, slices.Replace(shape, first, last+1, dim.Product(shape[first:last+1])))
}

func unflatten(c *ops.Call, d int) (ops.Result, error) {
	parts := c.Sizes("sizes")
	if len(parts) == 0 {
		return ops.Result{}, ops.Reject(ops.BadArgument, "unflatten needs at least one size")
	}
	if err := rules.InferSize(c, parts, c.X.Axes[d].Size); err != nil {
		return ops.Result{}, err
	}
	return viewToShape(c, slices.Replace(c.X.Shape(), d, d+1, parts...))
}

func ravel(c *ops.Call) (ops.Result, error) {
	flat := []dim.Dim{c.X.Count()}
	if c.X.Contiguous(c.Env) {
		return viewToShape(c, flat)
	}
	why := ops.WhyNotContiguous(c.Env, ops.NotContiguous, "ravel needs a contiguous tensor: ", c.X.Layout, layout.RowMajor(c.X.Rank()))
	result, err := c.Copied(layout.PackedRowMajor(c.Env, flat, c.X.DType), why)
	result.Unowned = true
	return result, err
}

func squeeze(c *ops.Call) (ops.Result, error) {
	named, err := c.Axes("dim", wrapRank(c.X))
	if err != nil {
		return ops.Result{}, err
	}
	return c.View(rules.Squeeze(c, func(d int) bool { return !c.Has("dim") || slices.Contains(named, d) }))
}

func unsqueeze(c *ops.Call) (ops.Result, error) {
	d, err := c.Axis("dim", c.X.Rank()+1)
	if err != nil {
		return ops.Result{}, err
	}
	return c.View(rules.Unsqueeze(c.X.Layout, d))
}

func expand(c *ops.Call) (ops.Result, error) {
	shape, l := c.Sizes("size"), c.X.Layout
	added := len(shape) - l.Rank()
	if added < 0 {
		return ops.Result{}, ops.Reject(ops.WrongRank, "%s cannot drop dims: shape %v has fewer than %v", c.Op.Name(), ops.Shape(shape), ops.Shape(l.Shape()))
	}
	for d, size := range shape[added:] {
		var err error
		if l, err = expandDim(c, l, d, size); err != nil {
			return ops.Result{}, err
		}
	}
	for _, size := range slices.Backward(shape[:added]) {
		if !c.AtLeast(size, 0) {
			return ops.Result{}, ops.Reject(ops.BadArgument, "a new leading dim has no size to keep, so it cannot be %v", size)
		}
		if c.X.Rank() > 0 && c.Env.IsOne(size) {
			l = rules.Unsqueeze(l, 0)
		} else {
			l = l.Insert(0, size, dim.Of(0))
		}
	}
	return c.View(l)
}

func expandDim(c *ops.Call, l layout.Layout, d int, size dim.Dim) (layout.Layout, error) {
	have := l.Axes[d].Size
	switch {
	case dim.Identical(have, size) || c.Env.Eq(size, dim.Of(-1)):
		return l, nil
	case !c.Env.IsOne(have) && !c.Env.NeedEq(have, size):
		return l, ops.Reject(ops.ShapeMismatch, "dim %d has size %v and cannot become %v: only size 1 can be expanded", d, have, size)
	case !c.Env.IsOne(have) || c.Env.IsOne(size):
		return l, nil
	}
	return l.WithAxis(d, size, dim.Of(0)), c.CheckSizes([]dim.Dim{size})
}

func onePerTensor(c *ops.Call) (dim.Dim, bool, error) {
	return dim.Of(int64(len(c.Tensors()))), true, nil
}

func meshgrid(k *kernel.Call) (ops.Result, error) {
	if k.Str("indexing") != "" {
		kernel.Check(checkWord(k, "indexing", "ij xy"))
	}
	vectors, grid := gridOf(k, 0)
	places, line := layout.RowMajor(len(grid)), ops.WithLeadingOnes(nil, len(grid))
	if k.Str("indexing") == "xy" && len(grid) > 1 {
		places[0], places[1], grid[0], grid[1] = 1, 0, grid[1], grid[0]
	}
	pick := kernel.Must(kernel.Pick(k.Call, len(vectors)))
	line[places[pick]] = vectors[pick].Count()
	placed, _ := vectors[pick].ViewTorch(k.Env, line) // adding dims of size 1 is always a view
	return k.Delegate("expand", vectors[pick].Tensor.WithLayout(placed), ops.TupleOf(grid))
}
