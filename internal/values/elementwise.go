package values

import (
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
)

func elementwiseRules() map[string]rule {
	table := map[string]rule{
		"+ add":                    withAlpha(add),
		"- sub subtract":           withAlpha(plain(func(a, b int64) int64 { return a - b }, func(a, b float64) float64 { return a - b })),
		"/ div divide true_divide": divide,
		"** pow power":             power,
		"clamp clip":               clamp,
		"round rint":               roundToWhole,
		"where":                    where,
		"masked_fill":              maskedFill,
		"tril triu":                triangle,
	}
	for names, f := range functions() {
		table[names] = f.apply
	}
	for names, test := range map[string]func(order int) bool{
		"== eq equal":         func(order int) bool { return order == 0 },
		"!= ne not_equal":     func(order int) bool { return order != 0 },
		"< lt less":           func(order int) bool { return order < 0 },
		"<= le less_equal":    func(order int) bool { return order <= 0 },
		"> gt greater":        func(order int) bool { return order > 0 },
		">= ge greater_equal": func(order int) bool { return order >= 0 },
	} {
		table[names] = comparison(test)
	}
	for names, test := range map[string]func(a, b bool) bool{
		"logical_and": func(a, b bool) bool { return a && b },
		"logical_or":  func(a, b bool) bool { return a || b },
		"logical_xor": func(a, b bool) bool { return a != b },
		"logical_not": func(a, _ bool) bool { return !a },
	} {
		table[names] = func(c *call) []cell {
			return c.combine(c.operands(), layout.Bool, layout.Bool, func(a, b cell) cell { return boolCell(test(a.n != 0, b.n != 0)) })
		}
	}
	table["isnan isinf isfinite"] = func(c *call) []cell {
		return c.combine(c.operands(), layout.Float64, layout.Bool, func(a, _ cell) cell {
			return boolCell(c.name != "isnan" && isFinite(a.float()) == (c.name == "isfinite"))
		})
	}
	return table
}

func (c *call) operands() []ops.Value {
	var operands []ops.Value
	for _, v := range c.OperandValues() {
		operands = append(operands, v)
	}
	return operands
}

// dtypeOf returns the dtype that an op gives on some arguments, or NoDType if it fails.
func (c *call) dtypeOf(name string, args []ops.Arg) layout.DType {
	op := catalog.Find(c.Op.Framework, name, c.Op.Forms)
	if op == nil {
		op = catalog.Find(c.Op.Framework, name, ops.AnyForm)
	}
	if op == nil {
		return layout.NoDType
	}
	c.tr.effort += stepEffort
	if bound, err := op.Bind(nil, args, ops.AsMethod); err == nil {
		if result, err := bound.Run(); err == nil && result.Tensor != nil {
			return result.Tensor.DType
		}
	}
	return layout.NoDType
}

// loopDType returns the dtype that arithmetic is done in. In place, that may be wider than the tensor's.
func (c *call) loopDType() layout.DType {
	if !c.step.InPlace || allFit(c.operands(), c.dtype) {
		return c.dtype
	}
	return c.dtypeOf(c.name, c.step.Args)
}

// allFit reports whether the operands are tensors of one dtype, and numbers that leave it as it is.
func allFit(operands []ops.Value, dtype layout.DType) bool {
	return ops.Every(operands, func(v ops.Value) bool {
		if t, isTensor := v.(*ops.Tensor); isTensor {
			return t.DType == dtype
		}
		_, own := cellOf(v)
		return own.Kind() <= dtype.Kind()
	})
}

// operand returns an operand as the loop reads it, or nil.
func (c *call) operand(v ops.Value, loop layout.DType) []cell {
	if loop == layout.NoDType || c.isBlank(v) {
		return nil
	}
	cells := c.spread(v, c.shape, loop)
	t, isTensor := v.(*ops.Tensor)
	if c.isNumPy() || cells == nil || isTensor && t.DType == loop || !isHalf(loop) && !loop.Integer() {
		return cells
	}
	// Some of PyTorch's kernels keep a single number in a wider dtype than the loop's, so it must be the same in both.
	wide := layout.Int64
	if loop.Inexact() {
		wide = layout.Float64
	}
	for i, original := range c.spread(v, c.shape, wide) {
		if cells[i].cast(loop, wide) != original {
			cells[i] = unknown
		}
	}
	return cells
}

// combine applies a function of known elements to one operand or two. It takes the loop's dtype, and gives another.
func (c *call) combine(operands []ops.Value, loop, gives layout.DType, f func(a, b cell) cell) []cell {
	if len(operands) == 0 || len(operands) > 2 || slices.ContainsFunc(operands, c.isBlank) {
		return nil
	}
	read := each.Map(operands, func(v ops.Value) []cell { return c.operand(v, loop) })
	first, second := read[0], read[len(read)-1]
	if first == nil || second == nil {
		return nil
	}
	return c.generate(func(i int) cell {
		if !first[i].known || !second[i].known {
			return unknown
		}
		return f(first[i], second[i]).cast(gives, c.dtype)
	})
}

// apply is the rule of a function.
func (f function) apply(c *call) []cell { return c.arithmetic(f.of) }

