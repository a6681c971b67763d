package lib

import (
	"maps"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/python/interp"
)

func typeMembers(t table) { t.include(typeMethods, typeFields) }

func typeMethods(t table) {
	t.impureVariadic("__new__", newClass)
	t.variadic("__init__(self)", func(*Thread, Args) Value { return nil })
	t.variadic("__prepare__", func(th *Thread, _ Args) Value { return th.NewDict() })
	t.impureVariadic("__call__(self)", func(th *Thread, args Args) Value {
		class, args := first(th, args)
		return th.Instantiate(as[*Class](th, class), args)
	})
	t.pure("mro(self)", func(th *Thread, a []Value) Value { return th.NewList(classTuple(as[*Class](th, a[0]).MRO())) })
	t.pure("__subclasses__(self)", func(th *Thread, _ []Value) Value {
		return th.NewUnknown("tlayout does not keep a list of a class's subclasses")
	})
	t.pure("__instancecheck__(self, instance)", func(th *Thread, a []Value) Value {
		return Bool(interp.ClassOf(known(th, a[1])).Derives(as[*Class](th, a[0])))
	})
	t.pure("__subclasscheck__(self, subclass)", func(th *Thread, a []Value) Value {
		return Bool(as[*Class](th, a[1]).Derives(as[*Class](th, a[0])))
	})
	t.pure("__or__(self, other)", func(th *Thread, a []Value) Value { return unionOf(th, a[0], a[1]) })
	t.pure("__ror__(self, other)", func(th *Thread, a []Value) Value { return unionOf(th, a[1], a[0]) })
}

// typeOf is type(v). For some of the host's values only a base is known, which is enough for the library.
func typeOf(th *Thread, v Value) Value {
	class := interp.ClassOf(v)
	if watched, ok := v.(interp.Watched); ok && !th.Frame().Module.IsLibrary {
		watched.Identify(th)
	}
	if (class.IsAbstract || interp.LacksClass(v)) && !th.Frame().Module.IsLibrary {
		return th.NewUnknown("tlayout does not know the class of %s", th.Quote(v))
	}
	return class
}

func newClass(th *Thread, args Args) Value {
	a := args.Values()
	if len(a) == 2 {
		if unknown, ok := a[1].(*interp.Unknown); ok {
			return unknown.Derived()
		}
		return typeOf(th, a[1])
	}
	if len(a) != 4 {
		th.Raise(interp.TypeError, "type takes one argument or three")
	}
	meta, bases, attrs := as[*Class](th, a[0]), as[Tuple](th, a[2]), copyDict(th, as[*Dict](th, a[3]))
	if _, found := attrs.Named("__module__"); !found {
		attrs.SetNamed(th, "__module__", Str(th.Site().Module.Name))
	}
	return th.NewClass(meta, th.Text(a[1]), bases, attrs, keywords(args))
}

func typeFields(t table) {
	fixed := func(name string, get func(*Thread, *Class) Value) {
		t.settable(name, func(th *Thread, self Value) Value { return get(th, as[*Class](th, self)) }, readOnly)
	}
	fixed("__dict__", classDict)
	fixed("__mro__", func(_ *Thread, c *Class) Value { return classTuple(c.MRO()) })
	fixed("__bases__", func(_ *Thread, c *Class) Value { return classTuple(basesOf(c)) })
	fixed("__base__", func(_ *Thread, c *Class) Value { return append(classTuple(basesOf(c)), nil)[0] })
	t.settable("__name__", func(th *Thread, self Value) Value { return Str(as[*Class](th, self).Name) },
		func(th *Thread, self, v Value) { assign(th, &written(th, self).Name, th.Text(v)) })

	// These are kept among the class's attributes, but are not inherited.
	own := func(name string, fallback func(*Thread, *Class) Value) {
		t.settable(name, func(th *Thread, self Value) Value {
			c := as[*Class](th, self)
			if v, found := c.Own(name); found {
				return v
			}
			return fallback(th, c)
		}, func(th *Thread, self, v Value) { written(th, self).Attrs.SetNamed(th, name, v) })
	}
	own("__doc__", classDoc)
	own("__qualname__", func(_ *Thread, c *Class) Value { return Str(c.QualifiedName()) })
	own("__annotations__", func(th *Thread, _ *Class) Value { return th.NewDict() })
	own("__module__", func(th *Thread, c *Class) Value {
		switch {
		case c.Module != nil:
			return Str(c.Module.Name)
		case c.Native != nil:
			return th.NewUnknown("tlayout does not know which module defines %s", c.Name)
		}
		return Str("builtins")
	})
}

// written returns a class that can be changed, because it is written in Python.
func written(th *Thread, v Value) *Class {
	c := as[*Class](th, v)
	if c.Attrs == nil {
		readOnly(th, c, nil)
	}
	return c
}

func classDoc(th *Thread, c *Class) Value {
	if c.Attrs == nil {
		return th.NewData("the documentation of " + c.Name)
	}
	return nil
}

func classDict(th *Thread, c *Class) Value {
	if c.Attrs != nil {
		return c.Attrs
	}
	attrs := th.NewDict()
	own := th.Library.Attributes(c)
	th.Spend(len(own) * comparisonCost)
	for _, name := range slices.Sorted(maps.Keys(own)) {
		attrs.SetNamed(th, name, own[name])
	}
	return attrs
}

func basesOf(c *Class) []*Class {
	if c.Bases == nil {
		return c.MRO()[1:]
	}
	return c.Bases
}

func classTuple(classes []*Class) Tuple { return each.Map(classes, func(c *Class) Value { return c }) }

// union is int | None. To isinstance it is the tuple of its members.
type union struct{ members Tuple }

func unionOf(th *Thread, left, right Value) Value {
	u := &union{}
	for _, side := range [...]Value{left, right} {
		members := Tuple{side}
		if inner, ok := side.(*union); ok {
			members = inner.members
		} else if side != nil && !interp.Is[*Class](side) && !interp.Is[*interp.Unknown](side) {
			return interp.NotImplemented{}
		}
		th.Spend(len(members) * len(u.members))
		for _, member := range members {
			if !slices.Contains(u.members, member) {
				u.members = append(u.members, member)
			}
		}
	}
	return u
}

func (*union) TypeName() string { return "UnionType" }

func (u *union) String() string {
	return strings.Join(each.Map(u.members, func(member Value) string {
		if member == nil {
			return "None"
		}
		return strings.TrimSuffix(strings.TrimPrefix(member.String(), "<class '"), "'>")
	}), " | ")
}

// Plain implements interp.StandIn.
func (u *union) Plain(*Thread) Value { return u.members }

// Operate implements interp.HasOperators.
func (*union) Operate(th *Thread, op string, left, right Value) (Value, bool) {
	if op != "|" {
		return nil, false
	}
	result := unionOf(th, left, right)
	return result, interp.Is[*union](result)
}
