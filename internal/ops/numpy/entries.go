package numpy

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// resized returns a new array like l with another size along one axis, in Fortran order only if l is.
func (r *recipe) resized(l layout.Layout, d int, size dim.Dim) layout.Layout {
	shape := l.WithAxis(d, size, dim.Of(0)).Shape()
	return layout.FreshNumPy(r.Env, shape, l.DType, rules.MemoryOrder(isFortran(r.Env, l, "A"), l.Rank())).WithEdgesOf(l)
}

// listedEntries returns the integers of the argument obj, and whether it is a single one and no list.
func (r *recipe) listedEntries() (indices []dim.Dim, isAlone bool) {
	listed := r.Value("obj")
	isAlone = !ops.IsSequence(listed)
	if t := r.Tensor("obj"); t != nil && t.Rank() <= 1 && t.DType.Integer() {
		if values := r.Elements(t); values != nil {
			listed, isAlone = ops.List(values), t.Rank() == 0
		}
	}
	indices, known := ops.Sizes(listed)
	if !known {
		r.check(ops.NoRule(r.Op.Called()+" at these entries", "give integers that are known"))
	}
	return indices, isAlone
}

func deleteEntries(r *recipe) layout.Layout {
	x, d := r.flatOrAlong()
	if r.err != nil {
		return layout.Layout{}
	}
	size := x.Axes[d].Size
	if obj, isSlice := r.Value("obj").(ops.Slice); isSlice {
		_, length, _, err := obj.Resolve(r.Env, size)
		r.check(err)
		return r.resized(x, d, size.Sub(length))
	}
	indices, _ := r.listedEntries()
	positions, err := positionsIn(r.Call, ops.TupleOf(indices), size)
	if r.check(err); len(indices) == 1 {
		return r.resized(x, d, size.Sub(dim.Of(1)))
	}
	for i, position := range positions {
		if !slices.ContainsFunc(positions[:i], func(v ops.Value) bool { return r.Env.Eq(v.(dim.Dim), position.(dim.Dim)) }) {
			size = size.Sub(dim.Of(1))
		}
	}
	// The rest are gathered by a mask.
	order := slices.DeleteFunc(x.StrideOrder(r.Env), func(axis int) bool { return axis == d })
	r.isView = d > 0
	return layout.FreshNumPy(r.Env, x.WithAxis(d, size, dim.Of(0)).Shape(), x.DType, slices.Insert(order, 0, d))
}

func insertEntries(r *recipe) layout.Layout {
	x, d := r.flatOrAlong()
	if r.err != nil {
		return layout.Layout{}
	}
	places, isAlone := r.listedEntries()
	values, size := r.Arg("values"), x.Axes[d].Size
	count := dim.Of(int64(len(places)))
	for _, place := range places {
		if len(places) > 1 && !r.Env.NeedLessEq(size.Neg(), place) { // NumPy does not check these, and may wrap them twice
			return r.fail(ops.NoRule("inserting before the start", "give places within the axis"))
		}
		if !r.Env.NeedLessEq(place, size) || !r.Env.NeedLessEq(size.Neg(), place) {
			return r.fail(ops.Raise(ops.IndexError, ops.OutOfRange, "there is no place %v among %v entries", place, size))
		}
	}
	if values.Rank() > x.Rank() {
		return r.fail(ops.NoRule("inserting values with more axes than the array", "squeeze them"))
	}
	if len(places) == 1 { // the values then say how many entries there are
		shape := ops.WithLeadingOnes(values.Shape(), x.Rank())
		if isAlone {
			shape = slices.Insert(slices.Clone(shape[1:]), d, shape[0])
		}
		count, values.Layout = shape[d], newArray(r.Call, shape, x.DType)
	}
	r.check(r.CheckBroadcastsTo(values, x.WithAxis(d, count, dim.Of(0)).Shape()))
	return r.resized(x, d, size.Add(count))
}
