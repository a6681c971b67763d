package eval

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

type builtinFunc func(m *machine, args []ops.Value, span diag.Span) (ops.Value, error)

// errArguments is what a builtin returns for arguments that it does not support.
var errArguments = errors.New("unsuitable arguments")

// builtin returns the function behind a global that computes with plain values, or nil.
func builtin(name global) builtinFunc {
	switch name {
	case "len":
		return unaryBuiltin(length)
	case "tuple":
		return collecting(func(items []ops.Value) ops.Value { return ops.Tuple(items) })
	case "list":
		return collecting(func(items []ops.Value) ops.Value { return newList(items) })
	case "torch.Size":
		return collecting(func(items []ops.Value) ops.Value { return asTorchSize(ops.Tuple(items)) })
	case "reversed":
		return collecting(reversed)
	case "range":
		return rangeOf
	case "slice":
		return sliceBuiltin
	case "sum":
		return fold("+", 0)
	case "math.prod":
		return fold("*", 1)
	case "min":
		return extreme("<=")
	case "max":
		return extreme(">=")
	case "abs":
		return unaryBuiltin(absolute)
	case "int":
		return rounding(math.Trunc)
	case "round":
		return rounding(math.RoundToEven)
	case "math.ceil":
		return rounding(math.Ceil)
	case "math.floor":
		return rounding(math.Floor)
	case "float":
		return floatFunction(func(f float64) float64 { return f })
	case "math.sqrt":
		return floatFunction(math.Sqrt)
	case "math.log":
		return floatFunction(nearestLog)
	case "math.log2":
		return floatFunction(math.Log2)
	case "math.exp":
		return floatFunction(math.Exp)
	case "bool":
		return unaryBuiltin(func(m *machine, v ops.Value, span diag.Span) (ops.Value, error) {
			holds, err := m.isTrue(v, span)
			return ops.Bool(holds), err
		})
	case "numpy.dtype":
		return unaryBuiltin(numpyDType)
	case "torch.device":
		return unaryBuiltin(func(_ *machine, v ops.Value, _ diag.Span) (ops.Value, error) { return v, nil })
	case "torch.finfo":
		return func(*machine, []ops.Value, diag.Span) (ops.Value, error) { return floatLimits{}, nil }
	case "torch.manual_seed", "numpy.random.seed":
		return func(*machine, []ops.Value, diag.Span) (ops.Value, error) { return nil, nil }
	}
	return nil
}

func unaryBuiltin(run func(m *machine, arg ops.Value, span diag.Span) (ops.Value, error)) builtinFunc {
	return func(m *machine, args []ops.Value, span diag.Span) (ops.Value, error) {
		if len(args) != 1 {
			return nil, errArguments
		}
		return run(m, args[0], span)
	}
}

func length(m *machine, v ops.Value, span diag.Span) (ops.Value, error) {
	if t, ok := v.(*ops.Tensor); ok && t.Rank() > 0 {
		return t.Axes[0].Size, nil
	}
	items, err := m.itemsOf(v, span)
	return number(len(items)), err
}

// collecting makes a builtin that builds its result from the items of its argument.
func collecting(build func(items []ops.Value) ops.Value) builtinFunc {
	return unaryBuiltin(func(m *machine, v ops.Value, span diag.Span) (ops.Value, error) {
		items, err := m.itemsOf(v, span)
		return build(items), err
	})
}

func reversed(items []ops.Value) ops.Value {
	items = slices.Clone(items)
	slices.Reverse(items)
	return ops.Tuple(items)
}

func numpyDType(_ *machine, v ops.Value, _ diag.Span) (ops.Value, error) {
	if code, ok := v.(ops.Str); ok {
		if dtype, known := ops.ParseTypeCode(string(code)); known {
			return dtype, nil
		}
	}
	return v, nil
}

