package interp

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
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

	ancestors []*Class // in the order in which methods are found; nil for a builtin class
	meta      *Class
	within    string   // the start of its qualified name
	opaque    *Unknown // a base that is not known, and so may have any attribute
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
	return "<class '" + c.Module.Name + "." + c.QualifiedName() + "'>"
}

// QualifiedName is __qualname__.
func (c *Class) QualifiedName() string { return c.within + c.Name }

// Object is an instance of a class that is written in Python, or of object or an exception.
type Object struct {
	Attrs *Dict
	Base  Value // its value as a tuple, dict or other builtin that its class derives from

	class  *Class
	thrown *Exception // how it was first raised
}

// NewObject returns an instance without attributes. base may be nil.
func (th *Thread) NewObject(class *Class, base Value) *Object {
	return &Object{Attrs: th.NewDict(), Base: base, class: class}
}

// Class implements Typed.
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
	case Typed:
		return v.Class()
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
	case Callable:
		return BuiltinType
	}
	return ObjectType
}

// MRO lists the class and its ancestors, in the order in which methods are found. The caller must not change it.
func (c *Class) MRO() []*Class {
	if c.ancestors != nil {
		return c.ancestors
	}
	order := []*Class{c}
	for _, base := range c.Bases {
		inherited := base.MRO()
		order = append(slices.DeleteFunc(order, func(known *Class) bool { return slices.Contains(inherited, known) }), inherited...)
	}
	if len(c.Bases) == 0 && c != ObjectType {
		order = append(order, ObjectType)
	}
	return order
}

// Derives is issubclass(c, base), without the hooks of a metaclass.
func (c *Class) Derives(base *Class) bool {
	if c.ancestors != nil {
		return slices.Contains(c.ancestors, base)
	}
	return c == base || base == ObjectType || slices.ContainsFunc(c.Bases, func(b *Class) bool { return b.Derives(base) })
}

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
		if class.Attrs != nil {
			if v, ok := class.Attrs.Named(name); ok {
				return v, true
			}
		}
	}
	return nil, false
}

// Lookup finds an attribute in the first of the classes that defines it.
func (th *Thread) Lookup(classes []*Class, name string) (v Value, found bool) {
	for _, class := range classes {
		switch {
		case class.Attrs != nil:
			v, found = class.Attrs.Named(name)
		case class.Native != nil:
			v, found = class.Native(th, name)
		default:
			v, found = th.Library.Attribute(class, name)
		}
		if found {
			break
		}
	}
	return v, found
}

// NewClass is type.__new__. The bases may be unknown, and the keywords go to __init_subclass__.
func (th *Thread) NewClass(meta *Class, name string, bases []Value, attrs *Dict, keywords Args) *Class {
	th.Spend(16)
	c := &Class{Name: name, Attrs: attrs, Module: th.Site().Module, meta: meta}
	if module, _ := attrs.Named("__module__"); module == Str(th.frame.Module.Name) {
		c.Module = th.frame.Module
	}
	for _, base := range bases {
		switch base := base.(type) {
		case *Class:
			if c.Bases = append(c.Bases, base); base.opaque != nil {
				c.opaque = base.opaque
			}
		case *Unknown:
			c.opaque = base
		default:
			th.Refuse("tlayout cannot derive a class from %s", th.Quote(base))
		}
	}
	if c.opaque != nil {
		implied := th.Host.ImpliedBase(th, attrs)
		if implied != nil && !slices.ContainsFunc(c.Bases, func(b *Class) bool { return b.Derives(implied) }) {
			c.Bases = append(c.Bases, implied)
		}
	}
	if len(c.Bases) == 0 {
		c.Bases = []*Class{ObjectType}
	}
	c.ancestors = th.linearize(c)
	if _, comparesItself := attrs.Named("__eq__"); comparesItself {
		if _, hashes := attrs.Named("__hash__"); !hashes {
			attrs.SetNamed(th, "__hash__", nil)
		}
	}
	if body := th.definition; body != nil && body.class == nil {
		c.within = body.enclosing.path()
		body.class = c // now, because the hooks below may call methods that use super()
	}
	for _, key := range attrs.Keys(th) {
		v, _ := attrs.Get(th, key)
		th.Special(v, "__set_name__", c, key)
	}
	for _, base := range c.ancestors[1:] {
		if hook, found := base.own("__init_subclass__"); found {
			th.Call(th.boundToClass(hook, c), keywords)
			break
		}
	}
	return c
}

