package numpy

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func productOps() []ops.Op {
	const pair, arrays = "(x)|a: operand, (other)|b: operand", "(x): tensor, (other): tensor"
	const samples = ", (other)|y: operand = None, rowvar: truth = True, "
	row := uncountedOp
	return []ops.Op{
		row("inner", "(x): operand, (other): operand", ops.Function, innerProduct, "Sum products over the last axes, in C order."),
		row("outer", pair, ops.Function, outerProduct, "Every product of two flattened arrays, in C order.").WithOut(ops.PlainOut),
		row("outer", arrays, ops.Linalg, outerOfVectors, "As np.outer, for two vectors."),
		row("vdot", "(x): operand, (other): operand", ops.Function, vdot, "Sum the products of two flattened arrays."),
		row("vecdot", arrays+", *, axis: int = -1"+productOptions, ops.Function|ops.Linalg, vecdot, "Sum products along an axis; the others broadcast.").WithOut(ops.PlainOut),
		row("matvec", arrays+", *"+productOptions, ops.Function, matrixByVector(2, 1), "Multiply matrices by vectors.").WithOut(ops.PlainOut),
		row("vecmat", arrays+", *"+productOptions, ops.Function, matrixByVector(1, 2), "Multiply vectors by matrices.").WithOut(ops.PlainOut),
		row("matmul", arrays, ops.Linalg, matmul, "As np.matmul."),
		row("multi_dot", "arrays: tensors", ops.Linalg, multiDot, "The product of several matrices, in C order."),
		row("tensordot", pair+", axes: any = 2", ops.Function, tensordot, "Sum products over pairs of axes, in C order."),
		row("tensordot", arrays+", *, axes: any = 2", ops.Linalg, tensordot, "As np.tensordot."),
		row("kron", pair, ops.Function, kron, "A block for each element of the first array: the second, scaled by it."),
		row("cross", pair+", axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int = None", ops.Function, cross,
			"The cross product. The three components are adjacent in memory, whichever axis they are on."),
		row("cross", arrays+", *, axis: int = -1", ops.Linalg, cross, "As np.cross."),
		{Names: "einsum", Signature: "(equation): str, *(operands): tensors, *, dtype: dtype = None, order: order = K, optimize: any = False, casting: default = safe",
			Forms: ops.Function, Copies: ops.Computes, Run: kernel.Run(einsum), Overload: sublistsAsEquation,
			Help: "Sum products by labels. The result follows the operands' order in memory; with one operand and no sum it is a view.", Out: ops.PlainOut},
		row("convolve", "(x)|a: operand, (other)|v: operand, mode: str = full", ops.Function, slidingProduct(0), "Slide one vector, reversed, along another."),
		row("correlate", "(x)|a: operand, (other)|v: operand, mode: str = valid", ops.Function, slidingProduct(1), "Slide one vector along another."),
		row("cov", "(x)|m: operand"+samples+"bias: truth = False, ddof: int = None, *, dtype: dtype = None, fweights: default = None, aweights: default = None",
			ops.Function, covariance,
			"The covariance of each pair of rows, in C order."),
		row("corrcoef", "x: operand"+samples+"*, dtype: dtype = None", ops.Function, covariance, "The correlation of each pair of rows, in C order."),
		row("vander", "x: tensor, N: size = None, increasing: truth = False", ops.Function, vander, "The powers of each element as a row, in C order."),
	}
}

func innerProduct(k *kernel.Call) (layout.Layout, error) {
	left, right := arrayPair(k)
	if rank := right.Rank(); left.Rank() > 0 && rank > 1 {
		right = right.With(right.Swap(rank-2, rank-1))
	}
	return dotOf(k, left, right), nil
}

func outerProduct(k *kernel.Call) (layout.Layout, error) {
	left, right := arrayPair(k)
	return newArray(k, []dim.Dim{left.Count(), right.Count()}, resultType(left, right)), nil
}

func outerOfVectors(k *kernel.Call) (layout.Layout, error) {
	left, right := arrayPair(k)
	kernel.Check(cmp.Or(kernel.CheckRank(left, 1, 1), kernel.CheckRank(right, 1, 1)))
	return outerProduct(k)
}

func vdot(k *kernel.Call) (layout.Layout, error) {
	left, right := arrayPair(k)
	return layout.Layout{DType: resultType(left, right)}, checkPaired(k, left.Count(), right.Count())
}

func vecdot(k *kernel.Call) (layout.Layout, error) {
	left, right := vectorsLast(k, k.Int("axis"), k.Int("axis"))
	kernel.Check(checkPaired(k, left.Size(-1), right.Size(-1)))
	return afterGufunc(k, resultType(left, right), nil, loopAxes(left.Layout, 1), loopAxes(right.Layout, 1)), nil
}

