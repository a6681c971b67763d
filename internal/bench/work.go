package bench

import (
	"fmt"
	"unsafe"

	"github.com/tlayout/tlayout/internal/analysis/access"
	"github.com/tlayout/tlayout/internal/layout"
)

// task is one of the loops that are timed.
type task struct {
	reset func() // clears the output, so that a check cannot pass on another loop's work
	pass  func()
	check func() error // of what the last pass wrote
}

// tasks are indexed by Kind.
type tasks [kindCount]task

// workFor returns the type that a dtype's elements are added as, and how to set up its loops: nil if there are none.
func workFor(dtype layout.DType) (addsAs layout.DType, prepare func(plan) tasks) {
	switch {
	case dtype == layout.Float32:
		return dtype, preparing(convert[float32])
	case dtype == layout.Float64:
		return dtype, preparing(convert[float64])
	case dtype == layout.Complex64:
		return dtype, preparing(func(n uint32) complex64 { return complex(float32(n), float32(n/2)) })
	case dtype.Size() == layout.Complex128.Size():
		return layout.Complex128, preparing(func(n uint32) complex128 { return complex(float64(n), float64(n/2)) })
	}
	switch dtype.Size() {
	case 1:
		prepare = preparing(convert[uint8])
	case 2:
		prepare = preparing(convert[uint16])
	case 4:
		prepare = preparing(convert[uint32])
	case 8:
		prepare = preparing(convert[uint64])
	}
	if dtype.Class() == layout.Signed { // they add just as unsigned integers do
		return dtype, prepare
	}
	addsAs, _ = layout.DTypeOf(layout.Unsigned, dtype.Size())
	return addsAs, prepare
}

func convert[T uint8 | uint16 | uint32 | uint64 | float32 | float64](n uint32) T { return T(n) }

// preparing returns the function that allocates the buffers and makes the tasks.
func preparing[T element](value func(uint32) T) func(plan) tasks {
	return func(p plan) tasks {
		count := p.rowMajor.Count()
		source := filled(p.sourceBytes/p.rowMajor.Item, 1, value)
		packed, other, out := filled(count, 2, value), filled(count, 3, value), filled(count, 4, value)
		contiguous := access.Pattern{Loops: []access.Loop{{Size: count, Stride: p.rowMajor.Item}}, Item: p.rowMajor.Item}
		return tasks{
			Contiguous:  addTask(out, packed, other, contiguous),
			RowMajor:    addTask(out, source, other, p.rowMajor),
			MemoryOrder: addTask(out, source, other, p.memoryOrder),
			Copy:        copyTask(packed, source, p.rowMajor),
		}
	}
}

// filled returns a buffer that starts on a cache line, with every page touched. Its values are scrambled, so that
// an element from the wrong place shows, and small enough that floats add exactly.
func filled[T element](count int64, seed uint64, value func(uint32) T) []T {
	const scrambler, keptBits = 0x9E3779B97F4A7C15, 22
	bytes := make([]byte, int(count)*sizeOf[T]()+access.UsualLine)
	aligned := bytes[-uintptr(unsafe.Pointer(&bytes[0]))%access.UsualLine:]
	buffer := unsafe.Slice((*T)(unsafe.Pointer(&aligned[0])), count)
	for i := range buffer {
		buffer[i] = value(uint32((uint64(i) + seed<<48) * scrambler >> (64 - keptBits)))
	}
	return buffer
}

func addTask[T element](out, a, b []T, p access.Pattern) task {
	adder := &adder[T]{out, a, b, vectorAddFor[T](), make([]T, blockBytes/sizeOf[T]())}
	loops, from := nestOf(p), int(p.Offset/p.Item)
	return task{
		reset: func() { clear(out) },
		pass:  func() { adder.add(loops, from, 0) },
		check: func() error { return verify(out, p, func(i, from int64) T { return a[from] + b[i] }) },
	}
}

func copyTask[T element](out, a []T, p access.Pattern) task {
	loops, from := nestOf(p), int(p.Offset/p.Item)
	return task{
		reset: func() { clear(out) },
		pass:  func() { copyBlocked(out, a, loops, from, 0) },
		check: func() error { return verify(out, p, func(_, from int64) T { return a[from] }) },
	}
}

// verify compares every element of out with what it should be, given its index and the pattern's element for that.
func verify[T element](out []T, p access.Pattern, want func(i, from int64) T) error {
	row := access.Loop{Size: 1}
	if len(p.Loops) > 0 {
		row = p.Loops[len(p.Loops)-1]
	}
	step := row.Stride / p.Item
	for start := int64(0); start < int64(len(out)); start += row.Size {
		from := p.Address(start) / p.Item
		for i := start; i < start+row.Size; i, from = i+1, from+step {
			if out[i] != want(i, from) {
				return fmt.Errorf("element %d is %v, not %v", i, out[i], want(i, from))
			}
		}
	}
	return nil
}
