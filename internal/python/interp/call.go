package interp

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// Args are a call's arguments, in the order written. The callee must not change them.
type Args []ops.Arg

// Positional returns arguments without keywords.
func Positional(values ...Value) Args {
	args := make(Args, len(values))
	for i, v := range values {
		args[i].Value = v
	}
	return args
}

// After returns the arguments with one more before them.
func (args Args) After(first Value) Args {
	return append(append(make(Args, 0, 1+len(args)), ops.Arg{Value: first}), args...)
}

// Values returns the positional arguments.
func (args Args) Values() []Value {
	values := make([]Value, 0, len(args))
	for _, arg := range args {
		if arg.Keyword == "" {
			values = append(values, arg.Value)
		}
	}
	return values
}

// Keyword returns the argument that has a keyword.
func (args Args) Keyword(name string) (Value, bool) {
	if i := slices.IndexFunc(args, func(arg ops.Arg) bool { return arg.Keyword == name }); i >= 0 {
		return args[i].Value, true
	}
	return nil, false
}

// Unpack matches arguments to the names of a builtin's parameters. One that ends in "?" is optional, and nil if left out.
func (th *Thread) Unpack(args Args, params ...string) []Value {
	values, given, next := make([]Value, len(params)), 0, 0
	for _, arg := range args {
		i := next
		if arg.Keyword == "" {
			next++
		} else {
			i = slices.IndexFunc(params, func(p string) bool { return strings.TrimSuffix(p, "?") == arg.Keyword })
		}
		if i < 0 || i >= len(params) || given&(1<<i) != 0 {
			th.Refuse("tlayout does not know this call with these arguments; it takes (%s)", strings.Join(params, ", "))
		}
		values[i], given = arg.Value, given|1<<i
	}
	for i, p := range params {
		if given&(1<<i) == 0 && !strings.HasSuffix(p, "?") {
			th.Refuse("tlayout does not know this call without its argument %s", p)
		}
	}
	return values
}

// Builtin is a function that is written in Go.
type Builtin struct {
	Name string
	Run  func(th *Thread, args Args) Value
	// Pure is set if it changes nothing, so that its result can be unknown where it needs an argument that is.
	Pure bool
	// IsMethod is set if an instance passes itself as the first argument.
	IsMethod bool
}

func (*Builtin) TypeName() string { return BuiltinType.Name }
func (b *Builtin) String() string { return "<built-in function " + b.Name + ">" }

// Call implements Callable.
func (b *Builtin) Call(th *Thread, args Args) (result Value) {
	if !b.Pure {
		return b.Run(th, args)
	}
	return th.OrUnknown(func() Value { return b.Run(th, args) })
}

// Get implements Descriptor.
func (b *Builtin) Get(_ *Thread, instance Value, class *Class) Value {
	if b.IsMethod && class == NoneType {
		return &Method{b, nil}
	}
	if b.IsMethod {
		return MethodOf(b, instance)
	}
	return b
}

// Method is a function that is bound to its first argument.
type Method struct{ Function, Self Value }

// MethodOf binds a function to an instance, unless that is nil.
func MethodOf(function, instance Value) Value {
	if instance == nil {
		return function
	}
	return &Method{function, instance}
}

func (*Method) TypeName() string { return "method" }

func (m *Method) String() string {
	if Is[*Function](m.Function) || Is[*Builtin](m.Function) {
		return "<bound " + strings.TrimPrefix(m.Function.String(), "<")
	}
	return "<bound method>"
}

// Class implements Typed.
func (*Method) Class() *Class { return MethodType }

// Attr implements HasAttrs. A method has the attributes that were assigned to its function.
func (m *Method) Attr(th *Thread, name string) (Value, bool) {
	if f, ok := m.Function.(*Function); ok {
		return f.Attr(th, name)
	}
	return nil, false
}

// Call implements Callable.
func (m *Method) Call(th *Thread, args Args) Value { return th.Call(m.Function, args.After(m.Self)) }

