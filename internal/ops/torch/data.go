package torch

import (
	"cmp"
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
		forms        = ops.Method | ops.Function
		uniqueParams = "return_inverse: truth = False, return_counts: truth = False, dim: int = None, *, pick: int = 0"
	)
	uniqueOutputs := rules.OutputsOfFlags("return_inverse", "return_counts")
	return []ops.Op{
		{Names: "nonzero", Signature: "x, *, as_tuple: bool = False, pick: int = 0", Forms: forms, Copies: ops.Computes, Run: kernel.Run(nonzero),
			Outputs: rules.OutputPerDim(func(c *ops.Call) bool { return c.Bool("as_tuple") }),
			Help:    "A row of indices for each nonzero element, column-major; as a tuple, its columns."},
		{Names: "argwhere", Signature: "x", Forms: forms, Copies: ops.Computes, Run: kernel.Run(nonzero), Help: "As nonzero."},
		{Names: "masked_select", Signature: "x, mask: tensor", Forms: forms, Copies: ops.Always, Run: kernel.Run(maskedSelect), Counterpart: "x[mask]",
			Help: "The elements where the mask is true, after broadcasting, in one dim."},
		{Names: "unique", Signature: "x, sorted: bool = True, " + uniqueParams, Forms: forms, Copies: ops.Computes, Run: kernel.Compute(unique),
			Outputs: uniqueOutputs, Help: "The distinct values; on request also each element's place among them, and their counts."},
		{Names: "unique_consecutive", Signature: "x, " + uniqueParams, Forms: forms, Copies: ops.Computes, Run: kernel.Compute(unique),
			Outputs: uniqueOutputs, Help: "As unique, but only equal neighbours count as one."},
	}
}

func nonzero(k *kernel.Call) (ops.Result, error) {
	if err := k.CheckDType(k.X.DType, kernel.AnyDType); err != nil {
		return ops.Result{}, err
	}
	if k.Bool("as_tuple") {
		return rules.IndicesAlongDim(k.Call, k.X)
	}
	if k.Given("pick") {
		return ops.Result{}, rules.ErrOneOutput(k.Call)
	}
	found, err := rules.Nonzero(k.Call, k.X)
	if err != nil {
		return ops.Result{}, err
	}
	item := dim.Of(layout.Int64.Size())
	return k.Computed(layout.Strided([]dim.Dim{found.Count, dim.Of(int64(k.X.Rank()))}, []dim.Dim{item, item.Mul(found.Count)}, dim.Of(0), layout.Int64))
}

func maskedSelect(k *kernel.Call) (ops.Result, error) {
	mask := k.Tensor("mask")
	if mask.DType != layout.Bool {
		return ops.Result{}, ops.Reject(ops.WrongDType, "the mask must be bool, not %s", mask.DType)
	}
	shape, err := k.Broadcast(k.X.Layout, mask.Layout)
	if err != nil {
		return ops.Result{}, err
	}
	found, err := rules.Nonzero(k.Call, mask)
	if err != nil {
		return ops.Result{}, err
	}
	k.CastOnCPU(k.Arg("mask").With(mask.BroadcastTo(k.Env, shape)), layout.Int64) // to count it
	// Broadcasting repeats each of the mask's elements equally often.
	for d, size := range ops.WithLeadingOnes(mask.Shape(), len(shape)) {
		if !dim.Identical(size, shape[d]) && k.Env.IsOne(size) {
			found = rules.Positions{Count: found.Count.Mul(shape[d])}
		}
	}
	return rules.Take(k.Call, expanded(k.Call, k.X.Layout, shape), rules.Flat, found), nil
}

func unique(k *kernel.Call) (layout.Layout, error) {
	if k.Has("dim") {
		return uniqueSlices(k)
	}
	if err := k.CheckDType(k.X.DType, kernel.NonComplex); err != nil {
		return layout.Layout{}, err
	}
	if k.Int("pick") == 0 {
		k.Contiguous(k.Input(), ops.ContiguousFormat)
	}
	shape, dtype, err := rules.UniqueOutput(k.Call, k.Op.Name() == "unique_consecutive", "return_inverse", "return_counts")
	return layout.PackedRowMajor(k.Env, shape, dtype), err
}

