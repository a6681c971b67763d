package poly

import (
	"math"
	"math/bits"
)

func add64(a, b int64) (int64, bool) {
	sum := a + b
	return sum, (sum > a) == (b > 0)
}

// Mul64 returns a * b, and whether that fits in an int64.
func Mul64(a, b int64) (int64, bool) {
	high, low := bits.Mul64(Abs64(a), Abs64(b))
	limit := uint64(math.MaxInt64)
	if (a < 0) != (b < 0) {
		limit++
	}
	return a * b, high == 0 && low <= limit
}

// Abs64 returns |n|, which always fits in a uint64.
func Abs64(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

// FloorDiv64 is Python's a // b.
func FloorDiv64(a, b int64) int64 {
	quotient := a / b
	if a%b != 0 && (a < 0) != (b < 0) {
		quotient--
	}
	return quotient
}

// Mod64 is Python's a % b, which has the sign of b.
func Mod64(a, b int64) int64 {
	remainder := a % b
	if remainder != 0 && (remainder < 0) != (b < 0) {
		remainder += b
	}
	return remainder
}

// GCD64 returns the greatest common divisor, which is never negative. In place of 2⁶³ it returns 2⁶².
func GCD64(a, b int64) int64 {
	x, y := Abs64(a), Abs64(b)
	for y != 0 {
		x, y = y, x%y
	}
	if x > math.MaxInt64 {
		x /= 2
	}
	return int64(x)
}
