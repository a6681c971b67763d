package access

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
)

// The sizes of a cache line, in bytes. One must also be a power of two.
const (
	UsualLine   = 64
	LargestLine = 4096
)

// Cost is what reading a layout takes, in the row-major order of its indices, from a storage that starts on a line.
type Cost struct {
	Elements   int64
	Line       int64 // bytes
	CacheLines int64
	BytesUsed  int64 // distinct bytes
	// Exact is false if CacheLines or BytesUsed is only an upper bound. All else is always exact.
	Exact      bool
	LongestRun int64 // elements that follow one another both in the order read and in memory

	SectorsPerRequest float64
	IdealSectors      int64 // of a full request to contiguous, aligned elements

	LoopOrder layout.Order
	Backward  []int // the dims whose addresses fall
	// SectorsInLoopOrder is SectorsPerRequest with the loops nested in LoopOrder.
	SectorsInLoopOrder float64

	VectorBytes int64
	Crowding    *Crowding // nil if there is none
}

// CostOf computes the cost of reading a layout, for a given size of cache line.
func CostOf(l layout.Layout, line int64) (Cost, error) {
	p, err := PatternOf(l)
	if err != nil {
		return Cost{}, err
	}
	order := LoopOrder(l)
	reordered, err := PatternOf(l.Permute(order))
	if err != nil {
		return Cost{}, err
	}
	lines, linesExact := p.lines(line)
	bytes, bytesExact := p.lines(1)
	return Cost{
		Elements:           p.Count(),
		Line:               line,
		CacheLines:         lines,
		BytesUsed:          min(bytes, lines*line),
		Exact:              linesExact && bytesExact,
		LongestRun:         p.longestRun(),
		SectorsPerRequest:  p.sectorsPerRequest(),
		IdealSectors:       warpSize * p.Item / sectorSize,
		LoopOrder:          order,
		Backward:           BackwardDims(l),
		SectorsInLoopOrder: reordered.sectorsPerRequest(),
		VectorBytes:        p.vectorBytes(),
		Crowding:           p.crowding(line),
	}, nil
}

// ShareUsed returns the part of the touched lines' bytes that belongs to elements, from 0 to 1.
func (c Cost) ShareUsed() float64 {
	if c.CacheLines == 0 {
		return 0
	}
	return float64(c.BytesUsed) / (float64(c.CacheLines) * float64(c.Line))
}

// Reordered reports whether LoopOrder differs from row-major order.
func (c Cost) Reordered() bool { return !slices.IsSorted(c.LoopOrder) }

// longestRun relies on symmetry: the jumps between elements read the same from either end, so a block ends with
// a run as long as the one that it starts with.
func (p Pattern) longestRun() int64 {
	if len(p.Loops) == 0 {
		return 1
	}
	inner := p.Loops[len(p.Loops)-1]
	edge := int64(1)
	if inner.Stride == p.Item {
		edge = inner.Size
	}
	reach := inner.reach()
	for _, loop := range slices.Backward(p.Loops[:len(p.Loops)-1]) {
		if loop.Stride-reach == p.Item {
			return 2 * edge
		}
		reach += loop.reach()
	}
	return edge
}

// vectorBytes returns the widest load, a power of two, at whose alignment every row of the innermost loop starts
// and that fits in such a row.
func (p Pattern) vectorBytes() int64 {
	const widest = 64 // AVX-512
	if p.Count() == 0 {
		return 0
	}
	row, outer := p.Item, p.Loops
	if last := len(outer) - 1; last >= 0 && outer[last].Stride == p.Item {
		row, outer = outer[last].Size*p.Item, outer[:last]
	}
	width := dim.GCD64(widest, p.Offset)
	for _, loop := range outer {
		width = dim.GCD64(width, loop.Stride)
	}
	for width > row {
		width /= 2
	}
	return width
}

// Step is the cost of reading one step's tensor.
type Step struct {
	Cost
	Operands *Operands // nil unless the step is an elementwise op on several tensors
}

// Steps computes the cost of each step of a graph, for a given size of cache line.
func Steps(g *graph.Graph, line int64) ([]Step, error) {
	layouts := each.Map(g.Steps, func(step graph.Step) layout.Layout { return step.Tensor.Placed() })
	if err := NeedNumbers(readingCost, g.Env.Names(), layouts...); err != nil {
		return nil, err
	}
	steps := make([]Step, len(g.Steps))
	for i := range steps {
		cost, err := CostOf(layouts[i], line)
		if err != nil {
			return nil, err
		}
		steps[i] = Step{cost, OperandsOf(&g.Steps[i])}
	}
	return steps, nil
}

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
