package ops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
)

// axis turns a dim that may count from the end into its index among rank dims.
func axis(d, rank int) (int, error) {
	switch {
	case -rank <= d && d < rank:
		return (d + rank) % rank, nil
	case rank == 0:
		return 0, reject(outOfRange, "there is no dim %d: the tensor has no dims", d)
	}
	return 0, reject(outOfRange, "there is no dim %d: it must be from %d to %d", d, -rank, rank-1)
}

// axes is axis for several dims, which must differ.
func axes(dims []int, rank int) ([]int, error) {
	wrapped := make([]int, len(dims))
	for i, d := range dims {
		var err error
		if wrapped[i], err = axis(d, rank); err != nil {
			return nil, err
		}
		if slices.Contains(wrapped[:i], wrapped[i]) {
			return nil, reject(badArgument, "dim %d is named twice", wrapped[i])
		}
	}
	return wrapped, nil
}

// axisPair is axis for two arguments, which may name the same dim.
func (c *Call) axisPair(first, second string, rank int) (a, b int, err error) {
	if a, err = axis(c.integer(first), rank); err == nil {
		b, err = axis(c.integer(second), rank)
	}
	return a, b, err
}

// torchRank is the rank that PyTorch checks most dims against: a 0-d tensor answers to dims 0 and -1.
func (c *Call) torchRank() int { return max(c.X.Rank(), 1) }

func (c *Call) isZero(size dim.Dim) bool { return c.Env.Eq(size, dim.Of(0)) }

func (c *Call) isOne(size dim.Dim) bool { return c.Env.Eq(size, dim.Of(1)) }

// atLeast reports whether a size reaches a bound, which working code is taken to ensure.
func (c *Call) atLeast(size dim.Dim, bound int64) bool { return c.Env.NeedLessEq(dim.Of(bound), size) }

func (c *Call) isBelow(index, count dim.Dim) bool {
	return c.Env.NeedLessEq(index.Add(dim.Of(1)), count)
}

// atMost returns the smaller of two sizes, taking it to be the first unless that is known to be wrong.
func (c *Call) atMost(size, limit dim.Dim) dim.Dim {
	if c.Env.NeedLessEq(size, limit) {
		return size
	}
	return limit
}

func (c *Call) checkSizes(shape []dim.Dim) error {
	for _, size := range shape {
		if !c.atLeast(size, 0) {
			return reject(badArgument, "a size cannot be negative, and %v is", size)
		}
	}
	return nil
}

func ceilDiv(a, b dim.Dim) dim.Dim { return a.Sub(dim.Of(1)).FloorDiv(b).Add(dim.Of(1)) }

func sumOf(sizes []dim.Dim) dim.Dim {
	sum := dim.Of(0)
	for _, size := range sizes {
		sum = sum.Add(size)
	}
	return sum
}

func withLeadingOnes(sizes []dim.Dim, rank int) []dim.Dim {
	return append(slices.Repeat([]dim.Dim{dim.Of(1)}, max(rank-len(sizes), 0)), sizes...)
}

// broadcast returns the shape that shapes stretch to.
func (c *Call) broadcast(shapes ...[]dim.Dim) ([]dim.Dim, error) {
	var joint []dim.Dim
	for _, shape := range shapes {
		before := joint
		joint = withLeadingOnes(joint, len(shape))
		for d, size := range shape {
			have := &joint[len(joint)-len(shape)+d]
			switch {
			case dim.Identical(*have, size):
			case dim.Identical(*have, dim.Of(1)):
				*have = size
			case c.isOne(size):
			case c.isOne(*have):
				*have = size
			case !c.Env.NeedEq(*have, size):
				return nil, reject(shapeMismatch, "shapes %v and %v do not broadcast: sizes %v and %v meet at dim %d, and neither is 1",
					Shape(before), Shape(shape), *have, size, d-len(shape))
			}
		}
	}
	return joint, nil
}
