package interp

// ByteCount lets an op take bytes as a buffer.
func (b Bytes) ByteCount() int { return len(b) }
