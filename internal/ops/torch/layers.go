package torch

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

const inPlaceOption = "inplace: truth = False"

// activation is a function that has a module too.
type activation struct {
	functions, modules string
	settings           string // the parameters after the input
	rule               kernel.Pointwise
}

func activations() []activation {
	return []activation{
		{"relu", "ReLU", inPlaceOption, promote(kernel.Reals)},
		{"gelu", "GELU", "*, approximate: str = none", gelu},
		{"silu", "SiLU", inPlaceOption, promote(kernel.Inexact)},
		{"mish selu hardswish hardsigmoid", "Mish SELU Hardswish Hardsigmoid", inPlaceOption, promote(kernel.Floats)},
		{"elu", "ELU", "alpha: number = 1, " + inPlaceOption, promote(kernel.Floats)},
		{"celu", "CELU", "alpha: number = 1, " + inPlaceOption, celu},
		{"leaky_relu", "LeakyReLU", "negative_slope: number = 0.01, " + inPlaceOption, promote(kernel.Floats)},
		{"softplus", "Softplus", "beta: number = 1, threshold: number = 20", promote(kernel.Floats)},
		{"relu6", "ReLU6", inPlaceOption, preserveFormat(kernel.Reals)},
		{"hardtanh", "Hardtanh", "min_val: number = -1, max_val: number = 1, " + inPlaceOption, hardTanh},
		{"sigmoid tanh", "Sigmoid Tanh", "", promoteToFloat(kernel.AnyDType)},
		{"logsigmoid", "LogSigmoid", "", logSigmoid},
		{"glu", "GLU", "dim: int = -1", glu},
	}
}

func (a activation) run(c *ops.Call) (ops.Result, error) {
	if c.Bool("inplace") {
		return kernel.Run(inPlace(a.rule))(c)
	}
	return kernel.Elementwise(a.rule)(c)
}

func layerOps() []ops.Op {
	const affine = "weight: tensor = None, bias: tensor = None"
	row := func(names, signature string, rule kernel.LayoutRule, help string) ops.Op {
		return ops.Op{Names: names, Signature: signature, Forms: ops.Functional, Copies: ops.Computes, Run: kernel.Compute(rule), Help: help}
	}
	var rows []ops.Op
	for _, a := range activations() {
		rows = append(rows, ops.Op{Names: a.functions, Signature: "x, " + a.settings, Forms: ops.Functional, Copies: ops.Computes, Run: a.run,
			Help: "An activation function."})
	}
	return append(rows,
		ops.Op{Names: "softmax log_softmax", Signature: "x, dim|axis: int = ..., dtype: dtype = None", Forms: ops.Method | ops.Function,
			Copies: ops.Computes, Run: kernel.Compute(softmax), InPython: needsDim,
			Help: "Normalise along a dim; copies an input that is not contiguous."},
		row("softmax log_softmax", "x, dim: int = None, _stacklevel: any = None, dtype: dtype = None", softmax,
			"As the method, but dtype is the fourth argument."),
		ops.Op{Names: "dropout", Signature: "x, p: number = 0.5, training|(train): bool = True, " + inPlaceOption, Forms: ops.Functional,
			Copies: ops.Computes, Run: kernel.Run(dropout), Help: "Zero random elements; returns its input if not training."},
		ops.Op{Names: "dropout", Signature: "x, p: number, (training)|train: bool", Forms: ops.Function, Copies: ops.Computes, Run: kernel.Run(dropout),
			Help: "As F.dropout, which a chain means, but without defaults."},
		row("layer_norm", "x, normalized_shape: [sizes], "+affine+", eps: number = 1e-05", withAffine(layerNorm),
			"Normalise the last dims; copies an input that is not contiguous."),
		row("rms_norm", "x, normalized_shape: [sizes], weight: tensor = None, eps: number = None", withAffine(rmsNorm),
			"Scale the last dims by their root mean square."),
		row("group_norm", "x, num_groups: size, "+affine+", eps: number = 1e-05", withAffine(groupNorm),
			"Normalise groups of channels; keeps channels_last."),
		row("normalize", "x, p: number | None = 2, dim: ints | None = 1, eps: number = 1e-12", normalize, "Divide by the norm along a dim."),
		row("one_hot", "x, num_classes: size = -1", oneHot, "A row of int64 with a single 1, for each index."),
		row("embedding", "x, weight: tensor, padding_idx: int = None", embedding, "Look up a row of the weight for each index."),
	)
}

func gelu(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	if approximate := k.Str("approximate"); approximate != "none" && approximate != "tanh" {
		return layout.Layout{}, ops.Reject(ops.BadArgument, "approximate is \"none\" or \"tanh\", not %q", diag.Clip(approximate))
	}
	return promote(kernel.Floats)(k, operands...)
}

func celu(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	if alpha, known := ops.AsFloat(k.Value("alpha")); known && alpha == 0 {
		return layout.Layout{}, ops.Reject(ops.BadArgument, "celu divides by alpha, which therefore cannot be 0")
	}
	return promote(kernel.Floats)(k, operands...)
}

func hardTanh(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	result, err := preserveFormat(kernel.Reals)(k, operands...)
	return result, cmp.Or(checkAscending(k, "min_val", "max_val"), err)
}

