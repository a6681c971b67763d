package torch

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// moduleOptions are the keywords of every module that has parameters.
const moduleOptions = ", *, device: device = None, dtype: dtype = None"

func moduleOps() []ops.Op {
	const (
		conv = "in_channels: size, out_channels: size, kernel_size: sizes, " +
			convSettings + ", bias: truth = True, padding_mode: str = zeros" + moduleOptions
		batchNormSettings = "num_features: size, eps: number = 1e-05, momentum: number | None = 0.1, affine: truth = True" + moduleOptions
	)
	rows := []ops.Op{
		module("Linear", "in_features: size, out_features: size, bias: truth = True"+moduleOptions, kernel.Compute(linearModule), "linear"),
		module("LayerNorm", "normalized_shape: sizes, eps: number = 1e-05, (affine)|elementwise_affine: truth = True, bias: truth = True"+moduleOptions,
			normModule("normalized_shape", layerNorm), "layer_norm"),
		module("RMSNorm", "normalized_shape: sizes, eps: number = None, (affine)|elementwise_affine: truth = True"+moduleOptions,
			normModule("normalized_shape", rmsNorm), "rms_norm"),
		module("GroupNorm", "num_groups: size, num_channels: size, eps: number = 1e-05, affine: truth = True"+moduleOptions,
			normModule("num_channels", groupNorm), "group_norm"),
		module("BatchNorm1d", batchNormSettings, normModule("num_features", batchNormModule(2, 3)), "batch norm"),
		module("BatchNorm2d", batchNormSettings, normModule("num_features", batchNormModule(4, 4)), "batch norm"),
		module("BatchNorm3d", batchNormSettings, normModule("num_features", batchNormModule(5, 5)), "batch norm"),
		module("Conv1d", conv, convModule(1), "conv1d"),
		module("Conv2d", conv, convModule(2), "conv2d"),
		module("Conv3d", conv, convModule(3), "conv3d"),
		module("Embedding", "num_embeddings: size, embedding_dim: size, padding_idx: int = None"+moduleOptions, kernel.Compute(embeddingModule), "embedding"),
		module("Softmax LogSoftmax", "dim: int = None", kernel.Compute(softmax), "softmax"),
		module("Dropout", "p: number = 0.5, "+inPlaceOption, kernel.Run(dropout), "dropout"),
		module("Identity", "", (*ops.Call).Same, "nothing"),
		module("Flatten", "start_dim: int = 1, end_dim: int = -1", flatten, "flatten"),
		module("Unflatten", "dim: int, (sizes)|unflattened_size: any", unflattenModule, "unflatten"),
	}
	for _, a := range activations() {
		if a.modules == "" {
			continue
		}
		settings := strings.TrimPrefix(a.settings, "*, ") // a module takes all of its settings by position
		rows = append(rows, module(a.modules, settings, a.run, "an activation function"))
	}
	const (
		window          = "kernel_size: sizes, stride: sizes = None, padding: sizes = 0, "
		maxPoolSettings = window + "dilation: sizes = 1, *, ceil_mode: bool = False"
		avgPoolSettings = window + "ceil_mode: bool = False, count_include_pad: bool = True"
	)
	return append(rows,
		module("PixelShuffle", "(factor)|upscale_factor: size", kernel.Run(pixelShuffle), "pixel_shuffle"),
		module("PixelUnshuffle", "(factor)|downscale_factor: size", kernel.Run(pixelUnshuffle), "pixel_unshuffle"),
		module("MaxPool2d", maxPoolSettings, kernel.Compute(pool2D), "max_pool2d"),
		module("AvgPool2d", avgPoolSettings, kernel.Compute(pool2D), "avg_pool2d"),
		module("AdaptiveAvgPool2d", "output_size: sizes", kernel.Compute(adaptiveAvgPool(2)), "adaptive_avg_pool2d"),
		module("MaxPool1d", maxPoolSettings, kernel.Compute(maxPool1D), "max_pool1d"),
		module("AvgPool1d", avgPoolSettings, kernel.Compute(as2D(pool2D)), "avg_pool1d"),
		module("AdaptiveAvgPool1d", "output_size: sizes", kernel.Compute(as2D(adaptiveAvgPool(2))), "adaptive_avg_pool1d"),
		module("Upsample", "size: sizes = None, scale_factor: any = None, mode: str = nearest, align_corners: bool = None, "+
			"recompute_scale_factor: truth = None, antialias: truth = False", kernel.Compute(interpolate), "interpolate"),
	)
}

