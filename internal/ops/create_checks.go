package ops

import (
	"cmp"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// checkOptions checks a PyTorch constructor's layout and requires_grad.
func (c *Call) checkOptions(dtype layout.DType) error {
	if c.Has("_layout") && !is[Strided](c.Value("_layout")) {
		return unsupportedForm("a layout other than torch.strided", "only a strided tensor has strides")
	}
	if c.flag("requires_grad") && !dtype.Inexact() {
		return reject(onAutograd, "a tensor of %s has no gradient, so it cannot require one", dtype)
	}
	return nil
}

// checkFilled checks that a tensor can hold its fill value.
func (c *Call) checkFilled(l layout.Layout, value Value) error {
	switch {
	case c.Op.Framework == NumPy && is[Float](value): // NumPy casts a float as it would an array
		return nil
	case c.Op.Framework == NumPy:
		return c.checkFits(value, l.DType)
	case l.DType == layout.Float16 && checkTorchHolds(value, l.DType) != nil && c.isOne(l.Count()):
		return nil // a lone element overflows to infinity
	}
	return checkTorchHolds(value, l.DType)
}

// filled adds checkFilled to a constructor.
func filled(construct func(*Call) (Result, error)) func(*Call) (Result, error) {
	return func(c *Call) (Result, error) {
		result, err := construct(c)
		if err != nil {
			return Result{}, err
		}
		return result, c.checkFilled(result.Tensor.Layout, c.Value("fill_value"))
	}
}

// drawn adds the check on dtypes to a constructor of random floats. Only rand checks an empty tensor.
func drawn(construct func(*Call) (Result, error), checksEmpty bool) func(*Call) (Result, error) {
	return func(c *Call) (Result, error) {
		result, err := construct(c)
		if t := result.Tensor; err == nil && !t.DType.Inexact() && (checksEmpty || !t.Empty(c.Env)) {
			return Result{}, reject(wrongDType, "%s draws floats, not %s; randint draws integers", c.Op.Name(), t.DType)
		}
		return result, err
	}
}

// checkElement checks that a number written in a list converts to the dtype.
func (c *Call) checkElement(number Value, dtype layout.DType) error {
	if !dtype.Integer() {
		return nil
	}
	if c.Op.Framework == Torch {
		return checkTorchHolds(number, dtype)
	}
	return c.checkFits(truncated(number), dtype)
}

// checkDraws checks randint's bounds. A lone bound is the upper one.
func (c *Call) checkDraws(low, high Value, dtype layout.DType) error {
	if high == nil {
		low, high = nil, low
	}
	if low == nil {
		low = dim.Of(0)
	}
	bounds, whole := Sizes(Tuple{low, high})
	if !whole && c.Op.Framework == Torch {
		return reject(badArgument, "randint's bounds must be integers")
	}
	if !whole { // NumPy drops the fractions
		return nil
	}
	first, last := bounds[0], bounds[1].Sub(dim.Of(1))
	switch {
	case !c.Env.NeedLessEq(first, last):
		return reject(badArgument, "there is no integer from %v up to but not including %v", first, bounds[1])
	case dtype == layout.Bool && (!c.atLeast(first, 0) || !c.Env.NeedLessEq(last, dim.Of(1))):
		return reject(outOfRange, "integers from %v to %v do not fit in bool", first, last)
	}
	return cmp.Or(c.checkFits(first, dtype), c.checkFits(last, dtype), checkTorchHolds(last, dtype))
}
