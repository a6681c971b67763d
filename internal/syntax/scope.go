package syntax

import (
	"slices"
	"strings"
)

// Scope holds the names that a function or comprehension binds.
type Scope struct {
	Locals  []string // by slot; the parameters come first, in order
	Globals []string // named in its global statements
	Yields  bool     // it is a generator function

	slots map[string]int // nil while a search of Locals is quicker
}

// Slot returns the position of a name in Locals, and whether it is there.
func (s *Scope) Slot(name string) (int, bool) {
	if s.slots != nil {
		slot, found := s.slots[name]
		return slot, found
	}
	slot := slices.Index(s.Locals, name)
	return slot, slot >= 0
}

func (s *Scope) add(name string) {
	const mostSearched = 24
	if _, has := s.Slot(name); has || strings.Contains(name, ".") {
		return
	}
	if s.Locals = append(s.Locals, name); len(s.Locals) > mostSearched && s.slots == nil {
		s.slots = map[string]int{}
	}
	for s.slots != nil && len(s.slots) < len(s.Locals) {
		s.slots[s.Locals[len(s.slots)]] = len(s.slots)
	}
}
