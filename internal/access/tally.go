package access

// place is all that matters about where a block of elements starts: its position in a request and in a line.
type place struct {
	lane int64 // the row-major index modulo warpSize
	byte int64 // the address modulo the line's size
}

// tally counts blocks by their place. There are few places, so it stands for any number of blocks.
type tally struct {
	line   int64
	blocks map[place]int64
}

// oneBlock returns the tally of a single block that starts at an address, with index 0.
func oneBlock(address, line int64) tally {
	return tally{line, map[place]int64{{0, modulo(address, line)}: 1}}
}

// repeated returns the tally after each block is replaced by count blocks, so many elements and bytes apart.
func (t tally) repeated(count, elements, bytes int64) tally {
	step := place{elements % warpSize, modulo(bytes, t.line)}
	// Both periods are powers of two, so the longer is a multiple of the shorter.
	period := max(warpSize/gcd(step.lane, warpSize), t.line/gcd(step.byte, t.line))
	next := tally{t.line, map[place]int64{}}
	for start, blocks := range t.blocks {
		for i := range min(count, period) {
			at := place{(start.lane + i*step.lane) % warpSize, (start.byte + i*step.byte) % t.line}
			next.blocks[at] += blocks * recurrences(i, period, count)
		}
	}
	return next
}

// recurrences counts first, first+period, first+2*period, … below end. First must be below end.
func recurrences(first, period, end int64) int64 { return (end-first-1)/period + 1 }
