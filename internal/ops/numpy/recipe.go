package numpy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// A recipe follows a function that NumPy builds from simpler ops, to find the layout that they leave. It keeps the first
// error, so a rule need check for one only where it cannot go on.
type recipe struct {
	*kernel.Call
	err error
	// keeps0D is set if a 0-d result is an array and not a scalar, and isView if the result is a view of a temporary.
	keeps0D, isView bool
	within          *layout.Layout // the temporary, if the result is only a part of it
	givesBack       *ops.Tensor    // an argument, if the result is just that
}

// A recipeRule returns the layout of a function's result.
type recipeRule func(*recipe) layout.Layout

// run is the rule of a function whose temporaries are not counted.
func (rule recipeRule) run(c *ops.Call) (ops.Result, error) {
	return kernel.Run(func(k *kernel.Call) (ops.Result, error) {
		r := &recipe{Call: k}
		l := rule(r)
		if r.err != nil {
			return ops.Result{}, r.err
		}
		if r.givesBack != nil {
			return ops.Result{Tensor: r.givesBack.WithLayout(l), Effect: ops.Compute, Unowned: true}, nil
		}
		k.MayCopyInside()
		result, err := k.Computed(*cmp.Or(r.within, &l))
		result.Tensor.Layout, result.Tensor.Scalar, result.Unowned = l, l.Rank() == 0 && !r.keeps0D, r.isView || r.within != nil
		return result, err
	})(c)
}

// copies is run for a function whose result holds copies of its arguments' elements.
func (rule recipeRule) copies(c *ops.Call) (ops.Result, error) {
	result, err := rule.run(c)
	result.Effect, result.Why = ops.Copy, ops.Because(ops.AskedToCopy, "%s always copies into a new array", c.Op.Called())
	return result, err
}

// recipeOp returns the row of a function that has no method.
func recipeOp(names, signature string, rule recipeRule, help string) ops.Op {
	return ops.Op{Names: names, Signature: signature, Forms: ops.Function, Copies: ops.Computes, Run: rule.run, Help: help}
}

// functionOp is recipeOp for a rule that counts its copies.
func functionOp(names, signature string, rule kernel.LayoutRule, help string) ops.Op {
	return ops.Op{Names: names, Signature: signature, Forms: ops.Function, Copies: ops.Computes, Run: kernel.Compute(rule), Help: help}
}

func alsoMethod(op ops.Op) ops.Op {
	op.Forms |= ops.Method
	return op
}

// withOutputs makes a row that of a function which returns a tuple of so many arrays.
func withOutputs(count int64, op ops.Op) ops.Op {
	if !strings.Contains(op.Signature, "*, ") {
		op.Signature += ", *"
	}
	op.Signature += ", pick: int = 0"
	op.Outputs = func(*ops.Call) (dim.Dim, bool, error) { return dim.Of(count), true, nil }
	return op
}

// check keeps an error, and reports whether there has been none so far.
func (r *recipe) check(err error) bool {
	r.err = cmp.Or(r.err, err)
	return r.err == nil
}

// fail is check for a rule that returns at once.
func (r *recipe) fail(err error) layout.Layout {
	r.check(err)
	return layout.Layout{}
}

// loop applies a ufunc.
func (r *recipe) loop(u ufunc, operands ...kernel.Operand) kernel.Operand {
	l, err := u.apply(r.Call, operands...)
	if !r.check(err) {
		return operands[0]
	}
	return temporary(l)
}

// arithmetic applies a ufunc such as add.
func (r *recipe) arithmetic(operands ...kernel.Operand) kernel.Operand {
	return r.loop(ufunc{takes: kernel.AnyDType}, operands...)
}

func (r *recipe) subtract(a, b kernel.Operand) kernel.Operand {
	return r.loop(ufunc{takes: kernel.Numeric}, a, b)
}

// reusing returns an operator's result, or the temporary operand into which NumPy writes it if that is large.
func (r *recipe) reusing(result, operand, other kernel.Operand) kernel.Operand {
	if operand.DType == result.DType && operand.Rank() == other.Rank() && !sameByteStrides(result.Layout, operand.Layout) &&
		operand.HasShape(r.Env, other.Shape()) && r.Env.LessEq(dim.Of(ReusableBytes), operand.Bytes()) {
		return operand
	}
	return result
}

// ReusableBytes is the size from which NumPy writes an operator's result into a temporary operand.
const ReusableBytes = 256 << 10

func sameByteStrides(a, b layout.Layout) bool {
	return slices.EqualFunc(a.ByteStrides(), b.ByteStrides(), dim.Identical)
}

func temporary(l layout.Layout) kernel.Operand { return kernel.Operand{Layout: l, Role: "an operand"} }

// float is any Python float.
func (r *recipe) float() kernel.Operand { return r.Number(ops.Float(1)) }

// converted is astype with copy=False.
func (r *recipe) converted(o kernel.Operand, dtype layout.DType) kernel.Operand {
	if o.DType == dtype {
		return o
	}
	return temporary(emptyLike(r.Env, o.Layout, "K", dtype))
}

// flatOrAlong returns the input and the axis that the call names, or the flattened input if it names none.
func (r *recipe) flatOrAlong() (layout.Layout, int) {
	if !r.Has("axis") {
		return newArray(r.Call, []dim.Dim{r.X.Count()}, r.X.DType), 0
	}
	d, err := r.Axis("axis", r.X.Rank())
	r.check(err)
	return r.X.Layout, d
}

// isTruthy is Python's bool of a flag that NumPy does not check.
func isTruthy(v ops.Value) bool {
	number, isNumber := ops.AsFloat(v)
	items, _ := ops.Items(v)
	return isNumber && number != 0 || len(items) > 0
}
