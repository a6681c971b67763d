package ops

import (
	"github.com/tlayout/tlayout/internal/dim"
)

func toNumPyOps() []Op {
	return []Op{{Names: "numpy", Signature: "x, *, force: bool = False", Forms: Method, Copies: Never, Run: toNumPy,
		Help: "The same memory as a NumPy array; later steps follow NumPy."}}
}

// The one op that is filed under the framework of its input, so that a NumPy chain finds it.
func toTorchOps() []Op {
	return []Op{{Names: FromNumPy, Signature: "x", Forms: Builtin, Syntax: "torch.from_numpy(…)", Copies: Never, Run: toTorch,
		Help: "The same memory as a PyTorch tensor; later steps follow PyTorch."}}
}

// FromNumPy is the name of torch.from_numpy, which stands in NumPy's table.
const FromNumPy = "from_numpy"

func (c *Call) checkCrossing() error {
	if to := c.X.Framework.Other(); !to.Has(c.X.DType) {
		return reject(wrongDType, "%s has no dtype %s; convert it first", to.Title(), c.X.DType)
	}
	return nil
}

func toNumPy(c *Call) (Result, error) {
	if err := c.checkCrossing(); err != nil {
		return Result{}, err
	}
	if c.X.RequiresGrad() && !c.NoGrad && !c.flag("force") {
		return Result{}, reject(onAutograd, "the tensor requires grad, which NumPy cannot track; call detach first")
	}
	if c.X.Device != "" && c.flag("force") {
		result, err := c.converted(c.X.DType, "")
		result.Tensor.Framework, result.Tensor.Grad, result.Detaches = NumPy, Untracked, true
		return result, err
	}
	if c.X.Device != "" {
		return Result{}, reject(badArgument, "NumPy cannot read memory on %s; call cpu first", c.X.Device)
	}
	array := c.X.viewed(c.X.Placed())
	array.Framework, array.Borrowed, array.ReadOnly, array.Grad = NumPy, nil, false, Untracked
	if array.Empty(c.Env) {
		array.Layout = c.numpyLike("C", array.DType)
	}
	return Result{Tensor: array, Effect: View, Detaches: c.flag("force")}, nil
}

func toTorch(c *Call) (Result, error) {
	if c.X.Scalar {
		return Result{}, reject(badArgument, "from_numpy takes an array, and this is a NumPy scalar")
	}
	for d, a := range c.X.Axes {
		if !c.Env.NeedDivisible(a.Stride, c.X.ItemSize()) {
			return Result{}, reject(badStrides, "PyTorch counts strides in elements, and that of axis %d, %v bytes, is no whole number of them", d, a.Stride)
		}
		if !c.atLeast(a.Stride, 0) {
			return Result{}, reject(badStrides, "PyTorch has no negative strides, and axis %d has one (%v bytes); copy the array first", d, a.Stride)
		}
	}
	if err := c.checkCrossing(); err != nil {
		return Result{}, err
	}
	tensor := c.X.viewed(c.X.Layout)
	tensor.Framework, tensor.Offset, tensor.ReadOnly = Torch, dim.Of(0), false
	_, end := tensor.Extent(c.Env)
	tensor.Borrowed = &Window{Start: c.X.Offset, Bytes: end}
	result := Result{Tensor: tensor, Effect: View}
	if c.X.ReadOnly {
		result.Notes = []*Reason{Because(lostReadOnly, "the array is read-only, but PyTorch has no such flag and will write to it")}
	}
	return result, nil
}
