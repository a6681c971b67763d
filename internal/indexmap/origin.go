package indexmap

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/indexmap/radix"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// Origin says which element of which input step stands at an index of a step, perhaps converted to another dtype.
// If the input's elements overlap, it names one of those at that address. It takes no longer on a larger tensor.
//
// It reports false for computed values, for bytes that are no whole element of an input, in a storage
// that was written in place, for an index out of range, and with named sizes.
func Origin(g *graph.Graph, step int, index []int64) (input int, inputIndex []int64, ok bool) {
	t := g.Steps[step].Tensor
	if g.Named != nil || len(index) != t.Rank() {
		return 0, nil, false
	}
	address := t.Placed().Offset.Number()
	for d, a := range t.Axes {
		if index[d] < 0 || index[d] >= a.Size.Number() {
			return 0, nil, false
		}
		address += index[d] * a.Stride.Number()
	}
	held := bytesAt(t.Storage, address, t.DType)
	for i := step; i >= 0; i-- {
		switch s := &g.Steps[i]; {
		case s.Tensor.Storage != held.storage:
		case s.InPlace:
			return 0, nil, false
		case s.Effect == ops.Input:
			position, whole := held.elementOf(s.Tensor.Placed())
			if !whole {
				return 0, nil, false
			}
			return i, s.Tensor.IndexAt(position), true
		case s.Effect == ops.Copy || s.Effect == ops.Compute:
			if held, ok = held.before(s.Moves); !ok {
				return 0, nil, false
			}
		}
	}
	return 0, nil, false
}

// heldBytes is where the bytes of one element are. A copy under another dtype may have brought them together.
type heldBytes struct {
	storage   *ops.Storage
	addresses []int64
}

func bytesAt(storage *ops.Storage, address int64, dtype layout.DType) heldBytes {
	held := heldBytes{storage, make([]int64, dtype.Size())}
	for i := range held.addresses {
		held.addresses[i] = address + int64(i)
	}
	return held
}

// elementOf returns the row-major position of the element of l that the bytes make up.
func (h heldBytes) elementOf(l layout.Layout) (position int64, whole bool) {
	if l.Empty(nil) || !slices.Equal(h.addresses, bytesAt(nil, h.addresses[0], l.DType).addresses) {
		return 0, false
	}
	return apply(radix.Of(nil, l).Inverse(nil), h.addresses[0])
}

// before returns where the bytes were before a copy.
func (h heldBytes) before(moves []ops.Move) (heldBytes, bool) {
	earlier, found := heldBytes{addresses: make([]int64, len(h.addresses))}, make([]bool, len(h.addresses))
	for _, move := range moves {
		if move.To.Empty(nil) {
			continue
		}
		if position, whole := h.elementOf(move.To); whole {
			address, covered := apply(radix.Of(nil, move.From), position)
			return bytesAt(move.Source.Storage, address, move.From.DType), covered
		}
		if move.From.DType != move.To.DType || earlier.storage != nil && earlier.storage != move.Source.Storage {
			continue
		}
		to, from := radix.Of(nil, withBytes(move.To)).Inverse(nil), radix.Of(nil, withBytes(move.From))
		for i, address := range h.addresses {
			if position, covered := apply(to, address); covered {
				earlier.storage = move.Source.Storage
				earlier.addresses[i], found[i] = apply(from, position)
			}
		}
	}
	return earlier, !slices.Contains(found, false)
}

// IndexOf returns an index at which a layout without names has an address, if it finds one.
func IndexOf(l layout.Layout, address int64) ([]int64, bool) {
	position, found := apply(radix.Of(nil, l).Inverse(nil), address)
	if !found {
		return nil, false
	}
	return l.IndexAt(position), true
}

// Source returns the index in the base of the element at a row-major position of the path's result. Whether there is
// such an element is Either if the search for it gives up.
func (p Path) Source(position int64) ([]int64, dim.Truth) {
	s, u := &Solver{Env: p.Graph.Env}, unitOf(p)
	inResult, inBase := int64(1), int64(1)
	if u == byByte {
		inResult, inBase = p.Result().DType.Size(), p.Start().DType.Size()
	}
	positions, numeric := s.follow(p, u, s.positionsIn(p.Start(), u)).numeric()
	if !numeric {
		return nil, dim.Either
	}
	source, found := s.at(positions, position*inResult)
	if found != dim.Yes {
		return nil, found
	}
	return p.Start().IndexAt(source / inBase), dim.Yes
}
