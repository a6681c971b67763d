package layout

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
)

// Permute returns the view whose dim i is l's dim order[i].
func (l Layout) Permute(order []int) Layout {
	return Layout{each.Map(order, func(d int) Axis { return l.Axes[d] }), l.Offset, l.DType}
}

// Swap exchanges two dims.
func (l Layout) Swap(a, b int) Layout {
	l.Axes = slices.Clone(l.Axes)
	l.Axes[a], l.Axes[b] = l.Axes[b], l.Axes[a]
	return l
}

// Reversed returns the view with the dims in the opposite order.
func (l Layout) Reversed() Layout {
	l.Axes = slices.Clone(l.Axes)
	slices.Reverse(l.Axes)
	return l
}

// WithAxis gives dim d another size and byte stride. The dim keeps its Edges.
func (l Layout) WithAxis(d int, size, stride dim.Dim) Layout {
	l.Axes = slices.Clone(l.Axes)
	l.Axes[d].Size, l.Axes[d].Stride = size, stride
	return l
}

// Slice keeps length elements of dim d, from start on, step apart.
func (l Layout) Slice(d int, start, length, step dim.Dim) Layout {
	stride := l.Axes[d].Stride
	l.Offset = l.Offset.Add(start.Mul(stride))
	return l.WithAxis(d, length, stride.Mul(step))
}

// Flip reverses the elements along dim d, which must not be empty.
func (l Layout) Flip(d int) Layout {
	size := l.Axes[d].Size
	return l.Slice(d, size.Sub(dim.Of(1)), size, dim.Of(-1))
}

// Select removes dim d by fixing its index.
func (l Layout) Select(d int, index dim.Dim) Layout {
	l.Offset = l.Offset.Add(index.Mul(l.Axes[d].Stride))
	l.Axes = append(append(make([]Axis, 0, l.Rank()-1), l.Axes[:d]...), l.Axes[d+1:]...)
	return l
}

// Insert adds a dim before dim d, or last if d is the rank.
func (l Layout) Insert(d int, size, stride dim.Dim) Layout {
	l.Axes = slices.Insert(slices.Clip(l.Axes), d, Axis{Size: size, Stride: stride})
	return l
}

// Diagonal replaces dims a and b with a last dim that runs along their diagonal, starting at (startA, startB).
func (l Layout) Diagonal(a, b int, startA, startB, length dim.Dim) Layout {
	stride := l.Axes[a].Stride.Add(l.Axes[b].Stride)
	if a < b {
		l = l.Select(b, startB).Select(a, startA)
	} else {
		l = l.Select(a, startA).Select(b, startB)
	}
	return l.Insert(l.Rank(), length, stride)
}

// Windows is PyTorch's unfold: dim d indexes windows of size elements, step apart, and a new last dim indexes
// the elements of a window.
func (l Layout) Windows(d int, size, step dim.Dim) Layout {
	along := l.Axes[d]
	count := along.Size.Sub(size).FloorDiv(step).Add(dim.Of(1))
	return l.WithAxis(d, count, along.Stride.Mul(step)).Insert(l.Rank(), size, along.Stride)
}

// BroadcastTo returns the view of l with the given shape. Dims that are added or expanded have stride 0.
func (l Layout) BroadcastTo(env *dim.Env, shape []dim.Dim) Layout {
	axes := make([]Axis, len(shape))
	missing := len(shape) - l.Rank()
	for d, size := range shape {
		axes[d] = Axis{Size: size}
		if d >= missing && env.Eq(l.Axes[d-missing].Size, size) {
			axes[d] = l.Axes[d-missing]
		}
	}
	return Layout{axes, l.Offset, l.DType}
}

func broadcastAll(env *dim.Env, shape []dim.Dim, operands []Layout) []Layout {
	return each.Map(operands, func(operand Layout) Layout { return operand.BroadcastTo(env, shape) })
}
