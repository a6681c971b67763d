package numpy

import (
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// These are the keywords that many of NumPy's functions have, to go after a signature's *.
const (
	subOK        = ", _subok|subok: truth = True" // only subclasses of ndarray differ
	like         = ", like: default = None"
	onCPU        = ", device: default | None = cpu"
	casting      = ", _casting|casting: str = same_kind"
	usualCasting = ", casting: default = same_kind"
	initial      = ", initial: number = ..."
	mask         = ", where: tensor = ..."
	noMask       = ", where: default = True"
	noInitial    = ", initial: default = ..."
)

// checkCasting rejects converting an operand to a dtype, unless the call's casting= allows that. Without one, the rule
// is same_kind.
func checkCasting(c *ops.Call, o kernel.Operand, to layout.DType) error {
	rule, allowed := c.Str("_casting"), o.DType == to
	switch {
	case rule == "" || rule == "same_kind":
		allowed = o.DType.Kind() <= to.Kind() && (o.Number != nil || o.DType.Class() <= to.Class())
	case rule == "unsafe":
		allowed = true
	case o.Number != nil || o.DType.Described() || to.Described() || !ops.HasWord("safe no equiv", rule):
		return ops.NoRule("this casting= of "+c.Op.Called(), "leave it out")
	case rule == "safe":
		allowed = layout.PromoteNumPy(o.DType, to) == to
	}
	if !allowed {
		return ops.Reject(ops.WrongDType, "%s is %s, which NumPy does not cast to %s here", o.Role, o.DType, to)
	}
	return nil
}

// maskOf returns the argument where=, or nil if there is none.
func maskOf(k *kernel.Call) *kernel.Operand {
	given := k.OptionalArg("where")
	// NumPy rejects such an array, and converts a list.
	k.NoRuleIf(given != nil && given.DType != layout.Bool, "a where= that is not bool", "give bools")
	return given
}
