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

// derivesFromNamed reports whether a value's class is one of the library's with such a name, as collections.abc.Sequence is.
func derivesFromNamed(v Value, names ...string) bool {
	return slices.ContainsFunc(ClassOf(v).MRO(), func(c *Class) bool {
		return (c.Module == nil || c.Module.IsLibrary) && slices.Contains(names, c.Name)
	})
}

func (th *Thread) matchesSequence(patterns []syntax.Pattern, v Value) bool {
	if !derivesFromNamed(v, "tuple", "list", "range", "deque", "Sequence") {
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
	if !derivesFromNamed(v, "dict", "Mapping") {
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
	for i, item := range p.Items {
		part, name := v, p.Keywords[i] // without __match_args__, as for int(n), the value is its own part
		if names, found := th.TryAttr(class, "__match_args__"); name == "" && found {
			name = th.Text(th.Index(names, IntOf(i)))
		}
		found := true
		if name != "" {
			part, found = th.TryAttr(v, name)
		}
		if !found || !th.matches(item, part) {
			return false
		}
	}
	return true
}

// IsInstance is isinstance(v, classes), which must be known.
func (th *Thread) IsInstance(v, classes Value) bool {
	if unknown, ok := v.(*Unknown); ok {
		th.Need(unknown)
	}
	return th.belongs(v, ClassOf(v), classes, "__instancecheck__")
}

// IsSubclass is issubclass(class, classes), which must be known.
func (th *Thread) IsSubclass(class, classes Value) bool {
	c, ok := class.(*Class)
	if !ok {
		th.Mismatch("this needs a class, not a %s", class)
	}
	return th.belongs(c, c, classes, "__subclasscheck__")
}

func (th *Thread) belongs(v Value, class *Class, classes Value, hook string) (found bool) {
	if verdict, hooked := th.Special(classes, hook, v); hooked {
		return th.Truth(verdict)
	}
	if like, ok := classes.(ClassLike); ok && hook == "__instancecheck__" {
		if includes, isClass := like.Includes(v); isClass {
			return includes
		}
	}
	switch classes := th.Base(classes).(type) {
	case Tuple:
		th.Nested(func() {
			found = slices.ContainsFunc(classes, func(c Value) bool { return th.belongs(v, class, c, hook) })
		})
		return found
	case *Class:
		if class.opaque != nil && !class.Derives(classes) && !th.frame.Module.IsLibrary && class.mayDeriveUnseen(classes) {
			th.Need(class.opaque)
		}
		return class.Derives(classes)
	case *Unknown:
		// What tlayout made itself is of no class that it lacks, unless that is a base which it leaves out.
		if class.opaque != nil || classes.Name == "" || classes.MayBeBase != nil && classes.MayBeBase(classes.Name) {
			th.Need(classes)
		}
		return false
	case nil: // in int | None
		return class == NoneType
	}
	th.Mismatch("this needs a class, not a %s", classes)
	return false
}
