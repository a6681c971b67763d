package ops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
)

func torchOrderOps() []Op {
	return []Op{
		{Names: "T", Signature: "x", Forms: Attribute, Copies: Never, Run: reverseDims,
			Help: "Reverse the order of all dims."},
		{Names: "t", Signature: "x", Forms: Method | Function, Copies: Never, Run: torchMatrixT, Counterpart: "T",
			Help: "Transpose a tensor of at most two dims."},
		{Names: "mT", Signature: "x", Forms: Attribute, Copies: Never, Run: torchBatchT,
			Help: "Swap the last two dims."},
		{Names: "mH", Signature: "x", Forms: Attribute, Copies: Never, Run: conjugating(torchBatchT), Counterpart: "mT",
			Help: "As mT, for a real tensor."},
		{Names: "adjoint", Signature: "x", Forms: Method | Function, Copies: Never, Run: conjugating(torchBatchT), Counterpart: "mT",
			Help: "As mH."},
		{Names: "transpose swapaxes swapdims", Signature: "x, dim0|axis0: int, dim1|axis1: int", Forms: Method | Function,
			Copies: Never, Run: torchTranspose, Counterpart: "swapaxes",
			Help: "Swap two dims."},
		{Names: "permute", Signature: "x, *dims: [ints]", Forms: Method | Function, Copies: Never, Run: torchPermute, Counterpart: "transpose",
			Help: "Put the dims in the given order."},
		{Names: "movedim moveaxis", Signature: "x, source: ints, destination: ints", Forms: Method | Function,
			Copies: Never, Run: torchMoveDims, InPython: checkMovedAlike, Counterpart: "moveaxis",
			Help: "Move dims to new places; the others keep their order."},
	}
}

func checkMovedAlike(c *Call) *diag.Error {
	if isSequence(c.Value("source")) != isSequence(c.Value("destination")) {
		return diag.Errorf(diag.Syntax, "%s takes two integers or two tuples, and not one of each", c.Op.Called())
	}
	return nil
}

func reverseDims(c *Call) (Result, error) { return c.view(c.X.Reversed()) }

func torchMatrixT(c *Call) (Result, error) {
	if c.X.Rank() > 2 {
		return Result{}, reject(wrongRank, "t takes at most 2 dims, and this tensor has %d; mT swaps the last two", c.X.Rank())
	}
	return reverseDims(c)
}

func torchBatchT(c *Call) (Result, error) {
	if c.X.Rank() == 0 {
		return c.view(c.X.Layout)
	}
	return swapLastTwo(c)
}

func swapLastTwo(c *Call) (Result, error) {
	rank := c.X.Rank()
	if rank < 2 {
		return Result{}, reject(wrongRank, "%s needs at least 2 dims, and this tensor has %d", c.Op.Name(), rank)
	}
	return c.view(c.X.Swap(rank-2, rank-1))
}

func torchTranspose(c *Call) (Result, error) {
	a, b, err := c.axisPair("dim0", "dim1", c.torchRank())
	if err != nil {
		return Result{}, err
	}
	if a == b {
		return c.view(c.X.Layout)
	}
	return c.view(c.X.Swap(a, b))
}

func torchPermute(c *Call) (Result, error) { return c.permuted(c.integers("dims")) }

func (c *Call) permuted(dims []int) (Result, error) {
	if len(dims) != c.X.Rank() {
		return Result{}, reject(wrongRank, "%s must name every dim: it names %d, and the tensor has %s",
			c.Op.Name(), len(dims), diag.Count(c.X.Rank(), "dim"))
	}
	order, err := axes(dims, c.X.Rank())
	if err != nil {
		return Result{}, err
	}
	return c.view(c.X.Permute(order))
}

func torchMoveDims(c *Call) (Result, error) { return c.moveDims(c.torchRank()) }

func (c *Call) moveDims(rank int) (Result, error) {
	from, err := axes(c.integers("source"), rank)
	if err != nil {
		return Result{}, err
	}
	to, err := axes(c.integers("destination"), rank)
	if err != nil {
		return Result{}, err
	}
	if len(from) != len(to) {
		return Result{}, reject(badArgument, "%s to move, but %s", diag.Count(len(from), "dim"), diag.Count(len(to), "destination"))
	}
	order := make([]int, c.X.Rank())
	staying := 0
	for place := range order {
		if i := slices.Index(to, place); i >= 0 {
			order[place] = from[i]
			continue
		}
		for slices.Contains(from, staying) {
			staying++
		}
		order[place] = staying
		staying++
	}
	return c.view(c.X.Permute(order))
}
