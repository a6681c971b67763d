package indexmap

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/indexmap/radix"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

const (
	// budget bounds the work on one question, counted in numbers put through a map.
	budget      = 1 << 25
	composeCost = 32
)

// Solver answers questions about where elements go, within a budget.
type Solver struct {
	Env   *dim.Env
	spent int
}

func (s *Solver) exhausted() bool { return s.spent > budget || s.Env.Err() != nil }

// piecewise is maps that cover different numbers. Only as_strided can reach a number that none covers.
type piecewise []radix.Map

func (l piecewise) interleaved() bool {
	return slices.ContainsFunc(l, func(p radix.Map) bool { return p.Interleaved })
}

// composition is an index map: functions that a number goes through from the last to the first. Neighbours are
// composed wherever algebra can, so nearly every composition is one map however many copies it stands for.
type composition []piecewise

// then puts a function in front of a composition, whose array it may reuse.
func (s *Solver) then(t composition, next piecewise) composition {
	for i := range next {
		next[i] = next[i].Merged(s.Env)
	}
	for len(t) > 0 {
		composed, ok := s.composePieces(t[len(t)-1], next)
		if !ok {
			break
		}
		t, next = t[:len(t)-1], composed
	}
	return append(t, next)
}

func (s *Solver) composePieces(outer, inner piecewise) (piecewise, bool) {
	composed := make(piecewise, len(inner))
	for i := range inner {
		found := false
		for j := 0; j < len(outer) && !found && !s.exhausted(); j++ {
			s.spent += composeCost
			composed[i], found = radix.Compose(s.Env, outer[j], inner[i])
		}
		if !found {
			return nil, false
		}
	}
	return composed, true
}

// single returns the composition's one map, if algebra has brought it down to that.
func (t composition) single() (radix.Map, bool) {
	if len(t) != 1 || len(t[0]) != 1 {
		return radix.Map{}, false
	}
	return t[0][0], true
}

// unit is what is followed: elements, or single bytes where a view takes elements apart.
type unit bool

const (
	byElement unit = false
	byByte    unit = true
)

// unitOf returns the largest unit that serves all the paths.
func unitOf(paths ...Path) unit {
	return unit(slices.ContainsFunc(paths, func(p Path) bool { return p.SplitsElements }))
}

// of returns a layout with a position for each thing that is followed.
func (u unit) of(l layout.Layout) layout.Layout {
	if u == byByte {
		return withBytes(l)
	}
	return l
}

// follows reports whether the elements of a path can be followed in this unit.
func (u unit) follows(p Path) bool {
	return !p.Overwritten() && (u == byElement || len(p.casts()) == 0)
}

// storageMap maps the addresses in the result's storage to those in the base's, and on through the given maps.
func (s *Solver) storageMap(p Path, u unit, beyond ...piecewise) composition {
	var t composition
	for _, last := range beyond {
		t = s.then(t, last)
	}
	for _, i := range p.Copies {
		if step := &p.Graph.Steps[i]; step.Effect == ops.Copy {
			from, to := s.mapsOfCopy(step.Moves, u)
			t = s.then(s.then(t, from), to)
		}
	}
	return t
}

// mapsOfCopy numbers the elements of a copy through all its moves, and returns the maps from these numbers to the
// source's addresses and from the result's addresses to these numbers.
func (s *Solver) mapsOfCopy(moves []ops.Move, u unit) (from, to piecewise) {
	var moved dim.Dim
	for _, move := range moves {
		if move.To.Empty(s.Env) {
			continue
		}
		read, written := radix.Of(s.Env, u.of(move.From)), radix.Of(s.Env, u.of(move.To))
		read.Start, written.Start = moved, moved
		from, to = append(from, read), append(to, written.Inverse(s.Env))
		moved = moved.Add(u.of(move.From).Count())
	}
	return from, to
}

// follow maps the row-major positions of a path's result, which must not be empty, as storageMap does its addresses.
func (s *Solver) follow(p Path, u unit, beyond ...piecewise) composition {
	return s.then(s.storageMap(p, u, beyond...), piecewise{radix.Of(s.Env, u.of(p.Result().Placed()))})
}

// addressesOf maps the row-major positions of a path's result to its base's addresses.
func (s *Solver) addressesOf(p Path, u unit) composition {
	if p.addresses[u] == nil {
		p.addresses[u] = s.follow(p, u)
	}
	return p.addresses[u]
}

// positionsIn returns the map from a tensor's addresses to its row-major positions.
func (s *Solver) positionsIn(t *ops.Tensor, u unit) piecewise {
	if t.Empty(s.Env) {
		return piecewise{}
	}
	return piecewise{radix.Of(s.Env, u.of(t.Placed())).Inverse(s.Env)}
}

// withBytes gives a layout one more dim, which runs through the bytes of an element.
func withBytes(l layout.Layout) layout.Layout { return l.Insert(l.Rank(), l.ItemSize(), dim.Of(1)) }
