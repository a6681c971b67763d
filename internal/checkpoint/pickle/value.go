// Package pickle reads Python pickles, protocols 0 to 5, as inert data. Nothing is imported or
// called: where Python would call a class or a function, the result is an [Object] that records
// the call. Time and memory are bounded by limits, whatever lengths the input declares.
package pickle

// Value is a Python value; nil is None. Values can be shared and form cycles.
type Value interface{ isValue() }

// The values that hold no others.
type (
	Bool   bool
	Int    int64
	Float  float64
	String string                        // a str, bytes or a bytearray
	Opaque struct{}                      // was not kept: a long string, or an integer past 64 bits
	Global struct{ Module, Name string } // a class, a function or a constant
)

// Sequence is a tuple, a list or a set.
type Sequence struct {
	Items []Value
	Tuple bool
}

// Dict holds keys and values in the order written.
type Dict struct{ Entries []Entry }

// Entry is one key of a [Dict] with its value.
type Entry struct{ Key, Value Value }

// Object records a call and what was then done to its result.
type Object struct {
	Callable Value
	Args     *Sequence
	Keywords Value
	State    Value
	Items    *Sequence // appended to it; nil if none
	Entries  *Dict     // set on it by key; nil if none
}

// Persistent refers to data that is stored outside the pickle.
type Persistent struct{ ID Value }

func (Bool) isValue()        {}
func (Int) isValue()         {}
func (Float) isValue()       {}
func (String) isValue()      {}
func (Opaque) isValue()      {}
func (Global) isValue()      {}
func (*Sequence) isValue()   {}
func (*Dict) isValue()       {}
func (*Object) isValue()     {}
func (*Persistent) isValue() {}

// Items returns the items of a sequence, and nil for any other value.
func Items(v Value) []Value {
	if s, ok := v.(*Sequence); ok {
		return s.Items
	}
	return nil
}

// At returns items[i], or nil past the end.
func At(items []Value, i int) Value {
	if i < len(items) {
		return items[i]
	}
	return nil
}

// Field returns what a small dict has for a key, or an object for an attribute, and nil if there is none.
func Field(v Value, name string) Value {
	const mostFields = 16 // a dict can be referred to any number of times, so searching it must be quick
	if object, ok := v.(*Object); ok {
		v = object.State
	}
	for _, entry := range Entries(v)[:min(len(Entries(v)), mostFields)] {
		if entry.Key == String(name) {
			return entry.Value
		}
	}
	return nil
}

// Entries returns the entries of a dict, and nil for any other value.
func Entries(v Value) []Entry {
	if d, ok := v.(*Dict); ok && d != nil {
		return d.Entries
	}
	return nil
}

// Unwrap returns the first argument of a call, such as torch.Size(sizes), and any other value as it is.
func Unwrap(v Value) Value {
	if call, ok := v.(*Object); ok {
		return At(call.Args.Items, 0)
	}
	return v
}

// Ints returns the first limit items of a sequence of integers, and nil for any other value.
func Ints(v Value, limit int) []int64 {
	sequence, ok := Unwrap(v).(*Sequence)
	if !ok {
		return nil
	}
	numbers := make([]int64, min(len(sequence.Items), limit))
	for i := range numbers {
		n, ok := sequence.Items[i].(Int)
		if !ok {
			return nil
		}
		numbers[i] = int64(n)
	}
	return numbers
}
