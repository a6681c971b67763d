package interp

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/syntax"
)

// This file runs raise, try and with.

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
		exception.Object.Attrs.SetNamed(th, "__cause__", th.instanceOf(th.Eval(s.Cause)))
		exception.Object.Attrs.SetNamed(th, "__suppress_context__", Bool(true))
	}
	panic(exception)
}

func (th *Thread) try(s *syntax.Try) (out outcome) {
	if s.Groups {
		th.Refuse("tlayout does not run except*")
	}
	thrown := th.Catch(BaseException, func() { out = th.tryAndHandle(s) })
	var final outcome
	if th.whileHandling(thrown, func() { final = th.block(s.Finally) }); final.jump != goesOn {
		return final
	}
	if thrown != nil {
		panic(thrown)
	}
	return out
}

// whileHandling runs code that deals with an exception, which may be nil. A bare raise throws that again.
func (th *Thread) whileHandling(thrown *Exception, body func()) {
	outer := th.handling
	th.handling = cmp.Or(thrown, outer)
	body()
	th.handling = outer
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
		if handler.Name.Text != "" {
			th.SetVariable(handler.Name.Text, thrown.Object)
		}
		again := th.Catch(BaseException, func() { th.whileHandling(thrown, func() { out = th.block(handler.Body) }) })
		if handler.Name.Text != "" {
			th.SetVariable(handler.Name.Text, unset{})
		}
		if again != nil {
			panic(again)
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
		th.CallWith(exit, nil, nil, nil)
	case thrown != nil && exit == nil: // it may be pytest.raises, or contextlib's suppress under another name
		th.Host.Assume(th, "tlayout does not know this context manager, and assumes that it does not suppress exceptions")
		panic(thrown)
	case thrown != nil:
		th.whileHandling(thrown, func() {
			if !th.Truth(th.CallWith(exit, thrown.Object.class, thrown.Object, th.NewObject(TracebackType, nil))) {
				panic(thrown)
			}
		})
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
