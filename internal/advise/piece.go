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

// withBytes gives a layout one more dim, which runs through the bytes of an element.
func withBytes(l layout.Layout) layout.Layout { return l.Insert(l.Rank(), l.ItemSize(), dim.Of(1)) }

// number returns the value of a size that is known to have no names in it.
func number(d dim.Dim) int64 {
	n, _ := d.Int()
	return n
}

func isNumber(d dim.Dim) bool {
	_, known := d.Int()
	return known
}

// concrete reports whether the piece has no names in it.
func (p piece) concrete() bool {
	named := func(d digit) bool { return !isNumber(d.size) || !isNumber(d.place) || !isNumber(d.stride) }
	return isNumber(p.start) && isNumber(p.offset) && !slices.ContainsFunc(p.digits, named)
}

// at maps one number through a concrete piece, and reports whether the piece covers it.
func (p *piece) at(in int64) (out int64, covered bool) {
	in, out = in-number(p.start), number(p.offset)
	if p.tangled {
		const mostTries = 1 << 16
		tries := mostTries
		found, covered := readTangled(p.digits, in, &tries)
		return out + found, covered
	}
	if in < 0 {
		return 0, false
	}
	for i := range p.digits {
		d := &p.digits[i]
		count := in / number(d.place)
		if count >= number(d.size) {
			return 0, false
		}
		in, out = in-count*number(d.place), out+count*number(d.stride)
	}
	return out, in == 0
}

// readTangled reads a number as tangled digits, with the lowest counts in the outer ones. It gives up after so many tries.
func readTangled(digits []digit, in int64, tries *int) (out int64, found bool) {
	if len(digits) == 0 || in < 0 {
		return 0, in == 0
	}
	var inside int64
	for _, d := range digits[1:] {
		inside += number(reach(d.size, d.place))
	}
	size, place := number(digits[0].size), number(digits[0].place)
	for count := max(0, (in-inside+place-1)/place); count < size && count <= in/place && *tries > 0; count++ {
		*tries--
		if out, found := readTangled(digits[1:], in-count*place, tries); found {
			return out + count*number(digits[0].stride), true
		}
	}
	return 0, false
}

// cost is about what one call of at takes, in the unit of the budget.
func (p *piece) cost() int {
	if p.tangled {
		return 4 * len(p.digits) * len(p.digits)
	}
	return 1
}
