package indexmap

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/indexmap/radix"
)

// Sameness is the answer to whether two results of one shape hold the same elements in the same places.
type Sameness struct {
	Same dim.Truth
	// At is a row-major position at which they differ, if Located is set, and First says that no earlier one does.
	At             dim.Dim
	Located, First bool
}

// SameElements compares two paths whose results have as many elements, taking their bases for one tensor.
func (s *Solver) SameElements(a, b Path) Sameness {
	values := SameValues(a, b)
	if a.Result().Empty(s.Env) {
		return Sameness{Same: dim.TruthOf(values != dim.No)}
	}
	places := s.samePlaces(a, b)
	switch {
	case s.Env.Err() != nil:
		return Sameness{Same: dim.Either}
	case places.Same == dim.Yes || values == dim.No && places.Same != dim.No:
		return Sameness{Same: values}
	}
	return places
}

// SameValues compares what two paths do to the value of each element.
func SameValues(a, b Path) dim.Truth {
	inA, inB := a.casts(), b.casts()
	sameEnd := a.Result().DType == b.Result().DType
	if a.Start().DType == b.Start().DType {
		if !sameEnd || slices.EqualFunc(inA, inB, func(x, y Conversion) bool { return x.From == y.From && x.To == y.To }) {
			return dim.TruthOf(sameEnd)
		}
		return dim.Either
	}
	// The inputs' dtypes differ, as the frameworks' defaults do, so only what is done to them can be compared.
	kept := func(p Path, done []Conversion) bool { return len(done) == 0 && p.Result().DType == p.Start().DType }
	once := func(p Path, done []Conversion) bool {
		return kept(p, done) || len(done) == 1 && done[0].From == p.Start().DType && done[0].To == p.Result().DType
	}
	if kept(a, inA) && kept(b, inB) || sameEnd && once(a, inA) && once(b, inB) {
		return dim.Yes
	}
	return dim.Either
}

func (s *Solver) samePlaces(a, b Path) Sameness {
	u := unitOf(a, b)
	sizesAgree := a.Start().DType.Size() == b.Start().DType.Size() && a.Result().DType.Size() == b.Result().DType.Size()
	if !u.follows(a) || !u.follows(b) || u == byByte && !sizesAgree {
		return Sameness{Same: dim.Either}
	}
	inA, inB := s.comparableMaps(a, b, u)
	if !a.ReadsStorage() && !b.ReadsStorage() && s.equalMaps(inA, inB) {
		return Sameness{Same: dim.Yes}
	}
	verdict := s.sameMaps(inA, inB, u.of(a.Result().Placed()).Count())
	if u == byByte {
		verdict.At = verdict.At.FloorDiv(a.Result().ItemSize())
	}
	return verdict
}

// comparableMaps maps both results to numbers that are equal where they stand for one element of the bases.
// Those are row-major positions, unless a base's dims may overlap, so that one element has several: then its addresses.
func (s *Solver) comparableMaps(a, b Path, u unit) (inA, inB composition) {
	x, y := u.of(a.Start().Placed()), u.of(b.Start().Placed())
	if x.SameStrides(s.Env, y) && s.Env.Eq(x.Offset, y.Offset) {
		return s.addressesOf(a, u), s.addressesOf(b, u)
	}
	positionsA, positionsB := s.positionsIn(a.Start(), u), s.positionsIn(b.Start(), u)
	overlapA, overlapB := positionsA.interleaved() || radix.Stretched(s.Env, x), positionsB.interleaved() || radix.Stretched(s.Env, y)
	switch {
	case !overlapA && !overlapB || a.ReadsStorage() || b.ReadsStorage() || !s.Env.Eq(x.Count(), y.Count()):
		return s.follow(a, u, positionsA), s.follow(b, u, positionsB)
	case overlapA:
		return s.addressesOf(a, u), s.follow(b, u, piecewise{radix.Of(s.Env, x)}, positionsB)
	}
	return s.follow(a, u, piecewise{radix.Of(s.Env, y)}, positionsA), s.addressesOf(b, u)
}

func (s *Solver) sameMaps(a, b composition, count dim.Dim) Sameness {
	x, singleA := a.single()
	y, singleB := b.single()
	if singleA && singleB {
		at, differ := s.firstDifference(x, y)
		return Sameness{Same: dim.TruthOf(!differ), At: at, Located: differ, First: true}
	}
	inA, numericA := a.numeric()
	inB, numericB := b.numeric()
	if !count.IsNumber() || !numericA || !numericB {
		return Sameness{Same: dim.Either}
	}
	return s.enumerateDifference(inA, inB, count.Number())
}

// firstDifference finds where two merged maps of the same positions part. Up to the first digit in which they
// differ they agree; there, either the first step differs, or the shorter digit ends while the other goes on.
func (s *Solver) firstDifference(a, b radix.Map) (position dim.Dim, differ bool) {
	if !s.Env.Eq(a.Offset, b.Offset) {
		return dim.Of(0), true
	}
	for i, j := len(a.Digits)-1, len(b.Digits)-1; i >= 0 && j >= 0; i, j = i-1, j-1 {
		switch x, y := a.Digits[i], b.Digits[j]; {
		case !s.Env.Eq(x.Stride, y.Stride):
			return x.Place, true
		case s.Env.Eq(x.Size, y.Size):
		case s.Env.Less(x.Size, y.Size):
			return x.Size.Mul(x.Place), true
		default:
			return y.Size.Mul(y.Place), true
		}
	}
	return dim.Of(0), false
}

func (s *Solver) equalMaps(a, b composition) bool {
	return slices.EqualFunc(a, b, func(x, y piecewise) bool {
		return slices.EqualFunc(x, y, func(p, q radix.Map) bool { return p.Equal(s.Env, q) })
	})
}
