package bench

// tileBytes is small enough that what a tile reads and writes stays in the second-level cache.
const tileBytes = 64 << 10

// copyBlocked packs a strided buffer. It halves the nest until a tile is left, each time along the loop that covers
// the most memory in both buffers, so that tiles keep whole cache lines on both sides whatever the order of dims.
// The loops are changed while it runs.
func copyBlocked[T element](out, a []T, loops []loop, from, to int) {
	count, widest := 1, &loops[0]
	for i := range loops {
		if count *= loops[i].size; loops[i].cover() > widest.cover() {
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
		at, to := from+column*step, column
		for range rows.size {
			row := (*[strip]T)(out[to:])
			row[0], row[1], row[2], row[3] = a[at], a[at+step], a[at+2*step], a[at+3*step]
			row[4], row[5], row[6], row[7] = a[at+4*step], a[at+5*step], a[at+6*step], a[at+7*step]
			at, to = at+rows.from, to+rows.to
		}
	}
	for ; column < columns.size; column++ {
		at, to := from+column*step, column
		for range rows.size {
			out[to] = a[at]
			at, to = at+rows.from, to+rows.to
		}
	}
}
