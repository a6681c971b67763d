package ops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// kernel follows an op through the steps that the framework takes inside it, and collects the copies that it
// makes on the way.
type kernel struct {
	*Call
	hidden  []HiddenCopy
	notes   []*Reason
	learned bool // the op has read a module's parameter
}

// operand is an argument of an op, or a temporary made from one.
type operand struct {
	layout.Layout
	role     string  // what messages call it, such as "the weight"
	tensor   *Tensor // the argument that it stands for, if that is a tensor
	number   Value   // the argument, if that is a Python number
	learned  bool    // it requires grad, as a module's parameters do
	ofModule bool    // a module holds it, so the call does not show it
}

// with returns the operand in another layout.
func (o operand) with(l layout.Layout) operand {
	o.Layout = l
	return o
}

// size returns the size of a dim, which counts from the end if negative.
func (o operand) size(d int) dim.Dim { return o.Axes[(d+o.Rank())%o.Rank()].Size }

// running makes an op's Run of a function that follows a kernel.
func running(follow func(*kernel) (Result, error)) func(*Call) (Result, error) {
	return func(c *Call) (Result, error) {
		tensors := tensorsIn(c.values)
		if len(tensors) == 0 && c.Op.Framework == Torch {
			return Result{}, unsupportedForm("this op on numbers alone", "make one of them a tensor")
		}
		for _, t := range tensors {
			if t.Framework != c.Op.Framework {
				return Result{}, diag.Errorf(diag.Unsupported, "a %s op is given a %s operand", c.Op.Framework.Title(), t.Framework.Title()).
					WithHint("convert it first, with torch.from_numpy or .numpy()")
			}
		}
		k := &kernel{Call: c}
		result, err := follow(k)
		if err != nil {
			return Result{}, err
		}
		k.inherit(&result, tensors)
		result.Hidden, result.Notes = append(k.hidden, result.Hidden...), append(k.notes, result.Notes...)
		return result, nil
	}
}

// inherit puts a result on its operands' device, and under autograd if any of them is.
func (k *kernel) inherit(result *Result, operands []*Tensor) {
	t := result.Tensor
	for _, o := range operands {
		if t.Device == "" && !result.InPlace {
			t.Device = o.Device
		}
	}
	if t.Grad == Untracked && t.DType.Inexact() && (k.learned || slices.ContainsFunc(operands, (*Tensor).RequiresGrad)) {
		t.Grad = Derived
	}
}

// computing is running for a function that gives the layout of new values. NumPy makes a 0-d result a scalar.
func computing(follow func(*kernel) (layout.Layout, error)) func(*Call) (Result, error) {
	return running(func(k *kernel) (Result, error) {
		l, err := follow(k)
		if err != nil {
			return Result{}, err
		}
		result, err := k.computed(l)
		result.Tensor.Scalar = k.Op.Framework == NumPy && l.Rank() == 0
		return result, err
	})
}

func tensorsIn(values []Value) []*Tensor {
	var tensors []*Tensor
	for _, v := range values {
		if t, ok := v.(*Tensor); ok {
			tensors = append(tensors, t)
		} else if items, ok := Items(v); ok {
			tensors = append(tensors, tensorsIn(items)...)
		}
	}
	return tensors
}

// operandOf takes a tensor or a Python number, which counts as 0-d.
func (k *kernel) operandOf(v Value, role string) operand {
	if t, ok := v.(*Tensor); ok {
		return operand{Layout: t.Layout, role: role, tensor: t, learned: t.RequiresGrad()}
	}
	return operand{Layout: layout.Layout{DType: k.dtypeOfNumbers(v)}, role: role, number: v}
}

func (k *kernel) input() operand { return k.operandOf(k.values[0], "the input") }

func (k *kernel) named(name string) operand { return k.operandOf(k.Value(name), "the "+name) }

// optional returns the named argument, or nil if there is none.
func (k *kernel) optional(name string) *operand {
	if !k.Has(name) {
		return nil
	}
	o := k.named(name)
	return &o
}

// note adds a note, once.
func (k *kernel) note(code Code, format string, args ...any) {
	if !slices.ContainsFunc(k.notes, func(r *Reason) bool { return r.format == format }) {
		k.notes = append(k.notes, Because(code, format, args...))
	}
}

// hide records a hidden copy of an operand into a layout. A single number or nothing at all is not worth telling.
func (k *kernel) hide(o operand, to layout.Layout, why *Reason) operand {
	if to.Rank() > 0 && !to.Empty(k.Env) {
		k.hidden = append(k.hidden, HiddenCopy{Operand: o.tensor, Bytes: to.Bytes(), Why: why})
	}
	return o.with(to)
}

