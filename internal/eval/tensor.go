package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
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
	current  *ops.Tensor // what an assignment to .data or .shape, or an op such as t_, last made it
	version  int         // how often that happened
	base     *tensor     // that it is a view of
	ownsData bool
	// mayBeView is set if the framework may have returned a view of a temporary, so that base is not known.
	mayBeView   bool
	attrs       *interp.Dict // that the program set
	isParameter bool
	references  int             // from variables and attributes
	lost        *interp.Unknown // if unknown code has changed its layout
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
	if shares && (result.Effect == ops.Same || result.InPlace) {
		if result.InPlace {
			m.noteWrite(input, call)
		} else if op.Name() == "requires_grad_" {
			m.setGrad(input, t)
		}
		return &tensor{object: input.object, at: t, version: input.object.version}
	}
	wrapped := &tensor{object: &object{ownsData: !shares && !result.Unowned}, at: t}
	if shares {
		wrapped.base = baseFor(t, call, input)
		wrapped.mayBeView = wrapped.base != nil && input.mayBeView
	} else if result.Effect != ops.Input {
		isPlain := t.Framework == ops.NumPy || op.Elementwise || ops.HasWord("contiguous clone reshape flatten to float double half", op.Name())
		wrapped.mayBeView = !isPlain || op.Outputs != nil
	}
	if t.Framework == ops.NumPy && !wrapped.ownsData && wrapped.base == nil { // a temporary of NumPy's own, with a layout of its own
		wrapped.base = &tensor{object: &object{lost: m.NewData("what NumPy made on the way")}, at: t}
	}
	return wrapped
}

// baseFor returns a view's _base in PyTorch, or its base in NumPy. It is nil if there is none, or none that the program has.
func baseFor(view *ops.Tensor, call *graph.Call, input *tensor) *tensor {
	from, op := input.now(), call.Op
	switch {
	case view.Framework != from.Framework:
		return nil
	case view.Framework == ops.NumPy && op.Forms&ops.Tricks != 0:
		return nil
	case view.Framework == ops.Torch && (ops.HasWord("detach data Parameter", op.Name()) || op.Name() == "view" && len(call.Args) == 2 && ops.Is[layout.DType](call.Args[1].Value)):
		return nil
	case input.base != nil:
		return input.base
	}
	return input
}

func (t *tensor) TypeName() string { return t.Class().Name }
func (t *tensor) String() string   { return t.now().String() }

// Identity implements interp.Identified.
func (t *tensor) Identity() any { return t.object }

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

// Len implements interp.Sized.
func (t *tensor) Len(th *interp.Thread) dim.Dim {
	if t.known(th).Rank() == 0 {
		th.Raise(interp.TypeError, "a 0-d tensor has no length")
	}
	return t.now().Axes[0].Size
}

// Index implements interp.Indexable.
func (t *tensor) Index(th *interp.Thread, index Value) Value {
	return hostOf(th).operate(syntax.IndexOp, t, index)
}

// SetIndex implements interp.HasSetIndex.
func (t *tensor) SetIndex(th *interp.Thread, index, item Value) {
	m := hostOf(th)
	if written, ok := item.(*tensor); ok && syntax.Is[*syntax.Update](th.Frame().Node) && !written.now().Scalar {
		if written.now().Storage == t.now().Storage {
			return // storing a written view back in its place changes nothing
		}
		if step := written.now().Step; step != ops.Unnumbered { // a written copy is stored back, so the write is not lost
			m.Steps[step].Notes = slices.DeleteFunc(m.Steps[step].Notes, func(note *ops.Reason) bool { return note.Code == graph.LostWrite })
		}
	}
	if u, ok := item.(*interp.Unknown); ok && u.Data && u.Text == "" && t.now().Framework == ops.Torch {
		item = interp.UnknownFloat
	}
	m.operate("[]=", t, index, item)
}

