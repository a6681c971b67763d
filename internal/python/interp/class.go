package interp

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tlayout/tlayout/internal/ops"
)

// Class is a Python class. A builtin one has no Attrs, never changes, and is shared by all threads.
type Class struct {
	Name   string
	Bases  []*Class
	Attrs  *Dict
	Module *Module // nil for a builtin class
	// Package is what a builtin class prints before its name, such as "torch.".
	Package string
	// Native supplies the attributes of a builtin class that the Library does not know. Its constructor is __new__.
	Native func(th *Thread, name string) (Value, bool)
	// IsAbstract means that its values really belong to subclasses, which tlayout lacks.
	IsAbstract bool

	ancestors []*Class // in the order in which methods are found; nil for a builtin class
	// builtinOrder is ancestors for a builtin class, once some thread has needed it.
	builtinOrder atomic.Pointer[[]*Class]
	room         int // for the attributes of an instance: as many as the last one had
	meta         *Class
	within       string   // the start of its qualified name
	opaque       *Unknown // a base that is not known, and so may have any attribute
}

// The builtin classes.
var (
	ObjectType    = &Class{Name: "object"}
	TypeType      = &Class{Name: "type"}
	NoneType      = &Class{Name: "NoneType"}
	IntType       = &Class{Name: "int"}
	BoolType      = &Class{Name: "bool", Bases: []*Class{IntType}}
	FloatType     = &Class{Name: "float"}
	StrType       = &Class{Name: "str"}
	BytesType     = &Class{Name: "bytes"}
	TupleType     = &Class{Name: "tuple"}
	ListType      = &Class{Name: "list"}
	DictType      = &Class{Name: "dict"}
	SetType       = &Class{Name: "set"}
	FrozenSetType = &Class{Name: "frozenset"}
	RangeType     = &Class{Name: "range"}
	SliceType     = &Class{Name: "slice"}
	EllipsisType  = &Class{Name: "ellipsis"}
	FunctionType  = &Class{Name: "function"}
	MethodType    = &Class{Name: "method"}
	BuiltinType   = &Class{Name: "builtin_function_or_method"}
	IteratorType  = &Class{Name: "iterator"}
	GeneratorType = &Class{Name: "generator"}
	ModuleType    = &Class{Name: "module"}
	TracebackType = &Class{Name: "traceback"}
	SuperType     = &Class{Name: "super"}
)

func (*Class) TypeName() string { return "type" }

func (c *Class) String() string {
	if c.Module == nil {
		return "<class '" + c.Package + c.Name + "'>"
	}
	module := c.Module.Name
	if own, _ := c.Attrs.Named("__module__"); Is[Str](own) {
		module = string(own.(Str))
	}
	return "<class '" + module + "." + c.QualifiedName() + "'>"
}

// QualifiedName is __qualname__.
func (c *Class) QualifiedName() string { return c.within + c.Name }

// Object is an instance of a class that is written in Python, or of object or an exception.
type Object struct {
	Attrs *Dict
	Base  Value // its value as a tuple, dict or other builtin that its class derives from
	// Added stands for any attribute that unknown code has added. If it is Absent, a program that asks is told of none.
	Added *Unknown

	class  *Class
	thrown *Exception // how it was first raised
}

// NewObject returns an instance without attributes. base may be nil.
func (th *Thread) NewObject(class *Class, base Value) *Object {
	attrs := th.NewDict()
	th.Spend(2 * class.room)
	attrs.entries = slices.Grow(attrs.entries, class.room)
	return &Object{Attrs: attrs, Base: base, class: class}
}

// Class is type(o).
func (o *Object) Class() *Class    { return o.class }
func (o *Object) TypeName() string { return o.class.Name }
func (o *Object) String() string   { return "<" + o.class.Name + " object>" }

// SetClass is an assignment to __class__.
func (o *Object) SetClass(th *Thread, class *Class) {
	old := o.class
	th.OnRewind(func() { o.class = old })
	o.class = class
}

