package values

import (
	"cmp"
	"math"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	opsrules "github.com/tlayout/tlayout/internal/ops/rules"
)

// sourceRules has the ops that do not read the elements of their input.
func sourceRules() map[string]rule {
	return map[string]rule{
		"zeros zeros_like new_zeros zero": func(c *call) []cell { return c.filled(dim.Of(0)) },
		"ones ones_like new_ones":         func(c *call) []cell { return c.filled(dim.Of(1)) },
		"full full_like new_full":         func(c *call) []cell { return c.filled(c.Value("fill_value")) },
		"fill":                            func(c *call) []cell { return c.filled(c.Value("value")) },
		"copy":                            func(c *call) []cell { return c.filled(c.Value("src")) },
		"eye identity":                    eye,
		"arange":                          arange,
		"linspace":                        linspace,

		"tensor as_tensor new_tensor array asarray asanyarray":                                  fromData,
		"Tensor FloatTensor DoubleTensor HalfTensor LongTensor IntTensor ByteTensor BoolTensor": fromList,
	}
}

func fromData(c *call) []cell {
	return c.filled(c.Value(ops.ByFramework(c.Op.Framework, "data", "object")))
}

// fromList is for a class such as LongTensor, which takes integers and tuples as sizes.
func fromList(c *call) []cell {
	if !ops.Is[ops.List](c.Value("data")) {
		return nil
	}
	return fromData(c)
}

func eye(c *call) []cell {
	columns, diagonal := c.shape[1], c.Int("k")
	return c.generate(func(i int) cell { return boolCell(i%columns-i/columns == diagonal).cast(layout.Bool, c.dtype) })
}

func arange(c *call) []cell {
	from, _, by := opsrules.RangeArguments(c.Call)
	start, step := number(from), number(by)
	switch {
	case c.dtype.Inexact() && c.isNumPy() && !isHalf(c.dtype):
		// NumPy steps by the distance between the first two elements, and may or may not fuse the multiplication.
		first, second := round(start, c.dtype), round(start+step, c.dtype)
		step = round(second-first, c.dtype)
		return c.generate(func(i int) cell {
			if i < 2 {
				return floatCell([]float64{first, second}[i])
			}
			separate := float64(round(float64(i)*step, c.dtype)) + first
			return floatCell(agreed(round(separate, c.dtype), round(math.FMA(float64(i), step, first), c.dtype)))
		})
	case c.dtype.Inexact():
		return c.progression(start, step)
	case start != math.Trunc(start) || step != math.Trunc(step):
		return nil
	}
	first, stride := numberAs(from, layout.Int64), numberAs(by, layout.Int64)
	if !first.known || !stride.known {
		return nil
	}
	return c.generate(func(i int) cell { return fit(first.n+int64(i)*stride.n, c.dtype) })
}

// progression returns start, start + step and so on, if no way to compute them has to round.
func (c *call) progression(start, step float64) []cell {
	last := start + float64(count(c.shape)-1)*step
	if !addsExactly(min(lowestBit(start), lowestBit(step)), max(math.Abs(start), math.Abs(last), math.Abs(last-start)), c.dtype) || isMinusZero(start) {
		return nil
	}
	return c.generate(func(i int) cell { return floatCell(start + float64(i)*step) })
}

func linspace(c *call) []cell {
	if len(c.Tensors()) > 0 {
		return nil
	}
	start, end := number(c.Value("start")), number(cmp.Or(c.Value("end"), c.Value("stop")))
	gaps := count(c.shape)
	if !c.isNumPy() || c.Bool("endpoint") {
		gaps--
	}
	step := (end - start) / float64(max(gaps, 1))
	if !c.isNumPy() {
		if !c.dtype.Inexact() || isMinusZero(end) || math.FMA(step, float64(max(gaps, 1)), start) != end ||
			!addsExactly(min(lowestBit(start), lowestBit(end)), math.Abs(end-start), c.dtype) {
			return nil
		}
		return c.progression(start, step)
	}
	// NumPy computes in float64, with a separate op for each rounding.
	return c.generate(func(i int) cell {
		f := float64(float64(i)*step) + start
		if i == gaps && i > 0 {
			f = end
		} else if step == 0 && start != end {
			return unknown
		}
		if c.dtype.Integer() {
			f = math.Floor(f)
		}
		return floatCell(f).cast(layout.Float64, c.dtype)
	})
}
