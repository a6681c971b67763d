package rules

import (
	"cmp"
	"math"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// CheckOverflow rejects a Python integer that does not fit in an integer dtype. The integer may be a named size.
func CheckOverflow(c *ops.Call, number ops.Value, dtype layout.DType) error {
	size, isInteger := number.(dim.Dim)
	if !isInteger || !dtype.Integer() {
		return checkNumberOverflow(number, dtype)
	}
	unsigned, narrow := dtype.Class() == layout.Unsigned, dtype.Size() < 8
	half := int64(1) << (8*dtype.Size() - 1)
	low, high := -half, half-1
	if unsigned {
		low, high = 0, 2*half-1
	}
	if (unsigned || narrow) && !c.AtLeast(size, low) || narrow && !c.Env.NeedLessEq(size, dim.Of(high)) {
		return ops.Reject(ops.OutOfRange, "%v does not fit in %s", size, dtype)
	}
	return nil
}

// checkNumberOverflow is CheckOverflow for a known number, which may be a float.
func checkNumberOverflow(number ops.Value, dtype layout.DType) error {
	value, known := ops.AsFloat(number)
	if !known || !dtype.Integer() {
		return nil
	}
	count := float64(uint64(1)<<(8*dtype.Size()-1)) * 2
	low := 0.0
	if dtype.Class() == layout.Signed {
		low = -count / 2
	}
	if value < low || value >= low+count && dtype.Size() < 8 {
		return ops.Reject(ops.OutOfRange, "%s does not fit in %s", ops.Repr(number), dtype)
	}
	return nil
}

// CheckTorchOverflow rejects a Python number that PyTorch will not convert to a dtype.
func CheckTorchOverflow(v ops.Value, dtype layout.DType) error {
	number, known := ops.AsFloat(v)
	switch {
	case !known:
	case dtype == layout.Uint8 && ops.Is[ops.Float](v) || dtype.Class() == layout.Signed:
		return checkNumberOverflow(v, dtype)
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

// CheckFill checks that a tensor can hold its fill value.
func CheckFill(c *ops.Call, l layout.Layout, value ops.Value) error {
	switch {
	case c.Op.Framework == ops.NumPy && ops.Is[ops.Float](value): // NumPy casts a float as it would an array
		return nil
	case c.Op.Framework == ops.NumPy:
		return CheckOverflow(c, value, l.DType)
	case l.DType == layout.Float16 && CheckTorchOverflow(value, l.DType) != nil && c.IsOne(l.Count()):
		return nil // a single element overflows to infinity
	}
	return CheckTorchOverflow(value, l.DType)
}

// WithFillCheck adds CheckFill to a constructor.
func WithFillCheck(construct ops.Rule) ops.Rule {
	return func(c *ops.Call) (ops.Result, error) {
		result, err := construct(c)
		if err != nil {
			return ops.Result{}, err
		}
		return result, CheckFill(c, result.Tensor.Layout, c.Value("fill_value"))
	}
}

// checkElement checks that a number written in a list converts to the dtype.
func checkElement(c *ops.Call, number ops.Value, dtype layout.DType) error {
	if !dtype.Integer() {
		return nil
	}
	if c.Op.Framework == ops.Torch {
		return CheckTorchOverflow(number, dtype)
	}
	return CheckOverflow(c, Truncate(number), dtype)
}

// CheckRandIntBounds checks randint's bounds. If only one is given, it is the upper bound.
func CheckRandIntBounds(c *ops.Call, low, high ops.Value, dtype layout.DType) error {
	if high == nil {
		low, high = nil, low
	}
	if low == nil {
		low = dim.Of(0)
	}
	bounds, whole := ops.Sizes(ops.Tuple{low, high})
	if !whole && c.Op.Framework == ops.Torch {
		return ops.Reject(ops.BadArgument, "randint's bounds must be integers")
	}
	if !whole { // NumPy drops the fractions
		return nil
	}
	first, last := bounds[0], bounds[1].Sub(dim.Of(1))
	switch {
	case !c.Env.NeedLessEq(first, last):
		return ops.Reject(ops.BadArgument, "there is no integer from %v up to but not including %v", first, bounds[1])
	case dtype == layout.Bool && (!c.AtLeast(first, 0) || !c.Env.NeedLessEq(last, dim.Of(1))):
		return ops.Reject(ops.OutOfRange, "integers from %v to %v do not fit in bool", first, last)
	}
	return cmp.Or(CheckOverflow(c, first, dtype), CheckOverflow(c, last, dtype), CheckTorchOverflow(last, dtype))
}
