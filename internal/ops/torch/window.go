package torch

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// window is the kernel size, stride, padding and dilation of a convolution or a pool, for each spatial dim.
type window struct {
	size, stride, padding, dilation []dim.Dim
	ceilMode                        bool
}

// perDim reads an argument that is one number for all spatial dims, or one for each.
func perDim(k *kernel.Call, name string, spatial int, least int64) ([]dim.Dim, error) {
	values := k.Sizes(name)
	if len(values) == 1 {
		values = slices.Repeat(values, spatial)
	}
	if len(values) != spatial {
		return nil, ops.Reject(ops.BadArgument, "%s takes one integer or %d, not %s", name, spatial, diag.Clip(ops.Repr(k.Value(name))))
	}
	if slices.ContainsFunc(values, func(v dim.Dim) bool { return !k.AtLeast(v, least) }) {
		return nil, ops.Reject(ops.BadArgument, "%s must be at least %d, and is %v", name, least, ops.Shape(values))
	}
	return values, nil
}

// exactlyPerDim is perDim for an argument in which a tuple of one does not stand for all dims.
func exactlyPerDim(k *kernel.Call, name string, spatial int, least int64) ([]dim.Dim, error) {
	if items, several := ops.Items(k.Value(name)); several && len(items) != spatial {
		exception := ops.RuntimeError
		if name == "size" { // interpolate checks it in Python
			exception = ops.ValueError
		}
		return nil, ops.Raise(exception, ops.BadArgument, "%s takes one integer or a tuple of %d, not %s", name, spatial, diag.Clip(ops.Repr(k.Value(name))))
	}
	return perDim(k, name, spatial, least)
}

// extent returns how far the window's last element lies from its first.
func (w window) extent(d int) dim.Dim { return w.size[d].Sub(dim.Of(1)).Mul(w.dilation[d]) }

// outputSizes returns the result's size in each spatial dim.
func outputSizes(k *kernel.Call, w window, sizes []dim.Dim) ([]dim.Dim, error) {
	counts := make([]dim.Dim, len(sizes))
	for d, size := range sizes {
		available := size.Add(w.padding[d].Scale(2)).Sub(w.extent(d))
		counts[d] = ops.CeilDiv(available, w.stride[d])
		if w.ceilMode { // the last window may overhang, but must start before the padding on the right
			counts[d] = k.Min(ops.CeilDiv(available.Sub(dim.Of(1)), w.stride[d]).Add(dim.Of(1)), ops.CeilDiv(size.Add(w.padding[d]), w.stride[d]))
		}
		if !k.AtLeast(counts[d], 1) {
			return nil, ops.Reject(ops.ShapeMismatch, "a window of %v does not fit in an input of %v", ops.Shape(w.size), ops.Shape(sizes))
		}
	}
	return counts, nil
}

// patchWindow reads the window of unfold and fold.
func patchWindow(k *kernel.Call) (window, error) {
	size, sizeErr := exactlyPerDim(k, "kernel_size", 2, 1)
	stride, strideErr := exactlyPerDim(k, "stride", 2, 1)
	padding, paddingErr := exactlyPerDim(k, "padding", 2, 0)
	dilation, dilationErr := exactlyPerDim(k, "dilation", 2, 1)
	return window{size: size, stride: stride, padding: padding, dilation: dilation}, cmp.Or(sizeErr, strideErr, paddingErr, dilationErr)
}

func im2col(k *kernel.Call) (layout.Layout, error) {
	w, err := patchWindow(k)
	if err == nil && k.X.Rank() < 3 { // PyTorch reads the sizes before it checks the rank
		return layout.Layout{}, ops.As(ops.IndexError, checkImage(k, 3, 4))
	}
	if err = cmp.Or(err, checkImage(k, 3, 4)); err != nil {
		return layout.Layout{}, err
	}
	x := k.Contiguous(k.Input(), ops.ContiguousFormat)
	channels := x.Rank() - 3
	counts, err := outputSizes(k, w, x.Shape()[channels+1:])
	shape := append(x.Shape()[:channels], x.Size(channels).Mul(dim.Product(w.size)), dim.Product(counts))
	return layout.PackedRowMajor(k.Env, shape, x.DType), err
}

func col2im(k *kernel.Call) (layout.Layout, error) {
	w, windowErr := patchWindow(k)
	sizes, err := exactlyPerDim(k, "output_size", 2, 0)
	if err = cmp.Or(windowErr, err, checkImage(k, 2, 3)); err != nil {
		return layout.Layout{}, err
	}
	counts, err := outputSizes(k, w, sizes)
	if err != nil {
		return layout.Layout{}, err
	}
	x, area := k.Contiguous(k.Input(), ops.ContiguousFormat), dim.Product(w.size)
	if !k.Env.NeedDivisible(x.Size(-2), area) || !k.Env.NeedEq(x.Size(-1), dim.Product(counts)) {
		return layout.Layout{}, ops.Reject(ops.ShapeMismatch, "the input has shape %v, and must end in %v columns whose length is a multiple of %v",
			ops.Shape(x.Shape()), dim.Product(counts), area)
	}
	return layout.PackedRowMajor(k.Env, append(x.Shape()[:x.Rank()-2], x.Size(-2).FloorDiv(area), sizes[0], sizes[1]), x.DType), nil
}
