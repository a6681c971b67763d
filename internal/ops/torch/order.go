package torch

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func orderOps() []ops.Op {
	return []ops.Op{
		{Names: "T", Signature: "x", Forms: ops.Attribute, Copies: ops.Never, Run: rules.ReverseDims,
			Help: "Reverse the order of all dims."},
		{Names: "t", Signature: "x", Forms: ops.Method | ops.Function, Copies: ops.Never, Run: matrixTranspose, Counterpart: "T",
			Help: "Transpose a tensor of at most two dims."},
		{Names: "mT", Signature: "x", Forms: ops.Attribute, Copies: ops.Never, Run: batchTranspose,
			Help: "Swap the last two dims."},
		{Names: "mH", Signature: "x", Forms: ops.Attribute, Copies: ops.Never, Run: realOnly(batchTranspose), Counterpart: "mT",
			Help: "As mT, for a real tensor."},
		{Names: "adjoint", Signature: "x", Forms: ops.Method | ops.Function, Copies: ops.Never, Run: realOnly(batchTranspose), Counterpart: "mT",
			Help: "As mH."},
		{Names: "transpose swapaxes swapdims", Signature: "x, dim0|axis0: int, dim1|axis1: int", Forms: ops.Method | ops.Function,
			Copies: ops.Never, Run: transpose, Counterpart: "swapaxes",
			Help: "Swap two dims."},
		{Names: "permute", Signature: "x, *dims: [ints]", Forms: ops.Method | ops.Function, Copies: ops.Never, Run: permute, Counterpart: "transpose",
			Help: "Put the dims in the given order."},
		{Names: "movedim moveaxis", Signature: "x, source: ints, destination: ints", Forms: ops.Method | ops.Function,
			Copies: ops.Never, Run: moveDim, InPython: checkMoveDimOverload, Counterpart: "moveaxis",
			Help: "Move dims to new places; the others keep their order."},
	}
}

func checkMoveDimOverload(c *ops.Call) *diag.Error {
	if ops.IsSequence(c.Value("source")) != ops.IsSequence(c.Value("destination")) {
		return diag.Errorf(diag.Syntax, "%s takes two integers or two tuples, and not one of each", c.Op.Called())
	}
	return nil
}

func matrixTranspose(c *ops.Call) (ops.Result, error) {
	if c.X.Rank() > 2 {
		return ops.Result{}, ops.Reject(ops.WrongRank, "t takes at most 2 dims, and this tensor has %d; mT swaps the last two", c.X.Rank())
	}
	return rules.ReverseDims(c)
}

func batchTranspose(c *ops.Call) (ops.Result, error) {
	if c.X.Rank() == 0 {
		return c.View(c.X.Layout)
	}
	return rules.SwapLastTwo(c)
}

func transpose(c *ops.Call) (ops.Result, error) {
	a, b, err := c.AxisPair("dim0", "dim1", wrapRank(c.X))
	if err != nil {
		return ops.Result{}, err
	}
	if a == b {
		return c.View(c.X.Layout)
	}
	return c.View(c.X.Swap(a, b))
}

func permute(c *ops.Call) (ops.Result, error) { return rules.Permute(c, c.Ints("dims")) }

func moveDim(c *ops.Call) (ops.Result, error) { return rules.MoveDims(c, wrapRank(c.X)) }
