package graph

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
)

// Copies counts the steps that copied, and their bytes, among the first n.
func (g *Graph) Copies(n int) (count int, bytes dim.Dim) {
	for i := range g.Steps[:n] {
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
		if during.Err() != nil || peak.Err() == nil && g.Env.LessEq(peak, during) {
			peak = during
		}
		peaks[i], alive = peak, alive.Sub(freedAfter[i])
	}
	return peaks
}
