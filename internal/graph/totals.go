package graph

import (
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

// Peak returns the most bytes alive at once during the first n steps. Inputs stay; any other storage is freed once
// no later step reads it and no variable holds it.
func (g *Graph) Peak(n int) dim.Dim {
	if n == 0 {
		return dim.Of(0)
	}
	if g.peaks == nil {
		g.peaks = g.runningPeaks()
	}
	return g.peaks[n-1]
}

// PeakBetween is Peak for the steps from one index up to another. What earlier steps left alive counts too.
func (g *Graph) PeakBetween(from, to int) (peak dim.Dim) {
	if whole := g.Peak(to); from == 0 {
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

// runningPeaks returns the peak up to each step, and after those the bytes alive during each.
func (g *Graph) runningPeaks() []dim.Dim {
	room := make([]dim.Dim, 2*len(g.Steps))
	peaks, freedAfter := room[:len(g.Steps)], room[len(g.Steps):]
	var alive, peak dim.Dim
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
		during := alive
		for _, hidden := range step.Hidden {
			during = during.Add(hidden.Bytes)
		}
		peak, alive = g.larger(peak, during), alive.Sub(freedAfter[i])
		peaks[i], room[len(g.Steps)+i] = peak, during // nothing reads freedAfter[i] again
	}
	return room
}
