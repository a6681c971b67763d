package rules

import (
	"cmp"
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// ReducedShape drops the reduced dims, or keeps them with size 1.
func ReducedShape(shape []dim.Dim, reduced []int, keep bool) []dim.Dim {
	result := make([]dim.Dim, 0, len(shape))
	for d, size := range shape {
		if !slices.Contains(reduced, d) {
			result = append(result, size)
		} else if keep {
			result = append(result, dim.Of(1))
		}
	}
	return result
}

// CheckNotEmptyAlong rejects an empty dim, for a reduction such as max that has no identity.
func CheckNotEmptyAlong(k *kernel.Call, dims []int) error {
	for _, d := range dims {
		if k.Env.IsZero(k.X.Axes[d].Size) {
			return ops.Reject(ops.ShapeMismatch, "dim %d is empty, so it has no largest or smallest element", d)
		}
	}
	return nil
}

func MatmulOperands(k *kernel.Call) (left, right kernel.Operand) {
	return k.Operand(k.X, "the left operand"), k.Operand(k.Value("other"), "the right operand")
}

// BatchDims returns the dims before the last two.
func BatchDims(l layout.Layout) layout.Layout {
	l.Axes = l.Axes[:max(l.Rank()-2, 0)]
	return l
}

func CheckInnerSizes(k *kernel.Call, left, right kernel.Operand) error {
	if columns, rows := left.Size(-1), right.Size(max(right.Rank()-2, 0)); !k.Env.NeedEq(columns, rows) {
		return ops.Reject(ops.ShapeMismatch, "%s, %v, has %v columns, and %s, %v, has %v rows",
			left.Role, ops.Shape(left.Shape()), columns, right.Role, ops.Shape(right.Shape()), rows)
	}
	return nil
}

// MatmulShape checks the shapes of a matmul, and returns those of its batch and of its result.
func MatmulShape(k *kernel.Call, left, right kernel.Operand) (batch, shape []dim.Dim, err error) {
	if err := cmp.Or(kernel.CheckRank(left, 1, layout.MaxRank), kernel.CheckRank(right, 1, layout.MaxRank)); err != nil {
		return nil, nil, err
	}
	if err := CheckInnerSizes(k, left, right); err != nil {
		return nil, nil, err
	}
	batch, err = k.Broadcast(BatchDims(left.Layout), BatchDims(right.Layout))
	shape = slices.Clone(batch)
	if left.Rank() > 1 {
		shape = append(shape, left.Size(-2))
	}
	if right.Rank() > 1 {
		shape = append(shape, right.Size(-1))
	}
	return batch, shape, err
}

// CheckOverflow rejects a Python number that does not fit in an integer dtype. The number may be a named size.
func CheckOverflow(c *ops.Call, number ops.Value, dtype layout.DType) error {
	if !dtype.Integer() {
		return nil
	}
	unsigned, narrow := dtype.Class() == layout.Unsigned, dtype.Size() < 8
	half := int64(1) << (8*dtype.Size() - 1)
	low, high := -half, half-1
	if unsigned {
		low, high = 0, 2*half-1
	}
	value, known := ops.AsFloat(number)
	overflows := known && (value < float64(low) || narrow && value >= float64(high+1))
	if size, isInteger := number.(dim.Dim); isInteger {
		overflows = (unsigned || narrow) && !c.AtLeast(size, low) || narrow && !c.Env.NeedLessEq(size, dim.Of(high))
	}
	if overflows {
		return ops.Reject(ops.OutOfRange, "%v does not fit in %s", number, dtype)
	}
	return nil
}

// CheckTorchOverflow rejects a Python number that PyTorch will not convert to a dtype.
func CheckTorchOverflow(c *ops.Call, v ops.Value, dtype layout.DType) error {
	number, known := ops.AsFloat(v)
	switch {
	case !known:
	case dtype == layout.Uint8 && ops.Is[ops.Float](v) || dtype.Class() == layout.Signed:
		return CheckOverflow(c, v, dtype)
	case dtype == layout.Uint8 && math.Abs(number) > math.MaxUint8, // a negative integer wraps around
		dtype == layout.Float16 && math.Abs(number) > largestFloat16 && !math.IsInf(number, 0):
		return ops.Reject(ops.OutOfRange, "%s does not fit in %s", ops.Repr(v), dtype)
	}
	return nil
}

const largestFloat16 = 65504

// CheckIntegerPower rejects a negative Python integer as the exponent of integers.
func CheckIntegerPower(k *kernel.Call, exponent kernel.Operand, dtype layout.DType) error {
	if value, isInteger := exponent.Number.(dim.Dim); isInteger && !dtype.Inexact() && !k.AtLeast(value, 0) {
		return ops.Reject(ops.BadArgument, "integers have no negative integer powers; convert them to a float dtype first")
	}
	return nil
}
