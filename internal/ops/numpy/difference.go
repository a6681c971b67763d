package numpy

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// differenceOps returns the rows of the functions that combine neighbours along an axis.
func differenceOps() []ops.Op {
	const spacings = "(dx): operand = ..., (_dy): operand = ..., (_dz): operand = ..., (_dw): operand = ..."
	return []ops.Op{
		{Names: "diff", Signature: "x, n: int = 1, axis: int = -1, prepend: tensor = ..., append: tensor = ...", Forms: ops.Function, Copies: ops.Computes,
			Run: diff, Help: "The differences of neighbours along an axis, n times over."},
		uncountedOp("ediff1d", "(x)|ary: tensor, to_end: tensor = None, to_begin: tensor = None", ops.Function, flatDiff,
			"The differences of neighbours in the flattened array."),
		kernel.WithPick(uncountedOp("gradient", "(x): tensor, "+spacings+", *, axis: ints = None, edge_order: int = 1", ops.Function, gradient,
			"The slope along each axis, keeping the order of the strides."), "", gradientOutputs),
		uncountedOp("trapezoid", "y: tensor, x: tensor = None, dx: operand = 1.0, axis: int = -1", ops.Function, trapezoid, "Integrate along an axis."),
		uncountedOp("unwrap", "(x)|p: tensor, discont: number = None, axis: int = -1, *, period: number = 6.283185307179586", ops.Function, unwrap,
			"Remove jumps of a period, in a copy that keeps the order of the strides."),
	}
}

func diff(c *ops.Call) (ops.Result, error) {
	switch n := c.Int("n"); {
	case n == 0:
		return c.Same()
	case n < 0:
		return ops.Result{}, ops.Reject(ops.BadArgument, "n cannot be negative")
	case n > layout.MaxRank:
		return ops.Result{}, ops.NeedsBinding("differences of so high an order")
	}
	return uncounted(differences)(c)
}

// axisOfNeighbours checks that an operand has the axis that the call names, and returns it.
func axisOfNeighbours(k *kernel.Call, o kernel.Operand) int {
	kernel.Check(kernel.CheckRank(o, 1, layout.MaxRank))
	return kernel.Must(k.Axis("axis", o.Rank()))
}

// neighbourDifference is o[1:] - o[:-1] along an axis, or != for bools.
func neighbourDifference(k *kernel.Call, o kernel.Operand, d int) kernel.Operand {
	later, _, _ := IndexItem(k.Call, o.Layout, d, ops.Slice{Start: dim.Of(1)})
	return arithmetic(k, o.With(later)) // the other operand differs only in its offset
}

func differences(k *kernel.Call) (layout.Layout, error) {
	x := k.Input()
	d := axisOfNeighbours(k, x)
	var parts []kernel.Operand
	for _, name := range [...]string{"prepend", "x", "append"} {
		if part := k.OptionalArg(name); part != nil && part.Rank() == 0 {
			parts = append(parts, part.With(part.BroadcastTo(k.Env, rules.ReducedShape(x.Shape(), []int{d}, true))))
		} else if part != nil {
			parts = append(parts, *part)
		}
	}
	if len(parts) > 1 {
		x = afterConcatenate(k, d, parts...)
	}
	for range k.Int("n") {
		x = neighbourDifference(k, x, d)
	}
	return x.Layout, nil
}

func flatDiff(k *kernel.Call) (layout.Layout, error) {
	flat, _ := flatOrAlong(k)
	count := neighbourDifference(k, temporary(flat), 0).Count()
	for _, name := range [...]string{"to_begin", "to_end"} {
		if end := k.OptionalArg(name); end != nil {
			kernel.Check(checkCasting(k.Call, *end, flat.DType))
			count = count.Add(end.Count())
		}
	}
	kernel.Check(k.CheckDType(flat.DType, kernel.Numeric))
	return newVector(k, count, flat.DType), nil
}

// gradientAxes checks gradient's arguments, and returns the axis of each output.
func gradientAxes(k *kernel.Call) []int {
	axes, spacings := listedAxes(k), k.Operands()[1:]
	if len(spacings) > 0 && len(spacings) != len(axes) && (len(spacings) > 1 || spacings[0].Rank() > 0) {
		kernel.Check(ops.Raise(ops.TypeError, ops.BadArgument, "gradient takes one spacing, or one for each of the %d axes", len(axes)))
	}
	for i := range spacings {
		if spacings[i].Rank() > 0 {
			kernel.Check(k.CheckShape(spacings[i], k.X.Axes[axes[i]].Size))
			if !k.AtLeast(spacings[i].Count(), 2) {
				kernel.Check(ops.Raise(ops.IndexError, ops.ShapeMismatch, "a gradient needs at least 2 coordinates"))
			}
		}
	}
	order := k.Int("edge_order")
	if order > 2 {
		kernel.Check(ops.Reject(ops.BadArgument, "edge_order is 1 or 2"))
	} else if order < 1 {
		kernel.Check(ops.NoRule("an edge_order below 1", "give 1 or 2"))
	}
	for _, d := range axes {
		if !k.AtLeast(k.X.Axes[d].Size, int64(order)+1) {
			kernel.Check(ops.Reject(ops.ShapeMismatch, "axis %d needs at least %d elements for a gradient", d, order+1))
		}
		kernel.Check(k.CheckDType(k.X.DType, kernel.Numeric))
	}
	return axes
}

func gradientOutputs(k *kernel.Call) (int, bool) {
	count := len(gradientAxes(k))
	return count, count != 1
}

func gradient(k *kernel.Call) (layout.Layout, error) {
	kernel.Must(kernel.Pick(k.Call, len(gradientAxes(k))))
	x := afterCast(k, k.X.Layout, ops.NumPy.FloatOf(k.X.DType))
	return emptyLike(k.Env, x, "K", x.DType), nil
}

func trapezoid(k *kernel.Call) (layout.Layout, error) {
	y, widths := k.Input(), k.Arg("dx")
	d, outside := k.Axis("axis", y.Rank())
	if x := k.OptionalArg("x"); x != nil && x.Rank() != 1 {
		widths = neighbourDifference(k, *x, axisOfNeighbours(k, *x))
	} else if x != nil && outside == nil {
		shape := ops.WithLeadingOnes(nil, y.Rank())
		shape[d] = neighbourDifference(k, *x, 0).Count()
		widths = temporary(newArray(k, shape, x.DType))
	}
	kernel.Check(ops.As(ops.IndexError, outside))
	heights := neighbourDifference(k, y, d)
	areas := trueDivide.of(k, orReused(k, arithmetic(k, widths, heights), heights, widths), anyFloat(k))
	d = kernel.Must(k.Axis("axis", areas.Rank()))
	return reduceLayout(k, areas.Layout, []int{d}, areas.DType, false), nil
}

func unwrap(k *kernel.Call) (layout.Layout, error) {
	axisOfNeighbours(k, k.Input())
	kernel.Check(k.CheckDType(k.X.DType, kernel.NonComplex))
	if period := k.Value("period"); !ops.Is[ops.Float](period) {
		kernel.Check(rules.CheckOverflow(k.Call, period, k.X.DType))
	}
	if k.X.DType.Class() == layout.Unsigned && !ops.Is[ops.Float](k.Value("period")) {
		kernel.Check(ops.NoRule("unwrap of unsigned integers with a whole period", "convert them to a signed dtype"))
	}
	return emptyLike(k.Env, k.X.Layout, "K", resultType(k.Input(), k.Arg("period"))), nil
}
