package ops

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// sectionOps lists the ops that cut a dim into so many sections, or at the listed indices.
func sectionOps(framework Framework) []Op {
	sections, forms := "x, (sections)|(indices)|indices_or_sections: sizes", Function
	if framework == Torch {
		sections, forms = "x, sections|indices|(indices_or_sections): sizes", Method|Function
	}
	row := func(name, axis string, cut cutter, help string) Op {
		return Op{Names: name, Signature: sections + axis + ", *, pick: int = 0", Forms: forms, Copies: Never, Run: cut.run, Outputs: cut.count, Help: help}
	}
	const uneven = "Cut into so many nearly equal sections, or at the listed indices; pick chooses one."
	rows := []Op{
		row("hsplit", "", cutAlong(1, 1), "Cut the second dim, or the only one, into equal sections or at the listed indices."),
		row("vsplit", "", cutAlong(0, 2), "As hsplit, along the first dim."),
		row("dsplit", "", cutAlong(2, 3), "As hsplit, along the third dim."),
	}
	if framework == Torch {
		return append(rows, row("tensor_split", ", dim|axis: int = 0", cutInSections, uneven))
	}
	return append(rows, row("array_split", ", axis: int = 0", cutInSections, uneven),
		row("split", ", axis: int = 0", cutInEqualSections, "As array_split, but the sections must be equal."))
}

// cutAlong cuts a fixed dim, or the last if there are fewer, of a tensor that has enough.
func cutAlong(d, leastRank int) cutter {
	return func(c *Call, _ int) (pieces, error) {
		if c.X.Rank() < leastRank {
			return pieces{}, reject(wrongRank, "%s needs at least %s, and this tensor has %d", c.Op.Name(), diag.Count(leastRank, "dim"), c.X.Rank())
		}
		return cutInEqualSections(c, min(d, c.X.Rank()-1))
	}
}

func cutInEqualSections(c *Call, d int) (pieces, error) {
	p, err := cutInSections(c, d)
	if size := c.X.Axes[d].Size; err == nil && !isSequence(c.Value("sections")) && !c.Env.NeedDivisible(size, p.count()) {
		return pieces{}, reject(shapeMismatch, "dim %d has size %v, which does not fall into %v equal sections", d, size, p.count())
	}
	return p, err
}

func cutInSections(c *Call, d int) (pieces, error) {
	if indices, listed := Items(c.Value("sections")); listed {
		return c.cutAtIndices(d, indices), nil
	}
	count, size := c.size("sections"), c.X.Axes[d].Size
	if !c.atLeast(count, 1) {
		return pieces{}, reject(badArgument, "the number of sections must be positive, and it is %v", count)
	}
	each := size.FloorDiv(count)
	start := func(i dim.Dim) dim.Dim { // the first sections take one spare element each
		if c.Env.NeedDivisible(size, count) {
			return i.Mul(each)
		}
		return i.Mul(each).Add(c.atMost(i, size.Sub(each.Mul(count))))
	}
	return pieces{
		count: func() dim.Dim { return count },
		at: func(i dim.Dim) (layout.Layout, bool) {
			if !c.isBelow(i, count) {
				return layout.Layout{}, false
			}
			return c.section(d, Slice{Start: start(i), Stop: start(i.Add(dim.Of(1)))}), true
		},
	}, nil
}

func (c *Call) cutAtIndices(d int, indices []Value) pieces {
	ends := make([]Value, len(indices)+2) // None stands first and last
	copy(ends[1:], indices)
	return pieces{
		count: func() dim.Dim { return dim.Of(int64(len(indices) + 1)) },
		at: func(pick dim.Dim) (layout.Layout, bool) {
			i := pick.Number()
			if i > int64(len(indices)) {
				return layout.Layout{}, false
			}
			return c.section(d, Slice{Start: ends[i], Stop: ends[i+1]}), true
		},
	}
}

// section slices dim d. Only a step can make a slice fail, and a section has none.
func (c *Call) section(d int, s Slice) layout.Layout {
	slice := c.torchIndexItem
	if c.Op.Framework == NumPy {
		slice = c.numpyIndexItem
	}
	l, _, _ := slice(c.X.Layout, d, s)
	return l
}
