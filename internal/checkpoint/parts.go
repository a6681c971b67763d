package checkpoint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
)

// Part is the tensors under one top-level key, such as a training checkpoint's optimizer.
type Part struct {
	Key   string
	Bytes int64
}

// Parts divides the selected tensors' storages among the top-level keys, largest first. A shared storage counts for
// the first key that has it.
func (r *Report) Parts() (parts []Part) {
	counted, index := map[int]bool{listing.NoStorage: true}, map[string]int{}
	for _, t := range r.Selected {
		if counted[t.Storage] {
			continue
		}
		key, _, _ := strings.Cut(t.Name, ".")
		if _, known := index[key]; !known {
			index[key], parts = len(parts), append(parts, Part{Key: key})
		}
		counted[t.Storage] = true
		parts[index[key]].Bytes += r.Storages[t.Storage]
	}
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return parts
}
