package indexmap

import (
	"slices"

	"github.com/tlayout/tlayout/internal/indexmap/radix"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// StorageOrder returns the order in which to store the base's dims so that walking the result's memory walks the
// base's. Dims that the result does not run along go outermost.
func (s *Solver) StorageOrder(p Path) (layout.Order, bool) {
	input, result := p.Start(), p.Result().Placed()
	t := s.storageMap(p, byElement, s.positionsIn(input, byElement))
	positions, known := s.then(t, piecewise{radix.Of(s.Env, result.Permute(result.StrideOrder(s.Env)))}).single()
	if !known {
		return nil, false
	}
	var dims []int
	for d, a := range input.Axes {
		if !s.Env.IsOne(a.Size) {
			dims = append(dims, d)
		}
	}
	_, parts, ok := radix.Align(s.Env, radix.Of(s.Env, radix.RowMajor(s.Env, input.Shape())), positions)
	var order layout.Order
	for _, p := range parts {
		for k, step := range p.Steps {
			if !s.Env.IsZero(step) && !slices.Contains(order, dims[k]) {
				order = append(order, dims[k])
			}
		}
	}
	idle := slices.DeleteFunc(layout.RowMajor(input.Rank()), func(d int) bool { return slices.Contains(order, d) })
	return append(idle, order...), ok
}

// ElementsIn maps the row-major positions of a path's result to the addresses that its elements would have if the base
// had another layout. It reports false unless that is one map.
func (s *Solver) ElementsIn(p Path, base layout.Layout) (radix.Map, bool) {
	return s.follow(p, byElement, piecewise{radix.Of(s.Env, base)}, s.positionsIn(p.Start(), byElement)).single()
}

// Interleaved reports whether a tensor's dims interleave in memory, so that it takes a search to turn an address into
// an index.
func (s *Solver) Interleaved(t *ops.Tensor) bool { return s.positionsIn(t, byElement).interleaved() }
