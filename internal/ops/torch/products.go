package torch

import (
	"slices"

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
	inPlace := func(forms ops.Form, name, signature string, rule layoutRule) ops.Op {
		return ops.Op{Names: name + "_", Signature: signature, Forms: forms, Copies: ops.Computes, Run: kernel.Run(addProductInPlace(rule)),
			Help: "As " + name + ", written into x."}
	}
	return []ops.Op{
		methodOp("addbmm", addBatches, addSumOfProducts, "x + bmm(batch1, batch2).sum(0).").WithOut(ops.PlainOut).WithAutocast(ops.ToLow),
		methodOp("addmv", addVector, addMatrixTimesVector, "x + mat @ vec.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.ToLow),
		methodOp("addr", addVectors, addOuter, "x + outer(vec1, vec2), with strides in the order of x's.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.ToLow),
		inPlace(ops.Method, "addmm", addMatrices, addProduct(2)),
		inPlace(ops.Method, "baddbmm", addBatches, addProduct(3)),
		inPlace(ops.Method, "addbmm", addBatches, addSumOfProducts),
		inPlace(methodAndFunction, "addmv", addVector, addMatrixTimesVector),
		inPlace(ops.Method, "addr", addVectors, addOuter),
		methodOp("vdot", "x, other: tensor", fixedRankProduct(1), "As dot, with x conjugated.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.ToWidest),
		methodOp("cross", "x, other: tensor, dim: int = None", crossProduct, "The cross product, by default along the first dim of size 3; row-major.").
			WithOut(ops.PlainOut),
		methodOp("dist", "x, other: tensor, p: number = 2", distance, "The norm of x - other.").WithCUDAAutocast(ops.ToFloat32),
		computeOp(ops.Function, "cdist", "x1: tensor, x2: tensor, p: number = 2, compute_mode: str = use_mm_for_euclid_dist_if_necessary", allDistances,
			"The distance between each pair of rows. Copies operands that are broadcast or not contiguous.").WithAutocast(ops.ToFloat32),
		compositeOp("chain_matmul", "*(tensors): tensor", ops.Function, ops.Computes, chainMatmul,
			"An older multi_dot, which takes matrices as separate arguments.").WithOut(ops.StrictOut).WithCPUAutocast(ops.CastsInside).WithCUDAAutocast(ops.ToLow),
		computeOp(ops.Linalg, "cross", "x, other: tensor, *, dim: int = -1", crossProduct, "The cross product; row-major.").WithOut(ops.PlainOut),
		computeOp(ops.Linalg, "matmul", "x, other: tensor", matmul, "As matmul.").WithOut(ops.StrictOut).WithAutocast(ops.ToLow),
		computeOp(ops.Linalg, "vecdot", "x, (other)|y: tensor, *, dim: int = -1", vectorDot, "The dot products along a dim; row-major.").
			WithOut(ops.StrictOut).WithAutocast(ops.ToLow),
		computeOp(ops.Linalg, "multi_dot", "tensors: tensors", multiDot, "The product of several matrices.").WithOut(ops.StrictOut).WithCUDAAutocast(ops.ToLow),
		computeOp(ops.Linalg, "vander", "x, *, N: size = None", vandermonde, "The powers of each element, along a new last dim."),
	}
}

// addProductInPlace refuses the targets whose treatment differs between kernels.
func addProductInPlace(rule layoutRule) kernel.Rule {
	return func(k *kernel.Call) (ops.Result, error) {
		x, product := k.Input(), rule(k)
		k.NoRuleIf(k.Op.Name() == "addbmm_" && !x.HasShape(k.Env, product.Shape()), "an addbmm_ that resizes its input", "use addbmm")
		k.NoRuleIf(product.DType != x.DType || checkWrite(k, k.X) != nil, "adding a product to this tensor in place", "add it out of place")
		if x.Rank() > 1 && !x.Contiguous(k.Env) && k.Op.Name() != "addr_" {
			k.MayCopyInside()
		}
		return writtenIf(k, k.CheckShape(x, product.Shape()...))
	}
}

// addSumOfProducts runs one addmm for each pair of matrices.
func addSumOfProducts(k *kernel.Call) layout.Layout {
	left, right := factorsOf(k, 3, 3)
	products := multiplyAtRank(&kernel.Call{Call: k.Call}, 3, left, right)
	multiplyMatrices(k, left, right)
	return addedToInput(k, k.RowMajor(products.Shape()[1:], products.DType))
}

func addMatrixTimesVector(k *kernel.Call) layout.Layout {
	left, right := factorsOf(k, 2, 1)
	product := addedToInput(k, multiply(k, left, right))
	k.NoRuleIf(left.Empty(k.Env) && !k.X.HasShape(k.Env, product.Shape()), "addmv of an empty matrix, which may not broadcast x", "expand x first")
	return product
}

func addOuter(k *kernel.Call) layout.Layout {
	left, right := factorsOf(k, 1, 1)
	x, shape := k.Input(), []dim.Dim{left.Size(0), right.Size(0)}
	kernel.Check(k.CheckBroadcastsTo(x, shape))
	return withScaleCheck(promote(kernel.AnyDType))(k, x.With(x.BroadcastTo(k.Env, shape)), asColumn(k, left), right)
}

func crossProduct(k *kernel.Call) layout.Layout {
	left, right := rules.MatmulOperands(k)
	kernel.Check(kernel.CheckRank(right, left.Rank(), left.Rank()))
	d, three := k.Int("dim"), dim.Of(3)
	if !k.Has("dim") {
		d = slices.IndexFunc(left.Shape(), func(size dim.Dim) bool { return k.Env.Eq(size, three) })
		k.RejectIf(d < 0, ops.ShapeMismatch, "a cross product needs a dim of size 3, and the shape is %v", ops.Shape(left.Shape()))
	}
	d = kernel.Must(ops.WrapAxis(d, left.Rank()))
	k.RejectIf(!k.Env.NeedEq(left.Size(d), three) || !k.Env.NeedEq(right.Size(d), three), ops.ShapeMismatch,
		"a cross product needs size 3 along dim %d, and the operands have %v and %v", d, left.Size(d), right.Size(d))
	shape := kernel.Must(k.Broadcast(left.Layout, right.Layout))
	kernel.Check(checkSameDType(left, right), k.CheckDType(left.DType, kernel.Numeric))
	return k.RowMajor(shape, left.DType)
}

func distance(k *kernel.Call) layout.Layout {
	left, right := rules.MatmulOperands(k)
	return applyInside(k, "vector_norm", applyInside(k, "sub", left, right.Tensor), k.Value("p")).Layout
}

func vectorDot(k *kernel.Call) layout.Layout {
	left, right := rules.MatmulOperands(k)
	kernel.Check(checkDTypeFirst(k, left.DType, kernel.Inexact), checkSameDType(left, right))
	if left.Rank() == 1 && right.Rank() == 1 {
		return multiplyAtRank(k, 1, left, right)
	}
	product := iteratorOutput(k, left.DType, resolveConjugate(k, left), right)
	return applyInside(k, "sum", left.With(product), k.Value("dim")).Layout
}

// allDistances uses a matrix product for the Euclidean distances between many rows, and otherwise its own loop.
func allDistances(k *kernel.Call) layout.Layout {
	const fewRows = 25
	kernel.Check(ops.As(ops.ValueError, checkWord(k, "compute_mode", "use_mm_for_euclid_dist_if_necessary use_mm_for_euclid_dist donot_use_mm_for_euclid_dist")))
	left, right := readMatrices(k, k.Operand(k.X, "x1"), anyMatrix), readMatrices(k, k.Operand(k.Value("x2"), "x2"), anyMatrix)
	kernel.Check(checkDTypeFirst(k, left.DType, kernel.Floats), checkDTypeFirst(k, right.DType, kernel.Floats))
	batch, shape, err := rules.MatmulShape(k, left.Operand, transposed(right.Operand))
	kernel.Check(err, checkNotNegative(k, "p", ops.OutOfRange))
	p, known := ops.AsFloat(k.Value("p"))
	k.NoRuleIf(!known || left.DType != right.DType || isHalf(left.DType),
		"cdist with these arguments", "give both operands float32 or both float64, and p a number")
	k.Contiguous(left.expandedTo(batch).Operand, ops.ContiguousFormat)
	k.Contiguous(right.expandedTo(batch).Operand, ops.ContiguousFormat)
	mode, many := k.Str("compute_mode"), func(a matrices) bool { return k.Env.Less(dim.Of(fewRows), a.m) }
	if p == 2 && (mode == "use_mm_for_euclid_dist" || mode != "donot_use_mm_for_euclid_dist" && (many(left) || many(right))) {
		k.Note(ops.UnknownCopies, "cdist also joins each operand with its norms for a matrix product, which tlayout does not count as a copy")
	}
	return k.RowMajor(shape, left.DType)
}

func rowDistances(k *kernel.Call) layout.Layout {
	x := k.Contiguous(k.Input(), ops.ContiguousFormat)
	kernel.Check(kernel.CheckRank(x, 2, 2), ops.As(ops.RuntimeError, checkWideFloats(k, x.DType)), checkNotNegative(k, "p", ops.BadArgument))
	return k.RowMajor([]dim.Dim{x.Size(0).Mul(x.Size(0).Plus(-1)).FloorDiv(dim.Of(2))}, x.DType)
}

func bilinear(k *kernel.Call) layout.Layout {
	left, right, weight := k.Operand(k.X, "the first input"), k.Operand(k.Value("input2"), "the second input"), k.Arg("weight")
	k.NoRuleIf(left.Rank() == 0 || weight.Rank() != 3 || weight.Empty(k.Env) || left.DType.Class() != layout.Floating,
		"bilinear of these operands", "give inputs of floats, and a weight of 3 dims that is not empty")
	batch := left.Shape()[:left.Rank()-1]
	shaped := func(features int) []dim.Dim { return append(slices.Clone(batch), weight.Size(features)) }
	kernel.Check(k.CheckShape(left, shaped(1)...), k.CheckShape(right, shaped(2)...))
	if bias := k.OptionalArg("bias"); bias != nil {
		k.NoRuleIf(bias.Rank() != 1, "a bias that is not a vector", "flatten the bias")
		kernel.Check(k.CheckShape(*bias, weight.Size(0)))
	}
	k.NoRuleIf(slices.ContainsFunc(k.Tensors(), func(t *ops.Tensor) bool { return t.DType != left.DType }),
		"bilinear of several dtypes, which only some kernels reject", "give all operands one dtype")
	rows := func(o kernel.Operand) kernel.Operand {
		return unsqueezed(k.Reshape(o, []dim.Dim{dim.Product(batch), o.Size(-1)}, "the leading dims of "+o.Role+" are flattened"), 1)
	}
	// Each output feature takes two products, which make the same copies every time.
	// The dims are the rows, the one output feature, and the features of each input.
	if left, right = unsqueezed(rows(left), 3), unsqueezed(rows(right), 2); !left.Empty(k.Env) {
		repeatingCopies(k, weight.Size(0), func() {
			product := contractByBMM(k, left, unsqueezed(weight, 0).Resized(1, dim.Of(1)), []int{2})
			contractByBMM(k, kernel.Operand{Layout: product, Role: "the first product"}, right, []int{3})
		})
	}
	return k.RowMajor(shaped(0), left.DType)
}

// multiDot need not find the cheapest order, since each operand is in exactly one product.
func multiDot(k *kernel.Call) layout.Layout {
	operands := k.TensorOperands("operand")
	k.RejectIf(len(operands) < 2, ops.BadArgument, "multi_dot needs at least two tensors")
	var product kernel.Operand
	for i, o := range operands {
		least := 2
		if i == 0 || i == len(operands)-1 {
			least = 1
		}
		kernel.Check(kernel.CheckRank(o, least, 2))
		if o.Rank() == 1 {
			o = unsqueezed(o, min(i, 1))
		}
		if i > 0 {
			o = kernel.Operand{Layout: multiply(k, product, o), Role: "the product"}
		}
		product = o
	}
	if len(operands) > 2 && slices.ContainsFunc(operands, func(o kernel.Operand) bool { return o.Empty(k.Env) }) {
		k.Hidden = nil // the order decides which products are empty
		k.MayCopyInside()
	}
	first, last := operands[0], operands[len(operands)-1]
	return k.RowMajor(slices.Concat(first.Shape()[:first.Rank()-1], last.Shape()[1:]), first.DType)
}

func chainMatmul(k *kernel.Call) *ops.Tensor {
	matrices := k.TensorOperands("operand")
	for _, matrix := range matrices {
		kernel.Check(kernel.CheckRank(matrix, 2, 2))
	}
	if len(matrices) == 1 {
		return k.Apply("clone", matrices[0].Tensor)
	}
	return k.Apply("multi_dot", k.Value("tensors"))
}

// vandermonde joins a column of ones to the running products of each element.
func vandermonde(k *kernel.Call) layout.Layout {
	x := k.Input()
	if x.Rank() == 0 {
		x = unsqueezed(x, 0)
	}
	columns := sizeOr(k, "N", x.Size(-1))
	kernel.Check(checkDTypeFirst(k, x.DType, kernel.Numeric))
	k.RejectIf(isHalf(x.DType), ops.WrongDType, "vander does not take %s", x.DType)
	k.RejectIf(!k.AtLeast(columns, 2), ops.OutOfRange, "vander needs at least 2 columns, and would have %v", columns)
	powers := applyInside(k, "cumprod", x.With(x.Insert(x.Rank(), columns.Plus(-1), dim.Of(0))), dim.Of(-1))
	return k.RowMajor(append(x.Shape(), columns), powers.DType)
}
