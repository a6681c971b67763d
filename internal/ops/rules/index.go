package rules

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/syntax"
)

// IndexOp returns the row of x[index].
func IndexOp(run ops.Rule) ops.Op {
	return ops.Op{Names: syntax.IndexOp, Signature: "x, index: any", Forms: ops.Builtin, Syntax: "x[…]", Copies: ops.May, Run: run,
		Help: "Written [0, 1:, ::2, None, ...]. Integers, slices, None and ... give a view; lists and tensors copy."}
}

// SetItemOp returns the row of x[index] = value.
func SetItemOp(rule kernel.Rule) ops.Op {
	return ops.Op{Names: "[]=", Signature: "x, index: any, value: any", Forms: ops.Builtin, Syntax: "x[…] = value", Copies: ops.Computes,
		Run: kernel.Run(rule), Help: "Written x[index] = value."}
}

// IndexItems returns the parts of a subscript, and whether all are basic.
func IndexItems(c *ops.Call) (items []ops.Value, basic bool) {
	items, isTuple := c.Value("index").(ops.Tuple)
	if !isTuple {
		items = []ops.Value{c.Value("index")}
	}
	return items, ops.Every(items, ops.IsBasicIndex)
}

// ellipsisDims returns how many dims the other items leave for "..." to stand for.
func ellipsisDims(c *ops.Call, items []ops.Value) (int, error) {
	indexed, added, ellipses := 0, 0, 0
	for _, item := range items {
		switch item.(type) {
		case ops.Ellipsis:
			ellipses++
		case nil:
			added++
		default:
			indexed++
		}
	}
	switch {
	case indexed > c.X.Rank():
		return 0, ops.Reject(ops.WrongRank, "the index names %s, and the tensor has %d", diag.Count(indexed, "dim"), c.X.Rank())
	case added > layout.MaxRank:
		return 0, ops.TooManyDims(added)
	case ellipses > 1 && c.Op.Framework == ops.NumPy:
		return 0, ops.Reject(ops.BadArgument, "an index may hold only one ...")
	}
	return c.X.Rank() - indexed, nil
}

// IndexRule applies an integer, a slice or None at dim d, and returns the dim for the next item.
type IndexRule func(c *ops.Call, l layout.Layout, d int, item ops.Value) (layout.Layout, int, error)

// BasicIndex applies integers, slices, None and "..." to the input, with a framework's rule for one item.
func BasicIndex(c *ops.Call, items []ops.Value, apply IndexRule) (layout.Layout, error) {
	l := c.X.Layout
	skipped, err := ellipsisDims(c, items)
	for i, d := 0, 0; i < len(items) && err == nil; i++ {
		if ops.Is[ops.Ellipsis](items[i]) {
			d += skipped
		} else {
			l, d, err = apply(c, l, d, items[i])
		}
	}
	return l, err
}

// Select removes dim d at an index that may count from the end.
func Select(c *ops.Call, l layout.Layout, d int, index dim.Dim) (layout.Layout, error) {
	size, position := l.Axes[d].Size, index
	if c.Env.Less(index, dim.Of(0)) {
		position = index.Add(size)
	}
	if !c.AtLeast(position, 0) || !c.Env.NeedLessEq(position, size.Sub(dim.Of(1))) {
		return l, ops.Reject(ops.OutOfRange, "index %v is out of range for a dim of size %v", index, size)
	}
	return l.Select(d, position), nil
}

// AssignedValue reads the right side of an assignment. Leading dims of size 1 are dropped, as both frameworks do.
func AssignedValue(k *kernel.Call, targetRank int) (kernel.Operand, error) {
	v := k.Value("value")
	if ops.IsSequence(v) && k.Op.Framework == ops.NumPy {
		made, err := FromData(k.Call, v)
		if err != nil {
			return kernel.Operand{}, err
		}
		v = made.Tensor
	}
	if !ops.IsNumber(v) && !ops.Is[*ops.Tensor](v) {
		return kernel.Operand{}, ops.Reject(ops.BadArgument, "%s cannot be assigned to a tensor's elements", diag.Clip(ops.Repr(v)))
	}
	value := k.Operand(v, "the value")
	for value.Rank() > targetRank && k.IsOne(value.Size(0)) {
		value.Layout = value.Select(0, dim.Of(0))
	}
	return value, nil
}
