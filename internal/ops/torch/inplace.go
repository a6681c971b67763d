package torch

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func inPlaceOps() []ops.Op {
	return []ops.Op{
		{Names: "copy_", Signature: "x, (src)|other: operand, non_blocking: bool = False", Forms: ops.Method, Copies: ops.Computes,
			Run: kernel.Run(copyInto), Help: "Overwrite with another tensor's values, which broadcast."},
		{Names: "fill_", Signature: "x, value: operand", Forms: ops.Method, Copies: ops.Computes, Run: kernel.Run(fill),
			Help: "Overwrite with one value; allowed on an expanded tensor."},
		{Names: "zero_", Signature: "x", Forms: ops.Method, Copies: ops.Computes, Run: kernel.Run((*kernel.Call).Written), Help: "As fill_(0)."},
		{Names: "masked_fill_", Signature: "x, mask: tensor, value: operand", Forms: ops.Method, Copies: ops.Computes,
			Run: kernel.Run(maskedFillInPlace), Help: "Overwrite where the mask is true."},
		{Names: "normal_", Signature: "x, mean: number = 0, std: number = 1", Forms: ops.Method, Copies: ops.Computes, Run: kernel.Run(normal),
			Help: "Overwrite with normal random values."},
		{Names: "uniform_", Signature: "x, from: number = 0, to: number = 1", Forms: ops.Method, Copies: ops.Computes, Run: kernel.Run(uniform),
			Help: "Overwrite with uniform random values."},
		{Names: "bernoulli_", Signature: "x, p: number = 0.5", Forms: ops.Method, Copies: ops.Computes, Run: kernel.Run(bernoulli),
			Help: "Overwrite with random zeros and ones."},
	}
}

// inPlace returns the in-place variant of an elementwise op, which writes the result into its first operand.
func inPlace(rule kernel.Pointwise) kernel.Rule {
	return func(k *kernel.Call) (ops.Result, error) {
		operands := k.Operands()
		result, err := rule(k, operands...)
		if ops.IsRejection(err) && !ops.HasWord("lt_ le_ gt_ ge_", k.Op.Called()) { // the checks on the write come first
			result.DType, _ = resultType(operands...)
		} else if err != nil && !ops.IsRejection(err) {
			return ops.Result{}, err
		}
		if result.DType.Kind() > k.X.DType.Kind() {
			return ops.Result{}, ops.Reject(ops.WrongDType, "the result is %s, which cannot be written into a tensor of %s", result.DType, k.X.DType)
		}
		return writtenIf(k, cmp.Or(checkWrite(k, k.X, operands[1:]...), err))
	}
}

// writtenIf is k.Written, unless err is set.
func writtenIf(k *kernel.Call, err error) (ops.Result, error) {
	if err != nil {
		return ops.Result{}, err
	}
	return k.Written()
}

// checkWrite applies PyTorch's checks on a write. They catch only the overlaps that are cheap to detect.
func checkWrite(k *kernel.Call, target *ops.Tensor, sources ...kernel.Operand) error {
	for _, from := range sources {
		if err := k.CheckBroadcastsTo(from, target.Shape()); err != nil {
			return err
		}
	}
	if target.Empty(k.Env) {
		return nil
	}
	for d, a := range target.Axes {
		if k.Env.IsZero(a.Stride) && !k.Env.IsOne(a.Size) {
			return ops.Reject(ops.SelfOverlap, "dim %d has stride 0, so its %v elements share one address and cannot each be written; clone it first",
				d, a.Size)
		}
	}
	if slices.ContainsFunc(sources, func(from kernel.Operand) bool { return partlyOverlap(k, target, from.Tensor) }) {
		return ops.Reject(ops.SelfOverlap, "the write would overwrite values that it has yet to read; clone what is read first")
	}
	return nil
}

// partlyOverlap reports whether two dense tensors share some bytes without being the same view.
func partlyOverlap(k *kernel.Call, a, b *ops.Tensor) bool {
	if b == nil || a.Storage != b.Storage || b.Empty(k.Env) || !a.Dense(k.Env) || !b.Dense(k.Env) {
		return false
	}
	firstA, endA := a.Placed().Extent(k.Env)
	firstB, endB := b.Placed().Extent(k.Env)
	if k.Env.Eq(firstA, firstB) && k.Env.Eq(endA, endB) {
		return !slices.EqualFunc(a.ByteStrides(), b.ByteStrides(), k.Env.Eq)
	}
	return k.Env.Less(firstA, endB) && k.Env.Less(firstB, endA)
}

func fillRandom(k *kernel.Call, takes kernel.DTypes) (ops.Result, error) {
	if k.X.Empty(k.Env) { // no kernel runs, so the dtype is not checked
		return k.Written()
	}
	return inPlace(preserveFormat(takes))(k)
}

func normal(k *kernel.Call) (ops.Result, error) {
	if std, _ := ops.AsFloat(k.Value("std")); std < 0 {
		return ops.Result{}, ops.Reject(ops.OutOfRange, "std cannot be negative, and is %v", std)
	}
	return fillRandom(k, kernel.Inexact)
}

func uniform(k *kernel.Call) (ops.Result, error) {
	if err := checkAscending(k, "from", "to"); err != nil {
		return ops.Result{}, err
	}
	return inPlace(preserveFormat(kernel.Inexact))(k)
}

func bernoulli(k *kernel.Call) (ops.Result, error) {
	if err := checkProbability(k); err != nil {
		return ops.Result{}, ops.As(ops.RuntimeError, err)
	}
	return fillRandom(k, kernel.NonComplex)
}

func checkProbability(k *kernel.Call) error {
	if p, _ := ops.AsFloat(k.Value("p")); p < 0 || p > 1 {
		return ops.Raise(ops.ValueError, ops.OutOfRange, "p is a probability, so it cannot be %v", p)
	}
	return nil
}

// checkAscending checks two arguments that bound a range, where both are known.
func checkAscending(k *kernel.Call, lower, upper string) error {
	low, lowKnown := ops.AsFloat(k.Value(lower))
	high, highKnown := ops.AsFloat(k.Value(upper))
	if lowKnown && highKnown && low > high {
		return ops.Reject(ops.BadArgument, "%s is %v, which is above %s, %v", lower, low, upper, high)
	}
	return nil
}

func copyInto(k *kernel.Call) (ops.Result, error) {
	return writtenIf(k, checkCopy(k, k.X, k.Operand(k.Value("src"), "the source")))
}

// checkCopy checks copy_, which has nothing to do if it is given the very same view.
func checkCopy(k *kernel.Call, target *ops.Tensor, from kernel.Operand) error {
	if t := from.Tensor; t != nil && t.Storage == target.Storage && t.DType == target.DType && k.Env.Eq(t.Offset, target.Offset) &&
		t.HasShape(k.Env, target.Shape()) && slices.EqualFunc(t.ByteStrides(), target.ByteStrides(), k.Env.Eq) {
		return nil
	}
	return checkWrite(k, target, from)
}

func fill(k *kernel.Call) (ops.Result, error) {
	err := cmp.Or(kernel.CheckRank(k.Arg("value"), 0, 0), rules.CheckFill(k.Call, k.X.Layout, k.Value("value")))
	if err == nil && k.Tensor("value") != nil {
		err = checkWrite(k, k.X)
	}
	return writtenIf(k, err)
}

func maskedFillInPlace(k *kernel.Call) (ops.Result, error) {
	if err := checkMaskAndValue(k); err != nil {
		return ops.Result{}, err
	}
	return writtenIf(k, k.CheckBroadcastsTo(k.Arg("mask"), k.X.Shape()))
}
