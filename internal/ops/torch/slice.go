package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func sliceOps() []ops.Op {
	return []ops.Op{
		{Names: "narrow", Signature: "x, dim: int, start: size, length: size", Forms: methodAndFunction, Copies: ops.Never, Run: rules.AlongDim(narrow),
			Counterpart: "slices such as [1:3]", Help: "Keep a range of one dim. Unlike a slice, it must fit."},
		{Names: "select", Signature: "x, dim: int, index: size", Forms: methodAndFunction, Copies: ops.Never, Run: rules.AlongDim(selectIndex),
			Counterpart: "indices such as [:, 0]", Help: "Fix one dim's index and drop the dim."},
		{Names: "diagonal", Signature: "x, offset: size = 0, dim1: int = 0, dim2: int = 1", Forms: methodAndFunction, Copies: ops.Never,
			Run: diagonal, Help: "Replace two dims with their diagonal, as the last dim."},
		{Names: "unfold", Signature: "x, dimension|(dim): int, size: size, step: size", Forms: ops.Method, Copies: ops.Never, Run: unfold,
			Counterpart: "sliding_window_view", Help: "Slide a window along one dim; the window is the new last dim."},
		{Names: "as_strided", Signature: "x, size|(shape): [sizes], stride|(strides): [sizes], storage_offset|(offset): size = None",
			Forms: methodAndFunction, Copies: ops.Never, Run: asStrided, ReadsStorage: true,
			Help: "Take any shape and strides (in elements) within the storage."},
	}
}

func narrow(c *ops.Call, d int) (ops.Result, error) {
	size, start, length := c.X.Axes[d].Size, c.Size("start"), c.Size("length")
	if !c.AtLeast(start, 0) {
		start = start.Add(size)
	}
	if !c.AtLeast(start, 0) || !c.AtLeast(length, 0) || !c.Env.NeedLessEq(start.Add(length), size) {
		exception := ops.RuntimeError
		if c.AtLeast(length, 0) && (c.Env.IsNegative(start) || c.Env.Less(size, start)) {
			exception = ops.IndexError
		}
		return ops.Result{}, ops.Raise(exception, ops.OutOfRange, "start %v and length %v do not fit in a dim of size %v", c.Size("start"), length, size)
	}
	return c.View(c.X.Slice(d, start, length, dim.Of(1)))
}

func selectIndex(c *ops.Call, d int) (ops.Result, error) {
	l, err := rules.Select(c, c.X.Layout, d, c.Size("index"))
	if err != nil {
		return ops.Result{}, err
	}
	return c.View(l)
}

func diagonal(c *ops.Call) (ops.Result, error) { return rules.Diagonal(c, "dim1", "dim2", 1) }

func unfold(c *ops.Call) (ops.Result, error) {
	d, err := c.Axis("dimension", wrapRank(c.X))
	if err != nil {
		return ops.Result{}, err
	}
	l, size, step := c.X.Layout, c.Size("size"), c.Size("step")
	if l.Rank() == 0 {
		l = rules.Unsqueeze(l, 0)
	}
	if err := rules.CheckWindow(c, size, l.Axes[d].Size); err != nil {
		return ops.Result{}, err
	}
	if !c.AtLeast(step, 1) {
		return ops.Result{}, ops.Reject(ops.BadArgument, "the step must be positive, and it is %v", step)
	}
	if l = l.Windows(d, size, step); c.X.Rank() == 0 {
		l = l.Select(0, dim.Of(0))
	}
	return c.View(l)
}

func asStrided(c *ops.Call) (ops.Result, error) {
	offset, item := c.X.Offset, c.X.DType.Size()
	if c.Has("storage_offset") {
		offset = c.Size("storage_offset").Scale(item)
	}
	l, err := c.StridedLayout(c.Sizes("size"), c.Sizes("stride"), item, offset, c.X.DType)
	if err != nil {
		return ops.Result{}, err
	}
	available := c.X.Storage.Bytes
	if c.X.Borrowed != nil {
		available = c.X.Borrowed.Bytes
	}
	if _, end := l.Extent(c.Env); !c.Env.NeedLessEq(end, available) {
		return ops.Result{}, ops.Reject(ops.OutOfRange, "the view needs a storage of %v bytes, and this one has %v", end, available)
	}
	return c.View(l)
}

