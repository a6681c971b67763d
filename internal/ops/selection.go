package ops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// indexArray is a list or a tensor in a subscript.
type indexArray struct {
	layout.Layout
	values []Value // in row-major order; nil if unknown
}

func (indexArray) TypeName() string { return "index" }
func (indexArray) String() string   { return "<index>" }

func (a indexArray) isMask() bool { return a.DType == layout.Bool }

// picker is an array of indices into one dim.
type picker struct {
	indexArray
	dim int
}

// selection is a subscript with index arrays, after its basic items have been applied.
type selection struct {
	view     layout.Layout
	pickers  []picker // by rising dim of the view
	adjacent bool     // the pickers' dims become the block in place, and do not move to the front
	maskRank int      // that of the last mask, if there is one
	// uncounted is set if a mask's count is unknown. Its pickers then have size 1, which is enough for a write.
	uncounted bool
}

// indexArrayOf reads a list, a bool or a tensor.
func (c *Call) indexArrayOf(item Value) (indexArray, error) {
	t, isTensor := item.(*Tensor)
	if !isTensor {
		if !isSequence(item) && !is[Bool](item) {
			return indexArray{}, reject(badArgument, "%s cannot be an index", diag.Clip(Repr(item)))
		}
		made, err := c.literal(item)
		if err != nil {
			return indexArray{}, err
		}
		if t = made.Tensor; t.Empty(c.Env) {
			t.Layout = layout.PackedRowMajor(c.Env, t.Shape(), layout.Int64)
		}
	}
	if t.DType.Inexact() {
		return indexArray{}, reject(wrongDType, "an index must hold integers or bools, not %s", t.DType)
	}
	if t.Scalar && t.DType.Integer() { // NumPy takes its own scalars for plain integers
		return indexArray{}, dependsOnData("the offset of the view that this index gives")
	}
	a := indexArray{Layout: t.Layout}
	if t.Literal != nil {
		a.values = leavesOf(t.Literal, []Value{})
	}
	return a, nil
}

func leavesOf(v Value, leaves []Value) []Value {
	items, ok := Items(v)
	if !ok {
		return append(leaves, v)
	}
	for _, item := range items {
		leaves = leavesOf(item, leaves)
	}
	return leaves
}

// readIndexArrays replaces the items that are not basic with indexArrays, and returns how many dims "..." stands for.
func (c *Call) readIndexArrays(items []Value) (read []Value, spare int, err error) {
	read = slices.Clone(items)
	var counted []Value // an item for each dim that the subscript names or adds
	for i, item := range items {
		if isBasicIndex(item) {
			counted = append(counted, item)
			continue
		}
		a, err := c.indexArrayOf(item)
		if err != nil {
			return nil, 0, err
		}
		read[i] = a
		if a.isMask() {
			counted = append(counted, slices.Repeat([]Value{a}, a.Rank())...)
		} else {
			counted = append(counted, a)
		}
	}
	spare, _, err = c.spareDims(counted)
	return read, spare, err
}

// pick adds an index array at dim d of the view, and returns the dim for the next item.
func (c *Call) pick(s *selection, d int, a indexArray) (int, error) {
	if !a.isMask() {
		if d >= s.view.Rank() {
			return d, reject(wrongRank, "the index runs past the tensor's last dim")
		}
		s.pickers = append(s.pickers, picker{a, d})
		return d + 1, nil
	}
	if a.Rank() == 0 && d <= s.view.Rank() { // a bool adds a dim of size 1, and masks that
		s.view, a.Layout = unsqueezed(s.view, d), unsqueezed(a.Layout, 0)
	}
	covered := s.view.Shape()[min(d, s.view.Rank()):min(d+a.Rank(), s.view.Rank())]
	fits := func(own, size dim.Dim) bool {
		return c.Op.Framework == NumPy && c.isZero(own) || c.Env.NeedEq(own, size)
	}
	if a.Rank() == 0 || !slices.EqualFunc(a.Shape(), covered, fits) {
		return d, reject(shapeMismatch, "a mask of shape %v meets dims of sizes %v", Shape(a.Shape()), Shape(covered))
	}
	s.maskRank = a.Rank()
	s.uncounted = s.uncounted || a.values == nil && !a.Empty(c.Env)
	for i, indices := range c.trueIndices(a) {
		s.pickers = append(s.pickers, picker{indices, d + i})
	}
	return d + a.Rank(), nil
}

// trueIndices returns, for each dim of a mask, the indices at which it holds.
func (c *Call) trueIndices(mask indexArray) []indexArray {
	arrays := make([]indexArray, mask.Rank())
	for position, v := range mask.values {
		if number, _ := AsFloat(v); number != 0 {
			for d, index := range mask.IndexAt(int64(position)) {
				arrays[d].values = append(arrays[d].values, dim.Of(index))
			}
		}
	}
	count := len(arrays[0].values)
	if mask.values == nil && !mask.Empty(c.Env) {
		count = 1
	}
	for d := range arrays {
		arrays[d].Layout = layout.PackedRowMajor(c.Env, []dim.Dim{dim.Of(int64(count))}, layout.Int64)
	}
	return arrays
}

