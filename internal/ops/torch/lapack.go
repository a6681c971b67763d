package torch

import (
	"cmp"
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

// readMatrices checks an operand of LAPACK. It returns the matrices even if their dtype is wrong.
func readMatrices(k *kernel.Call, o kernel.Operand, shape matrixShape) (matrices, error) {
	if err := checkMatrices(k, o, shape); err != nil {
		return matrices{}, err
	}
	return matrices{o, k, o.Size(-2), o.Size(-1)}, checkLAPACKDType(k, o)
}

func checkMatrices(k *kernel.Call, o kernel.Operand, shape matrixShape) error {
	if err := kernel.CheckRank(o, 2, layout.MaxRank); err != nil {
		return err
	}
	if shape == squareMatrix && !k.Env.NeedEq(o.Size(-2), o.Size(-1)) {
		return ops.Reject(ops.ShapeMismatch, "the matrices of %s must be square, and are %v by %v", o.Role, o.Size(-2), o.Size(-1))
	}
	return nil
}

// checkLAPACKDType rejects all but single and double precision. An op that does not check the dtype itself finds no kernel.
func checkLAPACKDType(k *kernel.Call, o kernel.Operand) error {
	const (
		checksAll  = "inv inv_ex inverse slogdet logdet pinv pinverse matrix_rank matrix_power lstsq tensorinv matrix_norm norm"
		checksNone = "cholesky_inverse cholesky_solve eigh eigvalsh lu lu_factor lu_factor_ex geqrf triangular_solve solve_triangular " +
			"householder_product orgqr ormqr"
	)
	name, exception := k.Op.Name(), ops.RuntimeError
	switch {
	case kernel.HasLimitedSupport(o.DType):
		return kernel.ErrLimitedSupport(o.DType)
	case o.DType.Inexact() && opMathDType(o.DType) == o.DType:
		return nil
	case o.Empty(k.Env):
		return ops.NoRule("empty matrices of "+o.DType.String()+", which only some ops reject", "convert them to float32")
	case ops.HasWord(checksNone, name), name == "cholesky" && k.Op.Forms != ops.Linalg, o.DType.Inexact() && !ops.HasWord(checksAll, name):
		exception = ops.NotImplementedError
	}
	return ops.Raise(exception, ops.WrongDType, "LAPACK computes in single or double precision, and %s is %s", o.Role, o.DType)
}

// matrixRule returns the layouts of what LAPACK computes from some matrices.
type matrixRule func(a matrices) ([]layout.Layout, error)

// onMatrices returns the rule of an op whose input goes to LAPACK.
func onMatrices(shape matrixShape, rule matrixRule) kernel.OutputsRule {
	return func(k *kernel.Call) ([]layout.Layout, error) {
		a, err := readMatrices(k, k.Input(), shape)
		if a.k == nil {
			return nil, err
		}
		outputs, ruleErr := rule(a)
		return outputs, cmp.Or(ruleErr, err) // PyTorch looks for the dtype's kernel last
	}
}

func (a matrices) batch() []dim.Dim { return rules.BatchDims(a.Layout).Shape() }

func (a matrices) shorterSide() dim.Dim { return a.k.Min(a.n, a.m) }

// rowMajor returns a new tensor with these sizes for each matrix.
func (a matrices) rowMajor(dtype layout.DType, sizes ...dim.Dim) layout.Layout {
	return layout.PackedRowMajor(a.k.Env, append(a.batch(), sizes...), dtype)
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
	return layout.PackedRowMajor(a.k.Env, []dim.Dim{dim.Of(0)}, dtype)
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

// applyInside runs another op on an operand or a temporary, and keeps the copies that it makes.
func applyInside(k *kernel.Call, name string, o kernel.Operand, values ...ops.Value) (kernel.Operand, error) {
	result, err := k.Delegate(name, k.X.WithLayout(o.Layout), values...)
	if err != nil {
		return o, err
	}
	for _, hidden := range result.Hidden {
		hidden.Operand = o.Tensor
		k.Hidden = append(k.Hidden, hidden)
	}
	return o.With(result.Tensor.Layout), nil
}

// takeTriangle records the copy that tril makes of the first rows and columns of some matrices.
func takeTriangle(k *kernel.Call, o kernel.Operand, rows, columns dim.Dim) error {
	last, earlier := o.Rank()-1, len(k.Hidden)
	_, err := applyInside(k, "tril", o.With(o.WithAxis(last-1, rows, o.Axes[last-1].Stride).WithAxis(last, columns, o.Axes[last].Stride)))
	if o.Tensor == nil && len(k.Hidden) > earlier {
		k.Hidden[earlier].Why = ops.Because(ops.NotContiguous, "a triangular factor is cut from LAPACK's result, and that part is first made contiguous")
	}
	return err
}

// system is the equations A X = B, or X A = B, with both sides expanded to one batch.
type system struct{ a, b matrices }

func readSystem(k *kernel.Call, a, b kernel.Operand, left bool) (system, error) {
	if err := cmp.Or(checkMatrices(k, a, squareMatrix), checkMatrices(k, b, anyMatrix), checkSameDType(a, b)); err != nil {
		return system{}, err
	}
	side := b.Size(-1)
	if left {
		side = b.Size(-2)
	}
	if !k.Env.NeedEq(a.Size(-1), side) {
		return system{}, ops.Reject(ops.ShapeMismatch, "%s, %v, does not fit %s, %v", b.Role, ops.Shape(b.Shape()), a.Role, ops.Shape(a.Shape()))
	}
	return broadcastSystem(k, a, b)
}

func broadcastSystem(k *kernel.Call, a, b kernel.Operand) (system, error) {
	batch, err := k.Broadcast(rules.BatchDims(a.Layout), rules.BatchDims(b.Layout))
	if err != nil {
		return system{}, err
	}
	expand := func(o kernel.Operand) matrices {
		m, n := o.Size(-2), o.Size(-1)
		return matrices{o.With(o.BroadcastTo(k.Env, slices.Concat(batch, []dim.Dim{m, n}))), k, m, n}
	}
	s := system{expand(a), expand(b)}
	if s.b.Empty(k.Env) {
		return s, checkLAPACKDType(k, s.b.Operand)
	}
	return s, checkLAPACKDType(k, a)
}
