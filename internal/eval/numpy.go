package eval

import (
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
)

// numpyNumber is what np.sqrt(8) or np.prod(shape) gives. It acts as a Python number, except that in an op with a
// NumPy array its 64-bit dtype takes part in type promotion.
type numpyNumber struct{ value ops.Value }

func (n numpyNumber) TypeName() string { return n.value.TypeName() + "64" }
func (n numpyNumber) String() string   { return ops.Repr(n.value) }

// plain converts a numpyNumber to a Python number, and leaves other values as they are.
func plain(v ops.Value) ops.Value {
	if n, ok := v.(numpyNumber); ok {
		return n.value
	}
	return v
}

// combineNumPyNumbers is Python's arithmetic, except that a division by zero only warns.
func (m *machine) combineNumPyNumbers(op string, span diag.Span, left, right ops.Value) (ops.Value, error) {
	_, leftIsNumber := asFloat(left)
	divisor, isKnown := ops.AsFloat(right)
	if leftIsNumber && isKnown && divisor == 0 && (op == "/" || op == "//" || op == "%") {
		if op == "/" || ops.Is[ops.Float](left) || ops.Is[ops.Float](right) {
			return numpyNumber{ops.Float(math.NaN())}, nil
		}
		return numpyNumber{dim.Of(0)}, nil
	}
	result, err := m.combine(op, "", span, left, right)
	if ops.Is[dim.Dim](result) || ops.Is[ops.Float](result) {
		result = numpyNumber{result}
	}
	return result, err
}

// asOperandOf returns a value as an op of the framework sees it.
func asOperandOf(framework ops.Framework, v ops.Value) ops.Value {
	switch v := v.(type) {
	case numpyNumber:
		if framework == ops.Torch {
			return v.value
		}
		l := layout.Layout{DType: layout.Float64}
		if _, whole := v.value.(dim.Dim); whole {
			l.DType = layout.Int64
		}
		scalar := ops.Allocate(ops.NumPy, l, l.Bytes())
		scalar.Scalar = true
		return scalar
	case *ops.Tensor:
		if framework == ops.Torch && v.Scalar && v.DType.Class() == layout.Floating {
			return ops.Float(math.NaN())
		}
	}
	return v
}

// numpyArithmetic returns the builtin that does the same as a NumPy function called on Python numbers, or nil.
func numpyArithmetic(function global, args []ops.Arg) builtinFunc {
	if len(args) != 1 || args[0].Keyword != "" {
		return nil
	}
	_, isNumber := asFloat(plain(args[0].Value))
	sizes, areSizes := ops.Sizes(forOps(args[0].Value))
	switch module, name := function.split(); {
	case module != "numpy":
	case name == "prod" && areSizes && len(sizes) > 0:
		return builtin("math.prod")
	case isNumber && (name == "sqrt" || name == "log" || name == "log2" || name == "exp"):
		return builtin(global("math." + name))
	}
	return nil
}

// reusableBytes is the size from which NumPy writes an operator's result into a temporary operand.
const reusableBytes = 256 << 10

// reuseTemporary applies an operator as NumPy does when an operand is a large temporary of the result's shape and
// dtype: in place, so that the result keeps that operand's strides. Steps from firstNew on belong to the expression.
func (m *machine) reuseTemporary(op, text string, span diag.Span, left, right ops.Value, firstNew int) (result ops.Value, reused bool, err error) {
	a, leftIsArray := left.(*ops.Tensor)
	b, rightIsArray := right.(*ops.Tensor)
	commutes := slices.Contains([]string{"+", "*", "&", "|", "^"}, op)
	if !leftIsArray || !rightIsArray || a.Framework != ops.NumPy || b.Framework != ops.NumPy ||
		!commutes && !slices.Contains([]string{"-", "/", "//", "<<", ">>"}, op) {
		return nil, false, nil
	}
	if !m.canReuse(op, a, b, firstNew) {
		if !commutes || !m.canReuse(op, b, a, firstNew) {
			return nil, false, nil
		}
		a, b = b, a
	}
	if result, err = m.operate(op+"=", text, span, a, b); err == nil {
		m.Steps[len(m.Steps)-1].Notes = []*ops.Reason{ops.Because("reused-temporary",
			"NumPy writes the result into its temporary operand, which has 256 KiB or more, so it keeps that one's strides; "+
				"it does not for a smaller or a named array, or on Windows")}
	}
	return result, true, err
}

func (m *machine) canReuse(op string, temporary, other *ops.Tensor, firstNew int) bool {
	if temporary.Step < firstNew || temporary.ReadOnly || m.Maker(temporary) != temporary.Step {
		return false
	}
	if step := &m.Steps[temporary.Step]; step.Variable != "" || step.Op == nil || step.Unowned {
		return false
	}
	operator, inPlace := catalog.Find(ops.NumPy, op, ops.AnyForm), catalog.Find(ops.NumPy, op+"=", ops.AnyForm)
	if operator == nil || inPlace == nil || !temporary.HasShape(m.Env, other.Shape()) {
		return false
	}
	call, bindErr := operator.Bind(m.Env, []ops.Arg{{Value: temporary}, {Value: other}}, ops.AsMethod)
	if bindErr != nil {
		return false
	}
	usual, err := call.Run()
	if err != nil || usual.Tensor.DType != temporary.DType {
		return false
	}
	// Comparing a named size with the threshold adds a case to explore, so skip that if the strides are the same either way.
	if _, known := temporary.Bytes().Int(); !known && slices.EqualFunc(usual.Tensor.ByteStrides(), temporary.ByteStrides(), dim.Identical) {
		return false
	}
	return m.Env.LessEq(dim.Of(reusableBytes), temporary.Bytes())
}
