package advise

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// part is a factor of an inner piece, with what one count of it adds to each digit of an outer piece.
type part struct {
	digit
	steps []dim.Dim
}

// align cuts inner's digits so that counting through them never carries from one of outer's digits into the next,
// and returns outer's digits at inner's offset. The cuts are guesses; the check at the end is what makes it sound.
func align(env *dim.Env, outer, inner piece) (first []dim.Dim, parts []part, ok bool) {
	if first, ok = outer.read(env, inner.offset.Sub(outer.start)); !ok {
		return nil, nil, false
	}
	low, high := slices.Clone(first), slices.Clone(first)
	for _, whole := range inner.digits {
		for _, d := range outer.cut(env, whole) {
			steps, ok := outer.read(env, layout.Abs(env, d.stride))
			if !ok {
				return nil, nil, false
			}
			for k := range steps {
				if isNegative(env, d.stride) {
					steps[k] = steps[k].Neg()
					low[k] = low[k].Add(reach(d.size, steps[k]))
				} else {
					high[k] = high[k].Add(reach(d.size, steps[k]))
				}
			}
			parts = append(parts, part{d, steps})
		}
	}
	for k, d := range outer.digits {
		if isNegative(env, low[k]) || !env.Less(high[k], d.size) {
			return nil, nil, false
		}
	}
	return first, parts, true
}

// read writes a value in the piece's digits, none of them negative.
func (p piece) read(env *dim.Env, value dim.Dim) ([]dim.Dim, bool) {
	counts := make([]dim.Dim, len(p.digits))
	for k, d := range p.digits {
		counts[k], value = divide(env, value, d.place)
		if isNegative(env, counts[k]) {
			return nil, false
		}
	}
	return counts, isZero(env, value)
}

// divide is division with a remainder, by a positive divisor. With names, the remainder may be left too large.
func divide(env *dim.Env, value, divisor dim.Dim) (quotient, remainder dim.Dim) {
	quotient = env.Multiples(value, divisor)
	remainder = value.Sub(quotient.Mul(divisor))
	switch {
	case isNegative(env, remainder):
		return quotient.Sub(dim.Of(1)), remainder.Add(divisor)
	case env.Eq(remainder, divisor):
		return quotient.Add(dim.Of(1)), dim.Of(0)
	}
	return quotient, remainder
}

// cut splits a digit of an inner piece wherever it runs evenly across one of p's places, outermost part first.
func (p piece) cut(env *dim.Env, d digit) []digit {
	var parts []digit
	for _, boundary := range slices.Backward(p.digits) {
		step := layout.Abs(env, d.stride)
		if isZero(env, step) || env.LessEq(boundary.place, step) || env.LessEq(step.Mul(d.size), boundary.place) {
			continue
		}
		inside, rest := divide(env, boundary.place, step)
		if !isZero(env, rest) {
			continue
		}
		if outside, rest := divide(env, d.size, inside); isZero(env, rest) {
			parts = append(parts, digit{inside, d.place, d.stride})
			d = digit{outside, d.place.Mul(inside), d.stride.Mul(inside)}
		}
	}
	parts = append(parts, d)
	slices.Reverse(parts)
	return parts
}

// compose returns the one piece that does inner and then outer, if it finds that there is one.
func compose(env *dim.Env, outer, inner piece) (piece, bool) {
	if outer.tangled {
		return piece{}, false
	}
	first, parts, ok := align(env, outer, inner)
	if !ok {
		return piece{}, false
	}
	both := piece{start: inner.start, offset: outer.offset.Add(outer.distance(first)), tangled: inner.tangled}
	for _, part := range parts {
		both.digits = append(both.digits, digit{part.size, part.place, outer.distance(part.steps)})
	}
	return both.merged(env), true
}

// distance returns what these counts of the digits add to the output.
func (p piece) distance(counts []dim.Dim) (sum dim.Dim) {
	for k, d := range p.digits {
		sum = sum.Add(counts[k].Mul(d.stride))
	}
	return sum
}

// merged joins neighbouring digits that count as one. Two maps of the same positions are equal exactly if their
// merged forms are.
func (p piece) merged(env *dim.Env) piece {
	digits := make([]digit, 0, len(p.digits))
	for _, d := range p.digits {
		last := len(digits) - 1
		if last >= 0 && env.Eq(digits[last].place, d.place.Mul(d.size)) && env.Eq(digits[last].stride, d.stride.Mul(d.size)) {
			digits[last] = digit{digits[last].size.Mul(d.size), d.place, d.stride}
		} else {
			digits = append(digits, d)
		}
	}
	p.digits = digits
	return p
}

func (p piece) equal(env *dim.Env, other piece) bool {
	same := func(a, b digit) bool {
		return env.Eq(a.size, b.size) && env.Eq(a.place, b.place) && env.Eq(a.stride, b.stride)
	}
	return env.Eq(p.start, other.start) && env.Eq(p.offset, other.offset) && slices.EqualFunc(p.digits, other.digits, same)
}

// asLayout returns a map of row-major positions as a layout of bytes, with a dim for each digit.
func (p piece) asLayout() layout.Layout {
	l := layout.Layout{Offset: p.offset, DType: layout.Uint8}
	for _, d := range p.digits {
		l.Axes = append(l.Axes, layout.Axis{Size: d.size, Stride: d.stride})
	}
	return l
}
