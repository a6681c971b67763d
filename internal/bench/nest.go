package bench

import (
	"slices"

	"github.com/tlayout/tlayout/internal/analysis/access"
)

// loop is one level of a nest that reads a strided buffer and writes a packed one. Its strides are in elements.
type loop struct{ size, from, to int }

// nestOf returns a pattern's loops, outermost first, with loops of one turn added to make at least two.
func nestOf(p access.Pattern) []loop {
	var loops []loop
	packed := 1
	for _, l := range slices.Backward(p.Loops) {
		loops = append(loops, loop{int(l.Size), int(l.Stride / p.Item), packed})
		packed *= int(l.Size)
	}
	for len(loops) < 2 {
		loops = append(loops, loop{1, packed, packed})
	}
	slices.Reverse(loops)
	return loops
}
