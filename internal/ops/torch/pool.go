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

func poolOps() []ops.Op {
	const (
		sliding  = "x, kernel_size: sizes, stride: sizes = None, padding: sizes = 0, "
		largest  = sliding + "dilation: sizes = 1, ceil_mode: bool = False"
		average  = sliding + "ceil_mode: bool = False, count_include_pad: bool = True"
		divisor  = ", divisor_override: size = None"
		adaptive = "x, output_size: sizes"
	)
	asFunction := func(name string, rule layoutRule) ops.Op {
		return ops.Op{Names: name, Signature: largest, Forms: ops.Function, Copies: ops.Computes, Run: compute(rule),
			CUDAAutocast: ops.NoCast, Help: "As F." + name + ", which a chain means, but without indices."}
	}
	return []ops.Op{
		maxPoolOp("max_pool1d", largest, maxPool1D, "The largest of each window along the last dim.").WithCUDAAutocast(ops.NoCast),
		maxPoolOp("max_pool2d", largest, pool2D, "The largest of each window; keeps channels_last.").WithCUDAAutocast(ops.NoCast),
		maxPoolOp("max_pool3d", largest, maxPool3D, "As max_pool2d, over three dims.").WithAutocastFor(maxPool3DCasts),
		asFunction("max_pool1d", maxPool1D), asFunction("max_pool2d", pool2D), asFunction("max_pool3d", maxPool3D).WithAutocastFor(maxPool3DCasts),
		computeOp(ops.Function|ops.Functional, "avg_pool1d", average, as2D(pool2D), "As avg_pool2d, on an image of height 1.").WithCUDAAutocast(ops.NoCast),
		functionalOp("avg_pool2d", average+divisor, pool2D, "The mean of each window; keeps channels_last.").WithCUDAAutocast(ops.NoCast),
		functionalOp("avg_pool3d", average+divisor, avgPool3D, "The mean of each window over three dims; row-major.").WithCPUAutocast(ops.ToFloat32),
		computeOp(ops.Function|ops.Functional, "adaptive_avg_pool1d", adaptive, as2D(adaptiveAvgPool(2)), "As adaptive_avg_pool2d, on an image of height 1.").
			WithCUDAAutocast(ops.NoCast),
		functionalOp("adaptive_avg_pool2d", adaptive+"?", adaptiveAvgPool(2), "Average down to a given height and width; keeps channels_last.").
			WithCUDAAutocast(ops.NoCast),
		functionalOp("adaptive_avg_pool3d", adaptive+"?", adaptiveAvgPool(3), "Average down to a given depth, height and width.").WithCPUAutocast(ops.ToFloat32),
		maxPoolOp("adaptive_max_pool1d", adaptive, as2D(adaptiveMaxPool(2)), "As adaptive_max_pool2d, on an image of height 1."),
		maxPoolOp("adaptive_max_pool2d", adaptive+"?", adaptiveMaxPool(2), "The largest of each cell of a grid of a given size; keeps channels_last."),
		maxPoolOp("adaptive_max_pool3d", adaptive+"?", adaptiveMaxPool(3), "As adaptive_max_pool2d, over three dims; row-major.").WithCPUAutocast(ops.ToFloat32),
	}
}

// maxPoolOp returns the row of a pool that can also return the indices of its values, which have the same strides.
func maxPoolOp(name, signature string, rule layoutRule, help string) ops.Op {
	op := functionalOp(name, signature+", return_indices: truth = False, *, pick: int = 0", func(k *kernel.Call) layout.Layout {
		k.RejectIf(!k.Bool("return_indices") && k.Int("pick") != 0, ops.BadArgument, "without return_indices there are no indices to pick")
		pooled, dtype := rule(k), outputDType(k)
		if dtype != pooled.DType {
			for d, a := range pooled.Axes {
				pooled.Axes[d].Stride = a.Stride.FloorDiv(pooled.ItemSize()).Scale(dtype.Size())
			}
			pooled.DType = dtype
		}
		return pooled
	}, help)
	op.Outputs = func(c *ops.Call) (dim.Dim, bool, error) { return dim.Of(2), c.Bool("return_indices"), nil }
	return op
}

