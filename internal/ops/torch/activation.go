package torch

import (
	"cmp"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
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

func activationOps() []ops.Op {
	var rows []ops.Op
	for _, a := range activations() {
		rows = append(rows, ops.Op{Names: a.functions, Signature: "x, " + a.settings, Forms: ops.Functional, Copies: ops.Computes, Run: a.run,
			Help: "An activation function."})
	}
	return append(rows,
		ops.Op{Names: "softmax log_softmax", Signature: "x, dim|axis: int = ..., dtype: dtype = None", Forms: ops.Method | ops.Function,
			Copies: ops.Computes, Run: kernel.Compute(softmax), InPython: needsDim,
			Help: "Normalise along a dim; copies an input that is not contiguous."},
		functionalOp("softmax log_softmax", "x, dim: int = None, _stacklevel: any = None, dtype: dtype = None", softmax,
			"As the method, but dtype is the fourth argument."),
		ops.Op{Names: "dropout", Signature: "x, p: number = 0.5, training|(train): bool = True, " + inPlaceOption, Forms: ops.Functional,
			Copies: ops.Computes, Run: kernel.Run(dropout), Help: "Zero random elements; returns its input if not training."},
		ops.Op{Names: "dropout", Signature: "x, p: number, (training)|train: bool", Forms: ops.Function, Copies: ops.Computes, Run: kernel.Run(dropout),
			Help: "As F.dropout, which a chain means, but without defaults."},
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
