package rules

import (
	"cmp"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
)

// Property returns the row of an op that reads a property of its tensor.
func Property(names string, forms ops.Form, help string, read func(*ops.Call) ops.Value) ops.Op {
	return ops.Op{Names: names, Signature: "x", Forms: forms, Copies: ops.Asks, Help: help,
		Run: func(c *ops.Call) (ops.Result, error) { return ops.Answer(read(c)) }}
}

// LayoutProperty is a Property whose answer depends on the strides, the offset or the flags.
func LayoutProperty(names string, forms ops.Form, help string, read func(*ops.Call) ops.Value) ops.Op {
	op := Property(names, forms, help, read)
	op.ReadsLayout = true
	return op
}

func QueryOps() []ops.Op {
	return []ops.Op{
		{Names: "shape", Signature: "x", Forms: ops.Attribute, Copies: ops.Asks, Run: ShapeOf, Help: "The sizes."},
		Property("ndim", ops.Attribute, "The number of dims.", RankOf),
		Property("dtype", ops.Attribute, "The dtype.", func(c *ops.Call) ops.Value { return c.X.DType }),
		Property("itemsize", ops.Attribute, "The bytes in one element.", ItemSizeOf),
		Property("nbytes", ops.Attribute, "The bytes in all elements.", func(c *ops.Call) ops.Value { return c.X.Bytes() }),
		Property("device", ops.Attribute, "The device.", func(c *ops.Call) ops.Value { return ops.Str(cmp.Or(c.X.Device, "cpu")) }),
	}
}

func RankOf(c *ops.Call) ops.Value     { return dim.Of(int64(c.X.Rank())) }
func CountOf(c *ops.Call) ops.Value    { return c.X.Count() }
func ItemSizeOf(c *ops.Call) ops.Value { return c.X.ItemSize() }

func ShapeOf(c *ops.Call) (ops.Result, error) {
	result, err := PerDim(c, c.X.Shape())
	result.TorchSize = c.Op.Framework == ops.Torch && !c.Has("dim")
	return result, err
}

// PerDim returns the item that the dim argument names, or all of them if there is none.
func PerDim(c *ops.Call, perDim []dim.Dim) (ops.Result, error) {
	if !c.Has("dim") {
		return ops.Answer(ops.TupleOf(perDim))
	}
	d, err := c.Axis("dim", len(perDim))
	if err != nil {
		return ops.Result{}, err
	}
	return ops.Answer(perDim[d])
}
