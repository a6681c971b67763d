package values

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/layout"
)

// memory is the bytes of a storage, little-endian. In a nil memory nothing is known.
type memory struct {
	bytes []byte
	known []byte // 0xff for each byte that is known
}

// wordSize is the room after a memory's last byte, so that every element can be reached as part of a word.
const wordSize = 8

// newMemory starts as a copy of another, which may be nil.
func newMemory(bytes int, like *memory) *memory {
	if like != nil {
		return &memory{slices.Clone(like.bytes), slices.Clone(like.known)}
	}
	return &memory{make([]byte, bytes+wordSize), make([]byte, bytes+wordSize)}
}

// size is the room that the memory itself takes.
func (m *memory) size() int { return 2*len(m.bytes) + 48 }

// holds reports whether an element lies inside the storage. With NumPy's as_strided, it need not.
func (m *memory) holds(address int, dtype layout.DType) bool {
	return m != nil && address >= 0 && address <= len(m.bytes)-wordSize-int(dtype.Size())
}

func maskOf(dtype layout.DType) uint64 { return 1<<(8*dtype.Size()) - 1 }

func (m *memory) load(address int, dtype layout.DType) cell {
	mask := maskOf(dtype)
	if !m.holds(address, dtype) || !isFollowed(dtype) || binary.LittleEndian.Uint64(m.known[address:])&mask != mask {
		return unknown
	}
	return decode(binary.LittleEndian.Uint64(m.bytes[address:])&mask, dtype)
}

// write is a list of elements with their addresses. If cells is nil, they are all unknown.
type write struct {
	at    []int
	cells []cell
}

func (w write) anyKnown() bool {
	return slices.ContainsFunc(w.cells, func(c cell) bool { return c.known })
}

func (m *memory) write(w write, dtype layout.DType) {
	mask := maskOf(dtype)
	put := func(bytes []byte, bits uint64) {
		binary.LittleEndian.PutUint64(bytes, binary.LittleEndian.Uint64(bytes)&^mask|bits&mask)
	}
	for i, address := range w.at {
		switch {
		case !m.holds(address, dtype):
			clear(m.known)
			return
		case w.cells != nil && w.cells[i].known:
			put(m.bytes[address:], encode(w.cells[i], dtype))
			put(m.known[address:], mask)
		default:
			clear(m.known[address : address+int(dtype.Size())])
		}
	}
}

func decode(bits uint64, dtype layout.DType) cell {
	switch dtype {
	case layout.Float64:
		return floatCell(math.Float64frombits(bits))
	case layout.Float32:
		return floatCell(float64(math.Float32frombits(uint32(bits))))
	case layout.BFloat16:
		return decode(bits<<16, layout.Float32)
	case layout.Float16:
		// As the low bits of a float32's exponent and the high bits of its fraction, it is only scaled.
		f := math.Float32frombits(uint32(bits&0x8000<<16 | bits&0x7fff<<13))
		if bits&0x7c00 == 0x7c00 {
			return decode(uint64(math.Float32bits(f))|0x7f800000, layout.Float32)
		}
		return floatCell(float64(f) * 0x1p112)
	case layout.Bool:
		if bits > 1 {
			return unknown
		}
	}
	return wrap(int64(bits), dtype)
}

func encode(c cell, dtype layout.DType) uint64 {
	switch dtype {
	case layout.Float32:
		return uint64(math.Float32bits(float32(c.float())))
	case layout.BFloat16:
		return encode(c, layout.Float32) >> 16
	case layout.Float16:
		bits := uint64(math.Float32bits(float32(c.float() * 0x1p-112)))
		return bits>>16&0x8000 | bits>>13&0x7fff
	}
	return uint64(c.n)
}
