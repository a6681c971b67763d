package ops

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// No signature lists out=. An op runs without it, and its OutRule (in outrule.go) then says how that result goes into out.

// mayTakeOut is false where the framework surely has no out=, as in PyTorch's methods.
func (b *binder) mayTakeOut() bool {
	return b.Op.Copies != Never && b.Op.Copies != Asks && (b.Spelling == AsFunction || b.Spelling == AsMethod && b.Op.Framework == NumPy)
}

func (b *binder) bindOut(v Value) *diag.Error {
	if v == nil {
		return nil
	}
	rule := b.Op.outRule()
	outs, several := Items(v)
	if !several {
		outs = []Value{v}
	}
	isOwn := func(v Value) bool { return Is[*Tensor](v) && v.(*Tensor).Framework == b.Op.Framework }
	if rule == UnknownOut || b.outs != nil || len(outs) == 0 || !Every(outs, isOwn) || several && b.Op.Outputs == nil && (rule != ufuncOut || !Is[Tuple](v)) {
		return noRuleForOut("this out= of " + b.Op.Called())
	}
	b.outs = tensorsIn(outs)
	return nil
}

func noRuleForOut(what string) *diag.Error {
	return noRule(what).WithHint("call it without out=, and use the result")
}

// pickOut returns the one of the outs that this run writes to, or nil if they do not suit the call.
func (c *Call) pickOut() *Tensor {
	count := dim.Of(1)
	if c.Op.Outputs != nil {
		if outputs, several, _ := c.Op.Outputs(c); several {
			count = outputs
		}
	}
	n := len(c.outs)
	pick := (c.Int("pick")%n + n) % n
	sharesStorage := func(t *Tensor) bool { return t.Storage == c.outs[pick].Storage }
	switch isTorch := c.Op.Framework == Torch; {
	case !dim.Identical(count, dim.Of(int64(n))) || slices.ContainsFunc(c.outs[:pick], sharesStorage),
		isTorch && !c.Given("dim") && HasWord("sum prod std var", c.Op.Called()), // only the overloads with a dim have out
		!isTorch && c.Has("dtype") && !c.Op.Elementwise:
		return nil
	}
	return c.outs[pick]
}

// outCall is a call that writes to out.
type outCall struct {
	*Call
	rule OutRule
	out  *Tensor
}

func runWithOut(call *Call) (Result, error) {
	c, plain := outCall{call, call.Op.outRule(), call.pickOut()}, call
	out := c.out
	if out == nil || out.Conjugated {
		return Result{}, noRuleForOut("this out= of " + c.Op.Called())
	}
	if c.Op.Framework == Torch && c.Op.Copies == Creates && !c.Has("dtype") { // a constructor takes out's dtype
		plain = c.With("dtype", out.DType)
	}
	result, err := plain.rule()(plain)
	switch {
	case IsRejection(err) && !c.rule.isLoop() && slices.ContainsFunc(c.Tensors(), func(t *Tensor) bool { return t.DType != out.DType }):
		return Result{}, noRuleForOut("this call with an out of another dtype") // that may be the one that it computes in
	case err != nil:
		return Result{}, err
	case result.Tensor == nil || result.Tensor.Conjugated || result.Tensor.Device != out.Device && (c.Op.Copies != Creates || c.Has("device")) || c.Bool("requires_grad"):
		return Result{}, noRuleForOut("this out= of " + c.Op.Called())
	}
	written, err := ByFramework(c.Op.Framework, c.writeTorch, c.writeNumPy)(result.Tensor)
	if err != nil {
		return Result{}, err
	}
	written.Hidden, written.Notes = append(result.Hidden, written.Hidden...), result.Notes
	if result.Effect == Copy {
		written.Hidden = append(written.Hidden, HiddenCopy{c.X, result.Tensor.Bytes(), result.Why})
	}
	if c.mayUseTemporary(result.Tensor, written.Tensor) {
		written.Notes = append(written.Notes, Because(UnknownCopies, "tlayout does not know whether %s writes to this out through a copy", c.Op.Called()))
	}
	written.Effect, written.InPlace = Compute, written.Tensor.Storage == out.Storage
	return written, nil
}

// mayUseTemporary reports whether the framework may compute elsewhere, and then copy to out.
func (c outCall) mayUseTemporary(result, written *Tensor) bool {
	if c.rule == ufuncOut {
		return c.overlapsOperand()
	}
	return result.DType != written.DType || c.rule == StrictOut || !c.Op.Elementwise && !(result.Contiguous(c.Env) && written.Contiguous(c.Env))
}

// overlapsOperand reports whether out may share memory with an operand, other than an elementwise op's in place.
func (c outCall) overlapsOperand() bool {
	out := c.out.Placed()
	return slices.ContainsFunc(c.Tensors(), func(t *Tensor) bool {
		return t.Storage == c.out.Storage && t.Placed().MayShare(c.Env, out) &&
			!(c.Op.Elementwise && c.Env.Eq(t.Placed().Offset, out.Offset) && t.HasShape(c.Env, out.Shape()) && t.SameStrides(c.Env, out))
	})
}

