package torch

import (
	"cmp"
	"math"
	"slices"
	"strings"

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
	return k.CopiedFrom(from, k.LayoutIn(format, shape, k.X.DType), ops.Because(ops.AskedToCopy, "%s always copies its result into a new tensor", k.Op.Name()))
}

// checkImage checks the input of a pool or a resize.
func checkImage(k *kernel.Call, leastRank, mostRank int) error {
	if err := kernel.CheckRank(k.Input(), leastRank, mostRank); err != nil {
		return err
	}
	isBatch := k.X.Rank() == mostRank || mostRank-leastRank > 1 || k.Op.Name() == "grid_sample"
	if k.X.Empty(k.Env) && !(isBatch && hasOnlyEmptyBatch(k, k.Input())) || k.X.DType.Class() != layout.Floating && !takesIntegers(k) {
		return ops.NeedsBinding("resampling an empty image, or one of " + k.X.DType.String())
	}
	return k.CheckDType(k.X.DType, kernel.Reals)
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

// hasOnlyEmptyBatch reports whether an empty tensor would have elements if it had a sample.
func hasOnlyEmptyBatch(k *kernel.Call, o kernel.Operand) bool {
	return !slices.ContainsFunc(o.Shape()[1:], k.Env.IsZero)
}

// resampled returns a result in the input's format, with other sizes for its last dims.
func resampled(k *kernel.Call, sizes []dim.Dim) layout.Layout {
	shape := append(k.X.Shape()[:k.X.Rank()-len(sizes)], sizes...)
	return k.LayoutIn(ops.SuggestFormat(k.Env, k.X.Layout), shape, k.X.DType).WithEdgesOf(k.X.Layout)
}

func interpolate(k *kernel.Call) (layout.Layout, error) {
	if err := checkImage(k, 3, 5); err != nil {
		return layout.Layout{}, ops.As(ops.NotImplementedError, err)
	}
	spatial, mode := k.X.Rank()-2, k.Str("mode")
	linearModes := [...]string{"linear", "bilinear bicubic", "trilinear"}[spatial-1]
	switch {
	case !ops.HasWord("nearest nearest-exact area "+linearModes, mode):
		return layout.Layout{}, ops.Raise(ops.NotImplementedError, ops.BadArgument, "mode %q does not apply to %s", diag.Clip(mode), diag.Count(spatial, "spatial dim"))
	case !ops.HasWord(linearModes, mode) && k.Has("align_corners"):
		return layout.Layout{}, ops.Raise(ops.ValueError, ops.BadArgument, "align_corners does not apply to mode %q", mode)
	case k.Bool("antialias") && !ops.HasWord("bilinear bicubic", mode):
		return layout.Layout{}, ops.Raise(ops.ValueError, ops.BadArgument, "antialias does not apply to mode %q", mode)
	case k.Has("size") && k.Bool("recompute_scale_factor"):
		return layout.Layout{}, ops.Raise(ops.ValueError, ops.BadArgument, "with a size there is no scale factor to recompute")
	case k.Has("size") == k.Has("scale_factor"):
		return layout.Layout{}, ops.Raise(ops.ValueError, ops.BadArgument, "interpolate takes either size or scale_factor")
	}
	sizes, err := resizedSizes(k, k.X.Shape()[2:])
	switch {
	case err != nil:
		return layout.Layout{}, err
	case mode != "area":
		result := resampled(k, sizes)
		resizeInChannelsLast(k, mode, result)
		return result, nil
	case spatial == 1:
		return as2D(func(image *kernel.Call) (layout.Layout, error) {
			return averageTo(image, ops.WithLeadingOnes(sizes, 2))
		})(k)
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

func resizedSizes(k *kernel.Call, sizes []dim.Dim) ([]dim.Dim, error) {
	switch {
	case k.Has("size") && k.Str("mode") == "area":
		return exactlyPerDim(k, "size", len(sizes), 0)
	case k.Has("size"):
		return exactlyPerDim(k, "size", len(sizes), 1)
	}
	factors, several := ops.Items(k.Value("scale_factor"))
	if !several {
		factors = slices.Repeat([]ops.Value{k.Value("scale_factor")}, len(sizes))
	}
	if len(factors) != len(sizes) {
		return nil, ops.Raise(ops.ValueError, ops.BadArgument, "scale_factor takes one number or %d", len(sizes))
	}
	for d, size := range sizes {
		var known bool
		if sizes[d], known = scaledSize(size, factors[d]); !known {
			return nil, ops.NoRule("this scale_factor with these sizes", "give size instead")
		}
		if k.Str("mode") != "area" && !k.AtLeast(sizes[d], 1) {
			return nil, ops.Reject(ops.ShapeMismatch, "scaling a size of %v by %v leaves nothing", size, factors[d])
		}
	}
	return sizes, nil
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

func gridSample(k *kernel.Call) (layout.Layout, error) {
	x, grid, mode, padding := k.Input(), k.Arg("grid"), k.Str("mode"), k.Str("padding_mode")
	if !ops.HasWord("bilinear nearest bicubic", mode) || !ops.HasWord("zeros border reflection", padding) {
		return layout.Layout{}, ops.Raise(ops.ValueError, ops.BadArgument, "the modes are bilinear, nearest and bicubic, and the padding modes are "+
			"zeros, border and reflection; here they are %q and %q", diag.Clip(mode), diag.Clip(padding))
	}
	if err := cmp.Or(checkImage(k, 4, 5), kernel.CheckRank(grid, x.Rank(), x.Rank()), checkSameDType(x, grid)); err != nil {
		return layout.Layout{}, err
	}
	if mode == "bicubic" && x.Rank() == 5 {
		return layout.Layout{}, ops.Reject(ops.BadArgument, "mode bicubic does not apply to 3 spatial dims")
	}
	sizes := grid.Shape()[1 : grid.Rank()-1]
	err := k.CheckShape(grid, slices.Concat([]dim.Dim{x.Size(0)}, sizes, []dim.Dim{dim.Of(int64(len(sizes)))})...)
	return layout.PackedRowMajor(k.Env, append(x.Shape()[:2], sizes...), x.DType), err
}
