package ops

import (
	"cmp"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

const inPlaceOption = "inplace: truth = False"

// activation is a function that has a module too.
type activation struct {
	functions, modules string
	settings           string // the parameters after the input
	rule               pointwise
}

func activations() []activation {
	return []activation{
		{"relu", "ReLU", inPlaceOption, promoting(reals)},
		{"gelu", "GELU", "*, approximate: str = none", torchGELU},
		{"silu", "SiLU", inPlaceOption, promoting(inexact)},
		{"mish selu hardswish hardsigmoid", "Mish SELU Hardswish Hardsigmoid", inPlaceOption, promoting(floats)},
		{"elu", "ELU", "alpha: number = 1, " + inPlaceOption, promoting(floats)},
		{"celu", "CELU", "alpha: number = 1, " + inPlaceOption, torchCELU},
		{"leaky_relu", "LeakyReLU", "negative_slope: number = 0.01, " + inPlaceOption, promoting(floats)},
		{"softplus", "Softplus", "beta: number = 1, threshold: number = 20", promoting(floats)},
		{"relu6", "ReLU6", inPlaceOption, preserving(reals)},
		{"hardtanh", "Hardtanh", "min_val: number = -1, max_val: number = 1, " + inPlaceOption, torchHardTanh},
		{"sigmoid tanh", "Sigmoid Tanh", "", floating(anyDType)},
		{"logsigmoid", "LogSigmoid", "", torchLogSigmoid},
		{"glu", "GLU", "dim: int = -1", torchGLU},
	}
}

func (a activation) run(c *Call) (Result, error) {
	if c.flag("inplace") {
		return running(a.rule.inPlace)(c)
	}
	return computing(a.rule.onArguments)(c)
}

func torchLayerOps() []Op {
	const affine = "weight: tensor = None, bias: tensor = None"
	row := func(names, signature string, follow func(*kernel) (layout.Layout, error), help string) Op {
		return Op{Names: names, Signature: signature, Forms: Functional, Copies: Computes, Run: computing(follow), Help: help}
	}
	var rows []Op
	for _, a := range activations() {
		rows = append(rows, Op{Names: a.functions, Signature: "x, " + a.settings, Forms: Functional, Copies: Computes, Run: a.run,
			Help: "An activation function."})
	}
	return append(rows,
		Op{Names: "softmax log_softmax", Signature: "x, dim|axis: int = ..., dtype: dtype = None", Forms: Method | Function,
			Copies: Computes, Run: computing(torchSoftmax), InPython: needsDim,
			Help: "Normalise along a dim; copies an input that is not contiguous."},
		row("softmax log_softmax", "x, dim: int = None, _stacklevel: any = None, dtype: dtype = None", torchSoftmax,
			"As the method, but dtype is the fourth argument."),
		Op{Names: "dropout", Signature: "x, p: number = 0.5, training|(train): bool = True, " + inPlaceOption, Forms: Functional,
			Copies: Computes, Run: running(torchDropout), Help: "Zero random elements; returns its input if not training."},
		Op{Names: "dropout", Signature: "x, p: number, (training)|train: bool", Forms: Function,
			Copies: Computes, Run: running(torchDropout), Help: "As F.dropout, which a chain means, but without defaults."},
		row("layer_norm", "x, normalized_shape: [sizes], "+affine+", eps: number = 1e-05", withAffine((*kernel).layerNorm),
			"Normalise the last dims; copies an input that is not contiguous."),
		row("rms_norm", "x, normalized_shape: [sizes], weight: tensor = None, eps: number = None", withAffine((*kernel).rmsNorm),
			"Scale the last dims by their root mean square."),
		row("group_norm", "x, num_groups: size, "+affine+", eps: number = 1e-05", withAffine((*kernel).groupNorm),
			"Normalise groups of channels; keeps channels_last."),
		row("normalize", "x, p: number | None = 2, dim: ints | None = 1, eps: number = 1e-12", torchNormalize, "Divide by the norm along a dim."),
		row("one_hot", "x, num_classes: size = -1", torchOneHot, "A row of int64 with a single 1, for each index."),
		row("embedding", "x, weight: tensor, padding_idx: int = None", torchEmbedding, "Look up a row of the weight for each index."),
	)
}

func torchGELU(k *kernel, operands ...operand) (layout.Layout, error) {
	if approximate := k.text("approximate"); approximate != "none" && approximate != "tanh" {
		return layout.Layout{}, reject(badArgument, "approximate is \"none\" or \"tanh\", not %q", diag.Clip(approximate))
	}
	return promoting(floats)(k, operands...)
}

func torchCELU(k *kernel, operands ...operand) (layout.Layout, error) {
	if alpha, known := AsFloat(k.Value("alpha")); known && alpha == 0 {
		return layout.Layout{}, reject(badArgument, "celu divides by alpha, which therefore cannot be 0")
	}
	return promoting(floats)(k, operands...)
}

func torchHardTanh(k *kernel, operands ...operand) (layout.Layout, error) {
	result, err := preserving(reals)(k, operands...)
	return result, cmp.Or(k.checkAscending("min_val", "max_val"), err)
}

func torchLogSigmoid(k *kernel, operands ...operand) (layout.Layout, error) {
	return k.rowMajorLike(k.packed(operands[0], ContiguousFormat)), k.checkDomain(operands[0].DType, floats)
}

func torchGLU(k *kernel, operands ...operand) (layout.Layout, error) {
	x := operands[0]
	d, err := axis(k.integer("dim"), x.Rank())
	if err != nil {
		return layout.Layout{}, err
	}
	if !k.Env.NeedDivisible(x.size(d), dim.Of(2)) {
		return layout.Layout{}, reject(shapeMismatch, "glu halves dim %d, whose size %v is odd", d, x.size(d))
	}
	return promoting(floats)(k, x.with(x.WithAxis(d, x.size(d).FloorDiv(dim.Of(2)), x.Axes[d].Stride)))
}

func torchSoftmax(k *kernel) (layout.Layout, error) {
	_, err := axis(k.integer("dim"), k.torchRank())
	x := k.packed(k.cast(k.input(), k.dtype(k.X.DType)), ContiguousFormat)
	if x.Empty(k.Env) {
		return k.rowMajorLike(x), err
	}
	return k.rowMajorLike(x), cmp.Or(err, k.checkDomain(x.DType, floats))
}

func torchDropout(k *kernel) (Result, error) {
	if err := k.checkProbability(); err != nil {
		return Result{}, err
	}
	p, _ := AsFloat(k.Value("p"))
	if p == 0 || k.Has("training") && !k.flag("training") || k.X.Empty(k.Env) {
		return k.same()
	}
	k.note(trainingOnly, "this is dropout while training; after eval(), or with training=False, it returns its input as it is")
	rule := pointwise(func(k *kernel, operands ...operand) (layout.Layout, error) {
		x := operands[0]
		if p == 1 {
			return promoting(anyDType)(k, x, x.with(layout.Layout{DType: x.DType}))
		}
		return promoting(floats)(k, x, x.with(x.Preserved(k.Env, x.DType)))
	})
	return activation{rule: rule}.run(k.Call)
}

func torchOneHot(k *kernel) (layout.Layout, error) {
	classes := k.size("num_classes")
	switch {
	case k.X.DType != layout.Int64:
		return layout.Layout{}, reject(wrongDType, "the indices must be int64, not %s", k.X.DType)
	case k.Env.Eq(classes, dim.Of(-1)):
		return layout.Layout{}, dependsOnData("the number of classes, if it is not given,")
	case !k.atLeast(classes, 1):
		return layout.Layout{}, reject(badArgument, "there must be at least one class, not %v", classes)
	}
	return layout.PackedRowMajor(k.Env, append(k.X.Shape(), classes), layout.Int64), nil
}

func torchEmbedding(k *kernel) (layout.Layout, error) { return k.embedding(k.named("weight")) }

func (k *kernel) embedding(weight operand) (layout.Layout, error) {
	indices := k.operandOf(k.X, "the indices")
	if err := cmp.Or(checkRank(weight, 2, 2), checkIndexDType(indices)); err != nil {
		return layout.Layout{}, err
	}
	k.reshaped(indices, []dim.Dim{indices.Count()}, "the indices are flattened")
	return layout.PackedRowMajor(k.Env, append(indices.Shape(), weight.size(1)), weight.DType), nil
}

func checkIndexDType(index operand) error {
	if index.DType != layout.Int64 && index.DType != layout.Int32 {
		return reject(wrongDType, "%s must be int64 or int32, not %s", index.role, index.DType)
	}
	return nil
}
