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
	gradientRow := assembledOp("gradient", "x, *, spacing: any = None, dim: ints = None, edge_order: int = 1, pick: int = 0", ops.Function, ops.Computes, gradient,
		"The slope along each dim, from central differences; joined as by cat.")
	gradientRow.Outputs = func(c *ops.Call) (dim.Dim, bool, error) {
		if c.Has("dim") && len(gradientDims(c)) == 0 {
			return dim.Dim{}, true, ops.NeedsBinding("a gradient along no dims")
		}
		return dim.Of(int64(len(gradientDims(c)))), true, nil
	}
	return []ops.Op{
		withCheck(checkDiffOrder, assembledOp("diff", "x, n: int = 1, dim|axis: int = -1, prepend: tensor = None, append: tensor = None", methodAndFunction, ops.Computes, difference,
			"The differences of neighbours, n times over; in the order of the input's strides.").WithOut(ops.StrictOut)),
		gradientRow,
		assembledOp("trapezoid trapz", sampled, ops.Function, ops.Computes, trapezoid, "The area under sampled values."),
		assembledOp("cumulative_trapezoid", sampled, ops.Function, ops.Computes, cumulativeTrapezoid, "The running area under sampled values; row-major."),
	}
}

// checkDiffOrder rejects a tensor in the place of n.
func checkDiffOrder(c *ops.Call) *diag.Error {
	if c.ByPosition("prepend") && !c.ByPosition("n") {
		return diag.Errorf(diag.Syntax, "diff takes an integer for n, not a tensor").WithHint("write prepend= or append=")
	}
	return nil
}

// neighbours applies an op to each element and the one before it.
func (a *assembly) neighbours(op string, t *ops.Tensor, d int) *ops.Tensor {
	return a.run(op, a.part(t, d, 1, nil), a.part(t, d, nil, -1))
}

func difference(a *assembly) *ops.Tensor {
	const mostRounds = 256
	x, rounds := a.X, a.Int("n")
	a.check(kernel.CheckRank(a.Input(), 1, layout.MaxRank))
	a.require(rounds >= 0, ops.BadArgument, "n cannot be negative, and is %d", rounds)
	d := a.axis(a.Int("dim"), x.Rank())
	parts := slices.DeleteFunc(ops.Tuple{a.Value("prepend"), x, a.Value("append")}, func(v ops.Value) bool { return v == nil })
	operands := []kernel.Operand{a.Input()}
	for _, part := range parts {
		operands = append(operands, a.Operand(part, "a tensor"))
	}
	_, _, err := rules.JoinedShape(a.Call, operands, d)
	a.check(err)
	if rounds == 0 {
		return a.run("clone", x)
	}
	if len(parts) > 1 {
		x = a.run("cat", parts, d)
	}
	op := "sub"
	if x.DType == layout.Bool {
		op = "logical_xor"
	}
	for round := 0; round < rounds && a.AtLeast(x.Axes[d].Size, 1); round++ {
		if round == mostRounds {
			a.check(ops.NeedsBinding("a difference of so high an order"))
		}
		x = a.neighbours(op, x, d)
	}
	return x
}

func gradientDims(c *ops.Call) []int {
	if c.Has("dim") {
		return c.Ints("dim")
	}
	return layout.RowMajor(c.X.Rank())
}

func gradient(a *assembly) *ops.Tensor {
	x, order, named := a.X, a.Int("edge_order"), gradientDims(a.Call.Call)
	spacings, listed := ops.Items(a.Value("spacing"))
	if !listed {
		spacings = slices.Repeat([]ops.Value{cmp.Or[ops.Value](a.Value("spacing"), ops.Float(1))}, len(named))
	}
	if t := a.Tensor("spacing"); t != nil && t.Rank() == 0 && t.DType.Class() != layout.Complex && !t.RequiresGrad() { // it is read as a number
		spacings = slices.Repeat([]ops.Value{ops.Float(1)}, len(named))
	}
	if !ops.Every(spacings, ops.IsNumber) && !(listed && ops.Every(spacings, ops.Is[*ops.Tensor])) {
		a.check(ops.NoRule("this kind of spacing", "give a number, a list of numbers, or a list of coordinate vectors"))
	}
	a.require(x.DType != layout.Uint8, ops.WrongDType, "PyTorch does not define this op on uint8")
	a.require(len(spacings) == len(named), ops.BadArgument, "there are %d spacings for %d dims", len(spacings), len(named))
	a.require(order == 1 || order == 2, ops.BadArgument, "edge_order is 1 or 2, not %d", order)
	dims, err := ops.WrapAxes(named, x.Rank())
	a.check(err)
	for _, d := range dims {
		a.require(a.AtLeast(x.Axes[d].Size, int64(order)+1), ops.ShapeMismatch, "dim %d needs more than %d elements, and has %v", d, order, x.Axes[d].Size)
	}
	for i, spacing := range spacings {
		if coordinates, ok := spacing.(*ops.Tensor); ok && (coordinates.Rank() != 1 || !a.Env.NeedEq(coordinates.Count(), x.Axes[dims[i]].Size)) {
			a.check(ops.NoRule("these coordinates", "give a vector with one for each position along the dim"))
		}
	}
	pick, err := kernel.Pick(a.Call.Call, len(dims))
	a.check(err)
	if !x.DType.Inexact() {
		a.MayCopyInside()
	}
	return slopeAlong(a, dims[pick], spacings[pick], order)
}

