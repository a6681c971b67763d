package ops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// WrapAxis turns a dim that may be negative into its index among rank dims, and rejects one that is out of range.
func WrapAxis(d, rank int) (int, error) {
	switch {
	case 0 <= d && d < rank:
		return d, nil
	case -rank <= d && d < 0:
		return d + rank, nil
	case rank == 0:
		return 0, Raise(AxisError, OutOfRange, "there is no dim %d: the tensor has no dims", d)
	}
	return 0, Raise(AxisError, OutOfRange, "there is no dim %d: it must be from %d to %d", d, -rank, rank-1)
}

// WrapAxes is WrapAxis for several dims, which must differ.
func WrapAxes(dims []int, rank int) ([]int, error) {
	wrapped := make([]int, len(dims))
	for i, d := range dims {
		var err error
		if wrapped[i], err = WrapAxis(d, rank); err != nil {
			return nil, err
		}
		if slices.Contains(wrapped[:i], wrapped[i]) {
			return nil, Reject(BadArgument, "dim %d is named twice", wrapped[i])
		}
	}
	return wrapped, nil
}

// Axis is WrapAxis for an argument.
func (c *Call) Axis(name string, rank int) (int, error) { return WrapAxis(c.Int(name), rank) }

// Axes is WrapAxes for an argument.
func (c *Call) Axes(name string, rank int) ([]int, error) { return WrapAxes(c.Ints(name), rank) }

// AxisPair is Axis for two arguments, which may name the same dim.
func (c *Call) AxisPair(first, second string, rank int) (a, b int, err error) {
	if a, err = c.Axis(first, rank); err == nil {
		b, err = c.Axis(second, rank)
	}
	return a, b, err
}

// AtLeast reports whether size >= bound. For named sizes, the generic case is that it holds.
func (c *Call) AtLeast(size dim.Dim, bound int64) bool { return c.Env.NeedLessEq(dim.Of(bound), size) }

// IsBelow reports whether index < count. For named sizes, the generic case is that it holds.
func (c *Call) IsBelow(index, count dim.Dim) bool {
	return c.Env.NeedLessEq(index.Add(dim.Of(1)), count)
}

// Min returns the smaller of two sizes. For named sizes, the generic case is the first.
func (c *Call) Min(size, limit dim.Dim) dim.Dim {
	if c.Env.NeedLessEq(size, limit) {
		return size
	}
	return limit
}

// CheckSizes rejects a negative size.
func (c *Call) CheckSizes(shape []dim.Dim) error {
	for _, size := range shape {
		if !c.AtLeast(size, 0) {
			return Reject(BadArgument, "a size cannot be negative, and %v is", size)
		}
	}
	return nil
}

// CeilDiv returns a / b, rounded up.
func CeilDiv(a, b dim.Dim) dim.Dim { return a.Sub(dim.Of(1)).FloorDiv(b).Add(dim.Of(1)) }

// Sum adds sizes up.
func Sum(sizes []dim.Dim) dim.Dim {
	sum := dim.Of(0)
	for _, size := range sizes {
		sum = sum.Add(size)
	}
	return sum
}

// WithLeadingOnes returns a copy of sizes, padded in front with ones to at least the given rank.
func WithLeadingOnes(sizes []dim.Dim, rank int) []dim.Dim {
	return append(slices.Repeat([]dim.Dim{dim.Of(1)}, max(rank-len(sizes), 0)), sizes...)
}

// Broadcast returns the shape that the layouts broadcast to.
func (c *Call) Broadcast(layouts ...layout.Layout) ([]dim.Dim, error) {
	var joint []dim.Dim
	for _, l := range layouts {
		before, shape := joint, l.Shape()
		joint = WithLeadingOnes(joint, len(shape))
		for d, size := range shape {
			have := &joint[len(joint)-len(shape)+d]
			switch {
			case dim.Identical(*have, size):
			case dim.Identical(*have, dim.Of(1)):
				*have = size
			case c.Env.IsOne(size):
			case c.Env.IsOne(*have):
				*have = size
			case !c.Env.NeedEq(*have, size):
				return nil, Reject(ShapeMismatch, "shapes %v and %v do not broadcast: sizes %v and %v differ at dim %d, and neither is 1",
					Shape(before), Shape(shape), *have, size, d-len(shape))
			}
		}
	}
	return joint, nil
}

// Resolve applies Python's rules for a slice to a dim of the given size.
func (s Slice) Resolve(env *dim.Env, size dim.Dim) (start, length, step dim.Dim, err error) {
	c, one := Call{Env: env}, dim.Of(1)
	if step = one; s.Step != nil {
		step, _ = s.Step.(dim.Dim)
	}
	if c.Env.IsZero(step) {
		return start, length, step, Raise(ValueError, BadArgument, "a slice's step cannot be 0")
	}
	var span, stride dim.Dim
	if c.AtLeast(step, 1) {
		low, high := dim.Of(0), size
		start = c.clampBound(s.Start, low, low, high, size)
		span, stride = c.clampBound(s.Stop, high, low, high, size).Sub(start), step
	} else {
		low, high := dim.Of(-1), size.Sub(one)
		start = c.clampBound(s.Start, high, low, high, size)
		span, stride = start.Sub(c.clampBound(s.Stop, low, low, high, size)), step.Neg()
	}
	if c.AtLeast(span, 0) {
		length = span.Sub(one).Add(stride).FloorDiv(stride)
	}
	return start, length, step, nil
}

func (c *Call) clampBound(bound Value, fallback, low, high, size dim.Dim) dim.Dim {
	position, given := bound.(dim.Dim)
	switch {
	case !given:
		return fallback
	case c.AtLeast(position, 0):
		return c.Min(position, high)
	case c.Env.NeedLessEq(low, position.Add(size)):
		return position.Add(size)
	}
	return low
}
