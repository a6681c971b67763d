package layout

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
)

// overlapBudget bounds the search for two indices with one address. The problem is NP-hard in general.
const overlapBudget = 1 << 20

// Overlap returns dims along which two different indices reach the same bytes, or none if no two do.
// It is exact; decided is false if the search ran out of its budget or would need numbers for names.
func (l Layout) Overlap(env *dim.Env) (dims []int, decided bool) {
	if l.Contiguous(env) {
		return nil, true
	}
	var moving []int
	for _, d := range l.StrideOrder(env) {
		if isNotOne(env, l.Axes[d].Size) {
			moving = append(moving, d)
		}
	}
	for _, d := range moving {
		if env.Less(Abs(env, l.Axes[d].Stride), l.ItemSize()) {
			dims = append(dims, d)
		}
	}
	switch {
	case dims != nil:
	case l.nests(env, moving):
		return nil, true
	default:
		dims, decided = l.findCollision(env, moving)
		if !decided {
			return nil, false
		}
	}
	slices.Sort(dims)
	return dims, true
}

// nests reports whether each dim steps past all that the dims inside it reach.
func (l Layout) nests(env *dim.Env, outermostFirst []int) bool {
	reach := l.ItemSize()
	for _, d := range slices.Backward(outermostFirst) {
		stride := Abs(env, l.Axes[d].Stride)
		if env.Less(stride, reach) {
			return false
		}
		reach = reach.Add(stride.Mul(l.Axes[d].Size.Sub(dim.Of(1))))
	}
	return true
}

func (l Layout) findCollision(env *dim.Env, moving []int) (dims []int, decided bool) {
	for i := 1; i < len(moving); i++ {
		if env.Eq(Abs(env, l.Axes[moving[i-1]].Stride), Abs(env, l.Axes[moving[i]].Stride)) {
			return []int{moving[i-1], moving[i]}, true
		}
	}
	search := collisionSearch{levels: make([]collisionLevel, len(moving)), slack: l.DType.Size() - 1, budget: overlapBudget}
	reach, divisor := dim.Of(0), int64(0)
	for i, d := range slices.Backward(moving) {
		size, sizeKnown := l.Axes[d].Size.Int()
		stride, strideKnown := Abs(env, l.Axes[d].Stride).Int()
		inside := reach.Number()
		reach, divisor = reach.Add(dim.Of(stride).Scale(size-1)), dim.GCD64(divisor, stride)
		if !sizeKnown || !strideKnown || reach.Scale(4).Err() != nil {
			return nil, false
		}
		search.levels[i] = collisionLevel{most: size - 1, stride: stride, reachInside: inside, divisor: divisor}
	}
	if !search.find(0, 0, false) {
		return nil, search.budget > 0
	}
	for i, level := range search.levels {
		if level.difference != 0 {
			dims = append(dims, moving[i])
		}
	}
	return dims, true
}

// collisionSearch looks for a nonzero difference of two indices that moves the address by less than one element.
type collisionSearch struct {
	levels []collisionLevel
	slack  int64
	budget int
}

type collisionLevel struct {
	most, stride int64
	reachInside  int64 // how far the later levels can move the address
	divisor      int64 // divides every move of this level and the later ones
	difference   int64
}

func (s *collisionSearch) find(i int, distance int64, moved bool) bool {
	if i == len(s.levels) {
		return moved
	}
	level := &s.levels[i]
	if rest := max(distance, -distance) % level.divisor; rest > s.slack && level.divisor-rest > s.slack {
		return false
	}
	within := level.reachInside + s.slack
	low, high := max(-level.most, -dim.FloorDiv64(within+distance, level.stride)), min(level.most, dim.FloorDiv64(within-distance, level.stride))
	if !moved {
		low = max(low, 0) // a difference and its negative collide alike
	}
	for level.difference = low; level.difference <= high && s.budget > 0; level.difference++ {
		s.budget--
		if s.find(i+1, distance+level.difference*level.stride, moved || level.difference != 0) {
			return true
		}
	}
	return false
}
