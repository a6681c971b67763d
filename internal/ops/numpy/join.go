package numpy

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

func joinOps() []ops.Op {
	return slices.Concat([]ops.Op{
		{Names: "concatenate concat", Signature: "(tensors): tensors, axis: any = 0", Forms: ops.Function, Copies: ops.Always,
			Run: rules.Join(concatenate), Help: "Join along an axis, in the order of strides that the inputs agree on."},
		{Names: "stack", Signature: "(tensors)|arrays: tensors, axis: int = 0", Forms: ops.Function, Copies: ops.Always, Run: rules.Join(stack),
			Help: "Join along a new axis."},
	}, rules.StackOps("(tensors)|tup: tensors", "axis", concatenateAlong), []ops.Op{
		{Names: "roll", Signature: "x, shift: sizes, axis: ints = None", Forms: ops.Function, Copies: ops.Always, Run: kernel.Run(roll),
			Help: "Shift elements around axes, keeping the order of the strides."},
		{Names: "repeat", Signature: "x, repeats: sizes, axis: int = None", Forms: ops.Method | ops.Function, Copies: ops.Always,
			Run: kernel.Run(repeat), Counterpart: "repeat_interleave", Help: "Repeat each element along an axis, in C order."},
		{Names: "pad", Signature: "x, pad_width: any, mode: str = constant, *, constant_values: any = 0", Forms: ops.Function, Copies: ops.Computes,
			Run: kernel.Run(pad), Help: "Add elements before and after each axis; Fortran order stays, and all else is C."},
	})
}

func concatenate(k *kernel.Call, parts []kernel.Operand) (ops.Result, error) {
	if k.Has("axis") && !ops.IsConstantInt(k.Value("axis")) {
		return ops.Result{}, ops.Reject(ops.BadArgument, "axis must be an integer or None")
	}
	if k.Has("axis") {
		return concatenateAlong(k, parts, k.Int("axis"))
	}
	flat := slices.Clone(parts)
	for i, part := range parts {
		flat[i].Layout = newArray(k, []dim.Dim{part.Count()}, part.DType)
	}
	result, err := concatenateAlong(k, flat, 0)
	for i := range result.Moves {
		result.Moves[i].From = parts[i].Layout
	}
	return result, err
}

func concatenateAlong(k *kernel.Call, parts []kernel.Operand, along int) (ops.Result, error) {
	d, shape, err := rules.JoinedShape(k, parts, along)
	if err != nil {
		return ops.Result{}, err
	}
	order := layout.ConcatenateOrder(k.Env, kernel.Layouts(parts)...)
	return rules.Concatenated(k, parts, d, kernel.WithHistory(layout.Packed(k.Env, shape, resultType(parts...), order), parts)), nil
}

func stack(k *kernel.Call, parts []kernel.Operand) (ops.Result, error) {
	d, err := rules.CheckStack(k, parts, k.Int("axis"))
	if err != nil {
		return ops.Result{}, err
	}
	return concatenateAlong(k, rules.UnsqueezeAll(parts, d), d)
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
		d, err := ops.WrapAxis(dims[i%len(dims)], k.X.Rank())
		if err != nil {
			return ops.Result{}, err
		}
		totals[d] = totals[d].Add(shifts[i%len(shifts)])
	}
	return rules.Roll(k, k.X.Layout, emptyLike(k.Env, k.X.Layout, "K", k.X.DType), totals), nil
}

func repeat(k *kernel.Call) (ops.Result, error) {
	return rules.RepeatElements(k, "axis", k.Sizes("repeats"))
}

func pad(k *kernel.Call) (ops.Result, error) {
	mode := k.Str("mode")
	if !ops.HasWord("constant edge linear_ramp maximum mean median minimum reflect symmetric wrap empty", mode) {
		return ops.Result{}, ops.Reject(ops.BadArgument, "NumPy has no padding mode %q", diag.Clip(mode))
	}
	widths, err := padWidths(k)
	if err = cmp.Or(err, checkPadValues(k)); err != nil {
		return ops.Result{}, err
	}
	shape := k.X.Shape()
	for d, added := range widths {
		if mode != "constant" && mode != "empty" && k.Env.IsZero(shape[d]) && !k.Env.IsZero(added) {
			return ops.Result{}, ops.Reject(ops.ShapeMismatch, "axis %d is empty, so mode %s has nothing to extend it with", d, mode)
		}
		shape[d] = shape[d].Add(added)
	}
	return k.Computed(layout.FreshNumPy(k.Env, shape, k.X.DType, rules.MemoryOrder(isFortran(k.Env, k.X.Layout, "A"), len(shape))).WithEdgesOf(k.X.Layout))
}

func checkPadValues(k *kernel.Call) error {
	items, several := ops.Items(k.Value("constant_values"))
	switch {
	case k.Given("constant_values") && k.Str("mode") != "constant":
		return ops.Reject(ops.BadArgument, "constant_values does not apply to mode %q", k.Str("mode"))
	case several && k.X.Rank() > 0 && (len(items) == 0 || len(items) > 2 && !ops.IsSequence(items[0])):
		return ops.Reject(ops.BadArgument, "constant_values is a number, a pair of numbers, or a pair for each axis")
	}
	return nil
}

// padWidths broadcasts pad_width to a pair for each axis, and returns the sum of each pair.
func padWidths(k *kernel.Call) ([]dim.Dim, error) {
	rows, _ := ops.Items(k.Value("pad_width"))
	if len(rows) == 0 || !ops.IsSequence(rows[0]) {
		rows = []ops.Value{k.Value("pad_width")}
	}
	invalid := ops.Reject(ops.BadArgument, "pad_width is a count, a pair of counts, or a pair for each of the %d axes", k.X.Rank())
	if len(rows) != 1 && len(rows) != k.X.Rank() {
		return nil, invalid
	}
	var widths []dim.Dim
	for _, row := range rows {
		pair, ok := ops.Sizes(row)
		if !ok || len(pair) == 0 || len(pair) > 2 || slices.ContainsFunc(pair, func(n dim.Dim) bool { return !k.AtLeast(n, 0) }) {
			return nil, invalid
		}
		widths = append(widths, pair[0].Add(pair[len(pair)-1]))
	}
	return slices.Repeat(widths, k.X.Rank()/len(widths)), nil
}
