package access

import (
	"maps"

	"github.com/tlayout/tlayout/internal/dim"
)

// place is all that matters about where a block of elements starts: its position in a request and in a line.
type place struct {
	lane int64 // the row-major index modulo warpSize
	byte int64 // the address modulo the line's size
}

func (p place) times(n int64) place { return place{p.lane * n, p.byte * n} }

// tally counts blocks by their place. There are few places, so it stands for any number of blocks.
type tally struct {
	line   int64
	blocks map[place]int64
}

// oneBlock returns the tally of a single block that starts at an address, with index 0.
func oneBlock(address, line int64) tally {
	return tally{line, map[place]int64{{0, dim.Mod64(address, line)}: 1}}
}

// repeated returns the tally after each block is replaced by count blocks, so many elements and bytes apart.
// It doubles a run of repeats, up to the period after which their places recur.
func (t tally) repeated(count, elements, bytes int64) tally {
	step := place{elements % warpSize, dim.Mod64(bytes, t.line)}
	// Both periods are powers of two, so the longer is a multiple of the shorter.
	period := max(warpSize/dim.GCD64(step.lane, warpSize), t.line/dim.GCD64(step.byte, t.line))
	all, run := tally{t.line, map[place]int64{}}, t
	for length := int64(1); length < period && length <= count; length *= 2 {
		if count&length != 0 {
			all.add(run, step.times(count%length), 1)
		}
		doubled := tally{t.line, maps.Clone(run.blocks)}
		doubled.add(run, step.times(length), 1)
		run = doubled
	}
	if count >= period {
		all.add(run, place{}, count/period)
	}
	return all
}

// add counts another tally's blocks, shifted, so many times over.
func (t tally) add(other tally, shift place, times int64) {
	for at, blocks := range other.blocks {
		t.blocks[place{(at.lane + shift.lane) % warpSize, (at.byte + shift.byte) % t.line}] += blocks * times
	}
}

// linesOf adds up, over all blocks, the lines that some spans in each touch.
func (t tally) linesOf(spans []span) (count int64) {
	from := make([]int64, t.line+1) // the blocks that start at this byte of a line or later
	for at, blocks := range t.blocks {
		from[at.byte] += blocks
	}
	for b := t.line - 1; b >= 0; b-- {
		from[b] += from[b+1]
	}
	pushedOn := func(offset int64) int64 { return from[t.line-offset%t.line] } // into the next line
	for _, s := range spans {
		count += from[0]*(s.last/t.line-s.first/t.line+1) + pushedOn(s.last) - pushedOn(s.first)
	}
	return count
}
