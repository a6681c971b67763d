package numpy

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func rearrangeOps() []ops.Op {
	copies := func(name, signature string, rule ops.Rule, help string) ops.Op {
		return ops.Op{Names: name, Signature: signature, Forms: ops.Function, Copies: ops.Always, Run: rule, Help: help}
	}
	return slices.Concat([]ops.Op{
		alsoMethod(copies("take", "x, indices: tensor, axis: int = None, *, mode: str = raise", kernel.Run(take),
			"The listed entries of an axis, or of the flattened array, in C order.")),
		copies("take_along_axis", "(x)|arr: tensor, indices: tensor, axis: int | None = -1", recipeRule(takeAlongAxis).copies,
			"For each position, the entry that the indices name; in the order of the indices' strides."),
		copies("append", "(x)|arr: tensor, values: tensor, axis: int = None", rules.Join(appendArray), "As concatenate of two arrays, which are flattened without an axis."),
		copies("column_stack", "(tensors)|tup: tensors", rules.Join(columnStack), "Join along the second axis; vectors become columns."),
		copies("block", "arrays: any", recipeRule(block).copies, "Join nested lists of arrays, the innermost along the last axis."),
		copies("delete", "(x)|arr: tensor, obj: any, axis: int = None", recipeRule(deleteEntries).copies,
			"Leave out entries of an axis. For several listed ones, that axis is outermost in memory."),
		copies("insert", "(x)|arr: tensor, obj: any, values: tensor, axis: int = None", recipeRule(insertEntries).copies,
			"Add entries to an axis; Fortran order stays, and all else is C."),
		copies("resize", "x, new_shape: sizes", recipeRule(resize).copies, "Fill a new shape with the elements, over and over, in C order."),
		rules.SplitOp("unstack", "(x): tensor, *, axis: int = 0", ops.Function, unstack, "A view of each entry of an axis; pick chooses one."),
	}, matrixPartOps(), selectOps(), writeOps())
}

func take(k *kernel.Call) (ops.Result, error) {
	indices, mode := k.Arg("indices"), k.Str("mode")
	d, size, shape := rules.Flat, k.X.Count(), indices.Shape()
	axis, err := k.Axis("axis", max(k.X.Rank(), 1))
	if err == nil && k.Has("axis") && k.X.Rank() > 0 {
		d, size, shape = axis, k.X.Axes[axis].Size, slices.Replace(k.X.Shape(), axis, axis+1, shape...)
	}
	switch {
	case !ops.HasWord("raise wrap clip", mode):
		return ops.Result{}, ops.Reject(ops.BadArgument, "mode is raise, wrap or clip")
	case err != nil:
		return ops.Result{}, err
	case indices.DType.Inexact(): // NumPy rejects an array of floats, and converts a list of them
		return ops.Result{}, ops.NoRule("indices of "+indices.DType.String(), "give integers")
	}
	to := newArray(k, shape, k.X.DType)
	if k.Env.IsZero(size) && !to.Empty(k.Env) {
		return ops.Result{}, ops.Raise(ops.IndexError, ops.OutOfRange, "an empty axis has no entries to take")
	}
	taken := rules.Positions{Count: indices.Count()}
	if mode == "raise" && (d == rules.Flat || !slices.ContainsFunc(k.X.Shape()[:d], k.Env.IsZero)) {
		if taken.Values, err = positionsIn(k, k.Elements(indices.Tensor), size); err != nil {
			return ops.Result{}, err
		}
	}
	k.Contiguous(k.Input(), ops.ContiguousFormat)
	result := rules.Take(k.Call, k.X.Layout, d, taken)
	result.Tensor.Layout, result.Tensor.Scalar = to, len(shape) == 0
	return result, nil
}

// positionsIn checks integer indices against a size, and counts each from the start.
func positionsIn(k *kernel.Call, indices []ops.Value, size dim.Dim) (positions []ops.Value, err error) {
	for _, v := range indices {
		index := v.(dim.Dim)
		if !isIndexOf(k, index, size) {
			return nil, ops.Raise(ops.IndexError, ops.OutOfRange, "there is no entry %v among %v", index, size)
		}
		if !k.AtLeast(index, 0) {
			index = index.Add(size)
		}
		positions = append(positions, index)
	}
	return positions, nil
}

func takeAlongAxis(r *recipe) layout.Layout {
	indices := r.Arg("indices")
	x, d := r.flatOrAlong()
	if !indices.DType.Integer() {
		r.check(ops.Raise(ops.IndexError, ops.WrongDType, "the indices must be integers, not %s", indices.DType))
	}
	if !r.check(kernel.CheckRank(indices, x.Rank(), x.Rank())) {
		return layout.Layout{}
	}
	shape, err := r.Broadcast(x.WithAxis(d, dim.Of(1), dim.Of(0)), indices.Layout)
	if !r.check(ops.As(ops.IndexError, err)) {
		return layout.Layout{}
	}
	result := layout.FreshNumPy(r.Env, shape, x.DType, layout.IteratorOrder(r.Env, shape, indices.Layout))
	if !result.Empty(r.Env) {
		_, err = positionsIn(r.Call, r.Elements(indices.Tensor), x.Axes[d].Size)
		if r.check(err) && r.Env.IsZero(x.Axes[d].Size) {
			r.check(ops.Raise(ops.IndexError, ops.OutOfRange, "an empty axis has no entries to take"))
		}
	}
	return result
}

func appendArray(k *kernel.Call, parts []kernel.Operand) (ops.Result, error) {
	for i, part := range parts {
		if !k.Has("axis") && (i > 0 || part.Rank() != 1) {
			k.Contiguous(part, ops.ContiguousFormat)
		}
	}
	return concatenate(k, parts)
}

func columnStack(k *kernel.Call, parts []kernel.Operand) (ops.Result, error) {
	for i, part := range parts {
		if part.Rank() < 2 {
			parts[i].Layout = withLeadingAxes(k.Call, part.Layout, 2, "K").Reversed()
		}
	}
	return concatenateAlong(k, parts, 1)
}

func resize(r *recipe) layout.Layout {
	shape := r.Sizes("new_shape")
	if r.keeps0D = true; !r.check(r.CheckSizes(shape)) {
		return layout.Layout{}
	}
	result := newArray(r.Call, shape, r.X.DType)
	if !result.Empty(r.Env) && !r.X.Empty(r.Env) { // it is the start of a whole number of repetitions
		r.within = new(newArray(r.Call, []dim.Dim{ops.CeilDiv(result.Count(), r.X.Count()), r.X.Count()}, r.X.DType))
	}
	return result
}

func unstack(c *ops.Call, d int) (rules.Pieces, error) {
	if c.X.Rank() == 1 {
		return rules.Pieces{}, ops.NoRule("unstack of a vector, which gives scalars", "index it")
	}
	return rules.CountedPieces(c, c.X.Axes[d].Size, func(i dim.Dim) layout.Layout { return c.X.Select(d, i) }), nil
}
