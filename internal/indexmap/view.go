package indexmap

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/indexmap/radix"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// Obstacle is why no view of a path's base is its result.
type Obstacle uint8

const (
	NoObstacle     Obstacle = iota
	NotStrided              // the usual one, and the only one that depends on how the base is stored
	Converted               // to another dtype
	OtherDevice             // than the base's
	NegativeStride          // which PyTorch does not have
	Unaligned               // a stride or the offset is no whole number of elements
)

// View is the answer to whether a path's result could be a strided view of its base.
type View struct {
	Possible dim.Truth
	Obstacle Obstacle
	// Elements maps the result's row-major positions to the base's addresses, if Known is set.
	Elements radix.Map
	Known    bool
}

// ViewOf decides whether a path's result could be a view of its base.
func (s *Solver) ViewOf(p Path) View {
	u, result := unitOf(p), p.Result()
	v := View{Possible: dim.Either}
	switch {
	case p.Overwritten():
		return v
	case result.Empty(s.Env):
		v.Possible, v.Known = dim.Yes, true
	case u.follows(p):
		v = s.viewOfElements(p, u)
	}
	switch {
	case result.Device != p.Start().Device:
		v.Possible, v.Obstacle = dim.No, OtherDevice
	case len(p.casts()) == 0:
	case result.DType != p.Start().DType:
		v.Possible, v.Obstacle = dim.No, Converted
	case v.Possible == dim.Yes:
		v.Possible = dim.Either // whether the way there and back keeps the values depends on them
	}
	if s.Env.Err() != nil {
		return View{Possible: dim.Either}
	}
	return v
}

// viewOfElements answers for where the elements are, whatever conversions do to them.
func (s *Solver) viewOfElements(p Path, u unit) View {
	result := p.Result()
	t, shape := s.addressesOf(p, u), u.of(result.Placed()).Shape()
	whole, known := t.single()
	if !known {
		var strided dim.Truth
		switch whole, strided = s.enumerateView(t, shape); strided {
		case dim.No:
			return View{Possible: dim.No, Obstacle: NotStrided}
		case dim.Either:
			return View{Possible: dim.Either}
		}
		p.addresses[u] = composition{{whole}} // so that no replay has to visit the elements again
	}
	v := View{Possible: dim.No, Obstacle: NotStrided, Elements: whole, Known: u == byElement}
	view, conflict := whole.AsLayout().ViewTorch(s.Env, shape)
	if conflict != nil {
		return v
	}
	view.DType = p.Start().DType
	if u == byByte {
		item := view.Axes[result.Rank()]
		if !s.Env.IsOne(item.Size) && !s.Env.IsOne(item.Stride) {
			return v
		}
		view = view.Select(result.Rank(), dim.Of(0))
		view.DType = result.DType
	}
	view = withoutUnitDims(s.Env, view)
	if u == byByte {
		v.Elements, v.Known = radix.Of(s.Env, view).Merged(s.Env), true
	}
	switch {
	case result.Framework == ops.NumPy:
	case slices.ContainsFunc(view.Axes, func(a layout.Axis) bool { return s.Env.IsNegative(a.Stride) }):
		v.Obstacle = NegativeStride
		return v
	case !view.WholeElements() && p.Start().Framework == ops.Torch:
		v.Obstacle = Unaligned
		return v
	case !view.WholeElements():
		return View{Possible: dim.Either} // from_numpy takes any offset, but not any stride
	}
	v.Possible, v.Obstacle = dim.Yes, NoObstacle
	return v
}

func withoutUnitDims(env *dim.Env, l layout.Layout) layout.Layout {
	l.Axes = slices.DeleteFunc(slices.Clone(l.Axes), func(a layout.Axis) bool { return env.IsOne(a.Size) })
	return l
}
