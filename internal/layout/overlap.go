package layout

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
)

// maxOverlapTries limits the search for two indices with one address. The problem is NP-hard in general.
const maxOverlapTries = 1 << 20

// Overlap returns the dims along which elements share memory, or nil if none do.
// It is exact. decided is false if the search runs out of tries, or would need numbers for named sizes.
func (l Layout) Overlap(env *dim.Env) (dims []int, decided bool) {
	if l.Contiguous(env) {
		return nil, true
	}
	nonUnit := slices.DeleteFunc(l.StrideOrder(env), func(d int) bool { return env.IsOne(l.Axes[d].Size) })
	for _, d := range nonUnit {
		if env.Less(Abs(env, l.Axes[d].Stride), l.ItemSize()) {
			dims = append(dims, d)
		}
	}
	if decided = dims != nil || l.stridesNest(env, nonUnit); !decided {
		dims, decided = l.findOverlap(env, nonUnit)
	}
	slices.Sort(dims)
	return dims, decided
}

// stridesNest reports whether each stride is at least the extent of the dims inside it, which rules out overlap.
func (l Layout) stridesNest(env *dim.Env, outermostFirst []int) bool {
	extent := l.ItemSize()
	for _, d := range slices.Backward(outermostFirst) {
		stride := Abs(env, l.Axes[d].Stride)
		if env.Less(stride, extent) {
			return false
		}
		extent = extent.Add(stride.Mul(l.Axes[d].Size.Sub(dim.Of(1))))
	}
	return true
}

func (l Layout) findOverlap(env *dim.Env, nonUnit []int) (dims []int, decided bool) {
	for i := 1; i < len(nonUnit); i++ {
		if env.Eq(Abs(env, l.Axes[nonUnit[i-1]].Stride), Abs(env, l.Axes[nonUnit[i]].Stride)) {
			return []int{nonUnit[i-1], nonUnit[i]}, true
		}
	}
	search := overlapSearch{levels: make([]overlapLevel, len(nonUnit)), maxDistance: l.DType.Size() - 1, triesLeft: maxOverlapTries}
	extent, gcd := dim.Of(0), int64(0)
	for i, d := range slices.Backward(nonUnit) {
		size, sizeKnown := l.Axes[d].Size.Int()
		stride, strideKnown := Abs(env, l.Axes[d].Stride).Int()
		inside := extent.Number()
		extent, gcd = extent.Add(dim.Of(stride).Scale(size-1)), dim.GCD64(gcd, stride)
		if !sizeKnown || !strideKnown || extent.Scale(4).Err() != nil {
			return nil, false
		}
		search.levels[i] = overlapLevel{maxIndex: size - 1, stride: stride, innerExtent: inside, gcd: gcd}
	}
	if !search.find(0, 0, false) {
		return nil, search.triesLeft > 0
	}
	for i, level := range search.levels {
		if level.difference != 0 {
			dims = append(dims, nonUnit[i])
		}
	}
	return dims, true
}

// overlapSearch looks for two indices whose addresses are less than one element apart, by trying their difference
// one dim at a time.
type overlapSearch struct {
	levels      []overlapLevel // one for each dim, outermost first
	maxDistance int64          // the greatest distance at which two elements overlap
	triesLeft   int
}

type overlapLevel struct {
	maxIndex, stride int64
	innerExtent      int64 // how far the later levels can move the address
	gcd              int64 // of this stride and the later ones
	difference       int64 // of the two indices in this dim
}

// find reports whether the levels from i on can bring two addresses that are distance apart to an overlap.
// differs says whether the indices differ in an earlier level.
func (s *overlapSearch) find(i int, distance int64, differs bool) bool {
	if i == len(s.levels) {
		return differs
	}
	level := &s.levels[i]
	if rest := max(distance, -distance) % level.gcd; rest > s.maxDistance && level.gcd-rest > s.maxDistance {
		return false
	}
	within := level.innerExtent + s.maxDistance
	low := max(-level.maxIndex, -dim.FloorDiv64(within+distance, level.stride))
	high := min(level.maxIndex, dim.FloorDiv64(within-distance, level.stride))
	if !differs {
		low = max(low, 0) // by symmetry, the first nonzero difference can be taken as positive
	}
	for level.difference = low; level.difference <= high && s.triesLeft > 0; level.difference++ {
		s.triesLeft--
		if s.find(i+1, distance+level.difference*level.stride, differs || level.difference != 0) {
			return true
		}
	}
	return false
}
