package dim

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tlayout/tlayout/internal/dim/condition"
	"github.com/tlayout/tlayout/internal/dim/poly"
	"github.com/tlayout/tlayout/internal/dim/solver"
)

// Env compares Dims. The zero value and a nil *Env both work.
//
// If the answer depends on the names, the Env picks one and assumes it from then on. By default it picks the generic
// case, in which names are large and differ. [Explore] supplies the Envs that pick every other way.
type Env struct {
	variables []*poly.Variable
	names     []string      // of the variables
	data      []dataSize    // those of them that DataSize declared
	known     *solver.State // nil until a name is compared
	err       error

	answers map[string]bool // to the questions that took reasoning, since a long program repeats them

	search     *search // set while Explore runs this Env
	asked      int     // how many comparisons of names the run has made
	nonGeneric bool
}

// Name declares a named size, or returns it if it is already declared.
func (e *Env) Name(name string) Dim {
	if e == nil {
		e = new(Env)
	}
	if i := slices.Index(e.names, name); i >= 0 {
		return e.variables[i].Expr
	}
	if len(e.names) == maxNames {
		e.fail(fmt.Errorf("more than %d named sizes; bind %s or another to a number", maxNames, name))
		return poly.Invalid(e.err)
	}
	return e.declare(name, 1).Expr
}

// declare adds a name for the sizes from least up.
func (e *Env) declare(name string, least int64) (v *poly.Variable) {
	if e.search != nil {
		v = e.search.declare(name, least)
	} else {
		index := 0
		for _, earlier := range e.variables {
			index = max(index, earlier.Index+1)
		}
		v = poly.NewName(name, index, least, solver.Infinity)
	}
	e.variables, e.names = append(e.variables, v), append(e.names, name)
	return v
}

// Names lists the declared names, in order. The caller must not change the list.
func (e *Env) Names() []string {
	if e == nil {
		return nil
	}
	return slices.Clip(e.names)
}

// Err reports the first comparison that had no answer, because a Dim had an error or a limit was exceeded.
// Such a comparison gives false.
func (e *Env) Err() error {
	if e == nil {
		return nil
	}
	return e.err
}

// state returns what e knows.
func (e *Env) state() *solver.State {
	if e.known == nil {
		e.known = &solver.State{Budget: new(solver.Budget(maxStepsAlone))}
	}
	return e.known
}

// fail records the first error. It ignores nil.
func (e *Env) fail(err error) { e.err = cmp.Or(e.err, err) }

// Eq reports whether a == b. In the generic case, different expressions differ.
func (e *Env) Eq(a, b Dim) bool {
	if a.Poly == nil && b.Poly == nil {
		return a.N == b.N
	}
	return e.ask(a, b, askEq)
}

// Less reports whether a < b. In the generic case names are large, and the one declared first is the larger.
func (e *Env) Less(a, b Dim) bool {
	if a.Poly == nil && b.Poly == nil {
		return a.N < b.N
	}
	return e.ask(a, b, askLess)
}

// LessEq reports whether a <= b, with the generic case of [Env.Less].
func (e *Env) LessEq(a, b Dim) bool {
	if a.Poly == nil && b.Poly == nil {
		return a.N <= b.N
	}
	return e.ask(a, b, askLessEq)
}

// NeedEq is Eq for what the user's code requires. In the generic case it holds, unless that is impossible or would
// force a name to be 1.
func (e *Env) NeedEq(a, b Dim) bool {
	if a.Poly == nil && b.Poly == nil {
		return a.N == b.N
	}
	return e.ask(a, b, needEq)
}

// NeedLessEq is LessEq for a requirement, as [Env.NeedEq] is for Eq.
func (e *Env) NeedLessEq(a, b Dim) bool {
	if a.Poly == nil && b.Poly == nil {
		return a.N <= b.N
	}
	return e.ask(a, b, needLessEq)
}

// NeedDivisible is the requirement that a % b == 0. The caller rules out b == 0.
func (e *Env) NeedDivisible(a, b Dim) bool { return e.NeedEq(a.Mod(b), Dim{}) }

