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
func (r *recipe) blockLeaves(v ops.Value) (leaves []kernel.Operand, depth int) {
	items, isList := v.(ops.List)
	switch {
	case ops.Is[ops.Tuple](v):
		r.check(ops.Raise(ops.TypeError, ops.BadArgument, "block takes lists, and no tuples"))
	case isList && len(items) == 0:
		r.check(ops.Reject(ops.BadArgument, "a list of blocks cannot be empty"))
	case !isList && !ops.IsNumber(v) && !ops.Is[*ops.Tensor](v):
		r.check(ops.NoRule("a block that is no array", "make it one"))
	case !isList:
		return []kernel.Operand{temporary(r.Operand(v, "").Layout)}, 0
	}
	for i, item := range items {
		inner, innerDepth := r.blockLeaves(item)
		if i > 0 && innerDepth+1 != depth {
			r.check(ops.Reject(ops.BadArgument, "all blocks must be equally deep in the lists"))
		}
		leaves, depth = append(leaves, inner...), innerDepth+1
	}
	return leaves, depth
}

func block(r *recipe) layout.Layout {
	const manyElements = 2 * 512 * 512 // above which NumPy writes each block straight into the result
	leaves, depth := r.blockLeaves(r.Value("arrays"))
	if r.err != nil {
		return layout.Layout{}
	}
	if r.keeps0D = true; depth == 0 {
		return emptyLike(r.Env, leaves[0].Layout, "C", leaves[0].DType)
	}
	rank := max(depth, slices.Max(each.Map(leaves, kernel.Operand.Rank)))
	var join func(v ops.Value, d int) kernel.Operand
	join = func(v ops.Value, d int) kernel.Operand {
		items, isList := v.(ops.List)
		if !isList {
			return temporary(withLeadingAxes(r.Call.Call, r.Operand(v, "").Layout, rank, "K"))
		}
		return r.joined(d, each.Map(items, func(item ops.Value) kernel.Operand { return join(item, d+1) })...)
	}
	small := join(r.Value("arrays"), rank-depth).Layout
	large := layout.FreshNumPy(r.Env, small.Shape(), resultType(leaves...), rules.MemoryOrder(allFortran(r.Env, leaves), small.Rank()))
	if !sameByteStrides(small, large) && r.Env.Less(dim.Of(manyElements), small.Count().Scale(int64(depth))) {
		return large
	}
	return small
}

// allFortran reports whether all arrays are F-contiguous, and not all C-contiguous.
func allFortran(env *dim.Env, arrays []kernel.Operand) bool {
	return !slices.ContainsFunc(arrays, func(o kernel.Operand) bool { return !o.FContiguous(env) }) &&
		slices.ContainsFunc(arrays, func(o kernel.Operand) bool { return !o.Contiguous(env) })
}
