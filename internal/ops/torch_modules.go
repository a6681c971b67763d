package ops

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// placement is the keywords of every module that has parameters.
const placement = ", *, device: device = None, dtype: dtype = None"

func torchModuleOps() []Op {
	const (
		conv      = "in_channels: size, out_channels: size, kernel_size: sizes, " + convSettings + ", bias: truth = True, padding_mode: str = zeros" + placement
		batchNorm = "num_features: size, eps: number = 1e-05, momentum: number | None = 0.1, affine: truth = True" + placement
	)
	rows := []Op{
		module("Linear", "in_features: size, out_features: size, bias: truth = True"+placement, computing(linearModule), "linear"),
		module("LayerNorm", "normalized_shape: sizes, eps: number = 1e-05, (affine)|elementwise_affine: truth = True, bias: truth = True"+placement,
			normModule("normalized_shape", (*kernel).layerNorm), "layer_norm"),
		module("RMSNorm", "normalized_shape: sizes, eps: number = None, (affine)|elementwise_affine: truth = True"+placement,
			normModule("normalized_shape", (*kernel).rmsNorm), "rms_norm"),
		module("GroupNorm", "num_groups: size, num_channels: size, eps: number = 1e-05, affine: truth = True"+placement,
			normModule("num_channels", (*kernel).groupNorm), "group_norm"),
		module("BatchNorm1d", batchNorm, normModule("num_features", batchNormAt(2, 3)), "batch norm"),
		module("BatchNorm2d", batchNorm, normModule("num_features", batchNormAt(4, 4)), "batch norm"),
		module("BatchNorm3d", batchNorm, normModule("num_features", batchNormAt(5, 5)), "batch norm"),
		module("Conv1d", conv, convModule(1), "conv1d"),
		module("Conv2d", conv, convModule(2), "conv2d"),
		module("Conv3d", conv, convModule(3), "conv3d"),
		module("Embedding", "num_embeddings: size, embedding_dim: size, padding_idx: int = None"+placement, computing(embeddingModule), "embedding"),
		module("Softmax LogSoftmax", "dim: int = None", computing(torchSoftmax), "softmax"),
		module("Dropout", "p: number = 0.5, "+inPlaceOption, running(torchDropout), "dropout"),
		module("Identity", "", (*Call).same, "nothing"),
		module("Flatten", "start_dim: int = 1, end_dim: int = -1", torchFlatten, "flatten"),
		module("Unflatten", "dim: int, (sizes)|unflattened_size: any", unflattenModule, "unflatten"),
	}
	for _, a := range activations() {
		settings := strings.TrimPrefix(a.settings, "*, ") // a module takes all of its settings by position
		rows = append(rows, module(a.modules, settings, a.run, "an activation function"))
	}
	for _, r := range resamplers() {
		rows = append(rows, module(r.module, r.settings, r.run, r.function))
	}
	return rows
}

// module makes the row of a constructor. The module that it gives is forward, with the input before the settings.
func module(names, settings string, forward func(*Call) (Result, error), applies string) Op {
	construct := func(c *Call) (Result, error) {
		if dtype := c.dtype(layout.Float32); !dtype.Inexact() && c.Value("affine") != Bool(false) {
			return Result{}, reject(onAutograd, "a module's weights require grad, so they cannot be %s", dtype)
		}
		op := *c.Op
		op.Signature, op.Copies, op.Run = "x, "+settings, Computes, forward
		op.parsed = new(parsedSignature)
		m := &Module{Op: &op}
		for i, p := range c.params {
			if sizes, ok := Sizes(c.values[i]); ok && (p.kind == sizeKind || p.kind == sizesKind) {
				if err := c.checkSizes(sizes); err != nil {
					return Result{}, err
				}
			}
			m.Args = append(m.Args, Arg{Keyword: p.keyword(), Value: c.values[i]})
		}
		return answer(m)
	}
	return Op{Names: names, Signature: settings, Forms: NN, Copies: Asks, Run: construct, Help: "A module that applies " + applies + "."}
}

// buffer returns a tensor that a module holds, as its constructor makes it.
func (k *kernel) buffer(role string, shape ...dim.Dim) operand {
	return operand{Layout: layout.PackedRowMajor(k.Env, shape, k.dtype(layout.Float32)), role: role, ofModule: true}
}

// parameter is a buffer that requires grad, such as a weight.
func (k *kernel) parameter(role string, shape ...dim.Dim) operand {
	o := k.buffer(role, shape...)
	o.learned, k.learned = true, true
	return o
}

// bias returns the module's bias, or nil if it has none.
func (k *kernel) bias(size dim.Dim) *operand {
	if !k.flag("bias") {
		return nil
	}
	bias := k.parameter("the bias", size)
	return &bias
}

func linearModule(k *kernel) (layout.Layout, error) {
	return k.linear(k.parameter("the weight", k.size("out_features"), k.size("in_features")), k.bias(k.size("out_features")))
}

func unflattenModule(c *Call) (Result, error) {
	if _, whole := Sizes(c.Value("sizes")); !whole || !isSequence(c.Value("sizes")) {
		return Result{}, reject(badArgument, "Unflatten takes its sizes as a tuple of integers")
	}
	return c.delegate("unflatten", c.X, c.Value("dim"), c.Value("sizes"))
}

func embeddingModule(k *kernel) (layout.Layout, error) {
	return k.embedding(k.parameter("the weight", k.size("num_embeddings"), k.size("embedding_dim")))
}

// normModule gives a norm its weight, whose shape is the named argument. A bias is shaped alike, and so changes nothing.
func normModule(shapeName string, norm func(*kernel, affine) (layout.Layout, error)) func(*Call) (Result, error) {
	return computing(func(k *kernel) (layout.Layout, error) {
		if !k.flag("affine") {
			return norm(k, nil)
		}
		return norm(k, affine{k.parameter("the weight", k.sizes(shapeName)...)})
	})
}

func convModule(spatial int) func(*Call) (Result, error) {
	return computing(func(k *kernel) (layout.Layout, error) {
		if mode := k.text("padding_mode"); mode != "zeros" {
			return layout.Layout{}, unsupportedForm("padding_mode "+diag.Clip(mode), "apply F.pad first, and give the layer no padding")
		}
		size, err := k.exactlyPerDim("kernel_size", spatial, 1)
		in, out, groups := k.size("in_channels"), k.size("out_channels"), k.size("groups")
		if err == nil && (!k.atLeast(groups, 1) || !k.Env.NeedDivisible(in, groups)) {
			err = reject(shapeMismatch, "%v input channels do not fall into %v groups", in, groups)
		}
		if err != nil {
			return layout.Layout{}, err
		}
		return k.convolve(spatial, k.parameter("the weight", append([]dim.Dim{out, in.FloorDiv(groups)}, size...)...), k.bias(out))
	})
}
