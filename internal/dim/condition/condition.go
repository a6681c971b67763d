// Package condition describes a set of sizes: as a short Python condition, and by its smallest member.
//
// An exploration divides all sizes into paths, one for each run. A path is the comparisons that its run assumed,
// and a [Condition] is a choice of paths.
package condition

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim/poly"
	"github.com/tlayout/tlayout/internal/dim/solver"
)

// A Partition is the paths of an exploration. Every choice of sizes lies on exactly one of them.
type Partition struct {
	Names  []*poly.Variable // in the order of their declaration
	Paths  []*solver.State
	Budget solver.Budget // which the paths share
	// Described is the steps that count toward maxDescribingSteps so far.
	Described solver.Budget

	table   *table            // built when a condition is first printed
	printed map[string]string // conditions, by their verdicts
}

// maxDescribingSteps limits the reasoning spent on all the conditions of a partition. Beyond it they are longer and
// their examples larger, but both are still right.
const maxDescribingSteps = 36_000_000

// startDescribing sets the budget to a share of the steps that are left for conditions, until done is called.
func (p *Partition) startDescribing() (done func()) {
	before, share := p.Budget, (maxDescribingSteps-p.Described)/3
	p.Budget = share
	return func() { p.Budget, p.Described = before, p.Described+share-p.Budget }
}

// Condition is a set of sizes. The zero value is the empty set.
type Condition struct {
	partition *Partition
	verdicts  []solver.Truth
}

// Where returns the condition with one verdict for each path. A path whose verdict is Either may be in it or not.
func (p *Partition) Where(verdicts []solver.Truth) Condition { return Condition{p, verdicts} }

// Never reports whether the condition provably holds at no size.
func (c Condition) Never() bool { return !slices.Contains(c.verdicts, solver.Yes) }

// Always reports whether the condition provably holds at every size that matters. It is false if no size matters.
func (c Condition) Always() bool { return !c.Never() && !slices.Contains(c.verdicts, solver.No) }

// Needs lists, in order, the names that may be 1 but must be above 1 for the condition to hold. A test that sets
// one of them to 1 misses the condition.
func (c Condition) Needs() (names []string) {
	if c.Never() {
		return nil
	}
	defer c.partition.startDescribing()()
	for _, v := range c.partition.Names {
		if v.Min <= 1 && c.implies(solver.AboveOne(v)) {
			names = append(names, v.Name)
		}
	}
	return names
}

func (c Condition) implies(l solver.Literal) bool {
	for i, path := range c.partition.Paths {
		if c.verdicts[i] == solver.Yes && !path.Implies(l) {
			return false
		}
	}
	return true
}

// String returns the condition in Python, such as "B > 1 and H > 1" or "False". It never divides by zero.
func (c Condition) String() string {
	switch {
	case c.Never():
		return "False"
	case c.Always():
		return "True"
	}
	p, key := c.partition, string(c.verdicts)
	if p.table == nil {
		p.table, p.printed = newTable(p), map[string]string{}
	}
	if p.printed[key] == "" {
		defer p.startDescribing()()
		p.printed[key] = p.table.shortestFormula(c.verdicts).python(p.table.base)
	}
	return p.printed[key]
}

// Assumptions returns literals that must all hold as Python conditions, without those that follow from base or
// from the others.
func Assumptions(base *solver.State, literals []solver.Literal) (conditions []string) {
	kept := slices.DeleteFunc(slices.Clone(literals), func(l solver.Literal) bool { return base.Check(l) == solver.Yes })
	follows := func(l solver.Literal, from []solver.Literal) bool {
		s := base.Assume(from...)
		return s != nil && s.Implies(l)
	}
	nothing := new(solver.State)
	for i := range kept {
		// S != T beside S <= T becomes S < T.
		for _, stronger := range kept[i].Variants() {
			if kept[i].Is == solver.NonZero && follows(stronger, kept) {
				kept[i] = nothing.Readable(stronger.Normalized())
				break
			}
		}
	}
	slices.SortStableFunc(kept, func(a, b solver.Literal) int { return a.Expr.Complexity() - b.Expr.Complexity() })
	for i := len(kept) - 1; i >= 0; i-- {
		if others := slices.Concat(kept[:i], kept[i+1:]); follows(kept[i], others) {
			kept = others
		}
	}
	slices.SortFunc(kept, compareForReading)
	for _, l := range kept {
		conditions = append(conditions, withDivisorTest(nothing, l).python(nothing))
	}
	return conditions
}
