package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func joinOps() []ops.Op {
	const signature = "tensors: tensors, dim|axis: int = 0"
	return slices.Concat([]ops.Op{
		{Names: "cat concat concatenate", Signature: signature, Forms: ops.Function, Copies: ops.Always, Run: rules.Join(cat),
			Counterpart: "concatenate", Help: "Join along a dim: channels-last if every input is, else row-major."},
		{Names: "stack", Signature: signature, Forms: ops.Function, Copies: ops.Always, Run: rules.Join(stack), Help: "Join along a new dim."},
	}, rules.StackOps("tensors: tensors", "dim", catAlong), []ops.Op{
		{Names: "roll", Signature: "x, shifts: sizes, dims: ints = None", Forms: ops.Method | ops.Function, Copies: ops.Always, Run: kernel.Run(roll),
			Help: "Shift elements around dims, with one copy for each dim."},
		{Names: "repeat_interleave", Signature: "x, repeats: operand, dim: int = None, *, output_size: size = None", Forms: ops.Method | ops.Function,
			Copies: ops.Always, Run: kernel.Run(repeatInterleave), Counterpart: "repeat", Help: "Repeat each element along a dim; row-major."},
		{Names: "pad", Signature: "x, pad: [sizes], mode: str = constant, value: number = None", Forms: ops.Functional, Copies: ops.Computes,
			Run: kernel.Compute(pad), Help: "Add elements before and after dims, from the last dim back; negative amounts crop."},
	})
}

// catFormat is channels-last only if the strides of all parts suggest it.
func catFormat(k *kernel.Call, parts []kernel.Operand) ops.MemoryFormat {
	if slices.ContainsFunc(parts, func(o kernel.Operand) bool { return !o.LooksChannelsLast(k.Env) }) {
		return ops.ContiguousFormat
	}
	return ops.ChannelsLastFor(parts[0].Rank())
}

func cat(k *kernel.Call, parts []kernel.Operand) (ops.Result, error) {
	return catAlong(k, parts, k.Int("dim"))
}

func catAlong(k *kernel.Call, parts []kernel.Operand, along int) (ops.Result, error) {
	dtype, err := resultType(parts...)
	if err != nil {
		return ops.Result{}, err
	}
	if slices.ContainsFunc(parts, func(o kernel.Operand) bool { return o.Rank() == 0 }) {
		return ops.Result{}, ops.Reject(ops.WrongRank, "a 0-d tensor has no dim to join along; stack adds one")
	}
	// PyTorch skips a tensor of shape (0,), whatever the others' shapes.
	filled := slices.DeleteFunc(slices.Clone(parts), func(o kernel.Operand) bool { return o.Rank() == 1 && o.Empty(k.Env) })
	if len(filled) == 0 {
		filled, along = parts, 0
	}
	d, shape, err := rules.JoinedShape(k, filled, along)
	if err != nil {
		return ops.Result{}, err
	}
	return rules.Concatenated(k, filled, d, kernel.WithHistory(k.LayoutIn(catFormat(k, parts), shape, dtype), filled)), nil
}

// stack concatenates along the dim that follows the new one, and then splits that dim.
func stack(k *kernel.Call, parts []kernel.Operand) (ops.Result, error) {
	d, err := rules.CheckStack(k, parts, k.Int("dim"))
	if err != nil {
		return ops.Result{}, err
	}
	shape := slices.Insert(parts[0].Shape(), d, dim.Of(int64(len(parts))))
	if d == parts[0].Rank() {
		return catAlong(k, rules.UnsqueezeAll(parts, d), d)
	}
	result, err := catAlong(k, parts, d)
	if err == nil {
		result.Tensor.Layout, _ = result.Tensor.ViewTorch(k.Env, shape)
	}
	return result, err
}

// roll concatenates two slices, for one dim after another.
func roll(k *kernel.Call) (ops.Result, error) {
	x, shifts, dims := k.Input(), k.Sizes("shifts"), k.Ints("dims")
	if len(dims) == 0 && len(shifts) == 1 {
		if x.Rank() != 1 || !x.Empty(k.Env) {
			return rules.RollFlat(k, x, shifts[0]), nil
		}
		dims = []int{0}
	}
	if len(shifts) != len(dims) || len(dims) == 0 {
		return ops.Result{}, ops.Reject(ops.BadArgument, "roll needs a shift for each dim, and has %d for %d", len(shifts), len(dims))
	}
	if x.Empty(k.Env) {
		return rules.Roll(k, x.Layout, x.Preserved(k.Env, x.DType), nil), nil
	}
	totals := make([]dim.Dim, x.Rank())
	for i, along := range dims {
		d, err := ops.WrapAxis(along, x.Rank())
		if err != nil {
			return ops.Result{}, err
		}
		if i > 0 {
			k.CopyTo(x, x.Layout, ops.Because(ops.AskedToCopy, "roll takes one dim at a time, and copies for each"))
		}
		totals[d] = totals[d].Add(shifts[i])
		cut := shifts[i].Neg().Mod(x.Size(d))
		stride := x.Axes[d].Stride
		halves := []kernel.Operand{x.With(x.WithAxis(d, x.Size(d).Sub(cut), stride)), x.With(x.WithAxis(d, cut, stride))}
		x.Layout = k.LayoutIn(catFormat(k, halves), x.Shape(), x.DType).WithEdgesOf(x.Layout)
	}
	return rules.Roll(k, k.X.Layout, x.Layout, totals), nil
}

