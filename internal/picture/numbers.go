package picture

import (
	"slices"

	"github.com/tlayout/tlayout/internal/knapsack"
)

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
