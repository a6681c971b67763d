package numpy

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// listedEntries returns the integers of the argument obj, and whether it is a single one and no list.
func listedEntries(k *kernel.Call) (indices []dim.Dim, isAlone bool) {
	listed := k.Value("obj")
	isAlone = !ops.IsSequence(listed)
	if t := k.Tensor("obj"); t != nil && t.Rank() <= 1 && t.DType.Integer() {
		if values := k.Elements(t); values != nil {
			listed, isAlone = ops.List(values), t.Rank() == 0
		}
	}
	indices, known := ops.Sizes(listed)
	if !known {
		kernel.Check(ops.NoRule(k.Op.Called()+" at these entries", "give integers that are known"))
	}
	return indices, isAlone
}

func deleteEntries(k *kernel.Call) (layout.Layout, error) {
	x, d := flatOrAlong(k)
	size := x.Axes[d].Size
	if obj, isSlice := k.Value("obj").(ops.Slice); isSlice {
		_, length, _, err := obj.Resolve(k.Env, size)
		kernel.Check(err)
		return resizedLike(k, x, "A", d, size.Sub(length), x.DType), nil
	}
	indices, _ := listedEntries(k)
	positions := kernel.Must(positionsIn(k, ops.TupleOf(indices), size))
	if len(indices) == 1 {
		return resizedLike(k, x, "A", d, size.Plus(-1), x.DType), nil
	}
	size = size.Plus(-int64(countDistinct(k, positions)))
	// The rest are gathered by a mask.
	order := slices.DeleteFunc(x.StrideOrder(k.Env), func(axis int) bool { return axis == d })
	k.Unowned = d > 0
	return layout.FreshNumPy(k.Env, shapeWith(x, d, size), x.DType, slices.Insert(order, 0, d)), nil
}

func insertEntries(k *kernel.Call) (layout.Layout, error) {
	x, d := flatOrAlong(k)
	places, isAlone := listedEntries(k)
	values, size := k.Arg("values"), x.Axes[d].Size
	count := dim.Of(int64(len(places)))
	for _, place := range places {
		if len(places) > 1 && !k.Env.NeedLessEq(size.Neg(), place) { // NumPy does not check these, and may wrap them twice
			return layout.Layout{}, ops.NoRule("inserting before the start", "give places within the axis")
		}
		if !k.Env.NeedLessEq(place, size) || !k.Env.NeedLessEq(size.Neg(), place) {
			return layout.Layout{}, ops.Raise(ops.IndexError, ops.OutOfRange, "there is no place %v among %v entries", place, size)
		}
	}
	if values.Rank() > x.Rank() {
		return layout.Layout{}, ops.NoRule("inserting values with more axes than the array", "squeeze them")
	}
	if len(places) == 1 { // the values then say how many entries there are
		shape := ops.WithLeadingOnes(values.Shape(), x.Rank())
		if isAlone {
			shape = slices.Insert(slices.Clone(shape[1:]), d, shape[0])
		}
		count, values.Layout = shape[d], newArray(k, shape, x.DType)
	}
	kernel.Check(k.CheckBroadcastsTo(values, shapeWith(x, d, count)))
	return resizedLike(k, x, "A", d, size.Add(count), x.DType), nil
}

// countDistinct compares positions pair by pair only if one is a named size.
func countDistinct(k *kernel.Call, positions []ops.Value) int {
	sizes, _ := ops.Sizes(ops.List(positions))
	if ops.Every(positions, ops.IsConstantInt) {
		return len(slices.Compact(slices.Sorted(slices.Values(each.Map(sizes, dim.Dim.Number)))))
	}
	var distinct []dim.Dim
	for _, position := range sizes {
		if !slices.ContainsFunc(distinct, func(earlier dim.Dim) bool { return k.Env.Eq(earlier, position) }) {
			distinct = append(distinct, position)
		}
	}
	return len(distinct)
}
