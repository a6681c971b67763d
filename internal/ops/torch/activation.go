package torch

import (
	"cmp"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

const inPlaceOption = "inplace: truth = False"

type activation struct {
	functions string
	settings  string // the parameters after the input
	rule      kernel.Pointwise
}

func activations() []activation {
	return []activation{
		{"relu", inPlaceOption, promote(kernel.Reals)},
		{"gelu", "*, approximate: str = none", gelu},
		{"silu", inPlaceOption, promote(kernel.Inexact)},
		{"mish selu hardswish hardsigmoid", inPlaceOption, promote(kernel.Floats)},
		{"elu", "alpha: number = 1, " + inPlaceOption, promote(kernel.Floats)},
		{"celu", "alpha: number = 1, " + inPlaceOption, celu},
		{"leaky_relu", "negative_slope: number = 0.01, " + inPlaceOption, promote(kernel.Floats)},
		{"relu6", inPlaceOption, preserveFormat(kernel.Reals)},
		{"hardtanh", "min_val: number = -1, max_val: number = 1, " + inPlaceOption, hardTanh},
		{"hardshrink softshrink", "lambd: number = 0.5", shrink},
		{"sigmoid tanh", "", promoteToFloat(kernel.AnyDType)},
		{"logsigmoid", "", logSigmoid},
		{"glu", "dim: int = -1", glu},
	}
}

func (a activation) run(c *ops.Call) (ops.Result, error) {
	if c.Bool("inplace") {
		return kernel.Run(inPlace(a.rule))(c)
	}
	return kernel.Elementwise(a.rule)(c)
}

func activationOps() []ops.Op {
	var rows []ops.Op
	for _, a := range activations() {
		rows = append(rows, ops.Op{Names: a.functions, Signature: "x, " + a.settings, Forms: ops.Functional, Copies: ops.Computes, Run: a.run,
			CUDAAutocast: ops.NoCast, Help: "An activation function."})
	}
	return append(rows,
		ops.Op{Names: "threshold", Signature: "x, threshold: number, value: number, " + inPlaceOption, Forms: ops.Functional, Copies: ops.Computes,
			Run: threshold, Help: "Replace the elements that are not above a threshold."},
		functionalOp("softplus", "x, beta: number = 1, threshold: number = 20", func(k *kernel.Call) (layout.Layout, error) { return promote(kernel.Floats)(k, k.Input()) },
			"An activation function.").WithCUDAAutocast(ops.ToFloat32),
		functionalOp("prelu", "x, weight: tensor", prelu, "As leaky_relu, with a learned slope for each channel.").WithAutocast(ops.ToLow),
		ops.Op{Names: "softmax log_softmax", Signature: "x, dim|axis: int = ..., dtype: dtype = None", Forms: ops.Method | ops.Function,
			Copies: ops.Computes, Run: kernel.Compute(softmax), InPython: needsDim,
			Out: ops.PlainOut, CUDAAutocast: ops.ToFloat32, Help: "Normalise along a dim; copies an input that is not contiguous."},
		functionalOp("softmax log_softmax", "x, dim: int = None, _stacklevel: any = None, dtype: dtype = None", softmax,
			"As the method, but dtype is the fourth argument.").WithCUDAAutocast(ops.ToFloat32),
		ops.Op{Names: "dropout", Random: true, Signature: "x, p: number = 0.5, training|(train): bool = True, " + inPlaceOption, Forms: ops.Functional,
			Copies: ops.Computes, Run: kernel.Run(dropout), CUDAAutocast: ops.NoCast, Help: "Zero random elements; returns its input if not training."},
		ops.Op{Names: "dropout", Random: true, Signature: "x, p: number, (training)|train: bool", Forms: ops.Function, Copies: ops.Computes, Run: kernel.Run(dropout),
			CUDAAutocast: ops.NoCast, Help: "As F.dropout, which a chain means, but without defaults."},
		channelDropoutOp("dropout1d", 3), channelDropoutOp("dropout2d", 0), channelDropoutOp("dropout3d", 5),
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
	if err = cmp.Or(kernel.CheckRank(x, 1, layout.MaxRank), err); err != nil {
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

func shrink(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	if lambd, _ := ops.AsFloat(k.Value("lambd")); lambd < 0 && k.Op.Called() == "softshrink" {
		return layout.Layout{}, ops.Reject(ops.BadArgument, "lambd cannot be negative, and is %v", lambd)
	}
	return promote(kernel.Floats)(k, operands...)
}

// threshold is the one activation that may write to an expanded tensor.
func threshold(c *ops.Call) (ops.Result, error) {
	if !c.Bool("inplace") {
		return kernel.Elementwise(promote(kernel.Reals))(c)
	}
	return kernel.Run(func(k *kernel.Call) (ops.Result, error) { return writtenIf(k, k.CheckDType(k.X.DType, kernel.Reals)) })(c)
}

func prelu(k *kernel.Call) (layout.Layout, error) {
	x, weight := k.Input(), k.Arg("weight")
	err := cmp.Or(checkSameDType(x, weight), kernel.CheckRank(weight, 0, 1))
	if err == nil && !k.Env.IsOne(weight.Count()) && (x.Rank() < 2 || !k.Env.NeedEq(weight.Count(), x.Size(1))) {
		err = ops.Reject(ops.ShapeMismatch, "the weight has %v slopes, and must have one, or one for each channel of %v", weight.Count(), ops.Shape(x.Shape()))
	}
	return x.Preserved(k.Env, x.DType), cmp.Or(err, k.CheckDType(x.DType, kernel.Floats))
}

func dropout(k *kernel.Call) (ops.Result, error) {
	return dropWith(k, func(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
		x := operands[0]
		return multiplyByNoise(k, x, x.Preserved(k.Env, x.DType))
	})
}

// dropWith applies a rule of dropout, unless nothing would be dropped.
func dropWith(k *kernel.Call, rule kernel.Pointwise) (ops.Result, error) {
	if err := checkProbability(k); err != nil {
		return ops.Result{}, err
	}
	if p, _ := ops.AsFloat(k.Value("p")); p == 0 || k.Has("training") && !k.Bool("training") || k.X.Empty(k.Env) {
		return k.Same()
	}
	k.Note(ops.TrainingOnly, "this is dropout while training; after eval(), or with training=False, it returns its input as it is")
	return activation{rule: rule}.run(k.Call)
}

func multiplyByNoise(k *kernel.Call, x kernel.Operand, noise layout.Layout) (layout.Layout, error) {
	if p, _ := ops.AsFloat(k.Value("p")); p == 1 {
		return promote(kernel.AnyDType)(k, x, x.With(layout.Layout{DType: x.DType}))
	}
	return promote(kernel.Floats)(k, x, x.With(noise))
}

func dropChannels(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	x := operands[0]
	if x.Rank() >= 2 {
		shape := append(x.Shape()[:2], ops.WithLeadingOnes(nil, x.Rank()-2)...)
		return multiplyByNoise(k, x, layout.PackedRowMajor(k.Env, shape, x.DType))
	}
	if p, _ := ops.AsFloat(k.Value("p")); p == 1 {
		return multiplyByNoise(k, x, x.Layout)
	}
	return layout.Layout{}, kernel.CheckRank(x, 2, layout.MaxRank)
}

// channelDropoutOp returns the row of a dropout of whole channels. An input with another rank than batchRank is one
// sample, and gets a batch dim. batchRank is 0 if every input is a batch.
func channelDropoutOp(name string, batchRank int) ops.Op {
	run := func(k *kernel.Call) (ops.Result, error) {
		if batchRank == 0 || k.X.Rank() == batchRank {
			return dropWith(k, dropChannels)
		}
		if batchRank == 3 && k.X.Rank() != 2 {
			return ops.Result{}, kernel.CheckRank(k.Input(), 2, 3)
		}
		batch := &kernel.Call{Call: k.With("x", k.X.WithLayout(rules.Unsqueeze(k.X.Layout, 0)))}
		result, err := dropWith(batch, dropChannels)
		if k.Notes = batch.Notes; err == nil {
			result.Tensor.Layout = result.Tensor.Select(0, dim.Of(0))
		}
		return result, err
	}
	return ops.Op{Names: name, Signature: "x, p: number = 0.5, training: bool = True, " + inPlaceOption, Forms: ops.Functional, Copies: ops.Computes,
		Run: kernel.Run(run), Random: true, CUDAAutocast: ops.NoCast, Help: "As dropout, but it zeroes whole channels."}
}
