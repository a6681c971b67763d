package torch

import (
	"cmp"
	"math"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func determinant(a matrices) []layout.Layout {
	a.noteScratch()
	return []layout.Layout{a.rowMajor(a.DType), a.rowMajor(a.DType.RealPart())}
}

// aboveTolerance returns the batch of the singular values that count, which a tensor of tolerances can enlarge.
func aboveTolerance(a matrices) []dim.Dim {
	k, mask := a.k, a.rowMajor(layout.Bool, a.shorterSide())
	k.NoRuleIf((k.Has("tol") || k.Has("rcond")) && (k.Has("atol") || k.Has("rtol")), "two kinds of tolerance at once", "give only atol and rtol")
	if k.MayCopyInside(); a.Empty(k.Env) {
		return a.batch()
	}
	if k.Bool("hermitian") {
		readMatrices(k, a.Operand, squareMatrix)
	} else {
		a.clone()
	}
	for _, t := range k.Tensors()[1:] {
		mask = k.RowMajor(kernel.Must(k.Broadcast(mask, rules.Unsqueeze(t.Layout, t.Rank()))), layout.Bool)
		kernel.Check(checkDTypeFirst(k, t.DType, kernel.NonComplex))
	}
	return mask.Shape()[:mask.Rank()-1]
}

func pseudoInverse(a matrices) []layout.Layout {
	return []layout.Layout{a.k.RowMajor(append(aboveTolerance(a), a.n, a.m), a.DType)}
}

func matrixRank(a matrices) []layout.Layout {
	return []layout.Layout{a.k.RowMajor(aboveTolerance(a), layout.Int64)}
}

// matrixOrder checks the order of a matrix norm, and reports whether it is computed from singular values.
func matrixOrder(k *kernel.Call, order ops.Value) (singular bool) {
	n, isKnown := ops.AsFloat(order)
	word, _ := order.(ops.Str)
	k.NeedsBindingIf(word == "" && !isKnown, "a matrix norm of this order")
	singular = word == "nuc" || math.Abs(n) == 2
	k.RejectIf(!singular && word != "fro" && math.Abs(n) != 1 && !math.IsInf(n, 0), ops.BadArgument,
		"a matrix norm's order is fro, nuc, or 1, 2 or inf of either sign, not %s", diag.Clip(ops.Repr(order)))
	return singular
}

func conditionNumber(a matrices) []layout.Layout {
	k, order := a.k, cmp.Or[ops.Value](a.k.Value("p"), dim.Of(2))
	singular := matrixOrder(k, order)
	k.NeedsBindingIf(a.Empty(k.Env), "the condition number of empty matrices")
	if singular && ops.IsNumber(order) {
		a.clone()
	} else {
		k.MayCopyInside()
		readMatrices(k, a.Operand, squareMatrix)
	}
	return []layout.Layout{a.rowMajor(a.DType.RealPart())}
}

// normOperand checks a norm's input, and converts it to the dtype argument, which may only widen it.
func normOperand(k *kernel.Call) kernel.Operand {
	x, dtype := k.Input(), k.DType(k.X.DType)
	kernel.Check(checkDTypeFirst(k, x.DType, kernel.Inexact), checkDTypeFirst(k, dtype, kernel.Inexact))
	k.RejectIf(dtype.Class() != x.DType.Class() || layout.PromoteTorch(dtype, x.DType) != dtype, ops.WrongDType,
		"dtype may only widen the input, and %s does not widen %s", dtype, x.DType)
	return k.CastOnCPU(x, dtype)
}

func normOfVectors(k *kernel.Call) layout.Layout {
	x, dims := normOperand(k), reducedDims(k)
	if n, known := ops.AsFloat(k.Value("ord")); k.Has("ord") && (!known || n < 0 || math.IsInf(n, 1)) {
		err := rules.CheckNotEmptyAlong(k, dims)
		k.NeedsBindingIf(err != nil && !known, "a norm of this order of an empty tensor")
		kernel.Check(ops.As(ops.RuntimeError, err))
	}
	return reduced(k, dims, x.DType.RealPart())
}

func normOfMatrices(k *kernel.Call) layout.Layout {
	x := readMatrices(k, normOperand(k), anyMatrix)
	singular, dims := matrixOrder(k, k.Value("ord")), dimsOrAll(k.Call)
	k.RejectIf(len(dims) != 2, ops.BadArgument, "a matrix norm takes two dims, not %d", len(dims))
	dims = kernel.Must(ops.WrapAxes(dims, x.Rank()))
	// A negative order takes the smallest column sum, singular value or row sum, so there must be one.
	n, _ := ops.AsFloat(k.Value("ord"))
	kernel.Check(rules.CheckNotEmptyAlong(k, map[float64][]int{-1: dims[1:], -2: dims, math.Inf(-1): dims[:1]}[n]))
	if singular {
		order := append(dimsExcept(x.Rank(), dims...), dims...)
		readMatrices(k, x.With(x.Permute(order)), anyMatrix).requireDType().clone()
		if k.Bool("keepdim") {
			return layout.Packed(k.Env, rules.ReducedShape(x.Shape(), dims, true), x.DType.RealPart(), order)
		}
	}
	return reduced(k, dims, x.DType.RealPart())
}

func vectorOrMatrixNorm(k *kernel.Call) layout.Layout {
	dims, order := len(dimsOrAll(k.Call)), k.Value("ord")
	k.RejectIf((k.Has("dim") || order != nil) && dims != 1 && dims != 2, ops.WrongRank,
		"linalg.norm takes a vector or a matrix, and here has %s; vector_norm takes any", diag.Count(dims, "dim"))
	k.RejectIf(dims == 1 && ops.Is[ops.Str](order), ops.WrongRank, "the order %v is for matrices, and this norm is over one dim", order)
	if order != nil && (dims == 2 || !ops.IsNumber(order)) {
		return normOfMatrices(k)
	}
	return normOfVectors(k)
}

// matrixPower multiplies the squares of the matrix that make up the power.
func matrixPower(k *kernel.Call) layout.Layout {
	a, n := readMatrices(k, k.Input(), squareMatrix), k.Int("n")
	kernel.Check(k.CheckDType(a.DType, kernel.AnyDType))
	x := a.Operand
	if n < 0 {
		a.requireDType().noteScratch()
		if n == -1 {
			return a.overwritten()
		}
		x, n = kernel.Operand{Layout: a.overwritten(), Role: "the inverse"}, -n
	}
	product := kernel.Operand{Layout: k.RowMajorLike(x), Role: "the product"}
	if n != 0 && n != 1 {
		multiply(k, x, x)
		if n%2 == 1 {
			multiply(k, x, product)
		}
	}
	return product.Layout
}

func matrixExp(k *kernel.Call) layout.Layout {
	a := readMatrices(k, k.Input(), squareMatrix)
	kernel.Check(checkDTypeFirst(k, a.DType, kernel.Inexact))
	switch {
	case k.Env.IsZero(a.n):
		return clonedResult(k)
	case k.Env.IsOne(a.n):
		return iteratorOutput(k, a.DType, a.Operand)
	}
	k.MayCopyInside()
	if _, conflict := a.ViewTorch(k.Env, []dim.Dim{dim.Product(a.batch()), a.n, a.n}); conflict != nil {
		kernel.Check(ops.WhyCannotMerge(ops.BadStrides, "matrix_exp views its batch dims as one: ", a.Layout, conflict))
	}
	return rowMajorResult(k)
}
