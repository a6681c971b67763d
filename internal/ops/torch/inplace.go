package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func inPlaceOps() []ops.Op {
	return append([]ops.Op{
		{Names: "copy_", Signature: "x, (src)|other: operand, non_blocking: bool = False", Forms: ops.Method, Copies: ops.Computes,
			Run: kernel.Run(copyInto), Help: "Overwrite with another tensor's values, which broadcast."},
		{Names: "fill_", Signature: "x, value: operand", Forms: methodAndFunction, Copies: ops.Computes, Run: kernel.Run(fill),
			Help: "Overwrite with one value; allowed on an expanded tensor."},
		{Names: "zero_", Signature: "x", Forms: methodAndFunction, Copies: ops.Computes, Run: kernel.Run((*kernel.Call).Written),
			Help: "As fill_(0)."},
		{Names: "masked_fill_", Signature: "x, mask: tensor, value: operand", Forms: ops.Method, Copies: ops.Computes,
			Run: kernel.Run(maskedFillInPlace), Help: "Overwrite where the mask is true."},
	}, commonFillOps()...)
}

// inPlace returns the in-place variant of an elementwise op, which writes the result into its first operand.
func inPlace(rule pointwise) kernel.Rule {
	return func(k *kernel.Call) (ops.Result, error) {
		operands, dtype := k.Operands(), layout.NoDType
		err := kernel.Try(func() { dtype = rule(k, operands...).DType })
		if !ops.IsRejection(err) {
			kernel.Check(err)
		} else if !ops.HasWord("lt_ le_ gt_ ge_ lerp_", k.Op.Called()) { // the checks on the write come first
			dtype, _ = resultType(operands...)
		}
		k.RejectIf(dtype.Kind() > k.X.DType.Kind(), ops.WrongDType, "the result is %s, which cannot be written into a tensor of %s", dtype, k.X.DType)
		return writtenIf(k, checkWrite(k, k.X, operands[1:]...), err)
	}
}

// writtenIf is k.Written, unless one of the checks failed.
func writtenIf(k *kernel.Call, errs ...error) (ops.Result, error) {
	kernel.Check(errs...)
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
	kernel.Check(kernel.CheckRank(k.Arg("value"), 0, 0), rules.CheckFill(k.Call, k.X.Layout, k.Value("value")))
	if k.Tensor("value") != nil {
		kernel.Check(checkWrite(k, k.X))
	}
	return k.Written()
}

func maskedFillInPlace(k *kernel.Call) (ops.Result, error) {
	kernel.Check(checkMaskAndValue(k))
	return writtenIf(k, k.CheckBroadcastsTo(k.Arg("mask"), k.X.Shape()))
}
