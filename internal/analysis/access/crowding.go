package access

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
)

// The first-level data cache of most x86 CPUs: addresses that are wayBytes apart compete for the ways of one set.
const (
	wayBytes  = 4096
	cacheWays = 8
)

// Crowding is a loop whose lines fall in so few of a cache's sets that they evict one another.
type Crowding struct {
	Loop
	Sets, AllSets int64
	PaddedStride  int64 // in bytes; it spreads the lines over every set
}

// crowding looks at the innermost loop that leaves a line.
func (p Pattern) crowding(line int64) *Crowding {
	const fewestSkipped = 4 // using half of the sets is not yet crowding
	for k, loop := range slices.Backward(p.Loops) {
		if p.from(k).extent() <= line {
			continue
		}
		spacing := dim.GCD64(loop.Stride, wayBytes)
		sets := wayBytes / spacing
		if spacing < fewestSkipped*line || loop.Size <= sets*cacheWays {
			return nil
		}
		return &Crowding{loop, sets, wayBytes / line, abs(loop.Stride) + line}
	}
	return nil
}