func rangeOf(_ *machine, args []ops.Value, span diag.Span) (ops.Value, error) {
	if len(args) == 1 {
		args = []ops.Value{number(0), args[0]}
	}
	if len(args) == 2 {
		args = append(args, number(1))
	}
	if len(args) != 3 {
		return nil, errArguments
	}
	var bounds [3]int
	for i, arg := range args {
		var err error
		if bounds[i], err = plainInt(arg, span); err != nil {
			return nil, err
		}
	}
	start, stop, step := number(bounds[0]), number(bounds[1]), number(bounds[2])
	if bounds[2] == 0 {
		return nil, pythonRaises(span, "a range's step cannot be 0")
	}
	count := start.Sub(stop).FloorDiv(step).Neg()
	items, err := makeItems(count, span, func(i int) (ops.Value, error) { return start.Add(step.Scale(int64(i))), nil })
	return newList(items), err
}

func sliceBuiltin(_ *machine, args []ops.Value, span diag.Span) (ops.Value, error) {
	if len(args) == 1 {
		args = []ops.Value{nil, args[0]}
	}
	var bounds [3]ops.Value
	if len(args) == 0 || len(args) > len(bounds) {
		return nil, errArguments
	}
	for i, arg := range args {
		bounds[i] = plain(arg)
	}
	return newSlice(bounds, span)
}

// fold makes a builtin that combines all items with an operator, as sum does.
func fold(op string, start int) builtinFunc {
	return unaryBuiltin(func(m *machine, v ops.Value, span diag.Span) (ops.Value, error) {
		items, err := m.itemsOf(v, span)
		var total ops.Value = number(start)
		for i := 0; i < len(items) && err == nil; i++ {
			total, err = m.combine(op, m.textOf(span), span, total, items[i])
		}
		return total, err
	})
}

// extreme makes min from "<=" and max from ">=".
func extreme(relation string) builtinFunc {
	return func(m *machine, args []ops.Value, span diag.Span) (ops.Value, error) {
		if len(args) == 1 {
			args, _ = itemsIn(args[0])
		}
		if len(args) == 0 || slices.ContainsFunc(args, isTensor) {
			return nil, errArguments
		}
		best := args[0]
		for _, other := range args[1:] {
			keeps, err := m.combine(relation, "", span, best, other)
			if err != nil {
				return nil, err
			}
			if keeps == ops.Bool(false) {
				best = other
			}
		}
		return best, nil
	}
}

func absolute(m *machine, v ops.Value, span diag.Span) (ops.Value, error) {
	if isTensor(v) {
		return m.operate("abs", m.textOf(span), span, v)
	}
	negated, err := m.combine("-", "", span, number(0), v)
	if err != nil {
		return nil, err
	}
	return extreme(">=")(m, []ops.Value{v, negated}, span)
}

func rounding(round func(float64) float64) builtinFunc {
	return unaryBuiltin(func(_ *machine, v ops.Value, span diag.Span) (ops.Value, error) {
		if size, whole := asInteger(v); whole {
			return size, nil
		}
		f, isFloat := plain(v).(ops.Float)
		switch {
		case !isFloat:
			return nil, errArguments
		case math.IsNaN(float64(f)):
			return nil, errUnknownFloat(span)
		case math.Abs(float64(f)) >= math.MaxInt64:
			return nil, graph.BeyondLimit(dim.ErrOverflow, span)
		}
		return dim.Of(int64(round(float64(f)))), nil
	})
}

func floatFunction(apply func(float64) float64) builtinFunc {
	return unaryBuiltin(func(_ *machine, v ops.Value, _ diag.Span) (ops.Value, error) {
		if text, isText := v.(ops.Str); isText {
			if f, err := strconv.ParseFloat(string(text), 64); err == nil {
				return ops.Float(apply(f)), nil
			}
		}
		if f, ok := asFloat(plain(v)); ok {
			return ops.Float(apply(f)), nil
		}
		return nil, errArguments
	})
}
