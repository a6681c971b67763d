package eval

import (
	"strings"
	"sync"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/python/lib"
)

// tensorClasses are the classes of the frameworks' values.
type tensorClasses struct{ tensor, parameter, array, size, torchDType, numpyDType, device *interp.Class }

var sharedClasses struct {
	once sync.Once
	tensorClasses
}

func classes() *tensorClasses {
	c := &sharedClasses
	c.once.Do(func() {
		c.tensor = nativeClass("Tensor", ops.Torch, func(th *interp.Thread, args interp.Args) Value {
			return (&opFunction{op: catalog.Find(ops.Torch, "Tensor", ops.Function), spelling: ops.AsFunction}).Call(th, args)
		})
		c.parameter, c.array = nativeClass("Parameter", "", newParameter), nativeClass("ndarray", ops.NumPy, nil)
		c.size, c.device = nativeClass("Size", "", newSize), nativeClass("device", "", newDevice)
		c.torchDType, c.numpyDType = nativeClass("dtype", "", nil), nativeClass("dtype", "", newDType)
		c.tensor.Package, c.size.Package, c.device.Package, c.torchDType.Package = "torch.", "torch.", "torch.", "torch."
		c.parameter.Package, c.array.Package, c.numpyDType.Package = "torch.nn.parameter.", "numpy.", "numpy."
		c.numpyDType.IsAbstract = true
		c.parameter.Bases, c.size.Bases = []*interp.Class{c.tensor}, []*interp.Class{interp.TupleType}
	})
	return &c.tensorClasses
}

// nativeClass returns a class whose constructor is written in Go. It has a framework's methods, if one is named.
func nativeClass(name string, framework ops.Framework, construct func(*interp.Thread, interp.Args) Value) *interp.Class {
	return &interp.Class{Name: name, Native: func(th *interp.Thread, attribute string) (Value, bool) {
		if attribute == "__new__" {
			return &interp.Builtin{Name: name, Run: func(th *interp.Thread, args interp.Args) Value {
				if class, _ := args[0].Value.(*interp.Class); construct == nil || class == nil || class.Module != nil {
					th.Refuse("tlayout cannot make this kind of %s", name)
				}
				return construct(th, args[1:])
			}}, true
		}
		if framework == "" || strings.HasPrefix(attribute, "__") {
			return nil, false
		}
		if op := catalog.Find(framework, attribute, ops.Method); op != nil {
			return &opFunction{op: op, spelling: ops.AsMethod}, true
		}
		return hostOf(th).unknownMember(framework, attribute, ops.Method, name+"."+attribute), true
	}}
}

func newParameter(th *interp.Thread, args interp.Args) Value {
	m := hostOf(th)
	if len(args.Values()) == 0 || args[0].Value == nil {
		if _, named := args.Keyword("data"); !named {
			empty := m.callNamed(ops.Torch, ops.Function, "empty", interp.IntOf(0))
			args = args[min(len(args.Values()), 1):].After(empty)
		}
	}
	v := m.callOp(catalog.Find(ops.Torch, "Parameter", ops.NN), args, ops.AsFunction)
	if t, ok := v.(*tensor); ok {
		t.isParameter = true
	}
	return v
}

// unknownMember stands for a function or method that tlayout lacks.
func (m *machine) unknownMember(framework ops.Framework, name string, form ops.Form, fullName string) *interp.Unknown {
	const cost = 2000 // of looking for a near name
	m.Spend(cost)
	return &interp.Unknown{Err: catalog.Unknown(framework, name, form), Place: m.Place(), Name: fullName, MayChangeOps: true}
}

// Attr implements interp.HasAttrs.
func (t *tensor) Attr(th *interp.Thread, name string) (Value, bool) {
	m, framework := hostOf(th), t.now().Framework
	if t.attrs != nil && (name != "grad" || t.gradAssignedAfter == m.backwards) {
		if v, found := t.attrs.Named(name); found {
			t.Identify(th)
			return v, true
		}
	}
	switch op := catalog.Find(framework, name, ops.Method|ops.Attribute); {
	case t.lost != nil:
		return t.lost, true
	case op != nil && op.Forms&ops.Attribute != 0:
		return m.callOp(op, interp.Positional(t), ops.AsMethod), true
	case op != nil:
		return &opFunction{op, ops.AsMethod, t}, true
	}
	m.noteMember(t, name)
	if v, found := ops.ByFramework(framework, m.torchMember, m.numpyMember)(t, name); found {
		return v, true
	}
	if strings.HasPrefix(name, "__") {
		return nil, false
	}
	if methods := ops.ByFramework(framework, "torch._tensor", "numpy._array"); lib.Find(methods) != nil {
		if v, found := th.Attr(m.library(methods), "TensorMethods").(*interp.Class).Override(name); found {
			if descriptor, ok := v.(interp.Descriptor); ok {
				v = descriptor.Get(th, t, t.Class())
			}
			return v, true
		}
	}
	t.Identify(th) // another object may have been given this attribute
	u := m.unknownMember(framework, name, ops.Method|ops.Attribute, name)
	u.Receiver, u.Absent = t, surelyLacks(t.now(), name)
	if u.Absent && th.Guarded("AttributeError") {
		th.Raise(interp.AttributeError, "this %s has no attribute %s", t.TypeName(), name)
	}
	return u, true
}

