package numpy

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func copyOps() []ops.Op {
	return []ops.Op{
		{Names: "copy", Signature: "x, order: order = C", Forms: ops.Method, Copies: ops.Always, Run: copyArray, Counterpart: "clone",
			Help: "Copy, in C order unless told otherwise."},
		{Names: "copy", Signature: "x, order: order = K, *" + subOK, Forms: ops.Function, Copies: ops.Always, Run: copyArray, Counterpart: "clone",
			Help: "Unlike the method, which a chain means, np.copy keeps the order of the strides."},
		{Names: "ascontiguousarray", Signature: "x, dtype: dtype = None, *" + like, Forms: ops.Function, Copies: ops.May, Run: asContiguous("C"),
			Counterpart: "contiguous", Help: "Copy into C order, unless the array already has that flag."},
		{Names: "asfortranarray", Signature: "x, dtype: dtype = None, *" + like, Forms: ops.Function, Copies: ops.May, Run: asContiguous("F"),
			Counterpart: "T | contiguous | T", Help: "Copy into Fortran order, unless the array already has that flag."},
		{Names: "tile", Signature: "(x)|A: tensor, reps: sizes", Forms: ops.Function, Copies: ops.Always, Run: kernel.Run(tile),
			Help: "Repeat the whole array a number of times along each axis."},
	}
}

func dtypeOps() []ops.Op {
	return []ops.Op{
		{Names: "astype", Signature: "x, dtype: dtype, order: order = K, *, copy: truth = True, _casting|casting: str = unsafe" + subOK + onCPU,
			Forms: ops.Method | ops.Function, Copies: ops.May,
			Run: asType, Counterpart: "to", Help: "Convert to a dtype; copies even to the same one, unless copy=False."},
		{Names: "view", Signature: "x, dtype: dtype | None = ..., *_shape: sizes = None, *, type: default = ...", Forms: ops.Method, Copies: ops.Never, Run: view,
			Help: "Read the bytes as another dtype."},
		{Names: "real", Signature: "(x)|val: tensor", Forms: ops.Attribute | ops.Function, Copies: ops.Never, Run: rules.RealPart, Help: "The real parts."},
		{Names: "imag", Signature: "(x)|val: tensor", Forms: ops.Attribute | ops.Function, Copies: ops.Never, Run: imagPart,
			Help: "The imaginary parts; for a real array, new read-only zeros."},
	}
}

func copyArray(c *ops.Call) (ops.Result, error) {
	return c.Copied(emptyLike(c.Env, c.X.Layout, c.Str("order"), c.X.DType), ops.Because(ops.AskedToCopy, "copy always copies"))
}

// whyCopy says why the input must be copied to have this dtype and order. It returns nil if no copy is needed.
func whyCopy(c *ops.Call, dtype layout.DType, order string) *ops.Reason {
	l := c.X.Layout
	switch {
	case dtype != l.DType:
		return ops.Because(ops.DTypeChange, "%s becomes %s, which needs a new storage", l.DType, dtype)
	case order == "K" || order != "F" && l.Contiguous(c.Env) || order != "C" && l.FContiguous(c.Env):
		return nil
	case order == "F":
		return ops.WhyNotContiguous(c.Env, ops.NotContiguous, "it is not F-contiguous: ", l, layout.ColumnMajor(l.Rank()))
	}
	return ops.WhyNotContiguous(c.Env, ops.NotContiguous, "it is not C-contiguous: ", l, layout.RowMajor(l.Rank()))
}

func asContiguous(order string) ops.Rule {
	return func(c *ops.Call) (ops.Result, error) {
		dtype := c.DType(c.X.DType)
		why := whyCopy(c, dtype, order)
		switch {
		case why != nil:
			return c.Copied(withLeadingAxes(c, emptyLike(c.Env, c.X.Layout, order, dtype), 1, order), why)
		case c.X.Rank() == 0:
			return c.View(withLeadingAxes(c, c.X.Layout, 1, order))
		}
		return c.Same()
	}
}

func tile(k *kernel.Call) (ops.Result, error) {
	counts := ops.WithLeadingOnes(k.Sizes("reps"), k.X.Rank())
	why := ops.Because(ops.AskedToCopy, "tile always copies the data for every repetition")
	if !slices.ContainsFunc(counts, func(count dim.Dim) bool { return !k.Env.IsOne(count) }) {
		return copyWithNDMin(k.Call, k.X.DType, "K", len(counts), why)
	}
	from, shape := rules.Tile(k.X.Layout, counts)
	if k.X.Empty(k.Env) {
		return k.Delegate("reshape", k.X, ops.TupleOf(shape))
	}
	kernel.Check(k.CheckSizes(counts))
	// NumPy repeats along one axis at a time.
	readInCOrder(k, k.Input(), true)
	repeated, sofar := slices.DeleteFunc(counts, k.Env.IsOne), k.X.Count()
	for _, count := range repeated[:len(repeated)-1] {
		sofar = sofar.Mul(count)
		k.CopyTo(k.Input(), newVector(k, sofar, k.X.DType), ops.Because(ops.AskedToCopy, "tile writes a new array for each axis that it repeats"))
	}
	result, err := k.CopiedFrom(from, layout.PackedRowMajor(k.Env, shape, k.X.DType), why)
	result.Unowned = true
	return result, err
}

