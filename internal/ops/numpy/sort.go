package numpy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// sortOps returns the rows of the functions that sort and search.
func sortOps() []ops.Op {
	const (
		sortOptions = ", kind: str = None, *, stable: truth = None"
		sorts       = "x, axis: int | None = -1" + sortOptions
		partitions  = "x, kth: sizes, axis: int | None = -1"
	)
	inPlace := func(name, signature string) ops.Op {
		return ops.Op{Names: name, Signature: signature, Forms: ops.Method, Copies: ops.Computes, Run: kernel.Run(sortInPlace), GivesNone: true,
			Help: "The method works in place. In Python it gives None."}
	}
	return []ops.Op{
		recipeOp("sort", sorts, sortedCopy, "Sort a copy that keeps the order of the strides."),
		recipeOp("partition", partitions, sortedCopy, "As sort, but only the kth elements need be in place."),
		inPlace("sort", "x, axis: int = -1"+sortOptions),
		inPlace("partition", "x, kth: sizes, axis: int = -1"),
		alsoMethod(recipeOp("argsort", sorts, sortingIndices, "The indices that would sort an axis, in C order.")),
		alsoMethod(recipeOp("argpartition", partitions, sortingIndices, "The indices that would partition an axis, in C order.")),
		recipeOp("sort_complex", "x", sortComplex, "Sort the last axis, and convert to complex."),
		recipeOp("lexsort", "keys: tensors, axis: int = -1", lexsort, "The indices that would sort by several keys, in C order."),
		alsoMethod(recipeOp("searchsorted", "x, v: tensor, side: str = left, sorter: tensor = None", searchSorted,
			"Where each value would go in a sorted vector, in C order.")),
		recipeOp("digitize", "x, bins: tensor, right: truth = False", digitize, "The bin of each element, in C order."),
		recipeOp("isin", "(x)|element: tensor, test_elements: tensor, assume_unique: any = False, invert: any = False", isIn,
			"Whether each element is among some values, in C order."),
		recipeOp("interp", "x, xp: tensor, fp: tensor, left: number = None, right: number = None", interpolate, "Interpolate between points, in C order."),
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

// isIndexOf reports whether an index, which may count from the end, is within a size.
func isIndexOf(k *kernel.Call, index, size dim.Dim) bool {
	return k.IsBelow(index, size) && k.Env.NeedLessEq(size.Neg(), index)
}

func sortedCopy(r *recipe) layout.Layout {
	x, d := r.flatOrAlong()
	if r.err == nil {
		r.check(checkSort(r.Call, x, d))
	}
	r.sortsCopy()
	return emptyLike(r.Env, x, "K", x.DType)
}

func sortInPlace(k *kernel.Call) (ops.Result, error) {
	d, err := k.Axis("axis", k.X.Rank())
	if err == nil {
		err = cmp.Or(checkWritable(k), checkSort(k, k.X.Layout, d))
	}
	if err != nil {
		return ops.Result{}, err
	}
	k.MayCopyInside()
	return writeArray(k)
}

func sortingIndices(r *recipe) layout.Layout {
	if r.X.Rank() == 0 {
		r.Call.Call = r.With("x", r.X.WithLayout(rules.Unsqueeze(r.X.Layout, 0)))
	}
	x, d := r.flatOrAlong()
	if r.err == nil {
		r.check(checkSort(r.Call, x, d))
	}
	return newArray(r.Call, x.Shape(), layout.Int64).WithEdgesOf(x)
}

func sortComplex(r *recipe) layout.Layout {
	_, err := ops.WrapAxis(-1, r.X.Rank())
	r.check(err)
	r.sortsCopy()
	dtype := layout.PromoteNumPy(r.X.DType, layout.Complex128)
	if r.X.DType.Integer() && r.X.DType.Size() <= 2 || r.X.DType == layout.Complex64 {
		dtype = layout.Complex64
	}
	return r.converted(temporary(emptyLike(r.Env, r.X.Layout, "K", r.X.DType)), dtype).Layout
}

func lexsort(r *recipe) layout.Layout {
	keys := r.Tensors()
	if len(keys) == 0 {
		return r.fail(ops.Raise(ops.TypeError, ops.BadArgument, "lexsort needs a key"))
	}
	for _, key := range keys {
		r.check(r.CheckShape(r.Operand(key, "each key"), keys[0].Shape()...))
	}
	_, err := r.Axis("axis", max(keys[0].Rank(), 1))
	r.check(err)
	return newArray(r.Call, keys[0].Shape(), layout.Int64)
}

func searchSorted(r *recipe) layout.Layout {
	if !ops.HasWord("left right", r.Str("side")) {
		return r.fail(ops.Reject(ops.BadArgument, "side is left or right"))
	}
	r.check(kernel.CheckRank(r.Input(), 1, 1))
	if sorter := r.OptionalArg("sorter"); sorter != nil {
		r.check(ops.As(ops.TypeError, kernel.CheckRank(*sorter, 1, 1)))
		r.check(cmp.Or(r.CheckDType(sorter.DType, kernel.Integers), r.CheckShape(*sorter, r.X.Count())))
	}
	return newArray(r.Call, r.Tensor("v").Shape(), layout.Int64)
}

func digitize(r *recipe) layout.Layout {
	bins := r.Arg("bins")
	r.check(cmp.Or(r.CheckDType(resultType(r.Input(), bins), kernel.NonComplex), kernel.CheckRank(bins, 1, 1)))
	if edges := r.knownFloats(bins.Tensor); !slices.IsSorted(edges) {
		if slices.Reverse(edges); !slices.IsSorted(edges) {
			r.check(ops.Reject(ops.BadArgument, "the bins must rise or fall throughout"))
		}
	}
	return newArray(r.Call, r.X.Shape(), layout.Int64)
}

// knownFloats returns an array's values, or nil unless all are known.
func (r *recipe) knownFloats(t *ops.Tensor) (floats []float64) {
	for _, v := range r.Elements(t) {
		f, known := ops.AsFloat(v)
		if !known {
			return nil
		}
		floats = append(floats, f)
	}
	return floats
}

func isIn(r *recipe) layout.Layout {
	r.keeps0D, r.isView = true, true
	return newArray(r.Call, r.X.Shape(), layout.Bool)
}

func interpolate(r *recipe) layout.Layout {
	points, values := r.Arg("xp"), r.Arg("fp")
	r.check(cmp.Or(kernel.CheckRank(values, 1, 1), kernel.CheckRank(points, 1, 1), r.CheckDType(resultType(r.Input(), points), kernel.NonComplex)))
	if r.check(r.CheckShape(values, points.Count())) && points.Empty(r.Env) && !r.X.Empty(r.Env) {
		r.check(ops.Reject(ops.ShapeMismatch, "there are no points to interpolate between"))
	}
	return newArray(r.Call, r.X.Shape(), layout.PromoteNumPy(values.DType, layout.Float64))
}
