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

// lossOps returns the ops on scores of classes. The losses that are plain arithmetic are in the Python library.
func lossOps() []ops.Op {
	const signature = "x, target: tensor, weight: tensor = None, size_average: bool = None, ignore_index: size = -100, reduce: bool = None, " +
		"reduction: str = mean"
	return []ops.Op{
		functionalOp("nll_loss", signature, func(k *kernel.Call) (layout.Layout, error) { return negativeLogLikelihood(k, k.Input()) },
			"The score of each target's class, negated; may copy operands that are not contiguous.").WithAutocast(ops.ToFloat32),
		functionalOp("cross_entropy", signature+", label_smoothing: number = 0", crossEntropy,
			"log_softmax, then nll_loss; copies an input that is not contiguous.").WithAutocast(ops.ToFloat32),
		rules.ComputeOp("multinomial", "x, num_samples: size, replacement: bool = False, *, _generator|generator: any = None", multinomial,
			"Draw indices from each row of probabilities; row-major.").WithOut(ops.StrictOut),
	}
}

// reductionOf reads the reduction, which two older arguments override.
func reductionOf(k *kernel.Call) string {
	switch {
	case k.Value("reduce") == ops.Bool(false):
		return "none"
	case k.Value("size_average") == ops.Bool(false):
		return "sum"
	case k.Has("reduce") || k.Has("size_average") || k.Str("reduction") == "elementwise_mean":
		return "mean"
	}
	return k.Str("reduction")
}

func checkReduction(k *kernel.Call) error {
	if reduction := reductionOf(k); !ops.HasWord("none mean sum", reduction) {
		return ops.Raise(ops.ValueError, ops.BadArgument, "reduction is \"none\", \"mean\" or \"sum\", not %q", diag.Clip(reduction))
	}
	return nil
}

// checkScores checks the scores and the weight. It returns the shape of the loss before and after any reduction.
func checkScores(k *kernel.Call, scores kernel.Operand) (samples, result []dim.Dim, err error) {
	if err = cmp.Or(checkReduction(k), kernel.CheckRank(scores, 1, layout.MaxRank), k.CheckDType(scores.DType, kernel.Floats)); err != nil {
		return nil, nil, err
	}
	if scores.Empty(k.Env) {
		return nil, nil, ops.NeedsBinding("a loss of an empty tensor")
	}
	classes := min(1, scores.Rank()-1)
	if weight := k.OptionalArg("weight"); weight != nil {
		if weight.Rank() != 1 || weight.DType != scores.DType || weight.RequiresGrad {
			return nil, nil, ops.NoRule("such a weight for the classes", "give a vector of the input's dtype that does not require grad")
		}
		err = k.CheckShape(*weight, scores.Size(classes))
	}
	if samples = slices.Delete(scores.Shape(), classes, classes+1); reductionOf(k) != "none" {
		return samples, nil, err
	}
	return samples, samples, err
}

func negativeLogLikelihood(k *kernel.Call, scores kernel.Operand) (layout.Layout, error) {
	samples, shape, err := checkScores(k, scores)
	target := k.Arg("target")
	switch {
	case err != nil && samples == nil:
		return layout.Layout{}, err
	case target.DType == layout.Uint8 || scores.Rank() == 1 && target.Rank() == 1:
		return layout.Layout{}, ops.NoRule("this target, which only some kernels take", "give it int64, and one dim less than the input")
	case scores.Rank() > 1 && target.Rank() > 0 && !k.Env.NeedEq(scores.Size(0), target.Size(0)):
		return layout.Layout{}, ops.Raise(ops.ValueError, ops.ShapeMismatch, "the input has %v samples, and the target has %v", scores.Size(0), target.Size(0))
	case err != nil: // about the weight, which is checked after the batch size
		return layout.Layout{}, err
	case target.DType != layout.Int64:
		return layout.Layout{}, ops.Reject(ops.WrongDType, "the target must be int64, not %s", target.DType)
	}
	if k.Has("weight") {
		k.Contiguous(k.Arg("weight"), ops.ContiguousFormat)
	}
	if len(shape) == 0 || scores.Rank() != 2 && scores.Rank() != 4 { // the other kernels follow any strides
		k.Contiguous(scores, ops.ContiguousFormat)
		k.Contiguous(target, ops.ContiguousFormat)
	}
	return layout.PackedRowMajor(k.Env, shape, scores.DType), k.CheckShape(target, samples...)
}

func crossEntropy(k *kernel.Call) (layout.Layout, error) {
	scores, target := k.Contiguous(k.Input(), ops.ContiguousFormat), k.Arg("target")
	smoothing, _ := ops.AsFloat(k.Value("label_smoothing"))
	if smoothing > 1 {
		return layout.Layout{}, ops.Reject(ops.BadArgument, "label_smoothing cannot be above 1, and is %v", smoothing)
	}
	if !target.HasShape(k.Env, scores.Shape()) {
		if smoothing > 0 && reductionOf(k) == "mean" {
			k.CopyTo(target, k.RowMajorLike(target), ops.Because(ops.AskedToCopy, "label smoothing makes a copy to count the targets that are not ignored"))
		}
		return negativeLogLikelihood(k, scores)
	}
	// The target holds a probability for each class.
	_, shape, err := checkScores(k, scores)
	switch {
	case err != nil:
		return layout.Layout{}, err
	case target.DType.Class() != layout.Floating:
		return layout.Layout{}, ops.Reject(ops.WrongDType, "a target of the input's shape holds probabilities, so it cannot be %s", target.DType)
	case k.AtLeast(k.Size("ignore_index"), 0):
		return layout.Layout{}, ops.Reject(ops.BadArgument, "ignore_index does not apply to a target of probabilities")
	case target.DType != scores.DType:
		return layout.Layout{}, ops.NoRule("probabilities of another dtype than the input", "give both one dtype")
	}
	return layout.PackedRowMajor(k.Env, shape, scores.DType), nil
}

func multinomial(k *kernel.Call) (layout.Layout, error) {
	x, count := k.Input(), k.Size("num_samples")
	if err := cmp.Or(kernel.CheckRank(x, 1, 2), k.CheckDType(x.DType, kernel.Floats)); err != nil {
		return layout.Layout{}, err
	}
	if x.Empty(k.Env) {
		return layout.Layout{}, ops.NeedsBinding("drawing from an empty tensor")
	}
	if !k.AtLeast(count, 1) || !k.Bool("replacement") && !k.Env.NeedLessEq(count, x.Size(-1)) {
		return layout.Layout{}, ops.Reject(ops.OutOfRange, "%v samples cannot be drawn from %v classes", count, x.Size(-1))
	}
	if !k.Bool("replacement") || k.Env.IsOne(count) { // it first looks for invalid probabilities
		k.Contiguous(x, ops.ContiguousFormat)
	}
	return layout.PackedRowMajor(k.Env, append(x.Shape()[:x.Rank()-1], count), layout.Int64), nil
}
