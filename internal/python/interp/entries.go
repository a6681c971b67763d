package interp

import (
	"hash/maphash"
	"math/bits"
	"slices"
)

// This file finds a dict's entries by their hashes.

const mostUnindexed = 8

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
	hash := d.entries[position].hash
	name, isName := hash.(Str)
	if isName {
		d.letters |= bitOf(string(name))
	}
	var code uint64
	switch {
	case hash == nil:
		d.removed++
		return
	case d.index == nil:
		return
	case isName:
		code = maphash.String(d.index.seed, string(name))
	default:
		code = maphash.Comparable(d.index.seed, hash)
	}
	for taken := *d.index.cell(code); taken != 0 && d.entries[taken-1].hash != nil; taken = *d.index.cell(code) {
		code++
	}
	*d.index.cell(code) = int32(position + 1)
}

// positionOfName is positionOf for a string, which most keys are, without the cost of making it a Value.
func (d *Dict) positionOfName(name string) int {
	if d.letters&bitOf(name) == 0 {
		return -1
	}
	fits := func(i int) bool {
		text, ok := d.entries[i].hash.(Str)
		return ok && string(text) == name
	}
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
	if d.index == nil {
		return slices.IndexFunc(d.entries, func(e entry) bool { return e.hash == hash })
	}
	for code := maphash.Comparable(d.index.seed, hash); ; code++ {
		if i := int(*d.index.cell(code)) - 1; i < 0 || d.entries[i].hash == hash {
			return i
		}
	}
}
