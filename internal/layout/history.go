package layout

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
)

// Edge is an ID for the outer or inner end of a dim, which stays the same from op to op. Zero means not yet numbered.
type Edge int32

// Edges let a dim be found again in an earlier layout. Its two ends are tracked separately because a reshape splits
// and merges dims: when (B, T) becomes B*T, that has the outer edge of B and the inner edge of T.
type Edges struct{ Outer, Inner Edge }

// NumberNewEdges numbers the edges of new dims, starting after last, and returns the last number used.
// It writes in place, so call it only on a layout that is not yet shared.
func (l Layout) NumberNewEdges(last Edge) Edge {
	for i := range l.Axes {
		edges := &l.Axes[i].Edges
		if edges.Outer == 0 {
			edges.Outer, last = last+1, last+1
		}
		if edges.Inner == 0 {
			edges.Inner, last = last+1, last+1
		}
	}
	return last
}

// WithEdgesOf returns l with the Edges of an earlier layout of the same rank, such as the one it was copied from.
func (l Layout) WithEdgesOf(earlier Layout) Layout {
	l.Axes = slices.Clone(l.Axes)
	for i := range l.Axes {
		l.Axes[i].Edges = earlier.Axes[i].Edges
	}
	return l
}

// isLiterallyOne reports whether the size is the number 1. It takes no Env, so that tracking dims never
// adds an assumption about named sizes.
func (a Axis) isLiterallyOne() bool { return dim.Identical(a.Size, dim.Of(1)) }

// inheritEdges gives the outer and inner edge of a run of dims to the new dims that it was split into.
func inheritEdges(parts, run []Axis) {
	firstPart, lastPart := firstAndLastAboveOne(parts)
	first, last := firstAndLastAboveOne(run)
	if firstPart != nil && first != nil {
		firstPart.Edges.Outer, lastPart.Edges.Inner = first.Edges.Outer, last.Edges.Inner
	}
}

// firstAndLastAboveOne returns the first and last axis whose size is not 1, or nil.
func firstAndLastAboveOne(axes []Axis) (first, last *Axis) {
	for i := range axes {
		if axes[i].isLiterallyOne() {
			continue
		}
		if last = &axes[i]; first == nil {
			first = last
		}
	}
	return first, last
}

// DimPair identifies two dims that a reshape would merge, by the edges at which they would meet.
type DimPair struct {
	outer, inner Edge
	fortran      bool // the outer dim comes after the inner one
}

// PairOf returns the dims of l that a reshape could not merge.
func (l Layout) PairOf(conflict *CannotMerge) DimPair {
	return DimPair{l.Axes[conflict.Outer].Edges.Inner, l.Axes[conflict.Inner].Edges.Outer, conflict.Outer > conflict.Inner}
}

// PairState says whether a pair of dims can merge in some layout.
type PairState uint8

const (
	PairMissing     PairState = iota // one of the dims does not exist
	PairNotAdjacent                  // they are not adjacent in this order
	PairCannotMerge                  // they are adjacent, but their strides do not let them merge
	PairCanMerge                     // they can merge
)

// StateOf looks the pair up in l, which is usually an earlier layout than the one that it came from.
func (l Layout) StateOf(pair DimPair) PairState {
	outer, inner := l.dimsOf(pair)
	if outer < 0 || inner < 0 {
		return PairMissing
	}
	if outer == inner || (outer > inner) != pair.fortran {
		return PairNotAdjacent
	}
	if between, _ := firstAndLastAboveOne(l.Axes[min(outer, inner)+1 : max(outer, inner)]); between != nil {
		return PairNotAdjacent
	}
	a, b := l.Axes[outer], l.Axes[inner]
	if a.isLiterallyOne() || b.isLiterallyOne() || dim.Identical(a.Stride, b.Stride.Mul(b.Size)) {
		return PairCanMerge
	}
	return PairCannotMerge
}

// dimsOf returns where the pair's dims are in l, each -1 if it is missing.
func (l Layout) dimsOf(pair DimPair) (outer, inner int) {
	return slices.IndexFunc(l.Axes, func(a Axis) bool { return a.Edges.Inner == pair.outer }),
		slices.IndexFunc(l.Axes, func(a Axis) bool { return a.Edges.Outer == pair.inner })
}

// PairAt returns the pair of l's dims that stand where a pair stands in another layout of the same rank.
func (l Layout) PairAt(pair DimPair, in Layout) DimPair {
	outer, inner := in.dimsOf(pair)
	return l.PairOf(&CannotMerge{Outer: outer, Inner: inner})
}

// OrderedLike reports whether two layouts have one rank, and the dims above size 1 in both have their strides in the
// same order. It asks an Env of its own, since the answer only serves to name a cause.
func (l Layout) OrderedLike(env *dim.Env, other Layout) bool {
	if l.Rank() != other.Rank() {
		return false
	}
	scratch := *env
	for i, a := range l.Axes {
		for j, b := range l.Axes[:i] {
			c, d := other.Axes[i], other.Axes[j]
			if !slices.ContainsFunc([]Axis{a, b, c, d}, Axis.isLiterallyOne) && scratch.Less(a.Stride, b.Stride) != scratch.Less(c.Stride, d.Stride) {
				return false
			}
		}
	}
	return true
}

// WithInferredEdges gives l the edges of an earlier layout that it is a view of, where nothing says how it was taken.
func (l Layout) WithInferredEdges(env *dim.Env, earlier Layout) Layout {
	if l.OrderedLike(env, earlier) && l.HasShape(env, earlier.Shape()) {
		return l.WithEdgesOf(earlier)
	}
	l.Axes = slices.Clone(l.Axes)
	for i := range l.Axes {
		for j, was := range earlier.Axes {
			a := &l.Axes[i]
			if a.isLiterallyOne() || was.isLiterallyOne() {
				continue
			}
			if dim.Identical(a.Stride, was.Stride) {
				if a.Edges.Inner = was.Edges.Inner; i == j && l.Rank() == earlier.Rank() && a.Edges.Outer == 0 {
					a.Edges.Outer = was.Edges.Outer // it may be a slice
				}
			}
			if dim.Identical(a.Stride.Mul(a.Size), was.Stride.Mul(was.Size)) {
				a.Edges.Outer = was.Edges.Outer
			}
		}
	}
	return l
}
