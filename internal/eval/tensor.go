package eval

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/syntax"
)

// tensor is a tensor or an array as the program holds it. Several are one Python object where an op returned its
// input: each then stands for a step of its own.
type tensor struct {
	*object
	at      *ops.Tensor
	version int // of the object, when this was made
}

// object is what belongs to a Python object and not to a step.
type object struct {
	current       *ops.Tensor // what an assignment to .data or .shape, or an op such as t_, last made it
	version       int         // how often that happened
	base          *tensor     // that it is a view of
	ownsData      bool
	baseIsNoArray bool // as after as_strided, so that this is the base of its own views
	// mayBeView is set if the framework may have returned a view of a temporary, so that base is not known.
	mayBeView bool
	// mayBeOperand is set if it may be the same object as another tensor in its storage.
	mayBeOperand      bool
	attrs             *interp.Dict // that the program set
	gradAssignedAfter int          // so many calls of backward; a later one makes that grad unknown
	isParameter       bool
	references        int             // from variables and attributes
	lost              *interp.Unknown // if unknown code has changed its layout
}

func (t *tensor) now() *ops.Tensor {
	if t.version != t.object.version {
		return t.current
	}
	return t.at
}

// setCurrent makes a Python object stand for another tensor from now on.
func (m *machine) setCurrent(t *tensor, now *ops.Tensor) {
	o, current, version := t.object, t.current, t.object.version
	m.OnRewind(func() { o.current, o.version = current, version })
	o.current, o.version = now, version+1
}

// replace is setCurrent where the program changes the tensor.
func (m *machine) replace(t *tensor, now *ops.Tensor) {
	if was := t.now(); !sameLayout(was, now) || was.Storage != now.Storage || was.Grad != now.Grad {
		m.Irreversibly(0, "changes a tensor in place, other than its values")
		if m.uncertain[was.Storage] && !sameLayout(was, now) {
			m.Refuse("which tensor this changes depends on a branch on data")
		}
	}
	m.Hold(t.now())
	m.Escape(t.now(), graph.Passed) // a fix must not make it one object with another tensor
	m.Overwrite(t.now().Storage)
	m.setCurrent(t, now)
}

func sameLayout(a, b *ops.Tensor) bool {
	return a.Framework == b.Framework && a.DType == b.DType && a.Device == b.Device && dim.Identical(a.Offset, b.Offset) &&
		slices.EqualFunc(a.Axes, b.Axes, func(x, y layout.Axis) bool { return dim.Identical(x.Size, y.Size) && dim.Identical(x.Stride, y.Stride) })
}

// wrapResult returns an op's tensor as the program sees it. input may be nil.
func (m *machine) wrapResult(result ops.Result, call *graph.Call, input *tensor) *tensor {
	t, op := result.Tensor, call.Op
	shares := input != nil && t.Storage == input.now().Storage
	// NumPy makes a view for a dtype that is equal to the array's, but is another object.
	mayRetype := result.Effect == ops.Same && t.Framework == ops.NumPy && len(call.Args) > 1 && !slices.Contains(layout.DTypes(), t.DType)
	if shares && !mayRetype && (result.Effect == ops.Same || result.InPlace) {
		if result.InPlace {
			m.noteWrite(input, call)
		} else if op.Name() == "requires_grad_" {
			m.changeObject(input)
			m.setGrad(input, t)
		}
		return &tensor{object: input.object, at: t, version: input.object.version}
	}
	wrapped := &tensor{object: &object{ownsData: !shares && !result.Unowned}, at: t}
	if mayRetype || !shares && (result.Effect == ops.Same || result.Effect == ops.View) && input != nil { // or it comes from another operand
		wrapped.ownsData, wrapped.mayBeView, wrapped.mayBeOperand = false, true, true
		return wrapped
	}
	if shares {
		wrapped.base = baseFor(t, call, input)
		wrapped.mayBeView, wrapped.baseIsNoArray = wrapped.base != nil && input.mayBeView, wrapped.base == nil
		wrapped.mayBeView = wrapped.mayBeView || op.Forms&ops.Tricks != 0 && m.Frame().Module.IsLibrary // the real function may not use it
	} else if result.Effect != ops.Input {
		wrapped.mayBeView = result.MayBeView || input != nil && input.IsScalar() && !t.Scalar && !op.Elementwise
	}
	if t.Framework == ops.NumPy && !wrapped.ownsData && wrapped.base == nil { // a temporary of NumPy's own, with a layout of its own
		wrapped.base = &tensor{object: &object{lost: m.NewData("what NumPy made on the way")}, at: t}
	}
	return wrapped
}

var viewsWithoutBase = []string{"detach", "data", "Parameter", "unsafe_split", "unsafe_chunk", "unsafe_split_with_sizes"}

