package interp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

// The builtin exceptions that the interpreter raises, and their bases. The library has the others.
var (
	BaseException       = &Class{Name: "BaseException"}
	SystemExit          = &Class{Name: "SystemExit", Bases: []*Class{BaseException}}
	GeneratorExit       = &Class{Name: "GeneratorExit", Bases: []*Class{BaseException}}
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
	return th.throwing(o)
}

// throwing returns an exception that is about to be thrown. It keeps the place where that first happened.
func (th *Thread) throwing(o *Object) *Exception {
	if th.handling != nil && th.handling.Object != o {
		o.Attrs.SetNamed(th, "__context__", th.handling.Object)
	}
	if o.thrown == nil {
		o.thrown = &Exception{Object: o, Place: th.Place()}
	}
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
		if slices.ContainsFunc(ClassOf(v).MRO(), isPartial) || LacksClass(v) {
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

// instanceOf calls a class, as raise does. It leaves other values as they are.
func (th *Thread) instanceOf(v Value) Value {
	if Is[*Class](v) {
		return th.Call(v, nil)
	}
	return v
}

func (th *Thread) exceptionOf(v Value) *Exception {
	v = th.instanceOf(v)
	o, ok := v.(*Object)
	if !ok || !o.class.Derives(BaseException) {
		th.Mismatch("a %s cannot be raised", v)
	}
	if o.thrown == nil {
		o.thrown = &Exception{Object: o, Place: th.Place(), Written: true, InLibrary: th.frame.Module.IsLibrary}
	}
	return th.throwing(o)
}
