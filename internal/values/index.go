package values

import (
	"slices"

	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/syntax"
)

// indexRules has the ops that take or give positions.
func indexRules() map[string]rule {
	return map[string]rule{
		syntax.IndexOp:         getItem,
		"index_select gather":  gather,
		"scatter scatter_add":  scatter,
		"index_copy index_add": scatter,
		"one_hot":              oneHot,
		"embedding":            embedding,
	}
}

// indexed returns, for each element of a shape, the row-major position in the input that the index argument sends it to.
// It returns nil if an index is unknown or out of range.
func (c *call) indexed(input, shape []int) []int {
	if len(input) == 0 {
		input, shape = []int{1}, []int{count(shape)}
	} else if len(shape) == 0 {
		shape = []int{1}
	}
	along := (c.Int("dim") + len(input)) % len(input)
	_, indices := c.elements(c.Tensor("index"), layout.Int64)
	if indices == nil || len(shape) != len(input) {
		return nil
	}
	spread := rowMajor(shape)
	if c.name != "gather" && c.name != "scatter" && c.name != "scatter_add" { // one index for each entry of the dim
		clear(spread.strides)
		spread.strides[along] = 1
	}
	others := grid{shape: shape, strides: rowMajor(input).strides}
	stride := others.strides[along]
	others.strides[along] = 0
	positions := others.addresses()
	for i, index := range pick(indices, spread.addresses()) {
		position, ok := positionIn(input[along], index, false)
		if !ok {
			return nil
		}
		positions[i] += position * stride
	}
	return positions
}

func gather(c *call) []cell {
	if c.isBlank(c.X) {
		return nil
	}
	shape, cells := c.elements(c.X, c.dtype)
	if cells == nil {
		return nil
	}
	return pick(cells, c.indexed(shape, c.shape))
}

// scatter also serves the ops that add, and those that take one index for each entry of a dim.
func scatter(c *call) []cell {
	cells := c.filled(c.X)
	index, plain := gridOf(c.Tensor("index").Layout)
	if cells == nil || !plain || count(index.shape) > MaxElements || c.Has("reduce") || c.Has("alpha") && number(c.Value("alpha")) != 1 {
		return nil
	}
	shape := index.shape
	var sources []cell
	switch source := c.Tensor("source"); {
	case count(shape) == 0:
		return cells
	case source == nil:
		sources = c.spread(c.Value("source"), shape, c.dtype)
	case c.name == "index_copy" || c.name == "index_add":
		shape, sources = c.elements(source, c.dtype)
	default: // the source may be larger than the index
		if g, plain := gridOf(source.Placed()); plain && len(g.shape) == len(shape) {
			sources = c.read(source, grid{shape, g.strides, g.offset}, c.dtype)
		}
	}
	if sources == nil {
		return nil
	}
	positions := c.indexed(c.shape, shape)
	if positions == nil {
		return nil
	}
	arrivals := make([][]cell, len(cells))
	for i, position := range positions {
		arrivals[position] = append(arrivals[position], sources[i])
	}
	return c.generate(func(i int) cell {
		switch arrived := arrivals[i]; {
		case arrived == nil:
			return cells[i]
		case c.name == "scatter_add" || c.name == "index_add":
			return c.total(append(arrived, cells[i]))
		case len(slices.Compact(arrived)) > 1:
			return unknown
		default:
			return arrived[0]
		}
	})
}

func oneHot(c *call) []cell {
	_, indices := c.elements(c.X, layout.Int64)
	if indices == nil {
		return nil
	}
	classes := c.shape[len(c.shape)-1]
	return c.generate(func(i int) cell {
		if class, ok := positionIn(classes, indices[i/classes], false); ok {
			return boolCell(class == i%classes)
		}
		return unknown
	})
}

func embedding(c *call) []cell {
	weight := c.Tensor("weight")
	if c.isBlank(weight) || c.Has("max_norm") {
		return nil
	}
	_, indices := c.elements(c.X, layout.Int64)
	shape, rows := c.elements(weight, c.dtype)
	if indices == nil || rows == nil {
		return nil
	}
	return c.generate(func(i int) cell {
		if row, ok := positionIn(shape[0], indices[i/shape[1]], false); ok {
			return rows[row*shape[1]+i%shape[1]]
		}
		return unknown
	})
}
