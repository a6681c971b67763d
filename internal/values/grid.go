package values

import (
	"slices"

	"github.com/tlayout/tlayout/internal/layout"
)

// grid is a layout in plain numbers. It addresses bytes of a storage, or positions in a list.
type grid struct {
	shape, strides []int
	offset         int
}

// gridOf reports false if the layout has a named size.
func gridOf(l layout.Layout) (grid, bool) {
	offset, ok := l.Offset.Int()
	numbers := make([]int, 2*l.Rank())
	g := grid{numbers[:l.Rank():l.Rank()], numbers[l.Rank():], int(offset)}
	for d, a := range l.Axes {
		size, plainSize := a.Size.Int()
		stride, plainStride := a.Stride.Int()
		g.shape[d], g.strides[d], ok = int(size), int(stride), ok && plainSize && plainStride
	}
	return g, ok
}

// rowMajor returns the grid of positions in a list of all elements.
func rowMajor(shape []int) grid {
	g, stride := grid{shape: shape, strides: make([]int, len(shape))}, 1
	for d, size := range slices.Backward(shape) {
		g.strides[d], stride = stride, stride*size
	}
	return g
}

// count multiplies sizes. It stops just above MaxElements, so it cannot overflow.
func count(shape []int) int {
	n := 1
	for _, size := range shape {
		n = min(n*min(size, MaxElements+1), MaxElements+1)
	}
	return n
}

// addresses lists the elements in row-major order. There must be at most MaxElements.
func (g grid) addresses() []int {
	at := make([]int, count(g.shape))
	if len(at) == 0 {
		return at
	}
	at[0] = g.offset
	block := 1
	for d, size := range slices.Backward(g.shape) {
		for i := block; i < block*size; i++ {
			at[i] = at[i-block] + g.strides[d]
		}
		block *= size
	}
	return at
}

// addressesOf reports false if the layout has a named size or too many elements.
func addressesOf(l layout.Layout) ([]int, bool) {
	g, ok := gridOf(l)
	if !ok || count(g.shape) > MaxElements {
		return nil, false
	}
	return g.addresses(), true
}

// broadcastTo repeats the grid to fill a shape. Extra leading dims of size 1 are dropped, as in an assignment.
func (g grid) broadcastTo(shape []int) (grid, bool) {
	wide := grid{shape, make([]int, len(shape)), g.offset}
	for d, size := range g.shape {
		if to := d + len(shape) - len(g.shape); size != 1 {
			if to < 0 || shape[to] != size {
				return grid{}, false
			}
			wide.strides[to] = g.strides[d]
		}
	}
	return wide, true
}

// with returns the grid with dims added at the end.
func (g grid) with(shape, strides []int) grid {
	return grid{slices.Concat(g.shape, shape), slices.Concat(g.strides, strides), g.offset}
}

// split parts the grid into the chosen dims and the others.
func (g grid) split(isChosen func(d int) bool) (chosen, others grid) {
	others.offset = g.offset
	for d := range g.shape {
		part := &others
		if isChosen(d) {
			part = &chosen
		}
		part.shape, part.strides = append(part.shape, g.shape[d]), append(part.strides, g.strides[d])
	}
	return chosen, others
}