// Call is callee(*args).
func (th *Thread) Call(callee Value, args Args) (result Value) {
	th.descend()
	th.Spend(len(args))
	class := ClassOf(callee)
	if method, found := class.Override("__call__"); found {
		callee = th.bound(method, callee, class)
	}
	switch callee := callee.(type) {
	case Callable:
		result = callee.Call(th, args)
	case *Class:
		result = th.Instantiate(callee, args)
	default:
		if class.opaque == nil {
			th.Mismatch("a %s cannot be called", callee)
		}
		result = class.opaque.Member("__call__").Call(th, args)
	}
	th.depth--
	return result
}

// CallMethod is v.name(*args).
func (th *Thread) CallMethod(v Value, name string, args ...Value) Value {
	return th.Call(th.Attr(v, name), Positional(args...))
}

func (th *Thread) call(e *syntax.Call) Value {
	if !th.frame.Module.IsLibrary {
		if result, known := th.Host.Intercept(th, e); known {
			return result
		}
	}
	return th.callWritten(th.resolve(e.Callee, AsCallee), e)
}

func (th *Thread) callWritten(callee Value, e *syntax.Call) Value {
	args := th.Arguments(callee, e.Args)
	th.frame.Node = e
	return th.Call(callee, args)
}

// Arguments evaluates the arguments of a call.
func (th *Thread) Arguments(callee Value, written []syntax.Arg) Args {
	f, args := th.frame, make(Args, 0, len(written))
	at := len(f.Arguments)
	for _, arg := range written {
		f.Arguments = append(f.Arguments[:at], Argument{callee, arg.Keyword, len(args)})
		star, isStarred := arg.Value.(*syntax.Star)
		span := arg.Value.Where()
		switch {
		case isStarred:
			args = th.spread(args, callee, th.Eval(star.Value), star, func(v Value) Args { return Positional(th.Items(v)...) })
		case arg.Keyword == syntax.Unpacked:
			args = th.spread(args, callee, th.Eval(arg.Value), arg.Value, th.keywordsOf)
		default:
			args = append(args, ops.Arg{Keyword: arg.Keyword, Value: th.Eval(arg.Value), Span: span})
		}
	}
	f.Arguments = f.Arguments[:at]
	return args
}

// Forgiving is a callee whose result is unknown if any argument is, so that it can do without the length of *args.
type Forgiving interface{ ForgivesUnknown() }

// spread appends the arguments that *v or **v stands for.
func (th *Thread) spread(args Args, callee, v Value, written syntax.Expr, expand func(Value) Args) Args {
	th.frame.Node = written
	more := Positional(v)
	if !Is[*Unknown](v) || !Is[Forgiving](callee) {
		more = expand(v)
	}
	th.SpendOnItems(len(args) + len(more))
	for _, arg := range more {
		arg.Span = written.Where()
		args = append(args, arg)
	}
	return args
}

func (th *Thread) keywordsOf(mapping Value) (args Args) {
	th.EachPair(mapping, func(key, v Value) {
		args = append(args, ops.Arg{Keyword: th.Text(key), Value: v})
	})
	return args
}

// EachPair visits the keys and values of a dict, or of anything that has keys() and v[key].
func (th *Thread) EachPair(mapping Value, visit func(key, v Value)) {
	var keys []Value
	_, iteratesItself := ClassOf(mapping).Override("__iter__")
	if d, ok := th.Base(mapping).(*Dict); ok && !iteratesItself {
		keys, mapping = d.Keys(th), d
	} else {
		keys = th.Items(th.CallMethod(mapping, "keys"))
	}
	for _, key := range keys {
		visit(key, th.Index(mapping, key))
	}
}

// Excerpt returns the text of a node of the current frame, for a message.
func (th *Thread) Excerpt(node syntax.Statement) string {
	return diag.Clip(strings.Join(strings.Fields(th.frame.Source.Slice(node.Where())), " "))
}
