package access

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
)

// mostSpans bounds the pieces of memory that are listed one by one where loops interleave. A tensor with no more
// elements than this cannot need more.
const mostSpans = 1 << 20

// span is a range of bytes, from first to last inclusive.
type span struct{ first, last int64 }

// lines counts the distinct lines of a given size that the pattern touches; with size 1, the distinct bytes.
// If the count is not exact it is an upper bound.
//
// Loops that step past all that the smaller ones reach visit memory in order, so only neighbouring blocks can share
// a line, and a tally counts those. The loops that interleave, which are rare, are multiplied out first.
func (p Pattern) lines(line int64) (count int64, exact bool) {
	if p.Count() == 0 {
		return 0, true
	}
	cover := p.covering(line)
	nested := cover.nestedLoops()
	spans, exact := cover.from(nested).spans(line)
	if !exact {
		return cover.mostLines(line), false
	}
	starts := oneBlock(cover.Offset, line)
	for k, loop := range cover.Loops[:nested] {
		last := cover.from(k+1).extent() - 1
		for at, boundaries := range starts.repeated(loop.Size-1, 0, loop.Stride).blocks {
			if (at.byte+last)/line == (at.byte+loop.Stride)/line {
				count -= boundaries
			}
		}
		starts = starts.repeated(loop.Size, 0, loop.Stride)
	}
	return count + starts.linesOf(spans), true
}

// covering returns a pattern that touches the same lines with as few loops as it can, all with positive and falling
// strides. Its item is a whole run of elements: a gap that is shorter than a line cannot skip one.
func (p Pattern) covering(line int64) Pattern {
	cover := Pattern{Offset: p.Offset, Item: p.Item}
	rising := slices.SortedFunc(slices.Values(p.Loops), func(a, b Loop) int { return cmp.Compare(abs(a.Stride), abs(b.Stride)) })
	for _, loop := range rising {
		cover.Offset += min(loop.reach(), 0)
		loop.Stride = abs(loop.Stride)
		extended := slices.IndexFunc(cover.Loops, func(inner Loop) bool {
			return loop.Stride%inner.Stride == 0 && loop.Stride/inner.Stride <= inner.Size
		})
		switch {
		case loop.Stride-cover.Item < line:
			cover.Item += loop.reach()
		case extended >= 0:
			cover.Loops[extended].Size += loop.reach() / cover.Loops[extended].Stride
		default:
			cover.Loops = append(cover.Loops, loop)
		}
	}
	slices.Reverse(cover.Loops)
	return cover
}

// extent returns the bytes from the lowest that the pattern touches to the highest.
func (p Pattern) extent() int64 {
	extent := p.Item
	for _, loop := range p.Loops {
		extent += abs(loop.reach())
	}
	return extent
}

// nestedLoops counts the outermost loops of a covering that each step past all that is inside them.
func (p Pattern) nestedLoops() int {
	for k, loop := range p.Loops {
		if loop.Stride < p.from(k+1).extent() {
			return k
		}
	}
	return len(p.Loops)
}

// spans lists what a covering touches, in order and at least a line apart, unless that takes more than mostSpans.
func (p Pattern) spans(line int64) ([]span, bool) {
	spans := []span{{0, p.Item - 1}}
	for _, loop := range slices.Backward(p.Loops) {
		for iterations := int64(1); iterations < loop.Size; {
			more := min(iterations, loop.Size-iterations)
			if spans = withShifted(spans, more*loop.Stride, line); len(spans) > mostSpans {
				return nil, false
			}
			iterations += more
		}
	}
	return spans, true
}

// withShifted merges spans with a shifted copy of themselves, closing the gaps that are shorter than a line.
func withShifted(spans []span, shift, line int64) []span {
	merged := make([]span, 0, 2*len(spans))
	for plain, shifted := spans, spans; len(shifted) > 0; {
		next := span{shifted[0].first + shift, shifted[0].last + shift}
		if len(plain) > 0 && plain[0].first <= next.first {
			next, plain = plain[0], plain[1:]
		} else {
			shifted = shifted[1:]
		}
		if last := len(merged) - 1; last >= 0 && next.first-merged[last].last <= line {
			merged[last].last = max(merged[last].last, next.last)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// mostLines bounds the lines of a covering in two ways: as if no two runs shared one, and as if a run started at
// every multiple of the strides' common divisor.
func (p Pattern) mostLines(line int64) int64 {
	divisor := int64(0)
	for _, loop := range p.Loops {
		divisor = dim.GCD64(divisor, loop.Stride)
	}
	lattice := Pattern{[]Loop{{(p.extent()-p.Item)/divisor + 1, divisor}}, p.Offset, p.Item}
	most, _ := lattice.lines(line)

	starts, apart := oneBlock(p.Offset, line), int64(0)
	for _, loop := range p.Loops {
		starts = starts.repeated(loop.Size, 0, loop.Stride)
	}
	for at, runs := range starts.blocks {
		perRun := (at.byte+p.Item-1)/line + 1
		if runs > (most-apart)/perRun {
			return most
		}
		apart += runs * perRun
	}
	return apart
}
