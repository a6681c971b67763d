package graph

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
)

// Copies counts the steps that copied, and their bytes, among the first n.
func (g *Graph) Copies(n int) (count int, bytes dim.Dim) { return g.CopiesBetween(0, n) }

// CopiesBetween is Copies for the steps from one index up to another.
func (g *Graph) CopiesBetween(from, to int) (count int, bytes dim.Dim) {
	for i := from; i < to; i++ {
		if step := &g.Steps[i]; step.Copied() {
			count, bytes = count+1, bytes.Add(step.BytesCopied())
		}
	}
	return count, bytes
}

// MayCopyInside returns the first step, from one index up to another, whose own copies are not known. It is nil if there is none.
func (g *Graph) MayCopyInside(from, to int) *Step {
	for i := from; i < to; i++ {
		if g.Steps[i].HasNote(ops.UnknownCopies) {
			return &g.Steps[i]
		}
	}
	return nil
}

// MayCopyMore reports whether the totals are only lower bounds.
func (g *Graph) MayCopyMore() bool {
	return len(g.Unknown) > 0 || g.MayCopyInside(0, len(g.Steps)) != nil
}

// Peak returns the most bytes alive at once during the first n steps. Inputs stay; any other storage is freed once
// no later step reads it and no variable holds it.
func (g *Graph) Peak(n int) dim.Dim {
	if n == 0 {
		return dim.Of(0)
	}
	if g.peaks == nil {
		g.peaks = g.aliveDuringEachStep()
		for i := 1; i < len(g.Steps); i++ {
			g.peaks[i] = g.larger(g.peaks[i-1], g.peaks[i])
		}
	}
	return g.peaks[n-1]
}

// PeakBetween is Peak for the steps from one index up to another. What earlier steps left alive counts too.
func (g *Graph) PeakBetween(from, to int) (peak dim.Dim) {
	if whole := g.Peak(to); from == 0 || to == 0 {
		return whole
	}
	for _, during := range g.peaks[len(g.Steps):][from:to] {
		peak = g.larger(peak, during)
	}
	return peak
}

// larger prefers a size that has an error, so that the error is not lost.
func (g *Graph) larger(a, b dim.Dim) dim.Dim {
	if b.Err() != nil || a.Err() == nil && g.Env.LessEq(a, b) {
		return b
	}
	return a
}

// Peaks returns sizes of which the largest is the peak. Unlike Peak, it assumes nothing about which that is, since a
// long program with named sizes would need more assumptions than anyone could read or meet.
func (g *Graph) Peaks() (peaks []dim.Dim) {
	const mostCompared = 16
	neverAbove := func(a, b dim.Dim) bool {
		env := *g.Env // whatever it assumes is thrown away
		return !env.NeedLessEq(b.Plus(1), a) && env.Err() == nil
	}
	seen := map[string]bool{}
	for _, during := range g.aliveDuringEachStep()[:len(g.Steps)] {
		if text := during.String(); !seen[text] {
			seen[text] = true
			if len(peaks) > mostCompared {
				peaks = append(peaks, during)
			} else if !slices.ContainsFunc(peaks, func(peak dim.Dim) bool { return neverAbove(during, peak) }) {
				peaks = append(slices.DeleteFunc(peaks, func(peak dim.Dim) bool { return neverAbove(peak, during) }), during)
			}
		}
	}
	return peaks
}

// aliveDuringEachStep returns the bytes twice over, so that the caller can overwrite the first half.
func (g *Graph) aliveDuringEachStep() []dim.Dim {
	room := make([]dim.Dim, 2*len(g.Steps))
	during, freedAfter := room[:len(g.Steps)], room[len(g.Steps):]
	var alive dim.Dim
	allocated := 0
	for i := range g.Steps {
		step := &g.Steps[i]
		if storage := step.Tensor.Storage; storage.ID == allocated {
			allocated++
			alive = alive.Add(storage.Bytes)
			if last := g.storages[storage.ID].heldUntil; step.Effect != ops.Input {
				freedAfter[last] = freedAfter[last].Add(storage.Bytes)
			}
		}
		during[i] = alive
		for _, hidden := range step.Hidden {
			during[i] = during[i].Add(hidden.Bytes)
		}
		alive = alive.Sub(freedAfter[i])
	}
	copy(freedAfter, during)
	return room
}
