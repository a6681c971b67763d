package picture

import (
	"cmp"
	"slices"
)

// Reads says which elements of a tensor cover a byte of its storage.
type Reads struct {
	Count int64
	First int64 // the row-major position of the first, if Count is above 0
	// Partial is set if the search gave up, so that there may be more, and earlier ones.
	Partial bool
}

// readSearch finds the indices that reach an address, trying the dims with the longest strides first.
type readSearch struct {
	levels []readLevel
	slack  int64 // how far past its start an element reaches
	tries  int
	found  Reads
}

type readLevel struct {
	size, stride int64 // the stride is positive: a reversed dim is counted from its end
	place        int64 // what a step adds to the row-major position
	reachInside  int64
}

func (n numbers) reads(address int64) Reads {
	if n.count() == 0 {
		return Reads{}
	}
	const mostTries = 1 << 12
	search := readSearch{slack: n.itemSize - 1, tries: mostTries}
	distance, position, place, repeats := address-n.offset, int64(0), int64(1), int64(1)
	for d, size := range slices.Backward(n.shape) {
		switch stride := n.strides[d]; {
		case stride == 0 || size == 1:
			repeats *= size
		case stride < 0:
			distance, position = distance-(size-1)*stride, position+(size-1)*place
			search.levels = append(search.levels, readLevel{size: size, stride: -stride, place: -place})
		default:
			search.levels = append(search.levels, readLevel{size: size, stride: stride, place: place})
		}
		place *= size
	}
	slices.SortFunc(search.levels, func(a, b readLevel) int { return cmp.Compare(b.stride, a.stride) })
	reach := int64(0)
	for i, level := range slices.Backward(search.levels) {
		search.levels[i].reachInside = reach
		reach += (level.size - 1) * level.stride
	}
	search.visit(search.levels, distance, position)
	search.found.Count *= repeats
	return search.found
}

func (s *readSearch) visit(levels []readLevel, distance, position int64) {
	if distance < 0 {
		return
	}
	if len(levels) == 0 {
		if distance > s.slack {
			return
		}
		if s.found.Count++; s.found.Count == 1 || position < s.found.First {
			s.found.First = position
		}
		return
	}
	level := levels[0]
	least := max(0, (distance-level.reachInside-s.slack+level.stride-1)/level.stride)
	for i := least; i <= min(level.size-1, distance/level.stride); i++ {
		if s.tries--; s.tries < 0 {
			s.found.Partial = true
			return
		}
		s.visit(levels[1:], distance-i*level.stride, position+i*level.place)
	}
}
