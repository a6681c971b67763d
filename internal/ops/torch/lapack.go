package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// matrices is a batch of m by n matrices that LAPACK works on.
type matrices struct {
	kernel.Operand
	k    *kernel.Call
	m, n dim.Dim
}

// matrixShape says whether an op needs square matrices.
type matrixShape bool

const anyMatrix, squareMatrix matrixShape = false, true

// readMatrices checks the shape of an operand of LAPACK, but not yet its dtype.
func readMatrices(k *kernel.Call, o kernel.Operand, shape matrixShape) matrices {
	kernel.Check(kernel.CheckRank(o, 2, layout.MaxRank))
	m, n := o.Size(-2), o.Size(-1)
	k.RejectIf(shape == squareMatrix && !k.Env.NeedEq(m, n), ops.ShapeMismatch, "the matrices of %s must be square, and are %v by %v", o.Role, m, n)
	return matrices{o, k, m, n}
}

// requireDType rejects all but single and double precision. An op that does not check the dtype itself finds no kernel.
func (a matrices) requireDType() matrices {
	const (
		checksAll  = "inv inv_ex inverse slogdet logdet pinv pinverse matrix_rank matrix_power lstsq tensorinv matrix_norm norm"
		checksNone = "cholesky_inverse cholesky_solve eigh eigvalsh lu lu_factor lu_factor_ex geqrf triangular_solve solve_triangular " +
			"householder_product orgqr ormqr"
	)
	k, name, exception := a.k, a.k.Op.Name(), ops.RuntimeError
	kernel.Check(k.CheckDType(a.DType, kernel.AnyDType))
	if !a.DType.Inexact() || isHalf(a.DType) {
		k.NoRuleIf(a.Empty(k.Env), "empty matrices of "+a.DType.String()+", which only some ops reject", "convert them to float32")
		if ops.HasWord(checksNone, name) || name == "cholesky" && k.Op.Forms != ops.Linalg || a.DType.Inexact() && !ops.HasWord(checksAll, name) {
			exception = ops.NotImplementedError
		}
		kernel.Check(ops.Raise(exception, ops.WrongDType, "LAPACK computes in single or double precision, and %s is %s", a.Role, a.DType))
	}
	return a
}

// matrixRule returns the layouts of what LAPACK computes from some matrices.
type matrixRule func(a matrices) []layout.Layout

// onMatrices returns the rule of an op whose input goes to LAPACK.
func onMatrices(shape matrixShape, rule matrixRule) outputsRule {
	return func(k *kernel.Call) []layout.Layout {
		a := readMatrices(k, k.Input(), shape)
		outputs := rule(a)
		a.requireDType() // PyTorch looks for the dtype's kernel last
		return outputs
	}
}

func (a matrices) batch() []dim.Dim { return rules.BatchDims(a.Layout).Shape() }

func (a matrices) expandedTo(batch []dim.Dim) matrices {
	a.Layout = a.BroadcastTo(a.k.Env, slices.Concat(batch, []dim.Dim{a.m, a.n}))
	return a
}

func (a matrices) shorterSide() dim.Dim { return a.k.Min(a.n, a.m) }

// rowMajor returns a new tensor with these sizes for each matrix.
func (a matrices) rowMajor(dtype layout.DType, sizes ...dim.Dim) layout.Layout {
	return a.k.RowMajor(append(a.batch(), sizes...), dtype)
}

// columnMajor returns a new batch of column-major matrices.
func (a matrices) columnMajor(rows, columns dim.Dim) layout.Layout {
	return columnMajorMatrices(a.k, append(a.batch(), rows, columns), a.DType)
}

// overwritten returns the copy of the matrices that LAPACK turns into its result.
func (a matrices) overwritten() layout.Layout { return a.columnMajor(a.m, a.n) }

// status returns LAPACK's error code for each matrix.
func (a matrices) status() layout.Layout { return a.rowMajor(layout.Int32) }

func (a matrices) pivots() layout.Layout { return a.rowMajor(layout.Int32, a.shorterSide()) }

// omitted returns what stands for an output that was not asked for.
func (a matrices) omitted(dtype layout.DType) layout.Layout {
	return a.k.RowMajor([]dim.Dim{dim.Of(0)}, dtype)
}

// clone records the copy that LAPACK gets to overwrite.
func (a matrices) clone() kernel.Operand {
	return a.k.CopyTo(a.Operand, a.overwritten(), ops.Because(ops.AskedToCopy, "LAPACK overwrites its matrices, so it gets a column-major copy of %s", a.Role))
}

// noteScratch is for an op that factors the matrices in a buffer which is not among its results.
func (a matrices) noteScratch() {
	a.k.Note(ops.UnknownCopies, "LAPACK also factors %s in a temporary buffer, which tlayout does not count as a copy", a.Role)
}

// columnMajorMatrices returns a row-major batch of column-major matrices. A vector is just packed.
func columnMajorMatrices(k *kernel.Call, shape []dim.Dim, dtype layout.DType) layout.Layout {
	order := layout.RowMajor(len(shape))
	slices.Reverse(order[max(len(shape)-2, 0):])
	return layout.Packed(k.Env, shape, dtype, order)
}

// needColumnMajor records the copy of matrices that LAPACK only reads.
func needColumnMajor(k *kernel.Call, o kernel.Operand) {
	if !transposed(o).Contiguous(k.Env) {
		k.CopyTo(o, k.RowMajorLike(o), ops.Because(ops.NeedsBLAS, "LAPACK needs the matrices of %s column-major, and one after another", o.Role))
	}
}

// takeTriangle records the copy that tril makes of the first rows and columns of some matrices.
func takeTriangle(k *kernel.Call, o kernel.Operand, rows, columns dim.Dim) {
	earlier := len(k.Hidden)
	applyInside(k, "tril", o.Resized(o.Rank()-2, rows).Resized(o.Rank()-1, columns))
	if o.Tensor == nil && len(k.Hidden) > earlier {
		k.Hidden[earlier].Why = ops.Because(ops.NotContiguous, "a triangular factor is cut from LAPACK's result, and that part is first made contiguous")
	}
}
