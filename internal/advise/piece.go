package advise

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// digit is one factor of a piece: it counts from 0 to size-1, and each count adds place to the number that goes in
// and stride to the number that comes out.
type digit struct{ size, place, stride dim.Dim }

// piece is a mixed-radix map between integers: start + Σ count × place goes to offset + Σ count × stride.
// Its digits are above size 1 and their places are positive and falling. A layout is one, from row-major positions
// to addresses, and so is a layout's inverse.
type piece struct {
	start, offset dim.Dim
	digits        []digit
	tangled       bool // some place is within the reach of the smaller ones, so reading the digits takes a search
}

func isOne(env *dim.Env, d dim.Dim) bool      { return env.Eq(d, dim.Of(1)) }
func isZero(env *dim.Env, d dim.Dim) bool     { return env.Eq(d, dim.Of(0)) }
func isNegative(env *dim.Env, d dim.Dim) bool { return env.Less(d, dim.Of(0)) }

// reach is how far the last of so many steps is from the first.
func reach(size, step dim.Dim) dim.Dim { return size.Sub(dim.Of(1)).Mul(step) }

// walk returns the map from a layout's row-major positions to its addresses. The layout must not be empty.
func walk(env *dim.Env, l layout.Layout) piece {
	p, place := piece{offset: l.Offset, digits: make([]digit, 0, l.Rank())}, dim.Of(1)
	for _, a := range slices.Backward(l.Axes) {
		if !isOne(env, a.Size) {
			p.digits = append(p.digits, digit{a.Size, place, a.Stride})
			place = place.Mul(a.Size)
		}
	}
	slices.Reverse(p.digits)
	return p
}

// inverse returns the map from p's outputs back to its inputs. Where several inputs share an output, it gives one.
func (p piece) inverse(env *dim.Env) piece {
	back := piece{start: p.offset, offset: p.start, digits: make([]digit, 0, len(p.digits))}
	for _, d := range p.digits {
		if isZero(env, d.stride) {
			continue
		}
		turned := digit{d.size, d.stride, d.place}
		if isNegative(env, d.stride) {
			back.start, back.offset = back.start.Add(reach(d.size, d.stride)), back.offset.Add(reach(d.size, d.place))
			turned = digit{d.size, d.stride.Neg(), d.place.Neg()}
		}
		at := len(back.digits)
		for at > 0 && env.Less(back.digits[at-1].place, turned.place) {
			at--
		}
		back.digits = slices.Insert(back.digits, at, turned)
	}
	inside := dim.Of(0)
	for _, d := range slices.Backward(back.digits) {
		back.tangled = back.tangled || env.LessEq(d.place, inside)
		inside = inside.Add(reach(d.size, d.place))
	}
	return back
}

// rowMajor returns the layout whose addresses are the row-major positions in a shape.
func rowMajor(env *dim.Env, shape []dim.Dim) layout.Layout {
	return layout.PackedRowMajor(env, shape, layout.Uint8)
}

// stretched reports whether a layout has a dim along which it repeats its elements with stride 0.
func stretched(env *dim.Env, l layout.Layout) bool {
	return slices.ContainsFunc(l.Axes, func(a layout.Axis) bool { return isZero(env, a.Stride) && !isOne(env, a.Size) })
}

// withBytes gives a layout one more dim, which runs through the bytes of an element.
func withBytes(l layout.Layout) layout.Layout { return l.Insert(l.Rank(), l.ItemSize(), dim.Of(1)) }

func isNumber(d dim.Dim) bool {
	_, known := d.Int()
	return known
}
