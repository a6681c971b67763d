package checkpoint

import (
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
	counted, index := make([]bool, len(r.Storages)), map[string]int{}
	for _, t := range r.Selected {
		if t.Storage == listing.NoStorage || counted[t.Storage] {
			continue
		}
		key, _, _ := strings.Cut(t.Name, ".")
		i, known := index[key]
		if !known {
			i, index[key], parts = len(parts), len(parts), append(listing.Doubled(parts, 1), Part{Key: key})
		}
		counted[t.Storage], parts[i].Bytes = true, listing.Sum(parts[i].Bytes, r.Storages[t.Storage])
	}
	listing.SortBy(parts, func(part *Part) int64 { return -part.Bytes })
	return parts
}
