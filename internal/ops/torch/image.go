package torch

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// checkImage checks the input of a pool or a resize.
func checkImage(k *kernel.Call, leastRank, mostRank int) error {
	if err := kernel.CheckRank(k.Input(), leastRank, mostRank); err != nil {
		return err
	}
	isBatch := k.X.Rank() == mostRank || mostRank-leastRank > 1 || k.Op.Name() == "grid_sample"
	if k.X.Empty(k.Env) && !(isBatch && hasOnlyEmptyBatch(k)) || k.X.DType.Class() != layout.Floating && !takesIntegers(k) {
		return ops.NeedsBinding("resampling an empty image, or one of " + k.X.DType.String())
	}
	return k.CheckDType(k.X.DType, kernel.Reals)
}

// imageSizes checks an input that is one image or a batch of them, and returns its spatial sizes.
func imageSizes(k *kernel.Call, spatial int) []dim.Dim {
	kernel.Check(checkImage(k, spatial+1, spatial+2))
	return k.X.Shape()[k.X.Rank()-spatial:]
}

// readSizesFirst is for an op that reads so many of an image's sizes before it checks the rank, and so raises an IndexError.
func readSizesFirst(k *kernel.Call, count, spatial int) {
	if k.X.Rank() < count {
		kernel.Check(ops.As(ops.IndexError, checkImage(k, spatial+1, spatial+2)))
	}
}

// takesIntegers reports whether the input is of integers for which the CPU has the same kernel as for floats.
func takesIntegers(k *kernel.Call) bool {
	switch name, dtype := k.Op.Name(), k.X.DType; {
	case !dtype.Integer() || k.X.Device != "":
		return false
	case name == "interpolate":
		return dtype == layout.Uint8 && strings.HasPrefix(k.Str("mode"), "nearest")
	default:
		return name == "max_pool2d" || name == "max_pool3d" || strings.HasPrefix(name, "avg_pool") && dtype == layout.Int64
	}
}

// hasOnlyEmptyBatch reports whether an empty input would have elements if it had a sample.
func hasOnlyEmptyBatch(k *kernel.Call) bool {
	return !slices.ContainsFunc(k.X.Shape()[1:], k.Env.IsZero)
}

// resampled returns a result in the input's format, with other sizes for its last dims.
func resampled(k *kernel.Call, sizes []dim.Dim) layout.Layout {
	shape := append(k.X.Shape()[:k.X.Rank()-len(sizes)], sizes...)
	return k.LayoutIn(ops.SuggestFormat(k.Env, k.X.Layout), shape, k.X.DType).WithEdgesOf(k.X.Layout)
}

// window is the kernel size, stride, padding and dilation of a convolution or a pool, for each spatial dim.
type window struct {
	size, stride, padding, dilation []dim.Dim
	ceilMode                        bool
}

// perDim reads an argument that is one number for all spatial dims, or one for each.
func perDim(k *kernel.Call, name string, spatial int, least int64) []dim.Dim {
	values := k.Sizes(name)
	if len(values) == 1 {
		values = slices.Repeat(values, spatial)
	}
	if len(values) != spatial {
		items, _ := ops.Items(k.Value(name))
		k.NoRuleIf(slices.ContainsFunc(items, ops.Is[*ops.Tensor]), "a tensor in "+name, "give integers")
		kernel.Check(ops.Reject(ops.BadArgument, "%s takes one integer or %d, not %s", name, spatial, diag.Clip(ops.Repr(k.Value(name)))))
	}
	if slices.ContainsFunc(values, func(v dim.Dim) bool { return !k.AtLeast(v, least) }) {
		kernel.Check(ops.Reject(ops.BadArgument, "%s must be at least %d, and is %v", name, least, ops.Shape(values)))
	}
	return values
}

// exactlyPerDim is perDim for an argument in which a tuple of one does not stand for all dims.
func exactlyPerDim(k *kernel.Call, name string, spatial int, least int64) []dim.Dim {
	if items, several := ops.Items(k.Value(name)); several && len(items) != spatial {
		exception := ops.RuntimeError
		if name == "size" { // interpolate checks it in Python
			exception = ops.ValueError
		}
		kernel.Check(ops.Raise(exception, ops.BadArgument, "%s takes one integer or a tuple of %d, not %s", name, spatial, diag.Clip(ops.Repr(k.Value(name)))))
	}
	return perDim(k, name, spatial, least)
}

// extent returns how far the window's last element lies from its first.
func (w window) extent(d int) dim.Dim { return w.size[d].Plus(-1).Mul(w.dilation[d]) }

// outputSizes returns the result's size in each spatial dim.
func outputSizes(k *kernel.Call, w window, sizes []dim.Dim) []dim.Dim {
	counts := make([]dim.Dim, len(sizes))
	for d, size := range sizes {
		available := size.Add(w.padding[d].Scale(2)).Sub(w.extent(d))
		counts[d] = ops.CeilDiv(available, w.stride[d])
		if w.ceilMode { // the last window may overhang, but must start before the padding on the right
			counts[d] = k.Min(ops.CeilDiv(available.Plus(-1), w.stride[d]).Plus(1), ops.CeilDiv(size.Add(w.padding[d]), w.stride[d]))
		}
		k.RejectIf(!k.AtLeast(counts[d], 1), ops.ShapeMismatch, "a window of %v does not fit in an input of %v", ops.Shape(w.size), ops.Shape(sizes))
	}
	return counts
}
