// Package rules has the rules and rows that PyTorch and NumPy share. Where their algorithms differ, each framework's
// package has its own function.
package rules

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

func ReverseDims(c *ops.Call) (ops.Result, error) { return c.View(c.X.Reversed()) }

// Swap swaps the dims that two arguments name. It checks them against rank.
func Swap(c *ops.Call, first, second string, rank int) (ops.Result, error) {
	a, b, err := c.AxisPair(first, second, rank)
	if err != nil {
		return ops.Result{}, err
	}
	if a == b {
		return c.View(c.X.Layout)
	}
	return c.View(c.X.Swap(a, b))
}

func SwapLastTwo(c *ops.Call) (ops.Result, error) {
	rank := c.X.Rank()
	if rank < 2 {
		return ops.Result{}, ops.Reject(ops.WrongRank, "%s needs at least 2 dims, and this tensor has %d", c.Op.Name(), rank)
	}
	return c.View(c.X.Swap(rank-2, rank-1))
}

func Permute(c *ops.Call, dims []int) (ops.Result, error) {
	if len(dims) != c.X.Rank() {
		return ops.Result{}, ops.Reject(ops.WrongRank, "%s must name every dim: it names %d, and the tensor has %s",
			c.Op.Name(), len(dims), diag.Count(c.X.Rank(), "dim"))
	}
	order, err := ops.WrapAxes(dims, c.X.Rank())
	if err != nil {
		return ops.Result{}, err
	}
	return c.View(c.X.Permute(order))
}

// MoveDims is movedim or moveaxis. It checks the source and destination arguments against rank.
func MoveDims(c *ops.Call, rank int) (ops.Result, error) {
	from, sourceErr := c.Axes("source", rank)
	to, err := c.Axes("destination", rank)
	err = cmp.Or(sourceErr, err)
	// PyTorch compares the counts before it looks at the dims, and NumPy after.
	if moved, places := len(c.Sizes("source")), len(c.Sizes("destination")); moved != places && (err == nil || c.Op.Framework == ops.Torch) {
		err = ops.Reject(ops.BadArgument, "%s to move, but %s", diag.Count(moved, "dim"), diag.Count(places, "destination"))
	}
	if err != nil {
		return ops.Result{}, err
	}
	order := slices.DeleteFunc(layout.RowMajor(c.X.Rank()), func(d int) bool { return slices.Contains(from, d) })
	for place := range c.X.Rank() {
		if i := slices.Index(to, place); i >= 0 {
			order = slices.Insert(order, place, from[i])
		}
	}
	return c.View(c.X.Permute(order))
}

// InferSize checks that a shape holds count elements, and replaces a -1 in it with the size that is left. NumPy takes any
// negative size for -1.
func InferSize(c *ops.Call, shape []dim.Dim, count dim.Dim) error {
	inferred, known := -1, dim.Of(1)
	for i, size := range shape {
		switch {
		case c.AtLeast(size, 0):
			known = known.Mul(size)
		case c.Op.Framework == ops.Torch && !c.Env.Eq(size, dim.Of(-1)):
			return ops.Reject(ops.BadArgument, "%v is not a valid size; only -1 is inferred", size)
		case inferred >= 0:
			return ops.Reject(ops.BadArgument, "only one size can be inferred, and shape %v asks for more", ops.Shape(shape))
		default:
			inferred = i
		}
	}
	switch {
	case inferred < 0 && c.Env.NeedEq(known, count):
		return nil
	case inferred < 0:
		return ops.Reject(ops.ShapeMismatch, "shape %v holds %v elements, not %v", ops.Shape(shape), known, count)
	case c.Env.IsZero(known):
		return ops.Reject(ops.ShapeMismatch, "the -1 in %v cannot be inferred, because the other sizes multiply to 0", ops.Shape(shape))
	case !c.Env.NeedDivisible(count, known):
		return ops.Reject(ops.ShapeMismatch, "shape %v cannot hold %v elements: that is not a multiple of %v", ops.Shape(shape), count, known)
	}
	shape[inferred] = count.FloorDiv(known)
	return nil
}

// Squeeze drops each chosen dim that has size 1.
func Squeeze(c *ops.Call, chosen func(d int) bool) layout.Layout {
	l := c.X.Layout
	for d := l.Rank() - 1; d >= 0; d-- {
		if chosen(d) && c.Env.IsOne(l.Axes[d].Size) {
			l = l.Select(d, dim.Of(0))
		}
	}
	return l
}

// Unsqueeze inserts a dim of size 1 at d. As in PyTorch, its stride is the size times the stride of the next dim.
func Unsqueeze(l layout.Layout, d int) layout.Layout {
	stride := l.ItemSize()
	if d < l.Rank() {
		stride = l.Axes[d].Size.Mul(l.Axes[d].Stride)
	}
	return l.Insert(d, dim.Of(1), stride)
}

