package interp

import (
	"slices"

	"github.com/tlayout/tlayout/internal/syntax"
)

func (th *Thread) match(s *syntax.Match) outcome {
	subject := th.Eval(s.Subject)
	for _, c := range s.Cases {
		if th.matches(c.Pattern, subject) && (c.Guard == nil || th.certain(c.Guard)) {
			return th.block(c.Body)
		}
	}
	return outcome{}
}

func (th *Thread) matches(pattern syntax.Pattern, v Value) bool {
	th.Spend(1)
	th.frame.Node = pattern
	if capture, ok := pattern.(*syntax.CapturePattern); ok {
		fits := capture.Pattern == nil || th.matches(capture.Pattern, v)
		if fits && capture.Name.Text != "" {
			th.SetVariable(capture.Name.Text, v)
		}
		return fits
	}
	if unknown, ok := v.(*Unknown); ok {
		th.Need(unknown)
	}
	switch p := pattern.(type) {
	case *syntax.ValuePattern:
		wanted := th.Eval(p.Value)
		if syntax.Is[*syntax.Name](p.Value) { // None, True or False
			return th.Truth(th.Identical(v, wanted))
		}
		return th.Coincide(v, wanted)
	case *syntax.OrPattern:
		return slices.ContainsFunc(p.Options, func(option syntax.Pattern) bool { return th.matches(option, v) })
	case *syntax.SequencePattern:
		return th.matchesSequence(p.Items, v)
	case *syntax.MappingPattern:
		return th.matchesMapping(p, v)
	}
	return th.matchesClass(pattern.(*syntax.ClassPattern), v)
}

// derives reports whether a class derives from one of tlayout's own with such a name, as collections.abc.Sequence is.
func derives(class *Class, names ...string) bool {
	return slices.ContainsFunc(class.MRO(), func(c *Class) bool { return !c.IsUsers() && slices.Contains(names, c.Name) })
}

func (th *Thread) matchesSequence(patterns []syntax.Pattern, v Value) bool {
	if !derives(ClassOf(v), "tuple", "list", "range", "deque", "Sequence") {
		return false
	}
	items := th.Items(v)
	star := slices.IndexFunc(patterns, func(p syntax.Pattern) bool {
		capture, ok := p.(*syntax.CapturePattern)
		return ok && capture.Starred
	})
	if end := star + len(items) - len(patterns) + 1; star >= 0 && end >= star {
		items = slices.Concat(items[:star], []Value{th.NewList(slices.Clone(items[star:end]))}, items[end:])
	}
	return slices.EqualFunc(patterns, items, th.matches)
}

func (th *Thread) matchesMapping(p *syntax.MappingPattern, v Value) bool {
	if !derives(ClassOf(v), "dict", "Mapping") {
		return false
	}
	rest := th.NewDict()
	th.EachPair(v, func(key, item Value) { rest.Set(th, key, item) })
	for i, key := range p.Keys {
		if item, found := rest.Delete(th, th.Eval(key)); !found || !th.matches(p.Values[i], item) {
			return false
		}
	}
	if p.Rest.Text != "" {
		th.SetVariable(p.Rest.Text, rest)
	}
	return true
}

func (th *Thread) matchesClass(p *syntax.ClassPattern, v Value) bool {
	class := th.Eval(p.Class)
	if !th.IsInstance(v, class) {
		return false
	}
	var names []Value
	if listed, found := th.TryAttr(class, "__match_args__"); found {
		names = th.Items(listed)
	} else if c, ok := class.(*Class); ok && derives(c, "int", "float", "str", "bytes", "tuple", "list", "dict", "set", "frozenset") {
		names = []Value{Str("")} // as in int(n), the value is its own part
	}
	if len(names) < len(p.Items) && p.Keywords[len(names)] == "" {
		th.Mismatch("a %s takes fewer positional patterns", v)
	}
	for i, item := range p.Items {
		part, name, found := v, p.Keywords[i], true
		if name == "" {
			name = th.Text(names[i])
		}
		if name != "" {
			part, found = th.TryAttr(v, name)
		}
		if !found || !th.matches(item, part) {
			return false
		}
	}
	return true
}