// copyWithNDMin is the copy that np.array makes, with at least rank axes.
func copyWithNDMin(c *ops.Call, dtype layout.DType, order string, rank int, why *ops.Reason) (ops.Result, error) {
	result, err := c.Copied(withLeadingAxes(c, emptyLike(c.Env, c.X.Layout, order, dtype), rank, order), why)
	result.Unowned = rank > c.X.Rank()
	return result, err
}

func asType(c *ops.Call) (ops.Result, error) {
	if err := checkCasting(c, kernel.Operand{Layout: c.X.Layout, Role: "the array"}, c.DType(c.X.DType)); err != nil {
		return ops.Result{}, err
	}
	dtype, order := c.DType(c.X.DType), c.Str("order")
	why := whyCopy(c, dtype, order)
	if why == nil && !c.Bool("copy") {
		return c.Same()
	}
	if why == nil {
		why = ops.Because(ops.AskedToCopy, "astype copies even to the same dtype, unless copy=False")
	}
	return c.Copied(emptyLike(c.Env, c.X.Layout, order, dtype), why)
}

func view(c *ops.Call) (ops.Result, error) {
	if c.Has("_shape") {
		return ops.Result{}, diag.Errorf(diag.Syntax, "NumPy's view takes a dtype, not a shape").
			With(ops.SwitchTo(ops.Torch, "in NumPy, write reshape with copy=False"))
	}
	dtype := c.X.DType
	if c.Given("dtype") {
		dtype = c.DType(ops.NumPy.DefaultDType()) // None is a dtype here
	}
	return rules.ViewAsDType(c, dtype, func(c *ops.Call, _ layout.DType) error {
		if last := c.X.Axes[c.X.Rank()-1]; !c.Env.Eq(last.Stride, c.X.ItemSize()) && !c.Env.IsOne(last.Size) && !c.X.Empty(c.Env) {
			return ops.Reject(ops.BadStrides, "to change the item size, the last axis must have no gaps, and its stride is %v bytes", last.Stride)
		}
		return nil
	})
}

func imagPart(c *ops.Call) (ops.Result, error) {
	if rules.IsComplex(c) {
		return rules.ImagPart(c)
	}
	result, err := c.Computed(emptyLike(c.Env, c.X.Layout, "A", c.X.DType))
	result.Tensor.ReadOnly = true
	return result, err
}

func rollAndRepeatOps() []ops.Op {
	return []ops.Op{
		{Names: "roll", Signature: "x, shift: sizes, axis: ints = None", Forms: ops.Function, Copies: ops.Always, Run: kernel.Run(roll),
			Help: "Shift elements around axes, keeping the order of the strides."},
		{Names: "repeat", Signature: "x, repeats: sizes, axis: int = None", Forms: ops.Method | ops.Function, Copies: ops.Always,
			Run: kernel.Run(repeat), Counterpart: "repeat_interleave", Help: "Repeat each element along an axis, in C order."},
	}
}

func roll(k *kernel.Call) (ops.Result, error) {
	shifts, dims := k.Sizes("shift"), k.Ints("axis")
	if !k.Has("axis") {
		result := rules.RollFlat(k, k.Input(), ops.Sum(shifts))
		result.Unowned = true
		return result, nil
	}
	if len(shifts) != len(dims) && len(shifts) != 1 && len(dims) != 1 {
		return ops.Result{}, ops.Reject(ops.BadArgument, "roll needs one shift, or one for each axis, and has %d for %d", len(shifts), len(dims))
	}
	totals := make([]dim.Dim, k.X.Rank())
	for i := 0; i < max(len(shifts), len(dims)) && len(shifts) > 0 && len(dims) > 0; i++ {
		d := kernel.Must(ops.WrapAxis(dims[i%len(dims)], k.X.Rank()))
		totals[d] = totals[d].Add(shifts[i%len(shifts)])
	}
	return rules.Roll(k, k.X.Layout, emptyLike(k.Env, k.X.Layout, "K", k.X.DType), totals), nil
}

func repeat(k *kernel.Call) (ops.Result, error) {
	readInCOrder(k, k.Input(), true)
	return rules.RepeatElements(k, "axis", rules.KnownRepeats(k.Sizes("repeats")))
}
