package interp

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/syntax"
)

// This file makes classes.

// NewClass is type.__new__. The bases may be unknown, and the keywords go to __init_subclass__.
func (th *Thread) NewClass(meta *Class, name string, bases []Value, attrs *Dict, keywords Args) *Class {
	th.Spend(16)
	c := &Class{Name: name, Attrs: attrs, Module: th.Site().Module, meta: mostDerived(meta, bases)}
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
	th.Spend(len(attrs.entries))
	for _, e := range attrs.entries {
		if has(e.value, "__set_name__") {
			th.Special(e.value, "__set_name__", c, e.key())
		}
	}
	for _, base := range c.ancestors[1:] {
		if hook, found := base.Own("__init_subclass__"); found {
			th.Call(th.boundToClass(hook, c), keywords)
			break
		}
	}
	return c
}

// mostDerived returns the metaclass of a class that asks for meta and has these bases.
func mostDerived(meta *Class, bases []Value) *Class {
	for _, base := range bases {
		if Is[*Class](base) && ClassOf(base).Derives(meta) {
			meta = ClassOf(base)
		}
	}
	return meta
}

// linearize orders a class's ancestors so that each comes before its bases, and bases keep their order.
func (th *Thread) linearize(c *Class) []*Class {
	if len(c.Bases) == 1 {
		th.Spend(len(c.Bases[0].MRO()))
		return slices.Concat([]*Class{c}, c.Bases[0].MRO())
	}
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
			th.Raise(TypeError, "the bases of %s have no consistent method resolution order (MRO)", c.Name)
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
	if given, ok := meta.(*Class); ok {
		meta = mostDerived(given, bases)
	}
	body := th.nested(th.frame, nil).keep()
	body.name, body.names, body.private = s.Name.Text, th.NewDict(), strings.TrimLeft(s.Name.Text, "_")
	body.names.entries = make([]entry, 0, len(s.Body)+2) // most statements define a name
	body.names.SetNamed(th, "__module__", Str(body.Module.Name))
	body.names.SetNamed(th, "__doc__", Docstring(s.Body))
	th.push(body)
	th.block(s.Body)
	th.leave()
	th.frame.Node = &s.Name
	outer := th.definition
	th.definition = body
	defer func() { th.definition = outer }()
	var class Value
	if meta == Value(TypeType) {
		class = th.NewClass(TypeType, s.Name.Text, bases, body.names, keywords)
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