func logSigmoid(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	return k.RowMajorLike(k.Contiguous(operands[0], ops.ContiguousFormat)), k.CheckDType(operands[0].DType, kernel.Floats)
}

func glu(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	x := operands[0]
	d, err := k.Axis("dim", x.Rank())
	if err != nil {
		return layout.Layout{}, err
	}
	if !k.Env.NeedDivisible(x.Size(d), dim.Of(2)) {
		return layout.Layout{}, ops.Reject(ops.ShapeMismatch, "glu halves dim %d, whose size %v is odd", d, x.Size(d))
	}
	return promote(kernel.Floats)(k, x.With(x.WithAxis(d, x.Size(d).FloorDiv(dim.Of(2)), x.Axes[d].Stride)))
}

func softmax(k *kernel.Call) (layout.Layout, error) {
	_, err := k.Axis("dim", wrapRank(k.X))
	x := k.Contiguous(k.Cast(k.Input(), k.DType(k.X.DType)), ops.ContiguousFormat)
	if x.Empty(k.Env) {
		return k.RowMajorLike(x), err
	}
	return k.RowMajorLike(x), cmp.Or(err, k.CheckDType(x.DType, kernel.Floats))
}

func dropout(k *kernel.Call) (ops.Result, error) {
	if err := checkProbability(k); err != nil {
		return ops.Result{}, err
	}
	p, _ := ops.AsFloat(k.Value("p"))
	if p == 0 || k.Has("training") && !k.Bool("training") || k.X.Empty(k.Env) {
		return k.Same()
	}
	k.Note(ops.TrainingOnly, "this is dropout while training; after eval(), or with training=False, it returns its input as it is")
	rule := kernel.Pointwise(func(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
		x := operands[0]
		if p == 1 {
			return promote(kernel.AnyDType)(k, x, x.With(layout.Layout{DType: x.DType}))
		}
		return promote(kernel.Floats)(k, x, x.With(x.Preserved(k.Env, x.DType)))
	})
	return activation{rule: rule}.run(k.Call)
}

func oneHot(k *kernel.Call) (layout.Layout, error) {
	classes := k.Size("num_classes")
	switch {
	case k.X.DType != layout.Int64:
		return layout.Layout{}, ops.Reject(ops.WrongDType, "the indices must be int64, not %s", k.X.DType)
	case k.Env.Eq(classes, dim.Of(-1)):
		return layout.Layout{}, ops.DependsOnData("the number of classes, if it is not given,")
	case !k.AtLeast(classes, 1):
		return layout.Layout{}, ops.Reject(ops.BadArgument, "there must be at least one class, not %v", classes)
	}
	return layout.PackedRowMajor(k.Env, append(k.X.Shape(), classes), layout.Int64), nil
}

func embedding(k *kernel.Call) (layout.Layout, error) { return lookUpRows(k, k.Arg("weight")) }

func lookUpRows(k *kernel.Call, weight kernel.Operand) (layout.Layout, error) {
	indices := k.Operand(k.X, "the indices")
	if err := cmp.Or(kernel.CheckRank(weight, 2, 2), checkIndexDType(indices)); err != nil {
		return layout.Layout{}, err
	}
	k.Reshape(indices, []dim.Dim{indices.Count()}, "the indices are flattened")
	return layout.PackedRowMajor(k.Env, append(indices.Shape(), weight.Size(1)), weight.DType), nil
}

// affine is a norm's weight and bias, if it has them.
type affine []kernel.Operand

func withAffine(norm func(*kernel.Call, affine) (layout.Layout, error)) kernel.LayoutRule {
	return func(k *kernel.Call) (layout.Layout, error) {
		var parameters affine
		for _, name := range [...]string{"weight", "bias"} {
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
	return k.LayoutIn(format, x.Shape(), x.DType).WithEdgesOf(x.Layout), nil
}

// batchNorm is the rule of BatchNorm1d, 2d or 3d. The running statistics are checked as a weight would be.
func batchNorm(leastRank, mostRank int) func(*kernel.Call, affine) (layout.Layout, error) {
	return func(k *kernel.Call, _ affine) (layout.Layout, error) {
		x := k.Input()
		if err := kernel.CheckRank(x, leastRank, mostRank); err != nil {
			return layout.Layout{}, err
		}
		if x.Empty(k.Env) {
			return layout.Layout{}, ops.NeedsBinding("batch norm of an empty tensor")
		}
		format := ops.SuggestFormat(k.Env, x.Layout)
		if x.Contiguous(k.Env) {
			format = ops.ContiguousFormat
		} else if x.ChannelsLast(k.Env) {
			format = ops.ChannelsLastFor(x.Rank())
		}
		statistics := affine{buffer(k, "the running mean", k.Size("num_features"))}
		err := cmp.Or(checkAffine(k, statistics, x.Size(1)), checkValuesPerChannel(k, x.Count().FloorDiv(x.Size(1))))
		return k.LayoutIn(format, x.Shape(), x.DType).WithEdgesOf(x.Layout), err
	}
}

func checkValuesPerChannel(k *kernel.Call, count dim.Dim) error {
	if k.Env.IsOne(count) {
		return ops.Reject(ops.ShapeMismatch, "each channel has a single value, which has no variance to normalise by")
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
