package numpy

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

const (
	axesOnly      = "x, axis: ints = None, *, keepdims: truth = False"
	axesAndDType  = "x, axis: ints = None, dtype: dtype = None, *, keepdims: truth = False"
	spreadOptions = ", ddof|correction: number = 0, mean: default = ..." + noMask
)

func reduceOps() []ops.Op {
	row := func(names, signature string, rule kernel.LayoutRule, help string) ops.Op {
		return rules.ComputeOp(names, signature, rule, help).WithOut(ops.PlainOut)
	}
	return []ops.Op{
		row("sum prod", axesAndDType+initial+mask, withMask(sum), "Reduce axes. The other axes keep their order in memory."),
		row("mean", axesAndDType+mask, withMask(mean), "As sum; integers give float64."),
		row("var std", axesAndDType+spreadOptions, variance, "As mean."),
		row("max min", axesOnly+initial+mask, withMask(amax), "As sum; an empty axis is an error."),
		{Names: "amax amin", Signature: axesOnly + initial + mask, Forms: ops.Function, Copies: ops.Computes, Run: kernel.Compute(withMask(amax)),
			Help: "As max and min.", Out: ops.PlainOut},
		row("any all", axesOnly+mask, withMask(anyAll), "As sum, giving bool."),
		row("argmax argmin", "x, axis: int = None, *, keepdims: truth = False", argmax, "The index of the largest or smallest element, in C order."),
		row("cumsum cumprod", "x, axis: int = None, dtype: dtype = None", cumsum, "Running totals along an axis."),
	}
}

// namedAxes returns the axes that the call names, or all. If lenient, a 0-d array accepts axis 0 or -1.
func namedAxes(c *ops.Call, lenient bool) ([]int, error) {
	switch axis := c.Value("axis"); {
	case axis == nil:
		return layout.RowMajor(c.X.Rank()), nil
	case ops.Is[ops.List](axis):
		return nil, ops.Raise(ops.TypeError, ops.BadArgument, "several axes go in a tuple here, not in a list")
	case lenient && c.X.Rank() == 0 && !ops.IsSequence(axis):
		_, err := c.Axis("axis", 1)
		return nil, err
	}
	return c.Axes("axis", c.X.Rank())
}

// reduceLayout returns the layout of a reduction of l. The remaining axes keep their order in memory.
func reduceLayout(k *kernel.Call, l layout.Layout, reduced []int, dtype layout.DType, keep bool) layout.Layout {
	operands := []layout.Layout{l}
	if mask := k.Tensor("where"); mask != nil {
		operands = append(operands, mask.Layout)
	}
	order := layout.IteratorOrder(k.Env, l.Shape(), operands...)
	result := layout.FreshNumPy(k.Env, rules.ReducedShape(l.Shape(), reduced, true), dtype, order).WithEdgesOf(l)
	for d := l.Rank() - 1; d >= 0 && !keep; d-- {
		if slices.Contains(reduced, d) {
			result = result.Select(d, dim.Of(0))
		}
	}
	return result
}

// withMask adds the checks of where and initial to a reduction.
func withMask(reduce kernel.LayoutRule) kernel.LayoutRule {
	return func(k *kernel.Call) (layout.Layout, error) {
		if mask := maskOf(k); mask != nil {
			kernel.Check(k.CheckBroadcastsTo(*mask, k.X.Shape()))
		}
		result := kernel.Must(reduce(k))
		return result, rules.CheckOverflow(k.Call, rules.Truncate(k.Value("initial")), result.DType)
	}
}

// sumDType widens integers to 64 bits, unless the call names a dtype.
func sumDType(k *kernel.Call) layout.DType {
	switch k.X.DType.Class() {
	case layout.Boolean, layout.Signed:
		return k.DType(layout.Int64)
	case layout.Unsigned:
		return k.DType(layout.Uint64)
	}
	return k.DType(k.X.DType)
}

// reduceInput is reduceLayout along the axes that the call names.
func reduceInput(k *kernel.Call, dtype layout.DType) (layout.Layout, error) {
	reduced, err := namedAxes(k.Call, true)
	return reduceLayout(k, k.X.Layout, reduced, dtype, k.Bool("keepdims")), err
}

func sum(k *kernel.Call) (layout.Layout, error) { return reduceInput(k, sumDType(k)) }

func anyAll(k *kernel.Call) (layout.Layout, error) { return reduceInput(k, layout.Bool) }

func amax(k *kernel.Call) (layout.Layout, error) {
	reduced := kernel.Must(namedAxes(k.Call, true))
	switch {
	case k.Has("initial"):
	case k.Has("where"):
		return layout.Layout{}, ops.Reject(ops.BadArgument, "with where, %s needs an initial value", k.Op.Called())
	default:
		kernel.Check(rules.CheckNotEmptyAlong(k, reduced))
	}
	return reduceInput(k, k.X.DType)
}

func mean(k *kernel.Call) (layout.Layout, error) {
	reduced, err := namedAxes(k.Call, k.Has("where"))
	return meanOf(k, k.X.Layout, reduced, k.Bool("keepdims")), err
}

func meanOf(k *kernel.Call, l layout.Layout, reduced []int, keep bool) layout.Layout {
	mean := reduceLayout(k, l, reduced, k.DType(ops.NumPy.FloatOf(l.DType)), keep)
	if l.DType == layout.Float16 && !k.Has("dtype") { // summed in float32, then converted as astype would
		mean = emptyLike(k.Env, mean, "K", mean.DType)
	}
	return mean
}

// variance reduces x - mean(x), so the result has the memory order of that difference.
func variance(k *kernel.Call) (layout.Layout, error) {
	x, reduced := k.Input(), kernel.Must(namedAxes(k.Call, false))
	mean := reduceLayout(k, x.Layout, reduced, k.DType(ops.NumPy.FloatOf(x.DType)), true)
	deviation := arithmetic(k, x, x.With(mean)).Layout
	return reduceLayout(k, deviation, reduced, k.DType(deviation.DType.RealPart()), k.Bool("keepdims")), nil
}

func argmax(k *kernel.Call) (layout.Layout, error) {
	reduced := kernel.Must(namedAxes(k.Call, true))
	readInCOrder(k, k.Input().With(withAxesLast(k.X.Layout, reduced...)), true)
	return newArray(k, rules.ReducedShape(k.X.Shape(), reduced, k.Bool("keepdims")), layout.Int64), rules.CheckNotEmptyAlong(k, reduced)
}

func cumsum(k *kernel.Call) (layout.Layout, error) {
	kernel.Must(namedAxes(k.Call, true))
	if !k.Has("axis") || k.X.Rank() == 0 {
		readInCOrder(k, k.Input(), false)
		return newVector(k, k.X.Count(), sumDType(k)), nil
	}
	return reduceLayout(k, k.X.Layout, nil, sumDType(k), true), nil
}
