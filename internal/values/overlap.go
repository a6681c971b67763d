package values

import (
	"slices"

	"github.com/tlayout/tlayout/internal/layout"
)

// The result of an in-place op depends on the order of its loop if it writes to bytes that it also reads or writes
// for another element.

// overwritesItself reports whether elements of a write overlap, unless they are one element that gets one fixed value.
func (c *call) overwritesItself(w write) bool {
	if w.cells == nil {
		return false
	}
	order := layout.RowMajor(len(w.at))
	slices.SortFunc(order, func(i, j int) int { return w.at[i] - w.at[j] })
	for k := 1; k < len(order); k++ {
		i, j := order[k-1], order[k]
		if gap := w.at[j] - w.at[i]; gap < int(c.dtype.Size()) && (gap != 0 || c.readsTarget || w.cells[i] != w.cells[j]) {
			return true
		}
	}
	return false
}

// overwritesOperand reports whether a write of some shape changes an operand, other than each element its own.
func (c *call) overwritesOperand(w write, shape []int) bool {
	if w.cells == nil {
		return false
	}
	for _, t := range tensorsIn(c.step.Args[1:]) {
		if t.Storage != c.step.Tensor.Storage {
			continue
		}
		g, plain := gridOf(t.Placed())
		if !plain || count(g.shape) > MaxElements {
			return true
		}
		if wide, fits := g.broadcastTo(shape); fits && t.DType == c.dtype && slices.Equal(wide.addresses(), w.at) {
			continue
		}
		written := slices.Sorted(slices.Values(w.at))
		for _, address := range g.addresses() {
			first, _ := slices.BinarySearch(written, address-int(c.dtype.Size())+1)
			if first < len(written) && written[first] < address+int(t.DType.Size()) {
				return true
			}
		}
	}
	return false
}