// method returns a tensor's method that is written in Go.
func method(name string, run func(args interp.Args) Value) (Value, bool) {
	return &interp.Builtin{Name: name, Run: func(_ *interp.Thread, args interp.Args) Value { return run(args) }}, true
}

// question returns a method without parameters that has a fixed answer.
func question(name string, answer Value) (Value, bool) {
	return method(name, func(interp.Args) Value { return answer })
}

func (m *machine) commonMember(t *tensor, name string) (Value, bool) {
	switch name {
	case "item":
		return method(name, func(args interp.Args) Value {
			if len(args) > 0 {
				return m.NewData("a tensor's values")
			}
			return t.Number(m.Thread)
		})
	case "tolist":
		return method(name, func(interp.Args) Value { return m.toList(t.now()) })
	case "__array__":
		return method(name, func(args interp.Args) Value {
			return m.callOp(catalog.Find(ops.NumPy, "asarray", ops.Function), args.After(t), ops.AsFunction)
		})
	case "__dlpack__", "__dlpack_device__", "__array_wrap__", ops.ByFramework(t.now().Framework, "__torch_function__", "__array_function__"):
		return method(name, func(args interp.Args) Value {
			return m.unknownMember(t.now().Framework, name, ops.Method, name).Call(m.Thread, args.After(t))
		})
	case "__deepcopy__":
		return method(name, func(args interp.Args) Value { return m.deepCopy(t, m.Unpack(args, "memo")[0]) })
	}
	return nil, false
}

func (m *machine) torchMember(t *tensor, name string) (Value, bool) {
	m.followBase(t)
	now := t.now()
	if m.gradIsUncertain && ops.HasWord("requires_grad is_leaf grad_fn", name) && !t.isParameter && !m.Frame().Module.IsLibrary {
		return m.NewData("which side of a branch ran"), true
	}
	switch name {
	case "requires_grad":
		return interp.Bool(now.RequiresGrad()), true
	case "is_leaf":
		return interp.Bool(!now.RequiresGrad() || now.Grad == ops.Leaf && t.base == nil), true
	case "grad", "grad_fn":
		if !now.RequiresGrad() || name == "grad" && m.backwards == 0 || name == "grad_fn" && now.Grad == ops.Leaf && t.base == nil {
			return nil, true
		}
		return m.NewUnknown("tlayout does not follow autograd; tlayout trace does"), true
	case "backward":
		return method(name, func(args interp.Args) Value { return m.backward(t, args) })
	case "is_cuda", "is_cpu", "is_mps", "is_meta":
		return interp.Bool(deviceOfTensor(now.Device).family() == strings.TrimPrefix(name, "is_")), true
	case "is_sparse", "is_quantized", "is_nested":
		return interp.Bool(false), true
	case "is_pinned":
		return question(name, interp.Bool(now.Storage.Pinned))
	case "set_":
		return method(name, func(args interp.Args) Value { return m.setTo(t, args) })
	case "layout":
		return ops.Strided{}, true
	case "is_floating_point":
		return question(name, interp.Bool(now.DType.Class() == layout.Floating))
	case "is_complex":
		return question(name, interp.Bool(now.DType.Class() == layout.Complex))
	}
	if op := viewInPlace(name); op != nil {
		return method(name, func(args interp.Args) Value { return m.becomeView(t, m.callOp(op, args.After(t), ops.AsMethod)) })
	}
	if v, found := m.sharingMember(t, name); found {
		return v, true
	}
	return m.commonMember(t, name)
}

// viewInPlace returns the op that a method such as transpose_ applies to the tensor itself, or nil.
func viewInPlace(name string) *ops.Op {
	if !ops.HasWord("t_ transpose_ swapaxes_ swapdims_ squeeze_ unsqueeze_ as_strided_ detach_", name) {
		return nil
	}
	return catalog.Find(ops.Torch, strings.TrimSuffix(name, "_"), ops.Method)
}

