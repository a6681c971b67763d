package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// lossOps returns the ops on scores of classes. The losses that are plain arithmetic are in the Python library.
func lossOps() []ops.Op {
	const signature = "x, target: tensor, weight: tensor = None, size_average: bool = None, ignore_index: size = -100, reduce: bool = None, " +
		"reduction: str = mean"
	return []ops.Op{
		functionalOp("nll_loss", signature, func(k *kernel.Call) layout.Layout { return negativeLogLikelihood(k, k.Input()) },
			"The score of each target's class, negated; may copy operands that are not contiguous.").WithAutocast(ops.ToFloat32),
		functionalOp("cross_entropy", signature+", label_smoothing: number = 0", crossEntropy,
			"log_softmax, then nll_loss; copies an input that is not contiguous.").WithAutocast(ops.ToFloat32),
		methodOp("multinomial", "x, num_samples: size, replacement: bool = False, *, _generator|generator: any = None", multinomial,
			"Draw indices from each row of probabilities; row-major.").WithOut(ops.StrictOut),
	}
}

// reductionOf checks the reduction, and returns it. Two older arguments override it.
func reductionOf(k *kernel.Call) string {
	switch {
	case k.Value("reduce") == ops.Bool(false):
		return "none"
	case k.Value("size_average") == ops.Bool(false):
		return "sum"
	case k.Has("reduce") || k.Has("size_average") || k.Str("reduction") == "elementwise_mean":
		return "mean"
	}
	kernel.Check(ops.As(ops.ValueError, checkWord(k, "reduction", "none mean sum")))
	return k.Str("reduction")
}

// perSample returns the layout of a loss that has these sizes unless it is reduced.
func perSample(k *kernel.Call, sizes ...dim.Dim) layout.Layout {
	if reductionOf(k) != "none" {
		sizes = nil
	}
	return k.RowMajor(sizes, k.X.DType)
}

// readScores checks the scores and the kind of the weight. It returns the number of classes, and the shape of the other dims.
func readScores(k *kernel.Call, scores kernel.Operand) (classes dim.Dim, samples []dim.Dim) {
	reductionOf(k)
	kernel.Check(kernel.CheckRank(scores, 1, layout.MaxRank), k.CheckDType(scores.DType, kernel.Floats))
	k.NeedsBindingIf(scores.Empty(k.Env), "a loss of an empty tensor")
	weight, d := k.OptionalArg("weight"), min(1, scores.Rank()-1)
	k.NoRuleIf(weight != nil && (weight.Rank() != 1 || weight.DType != scores.DType || weight.RequiresGrad),
		"this weight for the classes", "give a vector of the input's dtype that does not require grad")
	return scores.Size(d), slices.Delete(scores.Shape(), d, d+1)
}

func negativeLogLikelihood(k *kernel.Call, scores kernel.Operand) layout.Layout {
	classes, samples := readScores(k, scores)
	target, result := k.Arg("target"), perSample(k, samples...)
	k.NoRuleIf(target.DType == layout.Uint8 || scores.Rank() == 1 && target.Rank() == 1,
		"this target, which only some kernels take", "give it int64, and one dim less than the input")
	if scores.Rank() > 1 {
		kernel.Check(ops.As(ops.ValueError, kernel.CheckRank(target, 1, layout.MaxRank)))
		k.RaiseIf(!k.Env.NeedEq(scores.Size(0), target.Size(0)), ops.ValueError, ops.ShapeMismatch,
			"the input has %v samples, and the target has %v", scores.Size(0), target.Size(0))
	}
	if k.Has("weight") {
		kernel.Check(k.CheckShape(k.Contiguous(k.Arg("weight"), ops.ContiguousFormat), classes))
	}
	kernel.Check(checkDTypeIs(target, layout.Int64))
	if result.Rank() == 0 || scores.Rank() != 2 && scores.Rank() != 4 { // the other kernels follow any strides
		k.Contiguous(scores, ops.ContiguousFormat)
		k.Contiguous(target, ops.ContiguousFormat)
	}
	kernel.Check(k.CheckShape(target, samples...))
	return result
}

