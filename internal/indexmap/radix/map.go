// Package radix is the algebra of mixed-radix maps between integers, of which a strided layout is one.
package radix

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// Digit is one factor of a map: it counts from 0 to Size-1, and each count adds Place to the number that goes in
// and Stride to the number that comes out.
type Digit struct{ Size, Place, Stride dim.Dim }

// Map is a mixed-radix map between integers: Start + Σ count × Place goes to Offset + Σ count × Stride.
// Its digits are above size 1 and their places are positive and falling. A layout is one, from row-major positions
// to addresses, and so is a layout's inverse.
type Map struct {
	Start, Offset dim.Dim
	Digits        []Digit
	Interleaved   bool // some place is within the reach of the smaller ones, so reading the digits takes a search
}

// Reach is how far the last of so many steps is from the first.
func Reach(size, step dim.Dim) dim.Dim { return size.Sub(dim.Of(1)).Mul(step) }

// Of returns the map from a layout's row-major positions to its addresses. The layout must not be empty.
func Of(env *dim.Env, l layout.Layout) Map {
	m, place := Map{Offset: l.Offset, Digits: make([]Digit, 0, l.Rank())}, dim.Of(1)
	for _, a := range slices.Backward(l.Axes) {
		if !env.IsOne(a.Size) {
			m.Digits = append(m.Digits, Digit{a.Size, place, a.Stride})
			place = place.Mul(a.Size)
		}
	}
	slices.Reverse(m.Digits)
	return m
}

// Inverse returns the map from m's outputs back to its inputs. Where several inputs share an output, it gives one.
func (m Map) Inverse(env *dim.Env) Map {
	back := Map{Start: m.Offset, Offset: m.Start, Digits: make([]Digit, 0, len(m.Digits))}
	for _, d := range m.Digits {
		if env.IsZero(d.Stride) {
			continue
		}
		turned := Digit{d.Size, d.Stride, d.Place}
		if env.IsNegative(d.Stride) {
			back.Start, back.Offset = back.Start.Add(Reach(d.Size, d.Stride)), back.Offset.Add(Reach(d.Size, d.Place))
			turned = Digit{d.Size, d.Stride.Neg(), d.Place.Neg()}
		}
		at := len(back.Digits)
		for at > 0 && env.Less(back.Digits[at-1].Place, turned.Place) {
			at--
		}
		back.Digits = slices.Insert(back.Digits, at, turned)
	}
	inside := dim.Of(0)
	for _, d := range slices.Backward(back.Digits) {
		back.Interleaved = back.Interleaved || env.LessEq(d.Place, inside)
		inside = inside.Add(Reach(d.Size, d.Place))
	}
	return back
}

// RowMajor returns the layout whose addresses are the row-major positions in a shape.
func RowMajor(env *dim.Env, shape []dim.Dim) layout.Layout {
	return layout.PackedRowMajor(env, shape, layout.Uint8)
}

// Stretched reports whether a layout has a dim along which it repeats its elements with stride 0.
func Stretched(env *dim.Env, l layout.Layout) bool {
	return slices.ContainsFunc(l.Axes, func(a layout.Axis) bool { return env.IsZero(a.Stride) && !env.IsOne(a.Size) })
}
