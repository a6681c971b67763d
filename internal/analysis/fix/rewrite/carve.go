package rewrite

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/indexmap/radix"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// use is a part of the wanted map that runs along one dim of the tensor being carved.
type use struct {
	part       int
	size, step dim.Dim
}

// block is a dim of the tensor being carved, and what is wanted of it: the elements that the uses reach from start.
type block struct {
	size, start dim.Dim
	uses        []use // by falling step
}

// carver writes the ordinary view ops that turn a tensor into one with a dim for each part of a wanted map:
// it splits dims until each has one use, slices them, takes diagonals, reorders, flips and stretches.
type carver struct {
	*script
	blocks []block
	parts  []radix.Part
}

// carve appends the ops that take a tensor of this layout to the wanted elements, in row-major order.
// The hint is the shape that is wanted next, whose dims of size 1 it tries to leave in place.
func (w *script) carve(from layout.Layout, want radix.Map, hint []dim.Dim) bool {
	from = w.forwards(from)
	var dims []int
	source := radix.Map{Start: from.Offset}
	for _, d := range from.StrideOrder(w.env) {
		if a := from.Axes[d]; !w.env.IsOne(a.Size) && !w.env.IsZero(a.Stride) {
			dims, source.Digits = append(dims, d), append(source.Digits, radix.Digit{Size: a.Size, Place: a.Stride})
		}
	}
	first, parts, ok := radix.Align(w.env, source, want)
	if !ok {
		return false
	}
	c := carver{script: w, parts: parts}
	for _, a := range from.Axes {
		c.blocks = append(c.blocks, block{size: a.Size})
	}
	for k, d := range dims {
		c.blocks[d].assign(w.env, first[k], parts, k)
	}
	if !c.separateUses() {
		return false
	}
	c.slice()
	c.joinDiagonals()
	c.order(hint)
	c.flipBackwardParts()
	c.stretch()
	return true
}

// assign gives a block the parts that step along digit k, each turned to run forwards.
func (b *block) assign(env *dim.Env, start dim.Dim, parts []radix.Part, k int) {
	b.start = start
	for i, p := range parts {
		if env.IsZero(p.Steps[k]) {
			continue
		}
		if env.IsNegative(p.Steps[k]) {
			b.start = b.start.Add(radix.Reach(p.Size, p.Steps[k]))
		}
		u, at := use{i, p.Size, layout.Abs(env, p.Steps[k])}, len(b.uses)
		for at > 0 && env.Less(b.uses[at-1].step, u.step) {
			at--
		}
		b.uses = slices.Insert(b.uses, at, u)
	}
}

func (c *carver) sizes() []dim.Dim {
	return each.Map(c.blocks, func(b block) dim.Dim { return b.size })
}

// separateUses gives each use a dim of its own: by a reshape where the dim divides evenly, else by windows.
func (c *carver) separateUses() bool {
	for d := 0; d < len(c.blocks); d++ {
		if len(c.blocks) > layout.MaxRank {
			return false
		}
		if len(c.blocks[d].uses) > 1 && !c.split(d) {
			c.window(d)
		}
	}
	return true
}

// innerReach is how far all uses but the outermost go.
func (b block) innerReach() (sum dim.Dim) {
	for _, u := range b.uses[1:] {
		sum = sum.Add(radix.Reach(u.size, u.step))
	}
	return sum
}

// split reshapes dim d into rows for its outermost use and columns for the rest, if those stay within a row.
func (c *carver) split(d int) bool {
	b := c.blocks[d]
	outer, row := b.uses[0], b.uses[0].step
	if row.IsNumber() && b.size.IsNumber() {
		row = dim.Of(dim.GCD64(row.Number(), b.size.Number()))
	}
	rows, rest := radix.Divide(c.env, b.size, row)
	firstRow, column := radix.Divide(c.env, b.start, row)
	if !c.env.IsZero(rest) || !c.env.Less(column.Add(b.innerReach()), row) {
		return false
	}
	outer.step, _ = radix.Divide(c.env, outer.step, row)
	c.blocks = slices.Replace(c.blocks, d, d+1, block{rows, firstRow, []use{outer}}, block{row, column, b.uses[1:]})
	c.reshape(c.sizes())
	return true
}

