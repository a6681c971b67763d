package advise

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// Obstacle says why no view of the input is the result, as a clause.
type Obstacle string

// NotStrided is the usual obstacle, and the only one that depends on how the input is stored.
const NotStrided Obstacle = "no view of this input has these elements"

const (
	converted    Obstacle = "a conversion takes a new storage"
	travelled    Obstacle = "another device takes a new storage"
	backwards    Obstacle = "a view would need a negative stride, and PyTorch has none"
	betweenItems Obstacle = "a view would need a stride or offset that is no whole number of elements"
)

// viewing is the answer to whether a lineage's result could be a strided view of its base.
type viewing struct {
	possible dim.Truth
	obstacle Obstacle
	// elements maps the result's row-major positions to the base's addresses, if known is set.
	elements piece
	known    bool
}

func (s *solver) viewOfBase(l lineage) viewing {
	g, result := grainOf(l), l.result()
	v := viewing{possible: dim.Either}
	switch {
	case l.overwritten():
		return v
	case result.Empty(s.env):
		v.possible, v.known = dim.Yes, true
	case g.follows(l):
		v = s.viewOfElements(l, g)
	}
	switch {
	case result.Device != l.start().Device:
		v.possible, v.obstacle = dim.No, travelled
	case len(l.retypings()) == 0:
	case result.DType != l.start().DType:
		v.possible, v.obstacle = dim.No, converted
	case v.possible == dim.Yes:
		v.possible = dim.Either // whether the way there and back keeps the values depends on them
	}
	if s.env.Err() != nil {
		return viewing{possible: dim.Either}
	}
	return v
}

// viewOfElements answers for where the elements are, whatever conversions do to them.
func (s *solver) viewOfElements(l lineage, g grain) viewing {
	result := l.result()
	t, shape := s.addressesOf(l, g), g.of(result.Placed()).Shape()
	whole, known := t.single()
	if !known {
		var strided dim.Truth
		switch whole, strided = s.enumerateView(t, shape); strided {
		case dim.No:
			return viewing{possible: dim.No, obstacle: NotStrided}
		case dim.Either:
			return viewing{possible: dim.Either}
		}
		l.addresses[g] = trail{{whole}} // so that no replay has to visit the elements again
	}
	v := viewing{possible: dim.No, obstacle: NotStrided, elements: whole, known: g == byElement}
	view, conflict := whole.asLayout().ViewTorch(s.env, shape)
	if conflict != nil {
		return v
	}
	view.DType = l.start().DType
	if g == byByte {
		item := view.Axes[result.Rank()]
		if !isOne(s.env, item.Size) && !isOne(s.env, item.Stride) {
			return v
		}
		view = view.Select(result.Rank(), dim.Of(0))
		view.DType = result.DType
	}
	view = withoutUnitDims(s.env, view)
	if g == byByte {
		v.elements, v.known = walk(s.env, view).merged(s.env), true
	}
	switch {
	case result.Framework == ops.NumPy:
	case slices.ContainsFunc(view.Axes, func(a layout.Axis) bool { return isNegative(s.env, a.Stride) }):
		v.obstacle = backwards
		return v
	case !aligned(view) && l.start().Framework == ops.Torch:
		v.obstacle = betweenItems
		return v
	case !aligned(view):
		return viewing{possible: dim.Either} // from_numpy takes any offset, but not any stride
	}
	v.possible, v.obstacle = dim.Yes, ""
	return v
}

func withoutUnitDims(env *dim.Env, l layout.Layout) layout.Layout {
	l.Axes = slices.DeleteFunc(slices.Clone(l.Axes), func(a layout.Axis) bool { return isOne(env, a.Size) })
	return l
}
