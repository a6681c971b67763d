package advise

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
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

// Uncompared returns the comparison of two reports of which nothing is known yet.
func Uncompared(a, b *graph.Graph) Comparison {
	unknown := Verdict{Same: dim.Either}
	return Comparison{Sides: [2]*graph.Graph{a, b}, Shape: unknown, Elements: unknown, Layout: unknown}
}

// compare compares two reports in one case of their named sizes.
func compare(a, b *graph.Graph) Comparison {
	c := Uncompared(a, b)
	if c.Failed() {
		return c
	}
	s := &solver{env: a.Env}
	x, y := a.Final().Tensor, b.Final().Tensor
	c.Shape.Same, c.SameDType = dim.TruthOf(x.HasShape(s.env, y.Shape())), x.DType == y.DType
	c.compareLayouts(s, x, y)
	if c.Shape.Same == dim.Yes || isNumber(x.Count()) && dim.Identical(x.Count(), y.Count()) {
		c.compareElements(s, lineageOf(a, a.Result), lineageOf(b, b.Result))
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
func (c *Comparison) compareLayouts(s *solver, x, y *ops.Tensor) {
	alike := func(inX, inY dim.Dim) bool { return s.env.Eq(inX.Mul(y.ItemSize()), inY.Mul(x.ItemSize())) }
	c.SameOffset = dim.Identical(x.Offset.Mul(y.ItemSize()), y.Offset.Mul(x.ItemSize()))
	if c.Shape.Same == dim.No {
		c.Layout.Same = dim.No
		return
	}
	for d, a := range x.Axes {
		switch {
		case alike(a.Stride, y.Axes[d].Stride):
		case isOne(s.env, a.Size) || x.Empty(s.env):
			c.SetAside = append(c.SetAside, d)
		default:
			c.OtherStrides = append(c.OtherStrides, d)
		}
	}
	c.Layout.Same = dim.TruthOf(c.OtherStrides == nil && dtypesAgree(x, y))
}

// compareElements needs results with as many elements.
func (c *Comparison) compareElements(s *solver, a, b lineage) {
	c.Renumbered = !slices.EqualFunc(a.start().Shape(), b.start().Shape(), dim.Identical)
	if a.overwritten() || b.overwritten() {
		c.Doubt = "a step writes in place into memory that they pass through"
		return
	}
	if c.Doubt = whyNotOneBase(a, b); c.Doubt != "" {
		return
	}
	verdict := s.sameElements(a, b)
	c.Elements.Same = verdict.same
	switch {
	case verdict.located && isNumber(verdict.at) && len(s.env.Names()) == 0:
		c.Difference = differenceAt(verdict.at.Number(), verdict.first, a, b)
	case verdict.same != dim.Either:
	case sameValues(a, b) == dim.Either:
		c.Doubt = "the sides convert dtypes differently, which may or may not change a value"
	case len(s.env.Names()) > 0:
		c.Doubt, c.Hint = namesDoubt, diag.Bind("bind the names")
	default:
		c.Doubt = "algebra does not settle it, and they cannot be compared one by one"
	}
}

// differenceAt tells what two results hold at a row-major position. It returns nil if a search for that gives up.
func differenceAt(position int64, first bool, a, b lineage) *Difference {
	d := &Difference{Index: a.result().IndexAt(position), First: first}
	for side, l := range [...]lineage{a, b} {
		s, g := &solver{env: l.g.Env}, grainOf(l)
		inResult, inBase := int64(1), int64(1)
		if g == byByte {
			inResult, inBase = l.result().DType.Size(), l.start().DType.Size()
		}
		positions, ok := s.follow(l, g, s.positionsIn(l.start(), g)).numeric()
		origin, found := s.at(positions, position*inResult)
		if !ok || found == dim.Either {
			return nil
		}
		d.Held[side].Step = l.steps[l.base]
		if found == dim.Yes {
			d.Held[side].Index = l.start().IndexAt(origin / inBase)
		}
	}
	return d
}