// window makes dim d count windows for its outermost use, and appends a dim inside a window for the rest.
func (c *carver) window(d int) {
	b, one := c.blocks[d], dim.Of(1)
	outer := b.uses[0]
	firstWindow, column := radix.Divide(c.env, b.start, outer.step)
	width := column.Add(b.innerReach()).Add(one)
	if c.numpy {
		c.blocks[d] = block{b.size.Sub(width).Add(one), b.start.Sub(column), []use{outer}}
		c.add("sliding_window_view", ops.Arg{Value: width}, ops.Arg{Keyword: "axis", Value: dim.Of(int64(d))})
	} else {
		c.blocks[d] = block{b.size.Sub(width).FloorDiv(outer.step).Add(one), firstWindow, []use{{outer.part, outer.size, one}}}
		c.add("unfold", sizeArgs(dim.Of(int64(d)), width, outer.step)...)
	}
	c.blocks = append(c.blocks, block{width, column, b.uses[1:]})
	c.shape = c.sizes()
}

// slice keeps what each dim's use reaches, and fixes the index of a dim that has none.
func (c *carver) slice() {
	var index ops.Tuple
	var kept []block
	for _, b := range c.blocks {
		switch {
		case len(b.uses) > 0:
			index, kept = append(index, b.slice(c.env)), append(kept, block{size: b.uses[0].size, uses: b.uses})
		case c.env.IsOne(b.size):
			index, kept = append(index, ops.Slice{}), append(kept, b)
		default:
			index = append(index, b.start)
		}
	}
	c.blocks = kept
	if len(kept) == 0 && len(index) > 0 && c.numpy {
		index = append(index, ops.Ellipsis{}) // or else NumPy would give a scalar
	}
	c.index(index, c.sizes())
}

func (b block) slice(env *dim.Env) ops.Slice {
	var s ops.Slice
	u := b.uses[0]
	if !env.IsZero(b.start) {
		s.Start = b.start
	}
	if stop := b.start.Add(u.size.Mul(u.step)); env.Less(stop, b.size) {
		s.Stop = stop
	}
	if !env.IsOne(u.step) {
		s.Step = u.step
	}
	return s
}

// dimsOf lists the dims that stand for a part. Once they are sliced, a dim has one use, or none if its size is 1.
func (c *carver) dimsOf(part int) (dims []int) {
	for d, b := range c.blocks {
		if len(b.uses) > 0 && b.uses[0].part == part {
			dims = append(dims, d)
		}
	}
	return dims
}

// joinDiagonals makes one dim of those that one part steps along together.
func (c *carver) joinDiagonals() {
	for i := range c.parts {
		for dims := c.dimsOf(i); len(dims) > 1; dims = c.dimsOf(i) {
			a, b := dims[0], dims[1]
			joined := c.blocks[a]
			c.add("diagonal", intArgs(0, a, b)...)
			c.blocks = append(slices.Delete(slices.Delete(c.blocks, b, b+1), a, a+1), joined)
			c.shape = c.sizes()
		}
	}
}

// order puts the dims in the order of their parts.
func (c *carver) order(hint []dim.Dim) {
	var moving, units []int
	for d, b := range c.blocks {
		if len(b.uses) == 0 {
			units = append(units, d)
		} else {
			moving = append(moving, d)
		}
	}
	slices.SortFunc(moving, func(a, b int) int { return c.blocks[a].uses[0].part - c.blocks[b].uses[0].part })
	if slices.IsSorted(moving) {
		return
	}
	order := moving
	for d, size := range hint {
		if len(units) > 0 && d <= len(order) && c.env.IsOne(size) {
			order, units = slices.Insert(order, d, units[0]), units[1:]
		}
	}
	order = append(order, units...)
	c.blocks = each.Map(order, func(d int) block { return c.blocks[d] })
	c.permute(order)
}

func (c *carver) flipBackwardParts() {
	var flipped []int
	for d, b := range c.blocks {
		if len(b.uses) > 0 && c.env.IsNegative(c.parts[b.uses[0].part].Stride) {
			flipped = append(flipped, d)
		}
	}
	c.flip(flipped)
}

// stretch adds a dim for each part that repeats elements.
func (c *carver) stretch() {
	index := slices.Repeat(ops.Tuple{ops.Slice{}}, len(c.blocks))
	thin := c.sizes()
	for i, p := range c.parts {
		if len(c.dimsOf(i)) == 0 {
			at := 0
			if i > 0 {
				at = c.dimsOf(i - 1)[0] + 1
			}
			c.blocks = slices.Insert(c.blocks, at, block{size: p.Size, uses: []use{{part: i}}})
			index, thin = slices.Insert(index, at, nil), slices.Insert(thin, at, dim.Of(1))
		}
	}
	c.index(index, thin)
	c.expand(c.sizes())
}
