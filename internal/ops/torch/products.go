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

const (
	productScales = ", *, beta: number = 1, alpha: number = 1"
	addMatrices   = "x, (left)|mat1: tensor, (right)|mat2: tensor" + productScales
	addBatches    = "x, (left)|batch1: tensor, (right)|batch2: tensor" + productScales
	addVector     = "x, (left)|mat: tensor, (right)|vec: tensor" + productScales
	addVectors    = "x, (left)|vec1: tensor, (right)|vec2: tensor" + productScales
)

// productOps returns the products and distances that most programs do without.
func productOps() []ops.Op {
	row := rules.ComputeOp
	in := func(forms ops.Form, op ops.Op) ops.Op {
		op.Forms = forms
		return op
	}
	inPlace := func(forms ops.Form, name, signature string, rule kernel.LayoutRule) ops.Op {
		return ops.Op{Names: name + "_", Signature: signature, Forms: forms, Copies: ops.Computes, Run: kernel.Run(addProductInPlace(rule)),
			Help: "As " + name + ", written into x."}
	}
	return []ops.Op{
		row("addbmm", addBatches, addSumOfProducts, "x + bmm(batch1, batch2).sum(0).").WithOut(ops.PlainOut).WithAutocast(ops.ToLow),
		row("addmv", addVector, addMatrixTimesVector, "x + mat @ vec.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.ToLow),
		row("addr", addVectors, addOuter, "x + outer(vec1, vec2), with strides in the order of x's.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.ToLow),
		inPlace(ops.Method, "addmm", addMatrices, addProduct(2)),
		inPlace(ops.Method, "baddbmm", addBatches, addProduct(3)),
		inPlace(ops.Method, "addbmm", addBatches, addSumOfProducts),
		inPlace(ops.Method|ops.Function, "addmv", addVector, addMatrixTimesVector),
		inPlace(ops.Method, "addr", addVectors, addOuter),
		row("vdot", "x, other: tensor", fixedRankProduct(1), "As dot, with x conjugated.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.ToWidest),
		row("cross", "x, other: tensor, dim: int = None", crossProduct, "The cross product, by default along the first dim of size 3; row-major.").
			WithOut(ops.PlainOut),
		row("dist", "x, other: tensor, p: number = 2", distance, "The norm of x - other.").WithCUDAAutocast(ops.ToFloat32),
		in(ops.Function, row("cdist", "x1: tensor, x2: tensor, p: number = 2, compute_mode: str = use_mm_for_euclid_dist_if_necessary", allDistances,
			"The distance between each pair of rows. Copies operands that are broadcast or not contiguous.").WithAutocast(ops.ToFloat32)),
		in(ops.Linalg, row("cross", "x, other: tensor, *, dim: int = -1", crossProduct, "The cross product; row-major.").WithOut(ops.PlainOut)),
		in(ops.Linalg, row("matmul", "x, other: tensor", matmul, "As matmul.").WithOut(ops.StrictOut).WithAutocast(ops.ToLow)),
		in(ops.Linalg, row("vecdot", "x, (other)|y: tensor, *, dim: int = -1", vectorDot, "The dot products along a dim; row-major.").
			WithOut(ops.StrictOut).WithAutocast(ops.ToLow)),
		in(ops.Linalg, row("multi_dot", "tensors: tensors", multiDot, "The product of several matrices.").WithOut(ops.StrictOut).WithCUDAAutocast(ops.ToLow)),
		in(ops.Linalg, row("vander", "x, *, N: size = None", vandermonde, "The powers of each element, along a new last dim.")),
	}
}

func factorsOf(k *kernel.Call) (left, right kernel.Operand) {
	return k.Operand(k.Value("left"), "the left factor"), k.Operand(k.Value("right"), "the right factor")
}

func checkAddend(k *kernel.Call, product layout.Layout) error {
	return cmp.Or(checkSameDType(kernel.Operand{Layout: product, Role: "the product"}, k.Input()), k.CheckBroadcastsTo(k.Input(), product.Shape()))
}

// addProductInPlace refuses the targets whose treatment differs between kernels.
func addProductInPlace(rule kernel.LayoutRule) kernel.Rule {
	return func(k *kernel.Call) (ops.Result, error) {
		x := k.Input()
		product, err := rule(k)
		switch {
		case err != nil:
			return ops.Result{}, err
		case k.Op.Name() == "addbmm_" && !x.HasShape(k.Env, product.Shape()):
			return ops.Result{}, ops.NoRule("an addbmm_ that resizes its input", "use addbmm")
		case product.DType != x.DType || checkWrite(k, k.X) != nil:
			return ops.Result{}, ops.NoRule("adding a product to this tensor in place", "add it out of place")
		case x.Rank() > 1 && !x.Contiguous(k.Env) && k.Op.Name() != "addr_":
			k.MayCopyInside()
		}
		return writtenIf(k, k.CheckShape(x, product.Shape()...))
	}
}

// addSumOfProducts runs one addmm for each pair of matrices.
func addSumOfProducts(k *kernel.Call) (layout.Layout, error) {
	left, right := factorsOf(k)
	products, err := multiplyAtRank(&kernel.Call{Call: k.Call}, 3, left, right)
	if err != nil {
		if left.Rank() < 2 || right.Rank() < 3 { // addbmm reads these sizes before it checks the ranks
			err = ops.As(ops.IndexError, err)
		}
		return layout.Layout{}, err
	}
	multiplyMatrices(k, left, right)
	sum := layout.PackedRowMajor(k.Env, products.Shape()[1:], products.DType)
	return sum, checkAddend(k, sum)
}

func addMatrixTimesVector(k *kernel.Call) (layout.Layout, error) {
	left, right := factorsOf(k)
	if err := cmp.Or(kernel.CheckRank(left, 2, 2), kernel.CheckRank(right, 1, 1)); err != nil {
		return layout.Layout{}, err
	}
	product, err := multiply(k, left, right)
	return product, cmp.Or(err, checkAddend(k, product))
}

func addOuter(k *kernel.Call) (layout.Layout, error) {
	x := k.Input()
	left, right := factorsOf(k)
	if err := cmp.Or(kernel.CheckRank(left, 1, 1), kernel.CheckRank(right, 1, 1)); err != nil {
		return layout.Layout{}, err
	}
	shape := []dim.Dim{left.Size(0), right.Size(0)}
	if err := k.CheckBroadcastsTo(x, shape); err != nil {
		return layout.Layout{}, err
	}
	column, _ := left.ViewTorch(k.Env, []dim.Dim{left.Size(0), dim.Of(1)})
	result, err := promote(kernel.AnyDType)(k, x.With(x.BroadcastTo(k.Env, shape)), left.With(column), right)
	for _, name := range []string{"beta", "alpha"} {
		if scale := k.Value(name); err == nil && (ops.Is[ops.Float](scale) && !result.DType.Inexact() || ops.Is[ops.Bool](scale) && result.DType != layout.Bool) {
			err = ops.Reject(ops.WrongDType, "%s is %v, which does not suit a result of %s", name, scale, result.DType)
		}
	}
	return result, err
}

func crossProduct(k *kernel.Call) (layout.Layout, error) {
	left, right := rules.MatmulOperands(k)
	isThree := func(size dim.Dim) bool { return k.Env.Eq(size, dim.Of(3)) }
	d, err := k.Axis("dim", left.Rank())
	if !k.Has("dim") {
		if d, err = slices.IndexFunc(left.Shape(), isThree), nil; d < 0 {
			err = ops.Reject(ops.ShapeMismatch, "a cross product needs a dim of size 3, and the shape is %v", ops.Shape(left.Shape()))
		}
	}
	if err = cmp.Or(kernel.CheckRank(right, left.Rank(), left.Rank()), err); err != nil {
		return layout.Layout{}, err
	}
	if !k.Env.NeedEq(left.Size(d), dim.Of(3)) || !k.Env.NeedEq(right.Size(d), dim.Of(3)) {
		return layout.Layout{}, ops.Reject(ops.ShapeMismatch, "a cross product needs size 3 along dim %d, and the operands have %v and %v", d, left.Size(d), right.Size(d))
	}
	shape, err := k.Broadcast(left.Layout, right.Layout)
	return layout.PackedRowMajor(k.Env, shape, left.DType), cmp.Or(err, checkSameDType(left, right), k.CheckDType(left.DType, kernel.Numeric))
}

func distance(k *kernel.Call) (layout.Layout, error) {
	left, right := rules.MatmulOperands(k)
	difference, err := applyInside(k, "sub", left, right.Tensor)
	if err != nil {
		return layout.Layout{}, err
	}
	result, err := applyInside(k, "vector_norm", difference, k.Value("p"))
	return result.Layout, err
}

func vectorDot(k *kernel.Call) (layout.Layout, error) {
	left, right := rules.MatmulOperands(k)
	if err := cmp.Or(ops.As(ops.RuntimeError, k.CheckDType(left.DType, kernel.Inexact)), checkSameDType(left, right)); err != nil {
		return layout.Layout{}, err
	}
	if left.Rank() == 1 && right.Rank() == 1 {
		return multiplyAtRank(k, 1, left, right)
	}
	product, err := iteratorOutput(k, left.DType, resolveConjugate(k, left), right)
	if err != nil {
		return layout.Layout{}, err
	}
	sum, err := applyInside(k, "sum", left.With(product), k.Value("dim"))
	return sum.Layout, err
}

// allDistances uses a matrix product for the Euclidean distances between many rows, and otherwise its own loop.
func allDistances(k *kernel.Call) (layout.Layout, error) {
	const fewRows = 25
	left, right, mode := k.Operand(k.X, "x1"), k.Operand(k.Value("x2"), "x2"), k.Str("compute_mode")
	if !ops.HasWord("use_mm_for_euclid_dist_if_necessary use_mm_for_euclid_dist donot_use_mm_for_euclid_dist", mode) {
		return layout.Layout{}, ops.Raise(ops.ValueError, ops.BadArgument, "cdist has no compute_mode %s", diag.Clip(mode))
	}
	if err := cmp.Or(checkMatrices(k, left, anyMatrix), checkMatrices(k, right, anyMatrix),
		ops.As(ops.RuntimeError, cmp.Or(k.CheckDType(left.DType, kernel.Floats), k.CheckDType(right.DType, kernel.Floats)))); err != nil {
		return layout.Layout{}, err
	}
	p, known := ops.AsFloat(k.Value("p"))
	batch, shape, err := rules.MatmulShape(k, left, transposed(right))
	switch {
	case err != nil:
		return layout.Layout{}, err
	case p < 0:
		return layout.Layout{}, ops.Reject(ops.OutOfRange, "p cannot be negative, and is %v", p)
	case !known || left.DType != right.DType || opMathDType(left.DType) != left.DType:
		return layout.Layout{}, ops.NoRule("cdist with these arguments", "give both operands float32 or both float64, and p a number")
	}
	for _, o := range []kernel.Operand{left, right} {
		k.Contiguous(o.With(o.BroadcastTo(k.Env, slices.Concat(batch, o.Shape()[o.Rank()-2:]))), ops.ContiguousFormat)
	}
	many := func(o kernel.Operand) bool { return k.Env.Less(dim.Of(fewRows), o.Size(-2)) }
	if p == 2 && (mode == "use_mm_for_euclid_dist" || mode != "donot_use_mm_for_euclid_dist" && (many(left) || many(right))) {
		k.Note(ops.UnknownCopies, "cdist also joins each operand with its norms for a matrix product, which tlayout does not count as a copy")
	}
	return layout.PackedRowMajor(k.Env, shape, left.DType), nil
}

// multiDot need not find the cheapest order, since each operand is in exactly one product.
func multiDot(k *kernel.Call) (layout.Layout, error) {
	tensors := k.Tensors()
	if len(tensors) < 2 {
		return layout.Layout{}, ops.Reject(ops.BadArgument, "multi_dot needs at least two tensors")
	}
	var product kernel.Operand
	for i, t := range tensors {
		o, least := k.Operand(t, "the "+kernel.Ordinal(i)+" operand"), 2
		if i == 0 || i == len(tensors)-1 {
			least = 1
		}
		err := kernel.CheckRank(o, least, 2)
		if o.Rank() == 1 {
			o.Layout = rules.Unsqueeze(o.Layout, min(i, 1))
		}
		if err == nil && i > 0 {
			o.Layout, err = multiply(k, product, o)
			o.Role, o.Tensor = "the product", nil
		}
		if product = o; err != nil {
			return layout.Layout{}, err
		}
	}
	if len(tensors) > 2 && slices.ContainsFunc(tensors, func(t *ops.Tensor) bool { return t.Empty(k.Env) }) {
		k.Hidden = nil // the order decides which products are empty
		k.MayCopyInside()
	}
	first, last := tensors[0], tensors[len(tensors)-1]
	return layout.PackedRowMajor(k.Env, slices.Concat(first.Shape()[:first.Rank()-1], last.Shape()[1:]), first.DType), nil
}

// vandermonde joins a column of ones to the running products of each element.
func vandermonde(k *kernel.Call) (layout.Layout, error) {
	x := k.Input()
	if x.Rank() == 0 {
		x.Layout = rules.Unsqueeze(x.Layout, 0)
	}
	columns := x.Size(-1)
	if k.Has("N") {
		columns = k.Size("N")
	}
	switch err := k.CheckDType(x.DType, kernel.Numeric); {
	case err != nil:
		return layout.Layout{}, ops.As(ops.RuntimeError, err)
	case opMathDType(x.DType) != x.DType:
		return layout.Layout{}, ops.Reject(ops.WrongDType, "vander takes no %s", x.DType)
	case !k.AtLeast(columns, 2):
		return layout.Layout{}, ops.Reject(ops.OutOfRange, "vander needs at least 2 columns, and would have %v", columns)
	}
	powers, err := applyInside(k, "cumprod", x.With(x.Insert(x.Rank(), columns.Sub(dim.Of(1)), dim.Of(0))), dim.Of(-1))
	return layout.PackedRowMajor(k.Env, append(x.Shape(), columns), powers.DType), err
}
