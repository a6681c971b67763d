package advise

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// tryRestoring stores the input in the order in which the result reads it.
func (s *search) tryRestoring() {
	l := s.original
	if !l.fromInput() || l.splitsElements || l.readsStorage() || l.result().Empty(s.env) || l.root().Empty(s.env) {
		return
	}
	order, found := s.nestingFor(l)
	if overlap, _ := l.root().Overlap(s.env); !found || overlap != nil {
		return
	}
	input := layout.Packed(s.env, l.root().Shape(), l.root().DType, order)
	if s.sameStrides(input, l.root().Layout) {
		return
	}
	action := describeOrder(s.env, input, order, l.root().Framework)
	stages, _ := s.without(s.plainCopies(), true)
	if s.try(candidate{approach: restoring, input: input, stages: stages, action: action}) && isZero(s.env, s.found[len(s.found)-1].BytesCopied) {
		return
	}
	addresses := layer{walk(s.env, input)}
	if elements, known := s.follow(l, byElement, addresses, s.positionsIn(l.root(), byElement)).single(); known {
		if stages, ok := goalOf(l, input, elements).stages(false); ok {
			s.try(candidate{approach: restoring, input: input, stages: stages, action: action})
		}
	}
}

// nestingFor returns the order in which to store the input's dims so that walking the result's memory walks the
// input's. Dims that the result does not run along go outermost.
func (s *solver) nestingFor(l lineage) (layout.Order, bool) {
	input, result := l.start(), l.result().Placed()
	t := s.storageTrail(l, byElement, s.positionsIn(input, byElement))
	positions, known := s.then(t, layer{walk(s.env, result.Permute(result.StrideOrder(s.env)))}).single()
	if !known {
		return nil, false
	}
	var dims []int
	for d, a := range input.Axes {
		if !isOne(s.env, a.Size) {
			dims = append(dims, d)
		}
	}
	_, parts, ok := align(s.env, walk(s.env, rowMajor(s.env, input.Shape())), positions)
	var order layout.Order
	for _, p := range parts {
		for k, step := range p.steps {
			if !isZero(s.env, step) && !slices.Contains(order, dims[k]) {
				order = append(order, dims[k])
			}
		}
	}
	idle := slices.DeleteFunc(layout.RowMajor(input.Rank()), func(d int) bool { return slices.Contains(order, d) })
	return append(idle, order...), ok
}

func describeOrder(env *dim.Env, l layout.Layout, order layout.Order, framework ops.Framework) string {
	switch {
	case l.Contiguous(env):
		return "store the input contiguously"
	case l.Rank() == 2:
		return "store the input by columns"
	case framework == ops.Torch && l.ChannelsLast(env):
		return "store the input channels-last"
	case l.FContiguous(env):
		return "store the input in Fortran order"
	}
	dims := make([]string, len(order))
	for i, d := range order {
		dims[i] = strconv.Itoa(d)
	}
	return "store the input with its dims nested in the order " + strings.Join(dims, ", ")
}
