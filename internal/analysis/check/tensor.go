package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
)

// state is the outcome of an assertion in one case of the sizes. A larger one is worse.
type state uint8

const (
	unreached state = iota
	holds
	undecided
	violated
)

func holdsIf(condition bool) state {
	if condition {
		return holds
	}
	return violated
}

func shapeOf(_ *dim.Env, _ Rule, t *ops.Tensor) []dim.Dim   { return t.Shape() }
func stridesOf(_ *dim.Env, _ Rule, t *ops.Tensor) []dim.Dim { return elementsOf(t, t.ByteStrides()...) }
func offsetOf(_ *dim.Env, _ Rule, t *ops.Tensor) []dim.Dim  { return elementsOf(t, t.Offset) }
func layoutOf(_ *dim.Env, _ Rule, t *ops.Tensor) []dim.Dim {
	return append(t.Shape(), elementsOf(t, t.ByteStrides()...)...)
}
func lastStrideOf(_ *dim.Env, _ Rule, t *ops.Tensor) []dim.Dim {
	return elementsOf(t, t.ByteStrides()[max(t.Rank()-1, 0):]...)
}
func countOf(_ *dim.Env, _ Rule, t *ops.Tensor) []dim.Dim { return []dim.Dim{t.Count()} }
func dtypeOf(_ *dim.Env, _ Rule, t *ops.Tensor) []dim.Dim { return []dim.Dim{dim.Of(int64(t.DType))} }

func channelsOf(env *dim.Env, r Rule, t *ops.Tensor) []dim.Dim {
	if t.Rank() != 4 && t.Rank() != 5 {
		return []dim.Dim{dim.Of(int64(t.Rank()))}
	}
	return layoutOf(env, r, t)
}

// elementsOf keeps the remainders too, because NumPy's strides need not be whole elements.
func elementsOf(t *ops.Tensor, bytes ...dim.Dim) (parts []dim.Dim) {
	for _, b := range bytes {
		parts = append(parts, b.FloorDiv(t.ItemSize()), b.Mod(t.ItemSize()))
	}
	return parts
}

func isContiguous(env *dim.Env, _ Rule, t *ops.Tensor) state   { return holdsIf(t.Contiguous(env)) }
func isFContiguous(env *dim.Env, _ Rule, t *ops.Tensor) state  { return holdsIf(t.FContiguous(env)) }
func isChannelsLast(env *dim.Env, _ Rule, t *ops.Tensor) state { return holdsIf(t.ChannelsLast(env)) }

func foundLayout(env *dim.Env, r Rule, t *ops.Tensor) string {
	return "shape " + foundShape(env, r, t) + " with strides " + foundStrides(env, r, t)
}

func foundChannels(env *dim.Env, r Rule, t *ops.Tensor) string {
	if t.Rank() != 4 && t.Rank() != 5 {
		return fmt.Sprintf("rank %d, not 4 or 5", t.Rank())
	}
	return foundLayout(env, r, t)
}

func hasShape(env *dim.Env, r Rule, t *ops.Tensor) state { return holdsIf(t.HasShape(env, r.sizes)) }

func foundShape(_ *dim.Env, _ Rule, t *ops.Tensor) string { return ops.Shape(t.Shape()).String() }

// isElements compares in bytes, because NumPy's strides need not be whole elements.
func isElements(env *dim.Env, t *ops.Tensor, bytes, elements dim.Dim) bool {
	wanted := elements.Scale(t.DType.Size())
	return wanted.Err() == nil && env.Eq(bytes, wanted)
}

func inElements(t *ops.Tensor, bytes dim.Dim) string {
	if elements, whole := t.InElements(bytes); whole {
		return elements.String()
	}
	return bytes.String() + " bytes"
}

func hasStrides(env *dim.Env, r Rule, t *ops.Tensor) state {
	return holdsIf(slices.EqualFunc(t.ByteStrides(), r.sizes, func(bytes, elements dim.Dim) bool { return isElements(env, t, bytes, elements) }))
}

