package rules

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// Pieces describes a cut without making it, since a dim may fall into billions of pieces.
type Pieces struct {
	Count func() dim.Dim
	// At returns piece i, from 0, or false if there are not so many.
	At func(i dim.Dim) (layout.Layout, bool)
}

// Splitter checks an op's arguments and cuts dim d.
type Splitter func(c *ops.Call, d int) (Pieces, error)

func (cut Splitter) split(c *ops.Call) (Pieces, error) {
	name := "dim"
	if c.Op.Framework == ops.NumPy {
		name = "axis"
	}
	d, err := c.Axis(name, c.X.Rank())
	if err != nil {
		return Pieces{}, err
	}
	return cut(c, d)
}

func (cut Splitter) outputs(c *ops.Call) (dim.Dim, bool, error) {
	p, err := cut.split(c)
	if err != nil {
		return dim.Dim{}, true, err
	}
	return p.Count(), true, nil
}

func (cut Splitter) Run(c *ops.Call) (ops.Result, error) {
	p, err := cut.split(c)
	if err != nil {
		return ops.Result{}, err
	}
	pick := c.Size("pick")
	if c.Int("pick") < 0 {
		pick = pick.Add(p.Count())
	}
	if c.AtLeast(pick, 0) {
		if piece, ok := p.At(pick); ok {
			return c.View(piece)
		}
	}
	if count, known := p.Count().Int(); known {
		return ops.Result{}, ops.Reject(ops.OutOfRange, "there is no piece %v: %s gives %s", c.Size("pick"), c.Op.Name(), diag.Count(int(count), "piece"))
	}
	return ops.Result{}, ops.Reject(ops.OutOfRange, "there is no piece %v: %s gives too few", c.Size("pick"), c.Op.Name())
}

// SplitOp returns the row of an op that splits a dim. It adds pick to the signature.
func SplitOp(name, signature string, forms ops.Form, cut Splitter, help string) ops.Op {
	return ops.Op{Names: name, Signature: signature + ", *, pick: int = 0", Forms: forms, Copies: ops.Never, Run: cut.Run, Outputs: cut.outputs, Help: help}
}

// FixedSplitOps returns the rows of hsplit, vsplit and dsplit.
func FixedSplitOps(signature string, forms ops.Form, index IndexRule) []ops.Op {
	return []ops.Op{
		SplitOp("hsplit", signature, forms, index.fixedDim(1, 1), "Cut the second dim, or the only one, into equal sections or at the listed indices."),
		SplitOp("vsplit", signature, forms, index.fixedDim(0, 2), "As hsplit, along the first dim."),
		SplitOp("dsplit", signature, forms, index.fixedDim(2, 3), "As hsplit, along the third dim."),
	}
}

// fixedDim cuts a fixed dim, or the last if there are fewer, of a tensor that has enough.
func (index IndexRule) fixedDim(d, leastRank int) Splitter {
	return func(c *ops.Call, _ int) (Pieces, error) {
		if c.X.Rank() < leastRank {
			return Pieces{}, ops.Reject(ops.WrongRank, "%s needs at least %s, and this tensor has %d", c.Op.Name(), diag.Count(leastRank, "dim"), c.X.Rank())
		}
		return index.EqualSections(c, min(d, c.X.Rank()-1))
	}
}

func (index IndexRule) EqualSections(c *ops.Call, d int) (Pieces, error) {
	p, err := index.Sections(c, d)
	if size := c.X.Axes[d].Size; err == nil && !ops.IsSequence(c.Value("sections")) && !c.Env.NeedDivisible(size, p.Count()) {
		return Pieces{}, ops.Reject(ops.ShapeMismatch, "dim %d has size %v, which does not fall into %v equal sections", d, size, p.Count())
	}
	return p, err
}

func (index IndexRule) Sections(c *ops.Call, d int) (Pieces, error) {
	if indices, listed := ops.Items(c.Value("sections")); listed {
		return index.atIndices(c, d, indices), nil
	}
	count, size := c.Size("sections"), c.X.Axes[d].Size
	if !c.AtLeast(count, 1) {
		return Pieces{}, ops.Reject(ops.BadArgument, "the number of sections must be positive, and it is %v", count)
	}
	each := size.FloorDiv(count)
	start := func(i dim.Dim) dim.Dim { // the first sections take one spare element each
		if c.Env.NeedDivisible(size, count) {
			return i.Mul(each)
		}
		return i.Mul(each).Add(c.Min(i, size.Sub(each.Mul(count))))
	}
	return Pieces{
		Count: func() dim.Dim { return count },
		At: func(i dim.Dim) (layout.Layout, bool) {
			if !c.IsBelow(i, count) {
				return layout.Layout{}, false
			}
			return index.section(c, d, ops.Slice{Start: start(i), Stop: start(i.Add(dim.Of(1)))}), true
		},
	}, nil
}

func (index IndexRule) atIndices(c *ops.Call, d int, indices []ops.Value) Pieces {
	ends := make([]ops.Value, len(indices)+2) // None stands first and last
	copy(ends[1:], indices)
	return Pieces{
		Count: func() dim.Dim { return dim.Of(int64(len(indices) + 1)) },
		At: func(pick dim.Dim) (layout.Layout, bool) {
			i := pick.Number()
			if i > int64(len(indices)) {
				return layout.Layout{}, false
			}
			return index.section(c, d, ops.Slice{Start: ends[i], Stop: ends[i+1]}), true
		},
	}
}

// section slices dim d. Only a step can make a slice fail, and a section has none.
func (index IndexRule) section(c *ops.Call, d int, s ops.Slice) layout.Layout {
	l, _, _ := index(c, c.X.Layout, d, s)
	return l
}
