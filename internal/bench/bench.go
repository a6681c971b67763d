// Package bench measures what a layout costs on this CPU, with real buffers and on one thread. Its loops are those
// that a good framework would run, so that the ratios measure the layout and not our code.
package bench

import (
	"fmt"
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/layout"
)

// Kind is one of the loops that are timed. An add is out = a + b, where b and out are packed in the loop's order.
type Kind int

const (
	Contiguous  Kind = iota // the add, with a contiguous a
	RowMajor                // the add, with a in the layout, in the row-major order of its indices
	MemoryOrder             // the same, in the order of a's memory
	Copy                    // the copy of a into a contiguous buffer
	kindCount
)

// Options say how to measure.
type Options struct {
	MaxMemory int64 // bytes, for all buffers together
	Runs      int   // of each loop; 0 for as many as take a few seconds
	// Progress is told how many rounds of runs are done, before each.
	Progress func(done, all int)
}

// Result is what was measured.
type Result struct {
	Layout    layout.Layout
	AddsAs    layout.DType // differs from the layout's where Go has no such type
	CPU       string
	Allocated int64 // bytes
	Timings   [kindCount]Timing
}

// Run allocates the buffers, checks what each loop computes, and times them. A layout that needs too much memory is
// refused before that.
func Run(l layout.Layout, options Options) (*Result, error) {
	addsAs, prepare := workFor(l.DType)
	if prepare == nil {
		return nil, diag.Errorf(diag.Unsupported, "bench has no loops for %v", l.DType)
	}
	p, err := planFor(l, options.MaxMemory)
	if err != nil {
		return nil, err
	}
	options.Progress(0, 1)
	work := prepare(p)
	if err := check(work); err != nil {
		return nil, err
	}
	result := &Result{Layout: l, AddsAs: addsAs, CPU: cpuName(), Allocated: p.allBytes}
	bytes := p.rowMajor.Count() * p.rowMajor.Item
	for kind, seconds := range measure(work, options) {
		result.Timings[kind] = Timing{seconds, 3 * bytes}
	}
	result.Timings[Copy].Bytes = 2 * bytes
	return result, nil
}

func check(work tasks) error {
	for _, t := range work {
		t.reset()
		t.pass()
		if err := t.check(); err != nil {
			return fmt.Errorf("a loop gave a wrong result, which is a bug in tlayout: %w", err)
		}
	}
	return nil
}

// Ratio returns a loop's median time over that of the contiguous add.
func (r *Result) Ratio(kind Kind) float64 {
	return r.Timings[kind].Median() / r.Timings[Contiguous].Median()
}

// Noisy reports whether some loop's runs differ too much for its median to be trusted.
func (r *Result) Noisy() bool {
	const widestSpread = 0.15
	return slices.ContainsFunc(r.Timings[:], func(t Timing) bool { return t.Spread() > widestSpread })
}

// PaysOffAfter returns the fewest row-major passes that take longer than a copy and as many contiguous ones.
// It reports false if the layout is not measurably slower than a contiguous one.
func (r *Result) PaysOffAfter() (passes int, ever bool) {
	const leastRatio = 1.1 // the same loop differs by nearly this much between two buffers
	slow, fast := r.Timings[RowMajor], r.Timings[Contiguous]
	if r.Layout.Contiguous(nil) || r.Ratio(RowMajor) < leastRatio || slow.Quantile(0.25) <= fast.Quantile(0.75) {
		return 0, false
	}
	return int(math.Floor(r.Timings[Copy].Median()/(slow.Median()-fast.Median()))) + 1, true
}
