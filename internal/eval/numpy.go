package eval

import (
	"slices"
	"sync"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/ops/numpy"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/syntax"
)

// scalarClasses holds the classes of NumPy's scalars, and their bases such as integer, by name.
var scalarClasses = sync.OnceValue(func() map[string]*interp.Class {
	all := map[string]*interp.Class{}
	add := func(name, base string) {
		all[name] = &interp.Class{Name: name, Package: "numpy.", Native: func(*interp.Thread, string) (Value, bool) { return nil, false }}
		if base != "" {
			all[name].Bases = []*interp.Class{all[base]}
		}
	}
	for _, row := range [...][2]string{
		{"generic", ""}, {"number", "generic"}, {"integer", "number"}, {"inexact", "number"},
		{"unsignedinteger", "integer"}, {"signedinteger", "integer"}, {"floating", "inexact"}, {"complexfloating", "inexact"},
	} {
		add(row[0], row[1])
	}
	for _, d := range layout.DTypes() {
		add(d.String(), [...]string{"generic", "unsignedinteger", "signedinteger", "floating", "complexfloating"}[d.Class()])
	}
	all["float64"].Bases = append(all["float64"].Bases, interp.FloatType)
	return all
})

func scalarClass(d layout.DType) *interp.Class { return scalarClasses()[d.String()] }

// Includes implements interp.ClassLike.
func (d dtype) Includes(v Value) (includes, isClass bool) {
	return interp.ClassOf(v) == scalarClass(d.DType), d.isClass
}

// numpyNumber is what np.sqrt(8) or np.prod(shape) gives. It acts as a Python number, except that in an op with a
// NumPy array its dtype takes part in type promotion.
type numpyNumber struct {
	value Value
	dtype layout.DType // int64, or a float
}

func asNumPyNumber(v Value) Value {
	switch v.(type) {
	case interp.Int:
		return &numpyNumber{v, layout.Int64}
	case interp.Float, interp.Ratio:
		return &numpyNumber{v, layout.Float64}
	}
	return v
}

func (n *numpyNumber) TypeName() string { return n.dtype.String() }
func (n *numpyNumber) String() string   { return ops.Repr(n.value) }

// Class implements interp.Typed.
func (n *numpyNumber) Class() *interp.Class { return scalarClass(n.dtype) }

// Plain implements interp.StandIn.
func (n *numpyNumber) Plain(*interp.Thread) Value { return n.value }

// Number implements interp.Numeric.
func (n *numpyNumber) Number(*interp.Thread) Value { return n.value }

// Show implements interp.Shown.
func (n *numpyNumber) Show(th *interp.Thread, repr bool) string {
	if n.dtype.Size() < 8 { // it prints with fewer digits
		return th.Repr(interp.UnknownFloat)
	}
	if repr {
		return "np." + n.TypeName() + "(" + th.Repr(n.value) + ")"
	}
	return th.Str(n.value)
}

// Attr implements interp.HasAttrs.
func (n *numpyNumber) Attr(th *interp.Thread, name string) (Value, bool) {
	switch name {
	case "item", "tolist":
		return question(name, n.value)
	case "astype":
		return method(name, func(args interp.Args) Value {
			d, _ := asNumPyDType(th.Unpack(args, "dtype")[0])
			if d != layout.Int64 {
				return dtype{DType: d, framework: ops.NumPy, isClass: true}.Call(th, interp.Positional(n.value))
			}
			return asNumPyNumber(th.Call(interp.IntType, interp.Positional(n.value)))
		})
	}
	return nil, false
}

// Operate implements interp.HasOperators. It is Python's arithmetic, except that a division by zero only warns.
func (n *numpyNumber) Operate(th *interp.Thread, op string, left, right Value) (result Value, ok bool) {
	result, ok = operateOnNumbers(th, op, th.Base(left), th.Base(right))
	if number, isNumber := result.(*numpyNumber); isNumber {
		dtype := n.dtype
		for _, operand := range [...]Value{left, right} {
			if other, isTyped := operand.(*numpyNumber); isTyped {
				dtype = layout.PromoteNumPy(dtype, other.dtype)
			}
		}
		if dtype.Size() < 8 && right != nil { // it is rounded
			number.value = interp.UnknownFloat
		}
		if dtype.Inexact() {
			number.dtype = dtype
		}
	}
	return result, ok
}

