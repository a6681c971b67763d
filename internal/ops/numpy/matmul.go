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
			Help: "Matrix product, also written @. Batch axes broadcast, and keep their order in memory."},
		{Names: "dot", Signature: "x, (other)|b: tensor", Forms: ops.Method | ops.Function, Copies: ops.Computes, Run: kernel.Compute(dot),
			Help: "Sum products over the last axis of one array and the last but one of the other."},
	}
}

func matmul(k *kernel.Call) (layout.Layout, error) {
	left, right := rules.MatmulOperands(k)
	batch, shape, err := rules.MatmulShape(k, left, right)
	if err != nil {
		return layout.Layout{}, err
	}
	order := layout.IteratorOrder(k.Env, batch, rules.BatchDims(left.Layout), rules.BatchDims(right.Layout))
	order = append(order, layout.RowMajor(len(shape))[len(batch):]...)
	return layout.FreshNumPy(k.Env, shape, resultType(left, right), order), nil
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
	left, right := rules.MatmulOperands(k)
	if err := cmp.Or(kernel.CheckRank(left, 1, layout.MaxRank), kernel.CheckRank(right, 1, layout.MaxRank)); err != nil {
		return layout.Layout{}, ops.NoRule("dot with a 0-d array", "multiply with *")
	}
	inner := max(right.Rank()-2, 0)
	shape := slices.Concat(left.Shape()[:left.Rank()-1], slices.Delete(right.Shape(), inner, inner+1))
	return newArray(k, shape, resultType(left, right)), rules.CheckInnerSizes(k, left, right)
}
