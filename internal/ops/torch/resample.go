package torch

import (
	"cmp"
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

func resampleOps() []ops.Op {
	const both = ops.Function | ops.Functional
	return []ops.Op{
		{Names: "pixel_shuffle", Signature: "x, (factor)|upscale_factor: size", Forms: both, Copies: ops.Always, Run: kernel.Run(pixelShuffle),
			Help: "Move channels into height and width; keeps channels_last."},
		{Names: "pixel_unshuffle", Signature: "x, (factor)|downscale_factor: size", Forms: both, Copies: ops.Always, Run: kernel.Run(pixelUnshuffle),
			Help: "Move height and width into channels; keeps channels_last."},
		functionalOp("interpolate", "x, size: sizes = None, scale_factor: any = None, mode: str = nearest, align_corners: bool = None, "+
			"recompute_scale_factor: truth = None, antialias: truth = False", interpolate, "Resize the dims after the channels; keeps channels_last.").
			WithAutocastFor(interpolateCasts),
		functionalOp("grid_sample", "x, grid: tensor, mode: str = bilinear, padding_mode: str = zeros, align_corners: bool = None", gridSample,
			"Read the input at the positions in a grid; row-major.").WithCPUAutocast(ops.ToFloat32).WithCUDAAutocast(ops.ToWidest),
	}
}

// shuffleFactor returns the factor, and the dim of the channels.
func shuffleFactor(k *kernel.Call) (factor dim.Dim, channels int) {
	factor = k.Size("factor")
	k.RejectIf(!k.AtLeast(factor, 1), ops.BadArgument, "the factor must be at least 1, and is %v", factor)
	kernel.Check(kernel.CheckRank(k.Input(), 3, layout.MaxRank))
	return factor, k.X.Rank() - 3
}

func pixelShuffle(k *kernel.Call) (ops.Result, error) {
	r, c := shuffleFactor(k)
	x := k.Input()
	k.RejectIf(!k.Env.NeedDivisible(x.Size(c), r.Mul(r)), ops.ShapeMismatch, "%v channels are not a multiple of the factor's square, %v", x.Size(c), r.Mul(r))
	channels, step := x.Size(c).FloorDiv(r.Mul(r)), x.Axes[c].Stride
	from := x.WithAxis(c, channels, step.Mul(r).Mul(r)).Insert(c+2, r, step.Mul(r)).Insert(c+4, r, step)
	return shufflePixels(k, from, append(x.Shape()[:c], channels, x.Size(-2).Mul(r), x.Size(-1).Mul(r)))
}

func pixelUnshuffle(k *kernel.Call) (ops.Result, error) {
	r, c := shuffleFactor(k)
	x := k.Input()
	k.RejectIf(!k.Env.NeedDivisible(x.Size(-2), r) || !k.Env.NeedDivisible(x.Size(-1), r), ops.ShapeMismatch,
		"the height and width, %v, must be multiples of the factor %v", ops.Shape(x.Shape()[c+1:]), r)
	if x.Empty(k.Env) { // PyTorch then returns a clone, whose shape has not changed
		return clone(k.Call)
	}
	height, width, down, across := x.Size(-2).FloorDiv(r), x.Size(-1).FloorDiv(r), x.Axes[c+1].Stride, x.Axes[c+2].Stride
	from := x.WithAxis(c+1, height, down.Mul(r)).WithAxis(c+2, width, across.Mul(r)).Insert(c+1, r, down).Insert(c+2, r, across)
	return shufflePixels(k, from, append(x.Shape()[:c], x.Size(c).Mul(r).Mul(r), height, width))
}

func shufflePixels(k *kernel.Call, from layout.Layout, shape []dim.Dim) (ops.Result, error) {
	if k.X.LooksChannelsLast(k.Env) {
		k.RejectIf(k.X.Rank() == 5, ops.BadStrides, "the CPU kernel does not take channels_last_3d; make the input contiguous first")
		k.Note(ops.DeviceDependent, "the CPU keeps channels_last here; CUDA may give a row-major result")
	}
	return shuffled(k, from, shape)
}

func channelShuffle(k *kernel.Call) (ops.Result, error) {
	x, groups := k.Input(), channelGroups(k, "groups", 3)
	if x.Empty(k.Env) {
		return k.View(x.Layout)
	}
	perGroup := x.Size(1).FloorDiv(groups)
	return shuffled(k, x.Resized(1, perGroup).Insert(2, groups, x.Axes[1].Stride.Mul(perGroup)), x.Shape())
}

// shuffled is the result of a kernel that reorders elements in the input's format.
func shuffled(k *kernel.Call, from layout.Layout, shape []dim.Dim) (ops.Result, error) {
	kernel.Check(k.CheckDType(k.X.DType, kernel.AnyDType))
	format := ops.SuggestFormat(k.Env, k.X.Layout)
	k.Contiguous(k.Input(), format)
	return k.CopiedFrom(from, k.LayoutIn(format, shape, k.X.DType), ops.Because(ops.AskedToCopy, "%s always copies its result into a new tensor", k.Op.Name()))
}

// channelGroups checks the input's rank, and returns an argument that is a number of groups of its channels.
func channelGroups(k *kernel.Call, name string, leastRank int) dim.Dim {
	x, groups := k.Input(), k.Size(name)
	kernel.Check(kernel.CheckRank(x, leastRank, layout.MaxRank))
	k.RejectIf(!k.AtLeast(groups, 1) || !k.Env.NeedDivisible(x.Size(1), groups), ops.ShapeMismatch, "%v channels do not divide into %v groups", x.Size(1), groups)
	return groups
}

func interpolate(k *kernel.Call) layout.Layout {
	kernel.Check(ops.As(ops.NotImplementedError, checkImage(k, 3, 5)))
	spatial, mode := k.X.Rank()-2, k.Str("mode")
	linearModes := [...]string{"linear", "bilinear bicubic", "trilinear"}[spatial-1]
	isLinear := ops.HasWord(linearModes, mode)
	k.RaiseIf(!isLinear && !ops.HasWord("nearest nearest-exact area", mode), ops.NotImplementedError, ops.BadArgument,
		"mode %q does not apply to %s", diag.Clip(mode), diag.Count(spatial, "spatial dim"))
	k.RaiseIf(!isLinear && k.Has("align_corners"), ops.ValueError, ops.BadArgument, "align_corners does not apply to mode %q", mode)
	k.RaiseIf(k.Bool("antialias") && !ops.HasWord("bilinear bicubic", mode), ops.ValueError, ops.BadArgument, "antialias does not apply to mode %q", mode)
	k.RaiseIf(k.Has("size") && k.Bool("recompute_scale_factor"), ops.ValueError, ops.BadArgument, "with a size there is no scale factor to recompute")
	k.RaiseIf(k.Has("size") == k.Has("scale_factor"), ops.ValueError, ops.BadArgument, "interpolate takes either size or scale_factor")
	sizes := resizedSizes(k, k.X.Shape()[2:])
	switch {
	case mode != "area":
		result := resampled(k, sizes)
		resizeInChannelsLast(k, mode, result)
		return result
	case spatial == 1:
		return as2D(func(image *kernel.Call) layout.Layout { return averageTo(image, ops.WithLeadingOnes(sizes, 2)) })(k)
	}
	return averageTo(k, sizes)
}

// interpolateCasts follows the adaptive pools in the mode area.
func interpolateCasts(c *ops.Call) (cpu, cuda ops.Cast) {
	switch {
	case c.Str("mode") != "area":
		return ops.NoCast, ops.ToFloat32
	case c.X.Rank() == 5:
		return ops.ToFloat32, ops.NoCast
	}
	return ops.NoCast, ops.NoCast
}

// smallImage is the largest height plus width of a result that the CPU always computes in channels_last.
const smallImage = 128

// resizeInChannelsLast records the copies to and from the CPU's vectorised kernel, if that runs. The other follows any strides.
func resizeInChannelsLast(k *kernel.Call, mode string, result layout.Layout) {
	x, format := k.Input(), ops.ChannelsLastFor(result.Rank())
	if x.Rank() == 3 || mode == "bicubic" || k.Bool("antialias") || k.X.Device != "" || x.ChannelsLast(k.Env) && result.ChannelsLast(k.Env) {
		return
	}
	if x.ChannelsLast(k.Env) && k.Env.Less(dim.Of(3), x.Size(1)) || x.Rank() == 4 && k.Env.LessEq(ops.Sum(result.Shape()[2:]), dim.Of(smallImage)) {
		k.Note(ops.DeviceDependent, "the CPU resizes this in channels-last; a GPU may not copy")
		k.Contiguous(x, format)
		k.Contiguous(kernel.Operand{Layout: result, Role: "its result"}, format)
	}
}

func resizedSizes(k *kernel.Call, sizes []dim.Dim) []dim.Dim {
	switch {
	case k.Has("size") && k.Str("mode") == "area":
		return exactlyPerDim(k, "size", len(sizes), 0)
	case k.Has("size"):
		return exactlyPerDim(k, "size", len(sizes), 1)
	}
	factors := oneForEach(k.Value("scale_factor"), len(sizes))
	k.RaiseIf(len(factors) != len(sizes), ops.ValueError, ops.BadArgument, "scale_factor takes one number or %d", len(sizes))
	for d, size := range sizes {
		scaled, known := scaledSize(size, factors[d])
		k.NoRuleIf(!known, "this scale_factor with these sizes", "give size instead")
		k.RejectIf(k.Str("mode") != "area" && !k.AtLeast(scaled, 1), ops.ShapeMismatch, "scaling a size of %v by %v leaves nothing", size, factors[d])
		sizes[d] = scaled
	}
	return sizes
}

// scaledSize multiplies a size and rounds down. It reports false for a named size and a factor that is not whole.
func scaledSize(size dim.Dim, factor ops.Value) (dim.Dim, bool) {
	scale, known := ops.AsFloat(factor)
	number, plain := ops.AsFloat(size)
	switch {
	case known && scale == math.Trunc(scale) && math.Abs(scale) < math.MaxInt32:
		return size.Scale(int64(scale)), true
	case known && plain && math.Abs(number*scale) < math.MaxInt64:
		return dim.Of(int64(number * scale)), true
	}
	return size, false
}

func gridSample(k *kernel.Call) layout.Layout {
	x, grid := k.Input(), k.Arg("grid")
	kernel.Check(ops.As(ops.ValueError, cmp.Or(checkWord(k, "mode", "bilinear nearest bicubic"), checkWord(k, "padding_mode", "zeros border reflection"))))
	kernel.Check(checkImage(k, 4, 5), kernel.CheckRank(grid, x.Rank(), x.Rank()), checkSameDType(x, grid))
	k.RejectIf(k.Str("mode") == "bicubic" && x.Rank() == 5, ops.BadArgument, "mode bicubic does not apply to 3 spatial dims")
	sizes := grid.Shape()[1 : grid.Rank()-1]
	kernel.Check(k.CheckShape(grid, slices.Concat([]dim.Dim{x.Size(0)}, sizes, []dim.Dim{dim.Of(int64(len(sizes)))})...))
	return k.RowMajor(append(x.Shape()[:2], sizes...), x.DType)
}
