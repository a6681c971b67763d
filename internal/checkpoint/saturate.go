package checkpoint

import (
	"math"
	"math/bits"
)

// tooLarge is where sum and product, which take no negative numbers, stop instead of overflowing.
const tooLarge = math.MaxInt64

func sum(a, b int64) int64 {
	if a > tooLarge-b {
		return tooLarge
	}
	return a + b
}

func product(factors ...int64) int64 {
	result := uint64(1)
	for _, factor := range factors {
		high, low := bits.Mul64(result, uint64(factor))
		result = min(low, tooLarge)
		if high != 0 {
			result = tooLarge
		}
	}
	return int64(result)
}
