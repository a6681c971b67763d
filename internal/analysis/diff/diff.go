// Package diff compares the results of two programs: their shapes, the element in each place, and their layouts.
package diff

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/indexmap"
	"github.com/tlayout/tlayout/internal/ops"
)

// Verdict is one answer of a comparison. With named sizes, it is Yes only if that holds wherever both sides work.
type Verdict struct {
	Same        dim.Truth
	DiffersWhen string // with named sizes, the condition in Python, unless it is all sizes or not known
}

// Comparison is how the results of two chains or programs differ.
type Comparison struct {
	Sides                   [2]*graph.Graph
	Shape, Elements, Layout Verdict
	// Doubt says why Elements is undecided.
	Doubt string
	Hint  diag.Hint // how to settle the Doubt
	// Difference is where the elements differ, if they do in their places and not just in shape or dtype.
	Difference *Difference
	// SameOrder is set where the shapes differ, but reading both in row-major order gives the same elements.
	SameOrder bool
	// Renumbered is set where the inputs differ in shape, so that elements are matched by row-major position.
	Renumbered bool
	// OtherStrides lists the dims above size 1 whose strides differ, and SetAside those of size 1.
	OtherStrides, SetAside []int
	SameDType, SameOffset  bool
}

// Difference is an index at which two results hold different elements.
type Difference struct {
	Index []int64
	First bool // no earlier index differs
	Held  [2]Held
	Sizes dim.Assignment // with named sizes, the smallest at which the elements differ
}

// Held is what stands at an index of a result: an element of an earlier step, or if Index is nil, none.
type Held struct {
	Step  int
	Index []int64
}

// Same returns the answer to the whole comparison.
func (c *Comparison) Same() dim.Truth {
	verdicts := []dim.Truth{c.Shape.Same, c.Elements.Same, c.Layout.Same}
	switch {
	case slices.Contains(verdicts, dim.No):
		return dim.No
	case slices.Contains(verdicts, dim.Either):
		return dim.Either
	}
	return dim.Yes
}

// Failed reports whether a side has no result.
func (c *Comparison) Failed() bool { return c.Sides[0].Failure != nil || c.Sides[1].Failure != nil }

// Uncompared returns the comparison of two graphs of which nothing is known yet.
func Uncompared(a, b *graph.Graph) Comparison {
	unknown := Verdict{Same: dim.Either}
	return Comparison{Sides: [2]*graph.Graph{a, b}, Shape: unknown, Elements: unknown, Layout: unknown}
}

// compare compares two graphs in one case of their named sizes.
func compare(a, b *graph.Graph) Comparison {
	c := Uncompared(a, b)
	if c.Failed() {
		return c
	}
	s := &indexmap.Solver{Env: a.Env}
	x, y := a.Final().Tensor, b.Final().Tensor
	c.Shape.Same, c.SameDType = dim.TruthOf(x.HasShape(s.Env, y.Shape())), x.DType == y.DType
	c.compareLayouts(s, x, y)
	if c.Shape.Same == dim.Yes || x.Count().IsNumber() && dim.Identical(x.Count(), y.Count()) {
		c.compareElements(s, indexmap.PathTo(a, a.Result), indexmap.PathTo(b, b.Result))
	}
	if !dtypesAgree(x, y) {
		c.Elements.Same, c.Doubt = dim.No, ""
	}
	if c.Shape.Same == dim.No {
		c.SameOrder = c.Elements.Same == dim.Yes
		c.Elements.Same, c.Difference, c.Doubt = dim.No, nil, ""
	}
	return c
}

// dtypesAgree takes the two frameworks' default dtypes for one, so that a chain can be compared across them.
func dtypesAgree(x, y *ops.Tensor) bool {
	return x.DType == y.DType || x.DType == x.Framework.DefaultDType() && y.DType == y.Framework.DefaultDType()
}

// compareLayouts counts in elements, so that it can compare across the frameworks, whose default dtypes differ.
func (c *Comparison) compareLayouts(s *indexmap.Solver, x, y *ops.Tensor) {
	alike := func(inX, inY dim.Dim) bool { return s.Env.Eq(inX.Mul(y.ItemSize()), inY.Mul(x.ItemSize())) }
	c.SameOffset = dim.Identical(x.Offset.Mul(y.ItemSize()), y.Offset.Mul(x.ItemSize()))
	if c.Shape.Same == dim.No {
		c.Layout.Same = dim.No
		return
	}
	for d, a := range x.Axes {
		switch {
		case alike(a.Stride, y.Axes[d].Stride):
		case s.Env.IsOne(a.Size) || x.Empty(s.Env):
			c.SetAside = append(c.SetAside, d)
		default:
			c.OtherStrides = append(c.OtherStrides, d)
		}
	}
	c.Layout.Same = dim.TruthOf(c.OtherStrides == nil && dtypesAgree(x, y))
}

// compareElements needs results with as many elements.
func (c *Comparison) compareElements(s *indexmap.Solver, a, b indexmap.Path) {
	c.Renumbered = !slices.EqualFunc(a.Start().Shape(), b.Start().Shape(), dim.Identical)
	if a.Overwritten() || b.Overwritten() {
		c.Doubt = "an in-place op writes to memory that one of the sides uses"
		return
	}
	if c.Doubt = whyNotOneBase(a, b); c.Doubt != "" {
		return
	}
	verdict := s.SameElements(a, b)
	c.Elements.Same = verdict.Same
	switch {
	case verdict.Located && verdict.At.IsNumber() && len(s.Env.Names()) == 0:
		c.Difference = differenceAt(verdict.At.Number(), verdict.First, a, b)
	case verdict.Same != dim.Either:
	case indexmap.SameValues(a, b) == dim.Either:
		c.Doubt = "the two sides convert dtypes differently, which may or may not change a value"
	case len(s.Env.Names()) > 0:
		c.Doubt, c.Hint = namesDoubt, diag.Bind("set the named sizes to numbers")
	default:
		c.Doubt = "tlayout can neither work it out from the shapes and strides nor compare the elements one by one"
	}
}

// differenceAt tells what two results hold at a row-major position. It returns nil if a search for that gives up.
func differenceAt(position int64, first bool, a, b indexmap.Path) *Difference {
	d := &Difference{Index: a.Result().IndexAt(position), First: first}
	for side, p := range [...]indexmap.Path{a, b} {
		index, found := p.Source(position)
		if found == dim.Either {
			return nil
		}
		d.Held[side] = Held{p.Steps[0], index}
	}
	return d
}
