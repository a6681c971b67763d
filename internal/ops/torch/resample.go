package torch

import (
	"cmp"
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// resampler is the row of an op on images, with the name of the module that takes the same settings.
type resampler struct {
	function, module, settings string
	forms                      ops.Form
	copies                     ops.Copies
	run                        ops.Rule
	help                       string
}

func resamplers() []resampler {
	const poolSettings = "kernel_size: sizes, stride: sizes = None, padding: sizes = 0, "
	const both = ops.Function | ops.Functional
	return []resampler{
		{"pixel_shuffle", "PixelShuffle", "(factor)|upscale_factor: size", both, ops.Always, kernel.Run(pixelShuffle),
			"Move channels into height and width; keeps channels_last."},
		{"pixel_unshuffle", "PixelUnshuffle", "(factor)|downscale_factor: size", both, ops.Always, kernel.Run(pixelUnshuffle),
			"Move height and width into channels; keeps channels_last."},
		{"max_pool2d", "MaxPool2d", poolSettings + "dilation: sizes = 1, *, ceil_mode: bool = False", both, ops.Computes, kernel.Compute(pool),
			"The largest of each window; keeps channels_last."},
		{"avg_pool2d", "AvgPool2d", poolSettings + "ceil_mode: bool = False, count_include_pad: bool = True",
			ops.Functional, ops.Computes, kernel.Compute(pool),
			"The mean of each window; keeps channels_last."},
		{"adaptive_avg_pool2d", "AdaptiveAvgPool2d", "output_size: sizes", ops.Functional, ops.Computes, kernel.Compute(adaptivePool),
			"Average down to a given height and width; keeps channels_last."},
		{"max_pool1d", "MaxPool1d", poolSettings + "dilation: sizes = 1, *, ceil_mode: bool = False", both, ops.Computes, kernel.Compute(maxPool1D),
			"The largest of each window along the last dim."},
		{"avg_pool1d", "AvgPool1d", poolSettings + "ceil_mode: bool = False, count_include_pad: bool = True", both, ops.Computes, kernel.Compute(as2D(pool)),
			"As avg_pool2d, on an image of height 1."},
		{"adaptive_avg_pool1d", "AdaptiveAvgPool1d", "output_size: sizes", both, ops.Computes, kernel.Compute(as2D(adaptivePool)),
			"As adaptive_avg_pool2d, on an image of height 1."},
		{"interpolate", "Upsample", "size: sizes = None, scale_factor: any = None, mode: str = nearest, align_corners: bool = None, " +
			"recompute_scale_factor: truth = None, antialias: truth = False", ops.Functional, ops.Computes, kernel.Compute(interpolate),
			"Resize the dims after the channels; keeps channels_last."},
	}
}

func resampleOps() []ops.Op {
	return each.Map(resamplers(), func(r resampler) ops.Op {
		return ops.Op{Names: r.function, Signature: "x, " + r.settings, Forms: r.forms, Copies: r.copies, Run: r.run, Help: r.help}
	})
}

// checkShuffle returns the factor, and the dim of the channels.
func checkShuffle(k *kernel.Call) (factor dim.Dim, channels int, err error) {
	if factor = k.Size("factor"); !k.AtLeast(factor, 1) {
		return factor, 0, ops.Reject(ops.BadArgument, "the factor must be at least 1, and is %v", factor)
	}
	return factor, k.X.Rank() - 3, kernel.CheckRank(k.Input(), 3, layout.MaxRank)
}

func pixelShuffle(k *kernel.Call) (ops.Result, error) {
	r, c, err := checkShuffle(k)
	if err != nil {
		return ops.Result{}, err
	}
	x := k.Input()
	if !k.Env.NeedDivisible(x.Size(c), r.Mul(r)) {
		return ops.Result{}, ops.Reject(ops.ShapeMismatch, "%v channels are not a multiple of the factor's square, %v", x.Size(c), r.Mul(r))
	}
	channels, step := x.Size(c).FloorDiv(r.Mul(r)), x.Axes[c].Stride
	from := x.WithAxis(c, channels, step.Mul(r).Mul(r)).Insert(c+2, r, step.Mul(r)).Insert(c+4, r, step)
	return shufflePixels(k, from, append(x.Shape()[:c], channels, x.Size(-2).Mul(r), x.Size(-1).Mul(r)))
}

func pixelUnshuffle(k *kernel.Call) (ops.Result, error) {
	r, c, err := checkShuffle(k)
	if err != nil {
		return ops.Result{}, err
	}
	x := k.Input()
	if !k.Env.NeedDivisible(x.Size(-2), r) || !k.Env.NeedDivisible(x.Size(-1), r) {
		return ops.Result{}, ops.Reject(ops.ShapeMismatch, "the height and width, %v, must be multiples of the factor %v", ops.Shape(x.Shape()[c+1:]), r)
	}
	if x.Empty(k.Env) { // PyTorch then returns a clone, whose shape has not changed
		return clone(k.Call)
	}
	height, width, down, across := x.Size(-2).FloorDiv(r), x.Size(-1).FloorDiv(r), x.Axes[c+1].Stride, x.Axes[c+2].Stride
	from := x.WithAxis(c+1, height, down.Mul(r)).WithAxis(c+2, width, across.Mul(r)).Insert(c+1, r, down).Insert(c+2, r, across)
	return shufflePixels(k, from, append(x.Shape()[:c], x.Size(c).Mul(r).Mul(r), height, width))
}

func shufflePixels(k *kernel.Call, from layout.Layout, shape []dim.Dim) (ops.Result, error) {
	format := ops.SuggestFormat(k.Env, k.X.Layout)
	switch format {
	case ops.ChannelsLast3D:
		return ops.Result{}, ops.Reject(ops.BadStrides, "the CPU kernel does not take channels_last_3d; make the input contiguous first")
	case ops.ChannelsLast:
		k.Note(ops.DeviceDependent, "the CPU keeps channels_last here; CUDA may give a row-major result")
	}
	k.Contiguous(k.Input(), format)
	return k.CopiedFrom(from, k.LayoutIn(format, shape, k.X.DType), ops.Because(ops.AskedToCopy, "%s always writes out its result", k.Op.Name()))
}

// checkImage checks the input of a pool or a resize.
func checkImage(k *kernel.Call, leastRank, mostRank int) error {
	if err := kernel.CheckRank(k.Input(), leastRank, mostRank); err != nil {
		return err
	}
	if k.X.Empty(k.Env) || k.X.DType.Class() != layout.Floating {
		return ops.NeedsBinding("resampling an empty tensor, or any but floats")
	}
	return k.CheckDType(k.X.DType, kernel.Floats)
}

// resampled returns a result in the input's format, with other sizes for its last dims.
func resampled(k *kernel.Call, sizes []dim.Dim) layout.Layout {
	shape := append(k.X.Shape()[:k.X.Rank()-len(sizes)], sizes...)
	return k.LayoutIn(ops.SuggestFormat(k.Env, k.X.Layout), shape, k.X.DType).WithEdgesOf(k.X.Layout)
}

func poolWindow(k *kernel.Call) (window, error) {
	size, sizeErr := perDim(k, "kernel_size", 2, 1)
	padding, err := perDim(k, "padding", 2, 0)
	w := window{size: size, stride: size, padding: padding, dilation: ops.WithLeadingOnes(nil, 2), ceilMode: k.Bool("ceil_mode")}
	if err = cmp.Or(sizeErr, err); err == nil && len(k.Sizes("stride")) > 0 {
		w.stride, err = perDim(k, "stride", 2, 1)
	}
	if err == nil && k.Has("dilation") {
		w.dilation, err = perDim(k, "dilation", 2, 1)
	}
	for d := 0; err == nil && d < 2; d++ {
		if !k.Env.NeedLessEq(padding[d].Scale(2), size[d]) {
			err = ops.Reject(ops.BadArgument, "padding %v is more than half of the window %v", ops.Shape(padding), ops.Shape(size))
		}
	}
	return w, err
}

func pool(k *kernel.Call) (layout.Layout, error) {
	w, err := poolWindow(k)
	if err = cmp.Or(err, checkImage(k, 3, 4)); err != nil {
		return layout.Layout{}, err
	}
	sizes, err := outputSizes(k, w, k.X.Shape()[k.X.Rank()-2:])
	k.Contiguous(k.Input(), ops.SuggestFormat(k.Env, k.X.Layout))
	return resampled(k, sizes), err
}

func adaptivePool(k *kernel.Call) (layout.Layout, error) {
	sizes, err := exactlyPerDim(k, "output_size", 2, 0)
	if err != nil {
		return layout.Layout{}, err
	}
	if k.Env.IsOne(sizes[0]) && k.Env.IsOne(sizes[1]) {
		return globalAvgPool(k)
	}
	if err := checkImage(k, 3, 4); err != nil {
		return layout.Layout{}, err
	}
	result := resampled(k, sizes)
	if !result.Empty(k.Env) {
		k.Contiguous(k.Input(), ops.SuggestFormat(k.Env, k.X.Layout))
	}
	return result, nil
}

// globalAvgPool pools to one pixel. PyTorch runs that as a mean, which takes any strides and any rank. It checks the rank
// first only if output_size is a tuple.
func globalAvgPool(k *kernel.Call) (layout.Layout, error) {
	leastRank := 2
	if ops.IsSequence(k.Value("output_size")) {
		leastRank = 3
	}
	if err := checkImage(k, leastRank, layout.MaxRank); err != nil {
		return layout.Layout{}, err
	}
	k.CastOnCPU(k.Input(), opMathDType(k.X.DType))
	pooled := resampled(k, ops.WithLeadingOnes(nil, 2))
	if k.X.Rank() != 4 {
		return k.RowMajorLike(k.Input().With(pooled)), nil
	}
	return pooled, nil
}

func interpolate(k *kernel.Call) (layout.Layout, error) {
	if err := checkImage(k, 3, 5); err != nil {
		return layout.Layout{}, err
	}
	spatial, mode := k.X.Rank()-2, k.Str("mode")
	linearModes := [...]string{"linear", "bilinear bicubic", "trilinear"}[spatial-1]
	switch {
	case mode == "area":
		return layout.Layout{}, ops.NoRule("interpolation by area", "write it as adaptive_avg_pool2d")
	case !ops.HasWord("nearest nearest-exact "+linearModes, mode):
		return layout.Layout{}, ops.Reject(ops.BadArgument, "mode %q does not apply to %s", diag.Clip(mode), diag.Count(spatial, "spatial dim"))
	case !ops.HasWord(linearModes, mode) && k.Has("align_corners"):
		return layout.Layout{}, ops.Reject(ops.BadArgument, "align_corners does not apply to mode %q", mode)
	case k.Bool("antialias") && !ops.HasWord("bilinear bicubic", mode):
		return layout.Layout{}, ops.Reject(ops.BadArgument, "antialias does not apply to mode %q", mode)
	case k.Has("size") && k.Bool("recompute_scale_factor"):
		return layout.Layout{}, ops.Reject(ops.BadArgument, "with a size there is no scale factor to recompute")
	case k.Has("size") == k.Has("scale_factor"):
		return layout.Layout{}, ops.Reject(ops.BadArgument, "interpolate takes either size or scale_factor")
	case k.Has("size"):
		sizes, err := exactlyPerDim(k, "size", spatial, 1)
		return resampled(k, sizes), err
	}
	sizes, err := scaledSizes(k, k.X.Shape()[2:])
	return resampled(k, sizes), err
}

func scaledSizes(k *kernel.Call, sizes []dim.Dim) ([]dim.Dim, error) {
	factors, several := ops.Items(k.Value("scale_factor"))
	if !several {
		factors = slices.Repeat([]ops.Value{k.Value("scale_factor")}, len(sizes))
	}
	if len(factors) != len(sizes) {
		return nil, ops.Reject(ops.BadArgument, "scale_factor takes one number or %d", len(sizes))
	}
	for d, size := range sizes {
		scale, known := ops.AsFloat(factors[d])
		number, plain := ops.AsFloat(size)
		switch {
		case known && scale == math.Trunc(scale) && math.Abs(scale) < math.MaxInt32:
			sizes[d] = size.Scale(int64(scale))
		case known && plain && math.Abs(number*scale) < math.MaxInt64:
			sizes[d] = dim.Of(int64(number * scale))
		default:
			return nil, ops.NoRule("this scale_factor with these sizes", "give size instead")
		}
		if !k.AtLeast(sizes[d], 1) {
			return nil, ops.Reject(ops.ShapeMismatch, "scaling a size of %v by %v leaves nothing", size, scale)
		}
	}
	return sizes, nil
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

// maxPool1D has a row-major kernel of its own, which the CPU takes when no gradient is needed.
func maxPool1D(k *kernel.Call) (layout.Layout, error) {
	pooled, err := as2D(pool)(k)
	if err != nil || k.X.Device != "" || k.X.RequiresGrad() && !k.NoGrad {
		return pooled, err
	}
	k.Hidden = nil
	k.Contiguous(k.Input(), ops.ContiguousFormat)
	if k.X.Rank() == 3 && !pooled.Contiguous(k.Env) {
		k.Note(ops.DeviceDependent, "this is the CPU without autograd; on a GPU, or if the input requires grad, the channels stay innermost")
	}
	return k.RowMajorLike(k.Input().With(pooled)), nil
}
