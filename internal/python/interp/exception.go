package interp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/syntax"
)

// The builtin exceptions that the interpreter raises, and their bases. The library has the others.
var (
	BaseException       = &Class{Name: "BaseException"}
	SystemExit          = &Class{Name: "SystemExit", Bases: []*Class{BaseException}}
	ExceptionType       = &Class{Name: "Exception", Bases: []*Class{BaseException}}
	ArithmeticError     = &Class{Name: "ArithmeticError", Bases: []*Class{ExceptionType}}
	OverflowError       = &Class{Name: "OverflowError", Bases: []*Class{ArithmeticError}}
	ZeroDivisionError   = &Class{Name: "ZeroDivisionError", Bases: []*Class{ArithmeticError}}
	AssertionError      = &Class{Name: "AssertionError", Bases: []*Class{ExceptionType}}
	AttributeError      = &Class{Name: "AttributeError", Bases: []*Class{ExceptionType}}
	ImportError         = &Class{Name: "ImportError", Bases: []*Class{ExceptionType}}
	ModuleNotFoundError = &Class{Name: "ModuleNotFoundError", Bases: []*Class{ImportError}}
	LookupError         = &Class{Name: "LookupError", Bases: []*Class{ExceptionType}}
	IndexError          = &Class{Name: "IndexError", Bases: []*Class{LookupError}}
	KeyError            = &Class{Name: "KeyError", Bases: []*Class{LookupError}}
	NameError           = &Class{Name: "NameError", Bases: []*Class{ExceptionType}}
	UnboundLocalError   = &Class{Name: "UnboundLocalError", Bases: []*Class{NameError}}
	RuntimeError        = &Class{Name: "RuntimeError", Bases: []*Class{ExceptionType}}
	NotImplementedError = &Class{Name: "NotImplementedError", Bases: []*Class{RuntimeError}}
	StopIteration       = &Class{Name: "StopIteration", Bases: []*Class{ExceptionType}}
	TypeError           = &Class{Name: "TypeError", Bases: []*Class{ExceptionType}}
	ValueError          = &Class{Name: "ValueError", Bases: []*Class{ExceptionType}}
)

// Exception is a Python exception on its way up the stack.
type Exception struct {
	Object *Object
	Place  Place // in the user's code
	// Detail, if set, is what to report if nothing catches it.
	Detail error
	// Lacking is the value that had no such attribute, for an AttributeError.
	Lacking Value
	// Written is set if a raise statement threw it, and InLibrary if that statement is tlayout's own.
	Written, InLibrary bool
}

func (e *Exception) Error() string { return e.Object.class.Name }

// Stopped ends a run. The program cannot catch it.
type Stopped struct {
	Err   error
	Place Place
	// Needed is the unknown value that the run could not do without, if that is why it stopped.
	Needed *Unknown

	frame *Frame
}

func (s *Stopped) Error() string { return s.Err.Error() }

// Stop ends the run.
func (th *Thread) Stop(err error) { panic(&Stopped{Err: err, Place: th.Place()}) }

// Refuse ends the run, because tlayout cannot do what the program does.
func (th *Thread) Refuse(format string, args ...any) {
	th.Stop(diag.Errorf(diag.Unsupported, format, args...))
}

// Raise throws an exception. It is only for where Python surely raises it.
func (th *Thread) Raise(class *Class, format string, args ...any) {
	panic(th.NewException(class, format, args...))
}

// NewException returns an exception to panic with. Its message is tlayout's own, so a program can print it but not test it.
func (th *Thread) NewException(class *Class, format string, args ...any) *Exception {
	message := th.NewData("the wording of an exception's message")
	message.Text = fmt.Sprintf(format, args...)
	return th.exceptionWith(class, message)
}

// RaiseWith throws an exception whose args are the values.
func (th *Thread) RaiseWith(class *Class, args ...Value) { panic(th.exceptionWith(class, args...)) }

func (th *Thread) exceptionWith(class *Class, args ...Value) *Exception {
	const cost = 40 // of unwinding
	th.Spend(cost)
	o := th.NewObject(class, nil)
	o.Attrs.SetNamed(th, "args", Tuple(args))
	return th.firstThrow(o)
}

