package values

import (
	"slices"

	"github.com/tlayout/tlayout/internal/layout"
)

func reductionRules() map[string]rule {
	return map[string]rule{
		"sum prod":          func(c *call) []cell { return c.reduce(c.dtype, c.total) },
		"cumsum cumprod":    cumulative,
		"mean":              mean,
		"any all":           anyOrAll,
		"max amax":          extreme(maximum(), 1),
		"min amin":          extreme(minimum(), -1),
		"argmax":            func(c *call) []cell { return c.reduce(c.X.DType, c.firstExtreme(1)) },
		"argmin":            func(c *call) []cell { return c.reduce(c.X.DType, c.firstExtreme(-1)) },
		"sort argsort topk": sorted,
		"@ matmul mm bmm":   matmul,
		"dot":               dot,
		"outer":             outer,
	}
}

// lines parts a grid into the dims that the call names, or else all, and the others.
func (c *call) lines(g grid) (along, across grid) {
	named := c.Ints(c.dimName())
	all := !c.Has(c.dimName()) || len(named) == 0 && !c.isNumPy()
	return g.split(func(d int) bool { return all || slices.Contains(named, d) || slices.Contains(named, d-len(g.shape)) })
}

// eachLine returns what a function makes of each line of the input, converted to a dtype, one after another.
func (c *call) eachLine(dtype layout.DType, f func(line []cell) []cell) []cell {
	g, plain := gridOf(c.X.Placed())
	if !plain || c.isBlank(c.X) || !isFollowed(c.X.DType) {
		return nil
	}
	along, across := c.lines(g)
	cells, length := c.read(c.X, across.with(along.shape, along.strides), dtype), count(along.shape)
	if cells == nil || count(across.shape) > MaxElements {
		return nil
	}
	var results []cell
	for i := range count(across.shape) {
		results = append(results, f(cells[i*length:(i+1)*length])...)
	}
	return results
}

func allKnown(cells []cell) bool { return !slices.Contains(cells, unknown) }

// reduce makes one element of each line whose elements are all known.
func (c *call) reduce(dtype layout.DType, f func(line []cell) cell) []cell {
	return c.eachLine(dtype, func(line []cell) []cell {
		if !allKnown(line) {
			return []cell{unknown}
		}
		return []cell{f(line)}
	})
}

// alongLines is for an op that makes a line of the result from each line of the input.
func (c *call) alongLines(dtype layout.DType, f func(line []cell) []cell) []cell {
	lines := c.eachLine(dtype, f)
	if len(lines) != count(c.shape) {
		return nil
	}
	along, across := c.lines(rowMajor(c.shape))
	cells := make([]cell, len(lines))
	for i, position := range across.with(along.shape, along.strides).addresses() {
		cells[position] = lines[i]
	}
	return cells
}

// accumulator returns the two halves of a running sum or product.
func accumulator(dtype layout.DType, isProduct bool) (include func(cell), result func() cell) {
	switch {
	case dtype.Inexact() && isProduct:
		p := newProduct()
		return func(c cell) { p.multiply(c.float()) }, func() cell { return floatCell(p.result(dtype)) }
	case dtype.Inexact():
		s := newSum()
		return func(c cell) { s.add(c.float()) }, func() cell { return floatCell(s.result(dtype)) }
	}
	f, total := add, boolCell(isProduct)
	if isProduct {
		f = multiply
	}
	return func(c cell) { total = f.of(loop{dtype: dtype}, total, c) }, func() cell { return total }
}

// keepsInput reports whether converting the input to the result's dtype is a step that every kernel takes alike.
func (c *call) keepsInput() bool { return !isHalf(c.dtype) || c.X.DType == c.dtype }

func (c *call) total(line []cell) cell {
	if !c.keepsInput() {
		return unknown
	}
	include, result := accumulator(c.dtype, c.name == "prod")
	for _, element := range line {
		include(element)
	}
	return result()
}

func cumulative(c *call) []cell {
	if !c.keepsInput() {
		return nil
	}
	return c.alongLines(c.dtype, func(line []cell) []cell {
		include, result := accumulator(c.dtype, c.name == "cumprod")
		for i, element := range line {
			include(element)
			line[i] = result()
		}
		return line
	})
}

func mean(c *call) []cell {
	if !c.dtype.Inexact() || !c.keepsInput() {
		return nil
	}
	return c.reduce(c.dtype, func(line []cell) cell {
		s := newSum()
		for _, element := range line {
			s.add(element.float())
		}
		if isHalf(c.dtype) && !addsExactly(s.unit, s.bound, c.dtype) { // the sum may be kept in float32
			return unknown
		}
		return trueDivide.of(c.loop(), floatCell(s.result(c.dtype)), floatCell(float64(len(line))))
	})
}

func anyOrAll(c *call) []cell {
	decisive := boolCell(c.name == "any")
	return c.eachLine(layout.Bool, func(line []cell) []cell {
		switch {
		case slices.Contains(line, decisive):
			return []cell{decisive}
		case allKnown(line):
			return []cell{boolCell(c.name != "any")}
		}
		return []cell{unknown}
	})
}

// picksIndices is for an op that gives values and their indices.
func (c *call) picksIndices() bool { return c.output(2) == 1 }

func extreme(f function, sign int) rule {
	return func(c *call) []cell {
		switch {
		case c.Has("other"):
			return f.apply(c)
		case c.picksIndices():
			return c.reduce(c.X.DType, c.firstExtreme(sign))
		}
		return c.reduce(c.dtype, func(line []cell) cell {
			best := c.firstExtreme(sign)(line)
			if !best.known {
				return unknown
			}
			return c.unambiguous(line[best.n], line)
		})
	}
}

// unambiguous returns an element of a line, unless it is a zero that a kernel could confuse with one of the other sign.
func (c *call) unambiguous(element cell, line []cell) cell {
	if c.X.DType.Inexact() && element.float() == 0 && slices.Contains(line, floatCell(-element.float())) {
		return unknown
	}
	return element
}

func (c *call) firstExtreme(sign int) func(line []cell) cell {
	return func(line []cell) cell {
		if len(line) == 0 {
			return unknown
		}
		best := 0
		for i := range line {
			if compare(line[i], line[best], c.X.DType) == sign {
				best = i
			}
		}
		return intCell(int64(best))
	}
}

// sorted knows the indices of equal elements only if the sort is stable.
func sorted(c *call) []cell {
	if c.isNumPy() && !c.Has("axis") || c.Has("sorted") && !c.Bool("sorted") {
		return nil
	}
	sign := 1
	if c.Bool("descending") || c.Bool("largest") {
		sign = -1
	}
	return c.alongLines(c.X.DType, func(line []cell) []cell {
		result := make([]cell, len(line))
		if c.Has("k") {
			result = result[:c.Int("k")]
		}
		if !allKnown(line) {
			return result
		}
		order, byValue := layout.RowMajor(len(line)), func(i, j int) int { return sign * compare(line[i], line[j], c.X.DType) }
		slices.SortStableFunc(order, byValue)
		for i := range result {
			isTied := i > 0 && byValue(order[i-1], order[i]) == 0 || i+1 < len(order) && byValue(order[i], order[i+1]) == 0
			if c.name != "argsort" && !c.picksIndices() {
				result[i] = c.unambiguous(line[order[i]], line)
			} else if !isTied || c.Bool("stable") {
				result[i] = intCell(int64(order[i]))
			}
		}
		return result
	})
}
