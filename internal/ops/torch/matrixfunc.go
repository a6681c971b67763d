package torch

import (
	"cmp"
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func determinant(a matrices) ([]layout.Layout, error) {
	a.noteScratch()
	return []layout.Layout{a.rowMajor(a.DType), a.rowMajor(a.DType.RealPart())}, nil
}

// aboveTolerance returns the mask of the singular values that count. A tensor of tolerances can enlarge the batch.
func aboveTolerance(a matrices) (kernel.Operand, error) {
	k, values := a.k, kernel.Operand{Layout: a.rowMajor(layout.Bool, a.shorterSide())}
	if (k.Has("tol") || k.Has("rcond")) && (k.Has("atol") || k.Has("rtol")) {
		return values, ops.NoRule("two kinds of tolerance at once", "give only atol and rtol")
	}
	if k.MayCopyInside(); a.Empty(k.Env) {
		return values, nil
	}
	if !k.Bool("hermitian") {
		a.clone()
	} else if err := checkMatrices(k, a.Operand, squareMatrix); err != nil {
		return values, err
	}
	for _, name := range []string{"tol", "rcond", "atol", "rtol"} {
		if t := k.Tensor(name); t != nil {
			shape, err := k.Broadcast(values.Layout, rules.Unsqueeze(t.Layout, t.Rank()))
			if err = cmp.Or(err, ops.As(ops.RuntimeError, k.CheckDType(t.DType, kernel.NonComplex))); err != nil {
				return values, err
			}
			values.Layout = layout.PackedRowMajor(k.Env, shape, layout.Bool)
		}
	}
	return values, nil
}

func pseudoInverse(a matrices) ([]layout.Layout, error) {
	mask, err := aboveTolerance(a)
	return []layout.Layout{layout.PackedRowMajor(a.k.Env, append(mask.Shape()[:mask.Rank()-1], a.n, a.m), a.DType)}, err
}

func matrixRank(a matrices) ([]layout.Layout, error) {
	mask, err := aboveTolerance(a)
	return []layout.Layout{layout.PackedRowMajor(a.k.Env, mask.Shape()[:mask.Rank()-1], layout.Int64)}, err
}

// matrixOrder checks the order of a matrix norm, and reports whether it is computed from singular values.
func matrixOrder(order ops.Value) (singular bool, err error) {
	n, isKnown := ops.AsFloat(order)
	switch word, _ := order.(ops.Str); {
	case word == "nuc" || math.Abs(n) == 2:
		return true, nil
	case word == "fro" || math.Abs(n) == 1 || math.IsInf(n, 0):
		return false, nil
	case word == "" && !isKnown:
		return false, ops.NeedsBinding("a matrix norm of this order")
	}
	return false, ops.Reject(ops.BadArgument, "a matrix norm's order is fro, nuc, or 1, 2 or inf of either sign, not %s", diag.Clip(ops.Repr(order)))
}

func conditionNumber(a matrices) ([]layout.Layout, error) {
	order := cmp.Or[ops.Value](a.k.Value("p"), dim.Of(2))
	singular, err := matrixOrder(order)
	switch {
	case err != nil:
	case a.Empty(a.k.Env):
		err = ops.NeedsBinding("the condition number of empty matrices")
	case singular && ops.IsNumber(order):
		a.clone()
	default:
		a.k.MayCopyInside()
		err = checkMatrices(a.k, a.Operand, squareMatrix)
	}
	return []layout.Layout{a.rowMajor(a.DType.RealPart())}, err
}

// normOperand checks a norm's input, and converts it to the dtype argument, which may only widen it.
func normOperand(k *kernel.Call) (kernel.Operand, error) {
	x, dtype := k.Input(), k.DType(k.X.DType)
	if err := ops.As(ops.RuntimeError, cmp.Or(k.CheckDType(x.DType, kernel.Inexact), k.CheckDType(dtype, kernel.Inexact))); err != nil {
		return x, err
	}
	if dtype.Class() != x.DType.Class() || layout.PromoteTorch(dtype, x.DType) != dtype {
		return x, ops.Reject(ops.WrongDType, "dtype may only widen the input, and %s does not widen %s", dtype, x.DType)
	}
	return k.CastOnCPU(x, dtype), nil
}

func normOfVectors(k *kernel.Call) (layout.Layout, error) {
	x, err := normOperand(k)
	if err != nil {
		return layout.Layout{}, err
	}
	dims, err := k.Axes("dim", wrapRank(k.X))
	if err != nil {
		return layout.Layout{}, err
	}
	if len(dims) == 0 || x.Rank() == 0 {
		dims = layout.RowMajor(x.Rank())
	}
	if n, known := ops.AsFloat(k.Value("ord")); k.Has("ord") && (!known || n < 0 || math.IsInf(n, 1)) {
		if err = ops.As(ops.RuntimeError, rules.CheckNotEmptyAlong(k, dims)); err != nil && !known {
			err = ops.NeedsBinding("a norm of this order of an empty tensor")
		}
	}
	return layout.PackedRowMajor(k.Env, rules.ReducedShape(x.Shape(), dims, k.Bool("keepdim")), x.DType.RealPart()), err
}

func normOfMatrices(k *kernel.Call) (layout.Layout, error) {
	x, err := normOperand(k)
	singular, orderErr := matrixOrder(k.Value("ord"))
	if err = cmp.Or(err, checkMatrices(k, x, anyMatrix), orderErr); err != nil {
		return layout.Layout{}, err
	}
	dims := []int{0, 1}
	if k.Has("dim") && len(k.Ints("dim")) != 2 {
		return layout.Layout{}, ops.Reject(ops.BadArgument, "a matrix norm takes two dims, not %d", len(k.Ints("dim")))
	} else if k.Has("dim") {
		if dims, err = k.Axes("dim", x.Rank()); err != nil {
			return layout.Layout{}, err
		}
	}
	// A negative order takes the smallest column sum, singular value or row sum, so there must be one.
	n, _ := ops.AsFloat(k.Value("ord"))
	if err := rules.CheckNotEmptyAlong(k, map[float64][]int{-1: dims[1:], -2: dims, math.Inf(-1): dims[:1]}[n]); err != nil {
		return layout.Layout{}, err
	}
	if !singular {
		return layout.PackedRowMajor(k.Env, rules.ReducedShape(x.Shape(), dims, k.Bool("keepdim")), x.DType.RealPart()), nil
	}
	order := append(slices.DeleteFunc(layout.RowMajor(x.Rank()), func(d int) bool { return slices.Contains(dims, d) }), dims...)
	a, err := readMatrices(k, x.With(x.Permute(order)), anyMatrix)
	a.clone()
	if !k.Bool("keepdim") {
		return a.rowMajor(x.DType.RealPart()), err
	}
	return layout.Packed(k.Env, rules.ReducedShape(x.Shape(), dims, true), x.DType.RealPart(), order), err
}

func vectorOrMatrixNorm(k *kernel.Call) (layout.Layout, error) {
	dims, order := len(k.Sizes("dim")), k.Value("ord")
	if !k.Has("dim") {
		dims = k.X.Rank()
	}
	switch {
	case (k.Has("dim") || order != nil) && dims != 1 && dims != 2:
		return layout.Layout{}, ops.Reject(ops.WrongRank, "linalg.norm takes a vector or a matrix, and here has %s; vector_norm takes any",
			diag.Count(dims, "dim"))
	case order != nil && (dims == 2 || !ops.IsNumber(order)):
		if dims == 1 && ops.Is[ops.Str](order) {
			return layout.Layout{}, ops.Reject(ops.WrongRank, "the order %v is for matrices, and this norm is over one dim", order)
		}
		return normOfMatrices(k)
	}
	return normOfVectors(k)
}

// matrixPower multiplies the squares of the matrix that make up the power.
func matrixPower(k *kernel.Call) (layout.Layout, error) {
	x, n := k.Input(), k.Int("n")
	err := cmp.Or(checkMatrices(k, x, squareMatrix), k.CheckDType(x.DType, kernel.AnyDType))
	switch {
	case err != nil || n == 0 || n == 1:
		return k.RowMajorLike(x), err
	case n < 0:
		a, err := readMatrices(k, x, squareMatrix)
		if a.noteScratch(); err != nil || n == -1 {
			return a.overwritten(), err
		}
		x, n = kernel.Operand{Layout: a.overwritten(), Role: "the inverse"}, -n
	}
	product := kernel.Operand{Layout: k.RowMajorLike(x), Role: "the product"}
	if _, err = multiply(k, x, x); err == nil && n%2 == 1 {
		_, err = multiply(k, x, product)
	}
	return product.Layout, err
}

func matrixExp(k *kernel.Call) (layout.Layout, error) {
	x := k.Input()
	switch err := cmp.Or(checkMatrices(k, x, squareMatrix), ops.As(ops.RuntimeError, k.CheckDType(x.DType, kernel.Inexact))); {
	case err != nil:
		return layout.Layout{}, err
	case k.Env.IsZero(x.Size(-1)):
		return x.Preserved(k.Env, x.DType), nil
	case k.Env.IsOne(x.Size(-1)):
		return iteratorOutput(k, x.DType, x)
	}
	k.MayCopyInside()
	if _, conflict := x.ViewTorch(k.Env, []dim.Dim{dim.Product(rules.BatchDims(x.Layout).Shape()), x.Size(-1), x.Size(-1)}); conflict != nil {
		return layout.Layout{}, ops.WhyCannotMerge(ops.BadStrides, "matrix_exp views its batch dims as one: ", x.Layout, conflict)
	}
	return k.RowMajorLike(x), nil
}
