// Package kernel is for ops that compute from several operands, or that copy an operand before they read it. A rule
// repeats the steps that the framework takes, such as [Call.Cast], [Call.Contiguous] and [Call.Reshape], and each
// step that would copy is recorded in the result as a hidden copy.
package kernel

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// Call is an ops.Call that also collects the hidden copies and the notes that a rule makes along the way.
type Call struct {
	*ops.Call
	Hidden []ops.HiddenCopy
	Notes  []*ops.Reason

	// A LayoutRule sets these where NumPy does not return just the array that it allocated.
	Keeps0D bool           // a 0-d result is an array, and not a scalar
	Unowned bool           // the result is a view of that array
	Whole   *layout.Layout // that array, if the result is only a part of it

	copies []ops.Result // of the ops that Apply ran
}

type (
	// Rule is an ops.Rule that may copy operands for its own use.
	Rule func(*Call) (ops.Result, error)
	// LayoutRule returns the layout of the new values that an op computes.
	LayoutRule func(*Call) (layout.Layout, error)
)

// Run turns a Rule into an ops.Rule. It checks that all tensors belong to the op's framework.
func Run(rule Rule) ops.Rule {
	return func(c *ops.Call) (ops.Result, error) {
		tensors := c.Tensors()
		if len(tensors) == 0 && c.Op.Framework == ops.Torch {
			return ops.Result{}, ops.NoRule("this op on numbers alone", "make one of them a tensor")
		}
		for _, t := range tensors {
			if t.Framework != c.Op.Framework {
				return ops.Result{}, diag.Errorf(diag.Unsupported, "a %s op is given a %s operand", c.Op.Framework.Title(), t.Framework.Title()).
					WithHint("convert it first, with torch.from_numpy or .numpy()")
			}
		}
		k := &Call{Call: c}
		var result ops.Result
		if err := Try(func() { result = Must(rule(k)) }); err != nil {
			return ops.Result{}, err
		}
		k.propagate(&result, tensors)
		result.Hidden, result.Notes = append(k.Hidden, result.Hidden...), append(k.Notes, result.Notes...)
		return result, nil
	}
}

// propagate gives a result the device of its operands, and makes it require grad if any of them does.
func (k *Call) propagate(result *ops.Result, operands []*ops.Tensor) {
	t := result.Tensor
	for _, o := range operands {
		if t.Device == "" && !result.InPlace {
			t.Device = o.Device
		}
	}
	if t.Grad == ops.Untracked && t.DType.Inexact() && slices.ContainsFunc(operands, (*ops.Tensor).RequiresGrad) {
		t.Grad = ops.Derived
	}
}

// Compute turns a LayoutRule into an ops.Rule. In NumPy, a 0-d result is a scalar.
func Compute(rule LayoutRule) ops.Rule {
	return Run(func(k *Call) (ops.Result, error) {
		l, err := rule(k)
		if err != nil {
			return ops.Result{}, err
		}
		result, err := k.Computed(l)
		if k.Whole != nil {
			result.Tensor = k.NewTensor(*k.Whole)
			result.Tensor.Layout = l
		}
		result.Tensor.Scalar, result.Unowned = k.Op.Framework == ops.NumPy && l.Rank() == 0 && !k.Keeps0D, k.Unowned || k.Whole != nil
		return result, err
	})
}

// Note adds a note to the result, unless it already has one with this format.
func (k *Call) Note(code ops.Code, format string, args ...any) {
	if !slices.ContainsFunc(k.Notes, func(r *ops.Reason) bool { return r.Template() == format }) {
		k.Notes = append(k.Notes, ops.Because(code, format, args...))
	}
}

// MayCopyInside notes that the framework may make copies here which the rule does not count.
func (k *Call) MayCopyInside() {
	k.Note(ops.UnknownCopies, "tlayout does not know whether %s copies its operands inside", k.Op.Called())
}

