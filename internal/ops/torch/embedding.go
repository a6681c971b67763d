package torch

import (
	"cmp"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

func embeddingOps() []ops.Op {
	return []ops.Op{
		functionalOp("one_hot", "x, num_classes: size = -1", oneHot, "A row of int64 with a single 1, for each index."),
		functionalOp("embedding", "x, weight: tensor, padding_idx: int = None, max_norm: number = None, norm_type: number = 2, "+
			"scale_grad_by_freq: bool = False, sparse: bool = False", embedding, "Look up a row of the weight for each index.").WithCUDAAutocast(ops.NoCast),
	}
}

func oneHot(k *kernel.Call) layout.Layout {
	indices, classes := k.Operand(k.X, "the indices"), k.Size("num_classes")
	kernel.Check(checkDTypeIs(indices, layout.Int64))
	if k.Env.Eq(classes, dim.Of(-1)) {
		classes = countClasses(k)
	} else {
		k.RejectIf(!k.AtLeast(classes, 1), ops.BadArgument, "there must be at least one class, not %v", classes)
	}
	k.Contiguous(k.Input(), ops.ContiguousFormat) // to find the smallest and the largest index
	kernel.Check(checkKnownIndices(k, k.X, classes, ops.RuntimeError))
	return k.RowMajor(append(k.X.Shape(), classes), layout.Int64)
}

func embedding(k *kernel.Call) layout.Layout {
	indices, weight := k.Operand(k.X, "the indices"), k.Arg("weight")
	kernel.Check(kernel.CheckRank(weight, 2, 2), checkIndexDType(indices))
	if k.Has("max_norm") { // the rows that it reads are rescaled in place
		indices = k.Contiguous(indices, ops.ContiguousFormat)
		weight.Tensor.Storage.Overwritten()
	}
	k.Contiguous(k.Reshape(indices, []dim.Dim{indices.Count()}, "the indices are flattened"), ops.ContiguousFormat)
	kernel.Check(checkRowsSelected(k, k.X, weight.Layout, 0))
	return k.RowMajor(append(indices.Shape(), weight.Size(1)), weight.DType)
}

func embeddingBag(k *kernel.Call) layout.Layout {
	indices, weight := k.Operand(k.X, "the indices"), k.Arg("weight")
	if weight.DType == layout.Int64 && indices.DType.Class() == layout.Floating { // an older order of the arguments
		indices, weight = k.Operand(weight.Tensor, "the indices"), k.Operand(k.X, "the weight")
	}
	bags := countBags(k, indices, weight)
	indices = k.Reshape(indices, []dim.Dim{indices.Count()}, "the indices are flattened")
	if k.Has("max_norm") {
		k.Contiguous(indices, ops.ContiguousFormat)
		weight.Tensor.Storage.Overwritten()
	}
	indices = k.Contiguous(indices, ops.ContiguousFormat)
	if offsets := k.OptionalArg("offsets"); offsets != nil {
		common, _ := resultType(indices, *offsets)
		k.Cast(indices, common)
		k.Cast(k.Contiguous(*offsets, ops.ContiguousFormat), common)
	}
	dense := func(o kernel.Operand) bool { return k.Env.Eq(o.Axes[o.Rank()-1].Stride, o.ItemSize()) }
	fast := k.Str("mode") != "max" && weight.DType != layout.Float64 && dense(weight) && !k.Has("padding_idx")
	if scales := k.OptionalArg("per_sample_weights"); scales != nil {
		fast = dense(k.Reshape(*scales, indices.Shape(), "the per_sample_weights are flattened")) && fast
	}
	if fast {
		k.Contiguous(weight, ops.ContiguousFormat)
	}
	if k.Str("mode") == "mean" {
		k.Cast(kernel.Operand{Layout: k.RowMajor([]dim.Dim{bags}, layout.Int64), Role: "the size of each bag"}, weight.DType)
	}
	kernel.Check(checkKnownIndices(k, indices.Tensor, weight.Size(0), ops.RuntimeError))
	return k.RowMajor([]dim.Dim{bags, weight.Size(1)}, weight.DType)
}

// countBags checks embedding_bag's arguments, and returns the number of rows in its result.
func countBags(k *kernel.Call, indices, weight kernel.Operand) dim.Dim {
	mode, padding, offsets, scales := k.Str("mode"), k.Size("padding_idx"), k.OptionalArg("offsets"), k.OptionalArg("per_sample_weights")
	kernel.Check(ops.As(ops.ValueError, cmp.Or(kernel.CheckRank(weight, 2, 2), kernel.CheckRank(indices, 1, 2))))
	if scales != nil {
		kernel.Check(ops.As(ops.ValueError, k.CheckShape(*scales, indices.Shape()...)))
	}
	k.RaiseIf((indices.Rank() == 1) != (offsets != nil) || offsets != nil && offsets.Rank() != 1, ops.ValueError, ops.BadArgument,
		"a vector of indices needs a vector of offsets, and a matrix of indices takes none")
	kernel.Check(ops.As(ops.ValueError, checkWord(k, "mode", "sum mean max")))
	k.RaiseIf(mode == "max" && (k.Bool("scale_grad_by_freq") || k.Bool("sparse")), ops.ValueError, ops.BadArgument,
		"scale_grad_by_freq and sparse do not apply to mode max")
	k.RaiseIf(scales != nil && mode != "sum", ops.NotImplementedError, ops.BadArgument, "per_sample_weights apply only to mode sum")
	k.NoRuleIf(indices.Empty(k.Env) || weight.Empty(k.Env) || weight.DType.Class() != layout.Floating || checkIndexDType(indices) != nil ||
		offsets != nil && (offsets.Empty(k.Env) || checkIndexDType(*offsets) != nil),
		"embedding_bag of these operands", "give int64 indices and a weight of floats, none of them empty")
	k.RejectIf(k.Has("padding_idx") && (!k.IsBelow(padding, weight.Size(0)) || !k.AtLeast(padding.Add(weight.Size(0)), 0)), ops.OutOfRange,
		"padding_idx is %v, and the weight has %v rows", padding, weight.Size(0))
	kernel.Check(k.CheckDType(weight.DType, kernel.Floats))
	if scales != nil {
		kernel.Check(checkSameDType(weight, *scales))
	}
	switch {
	case offsets == nil:
		return indices.Size(0)
	case k.Bool("include_last_offset"):
		return offsets.Size(0).Plus(-1)
	}
	return offsets.Size(0)
}
