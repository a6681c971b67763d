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
	asFunction := func(name string, rule kernel.LayoutRule) ops.Op {
		return ops.Op{Names: name, Signature: largest, Forms: ops.Function, Copies: ops.Computes, Run: kernel.Compute(rule),
			CUDAAutocast: ops.NoCast, Help: "As F." + name + ", which a chain means, but without indices."}
	}
	return []ops.Op{
		maxPoolOp("max_pool1d", largest, maxPool1D, "The largest of each window along the last dim.").WithCUDAAutocast(ops.NoCast),
		maxPoolOp("max_pool2d", largest, pool2D, "The largest of each window; keeps channels_last.").WithCUDAAutocast(ops.NoCast),
		maxPoolOp("max_pool3d", largest, maxPool3D, "As max_pool2d, over three dims.").WithAutocastFor(maxPool3DCasts),
		asFunction("max_pool1d", maxPool1D), asFunction("max_pool2d", pool2D), asFunction("max_pool3d", maxPool3D).WithAutocastFor(maxPool3DCasts),
		alsoFunction(functionalOp("avg_pool1d", average, as2D(pool2D), "As avg_pool2d, on an image of height 1.").WithCUDAAutocast(ops.NoCast)),
		functionalOp("avg_pool2d", average+divisor, pool2D, "The mean of each window; keeps channels_last.").WithCUDAAutocast(ops.NoCast),
		functionalOp("avg_pool3d", average+divisor, avgPool3D, "The mean of each window over three dims; row-major.").WithCPUAutocast(ops.ToFloat32),
		alsoFunction(functionalOp("adaptive_avg_pool1d", adaptive, as2D(adaptiveAvgPool(2)), "As adaptive_avg_pool2d, on an image of height 1.").
			WithCUDAAutocast(ops.NoCast)),
		functionalOp("adaptive_avg_pool2d", adaptive+"?", adaptiveAvgPool(2), "Average down to a given height and width; keeps channels_last.").
			WithCUDAAutocast(ops.NoCast),
		functionalOp("adaptive_avg_pool3d", adaptive+"?", adaptiveAvgPool(3), "Average down to a given depth, height and width.").WithCPUAutocast(ops.ToFloat32),
		maxPoolOp("adaptive_max_pool1d", adaptive, as2D(adaptiveMaxPool(2)), "As adaptive_max_pool2d, on an image of height 1."),
		maxPoolOp("adaptive_max_pool2d", adaptive+"?", adaptiveMaxPool(2), "The largest of each cell of a grid of a given size; keeps channels_last."),
		maxPoolOp("adaptive_max_pool3d", adaptive+"?", adaptiveMaxPool(3), "As adaptive_max_pool2d, over three dims; row-major.").WithCPUAutocast(ops.ToFloat32),
	}
}

func alsoFunction(op ops.Op) ops.Op {
	op.Forms |= ops.Function
	return op
}

// maxPoolOp returns the row of a pool that can also return the indices of its values, which have the same strides.
func maxPoolOp(name, signature string, rule kernel.LayoutRule, help string) ops.Op {
	op := functionalOp(name, signature+", return_indices: truth = False, *, pick: int = 0", func(k *kernel.Call) (layout.Layout, error) {
		if !k.Bool("return_indices") && k.Int("pick") != 0 {
			return layout.Layout{}, ops.Reject(ops.BadArgument, "without return_indices there are no indices to pick")
		}
		pooled, err := rule(k)
		if err != nil || k.Int("pick") == 0 {
			return pooled, err
		}
		dtype, err := outputDType(k)
		for d, a := range pooled.Axes {
			pooled.Axes[d].Stride = a.Stride.FloorDiv(pooled.ItemSize()).Scale(dtype.Size())
		}
		pooled.DType = dtype
		return pooled, err
	}, help)
	op.Outputs = func(c *ops.Call) (dim.Dim, bool, error) { return dim.Of(2), c.Bool("return_indices"), nil }
	return op
}

