package ops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// CheckOverlap applies PyTorch's checks on a write, which catch only the overlaps that are cheap to detect. A source may be nil.
func (c *Call) CheckOverlap(target *Tensor, sources ...*Tensor) error {
	if target.Empty(c.Env) {
		return nil
	}
	for d, a := range target.Axes {
		if c.Env.IsZero(a.Stride) && !c.Env.IsOne(a.Size) {
			return Reject(SelfOverlap, "dim %d has stride 0, so its %v elements share one address and cannot each be written; clone it first",
				d, a.Size)
		}
	}
	if slices.ContainsFunc(sources, func(from *Tensor) bool { return c.partlyOverlap(target, from) }) {
		return Reject(SelfOverlap, "the write would overwrite values that have not been read yet; clone the tensor that is read first")
	}
	return nil
}

// partlyOverlap reports whether two dense tensors share some bytes without being the same view.
func (c *Call) partlyOverlap(a, b *Tensor) bool {
	if b == nil || a.Storage != b.Storage || b.Empty(c.Env) || !a.Dense(c.Env) || !b.Dense(c.Env) {
		return false
	}
	firstA, endA := a.Placed().Extent(c.Env)
	firstB, endB := b.Placed().Extent(c.Env)
	if c.Env.Eq(firstA, firstB) && c.Env.Eq(endA, endB) {
		return !slices.EqualFunc(a.ByteStrides(), b.ByteStrides(), c.Env.Eq)
	}
	return c.Env.Less(firstA, endB) && c.Env.Less(firstB, endA)
}

// Resized gives a PyTorch tensor a packed layout at the offset that it has. If that does not fit in its storage, the
// result is in a larger one, to which all of the old one is copied.
func (c *Call) Resized(t *Tensor, to layout.Layout) (Result, error) {
	to.Offset = t.Offset
	resized, have, need := t.WithLayout(to), t.Storage.Bytes, t.Offset.Add(to.Bytes())
	if t.Borrowed != nil {
		have = t.Borrowed.Bytes
	}
	if to.Empty(c.Env) || c.Env.LessEq(need, have) {
		return Result{Tensor: resized, Effect: View}, nil
	}
	if t.Borrowed != nil {
		return Result{}, Reject(OutOfRange, "the tensor needs %v bytes, but its storage of %v bytes belongs to another object and cannot be resized", need, have)
	}
	resized.Storage = &Storage{ID: Unnumbered, Bytes: need, Pinned: t.Storage.Pinned}
	result := Result{Tensor: resized, Effect: Compute}
	if c.Env.Less(dim.Of(0), have) {
		result.Hidden = []HiddenCopy{{t, have, Because(AskedToCopy, "the storage is too small for the new shape, so it moves to a larger one")}}
	}
	return result, nil
}
