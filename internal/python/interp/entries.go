package interp

import (
	"hash/maphash"
	"math/bits"
	"slices"
)

// This file finds a dict's entries by their hashes.

const mostUnindexed = 8

// entry is an item of a dict. Most keys are strings, which need no allocation here.
type entry struct {
	name  string // the hash, if that is a string
	value Value
	other *otherKey // nil if the key is that string
}

type otherKey struct {
	hash any // equal for equal keys
	key  Value
}

var removedKey = new(otherKey)

func newEntry(hash any, key, value Value) entry {
	name, isName := hash.(Str)
	if isName && Is[Str](key) {
		return entry{name: string(name), value: value}
	}
	return entry{string(name), value, &otherKey{hash, key}}
}

func (e *entry) isRemoved() bool { return e.other == removedKey }

// isNamed reports whether the entry's hash is its name.
func (e *entry) isNamed() bool { return e.name != "" || e.other == nil || e.other.hash == Str("") }

func (e *entry) key() Value {
	if e.other == nil {
		return Str(e.name)
	}
	return e.other.key
}

func (e *entry) hash() any {
	if e.other == nil {
		return Str(e.name)
	}
	return e.other.hash
}

// dictIndex is a hash table that is at most half full. A Go map takes several times as long to make, and every layer
// needs one.
type dictIndex struct {
	seed  maphash.Seed
	cells []int32 // the position of an entry, even a removed one, plus 1, or 0; their number is a power of two
}

func (x *dictIndex) cell(code uint64) *int32 { return &x.cells[code&uint64(len(x.cells)-1)] }

// bitOf is a quick hash of a name, for Dict.letters.
func bitOf(name string) uint64 {
	if name == "" {
		return 1
	}
	return 1 << ((uint(len(name))*11 + uint(name[len(name)/2])*5 + uint(name[len(name)/4])) % 64)
}

func (d *Dict) add(th *Thread, e entry) {
	th.checkLength(d.Count() + 1)
	th.Spend(8)
	if len(d.entries) < mostUnindexed && len(d.entries) == cap(d.entries) {
		d.entries = slices.Grow(d.entries, max(2, 3*len(d.entries)))
	}
	d.entries = append(d.entries, e)
	if len(d.entries) > mostUnindexed && (d.index == nil || 2*len(d.entries) > len(d.index.cells)) {
		d.reset(d.entries)
	} else {
		d.enter(len(d.entries) - 1)
	}
}

// reset replaces all entries.
func (d *Dict) reset(entries []entry) {
	d.entries, d.index, d.removed = entries, nil, 0
	if len(entries) > mostUnindexed {
		d.index = &dictIndex{maphash.MakeSeed(), make([]int32, 2<<bits.Len(uint(cap(entries))))}
	}
	for i := range entries {
		d.enter(i)
	}
}

// enter makes an entry known to the index.
func (d *Dict) enter(position int) {
	e := &d.entries[position]
	if e.isNamed() {
		d.letters |= bitOf(e.name)
	}
	var code uint64
	switch {
	case e.isRemoved():
		d.removed++
		return
	case d.index == nil:
		return
	case e.isNamed():
		code = maphash.String(d.index.seed, e.name)
	default:
		code = maphash.Comparable(d.index.seed, e.other.hash)
	}
	for taken := *d.index.cell(code); taken != 0 && !d.entries[taken-1].isRemoved(); taken = *d.index.cell(code) {
		code++
	}
	*d.index.cell(code) = int32(position + 1)
}

// positionOfName is positionOf for a string, which most keys are, without the cost of making it a Value.
func (d *Dict) positionOfName(name string) int {
	if d.letters&bitOf(name) == 0 {
		return -1
	}
	fits := func(i int) bool { return d.entries[i].name == name && d.entries[i].isNamed() }
	if d.index == nil {
		for i := range d.entries {
			if fits(i) {
				return i
			}
		}
		return -1
	}
	for code := maphash.String(d.index.seed, name); ; code++ {
		if i := int(*d.index.cell(code)) - 1; i < 0 || fits(i) {
			return i
		}
	}
}

// positionOf returns the position of the entry with a hash, or -1.
func (d *Dict) positionOf(hash any) int {
	if name, ok := hash.(Str); ok {
		return d.positionOfName(string(name))
	}
	fits := func(e entry) bool { return e.other != nil && e.other.hash == hash }
	if d.index == nil {
		return slices.IndexFunc(d.entries, fits)
	}
	for code := maphash.Comparable(d.index.seed, hash); ; code++ {
		if i := int(*d.index.cell(code)) - 1; i < 0 || fits(d.entries[i]) {
			return i
		}
	}
}
