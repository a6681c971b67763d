package ops

import "github.com/tlayout/tlayout/internal/dim"

func numpyOrderOps() []Op {
	return []Op{
		{Names: "T", Signature: "x", Forms: Attribute, Copies: Never, Run: reverseDims, Help: "Reverse the order of all axes."},
		{Names: "mT", Signature: "x", Forms: Attribute, Copies: Never, Run: swapLastTwo, Help: "Swap the last two axes."},
		{Names: "matrix_transpose", Signature: "x", Forms: Function, Copies: Never, Run: swapLastTwo, Counterpart: "mT", Help: "As mT."},
		{Names: "transpose", Signature: "x, *axes: ints = None", Forms: Method | Function, Copies: Never, Run: numpyTranspose,
			Counterpart: "permute", Help: "Put the axes in the given order, or reverse them."},
		{Names: "permute_dims", Signature: "x, axes: ints = None", Forms: Function, Copies: Never, Run: numpyTranspose,
			Counterpart: "permute", Help: "As transpose."},
		{Names: "swapaxes", Signature: "x, axis1: int, axis2: int", Forms: Method | Function, Copies: Never, Run: numpySwapAxes,
			Help: "Swap two axes."},
		{Names: "moveaxis", Signature: "x, source: ints, destination: ints", Forms: Function, Copies: Never, Run: numpyMoveAxes,
			Help: "Move axes to new places; the others keep their order."},
		{Names: "rollaxis", Signature: "x, axis: int, start: int = 0", Forms: Function, Copies: Never, Run: numpyRollAxis,
			Counterpart: "movedim", Help: "Move an axis to just before the one now at start."},
	}
}

func numpyTranspose(c *Call) (Result, error) {
	if !c.Has("axes") {
		return reverseDims(c)
	}
	return c.permuted(c.integers("axes"))
}

func numpySwapAxes(c *Call) (Result, error) {
	a, b, err := c.axisPair("axis1", "axis2", c.X.Rank())
	if err != nil {
		return Result{}, err
	}
	return c.view(c.X.Swap(a, b))
}

func numpyMoveAxes(c *Call) (Result, error) {
	result, err := c.moveDims(c.X.Rank())
	if err == nil && c.X.Scalar { // it ends in the scalar's own method, which gives a scalar
		return c.delegate("transpose", c.X)
	}
	return result, err
}

func numpyRollAxis(c *Call) (Result, error) {
	rank, place := c.X.Rank(), c.integer("start")
	d, err := axis(c.integer("axis"), rank)
	if err == nil && place != rank {
		place, err = axis(place, rank)
	}
	if err != nil {
		return Result{}, err
	}
	if d < place {
		place--
	}
	return c.delegate("moveaxis", c.X, dim.Of(int64(d)), dim.Of(int64(place)))
}
