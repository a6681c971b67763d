package ops

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// numpySelection applies the basic items and keeps the index arrays. Unlike in PyTorch, an integer counts as an
// index array in deciding where the block goes, and so does a "..." that stands for no dims as a gap.
func (c *Call) numpySelection(items []Value) (selection, error) {
	items, spare, err := c.readIndexArrays(items)
	s, d := selection{view: c.X.Layout}, 0
	var picking []int // the places of the items that count as index arrays
	ellipses := 0
	for i := 0; i < len(items) && err == nil; i++ {
		if is[dim.Dim](items[i]) || is[indexArray](items[i]) {
			picking = append(picking, i)
		}
		switch item := items[i].(type) {
		case Ellipsis:
			if d, ellipses = d+spare, ellipses+1; ellipses > 1 {
				err = reject(badArgument, "an index may hold only one ...")
			}
		case indexArray:
			d, err = c.pick(&s, d, item)
		default:
			s.view, d, err = c.numpyIndexItem(s.view, d, item)
		}
	}
	s.adjacent = len(s.pickers) > 0 && picking[len(picking)-1]-picking[0] == len(picking)-1
	return s, err
}

// numpyBlock returns the block's shape. NumPy checks the indices unless the block is empty.
func (c *Call) numpyBlock(s selection) ([]dim.Dim, error) {
	block, err := c.block(s)
	if err != nil || slices.ContainsFunc(block, c.isZero) {
		return block, err
	}
	return block, c.checkBounds(s)
}

// numpyAdvancedIndex stores the block outermost, with the other axes inside it in the order of their strides.
func numpyAdvancedIndex(c *Call, items []Value) (Result, error) {
	s, err := c.numpySelection(items)
	if err != nil {
		return Result{}, err
	}
	block, err := c.numpyBlock(s)
	if err != nil {
		return Result{}, err
	}
	rest, place := s.rest()
	blockOrder := layout.RowMajor(len(block))
	if c.isOne(rest.Count()) {
		indices := make([]layout.Layout, len(s.pickers))
		for i, p := range s.pickers {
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
	result, err := c.gathered(s, block, layout.FreshNumPy(c.Env, s.shape(block), c.X.DType, order))
	if err == nil {
		result.Tensor.Scalar = len(order) == 0 && !slices.ContainsFunc(items, is[Ellipsis])
		result.Unowned = place > 0 // the block is gathered in front, and then moved to its place
	}
	return result, err
}

func numpyAssign(k *kernel) (Result, error) {
	items, _ := k.indexItems()
	s, err := k.numpySelection(items)
	if err != nil {
		return Result{}, err
	}
	block, err := k.numpyBlock(s)
	if err != nil {
		return Result{}, err
	}
	if t := k.tensor("value"); t != nil && t.Rank() > 0 && len(items) == k.X.Rank() && all(items, is[dim.Dim]) {
		return Result{}, reject(wrongRank, "one element takes a number or a 0-d array, not an array of shape %v", Shape(t.Shape()))
	}
	if t := k.tensor("value"); t != nil && t.Rank() > 1 && k.isWholeMask(items) {
		return Result{}, reject(wrongRank, "a mask over the whole array takes values of at most one dim, not of shape %v", Shape(t.Shape()))
	}
	value, err := k.checkScatter(s, block)
	if err = cmp.Or(err, k.checkFits(value.number, k.X.DType)); err != nil {
		return Result{}, err
	}
	return k.writtenArray()
}

// isWholeMask reports whether an index is one mask with all of the input's dims. For a 0-d array that is a bool.
func (c *Call) isWholeMask(items []Value) bool {
	if len(items) != 1 {
		return false
	}
	mask, err := c.indexArrayOf(items[0])
	return err == nil && mask.isMask() && mask.Rank() == c.X.Rank()
}