// becomeView gives a tensor the layout of a view of it.
func (m *machine) becomeView(t *tensor, view Value) Value {
	if u, ok := view.(*interp.Unknown); ok {
		t.lost = u
		return u
	}
	m.replace(t, view.(*tensor).now())
	return t
}

// SetAttr implements interp.HasSetAttr.
func (t *tensor) SetAttr(th *interp.Thread, name string, v Value) {
	m, now := hostOf(th), t.now()
	data, isTensor := v.(*tensor)
	m.changeObject(t)
	switch isTorch := now.Framework == ops.Torch; {
	case isTorch && name == "requires_grad":
		m.setRequiresGrad(t, th.Truth(v))
	case isTorch && name == "grad":
		m.assignGrad(t, v)
	case isTorch && name == "data" && isTensor && data.now().Framework == ops.Torch:
		if holdsMeta(now) != holdsMeta(data.now()) {
			th.Raise(interp.RuntimeError, "data cannot be assigned between the meta device and another")
		}
		replacement := *data.now()
		if replacement.Grad = now.Grad; now.Grad == ops.Derived && !replacement.DType.Inexact() {
			replacement.Grad = ops.Untracked
		}
		m.Escape(data.now(), graph.Returned)
		m.replace(t, &replacement)
	case isTorch && name == "data" && interp.Is[*interp.Unknown](v):
		t.lost = v.(*interp.Unknown)
	case !isTorch && name == "shape":
		m.setShape(t, v)
	case !isTorch || catalog.Find(ops.Torch, name, ops.Attribute) != nil:
		th.Refuse("tlayout cannot set the attribute %s of a tensor", diag.Clip(name))
	default:
		t.store(th, name, v)
	}
}

func (t *tensor) store(th *interp.Thread, name string, v Value) {
	if t.attrs == nil {
		t.attrs = new(interp.Dict)
	}
	th.Store(t.attrs, name, v)
}

// deepCopy is copy.deepcopy, which in PyTorch copies the whole storage. A copy of a weight is a weight.
func (m *machine) deepCopy(t *tensor, memo Value) Value {
	now, again := t.now(), false
	if copies, ok := memo.(*interp.Dict); ok { // two copies from one storage would share theirs
		_, again = copies.Get(m.Thread, &storage{of: t})
		copies.Set(m.Thread, &storage{of: t}, nil)
	}
	switch {
	case now.Scalar:
		return t
	case now.Framework == ops.NumPy:
		return m.callNamed(ops.NumPy, ops.Function, "copy", t)
	case now.Grad == ops.Derived && now.RequiresGrad():
		m.Raise(interp.RuntimeError, "only a leaf tensor can be deep-copied")
	case t.isParameter || now.Step == ops.Unnumbered && !again:
		weight := ops.Allocate(ops.Torch, now.Preserved(m.Env, now.DType), now.Bytes())
		weight.Device, weight.Grad = now.Device, now.Grad
		return &tensor{object: &object{isParameter: t.isParameter}, at: weight}
	case again || !dim.Identical(now.Bytes(), now.Storage.Bytes) || !now.Dense(m.Env) || now.RequiresGrad():
		m.pass(interp.Positional(t))
		return m.notFollowed(diag.Errorf(diag.Unsupported, "tlayout has no rule for a deep copy of this tensor"), true)
	}
	return m.callOp(catalog.Find(ops.Torch, "clone", ops.Method), interp.Positional(t), ops.AsFunction)
}

// toList is tolist. An element that is not known is unknown, and so is all of a large tensor.
func (m *machine) toList(t *ops.Tensor) Value {
	const mostUnknown = 4096
	m.needData(t)
	elements := m.Elements(t)
	if count, known := t.Count().Int(); elements == nil && (!known || count > mostUnknown) {
		return m.NewData("a tensor's values")
	}
	unknown, next := m.NewData("a tensor's values"), 0
	var nest func(axes []layout.Axis) Value
	nest = func(axes []layout.Axis) Value {
		if len(axes) == 0 {
			switch next++; {
			case elements != nil:
				return elements[next-1]
			case t.DType.Class() == layout.Floating:
				return m.floatAt(t, int64(next-1))
			}
			return unknown
		}
		m.SpendOnItems(m.GoInt(axes[0].Size))
		rows := make([]Value, axes[0].Size.Number())
		for i := range rows {
			rows[i] = nest(axes[1:])
		}
		return m.NewList(rows)
	}
	return nest(t.Axes)
}
