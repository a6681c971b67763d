package radix

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
)

// Part is a factor of an inner map, with what one count of it adds to each digit of an outer map.
type Part struct {
	Digit
	Steps []dim.Dim
}

// Align cuts inner's digits so that counting through them never carries from one of outer's digits into the next,
// and returns outer's digits at inner's offset. The cuts are guesses; the check at the end is what makes it sound.
func Align(env *dim.Env, outer, inner Map) (first []dim.Dim, parts []Part, ok bool) {
	if first, ok = outer.read(env, inner.Offset.Sub(outer.Start)); !ok {
		return nil, nil, false
	}
	low, high := slices.Clone(first), slices.Clone(first)
	for _, whole := range inner.Digits {
		for _, d := range outer.cut(env, whole) {
			steps, ok := outer.read(env, layout.Abs(env, d.Stride))
			if !ok {
				return nil, nil, false
			}
			for k := range steps {
				if env.IsNegative(d.Stride) {
					steps[k] = steps[k].Neg()
					low[k] = low[k].Add(Reach(d.Size, steps[k]))
				} else {
					high[k] = high[k].Add(Reach(d.Size, steps[k]))
				}
			}
			parts = append(parts, Part{d, steps})
		}
	}
	for k, d := range outer.Digits {
		if env.IsNegative(low[k]) || !env.Less(high[k], d.Size) {
			return nil, nil, false
		}
	}
	return first, parts, true
}

// read writes a value in the map's digits, none of them negative.
func (m Map) read(env *dim.Env, value dim.Dim) ([]dim.Dim, bool) {
	counts := make([]dim.Dim, len(m.Digits))
	for k, d := range m.Digits {
		counts[k], value = Divide(env, value, d.Place)
		if env.IsNegative(counts[k]) {
			return nil, false
		}
	}
	return counts, env.IsZero(value)
}

// Divide is division with a remainder, by a positive divisor. With names, the remainder may be left too large.
func Divide(env *dim.Env, value, divisor dim.Dim) (quotient, remainder dim.Dim) {
	quotient = env.Multiples(value, divisor)
	remainder = value.Sub(quotient.Mul(divisor))
	switch {
	case env.IsNegative(remainder):
		return quotient.Sub(dim.Of(1)), remainder.Add(divisor)
	case env.Eq(remainder, divisor):
		return quotient.Add(dim.Of(1)), dim.Of(0)
	}
	return quotient, remainder
}

// cut splits a digit of an inner map wherever it runs evenly across one of m's places, outermost part first.
func (m Map) cut(env *dim.Env, d Digit) []Digit {
	var parts []Digit
	for _, boundary := range slices.Backward(m.Digits) {
		step := layout.Abs(env, d.Stride)
		if env.IsZero(step) || env.LessEq(boundary.Place, step) || env.LessEq(step.Mul(d.Size), boundary.Place) {
			continue
		}
		inside, rest := Divide(env, boundary.Place, step)
		if !env.IsZero(rest) {
			continue
		}
		if outside, rest := Divide(env, d.Size, inside); env.IsZero(rest) {
			parts = append(parts, Digit{inside, d.Place, d.Stride})
			d = Digit{outside, d.Place.Mul(inside), d.Stride.Mul(inside)}
		}
	}
	parts = append(parts, d)
	slices.Reverse(parts)
	return parts
}

// Compose returns the one map that does inner and then outer, if it finds that there is one.
func Compose(env *dim.Env, outer, inner Map) (Map, bool) {
	if outer.Interleaved {
		return Map{}, false
	}
	first, parts, ok := Align(env, outer, inner)
	if !ok {
		return Map{}, false
	}
	both := Map{Start: inner.Start, Offset: outer.Offset.Add(outer.distance(first)), Interleaved: inner.Interleaved}
	for _, part := range parts {
		both.Digits = append(both.Digits, Digit{part.Size, part.Place, outer.distance(part.Steps)})
	}
	return both.Merged(env), true
}

// distance returns what these counts of the digits add to the output.
func (m Map) distance(counts []dim.Dim) (sum dim.Dim) {
	for k, d := range m.Digits {
		sum = sum.Add(counts[k].Mul(d.Stride))
	}
	return sum
}

// Merged joins neighbouring digits that count as one. Two maps of the same positions are equal exactly if their
// Merged forms are.
func (m Map) Merged(env *dim.Env) Map {
	digits := make([]Digit, 0, len(m.Digits))
	for _, d := range m.Digits {
		last := len(digits) - 1
		if last >= 0 && env.Eq(digits[last].Place, d.Place.Mul(d.Size)) && env.Eq(digits[last].Stride, d.Stride.Mul(d.Size)) {
			digits[last] = Digit{digits[last].Size.Mul(d.Size), d.Place, d.Stride}
		} else {
			digits = append(digits, d)
		}
	}
	m.Digits = digits
	return m
}

// Equal reports whether two maps have the same digits.
func (m Map) Equal(env *dim.Env, other Map) bool {
	same := func(a, b Digit) bool {
		return env.Eq(a.Size, b.Size) && env.Eq(a.Place, b.Place) && env.Eq(a.Stride, b.Stride)
	}
	return env.Eq(m.Start, other.Start) && env.Eq(m.Offset, other.Offset) && slices.EqualFunc(m.Digits, other.Digits, same)
}

// AsLayout returns a map of row-major positions as a layout of bytes, with a dim for each digit.
func (m Map) AsLayout() layout.Layout {
	axes := each.Map(m.Digits, func(d Digit) layout.Axis { return layout.Axis{Size: d.Size, Stride: d.Stride} })
	return layout.Layout{Axes: axes, Offset: m.Offset, DType: layout.Uint8}
}
