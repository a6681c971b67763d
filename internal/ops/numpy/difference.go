package numpy

import (
	"cmp"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// differenceOps returns the rows of the functions that combine neighbours along an axis.
func differenceOps() []ops.Op {
	const spacings = "(dx): operand = ..., (_dy): operand = ..., (_dz): operand = ..., (_dw): operand = ..."
	gradientOp := recipeOp("gradient", "(x): tensor, "+spacings+", *, axis: ints = None, edge_order: int = 1, pick: int = 0", gradient,
		"The slope along each axis, keeping the order of the strides.")
	gradientOp.Outputs = func(c *ops.Call) (dim.Dim, bool, error) {
		r := &recipe{Call: &kernel.Call{Call: c}}
		count := len(gradientAxes(r))
		return dim.Of(int64(count)), count != 1, r.err
	}
	return []ops.Op{
		{Names: "diff", Signature: "x, n: int = 1, axis: int = -1, prepend: tensor = ..., append: tensor = ...", Forms: ops.Function, Copies: ops.Computes,
			Run: diff, Help: "The differences of neighbours along an axis, n times over."},
		recipeOp("ediff1d", "(x)|ary: tensor, to_end: tensor = None, to_begin: tensor = None", flatDiff, "The differences of neighbours in the flattened array."),
		gradientOp,
		recipeOp("trapezoid", "y: tensor, x: tensor = None, dx: operand = 1.0, axis: int = -1", trapezoid, "Integrate along an axis."),
		recipeOp("unwrap", "(x)|p: tensor, discont: number = None, axis: int = -1, *, period: number = 6.283185307179586", unwrap,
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
	return recipeRule(differences).run(c)
}

// axisOfNeighbours checks that an operand has the axis that the call names, and returns it.
func (r *recipe) axisOfNeighbours(o kernel.Operand) (int, bool) {
	d, err := r.Axis("axis", o.Rank())
	return d, r.check(cmp.Or(kernel.CheckRank(o, 1, layout.MaxRank), err))
}

// difference is o[1:] - o[:-1] along an axis, or != for bools.
func (r *recipe) difference(o kernel.Operand, d int) kernel.Operand {
	later, _, _ := indexItem(r.Call.Call, o.Layout, d, ops.Slice{Start: dim.Of(1)})
	return r.arithmetic(o.With(later)) // the other operand differs only in its offset
}

func differences(r *recipe) layout.Layout {
	x := r.Input()
	d, ok := r.axisOfNeighbours(x)
	if !ok {
		return layout.Layout{}
	}
	var parts []kernel.Operand
	for _, name := range [...]string{"prepend", "x", "append"} {
		if part := r.OptionalArg(name); part != nil && part.Rank() == 0 {
			parts = append(parts, part.With(part.BroadcastTo(r.Env, rules.ReducedShape(x.Shape(), []int{d}, true))))
		} else if part != nil {
			parts = append(parts, *part)
		}
	}
	if len(parts) > 1 {
		x = r.joined(d, parts...)
	}
	for i := 0; i < r.Int("n") && r.err == nil; i++ {
		x = r.difference(x, d)
	}
	return x.Layout
}

func flatDiff(r *recipe) layout.Layout {
	flat, _ := r.flatOrAlong()
	count := r.difference(temporary(flat), 0).Count()
	for _, name := range [...]string{"to_begin", "to_end"} {
		if end := r.OptionalArg(name); end != nil {
			r.check(checkSameKind(*end, flat.DType))
			count = count.Add(end.Count())
		}
	}
	r.check(r.CheckDType(flat.DType, kernel.Numeric))
	return newArray(r.Call, []dim.Dim{count}, flat.DType)
}

// gradientAxes checks gradient's arguments, and returns the axis of each output.
func gradientAxes(r *recipe) []int {
	axes, spacings := r.listedAxes(), r.Operands()[1:]
	if len(spacings) > 0 && len(spacings) != len(axes) && (len(spacings) > 1 || spacings[0].Rank() > 0) {
		r.check(ops.Raise(ops.TypeError, ops.BadArgument, "gradient takes one spacing, or one for each of the %d axes", len(axes)))
	}
	for i := 0; i < len(spacings) && r.err == nil; i++ {
		if spacings[i].Rank() > 0 {
			r.check(r.CheckShape(spacings[i], r.X.Axes[axes[i]].Size))
			if !r.AtLeast(spacings[i].Count(), 2) {
				r.check(ops.Raise(ops.IndexError, ops.ShapeMismatch, "a gradient needs at least 2 coordinates"))
			}
		}
	}
	order := r.Int("edge_order")
	if order > 2 {
		r.check(ops.Reject(ops.BadArgument, "edge_order is 1 or 2"))
	} else if order < 1 {
		r.check(ops.NoRule("an edge_order below 1", "give 1 or 2"))
	}
	for _, d := range axes {
		if r.err == nil && !r.AtLeast(r.X.Axes[d].Size, int64(order)+1) {
			r.check(ops.Reject(ops.ShapeMismatch, "axis %d needs at least %d elements for a gradient", d, order+1))
		}
		r.check(r.CheckDType(r.X.DType, kernel.Numeric))
	}
	return axes
}

func gradient(r *recipe) layout.Layout {
	_, err := rules.Pick(r.Call.Call, len(gradientAxes(r)))
	r.check(err)
	x := r.converted(r.Input(), ops.NumPy.FloatOf(r.X.DType))
	return emptyLike(r.Env, x.Layout, "K", x.DType)
}

func trapezoid(r *recipe) layout.Layout {
	y, widths := r.Input(), r.Arg("dx")
	d, outside := r.Axis("axis", y.Rank())
	if x := r.OptionalArg("x"); x != nil && x.Rank() != 1 {
		if along, ok := r.axisOfNeighbours(*x); ok {
			widths = r.difference(*x, along)
		}
	} else if x != nil && outside == nil {
		shape := ops.WithLeadingOnes(nil, y.Rank())
		shape[d] = r.difference(*x, 0).Count()
		widths = temporary(newArray(r.Call, shape, x.DType))
	}
	if !r.check(ops.As(ops.IndexError, outside)) {
		return layout.Layout{}
	}
	heights := r.difference(y, d)
	areas := r.loop(trueDivide(), r.reusing(r.arithmetic(widths, heights), heights, widths), r.float())
	d, err := r.Axis("axis", areas.Rank())
	r.check(err)
	return reduceLayout(r.Call, areas.Layout, []int{d}, areas.DType, false)
}

func unwrap(r *recipe) layout.Layout {
	r.axisOfNeighbours(r.Input())
	r.check(r.CheckDType(r.X.DType, kernel.NonComplex))
	r.check(rules.CheckOverflow(r.Call.Call, r.Value("period"), r.X.DType))
	if r.X.DType.Class() == layout.Unsigned && !ops.Is[ops.Float](r.Value("period")) {
		r.check(ops.NoRule("unwrap of unsigned integers with a whole period", "convert them to a signed dtype"))
	}
	return emptyLike(r.Env, r.X.Layout, "K", resultType(r.Input(), r.Arg("period")))
}
