package advise

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/ops"
)

// changes are the ways in which a fix differs from the original, its elements apart.
type changes uint8

const (
	inputRestored changes = 1 << iota
	sharesMemory
	notContiguous
	notChannelsLast
	otherStrides
	overlapping
	readOnly
)

func (c changes) count() int { return bits.OnesCount8(uint8(c)) }

func (s *search) changesOf(fix lineage, way approach) changes {
	was, now := s.original.result(), fix.result()
	var c changes
	note := func(change changes, happens bool) {
		if happens {
			c |= change
		}
	}
	overlaps := func(t *ops.Tensor) bool {
		dims, _ := t.Overlap(s.env)
		return dims != nil
	}
	note(inputRestored, way == restoring)
	note(sharesMemory, now.Storage == fix.start().Storage && was.Storage != s.original.start().Storage)
	note(notContiguous, was.Contiguous(s.env) && !now.Contiguous(s.env))
	note(notChannelsLast, c&notContiguous == 0 && was.Framework == ops.Torch && was.ChannelsLast(s.env) && !now.ChannelsLast(s.env))
	note(otherStrides, c&(notContiguous|notChannelsLast) == 0 && !s.sameStrides(was.Layout, now.Layout))
	note(readOnly, now.ReadOnly && !was.ReadOnly)
	note(overlapping, !now.ReadOnly && overlaps(now) && !overlaps(was))
	return c
}

// readersOfChanged lists the steps outside the original that read a tensor which a fix removes or lays out otherwise.
func (s *search) readersOfChanged(v verified) (readers []int) {
	l := s.original
	changed := l.steps[v.kept:]
	if v.changes == 0 && len(changed) > 0 {
		changed = changed[:len(changed)-1] // the result is as it was
	}
	among := func(steps []int, step int) bool {
		_, found := slices.BinarySearch(steps, step)
		return found
	}
	for i := range l.g.Steps {
		if !among(l.steps, i) && slices.ContainsFunc(l.g.Steps[i].Inputs, func(input int) bool { return among(changed, input) }) {
			readers = append(readers, i)
		}
	}
	return readers
}

// describe writes the changes as a sentence about the result, or nothing.
func (c changes) describe(original lineage) string {
	shares := "shares memory with the input"
	if base := original.steps[original.base]; base > 0 || !original.fromInput() {
		shares = "shares memory with step " + strconv.Itoa(base)
	}
	var clauses []string
	for _, change := range [...]struct {
		changes
		clause string
	}{
		{sharesMemory, shares},
		{notContiguous, "is no longer contiguous"},
		{notChannelsLast, "is no longer channels-last"},
		{otherStrides, "has other strides"},
		{readOnly, "is read-only"},
		{overlapping, "must not be written to, since its elements overlap"},
	} {
		if c&change.changes != 0 {
			clauses = append(clauses, change.clause)
		}
	}
	last := len(clauses) - 1
	switch {
	case last < 0:
		return ""
	case last == 0:
		return "Then the result " + clauses[0] + "."
	}
	return "Then the result " + strings.Join(clauses[:last], ", ") + " and " + clauses[last] + "."
}
