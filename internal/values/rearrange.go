package values

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// rearrangeRules has the copies that do not always come with moves.
func rearrangeRules() map[string]rule {
	return map[string]rule{"repeat repeat_interleave": repeatElements, "roll": rollFlat, "pad": pad}
}

// repeatElements takes a count for each entry of a dim.
func repeatElements(c *call) []cell {
	_, counts := c.literal(c.Value("repeats"), layout.Int64)
	if c.name == "repeat" && !c.isNumPy() || len(counts) == 0 || !allKnown(counts) {
		return nil
	}
	return c.alongLines(c.dtype, func(line []cell) (repeated []cell) {
		for i := range line {
			repeated = append(repeated, slices.Repeat(line[i:i+1], int(min(max(counts[i%len(counts)].n, 0), MaxElements)))...)
		}
		return repeated
	})
}

// rollFlat is roll without a dim.
func rollFlat(c *call) []cell {
	shifts := slices.Concat(c.Ints("shifts"), c.Ints("shift"))
	cells := c.filled(c.X)
	if len(cells) == 0 || len(shifts) != 1 || c.Has("dims") || c.Has("axis") {
		return nil
	}
	head := len(cells) - floorMod(shifts[0], len(cells))
	return slices.Concat(cells[head:], cells[:head])
}

func floorMod(a, b int) int { return int(dim.Mod64(int64(a), int64(b))) }

// edgeModes gives, for each mode of padding, the position in a dim that stands in for one outside it.
var edgeModes = []struct {
	names  string
	inside func(position, size int) int
}{
	{"edge replicate", func(position, size int) int { return min(max(position, 0), size-1) }},
	{"wrap circular", floorMod},
	{"reflect", func(position, size int) int {
		period := max(2*size-2, 1)
		return min(floorMod(position, period), floorMod(-position, period))
	}},
	{"symmetric", func(position, size int) int { return min(floorMod(position, 2*size), floorMod(-1-position, 2*size)) }},
}

// padding returns how many elements go before each dim, or nil if that is not known.
func (c *call) padding() []int {
	before := make([]int, len(c.shape))
	if !c.isNumPy() {
		for i, amounts := 0, c.Ints("pad"); 2*i < len(amounts); i++ {
			before[len(before)-1-i] = amounts[2*i]
		}
		return before
	}
	pairs := c.spread(c.Value("pad_width"), []int{len(before), 2}, layout.Int64)
	if pairs == nil || !allKnown(pairs) {
		return nil
	}
	for d := range before {
		before[d] = int(pairs[2*d].n)
	}
	return before
}

func pad(c *call) []cell {
	if c.isBlank(c.X) {
		return nil
	}
	shape, cells := c.elements(c.X, c.dtype)
	before := c.padding()
	if cells == nil || before == nil {
		return nil
	}
	var inside func(position, size int) int
	for _, mode := range edgeModes {
		if ops.HasWord(mode.names, c.Str("mode")) && len(cells) > 0 {
			inside = mode.inside
		}
	}
	filler := unknown
	switch constant := c.Str("mode") == "constant"; {
	case constant && c.isNumPy():
		filler = numberAs(c.Value("constant_values"), c.dtype)
	case constant && c.Has("value"):
		filler = numberAs(ops.Float(number(c.Value("value"))), c.dtype)
	case constant:
		filler = intCell(0)
	}
	from, to := rowMajor(shape).strides, rowMajor(c.shape).strides
	return c.generate(func(i int) cell {
		source := 0
		for d, size := range shape {
			position := i/to[d]%c.shape[d] - before[d]
			if inside != nil {
				position = inside(position, size)
			} else if position < 0 || position >= size {
				return filler
			}
			source += position * from[d]
		}
		return cells[source]
	})
}
