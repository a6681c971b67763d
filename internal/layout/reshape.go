package layout

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
)

// CannotMerge says why a reshape cannot be a view: the new shape merges two dims of the input, but Outer's stride
// is not Inner's size times its stride.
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
		view.setSizeOneStrides(env, func(next Axis) dim.Dim { return next.Stride.Mul(next.Size) },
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
	view.setSizeOneStrides(env, func(next Axis) dim.Dim { return next.Stride },
		func(last Axis) dim.Dim { return last.Stride.Mul(last.Size) })
	return view, nil
}

func (l Layout) repacked(env *dim.Env, shape []dim.Dim, order Order) Layout {
	view := Packed(env, shape, l.DType, order)
	view.Offset = l.Offset
	return view
}

// regroup is the core of every reshape. It merges the old dims into runs, in which each stride is the next dim's size
// times its stride, and splits each run into new dims. A view exists exactly if no new dim spans two runs.
// The layout must have a dim and must not be empty.
func (l Layout) regroup(env *dim.Env, shape []dim.Dim) (Layout, *CannotMerge) {
	axes := make([]Axis, len(shape))
	oldEnd, newEnd := l.Rank(), len(shape)
	for oldEnd > 0 {
		stride := l.Axes[oldEnd-1].Stride
		oldStart, oldCount := oldEnd-1, l.Axes[oldEnd-1].Size
		for oldStart > 0 && hasStrideOrSizeOne(env, &l.Axes[oldStart-1], stride.Mul(oldCount)) {
			oldStart--
			oldCount = oldCount.Mul(l.Axes[oldStart].Size)
		}

		// The outermost run gets all remaining new dims, since the element counts are known to agree.
		newStart, newCount := newEnd, dim.Of(1)
		for newStart > 0 && (oldStart == 0 || !env.Eq(newCount, oldCount) || env.IsOne(shape[newStart-1])) {
			newStart--
			axes[newStart] = Axis{Size: shape[newStart], Stride: stride.Mul(newCount)}
			newCount = newCount.Mul(shape[newStart])
		}
		if oldStart > 0 && !env.Eq(newCount, oldCount) {
			return Layout{}, l.conflictBefore(oldStart, stride.Mul(oldCount))
		}
		inheritEdges(axes[newStart:newEnd], l.Axes[oldStart:oldEnd])
		oldEnd, newEnd = oldStart, newStart
	}
	return Layout{axes, l.Offset, l.DType}, nil
}

// conflictBefore says why the run that begins at dim start does not merge with the dim before it.
func (l Layout) conflictBefore(start int, need dim.Dim) *CannotMerge {
	inner := start
	for inner < l.Rank()-1 && l.Axes[inner].isLiterallyOne() {
		inner++
	}
	return &CannotMerge{Outer: start - 1, Inner: inner, Have: l.Axes[start-1].Stride, Need: need}
}

// setSizeOneStrides sets the strides of size-1 dims in place. Trailing ones get theirs from the last dim above
// size 1, and the others from the next dim.
func (l Layout) setSizeOneStrides(env *dim.Env, fromNext, fromLast func(Axis) dim.Dim) {
	last := l.Rank() - 1
	for last > 0 && env.IsOne(l.Axes[last].Size) {
		last--
	}
	for d := l.Rank() - 1; d >= 0; d-- {
		if d > last {
			l.Axes[d].Stride = fromLast(l.Axes[last])
		} else if d < last && env.IsOne(l.Axes[d].Size) {
			l.Axes[d].Stride = fromNext(l.Axes[d+1])
		}
	}
}
