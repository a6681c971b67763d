package interp

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/syntax"
)

// Frame is a running module, class body, function or comprehension. It may be reused once that ends.
type Frame struct {
	Module *Module
	Source *diag.Source
	// Node is the expression or statement that is being applied, once its parts are evaluated.
	Node syntax.Statement
	// Arguments holds the calls of the user's code whose arguments are being evaluated, outermost first.
	Arguments []Argument
	// Started is the host's progress when the function was called, and 0 at the top level.
	Started int
	// Latest is the host's to use, for the latest value of a statement that it cares about.
	Latest Value

	caller    *Frame
	calls     int    // how many calls deep it is
	enclosing *Frame // where its code is written; nil for a module
	name      string // of its function or class
	scope     *syntax.Scope
	def       *syntax.Function // if it runs a function
	slots     []Value          // by scope.Locals; unset where a variable has no value
	names     *Dict            // of a class body, which has no scope
	class     *Class           // that a class body made
	private   string           // the class whose name Python puts before a name such as __x here
	generator *Generator
	wish      wish
	kept      bool // something may need it after it ends
	born      int
}

// Argument is a call's argument that is being evaluated.
type Argument struct {
	Callee   Value
	Keyword  string
	Position int
}

// Lazy is one of the user's global variables, whose value is made on first use.
type Lazy interface {
	Value
	Force(th *Thread) Value
}

// unset fills the slot of a variable without a value, because nil is None.
type unset struct{}

func (unset) String() string   { return "<unset>" }
func (unset) TypeName() string { return "object" }

// Frame returns the innermost frame.
func (th *Thread) Frame() *Frame { return th.frame }

// Site returns the innermost frame of the user's own code.
func (th *Thread) Site() *Frame {
	f := th.frame
	for f.Module.IsLibrary && f.caller != nil {
		f = f.caller
	}
	return f
}

// Place returns what the user's code is doing.
func (th *Thread) Place() Place {
	f := th.Site()
	if f.Node == nil {
		return Place{Source: f.Source}
	}
	return Place{f.Source, f.Node.Where()}
}

// IsWithin reports whether one of the user's functions of this name is running.
func (th *Thread) IsWithin(name string) bool {
	for f := th.frame; f != nil; f = f.caller {
		if f.name == name && !f.Module.IsLibrary {
			return true
		}
	}
	return false
}

// IsTopLevel reports whether the frame runs a module's own statements.
func (f *Frame) IsTopLevel() bool { return f.enclosing == nil }

// path returns what the qualified name of something that is defined in the frame starts with.
func (f *Frame) path() string {
	switch {
	case f.enclosing == nil:
		return ""
	case f.name == "":
		return f.enclosing.path()
	case f.names != nil:
		return f.enclosing.path() + f.name + "."
	}
	return f.enclosing.path() + f.name + ".<locals>."
}

// Within runs body in a module's namespace, with the text that its nodes come from.
func (th *Thread) Within(module *Module, source *diag.Source, body func()) {
	f := &th.first
	if f.Module != nil {
		f = new(Frame)
	}
	f.Module, f.Source = module, source
	th.push(f)
	body()
	th.frame = th.frame.caller
}

// nested returns a frame for code that is written in f.
func (th *Thread) nested(f *Frame, scope *syntax.Scope) *Frame {
	inner, found := pop(&th.spareFrames)
	if !found {
		inner = new(Frame)
	}
	*inner = Frame{
		Module: f.Module, Source: f.Source, Started: f.Started, enclosing: f, scope: scope, private: f.private, born: th.trials,
		Arguments: inner.Arguments[:0], slots: inner.slots[:0],
	}
	if scope != nil {
		th.Spend(len(scope.Locals)/2 + 12)
		inner.slots = slices.Grow(inner.slots, len(scope.Locals))[:len(scope.Locals)]
		for i := range inner.slots {
			inner.slots[i] = unset{}
		}
	}
	return inner
}

func pop[T any](stack *[]T) (top T, found bool) {
	if last := len(*stack) - 1; last >= 0 {
		top, *stack, found = (*stack)[last], (*stack)[:last], true
	}
	return top, found
}

// keep saves a frame, and those whose variables it sees, from being reused. It returns the frame.
func (f *Frame) keep() *Frame {
	for outer := f; outer != nil && !outer.kept; outer = outer.enclosing {
		outer.kept = true
	}
	return f
}

// leave ends the current frame.
func (th *Thread) leave() {
	if f := th.frame; !f.kept {
		th.spareFrames = append(th.spareFrames, f)
	}
	th.frame = th.frame.caller
}

