package interp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/syntax"
)

// Function is a def or a lambda, with the frame that it closes over.
type Function struct {
	Def      *syntax.Function // a library's has no parameters or body until Complete
	Defaults []Value          // for each parameter; meaningless where it has none
	Attrs    *Dict            // nil until one is set

	enclosing *Frame
	skipped   []syntax.Expr // decorators that were passed over, which matters once it is called
}

func (*Function) TypeName() string { return "function" }
func (f *Function) String() string { return "<function " + f.Def.Name.Text + ">" }

// QualifiedName is __qualname__.
func (f *Function) QualifiedName() string { return f.enclosing.path() + f.Def.Name.Text }

// Docstring returns the string that a body starts with, or nil.
func Docstring(body []syntax.Statement) Value {
	if len(body) > 0 {
		if text, ok := body[0].(*syntax.String); ok && !text.Bytes {
			return Str(text.Value)
		}
	}
	return nil
}

// Module returns the module that defines the function.
func (f *Function) Module() *Module { return f.enclosing.Module }

// Source returns the text that the function is written in.
func (f *Function) Source() *diag.Source { return f.enclosing.Source }

// Captured lists the values that the user's function can read besides its arguments: its defaults, and the outer
// variables that it names.
func (f *Function) Captured() []Value {
	values := slices.Clone(f.Defaults)
	syntax.WalkAll(f.Def.Body, func(node syntax.Statement) bool {
		if name, ok := node.(*syntax.Name); ok {
			if _, isLocal := f.Def.Scope.Slot(name.Text); !isLocal {
				v, _ := f.enclosing.peek(name.Text)
				values = append(values, v)
			}
		}
		return !f.Module().IsLibrary
	})
	return values
}

// Get implements Descriptor.
func (f *Function) Get(_ *Thread, instance Value, _ *Class) Value { return MethodOf(f, instance) }

// Attr implements HasAttrs.
func (f *Function) Attr(_ *Thread, name string) (Value, bool) {
	if f.Attrs == nil {
		return nil, false
	}
	return f.Attrs.Named(name)
}

// SetAttr implements HasSetAttr.
func (f *Function) SetAttr(th *Thread, name string, v Value) {
	if f.Attrs == nil {
		f.Attrs = th.NewDict()
	}
	th.Store(f.Attrs, name, v)
}

func (th *Thread) newFunction(def *syntax.Function) *Function {
	th.Spend(6 + len(def.Params))
	return &Function{Def: def, Defaults: th.defaultsOf(def), enclosing: th.frame.keep()}
}

func (th *Thread) defaultsOf(def *syntax.Function) (defaults []Value) {
	for i, p := range def.Params {
		if p.Default == nil {
			continue
		}
		if defaults == nil {
			defaults = make([]Value, len(def.Params))
		}
		defaults[i] = th.Eval(p.Default)
	}
	return defaults
}

// Complete parses a function of the library and evaluates its defaults, if that has been put off. It returns f.
func (f *Function) Complete(th *Thread) *Function {
	if f.Def.Whole != nil {
		whole, outside := f.Def.Whole(), th.nested(f.enclosing, nil)
		outside.names = f.enclosing.names
		th.push(outside)
		th.Settled(func() { f.Def, f.Defaults = whole, th.defaultsOf(whole) })
		th.leave()
	}
	return f
}

func (th *Thread) defineFunction(def *syntax.Function) {
	decorators := th.evalDecorators(def.Decorators)
	th.SetVariable(def.Name.Text, th.decorate(th.newFunction(def), decorators, def.Decorators))
}

func (th *Thread) evalDecorators(written []syntax.Expr) []Value {
	decorators := make([]Value, len(written))
	for i, e := range written {
		call, isCall := e.(*syntax.Call)
		if !isCall {
			decorators[i] = th.resolve(e, AsCallee)
		} else if decorators[i] = th.resolve(call.Callee, AsCallee); !Is[*Unknown](decorators[i]) {
			decorators[i] = th.callWritten(decorators[i], call)
		}
	}
	return decorators
}

// ChangesBehaviour reports whether a decorator or context of this name is known to change dtypes, shapes or how code runs.
func ChangesBehaviour(name string) bool {
	return slices.Contains([]string{"autocast", "custom_fwd", "vmap", "compile", "vectorize", "jit", "njit", "autotune", "heuristics"},
		name[strings.LastIndex(name, ".")+1:])
}

