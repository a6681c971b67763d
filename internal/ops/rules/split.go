package rules

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// Pieces are the outputs of a split. They are made on demand, since there may be billions.
type Pieces struct {
	Count func() dim.Dim
	// At returns piece i, from 0, or false if there is no such piece.
	At func(i dim.Dim) (layout.Layout, bool)
}

// CountedPieces returns count pieces. The function is called only for those that exist.
func CountedPieces(c *ops.Call, count dim.Dim, piece func(i dim.Dim) layout.Layout) Pieces {
	return Pieces{
		Count: func() dim.Dim { return count },
		At: func(i dim.Dim) (layout.Layout, bool) {
			if n, known := count.Int(); known && i.Number() >= n || !c.IsBelow(i, count) {
				return layout.Layout{}, false
			}
			return piece(i), true
		},
	}
}

// Splitter checks an op's arguments and splits dim d.
type Splitter func(c *ops.Call, d int) (Pieces, error)

// AlongDim turns a function of one of the input's dims into one that reads the dim from the call's dim or axis argument.
func AlongDim[T any](apply func(c *ops.Call, d int) (T, error)) func(*ops.Call) (T, error) {
	return func(c *ops.Call) (none T, err error) {
		d, err := c.Axis(ops.ByFramework(c.Op.Framework, "dim", "axis"), c.X.Rank())
		if err != nil {
			return none, ops.As(missingDimException(c), err)
		}
		return apply(c, d)
	}
}

// missingDimException is what AlongDim's ops raise. Most of them check the rank or a count before they look at the dim.
func missingDimException(c *ops.Call) ops.Exception {
	switch name, _, _ := strings.Cut(strings.TrimPrefix(c.Op.Name(), "unsafe_"), "_"); { // select_copy raises as select does
	case c.Op.Framework == ops.NumPy && !c.Has("axis"), name == "unstack" && c.X.Rank() == 0:
		return ops.ValueError
	case name == "unstack":
		return ops.AxisError
	case c.Op.Framework == ops.Torch && c.X.Rank() == 0 && name != "unbind" && name != "select",
		name == "chunk" && !c.AtLeast(c.Size("chunks"), 1), name == "narrow" && !c.AtLeast(c.Size("length"), 0):
		return ops.RuntimeError
	}
	return ops.IndexError
}

func (splitter Splitter) outputs(c *ops.Call) (dim.Dim, bool, error) {
	p, err := AlongDim(splitter)(c)
	if err != nil {
		return dim.Dim{}, true, err
	}
	return p.Count(), true, nil
}

func (splitter Splitter) Run(c *ops.Call) (ops.Result, error) {
	p, err := AlongDim(splitter)(c)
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
		return ops.Result{}, ops.Raise(ops.IndexError, ops.OutOfRange, "there is no piece %v: %s gives %s", c.Size("pick"), c.Op.Name(), diag.Count(int(count), "piece"))
	}
	return ops.Result{}, ops.Raise(ops.IndexError, ops.OutOfRange, "there is no piece %v: %s gives too few", c.Size("pick"), c.Op.Name())
}

// SplitOp returns the row of an op that splits a dim. It adds pick to the signature.
func SplitOp(name, signature string, forms ops.Form, splitter Splitter, help string) ops.Op {
	return ops.Op{Names: name, Signature: signature + ", *, pick: int = 0", Forms: forms, Copies: ops.Never, Run: splitter.Run,
		Outputs: splitter.outputs, Help: help}
}

// FixedSplitOps returns the rows of hsplit, vsplit and dsplit.
func FixedSplitOps(signature string, forms ops.Form, index IndexRule) []ops.Op {
	return []ops.Op{
		SplitOp("hsplit", signature, forms, index.fixedDim(1, 1), "Split the second dim, or the only one, into equal sections or at the listed indices."),
		SplitOp("vsplit", signature, forms, index.fixedDim(0, 2), "As hsplit, along the first dim."),
		SplitOp("dsplit", signature, forms, index.fixedDim(2, 3), "As hsplit, along the third dim."),
	}
}

// fixedDim splits dim d, or the last dim if there are fewer, into equal sections.
func (index IndexRule) fixedDim(d, leastRank int) Splitter {
	return func(c *ops.Call, _ int) (Pieces, error) {
		if c.X.Rank() < leastRank {
			return Pieces{}, ops.Reject(ops.WrongRank, "%s needs at least %s, and this tensor has %d", c.Op.Name(), diag.Count(leastRank, "dim"), c.X.Rank())
		}
		return index.EqualSections(c, min(d, c.X.Rank()-1))
	}
}

// EqualSections is Sections, but a count must divide the dim's size.
func (index IndexRule) EqualSections(c *ops.Call, d int) (Pieces, error) {
	p, err := index.Sections(c, d)
	if err != nil && c.Op.Framework == ops.NumPy && c.Env.IsZero(c.Size("sections")) {
		err = ops.As(ops.ZeroDivisionError, err)
	}
	if size := c.X.Axes[d].Size; err == nil && !ops.IsSequence(c.Value("sections")) && !c.Env.NeedDivisible(size, p.Count()) {
		return Pieces{}, ops.Reject(ops.ShapeMismatch, "dim %d has size %v, which does not divide into %v equal sections", d, size, p.Count())
	}
	return p, err
}

// Sections is the Splitter of tensor_split and array_split. It takes a count of sections, or the indices between them.
func (index IndexRule) Sections(c *ops.Call, d int) (Pieces, error) {
	if indices, listed := ops.Items(c.Value("sections")); listed {
		bounds := slices.Concat([]ops.Value{nil}, indices, []ops.Value{nil})
		return CountedPieces(c, dim.Of(int64(len(indices)+1)), func(i dim.Dim) layout.Layout {
			return index.section(c, d, bounds[i.Number()], bounds[i.Number()+1])
		}), nil
	}
	count, size := c.Size("sections"), c.X.Axes[d].Size
	if !c.AtLeast(count, 1) {
		return Pieces{}, ops.Reject(ops.BadArgument, "the number of sections must be positive, and it is %v", count)
	}
	each := size.FloorDiv(count)
	start := func(i dim.Dim) dim.Dim { // if the size does not divide evenly, the first sections are one longer
		if c.Env.NeedDivisible(size, count) {
			return i.Mul(each)
		}
		return i.Mul(each).Add(c.Min(i, size.Sub(each.Mul(count))))
	}
	return CountedPieces(c, count, func(i dim.Dim) layout.Layout { return index.section(c, d, start(i), start(i.Add(dim.Of(1)))) }), nil
}

// section slices dim d. Only a step can make a slice fail, and a section has none.
func (index IndexRule) section(c *ops.Call, d int, start, stop ops.Value) layout.Layout {
	l, _, _ := index(c, c.X.Layout, d, ops.Slice{Start: start, Stop: stop})
	return l
}
