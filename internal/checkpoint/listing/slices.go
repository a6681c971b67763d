package listing

import (
	"cmp"
	"slices"
)

// Doubled returns a slice with room for more items. It doubles a full one, which append does only while that is small.
func Doubled[T any](items []T, more int) []T {
	if len(items)+more <= cap(items) {
		return items
	}
	return append(make([]T, 0, max(2*cap(items), len(items)+more)), items...)
}

// SortBy is a stable sort by an integer key. It moves each item once, where the standard one moves it hundreds of times.
func SortBy[T any](items []T, key func(*T) int64) {
	type place struct{ key, index int64 }
	order := make([]place, len(items))
	for i := range items {
		order[i] = place{key(&items[i]), int64(i)}
	}
	slices.SortFunc(order, func(a, b place) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return int(a.index - b.index)
	})
	// Follow each cycle of the permutation.
	for start := range int64(len(items)) {
		for i := start; order[i].index != i; {
			from := order[i].index
			if order[i].index = i; from != start {
				items[i], items[from], i = items[from], items[i], from
			}
		}
	}
}
