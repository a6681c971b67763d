// Package rewrite finds ops that give the elements of an index map: views, and at most one copy.
//
// What it returns is a guess, which the caller must replay and verify.
package rewrite

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/indexmap"
	"github.com/tlayout/tlayout/internal/indexmap/radix"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// goal is what a rewrite must give: elements of a base, in a result's shape, after its conversions.
type goal struct {
	env         *dim.Env
	base        layout.Layout
	framework   ops.Framework // the base's
	detached    bool          // the result is outside autograd, which a replay shows only if the base requires grad
	elements    radix.Map     // from the result's row-major positions to the base's addresses
	result      *ops.Tensor
	conversions []indexmap.Conversion
	prelude     *script // makes the base out of the tensor that the calls start from
}

// Calls returns up to two ways to a path's result from its base, given the base's layout and the map from the result's
// row-major positions to addresses in it. The first copies as little as it can; the second gives a copy of its own.
func Calls(p indexmap.Path, base layout.Layout, elements radix.Map) (ways [][]graph.Call) {
	g, reachable := goal{
		env: p.Graph.Env, base: base, framework: p.Start().Framework, detached: p.Detaches(),
		elements: elements, result: p.Result(), conversions: p.Conversions(),
	}.inResultItems()
	if !reachable {
		return nil
	}
	for _, ownStorage := range [...]bool{false, true} {
		if calls, ok := g.calls(ownStorage); ok && (ways == nil || !slices.EqualFunc(ways[0], calls, graph.Call.Equal)) {
			ways = append(ways, calls)
		}
	}
	return ways
}

// inResultItems reads the base's bytes as the result's dtype first, where the two differ in size.
func (g goal) inResultItems() (goal, bool) {
	item := g.result.ItemSize()
	if len(g.conversions) > 0 || g.result.Empty(g.env) || dim.Identical(item, g.base.ItemSize()) {
		return g, true
	}
	w := g.script()
	if !g.lastDimHolds(item) && g.base.Dense(g.env) {
		w.permute(g.base.StrideOrder(g.env))
		g.base = layout.Strided([]dim.Dim{g.base.Count()}, []dim.Dim{g.base.ItemSize()}, g.base.Offset, g.base.DType)
		w.reshape(g.base.Shape())
	}
	if !g.lastDimHolds(item) {
		return g, false
	}
	w.add("view", ops.Arg{Value: g.result.DType})
	last := g.base.Rank() - 1
	g.base = g.base.WithAxis(last, g.base.Axes[last].Size.Mul(g.base.ItemSize()).FloorDiv(item), item)
	g.base.DType, g.prelude = g.result.DType, w
	return g, true
}

// lastDimHolds reports whether the base's last dim is a whole number of items of this size, without gaps.
func (g goal) lastDimHolds(item dim.Dim) bool {
	if g.base.Rank() == 0 {
		return false
	}
	last := g.base.Axes[g.base.Rank()-1]
	return g.env.Eq(last.Stride, g.base.ItemSize()) && g.env.IsZero(last.Size.Mul(last.Stride).Mod(item))
}

// calls writes the goal afresh: views of the base, and at most one copy where they cannot do. With ownStorage the
// result is a copy in the original's format; without, it copies as little as it can, and stretches afterwards.
func (g goal) calls(ownStorage bool) ([]graph.Call, bool) {
	if g.result.Empty(g.env) {
		return g.finish(g.nothing()), !ownStorage
	}
	shape, elements := g.result.Shape(), g.elements
	if !ownStorage {
		shape, elements = g.withoutRepeats()
	}
	view, conflict := elements.AsLayout().ViewTorch(g.env, shape)
	view.DType = g.base.DType
	w, ok := g.reach(elements, shape)
	if !ok && conflict == nil && !ownStorage {
		w, ok = g.strided(view)
	}
	if !ok {
		return nil, false
	}
	contiguous := conflict == nil && view.Contiguous(g.env)
	for i, c := range g.conversions {
		w.convert(c, i == 0 && (conflict != nil || ownStorage && !contiguous && g.result.Contiguous(g.env)))
	}
	w.reshape(shape)
	if ownStorage && conflict == nil && len(g.conversions) == 0 {
		w.copyLike(g.result, contiguous)
	}
	return g.finish(w), true
}

