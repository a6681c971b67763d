package eval

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// A few methods of nn.Module would take half the time of building and running a model. This file has their usual cases in
// Go. In any other case a shortcut reports false before it has changed anything, and the library's Python runs.

// shortcut is given the def that it stands for, and a call's arguments, the first of which is the layer.
type shortcut func(m *machine, def *interp.Function, layer *interp.Object, args interp.Args) (Value, bool)

// withShortcut is the library's decorator of that name.
func withShortcut(def *interp.Function) Value {
	var quick shortcut
	switch def.Def.Name.Text {
	case "__new__":
		return &decorated{def, func(m *machine, args interp.Args) Value { return m.newLayer(def, args) }}
	case "__init__":
		quick = initLayer
	case "__call__":
		quick = callLayer
	case "__getattr__":
		quick = getMember
	case "__setattr__":
		quick = setMember
	case "register_parameter":
		quick = registerParameter
	case "add_module":
		quick = addModule
	}
	return &decorated{def, func(m *machine, args interp.Args) Value {
		if len(args) > 0 && args[0].Keyword == "" {
			if layer, ok := args[0].Value.(*interp.Object); ok && isOrdinary(layer.Class(), def) {
				if result, handled := quick(m, def, layer, args[1:]); handled {
					return result
				}
			}
		}
		return m.Call(def, args)
	}}
}

// isOrdinary reports whether all of a class is known, and it finds attributes as nn.Module does.
func isOrdinary(class *interp.Class, def *interp.Function) bool {
	_, intercepts := class.Override("__getattribute__")
	return class.Opaque() == nil && !intercepts && inherits(class, "__getattr__", def)
}

// inherits reports whether a class has nn.Module's own version of a method that has a shortcut.
func inherits(class *interp.Class, name string, def *interp.Function) bool {
	method, _ := class.Override(name)
	own, ok := method.(*decorated)
	return ok && own.function.Module() == def.Module()
}

// tablesOf returns some of a layer's dicts. It reports false if the program has replaced one by something else.
func tablesOf(layer *interp.Object, names ...string) (tables [3]*interp.Dict, ok bool) {
	for i, name := range names {
		table, _ := layer.Attrs.Named(name)
		_, hidden := layer.Class().Override(name)
		if tables[i], ok = table.(*interp.Dict); !ok || hidden {
			return tables, false
		}
	}
	return tables, true
}

// member finds a child, a parameter or a buffer. The arguments must be the name and so many more, without keywords.
func member(layer *interp.Object, args interp.Args, more int) (name string, v Value, found, ok bool) {
	tables, ok := tablesOf(layer, "_modules", "_parameters", "_buffers")
	if !ok || len(args) != 1+more || args[0].Keyword+args[more].Keyword != "" || !interp.Is[ops.Str](args[0].Value) {
		return "", nil, false, false
	}
	name = string(args[0].Value.(ops.Str))
	for _, table := range tables {
		if v, found = table.Named(name); found {
			break
		}
	}
	return name, v, found, true
}

// newLayer is __new__, which is given a class.
func (m *machine) newLayer(def *interp.Function, args interp.Args) Value {
	isUnknown := func(arg ops.Arg) bool { return interp.Is[*interp.Unknown](arg.Value) || arg.Keyword == "cls" }
	if len(args) == 0 || slices.ContainsFunc(args, isUnknown) || !interp.Is[*interp.Class](args[0].Value) {
		return m.Call(def, args)
	}
	base, _ := def.Module().Attrs.Named("Module")
	order := args[0].Value.(*interp.Class).MRO()
	if len(order) < 2 || Value(order[len(order)-2]) != base || !inherits(order[len(order)-2], "__init__", def) { // a later base may have a say
		return m.Call(def, args)
	}
	made := m.CallMethod(interp.ObjectType, "__new__", args[0].Value)
	if layer, ok := made.(*interp.Object); ok {
		initLayer(m, def, layer, nil)
	}
	return made
}

