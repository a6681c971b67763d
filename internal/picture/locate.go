package picture

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/indexmap"
)

// Location is where one element of the result lives, and where it came from.
type Location struct {
	Index   []dim.Dim // counted from the start
	Address dim.Dim   // in bytes
	// Input and InputIndex name the input's element, if Known.
	Known      bool
	Input      int
	InputIndex []int64
}

// Locate finds an element of the result. Negative indices count from the end.
func Locate(g *graph.Graph, index []int64) (*Location, *diag.Error) {
	t := g.Final().Tensor
	if len(index) != t.Rank() {
		return nil, diag.Errorf(diag.Syntax, "the index has %s, and the result has %s",
			diag.Count(len(index), "number"), diag.Count(t.Rank(), "dim"))
	}
	at := &Location{Index: make([]dim.Dim, len(index)), Address: t.Offset}
	plain := make([]int64, len(index))
	for d, a := range t.Axes {
		i := dim.Of(index[d])
		if index[d] < 0 {
			i = i.Add(a.Size)
		}
		if !g.Env.NeedLessEq(dim.Of(0), i) || !g.Env.NeedLessEq(i, a.Size.Sub(dim.Of(1))) {
			return nil, diag.Errorf(diag.Syntax, "index %d is out of range for dim %d of the result, which has size %v", index[d], d, a.Size)
		}
		at.Index[d], plain[d] = i, i.Number()
		at.Address = at.Address.Add(i.Mul(a.Stride))
	}
	if err := at.Address.Err(); err != nil {
		return nil, diag.Errorf(diag.Limit, "%v", err)
	}
	overwrites := func(s graph.Step) bool { return s.InPlace && s.Tensor.Storage == t.Storage }
	if !slices.ContainsFunc(g.Steps[g.Result:], overwrites) {
		at.Input, at.InputIndex, at.Known = indexmap.Origin(g, g.Result, plain)
	}
	return at, nil
}
