package bench

import "unsafe"

// element is what the loops add. A dtype that Go lacks runs as an integer of its size.
type element interface {
	uint8 | uint16 | uint32 | uint64 | float32 | float64 | complex64 | complex128
}

// blockBytes is what one iteration of a vector loop adds.
const blockBytes = 64

// vectorAdd sets the given number of blocks of out to a + b. After each block a advances by aStep: blockBytes, or 0 to stay.
type vectorAdd func(out, a, b unsafe.Pointer, blocks, aStep int)

// adder computes out = a + b, where a is strided and out and b are packed in the order of the loops.
type adder[T element] struct {
	out, a, b []T
	vector    vectorAdd // nil where there is none
	block     []T       // room to repeat a broadcast element
}

func sizeOf[T element]() int { return int(unsafe.Sizeof(*new(T))) }

// add runs a nest of at least two loops, from an element of a and one of out and b.
func (w *adder[T]) add(loops []loop, from, to int) {
	outer, inner := loops[0], loops[1]
	for range outer.size {
		switch {
		case len(loops) > 2:
			w.add(loops[1:], from, to)
		case w.vector != nil && inner.size >= len(w.block) && (inner.from == 0 || inner.from == 1):
			w.addVectorRow(inner, from, to)
		default:
			addRow(w.out[to:to+inner.size], w.b[to:], w.a, from, inner.from)
		}
		from, to = from+outer.from, to+outer.to
	}
}

func addRow[T element](out, b, a []T, from, step int) {
	b = b[:len(out)]
	for i := range out {
		out[i] = a[from] + b[i]
		from += step
	}
}

// addVectorRow adds a row along which a is contiguous or broadcast.
func (w *adder[T]) addVectorRow(row loop, from, to int) {
	out, b, a := w.out[to:to+row.size], w.b[to:to+row.size], w.a[from:]
	if row.from == 0 {
		for i := range w.block {
			w.block[i] = a[0]
		}
		a = w.block
	}
	blocks := row.size * sizeOf[T]() / blockBytes
	w.vector(unsafe.Pointer(&out[0]), unsafe.Pointer(&a[0]), unsafe.Pointer(&b[0]), blocks, row.from*blockBytes)
	done := blocks * len(w.block)
	addRow(out[done:], b[done:], a, done*row.from, row.from)
}
