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
		{Names: "take", Signature: "x, indices: tensor, axis: int = None, *, mode: str = raise", Forms: ops.Method | ops.Function, Copies: ops.Always,
			Run: kernel.Run(take), Help: "The listed entries of an axis, or of the flattened array, in C order.", Out: ops.PlainOut},
		copies("take_along_axis", "(x)|arr: tensor, indices: tensor, axis: int | None = -1", uncountedCopy(takeAlongAxis),
			"For each position, the entry that the indices name; in the order of the indices' strides."),
		copies("append", "(x)|arr: tensor, values: tensor, axis: int = None", rules.Join(appendArray), "As concatenate of two arrays, which are flattened without an axis."),
		copies("column_stack", "(tensors)|tup: tensors", rules.Join(columnStack), "Join along the second axis; vectors become columns."),
		copies("block", "arrays: any", uncountedCopy(block), "Join nested lists of arrays, the innermost along the last axis."),
		copies("delete", "(x)|arr: tensor, obj: any, axis: int = None", uncountedCopy(deleteEntries),
			"Leave out entries of an axis. For several listed ones, that axis is outermost in memory."),
		copies("insert", "(x)|arr: tensor, obj: any, values: tensor, axis: int = None", uncountedCopy(insertEntries),
			"Add entries to an axis; Fortran order stays, and all else is C."),
		copies("resize", "x, new_shape: sizes", uncountedCopy(resize), "Fill a new shape with the elements, over and over, in C order."),
		rules.SplitOp("unstack", "(x): tensor, *, axis: int = 0", ops.Function, unstack, "A view of each entry of an axis; pick chooses one."),
	}, matrixPartOps(), selectOps(), writeOps())
}

func take(k *kernel.Call) (ops.Result, error) {
	indices, mode := k.Arg("indices"), k.Str("mode")
	if !ops.HasWord("raise wrap clip", mode) {
		return ops.Result{}, ops.Reject(ops.BadArgument, "mode is raise, wrap or clip")
	}
	d, size := entriesAlong(k)
	if indices.DType.Inexact() { // NumPy rejects an array of floats, and converts a list of them
		return ops.Result{}, ops.NoRule("indices of "+indices.DType.String(), "give integers")
	}
	shape := indices.Shape()
	if d != rules.Flat {
		shape = slices.Replace(k.X.Shape(), d, d+1, shape...)
	}
	to := newArray(k, shape, k.X.DType)
	if k.Env.IsZero(size) && !to.Empty(k.Env) {
		return ops.Result{}, ops.Raise(ops.IndexError, ops.OutOfRange, "an empty axis has no entries to take")
	}
	taken := rules.Positions{Count: indices.Count()}
	if mode == "raise" && checksEntries(k, d) {
		taken.Values = kernel.Must(positionsIn(k, k.Elements(indices.Tensor), size))
	}
	readInCOrder(k, k.Input(), false)
	result := rules.Take(k.Call, k.X.Layout, d, taken)
	result.Tensor.Layout, result.Tensor.Scalar = to, len(shape) == 0
	return result, nil
}

func takeAlongAxis(k *kernel.Call) (layout.Layout, error) {
	indices := k.Arg("indices")
	x, d := flatOrAlong(k)
	if !indices.DType.Integer() {
		kernel.Check(ops.Raise(ops.IndexError, ops.WrongDType, "the indices must be integers, not %s", indices.DType))
	}
	kernel.Check(kernel.CheckRank(indices, x.Rank(), x.Rank()))
	shape, err := k.Broadcast(x.WithAxis(d, dim.Of(1), dim.Of(0)), indices.Layout)
	kernel.Check(ops.As(ops.IndexError, err))
	result := layout.FreshNumPy(k.Env, shape, x.DType, layout.IteratorOrder(k.Env, shape, indices.Layout))
	if !result.Empty(k.Env) {
		kernel.Must(positionsIn(k, k.Elements(indices.Tensor), x.Axes[d].Size))
		if k.Env.IsZero(x.Axes[d].Size) {
			kernel.Check(ops.Raise(ops.IndexError, ops.OutOfRange, "an empty axis has no entries to take"))
		}
	}
	return result, nil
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

func resize(k *kernel.Call) (layout.Layout, error) {
	shape := k.Sizes("new_shape")
	kernel.Check(k.CheckSizes(shape))
	k.Keeps0D = true
	result := newArray(k, shape, k.X.DType)
	if !result.Empty(k.Env) && !k.X.Empty(k.Env) { // it is the start of a whole number of repetitions
		k.Whole = new(newArray(k, []dim.Dim{ops.CeilDiv(result.Count(), k.X.Count()), k.X.Count()}, k.X.DType))
	}
	return result, nil
}

func unstack(c *ops.Call, d int) (rules.Pieces, error) {
	if c.X.Rank() == 1 {
		return rules.Pieces{}, ops.NoRule("unstack of a vector, which gives scalars", "index it")
	}
	return rules.CountedPieces(c, c.X.Axes[d].Size, func(i dim.Dim) layout.Layout { return c.X.Select(d, i) }), nil
}
