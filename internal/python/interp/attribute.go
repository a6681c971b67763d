package interp

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
)

// Descriptor is a class attribute, such as a method or a property, that depends on how it is reached.
type Descriptor interface {
	// Get is given a nil instance if the attribute is read from the class.
	Get(th *Thread, instance Value, class *Class) Value
}

// DataDescriptor is a Descriptor that an instance's own attribute cannot hide.
type DataDescriptor interface {
	Descriptor
	Set(th *Thread, instance, v Value)
}

// Deleter is a DataDescriptor that has a say in del.
type Deleter interface {
	Delete(th *Thread, instance Value)
}

// Attr is v.name.
func (th *Thread) Attr(v Value, name string) Value {
	if o, ok := v.(*Object); ok && o.Added != nil && !(o.Added.Absent && th.Guarded("AttributeError")) {
		if attr, found := th.TryAttr(v, name); found {
			return attr
		}
		return &Unknown{Err: o.Added.Err, Place: o.Added.Place}
	}
	attr, found := th.findAttr(v, name)
	if !found {
		th.NoAttribute(v, name)
	}
	return attr
}

// TryAttr is Attr, but reports false where that would raise AttributeError.
func (th *Thread) TryAttr(v Value, name string) (attr Value, found bool) {
	th.Catch(AttributeError, func() { attr, found = th.findAttr(v, name) })
	if u, ok := attr.(*Unknown); ok && u.Absent {
		return nil, false
	}
	return attr, found
}

func (th *Thread) findAttr(v Value, name string) (Value, bool) {
	class := ClassOf(v)
	attr, found := Value(nil), false
	fallback, hasFallback := class.Override("__getattr__")
	find := func() {
		if has(v, "__getattribute__") { // asked first, since the argument takes an allocation
			attr, found = th.Special(v, "__getattribute__", Str(name))
		}
		if !found {
			attr, found = th.PlainAttr(v, name)
		}
	}
	if !hasFallback {
		find()
	} else if th.Catch(AttributeError, find); !found {
		call := func() { attr, found = th.CallWith(th.bound(fallback, v, class), Str(name)), true }
		if class.opaque == nil {
			call()
		} else {
			th.Catch(AttributeError, call)
		}
	}
	if c, isClass := v.(*Class); isClass {
		class = c
	}
	if !found && class.opaque != nil {
		return class.opaque.Member(name), true
	}
	return attr, found
}

// PlainAttr is object.__getattribute__.
func (th *Thread) PlainAttr(v Value, name string) (Value, bool) {
	if own, ok := v.(HasAttrs); ok {
		if attr, found := own.Attr(th, name); found {
			return attr, true
		}
	}
	class := ClassOf(v)
	inherited, inherits := th.Lookup(class.MRO(), name)
	if !inherits || !isDataDescriptor(inherited) {
		switch v := v.(type) {
		case *Object:
			if attr, found := v.Attrs.Named(name); found {
				return attr, true
			}
		case *Class:
			if attr, found := th.Lookup(v.MRO(), name); found {
				return th.bound(attr, nil, v), true
			}
		}
	}
	if !inherits {
		return nil, false
	}
	return th.bound(inherited, v, class), true
}

func isDataDescriptor(v Value) bool {
	return Is[DataDescriptor](builtinPart(v)) || has(v, "__get__") && controlsWrites(v)
}

// controlsWrites reports whether a class's attribute is a descriptor, written in Python, that takes assignments or del.
func controlsWrites(v Value) bool { return has(v, "__set__") || has(v, "__delete__") }

// has reports whether a value's class has an attribute that is written in Python.
func has(v Value, name string) bool {
	_, found := ClassOf(v).Override(name)
	return found
}

// builtinPart returns an instance's Base, such as the property inside an instance of a subclass. Other values are their own.
func builtinPart(v Value) Value {
	if o, ok := v.(*Object); ok {
		return o.Base
	}
	return v
}

// bound returns a class's attribute as an instance sees it, or as the class does if the instance is nil.
func (th *Thread) bound(attr, instance Value, class *Class) Value {
	if Is[*Function](attr) { // by far the most common
		return MethodOf(attr, instance)
	}
	if got, found := th.Special(attr, "__get__", instance, class); found {
		return got
	}
	if descriptor, ok := builtinPart(attr).(Descriptor); ok {
		return descriptor.Get(th, instance, class)
	}
	return attr
}

// boundToClass binds a hook that is a class method even if it is not declared as one.
func (th *Thread) boundToClass(hook Value, class *Class) Value {
	if Is[*Function](hook) {
		return &Method{hook, class}
	}
	return th.bound(hook, nil, class)
}

// Special calls a method such as __len__, if the value's class has one that is written in Python.
func (th *Thread) Special(v Value, name string, args ...Value) (Value, bool) {
	if !Is[*Object](v) && !Is[*Class](v) {
		if own, ok := v.(HasSpecial); ok {
			return own.Special(th, name)
		}
		return nil, false
	}
	class := ClassOf(v)
	method, found := class.Override(name)
	if !found {
		return nil, false
	}
	if Is[*Function](method) { // as below, without making a Method
		return th.CallWith(method, append(append(make([]Value, 0, 4), v), args...)...), true
	}
	return th.CallWith(th.bound(method, v, class), args...), true
}