func (c *Class) own(name string) (Value, bool) {
	if c.Attrs == nil {
		return nil, false
	}
	return c.Attrs.Named(name)
}

// linearize orders a class's ancestors so that each comes before its bases, and bases keep their order.
func (th *Thread) linearize(c *Class) []*Class {
	var lists [][]*Class
	for _, base := range c.Bases {
		lists = append(lists, base.MRO())
	}
	lists = append(lists, c.Bases)
	order := []*Class{c}
	for len(lists) > 0 {
		th.Spend(len(lists) * len(lists[0]))
		first := slices.IndexFunc(lists, func(list []*Class) bool {
			return !slices.ContainsFunc(lists, func(other []*Class) bool { return slices.Contains(other[1:], list[0]) })
		})
		if first < 0 {
			th.Raise(TypeError, "the bases of %s cannot be put in one order", c.Name)
		}
		next := lists[first][0]
		order = append(order, next)
		for i, list := range lists {
			if list[0] == next {
				lists[i] = list[1:]
			}
		}
		lists = slices.DeleteFunc(lists, func(list []*Class) bool { return len(list) == 0 })
	}
	return order
}

func (th *Thread) defineClass(s *syntax.Class) {
	decorators := th.evalDecorators(s.Decorators)
	var bases Tuple
	var keywords Args
	var meta Value = TypeType
	for _, arg := range th.Arguments(nil, s.Bases) {
		switch {
		case arg.Keyword == "":
			bases = append(bases, th.baseFor(arg.Value)...)
		case arg.Keyword != "metaclass":
			keywords = append(keywords, arg)
		case !Is[*Unknown](arg.Value):
			meta = arg.Value
		}
	}
	for _, base := range bases {
		if chosen, ok := meta.(*Class); ok && Is[*Class](base) && ClassOf(base).Derives(chosen) {
			meta = ClassOf(base)
		}
	}
	body := th.nested(th.frame, nil)
	body.names, body.private = th.NewDict(), "_"+strings.TrimLeft(s.Name.Text, "_")
	body.names.SetNamed(th, "__module__", Str(body.Module.Name))
	body.names.SetNamed(th, "__doc__", Docstring(s.Body))
	body.name = s.Name.Text
	th.push(body)
	th.block(s.Body)
	th.frame = body.caller
	th.frame.Node = &s.Name
	outer := th.definition
	th.definition = body
	defer func() { th.definition = outer }()
	var class Value
	if meta == Value(TypeType) {
		class = th.NewClass(nil, s.Name.Text, bases, body.names, keywords)
	} else {
		class = th.Call(meta, append(Positional(Str(s.Name.Text), bases, body.names), keywords...))
	}
	th.SetVariable(s.Name.Text, th.decorate(class, decorators, s.Decorators))
}

// baseFor returns the classes that a base stands for, such as Generic for Generic[T].
func (th *Thread) baseFor(base Value) []Value {
	if entries, found := th.Special(base, "__mro_entries__", Tuple{}); found {
		return th.Items(entries)
	}
	return []Value{base}
}

// Instantiate calls a class, without the __call__ of its metaclass.
func (th *Thread) Instantiate(c *Class, args Args) Value {
	constructor, found := th.Lookup(c.MRO(), "__new__")
	if !found {
		th.Refuse("tlayout cannot make a %s", c.Name)
	}
	v := th.Call(th.bound(constructor, nil, c), args.After(c))
	if !ClassOf(v).Derives(c) || c.Attrs == nil && !Is[*Object](v) {
		return v
	}
	if _, found := c.Override("__init__"); found || c.opaque == nil {
		if initializer, found := th.Lookup(ClassOf(v).MRO(), "__init__"); found {
			th.Call(th.bound(initializer, v, ClassOf(v)), args)
		}
	}
	return v
}
