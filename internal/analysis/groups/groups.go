// Package groups groups a slice's items by a key, and keeps their order.
package groups

// By returns the items that share a key together. The groups are in the order of their first items.
func By[Item any, Key comparable](items []Item, keyOf func(Item) Key) (groups [][]Item) {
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