// checkKnown refuses an out on which the ops that are no elementwise loop differ too much for one rule.
func (c outCall) checkKnown(result *Tensor) error {
	switch {
	case result.DType != c.out.DType:
		return noRuleForOut("an out of " + c.out.DType.String() + " where " + c.Op.Called() + " gives " + result.DType.String())
	case c.CheckOverlap(c.out) != nil || c.overlapsOperand():
		return noRuleForOut("an out of " + c.Op.Called() + " that overlaps itself or an operand")
	case c.rule == StrictOut && c.out.HasShape(c.Env, result.Shape()) && !c.out.SameStrides(c.Env, result.Layout):
		return noRuleForOut("an out of " + c.Op.Called() + " whose strides are not the result's")
	}
	return nil
}

func (c outCall) writeTorch(result *Tensor) (Result, error) {
	out, operands := c.out, c.Tensors()
	tracked := !c.NoGrad && (out.RequiresGrad() || slices.ContainsFunc(operands, (*Tensor).RequiresGrad))
	var err error
	switch {
	case tracked && result.RequiresGrad():
		err = Reject(Autograd, "autograd cannot track a result that is written to out=; detach the operands, or call it under no_grad")
	case tracked:
		err = noRuleForOut("out= with a tensor that requires grad")
	case !c.rule.isLoop():
		err = c.checkKnown(result)
	case !c.rule.casts(result.DType, out.DType):
		err = Reject(WrongDType, "the result is %s, which %s does not write into an out of %s", result.DType, c.Op.Called(), out.DType)
	}
	if err = cmp.Or(err, c.CheckOverlap(out, operands...)); err != nil {
		return Result{}, err
	}
	if out.HasShape(c.Env, result.Shape()) {
		return Result{Tensor: out.WithLayout(out.Layout)}, nil
	}
	// An out of another shape is resized. Some ops make it row-major, and others give it the strides of their usual result.
	rowMajor := layout.PackedRowMajor(c.Env, result.Shape(), result.DType)
	switch {
	case c.rule.isLoop() && slices.Contains(operands, out):
		return Result{}, Reject(ShapeMismatch, "out is also an operand, so it cannot be resized from %v to %v", Shape(out.Shape()), Shape(result.Shape()))
	case out.RequiresGrad() || slices.ContainsFunc(operands, func(t *Tensor) bool { return t.Storage == out.Storage }),
		!c.rule.isLoop() && !slices.EqualFunc(result.ByteStrides(), rowMajor.ByteStrides(), c.Env.Eq),
		c.Op.Copies == Creates && c.Env.Eq(out.Count(), result.Count()): // arange and linspace leave such an out as it is
		return Result{}, noRuleForOut("how " + c.Op.Called() + " resizes this out")
	}
	return c.Resized(out, inDType(result.Layout, out.DType))
}

// inDType returns a layout with the same strides in elements of another dtype.
func inDType(l layout.Layout, dtype layout.DType) layout.Layout {
	strides, _ := l.Strides()
	for d := range strides {
		strides[d] = strides[d].Scale(dtype.Size())
	}
	return layout.Strided(l.Shape(), strides, l.Offset, dtype).WithEdgesOf(l)
}

func (c outCall) writeNumPy(result *Tensor) (Result, error) {
	out := c.out
	var err error
	switch {
	case out.Scalar:
		err = Raise(TypeError, NotWritable, "out must be an array, and this is a NumPy scalar")
	case !c.rule.isLoop() && (out.ReadOnly || !out.HasShape(c.Env, result.Shape())):
		err = noRuleForOut("an out of " + c.Op.Called() + " that is read-only, or does not have the result's shape")
	case !c.rule.isLoop():
		err = c.checkKnown(result)
	case out.ReadOnly:
		err = Reject(NotWritable, "out is read-only")
	case result.DType != out.DType && (result.DType.Described() || out.DType.Described()):
		err = noRuleForOut("converting " + result.DType.String() + " for an out of " + out.DType.String())
	case result.DType.Class() > out.DType.Class() && c.Str("_casting") != "unsafe":
		err = Reject(WrongDType, "the result is %s, which NumPy does not write into an out of %s", result.DType, out.DType)
	default:
		if shape, mismatch := c.Broadcast(result.Layout, out.Layout); mismatch != nil || !out.HasShape(c.Env, shape) {
			err = Reject(ShapeMismatch, "the result has shape %v, which does not broadcast to out's %v", Shape(result.Shape()), Shape(out.Shape()))
		}
	}
	return Result{Tensor: out.WithLayout(out.Layout)}, err
}
