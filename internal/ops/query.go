package ops

import (
	"github.com/tlayout/tlayout/internal/dim"
)

// question makes the row of an op that reads a property of its tensor.
func question(names string, forms Form, help string, read func(*Call) Value) Op {
	return Op{Names: names, Signature: "x", Forms: forms, Copies: Asks, Help: help,
		Run: func(c *Call) (Result, error) { return answer(read(c)) }}
}

func commonQueryOps() []Op {
	return []Op{
		{Names: "shape", Signature: "x", Forms: Attribute, Copies: Asks, Run: shapeOf, Help: "The sizes."},
		question("ndim", Attribute, "The number of dims.", rankOf),
		question("dtype", Attribute, "The dtype.", func(c *Call) Value { return c.X.DType }),
		question("itemsize", Attribute, "The bytes in one element.", itemSizeOf),
		question("nbytes", Attribute, "The bytes in all elements.", func(c *Call) Value { return c.X.Bytes() }),
		question("device", Attribute, "The device.", deviceNameOf),
	}
}

func torchQueryOps() []Op {
	return append(commonQueryOps(),
		Op{Names: "size", Signature: "x, dim: int = None", Forms: Method, Copies: Asks, Run: shapeOf, Help: "The sizes, or one dim's."},
		Op{Names: "stride", Signature: "x, dim: int = None", Forms: Method, Copies: Asks, Run: torchStride,
			Counterpart: "strides, in bytes", Help: "The strides in elements, or one dim's."},
		Op{Names: "is_contiguous", Signature: "x, memory_format: format = ...", Forms: Method, Copies: Asks, Run: torchIsContiguous,
			Counterpart: "flags.c_contiguous", Help: "Whether the tensor has a format's flag."},
		question("dim ndimension", Method, "The number of dims.", rankOf),
		question("numel", Method|Function, "The number of elements.", countOf),
		question("nelement", Method, "As numel.", countOf),
		question("element_size", Method, "The bytes in one element.", itemSizeOf),
		question("storage_offset", Method, "The offset in elements.", func(c *Call) Value { return c.X.Offset.FloorDiv(c.X.ItemSize()) }),
	)
}

func numpyQueryOps() []Op {
	return append(commonQueryOps(),
		question("size", Attribute|Function, "The number of elements.", countOf),
		question("strides", Attribute, "The strides in bytes.", func(c *Call) Value { return TupleOf(c.X.ByteStrides()) }),
		question("flags", Attribute, "The flags c_contiguous, f_contiguous and writeable.", func(c *Call) Value { return Flags{c.X} }),
	)
}

func rankOf(c *Call) Value     { return dim.Of(int64(c.X.Rank())) }
func countOf(c *Call) Value    { return c.X.Count() }
func itemSizeOf(c *Call) Value { return c.X.ItemSize() }

func deviceNameOf(c *Call) Value {
	if c.X.Device == "" {
		return Str("cpu")
	}
	return Str(c.X.Device)
}

func shapeOf(c *Call) (Result, error) {
	result, err := c.allOrOne(c.X.Shape())
	result.TorchSize = c.Op.Framework == Torch && !c.Has("dim")
	return result, err
}

func torchStride(c *Call) (Result, error) {
	strides, _ := c.X.Strides() // PyTorch's are always whole
	return c.allOrOne(strides)
}

func (c *Call) allOrOne(perDim []dim.Dim) (Result, error) {
	if !c.Has("dim") {
		return answer(TupleOf(perDim))
	}
	d, err := axis(c.integer("dim"), len(perDim))
	if err != nil {
		return Result{}, err
	}
	return answer(perDim[d])
}

func torchIsContiguous(c *Call) (Result, error) {
	return answer(Bool(c.format(ContiguousFormat).holds(c.Env, c.X.Layout)))
}

// Flags is the value of a NumPy array's flags attribute.
type Flags struct{ of *Tensor }

// Get reads a flag by its lower-case name.
func (f Flags) Get(env *dim.Env, name string) (value, known bool) {
	switch name {
	case "c_contiguous", "contiguous", "c":
		return f.of.Contiguous(env), true
	case "f_contiguous", "fortran", "f":
		return f.of.FContiguous(env), true
	case "writeable", "w":
		return !f.of.ReadOnly && !f.of.Scalar, true
	}
	return false, false
}
