package gguf

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
)

const (
	maxNesting   = 64        // of arrays in the metadata
	maxNameBytes = 1<<16 - 1 // the format's limit for a key
)

// The types of metadata value that need more than their size.
const (
	uint32Type = 4
	stringType = 8
	arrayType  = 9
)

// valueBytes has the size of each other type, by its number.
var valueBytes = [...]int64{1, 1, 2, 2, 4, 4, 4, 1, 10: 8, 8, 8}

// header reads fields one after another. After the first failure, which it keeps, every field is zero.
type header struct {
	r              *bufio.Reader
	position, size int64
	bigEndian      bool
	err            error
}

func newHeader(r *io.SectionReader) *header {
	return &header{r: bufio.NewReaderSize(io.NewSectionReader(r, 0, r.Size()), maxNameBytes), size: r.Size()}
}

func (h *header) fail(err error) {
	if h.err == nil && err != nil {
		h.err = listing.WithoutPath(err)
	}
}

// advance reports whether n more bytes may be read, and counts them as read.
func (h *header) advance(n int64) bool {
	switch h.position = listing.Sum(h.position, n); {
	case h.err != nil:
	case h.position > h.size:
		h.fail(listing.CutOff("a field of the header", h.position, h.size))
	case h.position > listing.MaxHeaderBytes:
		h.fail(fmt.Errorf("its header is larger than the limit of %d bytes", listing.MaxHeaderBytes))
	}
	return h.err == nil
}

func (h *header) skip(n int64) {
	if h.advance(n) {
		_, err := h.r.Discard(int(n))
		h.fail(err)
	}
}

// next returns the next n bytes, which are valid until the next read.
func (h *header) next(n int64) []byte {
	if !h.advance(n) {
		return nil
	}
	data, err := h.r.Peek(int(n))
	h.fail(err)
	_, _ = h.r.Discard(len(data)) // they are in the buffer
	return data
}

// unsigned returns [listing.TooLarge] for a number that does not fit.
func (h *header) unsigned(size int64) int64 {
	var digits [8]byte
	if copy(digits[:], h.next(size)); h.bigEndian {
		slices.Reverse(digits[:size])
	}
	return int64(min(binary.LittleEndian.Uint64(digits[:]), listing.TooLarge))
}

func (h *header) uint32() int64 { return h.unsigned(4) }
func (h *header) uint64() int64 { return h.unsigned(8) }

// string reads a key or a tensor's name.
func (h *header) string() string {
	length := h.uint64()
	if length > maxNameBytes {
		h.fail(fmt.Errorf("corrupt: a name in its header is longer than the limit of %d bytes", maxNameBytes))
	}
	return string(h.next(length))
}

// skipValues passes over count values of one type, which are inside depth arrays.
func (h *header) skipValues(valueType, count int64, depth int) {
	switch {
	case valueType >= int64(len(valueBytes)):
		h.fail(fmt.Errorf("corrupt: its metadata has a value of type %d, which GGUF does not have", valueType))
	case depth > maxNesting:
		h.fail(fmt.Errorf("its metadata is nested deeper than the limit of %d", maxNesting))
	case valueType == stringType:
		for ; count > 0 && h.err == nil; count-- {
			h.skip(h.uint64())
		}
	case valueType == arrayType:
		for ; count > 0 && h.err == nil; count-- {
			h.skipValues(h.uint32(), h.uint64(), depth+1)
		}
	default:
		h.skip(listing.Product(count, valueBytes[valueType]))
	}
}
