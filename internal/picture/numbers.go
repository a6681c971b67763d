package picture

import (
	"slices"

	"github.com/tlayout/tlayout/internal/knapsack"
	"github.com/tlayout/tlayout/internal/layout"
)

// numbers is a layout without named sizes.
type numbers struct {
	shape, strides   []int64
	offset, itemSize int64
}

func numbersOf(l layout.Layout) numbers {
	n := numbers{offset: l.Offset.Number(), itemSize: l.DType.Size()}
	for _, a := range l.Axes {
		n.shape, n.strides = append(n.shape, a.Size.Number()), append(n.strides, a.Stride.Number())
	}
	return n
}

func (n numbers) count() int64 {
	count := int64(1)
	for _, size := range n.shape {
		count *= size
	}
	return count
}

func (n numbers) address(index []int64) int64 {
	address := n.offset
	for d, i := range index {
		address += i * n.strides[d]
	}
	return address
}

func (n numbers) position(index []int64) int64 {
	position := int64(0)
	for d, i := range index {
		position = position*n.shape[d] + i
	}
	return position
}

// unit returns the largest power of two, up to the item size, that divides every address.
func (n numbers) unit() int64 {
	bits := n.itemSize | n.offset
	for d, stride := range n.strides {
		if n.shape[d] > 1 {
			bits |= stride
		}
	}
	return bits & -bits
}

// Reads says which elements of a tensor cover a byte of its storage.
type Reads struct {
	Count int64
	First int64 // the row-major position of the first, if Count is above 0
	// Partial is set if the search gave up, so that there may be more, and earlier ones.
	Partial bool
}

// mostTries bounds the search for the elements at one byte.
const mostTries = 1 << 12

func (n numbers) reads(address int64) Reads {
	if n.count() == 0 {
		return Reads{}
	}
	var terms []knapsack.Term
	place, repeats := int64(1), int64(1)
	for d, size := range slices.Backward(n.shape) {
		if n.strides[d] == 0 || size == 1 {
			repeats *= size
		} else {
			terms = append(terms, knapsack.Term{Size: size, Step: n.strides[d], Weight: place})
		}
		place *= size
	}
	var reads Reads
	starts, tries := knapsack.New(terms), mostTries
	for inside := range n.itemSize {
		starts.Solve(address-inside-n.offset, &tries, func(position int64) bool {
			if reads.Count == 0 || position < reads.First {
				reads.First = position
			}
			reads.Count += repeats
			return true
		})
	}
	reads.Partial = tries < 0
	return reads
}
