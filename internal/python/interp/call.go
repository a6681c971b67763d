package interp

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// Args are a call's arguments, in the order of evaluation. The callee must neither change nor keep the slice.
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
// So is one that ends in "=", which only a keyword can give.
func (th *Thread) Unpack(args Args, params ...string) []Value {
	return th.unpackInto(make([]Value, len(params)), args, params)
}

// WithUnpacked calls a builtin's code with what Unpack returns. The code must not keep the slice.
func (th *Thread) WithUnpacked(args Args, params []string, run func(*Thread, []Value) Value) Value {
	values, _ := pop(&th.spareValues)
	values = append(values[:0], make([]Value, len(params))...)
	result := run(th, th.unpackInto(values, args, params))
	th.spareValues = append(th.spareValues, values)
	return result
}

func (th *Thread) unpackInto(values []Value, args Args, params []string) []Value {
	given, next := 0, 0
	for _, arg := range args {
		i := next
		if arg.Keyword == "" {
			next++
		} else {
			i = slices.IndexFunc(params, func(p string) bool { return strings.TrimRight(p, "?=") == arg.Keyword })
		}
		if i < 0 || i >= len(params) || given&(1<<i) != 0 || arg.Keyword == "" && strings.HasSuffix(params[i], "=") {
			th.Refuse("tlayout does not know this call with these arguments; it takes (%s)", strings.Join(params, ", "))
		}
		values[i], given = arg.Value, given|1<<i
	}
	for i, p := range params {
		if given&(1<<i) == 0 && !strings.HasSuffix(p, "?") && !strings.HasSuffix(p, "=") {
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
	if b.IsMethod && (instance != nil || class == NoneType) {
		return &Method{b, instance}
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

// Attr implements HasAttrs. A method has the attributes that were assigned to its function.
func (m *Method) Attr(th *Thread, name string) (Value, bool) {
	if f, ok := m.Function.(*Function); ok {
		return f.Attr(th, name)
	}
	return nil, false
}

// Call implements Callable.
func (m *Method) Call(th *Thread, args Args) Value { return th.callOn(m.Self, m.Function, args) }

// newArgs returns an empty slice for callLast.
func (th *Thread) newArgs(room int) Args {
	if args, _ := pop(&th.spareArgs); cap(args) >= room {
		return args
	}
	return make(Args, 0, room)
}

// callLast is Call where nothing needs the arguments afterwards.
func (th *Thread) callLast(callee Value, args Args) Value {
	result := th.Call(callee, args)
	clear(args)
	th.spareArgs = append(th.spareArgs, args[:0])
	return result
}

// callOn is callee(first, *args).
func (th *Thread) callOn(first, callee Value, args Args) Value {
	return th.callLast(callee, append(append(th.newArgs(1+len(args)), ops.Arg{Value: first}), args...))
}

// CallWith is Call without keywords.
func (th *Thread) CallWith(callee Value, values ...Value) Value {
	args := th.newArgs(len(values))
	for _, v := range values {
		args = append(args, ops.Arg{Value: v})
	}
	return th.callLast(callee, args)
}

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
	return th.CallWith(th.Attr(v, name), args...)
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
	return th.callLast(callee, args)
}

// Arguments evaluates the arguments of a call.
func (th *Thread) Arguments(callee Value, written []syntax.Arg) Args {
	f, args := th.frame, th.newArgs(len(written))
	at := len(f.Arguments)
	for _, byKeyword := range [...]bool{false, true} { // as in f(a=1, *b), where b is evaluated first
		for _, arg := range written {
			if byKeyword != (arg.Keyword != "") {
				continue
			}
			if !f.Module.IsLibrary {
				f.Arguments = append(f.Arguments[:at], Argument{callee, arg.Keyword, len(args)})
			}
			if star, ok := arg.Value.(*syntax.Star); ok {
				args = th.spread(args, callee, th.Eval(star.Value), arg)
			} else if arg.Keyword == syntax.Unpacked {
				args = th.spread(args, callee, th.Eval(arg.Value), arg)
			} else {
				args = append(args, ops.Arg{Keyword: arg.Keyword, Value: th.Eval(arg.Value), Span: arg.Value.Where()})
			}
		}
	}
	f.Arguments = f.Arguments[:at]
	return args
}

// Forgiving is a callee whose result is unknown if any argument is, so that it can do without the length of *args.
type Forgiving interface{ ForgivesUnknown() }

// spread appends the arguments that *v or **v stands for.
func (th *Thread) spread(args Args, callee, v Value, written syntax.Arg) Args {
	th.frame.Node = written.Value
	add := func(keyword string, item Value) {
		args = append(args, ops.Arg{Keyword: keyword, Value: item, Span: written.Value.Where()})
	}
	switch {
	case Is[*Unknown](v) && Is[Forgiving](callee):
		add("", v)
	case written.Keyword == "":
		for item := range th.Each(v) {
			add("", item)
			th.checkLength(len(args))
		}
	default:
		th.EachPair(v, func(key, item Value) { add(th.Text(key), item) })
	}
	th.SpendOnItems(len(args))
	return args
}

// EachPair visits the keys and values of a dict, or of anything that has keys() and v[key].
func (th *Thread) EachPair(mapping Value, visit func(key, v Value)) {
	if d, ok := th.Base(mapping).(*Dict); ok && !has(mapping, "__iter__") {
		th.Spend(len(d.entries))
		for key, v := range d.All() {
			visit(key, v)
		}
		return
	}
	keys, found := th.TryAttr(mapping, "keys")
	if !found {
		th.Mismatch("a %s is not a mapping", mapping)
	}
	for _, key := range th.Items(th.Call(keys, nil)) {
		visit(key, th.Index(mapping, key))
	}
}

// Excerpt returns the text of a node of the current frame, for a message.
func (th *Thread) Excerpt(node syntax.Statement) string {
	return diag.Clip(strings.Join(strings.Fields(th.frame.Source.Slice(node.Where())), " "))
}