func (th *Thread) firstThrow(o *Object) *Exception {
	if th.handling != nil {
		o.Attrs.SetNamed(th, "__context__", th.handling.Object)
	}
	o.thrown = &Exception{Object: o, Place: th.Place()}
	return o.thrown
}

// Mismatch raises TypeError about values, whose type names fill the format. It stops instead if one is unknown, or is of
// a class that tlayout may have only in part.
func (th *Thread) Mismatch(format string, values ...Value) {
	names, parts := make([]any, len(values)), strings.Split(format, "%s")
	for i, v := range values {
		names[i] = ClassOf(v).Name
		if strings.HasSuffix(" "+parts[i], " a ") && strings.IndexAny(ClassOf(v).Name, "aeioAEIO") == 0 {
			parts[i] = strings.TrimSuffix(parts[i], " ") + "n "
		}
		if unknown, ok := v.(*Unknown); ok {
			th.Need(unknown)
		} else if opaque := ClassOf(v).opaque; opaque != nil {
			th.Need(opaque)
		}
	}
	format = strings.Join(parts, "%s")
	isPartial := func(c *Class) bool { return c.Native != nil || c == BytesType || c.Module != nil && c.Module.IsLibrary }
	for _, v := range values {
		if class := ClassOf(v); slices.ContainsFunc(class.MRO(), isPartial) || class == ObjectType && !Is[*Object](v) {
			th.Refuse("as far as tlayout knows, "+format, names...)
		}
	}
	th.Raise(TypeError, format, names...)
}

// Catch runs body, and returns the exception if it raises one of the class.
func (th *Thread) Catch(class *Class, body func()) *Exception {
	err := th.Run(body)
	if exception, ok := err.(*Exception); ok && exception.Object.class.Derives(class) {
		return exception
	} else if err != nil {
		panic(err)
	}
	return nil
}

// Throw is raise v, for an exception or its class.
func (th *Thread) Throw(v Value) { panic(th.exceptionOf(v)) }

func (th *Thread) exceptionOf(v Value) *Exception {
	if class, ok := v.(*Class); ok {
		v = th.Call(class, nil)
	}
	o, ok := v.(*Object)
	if !ok || !o.class.Derives(BaseException) {
		th.Mismatch("a %s cannot be raised", v)
	}
	if o.thrown == nil {
		exception := th.firstThrow(o)
		exception.Written, exception.InLibrary = true, th.frame.Module.IsLibrary
	}
	return o.thrown
}

// guard is a try statement whose body is running.
type guard struct {
	*syntax.Try
	inLibrary bool
}

// Guarded reports whether the program is inside a try that names one of the exceptions. "" stands for a bare except.
func (th *Thread) Guarded(names ...string) bool {
	return slices.ContainsFunc(th.trying, func(try guard) bool {
		return slices.ContainsFunc(try.Handlers, func(handler syntax.Handler) bool { return catches(handler, names...) })
	})
}

// Handles reports whether the user's code would go on after an exception of a class, or of some class if that is nil.
func (th *Thread) Handles(class *Class) bool {
	return slices.ContainsFunc(th.trying, func(try guard) bool {
		return !try.inLibrary && slices.ContainsFunc(try.Handlers, func(handler syntax.Handler) bool {
			return !givesUp(handler) && (class == nil || handler.Type == nil ||
				slices.ContainsFunc(class.MRO(), func(c *Class) bool { return catches(handler, c.Name) }))
		})
	})
}

// givesUp reports whether an except clause ends by raising or exiting.
func givesUp(handler syntax.Handler) bool {
	if len(handler.Body) == 0 {
		return false
	}
	call, ok := handler.Body[len(handler.Body)-1].(*syntax.Call)
	return onlyRaises(handler.Body) || ok && slices.Contains([]string{"sys.exit", "exit"}, syntax.Dotted(call.Callee))
}

// catches reports whether an except clause names one of the exceptions.
func catches(handler syntax.Handler, names ...string) bool {
	types := []syntax.Expr{handler.Type}
	if several, ok := handler.Type.(*syntax.Tuple); ok {
		types = several.Items
	}
	return slices.ContainsFunc(types, func(e syntax.Expr) bool { return slices.Contains(names, syntax.Dotted(e)) })
}