// nothing starts a script that has the shape of an empty result.
func (g goal) nothing() *script {
	w := g.script()
	if g.base.Rank() == 0 {
		w.reshape([]dim.Dim{dim.Of(1)})
	}
	w.index(ops.Tuple{ops.Slice{Stop: dim.Of(0)}}, append([]dim.Dim{dim.Of(0)}, w.shape[1:]...))
	for _, c := range g.conversions {
		w.convert(c, false)
	}
	w.reshape(g.result.Shape())
	return w
}

// finish stretches what a script has so far to the result's shape, and gives it the result's dtype and framework.
func (g goal) finish(w *script) []graph.Call {
	w.expand(g.result.Shape())
	if len(g.conversions) == 0 && g.result.DType != g.base.DType {
		w.add("view", ops.Arg{Value: g.result.DType})
	}
	if w.numpy && g.result.Framework == ops.Torch {
		w.add(ops.FromNumPy)
	}
	return w.calls
}

// script starts a script on the base. If either end is NumPy's the views are too, since it has every stride.
func (g goal) script() *script {
	w := &script{env: g.env, framework: g.framework, numpy: g.framework == ops.NumPy || g.result.Framework == ops.NumPy, shape: g.base.Shape()}
	if g.prelude != nil {
		w.calls, w.framework = slices.Clone(g.prelude.calls), g.prelude.framework
		return w
	}
	if g.detached && g.framework == ops.Torch {
		w.add("detach")
	}
	if w.numpy && g.framework == ops.Torch {
		w.add("numpy")
		w.framework = ops.NumPy
	}
	return w
}

// withoutRepeats shrinks to 1 each dim of the result along which nothing changes.
func (g goal) withoutRepeats() ([]dim.Dim, radix.Map) {
	positions := radix.RowMajor(g.env, g.result.Shape())
	for d, a := range positions.Axes {
		covers := func(repeat radix.Digit) bool {
			if !g.env.IsZero(repeat.Stride) {
				return false
			}
			_, below := radix.Divide(g.env, a.Stride, repeat.Place)
			_, above := radix.Divide(g.env, repeat.Place.Mul(repeat.Size), a.Stride.Mul(a.Size))
			return g.env.IsZero(below) && g.env.IsZero(above)
		}
		if slices.ContainsFunc(g.elements.Digits, covers) {
			positions = positions.WithAxis(d, dim.Of(1), a.Stride)
		}
	}
	if fewer, ok := radix.Compose(g.env, g.elements, radix.Of(g.env, positions).Merged(g.env)); ok {
		return positions.Shape(), fewer
	}
	return g.result.Shape(), g.elements
}

// reach carves the elements out of the base's own dims, or else out of its dims merged in the order of memory.
func (g goal) reach(elements radix.Map, shape []dim.Dim) (*script, bool) {
	w := g.script()
	if w.carve(g.base, elements, shape) {
		return w, true
	}
	w = g.script()
	base := w.forwards(g.base)
	if order := base.StrideOrder(g.env); !base.Contiguous(g.env) {
		w.permute(order)
		base = base.Permute(order)
	}
	base = radix.Of(g.env, base).Merged(g.env).AsLayout()
	w.reshape(base.Shape())
	return w, w.carve(base, elements, shape)
}

// strided is the last resort for a view that no ordinary ops give.
func (g goal) strided(view layout.Layout) (*script, bool) {
	w := g.script()
	shape := ops.Arg{Value: ops.TupleOf(view.Shape())}
	for d, a := range view.Axes {
		if g.env.IsOne(a.Size) {
			view = view.WithAxis(d, a.Size, dim.Of(0))
		}
	}
	if !w.numpy {
		strides, _ := view.Strides()
		offset, _ := view.InElements(view.Offset)
		w.add("as_strided", shape, ops.Arg{Value: ops.TupleOf(strides)}, ops.Arg{Value: offset})
		w.shape = view.Shape()
		return w, view.WholeElements()
	}
	// NumPy's takes no offset, so the array must start at the first element.
	if g.base.Empty(g.env) || !view.Offset.IsNumber() {
		return nil, false
	}
	first, held := indexmap.IndexOf(g.base, view.Offset.Number())
	if !held {
		return nil, false
	}
	var index ops.Tuple
	for _, start := range first {
		var rest ops.Slice
		if start > 0 {
			rest.Start = dim.Of(start)
		}
		index = append(index, rest)
	}
	w.index(index, nil)
	w.add("as_strided", shape, ops.Arg{Value: ops.TupleOf(view.ByteStrides())})
	w.shape = view.Shape()
	return w, true
}
