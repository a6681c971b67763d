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

func matmulOps() []ops.Op {
	return []ops.Op{
		{Names: "matmul", Signature: "x, (other): tensor", Forms: ops.Function, Copies: ops.Computes, Run: kernel.Compute(matmul),
			Help: "Matrix product, also written @. Batch axes broadcast, and keep their order in memory.", Out: ops.PlainOut},
		{Names: "dot", Signature: "(x)|a: operand, (other)|b: operand", Forms: ops.Method | ops.Function, Copies: ops.Computes, Run: kernel.Compute(dot),
			Help: "Sum products over the last axis of one array and the last but one of the other.", Out: ops.StrictOut},
	}
}

func matmul(k *kernel.Call) (layout.Layout, error) {
	left, right := rules.MatmulOperands(k)
	product, err := matmulOf(k, left, right)
	if err != nil || product.Empty(k.Env) {
		return product, err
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

func matmulOf(k *kernel.Call, left, right kernel.Operand) (layout.Layout, error) {
	batch, shape, err := rules.MatmulShape(k, left, right)
	if err != nil {
		return layout.Layout{}, err
	}
	return afterGufunc(k, resultType(left, right), shape[len(batch):], rules.BatchDims(left.Layout), rules.BatchDims(right.Layout))
}

// matmulInPlace is @=, which writes the product into its left operand.
func matmulInPlace(k *kernel.Call) (ops.Result, error) {
	product, err := matmul(k)
	if err = cmp.Or(err, kernel.CheckRank(k.Arg("other"), 2, layout.MaxRank)); err != nil {
		return ops.Result{}, err
	}
	for product.Rank() > k.X.Rank() && k.Env.IsOne(product.Axes[0].Size) {
		product = product.Select(0, dim.Of(0))
	}
	if err := k.CheckShape(kernel.Operand{Layout: product, Role: "the product"}, k.X.Shape()...); err != nil {
		return ops.Result{}, err
	}
	return writeResult(k, product.DType)
}

func dot(k *kernel.Call) (layout.Layout, error) {
	left, right := arrayPair(k)
	product, err := dotOf(k, left, right)
	if err != nil || left.Rank() == 0 || right.Rank() == 0 {
		return product, err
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

func dotOf(k *kernel.Call, left, right kernel.Operand) (layout.Layout, error) {
	dtype := resultType(left, right)
	if left.Rank() > 0 && right.Rank() > 0 {
		inner := max(right.Rank()-2, 0)
		shape := slices.Concat(left.Shape()[:left.Rank()-1], slices.Delete(right.Shape(), inner, inner+1))
		return newArray(k, shape, dtype), rules.CheckInnerSizes(k, left, right)
	}
	k.MayCopyInside()
	if fitsLAPACK(dtype) && left.Rank()+right.Rank() <= 2 { // BLAS scales a matrix into a new one
		return newArray(k, slices.Concat(left.Shape(), right.Shape()), dtype), nil
	}
	return afterMultiply(k, afterCast(k, left.Layout, dtype), afterCast(k, right.Layout, dtype)), nil
}
