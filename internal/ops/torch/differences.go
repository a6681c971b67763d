package torch

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// differenceOps returns the rows of the ops that combine neighbours along a dim.
func differenceOps() []ops.Op {
	const sampled = "y: tensor, x: tensor = ..., *, dx: number = ..., dim: int = -1"
	gradientRow := compositeOp("gradient", "x, *, spacing: any = None, dim: ints = None, edge_order: int = 1, pick: int = 0", ops.Function, ops.Computes, gradient,
		"The slope along each dim, from central differences; joined as by cat.")
	gradientRow.Outputs = func(c *ops.Call) (dim.Dim, bool, error) {
		if c.Has("dim") && len(dimsOrAll(c)) == 0 {
			return dim.Dim{}, true, ops.NeedsBinding("a gradient along no dims")
		}
		return dim.Of(int64(len(dimsOrAll(c)))), true, nil
	}
	return []ops.Op{
		withCheck(checkDiffOrder, compositeOp("diff", "x, n: int = 1, dim|axis: int = -1, prepend: tensor = None, append: tensor = None", methodAndFunction, ops.Computes, difference,
			"The differences of neighbours, n times over; in the order of the input's strides.").WithOut(ops.StrictOut)),
		gradientRow,
		compositeOp("trapezoid trapz", sampled, ops.Function, ops.Computes, trapezoid, "The area under sampled values."),
		compositeOp("cumulative_trapezoid", sampled, ops.Function, ops.Computes, cumulativeTrapezoid, "The running area under sampled values; row-major."),
	}
}

// checkDiffOrder rejects a tensor in the place of n.
func checkDiffOrder(c *ops.Call) *diag.Error {
	if c.ByPosition("prepend") && !c.ByPosition("n") {
		return diag.Errorf(diag.Syntax, "diff takes an integer for n, not a tensor").WithHint("write prepend= or append=")
	}
	return nil
}

// part is t's slice from start to stop along a dim. A bound may be nil.
func part(k *kernel.Call, t *ops.Tensor, d int, start, stop any) *ops.Tensor {
	l, _, err := indexItem(k.Call, t.Layout, kernel.Must(ops.WrapAxis(d, t.Rank())), ops.Slice{Start: kernel.ArgOf(start).Value, Stop: kernel.ArgOf(stop).Value})
	return t.WithLayout(kernel.Must(l, err))
}

// neighbours applies an op to each element and the one before it.
func neighbours(k *kernel.Call, op string, t *ops.Tensor, d int) *ops.Tensor {
	return k.Apply(op, part(k, t, d, 1, nil), part(k, t, d, nil, -1))
}

func difference(k *kernel.Call) *ops.Tensor {
	const mostRounds = 256
	x, rounds := k.X, k.Int("n")
	kernel.Check(kernel.CheckRank(k.Input(), 1, layout.MaxRank), checkNotNegative(k, "n", ops.BadArgument))
	d := kernel.Must(k.Axis("dim", x.Rank()))
	parts := slices.DeleteFunc(ops.Tuple{k.Value("prepend"), x, k.Value("append")}, func(v ops.Value) bool { return v == nil })
	operands := []kernel.Operand{k.Input()}
	for _, part := range parts {
		operands = append(operands, k.Operand(part, "a tensor"))
	}
	_, _, err := rules.JoinedShape(k, operands, d)
	kernel.Check(err)
	if rounds == 0 {
		return k.Apply("clone", x)
	}
	if len(parts) > 1 {
		x = k.Apply("cat", parts, d)
	}
	op := "sub"
	if x.DType == layout.Bool {
		op = "logical_xor"
	}
	for round := 0; round < rounds && k.AtLeast(x.Axes[d].Size, 1); round++ {
		k.NeedsBindingIf(round == mostRounds, "a difference of an order above 256")
		x = neighbours(k, op, x, d)
	}
	return x
}

func gradient(k *kernel.Call) *ops.Tensor {
	x, order, named := k.X, k.Int("edge_order"), dimsOrAll(k.Call)
	spacing := cmp.Or[ops.Value](k.Value("spacing"), ops.Float(1))
	if t := k.Tensor("spacing"); t != nil && t.Rank() == 0 && t.DType.Class() != layout.Complex && !t.RequiresGrad() { // it is read as a number
		spacing = ops.Float(1)
	}
	spacings := oneForEach(spacing, len(named))
	k.NoRuleIf(!ops.Every(spacings, ops.IsNumber) && !(ops.IsSequence(spacing) && ops.Every(spacings, ops.Is[*ops.Tensor])),
		"this kind of spacing", "give a number, a list of numbers, or a list of coordinate vectors")
	k.RejectIf(x.DType == layout.Uint8, ops.WrongDType, "PyTorch does not define this op on uint8")
	k.RejectIf(len(spacings) != len(named), ops.BadArgument, "there are %d spacings for %d dims", len(spacings), len(named))
	k.RejectIf(order != 1 && order != 2, ops.BadArgument, "edge_order is 1 or 2, not %d", order)
	dims := kernel.Must(ops.WrapAxes(named, x.Rank()))
	for _, d := range dims {
		k.RejectIf(!k.AtLeast(x.Axes[d].Size, int64(order)+1), ops.ShapeMismatch, "dim %d needs more than %d elements, and has %v", d, order, x.Axes[d].Size)
	}
	for i, spacing := range spacings {
		coordinates, uneven := spacing.(*ops.Tensor)
		k.NoRuleIf(uneven && (coordinates.Rank() != 1 || !k.Env.NeedEq(coordinates.Count(), x.Axes[dims[i]].Size)),
			"these coordinates", "give a vector with one coordinate for each position along the dim")
	}
	pick := kernel.Must(kernel.Pick(k.Call, len(dims)))
	if !x.DType.Inexact() {
		k.MayCopyInside()
	}
	return slopeAlong(k, dims[pick], spacings[pick], order)
}

