package torch

import (
	"cmp"

	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// randomFillOp returns the row of a method that overwrites a tensor with random values. check tests its settings.
func randomFillOp(name, settings string, takes kernel.DTypes, check func(*kernel.Call) error, values string) ops.Op {
	return ops.Op{Names: name, Signature: "x, " + settings + ", *" + generator, Forms: ops.Method, Copies: ops.Computes, Random: true,
		Help: "Overwrite with " + values + ".", Run: kernel.Run(func(k *kernel.Call) (ops.Result, error) {
			if err := check(k); err != nil {
				return ops.Result{}, err
			}
			if k.X.Empty(k.Env) { // no kernel runs, so the dtype is not checked
				return k.Written()
			}
			return writtenIf(k, cmp.Or(checkWrite(k, k.X), k.CheckDType(k.X.DType, takes)))
		})}
}

func commonFillOps() []ops.Op {
	return []ops.Op{
		randomFillOp("normal_", "mean: number = 0, std: number = 1", kernel.Inexact, checkDeviation, "normal random values"),
		randomFillOp("uniform_", "from: number = 0, to: number = 1", kernel.Inexact, checkUniform, "uniform random values"),
		randomFillOp("bernoulli_", "p: operand = 0.5", kernel.NonComplex, checkChances, "random zeros and ones"),
	}
}

func randomOps() []ops.Op {
	rows := []ops.Op{
		randomFillOp("exponential_", "lambd: number = 1", kernel.Floats, checkExponential, "exponential random values"),
		randomFillOp("log_normal_", "mean: number = 1, std: number = 2", kernel.Floats, checkPositive("std"), "log-normal random values"),
		randomFillOp("cauchy_", "median: number = 0, sigma: number = 1", kernel.Floats, checkCauchy, "Cauchy random values"),
		randomFillOp("geometric_", "p: number", kernel.Reals, checkGeometric, "geometric random values"),
		randomFillOp("random_", "from: size = ..., to: size = None", kernel.NonComplex, checkRandomRange, "random integers"),
		rules.ComputeOp("bernoulli", "x, p: number = ..., *"+generator, drawBernoulli, "Ones with the chances in x, and else zeros; row-major.").
			WithOut(ops.UnknownOut),
		inForms(ops.Function, rules.ComputeOp("poisson", "x"+generator, drawLike, "Random counts at the rates in x; row-major.").WithOut(ops.UnknownOut)),
		inForms(ops.Function, rules.ComputeOp("binomial", "count: tensor, prob: tensor"+generator, drawBinomial, "Random counts of successes; row-major.").
			WithOut(ops.UnknownOut)),
		{Names: "normal", Signature: "mean: operand = 0, std: operand = 1, size: [sizes] = ..." + factoryOptions + generator, Forms: ops.Function,
			Copies: ops.Computes, Run: drawNormal, Out: ops.UnknownOut, Help: "Random values with a given mean and deviation; row-major."},
	}
	for i := range rows {
		rows[i].Random = true
	}
	return rows
}

func checkDeviation(k *kernel.Call) error {
	if std, _ := ops.AsFloat(k.Value("std")); std < 0 {
		return ops.Reject(ops.OutOfRange, "std cannot be negative, and is %v", std)
	}
	return nil
}

func checkUniform(k *kernel.Call) error {
	return cmp.Or(k.CheckDType(k.X.DType, kernel.Inexact), checkAscending(k, "from", "to"))
}

func checkPositive(name string) func(*kernel.Call) error {
	return func(k *kernel.Call) error {
		if value, known := ops.AsFloat(k.Value(name)); known && value <= 0 {
			return ops.Reject(ops.OutOfRange, "%s must be above 0, and is %v", name, value)
		}
		return nil
	}
}

// checkFloats is for an op that checks the dtype before it looks for a kernel.
func checkFloats(k *kernel.Call) error {
	return ops.As(ops.RuntimeError, k.CheckDType(k.X.DType, kernel.Floats))
}

func checkCauchy(k *kernel.Call) error { return cmp.Or(checkPositive("sigma")(k), checkFloats(k)) }

func checkExponential(k *kernel.Call) error {
	if err := checkPositive("lambd")(k); err != nil || k.X.Empty(k.Env) {
		return err
	}
	return checkFloats(k)
}

func checkChances(k *kernel.Call) error {
	if p := k.Tensor("p"); p != nil && !k.X.Empty(k.Env) {
		return cmp.Or(checkWrite(k, k.X, k.Arg("p")), k.CheckDType(p.DType, kernel.Floats))
	}
	return ops.As(ops.RuntimeError, checkProbability(k))
}

func checkGeometric(k *kernel.Call) error {
	if p, known := ops.AsFloat(k.Value("p")); known && (p <= 0 || p >= 1) {
		return ops.Reject(ops.OutOfRange, "p must lie between 0 and 1, and is %v", p)
	}
	return nil
}

func checkRandomRange(k *kernel.Call) error {
	if !k.Has("to") && (!k.Has("from") || k.Given("to")) {
		return nil
	}
	return checkIntegerRange(k.Call, k.Value("from"), k.Value("to"), k.X.DType)
}

// checkIntegerRange checks the bounds of random integers, and the dtype that is to hold them.
func checkIntegerRange(c *ops.Call, low, high ops.Value, dtype layout.DType) error {
	if dtype.Class() == layout.Complex {
		return ops.Reject(ops.WrongDType, "%s does not draw %s", c.Op.Called(), dtype)
	}
	return rules.CheckRandIntBounds(c, low, high, dtype)
}

// drawLike is the rule of an op that draws a float for each element of its input.
func drawLike(k *kernel.Call) (layout.Layout, error) {
	return k.RowMajorLike(k.Input()), k.CheckDType(k.X.DType, kernel.Floats)
}

func drawBernoulli(k *kernel.Call) (layout.Layout, error) {
	takes, err := kernel.Floats, checkChances(k)
	if k.Has("p") {
		takes = kernel.NonComplex
	}
	if err == nil && !k.X.Empty(k.Env) {
		err = k.CheckDType(k.X.DType, takes)
	}
	return k.RowMajorLike(k.Input()), err
}

func drawBinomial(k *kernel.Call) (layout.Layout, error) {
	count, chance := k.Input(), k.Arg("prob")
	if count.DType != chance.DType || count.DType != layout.Float32 && count.DType != layout.Float64 || k.CheckBroadcastsTo(chance, count.Shape()) != nil {
		return layout.Layout{}, ops.NoRule("binomial of these operands", "give both one float dtype, and count the result's shape")
	}
	return drawLike(k)
}

func drawNormal(c *ops.Call) (ops.Result, error) {
	if err := checkDeviation(&kernel.Call{Call: c}); err != nil {
		return ops.Result{}, err
	}
	switch hasTensors := len(c.Tensors()) > 0; {
	case hasTensors == c.Has("size") || hasTensors && (c.Has("dtype") || c.Has("device") || c.Given("requires_grad")):
		return ops.Result{}, ops.Raise(ops.TypeError, ops.BadArgument, "normal takes either two numbers, a size and options, or a tensor for mean or std")
	case hasTensors:
		return kernel.Compute(normalOfTensors)(c)
	}
	return withFloatCheck(empty, false)(c)
}

func normalOfTensors(k *kernel.Call) (layout.Layout, error) {
	operands, tensors := k.Operands(), k.Tensors()
	dtype := tensors[0].DType
	if dtype.Class() != layout.Floating || tensors[len(tensors)-1].DType != dtype {
		return layout.Layout{}, ops.NoRule("normal unless its tensors share one floating dtype", "convert them first")
	}
	for range 2 { // PyTorch looks for a negative deviation twice, and each search needs it contiguous
		k.Contiguous(k.Arg("std"), ops.ContiguousFormat)
	}
	shape, err := k.Broadcast(kernel.Layouts(operands)...)
	return kernel.WithHistory(layout.PackedRowMajor(k.Env, shape, dtype), operands), cmp.Or(err, k.CheckDType(dtype, kernel.Floats))
}
