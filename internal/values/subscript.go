package values

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	opsrules "github.com/tlayout/tlayout/internal/ops/rules"
)

const setItem = "[]="

// indexArray is an integer, a list or a tensor in a subscript.
type indexArray struct {
	shape  []int
	cells  []cell
	isMask bool
}

// dims counts the dims of the tensor that the array indexes.
func (a indexArray) dims() int {
	if a.isMask {
		return len(a.shape)
	}
	return 1
}

func holdsBools(v ops.Value) bool {
	if items, _ := ops.Items(v); len(items) > 0 {
		return ops.Every(items, holdsBools)
	}
	t, isTensor := v.(*ops.Tensor)
	return ops.Is[ops.Bool](v) || isTensor && (t.DType == layout.Bool || t.DType == layout.Uint8 && t.Framework == ops.Torch)
}

// offsets returns the distance in bytes to each element that the array selects from the leading dims of a grid.
// It reports false if an index is out of range.
func (a indexArray) offsets(g grid) (shape, offsets []int, ok bool) {
	if a.isMask {
		positions, _ := truePositions(a.cells)
		return []int{len(positions)}, pick(grid{shape: a.shape, strides: g.strides}.addresses(), positions), true
	}
	for _, index := range a.cells {
		position, ok := positionIn(g.shape[0], index, true)
		if !ok {
			return nil, nil, false
		}
		offsets = append(offsets, position*g.strides[0])
	}
	return a.shape, offsets, true
}

func positionIn(size int, index cell, mayBeNegative bool) (int, bool) {
	position := int(index.n)
	if position < 0 && mayBeNegative {
		position += size
	}
	return position, index.known && position >= 0 && position < size
}

// selection is the elements that a subscript picks: a view, each of whose elements is moved by each of some offsets.
type selection struct {
	view       grid
	shape      []int // that the index arrays broadcast to
	offsets    []int
	position   int // among the view's dims, of those of the index arrays
	isAdvanced bool
}

// include broadcasts another index array with those so far.
func (s *selection) include(shape, offsets []int) bool {
	joint := broadcast(s.shape, shape)
	old, oldFits := rowMajor(s.shape).broadcastTo(joint)
	added, addedFits := rowMajor(shape).broadcastTo(joint)
	if !oldFits || !addedFits || count(joint) > MaxElements {
		return false
	}
	sums := old.addresses()
	for i, position := range added.addresses() {
		sums[i] = s.offsets[sums[i]] + offsets[position]
	}
	s.shape, s.offsets = joint, sums
	return true
}

// addresses returns the shape of the selected elements, and where they are. It reports false if they are too many.
func (s *selection) addresses() (shape, at []int, ok bool) {
	outer, inner := s.view.split(func(d int) bool { return d < s.position })
	if shape = slices.Concat(outer.shape, s.shape, inner.shape); count(shape) == 0 || count(shape) > MaxElements {
		return shape, nil, count(shape) == 0
	}
	innermost := inner.addresses()
	for _, first := range outer.addresses() {
		for _, offset := range s.offsets {
			for _, last := range innermost {
				at = append(at, first+offset+last)
			}
		}
	}
	return shape, at, true
}

// indexItems returns the items of the subscript, and the values of those that are integers or arrays.
func (c *call) indexItems() (items []ops.Value, arrays map[int]indexArray, ok bool) {
	items, arrays = opsrules.IndexItems(c.Call), map[int]indexArray{}
	if list, isList := c.Value("index").(ops.List); isList && !c.isNumPy() && !ops.Every(list, ops.IsNumber) {
		return nil, nil, false // PyTorch's versions differ on whether this is a tuple
	}
	for i, item := range items {
		if ops.IsBasicIndex(item) && !ops.Is[dim.Dim](item) {
			continue
		}
		shape, cells := c.literal(item, layout.Int64)
		if cells == nil || !allKnown(cells) {
			return nil, nil, false
		}
		arrays[i] = indexArray{shape, cells, holdsBools(item)}
		if !c.isNumPy() && ops.IsSequence(item) && arrays[i].dims() > 1 && slices.ContainsFunc(items, ops.Is[ops.Ellipsis]) {
			return nil, nil, false // PyTorch miscounts the dims of a mask that is a list
		}
	}
	return items, arrays, true
}

