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
		alsoFunction(functionalOp("layer_norm", "x, normalized_shape: [sizes], "+affine+", eps: number = 1e-05", withAffine(layerNorm),
			"Normalise the last dims; copies an input that is not contiguous.").WithCUDAAutocast(ops.ToFloat32)),
		alsoFunction(functionalOp("rms_norm", "x, normalized_shape: [sizes], weight: tensor = None, eps: number = None", withAffine(rmsNorm),
			"Scale the last dims by their root mean square.").WithCUDAAutocast(ops.ToFloat32)),
		functionalOp("group_norm", "x, num_groups: size, "+affine+", eps: number = 1e-05", withAffine(groupNorm),
			"Normalise groups of channels; keeps channels_last.").WithCUDAAutocast(ops.ToFloat32),
		functionalOp("batch_norm", "x, running_mean: tensor | None, running_var: tensor | None, "+affine+", training: bool = False, "+updates,
			withAffine(batchNorm), "Normalise each channel over the batch; keeps channels_last.").WithCUDAAutocast(ops.NoCast),
		functionalOp("instance_norm", "x, running_mean: tensor = None, running_var: tensor = None, "+affine+", use_input_stats: bool = True, "+updates,
			withAffine(instanceNorm), "Normalise each channel of each sample; copies an input that is not contiguous."),
		functionalOp("normalize", "x, p: number | None = 2, dim: ints | None = 1, eps: number = 1e-12", normalize, "Divide by the norm along a dim.").
			WithOut(ops.StrictOut),
	}
}

// affine is those that a norm has of its weight, bias and running statistics.
type affine []kernel.Operand

func withAffine(norm func(*kernel.Call, affine) (layout.Layout, error)) kernel.LayoutRule {
	return func(k *kernel.Call) (layout.Layout, error) {
		var parameters affine
		for _, name := range [...]string{"weight", "bias", "running_mean", "running_var"} {
			if k.Has(name) {
				parameters = append(parameters, k.Arg(name))
			}
		}
		return norm(k, parameters)
	}
}

