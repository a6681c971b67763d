package advise

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// sameness is the answer to whether two results of one shape hold the same elements in the same places.
type sameness struct {
	same dim.Truth
	// at is a row-major position at which they differ, if located is set, and first says that no earlier one does.
	at             dim.Dim
	located, first bool
}

func truth(holds bool) dim.Truth {
	if holds {
		return dim.Yes
	}
	return dim.No
}

// sameElements compares two lineages whose results have as many elements, taking their bases for one tensor.
// If the bases are stored differently, an element is known by its row-major position in its base.
func (s *solver) sameElements(a, b lineage) sameness {
	values := sameValues(a, b)
	if a.result().Empty(s.env) {
		return sameness{same: truth(values != dim.No)}
	}
	places := s.samePlaces(a, b)
	switch {
	case s.env.Err() != nil:
		return sameness{same: dim.Either}
	case places.same == dim.Yes || values == dim.No && places.same != dim.No:
		return sameness{same: values}
	}
	return places
}

// sameValues compares what two lineages do to the value of each element.
func sameValues(a, b lineage) dim.Truth {
	retyping := func(l lineage) []conversion {
		return slices.DeleteFunc(l.conversions(), func(c conversion) bool { return c.from == c.to })
	}
	inA, inB := retyping(a), retyping(b)
	sameEnd := a.result().DType == b.result().DType
	if a.start().DType == b.start().DType {
		if !sameEnd || slices.EqualFunc(inA, inB, func(x, y conversion) bool { return x.from == y.from && x.to == y.to }) {
			return truth(sameEnd)
		}
		return dim.Either
	}
	// The inputs' dtypes differ, as the frameworks' defaults do, so only what is done to them can be compared.
	kept := func(l lineage, done []conversion) bool { return len(done) == 0 && l.result().DType == l.start().DType }
	once := func(l lineage, done []conversion) bool {
		return kept(l, done) || len(done) == 1 && done[0].from == l.start().DType && done[0].to == l.result().DType
	}
	if kept(a, inA) && kept(b, inB) || sameEnd && once(a, inA) && once(b, inB) {
		return dim.Yes
	}
	return dim.Either
}

func (s *solver) samePlaces(a, b lineage) sameness {
	g := grain(a.splitsElements() || b.splitsElements())
	sizesAgree := a.start().DType.Size() == b.start().DType.Size() && a.result().DType.Size() == b.result().DType.Size()
	if !g.follows(a) || !g.follows(b) || g == byByte && !sizesAgree {
		return sameness{same: dim.Either}
	}
	var inA, inB trail
	if x, y := g.of(a.start().Placed()), g.of(b.start().Placed()); s.sameStrides(x, y) && s.env.Eq(x.Offset, y.Offset) {
		inA, inB = s.addressesOf(a, g), s.addressesOf(b, g)
	} else {
		inA, inB = s.follow(a, g, s.positionsIn(a.start(), g)), s.follow(b, g, s.positionsIn(b.start(), g))
	}
	if !a.readsStorage() && !b.readsStorage() && s.equalTrails(inA, inB) {
		return sameness{same: dim.Yes}
	}
	verdict := s.sameTrails(inA, inB, g.of(a.result().Placed()).Count())
	if g == byByte {
		verdict.at = verdict.at.FloorDiv(a.result().ItemSize())
	}
	return verdict
}

// sameStrides reports whether two layouts have one shape and step alike along every dim above size 1.
func (s *solver) sameStrides(a, b layout.Layout) bool {
	alike := func(x, y layout.Axis) bool {
		return dim.Identical(x.Stride, y.Stride) || isOne(s.env, x.Size) || s.env.Eq(x.Stride, y.Stride)
	}
	return a.HasShape(s.env, b.Shape()) && (slices.EqualFunc(a.Axes, b.Axes, alike) || a.Empty(s.env))
}

func (s *solver) sameTrails(a, b trail, count dim.Dim) sameness {
	x, singleA := a.single()
	y, singleB := b.single()
	if singleA && singleB {
		at, differ := s.firstDifference(x, y)
		return sameness{same: truth(!differ), at: at, located: differ, first: true}
	}
	if !isNumber(count) || !a.concrete() || !b.concrete() {
		return sameness{same: dim.Either}
	}
	return s.enumerateDifference(a, b, number(count))
}

// firstDifference finds where two merged maps of the same positions part. Up to the first digit in which they
// differ they agree; there, either the first step differs, or the shorter digit ends while the other goes on.
func (s *solver) firstDifference(a, b piece) (position dim.Dim, differ bool) {
	if !s.env.Eq(a.offset, b.offset) {
		return dim.Of(0), true
	}
	for i, j := len(a.digits)-1, len(b.digits)-1; i >= 0 && j >= 0; i, j = i-1, j-1 {
		switch x, y := a.digits[i], b.digits[j]; {
		case !s.env.Eq(x.stride, y.stride):
			return x.place, true
		case s.env.Eq(x.size, y.size):
		case s.env.Less(x.size, y.size):
			return x.size.Mul(x.place), true
		default:
			return y.size.Mul(y.place), true
		}
	}
	return dim.Of(0), false
}

func (s *solver) equalTrails(a, b trail) bool {
	return slices.EqualFunc(a, b, func(x, y layer) bool {
		return slices.EqualFunc(x, y, func(p, q piece) bool { return p.equal(s.env, q) })
	})
}

func (s *solver) enumerateDifference(a, b trail, count int64) sameness {
	unsure := false
	differAt := func(position int64) bool {
		x, inA := s.at(a, position)
		y, inB := s.at(b, position)
		unsure = unsure || !inA && !inB // as_strided has left the input on both sides
		return x != y || inA != inB
	}
	// Past the limit, the search goes on only to move a difference that a probe has found to the front.
	end, verdict := count, sameness{same: dim.Yes}
	if !s.canEnumerate(count, a, b) {
		end, verdict = 0, sameness{same: dim.Either}
		for _, position := range probes(count) {
			if differAt(position) {
				end, verdict = min(position+1, mostEnumerated), sameness{same: dim.No, at: dim.Of(position), located: true}
				break
			}
		}
		unsure = false
	}
	for position := int64(0); position < end; position++ {
		if differAt(position) {
			return sameness{same: dim.No, at: dim.Of(position), located: true, first: !unsure}
		}
		if s.exhausted() {
			unsure = true
			break
		}
	}
	if unsure && verdict.same == dim.Yes {
		return sameness{same: dim.Either}
	}
	return verdict
}
