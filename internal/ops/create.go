package ops

import (
	"math"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// create makes a new input of a shape, in the format or order that the call asks for.
func (c *Call) create(shape []dim.Dim, fallback layout.DType) (Result, error) {
	if err := c.checkSizes(shape); err != nil {
		return Result{}, err
	}
	if c.Op.Framework == NumPy {
		return c.createArray(shape, c.dtype(fallback))
	}
	l, err := c.pack(c.format(ContiguousFormat), shape, c.dtype(fallback))
	if err != nil {
		return Result{}, err
	}
	if err := c.checkOptions(l.DType); err != nil {
		return Result{}, err
	}
	return created(c.withOptions(c.fresh(l)))
}

// dtypeOfNumbers returns the dtype that the framework gives to Python's numbers; nil values have no say.
func (c *Call) dtypeOfNumbers(values ...Value) layout.DType {
	dtype := layout.NoDType
	for _, v := range values {
		switch {
		case is[Float](v):
			return c.Op.Framework.DefaultDType()
		case is[dim.Dim](v):
			dtype = layout.Int64
		case is[Bool](v) && dtype == layout.NoDType:
			dtype = layout.Bool
		}
	}
	if dtype == layout.NoDType {
		return c.Op.Framework.DefaultDType()
	}
	return dtype
}

// literal makes a tensor from a number or from nested lists of numbers.
func (c *Call) literal(data Value) (Result, error) {
	var shape []dim.Dim
	level := []Value{data}
	for len(level) > 0 && isSequence(level[0]) {
		first, _ := Items(level[0])
		var next []Value
		for _, row := range level {
			items, ok := Items(row)
			if !ok || len(items) != len(first) {
				return Result{}, reject(shapeMismatch, "the nested lists differ in length")
			}
			next = append(next, items...)
		}
		shape, level = append(shape, dim.Of(int64(len(first)))), next
	}
	if !all(level, isNumber) {
		return Result{}, diag.Errorf(diag.Unsupported, "%s takes a tensor, or nested lists of numbers alone", c.Op.Name())
	}
	dtype := c.dtype(c.dtypeOfNumbers(level...))
	for _, number := range level {
		if err := c.checkElement(number, dtype); err != nil {
			return Result{}, err
		}
	}
	result, err := c.create(shape, dtype)
	if err == nil {
		result.Tensor.Literal = data
	}
	return result, err
}

// rangeArguments returns arange's start, end and step. A lone bound is the end, unless it is named as the start.
func (c *Call) rangeArguments() (start, end, step Value) {
	start, end, step = c.Value("start"), c.Value("end"), c.Value("step")
	if end == nil && !c.byKeyword("start") {
		start, end = nil, start
	}
	if start == nil {
		start = dim.Of(0)
	}
	if step == nil {
		step = dim.Of(1)
	}
	return start, end, step
}

func truncated(number Value) Value {
	if f, isFloat := number.(Float); isFloat {
		return Float(math.Trunc(float64(f)))
	}
	return number
}

// rangeLength counts the steps from start to end. It is negative if they lead away from end.
func (c *Call) rangeLength(start, end, step Value) (dim.Dim, error) {
	if pace, ok := AsFloat(step); ok && pace == 0 {
		return dim.Dim{}, reject(badArgument, "the step cannot be 0")
	}
	if bounds, whole := Sizes(Tuple{start, end, step}); whole {
		span, pace := bounds[1].Sub(bounds[0]), bounds[2]
		if !c.atLeast(pace, 1) {
			span, pace = span.Neg(), pace.Neg()
		}
		if !c.atLeast(span, 0) {
			return dim.Of(-1), nil
		}
		return ceilDiv(span, pace), nil
	}
	from, fromKnown := AsFloat(start)
	to, toKnown := AsFloat(end)
	pace, paceKnown := AsFloat(step)
	steps := (to - from) / pace
	switch {
	case !fromKnown || !toKnown || !paceKnown || math.IsNaN(steps):
		return dim.Dim{}, diag.Errorf(diag.Unsupported, "a range of floats needs numbers").WithHint("bind its named sizes with --let")
	case steps < 0:
		return dim.Of(-1), nil
	case steps >= math.MaxInt64:
		return dim.Dim{}, diag.Errorf(diag.Limit, "%v", dim.ErrOverflow)
	}
	return dim.Of(int64(math.Ceil(steps))), nil
}

func linspace(c *Call) (Result, error) {
	return c.create([]dim.Dim{c.size("steps")}, c.Op.Framework.DefaultDType())
}

func eye(c *Call) (Result, error) {
	shape := []dim.Dim{c.size("n"), c.size("n")}
	if c.Has("m") {
		shape[1] = c.size("m")
	}
	return c.create(shape, c.Op.Framework.DefaultDType())
}