func splitOps() []ops.Op {
	row := func(name, signature string, splitter rules.Splitter, counterpart, help string) ops.Op {
		op := rules.SplitOp(name, signature, methodAndFunction, splitter, help)
		op.Counterpart, op.Run = counterpart, func(c *ops.Call) (ops.Result, error) {
			result, err := splitter.Run(c)
			if err == nil {
				result.Tensor.Sibling = true // autograd treats these views as the outputs of one op
			}
			return result, err
		}
		return op
	}
	const sections = "x, sections|indices|(indices_or_sections): sizes"
	return slices.Concat([]ops.Op{
		row("split", "x, split_size|split_size_or_sections: sizes, dim: int = 0", split, "slices such as [:, 2:4]",
			"Split a dim into pieces of one size, or of the listed sizes; pick chooses one."),
		row("split_with_sizes", "x, (split_size)|split_sizes: [sizes], dim: int = 0", split, "", "As split, with the sizes listed."),
		row("chunk", "x, chunks: size, dim: int = 0", chunk, "slices such as [:, 2:4]",
			"Split a dim into at most this many equal pieces; pick chooses one."),
		row("unbind", "x, dim: int = 0", unbind, "indices such as [0]", "Take each index of a dim, dropping the dim; pick chooses one."),
	}, rules.FixedSplitOps(sections, methodAndFunction, indexItem), []ops.Op{tensorSplitOp(sections)})
}

func tensorSplitOp(sections string) ops.Op {
	op := rules.SplitOp("tensor_split", sections+", dim|axis: int = 0", methodAndFunction, tensorSplit,
		"Split into nearly equal sections, or at the listed indices; pick chooses one.")
	op.Signature += ", _at: tensor = ..."
	op.Overload = func(args []ops.Arg) []ops.Arg {
		if len(args) < 2 || args[1].Keyword != "" || !ops.Is[*ops.Tensor](args[1].Value) {
			return args
		}
		return slices.Concat(args[:1], []ops.Arg{{Value: ops.Tuple{}}}, args[2:], []ops.Arg{{Keyword: "_at", Value: args[1].Value, Span: args[1].Span}})
	}
	return op
}

// tensorSplit reads the count or the indices from a tensor, if they are given as one.
func tensorSplit(c *ops.Call, d int) (rules.Pieces, error) {
	if at := c.Tensor("_at"); at != nil {
		if at.DType != layout.Int64 || at.Rank() > 1 || at.Device != "" {
			return rules.Pieces{}, ops.Reject(ops.BadArgument, "tensor_split takes a tensor only of int64, on the CPU, and of at most one dim")
		}
		values := c.Elements(at)
		switch {
		case values == nil:
			return rules.Pieces{}, ops.DependsOnData("where tensor_split cuts")
		case at.Rank() == 0:
			c = c.With("sections", values[0])
		default:
			c = c.With("sections", ops.Tuple(values))
		}
	}
	return rules.IndexRule(indexItem).Sections(c, d)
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
	case c.Env.IsZero(size) && c.AtLeast(each, 0):
		return emptyPieces(c, dim.Of(1)), nil
	case !c.AtLeast(each, 1):
		return rules.Pieces{}, ops.Reject(ops.BadArgument, "a dim of size %v cannot be split into pieces of %v", size, each)
	}
	return splitBySize(c, d, each), nil
}

func chunk(c *ops.Call, d int) (rules.Pieces, error) {
	chunks, size := c.Size("chunks"), c.X.Axes[d].Size
	switch {
	case !c.AtLeast(chunks, 1):
		return rules.Pieces{}, ops.Reject(ops.BadArgument, "the number of chunks must be positive, and it is %v", chunks)
	case c.Env.IsZero(size):
		return emptyPieces(c, chunks), nil
	}
	each := ops.CeilDiv(size, chunks)
	p := splitBySize(c, d, each)
	fewer := p.Count
	p.Count = func() dim.Dim {
		if c.IsBelow(chunks.Plus(-1).Mul(each), size) {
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
	if total, size := ops.Sum(sections), c.X.Axes[d].Size; !c.Env.NeedEq(total, size) {
		return rules.Pieces{}, ops.Reject(ops.ShapeMismatch, "the sizes add up to %v, and dim %d has %v", total, d, size)
	}
	return rules.CountedPieces(c, dim.Of(int64(len(sections))), func(i dim.Dim) layout.Layout {
		return c.X.Slice(d, ops.Sum(sections[:i.Number()]), sections[i.Number()], dim.Of(1))
	}), nil
}
