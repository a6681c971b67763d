package values

import (
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/layout"
)

// memory is the bytes of a storage, little-endian. In a nil memory nothing is known.
type memory struct {
	bytes []byte
	known []bool
}

// newMemory starts as a copy of another, which may be nil.
func newMemory(bytes int, like *memory) *memory {
	if like != nil {
		return &memory{slices.Clone(like.bytes), slices.Clone(like.known)}
	}
	return &memory{make([]byte, bytes), make([]bool, bytes)}
}

// size is the room that the memory itself takes.
func (m *memory) size() int { return 2*len(m.bytes) + 48 }

func (m *memory) load(address int, dtype layout.DType) cell {
	size := int(dtype.Size())
	if m == nil || address < 0 || address > len(m.bytes)-size || !isFollowed(dtype) {
		return unknown
	}
	var bits uint64
	for i := address + size - 1; i >= address; i-- {
		if !m.known[i] {
			return unknown
		}
		bits = bits<<8 | uint64(m.bytes[i])
	}
	return decode(bits, dtype)
}

// write is a list of elements with their addresses. If cells is nil, they are all unknown.
type write struct {
	at    []int
	cells []cell
}

func (w write) anyKnown() bool {
	return slices.ContainsFunc(w.cells, func(c cell) bool { return c.known })
}

// write skips what lies outside the storage, which NumPy's as_strided can address.
func (m *memory) write(w write, dtype layout.DType) {
	size := int(dtype.Size())
	for i, address := range w.at {
		c := unknown
		if w.cells != nil {
			c = w.cells[i]
		}
		bits := encode(c, dtype)
		for b := address; b < address+size; b, bits = b+1, bits>>8 {
			if b >= 0 && b < len(m.bytes) {
				m.bytes[b], m.known[b] = byte(bits), c.known
			}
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

// grid is a layout in plain numbers. It addresses bytes of a storage, or positions in a list.
type grid struct {
	shape, strides []int
	offset         int
}

// gridOf reports false if the layout has a named size.
func gridOf(l layout.Layout) (grid, bool) {
	offset, ok := l.Offset.Int()
	numbers := make([]int, 2*l.Rank())
	g := grid{numbers[:l.Rank():l.Rank()], numbers[l.Rank():], int(offset)}
	for d, a := range l.Axes {
		size, plainSize := a.Size.Int()
		stride, plainStride := a.Stride.Int()
		g.shape[d], g.strides[d], ok = int(size), int(stride), ok && plainSize && plainStride
	}
	return g, ok
}

// rowMajor returns the grid of positions in a list of all elements.
func rowMajor(shape []int) grid {
	g, stride := grid{shape: shape, strides: make([]int, len(shape))}, 1
	for d, size := range slices.Backward(shape) {
		g.strides[d], stride = stride, stride*size
	}
	return g
}

// count multiplies sizes. It stops just above MaxElements, so it cannot overflow.
func count(shape []int) int {
	n := 1
	for _, size := range shape {
		n = min(n*min(size, MaxElements+1), MaxElements+1)
	}
	return n
}

// addresses lists the elements in row-major order. There must be at most MaxElements.
func (g grid) addresses() []int {
	at := make([]int, count(g.shape))
	if len(at) == 0 {
		return at
	}
	at[0] = g.offset
	block := 1
	for d, size := range slices.Backward(g.shape) {
		for i := block; i < block*size; i++ {
			at[i] = at[i-block] + g.strides[d]
		}
		block *= size
	}
	return at
}

// addressesOf reports false if the layout has a named size or too many elements.
func addressesOf(l layout.Layout) ([]int, bool) {
	g, ok := gridOf(l)
	if !ok || count(g.shape) > MaxElements {
		return nil, false
	}
	return g.addresses(), true
}

// broadcast returns the shape that two shapes broadcast to, if they do.
func broadcast(a, b []int) []int {
	joint := slices.Concat(slices.Repeat([]int{1}, max(len(b)-len(a), 0)), a)
	for d, size := range b {
		if size != 1 {
			joint[d+len(joint)-len(b)] = size
		}
	}
	return joint
}

// broadcastTo repeats the grid to fill a shape. Extra leading dims of size 1 are dropped, as in an assignment.
func (g grid) broadcastTo(shape []int) (grid, bool) {
	wide := grid{shape, make([]int, len(shape)), g.offset}
	for d, size := range g.shape {
		if to := d + len(shape) - len(g.shape); size != 1 {
			if to < 0 || shape[to] != size {
				return grid{}, false
			}
			wide.strides[to] = g.strides[d]
		}
	}
	return wide, true
}

// with returns the grid with dims added at the end.
func (g grid) with(shape, strides []int) grid {
	return grid{slices.Concat(g.shape, shape), slices.Concat(g.strides, strides), g.offset}
}

// split parts the grid into the chosen dims and the others.
func (g grid) split(isChosen func(d int) bool) (chosen, others grid) {
	others.offset = g.offset
	for d := range g.shape {
		part := &others
		if isChosen(d) {
			part = &chosen
		}
		part.shape, part.strides = append(part.shape, g.shape[d]), append(part.strides, g.strides[d])
	}
	return chosen, others
}
