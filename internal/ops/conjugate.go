package ops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/each"
)

// PyTorch conjugates a complex tensor by flagging a view of it. Views and plain copies honour the flag, and most other
// kernels first clone an operand that has it. They treat the negative bit alike.

func isConjugated(v Value) bool {
	if t, ok := v.(*Tensor); ok {
		return t.Conjugated
	}
	items, _ := Items(v)
	return slices.ContainsFunc(items, isConjugated)
}

func (c *Call) hasConjugated() bool {
	for i, v := range c.values {
		if kind := c.params[i].kind; v != nil && (kind <= operandKind || kind == anyKind) && isConjugated(v) {
			return true
		}
	}
	return false
}

// Negated is PyTorch's is_neg.
func (t *Tensor) Negated() bool { return t.Conjugated && t.DType.RealPart() == t.DType }

// flagWords returns the word for a flagged tensor, and the advice that clears its flag.
func (t *Tensor) flagWords() (state, advice string) {
	if t.Negated() {
		return "negated", "call resolve_neg first"
	}
	return "conjugated", "call resolve_conj first"
}

// WhyResolved is the reason for copying a flagged tensor.
func (t *Tensor) WhyResolved(role string) *Reason {
	state, _ := t.flagWords()
	return Because(AskedToCopy, "%s is only flagged as %s, so its values are computed into a new tensor", role, state)
}

// FirstConjugated returns the first flagged operand, or nil.
func (c *Call) FirstConjugated() *Tensor {
	for _, t := range c.Tensors() {
		if t.Conjugated {
			return t
		}
	}
	return nil
}

// RejectConjugated is the error of an op that shows the bytes of a flagged operand.
func (c *Call) RejectConjugated(what string) error {
	state, advice := c.FirstConjugated().flagWords()
	return Raise(RuntimeError, BadArgument, "the tensor is only flagged as %s, so %s would show other values; %s", state, what, advice)
}

// NoRuleForConjugated is the error of an op whose treatment of a flagged operand is not known.
func (c *Call) NoRuleForConjugated() error {
	state, advice := c.FirstConjugated().flagWords()
	return NoRule(c.Op.Called()+" of this "+state+" tensor", advice)
}

// rule returns the op's rule. That of a table's row is extended to conjugated operands.
func (c *Call) rule() Rule {
	if c.Op.catalog != nil && c.hasConjugated() {
		return runOnConjugates
	}
	return c.Op.Run
}

func runOnConjugates(c *Call) (Result, error) {
	result, err := c.Op.Run(c)
	switch {
	case c.Op.Framework == NumPy && err == nil:
		return Result{}, c.RejectConjugated("an array")
	case c.Op.Copies != Computes && c.Op.Copies != Always && c.Op.Forms != Builtin && c.Op.Forms != Einops, c.Op.Name() == "clone",
		err == nil && (result.Effect == View || result.Effect == Same):
		return result, err
	}
	return c.afterResolving(result, err)
}

// afterResolving corrects what a kernel would do with plain operands, given as result and err, for the clones.
func (c *Call) afterResolving(result Result, err error) (Result, error) {
	resolved, clones := c.withClones()
	again, againErr := c.Op.Run(resolved)
	switch {
	case err != nil && againErr != nil:
		return result, err
	case err == nil && result.InPlace && result.Tensor.Conjugated && c.CheckOverlap(result.Tensor) != nil: // the clone may be copied back
		return Result{}, c.NoRuleForConjugated()
	case err == nil && againErr == nil && !result.InPlace && c.Op.outRule().isLoop():
		for i := range again.Hidden {
			again.Hidden[i].Operand = nil
		}
		again.Hidden = append(clones, again.Hidden...)
		return again, nil
	case err != nil || againErr != nil || !result.InPlace &&
		!(again.Tensor.HasShape(c.Env, result.Tensor.Shape()) && slices.EqualFunc(again.Tensor.ByteStrides(), result.Tensor.ByteStrides(), c.Env.Eq)):
		return Result{}, c.NoRuleForConjugated()
	}
	if len(again.Hidden) < len(result.Hidden) { // a clone may already be as the kernel needs it
		result.Hidden = nil
	}
	state, _ := c.FirstConjugated().flagWords()
	result.Notes = append(result.Notes, Because(UnknownCopies, "an operand is only flagged as %s, and tlayout does not know whether %s copies it first", state, c.Op.Called()))
	return result, nil
}

// withClones returns the call with each conjugated operand cloned, and those copies.
func (c *Call) withClones() (*Call, []HiddenCopy) {
	var clones []HiddenCopy
	var resolve func(Value) Value
	resolve = func(v Value) Value {
		if !isConjugated(v) {
			return v
		}
		if items, several := Items(v); several {
			return Tuple(each.Map(items, resolve))
		}
		t := v.(*Tensor)
		clone := Allocate(Torch, t.Preserved(c.Env, t.DType), t.Bytes())
		if clone.Device, clone.Grad = t.Device, t.Grad; t.Rank() > 0 && !t.Empty(c.Env) {
			clones = append(clones, HiddenCopy{t, t.Bytes(), t.WhyResolved("an operand")})
		}
		return clone
	}
	resolved := *c
	resolved.values = each.Map(c.values, resolve)
	resolved.X, _ = resolved.values[0].(*Tensor)
	return &resolved, clones
}
