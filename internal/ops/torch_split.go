package ops

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

func torchSplitOps() []Op {
	split, chunk, unbind := cutter(cutBySize), cutter(cutInChunks), cutter(cutEachIndex)
	return []Op{
		{Names: "split", Signature: "x, split_size|split_size_or_sections: sizes, dim: int = 0, *, pick: int = 0", Forms: Method | Function,
			Copies: Never, Run: split.runSibling, Outputs: split.count, Counterpart: "slices such as [:, 2:4]",
			Help: "Cut a dim into pieces of one size, or of the listed sizes; pick chooses one."},
		{Names: "chunk", Signature: "x, chunks: size, dim: int = 0, *, pick: int = 0", Forms: Method | Function,
			Copies: Never, Run: chunk.runSibling, Outputs: chunk.count, Counterpart: "slices such as [:, 2:4]",
			Help: "Cut a dim into at most so many equal pieces; pick chooses one."},
		{Names: "unbind", Signature: "x, dim: int = 0, *, pick: int = 0", Forms: Method | Function,
			Copies: Never, Run: unbind.runSibling, Outputs: unbind.count, Counterpart: "indices such as [0]",
			Help: "Take each index of a dim, dropping the dim; pick chooses one."},
	}
}

// runSibling is run for the ops whose pieces autograd takes as made in one go.
func (cut cutter) runSibling(c *Call) (Result, error) {
	result, err := cut.run(c)
	if err == nil {
		result.Tensor.Sibling = true
	}
	return result, err
}

func cutEachIndex(c *Call, d int) (pieces, error) {
	size := c.X.Axes[d].Size
	return pieces{
		count: func() dim.Dim { return size },
		at:    func(i dim.Dim) (layout.Layout, bool) { return c.X.Select(d, i), c.isBelow(i, size) },
	}, nil
}

func cutBySize(c *Call, d int) (pieces, error) {
	if isSequence(c.Value("split_size")) {
		return c.cutSections(d, c.sizes("split_size"))
	}
	each, size := c.size("split_size"), c.X.Axes[d].Size
	switch {
	case c.isZero(size) && c.atLeast(each, 0):
		return c.emptyPieces(dim.Of(1)), nil
	case !c.atLeast(each, 1):
		return pieces{}, reject(badArgument, "a dim of size %v cannot be cut into pieces of %v", size, each)
	}
	return c.cutEvenly(d, each), nil
}

func cutInChunks(c *Call, d int) (pieces, error) {
	chunks, size := c.size("chunks"), c.X.Axes[d].Size
	switch {
	case !c.atLeast(chunks, 1):
		return pieces{}, reject(badArgument, "the number of chunks must be positive, and it is %v", chunks)
	case c.isZero(size):
		return c.emptyPieces(chunks), nil
	}
	each := ceilDiv(size, chunks)
	p := c.cutEvenly(d, each)
	fewer := p.count
	p.count = func() dim.Dim {
		if c.isBelow(chunks.Sub(dim.Of(1)).Mul(each), size) {
			return chunks
		}
		return fewer()
	}
	return p, nil
}

func (c *Call) emptyPieces(count dim.Dim) pieces {
	return pieces{
		count: func() dim.Dim { return count },
		at:    func(i dim.Dim) (layout.Layout, bool) { return c.X.Layout, c.isBelow(i, count) },
	}
}

// cutEvenly cuts a dim that is not empty into pieces of one size, and a shorter last one.
func (c *Call) cutEvenly(d int, each dim.Dim) pieces {
	size := c.X.Axes[d].Size
	return pieces{
		count: func() dim.Dim {
			if c.Env.NeedDivisible(size, each) {
				return size.FloorDiv(each)
			}
			return ceilDiv(size, each)
		},
		at: func(i dim.Dim) (layout.Layout, bool) {
			start := i.Mul(each)
			if !c.isBelow(start, size) {
				return layout.Layout{}, false
			}
			return c.X.Slice(d, start, c.atMost(each, size.Sub(start)), dim.Of(1)), true
		},
	}
}

func (c *Call) cutSections(d int, sections []dim.Dim) (pieces, error) {
	if err := c.checkSizes(sections); err != nil {
		return pieces{}, err
	}
	starts := make([]dim.Dim, len(sections)+1)
	for i, section := range sections {
		starts[i+1] = starts[i].Add(section)
	}
	if total, size := starts[len(sections)], c.X.Axes[d].Size; !c.Env.NeedEq(total, size) {
		return pieces{}, reject(shapeMismatch, "the sizes add up to %v, and dim %d has %v", total, d, size)
	}
	return pieces{
		count: func() dim.Dim { return dim.Of(int64(len(sections))) },
		at: func(pick dim.Dim) (layout.Layout, bool) {
			i := pick.Number()
			if i >= int64(len(sections)) {
				return layout.Layout{}, false
			}
			return c.X.Slice(d, starts[i], sections[i], dim.Of(1)), true
		},
	}, nil
}
