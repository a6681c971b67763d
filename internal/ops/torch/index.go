package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// maxIndexTuple is the length from which PyTorch no longer treats a list of lists as a tuple of indices.
const maxIndexTuple = 32

// indexItem is PyTorch's rules.IndexRule.
func indexItem(c *ops.Call, l layout.Layout, d int, item ops.Value) (layout.Layout, int, error) {
	// PyTorch allows a second "...", which can run past the last dim.
	if d > l.Rank() || d == l.Rank() && item != nil {
		return l, d, ops.Raise(ops.IndexError, ops.WrongRank, "the index runs past the tensor's last dim")
	}
	switch item := item.(type) {
	case dim.Dim:
		l, err := rules.Select(c, l, d, item)
		return l, d, err
	case ops.Slice:
		start, length, step, err := item.Resolve(c.Env, l.Axes[d].Size)
		if err == nil && !c.AtLeast(step, 1) {
			err = ops.Raise(ops.ValueError, ops.BadStrides, "PyTorch has no negative strides, so a slice's step must be positive; flip reverses a dim by copying")
		}
		if err != nil {
			return l, d, err
		}
		return l.Slice(d, start, length, step), d + 1, nil
	}
	return rules.Unsqueeze(l, d), d + 1, nil
}

// readIndex applies integers, slices and None first, and keeps the index arrays for the dims that are left.
func readIndex(c *ops.Call) (rules.Subscript, error) {
	items := rules.IndexItems(c)
	if list, ok := c.Value("index").(ops.List); ok && len(list) < maxIndexTuple && !ops.Every(list, ops.IsNumber) {
		items = list
	}
	s, err := rules.ReadSubscript(c, items, indexItem, addIndex)
	s.Adjacent = len(s.Indices) > 0 && s.Indices[len(s.Indices)-1].Dim-s.Indices[0].Dim == len(s.Indices)-1
	return s, err
}

func addIndex(c *ops.Call, s rules.Subscript, a rules.IndexArray) (rules.Subscript, error) {
	switch {
	case a.Rank() == 0 && !a.IsMask():
		return rules.AddInteger(c, s, a, indexItem)
	case !a.IsMask():
		if err := checkIndexDType(kernel.Operand{Layout: a.Layout, Role: "an index"}); err != nil {
			return s, ops.As(ops.IndexError, err)
		}
	}
	return rules.AddIndex(c, s, a)
}

// indexShape returns the shape that the index arrays broadcast to. PyTorch checks bounds as it reads each index, so an
// empty result checks none.
func indexShape(c *ops.Call, s rules.Subscript) ([]dim.Dim, error) {
	broadcast, err := c.Broadcast(s.Layouts()...)
	if err != nil || slices.ContainsFunc(broadcast, c.Env.IsZero) {
		return broadcast, ops.As(ops.IndexError, err)
	}
	if !slices.ContainsFunc(s.Indices, func(p rules.DimIndex) bool { return c.Env.IsZero(s.View.Axes[p.Dim].Size) }) && s.View.Empty(c.Env) {
		return broadcast, nil
	}
	return broadcast, rules.CheckBounds(c, s)
}

// getItem is a view if there are no index arrays. Otherwise its result has the strides of an elementwise op on the input
// and the index arrays, each expanded to the result's dims.
func getItem(c *ops.Call) (ops.Result, error) {
	s, err := readIndex(c)
	if err != nil {
		return ops.Result{}, err
	}
	if len(s.Indices) == 0 {
		return c.View(s.View)
	}
	broadcast, err := indexShape(c, s)
	if err != nil {
		return ops.Result{}, err
	}
	from, position := s.Subspace()
	spread := slices.Concat(ops.WithLeadingOnes(nil, position), broadcast, ops.WithLeadingOnes(nil, from.Rank()-position))
	for _, size := range slices.Backward(broadcast) {
		from = from.Insert(position, size, dim.Of(0))
	}
	operands := []layout.Layout{from}
	for _, p := range s.Indices {
		indices := p.Layout
		if !indices.HasShape(c.Env, broadcast) {
			indices = expanded(c, indices, broadcast)
		}
		if indices.DType != layout.Int64 {
			indices = indices.Preserved(c.Env, layout.Int64)
		}
		indices, _ = indices.ViewTorch(c.Env, spread)
		operands = append(operands, indices)
	}
	k := &kernel.Call{Call: c}
	widenIndices(k, s, broadcast)
	result := rules.Gather(c, s, broadcast, layout.ElementwiseTorch(c.Env, from.Shape(), c.X.DType, operands...))
	result.Hidden = k.Hidden
	return result, nil
}

// widenIndices records that int32 indices are converted to int64, after they are broadcast.
func widenIndices(k *kernel.Call, s rules.Subscript, broadcast []dim.Dim) {
	for _, p := range s.Indices {
		if p.DType == layout.Int32 {
			k.Cast(kernel.Operand{Layout: p.BroadcastTo(k.Env, broadcast), Role: "an index"}, layout.Int64)
		}
	}
}

// expanded is expand, to a shape that l is known to broadcast to.
func expanded(c *ops.Call, l layout.Layout, shape []dim.Dim) layout.Layout {
	result, _ := c.Delegate("expand", c.X.WithLayout(l), ops.TupleOf(shape))
	return result.Tensor.Layout
}

func setItem(k *kernel.Call) (ops.Result, error) {
	if k.Value("index") == ops.Bool(false) { // PyTorch returns before it looks at the value
		return k.Written()
	}
	if s := kernel.Must(readIndex(k.Call)); len(s.Indices) == 0 {
		assignToView(k, s.View)
	} else {
		assignAtIndices(k, s)
	}
	if k.X.DType.Integer() { // unlike in fill_, a float that is too large becomes infinite
		kernel.Check(rules.CheckTorchOverflow(k.Call, k.Value("value"), k.X.DType))
	}
	return k.Written()
}

func assignToView(k *kernel.Call, view layout.Layout) {
	value := kernel.Must(rules.AssignedValue(k, view.Rank()))
	if value.Tensor != nil && !value.HasShape(k.Env, view.Shape()) && k.CheckBroadcastsTo(value, view.Shape()) == nil {
		value.Tensor = value.Tensor.WithLayout(expanded(k.Call, value.Layout, view.Shape()))
	}
	kernel.Check(checkCopy(k, k.X.WithLayout(view), value))
}

func assignAtIndices(k *kernel.Call, s rules.Subscript) {
	broadcast := kernel.Must(indexShape(k.Call, s))
	widenIndices(k, s, broadcast)
	value := kernel.Must(rules.CheckAssignment(k, s, broadcast))
	// A single value under a single mask runs as masked_fill_, which converts the dtype.
	if len(s.Indices) == s.MaskRank && k.Env.IsOne(value.Count()) {
		k.RejectIf(s.ByteMask, ops.WrongDType, "to write a single value, the mask must be bool, not uint8")
		kernel.Check(k.CheckDType(k.X.DType, kernel.AnyDType))
	} else if value.Number == nil {
		kernel.Check(checkSameDType(k.Operand(k.X, "the tensor"), value))
	}
	kernel.Check(checkNotWideUnsigned(k.X.DType))
}
