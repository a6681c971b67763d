package numpy

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// factorization returns the layouts of all that a routine of np.linalg gives for a stack of matrices.
type factorization func(k *kernel.Call, m *matrixStack) ([]layout.Layout, error)

func linalgOps() []ops.Op {
	const square, anyShape = true, false
	return slices.Concat(productOps(), normOps(), []ops.Op{
		lapackOp("inv", "x", square, inverse, "Invert each matrix. Batch axes keep their order in memory, and each matrix is in C order."),
		lapackOp("cholesky", "x, *, upper: truth = False", square, inverse, "The triangular factor, laid out as by inv."),
		lapackOp("det", "x", square, determinant, "The determinant of each matrix."),
		kernel.WithPick(lapackOp("slogdet", "x", square, determinant, "The sign and the logarithm of each determinant."), "sign,logabsdet", kernel.Always(2)),
		kernel.WithPick(lapackOp("eig", "x", square, eigen, "Eigenvalues and eigenvectors, always complex."), "eigenvalues,eigenvectors", kernel.Always(2)),
		lapackOp("eigvals", "x", square, eigen, "The eigenvalues of eig."),
		kernel.WithPick(lapackOp("eigh", "x, UPLO: str = L", square, symmetricEigen,
			"Real eigenvalues and eigenvectors of symmetric matrices."), "eigenvalues,eigenvectors", kernel.Always(2)),
		lapackOp("eigvalsh", "x, UPLO: str = L", square, symmetricEigen, "The eigenvalues of eigh."),
		kernel.WithPick(lapackOp("svd", "x, full_matrices: any = True, compute_uv: any = True, hermitian: truth = False", anyShape, svd,
			"U, the singular values and Vh, laid out as by inv."), "U,S,Vh", svdOutputs),
		lapackOp("svdvals", "x", anyShape, svd, "The singular values."),
		kernel.WithPick(lapackOp("qr", "x, mode: str = reduced", anyShape, qr, "Q and R."), "Q,R", qrOutputs),
		lapackOp("pinv", "x, rcond: number = None, hermitian: any = False, *, rtol: number = None", anyShape, pseudoInverse,
			"The pseudo-inverse, laid out as by inv."),
		lapackOp("matrix_rank", "(x)|A: tensor, tol: operand = None, hermitian: truth = False, *, rtol: operand = None", anyShape,
			matrixRank, "The rank of each matrix."),
		lapackOp("cond", "x, p: any = None", anyShape, condition, "The condition number of each matrix."),
		lapackOp("solve", "x, b: tensor", square, solve, "Solve a @ x = b, laid out as by inv."),
		kernel.WithPick(lapackOp("lstsq", "x, b: tensor, rcond: number = None", anyShape, leastSquares,
			"The best solution of a @ x = b, its residuals, and the rank and singular values of a."), "", kernel.Always(4)),
		{Names: "matrix_power", Signature: "x, n: int", Forms: ops.Linalg, Copies: ops.Computes, Run: kernel.Run(matrixPower),
			Help: "Multiply each matrix by itself. The first power is the array itself."},
		uncountedOp("tensorinv", "x, ind: int = 2", ops.Linalg, tensorInverse, "Invert an array as a matrix whose rows are its first axes."),
		uncountedOp("tensorsolve", "x, b: tensor, *, axes: default = None", ops.Linalg, tensorSolve, "As solve, for an array whose first axes are those of b."),
		{Names: "matrix_transpose", Signature: "x", Forms: ops.Linalg, Copies: ops.Never, Run: rules.SwapLastTwo, Help: "As mT."},
		{Names: "diagonal", Signature: "x, *, offset: size = 0", Forms: ops.Linalg, Copies: ops.Never, Run: lastDiagonal,
			Help: "As np.diagonal, of the last two axes."},
		uncountedOp("trace", "x, *, offset: size = 0, dtype: dtype = None", ops.Linalg, lastTrace, "Sum the diagonal of the last two axes."),
	})
}

// lapackOp returns the row of a factorization. Without kernel.WithPick, it gives only the first result.
func lapackOp(name, signature string, square bool, factor factorization, help string) ops.Op {
	return uncountedOp(name, signature, ops.Linalg, func(k *kernel.Call) (layout.Layout, error) {
		if name == "matrix_rank" && k.X.Rank() < 2 { // it is then a Python number
			return layout.Layout{}, ops.DependsOnData("matrix_rank of a vector")
		}
		m := stackOf(k, k.X.Layout, square)
		if isTrue(k.Call, "hermitian") && !(name == "pinv" && m.hasEmptyMatrices()) {
			kernel.Check(checkMatrices(k, m.Layout, true))
		}
		all := kernel.Must(factor(k, &m))
		kernel.Check(cmp.Or(checkFlags(k.Call, "full_matrices", "compute_uv", "hermitian"), m.badDType))
		return all[kernel.Must(kernel.Pick(k.Call, len(all)))], nil
	}, help)
}

func matrixPower(k *kernel.Call) (ops.Result, error) {
	l, n := k.X.Layout, k.Int("n")
	kernel.Check(checkMatrices(k, l, true))
	switch {
	case n == 1:
		return k.Same()
	case n == 0:
		return k.Computed(emptyLike(k.Env, l, "K", l.DType))
	case n < 0:
		m := stackOf(k, l, true)
		kernel.Check(m.badDType)
		l = m.result(m.gives, m.rows, m.rows)
	}
	k.MayCopyInside()
	if n != -1 { // further products keep the order of the first
		l = matmulOf(k, temporary(l), temporary(l))
	}
	return k.Computed(l)
}

func tensorInverse(k *kernel.Call) (layout.Layout, error) {
	k.Keeps0D, k.Unowned = true, true
	if k.Int("ind") < 1 {
		return layout.Layout{}, ops.Reject(ops.BadArgument, "ind counts the axes of the rows, so it must be at least 1")
	}
	shape, cut := k.X.Shape(), min(k.Int("ind"), k.X.Rank())
	if k.X.Rank() == 0 || !k.AtLeast(dim.Product(shape[cut:]), 1) {
		return layout.Layout{}, ops.NoRule("tensorinv of a 0-d or empty array", "use inv")
	}
	m := stackOf(k, newArray(k, []dim.Dim{dim.Product(shape[cut:]), dim.Product(shape[:cut])}, k.X.DType), true)
	return newArray(k, slices.Concat(shape[cut:], shape[:cut]), m.gives), m.badDType
}

func tensorSolve(k *kernel.Call) (layout.Layout, error) {
	k.Keeps0D, k.Unowned = true, true
	b := k.Tensor("b")
	if b.Rank() >= k.X.Rank() || k.X.Empty(k.Env) {
		return layout.Layout{}, ops.NoRule("tensorsolve with no unknowns", "pass an array a that has more axes than b")
	}
	shape := k.X.Shape()[b.Rank():]
	m := stackOf(k, newArray(k, []dim.Dim{dim.Product(k.X.Shape()[:b.Rank()]), dim.Product(shape)}, k.X.DType), true)
	m.promote(b.DType)
	return newArray(k, shape, m.gives), cmp.Or(m.badDType, checkPaired(k, m.rows, b.Count()))
}

func lastDiagonal(c *ops.Call) (ops.Result, error) {
	return c.Delegate("diagonal", c.X, c.Value("offset"), ops.Integer(-2), ops.Integer(-1))
}

func lastTrace(k *kernel.Call) (layout.Layout, error) {
	diagonal := kernel.Must(lastDiagonal(k.Call))
	return reduceLayout(k, diagonal.Tensor.Layout, []int{k.X.Rank() - 2}, sumDType(k), false), nil
}
