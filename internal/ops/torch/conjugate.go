package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func conjugateOps() []ops.Op {
	return []ops.Op{
		{Names: "resolve_conj", Signature: "x", Forms: methodAndFunction, Copies: ops.May, Run: resolveFlag,
			Help: "Copy a tensor that is only flagged as conjugated; any other stays as it is."},
		{Names: "resolve_neg", Signature: "x", Forms: methodAndFunction, Copies: ops.Never, Run: (*ops.Call).Same,
			Help: "The tensor itself, since tlayout makes none that is flagged as negated."},
		rules.LayoutProperty("is_conj", methodAndFunction, "Whether the tensor is only flagged as conjugated.", func(c *ops.Call) ops.Value { return ops.Bool(c.X.Conjugated) }),
		rules.Property("is_neg", methodAndFunction, "False, as for resolve_neg.", func(*ops.Call) ops.Value { return ops.Bool(false) }),
	}
}

// conjugating flips the flag of a rule's result, if that is complex.
func conjugating(run ops.Rule) ops.Rule {
	return func(c *ops.Call) (ops.Result, error) {
		result, err := run(c)
		if err == nil && result.Tensor.DType.RealPart() != result.Tensor.DType {
			if result.Tensor.Conjugated = !result.Tensor.Conjugated; result.Effect == ops.Same {
				result.Effect = ops.View
			}
			if result.Effect == ops.View { // its elements are those of another tensor than the input, so no fix may skip it
				l := result.Tensor.Layout
				result.Moves = []ops.Move{{Source: c.NewTensor(l), From: l, To: l}}
			}
		}
		return result, err
	}
}

// conjugatedIf marks an op that PyTorch ends with conj for some arguments.
func conjugatedIf(applies func(*ops.Call) bool, op ops.Op) ops.Op {
	run := op.Run
	op.Run = func(c *ops.Call) (ops.Result, error) {
		if applies(c) {
			return conjugating(run)(c)
		}
		return run(c)
	}
	return op
}

func resolveFlag(c *ops.Call) (ops.Result, error) {
	if !c.X.Conjugated {
		return c.Same()
	}
	return c.Copied(c.X.Preserved(c.Env, c.X.DType), ops.Because(ops.AskedToCopy, "the tensor is only flagged as conjugated, so its values are written out"))
}

func realPart(c *ops.Call) (ops.Result, error) {
	result, err := rules.RealPart(c)
	result.Tensor.Conjugated = false
	return result, err
}

func imagPart(c *ops.Call) (ops.Result, error) {
	if c.X.Conjugated {
		return ops.Result{}, ops.NoRule("imag of a conjugated tensor, which is a view that is flagged as negated", "call resolve_conj first")
	}
	return rules.ImagPart(c)
}

// refusingConjugates marks an op that treats a conjugated operand in a way of its own.
func refusingConjugates(op ops.Op) ops.Op {
	run := op.Run
	op.Run = func(c *ops.Call) (ops.Result, error) {
		if slices.ContainsFunc(c.Tensors(), func(t *ops.Tensor) bool { return t.Conjugated }) {
			return ops.Result{}, ops.NoRule(c.Op.Called()+" of a conjugated tensor", "call resolve_conj first")
		}
		return run(c)
	}
	return op
}
