package ops

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// smallProduct is the count of multiplications in one matrix product below which bmm loops itself, without BLAS.
const smallProduct = 400

func torchProductOps() []Op {
	const scaling = ", *, beta: number = 1, alpha: number = 1"
	row := func(names, signature string, follow func(*kernel) (layout.Layout, error), help string) Op {
		return Op{Names: names, Signature: signature, Forms: Method | Function, Copies: Computes, Run: computing(follow), Help: help}
	}
	return []Op{
		row("matmul", "x, other: tensor", torchMatmul, "Matrix product, also written @. Copies an operand whose batch dims do not merge."),
		row("mm", "x, (other)|mat2: tensor", productAtRank(2), "The product of two matrices."),
		row("bmm", "x, (other)|mat2: tensor", productAtRank(3), "The products of two batches of matrices."),
		row("dot", "x, (other)|tensor: tensor", productAtRank(1), "The product of two vectors."),
		row("addmm", "x, (left)|mat1: tensor, (right)|mat2: tensor"+scaling, addedProduct(2), "x + mm(mat1, mat2)."),
		row("baddbmm", "x, (left)|batch1: tensor, (right)|batch2: tensor"+scaling, addedProduct(3), "x + bmm(batch1, batch2)."),
		row("outer", "x, (other)|vec2: tensor", torchOuter, "Each element of one vector times each of another."),
		{Names: "einsum", Signature: "equation: str, *operands: tensors",
			Forms: Function, Copies: Computes, Run: running(torchEinsum),
			Help: "Sum products by an equation. The result is often a permuted view of a bmm's, and operands are often copied."},
		{Names: "linear", Signature: "x, weight: tensor, bias: tensor = None", Forms: Functional, Copies: Computes, Run: computing(torchLinear),
			Help: "x @ weight.T + bias."},
	}
}

func (k *kernel) factors() (left, right operand) {
	return k.operandOf(k.X, "the left operand"), k.operandOf(k.Value("other"), "the right operand")
}

// batchOf returns the dims before the last two.
func batchOf(l layout.Layout) layout.Layout {
	l.Axes = l.Axes[:max(l.Rank()-2, 0)]
	return l
}

func transposed(o operand) operand { return o.with(o.Swap(o.Rank()-2, o.Rank()-1)) }

func (k *kernel) checkInnerSizes(left, right operand) error {
	if columns, rows := left.size(-1), right.size(max(right.Rank()-2, 0)); !k.Env.NeedEq(columns, rows) {
		return reject(shapeMismatch, "%s, %v, has %v columns, and %s, %v, has %v rows",
			left.role, Shape(left.Shape()), columns, right.role, Shape(right.Shape()), rows)
	}
	return nil
}

// productShape checks the shapes of a matmul, and returns those of its batch and of its result.
func (k *kernel) productShape(left, right operand) (batch, shape []dim.Dim, err error) {
	if err := cmp.Or(checkRank(left, 1, layout.MaxRank), checkRank(right, 1, layout.MaxRank)); err != nil {
		return nil, nil, err
	}
	if err := k.checkInnerSizes(left, right); err != nil {
		return nil, nil, err
	}
	batch, err = k.broadcast(batchOf(left.Layout).Shape(), batchOf(right.Layout).Shape())
	shape = slices.Clone(batch)
	if left.Rank() > 1 {
		shape = append(shape, left.size(-2))
	}
	if right.Rank() > 1 {
		shape = append(shape, right.size(-1))
	}
	return batch, shape, err
}

func (k *kernel) checkFactorDTypes(left, right operand) error {
	err := cmp.Or(checkSameDType(left, right), k.checkDomain(left.DType, numeric))
	if err != nil && (left.Empty(k.Env) || right.Empty(k.Env)) {
		return unsupportedForm("an empty product of these dtypes, which only some kernels reject", "give both operands one numeric dtype")
	}
	return err
}

func torchMatmul(k *kernel) (layout.Layout, error) { return k.matmul(k.factors()) }

