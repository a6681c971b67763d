package torch

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func inPlaceOps() []ops.Op {
	return append([]ops.Op{
		{Names: "copy_", Signature: "x, (src)|other: operand, non_blocking: bool = False", Forms: ops.Method, Copies: ops.Computes,
			Run: kernel.Run(copyInto), Help: "Overwrite with another tensor's values, which broadcast."},
		{Names: "fill_", Signature: "x, value: operand", Forms: ops.Method | ops.Function, Copies: ops.Computes, Run: kernel.Run(fill),
			Help: "Overwrite with one value; allowed on an expanded tensor."},
		{Names: "zero_", Signature: "x", Forms: ops.Method | ops.Function, Copies: ops.Computes, Run: kernel.Run((*kernel.Call).Written),
			Help: "As fill_(0)."},
		{Names: "masked_fill_", Signature: "x, mask: tensor, value: operand", Forms: ops.Method, Copies: ops.Computes,
			Run: kernel.Run(maskedFillInPlace), Help: "Overwrite where the mask is true."},
	}, commonFillOps()...)
}

// inPlace returns the in-place variant of an elementwise op, which writes the result into its first operand.
func inPlace(rule kernel.Pointwise) kernel.Rule {
	return func(k *kernel.Call) (ops.Result, error) {
		operands := k.Operands()
		result, err := rule(k, operands...)
		if ops.IsRejection(err) && !ops.HasWord("lt_ le_ gt_ ge_ lerp_", k.Op.Called()) { // the checks on the write come first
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
	return k.CheckOverlap(target, each.Map(sources, func(from kernel.Operand) *ops.Tensor { return from.Tensor })...)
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
