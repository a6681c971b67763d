package picture

import (
	"slices"

	"github.com/tlayout/tlayout/internal/knapsack"
	"github.com/tlayout/tlayout/internal/layout"
)

// addressOf returns the byte at which an element starts. Like all layouts here, l has no named sizes.
func addressOf(l layout.Layout, index []int64) int64 {
	address := l.Offset.Number()
	for d, a := range l.Axes {
		address += index[d] * a.Stride.Number()
	}
	return address
}

// unitOf returns the largest power of two, up to the item size, that divides every address.
func unitOf(l layout.Layout) int64 {
	bits := l.DType.Size() | l.Offset.Number()
	for _, a := range l.Axes {
		if a.Size.Number() > 1 {
			bits |= a.Stride.Number()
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

func readsOf(l layout.Layout, address int64) Reads {
	if l.Empty(nil) {
		return Reads{}
	}
	var terms []knapsack.Term
	place, repeats := int64(1), int64(1)
	for _, a := range slices.Backward(l.Axes) {
		size, stride := a.Size.Number(), a.Stride.Number()
		if stride == 0 || size == 1 {
			repeats *= size
		} else {
			terms = append(terms, knapsack.Term{Size: size, Step: stride, Weight: place})
		}
		place *= size
	}
	var reads Reads
	starts, tries := knapsack.New(terms), mostTries
	for inside := range l.DType.Size() {
		starts.Solve(address-inside-l.Offset.Number(), &tries, func(position int64) bool {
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
