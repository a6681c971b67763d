package lib

import (
	"slices"

	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/python/interp"
)

func iteration(t table) {
	t.variadic("iter", func(th *Thread, args Args) Value {
		a := th.Unpack(args, "obj", "sentinel?")
		if len(args) == 1 {
			return iterator(th, a[0])
		}
		done := false
		return newIterator(th, interp.IteratorType, func() (item Value, more bool) {
			if !done {
				done = true // if the call raises StopIteration
				item = th.CallWith(a[0])
				done = th.Coincide(item, a[1])
			}
			return item, !done
		})
	})
	t.impureVariadic("next", func(th *Thread, args Args) (item Value) {
		a := th.Unpack(args, "iterator", "default?")
		if len(args) == 1 {
			return next(th, a[0])
		}
		if th.Catch(interp.StopIteration, func() { item = next(th, a[0]) }) != nil {
			return a[1]
		}
		return item
	})
}

var (
	enumerateType = &Class{Name: "enumerate", Bases: []*Class{interp.IteratorType}}
	zipType       = &Class{Name: "zip", Bases: []*Class{interp.IteratorType}}
	mapType       = &Class{Name: "map", Bases: []*Class{interp.IteratorType}}
	filterType    = &Class{Name: "filter", Bases: []*Class{interp.IteratorType}}
	reversedType  = &Class{Name: "reversed", Bases: []*Class{interp.IteratorType}}
)

func newIterator(th *Thread, class *Class, next interp.Next) Value {
	it := th.NewIterator(class.Name, next)
	it.Type = class
	return it
}

// adapterMembers is for the classes whose instances iterate over other values.
func adapterMembers(t table) {
	t.variadic("__new__", func(th *Thread, args Args) Value {
		class, args := first(th, args)
		switch class {
		case reversedType:
			return reversed(th, th.Unpack(args, "sequence")[0])
		case enumerateType:
			return newIterator(th, enumerateType, enumerate(th, args))
		case zipType:
			strict, _ := args.Keyword("strict")
			return newIterator(th, zipType, zip(th, positional(th, args, "strict"), th.Truth(strict)))
		case mapType:
			return newIterator(th, mapType, mapped(th, args))
		case filterType:
			return newIterator(th, filterType, filtered(th, args))
		}
		th.Refuse("tlayout cannot derive a class from a builtin iterator")
		return nil
	})
}

func enumerate(th *Thread, args Args) interp.Next {
	a := th.Unpack(args, "iterable", "start?")
	source, count := th.Iterate(a[0]), interp.IntOf(0)
	if len(args) > 1 {
		count = th.Int(a[1])
	}
	return func() (Value, bool) {
		th.Spend(2)
		item, more := source()
		pair := Tuple{count, item}
		count = th.Binary("+", count, interp.IntOf(1))
		return pair, more
	}
}

func mapped(th *Thread, args Args) interp.Next {
	function, args := first(th, args)
	first(th, args) // there must be an iterable
	source := zip(th, positional(th, args), false)
	return func() (item Value, more bool) {
		items, more := source()
		if more {
			item = th.CallWith(function, items.(Tuple)...)
		}
		return item, more
	}
}

func filtered(th *Thread, args Args) interp.Next {
	a := th.Unpack(args, "function", "iterable")
	source := th.Iterate(a[1])
	return func() (Value, bool) {
		for {
			if item, more := source(); !more || th.Truth(keyOf(th, a[0], item)) {
				return item, more
			}
		}
	}
}

// iterator is iter(v).
func iterator(th *Thread, v Value) Value {
	if interp.Is[*interp.Iterator](v) || interp.Is[*interp.Generator](v) {
		return v
	}
	if own, found := th.Special(v, "__iter__"); found {
		return own
	}
	return newIterator(th, interp.IteratorType, th.Iterate(v))
}

// next is next(v).
func next(th *Thread, v Value) Value {
	switch v := v.(type) {
	case *interp.Unknown:
		return v.Derived()
	case *interp.Generator:
		return resume(th, v, nil, nil)
	case *interp.Iterator:
		item, more := v.Iterate(th)()
		if !more {
			th.RaiseWith(interp.StopIteration)
		}
		return item
	}
	item, found := th.Special(v, "__next__")
	if !found {
		th.Mismatch("a %s is not an iterator", v)
	}
	return item
}

func reversed(th *Thread, v Value) Value {
	if own, found := th.Special(v, "__reversed__"); found {
		return own
	}
	switch base := th.Base(v).(type) {
	case *Dict, *view:
		items, forwards := th.Items(base), th.Iterate(base)
		return newIterator(th, reversedType, func() (item Value, more bool) {
			if _, more = forwards(); more { // which raises if the dict has changed size
				item, items = items[len(items)-1], items[:len(items)-1]
			}
			return item, more
		})
	case *List:
		v = base
	case Tuple, Str, *interp.Range:
	default:
		if _, indexed := interp.ClassOf(v).Override("__getitem__"); !indexed {
			th.Mismatch("a %s cannot be reversed", v)
		}
	}
	position := th.GoInt(th.Len(v))
	return newIterator(th, reversedType, func() (Value, bool) {
		if position--; position < 0 || interp.Is[*List](v) && position >= len(v.(*List).Items) {
			position = 0
			return nil, false
		}
		th.Spend(2)
		return th.Index(v, interp.IntOf(position)), true
	})
}

func zip(th *Thread, iterables []Value, strict bool) interp.Next {
	sources := each.Map(iterables, th.Iterate)
	return func() (Value, bool) {
		th.Spend(len(sources))
		items := make(Tuple, len(sources))
		for i, source := range sources {
			var more bool
			if items[i], more = source(); more {
				continue
			}
			if strict && (i > 0 || slices.ContainsFunc(sources[1:], func(other interp.Next) bool { _, more := other(); return more })) {
				th.Raise(interp.ValueError, "the arguments of zip differ in length")
			}
			return nil, false
		}
		return items, len(items) > 0
	}
}