// Convert is Special for a method, such as __str__, whose result must be of a class or unknown.
func (th *Thread) Convert(v Value, name string, class *Class, args ...Value) (Value, bool) {
	result, found := th.Special(v, name, args...)
	if found && !Is[*Unknown](result) && !ClassOf(result).Derives(class) {
		th.Mismatch(name+" cannot return a %s", result)
	}
	return result, found
}

// NoAttribute raises AttributeError where Python surely would. tlayout's own classes may lack what the real ones have.
func (th *Thread) NoAttribute(v Value, name string) {
	class, isClass := v.(*Class)
	if !isClass {
		class = ClassOf(v)
	}
	isPartial := func(c *Class) bool { return c != ObjectType && c != NoneType && !c.IsUsers() }
	exception := th.NewException(AttributeError, "%s has no attribute %s", th.Quote(v), name)
	if module, ok := v.(*Module); class == ObjectType || ok && module.IsLibrary || !ok && slices.ContainsFunc(class.MRO(), isPartial) {
		exception.Detail = diag.Errorf(diag.Unsupported, "tlayout knows no attribute %s of %s", diag.Clip(name), th.Quote(v))
	}
	exception.Lacking = v
	panic(exception)
}

// SetAttr is v.name = attr.
func (th *Thread) SetAttr(v Value, name string, attr Value) {
	if _, found := th.Special(v, "__setattr__", Str(name), attr); !found {
		th.SetPlainAttr(v, name, attr)
	}
}

// SetPlainAttr is object.__setattr__.
func (th *Thread) SetPlainAttr(v Value, name string, attr Value) {
	if own, ok := v.(HasSetAttr); ok {
		own.SetAttr(th, name, attr)
		return
	}
	inherited, _ := th.Lookup(ClassOf(v).MRO(), name)
	if _, found := th.Special(inherited, "__set__", v, attr); found {
		return
	}
	if descriptor, ok := builtinPart(inherited).(DataDescriptor); ok {
		descriptor.Set(th, v, attr)
	} else if controlsWrites(inherited) {
		th.Raise(AttributeError, "the attribute %s has no __set__", name)
	} else {
		th.Store(th.attrsOf(v, name), name, attr)
	}
}

// Store sets an attribute in the dict that holds it, and tells the host.
func (th *Thread) Store(attrs *Dict, name string, attr Value) {
	th.Host.Stored(attrs.SetNamed(th, name, attr), attr)
}

// DelAttr is del v.name.
func (th *Thread) DelAttr(v Value, name string) {
	if _, found := th.Special(v, "__delattr__", Str(name)); !found && !Is[*Unknown](v) {
		th.DelPlainAttr(v, name)
	}
}

// DelPlainAttr is object.__delattr__.
func (th *Thread) DelPlainAttr(v Value, name string) {
	inherited, _ := th.Lookup(ClassOf(v).MRO(), name)
	if _, found := th.Special(inherited, "__delete__", v); found {
		return
	}
	if descriptor, ok := builtinPart(inherited).(Deleter); ok {
		descriptor.Delete(th, v)
		return
	} else if controlsWrites(inherited) {
		th.Raise(AttributeError, "the attribute %s has no __delete__", name)
	}
	old, found := th.attrsOf(v, name).Delete(th, Str(name))
	if !found {
		th.NoAttribute(v, name)
	}
	th.Host.Stored(old, nil)
}

func (th *Thread) attrsOf(v Value, name string) *Dict {
	switch v := v.(type) {
	case *Object:
		return v.Attrs
	case *Module:
		return v.Attrs
	case *Class:
		if v.Attrs != nil {
			return v.Attrs
		}
	}
	th.Refuse("tlayout cannot change the attribute %s of %s", diag.Clip(name), th.Quote(v))
	return nil
}

// Super is super(class, self).
type Super struct {
	After *Class
	Self  Value
}

func (*Super) TypeName() string { return "super" }
func (*Super) String() string   { return "<super>" }

// ImplicitSuper is super() in the method that is running.
func (th *Thread) ImplicitSuper() *Super {
	method := th.frame.method()
	if method == nil || len(method.slots) == 0 {
		th.Refuse("super() needs the class around this method")
	}
	return &Super{method.enclosing.class, method.slots[0]}
}

// method returns the frame of the method that the frame's code is written in, or nil.
func (f *Frame) method() *Frame {
	for ; f.enclosing != nil; f = f.enclosing {
		if f.enclosing.class != nil {
			return f
		}
	}
	return nil
}

// Attr implements HasAttrs.
func (s *Super) Attr(th *Thread, name string) (Value, bool) {
	instance, class := s.Self, ClassOf(s.Self)
	if c, isClass := s.Self.(*Class); isClass && c.Derives(s.After) {
		instance, class = nil, c
	}
	order := class.MRO()
	at := slices.Index(order, s.After)
	if at < 0 {
		th.Raise(TypeError, "super() is given %s, which is not a %s", th.Quote(s.Self), s.After.Name)
	}
	attr, found := th.Lookup(order[at+1:], name)
	switch unknownBase := s.After.opaque; {
	case unknownBase != nil && (!found || name == "__init__" && !s.inheritsFromUser(name)):
		return unknownBase.Member(name), true
	case !found:
		return nil, false
	case name == "__init_subclass__":
		return th.boundToClass(attr, class), true
	case name == "__new__":
		instance = nil
	}
	return th.bound(attr, instance, class), true
}

func (s *Super) inheritsFromUser(name string) bool {
	return slices.ContainsFunc(s.After.MRO()[1:], func(c *Class) bool {
		_, defines := c.Own(name)
		return defines && c.IsUsers()
	})
}
