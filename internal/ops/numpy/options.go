package numpy

import (
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// withOptions is apply with the call's dtype and order.
func (u ufunc) withOptions(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	if k.Has("dtype") {
		if err := u.chooseLoop(k, operands); err != nil {
			return layout.Layout{}, err
		}
	}
	result, err := u.apply(k, operands...)
	switch order := k.Str("order"); {
	case err != nil || order == "K" || order == "":
		return result, err
	case order == "A":
		return result, ops.NoRule("a ufunc with order A", "give C or F")
	}
	return layout.FreshNumPy(k.Env, result.Shape(), result.DType, askedOrder(k, result.Rank(), nil)).WithEdgesOf(result), nil
}

// chooseLoop makes the ufunc compute in the dtype that the call names.
func (u *ufunc) chooseLoop(k *kernel.Call, operands []kernel.Operand) error {
	dtype := k.DType(layout.NoDType)
	asked := []kernel.Operand{temporary(layout.Layout{DType: dtype})}
	switch common := resultType(operands...); {
	case u.writes != nil && u.writes(layout.Float64) == dtype && !dtype.Inexact():
		return nil // every loop writes this dtype
	case u.writes != nil && (u.writes(dtype) != dtype || u.writes(common) != common):
		return ops.NoRule(k.Op.Called()+" with this dtype", "convert the result with astype")
	case k.CheckDType(dtype, u.takes) != nil || u.reads != nil && u.reads(dtype, asked) != dtype:
		return ops.Reject(ops.WrongDType, "NumPy cannot compute %s in %s", k.Op.Called(), dtype)
	}
	for _, o := range operands {
		if err := checkSameKind(o, dtype); err != nil {
			return err
		}
	}
	u.takes, u.reads = kernel.AnyDType, always(dtype)
	return nil
}

// always is the reads of a ufunc that computes in one dtype.
func always(dtype layout.DType) func(layout.DType, []kernel.Operand) layout.DType {
	return func(layout.DType, []kernel.Operand) layout.DType { return dtype }
}

// askedOrder returns the order C or F if the call asks for one, and else the fallback.
func askedOrder(k *kernel.Call, rank int, fallback layout.Order) layout.Order {
	if order := k.Str("order"); order == "C" || order == "F" {
		return rules.MemoryOrder(order == "F", rank)
	}
	return fallback
}

// checkSameKind applies NumPy's usual rule for casting an operand.
func checkSameKind(o kernel.Operand, dtype layout.DType) error {
	if o.DType.Kind() > dtype.Kind() || o.Number == nil && o.DType.Class() > dtype.Class() {
		return ops.Reject(ops.WrongDType, "%s is %s, which NumPy does not cast to %s here", o.Role, o.DType, dtype)
	}
	return nil
}

// checkPaired rejects two sizes that a product sums over together, unless they are equal.
func checkPaired(k *kernel.Call, a, b dim.Dim) error {
	if !k.Env.NeedEq(a, b) {
		return ops.Reject(ops.ShapeMismatch, "the axes that %s pairs have sizes %v and %v, which must be equal", k.Op.Called(), a, b)
	}
	return nil
}

// checkChoice rejects a string argument that is none of some words.
func checkChoice(c *ops.Call, name, words string) error {
	if c.Has(name) && !ops.HasWord(words, c.Str(name)) {
		return ops.Reject(ops.BadArgument, "%s must be one of %s, not %v", name, strings.ReplaceAll(words, " ", ", "), c.Value(name))
	}
	return nil
}

// isTrue is Python's truth of a flag that may be of any type. It is right if checkFlags passes.
func isTrue(c *ops.Call, name string) bool {
	items, _ := ops.Items(c.Value(name))
	number, _ := ops.AsFloat(c.Value(name))
	return number != 0 || len(items) > 0
}

func checkFlags(c *ops.Call, names ...string) error {
	for _, name := range names {
		if _, known := ops.AsFloat(c.Value(name)); c.Has(name) && !known && !ops.IsSequence(c.Value(name)) {
			return ops.NoRule("this value of "+name, "write True or False")
		}
	}
	return nil
}
