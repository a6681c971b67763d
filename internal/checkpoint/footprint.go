package checkpoint

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
)

// maxRuns limits the runs of bytes that are listed one by one, for a file, where no formula counts them.
const maxRuns = 1 << 20

// footprint is the set of bytes that a tensor reads: a run of bytes at start, repeated along each axis.
// Axes go by increasing stride, and none of them could be folded into the run or its neighbour.
type footprint struct {
	start, run int64
	axes       []axis
}

type axis struct{ count, stride int64 }

// footprintOf needs a tensor with elements of whole bytes, and at least one of them.
func footprintOf(t *Tensor) footprint {
	axes := make([]axis, 0, len(t.Shape))
	for i, size := range t.Shape {
		if size > 1 && t.Strides[i] > 0 {
			axes = append(axes, axis{size, t.Strides[i] * t.ItemSize})
		}
	}
	slices.SortFunc(axes, func(a, b axis) int { return cmp.Compare(a.stride, b.stride) })
	f := footprint{start: t.Offset * t.ItemSize, run: t.ItemSize, axes: axes[:0]}
	for _, a := range axes {
		f.repeat(a)
	}
	return f
}

func (f *footprint) repeat(a axis) {
	if len(f.axes) == 0 && a.stride <= f.run {
		f.run += (a.count - 1) * a.stride
		return
	}
	if len(f.axes) > 0 {
		last := &f.axes[len(f.axes)-1]
		if steps := a.stride / last.stride; a.stride%last.stride == 0 && steps <= last.count {
			last.count += (a.count - 1) * steps
			return
		}
	}
	f.axes = append(f.axes, a)
}

func (f footprint) end() int64 {
	end := f.start + f.run
	for _, a := range f.axes {
		end += (a.count - 1) * a.stride
	}
	return end
}

func (f footprint) runs() int64 {
	runs := int64(1)
	for _, a := range f.axes {
		runs = listing.Product(runs, a.count)
	}
	return runs
}

func compareFootprints(a, b footprint) int {
	if a.start != b.start {
		return cmp.Compare(a.start, b.start)
	}
	return cmp.Or(cmp.Compare(b.run, a.run),
		slices.CompareFunc(a.axes, b.axes, func(a, b axis) int {
			return cmp.Or(cmp.Compare(a.stride, b.stride), cmp.Compare(a.count, b.count))
		}))
}

// byteCounter counts the bytes in unions of footprints, within a budget of runs.
type byteCounter struct{ spent int64 }

// count returns the bytes that any of the footprints reads, or an upper bound if not exact.
func (c *byteCounter) count(footprints []footprint) (bytes int64, exact bool) {
	footprints = distinctFootprints(footprints)
	exact = true
	for len(footprints) > 0 {
		n, end := 1, footprints[0].end()
		for ; n < len(footprints) && footprints[n].start < end; n++ {
			end = max(end, footprints[n].end())
		}
		clusterBytes, clusterExact := c.countCluster(footprints[:n], end)
		bytes, exact = bytes+clusterBytes, exact && clusterExact
		footprints = footprints[n:]
	}
	return bytes, exact
}

// distinctFootprints sorts by start, and drops repeats and those that lie within another's first run.
func distinctFootprints(footprints []footprint) []footprint {
	if len(footprints) < 2 {
		return footprints
	}
	sorted := slices.Clone(footprints)
	slices.SortFunc(sorted, compareFootprints)
	kept, solidEnd := sorted[:0], int64(0)
	for _, f := range sorted {
		if f.end() > solidEnd && (len(kept) == 0 || compareFootprints(f, kept[len(kept)-1]) != 0) {
			kept = append(kept, f)
			solidEnd = max(solidEnd, f.start+f.run)
		}
	}
	return kept
}

// countCluster counts footprints whose ranges overlap, directly or through others, up to end.
func (c *byteCounter) countCluster(cluster []footprint, end int64) (int64, bool) {
	span := end - cluster[0].start
	if !slices.ContainsFunc(cluster, func(f footprint) bool { return len(f.axes) > 0 }) {
		return span, true
	}
	if rows, count, ok := commonRows(cluster, span); ok {
		bytes, exact := c.count(rows)
		return bytes * count, exact
	}
	var runs, bytes int64
	for _, f := range cluster {
		runs, bytes = listing.Sum(runs, f.runs()), listing.Sum(bytes, listing.Product(f.runs(), f.run))
	}
	if runs > maxRuns-c.spent {
		return min(span, bytes), false
	}
	c.spent += runs
	return countRuns(cluster, runs), true
}

// commonRows removes the outer axis if all share it and its rows do not overlap, as with the columns of a matrix.
func commonRows(cluster []footprint, span int64) (rows []footprint, count int64, ok bool) {
	var outer axis
	rows = make([]footprint, 0, len(cluster))
	for i, f := range cluster {
		last := len(f.axes) - 1
		if last < 0 || i > 0 && f.axes[last] != outer {
			return nil, 0, false
		}
		outer = f.axes[last]
		rows = append(rows, footprint{f.start, f.run, f.axes[:last]})
	}
	return rows, outer.count, span-(outer.count-1)*outer.stride <= outer.stride
}

type interval struct{ start, end int64 }

func countRuns(cluster []footprint, runs int64) int64 {
	intervals := make([]interval, 0, runs)
	for _, f := range cluster {
		first := len(intervals)
		intervals = append(intervals, interval{f.start, f.start + f.run})
		for _, a := range f.axes {
			inner := intervals[first:]
			for i := int64(1); i < a.count; i++ {
				step := i * a.stride
				for _, run := range inner {
					intervals = append(intervals, interval{run.start + step, run.end + step})
				}
			}
		}
	}
	slices.SortFunc(intervals, func(a, b interval) int { return cmp.Compare(a.start, b.start) })
	var bytes, covered int64
	for _, run := range intervals {
		bytes += max(run.end-max(run.start, covered), 0)
		covered = max(covered, run.end)
	}
	return bytes
}
