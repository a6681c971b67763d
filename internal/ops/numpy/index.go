package numpy

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func getItem(c *ops.Call) (ops.Result, error) {
	items := rules.IndexItems(c)
	s, broadcast, err := readIndex(c, items)
	scalarIf0D := !slices.ContainsFunc(items, ops.Is[ops.Ellipsis])
	switch {
	case err != nil:
		return ops.Result{}, err
	case len(s.Indices) > 0:
		return gather(c, s, broadcast, scalarIf0D)
	case s.View.Rank() == 0 && scalarIf0D:
		return asScalar(c, s.View)
	}
	return c.View(s.View)
}

// IndexItem is NumPy's rules.IndexRule.
func IndexItem(c *ops.Call, l layout.Layout, d int, item ops.Value) (layout.Layout, int, error) {
	switch item := item.(type) {
	case dim.Dim:
		l, err := rules.Select(c, l, d, item)
		return l, d, err
	case ops.Slice:
		start, length, step, err := item.Resolve(c.Env, l.Axes[d].Size)
		if err != nil {
			return l, d, err
		}
		if c.Env.IsZero(length) {
			start, step = dim.Of(0), dim.Of(1)
		}
		return l.Slice(d, start, length, step), d + 1, nil
	}
	return l.Insert(d, dim.Of(1), dim.Of(0)), d + 1, nil
}

func addIndex(c *ops.Call, s rules.Subscript, a rules.IndexArray) (rules.Subscript, error) {
	if a.IsScalar() {
		return rules.AddInteger(c, s, a, IndexItem)
	}
	return rules.AddIndex(c, s, a)
}

// asScalar returns one element as a NumPy scalar, which is a copy.
func asScalar(c *ops.Call, element layout.Layout) (ops.Result, error) {
	result, err := c.CopiedFrom(element, layout.Layout{DType: element.DType},
		ops.Because(ops.ScalarCopy, "NumPy gives a single element as a scalar, which is a copy; an index with ... gives a 0-d view"))
	result.Tensor.Scalar = true
	return result, err
}

// AreAdjacent reports whether the index arrays among some items are next to each other. There must be one. Unlike in
// PyTorch, integers count as index arrays, and any "..." separates them.
func AreAdjacent(items []ops.Value) bool {
	isAdvanced := func(item ops.Value) bool { return ops.Is[dim.Dim](item) || !ops.IsBasicIndex(item) }
	rest := items[slices.IndexFunc(items, isAdvanced):]
	gap := slices.IndexFunc(rest, func(item ops.Value) bool { return !isAdvanced(item) })
	return gap < 0 || !slices.ContainsFunc(rest[gap:], isAdvanced)
}

// readIndex applies the basic items, and returns the index arrays and the shape that they broadcast to.
func readIndex(c *ops.Call, items []ops.Value) (rules.Subscript, []dim.Dim, error) {
	s, err := rules.ReadSubscript(c, items, IndexItem, addIndex)
	if err != nil || len(s.Indices) == 0 {
		return s, nil, err
	}
	s.Adjacent = AreAdjacent(items)
	broadcast, err := c.Broadcast(s.Layouts()...)
	if err == nil && !slices.ContainsFunc(broadcast, c.Env.IsZero) { // NumPy checks no bounds if the index arrays are empty
		err = rules.CheckBounds(c, s)
	}
	return s, broadcast, ops.As(ops.IndexError, err)
}

// gather puts the index arrays' axes outermost in memory, and the other axes inside them in stride order.
func gather(c *ops.Call, s rules.Subscript, broadcast []dim.Dim, scalarIf0D bool) (ops.Result, error) {
	rest, position := s.Subspace()
	indexOrder := layout.RowMajor(len(broadcast))
	if c.Env.IsOne(rest.Count()) {
		indexOrder = layout.IteratorOrder(c.Env, broadcast, s.Layouts()...)
	}
	order := each.Map(indexOrder, func(d int) int { return position + d })
	for _, d := range rest.StrideOrder(c.Env) {
		if d >= position {
			d += len(broadcast)
		}
		order = append(order, d)
	}
	to := layout.FreshNumPy(c.Env, s.Shape(broadcast), c.X.DType, order)
	if len(broadcast) == 0 { // 0-d arrays index as integers do, and the view is then copied
		to = emptyLike(c.Env, rest, "K", c.X.DType)
	}
	result := rules.Gather(c, s, broadcast, to)
	result.Tensor.Scalar = len(order) == 0 && scalarIf0D
	result.Unowned = position > 0 && len(broadcast) > 0 // NumPy gathers with the index arrays' axes first, and returns a transposed view
	return result, nil
}

func setItem(k *kernel.Call) (ops.Result, error) {
	kernel.Check(checkWritable(k))
	items := rules.IndexItems(k.Call)
	s, broadcast, err := readIndex(k.Call, items)
	kernel.Check(err)
	if t := k.Tensor("value"); t != nil && t.Rank() > 0 && len(items) == k.X.Rank() && len(s.Indices) == 0 && s.View.Rank() == 0 && !slices.ContainsFunc(items, ops.Is[ops.Ellipsis]) {
		return ops.Result{}, ops.Reject(ops.WrongRank, "one element takes a number or a 0-d array, not an array of shape %v", ops.Shape(t.Shape()))
	}
	isWholeMask := len(items) == 1 && s.MaskRank > 0 && s.MaskRank == s.View.Rank()
	if t := k.Tensor("value"); t != nil && t.Rank() > 1 && isWholeMask {
		return ops.Result{}, ops.Raise(ops.TypeError, ops.WrongRank, "a mask over the whole array takes values of at most one dim, not of shape %v", ops.Shape(t.Shape()))
	}
	value := kernel.Must(rules.CheckAssignment(k, s, broadcast))
	kernel.Check(rules.CheckOverflow(k.Call, value.Number, k.X.DType))
	return writeArray(k)
}