// matmul brings its operands to the two or three dims that BLAS takes, and returns the product.
func (k *kernel) matmul(left, right operand) (layout.Layout, error) {
	batch, shape, err := k.productShape(left, right)
	if err = cmp.Or(err, k.checkFactorDTypes(left, right)); err != nil {
		return layout.Layout{}, err
	}
	left, right = k.withoutLoneBatch(left, right), k.withoutLoneBatch(right, left)
	product := operand{Layout: layout.PackedRowMajor(k.Env, shape, left.DType), role: "the product"}
	switch {
	case len(batch) == 0:
		k.multiplyPlain(left, right)
	case right.Rank() <= 2 && (right.learned || k.rowsAreEven(left)):
		k.multiplyPlain(k.folded(left, right), right)
	case left.Rank() == 1 && (left.learned || k.rowsAreEven(transposed(right))):
		k.multiplyPlain(k.folded(transposed(right), left), left)
	case left.Rank() == 2 && left.learned: // (right.mT @ left.T).mT
		k.multiplyPlain(k.folded(transposed(right), left), transposed(left))
		swapped := product.with(k.rowMajorLike(transposed(product)))
		return k.packed(transposed(swapped), ContiguousFormat).Layout, nil
	default:
		k.noteIfGradWouldFold(left, right)
		k.noteIfGradWouldFold(right, left)
		k.multiplyBatches(k.batched(left, batch, 0), k.batched(right, batch, 1))
	}
	return product.Layout, nil
}

// isLoneBatch reports whether a batch of one matrix meets a batch of another size.
func (k *kernel) isLoneBatch(o, other operand) bool {
	return o.Rank() == 3 && other.Rank() == 3 && k.isOne(o.size(0)) && !k.isOne(other.size(0))
}

// withoutLoneBatch takes such a batch for a plain matrix if it requires grad, so that the product can fold.
func (k *kernel) withoutLoneBatch(o, other operand) operand {
	if o.learned && k.isLoneBatch(o, other) {
		o.Layout = o.Select(0, dim.Of(0))
	}
	return o
}

// rowsAreEven is PyTorch's test that a batch can be viewed as one tall matrix. It is stricter than view's about size 1.
func (k *kernel) rowsAreEven(batch operand) bool {
	for d := range batch.Rank() - 2 {
		if next := batch.Axes[d+1]; !k.Env.Eq(batch.Axes[d].Stride, next.Stride.Mul(next.Size)) {
			return batch.Empty(k.Env)
		}
	}
	return true
}

// folded reshapes a batch into one tall matrix, to be multiplied by a single matrix or vector. PyTorch does that
// even at the price of a copy if the small operand requires grad, to spare the backward pass a large temporary.
func (k *kernel) folded(batch, small operand) operand {
	copies, rows := len(k.hidden), dim.Product(batch.Shape()[:batch.Rank()-1])
	matrix := k.reshaped(batch, []dim.Dim{rows, batch.size(-1)}, "the leading dims of "+batch.role+" must merge to make one matrix")
	if len(k.hidden) > copies {
		k.note(onAutograd, "this copy is made because %s requires grad; otherwise the product goes through bmm, which may need none", small.role)
	}
	return matrix
}

func (k *kernel) noteIfGradWouldFold(small, large operand) {
	if small.Rank() <= 2 || k.isLoneBatch(small, large) {
		k.note(onAutograd, "this holds while %s does not require grad; if it does, as a weight would, PyTorch reshapes %s "+
			"into one matrix instead, which may copy it", small.role, large.role)
	}
}

// batched expands an operand to the batch and merges that into one dim. A vector gains a dim at vectorDim.
func (k *kernel) batched(o operand, batch []dim.Dim, vectorDim int) operand {
	if o.Rank() == 1 {
		o = o.with(unsqueezed(o.Layout, vectorDim))
	}
	matrix := o.Shape()[o.Rank()-2:]
	expanded := o.with(o.Stretched(k.Env, slices.Concat(batch, matrix)))
	return k.reshaped(expanded, slices.Concat([]dim.Dim{dim.Product(batch)}, matrix), "the batch dims of "+o.role+" must merge")
}

// multiplyPlain records the copies of a product of matrices or vectors.
func (k *kernel) multiplyPlain(left, right operand) {
	switch {
	case left.Empty(k.Env) || right.Empty(k.Env) || left.Rank() == 1 && right.Rank() == 1:
	case right.Rank() == 1:
		if !left.IsUnitStrideVector(k.Env) && !left.Contiguous(k.Env) {
			k.readByBLAS(left)
		}
	case left.Rank() == 1:
		k.readByBLAS(left.with(unsqueezed(left.Layout, 0)), right)
	default:
		k.readByBLAS(left, right)
	}
}

