package indexmap

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/indexmap/radix"
	"github.com/tlayout/tlayout/internal/knapsack"
)

const (
	// maxEnumerated is the most elements that are visited one by one where algebra does not decide.
	maxEnumerated = 1 << 20
	// maxTries bounds the search for the digits of one number in an interleaved map.
	maxTries = 1 << 16
)

// numericMap is a map without names, through which single numbers can be put.
type numericMap struct {
	start, offset int64
	digits        []knapsack.Term    // a step is a place, and a weight a stride
	equation      *knapsack.Equation // nil unless the map is interleaved
}

// numericOf reports false if the map has names in it.
func numericOf(p radix.Map) (numericMap, bool) {
	n := numericMap{start: p.Start.Number(), offset: p.Offset.Number(), digits: make([]knapsack.Term, len(p.Digits))}
	for i, d := range p.Digits {
		if !d.Size.IsNumber() || !d.Place.IsNumber() || !d.Stride.IsNumber() {
			return numericMap{}, false
		}
		n.digits[i] = knapsack.Term{Size: d.Size.Number(), Step: d.Place.Number(), Weight: d.Stride.Number()}
	}
	if p.Interleaved {
		n.equation = knapsack.New(n.digits)
	}
	return n, p.Start.IsNumber() && p.Offset.IsNumber()
}

// apply maps one number. It reports false unless it finds that the map covers the number.
func apply(p radix.Map, in int64) (int64, bool) {
	n, ok := numericOf(p)
	if !ok {
		return 0, false
	}
	out, covered := new(Solver).through(&n, in)
	return out, covered == dim.Yes
}

// through maps one number. Whether the map covers the number is Either if the search gave up.
func (s *Solver) through(p *numericMap, in int64) (out int64, covered dim.Truth) {
	in, out = in-p.start, p.offset
	if p.equation != nil {
		covered = dim.No
		tries := maxTries
		p.equation.Solve(in, &tries, func(weight int64) bool {
			out, covered = out+weight, dim.Yes
			return false
		})
		if s.spent += maxTries - tries; tries < 0 {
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

// numericComposition is a composition without names.
type numericComposition [][]numericMap

// numeric reports false if the composition has names in it.
func (t composition) numeric() (numericComposition, bool) {
	parts := make(numericComposition, len(t))
	for i := range t {
		for _, p := range t[i] {
			n, ok := numericOf(p)
			if !ok {
				return nil, false
			}
			parts[i] = append(parts[i], n)
		}
	}
	return parts, true
}

// at maps one number through a composition, and says whether every part of it covers it.
func (s *Solver) at(t numericComposition, in int64) (int64, dim.Truth) {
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

// canEnumerate reports whether so many positions can be put through the compositions within the limit and the budget.
func (s *Solver) canEnumerate(count int64, trails ...numericComposition) bool {
	var each int64
	for _, pieces := range slices.Concat(trails...) {
		each += int64(len(pieces))
	}
	return count <= maxEnumerated && int64(s.spent)+count*each <= budget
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
func (s *Solver) enumerateView(t composition, shape []dim.Dim) (radix.Map, dim.Truth) {
	count, counted := dim.Product(shape).Int()
	addresses, ok := t.numeric()
	if !counted || !ok {
		return radix.Map{}, dim.Either
	}
	first, covered := s.at(addresses, 0)
	if covered != dim.Yes {
		return radix.Map{}, dim.Either
	}
	view := radix.Of(s.Env, radix.RowMajor(s.Env, shape))
	view.Offset = dim.Of(first)
	for i, d := range view.Digits {
		next, covered := s.at(addresses, d.Place.Number())
		if covered != dim.Yes {
			return radix.Map{}, dim.Either
		}
		view.Digits[i].Stride = dim.Of(next - first)
	}
	strided, _ := numericOf(view)
	fits := func(position int64) dim.Truth {
		want, _ := new(Solver).through(&strided, position)
		if address, covered := s.at(addresses, position); covered == dim.Yes && !s.exhausted() {
			return dim.TruthOf(address == want)
		}
		return dim.Either
	}
	for _, position := range probes(count) {
		if verdict := fits(position); verdict != dim.Yes {
			return radix.Map{}, verdict
		}
	}
	if !s.canEnumerate(count, addresses) {
		return radix.Map{}, dim.Either
	}
	for position := range count {
		if verdict := fits(position); verdict != dim.Yes {
			return radix.Map{}, verdict
		}
	}
	return view.Merged(s.Env), dim.Yes
}

// enumerateDifference looks for the first of so many positions that two compositions take to different numbers.
func (s *Solver) enumerateDifference(a, b numericComposition, count int64) Sameness {
	end, verdict := count, Sameness{Same: dim.Yes}
	if !s.canEnumerate(count, a, b) {
		positions := probes(count)
		found := slices.IndexFunc(positions, func(position int64) bool { return s.sameAt(a, b, position) == dim.No })
		if found < 0 {
			return Sameness{Same: dim.Either}
		}
		// The search goes on only to move this difference to the front.
		end, verdict = min(positions[found]+1, maxEnumerated), Sameness{Same: dim.No, At: dim.Of(positions[found]), Located: true}
	}
	sure, position := true, int64(0)
	for ; position < end && !s.exhausted(); position++ {
		switch s.sameAt(a, b, position) {
		case dim.No:
			return Sameness{Same: dim.No, At: dim.Of(position), Located: true, First: sure}
		case dim.Either:
			sure = false
		}
	}
	if verdict.Same == dim.Yes && (!sure || position < end) {
		return Sameness{Same: dim.Either}
	}
	return verdict
}

// sameAt is Either where a search gave up, or where as_strided has left the input on both sides.
func (s *Solver) sameAt(a, b numericComposition, position int64) dim.Truth {
	x, inA := s.at(a, position)
	y, inB := s.at(b, position)
	if inA == dim.Either || inB == dim.Either || inA == dim.No && inB == dim.No {
		return dim.Either
	}
	return dim.TruthOf(inA == inB && x == y)
}