// pooledSizes checks a pool that slides a window, and returns the result's size in each spatial dim.
func pooledSizes(k *kernel.Call, spatial int) ([]dim.Dim, error) {
	size, sizeErr := perDim(k, "kernel_size", spatial, 1)
	padding, err := perDim(k, "padding", spatial, 0)
	w := window{size: size, stride: size, padding: padding, dilation: ops.WithLeadingOnes(nil, spatial), ceilMode: k.Bool("ceil_mode")}
	if err = cmp.Or(sizeErr, err); err == nil && len(k.Sizes("stride")) > 0 {
		w.stride, err = perDim(k, "stride", spatial, 1)
	}
	if err == nil && k.Has("dilation") {
		w.dilation, err = perDim(k, "dilation", spatial, 1)
	}
	for d := 0; err == nil && d < spatial; d++ {
		if !k.Env.NeedLessEq(padding[d].Scale(2), size[d]) {
			err = ops.Reject(ops.BadArgument, "padding %v is more than half of the window %v", ops.Shape(padding), ops.Shape(size))
		}
	}
	if k.Has("divisor_override") && k.Env.IsZero(k.Size("divisor_override")) {
		err = ops.Reject(ops.BadArgument, "divisor_override cannot be 0")
	}
	if err = cmp.Or(err, checkImage(k, spatial+1, spatial+2)); err != nil {
		return nil, err
	}
	return outputSizes(k, w, k.X.Shape()[k.X.Rank()-spatial:])
}

// pooledInFormat is the result of a kernel that runs in the input's format, and copies an input that is not packed in it.
func pooledInFormat(k *kernel.Call, sizes []dim.Dim) layout.Layout {
	k.Contiguous(k.Input(), ops.SuggestFormat(k.Env, k.X.Layout))
	return resampled(k, sizes)
}

func pooledRowMajor(k *kernel.Call, sizes []dim.Dim) layout.Layout {
	return k.RowMajorLike(k.Input().With(resampled(k, sizes)))
}

func pool2D(k *kernel.Call) (layout.Layout, error) {
	sizes, err := pooledSizes(k, 2)
	if err != nil {
		return layout.Layout{}, err
	}
	return pooledInFormat(k, sizes), nil
}

func maxPool3DCasts(c *ops.Call) (cpu, cuda ops.Cast) {
	if c.Bool("return_indices") {
		return ops.NoCast, ops.NoCast
	}
	return ops.ToFloat32, ops.NoCast
}

func maxPool3D(k *kernel.Call) (layout.Layout, error) {
	sizes, err := pooledSizes(k, 3)
	if err != nil {
		return layout.Layout{}, err
	}
	if k.X.Rank() == 4 && !k.X.Contiguous(k.Env) {
		if batch := rules.Unsqueeze(k.X.Layout, 0); batch.ChannelsLast(k.Env) { // a single volume whose channels are innermost
			return k.LayoutIn(ops.ChannelsLast3D, append(batch.Shape()[:2], sizes...), batch.DType).Select(0, dim.Of(0)), nil
		}
	}
	if k.X.Rank() == 4 && k.X.LooksChannelsLast(k.Env) {
		return layout.Layout{}, ops.Reject(ops.BadStrides, "the kernel does not take 4 dims with the strides of channels_last; make the input contiguous first")
	}
	return pooledInFormat(k, sizes), nil
}

func avgPool3D(k *kernel.Call) (layout.Layout, error) {
	sizes, err := pooledSizes(k, 3)
	if err != nil {
		return layout.Layout{}, err
	}
	if k.X.DType.Size() == 2 {
		return layout.Layout{}, ops.NoRule("avg_pool3d of 16-bit floats, which only a GPU takes", "convert the input to float32")
	}
	window, _ := perDim(k, "kernel_size", 3, 1)
	if image := k.X.Shape()[k.X.Rank()-3:]; !slices.EqualFunc(window, image, k.Env.NeedLessEq) {
		return layout.Layout{}, ops.Reject(ops.ShapeMismatch, "a window of %v does not fit in an input of %v", ops.Shape(window), ops.Shape(image))
	}
	k.Contiguous(k.Input(), ops.ContiguousFormat)
	return pooledRowMajor(k, sizes), nil
}

// adaptiveSizes reads output_size, in which None stands for the input's size.
func adaptiveSizes(k *kernel.Call, spatial int) ([]dim.Dim, error) {
	if items, _ := ops.Items(k.Value("output_size")); slices.Contains(items, nil) {
		if len(items) >= k.X.Rank() {
			return nil, ops.As(ops.ValueError, kernel.CheckRank(k.Input(), len(items)+1, layout.MaxRank))
		}
		filled := ops.TupleOf(k.X.Shape()[k.X.Rank()-len(items):])
		for d, item := range items {
			filled[d] = cmp.Or(item, filled[d])
		}
		k = &kernel.Call{Call: k.With("output_size", filled)}
	}
	return exactlyPerDim(k, "output_size", spatial, 0)
}