func (th *Thread) push(f *Frame) {
	if f.caller, f.calls = th.frame, 0; f.caller != nil {
		f.calls = f.caller.calls + 1
	}
	if f.calls > MaxCalls {
		th.Stop(diag.Errorf(diag.Limit, "calls are nested more than %d deep", MaxCalls).WithHint("look for an endless recursion"))
	}
	th.frame = f
}

// release tells the host that a frame's variables end.
func (th *Thread) release(f *Frame) {
	if f.Module.IsLibrary {
		return
	}
	for slot, name := range f.scope.Locals {
		if v := f.slots[slot]; v != nil && !Is[unset](v) {
			th.Host.Rebound(name, v, nil)
		}
	}
}

// home returns the frame and slot of a variable, or a nil frame if it is global.
func (f *Frame) home(name string) (*Frame, int) {
	for ; f.enclosing != nil; f = f.enclosing {
		if f.scope == nil {
			continue
		}
		if slot, ok := f.scope.Slot(name); ok {
			return f, slot
		}
		if slices.Contains(f.scope.Globals, name) {
			break
		}
	}
	return nil, 0
}

// Peek returns the value of a variable in the current frame, if it already has one.
func (th *Thread) Peek(name string) (Value, bool) { return th.frame.peek(name) }

func (f *Frame) peek(name string) (Value, bool) {
	if f.names != nil {
		if v, ok := f.names.Named(f.mangled(name)); ok {
			return v, true
		}
	}
	if home, slot := f.home(name); home != nil {
		return home.slots[slot], !Is[unset](home.slots[slot])
	}
	return f.Module.Attrs.Named(name)
}

// Variable returns the value of a variable that the program, or a binding, defines. Its name may be dotted.
func (th *Thread) Variable(name string) (Value, bool) {
	v, found := th.Peek(name)
	if lazy, isLazy := v.(Lazy); isLazy && !th.frame.Module.IsLibrary {
		th.frame.Module.Attrs.Delete(th, Str(name)) // or one that mentions itself would recurse forever
		v = lazy.Force(th)
		th.SetVariable(name, v)
	} else if Is[unset](v) {
		class := UnboundLocalError
		if home, _ := th.frame.home(name); home != th.frame && (th.frame.def != nil || th.frame.generator != nil) {
			class = NameError // it belongs to a function further out
		}
		th.Raise(class, "%s is read before it is given a value", name)
	}
	return v, found
}

// SetVariable assigns to a name in the current frame.
func (th *Thread) SetVariable(name string, v Value) {
	if old := th.replaceVariable(name, v); !th.frame.Module.IsLibrary {
		th.Host.Rebound(name, orNone(old), orNone(v))
	}
}

func orNone(v Value) Value {
	if Is[unset](v) {
		return nil
	}
	return v
}

func (th *Thread) replaceVariable(name string, v Value) (old Value) {
	names := th.frame.names
	if names != nil {
		name = th.frame.mangled(name)
	} else if f, slot := th.frame.home(name); f != nil {
		th.changing(f, f.born)
		old, f.slots[slot] = f.slots[slot], v
		return old
	} else {
		names = th.frame.Module.Attrs
	}
	if Is[unset](v) {
		old, _ = names.Delete(th, Str(name))
		return old
	}
	return names.SetNamed(th, name, v)
}

// Locals returns a copy of the current frame's variables, or a module's or class body's own.
func (th *Thread) Locals() *Dict {
	f := th.frame
	switch {
	case f.names != nil:
		return f.names
	case f.scope == nil:
		return f.Module.Attrs
	}
	locals := th.NewDict()
	for slot, v := range f.slots {
		if !Is[unset](v) {
			locals.SetNamed(th, f.scope.Locals[slot], v)
		}
	}
	if f.def != nil && !f.Module.IsLibrary {
		th.addFreeVariables(locals)
	}
	return locals
}

// addFreeVariables adds what the running function uses of the functions around it. super() uses __class__.
func (th *Thread) addFreeVariables(locals *Dict) {
	f := th.frame
	syntax.WalkAll(f.def.Body, func(node syntax.Statement) bool {
		th.Spend(1)
		if name, ok := node.(*syntax.Name); ok {
			if home, slot := f.home(name.Text); home != nil && !Is[unset](home.slots[slot]) {
				locals.SetNamed(th, name.Text, home.slots[slot])
			} else if method := f.method(); method != nil && (name.Text == "super" || name.Text == "__class__") {
				locals.SetNamed(th, "__class__", method.enclosing.class)
			}
		}
		return true
	})
}

// mangled returns the name that Python uses for __x inside a class.
func (f *Frame) mangled(name string) string {
	if f.private != "" && strings.HasPrefix(name, "__") && !strings.HasSuffix(name, "__") {
		return "_" + f.private + name
	}
	return name
}
