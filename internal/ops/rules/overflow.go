package rules

import (
	"math"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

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
	end := float64(low) + math.Ldexp(1, 8*int(dtype.Size())) // high + 1, which may not fit in an int64
	// NumPy drops the fraction first. PyTorch compares with high as a float, which for 64 bits rounds up to end.
	overflows := known && (value < float64(low) || ops.ByFramework(c.Op.Framework, value > end-1, value >= end))
	if size, isInteger := number.(dim.Dim); isInteger {
		overflows = (unsigned || narrow) && !c.AtLeast(size, low) || narrow && !c.Env.NeedLessEq(size, dim.Of(high))
	}
	if overflows {
		return ops.Raise(ops.ByFramework(c.Op.Framework, ops.RuntimeError, ops.OverflowError), ops.OutOfRange, "%v does not fit in %s", number, dtype)
	}
	return nil
}

// CheckTorchOverflow rejects a Python number that PyTorch will not convert to a dtype.
func CheckTorchOverflow(c *ops.Call, v ops.Value, dtype layout.DType) error {
	number, known := ops.AsFloat(v)
	switch {
	case !known:
	case dtype.Integer() && (number >= 0 || ops.Is[ops.Float](v)) || dtype.Class() == layout.Signed:
		return CheckOverflow(c, v, dtype)
	case dtype.Integer() && -number >= math.Ldexp(1, 8*int(dtype.Size())), // a negative integer wraps around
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
