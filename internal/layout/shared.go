package layout

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/knapsack"
)

// MayShare reports whether the ranges of bytes that two layouts span in one storage overlap.
func (l Layout) MayShare(env *dim.Env, other Layout) bool {
	if l.Empty(env) || other.Empty(env) {
		return false
	}
	first, end := l.Extent(env)
	otherFirst, otherEnd := other.Extent(env)
	return env.Less(first, otherEnd) && env.Less(otherFirst, end)
}

// Shares reports whether two layouts in one storage have a byte in common. With named sizes, or after too long a
// search, it may be undecided.
func (l Layout) Shares(env *dim.Env, other Layout) (shares, decided bool) {
	if !l.MayShare(env, other) {
		return false, true
	}
	distance, known := other.Offset.Sub(l.Offset).Int()
	if known && distance == 0 {
		return true, true
	}
	var terms []knapsack.Term
	for i, side := range [...]Layout{l, other} {
		sign := int64(1 - 2*i)
		for _, a := range append(side.Axes[:len(side.Axes):len(side.Axes)], Axis{Size: side.ItemSize(), Stride: dim.Of(1)}) {
			known = known && a.Size.IsNumber() && a.Stride.IsNumber() && a.Size.Mul(a.Stride).Scale(4*MaxRank).Err() == nil
			if a.Stride.Number() != 0 && a.Size.Number() > 1 {
				terms = append(terms, knapsack.Term{Size: a.Size.Number(), Step: sign * a.Stride.Number()})
			}
		}
	}
	if !known {
		return false, false
	}
	tries := maxOverlapTries
	knapsack.New(terms).Solve(distance, &tries, func(int64) bool {
		shares = true
		return false
	})
	return shares, shares || tries >= 0
}
