package bench

import "unsafe"

// tileBytes is small enough that what a tile reads and writes stays in the second-level cache.
const tileBytes = 64 << 10

// copyBlocked packs a strided buffer. It halves the nest until a tile is left, each time along the loop that covers
// the most memory in both buffers, so that tiles keep whole cache lines on both sides whatever the order of dims.
// The loops are changed while it runs.
func copyBlocked[T element](out, a []T, loops []loop, from, to int) {
	count, widest := 1, &loops[0]
	for i := range loops {
		count *= loops[i].size
		if loops[i].cover() > widest.cover() {
			widest = &loops[i]
		}
	}
	inner := loops[len(loops)-1]
	if count*sizeOf[T]() <= tileBytes || inner.from == 1 && inner.size*sizeOf[T]() >= tileBytes {
		copyTile(out, a, loops, from, to)
		return
	}
	size := widest.size
	half := size / 2
	if half > strip {
		half -= half % strip
	}
	widest.size = half
	copyBlocked(out, a, loops, from, to)
	widest.size = size - half
	copyBlocked(out, a, loops, from+half*widest.from, to+half*widest.to)
	widest.size = size
}

// cover returns how far the loop reaches in the buffer in which it reaches less, unless it is broadcast there.
func (l loop) cover() int {
	if l.from == 0 {
		return (l.size - 1) * l.to
	}
	return (l.size - 1) * min(max(l.from, -l.from), l.to)
}

func copyTile[T element](out, a []T, loops []loop, from, to int) {
	outer, inner := loops[0], loops[1]
	if len(loops) == 2 && (inner.from != 1 || inner.size < strip) {
		copyStrips(out[to:], a, outer, inner, from)
		return
	}
	for range outer.size {
		if len(loops) > 2 {
			copyTile(out, a, loops[1:], from, to)
		} else {
			copy(out[to:to+inner.size], a[from:])
		}
		from, to = from+outer.from, to+outer.to
	}
}

// strip is how many columns are gathered at once. Their lines fit even in one set of the first-level cache.
const strip = 8

func copyStrips[T element](out, a []T, rows, columns loop, from int) {
	step, column := columns.from, 0
	for ; column+strip <= columns.size; column += strip {
		copyStrip(out[column:], a, rows, from+column*step, step)
	}
	for ; column < columns.size; column++ {
		at, to := from+column*step, column
		for range rows.size {
			out[to] = a[at]
			at, to = at+rows.from, to+rows.to
		}
	}
}

// copyStrip checks the bounds of only the first and the last of each row's elements; the others lie between them.
func copyStrip[T element](out, a []T, rows loop, from, step int) {
	gap, to := step*sizeOf[T](), 0
	for range rows.size {
		row, left, right := (*[strip]T)(out[to:to+strip]), unsafe.Pointer(&a[from]), unsafe.Pointer(&a[from+(strip-1)*step])
		row[0], row[1] = *(*T)(left), *(*T)(unsafe.Add(left, gap))
		row[2], row[3] = *(*T)(unsafe.Add(left, 2*gap)), *(*T)(unsafe.Add(left, 3*gap))
		row[4], row[5] = *(*T)(unsafe.Add(right, -3*gap)), *(*T)(unsafe.Add(right, -2*gap))
		row[6], row[7] = *(*T)(unsafe.Add(right, -gap)), *(*T)(right)
		from, to = from+rows.from, to+rows.to
	}
}
