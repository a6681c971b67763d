package access

import (
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// Kernel is the arithmetic that takes an element's row-major index to its distance from the tensor's first element,
// which is where a kernel's pointer points.
type Kernel struct {
	Count          dim.Dim
	Sizes, Strides []dim.Dim // of the joined dims, outermost first
	InBytes        bool      // the strides are in bytes, because one is no whole number of elements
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
		loops.Axes = joined(l.Axes)
	}
	var whole bool
	if k.Strides, whole = loops.Strides(); !whole {
		k.Strides, k.InBytes = loops.ByteStrides(), true
	}
	k.Sizes = loops.Shape()
	used := namesOf(slices.Concat(k.Sizes, k.Strides))
	k.Parameters = slices.DeleteFunc(slices.Clone(env.Names()), func(name string) bool { return !slices.Contains(used, name) })
	if len(k.Parameters) == 0 {
		if err := checkExtent(loops); err != nil {
			return nil, err
		}
	}
	if len(k.Parameters) > 0 || k.overflows32() {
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

// overflows32 reports whether the count, or any partial sum of the terms, can leave an int32.
func (k *Kernel) overflows32() bool {
	var ahead, behind int64
	for i := range k.Sizes {
		reach := Loop{k.Sizes[i].Number(), k.Strides[i].Number()}.reach()
		ahead, behind = ahead+max(reach, 0), behind+max(-reach, 0)
	}
	return max(k.Count.Number(), ahead, behind) > math.MaxInt32
}
