package ops

import (
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
)

// Flatten returns the shape of nested lists and their items in row-major order, or false if they differ in length.
func Flatten(data Value) (shape []dim.Dim, level []Value, ok bool) {
	for level = []Value{data}; len(level) > 0 && IsSequence(level[0]); {
		first, _ := Items(level[0])
		next := []Value{}
		for _, row := range level {
			items, ok := Items(row)
			if !ok || len(items) != len(first) {
				return nil, nil, false
			}
			next = append(next, items...)
		}
		shape, level = append(shape, dim.Of(int64(len(first)))), next
	}
	return shape, level, true
}

// Elements returns a tensor's values in row-major order, or nil unless all are known. An integer or a bool is a
// dim.Dim, and any other number is a Float.
func (c *Call) Elements(t *Tensor) []Value {
	var values []Value
	if c.Scope != nil {
		values = c.Scope.Elements(t)
	}
	switch {
	case dim.Identical(t.Count(), dim.Of(0)):
		return []Value{}
	case values == nil && t.Literal != nil:
		_, values, _ = Flatten(t.Literal)
	}
	values = each.Map(values, func(v Value) Value { return storedAs(t.DType, v) })
	if len(values) == 0 || slices.Contains(values, nil) {
		return nil
	}
	return values
}

// storedAs returns what a number becomes in a dtype, or nil if that is not known.
func storedAs(dtype layout.DType, v Value) Value {
	const exactInEveryFloat = 8
	number, known := AsFloat(v)
	switch {
	case dtype.Integer() && Is[dim.Dim](v):
		return v
	case !known:
		return nil
	case dtype == layout.Bool && number != 0:
		return dim.Of(1)
	case !dtype.Inexact():
		return dim.Of(int64(number))
	case dtype.RealPart() == layout.Float32:
		return Float(float32(number))
	case dtype.RealPart() == layout.Float64 || number == math.Trunc(number) && math.Abs(number) <= exactInEveryFloat:
		return Float(number)
	}
	return nil
}

// DataSize returns a new named size from 0 to most, and adds a note that says what it stands for, such as "the number
// of true elements in the mask".
func (c *Call) DataSize(what string, most dim.Dim) (dim.Dim, error) {
	if dim.Identical(most, dim.Of(0)) {
		return most, nil
	}
	if c.Scope != nil {
		if size, ok := c.Scope.DataSize(most); ok {
			c.notes = append(c.notes, Because(DataDependent, "%v is %s, which depends on the data", size, what))
			return size, nil
		}
	}
	return dim.Dim{}, DependsOnData(what)
}

// A tally is a size that was taken from the values of one view of a storage.
type tally struct {
	of   layout.Layout
	what string
	size dim.Dim
}

// Tally is DataSize for something counted in one tensor. The same count of the same elements has the same name until
// they are written to, so that x[mask] and y[mask] have one size.
func (c *Call) Tally(t *Tensor, what string, most dim.Dim) (dim.Dim, error) {
	l := t.Placed()
	sameAxis := func(a, b layout.Axis) bool { return dim.Identical(a.Size, b.Size) && dim.Identical(a.Stride, b.Stride) }
	for _, known := range t.Storage.tallies {
		if known.what == what && known.of.DType == l.DType && dim.Identical(known.of.Offset, l.Offset) && slices.EqualFunc(known.of.Axes, l.Axes, sameAxis) {
			return known.size, nil
		}
	}
	size, err := c.DataSize(what, most)
	if err == nil {
		t.Storage.tallies = append(t.Storage.tallies, tally{l, what, size})
	}
	return size, err
}

// Overwritten forgets the sizes that were taken from the storage's values. Ops that write in place do it themselves.
func (s *Storage) Overwritten() { s.tallies = nil }

func usesDataSize(env *dim.Env, v Value) bool {
	items, _ := Items(v)
	switch v := v.(type) {
	case dim.Dim:
		return slices.ContainsFunc(v.Names(), env.IsDataSize)
	case Slice:
		items = []Value{v.Start, v.Stop, v.Step}
	}
	return slices.ContainsFunc(items, func(item Value) bool { return usesDataSize(env, item) })
}
