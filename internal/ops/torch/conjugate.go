package torch

import (
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func conjugateOps() []ops.Op {
	return []ops.Op{
		{Names: "resolve_conj", Signature: "x", Forms: methodAndFunction, Copies: ops.May, Run: resolveIf(isConj),
			Help: "Copy a tensor that is only flagged as conjugated; any other stays as it is."},
		{Names: "resolve_neg", Signature: "x", Forms: methodAndFunction, Copies: ops.May, Run: resolveIf((*ops.Tensor).Negated),
			Help: "As resolve_conj, for a tensor that is flagged as negated, as imag of a conjugated one is."},
		rules.LayoutProperty("is_conj", methodAndFunction,
			"Whether the tensor is only flagged as conjugated.", func(c *ops.Call) ops.Value { return ops.Bool(isConj(c.X)) }),
		rules.LayoutProperty("is_neg", methodAndFunction, "Whether the tensor is only flagged as negated.", func(c *ops.Call) ops.Value { return ops.Bool(c.X.Negated()) }),
	}
}

func isConj(t *ops.Tensor) bool { return t.Conjugated && !t.Negated() }

// conjugating flips the flag of a rule's result, if that is complex.
func conjugating(run ops.Rule) ops.Rule {
	return func(c *ops.Call) (ops.Result, error) {
		result, err := run(c)
		if err == nil && result.Tensor.DType.RealPart() != result.Tensor.DType {
			if result.Tensor.Conjugated = !result.Tensor.Conjugated; result.Effect == ops.Same {
				result.Effect = ops.View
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

func resolveIf(flagged func(*ops.Tensor) bool) ops.Rule {
	return func(c *ops.Call) (ops.Result, error) {
		if flagged(c.X) {
			return resolve(c)
		}
		return c.Same()
	}
}

func resolve(c *ops.Call) (ops.Result, error) {
	return c.Copied(c.X.Preserved(c.Env, c.X.DType), c.X.WhyResolved("the tensor"))
}

func realPart(c *ops.Call) (ops.Result, error) {
	result, err := rules.RealPart(c)
	result.Tensor.Conjugated = c.X.Negated()
	return result, err
}

// refusingConjugates marks an op that treats a conjugated operand in a way of its own.
func refusingConjugates(op ops.Op) ops.Op {
	run := op.Run
	op.Run = func(c *ops.Call) (ops.Result, error) {
		if c.FirstConjugated() != nil {
			return ops.Result{}, c.NoRuleForConjugated()
		}
		return run(c)
	}
	return op
}
