package eval

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
)

// Copies counts the steps that copied, and their bytes, among the first n.
func (r *Report) Copies(n int) (count int, bytes dim.Dim) {
	for i := range r.Steps[:n] {
		if step := &r.Steps[i]; step.Copied() {
			count, bytes = count+1, bytes.Add(step.BytesCopied())
		}
	}
	return count, bytes
}

// Peak returns the most bytes alive at once during the first n steps. Inputs stay; any other storage is freed once
// no later step reads it and no variable holds it.
func (r *Report) Peak(n int) dim.Dim {
	if n == 0 {
		return dim.Of(0)
	}
	if r.peaks == nil {
		r.peaks = r.runningPeaks()
	}
	return r.peaks[n-1]
}

func (r *Report) runningPeaks() []dim.Dim {
	room := make([]dim.Dim, 2*len(r.Steps))
	peaks, freedAfter := room[:len(r.Steps)], room[len(r.Steps):]
	var alive, peak dim.Dim
	allocated := 0
	for i := range r.Steps {
		step := &r.Steps[i]
		if storage := step.Tensor.Storage; storage.ID == allocated {
			allocated++
			alive = alive.Add(storage.Bytes)
			if last := r.heldUntil[storage.ID]; step.Effect != ops.Input {
				freedAfter[last] = freedAfter[last].Add(storage.Bytes)
			}
		}
		during := alive
		for _, hidden := range step.Hidden {
			during = during.Add(hidden.Bytes)
		}
		if during.Err() != nil || peak.Err() == nil && r.Env.LessEq(peak, during) {
			peak = during
		}
		peaks[i], alive = peak, alive.Sub(freedAfter[i])
	}
	return peaks
}

// hold notes that the storages in a value are in use up to the latest step.
func (m *machine) hold(v ops.Value) {
	eachTensor(v, func(t *ops.Tensor) { m.heldUntil[t.Storage.ID] = len(m.Steps) - 1 })
}

// eachTensor visits the tensors in a value that belong to steps.
func eachTensor(v ops.Value, visit func(*ops.Tensor)) {
	if t, ok := v.(*ops.Tensor); ok && t.Step != ops.Unnumbered {
		visit(t)
	}
	items, _ := itemsIn(v)
	for _, item := range items {
		eachTensor(item, visit)
	}
}
