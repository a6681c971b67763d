package layout

import "slices"

// Unravel returns the index of the element at a row-major position. The sizes must be above 0.
func Unravel(position int64, shape []int64) []int64 {
	index := make([]int64, len(shape))
	for d, size := range slices.Backward(shape) {
		index[d], position = position%size, position/size
	}
	return index
}

// IndexAt is Unravel in the layout's shape, whose sizes must be numbers.
func (l Layout) IndexAt(position int64) []int64 {
	shape := make([]int64, len(l.Axes))
	for d, a := range l.Axes {
		shape[d] = a.Size.Number()
	}
	return Unravel(position, shape)
}
