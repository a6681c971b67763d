package dim

import (
	"fmt"
	"slices"
)

// Env answers comparisons between Dims.
//
// A comparison of numbers needs nothing from it, so the zero value and a nil *Env
// both work. Where the answer depends on the names, the Env picks one, and keeps
// to it from then on. On its own it picks the generic case, in which names are
// large and differ; [Explore] supplies Envs that pick every other way.
type Env struct {
	names   []*variable
	spelled []string // the same names, as text
	known   *state   // nil until a name is compared
	err     error

	walk    *walk // the exploration that this run is part of, while it runs
	asked   int   // how many questions about names it has answered
	resumed bool  // whether it is off the generic case
}

// Name declares a named size, or fetches it if it is already declared.
func (e *Env) Name(name string) Dim {
	if e == nil {
		return newName(name, 0, interval{1, unbounded}).self
	}
	if v := findName(e.names, name); v != nil {
		return v.self
	}
	if len(e.names) == maxNames {
		e.fail(tooManyNames(name))
		return poison(e.err)
	}
	if e.walk != nil {
		e.names = append(e.names, e.walk.declare(name))
	} else {
		e.names = append(e.names, newName(name, e.nextOrder(), interval{1, unbounded}))
	}
	e.spelled = append(e.spelled, name)
	return e.names[len(e.names)-1].self
}

func (e *Env) nextOrder() int {
	next := 0
	for _, v := range e.names {
		next = max(next, v.order+1)
	}
	return next
}

func findName(names []*variable, name string) *variable {
	for _, v := range names {
		if v.name == name {
			return v
		}
	}
	return nil
}

func tooManyNames(name string) error {
	return fmt.Errorf("more than %d named sizes; bind %s or another to a number", maxNames, name)
}

// Names lists the declared names, in order. The caller must not change the list.
func (e *Env) Names() []string {
	if e == nil {
		return nil
	}
	return slices.Clip(e.spelled)
}

// Err reports the first comparison that had no answer, because a Dim had an
// error or a limit was passed. Such a comparison gives false.
func (e *Env) Err() error {
	if e == nil {
		return nil
	}
	return e.err
}

func (e *Env) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

// Eq reports whether a == b. In the generic case, different expressions differ.
func (e *Env) Eq(a, b Dim) bool {
	if a.p == nil && b.p == nil {
		return a.n == b.n
	}
	return e.ask(a, b, askEq)
}

// Less reports whether a < b. In the generic case names are large, and the
// earlier declared is the larger.
func (e *Env) Less(a, b Dim) bool {
	if a.p == nil && b.p == nil {
		return a.n < b.n
	}
	return e.ask(a, b, askLess)
}

// LessEq reports whether a <= b, with the generic case of [Env.Less].
func (e *Env) LessEq(a, b Dim) bool {
	if a.p == nil && b.p == nil {
		return a.n <= b.n
	}
	return e.ask(a, b, askLessEq)
}

// NeedEq is Eq for what the user's code requires. In the generic case it holds,
// unless that is impossible or would force a name to be 1.
func (e *Env) NeedEq(a, b Dim) bool {
	if a.p == nil && b.p == nil {
		return a.n == b.n
	}
	return e.ask(a, b, needEq)
}

// NeedLessEq is LessEq for a requirement, as [Env.NeedEq] is for Eq.
func (e *Env) NeedLessEq(a, b Dim) bool {
	if a.p == nil && b.p == nil {
		return a.n <= b.n
	}
	return e.ask(a, b, needLessEq)
}

// NeedDivisible is the requirement that a % b == 0. The caller rules out b == 0.
func (e *Env) NeedDivisible(a, b Dim) bool { return e.NeedEq(a.Mod(b), Dim{}) }

// Assumes lists, as Python conditions, the answers that e has picked. It leaves
// out that names are above 1, and whatever follows from that or from the rest.
func (e *Env) Assumes() []string {
	if e == nil || e.known == nil {
		return nil
	}
	base := new(state)
	if above := aboveOne(e.names); e.known.with(above...) != nil {
		base = base.with(above...)
	}
	var conditions []string
	for _, l := range essentials(base, e.known.given) {
		conditions = append(conditions, new(state).guarded(l).String())
	}
	return conditions
}

// essentials returns fewer literals that say the same where base holds.
func essentials(base *state, literals []literal) []literal {
	kept := slices.DeleteFunc(slices.Clone(literals), func(l literal) bool { return base.truth(l) == Yes })
	follows := func(l literal, from []literal) bool {
		s := base.with(from...)
		return s != nil && s.implies(l)
	}
	for i := 0; i < len(kept); i++ {
		// S <= T and S != T are S < T.
		for _, stronger := range kept[i].neighbours() {
			if kept[i].rel == unequal && follows(stronger, kept) {
				kept[i] = new(state).readable(stronger.primitive())
				break
			}
		}
	}
	slices.SortStableFunc(kept, func(a, b literal) int { return a.p.weight() - b.p.weight() })
	for i := len(kept) - 1; i >= 0; i-- {
		if others := slices.Concat(kept[:i], kept[i+1:]); follows(kept[i], others) {
			kept = others
		}
	}
	slices.SortFunc(kept, compareForReading)
	return kept
}

// aboveOne says that each name is above 1, of those that can be.
func aboveOne(names []*variable) []literal {
	var literals []literal
	for _, v := range names {
		if v.limits.lo < 2 && v.limits.hi >= 2 {
			literals = append(literals, literal{atLeast, v.self.plus(-2)})
		}
	}
	return literals
}

// Simplify returns d with the floor divisions removed that e's answers make
// exact: H*(C//H) is C once C % H == 0 is assumed.
func (e *Env) Simplify(d Dim) Dim {
	if e == nil || e.known == nil || !d.anyVariable(isDivision) {
		return d
	}
	best := d
	for _, candidate := range [...]Dim{e.known.restore(d), e.known.restore(e.known.substitute(d))} {
		if candidate.Err() == nil && isPlainer(candidate, best) {
			best = candidate
		}
	}
	return best
}

func isPlainer(a, b Dim) bool {
	inA, inB := len(a.appendDivisions(nil)), len(b.appendDivisions(nil))
	return inA < inB || inA == inB && inA > 0 && a.weight() < b.weight()
}

// Multiples returns the part of d // divisor that needs no floor division, such as T of (T*C + 2) // C. Names that
// e's answers have fixed are put in first. The divisor must not be zero.
func (e *Env) Multiples(d, divisor Dim) Dim {
	if e != nil && e.known != nil && (d.p != nil || divisor.p != nil) {
		d, divisor = e.known.substitute(d), e.known.substitute(divisor)
	}
	if d.p == nil && divisor.p == nil || d.Err() != nil || divisor.Err() != nil || divisor.is(0) {
		return d.FloorDiv(divisor)
	}
	if quotient, ok := divideExactly(d, divisor); ok {
		return quotient
	}
	if d.p == nil || len(divisor.terms()) > 1 {
		return Dim{}
	}
	whole, _ := splitMultiples(d, divisor.terms()[0])
	return whole
}
