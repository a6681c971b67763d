package access

import (
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/knapsack"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// Kernel is the arithmetic that takes an element's row-major index to its distance from the tensor's first element,
// which is where a kernel's pointer points.
type Kernel struct {
	Count          dim.Dim
	Sizes, Strides []dim.Dim // of the merged dims, outermost first
	InBytes        bool      // the strides are in bytes, because one is not a whole number of elements
	Parameters     []string  // the named sizes in Count, Sizes and Strides
	Assumes        []string  // what must hold of them, besides being above 1
	IndexBits      int       // 32, or 64 where that would overflow or named sizes might
	Misread        *Misread  // nil if the tensor is contiguous
}

// KernelFor returns the index arithmetic for a tensor. With named sizes it is that of the env's case.
func KernelFor(env *dim.Env, t *ops.Tensor) (*Kernel, error) {
	l := simplified(env, t.Placed())
	k := &Kernel{Count: env.Simplify(l.Count()), IndexBits: 32, Assumes: env.Assumes()}
	loops := layout.Layout{DType: l.DType}
	if !l.Empty(env) {
		loops.Axes = merged(l.Axes)
	}
	unit, whole := l.DType.Size(), false
	if k.Strides, whole = loops.Strides(); !whole {
		k.Strides, k.InBytes, unit = loops.ByteStrides(), true, 1
	}
	k.Sizes = loops.Shape()
	used := namesIn(loops)
	k.Parameters = slices.DeleteFunc(slices.Clone(env.Names()), func(name string) bool { return !slices.Contains(used, name) })
	if len(k.Parameters) == 0 {
		if err := checkExtent(loops); err != nil {
			return nil, err
		}
	}
	if len(k.Parameters) > 0 || overflows32(loops, unit) {
		k.IndexBits = 64
	}
	k.Misread = misread(env, l, t.Storage.Bytes)
	return k, env.Err()
}

func simplified(env *dim.Env, l layout.Layout) layout.Layout {
	for d, a := range l.Axes {
		l = l.WithAxis(d, env.Simplify(a.Size), env.Simplify(a.Stride))
	}
	return l
}

// overflows32 reports whether the count, or the distance to any element in units of so many bytes, can leave an int32.
func overflows32(loops layout.Layout, unit int64) bool {
	first, end := loops.Extent(nil)
	return max(loops.Count().Number(), -first.Number()/unit, (end.Number()-loops.DType.Size())/unit) > math.MaxInt32
}

// Misread is what goes wrong in a kernel that assumes its input is contiguous.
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
		if !env.IsOne(a.Size) && !env.Eq(a.Stride, m.Reads) {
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
		right, exact := p.correctlyRead()
		m.Wrong, m.Exact = p.Count()-right, exact
	}
	return m
}

// mostTries bounds the search for elements that are read correctly. A tensor of half as many elements cannot need more.
const mostTries = 1 << 24

// correctlyRead counts the elements that are where a contiguous tensor has them; if it is not exact, it is an upper bound.
// They are the indices at which the loops' drifts from contiguous strides add up to 0.
func (p Pattern) correctlyRead() (count int64, exact bool) {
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
		return p.Count() / longest, false // along a dim that drifts, at most one element is read correctly
	}
	return count, true
}