// block returns the shape that the index arrays broadcast to.
func (c *Call) block(s selection) ([]dim.Dim, error) {
	shapes := make([][]dim.Dim, len(s.pickers))
	for i, p := range s.pickers {
		shapes[i] = p.Shape()
	}
	return c.broadcast(shapes...)
}

// rest returns the view without the dims that are picked from, and the place of the block among those left.
func (s selection) rest() (layout.Layout, int) {
	rest := s.view
	for _, p := range slices.Backward(s.pickers) {
		rest = rest.Select(p.dim, dim.Of(0))
	}
	if s.adjacent {
		return rest, s.pickers[0].dim
	}
	return rest, 0
}

// shape returns that of the selected elements.
func (s selection) shape(block []dim.Dim) []dim.Dim {
	rest, place := s.rest()
	return slices.Insert(rest.Shape(), place, block...)
}

// checkBounds checks the indices that are known. The block must not be empty.
func (c *Call) checkBounds(s selection) error {
	for _, p := range s.pickers {
		if c.isZero(s.view.Axes[p.dim].Size) {
			return reject(outOfRange, "a dim of size 0 has no element to index")
		}
		for _, v := range p.values {
			if _, err := c.selected(s.view, p.dim, indexOf(v)); err != nil {
				return err
			}
		}
	}
	return nil
}

// indexOf reads an element of an integer array, which may have been written as a bool or a float.
func indexOf(v Value) dim.Dim {
	if index, ok := v.(dim.Dim); ok {
		return index
	}
	number, _ := AsFloat(v)
	return dim.Of(int64(number))
}

// gathered is the copy of a selection into a layout.
func (c *Call) gathered(s selection, block []dim.Dim, to layout.Layout) (Result, error) {
	if s.uncounted {
		return Result{}, dependsOnData("the number of elements that a mask selects")
	}
	why := Because(AskedToCopy, "an index with lists, masks or tensors always copies; integers and slices give views")
	return Result{Tensor: c.fresh(to), Effect: Copy, Why: why, Moves: c.gatherMoves(s, block, to)}, nil
}

// gatherMoves returns a move for each element of the block, or nil if the indices are unknown or too many.
func (c *Call) gatherMoves(s selection, block []dim.Dim, to layout.Layout) []Move {
	count, known := dim.Product(block).Int()
	if to.Empty(c.Env) {
		return []Move{}
	}
	if !known || count > maxMoves || slices.ContainsFunc(s.pickers, func(p picker) bool { return p.values == nil }) {
		return nil
	}
	_, place := s.rest()
	moves := make([]Move, count)
	for position := range count {
		m, at := Move{c.X, c.X.viewed(s.view).Placed(), to}, layout.PackedRowMajor(c.Env, block, layout.Int64).IndexAt(position)
		for _, index := range at {
			m.To = m.To.Select(place, dim.Of(index))
		}
		for _, p := range slices.Backward(s.pickers) {
			m.From, _ = c.selected(m.From, p.dim, p.at(at))
		}
		moves[position] = m
	}
	return moves
}

// at returns the value that the array, broadcast to the block, has at an index.
func (a indexArray) at(index []int64) dim.Dim {
	var position int64
	for d, own := range a.Axes {
		size := own.Size.Number()
		position = position*size + index[len(index)-a.Rank()+d]%size
	}
	return indexOf(a.values[position])
}

// assignedValue reads the right side of an assignment. Leading dims of size 1 are dropped, as both frameworks do.
func (k *kernel) assignedValue(targetRank int) (operand, error) {
	v := k.Value("value")
	if isSequence(v) && k.Op.Framework == NumPy {
		made, err := k.literal(v)
		if err != nil {
			return operand{}, err
		}
		v = made.Tensor
	}
	if !isNumber(v) && !is[*Tensor](v) {
		return operand{}, reject(badArgument, "%s cannot be assigned to a tensor's elements", diag.Clip(Repr(v)))
	}
	value := k.operandOf(v, "the value")
	for value.Rank() > targetRank && k.isOne(value.size(0)) {
		value.Layout = value.Select(0, dim.Of(0))
	}
	return value, nil
}

// checkScatter checks that a value broadcasts to the elements that a selection names.
// Along a mask's unknown count, any size may be right.
func (k *kernel) checkScatter(s selection, block []dim.Dim) (operand, error) {
	shape := s.shape(block)
	value, err := k.assignedValue(len(shape))
	if err != nil {
		return value, err
	}
	_, place := s.rest()
	if fromEnd := place + len(block) - 1 - len(shape); s.uncounted && value.Rank() >= -fromEnd {
		shape[len(shape)+fromEnd] = value.size(fromEnd)
	}
	return value, k.checkStretches(value, shape)
}
