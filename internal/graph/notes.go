package graph

import (
	"math"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// ResultNotes lists what a user of the result should know about it.
func (g *Graph) ResultNotes() []*ops.Reason {
	final := g.Final()
	if final == nil {
		return nil
	}
	var notes []*ops.Reason
	for _, find := range [...]func(*dim.Env, *ops.Tensor) *ops.Reason{
		OverlapNote, readOnlyNote, pinnedStorageNote, wideOffsetNote, unitStrideNote, bothFormatsNote,
	} {
		if note := find(g.Env, final.Tensor); note != nil {
			notes = append(notes, note)
		}
	}
	return notes
}

// OverlapNote says along which dims elements overlap. It is nil if none do.
func OverlapNote(env *dim.Env, t *ops.Tensor) *ops.Reason {
	dims, _ := t.Overlap(env)
	if dims == nil {
		return nil
	}
	return ops.Because("overlap", "elements overlap along %s: writing to one element changes others too", diag.Numbered("dim", dims))
}

func readOnlyNote(_ *dim.Env, t *ops.Tensor) *ops.Reason {
	if !t.ReadOnly {
		return nil
	}
	return ops.Because("read-only", "the result is read-only: NumPy raises an error if you write to it")
}

func pinnedStorageNote(_ *dim.Env, t *ops.Tensor) *ops.Reason {
	const leastFactor, leastWaste = 4, 1 << 10
	used, usedKnown := t.Bytes().Int()
	held, heldKnown := t.Storage.Bytes.Int()
	if !usedKnown || !heldKnown || used > held/leastFactor || held-used < leastWaste {
		return nil
	}
	remedy := "clone"
	if t.Framework == ops.NumPy {
		remedy = "copy"
	}
	return ops.Because("keeps-storage", "this view of %s keeps a storage of %s alive; %s it so that the rest can be freed",
		diag.Bytes(used), diag.Bytes(held), remedy)
}

func wideOffsetNote(env *dim.Env, t *ops.Tensor) *ops.Reason {
	if _, known := t.Count().Int(); !known {
		return nil
	}
	first, end := t.Extent(env)
	smallest := first.FloorDiv(t.ItemSize()).Number()
	past := end.FloorDiv(t.ItemSize()).Number()
	if past-1 <= math.MaxInt32 {
		return nil
	}
	consequence := "a kernel needs 64-bit indices"
	if past-1-smallest <= math.MaxInt32 {
		consequence = "32-bit indices are enough only if they count from the tensor's data pointer"
	}
	return ops.Because("past-int32", "the largest offset, %d elements, does not fit in int32: %s", past-1, consequence)
}

func unitStrideNote(env *dim.Env, t *ops.Tensor) *ops.Reason {
	if !t.Contiguous(env) || t.Empty(env) {
		return nil
	}
	var odd []int
	usual := t.ItemSize()
	for d := t.Rank() - 1; d >= 0; d-- {
		if a := t.Axes[d]; dim.Identical(a.Size, dim.Of(1)) && !dim.Identical(a.Stride, usual) {
			odd = append([]int{d}, odd...)
		}
		usual = usual.Mul(t.Axes[d].Size)
	}
	if odd == nil {
		return nil
	}
	return ops.Because("unit-stride", "the result is contiguous despite the stride of %s: a dim of size 1 has only one index, "+
		"so its stride is never used", diag.Numbered("dim", odd))
}

func bothFormatsNote(env *dim.Env, t *ops.Tensor) *ops.Reason {
	if t.Framework != ops.Torch || !t.ChannelsLast(env) || !t.PackedIn(env, layout.RowMajor(t.Rank())) {
		return nil
	}
	return ops.Because("both-formats", "the result is both contiguous and channels_last: because of its dims of size 1, the two formats store the elements in the same order")
}