func crossEntropy(k *kernel.Call) layout.Layout {
	scores, target := k.Contiguous(k.Input(), ops.ContiguousFormat), k.Arg("target")
	smoothing, _ := ops.AsFloat(k.Value("label_smoothing"))
	k.RejectIf(smoothing > 1, ops.BadArgument, "label_smoothing cannot be above 1, and is %v", smoothing)
	if !target.HasShape(k.Env, scores.Shape()) {
		if smoothing > 0 && reductionOf(k) == "mean" {
			k.CopyTo(target, k.RowMajorLike(target), ops.Because(ops.AskedToCopy, "label smoothing makes a copy to count the targets that are not ignored"))
		}
		return negativeLogLikelihood(k, scores)
	}
	// The target holds a probability for each class.
	classes, samples := readScores(k, scores)
	if k.Has("weight") {
		kernel.Check(k.CheckShape(k.Arg("weight"), classes))
	}
	k.RejectIf(target.DType.Class() != layout.Floating, ops.WrongDType, "a target of the input's shape holds probabilities, so it cannot be %s", target.DType)
	k.RejectIf(k.AtLeast(k.Size("ignore_index"), 0), ops.BadArgument, "ignore_index does not apply to a target of probabilities")
	k.NoRuleIf(target.DType != scores.DType, "probabilities of another dtype than the input", "give both one dtype")
	return perSample(k, samples...)
}

func rareLossOps() []ops.Op {
	const reduces = "size_average: bool = None, reduce: bool = None, reduction: str = mean"
	return []ops.Op{
		functionalOp("multi_margin_loss", "x, target: tensor, p: int = 1, margin: number = 1, weight: tensor = None, "+reduces, multiMargin,
			"The hinge loss of one class for each sample; copies operands that are not contiguous.").WithAutocast(ops.ToFloat32),
		functionalOp("multilabel_margin_loss", "x, target: tensor, "+reduces, multiLabelMargin, "As multi_margin_loss, with several classes for each sample.").
			WithAutocast(ops.ToFloat32),
		functionalOp("ctc_loss", "log_probs: tensor, targets: tensor, input_lengths: any, target_lengths: any, blank: size = 0, "+
			"reduction: str = mean, zero_infinity: bool = False", ctcLoss, "The loss of a sequence of labels over all of its alignments.").
			WithCPUAutocast(ops.ToFloat32),
	}
}

// marginScores checks a margin loss, records its copies, and returns how many samples and classes it has.
func marginScores(k *kernel.Call) (samples, classes dim.Dim) {
	x, target := k.Input(), k.Arg("target")
	reductionOf(k)
	kernel.Check(kernel.CheckRank(x, 0, 2))
	k.NoRuleIf(x.Empty(k.Env), "this loss of an empty tensor", "give it a sample")
	kernel.Check(checkWideFloats(k, x.DType), checkDTypeIs(target, layout.Int64))
	k.Contiguous(x, ops.ContiguousFormat)
	k.Contiguous(target, ops.ContiguousFormat)
	shape := ops.WithLeadingOnes(x.Shape(), 2)
	return shape[0], shape[1]
}

// checkCount checks a vector's length. A 0-d tensor counts as a vector of one.
func checkCount(k *kernel.Call, o kernel.Operand, count dim.Dim) error {
	if o.Rank() == 0 && k.Env.NeedEq(count, dim.Of(1)) {
		return nil
	}
	return k.CheckShape(o, count)
}

