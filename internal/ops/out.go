package ops

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/layout"
)

// No signature lists out=. An op runs without it, and its outRule then says how that result goes into out.

type outRule uint8

const (
	unknownOut outRule = iota
	// plainOut is known only for an out that has the result's dtype and overlaps nothing.
	plainOut
	// castingOut is PyTorch's elementwise loop, which casts to an out of the same kind of dtype or a higher one.
	castingOut
	// sameDTypeOut is that loop where it does not cast.
	sameDTypeOut
	// ufuncOut is NumPy's loop, which casts within a kind and broadcasts to out.
	ufuncOut
)

// PyTorch's elementwise functions follow castingOut, and NumPy's ufuncOut, unless they are listed here.
const (
	torchWithoutOut = "relu isnan isinf isfinite isreal isclose masked_fill rsub fill binomial poisson"
	torchSameDType  = "neg negative sign sgn floor ceil trunc fix round frac bitwise_not signbit isposinf isneginf"
	torchPlain      = "abs absolute angle nan_to_num clamp clip clamp_min clamp_max where polar complex pow square float_power ldexp deg2rad rad2deg " +
		"conj_physical heaviside lerp ndtr mvlgamma multigammaln bernoulli normal logit " +
		"empty zeros ones full rand randn randint randperm eye arange linspace logspace " +
		"sum nansum mean nanmean prod amax amin argmax argmin all any std var logsumexp norm vector_norm cumsum cumprod logcumsumexp softmax log_softmax " +
		"matmul mm bmm mv dot vdot inner outer ger addmm addmv addr addbmm baddbmm cross kron " +
		"cat concat concatenate stack hstack vstack dstack column_stack row_stack gather index_select take take_along_dim"
	numpyWithoutOut = "where nan_to_num isclose isreal iscomplex angle sinc i0 real_if_close select piecewise copyto putmask place fill"
	numpyPlain      = "round around fix isposinf isneginf sum prod mean std var max min amax amin any all argmax argmin cumsum cumprod ptp median " +
		"nansum nanprod nanmean nanstd nanvar nanmax nanmin trace matmul dot outer einsum take concatenate concat stack"
)

// casts reports whether PyTorch writes a result of one dtype into an out of another.
func (rule outRule) casts(from, to layout.DType) bool {
	return from == to || rule == castingOut && from.Kind() <= to.Kind()
}

func (op *Op) outRule() outRule {
	name := op.Called()
	switch {
	case HasWord(ByFramework(op.Framework, torchPlain, numpyPlain), name) && op.Forms&(Functional|Random) == 0:
		return plainOut
	case !op.Elementwise || op.Forms&(Function|Special) == 0 || op.Outputs != nil || strings.HasSuffix(name, "_"),
		HasWord(ByFramework(op.Framework, torchWithoutOut, numpyWithoutOut), name):
		return unknownOut
	case op.Framework == NumPy:
		return ufuncOut
	case HasWord(torchSameDType, name):
		return sameDTypeOut
	}
	return castingOut
}

// OutPosition returns the position at which a ufunc takes out without its keyword. For other ops no call has that many arguments.
func (op *Op) OutPosition() int {
	if op.Framework != NumPy || !op.Elementwise || op.outRule() != ufuncOut {
		return math.MaxInt
	}
	if first := slices.IndexFunc(op.params(), func(p param) bool { return p.keywordOnly }); first >= 0 {
		return first
	}
	return len(op.params())
}

// mayTakeOut is false where the framework surely has no out=, as in PyTorch's methods.
func (b *binder) mayTakeOut() bool {
	return b.Op.Copies != Never && b.Op.Copies != Asks && (b.Spelling == AsFunction || b.Spelling == AsMethod && b.Op.Framework == NumPy)
}

func (b *binder) bindOut(v Value) *diag.Error {
	rule := b.Op.outRule()
	if several, ok := v.(Tuple); ok && len(several) == 1 && rule == ufuncOut {
		v = several[0]
	}
	out, isTensor := v.(*Tensor)
	switch {
	case v == nil:
	case rule == unknownOut || IsSequence(v) || isTensor && out.Framework != b.Op.Framework:
		return noRuleForOut("this out= of " + b.Op.Called())
	case !isTensor || b.Out != nil:
		return diag.Errorf(diag.Syntax, "%s takes one tensor for out", b.Op.Called())
	}
	b.Out = out
	return nil
}

func noRuleForOut(what string) *diag.Error {
	return diag.Errorf(diag.Unsupported, "tlayout has no rule for %s", what).WithHint("leave out= away, and use the result")
}

