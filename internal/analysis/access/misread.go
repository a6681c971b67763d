package access

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/knapsack"
	"github.com/tlayout/tlayout/internal/layout"
)

// Misread is what becomes of a kernel that takes element i of a tensor to be i elements after its first.
type Misread struct {
	// Wrong counts the elements read from another address than their own. It is 0 if that depends on named sizes.
	Wrong int64
	Exact bool // or else Wrong is a lower bound

	FirstIndex []int   // of the first such element
	Reads      dim.Dim // the byte at which the kernel looks for it, counted from the tensor's first element
	Needs      dim.Dim // the byte at which it is

	RunsPast bool
	Overrun  dim.Dim // the bytes that it reads beyond the storage's end
}

// misread returns nil if such a kernel is right.
func misread(env *dim.Env, l layout.Layout, storageBytes dim.Dim) *Misread {
	if l.Contiguous(env) {
		return nil
	}
	m := &Misread{FirstIndex: make([]int, l.Rank()), Reads: l.ItemSize()}
	for d, a := range slices.Backward(l.Axes) {
		if !env.Eq(a.Size, dim.Of(1)) && !env.Eq(a.Stride, m.Reads) {
			m.FirstIndex[d], m.Needs = 1, a.Stride
			break
		}
		m.Reads = env.Simplify(m.Reads.Mul(a.Size))
	}
	if end := l.Offset.Add(l.Bytes()); env.Less(storageBytes, end) {
		m.RunsPast, m.Overrun = true, env.Simplify(end.Sub(storageBytes))
	}
	l.Offset = dim.Of(0)
	if p, err := PatternOf(l); err == nil {
		right, exact := p.inPlace()
		m.Wrong, m.Exact = p.Count()-right, exact
	}
	return m
}

// mostTries bounds the search for elements that are in place. A tensor of half as many elements cannot need more.
const mostTries = 1 << 24

// inPlace counts the elements that are where a contiguous tensor has them; if it is not exact, it is an upper bound.
// They are the indices at which the loops' drifts from contiguous strides add up to 0.
func (p Pattern) inPlace() (count int64, exact bool) {
	var drifts []knapsack.Term
	alike, longest := int64(1), int64(1)
	for k, loop := range p.Loops {
		if drift := loop.Stride - p.from(k+1).Count()*p.Item; drift == 0 {
			alike *= loop.Size
		} else {
			drifts, longest = append(drifts, knapsack.Term{Size: loop.Size, Step: drift}), max(longest, loop.Size)
		}
	}
	tries := mostTries
	knapsack.New(drifts).Solve(0, &tries, func(int64) bool {
		count += alike
		return true
	})
	if tries < 0 {
		return p.Count() / longest, false // along a dim that drifts, at most one element is in place
	}
	return count, true
}
