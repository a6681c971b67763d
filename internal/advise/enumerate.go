package advise

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/knapsack"
)

const (
	// mostEnumerated is the most elements that are visited one by one where algebra does not decide.
	mostEnumerated = 1 << 20
	// mostTries bounds the search for the digits of one number in a tangled piece.
	mostTries = 1 << 16
)

// numericPiece is a piece without names, through which single numbers can be put.
type numericPiece struct {
	start, offset int64
	digits        []knapsack.Term    // a step is a place, and a weight a stride
	tangle        *knapsack.Equation // nil unless the piece is tangled
}

// numeric reports false if the piece has names in it.
func (p piece) numeric() (numericPiece, bool) {
	n := numericPiece{start: p.start.Number(), offset: p.offset.Number(), digits: make([]knapsack.Term, len(p.digits))}
	for i, d := range p.digits {
		if !isNumber(d.size) || !isNumber(d.place) || !isNumber(d.stride) {
			return numericPiece{}, false
		}
		n.digits[i] = knapsack.Term{Size: d.size.Number(), Step: d.place.Number(), Weight: d.stride.Number()}
	}
	if p.tangled {
		n.tangle = knapsack.New(n.digits)
	}
	return n, isNumber(p.start) && isNumber(p.offset)
}

// at maps one number through a piece. It reports false unless it finds that the piece covers the number.
func (p piece) at(in int64) (int64, bool) {
	n, ok := p.numeric()
	if !ok {
		return 0, false
	}
	out, covered := new(solver).through(&n, in)
	return out, covered == dim.Yes
}

// through maps one number through a piece. Whether that covers the number is Either if the search gave up.
func (s *solver) through(p *numericPiece, in int64) (out int64, covered dim.Truth) {
	in, out = in-p.start, p.offset
	if p.tangle != nil {
		covered = dim.No
		tries := mostTries
		p.tangle.Solve(in, &tries, func(weight int64) bool {
			out, covered = out+weight, dim.Yes
			return false
		})
		if s.spent += mostTries - tries; tries < 0 {
			return 0, dim.Either
		}
		return out, covered
	}
	s.spent++
	for _, d := range p.digits {
		count := in / d.Step
		if in < 0 || count >= d.Size {
			return 0, dim.No
		}
		in, out = in-count*d.Step, out+count*d.Weight
	}
	return out, dim.TruthOf(in == 0)
}

// numericTrail is a trail without names.
type numericTrail [][]numericPiece

// numeric reports false if the trail has names in it.
func (t trail) numeric() (numericTrail, bool) {
	layers := make(numericTrail, len(t))
	for i := range t {
		for _, p := range t[i] {
			n, ok := p.numeric()
			if !ok {
				return nil, false
			}
			layers[i] = append(layers[i], n)
		}
	}
	return layers, true
}

// at maps one number through a trail, and says whether every layer covers it.
func (s *solver) at(t numericTrail, in int64) (int64, dim.Truth) {
	for _, pieces := range slices.Backward(t) {
		out, covered := int64(0), dim.No
		for j := 0; j < len(pieces) && covered == dim.No; j++ {
			out, covered = s.through(&pieces[j], in)
		}
		if covered != dim.Yes {
			return 0, covered
		}
		in = out
	}
	return in, dim.Yes
}

// canEnumerate reports whether so many positions can be put through the trails within the limit and the budget.
func (s *solver) canEnumerate(count int64, trails ...numericTrail) bool {
	var each int64
	for _, pieces := range slices.Concat(trails...) {
		each += int64(len(pieces))
	}
	return count <= mostEnumerated && int64(s.spent)+count*each <= budget
}

// probes returns a few positions below count that are spread over all of it, the same on every run.
func probes(count int64) []int64 {
	const several, golden = 256, 0x9E3779B97F4A7C15
	positions := []int64{count - 1}
	for i := range uint64(min(several, count)) {
		positions = append(positions, int64(i), int64((i*golden>>1)%uint64(count)))
	}
	return positions
}

// enumerateView reads the only strides that a view could have off the first element's neighbours, and tests them.
// One element out of place settles it at any size, so a few are tried before all.
func (s *solver) enumerateView(t trail, shape []dim.Dim) (piece, dim.Truth) {
	count, counted := dim.Product(shape).Int()
	addresses, ok := t.numeric()
	if !counted || !ok {
		return piece{}, dim.Either
	}
	first, covered := s.at(addresses, 0)
	if covered != dim.Yes {
		return piece{}, dim.Either
	}
	view := walk(s.env, rowMajor(s.env, shape))
	view.offset = dim.Of(first)
	for i, d := range view.digits {
		next, covered := s.at(addresses, d.place.Number())
		if covered != dim.Yes {
			return piece{}, dim.Either
		}
		view.digits[i].stride = dim.Of(next - first)
	}
	strided, _ := view.numeric()
	fits := func(position int64) dim.Truth {
		want, _ := new(solver).through(&strided, position)
		if address, covered := s.at(addresses, position); covered == dim.Yes && !s.exhausted() {
			return dim.TruthOf(address == want)
		}
		return dim.Either
	}
	for _, position := range probes(count) {
		if verdict := fits(position); verdict != dim.Yes {
			return piece{}, verdict
		}
	}
	if !s.canEnumerate(count, addresses) {
		return piece{}, dim.Either
	}
	for position := range count {
		if verdict := fits(position); verdict != dim.Yes {
			return piece{}, verdict
		}
	}
	return view.merged(s.env), dim.Yes
}

// enumerateDifference looks for the first of so many positions that two trails take to different numbers.
func (s *solver) enumerateDifference(a, b numericTrail, count int64) sameness {
	end, verdict := count, sameness{same: dim.Yes}
	if !s.canEnumerate(count, a, b) {
		positions := probes(count)
		found := slices.IndexFunc(positions, func(position int64) bool { return s.sameAt(a, b, position) == dim.No })
		if found < 0 {
			return sameness{same: dim.Either}
		}
		// The search goes on only to move this difference to the front.
		end, verdict = min(positions[found]+1, mostEnumerated), sameness{same: dim.No, at: dim.Of(positions[found]), located: true}
	}
	sure, position := true, int64(0)
	for ; position < end && !s.exhausted(); position++ {
		switch s.sameAt(a, b, position) {
		case dim.No:
			return sameness{same: dim.No, at: dim.Of(position), located: true, first: sure}
		case dim.Either:
			sure = false
		}
	}
	if verdict.same == dim.Yes && (!sure || position < end) {
		return sameness{same: dim.Either}
	}
	return verdict
}

// sameAt is Either where a search gave up, or where as_strided has left the input on both sides.
func (s *solver) sameAt(a, b numericTrail, position int64) dim.Truth {
	x, inA := s.at(a, position)
	y, inB := s.at(b, position)
	if inA == dim.Either || inB == dim.Either || inA == dim.No && inB == dim.No {
		return dim.Either
	}
	return dim.TruthOf(inA == inB && x == y)
}
