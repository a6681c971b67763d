// Package pickle reads Python pickles, protocols 0 to 5, as inert data. Nothing is imported or
// called: where Python would call a class or a function, the result is an [Object] that records
// the call. Time and memory are bounded by limits, whatever lengths the input declares.
package pickle

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
)

// Kind is the type of a [Value].
type Kind uint8

// The kinds from Global on are made of other values.
const (
	None Kind = iota
	Bool
	Int
	Float
	String // a str, bytes or a bytearray
	Opaque // was not kept: a long string, an integer past 64 bits, or a float in protocol 0
	Global // a class, a function or a constant
	Tuple
	List // or a set
	Dict
	Object     // the result of a [Call]
	Persistent // refers to data that is stored outside the pickle
)

// Value is a Python value; the zero Value is None. Values can be shared and form cycles. A method that does not apply
// to a value's kind returns a zero result, so that a malformed pickle can be taken apart with one check at the end.
type Value struct {
	store *store
	ref
}

// Text returns a string's characters.
func (v Value) Text() string {
	if v.Kind() != String {
		return ""
	}
	return v.store.text(v.ref)
}

// Int returns an integer, and false for any other value.
func (v Value) Int() (int64, bool) {
	if v.Kind() != Int {
		return 0, false
	}
	return int64(v.store.number(v.ref)), true
}

// Is reports whether the value is the given bool.
func (v Value) Is(truth bool) bool { return v.ref == boolRef(truth) }

// Module returns the module of a [Global].
func (v Value) Module() string { return v.part(Global, 0).Text() }

// Name returns the name of a [Global] within its module.
func (v Value) Name() string { return v.part(Global, 1).Text() }

// ID returns what identifies the data of a [Persistent].
func (v Value) ID() Value { return v.part(Persistent, 0) }

func (v Value) part(kind Kind, i int) Value {
	if v.Kind() == kind {
		if parts := v.store.partsOf(v.ref); i < len(parts) {
			return Value{v.store, parts[i]}
		}
	}
	return Value{}
}

// IsSequence reports whether the value is a tuple, a list or a set.
func (v Value) IsSequence() bool { return v.Kind() == Tuple || v.Kind() == List }

// Len counts the items of a sequence.
func (v Value) Len() int {
	if !v.IsSequence() {
		return 0
	}
	return len(v.store.partsOf(v.ref))
}

// At returns an item of a sequence, or None past the end.
func (v Value) At(i int) Value {
	if v.Kind() == List {
		return v.part(List, i)
	}
	return v.part(Tuple, i)
}

// Entries counts the entries of a dict.
func (v Value) Entries() int {
	if v.Kind() != Dict {
		return 0
	}
	return len(v.store.partsOf(v.ref)) / 2
}

// Entry returns an entry of a dict. They are in the order written.
func (v Value) Entry(i int) (key, value Value) { return v.part(Dict, 2*i), v.part(Dict, 2*i+1) }

// Call is a call that a pickle asks for, and what is then done to its result.
type Call struct {
	Callable, Args, Keywords, State Value
	Appended, Assigned              Value // a list of the items appended to it, and a dict of those set by key
}

// Call returns the call that an [Object] records.
func (v Value) Call() Call {
	field := func(i int) Value { return v.part(Object, i) }
	return Call{field(callable), field(args), field(keywords), field(state), field(appended), field(assigned)}
}

// Field returns what a small dict has for a key, or an object for an attribute.
func (v Value) Field(name string) Value {
	const mostFields = 16 // a dict can be referred to any number of times, so searching it must be quick
	if v.Kind() == Object {
		v = v.part(Object, state)
	}
	for i := range min(v.Entries(), mostFields) {
		if key, value := v.Entry(i); key.Text() == name {
			return value
		}
	}
	return Value{}
}

// Unwrap returns the first argument of a call, such as torch.Size(sizes), and any other value as it is.
func (v Value) Unwrap() Value {
	if v.Kind() == Object {
		return v.part(Object, args).At(0)
	}
	return v
}

// Ints returns the first [listing.MaxSizes] items of a sequence of integers.
func (v Value) Ints() []int64 {
	if v = v.Unwrap(); !v.IsSequence() {
		return nil
	}
	numbers := make([]int64, min(v.Len(), listing.MaxSizes))
	for i := range numbers {
		var ok bool
		if numbers[i], ok = v.At(i).Int(); !ok {
			return nil
		}
	}
	return numbers
}

// Label writes a dict's key as part of a name. It returns "?" and false for a value that has no short spelling.
func (v Value) Label() (string, bool) {
	const mostItems, mostCharacters = 8, 64
	if v.Len() == 0 || v.Len() > mostItems {
		return v.scalarLabel()
	}
	labels := make([]string, v.Len())
	for i := range labels {
		if labels[i], _ = v.At(i).scalarLabel(); len(labels[i]) > mostCharacters {
			labels[i] = fmt.Sprintf("%.*s", mostCharacters, labels[i])
		}
	}
	return "(" + strings.Join(labels, ",") + ")", true
}

func (v Value) scalarLabel() (string, bool) {
	switch v.Kind() {
	case None:
		return "None", true
	case Bool:
		return [...]string{"False", "True"}[v.Number()], true
	case Int:
		n, _ := v.Int()
		return strconv.FormatInt(n, 10), true
	case Float:
		return fmt.Sprint(math.Float64frombits(v.store.number(v.ref))), true
	case String:
		return v.Text(), true
	case Global:
		return v.Name(), true
	}
	return "?", false
}
