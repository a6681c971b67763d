package eval

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/syntax"
)

// converter turns Python values into those that an op takes.
type converter struct {
	*machine
	op         *ops.Op // may be nil
	makesSteps bool    // a weight becomes a step, since the user's code uses it

	first   *tensor
	unknown *interp.Unknown
}

// forOps returns a value as ops and analyses take it. It must be known.
func (m *machine) forOps(v Value) Value {
	c := converter{machine: m, makesSteps: true}
	if v = c.value(v); c.unknown != nil {
		m.Need(c.unknown)
	}
	return v
}

func (c *converter) arguments(args interp.Args) []ops.Arg {
	array := slices.IndexFunc(args, func(arg ops.Arg) bool { return interp.Is[*tensor](arg.Value) })
	converted := c.Arena.Args.Make(len(args))[:0]
	for _, arg := range args {
		if array >= 0 && c.op.Copies == ops.Computes && !c.op.TakesSizes() {
			arg.Value = c.operand(arg.Value, args[array].Value.(*tensor))
		} else {
			arg.Value = c.value(arg.Value)
		}
		converted = append(converted, arg)
	}
	// In f(dim=1, *xs), the keyword is written first.
	slices.SortStableFunc(converted, func(a, b ops.Arg) int { return min(len(a.Keyword), 1) - min(len(b.Keyword), 1) })
	return converted
}

// operand converts an argument of an op that computes, where the dtype of a NumPy scalar matters.
func (c *converter) operand(v Value, array *tensor) Value {
	switch v := v.(type) {
	case *numpyNumber:
		if c.op.Framework == ops.NumPy {
			return v.asArray()
		}
	case *interp.Unknown:
		// With a tensor of floats, an integer and a float give the same layout.
		if v.Data && v.Text == "" && c.op.Elementwise && c.op.Framework == ops.Torch && array.now().DType.Inexact() {
			return interp.UnknownFloat
		}
	}
	return c.value(v)
}

func (c *converter) number(v Value) Value {
	if numeric, ok := v.(interp.Numeric); ok {
		v = numeric.Number(c.Thread)
	}
	if flag, ok := v.(interp.Bool); ok && c.op != nil && c.op.Name() == syntax.IndexOp {
		return c.Int(flag)
	}
	return c.value(v)
}

func (c *converter) value(v Value) Value {
	switch v := v.(type) {
	case nil, interp.Int, interp.Float, interp.Bool, interp.Str:
		return v
	case *tensor:
		return c.tensor(v)
	case interp.Tuple:
		return ops.Tuple(c.items(v))
	case *interp.List:
		return ops.List(c.items(v.Items))
	case *interp.Range:
		return ops.List(c.Items(v))
	case interp.Slice:
		return c.slice(v)
	case interp.Ratio:
		return interp.UnknownFloat
	case dtype:
		if c.op != nil && v.framework != c.op.Framework {
			c.Stop(diag.Errorf(diag.Syntax, "%s takes a %s dtype, and this one is %s's", c.op.Called(), c.op.Framework.Title(), v.framework.Title()).
				WithHint("write %s.%s", ops.ByFramework(c.op.Framework, "torch", "np"), v.DType))
		}
		return v.DType
	case memoryFormat:
		return v.MemoryFormat
	case device:
		return ops.Str(v)
	case *interp.Class:
		return classAsArgument(v)
	case *interp.Unknown:
		if c.unknown == nil || c.unknown.Data {
			c.unknown = v
		}
	case interp.StandIn:
		return c.value(v.Plain(c.Thread))
	case *interp.Object:
		if v.Base != nil {
			return c.value(v.Base)
		}
		if _, iterates := v.Class().Override("__iter__"); iterates { // a ParameterList, or a deque
			return ops.List(c.items(c.Items(v)))
		}
	}
	return v
}

func (c *converter) items(items []Value) (converted []Value) {
	c.Nested(func() {
		c.Spend(2 * len(items))
		converted = each.Map(items, c.value)
	})
	return converted
}

func (c *converter) tensor(t *tensor) Value {
	c.spendOnOp(workPerTensor + t.now().Rank())
	if t.lost != nil {
		return c.value(t.lost)
	}
	if t.IsScalar() && c.op != nil && c.op.Framework == ops.Torch && !makesTensorOfData(c.op) {
		return c.value(t.Number(c.Thread))
	}
	c.first = cmp.Or(c.first, t)
	c.followBase(t)
	if c.makesSteps {
		return c.inStep(t)
	}
	return t.now()
}

func (c *converter) slice(s interp.Slice) Value {
	for _, bound := range [...]*Value{&s.Start, &s.Stop, &s.Step} {
		if *bound = c.number(*bound); *bound != nil && !interp.Is[*interp.Unknown](*bound) {
			if !interp.Is[interp.Int](*bound) && !interp.Is[interp.Bool](*bound) {
				c.Stop(diag.Errorf(diag.Syntax, "a slice takes integers, not %s", c.Quote(*bound)))
			}
			*bound = c.Int(*bound)
		}
	}
	return s
}

// classAsArgument converts float, int, bool and complex, which are dtypes in both frameworks.
func classAsArgument(class *interp.Class) Value {
	switch {
	case class == interp.FloatType:
		return layout.Float64
	case class == interp.IntType:
		return layout.Int64
	case class == interp.BoolType:
		return layout.Bool
	case class.Module == nil && class.Name == "complex":
		return layout.Complex128
	}
	return class
}
