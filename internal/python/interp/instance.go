package interp

import "slices"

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
		if Is[Watched](v) && !th.frame.Module.IsLibrary && class != classes && classes.Derives(class) {
			th.identify(v) // an equal object may be of that subclass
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