func (th *Thread) raise(s *syntax.Raise) {
	if th.frame.Node = s; s.Value == nil {
		if th.handling == nil {
			th.Raise(RuntimeError, "there is no exception to raise again")
		}
		panic(th.handling)
	}
	v := th.Eval(s.Value)
	th.frame.Node = s
	exception := th.exceptionOf(v)
	if s.Cause != nil {
		exception.Object.Attrs.SetNamed(th, "__cause__", th.Eval(s.Cause))
	}
	panic(exception)
}

func (th *Thread) try(s *syntax.Try) (out outcome) {
	if s.Groups {
		th.Refuse("tlayout does not run except*")
	}
	thrown := th.Catch(BaseException, func() { out = th.tryAndHandle(s) })
	outer := th.handling
	th.handling = cmp.Or(thrown, outer)
	final := th.block(s.Finally)
	if th.handling = outer; final.jump != goesOn {
		return final
	}
	if thrown != nil {
		panic(thrown)
	}
	return out
}

func (th *Thread) tryAndHandle(s *syntax.Try) (out outcome) {
	thrown := th.Catch(BaseException, func() {
		th.trying = append(th.trying, guard{s, th.frame.Module.IsLibrary})
		out = th.block(s.Body)
		th.trying = th.trying[:len(th.trying)-1]
	})
	if thrown == nil {
		if out.jump != goesOn {
			return out
		}
		return th.block(s.Else)
	}
	for _, handler := range s.Handlers {
		if handler.Type != nil && !th.handles(th.Eval(handler.Type), thrown) {
			continue
		}
		outer := th.handling
		if th.handling = thrown; handler.Name.Text != "" {
			th.SetVariable(handler.Name.Text, thrown.Object)
		}
		out = th.block(handler.Body)
		if th.handling = outer; handler.Name.Text != "" {
			th.SetVariable(handler.Name.Text, unset{})
		}
		return out
	}
	panic(thrown)
}

// handles reports whether an except clause takes an exception. A class that is not known is none that tlayout raises.
func (th *Thread) handles(classes Value, thrown *Exception) bool {
	if several, ok := classes.(Tuple); ok {
		return slices.ContainsFunc(several, func(class Value) bool { return th.handles(class, thrown) })
	}
	class, ok := classes.(*Class)
	return ok && thrown.Object.class.Derives(class)
}

// with runs a with block from one of its items on.
func (th *Thread) with(items []syntax.WithItem, body []syntax.Statement) (out outcome) {
	if len(items) == 0 {
		return th.block(body)
	}
	item := items[0]
	context := th.Eval(item.Context)
	th.frame.Node = item.Context
	entered, exit := context, Value(nil)
	if unknown, ok := context.(*Unknown); !ok {
		exit, entered = th.Attr(context, "__exit__"), th.CallMethod(context, "__enter__")
	} else if callee := calleeName(item.Context); callee == "" || unknown.MayChangeOps || ChangesBehaviour(callee) {
		th.Stop(diag.Errorf(diag.Unsupported, "tlayout cannot know what this with block changes: %s", unknown.Err.Message))
	}
	thrown := th.Catch(BaseException, func() {
		if item.Target != nil {
			th.assign(item.Target, entered)
		}
		out = th.with(items[1:], body)
	})
	th.frame.Node = item.Context
	switch {
	case thrown == nil && exit != nil:
		th.Call(exit, Positional(nil, nil, nil))
	case thrown != nil && exit == nil: // it may be pytest.raises, or contextlib's suppress under another name
		th.Host.Assume(th, "tlayout does not know this context manager, and assumes that it does not suppress exceptions")
		panic(thrown)
	case thrown != nil && !th.Truth(th.Call(exit, Positional(thrown.Object.class, thrown.Object, th.NewObject(TracebackType, nil)))):
		panic(thrown)
	}
	return out
}

// calleeName returns "torch.no_grad" for torch.no_grad and torch.no_grad().
func calleeName(e syntax.Expr) string {
	if call, ok := e.(*syntax.Call); ok {
		e = call.Callee
	}
	return syntax.Dotted(e)
}