// vectorsLast returns the two operands with the axes that hold their vectors moved last.
func vectorsLast(k *kernel.Call, leftAxis, rightAxis int) (left, right kernel.Operand) {
	left, right = arrayPair(k)
	kernel.Check(cmp.Or(kernel.CheckRank(left, 1, layout.MaxRank), kernel.CheckRank(right, 1, layout.MaxRank)))
	left.Layout = withAxesLast(left.Layout, kernel.Must(ops.WrapAxis(leftAxis, left.Rank())))
	right.Layout = withAxesLast(right.Layout, kernel.Must(ops.WrapAxis(rightAxis, right.Rank())))
	return left, right
}

// matrixByVector is given the core ranks of the two operands.
func matrixByVector(leftRank, rightRank int) kernel.LayoutRule {
	return func(k *kernel.Call) (layout.Layout, error) {
		left, right := arrayPair(k)
		kernel.Check(cmp.Or(kernel.CheckRank(left, leftRank, layout.MaxRank), kernel.CheckRank(right, rightRank, layout.MaxRank)))
		kernel.Check(checkPaired(k, left.Size(-1), right.Size(-rightRank)))
		length := right.Size(-1)
		if leftRank == 2 {
			length = left.Size(-2)
		}
		return afterGufunc(k, resultType(left, right), []dim.Dim{length}, loopAxes(left.Layout, leftRank), loopAxes(right.Layout, rightRank)), nil
	}
}

func multiDot(k *kernel.Call) (product layout.Layout, err error) {
	arrays := k.Tensors()
	if len(arrays) < 2 {
		return product, ops.Reject(ops.BadArgument, "multi_dot needs at least two arrays")
	}
	factors := make([]kernel.Operand, len(arrays))
	for i, array := range arrays {
		factors[i] = k.Operand(array, "the "+kernel.Ordinal(i)+" array")
		least := 2
		if i == 0 || i == len(arrays)-1 {
			least = 1
		}
		if err := kernel.CheckRank(factors[i], least, 2); err != nil && len(arrays) > 2 {
			return product, ops.As(ops.LinAlgError, err)
		}
	}
	product = factors[0].Layout
	for _, factor := range factors[1:] {
		product = dotOf(k, kernel.Operand{Layout: product, Role: "the product so far"}, factor)
	}
	if product.DType != resultType(factors...) { // promotion is not associative, and NumPy groups the factors by cost
		return product, ops.NoRule("multi_dot of this mix of dtypes", "convert the arrays to one dtype first")
	}
	return product, nil
}

// pairedAxes reads the axes of tensordot: a count, or those of each operand.
func pairedAxes(axes ops.Value) (pair [2][]int, err error) {
	if count, _ := ops.AsFloat(axes); ops.IsConstantInt(axes) && count <= layout.MaxRank {
		for d := range int(count) {
			pair[0], pair[1] = append(pair[0], d-int(count)), append(pair[1], d)
		}
		return pair, nil
	}
	items, _ := ops.Items(axes)
	for i, item := range items {
		sizes, ok := ops.Sizes(item)
		if !ok || len(items) != 2 || !ops.Every(ops.TupleOf(sizes), ops.IsConstantInt) {
			break
		}
		if pair[i] = each.Map(sizes, func(d dim.Dim) int { return int(d.Number()) }); i == 1 {
			return pair, nil
		}
	}
	return pair, ops.NoRule("these axes of tensordot", "give a count, or a pair of lists")
}

func tensordot(k *kernel.Call) (layout.Layout, error) {
	k.Keeps0D, k.Unowned = true, true
	left, right := arrayPair(k)
	axes := kernel.Must(pairedAxes(k.Value("axes")))
	if len(axes[0]) != len(axes[1]) {
		return layout.Layout{}, ops.Reject(ops.BadArgument, "tensordot pairs the axes, and has %d of one array and %d of the other", len(axes[0]), len(axes[1]))
	}
	for i := range axes[0] {
		a, leftErr := ops.WrapAxis(axes[0][i], left.Rank())
		b, rightErr := ops.WrapAxis(axes[1][i], right.Rank())
		kernel.Check(ops.As(ops.IndexError, cmp.Or(leftErr, rightErr)))
		kernel.Check(checkPaired(k, left.Size(a), right.Size(b)))
	}
	a, leftErr := ops.WrapAxes(axes[0], left.Rank())
	b, rightErr := ops.WrapAxes(axes[1], right.Rank())
	shape := slices.Concat(rules.ReducedShape(left.Shape(), a, false), rules.ReducedShape(right.Shape(), b, false))
	return newArray(k, shape, resultType(left, right)), cmp.Or(leftErr, rightErr)
}