// rows returns what a loop over the tensor goes over.
func (t *tensor) rows(th *interp.Thread) Value {
	m := hostOf(th)
	if t.known(th).Rank() == 0 {
		th.Raise(interp.TypeError, "a 0-d tensor has no rows to go over")
	}
	if t.now().Framework == ops.Torch {
		return m.callOpAs("unbind(0)", catalog.Find(ops.Torch, "unbind", ops.Method), ops.Arg{Value: t})
	}
	count, index := th.GoInt(t.Len(th)), catalog.Find(ops.NumPy, syntax.IndexOp, ops.AnyForm)
	return th.NewIterator("iterator", th.Counting(func() int { return count }, func(i int) Value {
		return m.callOpAs(fmt.Sprintf("[%d]", i), index, interp.Positional(t, interp.IntOf(i))...)
	}))
}

// Iterate implements interp.Iterable.
func (t *tensor) Iterate(th *interp.Thread) interp.Next { return th.Iterate(t.rows(th)) }

// Special implements interp.HasSpecial.
func (t *tensor) Special(th *interp.Thread, name string) (Value, bool) {
	switch isTorch := t.now().Framework == ops.Torch; {
	case name == "__round__" && isTorch:
		th.Raise(interp.TypeError, "round() does not take a tensor; call its round method")
	case name == "__reversed__" && isTorch:
		return hostOf(th).callOp(catalog.Find(ops.Torch, "flip", ops.Method), interp.Positional(t, interp.IntOf(0)), ops.AsMethod), true
	case name == "__reversed__":
		rows := th.Items(t)
		slices.Reverse(rows)
		return th.NewIterator("reversed", th.Over(rows)), true
	}
	return nil, false
}

// Unpack implements interp.Unpackable.
func (t *tensor) Unpack(th *interp.Thread, count int) []Value {
	m := hostOf(th)
	if t.now().Rank() == count && m.wasBoundInParentheses(t.now()) {
		th.Stop(diag.Errorf(diag.Syntax, "%s was bound as a tensor, and this line unpacks it like sizes", m.Steps[t.now().Step].Text).
			With(diag.Bind("bind numbers in brackets, or a tensor with x", "NAME=[7, 7]", "NAME=7x7")))
	}
	rows := t.rows(th)
	if unpackable, ok := rows.(interp.Unpackable); ok {
		return unpackable.Unpack(th, count)
	}
	return th.Items(rows)
}

// wasBoundInParentheses reports whether t comes from a binding such as size=(7, 7), with nothing after the shape.
func (m *machine) wasBoundInParentheses(t *ops.Tensor) bool {
	return t.Step != ops.Unnumbered && slices.ContainsFunc(m.options.Lets, func(let syntax.Let) bool {
		shape := tupleIn(&let)
		return shape != nil && m.Steps[t.Step].Place == graph.Place{Source: let.Source, Span: shape.Span}
	})
}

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
	switch v.(type) {
	case *tensor, *numpyNumber, *roughFloat, *interp.Unknown:
		return true
	case interp.Tuple, *interp.List, *size:
		return t.now().Framework == ops.NumPy && !t.now().Scalar
	case *interp.Object:
		return interp.IsNumber(v.(*interp.Object).Base)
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
		return m.NewData("which side of a branch ran"), true
	case t.object != other.object && a.Framework == ops.NumPy && a.Storage == b.Storage && sameLayout(a, b) && t.lost == nil && other.lost == nil &&
		!t.ownsData && !other.ownsData:
		return m.NewData("whether NumPy returns the array itself for a view that changes nothing"), true
	}
	return nil, false
}

// Number implements interp.Numeric.
func (t *tensor) Number(th *interp.Thread) Value {
	if t.lost != nil {
		return t.lost
	}
	now := t.now()
	if !th.Env.NeedEq(now.Count(), dim.Of(1)) {
		th.Raise(ops.ByFramework(now.Framework, interp.RuntimeError, interp.ValueError), "a tensor of %v elements is not one number", now.Count())
	}
	if elements := hostOf(th).Elements(now); elements != nil {
		return elements[0]
	}
	if now.DType.Class() == layout.Floating {
		return hostOf(th).floatAt(now, 0)
	}
	return th.NewData("a tensor's values")
}

// FormatsAsNumber reports whether an f-string shows the tensor as its one element.
func (t *tensor) FormatsAsNumber() bool { return t.now().Rank() == 0 && t.now().Framework == ops.Torch }

// Show implements interp.Shown.
func (t *tensor) Show(th *interp.Thread, repr bool) string {
	m := hostOf(th)
	if t.lost != nil {
		return th.Repr(t.lost)
	}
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
