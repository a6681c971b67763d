package lib

import "github.com/tlayout/tlayout/internal/python/interp"

var (
	propertyType     = &Class{Name: "property"}
	staticMethodType = &Class{Name: "staticmethod"}
	classMethodType  = &Class{Name: "classmethod"}
)

// property is Python's property.
type property struct{ parts [4]Value }

// The parts of a property.
const (
	getter = iota
	setter
	deleter
	documentation
)

func (*property) TypeName() string { return "property" }
func (*property) String() string   { return "<property object>" }

// Class implements interp.Typed.
func (*property) Class() *Class { return propertyType }

func (p *property) use(th *Thread, part int, what string, args ...Value) Value {
	if p.parts[part] == nil {
		th.Raise(interp.AttributeError, "this property of a %s cannot be %s", interp.ClassOf(args[0]).Name, what)
	}
	return th.CallWith(p.parts[part], args...)
}

// Get implements interp.Descriptor.
func (p *property) Get(th *Thread, instance Value, _ *Class) Value {
	if instance == nil {
		return p
	}
	return p.use(th, getter, "read", instance)
}

// Set implements interp.DataDescriptor.
func (p *property) Set(th *Thread, instance, v Value) { p.use(th, setter, "assigned", instance, v) }

// Delete implements interp.Deleter.
func (p *property) Delete(th *Thread, instance Value) { p.use(th, deleter, "deleted", instance) }

func propertyMembers(t table) {
	descriptorMethod(t)
	t.container(propertyType, func(*Thread) Value { return &property{} }, func(th *Thread, self Value, args Args) {
		assign(th, &as[*property](th, self).parts, [4]Value(th.Unpack(args, "fget?", "fset?", "fdel?", "doc?")))
	})
	for part, names := range [...][2]string{{"fget", "getter"}, {"fset", "setter"}, {"fdel", "deleter"}} {
		t.field(names[0], func(th *Thread, self Value) Value { return as[*property](th, self).parts[part] })
		t.impure(names[1]+"(self, function)", func(th *Thread, a []Value) Value {
			parts := as[*property](th, a[0]).parts
			parts[part] = a[1]
			return th.CallWith(interp.ClassOf(a[0]), parts[:]...)
		})
	}
	t.field("__doc__", func(th *Thread, self Value) Value {
		p := as[*property](th, self)
		if p.parts[documentation] == nil && p.parts[getter] != nil {
			return th.Attr(p.parts[getter], "__doc__")
		}
		return p.parts[documentation]
	})
	t.field("__isabstractmethod__", func(th *Thread, self Value) Value {
		return isAbstract(th, as[*property](th, self).parts[:documentation]...)
	})
	t.impure("__set__(self, instance, value)", func(th *Thread, a []Value) Value {
		as[*property](th, a[0]).Set(th, a[1], a[2])
		return nil
	})
	t.impure("__delete__(self, instance)", func(th *Thread, a []Value) Value {
		as[*property](th, a[0]).Delete(th, a[1])
		return nil
	})
}

func isAbstract(th *Thread, functions ...Value) Value {
	for _, function := range functions {
		if mark, _ := th.TryAttr(function, "__isabstractmethod__"); mark == Bool(true) {
			return mark
		}
	}
	return Bool(false)
}

func descriptorMethod(t table) {
	t.impure("__get__(self, instance, owner?)", func(th *Thread, a []Value) Value {
		descriptor, ok := th.Base(a[0]).(interp.Descriptor)
		if !ok {
			th.Mismatch("a %s has no __get__", a[0])
		}
		owner, given := a[2].(*Class)
		if !given {
			owner = interp.ClassOf(a[1])
		}
		return descriptor.Get(th, a[1], owner)
	})
}

// wrapper is a static method or a class method.
type wrapper struct {
	class    *Class
	function Value
}

func (w *wrapper) TypeName() string { return w.class.Name }
func (w *wrapper) String() string   { return "<" + w.class.Name + " object>" }

// Class implements interp.Typed.
func (w *wrapper) Class() *Class { return w.class }

// Get implements interp.Descriptor.
func (w *wrapper) Get(th *Thread, _ Value, class *Class) Value {
	if w.class == staticMethodType {
		return w.function
	}
	if p, ok := w.function.(*property); ok {
		return p.Get(th, class, nil)
	}
	return &interp.Method{Function: w.function, Self: class}
}

// Call implements interp.Callable.
func (w *wrapper) Call(th *Thread, args Args) Value {
	if w.class != staticMethodType {
		th.Mismatch("a %s cannot be called", w)
	}
	return th.Call(w.function, args)
}

func wrapperMembers(t table) {
	descriptorMethod(t)
	t.variadic("__new__", func(th *Thread, args Args) Value {
		wanted, args := first(th, args)
		class, w := as[*Class](th, wanted), &wrapper{class: staticMethodType}
		if class.Derives(classMethodType) {
			w.class = classMethodType
		}
		if class != w.class {
			return th.NewObject(class, w)
		}
		w.function = th.Unpack(args, "function")[0]
		return w
	})
	t.impure("__init__(self, function)", func(th *Thread, a []Value) Value {
		if w := as[*wrapper](th, a[0]); w.function == nil { // one that has a function may be in a shared table
			w.function = a[1]
		}
		return nil
	})
	function := func(th *Thread, self Value) Value { return as[*wrapper](th, self).function }
	t.field("__func__", function)
	t.field("__wrapped__", function)
	t.field("__isabstractmethod__", func(th *Thread, self Value) Value { return isAbstract(th, function(th, self)) })
	t.forward(function, "__name__", "__qualname__", "__module__", "__doc__")
}

// forward defines fields that are those of another value.
func (t table) forward(to field, names ...string) {
	for _, name := range names {
		t.field(name, func(th *Thread, self Value) (attr Value) {
			th.Nested(func() { attr = th.Attr(to(th, self), name) })
			return attr
		})
	}
}

func superMembers(t table) {
	t.variadic("__new__", func(th *Thread, args Args) Value {
		if len(args) == 1 {
			return th.ImplicitSuper()
		}
		a := th.Unpack(args, "cls", "type", "object")
		return &interp.Super{After: as[*Class](th, a[1]), Self: known(th, a[2])}
	})
}