func (c *call) loop() loop { return loop{c.loopDType(), c.isNumPy(), c.step.Tensor.Device == ""} }

func (c *call) arithmetic(f func(in loop, a, b cell) cell) []cell {
	operands := c.operands()
	if slices.ContainsFunc(operands, c.isBlank) {
		return nil
	}
	in := c.loop()
	return c.combine(operands, in.dtype, in.dtype, func(a, b cell) cell { return f(in, a, b) })
}

// withAlpha scales the second operand. A kernel may or may not round that product, so it must be exact.
func withAlpha(f function) rule {
	return func(c *call) []cell {
		alpha := c.Value("alpha")
		if alpha == nil || number(alpha) == 1 {
			return f.apply(c)
		}
		if number(alpha) == 0 { // the sign of a zero would depend on whether it is an integer
			return nil
		}
		return c.arithmetic(func(in loop, a, b cell) cell {
			scale := numberAs(alpha, in.dtype)
			if !in.dtype.Inexact() {
				return f.of(in, a, multiply.of(in, b, scale))
			}
			return f.of(in, a, floatCell(times(b.float(), agreed(scale.float(), number(alpha)), in.dtype)))
		})
	}
}

func divide(c *call) []cell {
	switch mode := c.Str("rounding_mode"); {
	case mode == "floor":
		return floorDivide.apply(c)
	case mode == "trunc":
		return truncDivide.apply(c)
	case c.name == "/" && !c.isNumPy() && c.X == nil: // PyTorch multiplies a number by the tensor's reciprocal
		return c.arithmetic(func(in loop, a, b cell) cell { return multiply.of(in, a, trueDivide.of(in, floatCell(1), b)) })
	}
	return trueDivide.apply(c)
}

// power knows that both frameworks square by multiplying, if the exponent is a Python number.
func power(c *call) []cell {
	if operands := c.operands(); len(operands) == 2 && number(operands[1]) == 2 && c.X != nil && !c.X.Scalar {
		return c.arithmetic(func(in loop, a, _ cell) cell { return multiply.of(in, a, a) })
	}
	return raise.apply(c)
}

func roundToWhole(c *call) []cell {
	if c.Int("decimals") != 0 {
		return nil
	}
	return rounding(math.RoundToEven).apply(c)
}

func clamp(c *call) []cell {
	if c.isBlank(c.X) {
		return nil
	}
	in := c.loop()
	cells := c.operand(c.X, in.dtype)
	for side, f := range []function{maximum(), minimum()} {
		if bound := c.Value([]string{"min", "max"}[side]); bound != nil && cells != nil {
			bounds := c.operand(bound, in.dtype)
			if bounds == nil {
				return nil
			}
			cells = c.generate(func(i int) cell { return f.of(in, cells[i], bounds[i]) })
		}
	}
	if cells == nil {
		return nil
	}
	return c.generate(func(i int) cell { return cells[i].cast(in.dtype, c.dtype) })
}

func comparison(test func(order int) bool) rule {
	isInexact := func(v ops.Value) bool {
		t, isTensor := v.(*ops.Tensor)
		return isTensor && t.DType.Inexact() || ops.Is[ops.Float](v)
	}
	return func(c *call) []cell {
		operands := c.operands()
		if len(operands) != 2 || slices.ContainsFunc(operands, c.isBlank) {
			return nil
		}
		common := layout.Int64 // NumPy compares any two integers exactly
		if !c.isNumPy() || slices.ContainsFunc(operands, isInexact) {
			common = c.dtypeOf("*", []ops.Arg{{Value: operands[0]}, {Value: operands[1]}})
		}
		return c.combine(operands, common, layout.Bool, func(a, b cell) cell { return boolCell(test(compare(a, b, common))) })
	}
}

func where(c *call) []cell {
	if len(c.operands()) == 1 {
		return nonzero(c)
	}
	return c.choose(c.Value("condition"), c.Value("x"), c.Value(ops.ByFramework(c.Op.Framework, "other", "y")))
}

func maskedFill(c *call) []cell { return c.choose(c.Value("mask"), c.Value("value"), c.X) }

func (c *call) choose(condition, ifTrue, ifFalse ops.Value) []cell {
	if c.isBlank(condition) {
		return nil
	}
	conditions, choices := c.spread(condition, c.shape, layout.Bool), [2][]cell{c.filled(ifFalse), c.filled(ifTrue)}
	if conditions == nil || choices[0] == nil || choices[1] == nil {
		return nil
	}
	return c.generate(func(i int) cell {
		if !conditions[i].known {
			return unknown
		}
		return choices[conditions[i].n][i]
	})
}

func triangle(c *call) []cell {
	cells := c.filled(c.X)
	if cells == nil || len(c.shape) < 2 {
		return nil
	}
	rows, columns, diagonal := c.shape[len(c.shape)-2], c.shape[len(c.shape)-1], c.Int("diagonal")+c.Int("k")
	return c.generate(func(i int) cell {
		if above := i%columns - i/columns%rows; above == diagonal || above > diagonal == (c.name == "triu") {
			return cells[i]
		}
		return intCell(0)
	})
}
