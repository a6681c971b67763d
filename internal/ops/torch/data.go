package torch

import (
	"fmt"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// dataOps returns the rows of the ops whose result's size depends on the input's values.
func dataOps() []ops.Op {
	const (
		forms        = methodAndFunction
		uniqueParams = "return_inverse: bool = False, return_counts: bool = False, dim: int = None, *, pick: int = 0"
	)
	uniqueOutputs := rules.OutputsOfFlags("return_inverse", "return_counts")
	return []ops.Op{
		{Names: "nonzero", Signature: "x, *, as_tuple: bool = False, pick: int = 0", Forms: forms, Copies: ops.Computes, Run: kernel.Run(nonzero),
			Outputs: rules.OutputPerDim(func(c *ops.Call) bool { return c.Bool("as_tuple") }),
			Help:    "A row of indices for each nonzero element, column-major; as a tuple, its columns."},
		{Names: "argwhere", Signature: "x", Forms: forms, Copies: ops.Computes, Run: kernel.Run(nonzero), Help: "As nonzero."},
		{Names: "masked_select", Signature: "x, mask: tensor", Forms: forms, Copies: ops.Always, Run: kernel.Run(maskedSelect), Counterpart: "x[mask]",
			Help: "The elements where the mask is true, after broadcasting, in one dim."},
		{Names: "unique", Signature: "x, sorted: bool = True, " + uniqueParams, Forms: forms, Copies: ops.Computes, Run: compute(unique),
			Outputs: uniqueOutputs, Help: "The distinct values; on request also each element's place among them, and their counts."},
		{Names: "unique_consecutive", Signature: "x, " + uniqueParams, Forms: forms, Copies: ops.Computes, Run: compute(unique),
			Outputs: uniqueOutputs, Help: "As unique, but only equal neighbours count as one."},
	}
}

func nonzero(k *kernel.Call) (ops.Result, error) {
	kernel.Check(k.CheckDType(k.X.DType, kernel.AnyDType))
	if k.Bool("as_tuple") {
		return rules.IndicesAlongDim(k.Call, k.X)
	}
	if k.Given("pick") {
		return ops.Result{}, rules.ErrOneOutput(k.Call)
	}
	count, item := kernel.Must(rules.Nonzero(k.Call, k.X)).Count, dim.Of(layout.Int64.Size())
	return k.Computed(layout.Strided([]dim.Dim{count, dim.Of(int64(k.X.Rank()))}, []dim.Dim{item, item.Mul(count)}, dim.Of(0), layout.Int64))
}

func maskedSelect(k *kernel.Call) (ops.Result, error) {
	mask := k.Arg("mask")
	kernel.Check(checkDTypeIs(mask, layout.Bool), checkNotWideUnsigned(k.X.DType))
	shape := kernel.Must(k.Broadcast(k.X.Layout, mask.Layout))
	found := kernel.Must(rules.Nonzero(k.Call, mask.Tensor))
	k.CastOnCPU(mask.With(mask.BroadcastTo(k.Env, shape)), layout.Int64) // to count it
	// Broadcasting repeats each of the mask's elements equally often.
	for d, size := range ops.WithLeadingOnes(mask.Shape(), len(shape)) {
		if !dim.Identical(size, shape[d]) && k.Env.IsOne(size) {
			found = rules.Positions{Count: found.Count.Mul(shape[d])}
		}
	}
	return rules.Take(k.Call, expanded(k.Call, k.X.Layout, shape), rules.Flat, found), nil
}

func unique(k *kernel.Call) layout.Layout {
	kernel.Check(k.CheckDType(k.X.DType, kernel.NonComplex))
	if k.Has("dim") {
		return uniqueSlices(k)
	}
	if k.Int("pick") == 0 {
		k.Contiguous(k.Input(), ops.ContiguousFormat)
	}
	shape, dtype, err := rules.UniqueOutput(k.Call, k.Op.Name() == "unique_consecutive", "return_inverse", "return_counts")
	return k.RowMajor(kernel.Must(shape, err), dtype)
}

// uniqueSlices is unique along a dim. It works on a copy with that dim first, and moves the dim back as a view.
func uniqueSlices(k *kernel.Call) layout.Layout {
	x, d := k.Input(), kernel.Must(k.Axis("dim", k.X.Rank()))
	outputs, _, _ := k.Op.Outputs(k.Call)
	pick := kernel.Must(kernel.Pick(k.Call, int(outputs.Number())))
	shape, order := x.Shape(), append([]int{d}, dimsExcept(x.Rank(), d)...)
	k.RejectIf(slices.ContainsFunc(x.Permute(order).Shape()[1:], k.Env.IsZero), ops.ShapeMismatch, "only the dim that is given may have size 0")
	if x.Empty(k.Env) {
		order = layout.RowMajor(x.Rank())
	} else if pick != 1 || !k.Bool("return_inverse") {
		shape[d] = countSlices(k, d)
	}
	if pick > 0 {
		return k.RowMajor(shape[d:d+1], layout.Int64)
	}
	k.Contiguous(x.With(x.Permute(order)), ops.ContiguousFormat)
	k.MayCopyInside()
	return layout.Packed(k.Env, shape, x.DType, order)
}

// tallyFromOne returns a new named size for a count of at least 1, which is taken from the input's values.
func tallyFromOne(k *kernel.Call, what string, most dim.Dim) dim.Dim {
	count := kernel.Must(k.Tally(k.X, what, most))
	k.Env.Limit(dim.Of(1), count)
	return count
}

// countSlices returns how many of the slices along a dim are distinct, or differ from the one before.
func countSlices(k *kernel.Call, d int) dim.Dim {
	values, size := k.Elements(k.X), k.X.Axes[d].Size
	if dim.Identical(size, dim.Of(1)) {
		return size
	}
	if values == nil || !ops.Every(values, func(v ops.Value) bool { _, known := ops.AsFloat(v); return known }) {
		return tallyFromOne(k, fmt.Sprintf("the number of slices that %s keeps along dim %d", k.Op.Name(), d), size)
	}
	texts := make([]string, size.Number())
	for position, v := range values {
		if f, isFloat := v.(ops.Float); isFloat && f == 0 {
			v = ops.Float(0) // -0.0 equals it
		}
		texts[k.X.IndexAt(int64(position))[d]] += v.String() + " "
	}
	if k.Op.Name() != "unique_consecutive" {
		slices.Sort(texts)
	}
	return dim.Of(int64(len(slices.Compact(texts))))
}

// countClasses returns one_hot's number of classes where it is not given: the largest index, plus 1.
func countClasses(k *kernel.Call) dim.Dim {
	k.RejectIf(k.X.Empty(k.Env), ops.BadArgument, "an empty tensor does not show how many classes there are; give num_classes")
	indices, known := ops.Sizes(ops.List(k.Elements(k.X)))
	if !known || len(indices) == 0 {
		return tallyFromOne(k, "the number of classes", dim.Of(dim.Unbounded))
	}
	largest := dim.Of(0)
	for _, index := range indices {
		if k.Env.Less(largest, index) {
			largest = index
		}
	}
	return largest.Plus(1)
}
