// Package each has the one slice function that the standard library lacks.
package each

// Map returns what convert makes of each item, in order.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
