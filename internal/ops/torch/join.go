package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func joinOps() []ops.Op {
	const signature = "tensors: tensors, dim|axis: int = 0"
	return []ops.Op{
		{Names: "cat concat concatenate", Signature: signature, Forms: ops.Function, Copies: ops.Always, Run: rules.Join(cat),
			Counterpart: "concatenate", Help: "Join along a dim: channels-last if every input is, else row-major."},
		{Names: "stack", Signature: signature, Forms: ops.Function, Copies: ops.Always, Run: rules.Join(stack), Help: "Join along a new dim."},
		{Names: "hstack", Signature: "tensors: tensors", Forms: ops.Function, Copies: ops.Always, Run: rules.Join(rules.HStack(catAlong)),
			Help: "Join along the second dim, or the only one."},
		{Names: "vstack", Signature: "tensors: tensors", Forms: ops.Function, Copies: ops.Always, Run: rules.Join(rules.VStack(catAlong)),
			Help: "Join along the first dim; vectors become rows."},
		{Names: "dstack", Signature: "tensors: tensors", Forms: ops.Function, Copies: ops.Always, Run: rules.Join(rules.DStack(catAlong)),
			Help: "Join along the third dim, after atleast_3d."},
	}
}

func rollOps() []ops.Op {
	return []ops.Op{
		{Names: "roll", Signature: "x, shifts: sizes, dims: ints = None", Forms: ops.Method | ops.Function, Copies: ops.Always, Run: kernel.Run(roll),
			Help: "Shift elements around dims, with one copy for each dim."},
		{Names: "repeat_interleave", Signature: "x, repeats: operand, dim: int = None, *, output_size: size = None", Forms: ops.Method | ops.Function,
			Copies: ops.Always, Run: kernel.Run(repeatInterleave), Counterpart: "repeat", Help: "Repeat each element along a dim; row-major."},
	}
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
		for i, part := range parts {
			parts[i].Layout = rules.Unsqueeze(part.Layout, d)
		}
		return catAlong(k, parts, d)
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
		x.Layout = k.LayoutIn(catFormat(k, halves), x.Shape(), x.DType).Continuing(x.Layout)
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