// decorate applies decorators. Most that cannot be followed only register or document a function, and are passed over.
func (th *Thread) decorate(v Value, decorators []Value, written []syntax.Expr) Value {
	for i, decorator := range slices.Backward(decorators) {
		th.frame.Node = written[i]
		unknown, isUnknown := decorator.(*Unknown)
		if !isUnknown {
			err := th.Run(func() { v = th.CallWith(decorator, v) })
			if stopped, ok := err.(*Stopped); err != nil && (!ok || stopped.Needed == nil) {
				panic(err)
			} else if err == nil {
				continue
			}
		}
		if name := calleeName(written[i]); isUnknown && unknown.Name == "" || ChangesBehaviour(name) || isUnknown && ChangesBehaviour(unknown.Name) {
			result := th.NewUnknown("tlayout cannot follow the decorator %s", th.Excerpt(written[i]))
			if v, result.Decorator = result, name; isUnknown {
				result.Decorator = cmp.Or(unknown.Name, name)
			}
		} else if function, ok := v.(*Function); ok && function.enclosing == th.frame {
			function.skipped = append(function.skipped, written[i])
		} else {
			th.noteSkipped(written[i])
		}
	}
	return v
}

func (th *Thread) noteSkipped(decorator syntax.Expr) {
	th.frame.Node = decorator
	th.Host.Assume(th, "the decorator %s cannot be followed, so tlayout assumes that it changes nothing", calleeName(decorator))
}

// Call implements Callable.
func (f *Function) Call(th *Thread, args Args) Value {
	f.Complete(th)
	frame := th.nested(f.enclosing, &f.Def.Scope)
	frame.def, frame.name = f.Def, f.Def.Name.Text
	f.bind(th, frame.slots, args)
	switch frame.Started = th.Host.Entering(f); {
	case f.Def.Async:
		return th.NewUnknown("tlayout does not run async code")
	case f.Def.Scope.Yields:
		return th.newGenerator(frame, nil)
	}
	th.push(frame)
	for ; len(f.skipped) > 0; f.skipped = f.skipped[1:] {
		th.noteSkipped(f.skipped[0])
	}
	result := th.block(f.Def.Body).value
	th.release(frame)
	th.leave()
	return result
}

// bind puts each argument in the slot of its parameter.
func (f *Function) bind(th *Thread, slots []Value, args Args) {
	params := f.Def.Params
	ordinary := 0
	for ordinary < len(params) && params[ordinary].Kind <= syntax.Ordinary {
		ordinary++
	}
	var rest Tuple
	next := 0
	for _, arg := range args {
		switch {
		case arg.Keyword != "":
		case next < ordinary:
			slots[next], next = arg.Value, next+1
		default:
			rest = append(slices.Grow(rest, len(args)-next-len(rest)), arg.Value)
		}
	}
	if ordinary < len(params) && params[ordinary].Kind == syntax.VarArgs {
		slots[ordinary] = rest
	} else if rest != nil {
		f.misfit(th, "takes %s, but was given %d", diag.Count(next, "positional argument"), next+len(rest))
	}
	var options *Dict
	if last := len(params) - 1; last >= 0 && params[last].Kind == syntax.VarKeywords {
		options = th.NewDict()
		slots[last] = options
	}
	for _, arg := range args {
		if arg.Keyword == "" {
			continue
		}
		i, isParam := f.Def.Scope.Slot(arg.Keyword)
		switch isParam = isParam && i < len(params) && (params[i].Kind == syntax.Ordinary || params[i].Kind == syntax.KeywordOnly); {
		case isParam && Is[unset](slots[i]):
			slots[i] = arg.Value
		case isParam:
			f.misfit(th, "got two values for the argument %s", arg.Keyword)
		case options == nil:
			f.misfit(th, "has no parameter %s", diag.Clip(arg.Keyword))
		case options.positionOfName(arg.Keyword) >= 0:
			f.misfit(th, "got two values for the argument %s", diag.Clip(arg.Keyword))
		default:
			options.SetNamed(th, arg.Keyword, arg.Value)
		}
	}
	var missing []string
	for i := next; i < len(params); i++ {
		switch {
		case !Is[unset](slots[i]):
		case params[i].Default == nil:
			missing = append(missing, params[i].Name.Text)
		default:
			slots[i] = f.Defaults[i]
		}
	}
	if missing != nil {
		f.misfit(th, "was called without a value for %s", diag.And(missing))
	}
}

// misfit raises TypeError. A function of tlayout's own may have fewer parameters than the real one, so there it stops.
func (f *Function) misfit(th *Thread, format string, args ...any) {
	name := f.Def.Name.Text
	if class := f.enclosing.class; class != nil {
		name = class.Name + "." + name
	}
	if f.Module().IsLibrary {
		th.Refuse("as tlayout knows it, "+name+" "+format, args...)
	}
	th.Raise(TypeError, name+" "+format, args...)
}
