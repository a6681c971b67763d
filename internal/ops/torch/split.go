package torch

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func splitOps() []ops.Op {
	row := func(name, signature string, splitter rules.Splitter, counterpart, help string) ops.Op {
		op := rules.SplitOp(name, signature, ops.Method|ops.Function, splitter, help)
		op.Counterpart, op.Run = counterpart, func(c *ops.Call) (ops.Result, error) {
			result, err := splitter.Run(c)
			if err == nil {
				result.Tensor.Sibling = true // autograd treats these views as the outputs of one op
			}
			return result, err
		}
		return op
	}
	return []ops.Op{
		row("split", "x, split_size|split_size_or_sections: sizes, dim: int = 0", split, "slices such as [:, 2:4]",
			"Cut a dim into pieces of one size, or of the listed sizes; pick chooses one."),
		row("chunk", "x, chunks: size, dim: int = 0", chunk, "slices such as [:, 2:4]",
			"Cut a dim into at most so many equal pieces; pick chooses one."),
		row("unbind", "x, dim: int = 0", unbind, "indices such as [0]", "Take each index of a dim, dropping the dim; pick chooses one."),
	}
}

func sectionOps() []ops.Op {
	const signature = "x, sections|indices|(indices_or_sections): sizes"
	slice := rules.IndexRule(indexItem)
	return append(rules.FixedSplitOps(signature, ops.Method|ops.Function, slice),
		rules.SplitOp("tensor_split", signature+", dim|axis: int = 0", ops.Method|ops.Function, slice.Sections,
			"Cut into so many nearly equal sections, or at the listed indices; pick chooses one."))
}

func unbind(c *ops.Call, d int) (rules.Pieces, error) {
	return rules.CountedPieces(c, c.X.Axes[d].Size, func(i dim.Dim) layout.Layout { return c.X.Select(d, i) }), nil
}

func split(c *ops.Call, d int) (rules.Pieces, error) {
	if ops.IsSequence(c.Value("split_size")) {
		return splitWithSizes(c, d, c.Sizes("split_size"))
	}
	each, size := c.Size("split_size"), c.X.Axes[d].Size
	switch {
	case c.IsZero(size) && c.AtLeast(each, 0):
		return emptyPieces(c, dim.Of(1)), nil
	case !c.AtLeast(each, 1):
		return rules.Pieces{}, ops.Reject(ops.BadArgument, "a dim of size %v cannot be cut into pieces of %v", size, each)
	}
	return splitBySize(c, d, each), nil
}

func chunk(c *ops.Call, d int) (rules.Pieces, error) {
	chunks, size := c.Size("chunks"), c.X.Axes[d].Size
	switch {
	case !c.AtLeast(chunks, 1):
		return rules.Pieces{}, ops.Reject(ops.BadArgument, "the number of chunks must be positive, and it is %v", chunks)
	case c.IsZero(size):
		return emptyPieces(c, chunks), nil
	}
	each := ops.CeilDiv(size, chunks)
	p := splitBySize(c, d, each)
	fewer := p.Count
	p.Count = func() dim.Dim {
		if c.IsBelow(chunks.Sub(dim.Of(1)).Mul(each), size) {
			return chunks
		}
		return fewer()
	}
	return p, nil
}

func emptyPieces(c *ops.Call, count dim.Dim) rules.Pieces {
	return rules.CountedPieces(c, count, func(dim.Dim) layout.Layout { return c.X.Layout })
}

// splitBySize splits a non-empty dim into pieces of one size. The last may be shorter.
func splitBySize(c *ops.Call, d int, each dim.Dim) rules.Pieces {
	size := c.X.Axes[d].Size
	return rules.Pieces{
		Count: func() dim.Dim {
			if c.Env.NeedDivisible(size, each) {
				return size.FloorDiv(each)
			}
			return ops.CeilDiv(size, each)
		},
		At: func(i dim.Dim) (layout.Layout, bool) {
			start := i.Mul(each)
			if !c.IsBelow(start, size) {
				return layout.Layout{}, false
			}
			return c.X.Slice(d, start, c.Min(each, size.Sub(start)), dim.Of(1)), true
		},
	}
}

func splitWithSizes(c *ops.Call, d int, sections []dim.Dim) (rules.Pieces, error) {
	if err := c.CheckSizes(sections); err != nil {
		return rules.Pieces{}, err
	}
	starts := make([]dim.Dim, len(sections)+1)
	for i, section := range sections {
		starts[i+1] = starts[i].Add(section)
	}
	if total, size := starts[len(sections)], c.X.Axes[d].Size; !c.Env.NeedEq(total, size) {
		return rules.Pieces{}, ops.Reject(ops.ShapeMismatch, "the sizes add up to %v, and dim %d has %v", total, d, size)
	}
	return rules.CountedPieces(c, dim.Of(int64(len(sections))), func(i dim.Dim) layout.Layout {
		return c.X.Slice(d, starts[i.Number()], sections[i.Number()], dim.Of(1))
	}), nil
}
