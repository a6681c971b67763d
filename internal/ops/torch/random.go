package torch

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// randomFillOp returns the row of a method that overwrites a tensor with random values. check tests its settings.
func randomFillOp(name, settings string, takes kernel.DTypes, check func(*kernel.Call) error, values string) ops.Op {
	return ops.Op{Names: name, Signature: "x, " + settings + ", *" + generator, Forms: ops.Method, Copies: ops.Computes, Random: true,
		Help: "Overwrite with " + values + ".", Run: kernel.Run(func(k *kernel.Call) (ops.Result, error) {
			kernel.Check(check(k))
			return writtenIf(k, checkWrite(k, k.X), checkUnlessEmpty(k, takes))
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
		methodOp("bernoulli", "x, p: number = ..., *"+generator, drawBernoulli, "Ones with the chances in x, and else zeros; row-major.").
			WithOut(ops.UnknownOut),
		computeOp(ops.Function, "poisson", "x"+generator, drawLike, "Random counts at the rates in x; row-major.").WithOut(ops.UnknownOut),
		computeOp(ops.Function, "binomial", "count: tensor, prob: tensor"+generator, drawBinomial, "Random counts of successes; row-major.").
			WithOut(ops.UnknownOut),
		{Names: "normal", Signature: "mean: operand = 0, std: operand = 1, size: [sizes] = ..." + factoryOptions + generator, Forms: ops.Function,
			Copies: ops.Computes, Run: drawNormal, Out: ops.UnknownOut, Help: "Random values with a given mean and deviation; row-major."},
	}
	for i := range rows {
		rows[i].Random = true
	}
	return rows
}

func checkDeviation(k *kernel.Call) error { return checkNotNegative(k, "std", ops.OutOfRange) }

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

func checkCauchy(k *kernel.Call) error {
	return cmp.Or(checkPositive("sigma")(k), checkDTypeFirst(k, k.X.DType, kernel.Floats))
}

func checkExponential(k *kernel.Call) error {
	return cmp.Or(checkPositive("lambd")(k), ops.As(ops.RuntimeError, checkUnlessEmpty(k, kernel.Floats)))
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
func drawLike(k *kernel.Call) layout.Layout {
	kernel.Check(k.CheckDType(k.X.DType, kernel.Floats))
	return rowMajorResult(k)
}

func multinomial(k *kernel.Call) layout.Layout {
	x, count := k.Input(), k.Size("num_samples")
	kernel.Check(kernel.CheckRank(x, 1, 2), checkDTypeFirst(k, x.DType, kernel.Floats))
	k.NeedsBindingIf(x.Empty(k.Env), "drawing from an empty tensor")
	k.RejectIf(!k.AtLeast(count, 1) || !k.Bool("replacement") && !k.Env.NeedLessEq(count, x.Size(-1)), ops.OutOfRange,
		"%v samples cannot be drawn from %v classes", count, x.Size(-1))
	if !k.Bool("replacement") || k.Env.IsOne(count) { // it first looks for invalid probabilities
		k.Contiguous(x, ops.ContiguousFormat)
	}
	return k.RowMajor(append(x.Shape()[:x.Rank()-1], count), layout.Int64)
}

func drawBernoulli(k *kernel.Call) layout.Layout {
	takes := kernel.Floats
	if k.Has("p") {
		takes = kernel.NonComplex
	}
	kernel.Check(checkChances(k), checkUnlessEmpty(k, takes))
	return rowMajorResult(k)
}

func drawBinomial(k *kernel.Call) layout.Layout {
	count, chance := k.Input(), k.Arg("prob")
	k.NoRuleIf(count.DType != chance.DType || checkDTypeIs(count, layout.Float32, layout.Float64) != nil || k.CheckBroadcastsTo(chance, count.Shape()) != nil,
		"binomial of these operands", "give count and prob the same float dtype, and give count the shape of the result")
	return drawLike(k)
}

func drawNormal(c *ops.Call) (ops.Result, error) {
	if err := checkDeviation(&kernel.Call{Call: c}); err != nil {
		return ops.Result{}, err
	}
	switch hasTensors := len(c.Tensors()) > 0; {
	case hasTensors && c.Has("size") && !slices.ContainsFunc(c.Tensors(), func(t *ops.Tensor) bool { return t.Rank() > 0 }):
		return ops.Result{}, ops.NoRule("normal of a tensor with a size", "give numbers")
	case hasTensors == c.Has("size") || hasTensors && (c.Has("dtype") || c.Has("device") || c.Given("requires_grad")):
		return ops.Result{}, ops.Raise(ops.TypeError, ops.BadArgument, "normal takes either two numbers, a size and options, or a tensor for mean or std")
	case hasTensors:
		return compute(normalOfTensors)(c)
	}
	return withFloatCheck(empty, false)(c)
}

func normalOfTensors(k *kernel.Call) layout.Layout {
	tensors := k.Tensors()
	dtype := tensors[0].DType
	k.NoRuleIf(dtype.Class() != layout.Floating || tensors[len(tensors)-1].DType != dtype,
		"normal of tensors that do not share one floating dtype", "convert them first")
	for range 2 { // PyTorch looks for a negative deviation twice, and each search needs it contiguous
		k.Contiguous(k.Arg("std"), ops.ContiguousFormat)
	}
	result := broadcastRowMajor(k, dtype, k.Operands()...)
	kernel.Check(k.CheckDType(dtype, kernel.Floats))
	return result
}