// CopyTo records a hidden copy of an operand, and returns the copy. Copies of 0-d or empty tensors are not recorded.
func (k *Call) CopyTo(o Operand, to layout.Layout, why *ops.Reason) Operand {
	if to.Rank() > 0 && !to.Empty(k.Env) {
		k.Hidden = append(k.Hidden, ops.HiddenCopy{Operand: o.Tensor, Bytes: to.Bytes(), Why: why})
	}
	return o.With(to)
}

// Cast is o.to(dtype) inside an op.
func (k *Call) Cast(o Operand, dtype layout.DType) Operand {
	if o.DType == dtype {
		return o
	}
	return k.CopyTo(o, o.Preserved(k.Env, dtype), ops.Because(ops.DTypeChange, "%s is first converted from %s to %s", o.Role, o.DType, dtype))
}

// CastOnCPU is a Cast that only the CPU needs, because its loops read a single dtype. It adds a note that says so.
func (k *Call) CastOnCPU(o Operand, dtype layout.DType) Operand {
	if o.DType != dtype && o.Rank() > 0 {
		k.Note(ops.DeviceDependent, "the CPU converts an operand of another dtype before it computes; a GPU may convert as it reads")
	}
	return k.Cast(o, dtype)
}

// Contiguous is o.contiguous(format) inside an op. The format must be valid for the operand's rank.
func (k *Call) Contiguous(o Operand, format ops.MemoryFormat) Operand {
	if format.Contiguous(k.Env, o.Layout) {
		return o
	}
	why := ops.Because(ops.FormatChange, "the kernel runs in %s, and %s is not in that format", format, o.Role)
	if format == ops.ContiguousFormat {
		why = ops.WhyNotContiguous(k.Env, ops.NotContiguous, "the kernel needs "+o.Role+" contiguous: ", o.Layout, layout.RowMajor(o.Rank()))
	}
	return k.CopyTo(o, k.LayoutIn(format, o.Shape(), o.DType).WithEdgesOf(o.Layout), why)
}

// Reshape is o.reshape(shape) inside an op. lead starts the reason for a copy, as in "the batch dims must merge".
func (k *Call) Reshape(o Operand, shape []dim.Dim, lead string) Operand {
	view, conflict := o.ViewTorch(k.Env, shape)
	if conflict == nil {
		return o.With(view)
	}
	return k.CopyTo(o, k.RowMajor(shape, o.DType), ops.WhyCannotMerge(ops.CannotMerge, lead+": ", o.Layout, conflict))
}

// RowMajor returns the layout of a new row-major tensor.
func (k *Call) RowMajor(shape []dim.Dim, dtype layout.DType) layout.Layout {
	return layout.PackedRowMajor(k.Env, shape, dtype)
}

// RowMajorLike returns a new row-major tensor with the shape, dtype and history of an operand.
func (k *Call) RowMajorLike(o Operand) layout.Layout {
	return k.RowMajor(o.Shape(), o.DType).WithEdgesOf(o.Layout)
}

// Written is the result of an in-place op. It applies autograd's checks on writing to the input.
func (k *Call) Written() (ops.Result, error) {
	if k.X.Grad == ops.Leaf && k.X.RequiresGrad() && !k.NoGrad {
		return ops.Result{}, ops.Reject(ops.Autograd, "autograd does not allow in-place writes to a tensor made with requires_grad=True, or to a view of one; "+
			"write to its detach(), or under no_grad")
	}
	if k.X.Sibling && k.X.RequiresGrad() && !k.NoGrad {
		k.Note(ops.Autograd, "with grad enabled PyTorch raises an error here, since autograd does not allow in-place writes to an output of split, chunk or unbind; "+
			"use an out-of-place op, or take the pieces by slicing")
	}
	return ops.Result{Tensor: k.X.WithLayout(k.X.Layout), Effect: ops.Compute, InPlace: true}, nil
}
