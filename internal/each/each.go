// Package each has the slice functions that the standard library lacks. All keep the order of the items.
package each

// Map returns what convert makes of each item, in order.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Group returns the items that share a key together. The groups are in the order of their first items.
func Group[Item any, Key comparable](items []Item, keyOf func(Item) Key) (groups [][]Item) {
	index := map[Key]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, found := index[key]; !found {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], item)
	}
	return groups
}

// Firsts returns the first item with each key.
func Firsts[Item any, Key comparable](items []Item, keyOf func(Item) Key) (firsts []Item) {
	seen := map[Key]bool{}
	for _, item := range items {
		if key := keyOf(item); !seen[key] {
			seen[key], firsts = true, append(firsts, item)
		}
	}
	return firsts
}

// Distinct returns each item once.
func Distinct[Item comparable](items []Item) []Item {
	return Firsts(items, func(item Item) Item { return item })
}
