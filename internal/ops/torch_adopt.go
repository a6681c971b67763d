package ops

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// torchAdoptOps lists the constructors that take data, and keep its memory where they can.
func torchAdoptOps() []Op {
	const dataOrSizes = "data: any = ..., *(sizes): size = ..." // one starred list would not tell Tensor(2, 3) from Tensor((2, 3))
	rows := []Op{
		{Names: "as_tensor", Signature: "data: any, *, dtype: dtype = None, device: device = None", Forms: Function, Copies: Creates,
			Run: torchAsTensor, Help: "As tensor, but a tensor or an array of the right dtype keeps its memory."},
		{Names: "asarray", Signature: "(data)|obj: any, *, dtype: dtype = None, device: device = None, copy: bool = None", Forms: Function,
			Copies: Creates, Run: torchAsArray, Help: "As as_tensor; copy=True always copies, and copy=False fails instead."},
		{Names: "new_tensor", Signature: "x, data: any, *, dtype: dtype = None, device: device = None, requires_grad: bool = False",
			Forms: Method, Copies: Computes, Run: torchNewTensor, Help: "As tensor, in the input's dtype."},
		{Names: "Parameter", Signature: "data: tensor, requires_grad: bool = True", Forms: NN, Copies: Never, Run: torchParameter,
			Help: "The same elements, as a leaf of autograd."},
		{Names: "requires_grad_", Signature: "x, requires_grad: bool = True", Forms: Method, Copies: Never, Run: torchRequireGrad,
			Help: "Set whether autograd tracks the tensor."},
	}
	for _, class := range [...]struct {
		names string
		dtype layout.DType
	}{
		{"Tensor FloatTensor", layout.Float32}, {"DoubleTensor", layout.Float64}, {"HalfTensor", layout.Float16},
		{"LongTensor", layout.Int64}, {"IntTensor", layout.Int32}, {"ByteTensor", layout.Uint8}, {"BoolTensor", layout.Bool},
	} {
		rows = append(rows, Op{Names: class.names, Signature: dataOrSizes, Forms: Function, Copies: Creates,
			Run: typedTensor(class.dtype), Help: "A tensor of " + class.dtype.String() + ", from sizes, nested lists or an array."})
	}
	return rows
}

func torchAsTensor(c *Call) (Result, error) {
	if c.X == nil || c.X.Scalar {
		return torchTensor(c)
	}
	if c.X.Framework == Torch {
		return torchTo(c)
	}
	crossed, err := toTorch(c)
	if err != nil {
		return Result{}, err
	}
	inner := *c
	inner.X = crossed.Tensor
	converted, err := torchTo(&inner)
	if converted.Effect == Same {
		return crossed, nil
	}
	for i := range converted.Moves {
		converted.Moves[i].Source = c.X
	}
	return converted, err
}

func torchAsArray(c *Call) (Result, error) {
	if c.X != nil && c.X.Framework == NumPy && c.X.Rank() == 0 {
		return Result{}, unsupportedForm("torch.asarray of a 0-d array", "write torch.as_tensor")
	}
	result, err := torchAsTensor(c)
	if shares := result.Effect == Same || result.Effect == View; err == nil && !shares && c.Has("copy") && !c.flag("copy") {
		return Result{}, reject(badArgument, "copy=False needs a tensor or an array that already has the dtype and the device")
	}
	return result, err
}

func torchNewTensor(c *Call) (Result, error) {
	args := []Arg{{Value: c.Value("data")}, {Keyword: "dtype", Value: c.dtype(c.X.DType)}, {Keyword: "requires_grad", Value: Bool(c.flag("requires_grad"))}}
	result, err := c.delegateWith("tensor", args...)
	if err != nil {
		return Result{}, err
	}
	if result.Effect == Input {
		result.Effect = Compute
	}
	result.Tensor.Device = c.X.Device
	c.withOptions(result.Tensor)
	return result, c.checkOptions(result.Tensor.DType)
}

// typedTensor makes the constructor of a class such as torch.LongTensor.
func typedTensor(dtype layout.DType) func(*Call) (Result, error) {
	return func(c *Call) (Result, error) {
		data := c.Value("data")
		_, areSizes := Sizes(data)
		switch {
		case !c.isGiven("data"):
			return c.create([]dim.Dim{dim.Of(0)}, dtype)
		case is[dim.Dim](data):
			return c.create(append(c.sizes("data"), c.sizes("sizes")...), dtype)
		case c.Has("sizes") || data == nil || isNumber(data):
			return Result{}, reject(badArgument, "%s takes sizes, or else one list or array", c.Op.Name())
		case is[Tuple](data) && areSizes:
			return Result{}, unsupportedForm("a tuple here, which is a shape if it is a torch.Size and data if not",
				"write torch.empty(shape) or torch.tensor(data)")
		case c.X != nil && (c.X.Framework == Torch || c.X.Rank() == 0):
			return Result{}, unsupportedForm(c.Op.Name()+" of a tensor or a 0-d array", "write torch.as_tensor")
		}
		return c.delegateWith("as_tensor", Arg{Value: data}, Arg{Keyword: "dtype", Value: dtype})
	}
}

func torchParameter(c *Call) (Result, error) {
	result, _ := c.view(c.X.Layout)
	c.withOptions(result.Tensor)
	return result, c.checkOptions(c.X.DType)
}

func torchRequireGrad(c *Call) (Result, error) {
	if err := c.checkOptions(c.X.DType); err != nil {
		return Result{}, err
	}
	if c.X.Grad != Derived || !c.X.RequiresGrad() {
		c.withOptions(c.X) // the flag changes under every name that the tensor has
	} else if !c.flag("requires_grad") {
		return Result{}, reject(onAutograd, "a tensor computed under autograd cannot leave it in place; detach gives one that has")
	}
	return c.same()
}
