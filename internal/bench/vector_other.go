//go:build !amd64

package bench

// vectorAddFor returns nil: on this architecture every row is added an element at a time.
func vectorAddFor[T element]() vectorAdd { return nil }
