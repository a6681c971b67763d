// Package arena reuses the memory of short-lived values. A batch answers each line within the same few kilobytes, which
// stay in the cache and make no work for the garbage collector.
package arena

// blockLength is enough for most chains. What does not fit comes from the heap.
const blockLength = 64

// Of hands out zeroed values of one type. Until its first Reset it takes them all from the heap, and so any number of
// goroutines may share it.
type Of[T any] struct {
	block []T
	used  int
}

// Make returns n values, with no room to append more.
func (a *Of[T]) Make(n int) []T {
	end := a.used + n
	if end >= len(a.block) {
		return make([]T, n)
	}
	a.used = end
	return a.block[end-n : end : end]
}

// New returns one value.
func (a *Of[T]) New() *T { return &a.Make(1)[0] }

// Copy returns a copy of a value.
func (a *Of[T]) Copy(value T) *T {
	copied := a.New()
	*copied = value
	return copied
}

// Reset takes back all that was handed out. Nothing may refer to it any more.
func (a *Of[T]) Reset() {
	if a.block == nil {
		a.block = make([]T, blockLength)
	}
	clear(a.block[:a.used])
	a.used = 0
}
