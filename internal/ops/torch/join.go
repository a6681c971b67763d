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
	stacks := rules.StackOps("tensors: tensors", "dim", catAlong)
	for i := range stacks {
		stacks[i].Out = ops.PlainOut
	}
	return append([]ops.Op{
		{Names: "cat concat concatenate", Signature: signature, Forms: ops.Function, Copies: ops.Always, Run: rules.Join(cat),
			Counterpart: "concatenate", Out: ops.PlainOut, CPUAutocast: ops.ToWidest, Help: "Join along a dim: channels-last if every input is, else row-major."},
		{Names: "stack", Signature: signature, Forms: ops.Function, Copies: ops.Always, Run: rules.Join(stack), Out: ops.PlainOut, CPUAutocast: ops.ToWidest,
			Help: "Join along a new dim."},
	}, stacks...)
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
	dtype := kernel.Must(resultType(parts...))
	k.RejectIf(slices.ContainsFunc(parts, func(o kernel.Operand) bool { return o.Rank() == 0 }), ops.WrongRank,
		"a 0-d tensor has no dim to join along; stack adds one")
	// PyTorch skips a tensor of shape (0,), whatever the others' shapes.
	filled := slices.DeleteFunc(slices.Clone(parts), func(o kernel.Operand) bool { return o.Rank() == 1 && o.Empty(k.Env) })
	if len(filled) == 0 {
		filled, along = parts, 0
	}
	d, shape, err := rules.JoinedShape(k, filled, along)
	kernel.Check(err)
	return rules.Concatenated(k, filled, d, kernel.WithHistory(k.LayoutIn(catFormat(k, parts), shape, dtype), filled)), nil
}

// stack concatenates along the dim that follows the new one, and then splits that dim.
func stack(k *kernel.Call, parts []kernel.Operand) (ops.Result, error) {
	d := kernel.Must(rules.CheckStack(k, parts, k.Int("dim")))
	if d == parts[0].Rank() {
		return catAlong(k, rules.UnsqueezeAll(parts, d), d)
	}
	result := kernel.Must(catAlong(k, parts, d))
	result.Tensor.Layout, _ = result.Tensor.ViewTorch(k.Env, slices.Insert(parts[0].Shape(), d, dim.Of(int64(len(parts)))))
	return result, nil
}
