package dim

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tlayout/tlayout/internal/dim/condition"
	"github.com/tlayout/tlayout/internal/dim/poly"
	"github.com/tlayout/tlayout/internal/dim/solver"
	"github.com/tlayout/tlayout/internal/each"
)

// The limits of an exploration. Beyond one, there is an error and no answer.
const (
	maxNames     = 16         // named sizes
	maxCases     = 5000       // runs
	maxDecisions = 200        // comparisons in one run that could go either way
	maxSteps     = 50_000_000 // steps of reasoning
	// maxStepsAlone is for an Env outside an exploration, or after it.
	maxStepsAlone = maxSteps / 2
)

// Range restricts a name to the sizes from Min to Max, inclusive. A Max of math.MaxInt64 means no upper bound.
type Range struct{ Min, Max int64 }

// Cases holds the result of each run of an exploration. Every choice of sizes falls in exactly one case.
// It is not safe for concurrent use.
type Cases[T any] struct {
	results   []T
	partition *condition.Partition
}

// Explore calls run once for each way that its comparisons can go, the generic case first. Names are sizes from 1
// up, unless ranges says otherwise. What run returns must depend on the sizes only through the answers of its Env.
//
// It returns an error if a comparison has no answer or a limit is exceeded.
func Explore[T any](ranges map[string]Range, run func(*Env) T) (*Cases[T], error) {
	for _, name := range slices.Sorted(maps.Keys(ranges)) {
		if r := ranges[name]; r.Min < 0 || r.Min > r.Max || r.Min > solver.MaxFinite {
			return nil, fmt.Errorf("%s cannot range from %d to %d", name, r.Min, r.Max)
		}
	}
	s := &search{ranges: ranges}
	s.Budget, s.pending = maxSteps, []branch{{known: &solver.State{Budget: &s.Budget}}}
	// A long exploration leaves less time for its conditions.
	defer func() { s.Budget, s.Described = maxStepsAlone, (maxSteps-max(s.Budget, 0))/3 }()
	cases := &Cases[T]{partition: &s.Partition}
	for len(s.pending) > 0 {
		env := s.nextEnv()
		result := run(env)
		env.search = nil
		if env.err != nil {
			return nil, env.err
		}
		s.Paths, cases.results = append(s.Paths, env.known), append(cases.results, result)
	}
	return cases, nil
}

// Generic returns the result of the generic case.
func (c *Cases[T]) Generic() T { return c.results[0] }

// All returns the result of every case, the generic one first.
func (c *Cases[T]) All() []T { return c.results }

// Names lists the names that any case declared, in order.
func (c *Cases[T]) Names() []string { return poly.NamesOf(c.partition.Names) }

// When returns a condition that holds at every size whose result has the property, and at none whose result lacks it.
func (c *Cases[T]) When(property func(T) Truth) Condition {
	return c.partition.Where(each.Map(c.results, property))
}

// A search visits, depth first, every sequence of answers that a computation can get.
type search struct {
	condition.Partition // the finished runs
	ranges              map[string]Range
	pending             []branch
	log                 []loggedAnswer // the answers that led to the current run
}

// A branch is a case still to run: what it assumes, and how many entries of the log are valid for it.
type branch struct {
	known *solver.State
	asked int
}

type loggedAnswer struct {
	a, b   Dim
	q      question
	answer bool
}

// nextEnv takes the latest pending branch and returns the Env in which to run it.
func (s *search) nextEnv() *Env {
	last := len(s.pending) - 1
	next := s.pending[last]
	s.pending, s.log = s.pending[:last], s.log[:next.asked]
	return &Env{
		variables: make([]*poly.Variable, 0, len(s.Names)), names: make([]string, 0, len(s.Names)),
		known: next.known, search: s, nonGeneric: len(s.Paths) > 0,
	}
}

// declare returns the variable of a name, which all runs share.
func (s *search) declare(name string, least int64) *poly.Variable {
	if i := slices.IndexFunc(s.Names, func(v *poly.Variable) bool { return v.Name == name }); i >= 0 {
		return s.Names[i]
	}
	sizes := solver.Between(least, solver.Infinity)
	if r, ok := s.ranges[name]; ok {
		sizes = solver.Between(r.Min, r.Max)
	}
	v := poly.NewName(name, len(s.Names), sizes.Lo, sizes.Hi)
	s.Names = append(s.Names, v)
	return v
}

// checkLimits fails if the run may go no further.
func (e *Env) checkLimits() {
	s, assumed := e.search, e.known.Assumed
	var excess string
	switch {
	case e.err != nil:
		return
	case s != nil && len(s.Paths)+len(s.pending) >= maxCases:
		excess = fmt.Sprintf("the named sizes make more than %d cases", maxCases)
	case s != nil && s.Budget.Exhausted():
		excess = fmt.Sprintf("the named sizes take more than %d steps of reasoning", maxSteps)
	case e.known.Budget.Exhausted():
		excess = fmt.Sprintf("one case of the named sizes takes more than %d steps of reasoning", maxStepsAlone)
	case len(assumed) >= maxDecisions:
		excess, s = fmt.Sprintf("the answer depends on more than %d comparisons of sizes", maxDecisions), nil
	default:
		return
	}
	if s != nil {
		assumed = slices.Clip(assumed)
		for _, path := range s.Paths {
			assumed = append(assumed, path.Assumed...)
		}
		for _, b := range s.pending {
			assumed = append(assumed, b.known.Assumed...)
		}
	}
	e.fail(fmt.Errorf("%s; bind %s to a number", excess, mostFrequentName(assumed)))
}

// mostFrequentName returns the name that occurs most often in the literals.
func mostFrequentName(literals []solver.Literal) string {
	counts := map[string]int{}
	best := "a name"
	for _, l := range literals {
		l.Expr.ContainsFunc(func(v *poly.Variable) bool {
			if counts[v.Name]++; v.IsName() && counts[v.Name] > counts[best] {
				best = v.Name
			}
			return false
		})
	}
	return best
}