func foundStrides(_ *dim.Env, _ Rule, t *ops.Tensor) string {
	if strides, whole := t.Strides(); whole {
		return ops.Shape(strides).String()
	}
	return ops.Shape(t.ByteStrides()).String() + " bytes"
}

func hasOffset(env *dim.Env, r Rule, t *ops.Tensor) state {
	return holdsIf(isElements(env, t, t.Offset, r.number))
}

func foundOffset(_ *dim.Env, _ Rule, t *ops.Tensor) string { return inElements(t, t.Offset) }

func hasDType(_ *dim.Env, r Rule, t *ops.Tensor) state {
	dtype, known := ops.ParseDType(t.Framework, r.dtype)
	if !known {
		dtype, _ = ops.ParseDType(t.Framework.Other(), r.dtype)
	}
	return holdsIf(t.DType == dtype)
}

func foundDType(_ *dim.Env, _ Rule, t *ops.Tensor) string { return t.DType.String() }

func hasLastStride(env *dim.Env, r Rule, t *ops.Tensor) state {
	return holdsIf(t.Rank() > 0 && isElements(env, t, t.Axes[t.Rank()-1].Stride, r.number))
}

func foundLastStride(_ *dim.Env, _ Rule, t *ops.Tensor) string {
	if t.Rank() == 0 {
		return "a tensor without dims"
	}
	return inElements(t, t.Axes[t.Rank()-1].Stride)
}

func isAligned(env *dim.Env, r Rule, t *ops.Tensor) state {
	return holdsIf(misalignment(env, r, t) == nil)
}

// misalignment returns a misaligned offset, or the first misaligned stride and its dim, or nil.
// The offset counts from the start of the allocation, which is what is aligned.
func misalignment(env *dim.Env, r Rule, t *ops.Tensor) []dim.Dim {
	divides := func(bytes dim.Dim) bool { return env.IsZero(bytes.Mod(r.number)) }
	if offset := t.Placed().Offset; !divides(offset) {
		return []dim.Dim{offset}
	}
	for d, axis := range t.Axes[:max(t.Rank()-1, 0)] {
		if !divides(axis.Stride) && env.Less(dim.Of(1), axis.Size) {
			return []dim.Dim{axis.Stride, dim.Of(int64(d))}
		}
	}
	return nil
}

func foundMisalignment(env *dim.Env, r Rule, t *ops.Tensor) string {
	found := misalignment(env, r, t)
	if len(found) == 1 {
		return fmt.Sprintf("an offset of %v bytes", found[0])
	}
	return fmt.Sprintf("a stride of %v bytes in dim %v", found[0], found[1])
}

func hasNoOverlap(env *dim.Env, _ Rule, t *ops.Tensor) state {
	dims, decided := t.Overlap(env)
	if !decided {
		return undecided
	}
	return holdsIf(len(dims) == 0)
}

func foundOverlap(env *dim.Env, r Rule, t *ops.Tensor) string {
	dims, _ := t.Overlap(env)
	if len(dims) == 0 {
		return foundLayout(env, r, t)
	}
	return "overlap along " + diag.Numbered("dim", dims) + " of " + foundLayout(env, r, t)
}

func fitsInt32(env *dim.Env, r Rule, t *ops.Tensor) state {
	return holdsIf(foundPastInt32(env, r, t) == "")
}

// foundPastInt32 is empty if all fits. A kernel gets a pointer to the first element, so the offset does not count.
func foundPastInt32(env *dim.Env, _ Rule, t *ops.Tensor) string {
	if t.Empty(env) {
		return ""
	}
	if env.Less(dim.Of(math.MaxInt32), t.Count()) {
		return t.Count().String() + " elements"
	}
	first, end := t.Extent(env)
	for _, reach := range [...]dim.Dim{end.Sub(t.ItemSize()).Sub(t.Offset), t.Offset.Sub(first)} {
		if reach.Err() != nil {
			return "a distance between elements that does not fit in 64 bits"
		}
		if env.Less(t.ItemSize().Scale(math.MaxInt32), reach) {
			return "an element at a distance of " + inElements(t, reach) + " from the first"
		}
	}
	return ""
}
