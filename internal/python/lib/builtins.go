package lib

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tlayout/tlayout/internal/python/interp"
)

func lowerCaseBuiltins(t table) {
	t.include(builtinClasses, inspection, attributeFunctions, textFunctions, numberFunctions, iteration, reductions, outside)
}

func builtinClasses(t table) {
	for _, class := range [...]*Class{
		interp.ObjectType, interp.TypeType, interp.IntType, interp.BoolType, interp.FloatType, interp.StrType, interp.BytesType,
		interp.TupleType, interp.ListType, interp.DictType, interp.SetType, interp.FrozenSetType, interp.RangeType,
		interp.SliceType, interp.SuperType, propertyType, staticMethodType, classMethodType, enumerateType, zipType, mapType, filterType, reversedType,
	} {
		t[class.Name] = class
	}
	// isinstance can ask about these, but their instances are unknown.
	for _, name := range [...]string{"complex", "bytearray", "memoryview"} {
		constructor := &interp.Builtin{Name: name, Run: unfollowed(name)}
		t[name] = &Class{Name: name, Native: func(_ *Thread, attr string) (Value, bool) { return constructor, attr == "__new__" }}
	}
	t["__debug__"] = Bool(true)
}

// outside defines the builtins that reach beyond the program.
func outside(t table) {
	for _, name := range [...]string{"open", "input", "eval", "compile", "__import__", "help", "aiter", "anext"} {
		t.impureVariadic(name, unfollowed(name))
	}
	for _, name := range [...]string{"exec", "breakpoint"} {
		t.impureVariadic(name, func(th *Thread, _ Args) Value {
			th.Refuse("tlayout does not run %s, which may change any variable", name)
			return nil
		})
	}
	for _, name := range [...]string{"exit", "quit"} {
		t.impure(name+"(code?)", func(th *Thread, a []Value) Value {
			th.RaiseWith(interp.SystemExit, a[0])
			return nil
		})
	}
}

func unfollowed(name string) func(*Thread, Args) Value {
	return func(th *Thread, args Args) Value {
		callee := th.NewUnknown("tlayout does not run %s", name)
		callee.Name = name
		return callee.Call(th, args)
	}
}

func inspection(t table) {
	t.impure("len(obj)", func(th *Thread, a []Value) Value { return th.Len(a[0]) })
	t.pure("isinstance(obj, classes)", func(th *Thread, a []Value) Value { return Bool(th.IsInstance(a[0], a[1])) })
	t.pure("issubclass(cls, classes)", func(th *Thread, a []Value) Value { return Bool(th.IsSubclass(a[0], a[1])) })
	t.pure("id(obj)", func(th *Thread, a []Value) Value { return th.ID(known(th, a[0])) })
	t.pure("hash(obj)", func(th *Thread, a []Value) Value { return hash(th, a[0]) })
	t.pure("callable(obj)", func(th *Thread, a []Value) Value {
		class := interp.ClassOf(known(th, a[0]))
		_, calls := class.Override("__call__")
		if !calls && class.Opaque() != nil {
			th.Need(class.Opaque())
		}
		if class.Native != nil && interp.Is[interp.Callable](a[0]) { // one Go type has both np.float32 and torch.float32
			return th.NewUnknown("tlayout does not know whether %s can be called", th.Quote(a[0]))
		}
		return Bool(calls || class != classMethodType && interp.Is[interp.Callable](a[0]) || interp.Is[*Class](a[0]))
	})
	t.impure("globals()", func(th *Thread, _ []Value) Value { return th.Frame().Module.Attrs })
	t.impure("locals()", func(th *Thread, _ []Value) Value { return th.Locals() })
	t.variadic("vars", func(th *Thread, args Args) Value {
		if len(args) == 0 {
			return th.Locals()
		}
		v := th.Unpack(args, "obj")[0]
		attrs, found := th.TryAttr(v, "__dict__")
		if !found {
			th.Mismatch("a %s has no __dict__", v)
		}
		return attrs
	})
	t.variadic("dir", func(th *Thread, args Args) Value {
		names := Value(th.Locals())
		if len(args) > 0 {
			v, own := th.Unpack(args, "obj")[0], false
			if names, own = th.Special(v, "__dir__"); !own {
				names = attributeNames(th, v)
			}
		}
		return th.NewList(sorted(th, th.Items(names), nil, false))
	})
}