func runWithOut(c *Call) (Result, error) {
	out, rule, plain := c.Out, c.Op.outRule(), c
	if c.Op.Framework == Torch && (c.Op.Copies == Creates || c.Has("size")) && !c.Has("dtype") { // a constructor takes out's dtype
		plain = c.With("dtype", out.DType)
	}
	result, err := c.Op.Run(plain)
	switch {
	case IsRejection(err) && rule == plainOut && c.X != nil && c.X.DType != out.DType: // out's dtype may be the one that it computes in
		return Result{}, noRuleForOut("this call with an out of another dtype")
	case IsRejection(err) && c.Op.Framework == Torch && c.X != nil && (!rule.casts(c.X.DType, out.DType) || c.CheckOverlap(out) != nil):
		return Result{}, As(RuntimeError, err) // PyTorch checks out before it looks for a kernel
	case err != nil:
		return Result{}, err
	case result.Tensor == nil || result.Tensor.Device != out.Device && c.Op.Copies != Creates:
		return Result{}, noRuleForOut("this out= of " + c.Op.Called())
	}
	written, err := ByFramework(c.Op.Framework, c.writeTorchOut, c.writeNumPyOut)(rule, result.Tensor)
	if err != nil {
		return Result{}, err
	}
	written.Hidden, written.Notes = append(result.Hidden, written.Hidden...), result.Notes
	if result.Effect == Copy {
		written.Hidden = append(written.Hidden, HiddenCopy{c.X, result.Tensor.Bytes(), result.Why})
	}
	if c.mayUseTemporary(rule, result.Tensor, written.Tensor) {
		written.Notes = append(written.Notes, Because(UnknownCopies, "tlayout does not know whether %s writes to this out through a copy", c.Op.Called()))
	}
	written.Effect, written.InPlace = Compute, written.Tensor.Storage == out.Storage
	return written, nil
}

// mayUseTemporary reports whether the framework may compute elsewhere, and then copy to out.
func (c *Call) mayUseTemporary(rule outRule, result, out *Tensor) bool {
	if rule == ufuncOut {
		return slices.ContainsFunc(c.Tensors(), func(t *Tensor) bool { return c.mayOverlap(t, out) && !c.isSameView(t, out) })
	}
	return result.DType != out.DType || rule == plainOut && !c.Op.Elementwise && !(result.Contiguous(c.Env) && out.Contiguous(c.Env))
}

func (c *Call) mayOverlap(a, b *Tensor) bool {
	return a.Storage == b.Storage && a.Placed().MayShare(c.Env, b.Placed())
}

func (c *Call) isSameView(a, b *Tensor) bool {
	return c.Env.Eq(a.Placed().Offset, b.Placed().Offset) && a.HasShape(c.Env, b.Shape()) && a.SameStrides(c.Env, b.Layout)
}

// checkPlainOut refuses an out on which ops differ too much for one rule.
func (c *Call) checkPlainOut(result *Tensor) error {
	overlaps := func(t *Tensor) bool { return c.mayOverlap(t, c.Out) && !(c.Op.Elementwise && c.isSameView(t, c.Out)) }
	switch {
	case result.DType != c.Out.DType:
		return noRuleForOut("an out of " + c.Out.DType.String() + " where " + c.Op.Called() + " gives " + result.DType.String())
	case c.CheckOverlap(c.Out) != nil || slices.ContainsFunc(c.Tensors(), overlaps):
		return noRuleForOut("an out of " + c.Op.Called() + " that overlaps itself or an operand")
	}
	return nil
}

func (c *Call) writeTorchOut(rule outRule, result *Tensor) (Result, error) {
	out, operands := c.Out, c.Tensors()
	tracked := !c.NoGrad && (out.RequiresGrad() || slices.ContainsFunc(operands, (*Tensor).RequiresGrad))
	var err error
	switch {
	case tracked && result.RequiresGrad():
		err = Reject(Autograd, "autograd cannot track a result that is written to out=; detach the operands, or call it under no_grad")
	case tracked:
		err = noRuleForOut("out= with a tensor that requires grad")
	case rule == plainOut:
		err = c.checkPlainOut(result)
	case !rule.casts(result.DType, out.DType):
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
	case rule != plainOut && slices.Contains(operands, out):
		return Result{}, Reject(ShapeMismatch, "out is also an operand, so it cannot be resized from %v to %v", Shape(out.Shape()), Shape(result.Shape()))
	case out.RequiresGrad() || slices.ContainsFunc(operands, func(t *Tensor) bool { return t.Storage == out.Storage }),
		rule == plainOut && !result.SameStrides(c.Env, rowMajor),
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

func (c *Call) writeNumPyOut(rule outRule, result *Tensor) (Result, error) {
	out := c.Out
	var err error
	switch {
	case out.Scalar:
		err = Raise(TypeError, NotWritable, "out must be an array, and this is a NumPy scalar")
	case rule == plainOut && (out.ReadOnly || !out.HasShape(c.Env, result.Shape()) || c.Op.Name() == "dot" && !out.Contiguous(c.Env)):
		err = noRuleForOut("an out of " + c.Op.Called() + " that is read-only, or does not have the result's layout")
	case rule == plainOut:
		err = c.checkPlainOut(result)
	case out.ReadOnly:
		err = Reject(NotWritable, "out is read-only")
	case result.DType != out.DType && c.Given("casting"):
		err = noRuleForOut("casting= with an out of another dtype")
	case result.DType.Class() > out.DType.Class():
		err = Reject(WrongDType, "the result is %s, which NumPy does not write into an out of %s", result.DType, out.DType)
	default:
		if shape, mismatch := c.Broadcast(result.Layout, out.Layout); mismatch != nil || !out.HasShape(c.Env, shape) {
			err = Reject(ShapeMismatch, "the result has shape %v, which does not broadcast to out's %v", Shape(result.Shape()), Shape(out.Shape()))
		}
	}
	return Result{Tensor: out.WithLayout(out.Layout)}, err
}
