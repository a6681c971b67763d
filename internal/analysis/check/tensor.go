package check

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
)

// state is what became of an assertion in one case of the sizes. A larger one is worse.
type state uint8

const (
	unreached state = iota
	holds
	undecided
	broken
)

func holdsIf(condition bool) state {
	if condition {
		return holds
	}
	return broken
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
	return holdsIf(foundMisalignment(env, r, t) == "")
}

// foundMisalignment is empty if there is none. The offset counts from the allocation, which is what is aligned.
func foundMisalignment(env *dim.Env, r Rule, t *ops.Tensor) string {
	divides := func(bytes dim.Dim) bool { return env.Eq(bytes.Mod(r.number), dim.Of(0)) }
	if offset := t.Placed().Offset; !divides(offset) {
		return fmt.Sprintf("an offset of %v bytes", offset)
	}
	for d, axis := range t.Axes[:max(t.Rank()-1, 0)] {
		if !divides(axis.Stride) && env.Less(dim.Of(1), axis.Size) {
			return fmt.Sprintf("a stride of %v bytes in dim %d", axis.Stride, d)
		}
	}
	return ""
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
	names := make([]string, len(dims))
	for i, d := range dims {
		names[i] = strconv.Itoa(d)
	}
	last := len(names) - 1
	switch len(names) {
	case 0:
		return foundLayout(env, r, t)
	case 1:
		return fmt.Sprintf("overlap along dim %s of %s", names[last], foundLayout(env, r, t))
	}
	return fmt.Sprintf("overlap along dims %s and %s of %s", strings.Join(names[:last], ", "), names[last], foundLayout(env, r, t))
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
