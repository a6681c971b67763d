package layout

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
)

// Edge identifies one side of a dim from step to step. Zero means that the dim is new.
type Edge int32

// Edges are a dim's history. Sides are tracked rather than dims because a reshape splits and joins dims, while
// the outer and inner sides of what it regrouped live on.
type Edges struct{ Outer, Inner Edge }

// NameNewEdges numbers the edges of new dims from after last, and returns the last number used.
// It writes in place, so it is for the maker of the layout, before anyone else sees it.
func (l Layout) NameNewEdges(last Edge) Edge {
	for i := range l.Axes {
		for _, edge := range [...]*Edge{&l.Axes[i].Edges.Outer, &l.Axes[i].Edges.Inner} {
			if *edge == 0 {
				last++
				*edge = last
			}
		}
	}
	return last
}

// Continuing returns l with the history of an earlier layout of the same rank, of which it is a copy.
func (l Layout) Continuing(earlier Layout) Layout {
	l.Axes = slices.Clone(l.Axes)
	for i := range l.Axes {
		l.Axes[i].Edges = earlier.Axes[i].Edges
	}
	return l
}

// isUnit reports whether the size is the number 1. History must not make decisions about named sizes.
func (a Axis) isUnit() bool { return dim.Identical(a.Size, dim.Of(1)) }

// inheritEdges gives the two ends of a run to the new dims that it was cut into.
func inheritEdges(parts, run []Axis) {
	firstPart, lastPart := endsAboveUnit(parts)
	first, last := endsAboveUnit(run)
	if firstPart != nil && first != nil {
		firstPart.Edges.Outer, lastPart.Edges.Inner = first.Edges.Outer, last.Edges.Inner
	}
}

func endsAboveUnit(axes []Axis) (first, last *Axis) {
	for i := range axes {
		if axes[i].isUnit() {
			continue
		}
		if last = &axes[i]; first == nil {
			first = last
		}
	}
	return first, last
}

// Seam is the meeting of two dims: the inner side of one and the outer side of the other.
type Seam struct {
	outer, inner Edge
	fortran      bool // the outer dim comes after the inner one
}

// Seam returns the seam at which a reshape of l failed.
func (l Layout) Seam(conflict *CannotMerge) Seam {
	return Seam{l.Axes[conflict.Outer].Edges.Inner, l.Axes[conflict.Inner].Edges.Outer, conflict.Outer > conflict.Inner}
}

// SeamState is how the two dims of a seam stand in some layout.
type SeamState uint8

const (
	SeamAbsent SeamState = iota // one of the dims does not exist
	SeamApart                   // they are not neighbours in this order
	SeamBroken                  // they are neighbours and cannot merge
	SeamWhole                   // their strides would let them merge
)

// StateOf finds the seam in an earlier layout.
func (l Layout) StateOf(seam Seam) SeamState {
	outer := slices.IndexFunc(l.Axes, func(a Axis) bool { return a.Edges.Inner == seam.outer })
	inner := slices.IndexFunc(l.Axes, func(a Axis) bool { return a.Edges.Outer == seam.inner })
	if outer < 0 || inner < 0 {
		return SeamAbsent
	}
	if outer == inner || (outer > inner) != seam.fortran {
		return SeamApart
	}
	if between, _ := endsAboveUnit(l.Axes[min(outer, inner)+1 : max(outer, inner)]); between != nil {
		return SeamApart
	}
	a, b := l.Axes[outer], l.Axes[inner]
	if a.isUnit() || b.isUnit() || dim.Identical(a.Stride, b.Stride.Mul(b.Size)) {
		return SeamWhole
	}
	return SeamBroken
}