// selection reads the call's subscript. It reports false if an index is unknown or out of range.
func (c *call) selection() (s selection, ok bool) {
	rest, plain := gridOf(c.X.Placed())
	items, arrays, known := c.indexItems()
	if !plain || !known {
		return s, false
	}
	skipped := len(rest.shape) // by "..."
	for i, item := range items {
		if a, isArray := arrays[i]; isArray {
			skipped, s.isAdvanced = skipped-a.dims(), s.isAdvanced || a.isMask || len(a.shape) > 0
		} else if ops.Is[ops.Slice](item) {
			skipped--
		}
	}
	s.view.offset, s.offsets, s.position = rest.offset, []int{0}, -1
	advance := func(dims int) { rest.shape, rest.strides = rest.shape[dims:], rest.strides[dims:] }
	isApart, lastArray := false, 0
	for i, item := range items {
		a, isArray := arrays[i]
		slice, isSlice := item.(ops.Slice)
		switch {
		case skipped < 0:
			return s, false
		case isArray:
			shape, offsets, ok := a.offsets(rest)
			if !ok || !s.include(shape, offsets) {
				return s, false
			}
			advance(a.dims())
			if len(shape) == 0 && !c.isNumPy() { // PyTorch applies integers first, and NumPy counts them as arrays
				continue
			}
			if s.position < 0 {
				s.position = len(s.view.shape)
			} else if len(s.view.shape) > s.position || c.isNumPy() && lastArray != i-1 {
				isApart = true
			}
			lastArray = i
		case isSlice:
			start, length, step, err := slice.Resolve(nil, dim.Of(int64(rest.shape[0])))
			if err != nil {
				return s, false
			}
			s.view = s.view.with([]int{int(length.Number())}, []int{int(step.Number()) * rest.strides[0]})
			s.view.offset += int(start.Number()) * rest.strides[0]
			advance(1)
		case item == nil:
			s.view = s.view.with([]int{1}, []int{0})
		case slices.ContainsFunc(items[i+1:], ops.Is[ops.Ellipsis]):
			return s, false
		default:
			s.view = s.view.with(rest.shape[:skipped], rest.strides[:skipped])
			advance(skipped)
		}
	}
	if s.view = s.view.with(rest.shape, rest.strides); isApart {
		s.position = 0
	}
	return s, true
}

func getItem(c *call) []cell {
	if c.isBlank(c.X) {
		return nil
	}
	s, known := c.selection()
	if !known {
		return nil
	}
	if shape, at, small := s.addresses(); small && slices.Equal(shape, c.shape) {
		return c.load(c.memoryOf(c.X), at, c.X.DType, c.dtype)
	}
	return nil
}

// assignment is x[index] = value. It reports false if it cannot tell which elements are written.
func (c *call) assignment() (write, bool) {
	s, known := c.selection()
	if !known {
		return write{}, false
	}
	shape, at, small := s.addresses()
	if !small {
		return write{}, false
	}
	w := write{at, c.spread(c.Value("value"), shape, c.dtype)}
	if c.overwritesItself(w) || !c.readsValueFirst(s) && c.overwritesOperand(w, shape) {
		w.cells = nil
	}
	return w, true
}

// readsValueFirst reports whether an assignment acts as if its value were copied first. NumPy sees to that for a view,
// except between two vectors whose strides differ only in size.
func (c *call) readsValueFirst(s selection) bool {
	value := c.Tensor("value")
	if !c.isNumPy() || s.isAdvanced || value == nil || value.DType != c.dtype {
		return false
	}
	if len(s.view.shape) != 1 || value.Rank() == 0 {
		return len(s.view.shape) > 1
	}
	from, to := int(value.Axes[value.Rank()-1].Stride.Number()), s.view.strides[0]
	return from == to || from*to < 0
}
