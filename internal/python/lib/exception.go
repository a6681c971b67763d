package lib

import (
	"strings"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// moreExceptions has those that the interpreter does not raise itself. A line is a base, and then its subclasses.
const moreExceptions = `BaseException KeyboardInterrupt
Exception BufferError EOFError MemoryError OSError ReferenceError StopAsyncIteration SyntaxError SystemError Warning
ArithmeticError FloatingPointError
RuntimeError RecursionError
SyntaxError IndentationError
IndentationError TabError
ValueError UnicodeError
UnicodeError UnicodeDecodeError UnicodeEncodeError UnicodeTranslateError
OSError BlockingIOError ChildProcessError ConnectionError FileExistsError FileNotFoundError InterruptedError
OSError IsADirectoryError NotADirectoryError PermissionError ProcessLookupError TimeoutError
ConnectionError BrokenPipeError ConnectionAbortedError ConnectionRefusedError ConnectionResetError
Warning BytesWarning DeprecationWarning EncodingWarning FutureWarning ImportWarning PendingDeprecationWarning
Warning ResourceWarning RuntimeWarning SyntaxWarning UnicodeWarning UserWarning
BaseException BaseExceptionGroup`

func capitalizedBuiltins(t table) {
	for _, class := range [...]*Class{
		interp.BaseException, interp.SystemExit, interp.ExceptionType, interp.ArithmeticError, interp.OverflowError,
		interp.ZeroDivisionError, interp.AssertionError, interp.AttributeError, interp.ImportError, interp.ModuleNotFoundError,
		interp.LookupError, interp.IndexError, interp.KeyError, interp.NameError, interp.UnboundLocalError, interp.RuntimeError,
		interp.NotImplementedError, interp.StopIteration, interp.TypeError, interp.ValueError, interp.GeneratorExit,
	} {
		t[class.Name] = class
	}
	for line := range strings.Lines(moreExceptions) {
		names := strings.Fields(line)
		for _, name := range names[1:] {
			t[name] = &Class{Name: name, Bases: []*Class{t[names[0]].(*Class)}}
		}
	}
	t["ExceptionGroup"] = &Class{Name: "ExceptionGroup", Bases: []*Class{t["BaseExceptionGroup"].(*Class), interp.ExceptionType}}
	details := table{}
	details.lacks("errno strerror filename filename2")
	t["OSError"].(*Class).Native = func(_ *Thread, name string) (Value, bool) { return details[name], details[name] != nil }
	t["IOError"], t["EnvironmentError"] = t["OSError"], t["OSError"]
	t["NotImplemented"], t["Ellipsis"] = interp.NotImplemented{}, ops.Ellipsis{}
}

func exceptionMembers(t table) {
	t.impureVariadic("__new__", func(th *Thread, args Args) Value {
		class, args := first(th, args)
		o := th.NewObject(as[*Class](th, class), nil)
		o.Attrs.SetNamed(th, "args", Tuple(args.Values()))
		return o
	})
	t.impureVariadic("__init__(self)", func(th *Thread, args Args) Value {
		self, args := first(th, args)
		th.SetPlainAttr(self, "args", Tuple(positional(th, args, "name", "path", "obj")))
		for _, arg := range keywords(args) {
			th.SetPlainAttr(self, arg.Keyword, arg.Value)
		}
		return nil
	})
	t["__cause__"], t["__context__"], t["__suppress_context__"] = nil, nil, Bool(false)
	t.field("__traceback__", func(th *Thread, _ Value) Value { return th.NewObject(interp.TracebackType, nil) })
	t.pure("with_traceback(self, traceback)", func(_ *Thread, a []Value) Value { return a[0] })
	t.impure("add_note(self, note)", func(th *Thread, a []Value) Value {
		notes, found := th.TryAttr(a[0], "__notes__")
		if !found {
			notes = th.NewList(nil)
			th.SetAttr(a[0], "__notes__", notes)
		}
		return th.CallMethod(notes, "append", a[1])
	})
}

func stopIterationMembers(t table) { t.field("value", firstArgument) }
func systemExitMembers(t table)    { t.field("code", firstArgument) }
func importErrorMembers(t table)   { t.lacks("name path msg") }

func firstArgument(th *Thread, exception Value) Value {
	return append(th.Items(th.Attr(exception, "args")), nil)[0]
}