// slopeAlong joins the one-sided differences at a dim's two ends to the central ones between them.
func slopeAlong(a *assembly, d int, spacing ops.Value, order int) *ops.Tensor {
	x := a.X
	quotient := func(later, earlier *ops.Tensor) *ops.Tensor {
		return a.run("div", a.run("sub", later, earlier), spacing)
	}
	weighted := func(weight any, first, second, third *ops.Tensor) *ops.Tensor {
		return a.run("add", a.run("add", a.run("mul", weight, first), a.run("mul", weight, second)), a.run("mul", weight, third))
	}
	at := func(i int) *ops.Tensor { return a.run("narrow", x, d, i, 1) }
	var middle *ops.Tensor
	var edgeWeight ops.Value = ops.Float(0.5)
	if coordinates, uneven := spacing.(*ops.Tensor); uneven {
		steps, shape := a.neighbours("sub", coordinates, 0), ops.WithLeadingOnes(nil, x.Rank())
		shape[d] = x.Axes[d].Size.Plus(-2)
		middle = weighted(a.run("reshape", a.neighbours("div", steps, 0), shape), a.part(x, d, nil, -2), a.part(x, d, 1, -1), a.part(x, d, 2, nil))
		spacing = a.run("select", steps, 0, 0)
		edgeWeight = a.run("div", spacing, spacing)
	} else {
		middle = a.run("div", quotient(a.part(x, d, 2, nil), a.part(x, d, nil, -2)), 2)
	}
	if order == 1 {
		return a.run("cat", ops.Tuple{quotient(at(1), at(0)), middle, quotient(at(-1), at(-2))}, d)
	}
	return a.run("cat", ops.Tuple{weighted(edgeWeight, at(0), at(1), at(2)), middle, weighted(edgeWeight, at(-3), at(-2), at(-1))}, d)
}

// sampledDim checks the arguments of the trapezoid rule, and returns its dim.
func sampledDim(a *assembly) int {
	if ops.Is[ops.Bool](a.Value("dx")) {
		a.check(ops.Reject(ops.BadArgument, "dx is a distance, so it cannot be a bool"))
	}
	if a.Has("x") && a.Has("dx") {
		a.check(ops.Raise(ops.TypeError, ops.BadArgument, "give the positions x or the spacing dx, not both"))
	}
	a.require(a.X.DType != layout.Bool || a.Has("x") || a.Op.Name() == "trapezoid", ops.WrongDType, "PyTorch does not define this op on bool")
	return a.axis(a.Int("dim"), a.X.Rank())
}

// trapezoids returns twice the area between each sample and the next.
func trapezoids(a *assembly, d int) *ops.Tensor {
	y, x := a.X, a.Tensor("x")
	a.require(y.DType != layout.Bool && (x == nil || x.DType != layout.Bool), ops.WrongDType, "PyTorch does not define this op on bool")
	heights := a.run("add", a.part(y, d, nil, -1), a.part(y, d, 1, nil))
	if x == nil {
		return a.run("mul", heights, ops.Float(1))
	}
	shape := ops.WithLeadingOnes(x.Shape(), y.Rank())
	if x.Rank() == 1 {
		a.check(a.CheckShape(a.Arg("x"), y.Axes[d].Size))
		shape[y.Rank()-1], shape[d] = dim.Of(1), x.Count()
	}
	return a.run("mul", heights, a.neighbours("sub", a.run("view", x, shape), d))
}

func trapezoid(a *assembly) *ops.Tensor {
	y, d := a.X, sampledDim(a)
	switch {
	case a.Env.IsZero(y.Axes[d].Size):
		return a.NewTensor(layout.PackedRowMajor(a.Env, slices.Delete(y.Shape(), d, d+1), y.DType))
	case a.Has("x"):
		return a.run("div", a.run("sum", trapezoids(a, d), d), ops.Float(2))
	}
	a.require(y.DType != layout.Bool, ops.WrongDType, "PyTorch does not define this op on bool")
	ends := a.run("mul", a.run("add", a.run("select", y, d, 0), a.run("select", y, d, -1)), ops.Float(0.5))
	return a.run("mul", a.run("sub", a.run("sum", y, d), ends), ops.Float(1))
}

func cumulativeTrapezoid(a *assembly) *ops.Tensor {
	d := sampledDim(a)
	total := a.run("cumsum", trapezoids(a, d), d)
	if !a.Has("x") { // the spacing is halved instead
		return total
	}
	return a.run("div", total, ops.Float(2))
}