func multiMargin(k *kernel.Call) layout.Layout {
	target, weight, p := k.Arg("target"), k.OptionalArg("weight"), k.Int("p")
	k.RaiseIf(p != 1 && p != 2, ops.ValueError, ops.BadArgument, "p is 1 or 2, not %d", p)
	if weight != nil {
		kernel.Check(ops.As(ops.ValueError, kernel.CheckRank(*weight, 1, 1)))
	}
	samples, classes := marginScores(k)
	if weight != nil {
		kernel.Check(k.CheckShape(k.Contiguous(*weight, ops.ContiguousFormat), classes), checkSameDType(k.Input(), *weight))
	}
	kernel.Check(checkCount(k, target, samples), checkKnownIndices(k, target.Tensor, classes, ops.RuntimeError))
	return perSample(k, target.Shape()...)
}

func multiLabelMargin(k *kernel.Call) layout.Layout {
	samples, classes := marginScores(k)
	target := k.Arg("target")
	for range 2 { // to find the smallest and the largest class
		k.Contiguous(target, ops.ContiguousFormat)
	}
	for _, v := range k.Elements(target.Tensor) {
		class, _ := v.(dim.Dim)
		k.RejectIf(!k.AtLeast(class, -1) || !k.IsBelow(class, classes), ops.OutOfRange, "a target is %v, and must be -1 or one of the %v classes", class, classes)
	}
	if k.X.Rank() < 2 {
		kernel.Check(checkCount(k, target, classes))
		return perSample(k)
	}
	kernel.Check(k.CheckShape(target, samples, classes))
	return perSample(k, samples)
}

func ctcLoss(k *kernel.Call) layout.Layout {
	scores, targets, blank := k.Operand(k.X, "log_probs"), k.Arg("targets"), k.Size("blank")
	reductionOf(k)
	kernel.Check(kernel.CheckRank(scores, 2, 3), kernel.CheckRank(targets, 1, 2), checkWideFloats(k, scores.DType))
	k.NoRuleIf(scores.Empty(k.Env) || checkIndexDType(targets) != nil || (k.Tensor("input_lengths") == nil) != (k.Tensor("target_lengths") == nil),
		"ctc_loss of these operands", "give scores that are not empty, int64 targets, and two lengths of one type")
	k.RejectIf(!k.AtLeast(blank, 0) || !k.IsBelow(blank, scores.Size(-1)), ops.OutOfRange, "blank is %v, and there are %v classes", blank, scores.Size(-1))
	k.Cast(targets, layout.Int64)
	batch := scores.Shape()[1 : scores.Rank()-1]
	samples := dim.Product(batch)
	readLengths(k, "input_lengths", samples, scores.Size(0))
	if lengths := readLengths(k, "target_lengths", samples, targets.Size(-1)); targets.Rank() == 2 {
		kernel.Check(k.CheckShape(targets, samples, targets.Size(1)))
	} else if len(lengths) > 0 {
		kernel.Check(k.CheckShape(targets, ops.Sum(lengths)))
	}
	return perSample(k, batch...)
}

// readLengths checks that an argument has a length for each sample. It returns the lengths, if they are known.
func readLengths(k *kernel.Call, name string, samples, longest dim.Dim) []dim.Dim {
	values, several := ops.Items(k.Value(name))
	count := dim.Of(int64(len(values)))
	if t := k.Tensor(name); t != nil && t.DType.Class() == layout.Signed {
		k.Contiguous(k.Cast(k.Arg(name), layout.Int64), ops.ContiguousFormat)
		values, count, several = k.Elements(t), t.Count(), true
	}
	lengths, whole := ops.Sizes(ops.Tuple(values))
	k.NoRuleIf(!several || !whole, "these "+name, "give a tuple of integers, or an int64 tensor")
	k.RejectIf(!k.Env.NeedEq(count, samples), ops.ShapeMismatch, "there are %v samples, and %v %s", samples, count, name)
	for _, length := range lengths {
		k.RejectIf(!k.AtLeast(length, 0) || !k.Env.NeedLessEq(length, longest), ops.OutOfRange,
			"%s has a length of %v, and the longest can be %v", name, length, longest)
	}
	return lengths
}
