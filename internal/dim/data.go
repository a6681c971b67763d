package dim

import (
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/dim/poly"
	"github.com/tlayout/tlayout/internal/dim/solver"
)

// Unbounded is the limit of a size that has none.
const Unbounded = math.MaxInt64

// reservedNames is how many names DataSize leaves for the user's own.
const reservedNames = 4

// A dataSize is a name that stands for a count taken from a tensor's values.
type dataSize struct {
	name *poly.Variable
	most Dim
}

// DataSize declares a new name for a size from 0 to most that depends on data. In the generic case it is large, but
// below most. It reports false if there is no room for another name.
//
// Cases and conditions speak only of sizes within the limit.
func (e *Env) DataSize(name string, most Dim) (Dim, bool) {
	if e == nil || len(e.names) >= maxNames-reservedNames || most.Err() != nil || slices.Contains(e.names, name) {
		return Dim{}, false
	}
	v := e.declare(name, 0)
	e.data = append(e.data, dataSize{v, most})
	if !poly.Is(most, Unbounded) {
		e.Limit(v.Expr, most)
	}
	return v.Expr, true
}

// IsDataSize reports whether DataSize declared the name.
func (e *Env) IsDataSize(name string) bool {
	return e != nil && slices.ContainsFunc(e.data, func(d dataSize) bool { return d.name.Name == name })
}

// Limit records a <= b as a fact about a size that DataSize has just declared. Unlike a comparison, it makes no case
// for the opposite.
func (e *Env) Limit(a, b Dim) {
	// A run that branches off after this point starts with the fact.
	fact := solver.NonNegative.Of(b.Sub(a))
	if e.state().Check(fact) == Yes || slices.ContainsFunc(e.known.Assumed, fact.Equal) {
		return
	}
	if next := e.known.Assume(fact); next != nil {
		e.known = next
	}
}

// genericLimit returns what a name may be at most in the generic case.
func (e *Env) genericLimit(name *poly.Variable) float64 {
	for _, d := range e.data {
		if d.name.Equal(name) {
			most := e.estimateGeneric(d.most)
			return max(min(most-1, most*(1-1e-6)), 1)
		}
	}
	return float64(name.Max)
}