func initLayer(m *machine, _ *interp.Function, layer *interp.Object, args interp.Args) (Value, bool) {
	if len(args) > 0 {
		return nil, false
	}
	if isAsNew(layer, m.newestChildren) { // __new__ has just done this
		return nil, true
	}
	layer.Attrs.Set(m.Thread, ops.Str("training"), interp.Bool(true))
	for _, name := range [...]Value{ops.Str("_parameters"), ops.Str("_buffers"), ops.Str("_modules"), ops.Str("_forward_pre_hooks"), ops.Str("_forward_hooks")} {
		layer.Attrs.Set(m.Thread, name, m.NewDict())
	}
	layer.Attrs.Set(m.Thread, ops.Str("_non_persistent_buffers_set"), m.NewSet(nil))
	m.newestChildren, _ = layer.Attrs.Named("_modules")
	return nil, true
}

// isAsNew reports whether a layer has only what initLayer gave it, along with these children.
func isAsNew(layer *interp.Object, children Value) bool {
	own, _ := layer.Attrs.Named("_modules")
	if own == nil || own != children || layer.Attrs.Count() != 7 {
		return false
	}
	for v := range layer.Attrs.Values() {
		dict, isDict := v.(*interp.Dict)
		set, isSet := v.(*interp.Set)
		if !(isDict && dict.Count() == 0 || isSet && set.Count() == 0 || v == interp.Bool(true)) {
			return false
		}
	}
	return true
}

func callLayer(m *machine, _ *interp.Function, layer *interp.Object, args interp.Args) (Value, bool) {
	hooks, ok := tablesOf(layer, "_forward_pre_hooks", "_forward_hooks")
	_, hasForward := layer.Class().Override("forward")
	if !ok || !hasForward || hooks[0].Count()+hooks[1].Count() > 0 || slices.ContainsFunc(args, func(arg ops.Arg) bool { return arg.Keyword == "self" }) {
		return nil, false
	}
	return m.runLayer(layer, m.Attr(layer, "forward"), args), true
}

func getMember(_ *machine, _ *interp.Function, layer *interp.Object, args interp.Args) (Value, bool) {
	_, v, found, _ := member(layer, args, 0)
	return v, found
}

// setMember handles a name that is not yet a member.
func setMember(m *machine, def *interp.Function, layer *interp.Object, args interp.Args) (Value, bool) {
	name, _, found, ok := member(layer, args, 1)
	if !ok || found {
		return nil, false
	}
	switch v := args[1].Value.(type) {
	case nil, interp.Int, interp.Float, interp.Bool, interp.Str, interp.Tuple, *interp.List:
		m.SetPlainAttr(layer, name, v)
		return nil, true
	case *tensor:
		if v.isParameter && inherits(layer.Class(), "register_parameter", def) {
			return registerParameter(m, def, layer, args)
		}
	case *interp.Object:
		if _, isAttribute := layer.Attrs.Named(name); !isAttribute && isChild(v, def) {
			return m.setIn(layer, "_modules", args)
		}
	}
	return nil, false
}

func isChild(v Value, def *interp.Function) bool {
	base, _ := def.Module().Attrs.Named("Module")
	return interp.Is[*interp.Object](v) && interp.ClassOf(v).Opaque() == nil && interp.ClassOf(v).Derives(base.(*interp.Class))
}

func registerParameter(m *machine, _ *interp.Function, layer *interp.Object, args interp.Args) (Value, bool) {
	if !m.isNewName(layer, args) {
		return nil, false
	}
	if t, isTensor := args[1].Value.(*tensor); args[1].Value != nil && !(isTensor && t.isParameter) {
		return nil, false
	}
	return m.setIn(layer, "_parameters", args)
}

func addModule(m *machine, def *interp.Function, layer *interp.Object, args interp.Args) (Value, bool) {
	if !m.isNewName(layer, args) || !isChild(args[1].Value, def) {
		return nil, false
	}
	return m.setIn(layer, "_modules", args)
}

// isNewName reports whether the arguments are a valid name that the layer does not have yet, and a value.
func (m *machine) isNewName(layer *interp.Object, args interp.Args) bool {
	name, _, isMember, ok := member(layer, args, 1)
	_, isAttribute := layer.Attrs.Named(name)
	_, isInherited := m.Lookup(layer.Class().MRO(), name)
	return ok && !isMember && !isAttribute && !isInherited && name != "" && !strings.Contains(name, ".")
}

func (m *machine) setIn(layer *interp.Object, table string, args interp.Args) (Value, bool) {
	tables, _ := tablesOf(layer, table)
	tables[0].Set(m.Thread, args[0].Value, args[1].Value)
	return nil, true
}
