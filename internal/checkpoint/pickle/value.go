// Package pickle reads Python pickles, protocols 0 to 5, as inert data. Nothing is imported or
// called: where Python would call a class or a function, the result is an [Object] that records
// the call. Time and memory are bounded by limits, whatever lengths the input declares.
package pickle

// Value is nil, a bool, an int64, a float64, a string (for str and bytes alike), [Opaque],
// [Global], *[Sequence], *[Dict], *[Object] or *[Persistent]. Values can be shared and form cycles.
type Value any

// Opaque stands for a value that was not kept: a long string or an integer past 64 bits.
type Opaque struct{}

// Global names a class, a function or a constant.
type Global struct{ Module, Name string }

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