// pooledSizes checks a pool that slides a window, and returns the result's size in each spatial dim.
func pooledSizes(k *kernel.Call, spatial int) []dim.Dim {
	k.RejectIf(k.Has("divisor_override") && k.Env.IsZero(k.Size("divisor_override")), ops.BadArgument, "divisor_override cannot be 0")
	size := perDim(k, "kernel_size", spatial, 1)
	w := window{size: size, stride: size, padding: perDim(k, "padding", spatial, 0), dilation: ops.WithLeadingOnes(nil, spatial), ceilMode: k.Bool("ceil_mode")}
	if len(k.Sizes("stride")) > 0 {
		w.stride = perDim(k, "stride", spatial, 1)
	}
	if k.Has("dilation") {
		w.dilation = perDim(k, "dilation", spatial, 1)
	}
	k.RejectIf(!slices.EqualFunc(w.padding, size, func(padding, size dim.Dim) bool { return k.Env.NeedLessEq(padding.Scale(2), size) }), ops.BadArgument,
		"padding %v is more than half of the window %v", ops.Shape(w.padding), ops.Shape(size))
	return outputSizes(k, w, imageSizes(k, spatial))
}

// pooledInFormat is the result of a kernel that runs in the input's format, and copies an input that is not packed in it.
func pooledInFormat(k *kernel.Call, sizes []dim.Dim) layout.Layout {
	k.Contiguous(k.Input(), ops.SuggestFormat(k.Env, k.X.Layout))
	return resampled(k, sizes)
}

func pooledRowMajor(k *kernel.Call, sizes []dim.Dim) layout.Layout {
	return k.RowMajorLike(k.Input().With(resampled(k, sizes)))
}

func pool2D(k *kernel.Call) layout.Layout { return pooledInFormat(k, pooledSizes(k, 2)) }

func maxPool3DCasts(c *ops.Call) (cpu, cuda ops.Cast) {
	if c.Bool("return_indices") {
		return ops.NoCast, ops.NoCast
	}
	return ops.ToFloat32, ops.NoCast
}

func maxPool3D(k *kernel.Call) layout.Layout {
	sizes := pooledSizes(k, 3)
	if k.X.Rank() == 4 && !k.X.Contiguous(k.Env) {
		if batch := rules.Unsqueeze(k.X.Layout, 0); batch.ChannelsLast(k.Env) { // a single volume whose channels are innermost
			return k.LayoutIn(ops.ChannelsLast3D, append(batch.Shape()[:2], sizes...), batch.DType).Select(0, dim.Of(0))
		}
	}
	k.RejectIf(k.X.Rank() == 4 && k.X.LooksChannelsLast(k.Env), ops.BadStrides,
		"the kernel does not take 4 dims with the strides of channels_last; make the input contiguous first")
	return pooledInFormat(k, sizes)
}

func avgPool3D(k *kernel.Call) layout.Layout {
	sizes, window, image := pooledSizes(k, 3), perDim(k, "kernel_size", 3, 1), imageSizes(k, 3)
	k.NoRuleIf(isHalf(k.X.DType), "avg_pool3d of 16-bit floats, which only a GPU takes", "convert the input to float32")
	k.RejectIf(!slices.EqualFunc(window, image, k.Env.NeedLessEq), ops.ShapeMismatch,
		"a window of %v does not fit in an input of %v", ops.Shape(window), ops.Shape(image))
	k.Contiguous(k.Input(), ops.ContiguousFormat)
	return pooledRowMajor(k, sizes)
}

// adaptiveSizes reads output_size, in which None stands for the input's size.
func adaptiveSizes(k *kernel.Call, spatial int) []dim.Dim {
	if items, _ := ops.Items(k.Value("output_size")); slices.Contains(items, nil) {
		kernel.Check(ops.As(ops.ValueError, kernel.CheckRank(k.Input(), len(items)+1, layout.MaxRank)))
		filled := ops.TupleOf(k.X.Shape()[k.X.Rank()-len(items):])
		for d, item := range items {
			filled[d] = cmp.Or(item, filled[d])
		}
		k = &kernel.Call{Call: k.With("output_size", filled)}
	}
	return exactlyPerDim(k, "output_size", spatial, 0)
}

func adaptiveMaxPool(spatial int) layoutRule {
	return func(k *kernel.Call) layout.Layout {
		sizes := adaptiveSizes(k, spatial)
		imageSizes(k, spatial)
		if spatial == 3 {
			return pooledRowMajor(k, sizes)
		}
		return pooledInFormat(k, sizes)
	}
}