// kron multiplies the operands with their axes interleaved, and merges each pair.
func kron(k *kernel.Call) (layout.Layout, error) {
	left, right := arrayPair(k)
	rank, one := max(left.Rank(), right.Rank()), dim.Of(1)
	a, b := withLeadingAxes(k.Call, left.Layout, rank, "K"), right.Layout
	if b.Rank() == 0 {
		return afterMultiply(k, a, b), nil
	}
	var shape, spreadA, spreadB []dim.Dim
	for d, size := range ops.WithLeadingOnes(b.Shape(), rank) {
		shape, spreadA, spreadB = append(shape, a.Axes[d].Size.Mul(size)), append(spreadA, a.Axes[d].Size, one), append(spreadB, one, size)
	}
	blocks := afterMultiply(k, afterReshape(k, a, spreadA), afterReshape(k, b, spreadB))
	return afterReshape(k, blocks, shape), nil
}

func cross(k *kernel.Call) (layout.Layout, error) {
	k.Keeps0D, k.Unowned = true, true
	axis := func(name string) int {
		if k.Has("axis") {
			name = "axis"
		}
		return k.Int(name)
	}
	left, right := vectorsLast(k, axis("axisa"), axis("axisb"))
	three := dim.Of(3)
	if !k.Env.NeedEq(left.Size(-1), three) || !k.Env.NeedEq(right.Size(-1), three) {
		return layout.Layout{}, ops.Reject(ops.ShapeMismatch, "cross takes vectors of 3 elements, and these have %v and %v", left.Size(-1), right.Size(-1))
	}
	shape := kernel.Must(k.Broadcast(left.Layout, right.Layout))
	d, err := ops.WrapAxis(axis("axisc"), len(shape))
	return newArray(k, shape, resultType(left, right)).Permute(slices.Insert(layout.RowMajor(len(shape)-1), d, len(shape)-1)), err
}

// slidingProduct is given the fewest axes that an operand may have.
func slidingProduct(leastRank int) kernel.LayoutRule {
	return func(k *kernel.Call) (layout.Layout, error) {
		left, right := arrayPair(k)
		kernel.Check(cmp.Or(kernel.CheckRank(left, leastRank, 1), kernel.CheckRank(right, leastRank, 1), checkChoice(k.Call, "mode", "full same valid")))
		long, short, one := left.Count(), right.Count(), dim.Of(1)
		if !k.AtLeast(long, 1) || !k.AtLeast(short, 1) {
			return layout.Layout{}, ops.Reject(ops.ShapeMismatch, "%s does not accept an empty array", k.Op.Called())
		}
		length := long.Add(short).Sub(one)
		if mode := k.Str("mode"); mode != "full" {
			if !k.Env.NeedLessEq(short, long) {
				long, short = short, long
			}
			if length = long; mode == "valid" {
				length = long.Sub(short).Add(one)
			}
		}
		return newVector(k, length, resultType(left, right)), nil
	}
}

func covariance(k *kernel.Call) (layout.Layout, error) {
	k.Keeps0D, k.Unowned = k.Op.Name() == "cov", k.Op.Name() == "cov"
	first, second := arrayPair(k)
	kernel.Check(cmp.Or(kernel.CheckRank(first, 0, 2), kernel.CheckRank(second, 0, 2)))
	dtype := k.DType(layout.PromoteNumPy(layout.PromoteNumPy(layout.Float64, first.DType), second.DType))
	if !dtype.Inexact() {
		return layout.Layout{}, ops.NoRule(k.Op.Called()+" in "+dtype.String(), "leave out the dtype")
	}
	shape := ops.WithLeadingOnes(first.Shape(), 2) // variables, then observations
	if !k.Bool("rowvar") && first.Rank() == 2 {
		slices.Reverse(shape)
	}
	if k.Env.IsZero(shape[0]) {
		return newArray(k, []dim.Dim{shape[0], shape[0]}, layout.Float64), nil
	}
	if more := ops.WithLeadingOnes(second.Shape(), 2); k.Has("other") {
		if !k.Bool("rowvar") && !k.Env.IsOne(more[0]) {
			slices.Reverse(more)
		}
		kernel.Check(checkPaired(k, shape[1], more[1]))
		shape[0] = shape[0].Add(more[0])
	}
	if k.Env.IsOne(shape[0]) {
		return layout.Layout{DType: dtype}, nil
	}
	return newArray(k, []dim.Dim{shape[0], shape[0]}, dtype), nil
}

func vander(k *kernel.Call) (layout.Layout, error) {
	shape := []dim.Dim{k.X.Count(), k.X.Count()}
	if k.Has("N") {
		shape[1] = k.Size("N")
	}
	return newArray(k, shape, layout.PromoteNumPy(k.X.DType, layout.Int64)), cmp.Or(kernel.CheckRank(k.Input(), 1, 1), k.CheckSizes(shape))
}