// hashed stands for all the values that have one hash.
type hashed struct {
	Value
	key any
}

// Identity implements interp.Identified.
func (h hashed) Identity() any { return h.key }

// hash gives an integer its own value, as Python does, and anything else a number that equal values share.
func hash(th *Thread, v Value) Value {
	const modulus = 1<<61 - 1
	key := th.Hash(v)
	n, whole := key.(int64)
	if !whole {
		return th.ID(hashed{v, key})
	}
	if n %= modulus; n == -1 {
		n = -2
	}
	return interp.IntOf(n)
}

func attributeFunctions(t table) {
	t.pure("hasattr(obj, name)", func(th *Thread, a []Value) Value {
		_, found := optionalAttr(th, a[0], th.Text(a[1]))
		return Bool(found)
	})
	t.variadic("getattr", func(th *Thread, args Args) Value {
		a := th.Unpack(args, "obj", "name", "default?")
		if len(args) == 2 {
			return th.Attr(a[0], th.Text(a[1]))
		}
		if attr, found := optionalAttr(th, a[0], th.Text(a[1])); found {
			return attr
		}
		return a[2]
	})
	t.impure("setattr(obj, name, value)", func(th *Thread, a []Value) Value {
		th.SetAttr(a[0], th.Text(a[1]), a[2])
		return nil
	})
	t.impure("delattr(obj, name)", func(th *Thread, a []Value) Value {
		th.DelAttr(a[0], th.Text(a[1]))
		return nil
	})
}

// optionalAttr finds an attribute whose presence must be known. An unknown with a name stands for one that may be absent.
func optionalAttr(th *Thread, v Value, name string) (Value, bool) {
	attr, found := th.TryAttr(known(th, v), name)
	if !found {
		if o, ok := v.(*interp.Object); ok && o.Added != nil && !o.Added.Absent {
			th.Need(o.Added)
		}
		return protocolMethod(v, name)
	}
	unknown, isUnknown := attr.(*interp.Unknown)
	if !isUnknown || unknown.Name == "" && interp.ClassOf(v).Opaque() == nil {
		return attr, true
	}
	if o, ok := v.(*interp.Object); ok {
		if _, assigned := o.Attrs.Named(name); assigned {
			return attr, true
		}
	}
	th.Need(unknown)
	return nil, false
}

func textFunctions(t table) {
	for _, name := range [...]string{"repr", "ascii"} {
		t.pure(name+"(obj)", func(th *Thread, a []Value) Value { return th.Worded(func() string { return th.Show(a[0], name[0]) }) })
	}
	t.pure("format(value, spec?)", func(th *Thread, a []Value) Value {
		return th.Worded(func() string { return th.Format(a[0], textOr(th, a[1], "")) })
	})
	t.pure("chr(code)", func(th *Thread, a []Value) Value { return Str(character(th, a[0], interp.ValueError)) })
	t.pure("ord(character)", func(th *Thread, a []Value) Value { return codeOf(th, a[0]) })
	for _, name := range [...]string{"bin", "oct", "hex"} {
		t.pure(name+"(number)", func(th *Thread, a []Value) Value {
			return th.Worded(func() string { return th.Format(th.Int(a[0]), "#"+strings.Replace(name[:1], "h", "x", 1)) })
		})
	}
}

func character(th *Thread, code Value, outOfRange *Class) string {
	n := th.GoInt(code)
	if n < 0 || n > unicode.MaxRune {
		th.Raise(outOfRange, "no character has the code %d", n)
	}
	if !utf8.ValidRune(rune(n)) {
		th.Refuse("tlayout has no surrogate characters")
	}
	return string(rune(n))
}

func codeOf(th *Thread, character Value) Value {
	text := th.Text(character)
	r, size := utf8.DecodeRuneInString(text)
	if size == 0 || size != len(text) {
		th.Raise(interp.TypeError, "%s is not one character", th.Quote(character))
	}
	return interp.IntOf(int(r))
}