func adaptiveAvgPool(spatial int) layoutRule {
	return func(k *kernel.Call) layout.Layout {
		sizes := adaptiveSizes(k, spatial)
		if ops.IsSequence(k.Value("output_size")) { // only then is the rank checked before a mean
			kernel.Check(ops.As(ops.ValueError, kernel.CheckRank(k.Input(), spatial+1, layout.MaxRank)))
		}
		return averageTo(k, sizes)
	}
}

// averageTo is an adaptive average. PyTorch runs one that leaves a single pixel as a mean, which takes any strides and any rank.
func averageTo(k *kernel.Call, sizes []dim.Dim) layout.Layout {
	spatial := len(sizes)
	if slices.ContainsFunc(sizes, func(size dim.Dim) bool { return !k.Env.IsOne(size) }) {
		imageSizes(k, spatial)
		switch result := resampled(k, sizes); {
		case spatial == 3:
			return pooledRowMajor(k, sizes)
		case result.Empty(k.Env):
			return result
		}
		return pooledInFormat(k, sizes)
	}
	kernel.Check(checkImage(k, spatial, layout.MaxRank))
	k.CastOnCPU(k.Input(), opMathDType(k.X.DType))
	if k.X.Rank() != spatial+2 {
		return pooledRowMajor(k, sizes)
	}
	return resampled(k, sizes)
}

// as2D runs a 2-d pool on a sequence as PyTorch does, by giving it a height of 1.
func as2D(pool layoutRule) layoutRule {
	return func(k *kernel.Call) layout.Layout {
		kernel.Check(kernel.CheckRank(k.Input(), 2, 3))
		height := k.X.Rank() - 1
		image := &kernel.Call{Call: k.With("x", k.X.WithLayout(rules.Unsqueeze(k.X.Layout, height)))}
		for _, name := range [...]string{"kernel_size", "stride", "padding", "dilation", "output_size"} {
			if !k.Has(name) || name == "stride" && len(k.Sizes(name)) == 0 {
				continue
			}
			pair := ops.Tuple{dim.Of(1), perDim(k, name, 1, 0)[0]}
			if name == "padding" {
				pair[0] = dim.Of(0)
			}
			image.Call = image.With(name, pair)
		}
		pooled := pool(image)
		for _, hidden := range image.Hidden {
			hidden.Operand = k.X
			k.Hidden = append(k.Hidden, hidden)
		}
		k.Notes = append(k.Notes, image.Notes...)
		return pooled.Select(height, dim.Of(0))
	}
}

// maxPool1D has a row-major kernel of its own, which the CPU takes when neither a gradient nor indices are needed.
func maxPool1D(k *kernel.Call) layout.Layout {
	pooled := as2D(pool2D)(k)
	if k.X.Device != "" || k.X.RequiresGrad() && !k.NoGrad || k.Bool("return_indices") {
		return pooled
	}
	k.Hidden = nil
	k.Contiguous(k.Input(), ops.ContiguousFormat)
	if k.X.Rank() == 3 && !pooled.Contiguous(k.Env) {
		k.Note(ops.DeviceDependent, "this is the CPU without autograd; on a GPU, or if the input requires grad, the channels stay innermost")
	}
	return k.RowMajorLike(k.Input().With(pooled))
}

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

func fractionalPool(spatial int) layoutRule {
	return func(k *kernel.Call) layout.Layout {
		k.RaiseIf(!k.Has("output_size") && !k.Has("output_ratio"), ops.ValueError, ops.BadArgument, "a fractional pool needs output_size or output_ratio")
		readSizesFirst(k, spatial+1, spatial)
		size, image := exactlyPerDim(k, "kernel_size", spatial, 1), imageSizes(k, spatial)
		sizes := fractionalSizes(k, image)
		for d := range spatial {
			k.RejectIf(!k.Env.NeedLessEq(sizes[d].Add(size[d]).Plus(int64(spatial-3)), image[d]), ops.ShapeMismatch, // the 3-D kernel needs one more
				"%v windows of %v do not fit in an input of %v", ops.Shape(sizes), ops.Shape(size), ops.Shape(image))
		}
		result := pooledRowMajor(k, sizes)
		if result.Empty(k.Env) {
			return result
		}
		k.Contiguous(k.Input(), ops.ContiguousFormat)
		if k.Has("_random_samples") {
			samples, planes := k.Operand(k.Value("_random_samples"), "the random samples"), k.X.Shape()[:k.X.Rank()-spatial]
			k.NoRuleIf(samples.DType != k.X.DType || !samples.HasShape(k.Env, append(ops.WithLeadingOnes(planes, 2), dim.Of(int64(spatial)))),
				"these random samples", "give one for each sample, channel and spatial dim, in the input's dtype")
			k.Contiguous(samples, ops.ContiguousFormat)
		}
		return result
	}
}

