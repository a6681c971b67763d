package numpy

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// withAxisSize returns a new array like l with another size along one axis, in Fortran order only if l is.
func withAxisSize(k *kernel.Call, l layout.Layout, d int, size dim.Dim) layout.Layout {
	shape := l.WithAxis(d, size, dim.Of(0)).Shape()
	return layout.FreshNumPy(k.Env, shape, l.DType, rules.MemoryOrder(isFortran(k.Env, l, "A"), l.Rank())).WithEdgesOf(l)
}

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
		return withAxisSize(k, x, d, size.Sub(length)), nil
	}
	indices, _ := listedEntries(k)
	positions := kernel.Must(positionsIn(k, ops.TupleOf(indices), size))
	if len(indices) == 1 {
		return withAxisSize(k, x, d, size.Sub(dim.Of(1))), nil
	}
	for i, position := range positions {
		if !slices.ContainsFunc(positions[:i], func(v ops.Value) bool { return k.Env.Eq(v.(dim.Dim), position.(dim.Dim)) }) {
			size = size.Sub(dim.Of(1))
		}
	}
	// The rest are gathered by a mask.
	order := slices.DeleteFunc(x.StrideOrder(k.Env), func(axis int) bool { return axis == d })
	k.Unowned = d > 0
	return layout.FreshNumPy(k.Env, x.WithAxis(d, size, dim.Of(0)).Shape(), x.DType, slices.Insert(order, 0, d)), nil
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
	kernel.Check(k.CheckBroadcastsTo(values, x.WithAxis(d, count, dim.Of(0)).Shape()))
	return withAxisSize(k, x, d, size.Add(count)), nil
}
