package eval

import (
	"strings"

	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/syntax"
)

// This file applies Python's operators to tensors.

// Operate implements interp.HasOperators.
func (t *tensor) Operate(th *interp.Thread, op string, left, right Value) (Value, bool) {
	m, now := hostOf(th), t.now()
	switch {
	case op == "is":
		return m.identical(t, right)
	case op == "in":
		return interp.Bool(th.Truth(th.CallMethod(th.Binary("==", t, left), "any"))), true
	case op == "abs" || strings.HasSuffix(op, "x"):
		return m.operate(op, t), true
	case isUpdate(op) && (now.Scalar || op == "@=" && now.Framework == ops.Torch):
		return nil, false
	case now.Framework == ops.NumPy && (op == "==" || op == "!="):
	case !t.takes(left) || !t.takes(right):
		return nil, false
	}
	if result, reused := m.reuseTemporary(op, left, right); reused {
		return result, true
	}
	return m.operate(op, left, right), true
}

// isUpdate reports whether an operator is one such as +=.
func isUpdate(op string) bool {
	return strings.HasSuffix(op, "=") && !ops.HasWord("== != <= >= []=", op)
}

// takes reports whether a value can be the other operand of the tensor's operators.
func (t *tensor) takes(v Value) bool {
	switch v := v.(type) {
	case *tensor, *numpyNumber, *roughFloat, *interp.Unknown:
		return true
	case interp.Tuple, *interp.List, *size:
		return t.now().Framework == ops.NumPy && !t.now().Scalar
	case *interp.Object:
		return interp.IsNumber(v.Base)
	}
	return interp.IsNumber(v)
}

// operate runs the op behind an operator, of which at least one operand is a tensor.
func (m *machine) operate(operator string, operands ...Value) Value {
	var framework ops.Framework
	for _, operand := range operands {
		if t, ok := operand.(*tensor); ok && (framework == "" || t.now().Framework == ops.Torch && operator != syntax.IndexOp) {
			framework = t.now().Framework
		}
	}
	op := catalog.Find(framework, operator, ops.AnyForm)
	if op == nil {
		m.Refuse("tlayout does not know the operator %s on tensors", strings.TrimSuffix(operator, "x"))
	}
	return m.callOp(op, interp.Positional(operands...), ops.AsMethod)
}

// identical is Python's is, where that needs more than the objects' identities.
func (m *machine) identical(t *tensor, v Value) (Value, bool) {
	other, ok := v.(*tensor)
	if !ok {
		return nil, false
	}
	a, b := t.now(), other.now()
	m.Escape(ops.Tuple{a, b}, graph.LayoutRead)
	switch {
	case m.uncertain[a.Storage] || m.uncertain[b.Storage]:
		return m.eitherSide(), true
	case t.object != other.object && a.Storage == b.Storage && sameLayout(a, b) && (t.mayBeOperand || other.mayBeOperand):
		return m.NewData("whether the op returns its operand itself"), true
	case t.object != other.object && a.Framework == ops.NumPy && a.Storage == b.Storage && sameLayout(a, b) && t.lost == nil && other.lost == nil &&
		!t.ownsData && !other.ownsData:
		return m.NewData("whether NumPy returns the array itself for a view that changes nothing"), true
	}
	return nil, false
}
