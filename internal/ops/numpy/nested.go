package numpy

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// holdsArrays reports whether np.array is given lists with arrays in them. Scalars among numbers count as numbers.
func holdsArrays(c *ops.Call) bool {
	if c.X != nil || len(c.Tensors()) == 0 {
		return false
	}
	_, leaves, _ := ops.Flatten(c.Value("object"))
	return len(leaves) > 0 && ops.Every(leaves, ops.Is[*ops.Tensor]) || slices.ContainsFunc(c.Tensors(), func(t *ops.Tensor) bool { return t.Rank() > 0 })
}

// nestedShape returns the shape of nested lists of arrays and numbers, and calls visit with each of those and its index.
func nestedShape(k *kernel.Call, v ops.Value, index []dim.Dim, visit func(kernel.Operand, []dim.Dim)) (shape []dim.Dim, err error) {
	items, isList := ops.Items(v)
	if !isList {
		if !ops.IsNumber(v) && !ops.Is[*ops.Tensor](v) {
			return nil, ops.NoRule("an array with "+diag.Clip(ops.Repr(v))+" in it", "give arrays and numbers")
		}
		leaf := k.Operand(v, "an item")
		visit(leaf, index)
		return leaf.Shape(), nil
	}
	for i, item := range items {
		own := kernel.Must(nestedShape(k, item, append(slices.Clip(index), dim.Of(int64(i))), visit))
		if i > 0 && !slices.EqualFunc(own, shape, k.Env.NeedEq) {
			return nil, ops.Reject(ops.ShapeMismatch, "the arrays in the list differ in shape")
		}
		if i == 0 {
			shape = own
		}
	}
	return slices.Insert(shape, 0, dim.Of(int64(len(items)))), nil
}

// arrayOfArrays is np.array of lists of arrays. Unlike np.stack, it ignores their strides.
func arrayOfArrays(k *kernel.Call) (ops.Result, error) {
	var leaves []kernel.Operand
	var indices [][]dim.Dim
	shape := kernel.Must(nestedShape(k, k.Value("object"), nil, func(leaf kernel.Operand, index []dim.Dim) {
		leaf.Number = nil // here it promotes as an array does
		leaves, indices = append(leaves, leaf), append(indices, index)
	}))
	if k.Int("ndmin") > len(shape) {
		return ops.Result{}, ops.NoRule("ndmin with a list of arrays", "add the axes with None")
	}
	dtype := leaves[0].DType
	for _, leaf := range leaves {
		dtype = layout.PromoteNumPy(dtype, leaf.DType)
	}
	to := layout.FreshNumPy(k.Env, shape, k.DType(dtype), rules.MemoryOrder(k.Str("order") == "F", len(shape)))
	result := ops.Result{Tensor: k.NewTensor(to), Effect: ops.Copy, Why: ops.Because(ops.AskedToCopy, "joining tensors always copies each of them")}
	if len(leaves) == len(k.Tensors()) {
		for i, leaf := range leaves {
			part := to
			for _, position := range indices[i] {
				part = part.Select(0, position)
			}
			result.Moves = append(result.Moves, ops.Move{Source: leaf.Tensor, From: leaf.Tensor.Placed(), To: part})
		}
	}
	return result, nil
}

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
