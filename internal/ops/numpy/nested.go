package numpy

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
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
	shape, err := nestedShape(k, k.Value("object"), nil, func(leaf kernel.Operand, index []dim.Dim) {
		leaf.Number = nil // here it promotes as an array does
		leaves, indices = append(leaves, leaf), append(indices, index)
	})
	switch {
	case err != nil:
		return ops.Result{}, err
	case k.Int("ndmin") > len(shape):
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