func operateOnNumbers(th *interp.Thread, op string, left, right Value) (result Value, ok bool) {
	switch {
	case op == "-x" || op == "+x" || op == "~x":
		return asNumPyNumber(th.Unary(op[:1], left)), true
	case op == "abs":
		absolute, _ := builtin("abs")
		return asNumPyNumber(th.Call(absolute, interp.Positional(left))), true
	case !interp.IsNumber(left) || !interp.IsNumber(right) || !ops.HasWord("+ - * / // % ** << >> & | ^", op):
		return nil, false
	}
	if th.Catch(interp.ZeroDivisionError, func() { result = th.Binary(op, left, right) }) != nil {
		if result = interp.IntOf(0); op == "/" || op == "**" || interp.Is[interp.Float](left) || interp.Is[interp.Float](right) {
			result = interp.UnknownFloat
		}
	}
	return asNumPyNumber(result), true
}

// asArray returns the number as NumPy's ops see it.
func (n *numpyNumber) asArray() *ops.Tensor {
	l := layout.Layout{DType: n.dtype}
	scalar := ops.Allocate(ops.NumPy, l, l.Bytes())
	scalar.Scalar = true
	return scalar
}

// numpyArithmetic does what a NumPy function does to Python numbers, which is often to work out a size.
func (m *machine) numpyArithmetic(function string, args interp.Args) (Value, bool) {
	if len(args) != 1 || args[0].Keyword != "" {
		return nil, false
	}
	if n, ok := args[0].Value.(*numpyNumber); ok && n.dtype.Size() < 8 {
		return nil, false
	}
	v := m.Base(args[0].Value)
	sizes, areSizes := ops.Sizes(m.numbersIn(v))
	switch {
	case function == "prod" && areSizes && len(sizes) > 0:
		return asNumPyNumber(m.Binary("+", dim.Product(sizes), interp.IntOf(0))), true
	case !interp.IsNumber(v) || interp.Is[interp.Bool](v) || !ops.HasWord("sqrt log log2 exp", function):
		return nil, false
	}
	result := Value(interp.UnknownFloat) // where Python raises, NumPy gives nan or inf
	m.Catch(interp.ExceptionType, func() { result = m.CallMethod(m.library("math"), function, v) })
	return asNumPyNumber(result), true
}

// reuseTemporary applies an operator as NumPy does when an operand is a large temporary of the result's shape and
// dtype: in place, so that the result keeps that operand's strides.
func (m *machine) reuseTemporary(op string, left, right Value) (result Value, reused bool) {
	a, leftIsArray := left.(*tensor)
	b, rightIsArray := right.(*tensor)
	commutes := ops.HasWord("+ * & | ^", op)
	if !leftIsArray || !rightIsArray || a.now().Framework != ops.NumPy || b.now().Framework != ops.NumPy ||
		!syntax.Is[*syntax.Binary](m.Frame().Node) || !commutes && !ops.HasWord("- / // << >>", op) {
		return nil, false
	}
	if !m.canReuse(op, a, b.now()) {
		if !commutes || !m.canReuse(op, b, a.now()) {
			return nil, false
		}
		a, b = b, a
	}
	if result = m.operate(op+"=", a, b); interp.Is[*tensor](result) {
		m.Steps[len(m.Steps)-1].Notes = []*ops.Reason{ops.Because("reused-temporary",
			"NumPy writes the result into its temporary operand, which has 256 KiB or more, so the result keeps that operand's strides; "+
				"NumPy does not do this for a smaller array, for one that a variable holds, or on Windows")}
	}
	return result, true
}

func (m *machine) canReuse(op string, t *tensor, other *ops.Tensor) bool {
	temporary := t.now()
	if temporary.Step < latestOf(m.Frame()).steps || temporary.ReadOnly || m.Maker(temporary) != temporary.Step || t.references > 0 || !t.ownsData ||
		m.Steps[temporary.Step].Op == nil {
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
	return m.Env.LessEq(dim.Of(numpy.ReusableBytes), temporary.Bytes())
}