// checkAffine checks a norm's parameters. With a 16-bit input, they may be float32.
func checkAffine(k *kernel.Call, parameters affine, shape ...dim.Dim) error {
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
func normalizedShape(k *kernel.Call) ([]dim.Dim, error) {
	shape, have := k.Sizes("normalized_shape"), k.X.Shape()
	if len(shape) == 0 || !slices.EqualFunc(have[max(len(have)-len(shape), 0):], shape, k.Env.NeedEq) {
		return nil, ops.Reject(ops.ShapeMismatch, "the input has shape %v, which does not end in the normalised shape %v", ops.Shape(have), ops.Shape(shape))
	}
	return shape, nil
}

func layerNorm(k *kernel.Call, parameters affine) (layout.Layout, error) {
	shape, err := normalizedShape(k)
	x := k.Contiguous(k.Input(), ops.ContiguousFormat)
	for _, p := range parameters {
		k.Contiguous(p, ops.ContiguousFormat)
	}
	return k.RowMajorLike(x), cmp.Or(err, checkAffine(k, parameters, shape...))
}

// rmsNorm has no kernel of its own on the CPU. It is elementwise ops, whose result is made contiguous unless the
// input is channels-last.
func rmsNorm(k *kernel.Call, parameters affine) (layout.Layout, error) {
	shape, err := normalizedShape(k)
	if len(parameters) > 0 {
		err = cmp.Or(err, k.CheckShape(parameters[0], shape...))
	}
	if err = cmp.Or(err, k.CheckDType(k.X.DType, kernel.Inexact)); err != nil {
		return layout.Layout{}, err
	}
	k.Note(ops.DeviceDependent, "the CPU builds rms_norm from elementwise ops; a GPU may have one kernel, with other copies")
	x := k.Cast(k.Input(), opMathDType(k.X.DType))
	scale := sumOver(k, x, layout.RowMajor(x.Rank())[x.Rank()-len(shape):])
	for _, by := range append(affine{scale}, parameters...) {
		if x.Layout, err = promote(kernel.AnyDType)(k, x, by); err != nil {
			return x.Layout, err
		}
	}
	if x.Role = "its result"; !k.X.LooksChannelsLast(k.Env) {
		x = k.Contiguous(x, ops.ContiguousFormat)
	}
	return k.Cast(x, k.X.DType).Layout, nil
}

func groupNorm(k *kernel.Call, parameters affine) (layout.Layout, error) {
	x, groups := k.Input(), k.Size("num_groups")
	if err := kernel.CheckRank(x, 2, layout.MaxRank); err != nil {
		return layout.Layout{}, err
	}
	if !k.AtLeast(groups, 1) || !k.Env.NeedDivisible(x.Size(1), groups) {
		return layout.Layout{}, ops.Reject(ops.ShapeMismatch, "%v channels do not divide into %v groups", x.Size(1), groups)
	}
	if err := cmp.Or(checkValuesPerChannel(k, x.Count().FloorDiv(groups)), checkAffine(k, parameters, x.Size(1))); err != nil {
		return layout.Layout{}, err
	}
	format := ops.SuggestFormat(k.Env, x.Layout)
	if format != ops.ContiguousFormat {
		k.Note(ops.DeviceDependent, "the CPU keeps channels-last here; a GPU may copy the input to row-major")
	}
	k.Contiguous(x, format)
	for _, p := range parameters {
		k.Contiguous(p, ops.ContiguousFormat)
	}
	return k.LayoutIn(format, x.Shape(), x.DType).WithEdgesOf(x.Layout), nil
}

func batchNorm(k *kernel.Call, parameters affine) (layout.Layout, error) {
	x, fromInput := k.Input(), k.Bool("training")
	if x.Rank() == 1 && x.Empty(k.Env) && !k.Has("weight") && !k.Has("bias") { // nothing then looks for the channels
		return emptyBatchNorm(k, x)
	}
	err := checkChannelNorm(k, parameters, fromInput)
	if fromInput && x.Rank() > 1 && (err == nil || ops.IsRejection(err)) { // this check comes first
		err = cmp.Or(checkValuesPerChannel(k, dim.Product(slices.Delete(x.Shape(), 1, 2))), err)
	}
	if err != nil {
		return layout.Layout{}, err
	}
	if eps, known := ops.AsFloat(k.Value("eps")); known && k.Op.Forms == ops.Functional && (eps < 0 || eps == 0 && fromInput) {
		return layout.Layout{}, ops.Raise(ops.ValueError, ops.BadArgument, "eps must be above 0, and is %v", eps)
	}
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
	return k.LayoutIn(format, x.Shape(), x.DType).WithEdgesOf(x.Layout), nil
}

// emptyBatchNorm runs no kernel. It is a clone, which is then combined with one number of the weight and of the bias.
func emptyBatchNorm(k *kernel.Call, x kernel.Operand) (layout.Layout, error) {
	x.Layout = x.Preserved(k.Env, x.DType)
	for _, name := range [...]string{"weight", "bias"} {
		if k.Has(name) {
			x.Layout, _ = iteratorOutput(k, x.DType, x, k.Number(ops.Float(1)))
		}
	}
	return x.Layout, nil
}

// checkChannelNorm checks batch norm or instance norm. fromInput says that the statistics are not the running ones.
func checkChannelNorm(k *kernel.Call, parameters affine, fromInput bool) error {
	switch x := k.Input(); {
	case x.Empty(k.Env) && (k.Op.Name() != "batch_norm" || x.Rank() < 2 || k.Env.IsZero(x.Size(1))):
		return ops.NeedsBinding("this norm of an empty tensor")
	case x.Rank() < 2:
		return kernel.CheckRank(x, 2, layout.MaxRank)
	case slices.ContainsFunc(parameters, func(p kernel.Operand) bool { return p.Rank() != 1 }):
		return ops.NoRule("this norm with a parameter that is not a vector", "flatten the parameter")
	case k.Has("running_mean") != k.Has("running_var"):
		return ops.NoRule("one running statistic without the other", "give both or neither")
	case k.Has("running_mean") && !k.NoGrad && (k.Tensor("running_mean").RequiresGrad() || k.Tensor("running_var").RequiresGrad()):
		return ops.NoRule("running statistics that require grad", "detach them")
	case x.Empty(k.Env) && (!fromInput && !k.Has("running_mean") || checkAffine(k, parameters, x.Size(1)) != nil):
		return ops.NoRule("an empty batch with these parameters, which PyTorch does not check", "give one number for each channel")
	case !fromInput && !k.Has("running_mean"):
		return ops.Reject(ops.BadArgument, "outside training this norm needs running_mean and running_var")
	default:
		return checkAffine(k, parameters, x.Size(1))
	}
}

// instanceNorm runs as a batch norm of one sample, whose channels are those of all the samples.
func instanceNorm(k *kernel.Call, parameters affine) (layout.Layout, error) {
	fromInput := k.Bool("use_input_stats")
	if k.Has("running_mean") && !k.Has("weight") && k.Tensor("running_mean").DType != k.X.DType {
		return layout.Layout{}, ops.NoRule("running statistics of another dtype than the input, without a weight", "give them the input's dtype")
	}
	if err := checkChannelNorm(k, parameters, fromInput); err != nil {
		return layout.Layout{}, err
	}
	if fromInput && k.Has("running_mean") { // they are updated
		if err := cmp.Or(k.CheckOverlap(k.Tensor("running_mean")), k.CheckOverlap(k.Tensor("running_var"))); err != nil {
			return layout.Layout{}, err
		}
	}
	x := k.Contiguous(k.Input(), ops.ContiguousFormat)
	if !fromInput {
		return k.RowMajorLike(x), nil
	}
	return k.RowMajorLike(x), checkValuesPerChannel(k, dim.Product(x.Shape()[2:]))
}

func checkValuesPerChannel(k *kernel.Call, count dim.Dim) error {
	if k.Op.Forms == ops.Functional && k.Env.IsOne(count) {
		return ops.Raise(ops.ValueError, ops.ShapeMismatch, "each channel has a single value, which has no variance to normalise by")
	}
	return nil
}

func normalize(k *kernel.Call) (layout.Layout, error) {
	reduced, err := reducedDims(k)
	if err = cmp.Or(err, k.CheckDType(k.X.DType, kernel.Inexact)); err != nil {
		return layout.Layout{}, err
	}
	x := k.Input()
	norm := layout.PackedRowMajor(k.Env, rules.ReducedShape(x.Shape(), reduced, true), x.DType.RealPart())
	return promote(kernel.Inexact)(k, x, kernel.Operand{Layout: norm.BroadcastTo(k.Env, x.Shape()), Role: "the norm"})
}