func fractionalSizes(k *kernel.Call, image []dim.Dim) []dim.Dim {
	if k.Has("output_size") {
		return exactlyPerDim(k, "output_size", len(image), 0)
	}
	k.RaiseIf(!ops.IsSequence(k.Value("output_ratio")) && len(image) == 2, ops.TypeError, ops.BadArgument, "output_ratio takes a tuple of two numbers")
	ratios, sizes := oneForEach(k.Value("output_ratio"), len(image)), slices.Clone(image)
	for d := range sizes {
		known := len(ratios) == len(sizes)
		if known {
			sizes[d], known = scaledSize(sizes[d], ratios[d])
		}
		k.NoRuleIf(!known || !k.AtLeast(sizes[d], 0), "this output_ratio with these sizes", "give output_size instead")
	}
	return sizes
}

func unpool(spatial int) layoutRule {
	return func(k *kernel.Call) layout.Layout {
		x, indices, rank := k.Input(), k.Arg("indices"), k.X.Rank()
		readSizesFirst(k, spatial, spatial)
		sizes := unpooledSizes(k, x.Shape()[rank-spatial:])
		kernel.Check(checkDTypeIs(indices, layout.Int64), checkImage(k, spatial+1, spatial+2))
		kernel.Check(k.CheckShape(indices, x.Shape()...), checkKnownIndices(k, indices.Tensor, dim.Product(sizes), ops.RuntimeError))
		shape, format := append(x.Shape()[:rank-spatial], sizes...), ops.ContiguousFormat
		if spatial == 1 {
			x, indices, shape = unsqueezed(x, rank), unsqueezed(indices, rank), append(shape, dim.Of(1))
		}
		if spatial < 3 {
			format = ops.SuggestFormat(k.Env, x.Layout)
		}
		k.Contiguous(x, format)
		k.Contiguous(indices, format)
		if spatial == 1 {
			return k.LayoutIn(format, shape, x.DType).Select(rank, dim.Of(0))
		}
		return k.LayoutIn(format, shape, x.DType)
	}
}

// unpooledSizes returns the sizes that a pool would have reduced to the given ones.
func unpooledSizes(k *kernel.Call, pooled []dim.Dim) []dim.Dim {
	var size, padding, stride []dim.Dim
	spatial, asked := len(pooled), k.Sizes("output_size")
	err := kernel.Try(func() {
		size, padding = exactlyPerDim(k, "kernel_size", spatial, 1), exactlyPerDim(k, "padding", spatial, 0)
		if stride = size; k.Has("stride") {
			stride = exactlyPerDim(k, "stride", spatial, 1)
		}
	})
	k.NoRuleIf(err != nil, "a window that no pool takes, which max_unpool checks only in part", "give it the pool's own settings")
	if len(asked) == spatial+2 {
		asked = asked[2:]
	}
	k.RaiseIf(k.Has("output_size") && len(asked) != spatial, ops.ValueError, ops.BadArgument,
		"output_size takes %d or %d sizes, not %d", spatial, spatial+2, len(asked))
	sizes := make([]dim.Dim, spatial)
	for d := range sizes {
		sizes[d] = pooled[d].Plus(-1).Mul(stride[d]).Add(size[d]).Sub(padding[d].Scale(2))
		if len(asked) > 0 {
			k.RaiseIf(!k.IsBelow(sizes[d].Sub(stride[d]), asked[d]) || !k.IsBelow(asked[d], sizes[d].Add(stride[d])), ops.ValueError, ops.ShapeMismatch,
				"an output size of %v is a stride or more away from %v", asked[d], sizes[d])
			sizes[d] = asked[d]
		}
	}
	k.NoRuleIf(slices.ContainsFunc(sizes, func(size dim.Dim) bool { return !k.AtLeast(size, 1) }), "a padding that leaves nothing of the result", "pad less")
	return sizes
}
