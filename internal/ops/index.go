package ops

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/syntax"
)

func indexOps(run func(*Call) (Result, error)) []Op {
	return []Op{{Names: syntax.IndexOp, Signature: "x, index: any", Forms: Builtin, Syntax: "x[…]", Copies: May, Run: run,
		Help: "Written [0, 1:, ::2, None, ...]. Integers, slices, None and ... give a view; lists and tensors copy."}}
}

// indexItems returns the parts of a subscript, and whether all are basic.
func (c *Call) indexItems() (items []Value, basic bool) {
	items, isTuple := c.Value("index").(Tuple)
	if !isTuple {
		items = []Value{c.Value("index")}
	}
	return items, all(items, isBasicIndex)
}

// spareDims returns how many dims the basic items leave for "..." to stand for, and how often it occurs.
func (c *Call) spareDims(items []Value) (spare, ellipses int, err error) {
	spare = c.X.Rank()
	added := 0
	for _, item := range items {
		switch item.(type) {
		case Ellipsis:
			ellipses++
		case nil:
			added++
		default:
			spare--
		}
	}
	if spare < 0 {
		return 0, 0, reject(wrongRank, "the index names %s, and the tensor has %d", diag.Count(c.X.Rank()-spare, "dim"), c.X.Rank())
	}
	if added > layout.MaxRank {
		return 0, 0, TooManyDims(added)
	}
	return spare, ellipses, nil
}

// applyItems walks basic items along the dims with a framework's rule for one item. Each "..." skips spare dims.
func applyItems(l layout.Layout, items []Value, spare int, apply func(layout.Layout, int, Value) (layout.Layout, int, error)) (layout.Layout, error) {
	var err error
	for i, d := 0, 0; i < len(items) && err == nil; i++ {
		if _, skips := items[i].(Ellipsis); skips {
			d += spare
		} else {
			l, d, err = apply(l, d, items[i])
		}
	}
	return l, err
}

func torchIndex(c *Call) (Result, error) {
	items, basic := c.indexItems()
	if !basic {
		return torchAdvancedIndex(c, items)
	}
	spare, _, err := c.spareDims(items)
	if err != nil {
		return Result{}, err
	}
	l, err := applyItems(c.X.Layout, items, spare, c.torchIndexItem)
	if err != nil {
		return Result{}, err
	}
	return c.view(l)
}

// torchIndexItem applies an integer, a slice or None at dim d, and returns the dim for the next item.
func (c *Call) torchIndexItem(l layout.Layout, d int, item Value) (layout.Layout, int, error) {
	// Each "..." skips all spare dims, so a second one can run off the end.
	if d > l.Rank() || d == l.Rank() && item != nil {
		return l, d, reject(wrongRank, "the index runs past the tensor's last dim")
	}
	switch item := item.(type) {
	case dim.Dim:
		l, err := c.selected(l, d, item)
		return l, d, err
	case Slice:
		start, length, step, err := c.resolveSlice(item, l.Axes[d].Size)
		if err == nil && !c.atLeast(step, 1) {
			err = reject(badStrides, "PyTorch has no negative strides, so a slice's step must be positive; flip reverses a dim by copying")
		}
		if err != nil {
			return l, d, err
		}
		return l.Slice(d, start, length, step), d + 1, nil
	}
	return unsqueezed(l, d), d + 1, nil
}

func numpyIndex(c *Call) (Result, error) {
	items, basic := c.indexItems()
	if !basic {
		return numpyAdvancedIndex(c, items)
	}
	spare, ellipses, err := c.spareDims(items)
	if ellipses > 1 {
		return Result{}, reject(badArgument, "an index may hold only one ...")
	}
	if err != nil {
		return Result{}, err
	}
	l, err := applyItems(c.X.Layout, items, spare, c.numpyIndexItem)
	if err != nil {
		return Result{}, err
	}
	if l.Rank() == 0 && ellipses == 0 {
		return c.asScalar(l)
	}
	return c.view(l)
}

// numpyIndexItem applies an integer, a slice or None at dim d, and returns the dim for the next item.
func (c *Call) numpyIndexItem(l layout.Layout, d int, item Value) (layout.Layout, int, error) {
	switch item := item.(type) {
	case dim.Dim:
		l, err := c.selected(l, d, item)
		return l, d, err
	case Slice:
		start, length, step, err := c.resolveSlice(item, l.Axes[d].Size)
		if err != nil {
			return l, d, err
		}
		if c.isZero(length) {
			start, step = dim.Of(0), dim.Of(1)
		}
		return l.Slice(d, start, length, step), d + 1, nil
	}
	return l.Insert(d, dim.Of(1), dim.Of(0)), d + 1, nil
}

// selected removes dim d at an index that may count from the end.
func (c *Call) selected(l layout.Layout, d int, index dim.Dim) (layout.Layout, error) {
	size, position := l.Axes[d].Size, index
	if c.Env.Less(index, dim.Of(0)) {
		position = index.Add(size)
	}
	if !c.atLeast(position, 0) || !c.Env.NeedLessEq(position, size.Sub(dim.Of(1))) {
		return l, reject(outOfRange, "index %v is out of range for a dim of size %v", index, size)
	}
	return l.Select(d, position), nil
}

// Resolve applies Python's rules for a slice to a dim of the given size.
func (s Slice) Resolve(env *dim.Env, size dim.Dim) (start, length, step dim.Dim, err error) {
	return (&Call{Env: env}).resolveSlice(s, size)
}

func (c *Call) resolveSlice(s Slice, size dim.Dim) (start, length, step dim.Dim, err error) {
	one := dim.Of(1)
	if step = one; s.Step != nil {
		step, _ = s.Step.(dim.Dim)
	}
	if c.isZero(step) {
		return start, length, step, reject(badArgument, "a slice's step cannot be 0")
	}
	var span, pace dim.Dim
	if c.atLeast(step, 1) {
		low, high := dim.Of(0), size
		start = c.clampBound(s.Start, low, low, high, size)
		span, pace = c.clampBound(s.Stop, high, low, high, size).Sub(start), step
	} else {
		low, high := dim.Of(-1), size.Sub(one)
		start = c.clampBound(s.Start, high, low, high, size)
		span, pace = start.Sub(c.clampBound(s.Stop, low, low, high, size)), step.Neg()
	}
	if c.atLeast(span, 0) {
		length = span.Sub(one).Add(pace).FloorDiv(pace)
	}
	return start, length, step, nil
}

func (c *Call) clampBound(bound Value, fallback, low, high, size dim.Dim) dim.Dim {
	position, given := bound.(dim.Dim)
	switch {
	case !given:
		return fallback
	case c.atLeast(position, 0):
		return c.atMost(position, high)
	case c.Env.NeedLessEq(low, position.Add(size)):
		return position.Add(size)
	}
	return low
}
