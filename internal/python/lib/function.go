package lib

import (
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/syntax"
)

func callMethod(t table) {
	t.impureVariadic("__call__(self)", func(th *Thread, args Args) Value { return th.Call(first(th, args)) })
}

func functionMembers(t table) {
	t.include(callMethod, descriptorMethod)
	define := func(name string, get func(*Thread, *interp.Function) Value) {
		t.field(name, func(th *Thread, self Value) Value { return get(th, as[*interp.Function](th, self).Complete(th)) })
	}
	define("__name__", func(_ *Thread, f *interp.Function) Value { return Str(f.Def.Name.Text) })
	define("__qualname__", func(_ *Thread, f *interp.Function) Value { return Str(f.QualifiedName()) })
	define("__module__", func(_ *Thread, f *interp.Function) Value { return Str(f.Module().Name) })
	define("__globals__", func(_ *Thread, f *interp.Function) Value { return f.Module().Attrs })
	define("__doc__", func(_ *Thread, f *interp.Function) Value { return interp.Docstring(f.Def.Body) })
	define("__annotations__", annotations)
	define("__code__", code)
	t.lacks("__closure__")
	define("__dict__", func(th *Thread, f *interp.Function) Value {
		if f.Attrs == nil {
			f.Attrs = new(Dict)
		}
		return f.Attrs
	})
	define("__defaults__", func(_ *Thread, f *interp.Function) Value {
		var defaults Tuple
		for i, p := range f.Def.Params {
			if p.Default != nil && p.Kind <= syntax.Ordinary {
				defaults = append(defaults, f.Defaults[i])
			}
		}
		if defaults == nil {
			return nil
		}
		return defaults
	})
	define("__kwdefaults__", func(th *Thread, f *interp.Function) Value {
		defaults := th.NewDict()
		for i, p := range f.Def.Params {
			if p.Default != nil && p.Kind == syntax.KeywordOnly {
				defaults.SetNamed(th, p.Name.Text, f.Defaults[i])
			}
		}
		if defaults.Count() == 0 {
			return nil
		}
		return defaults
	})
}

// annotations gives each as its text, as for a class.
func annotations(th *Thread, f *interp.Function) Value {
	texts := th.NewDict()
	add := func(name string, annotation syntax.Expr) {
		if annotation != nil {
			texts.SetNamed(th, name, Str(f.Source().Slice(annotation.Where())))
		}
	}
	for _, p := range f.Def.Params {
		add(p.Name.Text, p.Annotation)
	}
	add("return", f.Def.Returns)
	return texts
}

var codeType = &Class{Name: "code"}

// code returns what a code object says of the function's parameters.
func code(th *Thread, f *interp.Function) Value {
	const optimized, varArgs, varKeywords, generator, coroutine = 3, 4, 8, 32, 128 // as inspect reads co_flags
	var names, starred Tuple
	var counts [syntax.VarKeywords + 1]int
	for _, p := range f.Def.Params {
		if counts[p.Kind]++; p.Kind == syntax.VarArgs || p.Kind == syntax.VarKeywords {
			starred = append(starred, Str(p.Name.Text))
		} else {
			names = append(names, Str(p.Name.Text))
		}
	}
	variables := make(Tuple, len(f.Def.Scope.Locals))
	th.SpendOnItems(len(variables))
	for slot, name := range f.Def.Scope.Locals {
		variables[slot] = Str(name)
	}
	copy(variables, append(names, starred...))
	flags := optimized + varArgs*counts[syntax.VarArgs] + varKeywords*counts[syntax.VarKeywords]
	if f.Def.Async {
		flags += coroutine
	} else if f.Def.Scope.Yields {
		flags += generator
	}
	o := th.NewObject(codeType, nil)
	o.Attrs.SetNamed(th, "co_name", Str(f.Def.Name.Text))
	o.Attrs.SetNamed(th, "co_varnames", variables)
	o.Attrs.SetNamed(th, "co_argcount", interp.IntOf(counts[syntax.PositionalOnly]+counts[syntax.Ordinary]))
	o.Attrs.SetNamed(th, "co_posonlyargcount", interp.IntOf(counts[syntax.PositionalOnly]))
	o.Attrs.SetNamed(th, "co_kwonlyargcount", interp.IntOf(counts[syntax.KeywordOnly]))
	o.Attrs.SetNamed(th, "co_flags", interp.IntOf(flags))
	return o
}

func methodMembers(t table) {
	callMethod(t)
	t.constructor(interp.MethodType, func(th *Thread, args Args) Value {
		a := th.Unpack(args, "function", "instance")
		return &interp.Method{Function: a[0], Self: a[1]}
	})
	function := func(th *Thread, self Value) Value { return as[*interp.Method](th, self).Function }
	t.field("__func__", function)
	t.field("__self__", func(th *Thread, self Value) Value { return as[*interp.Method](th, self).Self })
	t.forward(function, "__name__", "__qualname__", "__module__", "__doc__", "__dict__", "__annotations__", "__code__",
		"__defaults__", "__kwdefaults__")
}

func builtinMembers(t table) {
	callMethod(t)
	name := func(th *Thread, self Value) Value {
		if builtin, ok := self.(*interp.Builtin); ok {
			return Str(builtin.Name)
		}
		return th.NewUnknown("tlayout does not know the name of %s", th.Quote(self))
	}
	t.field("__name__", name)
	t.field("__qualname__", name)
}

func iteratorMembers(t table) {
	t.pure("__iter__(self)", func(_ *Thread, a []Value) Value { return a[0] })
	t.impure("__next__(self)", func(th *Thread, a []Value) Value { return next(th, a[0]) })
}

func generatorMembers(t table) {
	iteratorMembers(t)
	t.impure("send(self, value)", func(th *Thread, a []Value) Value { return resume(th, as[*interp.Generator](th, a[0]), a[1], nil) })
	t.impure("throw(self, type, value?, traceback?)", func(th *Thread, a []Value) Value {
		thrown := a[1]
		if thrown == nil {
			th.Mismatch("a %s cannot be raised", thrown)
		} else if interp.ClassOf(a[2]).Derives(interp.BaseException) {
			thrown = a[2]
		} else if a[2] != nil {
			thrown = th.CallWith(a[1], a[2])
		}
		return resume(th, as[*interp.Generator](th, a[0]), nil, thrown)
	})
	t.lacks("__name__ __qualname__ gi_code gi_frame gi_running gi_suspended gi_yieldfrom")
	t.impure("close(self)", func(th *Thread, a []Value) Value { return as[*interp.Generator](th, a[0]).Close(th) })
}

// resume returns what a generator yields next, or raises StopIteration with what it returns.
func resume(th *Thread, g *interp.Generator, sent, thrown Value) Value {
	item, more := g.Resume(th, sent, thrown)
	if !more && item != nil {
		th.RaiseWith(interp.StopIteration, item)
	} else if !more {
		th.RaiseWith(interp.StopIteration)
	}
	return item
}
