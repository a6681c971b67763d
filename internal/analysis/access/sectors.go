package access

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
)

const (
	warpSize   = 32 // the elements of one request, a thread to each
	sectorSize = 32 // bytes
)

// sectorsPerRequest returns the mean number of distinct sectors that a request touches.
func (p Pattern) sectorsPerRequest() float64 {
	count := p.Count()
	if count == 0 {
		return 0
	}
	sectors := p.sectorsOf(count-count%warpSize, count%warpSize)
	if count >= warpSize {
		sectors += p.sectorsOfFullRequests()
	}
	return float64(sectors) / float64(recurrences(0, warpSize, count))
}

// sectorsOfFullRequests adds up the requests of warpSize elements. Each lies inside one pass of the innermost loops
// that have that many, or else across one boundary between two iterations of a loop further out.
func (p Pattern) sectorsOfFullRequests() int64 {
	sectors, starts := int64(0), oneBlock(p.Offset, sectorSize)
	k := 0
	for ; p.from(k+1).Count() >= warpSize; k++ {
		loop, block, perIteration := p.Loops[k], p.from(k), p.from(k+1).Count()
		for at, boundaries := range starts.repeated(loop.Size-1, perIteration, loop.Stride).blocks {
			if before := (at.lane + perIteration) % warpSize; before > 0 {
				block.Offset = at.byte
				sectors += boundaries * block.sectorsOf(perIteration-before, warpSize)
			}
		}
		starts = starts.repeated(loop.Size, perIteration, loop.Stride)
	}
	// After sectorSize iterations of loop k the addresses have moved by whole sectors, and the requests repeat.
	block, period := p.from(k), p.from(k+1).Count()
	for at, blocks := range starts.blocks {
		block.Offset = at.byte
		first := (warpSize - at.lane) % warpSize
		requests := (block.Count() - first) / warpSize
		for i := range min(requests, period) {
			sectors += blocks * recurrences(i, period, requests) * block.sectorsOf(first+i*warpSize, warpSize)
		}
	}
	return sectors
}

// sectorsOf counts the distinct sectors of count elements, from a row-major index on. No element is wider than a
// sector, so its first and last bytes tell.
func (p Pattern) sectorsOf(index, count int64) int64 {
	sectors := make([]int64, 0, 2*warpSize)
	for i := range count {
		address := p.Address(index + i)
		sectors = append(sectors, dim.FloorDiv64(address, sectorSize), dim.FloorDiv64(address+p.Item-1, sectorSize))
	}
	slices.Sort(sectors)
	return int64(len(slices.Compact(sectors)))
}

// recurrences counts first, first+period, first+2*period, … below end. First must be below end.
func recurrences(first, period, end int64) int64 { return (end-first-1)/period + 1 }
