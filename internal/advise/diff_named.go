package advise

import (
	"slices"
	"strconv"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/syntax"
)

const namesDoubt = "algebra does not settle it at every size; bind the names with --let"

// Side is a chain or program to compare, and what it is run with.
type Side struct {
	Source  *diag.Source
	Options eval.Options
}

func (s Side) run() *eval.Report { return eval.Explain(s.Source, s.Options) }

// Compare runs two chains or programs and compares their results, at every size of their names.
func Compare(a, b Side) Comparison {
	alone := Uncompared(a.run(), b.run())
	if alone.Failed() {
		return alone
	}
	if alone.Sides[0].Named == nil && alone.Sides[1].Named == nil {
		return compare(alone.Sides[0], alone.Sides[1])
	}
	a.Options.Observe = func(r *eval.Report) any { return compare(r, eval.ExplainWithin(r.Env, b.Source, b.Options)) }
	together := a.run()
	if together.Named == nil {
		alone.Doubt = together.Failure.Error()
		return alone
	}
	c := together.Observed.(Comparison)
	var smallest dim.Assignment
	c.Shape, _ = overAllSizes(together.Named, func(c Comparison) Verdict { return c.Shape })
	c.Layout, _ = overAllSizes(together.Named, func(c Comparison) Verdict { return c.Layout })
	c.Elements, smallest = overAllSizes(together.Named, func(c Comparison) Verdict { return c.Elements })
	if c.Elements.Same == dim.Either && c.Doubt == "" {
		c.Doubt = namesDoubt
	}
	if c.Elements.Same == dim.No {
		c.Doubt = ""
		if c.Difference = compare(a.at(smallest).run(), b.at(smallest).run()).Difference; c.Difference != nil {
			c.Difference.Sizes = smallest
		}
	}
	c.Sides = alone.Sides
	return c
}

// overAllSizes sums one verdict up over the cases in which both sides work. If it is No, it returns the smallest
// sizes that show it.
func overAllSizes(cases *eval.Named, of func(Comparison) Verdict) (Verdict, dim.Assignment) {
	when := func(answer dim.Truth) dim.Condition {
		return cases.When(func(r *eval.Report) dim.Truth {
			c := r.Observed.(Comparison)
			if slices.ContainsFunc(c.Sides[:], (*eval.Report).Rejected) {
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

// at binds a side's names to numbers. The bindings come first, since others may use them, and ranges go.
func (s Side) at(sizes dim.Assignment) Side {
	var lets []syntax.Let
	for _, size := range sizes {
		// A name and a number always parse.
		let, _ := syntax.ParseLet(&diag.Source{Text: size.Name + "=" + strconv.FormatInt(size.Value, 10)})
		lets = append(lets, let)
	}
	for _, let := range s.Options.Lets {
		if let.Range == nil {
			lets = append(lets, let)
		}
	}
	s.Options.Lets, s.Options.Observe = lets, nil
	return s
}
