package layout

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
)

// CannotMerge is why a reshape is no view: the new shape runs across two dims of the input, and a step
// along Outer does not land just past the end of Inner.
type CannotMerge struct {
	Outer, Inner int
	Have, Need   dim.Dim // Outer's byte stride, and Inner's size times its byte stride
}

// ViewTorch returns l in a new shape of the same element count, with the strides that PyTorch gives it.
func (l Layout) ViewTorch(env *dim.Env, shape []dim.Dim) (Layout, *CannotMerge) {
	if l.Empty(env) && l.HasShape(env, shape) {
		return l, nil
	}
	if l.Rank() == 0 || l.Empty(env) {
		return l.repacked(env, shape, RowMajor(len(shape))), nil
	}
	return l.regroup(env, shape)
}

// ViewNumPy returns l in a new shape of the same element count, with the strides that NumPy gives it.
// It differs from PyTorch in the strides of size-1 dims, and in offering Fortran order.
func (l Layout) ViewNumPy(env *dim.Env, shape []dim.Dim, fortran bool) (Layout, *CannotMerge) {
	if fortran {
		return l.viewColumnMajor(env, shape)
	}
	if l.Contiguous(env) {
		return l.repacked(env, shape, RowMajor(len(shape))), nil
	}
	view, conflict := l.regroup(env, shape)
	if conflict == nil {
		view.fillUnitStrides(env, func(next Axis) dim.Dim { return next.Stride.Mul(next.Size) },
			func(last Axis) dim.Dim { return last.Stride })
	}
	return view, conflict
}

func (l Layout) viewColumnMajor(env *dim.Env, shape []dim.Dim) (Layout, *CannotMerge) {
	if l.FContiguous(env) {
		return l.repacked(env, shape, ColumnMajor(len(shape))), nil
	}
	reversed := slices.Clone(shape)
	slices.Reverse(reversed)
	view, conflict := l.Reversed().regroup(env, reversed)
	if conflict != nil {
		conflict.Outer, conflict.Inner = l.Rank()-1-conflict.Outer, l.Rank()-1-conflict.Inner
		return Layout{}, conflict
	}
	view = view.Reversed()
	view.fillUnitStrides(env, func(next Axis) dim.Dim { return next.Stride },
		func(last Axis) dim.Dim { return last.Stride.Mul(last.Size) })
	return view, nil
}

func (l Layout) repacked(env *dim.Env, shape []dim.Dim, order Order) Layout {
	view := Packed(env, shape, l.DType, order)
	view.Offset = l.Offset
	return view
}

// regroup is the heart of every reshape. A run is a stretch of dims that walk memory with one even step, so it
// can be cut into dims of any sizes. A view exists exactly if every run ends where a new dim does.
// The layout must have a dim and must not be empty.
func (l Layout) regroup(env *dim.Env, shape []dim.Dim) (Layout, *CannotMerge) {
	axes := make([]Axis, len(shape))
	oldEnd, newEnd := l.Rank(), len(shape)
	for oldEnd > 0 {
		step := l.Axes[oldEnd-1].Stride
		oldStart, count := oldEnd-1, l.Axes[oldEnd-1].Size
		for oldStart > 0 && stepsBy(env, &l.Axes[oldStart-1], step.Mul(count)) {
			oldStart--
			count = count.Mul(l.Axes[oldStart].Size)
		}

		// The outermost run takes all that is left: the element counts are known to agree.
		newStart, taken := newEnd, dim.Of(1)
		for newStart > 0 && (oldStart == 0 || !env.Eq(taken, count) || env.Eq(shape[newStart-1], dim.Of(1))) {
			newStart--
			axes[newStart] = Axis{Size: shape[newStart], Stride: step.Mul(taken)}
			taken = taken.Mul(shape[newStart])
		}
		if oldStart > 0 && !env.Eq(taken, count) {
			return Layout{}, l.conflictOutside(oldStart, step.Mul(count))
		}
		inheritEdges(axes[newStart:newEnd], l.Axes[oldStart:oldEnd])
		oldEnd, newEnd = oldStart, newStart
	}
	return Layout{axes, l.Offset, l.DType}, nil
}

// conflictOutside describes the break between the run that starts at dim start and the dim before it.
func (l Layout) conflictOutside(start int, need dim.Dim) *CannotMerge {
	inner := start
	for inner < l.Rank()-1 && l.Axes[inner].isUnit() {
		inner++
	}
	return &CannotMerge{Outer: start - 1, Inner: inner, Have: l.Axes[start-1].Stride, Need: need}
}

// fillUnitStrides sets, in place, the strides of size-1 dims: from the dim that follows, or, for those at the
// end, from the last dim above size 1.
func (l Layout) fillUnitStrides(env *dim.Env, fromNext, fromLast func(Axis) dim.Dim) {
	last := l.Rank() - 1
	for last > 0 && env.Eq(l.Axes[last].Size, dim.Of(1)) {
		last--
	}
	for d := l.Rank() - 1; d >= 0; d-- {
		if d > last {
			l.Axes[d].Stride = fromLast(l.Axes[last])
		} else if d < last && env.Eq(l.Axes[d].Size, dim.Of(1)) {
			l.Axes[d].Stride = fromNext(l.Axes[d+1])
		}
	}
}

// FirstBreak returns the innermost pair of neighbouring dims that cannot merge, or nil if all can.
func (l Layout) FirstBreak(env *dim.Env) *CannotMerge {
	_, conflict := l.ViewTorch(env, []dim.Dim{l.Count()})
	return conflict
}
