package torch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// smallProduct is the number of multiplications per matrix below which bmm uses its own loop and not BLAS.
const smallProduct = 400

func matmulOps() []ops.Op {
	return []ops.Op{
		methodOp("matmul", "x, other: tensor", matmul, "Matrix product, also written @. Copies an operand whose batch dims do not merge.").
			WithOut(ops.StrictOut).WithAutocast(ops.ToLow),
		methodOp("mm", "x, (other)|mat2: tensor", fixedRankProduct(2), "The product of two matrices.").WithOut(ops.PlainOut).WithAutocast(ops.ToLow),
		methodOp("bmm", "x, (other)|mat2: tensor", fixedRankProduct(3), "The products of two batches of matrices.").WithOut(ops.PlainOut).WithAutocast(ops.ToLow),
		methodOp("dot", "x, (other)|tensor: tensor", fixedRankProduct(1), "The product of two vectors.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.ToWidest),
		methodOp("addmm", addMatrices, addProduct(2), "x + mm(mat1, mat2).").WithOut(ops.PlainOut).WithAutocast(ops.ToLow),
		methodOp("baddbmm", addBatches, addProduct(3), "x + bmm(batch1, batch2).").WithOut(ops.PlainOut).WithAutocast(ops.ToLow),
		methodOp("outer", "x, (other)|vec2: tensor", outer, "Each element of one vector times each of another.").WithOut(ops.PlainOut),
		{Names: "einsum", Signature: "equation: str, *operands: tensors", Forms: ops.Function, Copies: ops.Computes, Run: kernel.Run(einsum),
			CPUAutocast: ops.CastsInside, CUDAAutocast: ops.ToLow,
			Help: "Sum products by an equation. The result is often a permuted view of a bmm's, and operands are often copied."},
		{Names: "linear", Signature: "x, weight: tensor, bias: tensor = None", Forms: ops.Functional, Copies: ops.Computes, Run: compute(linear),
			CPUAutocast: ops.ToLow, CUDAAutocast: ops.ToLow, Help: "x @ weight.T + bias."},
	}
}

func requireProductDTypes(k *kernel.Call, left, right kernel.Operand) {
	isEmpty := func() bool { return left.Empty(k.Env) || right.Empty(k.Env) }
	if err := cmp.Or(checkSameDType(left, right), k.CheckDType(left.DType, kernel.Numeric)); err != nil {
		k.NoRuleIf(isEmpty(), "an empty product of these dtypes, which only some kernels reject", "give both operands one numeric dtype")
		kernel.Check(err)
	}
	if left.DType.Integer() && slices.ContainsFunc(k.Tensors(), func(t *ops.Tensor) bool { return strings.HasPrefix(t.Device, "cuda") }) {
		k.NoRuleIf(isEmpty(), "an empty product of integers on CUDA, which only some kernels reject", "convert the operands to a float dtype")
		kernel.Check(ops.Raise(ops.NotImplementedError, ops.WrongDType, "CUDA has no matrix product of %s; convert the operands to a float dtype", left.DType))
	}
}

// readProduct checks the operands of a matmul, and returns the shapes of its batch and of its result.
func readProduct(k *kernel.Call, left, right kernel.Operand) (batch, shape []dim.Dim) {
	batch, shape, err := rules.MatmulShape(k, left, right)
	kernel.Check(err)
	requireProductDTypes(k, left, right)
	return batch, shape
}

func matmul(k *kernel.Call) layout.Layout {
	left, right := rules.MatmulOperands(k)
	return multiply(k, left, right)
}

// multiply is torch.matmul. It reshapes its operands to the two or three dims that BLAS takes.
func multiply(k *kernel.Call, left, right kernel.Operand) layout.Layout {
	batch, shape := readProduct(k, left, right)
	left, right = squeezeBatchOfOne(k, left, right), squeezeBatchOfOne(k, right, left)
	product := kernel.Operand{Layout: k.RowMajor(shape, left.DType), Role: "the product"}
	switch {
	case len(batch) == 0:
		multiplyMatrices(k, left, right)
	case right.Rank() <= 2 && (right.RequiresGrad || canFold(k, left)):
		multiplyMatrices(k, fold(k, left, right), right)
	case left.Rank() == 1 && (left.RequiresGrad || canFold(k, transposed(right))):
		multiplyMatrices(k, fold(k, transposed(right), left), left)
	case left.Rank() == 2 && left.RequiresGrad: // (right.mT @ left.T).mT
		multiplyMatrices(k, fold(k, transposed(right), left), transposed(left))
		swapped := product.With(k.RowMajorLike(transposed(product)))
		return k.Contiguous(transposed(swapped), ops.ContiguousFormat).Layout
	default:
		noteIfGradWouldFold(k, left, right)
		noteIfGradWouldFold(k, right, left)
		multiplyBatches(k, flattenBatch(k, left, batch, 0), flattenBatch(k, right, batch, 1))
	}
	return product.Layout
}

// isBatchOfOne reports whether a batch of one matrix meets a batch of another size.
func isBatchOfOne(k *kernel.Call, o, other kernel.Operand) bool {
	return o.Rank() == 3 && other.Rank() == 3 && k.Env.IsOne(o.Size(0)) && !k.Env.IsOne(other.Size(0))
}

// squeezeBatchOfOne turns such a batch into a plain matrix if it requires grad, so that the other operand can fold.
func squeezeBatchOfOne(k *kernel.Call, o, other kernel.Operand) kernel.Operand {
	if o.RequiresGrad && isBatchOfOne(k, o, other) {
		o.Layout = o.Select(0, dim.Of(0))
	}
	return o
}

// canFold is PyTorch's test that a batch can be viewed as one tall matrix. Unlike view, it does not skip size-1 dims.
func canFold(k *kernel.Call, batch kernel.Operand) bool {
	for d := range batch.Rank() - 2 {
		if next := batch.Axes[d+1]; !k.Env.Eq(batch.Axes[d].Stride, next.Stride.Mul(next.Size)) {
			return batch.Empty(k.Env)
		}
	}
	return true
}

// fold reshapes a batch into one tall matrix, to multiply it by a single matrix or vector. If that small operand requires
// grad, PyTorch folds even when it takes a copy, because the backward pass then needs less memory.
func fold(k *kernel.Call, batch, small kernel.Operand) kernel.Operand {
	copies, rows := len(k.Hidden), dim.Product(batch.Shape()[:batch.Rank()-1])
	matrix := k.Reshape(batch, []dim.Dim{rows, batch.Size(-1)}, "the leading dims of "+batch.Role+" must be merged to make one matrix")
	if len(k.Hidden) > copies {
		k.Note(ops.Autograd, "this copy is made because %s requires grad; otherwise the product goes through bmm, which may need none", small.Role)
	}
	return matrix
}

func noteIfGradWouldFold(k *kernel.Call, small, large kernel.Operand) {
	if small.Rank() <= 2 || isBatchOfOne(k, small, large) {
		k.Note(ops.Autograd, "this holds while %s does not require grad; if it does, as a weight would, PyTorch reshapes %s "+
			"into one matrix instead, which may copy it", small.Role, large.Role)
	}
}

// flattenBatch expands an operand to the batch and merges that into one dim. A vector gains a dim at vectorDim.
func flattenBatch(k *kernel.Call, o kernel.Operand, batch []dim.Dim, vectorDim int) kernel.Operand {
	if o.Rank() == 1 {
		o = unsqueezed(o, vectorDim)
	}
	matrix := o.Shape()[o.Rank()-2:]
	expanded := o.With(o.BroadcastTo(k.Env, slices.Concat(batch, matrix)))
	return k.Reshape(expanded, slices.Concat([]dim.Dim{dim.Product(batch)}, matrix), "the batch dims of "+o.Role+" must merge")
}

// multiplyMatrices records the copies of a product of matrices or vectors.
func multiplyMatrices(k *kernel.Call, left, right kernel.Operand) {
	switch {
	case left.Empty(k.Env) || right.Empty(k.Env) || left.Rank() == 1 && right.Rank() == 1:
	case right.Rank() == 1:
		if !left.IsUnitStrideVector(k.Env) && !left.Contiguous(k.Env) {
			copyForBLAS(k, left)
		}
	case left.Rank() == 1:
		copyForBLAS(k, unsqueezed(left, 0), right)
	default:
		copyForBLAS(k, left, right)
	}
}

// multiplyBatches records the copies of a bmm. Unless BLAS can take both batches whole, it goes matrix by matrix.
func multiplyBatches(k *kernel.Call, left, right kernel.Operand) {
	whole := func(o kernel.Operand) bool { return o.FitsBLAS(k.Env) || o.IsUnitStrideVector(k.Env) }
	if left.Empty(k.Env) || right.Empty(k.Env) || whole(left) && whole(right) {
		return
	}
	if k.Env.LessEq(dim.Of(smallProduct), left.Size(1).Mul(left.Size(2)).Mul(right.Size(2))) {
		copyForBLAS(k, left, right)
	}
}

func copyForBLAS(k *kernel.Call, matrices ...kernel.Operand) {
	for _, m := range matrices {
		if !m.FitsBLAS(k.Env) {
			strides, _ := m.Strides()
			k.CopyTo(m, k.RowMajorLike(m), ops.Because(ops.NeedsBLAS, "BLAS needs stride 1 along rows or columns, and no overlap between them; "+
				"the matrices of %s have shape %v and strides %v", m.Role, ops.Shape(m.Shape()[m.Rank()-2:]), ops.Shape(strides[m.Rank()-2:])))
		}
	}
}

func fixedRankProduct(rank int) layoutRule {
	return func(k *kernel.Call) layout.Layout {
		left, right := rules.MatmulOperands(k)
		return multiplyAtRank(k, rank, left, right)
	}
}

// multiplyAtRank is dot, mm or bmm, which do not broadcast.
func multiplyAtRank(k *kernel.Call, rank int, left, right kernel.Operand) layout.Layout {
	kernel.Check(kernel.CheckRank(left, rank, rank), kernel.CheckRank(right, rank, rank))
	k.RejectIf(rank == 3 && !k.Env.NeedEq(left.Size(0), right.Size(0)), ops.ShapeMismatch,
		"the batches hold %v and %v matrices; matmul broadcasts, and bmm does not", left.Size(0), right.Size(0))
	_, shape := readProduct(k, left, right)
	if rank == 3 {
		multiplyBatches(k, left, right)
	} else {
		multiplyMatrices(k, left, right)
	}
	return k.RowMajor(shape, left.DType)
}

// factorsOf returns the factors of a product that is added to the input, which must have these ranks.
func factorsOf(k *kernel.Call, leftRank, rightRank int) (left, right kernel.Operand) {
	left, right = k.Operand(k.Value("left"), "the left factor"), k.Operand(k.Value("right"), "the right factor")
	err := cmp.Or(kernel.CheckRank(left, leftRank, leftRank), kernel.CheckRank(right, rightRank, rightRank))
	if leftRank == 3 && (left.Rank() < 2 || right.Rank() < 3) { // baddbmm and addbmm read these sizes before they check the ranks
		err = ops.As(ops.IndexError, err)
	}
	kernel.Check(err)
	return left, right
}

// addedToInput checks that a product can be added to the input, and returns it.
func addedToInput(k *kernel.Call, product layout.Layout) layout.Layout {
	kernel.Check(checkSameDType(kernel.Operand{Layout: product, Role: "the product"}, k.Input()), k.CheckBroadcastsTo(k.Input(), product.Shape()))
	return product
}

func addProduct(rank int) layoutRule {
	return func(k *kernel.Call) layout.Layout {
		left, right := factorsOf(k, rank, rank)
		return addedToInput(k, multiplyAtRank(k, rank, left, right))
	}
}

func outer(k *kernel.Call) layout.Layout {
	left, right := rules.MatmulOperands(k)
	kernel.Check(kernel.CheckRank(left, 1, 1), kernel.CheckRank(right, 1, 1))
	return promote(kernel.AnyDType)(k, asColumn(k, left), right)
}

// asColumn views a vector, or a 0-d tensor, as a matrix of one column.
func asColumn(k *kernel.Call, vector kernel.Operand) kernel.Operand {
	column, _ := vector.ViewTorch(k.Env, []dim.Dim{vector.Count(), dim.Of(1)})
	return vector.With(column)
}

func linear(k *kernel.Call) layout.Layout {
	x, weight, bias := k.Input(), k.Arg("weight"), k.OptionalArg("bias")
	kernel.Check(kernel.CheckRank(x, 1, layout.MaxRank), kernel.CheckRank(weight, 1, 2))
	k.RejectIf(!k.Env.NeedEq(x.Size(-1), weight.Size(-1)), ops.ShapeMismatch,
		"the input's last dim has size %v, and the weight takes %v features", x.Size(-1), weight.Size(-1))
	// With a bias, a 2-d or contiguous input runs as one addmm. Any other case is a matmul and an addition.
	fused, rows := bias != nil && weight.Rank() == 2 && (x.Rank() == 2 || x.Contiguous(k.Env) && bias.Contiguous(k.Env)), x
	if fused && x.Rank() != 2 {
		rows = fold(k, x, weight)
	}
	multiply(k, rows, weight.With(weight.Reversed()))
	result := k.RowMajor(slices.Concat(x.Shape()[:x.Rank()-1], weight.Shape()[:weight.Rank()-1]), x.DType)
	if bias == nil {
		return result
	}
	if fused || bias.DType.Kind() > x.DType.Kind() {
		kernel.Check(checkSameDType(x, *bias))
	} else {
		promote(kernel.AnyDType)(k, kernel.Operand{Layout: result, Role: "the product"}, *bias)
	}
	kernel.Check(k.CheckBroadcastsTo(*bias, result.Shape()))
	return result
}