// module returns the row of a module's constructor. forward is the rule for calling the module.
func module(names, settings string, forward ops.Rule, applies string) ops.Op {
	construct := func(c *ops.Call) (ops.Result, error) {
		if dtype := c.DType(layout.Float32); !dtype.Inexact() && c.Value("affine") != ops.Bool(false) {
			return ops.Result{}, ops.Reject(ops.Autograd, "a module's weights require grad, so they cannot be %s", dtype)
		}
		return c.Module(forward)
	}
	return ops.Op{Names: names, Signature: settings, Forms: ops.NN, Copies: ops.Asks, Run: construct, Help: "A module that applies " + applies + "."}
}

// buffer returns a tensor that a module holds, as its constructor makes it.
func buffer(k *kernel.Call, role string, shape ...dim.Dim) kernel.Operand {
	return kernel.Operand{Layout: layout.PackedRowMajor(k.Env, shape, k.DType(layout.Float32)), Role: role, InModule: true}
}

// parameter is a buffer that requires grad, such as a weight.
func parameter(k *kernel.Call, role string, shape ...dim.Dim) kernel.Operand {
	o := buffer(k, role, shape...)
	o.RequiresGrad, k.UsesParameters = true, true
	return o
}

// moduleBias returns the module's bias, or nil if it has none.
func moduleBias(k *kernel.Call, size dim.Dim) *kernel.Operand {
	if !k.Bool("bias") {
		return nil
	}
	return new(parameter(k, "the bias", size))
}

func linearModule(k *kernel.Call) (layout.Layout, error) {
	return applyLinear(k, parameter(k, "the weight", k.Size("out_features"), k.Size("in_features")), moduleBias(k, k.Size("out_features")))
}

func unflattenModule(c *ops.Call) (ops.Result, error) {
	if _, whole := ops.Sizes(c.Value("sizes")); !whole || !ops.IsSequence(c.Value("sizes")) {
		return ops.Result{}, ops.Raise(ops.TypeError, ops.BadArgument, "Unflatten takes its sizes as a tuple of integers")
	}
	return c.Delegate("unflatten", c.X, c.Value("dim"), c.Value("sizes"))
}

func embeddingModule(k *kernel.Call) (layout.Layout, error) {
	return lookUpRows(k, parameter(k, "the weight", k.Size("num_embeddings"), k.Size("embedding_dim")))
}

// normModule gives a norm a weight whose shape is the named argument. The bias is left out, as it changes no answer.
func normModule(shapeName string, norm func(*kernel.Call, affine) (layout.Layout, error)) ops.Rule {
	return kernel.Compute(func(k *kernel.Call) (layout.Layout, error) {
		if !k.Bool("affine") {
			return norm(k, nil)
		}
		return norm(k, affine{parameter(k, "the weight", k.Sizes(shapeName)...)})
	})
}

func convModule(spatial int) ops.Rule {
	return kernel.Compute(func(k *kernel.Call) (layout.Layout, error) {
		if mode := k.Str("padding_mode"); mode != "zeros" {
			return layout.Layout{}, ops.NoRule("padding_mode "+diag.Clip(mode), "apply F.pad first, and give the layer no padding")
		}
		size, err := exactlyPerDim(k, "kernel_size", spatial, 1)
		in, out, groups := k.Size("in_channels"), k.Size("out_channels"), k.Size("groups")
		if err == nil && (!k.AtLeast(groups, 1) || !k.Env.NeedDivisible(in, groups)) {
			err = ops.Raise(ops.ValueError, ops.ShapeMismatch, "%v input channels do not divide into %v groups", in, groups)
		}
		if err == nil && k.Str("padding") == "same" { // the constructor checks the stride
			_, err = convWindow(k, size)
			err = ops.As(ops.ValueError, err)
		}
		if err != nil {
			return layout.Layout{}, err
		}
		return convolve(k, spatial, parameter(k, "the weight", append([]dim.Dim{out, in.FloorDiv(groups)}, size...)...), moduleBias(k, out))
	})
}

func batchNormModule(leastRank, mostRank int) func(*kernel.Call, affine) (layout.Layout, error) {
	return func(k *kernel.Call, _ affine) (layout.Layout, error) {
		if err := kernel.CheckRank(k.Input(), leastRank, mostRank); err != nil {
			return layout.Layout{}, ops.As(ops.ValueError, err)
		}
		return normalizeChannels(k, affine{buffer(k, "the running mean", k.Size("num_features"))}, true)
	}
}