// Assumes lists the answers that e has picked, as Python conditions. It leaves out that names are above 1, and
// whatever follows from that or from the other conditions.
func (e *Env) Assumes() []string {
	if e == nil || e.known == nil {
		return nil
	}
	base := &solver.State{Budget: new(solver.Budget(maxStepsAlone / 4))}
	if above := e.allAboveOne(); e.known.Assume(above...) != nil {
		base = cmp.Or(base.Assume(above...), base)
	}
	return condition.Assumptions(base, e.known.Assumed)
}

// allAboveOne returns name > 1 for each name whose range leaves that open.
func (e *Env) allAboveOne() (literals []solver.Literal) {
	for _, v := range e.variables {
		if v.Min < 2 && e.genericLimit(v) >= 2 {
			literals = append(literals, solver.AboveOne(v))
		}
	}
	return literals
}

// Simplify removes from d the floor divisions that e's answers make exact: H*(C//H) is C once C % H == 0 is assumed.
func (e *Env) Simplify(d Dim) Dim {
	if e == nil || e.known == nil || !d.ContainsFunc((*poly.Variable).IsDivision) {
		return d
	}
	best := d
	for _, form := range [...]Dim{d, e.known.Substitute(d)} {
		if candidate := e.known.CancelExactDivisions(form); candidate.Err() == nil && isSimpler(candidate, best) {
			best = candidate
		}
	}
	return best
}

func isSimpler(a, b Dim) bool {
	inA, inB := len(poly.AddDivisions(nil, a)), len(poly.AddDivisions(nil, b))
	return inA < inB || inA == inB && inA > 0 && a.Complexity() < b.Complexity()
}

// Shorten returns a short form of a d that has grown long, by substituting what e's answers have fixed. Without it,
// a stride that is multiplied again and again by a size that is 1 would exceed the limits of an expression.
func (e *Env) Shorten(d Dim) Dim {
	const long = 32
	if d.Complexity() <= long || e == nil || e.known == nil {
		return d
	}
	if short := e.known.SubstituteFixed(d); short.Err() == nil && short.Complexity() < d.Complexity() {
		return short
	}
	return d
}

// Multiples returns the part of d // divisor that needs no floor division, such as T of (T*C + 2) // C. It first
// substitutes the names that e's answers have fixed. The divisor must not be zero.
func (e *Env) Multiples(d, divisor Dim) Dim {
	if e != nil && e.known != nil && !(d.IsNumber() && divisor.IsNumber()) {
		d, divisor = e.known.Substitute(d), e.known.Substitute(divisor)
	}
	if d.IsNumber() && divisor.IsNumber() || d.Err() != nil || divisor.Err() != nil || poly.Is(divisor, 0) {
		return d.FloorDiv(divisor)
	}
	if quotient, ok := poly.DivideExactly(d, divisor); ok {
		return quotient
	}
	if d.IsNumber() || len(divisor.Terms()) > 1 {
		return Dim{}
	}
	whole, _ := poly.SplitMultiples(d, divisor.Terms()[0])
	return whole
}

// IsZero reports whether d == 0.
func (e *Env) IsZero(d Dim) bool {
	if d.Poly == nil {
		return d.N == 0
	}
	return e.ask(d, Dim{}, askEq)
}

// IsOne reports whether d == 1.
func (e *Env) IsOne(d Dim) bool {
	if d.Poly == nil {
		return d.N == 1
	}
	return e.ask(d, Dim{N: 1}, askEq)
}

// IsNegative reports whether d < 0.
func (e *Env) IsNegative(d Dim) bool {
	if d.Poly == nil {
		return d.N < 0
	}
	return e.ask(d, Dim{}, askLess)
}

// Import returns a Dim of another Env as an expression over this one's names, which may have other ranges.
func (e *Env) Import(d Dim) Dim {
	return poly.MapVariables(d, func(v *poly.Variable) Dim {
		if v.IsName() {
			return e.Name(v.Name)
		}
		return e.Import(v.Numerator).FloorDiv(e.Import(v.Divisor))
	})
}
