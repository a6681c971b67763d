package values

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/numpy"
	opsrules "github.com/tlayout/tlayout/internal/ops/rules"
)

const setItem = "[]="

// stepScope is an ops.Scope that knows the values that a step finds, and has no named sizes.
type stepScope struct{ *call }

func (stepScope) SizeNamed(string, bool) (dim.Dim, bool) { return dim.Dim{}, false }
func (stepScope) DataSize(dim.Dim) (dim.Dim, bool)       { return dim.Dim{}, false }

func (s stepScope) Elements(t *ops.Tensor) []ops.Value {
	if _, cells := s.elements(t, layout.Int64); cells != nil && allKnown(cells) {
		return each.Map(cells, func(c cell) ops.Value { return dim.Of(c.n) })
	}
	return nil
}

// subscript reads the call's index as its op did. It reports false if a size is named, or an index is unknown.
func (c *call) subscript() (s opsrules.Subscript, ok bool) {
	if list, isList := c.Value("index").(ops.List); isList && !c.isNumPy() && !ops.Every(list, ops.IsNumber) {
		return s, false // PyTorch's versions differ on whether this is a tuple
	}
	for _, t := range tensorsIn([]ops.Arg{{Value: c.X}, {Value: c.Value("index")}}) {
		if _, plain := gridOf(t.Placed()); !plain {
			return s, false
		}
	}
	c.Scope, ok = stepScope{c}, true
	items := opsrules.IndexItems(c.Call)
	s, err := opsrules.ReadSubscript(c.Call, items, numpy.IndexItem, func(bound *ops.Call, s opsrules.Subscript, a opsrules.IndexArray) (opsrules.Subscript, error) {
		c.tr.effort += len(a.Values) * a.Rank()
		if ok = ok && a.Values != nil; a.Rank() == 0 && !a.IsMask() {
			return opsrules.AddInteger(bound, s, a, numpy.IndexItem)
		}
		return opsrules.AddIndex(bound, s, a)
	})
	if last := len(s.Indices) - 1; last >= 0 { // PyTorch applies integers first, and NumPy counts them as arrays
		s.Adjacent = s.Indices[last].Dim-s.Indices[0].Dim == last && (!c.isNumPy() || numpy.AreAdjacent(items))
	}
	s.View = c.X.WithLayout(s.View).Placed()
	return s, ok && err == nil
}

func positionIn(size int, index cell, mayBeNegative bool) (int, bool) {
	position := int(index.n)
	if position < 0 && mayBeNegative {
		position += size
	}
	return position, index.known && position >= 0 && position < size
}

// selected returns the shape of the elements that a subscript picks, and where they are. It reports false if they are
// too many, or an index is out of range.
func (c *call) selected(s opsrules.Subscript) (shape, at []int, ok bool) {
	view, _ := gridOf(s.View)
	if len(s.Indices) == 0 {
		at, ok = addressesOf(s.View)
		return view.shape, at, ok
	}
	subspace, place := s.Subspace()
	rest, _ := gridOf(subspace)
	outer, inner := rest.split(func(d int) bool { return d < place })
	outer.offset = rest.offset
	indexShape := c.broadcast(s.Layouts()...)
	shape = slices.Concat(outer.shape, indexShape, inner.shape)
	if count(shape) == 0 || count(shape) > MaxElements {
		return shape, nil, count(shape) == 0
	}
	at = outer.with(indexShape, make([]int, len(indexShape))).with(inner.shape, inner.strides).addresses()
	for _, index := range s.Indices {
		own, _ := gridOf(index.Layout)
		spread, _ := rowMajor(slices.Concat(own.shape, slices.Repeat([]int{1}, len(inner.shape)))).broadcastTo(shape)
		for i, v := range pick(index.Values, spread.addresses()) {
			position, ok := positionIn(view.shape[index.Dim], numberAs(v, layout.Int64), true)
			if !ok {
				return nil, nil, false
			}
			at[i] += position * view.strides[index.Dim]
		}
	}
	return shape, at, true
}

func getItem(c *call) []cell {
	if c.isBlank(c.X) {
		return nil
	}
	if s, known := c.subscript(); known {
		if shape, at, small := c.selected(s); small && slices.Equal(shape, c.shape) {
			return c.load(c.memoryOf(c.X), at, c.X.DType, c.dtype)
		}
	}
	return nil
}

// assignment is x[index] = value. It reports false if it cannot tell which elements are written.
func (c *call) assignment() (write, bool) {
	s, known := c.subscript()
	if !known {
		return write{}, false
	}
	shape, at, small := c.selected(s)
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
func (c *call) readsValueFirst(s opsrules.Subscript) bool {
	value := c.Tensor("value")
	if !c.isNumPy() || len(s.Indices) > 0 || value == nil || value.DType != c.dtype {
		return false
	}
	if s.View.Rank() != 1 || value.Rank() == 0 {
		return s.View.Rank() > 1
	}
	from, to := value.Axes[value.Rank()-1].Stride.Number(), s.View.Axes[0].Stride.Number()
	return from == to || from*to < 0
}
