// Package poly is exact arithmetic on integer polynomials whose variables are named sizes and floor divisions. It
// keeps them in a normal form, divides and factors them, and prints them as Python. Comparing is for package solver.
package poly

import (
	"errors"
	"fmt"
	"slices"
)

// The limits of one expression. Arithmetic that exceeds them gives ErrTooComplex.
const (
	maxTerms  = 256 // terms, once multiplied out
	maxDegree = 64  // factors in one term
	maxDepth  = 8   // nested floor divisions
)

// The reasons for which an Expr has no value.
var (
	ErrOverflow     = errors.New("a size or stride does not fit in 64 bits")
	ErrDivideByZero = errors.New("a size is divided by zero")
	ErrTooComplex   = fmt.Errorf(
		"a size has more than %d terms, %d factors in a term or %d nested divisions; bind a name to a number",
		maxTerms, maxDegree, maxDepth)
)

// Expr is an immutable number, polynomial or error. The zero value is 0. An error spreads to every result computed
// from it, as a NaN does. The fields are exported for dim.Env, whose comparisons would not be inlined with accessors.
type Expr struct {
	_    [0]func() // so that == does not compile
	N    int64     // the number, or 0 if Poly is set
	Poly *polynomial
}

// Of returns the number n.
func Of(n int64) Expr { return Expr{N: n} }

// Invalid returns an Expr whose Err is err.
func Invalid(err error) Expr { return Expr{Poly: &polynomial{err: err}} }

// IsNumber reports whether d is a number, and so neither a polynomial nor an error.
func (d Expr) IsNumber() bool { return d.Poly == nil }

// Int returns the value of d, if d is a number.
func (d Expr) Int() (int64, bool) { return d.N, d.Poly == nil }

// Number returns the value of d, for callers that know it is a number. Anything else gives 0.
func (d Expr) Number() int64 { return d.N }

// Err says why d has no value. It is nil for numbers and polynomials.
func (d Expr) Err() error {
	if d.Poly == nil {
		return nil
	}
	return d.Poly.err
}

// Is reports whether d is the number n. A polynomial never is, whatever values it can take.
func Is(d Expr, n int64) bool { return d.Poly == nil && d.N == n }

// Identical reports whether a and b are the same number or the same polynomial. An error is identical to nothing.
func Identical(a, b Expr) bool {
	if a.Poly == nil || b.Poly == nil {
		return a.Poly == b.Poly && a.N == b.N
	}
	return a.Poly.err == nil && (a.Poly == b.Poly || slices.EqualFunc(a.Poly.terms, b.Poly.terms, Term.equal))
}

// quickly returns n if a and b are numbers from 0 to below limit, which is a power of 2, and otherwise general(a, b).
// The compiler counts a call of a parameter as cheap, which is what lets it inline Add, Sub and Mul.
func quickly(n int64, limit uint64, a, b Expr, general func(a, b Expr) Expr) Expr {
	if uint64(a.N|b.N) < limit && a.Poly == nil && b.Poly == nil {
		return Expr{N: n}
	}
	return general(a, b)
}

// Add returns d + other.
func (d Expr) Add(other Expr) Expr { return quickly(d.N+other.N, 1<<62, d, other, add) }

// Sub returns d - other.
func (d Expr) Sub(other Expr) Expr { return quickly(d.N-other.N, 1<<63, d, other, subtract) }

// Mul returns d * other.
func (d Expr) Mul(other Expr) Expr { return quickly(d.N*other.N, 1<<31, d, other, multiply) }

// Neg returns -d.
func (d Expr) Neg() Expr { return Expr{}.Sub(d) }

// Scale returns d * k.
func (d Expr) Scale(k int64) Expr { return d.Mul(Expr{N: k}) }

// Plus returns d + k.
func (d Expr) Plus(k int64) Expr { return d.Add(Expr{N: k}) }

// FloorDiv returns d // divisor, rounded down as in Python. Common factors cancel, so the caller must have ruled
// out a divisor of zero.
func (d Expr) FloorDiv(divisor Expr) Expr {
	if d.Poly == nil && divisor.Poly == nil && divisor.N > 0 {
		return Expr{N: FloorDiv64(d.N, divisor.N)}
	}
	return floorDiv(d, divisor)
}

// Mod returns d % divisor, which has the divisor's sign as in Python.
func (d Expr) Mod(divisor Expr) Expr {
	if d.Poly == nil && divisor.Poly == nil && divisor.N != 0 {
		return Expr{N: Mod64(d.N, divisor.N)}
	}
	return d.Sub(divisor.Mul(d.FloorDiv(divisor)))
}
