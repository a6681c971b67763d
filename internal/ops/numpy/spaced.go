package numpy

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

const spacedSignature = "start: operand, stop: operand, (steps)|num: size = 50, endpoint: truth = True"

func spacedOps() []ops.Op {
	return []ops.Op{
		{Names: "logspace", Signature: spacedSignature + ", base: number = 10.0, dtype: dtype = None, axis: int = 0", Forms: ops.Function, Copies: ops.Creates,
			Run: logspace, Help: "As linspace, as powers of a base."},
		{Names: "geomspace", Signature: "start: number, stop: number, (steps)|num: size = 50, endpoint: truth = True, dtype: dtype = None, *, axis: default = 0",
			Forms:  ops.Function,
			Copies: ops.Creates, Run: geomspace, Help: "A new array of one axis."},
		{Names: "hanning hamming blackman bartlett", Signature: "(n)|M: size", Forms: ops.Function, Copies: ops.Creates, Run: window, Help: "A new window."},
		{Names: "kaiser", Signature: "(n)|M: size, beta: number", Forms: ops.Function, Copies: ops.Creates, Run: window, Help: "A new window."},
		{Names: "indices", Signature: "dimensions: [sizes], dtype: dtype | None = ..., *, sparse: default = False", Forms: ops.Function, Copies: ops.Creates, Run: gridIndices,
			Help: "A new array with the index of each position, along a first axis."},
	}
}

func linspace(c *ops.Call) (ops.Result, error) {
	if len(c.Tensors()) > 0 {
		return uncounted(spacedArrays)(c)
	}
	result, err := rules.Linspace(c)
	if steps, known := c.Size("steps").Int(); !known || steps > 1 || steps == 1 && !c.Bool("endpoint") { // NumPy scales a view in place
		result.Unowned = c.DType(layout.Float64) == layout.Float64 // any other dtype is a conversion of that view
	}
	_, outside := c.Axis("axis", 1)
	return result, cmp.Or(err, outside)
}

func logspace(c *ops.Call) (ops.Result, error) {
	if len(c.Tensors()) > 0 {
		return uncounted(spacedArrays)(c)
	}
	result, err := linspace(c)
	result.Unowned = false
	return result, err
}

// spacedArrays is linspace or logspace between arrays: a column of steps times their difference, with that axis then moved.
func spacedArrays(k *kernel.Call) (layout.Layout, error) {
	start, stop, steps := k.Arg("start"), k.Arg("stop"), k.Size("steps")
	kernel.Check(k.CheckSizes([]dim.Dim{steps}))
	dtype := resultType(start, stop, anyFloat(k))
	span := ufunc{takes: kernel.AnyDType, reads: always(dtype)}.of(k, stop, start)
	points := afterMultiply(k, newArray(k, slices.Insert(ops.WithLeadingOnes(nil, span.Rank()), 0, steps), dtype), span.Layout)
	d := kernel.Must(k.Axis("axis", points.Rank()))
	if points = points.Permute(slices.Insert(layout.RowMajor(points.Rank())[1:], d, 0)); k.Op.Name() == "logspace" {
		points = afterUfunc(k, points, dtype)
	} else {
		k.Unowned = (d > 0 || span.Rank() == 0) && k.DType(dtype) == dtype
	}
	return afterCast(k, points, k.DType(dtype)), nil
}

func geomspace(c *ops.Call) (ops.Result, error) {
	for _, name := range [...]string{"start", "stop"} {
		if end, known := ops.AsFloat(c.Value(name)); known && end == 0 {
			return ops.Result{}, ops.Reject(ops.BadArgument, "a geometric sequence cannot start or end at 0")
		}
	}
	return rules.Linspace(c)
}

func window(c *ops.Call) (ops.Result, error) {
	return rules.Create(c, []dim.Dim{atLeastZero(c, c.Size("n"))}, layout.Float64)
}

func gridIndices(c *ops.Call) (ops.Result, error) {
	sizes := c.Sizes("dimensions")
	dtype := layout.Int64
	if c.Given("dtype") { // as None
		dtype = layout.Float64
	}
	return rules.Create(c, slices.Insert(sizes, 0, dim.Of(int64(len(sizes)))), dtype)
}
