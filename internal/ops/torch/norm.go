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

func normOps() []ops.Op {
	const (
		affine  = "weight: tensor = None, bias: tensor = None"
		updates = "momentum: number = 0.1, eps: number = 1e-05"
	)
	return []ops.Op{
		computeOp(ops.Function|ops.Functional, "layer_norm", "x, normalized_shape: [sizes], "+affine+", eps: number = 1e-05, _cudnn|cudnn_enable: bool = True", layerNorm,
			"Normalise the last dims; copies an input that is not contiguous.").WithCUDAAutocast(ops.ToFloat32),
		computeOp(ops.Function|ops.Functional, "rms_norm", "x, normalized_shape: [sizes], weight: tensor = None, eps: number = None", rmsNorm,
			"Scale the last dims by their root mean square.").WithCUDAAutocast(ops.ToFloat32),
		functionalOp("group_norm", "x, num_groups: size, "+affine+", eps: number = 1e-05", groupNorm,
			"Normalise groups of channels; keeps channels_last.").WithCUDAAutocast(ops.ToFloat32),
		functionalOp("batch_norm", "x, running_mean: tensor | None, running_var: tensor | None, "+affine+", training: bool = False, "+updates,
			batchNorm, "Normalise each channel over the batch; keeps channels_last.").WithCUDAAutocast(ops.NoCast),
		functionalOp("instance_norm", "x, running_mean: tensor = None, running_var: tensor = None, "+affine+", use_input_stats: bool = True, "+updates,
			instanceNorm, "Normalise each channel of each sample; copies an input that is not contiguous."),
		functionalOp("normalize", "x, p: number | None = 2, dim: ints | None = 1, eps: number = 1e-12", normalize, "Divide by the norm along a dim.").
			WithOut(ops.StrictOut),
	}
}

// normParameters returns those that a norm has of its weight, bias and running statistics.
func normParameters(k *kernel.Call) (parameters []kernel.Operand) {
	for _, name := range [...]string{"weight", "bias", "running_mean", "running_var"} {
		if k.Has(name) {
			parameters = append(parameters, k.Arg(name))
		}
	}
	return parameters
}

// checkAffine checks a norm's parameters. With a 16-bit input, they may be float32.
func checkAffine(k *kernel.Call, parameters []kernel.Operand, shape ...dim.Dim) error {
	x := k.Input()
	if len(parameters) > 0 && parameters[0].DType == opMathDType(x.DType) {
		x = parameters[0]
	}
	for _, p := range parameters {
		if err := cmp.Or(k.CheckShape(p, shape...), checkSameDType(x, p)); err != nil {
			return err
		}
	}
	return k.CheckDType(k.X.DType, kernel.Floats)
}

// normalizedShape returns the normalized_shape argument, after checking that the input's shape ends with it.
func normalizedShape(k *kernel.Call) []dim.Dim {
	shape, have := k.Sizes("normalized_shape"), k.X.Shape()
	k.RejectIf(len(shape) == 0 || !slices.EqualFunc(have[max(len(have)-len(shape), 0):], shape, k.Env.NeedEq), ops.ShapeMismatch,
		"the input has shape %v, which does not end in the normalised shape %v", ops.Shape(have), ops.Shape(shape))
	return shape
}

// normalizeIn is a kernel that reads the input in a format, and contiguous parameters of a shape.
func normalizeIn(k *kernel.Call, format ops.MemoryFormat, shape ...dim.Dim) layout.Layout {
	x, parameters := k.Contiguous(k.Input(), format), normParameters(k)
	kernel.Check(checkAffine(k, parameters, shape...))
	for _, p := range parameters {
		k.Contiguous(p, ops.ContiguousFormat)
	}
	return k.LayoutIn(format, x.Shape(), x.DType).WithEdgesOf(x.Layout)
}

func layerNorm(k *kernel.Call) layout.Layout {
	return normalizeIn(k, ops.ContiguousFormat, normalizedShape(k)...)
}

// rmsNorm has no kernel of its own on the CPU. It is elementwise ops, whose result is made contiguous unless the
// input is channels-last.
func rmsNorm(k *kernel.Call) layout.Layout {
	shape, weight := normalizedShape(k), normParameters(k)
	if len(weight) > 0 {
		kernel.Check(k.CheckShape(weight[0], shape...))
	}
	kernel.Check(k.CheckDType(k.X.DType, kernel.Inexact))
	k.Note(ops.DeviceDependent, "the CPU builds rms_norm from elementwise ops; a GPU may have one kernel, with other copies")
	x := k.Cast(k.Input(), opMathDType(k.X.DType))
	scale := sumOver(k, x, layout.RowMajor(x.Rank())[x.Rank()-len(shape):])
	for _, by := range append([]kernel.Operand{scale}, weight...) {
		x.Layout = promote(kernel.AnyDType)(k, x, by)
	}
	if x.Role = "its result"; !k.X.LooksChannelsLast(k.Env) {
		x = k.Contiguous(x, ops.ContiguousFormat)
	}
	return k.Cast(x, k.X.DType).Layout
}

func groupNorm(k *kernel.Call) layout.Layout {
	requireValuesPerChannel(k, k.X.Count().FloorDiv(channelGroups(k, "num_groups", 2)))
	format := ops.SuggestFormat(k.Env, k.X.Layout)
	if format != ops.ContiguousFormat {
		k.Note(ops.DeviceDependent, "the CPU keeps channels-last here; a GPU may copy the input to row-major")
	}
	return normalizeIn(k, format, k.X.Axes[1].Size)
}

