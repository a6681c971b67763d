package bench

import "unsafe"

// Go does not vectorise loops. Without these, the contiguous add would be bound by our scalar code and not by
// memory, and every other layout would look cheaper beside it than it is.

func addUint8(out, a, b unsafe.Pointer, blocks, aStep int)
func addUint16(out, a, b unsafe.Pointer, blocks, aStep int)
func addUint32(out, a, b unsafe.Pointer, blocks, aStep int)
func addUint64(out, a, b unsafe.Pointer, blocks, aStep int)
func addFloat32(out, a, b unsafe.Pointer, blocks, aStep int)
func addFloat64(out, a, b unsafe.Pointer, blocks, aStep int)

// vectorAddFor returns the vector loop for elements of type T.
func vectorAddFor[T element]() vectorAdd {
	switch any(*new(T)).(type) {
	case uint8:
		return addUint8
	case uint16:
		return addUint16
	case uint32:
		return addUint32
	case uint64:
		return addUint64
	case float32, complex64:
		return addFloat32
	}
	return addFloat64
}