// cast is a kernel's to(dtype).
func (k *kernel) cast(o operand, dtype layout.DType) operand {
	if o.DType == dtype {
		return o
	}
	return k.hide(o, o.Preserved(k.Env, dtype), Because(dtypeChange, "%s is first converted from %s to %s", o.role, o.DType, dtype))
}

// castOnCPU is a cast that the CPU's loops need, because they read only one dtype.
func (k *kernel) castOnCPU(o operand, dtype layout.DType) operand {
	if o.DType != dtype && o.Rank() > 0 {
		k.note(otherDevice, "the CPU converts an operand of another dtype before it computes; a GPU may convert as it reads")
	}
	return k.cast(o, dtype)
}

// packed is a kernel's contiguous(format). The format must suit the operand's rank.
func (k *kernel) packed(o operand, format MemoryFormat) operand {
	if format.holds(k.Env, o.Layout) {
		return o
	}
	why := Because(otherFormat, "the kernel runs in %s, and %s is not stored so", format, o.role)
	if format == ContiguousFormat {
		why = whyNotPacked(k.Env, notContiguous, "the kernel needs "+o.role+" contiguous: ", o.Layout, layout.RowMajor(o.Rank()))
	}
	return k.hide(o, k.newIn(format, o.Shape(), o.DType).Continuing(o.Layout), why)
}

// reshaped is a kernel's reshape. The lead says what it is for, as in "the batch dims of the weight must merge".
func (k *kernel) reshaped(o operand, shape []dim.Dim, lead string) operand {
	view, conflict := o.ViewTorch(k.Env, shape)
	if conflict == nil {
		return o.with(view)
	}
	return k.hide(o, layout.PackedRowMajor(k.Env, shape, o.DType), cannotMerge(CannotMerge, lead+": ", o.Layout, conflict))
}

// rowMajorLike returns a new row-major tensor with the shape, dtype and history of an operand.
func (k *kernel) rowMajorLike(o operand) layout.Layout {
	return layout.PackedRowMajor(k.Env, o.Shape(), o.DType).Continuing(o.Layout)
}

func (c *Call) broadcastOperands(operands []operand) ([]dim.Dim, error) {
	shapes := make([][]dim.Dim, len(operands))
	for i, o := range operands {
		shapes[i] = o.Shape()
	}
	return c.broadcast(shapes...)
}

// checkStretches checks that an operand broadcasts to a shape without enlarging it.
func (c *Call) checkStretches(o operand, shape []dim.Dim) error {
	fits := o.Rank() <= len(shape)
	for d := 0; fits && d < o.Rank(); d++ {
		have, want := o.Axes[d].Size, shape[len(shape)-o.Rank()+d]
		fits = dim.Identical(have, want) || c.isOne(have) || c.Env.NeedEq(have, want)
	}
	if !fits {
		return reject(shapeMismatch, "%s has shape %v, which does not broadcast to %v", o.role, Shape(o.Shape()), Shape(shape))
	}
	return nil
}

// checkShape checks that an operand has exactly a shape.
func (c *Call) checkShape(o operand, shape ...dim.Dim) error {
	if !slices.EqualFunc(o.Shape(), shape, c.Env.NeedEq) {
		return reject(shapeMismatch, "%s must have shape %v, not %v", o.role, Shape(shape), Shape(o.Shape()))
	}
	return nil
}

// checkRank checks that an operand has from least to most dims.
func checkRank(o operand, least, most int) error {
	switch rank := o.Rank(); {
	case least <= rank && rank <= most:
		return nil
	case least == most:
		return reject(wrongRank, "%s must have %s, and has %d", o.role, diag.Count(least, "dim"), rank)
	case rank < least:
		return reject(wrongRank, "%s must have at least %s, and has %d", o.role, diag.Count(least, "dim"), rank)
	}
	return reject(wrongRank, "%s may have at most %s, and has %d", o.role, diag.Count(most, "dim"), o.Rank())
}

func layoutsOf(operands []operand) []layout.Layout {
	layouts := make([]layout.Layout, len(operands))
	for i, o := range operands {
		layouts[i] = o.Layout
	}
	return layouts
}

// following gives a result the history of the first operand of its rank, so that blame reaches past the op.
func following(result layout.Layout, operands []operand) layout.Layout {
	for _, o := range operands {
		if o.Rank() == result.Rank() {
			return result.Continuing(o.Layout)
		}
	}
	return result
}