// slopeAlong joins the one-sided differences at a dim's two ends to the central ones between them.
func slopeAlong(k *kernel.Call, d int, spacing ops.Value, order int) *ops.Tensor {
	x := k.X
	quotient := func(later, earlier *ops.Tensor) *ops.Tensor {
		return k.Apply("div", k.Apply("sub", later, earlier), spacing)
	}
	weighted := func(weight any, first, second, third *ops.Tensor) *ops.Tensor {
		return k.Apply("add", k.Apply("add", k.Apply("mul", weight, first), k.Apply("mul", weight, second)), k.Apply("mul", weight, third))
	}
	at := func(i int) *ops.Tensor { return k.Apply("narrow", x, d, i, 1) }
	var middle *ops.Tensor
	var edgeWeight ops.Value = ops.Float(0.5)
	if coordinates, uneven := spacing.(*ops.Tensor); uneven {
		steps, shape := neighbours(k, "sub", coordinates, 0), ops.WithLeadingOnes(nil, x.Rank())
		shape[d] = x.Axes[d].Size.Plus(-2)
		middle = weighted(k.Apply("reshape", neighbours(k, "div", steps, 0), shape), part(k, x, d, nil, -2), part(k, x, d, 1, -1), part(k, x, d, 2, nil))
		spacing = k.Apply("select", steps, 0, 0)
		edgeWeight = k.Apply("div", spacing, spacing)
	} else {
		middle = k.Apply("div", quotient(part(k, x, d, 2, nil), part(k, x, d, nil, -2)), 2)
	}
	if order == 1 {
		return k.Apply("cat", ops.Tuple{quotient(at(1), at(0)), middle, quotient(at(-1), at(-2))}, d)
	}
	return k.Apply("cat", ops.Tuple{weighted(edgeWeight, at(0), at(1), at(2)), middle, weighted(edgeWeight, at(-3), at(-2), at(-1))}, d)
}

// sampledDim checks the arguments of the trapezoid rule, and returns its dim.
func sampledDim(k *kernel.Call) int {
	k.RejectIf(ops.Is[ops.Bool](k.Value("dx")), ops.BadArgument, "dx is a distance, so it cannot be a bool")
	k.RaiseIf(k.Has("x") && k.Has("dx"), ops.TypeError, ops.BadArgument, "give the positions x or the spacing dx, not both")
	k.RejectIf(k.X.DType == layout.Bool && !k.Has("x") && k.Op.Name() != "trapezoid", ops.WrongDType, "PyTorch does not define this op on bool")
	return kernel.Must(k.Axis("dim", k.X.Rank()))
}

// trapezoids returns twice the area between each sample and the next.
func trapezoids(k *kernel.Call, d int) *ops.Tensor {
	y, x := k.X, k.Tensor("x")
	k.RejectIf(y.DType == layout.Bool || x != nil && x.DType == layout.Bool, ops.WrongDType, "PyTorch does not define this op on bool")
	heights := k.Apply("add", part(k, y, d, nil, -1), part(k, y, d, 1, nil))
	if x == nil {
		return k.Apply("mul", heights, ops.Float(1))
	}
	shape := ops.WithLeadingOnes(x.Shape(), y.Rank())
	if x.Rank() == 1 {
		kernel.Check(k.CheckShape(k.Arg("x"), y.Axes[d].Size))
		shape[y.Rank()-1], shape[d] = dim.Of(1), x.Count()
	}
	return k.Apply("mul", heights, neighbours(k, "sub", k.Apply("view", x, shape), d))
}

func trapezoid(k *kernel.Call) *ops.Tensor {
	y, d := k.X, sampledDim(k)
	switch {
	case k.Env.IsZero(y.Axes[d].Size):
		return k.NewTensor(k.RowMajor(slices.Delete(y.Shape(), d, d+1), y.DType))
	case k.Has("x"):
		return k.Apply("div", k.Apply("sum", trapezoids(k, d), d), ops.Float(2))
	}
	k.RejectIf(y.DType == layout.Bool, ops.WrongDType, "PyTorch does not define this op on bool")
	ends := k.Apply("mul", k.Apply("add", k.Apply("select", y, d, 0), k.Apply("select", y, d, -1)), ops.Float(0.5))
	return k.Apply("mul", k.Apply("sub", k.Apply("sum", y, d), ends), ops.Float(1))
}

func cumulativeTrapezoid(k *kernel.Call) *ops.Tensor {
	d := sampledDim(k)
	total := k.Apply("cumsum", trapezoids(k, d), d)
	if !k.Has("x") { // the spacing is halved instead
		return total
	}
	return k.Apply("div", total, ops.Float(2))
}
