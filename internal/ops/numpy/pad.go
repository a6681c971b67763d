package numpy

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

func padOp() ops.Op {
	return ops.Op{Names: "pad", Signature: "x, pad_width: any, mode: str = constant, *, constant_values: any = 0" +
		", end_values: default = ..., stat_length: default = ..., reflect_type: default = ...", Forms: ops.Function, Copies: ops.Computes,
		Run: kernel.Run(pad), Help: "Add elements before and after each axis; Fortran order stays, and all else is C."}
}

func pad(k *kernel.Call) (ops.Result, error) {
	mode := k.Str("mode")
	if !ops.HasWord("constant edge linear_ramp maximum mean median minimum reflect symmetric wrap empty", mode) {
		return ops.Result{}, ops.Reject(ops.BadArgument, "NumPy has no padding mode %q", diag.Clip(mode))
	}
	widths := kernel.Must(padWidths(k))
	kernel.Check(checkPadValues(k))
	shape := k.X.Shape()
	for d, added := range widths {
		if mode != "constant" && mode != "empty" && k.Env.IsZero(shape[d]) && !k.Env.IsZero(added) {
			return ops.Result{}, ops.Reject(ops.ShapeMismatch, "axis %d is empty, so mode %s has nothing to extend it with", d, mode)
		}
		shape[d] = shape[d].Add(added)
	}
	return k.Computed(layout.FreshNumPy(k.Env, shape, k.X.DType, orderLike(k.Env, k.X.Layout, "A")).WithEdgesOf(k.X.Layout))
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
	switch _, counts, _ := ops.Flatten(k.Value("pad_width")); {
	case slices.ContainsFunc(counts, ops.Is[ops.Float]):
		return nil, ops.Raise(ops.TypeError, ops.BadArgument, "pad_width must hold integers")
	case !ops.Every(counts, func(v ops.Value) bool { return ops.Is[dim.Dim](v) || ops.IsSequence(v) }):
		return nil, ops.NoRule("this pad_width", "give Python integers, in tuples or lists")
	}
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
