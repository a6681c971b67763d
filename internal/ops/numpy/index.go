package numpy

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func getItem(c *ops.Call) (ops.Result, error) {
	items, basic := rules.IndexItems(c)
	if !basic {
		return advancedIndex(c, items)
	}
	spare, ellipses, err := rules.EllipsisDims(c, items)
	if ellipses > 1 {
		return ops.Result{}, ops.Reject(ops.BadArgument, "an index may hold only one ...")
	}
	if err != nil {
		return ops.Result{}, err
	}
	l, err := rules.BasicIndex(c, items, spare, indexItem)
	if err != nil {
		return ops.Result{}, err
	}
	if l.Rank() == 0 && ellipses == 0 {
		return asScalar(c, l)
	}
	return c.View(l)
}

// indexItem applies an integer, a slice or None at dim d, and returns the dim for the next item.
func indexItem(c *ops.Call, l layout.Layout, d int, item ops.Value) (layout.Layout, int, error) {
	switch item := item.(type) {
	case dim.Dim:
		l, err := rules.Select(c, l, d, item)
		return l, d, err
	case ops.Slice:
		start, length, step, err := item.Resolve(c.Env, l.Axes[d].Size)
		if err != nil {
			return l, d, err
		}
		if c.IsZero(length) {
			start, step = dim.Of(0), dim.Of(1)
		}
		return l.Slice(d, start, length, step), d + 1, nil
	}
	return l.Insert(d, dim.Of(1), dim.Of(0)), d + 1, nil
}

// asScalar is an element that NumPy hands out as a scalar.
func asScalar(c *ops.Call, element layout.Layout) (ops.Result, error) {
	result, err := c.CopiedFrom(element, layout.Layout{DType: element.DType},
		ops.Because(ops.ScalarCopy, "NumPy gives a single element as a scalar, which is a copy; an index with ... gives a 0-d view"))
	result.Tensor.Scalar = true
	return result, err
}

// readIndex applies the basic items and keeps the index arrays. Unlike in PyTorch, an integer counts as an
// index array in deciding where the block goes, and so does a "..." that stands for no dims as a gap.
func readIndex(c *ops.Call, items []ops.Value) (rules.AdvancedIndex, error) {
	items, spare, err := rules.ReadIndexArrays(c, items)
	s, d := rules.AdvancedIndex{View: c.X.Layout}, 0
	var picking []int // the places of the items that count as index arrays
	ellipses := 0
	for i := 0; i < len(items) && err == nil; i++ {
		if ops.Is[dim.Dim](items[i]) || ops.Is[rules.IndexArray](items[i]) {
			picking = append(picking, i)
		}
		switch item := items[i].(type) {
		case ops.Ellipsis:
			if d, ellipses = d+spare, ellipses+1; ellipses > 1 {
				err = ops.Reject(ops.BadArgument, "an index may hold only one ...")
			}
		case rules.IndexArray:
			d, err = rules.AddIndex(c, &s, d, item)
		default:
			s.View, d, err = indexItem(c, s.View, d, item)
		}
	}
	s.Adjacent = len(s.Indices) > 0 && picking[len(picking)-1]-picking[0] == len(picking)-1
	return s, err
}

// indexShape returns the block's shape. NumPy checks the indices unless the block is empty.
func indexShape(c *ops.Call, s rules.AdvancedIndex) ([]dim.Dim, error) {
	block, err := rules.BroadcastIndices(c, s)
	if err != nil || slices.ContainsFunc(block, c.IsZero) {
		return block, err
	}
	return block, rules.CheckBounds(c, s)
}

// advancedIndex stores the block outermost, with the other axes inside it in the order of their strides.
func advancedIndex(c *ops.Call, items []ops.Value) (ops.Result, error) {
	s, err := readIndex(c, items)
	if err != nil {
		return ops.Result{}, err
	}
	block, err := indexShape(c, s)
	if err != nil {
		return ops.Result{}, err
	}
	rest, place := s.Subspace()
	blockOrder := layout.RowMajor(len(block))
	if c.IsOne(rest.Count()) {
		indices := make([]layout.Layout, len(s.Indices))
		for i, p := range s.Indices {
			indices[i] = p.Layout
		}
		blockOrder = layout.IteratorOrder(c.Env, block, indices...)
	}
	var order layout.Order
	for _, d := range blockOrder {
		order = append(order, place+d)
	}
	for _, d := range rest.StrideOrder(c.Env) {
		if d >= place {
			d += len(block)
		}
		order = append(order, d)
	}
	result, err := rules.Gather(c, s, block, layout.FreshNumPy(c.Env, s.Shape(block), c.X.DType, order))
	if err == nil {
		result.Tensor.Scalar = len(order) == 0 && !slices.ContainsFunc(items, ops.Is[ops.Ellipsis])
		result.Unowned = place > 0 // the block is gathered in front, and then moved to its place
	}
	return result, err
}

func setItem(k *kernel.Call) (ops.Result, error) {
	items, _ := rules.IndexItems(k.Call)
	s, err := readIndex(k.Call, items)
	if err != nil {
		return ops.Result{}, err
	}
	block, err := indexShape(k.Call, s)
	if err != nil {
		return ops.Result{}, err
	}
	if t := k.Tensor("value"); t != nil && t.Rank() > 0 && len(items) == k.X.Rank() && ops.Every(items, ops.Is[dim.Dim]) {
		return ops.Result{}, ops.Reject(ops.WrongRank, "one element takes a number or a 0-d array, not an array of shape %v", ops.Shape(t.Shape()))
	}
	if t := k.Tensor("value"); t != nil && t.Rank() > 1 && isWholeMask(k.Call, items) {
		return ops.Result{}, ops.Reject(ops.WrongRank, "a mask over the whole array takes values of at most one dim, not of shape %v", ops.Shape(t.Shape()))
	}
	value, err := rules.CheckAssignment(k, s, block)
	if err = cmp.Or(err, rules.CheckOverflow(k.Call, value.Number, k.X.DType)); err != nil {
		return ops.Result{}, err
	}
	return writeArray(k)
}

// isWholeMask reports whether an index is one mask with all of the input's dims. For a 0-d array that is a bool.
func isWholeMask(c *ops.Call, items []ops.Value) bool {
	if len(items) != 1 {
		return false
	}
	mask, err := rules.ToIndexArray(c, items[0])
	return err == nil && mask.IsMask() && mask.Rank() == c.X.Rank()
}
