package ops

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

func numpyProductOps() []Op {
	return []Op{
		{Names: "matmul", Signature: "x, (other): tensor", Forms: Function, Copies: Computes, Run: computing(numpyMatmul),
			Help: "Matrix product, also written @. Batch axes broadcast, and keep their order in memory."},
		{Names: "dot", Signature: "x, (other)|b: tensor", Forms: Method | Function, Copies: Computes, Run: computing(numpyDot),
			Help: "Sum products over the last axis of one array and the last but one of the other."},
	}
}

func numpyMatmul(k *kernel) (layout.Layout, error) {
	left, right := k.factors()
	batch, shape, err := k.productShape(left, right)
	if err != nil {
		return layout.Layout{}, err
	}
	order := layout.IteratorOrder(k.Env, batch, batchOf(left.Layout), batchOf(right.Layout))
	order = append(order, layout.RowMajor(len(shape))[len(batch):]...)
	return layout.FreshNumPy(k.Env, shape, numpyResultType(left, right), order), nil
}

// numpyMatmulInPlace is @=, which writes the product into its left operand.
func numpyMatmulInPlace(k *kernel) (Result, error) {
	product, err := numpyMatmul(k)
	if err = cmp.Or(err, checkRank(k.named("other"), 2, layout.MaxRank)); err != nil {
		return Result{}, err
	}
	for product.Rank() > k.X.Rank() && k.isOne(product.Axes[0].Size) {
		product = product.Select(0, dim.Of(0))
	}
	if err := k.checkShape(operand{Layout: product, role: "the product"}, k.X.Shape()...); err != nil {
		return Result{}, err
	}
	return k.writtenAs(product.DType)
}

func numpyDot(k *kernel) (layout.Layout, error) {
	left, right := k.factors()
	if err := cmp.Or(checkRank(left, 1, layout.MaxRank), checkRank(right, 1, layout.MaxRank)); err != nil {
		return layout.Layout{}, unsupportedForm("dot with a 0-d array", "multiply with *")
	}
	inner := max(right.Rank()-2, 0)
	shape := slices.Concat(left.Shape()[:left.Rank()-1], slices.Delete(right.Shape(), inner, inner+1))
	return k.newArray(shape, numpyResultType(left, right)), k.checkInnerSizes(left, right)
}
