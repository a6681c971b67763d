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

// sameElements compares two lineages whose results have as many elements, taking their bases for one tensor.
func (s *solver) sameElements(a, b lineage) sameness {
	values := sameValues(a, b)
	if a.result().Empty(s.env) {
		return sameness{same: dim.TruthOf(values != dim.No)}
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
	inA, inB := a.retypings(), b.retypings()
	sameEnd := a.result().DType == b.result().DType
	if a.start().DType == b.start().DType {
		if !sameEnd || slices.EqualFunc(inA, inB, func(x, y conversion) bool { return x.from == y.from && x.to == y.to }) {
			return dim.TruthOf(sameEnd)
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
	g := grainOf(a, b)
	sizesAgree := a.start().DType.Size() == b.start().DType.Size() && a.result().DType.Size() == b.result().DType.Size()
	if !g.follows(a) || !g.follows(b) || g == byByte && !sizesAgree {
		return sameness{same: dim.Either}
	}
	inA, inB := s.comparableTrails(a, b, g)
	if !a.readsStorage() && !b.readsStorage() && s.equalTrails(inA, inB) {
		return sameness{same: dim.Yes}
	}
	verdict := s.sameTrails(inA, inB, g.of(a.result().Placed()).Count())
	if g == byByte {
		verdict.at = verdict.at.FloorDiv(a.result().ItemSize())
	}
	return verdict
}

// comparableTrails maps both results to numbers that are equal where they stand for one element of the bases.
// Those are row-major positions, unless a base's dims may overlap, so that one element has several: then its addresses.
func (s *solver) comparableTrails(a, b lineage, g grain) (inA, inB trail) {
	x, y := g.of(a.start().Placed()), g.of(b.start().Placed())
	if s.sameStrides(x, y) && s.env.Eq(x.Offset, y.Offset) {
		return s.addressesOf(a, g), s.addressesOf(b, g)
	}
	positionsA, positionsB := s.positionsIn(a.start(), g), s.positionsIn(b.start(), g)
	overlapA, overlapB := positionsA.tangled() || stretched(s.env, x), positionsB.tangled() || stretched(s.env, y)
	switch {
	case !overlapA && !overlapB || a.readsStorage() || b.readsStorage() || !s.env.Eq(x.Count(), y.Count()):
		return s.follow(a, g, positionsA), s.follow(b, g, positionsB)
	case overlapA:
		return s.addressesOf(a, g), s.follow(b, g, layer{walk(s.env, x)}, positionsB)
	}
	return s.follow(a, g, layer{walk(s.env, y)}, positionsA), s.addressesOf(b, g)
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
		return sameness{same: dim.TruthOf(!differ), at: at, located: differ, first: true}
	}
	inA, numericA := a.numeric()
	inB, numericB := b.numeric()
	if !isNumber(count) || !numericA || !numericB {
		return sameness{same: dim.Either}
	}
	return s.enumerateDifference(inA, inB, count.Number())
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
