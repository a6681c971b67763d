package rewrite

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/indexmap"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/syntax"
)

// script collects the calls of a rewrite, in one framework's ops. It leaves out those that would do nothing.
type script struct {
	env       *dim.Env
	numpy     bool // the views are NumPy's
	calls     []graph.Call
	framework ops.Framework // of the tensor so far
	shape     []dim.Dim     // after the last call
	// beforeReshape is the shape before the last call if that is a reshape, which a further one can replace.
	beforeReshape []dim.Dim
	reshaped      bool
}

func sizeArgs(sizes ...dim.Dim) []ops.Arg {
	return each.Map(sizes, func(size dim.Dim) ops.Arg { return ops.Arg{Value: size} })
}

func intArgs(numbers ...int) []ops.Arg {
	return each.Map(numbers, func(n int) ops.Arg { return ops.Arg{Value: dim.Of(int64(n))} })
}

func (w *script) add(name string, args ...ops.Arg) {
	for i, arg := range args {
		if size, ok := arg.Value.(dim.Dim); ok {
			args[i].Value = w.env.Simplify(size)
		}
	}
	op, _ := catalog.ForChain(w.framework, name, false) // every name here is in the catalog
	call := graph.Call{Op: op, Args: append([]ops.Arg{{}}, args...), Spelling: ops.AsChain}
	w.calls, w.reshaped = append(w.calls, call), false
}

func (w *script) either(torch, numpy string) string {
	if w.numpy {
		return numpy
	}
	return torch
}

func (w *script) hasShape(shape []dim.Dim) bool { return slices.EqualFunc(w.shape, shape, w.env.Eq) }

func (w *script) reshape(shape []dim.Dim) {
	w.undoReshape()
	if w.hasShape(shape) {
		return
	}
	if len(shape) == 0 {
		w.add("reshape", ops.Arg{Value: ops.Tuple{}})
	} else {
		w.add("reshape", sizeArgs(shape...)...)
	}
	w.beforeReshape, w.shape, w.reshaped = w.shape, shape, true
}

func (w *script) undoReshape() {
	if w.reshaped {
		w.calls, w.shape, w.reshaped = w.calls[:len(w.calls)-1], w.beforeReshape, false
	}
}

func (w *script) expand(shape []dim.Dim) {
	if w.hasShape(shape) {
		return
	}
	// Broadcasting adds leading dims by itself.
	if added := len(w.shape) - len(w.beforeReshape); added > 0 && slices.EqualFunc(w.shape[added:], w.beforeReshape, w.env.Eq) {
		w.undoReshape()
	}
	w.add(w.either("expand", "broadcast_to"), sizeArgs(shape...)...)
	w.shape = shape
}

func (w *script) permute(order []int) {
	moved := slices.DeleteFunc(layout.RowMajor(len(order)), func(i int) bool { return order[i] == i })
	w.shape = each.Map(order, func(d int) dim.Dim { return w.shape[d] })
	switch {
	case len(moved) == 0:
	case len(order) == 2:
		w.add("T")
	case len(moved) == 2:
		w.add(w.either("transpose", "swapaxes"), intArgs(moved...)...)
	default:
		w.add(w.either("permute", "transpose"), intArgs(order...)...)
	}
}

func (w *script) flip(dims []int) {
	switch {
	case len(dims) == 0:
	case w.numpy:
		index := slices.Repeat(ops.Tuple{ops.Slice{}}, dims[len(dims)-1]+1)
		for _, d := range dims {
			index[d] = ops.Slice{Step: dim.Of(-1)}
		}
		w.add(syntax.IndexOp, ops.Arg{Value: index})
	default:
		w.add("flip", intArgs(dims...)...)
	}
}

// convert writes a conversion, into row-major order if asked.
func (w *script) convert(c indexmap.Conversion, rowMajor bool) {
	var args []ops.Arg
	if c.Transfers {
		args = append(args, ops.Arg{Value: ops.Str(cmp.Or(c.Device, "cpu"))})
	}
	if c.From != c.To {
		args = append(args, ops.Arg{Value: c.To})
	}
	if rowMajor && w.numpy {
		args = append(args, ops.Arg{Keyword: "order", Value: ops.Str("C")})
	} else if rowMajor {
		args = append(args, ops.Arg{Keyword: "memory_format", Value: ops.ContiguousFormat})
	}
	w.add(w.either("to", "astype"), args...)
}

// copyLike writes a copy into the format of a tensor of the same shape.
func (w *script) copyLike(t *ops.Tensor, contiguousNow bool) {
	switch contiguous := t.Contiguous(w.env); {
	case contiguous && !contiguousNow:
		w.add(w.either("contiguous", "copy"))
	case !contiguous && w.numpy && t.FContiguous(w.env):
		w.add("copy", ops.Arg{Keyword: "order", Value: ops.Str("F")})
	case !contiguous && !w.numpy && t.Rank() == 4 && t.ChannelsLast(w.env):
		w.add("clone", ops.Arg{Keyword: "memory_format", Value: ops.ChannelsLast})
	default:
		w.add(w.either("clone", "copy"))
	}
}

// forwards flips the dims that have negative strides.
func (w *script) forwards(l layout.Layout) layout.Layout {
	var flipped []int
	for d, a := range l.Axes {
		if w.env.IsNegative(a.Stride) && !w.env.IsOne(a.Size) {
			l, flipped = l.Flip(d), append(flipped, d)
		}
	}
	w.flip(flipped)
	return l
}

// index writes a subscript without the whole slices at its end, and with "..." for a run of them at its start.
func (w *script) index(items ops.Tuple, shape []dim.Dim) {
	isWhole := func(v ops.Value) bool {
		s, isSlice := v.(ops.Slice)
		return isSlice && s.Start == nil && s.Stop == nil && s.Step == nil
	}
	first := slices.IndexFunc(items, func(v ops.Value) bool { return !isWhole(v) })
	if first < 0 {
		return
	}
	if first > 1 && !isWhole(items[len(items)-1]) {
		items = append(ops.Tuple{ops.Ellipsis{}}, items[first:]...)
	}
	for isWhole(items[len(items)-1]) {
		items = items[:len(items)-1]
	}
	w.add(syntax.IndexOp, ops.Arg{Value: items})
	w.shape = shape
}