func repeatInterleave(k *kernel.Call) (ops.Result, error) {
	repeats := k.Value("repeats")
	if t, ok := repeats.(*ops.Tensor); ok {
		if repeats = t.Literal; repeats == nil {
			return ops.Result{}, ops.DependsOnData("the size of the result")
		}
	}
	counts, ok := ops.Sizes(repeats)
	if !ok {
		return ops.Result{}, ops.Reject(ops.BadArgument, "repeats must be an integer, or a tensor of them with one dim")
	}
	result, err := rules.RepeatElements(k, "dim", counts)
	if err != nil || !k.Has("output_size") {
		return result, err
	}
	d, _ := k.Axis("dim", result.Tensor.Rank())
	if size := result.Tensor.Axes[d].Size; !k.Env.NeedEq(size, k.Size("output_size")) {
		return ops.Result{}, ops.Reject(ops.ShapeMismatch, "output_size is %v, and the repeats add up to %v", k.Size("output_size"), size)
	}
	return result, nil
}

// padding is what is added before and after one dim.
type padding struct {
	dim           int
	before, after dim.Dim
}

func pad(k *kernel.Call) (layout.Layout, error) {
	amounts, shape := k.Sizes("pad"), k.X.Shape()
	if len(amounts)%2 != 0 || len(amounts) > 2*len(shape) {
		return layout.Layout{}, ops.Reject(ops.BadArgument, "pad takes two amounts for each of at most %s, and has %d",
			diag.Count(len(shape), "dim"), len(amounts))
	}
	pads := make([]padding, len(amounts)/2)
	for i := range pads {
		p := padding{len(shape) - 1 - i, amounts[2*i], amounts[2*i+1]}
		pads[i], shape[p.dim] = p, shape[p.dim].Add(p.before).Add(p.after)
	}
	mode := k.Str("mode")
	if mode == "constant" {
		return padWithConstant(k, pads, shape)
	}
	if err := checkPadFromEdges(k, mode, pads); err != nil {
		return layout.Layout{}, err
	}
	format := ops.SuggestFormat(k.Env, k.X.Layout)
	if mode == "circular" {
		format = ops.ContiguousFormat
	}
	if format != ops.ContiguousFormat {
		k.Note(ops.DeviceDependent, "the CPU keeps channels-last here; CUDA may give a row-major result")
	}
	return k.LayoutIn(format, shape, k.X.DType).WithEdgesOf(k.X.Layout), nil
}

// padWithConstant crops first. If nothing is left to add, the result is a clone of that view.
func padWithConstant(k *kernel.Call, pads []padding, shape []dim.Dim) (layout.Layout, error) {
	cropped, grows := k.X.Layout, false
	for _, p := range pads {
		a := cropped.Axes[p.dim]
		for _, amount := range [...]dim.Dim{p.before, p.after} {
			if !k.AtLeast(amount, 0) {
				a.Size = a.Size.Add(amount)
			} else if !grows {
				grows = !k.Env.IsZero(amount)
			}
		}
		if !k.AtLeast(a.Size, 0) {
			return cropped, ops.Reject(ops.OutOfRange, "dim %d has size %v, which is less than is cropped from it", p.dim, k.X.Axes[p.dim].Size)
		}
		cropped = cropped.WithAxis(p.dim, a.Size, a.Stride)
	}
	if !grows {
		return cropped.Preserved(k.Env, k.X.DType), nil
	}
	value, _ := ops.AsFloat(k.Value("value"))
	return resampled(k, shape), rules.CheckTorchOverflow(k.Call, ops.Float(value), k.X.DType)
}

// checkPadFromEdges checks the modes that fill with the tensor's own elements.
func checkPadFromEdges(k *kernel.Call, mode string, pads []padding) error {
	switch leading := k.X.Rank() - len(pads); {
	case !ops.HasWord("reflect replicate circular", mode):
		return ops.Reject(ops.BadArgument, "the modes are constant, reflect, replicate and circular, not %q", diag.Clip(mode))
	case len(pads) < 1 || len(pads) > 3 || leading < 1 || leading > 2:
		return ops.Reject(ops.WrongRank, "mode %s pads the last 1 to 3 dims, and needs 1 or 2 more before them", mode)
	case k.X.Empty(k.Env):
		return ops.NeedsBinding("mode " + mode + " on an empty tensor")
	}
	for _, p := range pads {
		size := k.X.Axes[p.dim].Size
		for _, amount := range [...]dim.Dim{p.before, p.after} {
			if !k.AtLeast(amount, 0) {
				return ops.NoRule("cropping in mode "+mode, "crop with a slice")
			}
			if mode == "reflect" && !k.IsBelow(amount, size) || mode == "circular" && !k.Env.NeedLessEq(amount, size) {
				return ops.Reject(ops.OutOfRange, "dim %d has size %v, too small for mode %s to add %v", p.dim, size, mode, amount)
			}
		}
	}
	if mode == "circular" {
		return nil
	}
	return k.CheckDType(k.X.DType, kernel.Numeric)
}