// baseFor returns a view's _base in PyTorch, or its base in NumPy. It is nil if there is none, or none that the program has.
func baseFor(view *ops.Tensor, call *graph.Call, input *tensor) *tensor {
	from, op, name := input.now(), call.Op, call.Op.Name()
	switch {
	case view.Framework != from.Framework:
		return nil
	case view.Framework == ops.NumPy && op.Forms&ops.Tricks != 0:
		return nil
	case view.Framework == ops.Torch && (slices.Contains(viewsWithoutBase, name) || name == "view" && len(call.Args) == 2 && ops.Is[layout.DType](call.Args[1].Value)):
		return nil
	case input.base != nil && !input.baseIsNoArray:
		return input.base
	}
	return input
}

func (t *tensor) TypeName() string { return t.Class().Name }
func (t *tensor) String() string   { return t.now().String() }

// Identity implements interp.Identified.
func (t *tensor) Identity() any { return t.object }

// Identify implements interp.Watched.
func (t *tensor) Identify(th *interp.Thread) { hostOf(th).Escape(t.now(), graph.Identified) }

// changeObject notes a change that a tensor would see too, if a fix made it one object with this.
func (m *machine) changeObject(t *tensor) {
	t.Identify(m.Thread)
	m.Overwrite(t.now().Storage)
}

// noteMember notes what the program learns from a member that is no op.
func (m *machine) noteMember(t *tensor, name string) {
	if ops.HasWord("is_leaf grad grad_fn retain_grad register_hook", name) {
		t.Identify(m.Thread)
	} else if name == "item" || name == "tolist" {
		m.Escape(t.now(), graph.ValuesRead)
	}
}

// read returns the elements for the program's own use, or nil if they are not known.
func (m *machine) read(t *tensor) []ops.Value {
	m.Escape(t.now(), graph.ValuesRead)
	return m.Elements(t.now())
}

// Class implements interp.Typed.
func (t *tensor) Class() *interp.Class {
	switch now := t.now(); {
	case now.Scalar:
		return scalarClass(now.DType)
	case now.Framework == ops.NumPy:
		return classes().array
	case t.isParameter:
		return classes().parameter
	}
	return classes().tensor
}

// known returns the tensor, whose layout must be known.
func (t *tensor) known(th *interp.Thread) *ops.Tensor {
	if t.lost != nil {
		th.Need(t.lost)
	}
	return t.now()
}

// Special implements interp.HasSpecial.
func (t *tensor) Special(th *interp.Thread, name string) (Value, bool) {
	switch isTorch := t.now().Framework == ops.Torch; {
	case (name == "__int__" || name == "__float__") && t.lost == nil:
		if isTorch && !th.Env.NeedEq(t.now().Count(), dim.Of(1)) {
			th.Raise(interp.ValueError, "a tensor of %v elements is not one number", t.now().Count())
		} else if !isTorch && t.now().Rank() > 0 {
			th.Raise(interp.TypeError, "only a 0-d array is one number; index it, or call its item method")
		}
	case name == "__round__" && isTorch:
		th.Raise(interp.TypeError, "round() does not take a tensor; call its round method")
	case name == "__reversed__" && isTorch:
		return hostOf(th).callNamed(ops.Torch, ops.Method, "flip", t, interp.IntOf(0)), true
	case name == "__reversed__":
		rows := th.Items(t)
		slices.Reverse(rows)
		return th.NewIterator("reversed", th.Over(rows)), true
	}
	return nil, false
}

// Number implements interp.Numeric.
func (t *tensor) Number(th *interp.Thread) Value {
	if t.lost != nil {
		return t.lost
	}
	now := t.now()
	if hostOf(th).needData(now); !th.Env.NeedEq(now.Count(), dim.Of(1)) {
		th.Raise(ops.ByFramework(now.Framework, interp.RuntimeError, interp.ValueError), "a tensor of %v elements is not one number", now.Count())
	}
	if elements := hostOf(th).read(t); elements != nil {
		return elements[0]
	}
	if now.DType.Class() == layout.Floating {
		return hostOf(th).floatAt(now, 0)
	}
	return th.NewData("a tensor's values")
}

// IsScalar implements interp.Scalar.
func (t *tensor) IsScalar() bool { return t.now().Scalar }

// FormatsAsNumber reports whether an f-string shows the tensor as its one element.
func (t *tensor) FormatsAsNumber() bool {
	return t.now().Rank() == 0 && (t.now().Framework == ops.Torch || t.now().DType.Class() == layout.Floating)
}

// Show implements interp.Shown.
func (t *tensor) Show(th *interp.Thread, repr bool) string {
	m := hostOf(th)
	if t.lost != nil {
		return th.Repr(t.lost)
	}
	m.Escape(t.now(), graph.ValuesRead)
	show := m.values().Str
	if repr {
		show = m.tracker.Repr
	}
	if !t.isParameter && !m.mayPrintOtherwise && m.Elements(t.now()) != nil {
		if text, known := show(t.now()); known {
			th.SpendOnText(8 * min(len(text), syntax.MaxText/8))
			return text
		}
	}
	return th.Placeholder(t.String(), th.NewData("a tensor's values"))
}
