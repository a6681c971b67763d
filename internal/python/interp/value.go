package interp

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
)

// The values that ops take as they are. None is nil. A Float that is NaN stands for one that is not known.
type (
	Value = ops.Value
	Int   = dim.Dim
	Float = ops.Float
	Bool  = ops.Bool
	Str   = ops.Str
	Tuple = ops.Tuple
	Slice = ops.Slice
)

// What a value of the host or the library can do, beyond being shown. Each returns an Unknown where it cannot tell.
type (
	// Typed is a value whose class is not object.
	Typed interface{ Class() *Class }
	// Callable is a value that can be called. It must neither change nor keep the slice of arguments.
	Callable interface {
		Call(th *Thread, args Args) Value
	}
	// HasAttrs is a value with attributes beyond those of its class.
	HasAttrs interface {
		Attr(th *Thread, name string) (Value, bool)
	}
	// HasSetAttr is a value whose attributes can be assigned.
	HasSetAttr interface {
		SetAttr(th *Thread, name string, v Value)
	}
	// Iterable is a value that a loop can go over.
	Iterable interface{ Iterate(th *Thread) Next }
	// Unpackable is an iterable that gains from knowing how many items an assignment wants.
	Unpackable interface {
		Unpack(th *Thread, count int) []Value
	}
	// Sized is a value with a length.
	Sized interface{ Len(th *Thread) Int }
	// Indexable is a value with v[index].
	Indexable interface {
		Index(th *Thread, index Value) Value
	}
	// HasSetIndex is a value with v[index] = item.
	HasSetIndex interface {
		SetIndex(th *Thread, index, item Value)
	}
	// HasOperators is a value with operators. The op is written as in Python: "+", "+=", "<" or "in"; it is "-x", "+x"
	// or "~x" with no right side. The value is one of the operands. It reports false to leave the op to the other.
	HasOperators interface {
		Operate(th *Thread, op string, left, right Value) (Value, bool)
	}
	// HasSpecial is a value with methods such as __reversed__. It reports false for one that it lacks.
	HasSpecial interface {
		Special(th *Thread, name string) (Value, bool)
	}
	// Numeric is a value that int(), float() and bool() take. Number returns an Int, Float, Bool or Unknown.
	Numeric interface{ Number(th *Thread) Value }
	// Shown is a value whose repr or str needs the thread.
	Shown interface {
		Show(th *Thread, repr bool) string
	}
	// Identified is a value that is one object with every other of the same Identity, which Go can compare.
	Identified interface{ Identity() any }
	// Watched is a value that is told when the program could tell it from an equal one: by its id, hash or class.
	Watched interface{ Identify(th *Thread) }
	// ClassLike is a value that isinstance may take for a class.
	ClassLike interface {
		Includes(v Value) (includes, isClass bool)
	}
	// Scalar is a value that may be a single number, as one of NumPy's is. It then hashes as that number, and has no items.
	Scalar interface {
		Numeric
		IsScalar() bool
	}
	// StandIn is a value that stands for a tuple or a number, and becomes that where it has no method of its own.
	StandIn interface{ Plain(th *Thread) Value }
)

// Is reports whether a value has the Go type T.
func Is[T any](v Value) bool {
	_, ok := v.(T)
	return ok
}

// IsScalar reports whether a value is a Scalar that is a single number.
func IsScalar(v Value) bool {
	scalar, ok := v.(Scalar)
	return ok && scalar.IsScalar()
}

// IntOf returns a Go integer as a value.
func IntOf[N int | int64](n N) Value { return ops.Integer(int64(n)) }

// Base returns the builtin value inside an instance of a subclass of tuple, dict and the like, or else the value itself.
func (th *Thread) Base(v Value) Value {
	switch v := v.(type) {
	case *Object:
		if v.Base != nil {
			return v.Base
		}
	case StandIn:
		return v.Plain(th)
	}
	return v
}

// Bytes is Python's bytes.
type Bytes string

func (Bytes) TypeName() string { return "bytes" }
func (b Bytes) String() string { return "b" + Str(b).String() }

// ByteCount lets an op take bytes as a buffer.
func (b Bytes) ByteCount() int { return len(b) }

// NotImplemented is what an operator method returns to leave the operation to the other operand.
type NotImplemented struct{}

func (NotImplemented) TypeName() string { return "NotImplementedType" }
func (NotImplemented) String() string   { return "NotImplemented" }

// Range is Python's range.
type Range struct{ Start, Stop, Step Int }

func (*Range) TypeName() string { return "range" }

func (r *Range) String() string {
	if dim.Identical(r.Step, dim.Of(1)) {
		return "range" + Tuple{r.Start, r.Stop}.String()
	}
	return "range" + Tuple{r.Start, r.Stop, r.Step}.String()
}

// Len implements Sized.
func (r *Range) Len(th *Thread) Int {
	if count := r.Start.Sub(r.Stop).FloorDiv(r.Step).Neg(); !th.Env.IsNegative(count) {
		return count
	}
	return Int{}
}

// essence is equal for ranges that have the same items.
func (r *Range) essence(th *Thread) Tuple {
	length := r.Len(th)
	switch {
	case th.Env.IsZero(length):
		return nil
	case th.Env.Eq(length, dim.Of(1)):
		return Tuple{r.Start}
	}
	return Tuple{r.Start, r.Step, length}
}

// At returns the item at a position from 0.
func (r *Range) At(position Int) Int { return r.Start.Add(r.Step.Mul(position)) }

// List is Python's list. Call Edit before changing its Items.
type List struct {
	Items []Value
	born  int
}

// NewList returns a list that owns the items.
func (th *Thread) NewList(items []Value) *List {
	th.SpendOnItems(len(items))
	th.Spend(4)
	return &List{items, th.trials}
}

// Edit announces a change, so that it can be undone after trying one side of a branch.
func (l *List) Edit(th *Thread) { th.changing(l, l.born) }

// Append adds items at the end.
func (l *List) Append(th *Thread, items ...Value) {
	l.Edit(th)
	th.checkLength(len(l.Items) + len(items))
	th.Spend(len(items))
	l.Items = append(l.Items, items...)
}

// Extend appends each item as soon as the iterable gives it, since that may look at the list or raise.
func (l *List) Extend(th *Thread, iterable Value) {
	if th.Base(iterable) == Value(l) {
		iterable = Tuple(th.Items(iterable))
	}
	for item := range th.Each(iterable) {
		l.Append(th, item)
	}
}

func (*List) TypeName() string { return "list" }
func (*List) String() string   { return "[…]" }

// Set is Python's set or frozenset. Its items are the keys of a dict, so they stay in the order of insertion.
type Set struct {
	*Dict
	Frozen bool
}

// NewSet returns a set of the items.
func (th *Thread) NewSet(items []Value) *Set {
	set := &Set{Dict: th.NewDict()}
	for _, item := range items {
		set.Set(th, item, nil)
	}
	return set
}

// AsMember returns what to look for in a set. A set, which has no hash, stands for the frozenset of its items.
func AsMember(item Value) Value {
	if set, ok := item.(*Set); ok {
		return &Set{Dict: set.Dict, Frozen: true}
	}
	return item
}

func (s *Set) TypeName() string {
	if s.Frozen {
		return "frozenset"
	}
	return "set"
}
