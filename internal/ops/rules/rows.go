package rules

import (
	"cmp"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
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

// QueryOps returns the rows of the properties that both frameworks have.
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

// ComputeOp returns the row of an op that computes new values, and is both a method and a function.
func ComputeOp(names, signature string, rule kernel.LayoutRule, help string) ops.Op {
	return ops.Op{Names: names, Signature: signature, Forms: ops.Method | ops.Function, Copies: ops.Computes, Run: kernel.Compute(rule), Help: help}
}

// OperatorOp returns the row of an operator that is not elementwise.
func OperatorOp(symbol, signature string, run ops.Rule, help string) ops.Op {
	usage := "x " + symbol + " other"
	if strings.HasSuffix(symbol, "x") {
		usage = symbol
	}
	return ops.Op{Names: symbol, Signature: signature, Forms: ops.Builtin, Syntax: usage, Copies: ops.Computes, Help: help, Run: run}
}

// ElementwiseOperators returns the rows of operators that share a rule, and of their augmented assignments such as +=.
func ElementwiseOperators(symbols, augmented string, rule kernel.Pointwise, inPlace kernel.Rule) []ops.Op {
	signature := "input: operand, other: operand"
	if strings.HasSuffix(symbols, "x") {
		signature = "x"
	}
	var rows []ops.Op
	for symbol := range strings.FieldsSeq(symbols) {
		rows = append(rows, OperatorOp(symbol, signature, kernel.Elementwise(rule), "Elementwise."))
	}
	for symbol := range strings.FieldsSeq(augmented) {
		rows = append(rows, OperatorOp(symbol, signature, kernel.Run(inPlace), "Elementwise, written into the left operand's storage."))
	}
	return MarkElementwise(rows)
}

// PositiveOp returns the row of +x.
func PositiveOp(run ops.Rule) ops.Op {
	op := OperatorOp("+x", "x", run, "The same values: the tensor itself in PyTorch, and a new array in NumPy.")
	op.Elementwise = true
	return op
}

// MarkElementwise sets Elementwise on each row.
func MarkElementwise(rows []ops.Op) []ops.Op {
	for i := range rows {
		rows[i].Elementwise = true
	}
	return rows
}
