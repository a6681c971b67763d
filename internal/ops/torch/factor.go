package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// overwriteMatrices is for an op whose only result is the copy that LAPACK works in.
func overwriteMatrices(a matrices) []layout.Layout { return []layout.Layout{a.overwritten()} }

func cholesky(a matrices) []layout.Layout {
	takeTriangle(a.k, a.Operand, a.m, a.n)
	return []layout.Layout{a.overwritten(), a.status()}
}

func ldlFactor(a matrices) []layout.Layout { return slices.Insert(cholesky(a), 1, a.pivots()) }

func geqrf(a matrices) []layout.Layout {
	return []layout.Layout{a.overwritten(), a.rowMajor(a.DType, a.shorterSide())}
}

// qr factors the matrices in whichever output has their shape, and takes R from there.
func qr(a matrices) []layout.Layout {
	k, inner, mode := a.k, a.shorterSide(), a.k.Str("mode")
	kernel.Check(checkWord(k, "mode", "reduced complete r"))
	if mode == "complete" || k.Has("some") && !k.Bool("some") {
		inner = a.m
	}
	q, r := a.columnMajor(a.m, inner), a.columnMajor(inner, a.n)
	if mode == "r" {
		q = a.omitted(a.DType)
	}
	if !k.Env.Eq(inner, a.m) {
		if mode == "r" {
			a.clone()
		}
		takeTriangle(k, kernel.Operand{Layout: a.overwritten()}, a.n, a.n)
	}
	return []layout.Layout{q, r}
}

// requireReflectors checks the scales that geqrf gives beside its matrices.
func requireReflectors(a matrices) {
	k, tau := a.k, a.k.Arg("tau")
	kernel.Check(kernel.CheckRank(tau, a.Rank()-1, a.Rank()-1), checkSameDType(a.Operand, tau))
	k.RejectIf(!k.Env.NeedLessEq(tau.Size(-1), a.shorterSide()), ops.ShapeMismatch, "there are %v reflectors for matrices of %v by %v", tau.Size(-1), a.m, a.n)
	kernel.Check(k.CheckShape(tau, append(a.batch(), tau.Size(-1))...))
}

func householderProduct(a matrices) []layout.Layout {
	a.k.RejectIf(!a.k.Env.NeedLessEq(a.n, a.m), ops.ShapeMismatch, "the matrices need at least as many rows as columns, and are %v by %v", a.m, a.n)
	requireReflectors(a)
	return overwriteMatrices(a)
}

func ormqr(a matrices) []layout.Layout {
	k, other := a.k, a.k.Operand(a.k.Value("other"), "the other factor")
	requireReflectors(a)
	kernel.Check(kernel.CheckRank(other, a.Rank(), a.Rank()), checkSameDType(a.Operand, other))
	result := a.columnMajor(other.Size(-2), a.m)
	if k.Bool("left") {
		result = a.columnMajor(a.m, other.Size(-1))
	}
	kernel.Check(k.CheckShape(other, result.Shape()...), k.CheckShape(k.Arg("tau"), a.pivots().Shape()...))
	return []layout.Layout{result}
}

func svd(a matrices) []layout.Layout {
	a.clone()
	side := a.shorterSide()
	values := a.rowMajor(a.DType.RealPart(), side)
	if a.k.Bool("full_matrices") || a.k.Has("some") && !a.k.Bool("some") {
		return []layout.Layout{a.columnMajor(a.m, a.m), values, a.columnMajor(a.n, a.n)}
	}
	return []layout.Layout{a.columnMajor(a.m, side), values, a.columnMajor(side, a.n)}
}

func singularValues(a matrices) []layout.Layout { return svd(a)[1:2] }

func olderSVD(a matrices) []layout.Layout {
	factors := svd(a)
	if !a.k.Bool("compute_uv") {
		factors[0], factors[2] = a.rowMajor(a.DType, a.m, a.m), a.rowMajor(a.DType, a.n, a.n)
	}
	factors[2] = transposed(a.With(factors[2])).Layout
	return factors
}

// picksV reports whether the call gives svd's V, which is the adjoint of Vh.
func picksV(c *ops.Call) bool { return c.Int("pick") == 2 || c.Int("pick") == -1 }

func eig(a matrices) []layout.Layout {
	a.noteScratch()
	a.DType = complexDTypeOf(a.DType)
	return []layout.Layout{a.rowMajor(a.DType, a.n), a.overwritten()}
}

func eigh(a matrices) []layout.Layout {
	half := a.k.Str("UPLO")
	a.k.RejectIf(!ops.HasWord("L U l u", half), ops.BadArgument, "UPLO is L or U, not %s", diag.Clip(half))
	return []layout.Layout{a.rowMajor(a.DType.RealPart(), a.n), a.overwritten()}
}

// eigvalsh keeps the eigenvectors for the backward pass, if there is one, and LAPACK then works in those.
func eigvalsh(a matrices) []layout.Layout {
	if a.RequiresGrad && !a.k.NoGrad {
		a.noteScratch()
	} else {
		a.clone()
	}
	return eigh(a)
}

func luFactor(a matrices) []layout.Layout {
	if k := a.k; !k.Bool("pivot") && k.X.Device == "" {
		k.NoRuleIf(a.Empty(k.Env), "empty matrices without pivoting", "leave pivot out")
		kernel.Check(ops.Reject(ops.BadArgument, "the CPU has no LU factorization without pivoting"))
	}
	return []layout.Layout{a.overwritten(), a.pivots(), a.status()}
}

func olderLU(a matrices) []layout.Layout {
	if a.k.Bool("get_infos") {
		return luFactor(a)
	}
	return luFactor(a)[:2]
}

// lu factors the matrices in whichever of L and U has their shape, and takes the other from there.
func lu(a matrices) []layout.Layout {
	luFactor(a)
	a.noteScratch()
	side, outputs := a.shorterSide(), unpackedLU(a, a.k.Bool("pivot"), true)
	takeTriangle(a.k, kernel.Operand{Layout: a.k.RowMajorLike(a.Operand)}, side, side)
	return outputs
}

func luUnpack(k *kernel.Call) []layout.Layout {
	a := readMatrices(k, k.Input(), anyMatrix)
	kernel.Check(k.CheckDType(a.DType, kernel.AnyDType))
	if k.Bool("unpack_pivots") {
		k.NoRuleIf(!k.Tensor("pivots").HasShape(k.Env, a.pivots().Shape()), "pivots of another shape, which PyTorch does not check", "give those of lu_factor")
		readPivots(a)
	}
	outputs := unpackedLU(a, k.Bool("unpack_pivots"), k.Bool("unpack_data"))
	if k.Bool("unpack_data") {
		takeTriangle(k, a.Operand, a.m, a.shorterSide())
		takeTriangle(k, a.Operand, a.shorterSide(), a.n)
	}
	return outputs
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
func readPivots(a matrices) {
	pivots := a.k.Arg("pivots")
	kernel.Check(checkDTypeIs(pivots, layout.Int32))
	kernel.Check(a.k.CheckShape(a.k.Contiguous(pivots, ops.ContiguousFormat), a.pivots().Shape()...))
}
