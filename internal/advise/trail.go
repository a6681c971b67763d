package advise

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

const (
	// budget bounds the work on one question, counted in numbers put through a piece.
	budget      = 1 << 25
	composeCost = 32
)

// solver answers questions about where elements go, within a budget.
type solver struct {
	env   *dim.Env
	spent int
}

func (s *solver) exhausted() bool { return s.spent > budget || s.env.Err() != nil }

// layer is pieces that cover different numbers. Only as_strided can reach a number that none covers.
type layer []piece

func (l layer) tangled() bool { return slices.ContainsFunc(l, func(p piece) bool { return p.tangled }) }

// trail is an index map: layers that a number goes through from the last to the first. Neighbours are composed
// wherever algebra can, so nearly every trail is one piece however many copies it stands for.
type trail []layer

// then puts a layer in front of a trail, whose array it may reuse.
func (s *solver) then(t trail, next layer) trail {
	for i := range next {
		next[i] = next[i].merged(s.env)
	}
	for len(t) > 0 {
		composed, ok := s.composeLayers(t[len(t)-1], next)
		if !ok {
			break
		}
		t, next = t[:len(t)-1], composed
	}
	return append(t, next)
}

func (s *solver) composeLayers(outer, inner layer) (layer, bool) {
	composed := make(layer, len(inner))
	for i := range inner {
		found := false
		for j := 0; j < len(outer) && !found && !s.exhausted(); j++ {
			s.spent += composeCost
			composed[i], found = compose(s.env, outer[j], inner[i])
		}
		if !found {
			return nil, false
		}
	}
	return composed, true
}

// single returns the trail's one piece, if algebra has brought it down to that.
func (t trail) single() (piece, bool) {
	if len(t) != 1 || len(t[0]) != 1 {
		return piece{}, false
	}
	return t[0][0], true
}

// grain is what a trail follows: elements, or single bytes where a view takes elements apart.
type grain bool

const (
	byElement grain = false
	byByte    grain = true
)

// grainOf returns the coarsest grain that serves all the lineages.
func grainOf(lineages ...lineage) grain {
	return grain(slices.ContainsFunc(lineages, func(l lineage) bool { return l.splitsElements }))
}

// of returns a layout with a position for each thing that is followed.
func (g grain) of(l layout.Layout) layout.Layout {
	if g == byByte {
		return withBytes(l)
	}
	return l
}

// follows reports whether the elements of a lineage can be followed in this grain.
func (g grain) follows(l lineage) bool {
	return !l.overwritten() && (g == byElement || len(l.retypings()) == 0)
}

// storageTrail maps the addresses in the result's storage to those in the base's, and on through the given layers.
func (s *solver) storageTrail(l lineage, g grain, beyond ...layer) trail {
	var t trail
	for _, last := range beyond {
		t = s.then(t, last)
	}
	for _, i := range l.copies {
		if step := l.step(i); step.Effect == ops.Copy {
			from, to := s.layersOf(step.Moves, g)
			t = s.then(s.then(t, from), to)
		}
	}
	return t
}

// layersOf numbers the elements of a copy through all its moves, and returns the maps from these numbers to the
// source's addresses and from the result's addresses to these numbers.
func (s *solver) layersOf(moves []ops.Move, g grain) (from, to layer) {
	var moved dim.Dim
	for _, move := range moves {
		if move.To.Empty(s.env) {
			continue
		}
		read, written := walk(s.env, g.of(move.From)), walk(s.env, g.of(move.To))
		read.start, written.start = moved, moved
		from, to = append(from, read), append(to, written.inverse(s.env))
		moved = moved.Add(g.of(move.From).Count())
	}
	return from, to
}

// follow maps the row-major positions of a lineage's result, which must not be empty, as storageTrail does its addresses.
func (s *solver) follow(l lineage, g grain, beyond ...layer) trail {
	return s.then(s.storageTrail(l, g, beyond...), layer{walk(s.env, g.of(l.result().Placed()))})
}

// addressesOf maps the row-major positions of a lineage's result to its base's addresses.
func (s *solver) addressesOf(l lineage, g grain) trail {
	if l.addresses[g] == nil {
		l.addresses[g] = s.follow(l, g)
	}
	return l.addresses[g]
}

// positionsIn returns the layer from a tensor's addresses to its row-major positions.
func (s *solver) positionsIn(t *ops.Tensor, g grain) layer {
	if t.Empty(s.env) {
		return layer{}
	}
	return layer{walk(s.env, g.of(t.Placed())).inverse(s.env)}
}
