package pickle

import "unsafe"

// store holds values in arrays without pointers. With a Go value for each, a pickle at the limit
// would take over 1 GiB, and seconds in the garbage collector.
type store struct {
	numbers    arena[uint64]
	texts      arena[span]
	characters arena[byte]
	containers arena[container]
	parts      arena[ref]
}

// ref is a value's kind, with its index in the store's array for that kind.
type ref uint32

const kindBits = 4

func newRef(kind Kind, index uint32) ref { return ref(index)<<kindBits | ref(kind) }

func boolRef(truth bool) ref {
	if truth {
		return newRef(Bool, 1)
	}
	return newRef(Bool, 0)
}

// Kind returns the value's type.
func (r ref) Kind() Kind { return Kind(r % (1 << kindBits)) }

// Number tells apart the values that are made of others. They are numbered from 0.
func (r ref) Number() int { return int(r >> kindBits) }

// span is a range of the store's characters.
type span struct{ start, length uint32 }

// container is a range of the store's parts. Those of a dict are its keys and values in turn.
type container struct{ start, length, room uint32 }

// The parts of an [Object].
const (
	callable = iota
	args
	keywords
	state
	appended
	assigned
	objectParts
)

func (s *store) newNumber(kind Kind, bits uint64) ref { return newRef(kind, s.numbers.add(bits)) }

func (s *store) number(r ref) uint64 { return s.numbers.from(uint32(r.Number()))[0] }

func (s *store) newString(characters []byte) ref {
	return newRef(String, s.texts.add(span{s.characters.add(characters...), uint32(len(characters))}))
}

func (s *store) text(r ref) string {
	t := s.texts.from(uint32(r.Number()))[0]
	return unsafe.String(unsafe.SliceData(s.characters.from(t.start)), t.length) // characters never change
}

func (s *store) newContainer(kind Kind, parts ...ref) ref {
	return newRef(kind, s.containers.add(container{s.parts.add(parts...), uint32(len(parts)), uint32(len(parts))}))
}

// partsOf returns a slice that is valid until the store next grows.
func (s *store) partsOf(r ref) []ref {
	c := s.containers.from(uint32(r.Number()))[0]
	return s.parts.from(c.start)[:c.length]
}

// extend appends to a container. One that is full moves to the end of the parts, with room to grow.
func (s *store) extend(r ref, more []ref) {
	c := &s.containers.from(uint32(r.Number()))[0]
	if needed := c.length + uint32(len(more)); needed > c.room {
		c.room = max(needed, 2*c.room)
		start := s.parts.reserve(int(c.room))
		copy(s.parts.from(start), s.partsOf(r))
		c.start = start
	}
	c.length += uint32(copy(s.parts.from(c.start)[c.length:], more))
}

// arena is an array that grows a page at a time, and so never holds two copies of itself.
type arena[T any] struct{ pages [][]T }

const pageLength = 1 << 14

// reserve returns the index of n new items in a row. More than a page of them take the indices of several pages.
func (a *arena[T]) reserve(n int) uint32 {
	if a.pages == nil {
		a.pages = [][]T{nil} // the first page grows by itself, since most pickles are small
	}
	last := len(a.pages) - 1
	if page := a.pages[last]; len(page)+n < pageLength {
		a.pages[last] = append(page, make([]T, n)...)
		return uint32(last*pageLength + len(page))
	}
	for items := make([]T, n, max(n, pageLength)); ; items = items[pageLength:] {
		if a.pages = append(a.pages, items); len(items) <= pageLength {
			return uint32((last + 1) * pageLength)
		}
	}
}

func (a *arena[T]) add(items ...T) uint32 {
	index := a.reserve(len(items))
	copy(a.from(index), items)
	return index
}

// from returns the items from an index on, at least as far as those that were reserved with it.
func (a *arena[T]) from(index uint32) []T { return a.pages[index/pageLength][index%pageLength:] }
