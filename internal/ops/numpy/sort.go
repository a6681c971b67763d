package numpy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// sortOps returns the rows of the functions that sort and search.
func sortOps() []ops.Op {
	const (
		sortOptions      = ", kind: str = None, *, stable: truth = None, order: default = None, descending: default = None"
		partitionOptions = ", *, kind: default = introselect, order: default = None"
		sorts            = "x, axis: int | None = -1" + sortOptions
		partitions       = "x, kth: sizes, axis: int | None = -1" + partitionOptions
	)
	inPlace := func(name, signature string) ops.Op {
		return ops.Op{Names: name, Signature: signature, Forms: ops.Method, Copies: ops.Computes, Run: kernel.Run(sortInPlace), GivesNone: true,
			Help: "The method works in place. In Python it gives None."}
	}
	return []ops.Op{
		uncountedOp("sort", sorts, ops.Function, sortedCopy, "Sort a copy that keeps the order of the strides."),
		uncountedOp("partition", partitions, ops.Function, sortedCopy, "As sort, but only the kth elements need be in place."),
		inPlace("sort", "x, axis: int = -1"+sortOptions),
		inPlace("partition", "x, kth: sizes, axis: int = -1"+partitionOptions),
		uncountedOp("argsort", sorts, ops.Method|ops.Function, sortingIndices, "The indices that would sort an axis, in C order."),
		uncountedOp("argpartition", partitions, ops.Method|ops.Function, sortingIndices, "The indices that would partition an axis, in C order."),
		uncountedOp("sort_complex", "x", ops.Function, sortComplex, "Sort the last axis, and convert to complex."),
		uncountedOp("lexsort", "keys: tensors, axis: int = -1", ops.Function, lexsort, "The indices that would sort by several keys, in C order."),
		uncountedOp("searchsorted", "x, v: tensor, side: str = left, sorter: tensor = None", ops.Method|ops.Function, searchSorted,
			"Where each value would go in a sorted vector, in C order."),
		uncountedOp("digitize", "x, bins: tensor, right: truth = False", ops.Function, digitize, "The bin of each element, in C order."),
		uncountedOp("isin", "(x)|element: tensor, test_elements: tensor, assume_unique: any = False, invert: any = False, *, kind: default = None", ops.Function, isIn,
			"Whether each element is among some values, in C order."),
		uncountedOp("interp", "x, xp: tensor, fp: tensor, left: number = None, right: number = None, *, period: default = None", ops.Function, interpolate,
			"Interpolate between points, in C order."),
	}
}

// checkSort checks the options of a sort or a partition along an axis of l.
func checkSort(k *kernel.Call, l layout.Layout, d int) error {
	if kind := strings.ToLower(k.Str("kind")); k.Has("kind") && (kind == "" || !strings.Contains("qmhs", kind[:1]) || k.Has("stable")) {
		return ops.Reject(ops.BadArgument, "kind is quicksort, mergesort, heapsort or stable, and does not go with stable=")
	}
	if k.Has("kth") && len(k.Sizes("kth")) == 0 {
		return ops.Raise(ops.TypeError, ops.BadArgument, "kth needs at least one integer")
	}
	for _, kth := range k.Sizes("kth") {
		if !l.Empty(k.Env) && !isIndexOf(k, kth, l.Axes[d].Size) {
			return ops.Reject(ops.OutOfRange, "there is no element %v among %v", kth, l.Axes[d].Size)
		}
	}
	return nil
}

func sortedCopy(k *kernel.Call) (layout.Layout, error) {
	x, d := flatOrAlong(k)
	kernel.Check(checkSort(k, x, d))
	return emptyLike(k.Env, x, "K", x.DType), nil
}

func sortInPlace(k *kernel.Call) (ops.Result, error) {
	d := kernel.Must(k.Axis("axis", k.X.Rank()))
	kernel.Check(cmp.Or(checkWritable(k), checkSort(k, k.X.Layout, d)))
	k.MayCopyInside()
	return writeArray(k)
}

func sortingIndices(k *kernel.Call) (layout.Layout, error) {
	if k.X.Rank() == 0 {
		k.Call = k.With("x", k.X.WithLayout(rules.Unsqueeze(k.X.Layout, 0)))
	}
	x, d := flatOrAlong(k)
	kernel.Check(checkSort(k, x, d))
	return newArray(k, x.Shape(), layout.Int64).WithEdgesOf(x), nil
}

func sortComplex(k *kernel.Call) (layout.Layout, error) {
	kernel.Must(ops.WrapAxis(-1, k.X.Rank()))
	dtype := layout.PromoteNumPy(k.X.DType, layout.Complex128)
	if k.X.DType.Integer() && k.X.DType.Size() <= 2 || k.X.DType == layout.Complex64 {
		dtype = layout.Complex64
	}
	return afterCast(k, emptyLike(k.Env, k.X.Layout, "K", k.X.DType), dtype), nil
}

func lexsort(k *kernel.Call) (layout.Layout, error) {
	keys := k.Tensors()
	if len(keys) == 0 {
		return layout.Layout{}, ops.Raise(ops.TypeError, ops.BadArgument, "lexsort needs a key")
	}
	for _, key := range keys {
		kernel.Check(k.CheckShape(k.Operand(key, "each key"), keys[0].Shape()...))
	}
	kernel.Must(k.Axis("axis", max(keys[0].Rank(), 1)))
	return newArray(k, keys[0].Shape(), layout.Int64), nil
}

func searchSorted(k *kernel.Call) (layout.Layout, error) {
	kernel.Check(checkChoice(k.Call, "side", "left right"))
	kernel.Check(kernel.CheckRank(k.Input(), 1, 1))
	if sorter := k.OptionalArg("sorter"); sorter != nil {
		kernel.Check(ops.As(ops.TypeError, kernel.CheckRank(*sorter, 1, 1)))
		kernel.Check(cmp.Or(k.CheckDType(sorter.DType, kernel.Integers), k.CheckShape(*sorter, k.X.Count())))
	}
	return newArray(k, k.Tensor("v").Shape(), layout.Int64), nil
}

func digitize(k *kernel.Call) (layout.Layout, error) {
	bins := k.Arg("bins")
	kernel.Check(cmp.Or(k.CheckDType(resultType(k.Input(), bins), kernel.NonComplex), kernel.CheckRank(bins, 1, 1)))
	if edges := knownFloats(k, bins.Tensor); !slices.IsSorted(edges) {
		if slices.Reverse(edges); !slices.IsSorted(edges) {
			kernel.Check(ops.Reject(ops.BadArgument, "the bins must be monotonically increasing or decreasing"))
		}
	}
	return newArray(k, k.X.Shape(), layout.Int64), nil
}

func isIn(k *kernel.Call) (layout.Layout, error) {
	k.Keeps0D, k.Unowned = true, true
	return newArray(k, k.X.Shape(), layout.Bool), nil
}

func interpolate(k *kernel.Call) (layout.Layout, error) {
	points, values := k.Arg("xp"), k.Arg("fp")
	kernel.Check(cmp.Or(kernel.CheckRank(values, 1, 1), kernel.CheckRank(points, 1, 1), k.CheckDType(resultType(k.Input(), points), kernel.NonComplex)))
	kernel.Check(k.CheckShape(values, points.Count()))
	if points.Empty(k.Env) && !k.X.Empty(k.Env) {
		kernel.Check(ops.Reject(ops.ShapeMismatch, "there are no points to interpolate between"))
	}
	return newArray(k, k.X.Shape(), layout.PromoteNumPy(values.DType, layout.Float64)), nil
}
