package numpy

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func orderOps() []ops.Op {
	return []ops.Op{
		{Names: "T", Signature: "x", Forms: ops.Attribute, Copies: ops.Never, Run: rules.ReverseDims, Help: "Reverse the order of all axes."},
		{Names: "mT", Signature: "x", Forms: ops.Attribute, Copies: ops.Never, Run: rules.SwapLastTwo, Help: "Swap the last two axes."},
		{Names: "matrix_transpose", Signature: "x", Forms: ops.Function, Copies: ops.Never, Run: rules.SwapLastTwo, Counterpart: "mT", Help: "As mT."},
		{Names: "transpose", Signature: "x, *axes: ints = None", Forms: ops.Method | ops.Function, Copies: ops.Never, Run: transpose,
			Counterpart: "permute", Help: "Put the axes in the given order, or reverse them."},
		{Names: "permute_dims", Signature: "x, axes: ints = None", Forms: ops.Function, Copies: ops.Never, Run: transpose,
			Counterpart: "permute", Help: "As transpose."},
		{Names: "swapaxes", Signature: "x, axis1: int, axis2: int", Forms: ops.Method | ops.Function, Copies: ops.Never, Run: swapAxes,
			Help: "Swap two axes."},
		{Names: "moveaxis", Signature: "x, source: ints, destination: ints", Forms: ops.Function, Copies: ops.Never, Run: moveAxes,
			Help: "Move axes to new places; the others keep their order."},
		{Names: "rollaxis", Signature: "x, axis: int, start: int = 0", Forms: ops.Function, Copies: ops.Never, Run: rollAxis,
			Counterpart: "movedim", Help: "Move an axis to just before the one now at start."},
	}
}

func transpose(c *ops.Call) (ops.Result, error) {
	if !c.Has("axes") {
		return rules.ReverseDims(c)
	}
	return rules.Permute(c, c.Ints("axes"))
}

func swapAxes(c *ops.Call) (ops.Result, error) {
	a, b, err := c.AxisPair("axis1", "axis2", c.X.Rank())
	if err != nil {
		return ops.Result{}, err
	}
	return c.View(c.X.Swap(a, b))
}

func moveAxes(c *ops.Call) (ops.Result, error) {
	result, err := rules.MoveDims(c, c.X.Rank())
	if err == nil && c.X.Scalar { // np.moveaxis calls the scalar's transpose, which returns a scalar
		return c.Delegate("transpose", c.X)
	}
	return result, err
}

func rollAxis(c *ops.Call) (ops.Result, error) {
	rank, place := c.X.Rank(), c.Int("start")
	d, err := c.Axis("axis", rank)
	if err == nil && place != rank {
		place, err = ops.WrapAxis(place, rank)
	}
	if err != nil {
		return ops.Result{}, err
	}
	if d < place {
		place--
	}
	return c.Delegate("moveaxis", c.X, dim.Of(int64(d)), dim.Of(int64(place)))
}
