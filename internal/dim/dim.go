// Package dim is the arithmetic of sizes and strides. A [Dim] is a number or an expression over names, and an [Env]
// compares Dims. [Explore] runs a computation once for every way that its comparisons can go, which gives the exact
// [Condition] for each outcome.
//
// It is built on three sub-packages, which nothing else imports: poly does the arithmetic, solver reasons about
// comparisons, and condition prints sets of sizes.
package dim

import (
	"github.com/tlayout/tlayout/internal/dim/condition"
	"github.com/tlayout/tlayout/internal/dim/poly"
	"github.com/tlayout/tlayout/internal/dim/solver"
)

type (
	// Dim is an immutable integer: a number, or a polynomial over names and floor divisions. The zero value is 0.
	// Compute with Add, Sub, Mul, FloorDiv and Mod, and compare through an [Env]; == does not compile.
	Dim = poly.Expr
	// Condition is a set of sizes. The zero value is the empty set.
	Condition = condition.Condition
	// Assignment gives each name a size, in the order of their declaration.
	Assignment = condition.Assignment
	// Size is the value of one name.
	Size = condition.Size
	// Truth says whether a result has some property: Yes, No, or Either if it does not matter.
	Truth = solver.Truth
)

// The values of a Truth.
const No, Yes, Either = solver.No, solver.Yes, solver.Either

// The reasons for which a Dim has no value.
var ErrOverflow, ErrDivideByZero, ErrTooComplex = poly.ErrOverflow, poly.ErrDivideByZero, poly.ErrTooComplex

// TruthOf returns Yes for true and No for false.
func TruthOf(b bool) Truth { return solver.TruthOf(b) }

// Of returns the number n.
func Of(n int64) Dim { return Dim{N: n} }

// Product multiplies dims. The product of none is 1.
func Product(dims []Dim) Dim {
	product := Of(1)
	for _, d := range dims {
		product = product.Mul(d)
	}
	return product
}

// Identical reports whether a and b are the same number or the same expression. Different expressions may still be
// equal at some sizes, which is what [Env.Eq] tests. A Dim with an error is identical to nothing.
func Identical(a, b Dim) bool {
	if a.Poly == nil {
		return b.Poly == nil && a.N == b.N
	}
	return poly.Identical(a, b)
}

// FloorDiv64 is Python's a // b.
func FloorDiv64(a, b int64) int64 { return poly.FloorDiv64(a, b) }

// Mod64 is Python's a % b, which has the sign of b.
func Mod64(a, b int64) int64 { return poly.Mod64(a, b) }

// GCD64 returns the greatest common divisor, which is never negative. In place of 2⁶³ it returns 2⁶².
func GCD64(a, b int64) int64 { return poly.GCD64(a, b) }
