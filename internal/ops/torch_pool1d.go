package ops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// asImage runs a 2-d pool on a sequence as PyTorch does, by giving it a height of 1.
func asImage(pool func(*kernel) (layout.Layout, error)) func(*kernel) (layout.Layout, error) {
	return func(k *kernel) (layout.Layout, error) {
		if err := checkRank(k.input(), 2, 3); err != nil {
			return layout.Layout{}, err
		}
		height := k.X.Rank() - 1
		call := *k.Call
		call.X, call.values = k.X.viewed(unsqueezed(k.X.Layout, height)), slices.Clone(k.values)
		call.values[0] = call.X
		for i, p := range k.params {
			if p.kind != sizesKind || p.optional && p.fallback == nil && len(k.sizes(p.name)) == 0 {
				continue
			}
			lengths, err := k.perDim(p.name, 1, 0)
			if err != nil {
				return layout.Layout{}, err
			}
			if call.values[i] = (Tuple{dim.Of(1), lengths[0]}); p.name == "padding" {
				call.values[i] = Tuple{dim.Of(0), lengths[0]}
			}
		}
		image := &kernel{Call: &call}
		pooled, err := pool(image)
		if err != nil {
			return layout.Layout{}, err
		}
		for _, hidden := range image.hidden {
			hidden.Operand = k.X
			k.hidden = append(k.hidden, hidden)
		}
		k.notes = append(k.notes, image.notes...)
		return pooled.Select(height, dim.Of(0)), nil
	}
}

// torchMaxPool1D has a row-major kernel of its own, which the CPU takes when no gradient is needed.
func torchMaxPool1D(k *kernel) (layout.Layout, error) {
	pooled, err := asImage(torchPool)(k)
	if err != nil || k.X.Device != "" || k.X.RequiresGrad() && !k.NoGrad {
		return pooled, err
	}
	k.hidden = nil
	k.packed(k.input(), ContiguousFormat)
	if k.X.Rank() == 3 && !pooled.Contiguous(k.Env) {
		k.note(otherDevice, "this is the CPU without autograd; on a GPU, or if the input requires grad, the channels stay innermost")
	}
	return k.rowMajorLike(k.input().with(pooled)), nil
}
