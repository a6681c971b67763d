package lib

import (
	"strings"

	"github.com/tlayout/tlayout/internal/python/interp"
)

func objectMembers(t table) { t.include(objectMethods, attributeMethods) }

func objectMethods(t table) {
	t.impureVariadic("__new__", newObject)
	t.impureVariadic("__init__(self)", func(th *Thread, args Args) Value {
		self, args := first(th, args)
		if class := interp.ClassOf(self); len(args) > 0 && class.Opaque() == nil {
			constructor, _ := th.Lookup(class.MRO(), "__new__")
			if _, hasOwn := class.Override("__init__"); hasOwn || constructor == t["__new__"] {
				th.Mismatch("nothing takes these arguments to the constructor of a %s", self)
			}
		}
		return nil
	})
	t.impureVariadic("__init_subclass__", func(*Thread, Args) Value { return nil })
	t.variadic("__subclasshook__", func(*Thread, Args) Value { return interp.NotImplemented{} })
	t.pure("__repr__(self)", func(th *Thread, a []Value) Value {
		return th.Worded(func() string { return th.PlainRepr(a[0]) })
	})
	t.pure("__str__(self)", func(th *Thread, a []Value) Value {
		return th.Worded(func() string { return th.PlainStr(a[0]) })
	})
	t.pure("__format__(self, spec)", func(th *Thread, a []Value) Value {
		return th.Worded(func() string { return Library{}.Format(th, a[0], th.Text(a[1])) })
	})
	t.pure("__hash__(self)", func(th *Thread, a []Value) Value {
		if base := th.Base(a[0]); !interp.Is[*interp.Object](base) {
			return hash(th, base)
		}
		return th.ID(a[0])
	})
	for op := range strings.FieldsSeq(comparisons) {
		t.pure(interp.OperatorOf(op).Method+"(self, other)", func(th *Thread, a []Value) Value { return compareObjects(th, op, a[0], a[1]) })
	}
}

func newObject(th *Thread, args Args) Value {
	wanted, _ := first(th, args)
	class := as[*Class](th, wanted)
	for _, base := range class.MRO() {
		if base.Attrs == nil && base != interp.ObjectType {
			th.Refuse("tlayout cannot make a %s in this way", base.Name)
		}
	}
	return th.NewObject(class, nil)
}

func compareObjects(th *Thread, op string, self, other Value) Value {
	equal := Value(interp.NotImplemented{})
	if th.Truth(th.Identical(self, other)) {
		equal = Bool(true)
	}
	if op == "==" {
		return equal
	}
	if op == "!=" {
		if own, found := th.Special(self, "__eq__", other); found {
			equal = own
		}
		if !interp.Is[interp.NotImplemented](equal) {
			return Bool(!th.Truth(equal))
		}
	}
	return interp.NotImplemented{}
}

func attributeMethods(t table) {
	t.pure("__getattribute__(self, name)", func(th *Thread, a []Value) Value {
		attr, found := th.PlainAttr(a[0], th.Text(a[1]))
		if !found {
			th.NoAttribute(a[0], th.Text(a[1]))
		}
		return attr
	})
	t.impure("__setattr__(self, name, value)", func(th *Thread, a []Value) Value {
		th.SetPlainAttr(a[0], th.Text(a[1]), a[2])
		return nil
	})
	t.impure("__delattr__(self, name)", func(th *Thread, a []Value) Value {
		th.DelPlainAttr(a[0], th.Text(a[1]))
		return nil
	})
	t.pure("__dir__(self)", func(th *Thread, a []Value) Value { return attributeNames(th, a[0]) })
	t.field("__doc__", func(th *Thread, self Value) Value { return classDoc(th, interp.ClassOf(self)) })
	t.settable("__class__", typeOf, func(th *Thread, self, v Value) {
		instance(th, self).SetClass(th, written(th, v))
	})
	t.settable("__dict__", func(th *Thread, self Value) Value {
		o, ok := self.(*interp.Object)
		if !ok {
			th.NoAttribute(self, "__dict__")
		}
		return o.Attrs
	}, func(th *Thread, self, v Value) { assign(th, &instance(th, self).Attrs, as[*Dict](th, v)) })
}

// instance returns a value whose class and attributes can be replaced.
func instance(th *Thread, v Value) *interp.Object {
	o, ok := v.(*interp.Object)
	if !ok {
		readOnly(th, v, nil)
	}
	return o
}

func readOnly(th *Thread, self, _ Value) {
	th.Refuse("tlayout cannot change this attribute of %s", th.Quote(self))
}

// attributeNames is dir(v). It is unknown where tlayout's own version of a class or module may lack some.
func attributeNames(th *Thread, v Value) Value {
	names, class := th.NewSet(nil), interp.ClassOf(known(th, v))
	switch v := v.(type) {
	case *interp.Module:
		if !v.IsLibrary {
			return th.NewList(v.Attrs.Keys(th))
		}
	case *interp.Object:
		addAll(th, names, v.Attrs)
	case *Class:
		class = v
	}
	for _, base := range class.MRO() {
		if class == interp.ObjectType || class.Opaque() != nil || base != interp.ObjectType && !base.IsUsers() {
			return th.NewUnknown("tlayout cannot list all the attributes of %s", th.Quote(v))
		}
		addAll(th, names, classDict(th, base))
	}
	return th.NewList(names.Keys(th))
}

func noneMembers(t table) {
	t.constructor(interp.NoneType, func(*Thread, Args) Value { return nil })
}

func moduleMembers(t table) {
	t.variadic("__new__", func(th *Thread, args Args) Value {
		a := th.Unpack(args, "cls", "name", "doc?")
		if a[0] != Value(interp.ModuleType) {
			th.Refuse("tlayout cannot derive a class from module")
		}
		return interp.NewModule(th.Text(a[1]))
	})
}
