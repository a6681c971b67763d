package torch

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func rarePoolOps() []ops.Op {
	const (
		fractional = "x, kernel_size: sizes, output_size: sizes = None, output_ratio: any = None"
		unpools    = "x, indices: tensor, kernel_size: sizes, stride: sizes = None, padding: sizes = 0, output_size: [sizes] = None"
	)
	withSamples := func(op ops.Op) ops.Op {
		op.Signature += ", _random_samples: tensor = None"
		return op
	}
	return []ops.Op{
		withSamples(maxPoolOp("fractional_max_pool2d", fractional, fractionalPool(2), "The largest of windows at random steps; row-major.").
			WithCPUAutocast(ops.ToFloat32)),
		withSamples(maxPoolOp("fractional_max_pool3d", fractional, fractionalPool(3), "As fractional_max_pool2d, over three dims.").WithCPUAutocast(ops.ToFloat32)),
		functionalOp("max_unpool1d", unpools, unpool(1), "As max_unpool2d, on an image of width 1.").WithCPUAutocast(ops.ToFloat32),
		functionalOp("max_unpool2d", unpools, unpool(2), "Put pooled values back at their indices; keeps channels_last.").WithCPUAutocast(ops.ToFloat32),
		functionalOp("max_unpool3d", unpools, unpool(3), "As max_unpool2d, over three dims; row-major.").WithCPUAutocast(ops.ToFloat32),
	}
}

func fractionalPool(spatial int) kernel.LayoutRule {
	return func(k *kernel.Call) (layout.Layout, error) {
		if !k.Has("output_size") && !k.Has("output_ratio") {
			return layout.Layout{}, ops.Raise(ops.ValueError, ops.BadArgument, "a fractional pool needs output_size or output_ratio")
		}
		if k.X.Rank() <= spatial { // PyTorch reads the sizes before it checks the rank
			return layout.Layout{}, ops.As(ops.IndexError, checkImage(k, spatial+1, spatial+2))
		}
		size, err := exactlyPerDim(k, "kernel_size", spatial, 1)
		if err = cmp.Or(err, checkImage(k, spatial+1, spatial+2)); err != nil {
			return layout.Layout{}, err
		}
		image := k.X.Shape()[k.X.Rank()-spatial:]
		sizes, err := fractionalSizes(k, image)
		for d := 0; err == nil && d < spatial; d++ {
			if !k.Env.NeedLessEq(sizes[d].Add(size[d]).Add(dim.Of(int64(spatial-3))), image[d]) { // the 3-D kernel needs one more
				err = ops.Reject(ops.ShapeMismatch, "%v windows of %v do not fit in an input of %v", ops.Shape(sizes), ops.Shape(size), ops.Shape(image))
			}
		}
		if err != nil {
			return layout.Layout{}, err
		}
		result := pooledRowMajor(k, sizes)
		if result.Empty(k.Env) {
			return result, nil
		}
		k.Contiguous(k.Input(), ops.ContiguousFormat)
		if k.Has("_random_samples") {
			samples, planes := k.Operand(k.Value("_random_samples"), "the random samples"), k.X.Shape()[:k.X.Rank()-spatial]
			if samples.DType != k.X.DType || !samples.HasShape(k.Env, append(ops.WithLeadingOnes(planes, 2), dim.Of(int64(spatial)))) {
				return layout.Layout{}, ops.NoRule("these random samples", "give one for each sample, channel and spatial dim, in the input's dtype")
			}
			k.Contiguous(samples, ops.ContiguousFormat)
		}
		return result, nil
	}
}

