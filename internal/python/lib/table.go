package lib

import (
	"slices"
	"strings"
	"sync"

	"github.com/tlayout/tlayout/internal/python/interp"
)

// Short names for the interpreter's types.
type (
	Thread = interp.Thread
	Args   = interp.Args
	Value  = interp.Value
	Class  = interp.Class
	Int    = interp.Int
	Float  = interp.Float
	Bool   = interp.Bool
	Str    = interp.Str
	Tuple  = interp.Tuple
	List   = interp.List
	Dict   = interp.Dict
	Set    = interp.Set
)

// table has the attributes of a builtin class or module. Once it is filled it never changes, so that threads can share it.
type table map[string]Value

// include adds what other functions define.
func (t table) include(parts ...func(table)) {
	for _, part := range parts {
		part(t)
	}
}

// lazyTable is a table that is filled on first use. Unlike sync.OnceValue, it needs no code at start-up.
type lazyTable struct {
	once   sync.Once
	filled table
}

func (l *lazyTable) get(fill func(table)) table {
	l.once.Do(func() {
		l.filled = table{}
		fill(l.filled)
	})
	return l.filled
}

// body is a builtin's code. It is given a value for each parameter, which is nil if the call leaves it out.
// It must not keep the slice.
type body func(th *Thread, a []Value) Value

// pure defines a function that changes nothing, by a signature such as "split(self, sep?)". With self, it is a method.
func (t table) pure(signature string, run body) { t.impure(signature, run).Pure = true }

// impure is pure for a function that changes something.
func (t table) impure(signature string, run body) *interp.Builtin {
	_, list, _ := strings.Cut(signature, "(")
	var params []string
	if list != ")" {
		params = strings.Split(strings.TrimSuffix(list, ")"), ", ")
	}
	return t.impureVariadic(signature, func(th *Thread, args Args) Value { return th.WithUnpacked(args, params, run) })
}

// variadic is pure for a function that reads its arguments itself.
func (t table) variadic(signature string, run func(*Thread, Args) Value) {
	t.impureVariadic(signature, run).Pure = true
}

func (t table) impureVariadic(signature string, run func(*Thread, Args) Value) *interp.Builtin {
	name, params, _ := strings.Cut(signature, "(")
	builtin := &interp.Builtin{Name: name, Run: run, IsMethod: strings.HasPrefix(params, "self")}
	t[name] = builtin
	return builtin
}

// choosing marks functions of the table whose results are among the items of their arguments.
func (t table) choosing(names ...string) {
	for _, name := range names {
		builtin := t[name].(*interp.Builtin)
		run := builtin.Run
		builtin.Run = func(th *Thread, args Args) Value {
			return th.Choosing(args.Values(), func() Value { return run(th, args) })
		}
	}
}

// asClassMethod has a function of the table take the class as its first argument.
func (t table) asClassMethod(name string) { t[name] = &wrapper{classMethodType, t[name]} }

// constructor defines __new__ for a class whose instances never change.
func (t table) constructor(class *Class, build func(*Thread, Args) Value) {
	t.variadic("__new__", func(th *Thread, args Args) Value {
		wanted, args := first(th, args)
		v := build(th, args)
		if wanted == Value(class) || interp.Is[*interp.Unknown](v) {
			return v
		}
		return th.NewObject(as[*Class](th, wanted), v)
	})
}

// container defines __new__ and __init__ for a class whose instances start empty.
func (t table) container(class *Class, empty func(*Thread) Value, fill func(th *Thread, self Value, args Args)) {
	t.variadic("__new__", func(th *Thread, args Args) Value {
		wanted, args := first(th, args)
		v := empty(th)
		if wanted != Value(class) {
			return th.NewObject(as[*Class](th, wanted), v)
		}
		fill(th, v, args) // the interpreter calls no __init__ for the class itself
		return v
	})
	t.impureVariadic("__init__(self)", func(th *Thread, args Args) Value {
		self, args := first(th, args)
		fill(th, self, args)
		return nil
	})
}

// field is an attribute that is computed from its instance.
type field func(th *Thread, self Value) Value

func (t table) field(name string, get field) { t[name] = &get }

func (*field) TypeName() string { return "getset_descriptor" }
func (*field) String() string   { return "<attribute>" }

// Get implements interp.Descriptor.
func (f *field) Get(th *Thread, instance Value, class *Class) Value {
	if instance == nil && class != interp.NoneType {
		return f
	}
	return (*f)(th, instance)
}

// lacks lists attributes that Python has and tlayout does not, so that hasattr does not deny them.
func (t table) lacks(names string) {
	for name := range strings.FieldsSeq(names) {
		t.field(name, func(th *Thread, self Value) Value {
			return th.NewUnknown("tlayout does not know %s.%s", interp.ClassOf(self).Name, name)
		})
	}
}

// settable is a field that can be assigned, and that no other attribute hides.
type settable struct {
	field
	set func(th *Thread, self, v Value)
}

func (t table) settable(name string, get field, set func(th *Thread, self, v Value)) {
	t[name] = &settable{get, set}
}

// Set implements interp.DataDescriptor.
func (s *settable) Set(th *Thread, instance, v Value) { s.set(th, instance, v) }

// as returns an argument that must have a builtin type, or derive from it.
func as[T Value](th *Thread, v Value) T {
	base, ok := th.Base(v).(T)
	if !ok {
		th.Mismatch("this call cannot take a %s", v)
	}
	return base
}

// first splits off the first argument, which must be positional.
func first(th *Thread, args Args) (Value, Args) {
	if len(args) == 0 || args[0].Keyword != "" {
		th.Raise(interp.TypeError, "this call needs a positional argument")
	}
	return args[0].Value, args[1:]
}

// keywords returns the arguments that have a keyword.
func keywords(args Args) (named Args) {
	for _, arg := range args {
		if arg.Keyword != "" {
			named = append(named, arg)
		}
	}
	return named
}

// positional returns the arguments of a call that has no keywords but the given ones.
func positional(th *Thread, args Args, allowed ...string) []Value {
	for _, arg := range args {
		if arg.Keyword != "" && !slices.Contains(allowed, arg.Keyword) {
			th.Refuse("tlayout does not know this call with the argument %s", arg.Keyword)
		}
	}
	return args.Values()
}

// known returns a value, unless it is unknown.
func known(th *Thread, v Value) Value {
	if unknown, ok := v.(*interp.Unknown); ok {
		th.Need(unknown)
	}
	return v
}

// intOr returns an optional integer.
func intOr(th *Thread, v Value, fallback int) int {
	if v == nil {
		return fallback
	}
	return th.GoInt(v)
}

// assign changes a field in a way that trying one side of a branch can take back.
func assign[T any](th *Thread, place *T, v T) {
	old := *place
	th.OnRewind(func() { *place = old })
	*place = v
}