// uniqueSlices is unique along a dim. It works on a copy with that dim first, and moves the dim back as a view.
func uniqueSlices(k *kernel.Call) (layout.Layout, error) {
	x, outputs := k.Input(), 1
	for _, flag := range []string{"return_inverse", "return_counts"} {
		if k.Bool(flag) {
			outputs++
		}
	}
	pick, pickErr := kernel.Pick(k.Call, outputs)
	d, err := k.Axis("dim", x.Rank())
	if err = cmp.Or(k.CheckDType(x.DType, kernel.NonComplex), err, pickErr); err != nil {
		return layout.Layout{}, err
	}
	shape, order := x.Shape(), slices.Insert(slices.Delete(layout.RowMajor(x.Rank()), d, d+1), 0, d)
	switch {
	case slices.ContainsFunc(x.Permute(order).Shape()[1:], k.Env.IsZero):
		return layout.Layout{}, ops.Reject(ops.ShapeMismatch, "only the dim that is searched may have size 0")
	case x.Empty(k.Env):
		order = layout.RowMajor(x.Rank())
	case pick != 1 || !k.Bool("return_inverse"):
		shape[d], err = countSlices(k, d)
	}
	if pick > 0 {
		return layout.PackedRowMajor(k.Env, shape[d:d+1], layout.Int64), err
	}
	k.Contiguous(x.With(x.Permute(order)), ops.ContiguousFormat)
	k.MayCopyInside()
	return layout.Packed(k.Env, shape, x.DType, order), err
}

// countSlices returns how many of the slices along a dim are distinct, or differ from the one before.
func countSlices(k *kernel.Call, d int) (dim.Dim, error) {
	values, size, consecutive := k.Elements(k.X), k.X.Axes[d].Size, k.Op.Name() == "unique_consecutive"
	if dim.Identical(size, dim.Of(1)) {
		return size, nil
	}
	if values == nil || !ops.Every(values, func(v ops.Value) bool { _, known := ops.AsFloat(v); return known }) {
		count, err := k.Tally(k.X, fmt.Sprintf("the number of slices that %s keeps along dim %d", k.Op.Name(), d), size)
		if err == nil {
			k.Env.Limit(dim.Of(1), count)
		}
		return count, err
	}
	texts := make([]string, size.Number())
	for position, v := range values {
		if f, isFloat := v.(ops.Float); isFloat && f == 0 {
			v = ops.Float(0) // -0.0 equals it
		}
		texts[k.X.IndexAt(int64(position))[d]] += v.String() + " "
	}
	if !consecutive {
		slices.Sort(texts)
	}
	return dim.Of(int64(len(slices.Compact(texts)))), nil
}

// countClasses returns one_hot's number of classes where it is not given: the largest index, plus 1.
func countClasses(k *kernel.Call) (dim.Dim, error) {
	if k.X.Empty(k.Env) {
		return dim.Dim{}, ops.Reject(ops.BadArgument, "an empty tensor does not show how many classes there are; give num_classes")
	}
	indices, known := ops.Sizes(ops.List(k.Elements(k.X)))
	if !known || len(indices) == 0 {
		classes, err := k.Tally(k.X, "the number of classes", dim.Of(dim.Unbounded))
		if err == nil {
			k.Env.Limit(dim.Of(1), classes)
		}
		return classes, err
	}
	largest := dim.Of(0)
	for _, index := range indices {
		if k.Env.Less(largest, index) {
			largest = index
		}
	}
	return largest.Plus(1), nil
}

// checkKnownIndices checks that the indices are from 0 up to size, as far as their values are known.
func checkKnownIndices(k *kernel.Call, indices *ops.Tensor, size dim.Dim, exception ops.Exception) error {
	if k.Env.IsZero(size) && !indices.Empty(k.Env) {
		return ops.Raise(exception, ops.OutOfRange, "a dim of size 0 has no element to index")
	}
	for _, v := range k.Elements(indices) {
		if index, _ := v.(dim.Dim); !k.AtLeast(index, 0) || !k.IsBelow(index, size) {
			return ops.Raise(exception, ops.OutOfRange, "index %v is out of range: it must be at least 0 and below %v", index, size)
		}
	}
	return nil
}