// ClassOf is type(v).
func ClassOf(v Value) *Class {
	switch v := v.(type) {
	case nil:
		return NoneType
	case *Object:
		return v.class
	case *Function:
		return FunctionType
	case *Method:
		return MethodType
	case *Module:
		return ModuleType
	case *Generator:
		return GeneratorType
	case *Super:
		return SuperType
	case *Builtin:
		return BuiltinType
	case *Iterator:
		return v.Type
	case *Class:
		if v.meta != nil {
			return v.meta
		}
		return TypeType
	case Int:
		return IntType
	case Bool:
		return BoolType
	case Float, Ratio:
		return FloatType
	case Str:
		return StrType
	case Bytes:
		return BytesType
	case Tuple:
		return TupleType
	case *List:
		return ListType
	case *Dict:
		return DictType
	case *Set:
		if v.Frozen {
			return FrozenSetType
		}
		return SetType
	case *Range:
		return RangeType
	case Slice:
		return SliceType
	case ops.Ellipsis:
		return EllipsisType
	}
	if typed, ok := v.(Typed); ok {
		return typed.Class()
	} else if Is[Callable](v) {
		return BuiltinType
	}
	return ObjectType
}

// LacksClass reports whether a value is one of the host's, for which ClassOf knows no better than object.
func LacksClass(v Value) bool { return ClassOf(v) == ObjectType && !Is[*Object](v) }

// MRO lists the class and its ancestors, in the order in which methods are found. The caller must not change it.
func (c *Class) MRO() []*Class {
	if c.ancestors != nil {
		return c.ancestors
	}
	if order := c.builtinOrder.Load(); order != nil {
		return *order
	}
	order := []*Class{c}
	for _, base := range c.Bases {
		inherited := base.MRO()
		order = append(slices.DeleteFunc(order, func(known *Class) bool { return slices.Contains(inherited, known) }), inherited...)
	}
	if len(c.Bases) == 0 && c != ObjectType {
		order = append(order, ObjectType)
	}
	c.builtinOrder.Store(&order)
	return order
}

// Derives is issubclass(c, base), without the hooks of a metaclass.
func (c *Class) Derives(base *Class) bool { return slices.Contains(c.MRO(), base) }

// IsUsers reports whether the user's code defines the class. Any other is tlayout's version, which may lack some parts.
func (c *Class) IsUsers() bool { return c.Module != nil && !c.Module.IsLibrary }

// Opaque returns a base of the class that is not known, or nil.
func (c *Class) Opaque() *Unknown { return c.opaque }

// mayDeriveUnseen reports whether the class's unknown base may derive from another class. It cannot from the user's, and
// one that is taken for a layer is no other kind of the library's.
func (c *Class) mayDeriveUnseen(base *Class) bool {
	if base.Module == nil {
		return base.Native == nil
	}
	return base.Module.IsLibrary && !slices.ContainsFunc(c.ancestors, func(a *Class) bool { return a.Module != nil && a.Module.IsLibrary })
}

// Override finds an attribute among the ancestors that are written in Python.
func (c *Class) Override(name string) (Value, bool) {
	for _, class := range c.ancestors {
		if v, ok := class.Own(name); ok {
			return v, true
		}
	}
	return nil, false
}

// Own returns an attribute that the class itself defines, if that is written in Python.
func (c *Class) Own(name string) (Value, bool) {
	if c.Attrs == nil {
		return nil, false
	}
	return c.Attrs.Named(name)
}

// Lookup finds an attribute in the first of the classes that defines it.
func (th *Thread) Lookup(classes []*Class, name string) (v Value, found bool) {
	for _, class := range classes {
		switch {
		case class.Attrs != nil:
			v, found = class.Attrs.Named(name)
		case class.Native != nil:
			v, found = class.Native(th, name)
		case class != ObjectType || strings.HasPrefix(name, "__"): // most searches end at object, which has only such names
			v, found = th.Library.Attributes(class)[name]
		}
		if found {
			break
		}
	}
	return v, found
}

const mostRoom = 32

// Instantiate calls a class, without the __call__ of its metaclass.
func (th *Thread) Instantiate(c *Class, args Args) Value {
	constructor, found := th.Lookup(c.MRO(), "__new__")
	if !found {
		th.Refuse("tlayout cannot make a %s", c.Name)
	}
	v := th.callOn(c, th.bound(constructor, nil, c), args)
	if !ClassOf(v).Derives(c) || c.Attrs == nil && !Is[*Object](v) {
		return v
	}
	if _, found := c.Override("__init__"); found || c.opaque == nil {
		if initializer, found := th.Lookup(ClassOf(v).MRO(), "__init__"); found {
			if result := th.Call(th.bound(initializer, v, ClassOf(v)), args); result != nil && !Is[*Unknown](result) {
				th.Raise(TypeError, "the __init__ of %s returns a value", c.Name)
			}
		}
	}
	if o, ok := v.(*Object); ok && c.Attrs != nil {
		c.room = min(o.Attrs.Count(), mostRoom)
	}
	return v
}
