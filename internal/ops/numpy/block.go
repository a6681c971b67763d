package numpy

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// blockLeaves returns the arrays and numbers in nested lists, and how deep they are.
func blockLeaves(k *kernel.Call, v ops.Value) (leaves []kernel.Operand, depth int) {
	items, isList := v.(ops.List)
	switch {
	case ops.Is[ops.Tuple](v):
		kernel.Check(ops.Raise(ops.TypeError, ops.BadArgument, "block takes lists, and no tuples"))
	case isList && len(items) == 0:
		kernel.Check(ops.Reject(ops.BadArgument, "a list of blocks cannot be empty"))
	case !isList && !ops.IsNumber(v) && !ops.Is[*ops.Tensor](v):
		kernel.Check(ops.NoRule("a block that is not an array", "make it one"))
	case !isList:
		return []kernel.Operand{temporary(k.Operand(v, "").Layout)}, 0
	}
	for i, item := range items {
		inner, innerDepth := blockLeaves(k, item)
		if i > 0 && innerDepth+1 != depth {
			kernel.Check(ops.Reject(ops.BadArgument, "all blocks must be equally deep in the lists"))
		}
		leaves, depth = append(leaves, inner...), innerDepth+1
	}
	return leaves, depth
}

func block(k *kernel.Call) (layout.Layout, error) {
	const manyElements = 2 * 512 * 512 // above which NumPy writes each block straight into the result
	leaves, depth := blockLeaves(k, k.Value("arrays"))
	k.Keeps0D = true
	if depth == 0 {
		return emptyLike(k.Env, leaves[0].Layout, "C", leaves[0].DType), nil
	}
	rank := max(depth, slices.Max(each.Map(leaves, kernel.Operand.Rank)))
	var join func(v ops.Value, d int) kernel.Operand
	join = func(v ops.Value, d int) kernel.Operand {
		items, isList := v.(ops.List)
		if !isList {
			return temporary(withLeadingAxes(k.Call, k.Operand(v, "").Layout, rank, "K"))
		}
		return afterConcatenate(k, d, each.Map(items, func(item ops.Value) kernel.Operand { return join(item, d+1) })...)
	}
	small := join(k.Value("arrays"), rank-depth).Layout
	large := layout.FreshNumPy(k.Env, small.Shape(), resultType(leaves...), rules.MemoryOrder(allFortran(k.Env, leaves), small.Rank()))
	if !sameByteStrides(small, large) && k.Env.Less(dim.Of(manyElements), small.Count().Scale(int64(depth))) {
		return large, nil
	}
	return small, nil
}

// allFortran reports whether all arrays are F-contiguous, and not all C-contiguous.
func allFortran(env *dim.Env, arrays []kernel.Operand) bool {
	return !slices.ContainsFunc(arrays, func(o kernel.Operand) bool { return !o.FContiguous(env) }) &&
		slices.ContainsFunc(arrays, func(o kernel.Operand) bool { return !o.Contiguous(env) })
}
