package values

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// memoryOf returns a tensor's storage as the step finds it.
func (c *call) memoryOf(t *ops.Tensor) *memory {
	if v := c.tr.versionAt(t, c.index); v != nil {
		return v.memory
	}
	return nil
}

// isBlank reports whether a value is a tensor with elements, none of which can be known.
func (c *call) isBlank(v ops.Value) bool {
	t, ok := v.(*ops.Tensor)
	return ok && c.memoryOf(t) == nil && !dim.Identical(t.Count(), dim.Of(0))
}

func (c *call) load(m *memory, at []int, from, to layout.DType) []cell {
	c.tr.effort += len(at)
	cells := make([]cell, len(at))
	for i, address := range at {
		cells[i] = m.load(address, from).cast(from, to)
	}
	return cells
}

// read returns the elements of a grid in a tensor's storage, converted to a dtype. It is nil if they are too many.
func (c *call) read(t *ops.Tensor, g grid, dtype layout.DType) []cell {
	if count(g.shape) > MaxElements {
		return nil
	}
	c.readsTarget = c.readsTarget || t == c.X
	return c.load(c.memoryOf(t), g.addresses(), t.DType, dtype)
}

// broadcast returns the shape that the layouts of a step's arguments broadcast to. A named size counts as 0.
func (c *call) broadcast(layouts ...layout.Layout) []int {
	joint, _ := c.Broadcast(layouts...)
	return each.Map(joint, func(size dim.Dim) int { return int(size.Number()) })
}

// elements returns a tensor's own shape and elements. They are nil if it has a named size or is too large.
func (c *call) elements(t *ops.Tensor, dtype layout.DType) ([]int, []cell) {
	g, ok := gridOf(t.Placed())
	if !ok {
		return nil, nil
	}
	return g.shape, c.read(t, g, dtype)
}

// spread converts a tensor, a number or nested lists to a dtype, and broadcasts it to a shape. It may return nil.
func (c *call) spread(v ops.Value, shape []int, dtype layout.DType) []cell {
	if t, isTensor := v.(*ops.Tensor); isTensor {
		g, plain := gridOf(t.Placed())
		if g, fits := g.broadcastTo(shape); plain && fits {
			return c.read(t, g, dtype)
		}
		return nil
	}
	own, cells := c.literal(v, dtype)
	g, fits := rowMajor(own).broadcastTo(shape)
	if !fits || cells == nil {
		return nil
	}
	return pick(cells, g.addresses())
}

// literal returns the shape and the elements of a number, a tensor or nested lists of those. It may return nil.
func (c *call) literal(v ops.Value, dtype layout.DType) (shape []int, cells []cell) {
	if t, isTensor := v.(*ops.Tensor); isTensor {
		return c.elements(t, dtype)
	}
	items, isSequence := ops.Items(v)
	if !isSequence {
		return nil, []cell{numberAs(v, dtype)}
	}
	cells = []cell{}
	for i, item := range items {
		own, part := c.literal(item, dtype)
		if part == nil || i > 0 && !slices.Equal(own, shape) || len(cells)+len(part) > MaxElements {
			return nil, nil
		}
		shape, cells = own, append(cells, part...)
	}
	return slices.Insert(slices.Clone(shape), 0, len(items)), cells
}

func pick[T any](items []T, positions []int) []T {
	return each.Map(positions, func(position int) T { return items[position] })
}

func (c *call) filled(v ops.Value) []cell { return c.spread(v, c.shape, c.dtype) }