func AtLeastOps() []ops.Op {
	row := func(name string, rank int, help string) ops.Op {
		run := func(c *ops.Call) (ops.Result, error) {
			if c.X.Rank() >= rank {
				return c.Same()
			}
			return c.View(atLeastND(c, c.X.Layout, rank))
		}
		return ops.Op{Names: name, Signature: "x", Forms: ops.Function, Copies: ops.Never, Run: run, Help: help}
	}
	return []ops.Op{
		row("atleast_1d", 1, "Give a 0-d tensor one dim."),
		row("atleast_2d", 2, "Add leading dims of size 1, up to two dims."),
		row("atleast_3d", 3, "As atleast_2d, then add a last dim of size 1, up to three dims."),
	}
}

// atLeastND adds dims of size 1 up to a rank of at most 3: in front up to rank 2, and at the end for rank 3.
func atLeastND(c *ops.Call, l layout.Layout, rank int) layout.Layout {
	indexesWithNone := c.Op.Framework == ops.NumPy && l.Rank() > 0 // a 0-d array is reshaped instead
	for l.Rank() < rank {
		d := 0
		if l.Rank() == 2 {
			d = 2
		}
		if indexesWithNone {
			l = l.Insert(d, dim.Of(1), dim.Of(0))
		} else {
			l = Unsqueeze(l, d)
		}
	}
	return l
}

// Diagonal returns the diagonal that the offset argument names. If its length is below shortest, it keeps the input's
// storage offset. That bound is 1 in PyTorch and 0 in NumPy.
func Diagonal(c *ops.Call, first, second string, shortest int64) (ops.Result, error) {
	a, b, err := c.AxisPair(first, second, c.X.Rank())
	if c.X.Rank() < 2 && c.Op.Framework == ops.NumPy {
		err = ops.As(ops.ValueError, err)
	} else if c.X.Rank() == 0 {
		a, b, err = c.AxisPair(first, second, 1)
	}
	if err != nil {
		return ops.Result{}, err
	}
	if a == b {
		return ops.Result{}, ops.Reject(ops.BadArgument, "a diagonal needs two different dims, and both are dim %d", a)
	}
	startA, startB := dim.Of(0), c.Size("offset")
	if !c.AtLeast(startB, 0) {
		startA, startB = startB.Neg(), startA
	}
	length := c.Min(c.X.Axes[a].Size.Sub(startA), c.X.Axes[b].Size.Sub(startB))
	if !c.AtLeast(length, shortest) {
		startA, startB, length = dim.Of(0), dim.Of(0), dim.Of(0)
	}
	return c.View(c.X.Diagonal(a, b, startA, startB, length))
}

func CheckWindow(c *ops.Call, window, size dim.Dim) error {
	if !c.AtLeast(window, 0) || !c.Env.NeedLessEq(window, size) {
		return ops.Reject(ops.OutOfRange, "a window of %v does not fit in a dim of size %v", window, size)
	}
	return nil
}

// ViewAsDType reads the input's bytes as another dtype. If the item size changes, so does the size of the last dim,
// and checkStrides applies the framework's conditions for that.
func ViewAsDType(c *ops.Call, dtype layout.DType, checkStrides func(*ops.Call, layout.DType) error) (ops.Result, error) {
	l, last, item := c.X.Layout, c.X.Rank()-1, dim.Of(dtype.Size())
	l.DType = dtype
	if dtype.Size() == c.X.DType.Size() {
		return c.View(l)
	}
	if last < 0 {
		return ops.Result{}, ops.Reject(ops.WrongRank, "a 0-d tensor of %s cannot be viewed as %s, which has another item size", c.X.DType, dtype)
	}
	if err := checkStrides(c, dtype); err != nil {
		return ops.Result{}, err
	}
	bytes := l.Axes[last].Size.Mul(c.X.ItemSize())
	if !c.Env.NeedDivisible(bytes, item) {
		return ops.Result{}, ops.Reject(ops.ShapeMismatch, "the last dim's %v bytes are not a whole number of %s elements", bytes, dtype)
	}
	return c.View(l.WithAxis(last, bytes.FloorDiv(item), item))
}

// AsPairs reads a complex layout as real numbers, with a last dim for the two parts.
func AsPairs(l layout.Layout) layout.Layout {
	l.DType = l.DType.RealPart()
	return l.Insert(l.Rank(), dim.Of(2), l.ItemSize())
}

func IsComplex(c *ops.Call) bool { return c.X.DType.Class() == layout.Complex }

func RealPart(c *ops.Call) (ops.Result, error) {
	if !IsComplex(c) {
		return c.Same()
	}
	return c.View(AsPairs(c.X.Layout).Select(c.X.Rank(), dim.Of(0)))
}

// ImagPart needs a complex input.
func ImagPart(c *ops.Call) (ops.Result, error) {
	return c.View(AsPairs(c.X.Layout).Select(c.X.Rank(), dim.Of(1)))
}
