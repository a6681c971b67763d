package torch

import (
	"cmp"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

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

// perSample returns the layout of a loss that has these sizes unless it is reduced.
func perSample(k *kernel.Call, sizes ...dim.Dim) layout.Layout {
	if reductionOf(k) != "none" {
		sizes = nil
	}
	return layout.PackedRowMajor(k.Env, sizes, k.X.DType)
}

// marginScores checks a margin loss, records its copies, and returns how many samples and classes it has.
func marginScores(k *kernel.Call) (samples, classes dim.Dim, err error) {
	x, target := k.Input(), k.Arg("target")
	if err = cmp.Or(checkReduction(k), kernel.CheckRank(x, 0, 2)); err != nil {
		return samples, classes, err
	}
	if x.Empty(k.Env) {
		return samples, classes, ops.NoRule("this loss of an empty tensor", "give it a sample")
	}
	if err = checkWideFloats(k, x.DType); err == nil && target.DType != layout.Int64 {
		err = ops.Reject(ops.WrongDType, "the target must be int64, not %s", target.DType)
	}
	k.Contiguous(x, ops.ContiguousFormat)
	k.Contiguous(target, ops.ContiguousFormat)
	shape := ops.WithLeadingOnes(x.Shape(), 2)
	return shape[0], shape[1], err
}

// checkCount checks a vector's length. A 0-d tensor counts as a vector of one.
func checkCount(k *kernel.Call, o kernel.Operand, count dim.Dim) error {
	if o.Rank() == 0 && k.Env.NeedEq(count, dim.Of(1)) {
		return nil
	}
	return k.CheckShape(o, count)
}

func multiMargin(k *kernel.Call) (layout.Layout, error) {
	target, weight := k.Arg("target"), k.OptionalArg("weight")
	if p := k.Int("p"); p != 1 && p != 2 {
		return layout.Layout{}, ops.Raise(ops.ValueError, ops.BadArgument, "p is 1 or 2, not %d", p)
	}
	if weight != nil && weight.Rank() != 1 {
		return layout.Layout{}, ops.As(ops.ValueError, kernel.CheckRank(*weight, 1, 1))
	}
	samples, classes, err := marginScores(k)
	if err == nil && weight != nil {
		err = cmp.Or(k.CheckShape(k.Contiguous(*weight, ops.ContiguousFormat), classes), checkSameDType(k.Input(), *weight))
	}
	if err != nil {
		return layout.Layout{}, err
	}
	return perSample(k, target.Shape()...), cmp.Or(checkCount(k, target, samples), checkKnownIndices(k, target.Tensor, classes, ops.RuntimeError))
}

func multiLabelMargin(k *kernel.Call) (layout.Layout, error) {
	samples, classes, err := marginScores(k)
	if err != nil {
		return layout.Layout{}, err
	}
	for range 2 { // to find the smallest and the largest class
		k.Contiguous(k.Arg("target"), ops.ContiguousFormat)
	}
	for _, v := range k.Elements(k.Tensor("target")) {
		if class, _ := v.(dim.Dim); !k.AtLeast(class, -1) || !k.IsBelow(class, classes) {
			return layout.Layout{}, ops.Reject(ops.OutOfRange, "a target is %v, and must be -1 or one of the %v classes", class, classes)
		}
	}
	if k.X.Rank() < 2 {
		return perSample(k), checkCount(k, k.Arg("target"), classes)
	}
	return perSample(k, samples), k.CheckShape(k.Arg("target"), samples, classes)
}

func ctcLoss(k *kernel.Call) (layout.Layout, error) {
	scores, targets := k.Operand(k.X, "log_probs"), k.Arg("targets")
	if err := cmp.Or(checkReduction(k), kernel.CheckRank(scores, 2, 3), kernel.CheckRank(targets, 1, 2), checkWideFloats(k, scores.DType)); err != nil {
		return layout.Layout{}, err
	}
	if scores.Empty(k.Env) || checkIndexDType(targets) != nil || ops.Is[*ops.Tensor](k.Value("input_lengths")) != ops.Is[*ops.Tensor](k.Value("target_lengths")) {
		return layout.Layout{}, ops.NoRule("ctc_loss of these operands", "give scores that are not empty, int64 targets, and two lengths of one type")
	}
	if blank := k.Size("blank"); !k.AtLeast(blank, 0) || !k.IsBelow(blank, scores.Size(-1)) {
		return layout.Layout{}, ops.Reject(ops.OutOfRange, "blank is %v, and there are %v classes", blank, scores.Size(-1))
	}
	k.Cast(targets, layout.Int64)
	batch := scores.Shape()[1 : scores.Rank()-1]
	samples := dim.Product(batch)
	_, inputErr := sumOfLengths(k, "input_lengths", samples, scores.Size(0))
	total, err := sumOfLengths(k, "target_lengths", samples, targets.Size(-1))
	switch {
	case inputErr != nil || err != nil:
		err = cmp.Or(inputErr, err)
	case targets.Rank() == 2:
		err = k.CheckShape(targets, samples, targets.Size(1))
	case total != nil:
		err = k.CheckShape(targets, *total)
	}
	return perSample(k, batch...), err
}

// sumOfLengths checks that an argument has a length for each sample. It returns their sum, or nil if that is not known.
func sumOfLengths(k *kernel.Call, name string, samples, longest dim.Dim) (*dim.Dim, error) {
	values, several := ops.Items(k.Value(name))
	count := dim.Of(int64(len(values)))
	if t := k.Tensor(name); t != nil && t.DType.Class() == layout.Signed {
		k.Contiguous(k.Cast(k.Arg(name), layout.Int64), ops.ContiguousFormat)
		values, count = k.Elements(t), t.Count()
	} else if _, whole := ops.Sizes(k.Value(name)); !several || !whole {
		return nil, ops.NoRule("such "+name, "give a tuple of integers, or an int64 tensor")
	}
	if !k.Env.NeedEq(count, samples) {
		return nil, ops.Reject(ops.ShapeMismatch, "there are %v samples, and %v %s", samples, count, name)
	}
	if values == nil {
		return nil, nil
	}
	lengths, _ := ops.Sizes(ops.Tuple(values))
	for _, length := range lengths {
		if !k.AtLeast(length, 0) || !k.Env.NeedLessEq(length, longest) {
			return nil, ops.Reject(ops.OutOfRange, "%s has a length of %v, and the longest can be %v", name, length, longest)
		}
	}
	return new(ops.Sum(lengths)), nil
}
