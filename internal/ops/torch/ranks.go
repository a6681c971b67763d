package torch

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// copyToReorder records the copy of a kernel that sorts its input, or a part of it, in place.
func copyToReorder(k *kernel.Call, x kernel.Operand) {
	k.CopyTo(x, k.RowMajorLike(x), ops.Because(ops.AskedToCopy, "%s reorders a copy of %s", k.Op.Called(), x.Role))
}

func median(k *kernel.Call) (layout.Layout, error) {
	x := k.Input()
	if !k.Has("dim") {
		if k.Given("pick") {
			return layout.Layout{}, rules.ErrOneOutput(k.Call)
		}
		copyToReorder(k, x)
		return reduceTo(k, x.DType, unlessEmpty(k, kernel.Reals))
	}
	result, err := reduceNonEmpty(k, k.X.DType, kernel.Reals)
	if d, _ := k.Axis("dim", wrapRank(k.X)); err == nil && x.Rank() > 0 && k.Env.Less(x.ItemSize(), x.Axes[d].Stride) {
		order := append(slices.Delete(layout.RowMajor(x.Rank()), d, d+1), d)
		if !x.Permute(order).Contiguous(k.Env) {
			k.CopyTo(x, k.RowMajorLike(x), ops.WhyNotContiguous(k.Env, ops.NotContiguous, "the kernel needs the reduced dim innermost: ", x.Layout, order))
		}
	}
	return result, err
}

func commonestValue(k *kernel.Call) (layout.Layout, error) {
	if k.X.Rank() == 0 {
		return reduceNonEmpty(k, k.X.DType, kernel.AnyDType)
	}
	return reduceNonEmpty(k, k.X.DType, unlessEmpty(k, kernel.NonComplex))
}

func kthValue(k *kernel.Call) (layout.Layout, error) {
	takes := kernel.Reals
	if k.X.Rank() == 0 {
		takes = kernel.AnyDType
	}
	result, err := reduceNonEmpty(k, k.X.DType, kernel.AnyDType)
	if err != nil {
		return result, err
	}
	d, _ := k.Axis("dim", wrapRank(k.X))
	if size := ops.WithLeadingOnes(k.X.Shape(), 1)[d]; !k.AtLeast(k.Size("k"), 1) || !k.Env.NeedLessEq(k.Size("k"), size) {
		return result, ops.Reject(ops.OutOfRange, "k must be from 1 to %v, the size of dim %d, and is %v", size, d, k.Size("k"))
	}
	copyToReorder(k, k.Input())
	return result, k.CheckDType(k.X.DType, takes)
}

func quantile(k *kernel.Call) (layout.Layout, error) {
	x, q := k.Input(), k.Arg("q")
	if err := cmp.Or(checkWord(k, "interpolation", "linear lower higher midpoint nearest"), kernel.CheckRank(q, 0, 1)); err != nil {
		return layout.Layout{}, err
	}
	levels := []ops.Value{q.Number}
	switch {
	case x.Empty(k.Env):
		return layout.Layout{}, ops.Reject(ops.ShapeMismatch, "an empty tensor has no quantiles")
	case x.DType != layout.Float32 && x.DType != layout.Float64:
		return layout.Layout{}, ops.Reject(ops.WrongDType, "the input must be float32 or float64, not %s", x.DType)
	case q.Tensor != nil && q.DType != x.DType:
		return layout.Layout{}, checkSameDType(x, q)
	case q.Tensor != nil:
		levels = k.Elements(q.Tensor)
	}
	result, err := reduceTo(k, x.DType, kernel.Floats)
	if err != nil {
		return result, err
	}
	for _, v := range levels {
		if level, known := ops.AsFloat(v); known && (level < 0 || level > 1) {
			return result, ops.Reject(ops.OutOfRange, "q must be from 0 to 1, and is %v", v)
		}
	}
	const mostSorted = 1 << 24
	if count, known := x.Count().FloorDiv(result.Count()).Int(); known && count > mostSorted {
		return result, ops.NeedsBinding("a quantile of more than 2**24 elements")
	}
	if !k.Has("dim") {
		x = k.Reshape(x, []dim.Dim{x.Count()}, "with no dim given, the input is flattened")
	}
	copyToReorder(k, x)
	k.MayCopyInside() // it also converts its ranks and masks
	if last := result.Rank(); q.Rank() == 1 {
		result = layout.PackedRowMajor(k.Env, append(result.Shape(), q.Count()), x.DType).Permute(append([]int{last}, layout.RowMajor(last)...))
	}
	return result, nil
}
