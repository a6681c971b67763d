package torch

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

const inPlaceOption = "inplace: truth = False"

func activationOps() []ops.Op {
	row := func(names, settings string, rule pointwise) ops.Op {
		return ops.Op{Names: names, Signature: "x, " + settings, Forms: ops.Functional, Copies: ops.Computes, Run: optionallyInPlace(rule),
			CUDAAutocast: ops.NoCast, Help: "An activation function."}
	}
	return []ops.Op{
		row("relu", inPlaceOption, relu),
		row("gelu", "*, approximate: str = none", gelu),
		row("silu", inPlaceOption, promote(kernel.Inexact)),
		row("mish selu hardswish hardsigmoid", inPlaceOption, promote(kernel.Floats)),
		row("elu", "alpha: number = 1, "+inPlaceOption, promote(kernel.Floats)),
		row("celu", "alpha: number = 1, "+inPlaceOption, celu),
		row("leaky_relu", "negative_slope: number = 0.01, "+inPlaceOption, promote(kernel.Floats)),
		row("relu6", inPlaceOption, preserveFormat(kernel.Reals)),
		row("hardtanh", "min_val: number = -1, max_val: number = 1, "+inPlaceOption, hardTanh),
		row("hardshrink softshrink", "lambd: number = 0.5", shrink),
		row("sigmoid tanh", "", promoteToFloat(kernel.AnyDType)),
		row("logsigmoid", "", logSigmoid),
		row("glu", "dim: int = -1", glu),
		{Names: "threshold", Signature: "x, threshold: number, value: number, " + inPlaceOption, Forms: ops.Functional, Copies: ops.Computes,
			Run: threshold, Help: "Replace the elements that are not above a threshold."},
		row("softplus", "beta: number = 1, threshold: number = 20", promote(kernel.Floats)).WithCUDAAutocast(ops.ToFloat32),
		functionalOp("prelu", "x, weight: tensor", prelu, "As leaky_relu, with a learned slope for each channel.").WithAutocast(ops.ToLow),
		withCheck(needsDim, methodOp("softmax log_softmax", "x, dim|axis: int = ..., dtype: dtype = None", softmax,
			"Normalise along a dim; copies an input that is not contiguous.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.ToFloat32)),
		functionalOp("softmax log_softmax", "x, dim: int = None, _stacklevel: any = None, dtype: dtype = None", softmax,
			"As the method, but dtype is the fourth argument.").WithCUDAAutocast(ops.ToFloat32),
		{Names: "dropout", Random: true, Signature: "x, p: number = 0.5, training|(train): bool = True, " + inPlaceOption, Forms: ops.Functional,
			Copies: ops.Computes, Run: kernel.Run(dropout), CUDAAutocast: ops.NoCast, Help: "Zero random elements; returns its input if not training."},
		{Names: "dropout", Random: true, Signature: "x, p: number, (training)|train: bool", Forms: ops.Function, Copies: ops.Computes, Run: kernel.Run(dropout),
			CUDAAutocast: ops.NoCast, Help: "As F.dropout, which a chain means, but without defaults."},
		channelDropoutOp("dropout1d", 3), channelDropoutOp("dropout2d", 0), channelDropoutOp("dropout3d", 5),
	}
}

// optionallyInPlace is the rule of an elementwise op that takes inplace=True.
func optionallyInPlace(rule pointwise) ops.Rule {
	return func(c *ops.Call) (ops.Result, error) {
		if c.Bool("inplace") {
			return kernel.Run(inPlace(rule))(c)
		}
		return elementwise(rule)(c)
	}
}

func relu(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	return checkedFirst(kernel.Numeric, promote(kernel.Reals))(k, operands...)
}

func gelu(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	kernel.Check(checkWord(k, "approximate", "none tanh"))
	return promote(kernel.Floats)(k, operands...)
}

func celu(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	alpha, known := ops.AsFloat(k.Value("alpha"))
	k.RejectIf(known && alpha == 0, ops.BadArgument, "celu divides by alpha, so alpha cannot be 0")
	return promote(kernel.Floats)(k, operands...)
}

func hardTanh(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	kernel.Check(checkAscending(k, "min_val", "max_val"))
	return preserveFormat(kernel.Reals)(k, operands...)
}

func logSigmoid(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	kernel.Check(k.CheckDType(operands[0].DType, kernel.Floats))
	return k.RowMajorLike(k.Contiguous(operands[0], ops.ContiguousFormat))
}

func glu(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	x := operands[0]
	kernel.Check(kernel.CheckRank(x, 1, layout.MaxRank))
	d := dimArgument(k)
	k.RejectIf(!k.Env.NeedDivisible(x.Size(d), dim.Of(2)), ops.ShapeMismatch, "glu halves dim %d, whose size %v is odd", d, x.Size(d))
	return promote(kernel.Floats)(k, x.Resized(d, x.Size(d).FloorDiv(dim.Of(2))))
}

func softmax(k *kernel.Call) layout.Layout {
	dimArgument(k)
	x := k.Contiguous(k.Cast(k.Input(), k.DType(k.X.DType)), ops.ContiguousFormat)
	if !x.Empty(k.Env) {
		kernel.Check(k.CheckDType(x.DType, kernel.Floats))
	}
	return k.RowMajorLike(x)
}

func shrink(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	if k.Op.Called() == "softshrink" {
		kernel.Check(checkNotNegative(k, "lambd", ops.BadArgument))
	}
	return promote(kernel.Floats)(k, operands...)
}

// threshold is the one activation that may write to an expanded tensor.
func threshold(c *ops.Call) (ops.Result, error) {
	if !c.Bool("inplace") {
		return elementwise(promote(kernel.Reals))(c)
	}
	return kernel.Run(func(k *kernel.Call) (ops.Result, error) { return writtenIf(k, k.CheckDType(k.X.DType, kernel.Reals)) })(c)
}

func prelu(k *kernel.Call) layout.Layout {
	x, weight := k.Input(), k.Arg("weight")
	kernel.Check(checkSameDType(x, weight), kernel.CheckRank(weight, 0, 1))
	k.RejectIf(!k.Env.IsOne(weight.Count()) && (x.Rank() < 2 || !k.Env.NeedEq(weight.Count(), x.Size(1))), ops.ShapeMismatch,
		"the weight has %v slopes, and must have one, or one for each channel of %v", weight.Count(), ops.Shape(x.Shape()))
	return preserveFormat(kernel.Floats)(k, x)
}

func randomReLU(k *kernel.Call) (ops.Result, error) {
	kernel.Check(checkAscending(k, "lower", "upper"), k.CheckDType(k.X.DType, kernel.Floats))
	x, training := k.Input(), k.Bool("training")
	if training {
		k.Contiguous(x, ops.ContiguousFormat)
	}
	if !k.Bool("inplace") {
		return k.Computed(k.RowMajorLike(x))
	}
	if training { // it writes to a contiguous temporary
		k.Contiguous(x, ops.ContiguousFormat)
	}
	return writtenIf(k, checkWrite(k, k.X))
}

func dropout(k *kernel.Call) (ops.Result, error) {
	return dropWith(k, func(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
		x := operands[0]
		return multiplyByNoise(k, x, x.Preserved(k.Env, x.DType))
	})
}

// dropWith applies a rule of dropout, unless nothing would be dropped.
func dropWith(k *kernel.Call, rule pointwise) (ops.Result, error) {
	kernel.Check(checkProbability(k))
	if p, _ := ops.AsFloat(k.Value("p")); p == 0 || k.Has("training") && !k.Bool("training") || k.X.Empty(k.Env) {
		return k.Same()
	}
	k.Note(ops.TrainingOnly, "this is dropout while training; after eval(), or with training=False, it returns its input as it is")
	return optionallyInPlace(rule)(k.Call)
}

func multiplyByNoise(k *kernel.Call, x kernel.Operand, noise layout.Layout) layout.Layout {
	if p, _ := ops.AsFloat(k.Value("p")); p == 1 {
		return promote(kernel.AnyDType)(k, x, x.With(layout.Layout{DType: x.DType}))
	}
	return checkedFirst(kernel.Inexact, promote(kernel.Floats))(k, x, x.With(noise))
}

func dropChannels(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	x := operands[0]
	if p, _ := ops.AsFloat(k.Value("p")); p == 1 {
		return multiplyByNoise(k, x, x.Layout)
	}
	kernel.Check(kernel.CheckRank(x, 2, layout.MaxRank))
	return multiplyByNoise(k, x, k.RowMajor(append(x.Shape()[:2], ops.WithLeadingOnes(nil, x.Rank()-2)...), x.DType))
}

// channelDropoutOp returns the row of a dropout of whole channels. An input with another rank than batchRank is one
// sample, and gets a batch dim. batchRank is 0 if every input is a batch.
func channelDropoutOp(name string, batchRank int) ops.Op {
	run := func(k *kernel.Call) (ops.Result, error) {
		if batchRank == 0 || k.X.Rank() == batchRank {
			return dropWith(k, dropChannels)
		}
		if batchRank == 3 {
			kernel.Check(kernel.CheckRank(k.Input(), 2, 3))
		}
		batch := &kernel.Call{Call: k.With("x", k.X.WithLayout(rules.Unsqueeze(k.X.Layout, 0)))}
		result := kernel.Must(dropWith(batch, dropChannels))
		k.Notes, result.Tensor.Layout = batch.Notes, result.Tensor.Select(0, dim.Of(0))
		return result, nil
	}
	return ops.Op{Names: name, Signature: "x, p: number = 0.5, training: bool = True, " + inPlaceOption, Forms: ops.Functional, Copies: ops.Computes,
		Run: kernel.Run(run), Random: true, CUDAAutocast: ops.NoCast, Help: "As dropout, but it zeroes whole channels."}
}
