package diff

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
)

const namesDoubt = "tlayout cannot work it out for every size"

// Compare compares the results of two programs, at every size of their names.
func Compare(a, b *graph.Graph) Comparison {
	alone := Uncompared(a, b)
	if alone.Failed() {
		return alone
	}
	for _, g := range alone.Sides {
		if len(g.Unknown) > 0 { // the call may have changed any tensor, or given the result
			first := g.Unknown[0]
			alone.Doubt, alone.Hint = "at "+first.Place.Where()+", "+first.Message, first.Hint
			return alone
		} else if g.Named.GenericOnly() {
			return alone.inGenericCaseOnly(g.Named)
		}
	}
	if a.Named == nil && b.Named == nil {
		return compare(a, b)
	}
	together, comparisons := graph.Observe(a.Program, func(g *graph.Graph) Comparison {
		other := b.Program.Build(g.Env)
		if other.Python {
			g.Effort += other.Effort
		}
		return compare(g, other)
	})
	if together.Named.GenericOnly() {
		return alone.inGenericCaseOnly(together.Named)
	} else if together.Named == nil {
		alone.Doubt, alone.Hint = together.Failure.Message(), together.Failure.Hint
		return alone
	}
	c := comparisons[together]
	var smallest dim.Assignment
	c.Shape, _ = overAllSizes(together.Named, comparisons, func(c Comparison) Verdict { return c.Shape })
	c.Layout, _ = overAllSizes(together.Named, comparisons, func(c Comparison) Verdict { return c.Layout })
	c.Elements, smallest = overAllSizes(together.Named, comparisons, func(c Comparison) Verdict { return c.Elements })
	if c.Elements.Same == dim.Either && c.Doubt == "" {
		c.Doubt, c.Hint = namesDoubt, diag.Bind("set the named sizes to numbers")
	}
	if c.Elements.Same == dim.No {
		c.Doubt = ""
		if c.Difference = compare(graph.Run(a.Program.At(smallest)), graph.Run(b.Program.At(smallest))).Difference; c.Difference != nil {
			c.Difference.Sizes = smallest
		}
	}
	c.Sides = alone.Sides
	return c
}

func (c Comparison) inGenericCaseOnly(named *graph.Named) Comparison {
	c.Doubt, c.Hint = "only one case of the named sizes was checked: "+named.Unexplored, diag.Bind("set the named sizes to numbers")
	return c
}

// overAllSizes sums one verdict up over the cases in which both sides work. If it is No, it returns the smallest
// sizes that show it.
func overAllSizes(cases *graph.Named, comparisons map[*graph.Graph]Comparison, of func(Comparison) Verdict) (Verdict, dim.Assignment) {
	when := func(answer dim.Truth) dim.Condition {
		return cases.When(func(g *graph.Graph) dim.Truth {
			c := comparisons[g]
			if slices.ContainsFunc(c.Sides[:], (*graph.Graph).Rejected) {
				return dim.Either
			}
			return dim.TruthOf(of(c).Same == answer)
		})
	}
	differs, decided := when(dim.No), when(dim.Either).Never()
	if differs.Never() && decided && !when(dim.Yes).Never() {
		return Verdict{Same: dim.Yes}, nil
	}
	smallest, found := differs.Smallest()
	switch {
	case !found:
		return Verdict{Same: dim.Either}, nil
	case decided && !differs.Always():
		return Verdict{dim.No, differs.String()}, smallest
	}
	return Verdict{Same: dim.No}, smallest
}
