package torch

import (
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// linalgOps lists an older form before its namesake in torch.linalg, so that a chain's step means the method.
func linalgOps() []ops.Op {
	const driver = ", *, driver: default = None"
	const (
		older     = methodAndFunction
		linalg    = ops.Linalg
		matrix    = "input|A: tensor"
		checked   = ", check_errors: bool = False"
		tolerance = ", atol: operand = None, rtol: operand = None"
		overDims  = ", keepdim: bool = False, *, dtype: dtype = None"
		solving   = matrix + ", B: tensor, *, left: bool = True"
		ldl       = "x, *, hermitian: bool = False"
		pivoted   = matrix + ", *, pivot: bool = True"
	)
	tuple := func(forms ops.Form, names, signature, fields string, rule outputsRule, help string) ops.Op {
		return withOutputs(computeOp(forms, names, signature, nil, help), fields, rule)
	}
	first := func(rule outputsRule) layoutRule { return func(k *kernel.Call) layout.Layout { return rule(k)[0] } }
	square := func(rule matrixRule) outputsRule { return onMatrices(squareMatrix, rule) }
	general := func(rule matrixRule) outputsRule { return onMatrices(anyMatrix, rule) }
	return append(productOps(),
		computeOp(older, "cholesky", "x, upper: bool = False", olderCholesky,
			"The Cholesky factor; column-major.").WithOut(ops.StrictOut).WithCPUAutocast(ops.ToFloat32),
		computeOp(linalg, "cholesky", "x, *, upper: bool = False", first(square(cholesky)), "The Cholesky factor; column-major.").
			WithOut(ops.StrictOut).WithCPUAutocast(ops.ToFloat32),
		tuple(linalg, "cholesky_ex", "x, *, upper: bool = False"+checked, "L,info", square(cholesky), "As cholesky, with error codes.").
			WithOut(ops.StrictOut).WithCPUAutocast(ops.ToFloat32),
		tuple(older, "qr", "x, some: bool = True", "Q,R", general(qr), "The QR factors; column-major.").WithOut(ops.StrictOut).WithCPUAutocast(ops.ToFloat32),
		tuple(linalg, "qr", matrix+", mode: str = reduced", "Q,R", general(qr), "The QR factors; column-major.").
			WithOut(ops.StrictOut).WithCPUAutocast(ops.ToFloat32),
		tuple(older, "geqrf", "x", "a,tau", general(geqrf), "The QR factors as reflectors; column-major.").WithCPUAutocast(ops.ToFloat32),
		computeOp(older, "orgqr", "x, (tau)|input2: tensor", first(general(householderProduct)), "The Q of geqrf's reflectors; column-major.").
			WithCPUAutocast(ops.ToFloat32),
		computeOp(linalg, "householder_product", "x, tau: tensor", first(general(householderProduct)), "As orgqr.").WithCPUAutocast(ops.ToFloat32),
		computeOp(older, "ormqr", "x, (tau)|input2: tensor, (other)|input3: tensor, left: bool = True, transpose: bool = False", first(general(ormqr)),
			"Multiply by the Q of geqrf's reflectors; column-major.").WithCPUAutocast(ops.ToFloat32),
		conjugatedIf(picksV, tuple(older, "svd", "x, some: bool = True, compute_uv: bool = True", "U,S,V", general(olderSVD), "As linalg.svd, but V is row-major.").
			WithOut(ops.StrictOut).WithCPUAutocast(ops.ToFloat32)),
		tuple(linalg, "svd", matrix+", full_matrices: bool = True"+driver, "U,S,Vh", general(svd), "Singular values and column-major vectors. Copies its input.").
			WithOut(ops.StrictOut).WithCPUAutocast(ops.ToFloat32),
		computeOp(linalg, "svdvals", matrix+driver, first(general(singularValues)), "The singular values. Copies its input.").
			WithOut(ops.StrictOut).WithCPUAutocast(ops.ToFloat32),
		tuple(linalg, "eig", "x", "eigenvalues,eigenvectors", square(eig), "Complex eigenvalues and column-major eigenvectors.").WithCPUAutocast(ops.ToFloat32),
		computeOp(linalg, "eigvals", "x", first(square(eig)), "The complex eigenvalues.").WithCPUAutocast(ops.ToFloat32),
		tuple(linalg, "eigh", "x, UPLO: str = L", "eigenvalues,eigenvectors", square(eigh), "As eig, for symmetric matrices, whose eigenvalues are real.").
			WithOut(ops.StrictOut).WithCPUAutocast(ops.ToFloat32),
		computeOp(linalg, "eigvalsh", "x, UPLO: str = L", first(square(eigvalsh)), "The eigenvalues of symmetric matrices. Copies its input.").
			WithOut(ops.StrictOut).WithCPUAutocast(ops.ToFloat32),
		tuple(older, "lu", matrix+", pivot: bool = True, get_infos: bool = False", "", general(olderLU), "As lu_factor."),
		tuple(linalg, "lu", pivoted, "P,L,U", general(lu), "The LU factors; row-major."),
		tuple(linalg, "lu_factor", pivoted, "LU,pivots", general(luFactor), "The LU factors in one column-major matrix, and the pivots.").WithOut(ops.StrictOut),
		tuple(linalg, "lu_factor_ex", pivoted+checked, "LU,pivots,info", general(luFactor), "As lu_factor, with error codes.").WithOut(ops.StrictOut),
		tuple(ops.Function, "lu_unpack", "LU_data: tensor, (pivots)|LU_pivots: tensor, unpack_data: bool = True, unpack_pivots: bool = True", "P,L,U",
			luUnpack, "lu_factor's results as three row-major matrices."),
		tuple(linalg, "ldl_factor", ldl, "LD,pivots", square(ldlFactor), "The LDL factors in one column-major matrix, and the pivots."),
		tuple(linalg, "ldl_factor_ex", ldl+checked, "LD,pivots,info", square(ldlFactor), "As ldl_factor, with error codes."),

		computeOp(older, "inverse", "x", first(square(invert)), "As inv.").WithCPUAutocast(ops.ToFloat32),
		computeOp(linalg, "inv", matrix, first(square(invert)), "The inverse; column-major.").WithOut(ops.StrictOut).WithCPUAutocast(ops.ToFloat32),
		tuple(linalg, "inv_ex", matrix+", *"+checked, "inverse,info", square(invert), "As inv, with error codes.").
			WithOut(ops.StrictOut).WithCPUAutocast(ops.ToFloat32),
		computeOp(older, "cholesky_inverse", "x, upper: bool = False", first(square(overwriteMatrices)), "The inverse, from a Cholesky factor; column-major.").
			WithCPUAutocast(ops.ToFloat32),
		computeOp(older, "pinverse", "x, rcond: number = 1e-15", first(general(pseudoInverse)), "As pinv.").WithCPUAutocast(ops.ToFloat32),
		computeOp(linalg, "pinv", "x, rcond: operand = ..., hermitian: bool = False, *"+tolerance, first(general(pseudoInverse)), "The pseudo-inverse; row-major.").
			WithOut(ops.StrictOut),
		computeOp(linalg, "tensorinv", "x, ind: int = 2", tensorInverse, "The inverse of a tensor that is read as a matrix.").
			WithOut(ops.StrictOut).WithCPUAutocast(ops.ToFloat32),
		conjugatedIf(solvesFromRight, computeOp(linalg, "solve", solving, first(solve), "Solve A X = B; column-major.").
			WithOut(ops.StrictOut).WithCPUAutocast(ops.ToFloat32)),
		conjugatedIf(solvesFromRight, tuple(linalg, "solve_ex", solving+checked, "result,info", solve, "As solve, with error codes.").WithOut(ops.StrictOut)),
		refusingConjugates(computeOp(linalg, "solve_triangular", "x, B: tensor, *, upper: bool, left: bool = True, unitriangular: bool = False", solveTriangular,
			"As solve, for triangular matrices.").WithOut(ops.StrictOut)),
		tuple(older, "triangular_solve", "x, A: tensor, upper: bool = True, transpose: bool = False, unitriangular: bool = False",
			"solution,cloned_coefficient", olderSolveTriangular, "As solve_triangular, with B first.").WithCPUAutocast(ops.ToFloat32),
		computeOp(older, "cholesky_solve", "x, (factor)|input2: tensor, upper: bool = False", choleskySolve, "As solve, with B first and then a Cholesky factor.").
			WithOut(ops.StrictOut).WithCPUAutocast(ops.ToFloat32),
		computeOp(older, "lu_solve", "x, (factors)|LU_data: tensor, (pivots)|LU_pivots: tensor", olderLUSolve,
			"As linalg.lu_solve, with B first.").WithOut(ops.StrictOut),
		conjugatedIf(solvesFromRight, refusingConjugates(computeOp(linalg, "lu_solve",
			"LU: tensor, pivots: tensor, B: tensor, *, left: bool = True, adjoint: bool = False", luSolve,
			"As solve, from lu_factor's results.").WithOut(ops.StrictOut))),
		computeOp(linalg, "ldl_solve", "LD: tensor, pivots: tensor, B: tensor, *, hermitian: bool = False", ldlSolve, "As solve, from ldl_factor's results."),
		tuple(linalg, "lstsq", "x, b: tensor, rcond: number = None, *, driver: str = None", "solution,residuals,rank,singular_values",
			general(leastSquares), "The least-squares solution: the first rows of a column-major matrix.").WithCPUAutocast(ops.ToFloat32),
		computeOp(linalg, "tensorsolve", "x, other: tensor, dims: ints = None", tensorSolve, "As solve, for a tensor that is read as a matrix.").
			WithOut(ops.StrictOut).WithCPUAutocast(ops.ToFloat32),

		computeOp(older|linalg, "det", matrix, first(square(determinant)), "The determinant."),
		computeOp(older, "logdet", "x", first(square(determinant)), "The logarithm of the determinant."),
		tuple(older|linalg, "slogdet", matrix, "sign,logabsdet", square(determinant), "The sign and the logarithm of the determinant.").WithOut(ops.StrictOut),
		computeOp(linalg, "matrix_rank", "x, tol: operand = ..., hermitian: bool = False, *"+tolerance, first(general(matrixRank)), "The rank of each matrix.").
			WithOut(ops.StrictOut).WithCPUAutocast(ops.ToFloat32),
		computeOp(linalg, "cond", "x, p: any = None", first(general(conditionNumber)), "The condition number.").WithOut(ops.StrictOut).WithCPUAutocast(ops.ToFloat32),
		computeOp(older|linalg, "matrix_power", "x, n: int", matrixPower, "Repeated products. The power -1 is column-major, as inv is.").WithOut(ops.StrictOut),
		computeOp(older|linalg, "matrix_exp", "x", matrixExp, "The exponential of square matrices."),
		computeOp(linalg, "norm", "x, ord: any = None, dim: ints = None"+overDims, vectorOrMatrixNorm, "vector_norm over one dim, or matrix_norm over two.").
			WithOut(ops.PlainOut).WithCUDAAutocast(ops.ToFloat32),
		computeOp(linalg, "vector_norm", "x, ord: number = 2, dim: ints = None"+overDims, normOfVectors, "A norm of any order over dims; row-major.").
			WithOut(ops.PlainOut).WithCPUAutocast(ops.NoCast).WithCUDAAutocast(ops.ToFloat32),
		computeOp(linalg, "matrix_norm", "x, ord: any = fro, dim: ints = (-2,-1)"+overDims, normOfMatrices,
			"A norm over two dims. The orders 2, -2 and nuc copy the input.").
			WithOut(ops.StrictOut),
		ops.Op{Names: "diagonal", Signature: matrix + ", *, offset: size = 0, dim1: int = -2, dim2: int = -1", Forms: linalg, Copies: ops.Never, Run: diagonal,
			Help: "As diagonal, of the last two dims by default."},
	)
}
