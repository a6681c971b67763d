package rules

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

func checkDTypeExists(c *ops.Call) error {
	if to := c.X.Framework.Other(); !to.Has(c.X.DType.Native()) {
		return ops.Raise(ops.TypeError, ops.WrongDType, "%s has no dtype %s; convert it first", to.Title(), c.X.DType)
	}
	return nil
}

// ToNumPy views a PyTorch tensor as a NumPy array.
func ToNumPy(c *ops.Call) (ops.Result, error) {
	if err := checkDTypeExists(c); err != nil {
		return ops.Result{}, err
	}
	if c.X.RequiresGrad() && !c.NoGrad && !c.Bool("force") {
		return ops.Result{}, ops.Reject(ops.Autograd, "the tensor requires grad, which NumPy cannot track; call detach first")
	}
	if c.X.Device != "" {
		return ops.Result{}, ops.Raise(ops.TypeError, ops.BadArgument, "NumPy cannot read memory on %s; call cpu first", c.X.Device)
	}
	array := c.X.WithLayout(c.X.Placed())
	array.Framework, array.Borrowed, array.ReadOnly, array.Grad = ops.NumPy, nil, false, ops.Untracked
	if array.Empty(c.Env) {
		array.Layout = layout.FreshNumPy(c.Env, array.Shape(), array.DType, layout.RowMajor(array.Rank())).WithEdgesOf(c.X.Layout)
	}
	return ops.Result{Tensor: array, Effect: ops.View, Detaches: c.Bool("force")}, nil
}

// FromNumPy views a NumPy array as a PyTorch tensor.
func FromNumPy(c *ops.Call) (ops.Result, error) {
	if c.X.Scalar {
		return ops.Result{}, ops.Raise(ops.TypeError, ops.BadArgument, "from_numpy takes an array, and this is a NumPy scalar")
	}
	if err := checkDTypeExists(c); err != nil {
		return ops.Result{}, err
	}
	for d, a := range c.X.Axes {
		if !c.Env.NeedDivisible(a.Stride, c.X.ItemSize()) {
			return ops.Result{}, ops.Reject(ops.BadStrides, "PyTorch counts strides in elements, and the stride of axis %d (%v bytes) is not a whole number of elements",
				d, a.Stride)
		}
		if !c.AtLeast(a.Stride, 0) {
			return ops.Result{}, ops.Reject(ops.BadStrides, "PyTorch has no negative strides, and axis %d has one (%v bytes); copy the array first",
				d, a.Stride)
		}
	}
	if c.X.DType.Described() { // of these, only a big-endian number gets this far
		return ops.Result{}, ops.Raise(ops.ValueError, ops.WrongDType, "PyTorch reads only the native byte order; convert the array to %s first", c.X.DType.Native())
	}
	tensor := c.X.WithLayout(c.X.Layout)
	tensor.Framework, tensor.Offset, tensor.ReadOnly = ops.Torch, dim.Of(0), false
	_, end := tensor.Extent(c.Env)
	tensor.Borrowed = &ops.Window{Start: c.X.Offset, Bytes: end}
	result := ops.Result{Tensor: tensor, Effect: ops.View}
	if c.X.ReadOnly {
		result.Notes = []*ops.Reason{ops.Because(ops.LostReadOnly, "the array is read-only, but PyTorch has no such flag and will write to it")}
	}
	return result, nil
}
