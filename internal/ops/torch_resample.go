package ops

import (
	"cmp"
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// resampler is an op on images that has a module with the same settings.
type resampler struct {
	function, module, settings string
	forms                      Form
	copies                     Copies
	run                        func(*Call) (Result, error)
	help                       string
}

func resamplers() []resampler {
	const pool = "kernel_size: sizes, stride: sizes = None, padding: sizes = 0, "
	const both = Function | Functional
	return []resampler{
		{"pixel_shuffle", "PixelShuffle", "(factor)|upscale_factor: size", both, Always, running(torchPixelShuffle),
			"Move channels into height and width; keeps channels_last."},
		{"pixel_unshuffle", "PixelUnshuffle", "(factor)|downscale_factor: size", both, Always, running(torchPixelUnshuffle),
			"Move height and width into channels; keeps channels_last."},
		{"max_pool2d", "MaxPool2d", pool + "dilation: sizes = 1, *, ceil_mode: bool = False", both, Computes, computing(torchPool),
			"The largest of each window; keeps channels_last."},
		{"avg_pool2d", "AvgPool2d", pool + "ceil_mode: bool = False, count_include_pad: bool = True", Functional, Computes, computing(torchPool),
			"The mean of each window; keeps channels_last."},
		{"adaptive_avg_pool2d", "AdaptiveAvgPool2d", "output_size: sizes", Functional, Computes, computing(torchAdaptivePool),
			"Average down to a given height and width; keeps channels_last."},
		{"max_pool1d", "MaxPool1d", pool + "dilation: sizes = 1, *, ceil_mode: bool = False", both, Computes, computing(torchMaxPool1D),
			"The largest of each window along the last dim."},
		{"avg_pool1d", "AvgPool1d", pool + "ceil_mode: bool = False, count_include_pad: bool = True", both, Computes, computing(asImage(torchPool)),
			"As avg_pool2d, on an image of height 1."},
		{"adaptive_avg_pool1d", "AdaptiveAvgPool1d", "output_size: sizes", both, Computes, computing(asImage(torchAdaptivePool)),
			"As adaptive_avg_pool2d, on an image of height 1."},
		{"interpolate", "Upsample", "size: sizes = None, scale_factor: any = None, mode: str = nearest, align_corners: bool = None, " +
			"recompute_scale_factor: truth = None, antialias: truth = False", Functional, Computes, computing(torchInterpolate),
			"Resize the dims after the channels; keeps channels_last."},
	}
}

func torchResampleOps() []Op {
	var rows []Op
	for _, r := range resamplers() {
		rows = append(rows, Op{Names: r.function, Signature: "x, " + r.settings, Forms: r.forms, Copies: r.copies, Run: r.run, Help: r.help})
	}
	return rows
}

// checkShuffle returns the factor, and the dim of the channels.
func (k *kernel) checkShuffle() (factor dim.Dim, channels int, err error) {
	if factor = k.size("factor"); !k.atLeast(factor, 1) {
		return factor, 0, reject(badArgument, "the factor must be at least 1, and is %v", factor)
	}
	return factor, k.X.Rank() - 3, checkRank(k.input(), 3, layout.MaxRank)
}

func torchPixelShuffle(k *kernel) (Result, error) {
	r, c, err := k.checkShuffle()
	if err != nil {
		return Result{}, err
	}
	x := k.input()
	if !k.Env.NeedDivisible(x.size(c), r.Mul(r)) {
		return Result{}, reject(shapeMismatch, "%v channels are no multiple of the factor's square, %v", x.size(c), r.Mul(r))
	}
	channels, step := x.size(c).FloorDiv(r.Mul(r)), x.Axes[c].Stride
	from := x.WithAxis(c, channels, step.Mul(r).Mul(r)).Insert(c+2, r, step.Mul(r)).Insert(c+4, r, step)
	return k.shuffled(from, append(x.Shape()[:c], channels, x.size(-2).Mul(r), x.size(-1).Mul(r)))
}

func torchPixelUnshuffle(k *kernel) (Result, error) {
	r, c, err := k.checkShuffle()
	if err != nil {
		return Result{}, err
	}
	x := k.input()
	if !k.Env.NeedDivisible(x.size(-2), r) || !k.Env.NeedDivisible(x.size(-1), r) {
		return Result{}, reject(shapeMismatch, "the height and width, %v, must be multiples of the factor %v", Shape(x.Shape()[c+1:]), r)
	}
	if x.Empty(k.Env) { // PyTorch then returns a clone, whose shape has not changed
		return torchClone(k.Call)
	}
	height, width, down, across := x.size(-2).FloorDiv(r), x.size(-1).FloorDiv(r), x.Axes[c+1].Stride, x.Axes[c+2].Stride
	from := x.WithAxis(c+1, height, down.Mul(r)).WithAxis(c+2, width, across.Mul(r)).Insert(c+1, r, down).Insert(c+2, r, across)
	return k.shuffled(from, append(x.Shape()[:c], x.size(c).Mul(r).Mul(r), height, width))
}

func (k *kernel) shuffled(from layout.Layout, shape []dim.Dim) (Result, error) {
	format := suggestedFormat(k.Env, k.X.Layout)
	switch format {
	case ChannelsLast3D:
		return Result{}, reject(badStrides, "the CPU kernel does not take channels_last_3d; make the input contiguous first")
	case ChannelsLast:
		k.note(otherDevice, "the CPU keeps channels_last here; CUDA may give a row-major result")
	}
	k.packed(k.input(), format)
	return k.moved(from, k.newIn(format, shape, k.X.DType), Because(AskedToCopy, "%s always writes out its result", k.Op.Name()))
}

// checkImage checks the input of a pool or a resize.
func (k *kernel) checkImage(leastRank, mostRank int) error {
	if err := checkRank(k.input(), leastRank, mostRank); err != nil {
		return err
	}
	if k.X.Empty(k.Env) || k.X.DType.Class() != layout.Floating {
		return unsupportedForm("resampling an empty tensor, or any but floats", "bind the result with --let")
	}
	return k.checkDomain(k.X.DType, floats)
}

// resampled returns a result in the input's format, with other sizes for its last dims.
func (k *kernel) resampled(sizes []dim.Dim) layout.Layout {
	shape := append(k.X.Shape()[:k.X.Rank()-len(sizes)], sizes...)
	return k.newIn(suggestedFormat(k.Env, k.X.Layout), shape, k.X.DType).Continuing(k.X.Layout)
}

func (k *kernel) poolWindow() (window, error) {
	size, sizeErr := k.perDim("kernel_size", 2, 1)
	padding, err := k.perDim("padding", 2, 0)
	w := window{size: size, stride: size, padding: padding, dilation: withLeadingOnes(nil, 2), roundsUp: k.flag("ceil_mode")}
	if err = cmp.Or(sizeErr, err); err == nil && len(k.sizes("stride")) > 0 {
		w.stride, err = k.perDim("stride", 2, 1)
	}
	if err == nil && k.Has("dilation") {
		w.dilation, err = k.perDim("dilation", 2, 1)
	}
	for d := 0; err == nil && d < 2; d++ {
		if !k.Env.NeedLessEq(padding[d].Scale(2), size[d]) {
			err = reject(badArgument, "padding %v is more than half of the window %v", Shape(padding), Shape(size))
		}
	}
	return w, err
}

func torchPool(k *kernel) (layout.Layout, error) {
	w, err := k.poolWindow()
	if err = cmp.Or(err, k.checkImage(3, 4)); err != nil {
		return layout.Layout{}, err
	}
	sizes, err := k.positions(w, k.X.Shape()[k.X.Rank()-2:])
	k.packed(k.input(), suggestedFormat(k.Env, k.X.Layout))
	return k.resampled(sizes), err
}

func torchAdaptivePool(k *kernel) (layout.Layout, error) {
	sizes, err := k.exactlyPerDim("output_size", 2, 0)
	if err != nil {
		return layout.Layout{}, err
	}
	if k.isOne(sizes[0]) && k.isOne(sizes[1]) {
		return k.meanOfImage()
	}
	if err := k.checkImage(3, 4); err != nil {
		return layout.Layout{}, err
	}
	result := k.resampled(sizes)
	if !result.Empty(k.Env) {
		k.packed(k.input(), suggestedFormat(k.Env, k.X.Layout))
	}
	return result, nil
}

// meanOfImage pools to one pixel. As a mean, it reads any strides and any rank; only a tuple has the rank checked first.
func (k *kernel) meanOfImage() (layout.Layout, error) {
	leastRank := 2
	if isSequence(k.Value("output_size")) {
		leastRank = 3
	}
	if err := k.checkImage(leastRank, layout.MaxRank); err != nil {
		return layout.Layout{}, err
	}
	k.castOnCPU(k.input(), widened(k.X.DType))
	pooled := k.resampled(withLeadingOnes(nil, 2))
	if k.X.Rank() != 4 {
		return k.rowMajorLike(k.input().with(pooled)), nil
	}
	return pooled, nil
}

func torchInterpolate(k *kernel) (layout.Layout, error) {
	if err := k.checkImage(3, 5); err != nil {
		return layout.Layout{}, err
	}
	spatial, mode := k.X.Rank()-2, k.text("mode")
	smooth := [...]string{"linear", "bilinear bicubic", "trilinear"}[spatial-1]
	switch {
	case mode == "area":
		return layout.Layout{}, unsupportedForm("interpolation by area", "write it as adaptive_avg_pool2d")
	case !hasWord("nearest nearest-exact "+smooth, mode):
		return layout.Layout{}, reject(badArgument, "mode %q does not apply to %s", diag.Clip(mode), diag.Count(spatial, "spatial dim"))
	case !hasWord(smooth, mode) && k.Has("align_corners"):
		return layout.Layout{}, reject(badArgument, "align_corners does not apply to mode %q", mode)
	case k.flag("antialias") && !hasWord("bilinear bicubic", mode):
		return layout.Layout{}, reject(badArgument, "antialias does not apply to mode %q", mode)
	case k.Has("size") && k.flag("recompute_scale_factor"):
		return layout.Layout{}, reject(badArgument, "with a size there is no scale factor to recompute")
	case k.Has("size") == k.Has("scale_factor"):
		return layout.Layout{}, reject(badArgument, "interpolate takes either size or scale_factor")
	case k.Has("size"):
		sizes, err := k.exactlyPerDim("size", spatial, 1)
		return k.resampled(sizes), err
	}
	sizes, err := k.scaledSizes(k.X.Shape()[2:])
	return k.resampled(sizes), err
}

func (k *kernel) scaledSizes(sizes []dim.Dim) ([]dim.Dim, error) {
	factors, several := Items(k.Value("scale_factor"))
	if !several {
		factors = slices.Repeat([]Value{k.Value("scale_factor")}, len(sizes))
	}
	if len(factors) != len(sizes) {
		return nil, reject(badArgument, "scale_factor takes one number or %d", len(sizes))
	}
	for d, size := range sizes {
		scale, known := AsFloat(factors[d])
		number, plain := AsFloat(size)
		switch {
		case known && scale == math.Trunc(scale) && math.Abs(scale) < math.MaxInt32:
			sizes[d] = size.Scale(int64(scale))
		case known && plain && math.Abs(number*scale) < math.MaxInt64:
			sizes[d] = dim.Of(int64(number * scale))
		default:
			return nil, unsupportedForm("this scale_factor with these sizes", "give size instead")
		}
		if !k.atLeast(sizes[d], 1) {
			return nil, reject(shapeMismatch, "scaling a size of %v by %v leaves nothing", size, scale)
		}
	}
	return sizes, nil
}
