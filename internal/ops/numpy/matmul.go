package numpy

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// productOptions are the keywords of matmul and the other generalized ufuncs.
const productOptions = ", dtype: default = None, order: default = K, keepdims: default = False, axes: default = ..., axis: default = ..., signature: default = ..." +
	usualCasting + subOK

func matmulOps() []ops.Op {
	return []ops.Op{
		{Names: "matmul", Signature: "x, (other): tensor, *" + productOptions, Forms: ops.Function, Copies: ops.Computes, Run: kernel.Compute(matmul),
			Help: "Matrix product, also written @. Batch axes broadcast, and keep their order in memory.", Out: ops.PlainOut},
		{Names: "dot", Signature: "(x)|a: operand, (other)|b: operand", Forms: ops.Method | ops.Function, Copies: ops.Computes, Run: kernel.Compute(dot),
			Help: "Sum products over the last axis of one array and the last but one of the other.", Out: ops.StrictOut},
	}
}

func matmul(k *kernel.Call) (layout.Layout, error) {
	left, right := rules.MatmulOperands(k)
	product := matmulOf(k, left, right)
	if product.Empty(k.Env) {
		return product, nil
	}
	for _, o := range [...]kernel.Operand{left, right} {
		o = castFirst(k, o, product.DType)
		if !fitsLAPACK(o.DType) || left.Rank() < 2 || right.Rank() < 2 || o.Contiguous(k.Env) || o.FitsBLAS(k.Env) ||
			slices.ContainsFunc([]dim.Dim{left.Size(-2), left.Size(-1), right.Size(-1)}, k.Env.IsOne) {
			continue
		}
		if product.Rank() > 2 { // one matrix at a time goes through a buffer
			k.MayCopyInside()
		} else {
			k.CopyTo(o, k.RowMajorLike(o), whyNotForBLAS(o))
		}
	}
	return product, nil
}

// castFirst records the conversion of a whole operand, which a product makes where an elementwise ufunc would use a buffer.
func castFirst(k *kernel.Call, o kernel.Operand, dtype layout.DType) kernel.Operand {
	if o.DType == dtype {
		return o
	}
	return k.CopyTo(o, afterCast(k, o.Layout, dtype), ops.Because(ops.DTypeChange, "%s is first converted from %s to %s", o.Role, o.DType, dtype))
}

func whyNotForBLAS(o kernel.Operand) *ops.Reason {
	return ops.Because(ops.NotContiguous, "BLAS cannot read %s with these strides", o.Role)
}

func matmulOf(k *kernel.Call, left, right kernel.Operand) layout.Layout {
	batch, shape, err := rules.MatmulShape(k, left, right)
	kernel.Check(err)
	return afterGufunc(k, resultType(left, right), shape[len(batch):], rules.BatchDims(left.Layout), rules.BatchDims(right.Layout))
}

// matmulInPlace is @=, which writes the product into its left operand.
func matmulInPlace(k *kernel.Call) (ops.Result, error) {
	product := kernel.Operand{Layout: kernel.Must(matmul(k)), Role: "the product"}
	kernel.Check(kernel.CheckRank(k.Arg("other"), 2, layout.MaxRank))
	kernel.Check(k.CheckShape(withoutLeadingOnes(k, product, k.X.Rank()), k.X.Shape()...))
	return writeResult(k, product.DType)
}

func dot(k *kernel.Call) (layout.Layout, error) {
	left, right := arrayPair(k)
	product := dotOf(k, left, right)
	if left.Rank() == 0 || right.Rank() == 0 {
		return product, nil
	}
	for _, o := range [...]kernel.Operand{left, right} {
		o = castFirst(k, o, product.DType)
		switch {
		case !fitsLAPACK(o.DType) || max(left.Rank(), right.Rank()) > 2 || o.Contiguous(k.Env) || o.FContiguous(k.Env):
		case o.Rank() == 2:
			k.CopyTo(o, k.RowMajorLike(o), whyNotForBLAS(o))
		default:
			k.MayCopyInside()
		}
	}
	return product, nil
}

func dotOf(k *kernel.Call, left, right kernel.Operand) layout.Layout {
	dtype := resultType(left, right)
	if left.Rank() > 0 && right.Rank() > 0 {
		inner := max(right.Rank()-2, 0)
		shape := slices.Concat(left.Shape()[:left.Rank()-1], slices.Delete(right.Shape(), inner, inner+1))
		kernel.Check(rules.CheckInnerSizes(k, left, right))
		return newArray(k, shape, dtype)
	}
	k.MayCopyInside()
	if fitsLAPACK(dtype) && left.Rank()+right.Rank() <= 2 { // BLAS scales a matrix into a new one
		return newArray(k, slices.Concat(left.Shape(), right.Shape()), dtype)
	}
	return afterMultiply(k, afterCast(k, left.Layout, dtype), afterCast(k, right.Layout, dtype))
}
