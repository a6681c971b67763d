package observed

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/syntax"
	"github.com/tlayout/tlayout/internal/trace/journal"
)

// opOfMethod returns the op for a special method that reaches the tracer under its own name, and any other name as it is.
func opOfMethod(name string) string {
	switch name {
	case "getitem":
		return syntax.IndexOp
	case "setitem":
		return "[]="
	case "and", "or", "xor":
		return "bitwise_" + name
	case "invert":
		return "bitwise_not"
	case "floordiv":
		return "floor_divide"
	case "rsub", "rdiv", "rpow":
		return name[1:]
	case "rtruediv":
		return "div"
	}
	return name
}

// bindArguments finds the op, and converts the arguments. If one has no value in the engine, there is no op.
func (c *Call) bindArguments() {
	complete := true
	add := func(keyword string, v journal.Value) {
		value, known := c.value(v)
		c.Args, complete = append(c.Args, ops.Arg{Keyword: keyword, Value: value}), complete && known
	}
	for _, arg := range c.Observed.Args {
		add("", arg)
	}
	for _, arg := range c.Observed.Kwargs {
		if !strings.HasPrefix(arg.Name, "_") && (arg.Name != "out" || string(arg.Value.Plain) != "null") {
			add(arg.Name, arg.Value)
		}
	}
	if c.NoGrad = c.Observed.NoGrad; complete {
		c.findOp()
	}
}

func (c *Call) findOp() {
	call := c.Observed
	find := func(name string, forms ops.Form) *ops.Op { return catalog.Find(ops.Torch, name, forms) }
	module, name, _ := strings.Cut(call.Op, "_")
	submodule := map[string]ops.Form{"linalg": ops.Linalg, "fft": ops.FFT, "special": ops.Special}[module]
	switch c.Spelling = ops.AsFunction; {
	case call.Form == journal.Other:
	case call.Form == journal.Node:
		// The nodes of view, reshape and their like reshape the gradient.
		if len(c.Args) == 1 && len(call.Outputs) == 1 && call.Outputs[0] != nil && strings.Contains(call.Op, "ViewBackward") {
			c.Op, c.Spelling = find("reshape", ops.Method), ops.AsMethod
			c.Args = append(c.Args, ops.Arg{Value: ops.TupleOf(each.Map(call.Outputs[0].Shape, dim.Of))})
		}
	case call.Form == journal.Functional:
		c.Op = cmp.Or(find(call.Op, ops.Functional), find(call.Op, ops.Function))
	case call.Form == journal.Function && submodule != 0:
		c.Op = find(name, submodule)
	case call.Form == journal.Function:
		c.Op = cmp.Or(find(call.Op, ops.Function), find(call.Op, ops.Functional))
	default:
		c.Op, c.Spelling = find(opOfMethod(call.Op), ops.Method|ops.Attribute|ops.Builtin), ops.AsMethod
	}
}

func (c *Call) value(v journal.Value) (value ops.Value, known bool) {
	known = true
	all := func(values []journal.Value) []ops.Value {
		return each.Map(values, func(item journal.Value) ops.Value {
			value, ok := c.value(item)
			known = known && ok
			return value
		})
	}
	switch {
	case v.Plain != nil:
		return plainValue(v.Plain)
	case v.Tensor != nil && c.operands[v.Tensor] != nil:
		return c.operands[v.Tensor], true
	case v.Float != "":
		number, err := strconv.ParseFloat(v.Float, 64)
		return ops.Float(number), err == nil
	case v.Tuple != nil:
		value = ops.Tuple(all(v.Tuple))
	case v.List != nil:
		value = ops.List(all(v.List))
	case len(v.Slice) == 3:
		bounds := all(v.Slice)
		value = ops.Slice{Start: bounds[0], Stop: bounds[1], Step: bounds[2]}
		known = known && ops.Every(bounds, func(bound ops.Value) bool { return bound == nil || ops.Is[dim.Dim](bound) })
	default:
		return constant(v.Constant)
	}
	return value, known
}

func plainValue(text json.RawMessage) (ops.Value, bool) {
	var word string
	if number, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		return ops.Integer(number), true
	} else if truth, err := strconv.ParseBool(string(text)); err == nil {
		return ops.Bool(truth), true
	} else if text[0] == '"' && json.Unmarshal(text, &word) == nil {
		return ops.Str(word), true
	}
	return nil, string(text) == "null"
}

func constant(name string) (ops.Value, bool) {
	if dtype, found := ops.ParseDType(ops.Torch, name); found {
		return dtype, true
	} else if format, found := ops.ParseMemoryFormat(name); found {
		return format, true
	}
	value, found := map[string]ops.Value{"Ellipsis": ops.Ellipsis{}, "strided": ops.Strided{}}[name]
	return value, found
}

// newTensor returns an observed tensor in a storage of its own, or nil if the engine does not know its dtype.
func newTensor(t *journal.Tensor) *ops.Tensor {
	dtype, known := ops.ParseDType(ops.Torch, t.DType)
	if !known || len(t.Strides) != len(t.Shape) {
		return nil
	}
	inBytes := func(elements int64) dim.Dim { return dim.Of(elements).Scale(dtype.Size()) }
	l := layout.Strided(each.Map(t.Shape, dim.Of), each.Map(t.Strides, inBytes), inBytes(t.Offset), dtype)
	_, end := l.Extent(nil)
	tensor := ops.Allocate(ops.Torch, l, dim.Of(max(t.StorageBytes, end.Number())))
	tensor.Device, tensor.Grad, tensor.Conjugated = ops.NormalizeDevice(t.Device), gradOf(t), t.Conjugated
	return tensor
}

// asBytes stands in for a tensor whose dtype the engine lacks. Those are quantized, and nearly all take one byte.
func asBytes(t *journal.Tensor) *journal.Tensor {
	return &journal.Tensor{Shape: t.Shape, Strides: append(t.Strides, make([]int64, len(t.Shape))...)[:len(t.Shape)], DType: "uint8", Device: t.Device}
}

func gradOf(t *journal.Tensor) ops.Grad {
	return map[string]ops.Grad{"leaf": ops.Leaf, "derived": ops.Derived}[t.Grad]
}
