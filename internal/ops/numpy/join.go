package numpy

import (
	"slices"

	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func joinOps() []ops.Op {
	const withDType = ", *, dtype: dtype = None" + usualCasting
	stacks := rules.StackOps("(tensors)|tup: tensors", "axis", concatenateAlong)
	for i := range stacks {
		if stacks[i].Names != "dstack" {
			stacks[i].Signature += withDType
		}
	}
	return append([]ops.Op{
		{Names: "concatenate concat", Signature: "(tensors): tensors, axis: any = 0" + withDType, Forms: ops.Function, Copies: ops.Always,
			Run: rules.Join(concatenate), Help: "Join along an axis, in the order of strides that the inputs agree on.", Out: ops.PlainOut},
		{Names: "stack", Signature: "(tensors)|arrays: tensors, axis: int = 0" + withDType, Forms: ops.Function, Copies: ops.Always, Run: rules.Join(stack),
			Help: "Join along a new axis.", Out: ops.PlainOut},
	}, stacks...)
}

func concatenate(k *kernel.Call, parts []kernel.Operand) (ops.Result, error) {
	if k.Has("axis") && !ops.IsConstantInt(k.Value("axis")) {
		return ops.Result{}, ops.Raise(ops.TypeError, ops.BadArgument, "axis must be an integer or None")
	}
	if k.Has("axis") {
		return concatenateAlong(k, parts, k.Int("axis"))
	}
	flat := slices.Clone(parts)
	for i, part := range parts {
		flat[i].Layout = newVector(k, part.Count(), part.DType)
	}
	result, err := concatenateAlong(k, flat, 0)
	for i := range result.Moves {
		result.Moves[i].From = parts[i].Layout
	}
	return result, err
}

func concatenateAlong(k *kernel.Call, parts []kernel.Operand, along int) (ops.Result, error) {
	if parts[0].Rank() == 0 {
		return ops.Result{}, ops.Reject(ops.OutOfRange, "a 0-d array has no axis to join along; stack adds one")
	}
	d, shape, err := rules.JoinedShape(k, parts, along)
	kernel.Check(err)
	dtype := k.DType(resultType(parts...))
	for _, part := range parts {
		kernel.Check(checkCasting(k.Call, part, dtype))
	}
	order := layout.ConcatenateOrder(k.Env, kernel.Layouts(parts)...)
	return rules.Concatenated(k, parts, d, kernel.WithHistory(layout.Packed(k.Env, shape, dtype, order), parts)), nil
}

func stack(k *kernel.Call, parts []kernel.Operand) (ops.Result, error) {
	d := kernel.Must(rules.CheckStack(k, parts, k.Int("axis")))
	return concatenateAlong(k, rules.UnsqueezeAll(parts, d), d)
}
