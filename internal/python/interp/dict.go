package interp

import (
	"iter"
	"slices"
)

// Dict is Python's dict, which keeps its keys in the order of insertion. It also holds attributes and globals.
type Dict struct {
	entries []entry
	index   *dictIndex // nil while there are only a few entries
	removed int
	// letters has the bit of each key that is a string, so that most names that are absent need no search.
	letters uint64
	named   bool // some key is a named size, which may equal another key
	// custom is set if different keys may have one hash, and collided if some did.
	custom, collided bool
	born             int
}

// NewDict returns an empty dict.
func (th *Thread) NewDict() *Dict {
	th.Spend(6)
	return &Dict{born: th.trials}
}

func (*Dict) TypeName() string { return "dict" }
func (*Dict) String() string   { return "{…}" }

// Count returns the number of keys.
func (d *Dict) Count() int { return len(d.entries) - d.removed }

// All yields the keys and values. It may miss changes that are made meanwhile.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for _, e := range d.entries {
			if !e.isRemoved() && !yield(e.key(), e.value) {
				return
			}
		}
	}
}

// Values yields the values, as All does.
func (d *Dict) Values() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for _, e := range d.entries {
			if !e.isRemoved() && !yield(e.value) {
				return
			}
		}
	}
}

// Keys returns the keys in a new slice.
func (d *Dict) Keys(th *Thread) []Value {
	th.Spend(len(d.entries))
	keys := make([]Value, 0, d.Count())
	for key := range d.All() {
		keys = append(keys, key)
	}
	return keys
}

// Named returns the value of a key that is a string.
func (d *Dict) Named(name string) (Value, bool) {
	if i := d.positionOfName(name); i >= 0 {
		return d.entries[i].value, true
	}
	return nil, false
}

// SetNamed is Set for a key that is a string. It returns the value that the key had, or nil.
func (d *Dict) SetNamed(th *Thread, name string, v Value) (old Value) {
	th.changing(d, d.born)
	if i := d.positionOfName(name); i >= 0 {
		old, d.entries[i].value = d.entries[i].value, v
		return old
	}
	d.add(th, entry{name: name, value: v})
	return nil
}

// Get returns the value of a key.
func (d *Dict) Get(th *Thread, key Value) (Value, bool) {
	if i, _ := d.find(th, key); i >= 0 {
		return d.entries[i].value, true
	}
	return nil, false
}

// Set gives a key a value.
func (d *Dict) Set(th *Thread, key, v Value) {
	th.changing(d, d.born)
	if i, hash := d.find(th, key); i >= 0 {
		th.dropped(d.entries[i].value)
		d.entries[i].value = v
	} else {
		d.add(th, newEntry(hash, key, v))
	}
}

// Delete removes a key, and returns its value.
func (d *Dict) Delete(th *Thread, key Value) (Value, bool) {
	i, _ := d.find(th, key)
	if i < 0 {
		return nil, false
	}
	th.changing(d, d.born)
	removed := d.entries[i]
	th.dropped(removed.value)
	if d.entries[i], d.removed = (entry{other: removedKey}), d.removed+1; d.removed > d.Count() {
		d.reset(d.contents())
	}
	return removed.value, true
}

// Clear removes all keys.
func (d *Dict) Clear(th *Thread) {
	th.changing(d, d.born)
	th.dropped(d)
	d.reset(nil)
}

// dropped tells the host that a container has held a value up to now. The tuple keeps it from counting as a variable's.
func (th *Thread) dropped(v Value) {
	if v != nil && !IsNumber(v) {
		th.Host.Stored(Tuple{v}, nil)
	}
}

// find returns the position of a key, or -1, and its hash.
func (d *Dict) find(th *Thread, key Value) (int, any) {
	if name, ok := key.(Str); ok && !d.custom { // as below, but quicker
		th.Spend(len(name) / 256)
		return d.positionOfName(string(name)), key
	}
	h := hasher{Thread: th}
	hash := h.hash(key)
	i := d.positionOf(hash)
	d.custom = d.custom || h.custom
	if i >= 0 && d.custom && !th.Equal(d.entries[i].key(), key) || i < 0 && d.collided {
		th.Spend(len(d.entries))
		i = slices.IndexFunc(d.entries, func(e entry) bool {
			other, ok := e.hash().(*collision)
			return ok && other.hash == hash && th.Equal(e.key(), key)
		})
		d.collided, hash = true, &collision{hash}
	}
	if d.named = d.named || h.named; i < 0 && d.named {
		th.Spend(len(d.entries))
		i = slices.IndexFunc(d.entries, func(e entry) bool { return !e.isRemoved() && th.Coincide(e.key(), key) })
	}
	return i, hash
}