func adaptiveMaxPool(spatial int) kernel.LayoutRule {
	return func(k *kernel.Call) (layout.Layout, error) {
		sizes, err := adaptiveSizes(k, spatial)
		if err = cmp.Or(err, checkImage(k, spatial+1, spatial+2)); err != nil {
			return layout.Layout{}, err
		}
		if spatial == 3 {
			return pooledRowMajor(k, sizes), nil
		}
		return pooledInFormat(k, sizes), nil
	}
}

func adaptiveAvgPool(spatial int) kernel.LayoutRule {
	return func(k *kernel.Call) (layout.Layout, error) {
		sizes, err := adaptiveSizes(k, spatial)
		if err == nil && ops.IsSequence(k.Value("output_size")) { // only then is the rank checked before a mean
			err = kernel.CheckRank(k.Input(), spatial+1, layout.MaxRank)
		}
		if err != nil {
			return layout.Layout{}, err
		}
		return averageTo(k, sizes)
	}
}

// averageTo is an adaptive average. PyTorch runs one that leaves a single pixel as a mean, which takes any strides and any rank.
func averageTo(k *kernel.Call, sizes []dim.Dim) (layout.Layout, error) {
	spatial := len(sizes)
	if slices.ContainsFunc(sizes, func(size dim.Dim) bool { return !k.Env.IsOne(size) }) {
		if err := checkImage(k, spatial+1, spatial+2); err != nil {
			return layout.Layout{}, err
		}
		switch result := resampled(k, sizes); {
		case spatial == 3:
			return pooledRowMajor(k, sizes), nil
		case result.Empty(k.Env):
			return result, nil
		}
		return pooledInFormat(k, sizes), nil
	}
	if err := checkImage(k, spatial, layout.MaxRank); err != nil {
		return layout.Layout{}, err
	}
	k.CastOnCPU(k.Input(), opMathDType(k.X.DType))
	if k.X.Rank() != spatial+2 {
		return pooledRowMajor(k, sizes), nil
	}
	return resampled(k, sizes), nil
}

// as2D runs a 2-d pool on a sequence as PyTorch does, by giving it a height of 1.
func as2D(pool kernel.LayoutRule) kernel.LayoutRule {
	return func(k *kernel.Call) (layout.Layout, error) {
		if err := kernel.CheckRank(k.Input(), 2, 3); err != nil {
			return layout.Layout{}, err
		}
		height := k.X.Rank() - 1
		image := &kernel.Call{Call: k.With("x", k.X.WithLayout(rules.Unsqueeze(k.X.Layout, height)))}
		for _, name := range [...]string{"kernel_size", "stride", "padding", "dilation", "output_size"} {
			if !k.Has(name) || name == "stride" && len(k.Sizes(name)) == 0 {
				continue
			}
			lengths, err := perDim(k, name, 1, 0)
			if err != nil {
				return layout.Layout{}, err
			}
			pair := ops.Tuple{dim.Of(1), lengths[0]}
			if name == "padding" {
				pair[0] = dim.Of(0)
			}
			image.Call = image.With(name, pair)
		}
		pooled, err := pool(image)
		if err != nil {
			return layout.Layout{}, err
		}
		for _, hidden := range image.Hidden {
			hidden.Operand = k.X
			k.Hidden = append(k.Hidden, hidden)
		}
		k.Notes = append(k.Notes, image.Notes...)
		return pooled.Select(height, dim.Of(0)), nil
	}
}

// maxPool1D has a row-major kernel of its own, which the CPU takes when neither a gradient nor indices are needed.
func maxPool1D(k *kernel.Call) (layout.Layout, error) {
	pooled, err := as2D(pool2D)(k)
	if err != nil || k.X.Device != "" || k.X.RequiresGrad() && !k.NoGrad || k.Bool("return_indices") {
		return pooled, err
	}
	k.Hidden = nil
	k.Contiguous(k.Input(), ops.ContiguousFormat)
	if k.X.Rank() == 3 && !pooled.Contiguous(k.Env) {
		k.Note(ops.DeviceDependent, "this is the CPU without autograd; on a GPU, or if the input requires grad, the channels stay innermost")
	}
	return k.RowMajorLike(k.Input().With(pooled)), nil
}