func batchNorm(k *kernel.Call) layout.Layout {
	x, parameters, fromInput := k.Input(), normParameters(k), k.Bool("training")
	if x.Rank() == 1 && x.Empty(k.Env) && !k.Has("weight") && !k.Has("bias") { // nothing then looks for the channels
		return emptyBatchNorm(k, x)
	}
	if fromInput && x.Rank() > 1 {
		requireValuesPerChannel(k, dim.Product(slices.Delete(x.Shape(), 1, 2)))
	}
	requireChannelNorm(k, parameters, fromInput)
	eps, known := ops.AsFloat(k.Value("eps"))
	k.RaiseIf(known && k.Op.Forms == ops.Functional && (eps < 0 || eps == 0 && fromInput), ops.ValueError, ops.BadArgument, "eps must be above 0, and is %v", eps)
	if x.Empty(k.Env) {
		return emptyBatchNorm(k, x)
	}
	format := ops.SuggestFormat(k.Env, x.Layout)
	switch {
	case slices.ContainsFunc(parameters, func(p kernel.Operand) bool { return !p.Contiguous(k.Env) }):
	case x.Contiguous(k.Env):
		format = ops.ContiguousFormat
	case x.ChannelsLast(k.Env):
		format = ops.ChannelsLastFor(x.Rank())
	}
	return k.LayoutIn(format, x.Shape(), x.DType).WithEdgesOf(x.Layout)
}

// emptyBatchNorm runs no kernel. It is a clone, which is then combined with one number of the weight and of the bias.
func emptyBatchNorm(k *kernel.Call, x kernel.Operand) layout.Layout {
	x.Layout = x.Preserved(k.Env, x.DType)
	for _, name := range [...]string{"weight", "bias"} {
		if k.Has(name) {
			x.Layout = iteratorOutput(k, x.DType, x, k.Number(ops.Float(1)))
		}
	}
	return x.Layout
}

// requireChannelNorm checks batch norm or instance norm. fromInput says that the statistics are not the running ones.
func requireChannelNorm(k *kernel.Call, parameters []kernel.Operand, fromInput bool) {
	x, hasRunning := k.Input(), k.Has("running_mean")
	k.NeedsBindingIf(x.Empty(k.Env) && (k.Op.Name() != "batch_norm" || x.Rank() < 2 || k.Env.IsZero(x.Size(1))), "this norm of an empty tensor")
	kernel.Check(kernel.CheckRank(x, 2, layout.MaxRank))
	k.NoRuleIf(slices.ContainsFunc(parameters, func(p kernel.Operand) bool { return p.Rank() != 1 }),
		"this norm with a parameter that is not a vector", "flatten the parameter")
	k.NoRuleIf(hasRunning != k.Has("running_var"), "one running statistic without the other", "give both or neither")
	k.NoRuleIf(hasRunning && !k.NoGrad && (k.Tensor("running_mean").RequiresGrad() || k.Tensor("running_var").RequiresGrad()),
		"running statistics that require grad", "detach them")
	k.NoRuleIf(x.Empty(k.Env) && (!fromInput && !hasRunning || checkAffine(k, parameters, x.Size(1)) != nil),
		"an empty batch with these parameters, which PyTorch does not check", "give one number for each channel")
	k.RejectIf(!fromInput && !hasRunning, ops.BadArgument, "outside training this norm needs running_mean and running_var")
	kernel.Check(k.CheckDType(x.DType, kernel.Floats), checkAffine(k, parameters, x.Size(1)))
}

// instanceNorm runs as a batch norm of one sample, whose channels are those of all the samples.
func instanceNorm(k *kernel.Call) layout.Layout {
	fromInput, mean := k.Bool("use_input_stats"), k.Tensor("running_mean")
	if mean != nil { // the kernel converts the statistics in some cases
		like := cmp.Or(k.Tensor("weight"), k.X).DType
		k.NoRuleIf(mean.DType != like || k.Has("running_var") && k.Tensor("running_var").DType != like,
			"running statistics of another dtype than the weight, or than the input if there is no weight", "give them that dtype")
	}
	requireChannelNorm(k, normParameters(k), fromInput)
	if fromInput && mean != nil { // they are updated
		kernel.Check(k.CheckOverlap(mean), k.CheckOverlap(k.Tensor("running_var")))
	}
	x := k.Contiguous(k.Input(), ops.ContiguousFormat)
	if fromInput {
		requireValuesPerChannel(k, dim.Product(x.Shape()[2:]))
	}
	return k.RowMajorLike(x)
}

func requireValuesPerChannel(k *kernel.Call, count dim.Dim) {
	k.RaiseIf(k.Op.Forms == ops.Functional && k.Env.IsOne(count), ops.ValueError, ops.ShapeMismatch,
		"each channel has a single value, which has no variance to normalise by")
}

func normalize(k *kernel.Call) layout.Layout {
	x, dims := k.Input(), reducedDims(k)
	kernel.Check(checkDTypeFirst(k, x.DType, kernel.Inexact))
	norm := k.RowMajor(rules.ReducedShape(x.Shape(), dims, true), x.DType.RealPart())
	return promote(kernel.Inexact)(k, x, kernel.Operand{Layout: norm.BroadcastTo(k.Env, x.Shape()), Role: "the norm"})
}
