package interp

import (
	"cmp"

	"github.com/tlayout/tlayout/internal/diag"
)

// Unknown is a value that cannot be known. Whatever is computed from it is unknown too. The run stops only where it
// needs the value, as for the length of a loop.
type Unknown struct {
	Err   *diag.Error // why it is unknown
	Place Place
	// Name is the dotted name of something that was imported and not found, or of an attribute of that.
	Name string
	// Decorator is the dotted name of a decorator that could not be followed, on the function that it returned.
	Decorator string
	// Text is how it prints, if something is known of it.
	Text string
	// Data is set if it is a plain value that differs from run to run, such as a tensor's element or the time. Otherwise
	// it comes from code that cannot be followed, and may be anything.
	Data bool
	// MayChangeOps is set on a context that may change what ops do.
	MayChangeOps bool
	// MayBeBase reports whether the class of this Name may be a base of one that tlayout has. It is nil if none is.
	MayBeBase func(name string) bool
	// Receiver is the value whose attribute it is, if that is known. A call may use it.
	Receiver Value
	// Absent is set if the receiver surely has no such attribute, so that a program which asks can be told.
	Absent bool
	// Item returns those of its items that are known. It may be nil.
	Item func(key Value) (Value, bool)
}

// NewUnknown returns a value of code that cannot be followed, at the place of the thread.
func (th *Thread) NewUnknown(format string, args ...any) *Unknown {
	th.Spend(8)
	return &Unknown{Err: diag.Errorf(diag.Unsupported, format, args...), Place: th.Place()}
}

// NewData returns a plain value that depends on something, such as "a tensor's values".
func (th *Thread) NewData(dependsOn string) *Unknown {
	u := th.NewUnknown("this depends on %s, which tlayout does not have", dependsOn)
	u.Data = true
	return u
}

func (*Unknown) TypeName() string { return "object" }
func (u *Unknown) String() string { return cmp.Or(u.Text, "<unknown>") }

// Derived returns a value that is computed from u.
func (u *Unknown) Derived() *Unknown {
	if u.Name == "" && u.Text == "" && u.Receiver == nil && u.Item == nil {
		return u
	}
	return &Unknown{Err: u.Err, Place: u.Place, Data: u.Data, MayChangeOps: u.MayChangeOps}
}

// Member returns an attribute of u.
func (u *Unknown) Member(name string) *Unknown {
	const longest = 200
	if u.Name == "" || len(u.Name) > longest {
		return u.Derived()
	}
	member := *u
	member.Name += "." + name
	return &member
}

// Attr implements HasAttrs.
func (u *Unknown) Attr(_ *Thread, name string) (Value, bool) { return u.Member(name), true }

// SetAttr implements HasSetAttr.
func (u *Unknown) SetAttr(th *Thread, _ string, v Value) { th.Host.Stored(nil, v) }

// Index implements Indexable.
func (u *Unknown) Index(_ *Thread, key Value) Value {
	if u.Item != nil {
		if item, known := u.Item(key); known {
			return item
		}
	}
	return u.Derived()
}

// SetIndex implements HasSetIndex.
func (u *Unknown) SetIndex(th *Thread, _, v Value) {
	if u.Item = nil; u.Receiver != nil { // as in a.flat[0] = 1, the write may reach the receiver
		u.Call(th, Positional(v))
	}
	th.Host.Stored(nil, v)
}

// Unpack implements Unpackable.
func (u *Unknown) Unpack(_ *Thread, count int) []Value {
	items := make([]Value, count)
	for i := range items {
		items[i] = u.Derived()
	}
	return items
}

// Call implements Callable.
func (u *Unknown) Call(th *Thread, args Args) Value { return th.Host.CallUnknown(th, u, args) }

// ForgivesUnknown implements Forgiving.
func (*Unknown) ForgivesUnknown() {}

// Need stops the run for want of a value, unless that happens inside OrUnknown.
func (th *Thread) Need(u *Unknown) {
	panic(&Stopped{Err: u.Err, Place: th.Place(), Needed: u, frame: th.frame})
}

// OrUnknown runs Go code that changes nothing. If that needs an unknown value, the result is unknown.
func (th *Thread) OrUnknown(compute func() Value) (result Value) {
	err := th.Run(func() { result = compute() })
	if stopped, ok := err.(*Stopped); ok && stopped.Needed != nil && stopped.frame == th.frame {
		const cost = 40 // of unwinding
		th.Spend(cost)
		return stopped.Needed.Derived()
	} else if err != nil {
		panic(err)
	}
	return result
}

// Choosing is OrUnknown for code that picks among the items of some containers, which may be more than plain values.
func (th *Thread) Choosing(among Tuple, pick func() Value) Value {
	done := false
	result := th.OrUnknown(func() Value {
		picked := pick()
		done = true
		return picked
	})
	if by, _ := result.(*Unknown); !done && by.Data {
		return th.Host.Chosen(by, among)
	}
	return result
}
