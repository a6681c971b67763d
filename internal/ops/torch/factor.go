package torch

import (
	"cmp"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

func olderCholesky(k *kernel.Call) (layout.Layout, error) {
	if k.X.Empty(k.Env) { // nothing is checked
		return k.RowMajorLike(k.Input()), nil
	}
	return kernel.Output(0, onMatrices(squareMatrix, overwriteMatrices))(k)
}

// overwriteMatrices is for an op whose only result is the copy that LAPACK works in.
func overwriteMatrices(a matrices) ([]layout.Layout, error) {
	return []layout.Layout{a.overwritten()}, nil
}

func cholesky(a matrices) ([]layout.Layout, error) {
	return []layout.Layout{a.overwritten(), a.status()}, takeTriangle(a.k, a.Operand, a.m, a.n)
}

func ldlFactor(a matrices) ([]layout.Layout, error) {
	return []layout.Layout{a.overwritten(), a.pivots(), a.status()}, takeTriangle(a.k, a.Operand, a.m, a.n)
}

func geqrf(a matrices) ([]layout.Layout, error) {
	return []layout.Layout{a.overwritten(), a.rowMajor(a.DType, a.shorterSide())}, nil
}

// qr factors the matrices in whichever output has their shape, and takes R from there.
func qr(a matrices) ([]layout.Layout, error) {
	k, inner, mode := a.k, a.shorterSide(), a.k.Str("mode")
	if k.Has("mode") && !ops.HasWord("reduced complete r", mode) {
		return nil, ops.Reject(ops.BadArgument, "mode is reduced, complete or r, not %s", diag.Clip(mode))
	}
	if mode == "complete" || k.Has("some") && !k.Bool("some") {
		inner = a.m
	}
	q, r := a.columnMajor(a.m, inner), a.columnMajor(inner, a.n)
	if mode == "r" {
		q = a.omitted(a.DType)
	}
	if k.Env.Eq(inner, a.m) {
		return []layout.Layout{q, r}, nil
	}
	if mode == "r" {
		a.clone()
	}
	return []layout.Layout{q, r}, takeTriangle(k, kernel.Operand{Layout: a.overwritten()}, a.n, a.n)
}

// checkReflectors checks the scales that geqrf gives beside its matrices.
func checkReflectors(a matrices) error {
	tau := a.k.Arg("tau")
	if err := cmp.Or(kernel.CheckRank(tau, a.Rank()-1, a.Rank()-1), checkSameDType(a.Operand, tau)); err != nil {
		return err
	}
	if !a.k.Env.NeedLessEq(tau.Size(-1), a.shorterSide()) {
		return ops.Reject(ops.ShapeMismatch, "there are %v reflectors for matrices of %v by %v", tau.Size(-1), a.m, a.n)
	}
	return a.k.CheckShape(tau, append(a.batch(), tau.Size(-1))...)
}

func householderProduct(a matrices) ([]layout.Layout, error) {
	if !a.k.Env.NeedLessEq(a.n, a.m) {
		return nil, ops.Reject(ops.ShapeMismatch, "the matrices need at least as many rows as columns, and are %v by %v", a.m, a.n)
	}
	return []layout.Layout{a.overwritten()}, checkReflectors(a)
}

func ormqr(a matrices) ([]layout.Layout, error) {
	k, other := a.k, a.k.Operand(a.k.Value("other"), "the other factor")
	if err := cmp.Or(checkReflectors(a), kernel.CheckRank(other, a.Rank(), a.Rank()), checkSameDType(a.Operand, other)); err != nil {
		return nil, err
	}
	result := a.columnMajor(other.Size(-2), a.m)
	if k.Bool("left") {
		result = a.columnMajor(a.m, other.Size(-1))
	}
	return []layout.Layout{result}, cmp.Or(k.CheckShape(other, result.Shape()...), k.CheckShape(k.Arg("tau"), a.pivots().Shape()...))
}

func svd(a matrices) ([]layout.Layout, error) {
	return singularFactors(a, a.k.Bool("full_matrices")), nil
}

func singularFactors(a matrices, full bool) []layout.Layout {
	a.clone()
	side := a.shorterSide()
	values := a.rowMajor(a.DType.RealPart(), side)
	if full {
		return []layout.Layout{a.columnMajor(a.m, a.m), values, a.columnMajor(a.n, a.n)}
	}
	return []layout.Layout{a.columnMajor(a.m, side), values, a.columnMajor(side, a.n)}
}

func olderSVD(a matrices) ([]layout.Layout, error) {
	factors := singularFactors(a, !a.k.Bool("some"))
	if !a.k.Bool("compute_uv") {
		factors[0], factors[2] = a.rowMajor(a.DType, a.m, a.m), a.rowMajor(a.DType, a.n, a.n)
	}
	factors[2] = transposed(a.With(factors[2])).Layout
	return factors, nil
}

// picksV reports whether the call gives svd's V, which is the adjoint of Vh.
func picksV(c *ops.Call) bool { return c.Int("pick") == 2 || c.Int("pick") == -1 }

func eig(a matrices) ([]layout.Layout, error) {
	a.noteScratch()
	a.DType = complexDTypeOf(a.DType)
	return []layout.Layout{a.rowMajor(a.DType, a.n), a.overwritten()}, nil
}

func eigh(a matrices) ([]layout.Layout, error) {
	if half := a.k.Str("UPLO"); !ops.HasWord("L U", strings.ToUpper(half)) {
		return nil, ops.Reject(ops.BadArgument, "UPLO is L or U, not %s", diag.Clip(half))
	}
	return []layout.Layout{a.rowMajor(a.DType.RealPart(), a.n), a.overwritten()}, nil
}

// eigvalsh keeps the eigenvectors for the backward pass, if there is one, and LAPACK then works in those.
func eigvalsh(a matrices) ([]layout.Layout, error) {
	if a.RequiresGrad && !a.k.NoGrad {
		a.noteScratch()
	} else {
		a.clone()
	}
	return eigh(a)
}

func luFactor(a matrices) ([]layout.Layout, error) {
	switch k := a.k; {
	case k.Bool("pivot") || k.X.Device != "":
	case a.Empty(k.Env):
		return nil, ops.NoRule("empty matrices without pivoting", "leave pivot out")
	default:
		return nil, ops.Reject(ops.BadArgument, "the CPU has no LU factorization without pivoting")
	}
	return []layout.Layout{a.overwritten(), a.pivots(), a.status()}, nil
}

func olderLU(a matrices) ([]layout.Layout, error) {
	outputs, err := luFactor(a)
	if err == nil && !a.k.Bool("get_infos") {
		outputs = outputs[:2]
	}
	return outputs, err
}

// lu factors the matrices in whichever of L and U has their shape, and takes the other from there.
func lu(a matrices) ([]layout.Layout, error) {
	k, side := a.k, a.shorterSide()
	if _, err := luFactor(a); err != nil {
		return nil, err
	}
	a.noteScratch()
	outputs := unpackedLU(a, k.Bool("pivot"), true)
	return outputs, takeTriangle(k, kernel.Operand{Layout: k.RowMajorLike(a.Operand)}, side, side)
}

func luUnpack(k *kernel.Call) ([]layout.Layout, error) {
	x := k.Input()
	if err := cmp.Or(checkMatrices(k, x, anyMatrix), k.CheckDType(x.DType, kernel.AnyDType)); err != nil {
		return nil, err
	}
	a := matrices{x, k, x.Size(-2), x.Size(-1)}
	if k.Bool("unpack_pivots") {
		if err := readPivots(a); err != nil {
			return nil, err
		}
	}
	outputs := unpackedLU(a, k.Bool("unpack_pivots"), k.Bool("unpack_data"))
	if !k.Bool("unpack_data") {
		return outputs, nil
	}
	return outputs, cmp.Or(takeTriangle(k, x, a.m, a.shorterSide()), takeTriangle(k, x, a.shorterSide(), a.n))
}

// unpackedLU returns P, L and U. P is made from a row of indices, which is copied for each matrix.
func unpackedLU(a matrices, withPivots, withData bool) []layout.Layout {
	none := a.omitted(a.DType)
	outputs := []layout.Layout{none, none, none}
	if withPivots {
		outputs[0] = a.rowMajor(a.DType, a.m, a.m)
		if !a.k.Env.IsOne(a.status().Count()) {
			a.k.CopyTo(kernel.Operand{}, a.rowMajor(layout.Int64, a.m), ops.Because(ops.AskedToCopy, "the row indices are copied for each matrix, to be permuted"))
		}
	}
	if withData {
		outputs[1], outputs[2] = a.rowMajor(a.DType, a.m, a.shorterSide()), a.rowMajor(a.DType, a.shorterSide(), a.n)
	}
	return outputs
}

// readPivots checks the pivots that go with some factors, and makes them contiguous.
func readPivots(a matrices) error {
	k, pivots := a.k, a.k.Arg("pivots")
	if pivots.DType != layout.Int32 {
		return ops.Reject(ops.WrongDType, "the pivots must be int32, and are %s", pivots.DType)
	}
	k.Contiguous(pivots, ops.ContiguousFormat)
	return k.CheckShape(pivots, a.pivots().Shape()...)
}
