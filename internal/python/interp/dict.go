package interp

import (
	"iter"
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
)

// Dict is Python's dict, which keeps its keys in the order of insertion. It also holds attributes and globals.
type Dict struct {
	entries []entry
	index   *dictIndex // nil while there are only a few entries
	removed int
	named   bool // some key is a named size, which may equal another key
	// custom is set if different keys may have one hash, and collided if some did.
	custom, collided bool
	born             int
}

type entry struct {
	hash       any // equal for equal keys; nil once it is removed
	key, value Value
}

const mostUnindexed = 8

// dictIndex has the position of each entry. Most keys are names, which a map of strings finds several times as fast.
type dictIndex struct {
	names  map[string]int
	others map[any]int
}

func (x *dictIndex) set(hash any, position int) {
	if name, ok := hash.(Str); ok {
		x.names[string(name)] = position
	} else {
		x.others[hash] = position
	}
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

// All yields the keys and values. The dict must not change meanwhile.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for _, e := range d.entries {
			if e.hash != nil && !yield(e.key, e.value) {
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

// SetNamed is Set for a key that is a string.
func (d *Dict) SetNamed(th *Thread, name string, v Value) {
	th.changing(d, d.born)
	if i := d.positionOfName(name); i >= 0 {
		d.entries[i].value = v
		return
	}
	var key Value = Str(name)
	d.add(th, entry{key, key, v})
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
		d.add(th, entry{hash, key, v})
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
	if d.index != nil {
		d.index.set(removed.hash, -1)
	}
	if d.entries[i], d.removed = (entry{}), d.removed+1; d.removed > d.Count() {
		d.reset(slices.DeleteFunc(slices.Clone(d.entries), func(e entry) bool { return e.hash == nil }))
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
func (th *Thread) dropped(v Value) { th.Host.Stored(Tuple{v}, nil) }

func (d *Dict) add(th *Thread, e entry) {
	th.checkLength(d.Count() + 1)
	th.Spend(8)
	if d.entries == nil {
		d.entries = make([]entry, 0, mostUnindexed/2)
	}
	if d.entries = append(d.entries, e); d.index != nil {
		d.index.set(e.hash, len(d.entries)-1)
	} else if len(d.entries) > mostUnindexed {
		d.reset(d.entries)
	}
}

func (d *Dict) reset(entries []entry) {
	d.entries, d.index, d.removed = entries, nil, 0
	if len(entries) > mostUnindexed {
		d.index = &dictIndex{make(map[string]int, cap(entries)), map[any]int{}}
	}
	for i, e := range entries {
		if e.hash == nil {
			d.removed++
		} else if d.index != nil {
			d.index.set(e.hash, i)
		}
	}
}

func (d *Dict) positionOfName(name string) int {
	if d.index != nil {
		return positionIn(d.index.names, name)
	}
	for i := range d.entries {
		if text, ok := d.entries[i].hash.(Str); ok && string(text) == name {
			return i
		}
	}
	return -1
}

func (d *Dict) positionOf(hash any) int {
	if d.index == nil {
		return slices.IndexFunc(d.entries, func(e entry) bool { return e.hash == hash })
	}
	if name, ok := hash.(Str); ok {
		return positionIn(d.index.names, string(name))
	}
	return positionIn(d.index.others, hash)
}

func positionIn[K comparable](positions map[K]int, key K) int {
	if i, ok := positions[key]; ok {
		return i
	}
	return -1
}

// find returns the position of a key, or -1, and its hash.
func (d *Dict) find(th *Thread, key Value) (int, any) {
	h := hasher{Thread: th}
	hash := h.hash(key)
	i := d.positionOf(hash)
	d.custom = d.custom || h.custom
	if i >= 0 && d.custom && !th.Equal(d.entries[i].key, key) || i < 0 && d.collided {
		th.Spend(len(d.entries))
		i = slices.IndexFunc(d.entries, func(e entry) bool {
			other, ok := e.hash.(*collision)
			return ok && other.hash == hash && th.Equal(e.key, key)
		})
		d.collided, hash = true, &collision{hash}
	}
	if d.named = d.named || h.named; i < 0 && d.named {
		th.Spend(len(d.entries))
		i = slices.IndexFunc(d.entries, func(e entry) bool { return e.hash != nil && th.Coincide(e.key, key) })
	}
	return i, hash
}

// Hash returns something that Go can compare, and that is equal for equal values. It raises if the value has no hash.
func (th *Thread) Hash(v Value) any { return (&hasher{Thread: th}).hash(v) }

type hasher struct {
	*Thread
	named  bool // the value holds a named size
	custom bool // a __hash__ method took part, so different values may have one hash
}

type (
	hashPair  struct{ first, rest any }
	collision struct{ hash any } // a pointer to one replaces a hash that another key has
	sizeHash  string
	noneHash  struct{}
	tupleHash struct{}
	setHash   int
)

func (h *hasher) hash(v Value) any {
	switch v := v.(type) {
	case nil:
		return noneHash{}
	case Str:
		h.Spend(len(v) / 256)
		return v
	case Int:
		if n, known := v.Int(); known {
			return n
		}
		h.named = true
		return sizeHash(v.String())
	case Bool, Float:
		f := h.KnownFloat(v)
		if f == math.Trunc(f) && math.Abs(f) < math.MaxInt64 {
			return int64(f)
		}
		return f
	case Tuple:
		var hash any = tupleHash{}
		h.Spend(4 * len(v))
		for _, item := range v {
			h.Nested(func() { hash = hashPair{h.hash(item), hash} })
		}
		return hash
	case *Range:
		return h.hash(Tuple{v.Start, v.Stop, v.Step})
	case *Set:
		if v.Frozen {
			return h.hashOfSet(v)
		}
	case *Method:
		return hashPair{h.identityOf(v.Function), h.identityOf(v.Self)}
	case *Unknown:
		h.Need(v)
	case *Object:
		return h.hashOfObject(v)
	case StandIn:
		return h.hash(v.Plain(h.Thread))
	case *List, *Dict, Slice, Ratio:
	default:
		return h.identityOf(v)
	}
	h.Mismatch("a %s is not hashable, so it cannot be a dict key or a member of a set", v)
	return nil
}

// hashOfSet does not depend on the order of the items.
func (h *hasher) hashOfSet(set *Set) any {
	h.custom = true
	var sum setHash
	for item := range set.All() {
		n := h.numberOf(h.hash(item))
		sum += setHash(n * n * n)
	}
	return sum
}

func (h *hasher) hashOfObject(o *Object) any {
	switch method, found := o.class.Override("__hash__"); {
	case found && method == nil:
		h.Raise(TypeError, "a %s is not hashable, so it cannot be a dict key or a member of a set", o.TypeName())
	case found:
		h.custom = true
		return h.hash(h.Call(h.bound(method, o, o.class), nil))
	case o.Base != nil:
		return h.hash(o.Base)
	}
	return o
}

// ID is id(v), as a small number.
func (th *Thread) ID(v Value) Int { return dim.Of(int64(th.numberOf(th.identityOf(v)))) }

// numberOf gives each comparable thing a number of its own.
func (th *Thread) numberOf(thing any) int {
	if th.identities == nil {
		th.identities = map[any]int{}
	}
	if th.identities[thing] == 0 {
		th.Spend(4)
		th.identities[thing] = len(th.identities) + 1
	}
	return th.identities[thing]
}
