package values

import (
	"slices"

	"github.com/tlayout/tlayout/internal/layout"
)

// searchRules has the ops whose result's size depends on the values.
func searchRules() map[string]rule {
	return map[string]rule{
		"nonzero argwhere flatnonzero": nonzero,
		"masked_select":                maskedSelect,
		"unique unique_consecutive":    unique,
	}
}

// truePositions reports false unless the whole mask is known.
func truePositions(mask []cell) (positions []int, ok bool) {
	for i, element := range mask {
		if element.n != 0 {
			positions = append(positions, i)
		}
	}
	return positions, mask != nil && allKnown(mask)
}

// nonzero gives a row of indices for each element that it finds, or else the column that the call picks.
func nonzero(c *call) []cell {
	shape, mask := c.literal(c.operands()[0], layout.Bool)
	positions, ok := truePositions(mask)
	if !ok {
		return nil
	}
	if c.name == "flatnonzero" || len(shape) == 0 {
		shape = []int{len(mask)}
	}
	strides := rowMajor(shape).strides
	var cells []cell
	for _, position := range positions {
		for d := range shape {
			if len(c.shape) == 2 || d == c.output(len(shape)) {
				cells = append(cells, intCell(int64(position/strides[d]%shape[d])))
			}
		}
	}
	return cells
}

func maskedSelect(c *call) []cell {
	shape := c.broadcast(c.X.Layout, c.Tensor("mask").Layout)
	positions, ok := truePositions(c.spread(c.Tensor("mask"), shape, layout.Bool))
	cells := c.spread(c.X, shape, c.dtype)
	if !ok || cells == nil {
		return nil
	}
	return pick(cells, positions)
}

func unique(c *call) []cell {
	_, cells := c.elements(c.X, c.X.DType)
	if cells == nil || !allKnown(cells) || c.Has("dim") || c.Has("axis") || c.Has("sorted") && !c.Bool("sorted") {
		return nil
	}
	order := layout.RowMajor(len(cells))
	if c.name == "unique" {
		slices.SortStableFunc(order, func(i, j int) int { return compare(cells[i], cells[j], c.X.DType) })
	}
	var distinct, firsts, counts []cell
	inverse := make([]cell, len(cells))
	for k, i := range order {
		if k == 0 || compare(cells[order[k-1]], cells[i], c.X.DType) != 0 {
			distinct, firsts, counts = append(distinct, c.unambiguous(cells[i], cells)), append(firsts, intCell(int64(i))), append(counts, intCell(0))
		}
		counts[len(counts)-1].n++
		inverse[i] = intCell(int64(len(distinct) - 1))
	}
	outputs := [][]cell{distinct}
	for i, flag := range []string{"return_index", "return_inverse", "return_counts"} {
		if c.Bool(flag) {
			outputs = append(outputs, [][]cell{firsts, inverse, counts}[i])
		}
	}
	return outputs[c.output(len(outputs))]
}