func fractionalSizes(k *kernel.Call, image []dim.Dim) ([]dim.Dim, error) {
	if k.Has("output_size") {
		return exactlyPerDim(k, "output_size", len(image), 0)
	}
	ratios, several := ops.Items(k.Value("output_ratio"))
	if !several && len(image) == 2 {
		return nil, ops.Raise(ops.TypeError, ops.BadArgument, "output_ratio takes a tuple of two numbers")
	} else if !several {
		ratios = slices.Repeat([]ops.Value{k.Value("output_ratio")}, len(image))
	}
	sizes := slices.Clone(image)
	for d := range sizes {
		known := len(ratios) == len(sizes)
		if known {
			sizes[d], known = scaledSize(sizes[d], ratios[d])
		}
		if !known || !k.AtLeast(sizes[d], 0) {
			return nil, ops.NoRule("this output_ratio with these sizes", "give output_size instead")
		}
	}
	return sizes, nil
}

func unpool(spatial int) kernel.LayoutRule {
	return func(k *kernel.Call) (layout.Layout, error) {
		x, indices := k.Input(), k.Arg("indices")
		if x.Rank() < spatial {
			return layout.Layout{}, ops.As(ops.IndexError, checkImage(k, spatial+1, spatial+2))
		}
		sizes, err := unpooledSizes(k, x.Shape()[x.Rank()-spatial:])
		if err == nil && indices.DType != layout.Int64 {
			err = ops.Reject(ops.WrongDType, "the indices must be int64, not %s", indices.DType)
		}
		if err = cmp.Or(err, checkImage(k, spatial+1, spatial+2), k.CheckShape(indices, x.Shape()...)); err != nil {
			return layout.Layout{}, err
		}
		err = checkKnownIndices(k, indices.Tensor, dim.Product(sizes), ops.RuntimeError)
		shape, rank := append(x.Shape()[:x.Rank()-spatial], sizes...), x.Rank()
		if spatial == 1 {
			x.Layout, indices.Layout, shape = rules.Unsqueeze(x.Layout, rank), rules.Unsqueeze(indices.Layout, rank), append(shape, dim.Of(1))
		}
		format := ops.ContiguousFormat
		if spatial < 3 {
			format = ops.SuggestFormat(k.Env, x.Layout)
		}
		k.Contiguous(x, format)
		k.Contiguous(indices, format)
		result := k.LayoutIn(format, shape, x.DType)
		if spatial == 1 {
			result = result.Select(rank, dim.Of(0))
		}
		return result, err
	}
}

// unpooledSizes returns the sizes that a pool would have reduced to the given ones.
func unpooledSizes(k *kernel.Call, pooled []dim.Dim) ([]dim.Dim, error) {
	spatial, one := len(pooled), dim.Of(1)
	size, sizeErr := exactlyPerDim(k, "kernel_size", spatial, 1)
	padding, err := exactlyPerDim(k, "padding", spatial, 0)
	stride := size
	if err = cmp.Or(sizeErr, err); err == nil && k.Has("stride") {
		stride, err = exactlyPerDim(k, "stride", spatial, 1)
	}
	if err != nil {
		return nil, ops.NoRule("a window that no pool takes, which max_unpool checks only in part", "give it the pool's own settings")
	}
	asked := k.Sizes("output_size")
	if len(asked) == spatial+2 {
		asked = asked[2:]
	}
	if k.Has("output_size") && len(asked) != spatial {
		return nil, ops.Raise(ops.ValueError, ops.BadArgument, "output_size takes %d or %d sizes, not %d", spatial, spatial+2, len(asked))
	}
	sizes := make([]dim.Dim, spatial)
	for d := range sizes {
		sizes[d] = pooled[d].Sub(one).Mul(stride[d]).Add(size[d]).Sub(padding[d].Scale(2))
		if len(asked) > 0 {
			if !k.IsBelow(sizes[d].Sub(stride[d]), asked[d]) || !k.IsBelow(asked[d], sizes[d].Add(stride[d])) {
				return nil, ops.Raise(ops.ValueError, ops.ShapeMismatch, "an output size of %v is a stride or more away from %v", asked[d], sizes[d])
			}
			sizes[d] = asked[d]
		}
	}
	if slices.ContainsFunc(sizes, func(size dim.Dim) bool { return !k.AtLeast(size, 1) }) {
		return nil, ops.NoRule("a padding that leaves nothing of the result", "pad less")
	}
	return sizes, nil
}