// multiplyBatches records the copies of a bmm. Unless BLAS can take both batches whole, it goes matrix by matrix.
func (k *kernel) multiplyBatches(left, right operand) {
	whole := func(o operand) bool { return o.FitsBLAS(k.Env) || o.IsUnitStrideVector(k.Env) }
	if left.Empty(k.Env) || right.Empty(k.Env) || whole(left) && whole(right) {
		return
	}
	if k.Env.LessEq(dim.Of(smallProduct), left.size(1).Mul(left.size(2)).Mul(right.size(2))) {
		k.readByBLAS(left, right)
	}
}

func (k *kernel) readByBLAS(matrices ...operand) {
	for _, m := range matrices {
		if !m.FitsBLAS(k.Env) {
			strides, _ := m.Strides()
			k.hide(m, k.rowMajorLike(m), Because(needsBLAS, "BLAS needs stride 1 along rows or columns, and whole ones apart; "+
				"the matrices of %s have shape %v and strides %v", m.role, Shape(m.Shape()[m.Rank()-2:]), Shape(strides[m.Rank()-2:])))
		}
	}
}

func productAtRank(rank int) func(*kernel) (layout.Layout, error) {
	return func(k *kernel) (layout.Layout, error) {
		left, right := k.factors()
		return k.productAtRank(rank, left, right)
	}
}

// productAtRank is dot, mm or bmm, which do not broadcast.
func (k *kernel) productAtRank(rank int, left, right operand) (layout.Layout, error) {
	if err := cmp.Or(checkRank(left, rank, rank), checkRank(right, rank, rank)); err != nil {
		return layout.Layout{}, err
	}
	if rank == 3 && !k.Env.NeedEq(left.size(0), right.size(0)) {
		return layout.Layout{}, reject(shapeMismatch, "the batches hold %v and %v matrices; matmul broadcasts, and bmm does not", left.size(0), right.size(0))
	}
	_, shape, err := k.productShape(left, right)
	if err = cmp.Or(err, k.checkFactorDTypes(left, right)); err != nil {
		return layout.Layout{}, err
	}
	if rank == 3 {
		k.multiplyBatches(left, right)
	} else {
		k.multiplyPlain(left, right)
	}
	return layout.PackedRowMajor(k.Env, shape, left.DType), nil
}

func addedProduct(rank int) func(*kernel) (layout.Layout, error) {
	return func(k *kernel) (layout.Layout, error) {
		left, right := k.operandOf(k.Value("left"), "the left factor"), k.operandOf(k.Value("right"), "the right factor")
		product, err := k.productAtRank(rank, left, right)
		return product, cmp.Or(err, checkSameDType(left, k.input()), k.checkStretches(k.input(), product.Shape()))
	}
}

func torchOuter(k *kernel) (layout.Layout, error) {
	left, right := k.factors()
	if err := cmp.Or(checkRank(left, 1, 1), checkRank(right, 1, 1)); err != nil {
		return layout.Layout{}, err
	}
	column, _ := left.ViewTorch(k.Env, []dim.Dim{left.size(0), dim.Of(1)})
	return promoting(anyDType)(k, left.with(column), right)
}

func torchLinear(k *kernel) (layout.Layout, error) {
	return k.linear(k.named("weight"), k.optional("bias"))
}

func (k *kernel) linear(weight operand, bias *operand) (layout.Layout, error) {
	x := k.input()
	if err := cmp.Or(checkRank(x, 1, layout.MaxRank), checkRank(weight, 1, 2)); err != nil {
		return layout.Layout{}, err
	}
	if !k.Env.NeedEq(x.size(-1), weight.size(-1)) {
		return layout.Layout{}, reject(shapeMismatch, "the input's last dim has size %v, and the weight takes %v features", x.size(-1), weight.size(-1))
	}
	// With a bias, a matrix or a contiguous input goes through one addmm; all else is matmul and an addition.
	fused := bias != nil && weight.Rank() == 2 && (x.Rank() == 2 || x.Contiguous(k.Env) && bias.Contiguous(k.Env))
	rows := x
	if fused && x.Rank() != 2 {
		rows = k.folded(x, weight)
	}
	product, err := k.matmul(rows, weight.with(weight.Reversed()))
	if err != nil {
		return product, err
	}
	result := layout.PackedRowMajor(k.Env, slices.Concat(x.Shape()[:x.Rank()-1], weight.Shape()[:weight.Rank()-1]), x.DType)
	if bias == nil {
		return result, nil
	}
	if fused || bias.DType.Kind() > x.DType.Kind() {
		err = checkSameDType(x, *bias)
	} else {
		_, err = promoting(anyDType)(k, operand{Layout: result, role: "the product"}, *bias)
	}
	return result, cmp.Or(err, k.checkStretches(*bias, result.Shape()))
}
