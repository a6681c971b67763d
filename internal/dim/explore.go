package dim

import (
	"fmt"
	"maps"
	"slices"
)

// The limits of an exploration. Past one, there is an error and no answer.
const (
	maxNames     = 16        // named sizes
	maxCases     = 5000      // runs
	maxDecisions = 200       // comparisons in one run that could go either way
	maxWork      = 2_000_000 // steps of reasoning
)

// Range narrows a name to the sizes from Min to Max, inclusive. A Max of
// math.MaxInt64 leaves it open above.
type Range struct{ Min, Max int64 }

// Truth is what a result says of some property.
type Truth uint8

// The values of a Truth.
const (
	No Truth = iota
	Yes
	Either // it does not matter, or is not known
)

// TruthOf returns Yes for true and No for false.
func TruthOf(b bool) Truth {
	if b {
		return Yes
	}
	return No
}

// Cases holds the result of a computation in each case that it tells apart.
// Every choice of sizes falls in exactly one case. It is not safe for concurrent use.
type Cases[T any] struct {
	results []T
	space   space
}

// Explore calls run once for each way that its comparisons can go, the generic
// case first. Names are sizes from 1 up, unless ranges says otherwise. What run
// returns must depend on the sizes only through the answers of its Env.
//
// If a comparison has no answer, or a limit is passed, there is only an error.
func Explore[T any](ranges map[string]Range, run func(*Env) T) (*Cases[T], error) {
	for _, name := range slices.Sorted(maps.Keys(ranges)) {
		if r := ranges[name]; r.Min < 0 || r.Min > r.Max || r.Min > horizon {
			return nil, fmt.Errorf("%s cannot range from %d to %d", name, r.Min, r.Max)
		}
	}
	w := &walk{ranges: ranges}
	w.pending = []fork{{known: &state{work: &w.work}}}
	cases := new(Cases[T])
	for len(w.pending) > 0 {
		env := w.resume()
		result := run(env)
		env.walk = nil
		if env.err != nil {
			return nil, env.err
		}
		w.paths = append(w.paths, env.known)
		cases.results = append(cases.results, result)
	}
	cases.space = space{names: w.names, paths: w.paths, work: &w.work}
	return cases, nil
}

// Generic returns the result of the generic case.
func (c *Cases[T]) Generic() T { return c.results[0] }

// All returns the result of every case, the generic one first.
func (c *Cases[T]) All() []T { return c.results }

// Names lists the names that any case declared, in order.
func (c *Cases[T]) Names() []string { return nameStrings(c.space.names) }

// When returns a condition that holds at every size whose result has the
// property, and at none whose result lacks it.
func (c *Cases[T]) When(property func(T) Truth) Condition {
	verdicts := make([]Truth, len(c.results))
	for i, result := range c.results {
		verdicts[i] = property(result)
	}
	return Condition{&c.space, verdicts}
}

// A walk is a depth-first search of the answers that a computation can get.
// A later run starts out knowing all that led to its fork.
type walk struct {
	ranges  map[string]Range
	names   []*variable
	pending []fork
	paths   []*state   // of the finished runs
	log     []exchange // the questions on the way to the current run, to save answering them again
	work    int
}

// A fork is a case yet to run, and how much of the log holds for it.
type fork struct {
	known *state
	asked int
}

type exchange struct {
	a, b   Dim
	q      question
	answer bool
}

func (w *walk) postpone(known *state, asked int) { w.pending = append(w.pending, fork{known, asked}) }

func (w *walk) resume() *Env {
	last := len(w.pending) - 1
	next := w.pending[last]
	w.pending, w.log = w.pending[:last], w.log[:next.asked]
	return &Env{
		names: make([]*variable, 0, len(w.names)), spelled: make([]string, 0, len(w.names)),
		known: next.known, walk: w, resumed: len(w.paths) > 0,
	}
}

// recall returns the logged answer, if question i is what it was before.
func (w *walk) recall(i int, a, b Dim, q question) (answer, ok bool) {
	if i >= len(w.log) {
		return false, false
	}
	logged := &w.log[i]
	return logged.answer, logged.q == q && Identical(logged.a, a) && Identical(logged.b, b)
}

func (w *walk) note(i int, a, b Dim, q question, answer bool) {
	if i == len(w.log) {
		w.log = append(w.log, exchange{a, b, q, answer})
	}
}

func (w *walk) declare(name string) *variable {
	if v := findName(w.names, name); v != nil {
		return v
	}
	limits := interval{1, unbounded}
	if r, ok := w.ranges[name]; ok {
		limits = between(r.Min, r.Max)
	}
	v := newName(name, len(w.names), limits)
	w.names = append(w.names, v)
	return v
}

func (w *walk) overLimit() error {
	tooMany := len(w.paths)+len(w.pending) >= maxCases
	if !tooMany && w.work < maxWork {
		return nil
	}
	var decided []literal
	for _, path := range w.paths {
		decided = append(decided, path.given...)
	}
	for _, f := range w.pending {
		decided = append(decided, f.known.given...)
	}
	if tooMany {
		return fmt.Errorf("the named sizes make more than %d cases; bind %s to a number", maxCases, busiestName(decided))
	}
	return fmt.Errorf("the named sizes take more than %d steps of reasoning; bind %s to a number", maxWork, busiestName(decided))
}

// busiestName returns the name that most literals mention.
func busiestName(literals []literal) string {
	counts := map[string]int{}
	busiest := "a name"
	for _, l := range literals {
		l.p.anyVariable(func(v *variable) bool {
			if v.isName() {
				if counts[v.name]++; counts[v.name] > counts[busiest] {
					busiest = v.name
				}
			}
			return false
		})
	}
	return busiest
}
