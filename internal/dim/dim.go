// Package dim is the arithmetic of sizes and strides. A [Dim] is a number or
// an expression over names, an [Env] answers comparisons between Dims, and
// [Explore] runs a computation once for every way that those answers can go,
// which yields the exact [Condition] for each outcome.
package dim

import (
	"errors"
	"fmt"
)

// The limits of one expression. Arithmetic that passes them gives ErrTooComplex.
const (
	maxTerms  = 256 // terms, once multiplied out
	maxDegree = 64  // factors in one term
	maxDepth  = 8   // floor divisions inside one another
)

// The reasons for which a Dim has no value.
var (
	ErrOverflow     = errors.New("a size or stride does not fit in 64 bits")
	ErrDivideByZero = errors.New("a size is divided by zero")
	ErrTooComplex   = fmt.Errorf(
		"a size has more than %d terms, %d factors in a term or %d nested divisions; bind a name to a number",
		maxTerms, maxDegree, maxDepth)
)

// Dim is an immutable integer: a number, or a polynomial over names and floor
// divisions. The zero value is 0. Like a NaN, a Dim whose Err is set spoils
// every result computed from it.
//
// Compare Dims through an [Env]; == does not compile.
type Dim struct {
	_ [0]func()
	n int64 // the value, if p is nil
	p *poly
}

// Of returns the number n.
func Of(n int64) Dim { return Dim{n: n} }

func poison(err error) Dim { return Dim{p: &poly{err: err}} }

// Int returns the value of d, if d is a number.
func (d Dim) Int() (int64, bool) { return d.n, d.p == nil }

// Err says why d has no value. It is nil for numbers and expressions.
func (d Dim) Err() error {
	if d.p == nil {
		return nil
	}
	return d.p.err
}

// is reports whether d is the number n.
func (d Dim) is(n int64) bool { return d.p == nil && d.n == n }

// Number returns d where the caller has made sure that it is a number. Any other Dim gives 0.
func (d Dim) Number() int64 {
	n, _ := d.Int()
	return n
}

// Add returns d + other.
func (d Dim) Add(other Dim) Dim {
	if sum, ok := add64(d.n, other.n); ok && d.p == nil && other.p == nil {
		return Dim{n: sum}
	}
	return addScaled(d, other, 1)
}

// Sub returns d - other.
func (d Dim) Sub(other Dim) Dim {
	if diff := d.n - other.n; d.p == nil && other.p == nil && (diff < d.n) == (other.n > 0) {
		return Dim{n: diff}
	}
	return addScaled(d, other, -1)
}

// Mul returns d * other.
func (d Dim) Mul(other Dim) Dim {
	if d.p == nil && other.p == nil && uint64(d.n|other.n) < 1<<31 {
		return Dim{n: d.n * other.n}
	}
	return multiply(d, other)
}

// Neg returns -d.
func (d Dim) Neg() Dim { return Dim{}.Sub(d) }

// Scale returns d * k.
func (d Dim) Scale(k int64) Dim { return d.Mul(Dim{n: k}) }

func (d Dim) plus(k int64) Dim { return d.Add(Dim{n: k}) }

// FloorDiv returns d // divisor, rounded down as in Python. Common factors
// cancel, so the caller must have ruled out a divisor of zero.
func (d Dim) FloorDiv(divisor Dim) Dim {
	if d.p == nil && divisor.p == nil && divisor.n > 0 {
		return Dim{n: FloorDiv64(d.n, divisor.n)}
	}
	return floorDiv(d, divisor)
}

// Mod returns d % divisor, which has the divisor's sign as in Python.
func (d Dim) Mod(divisor Dim) Dim {
	if d.p == nil && divisor.p == nil && divisor.n != 0 {
		return Dim{n: Mod64(d.n, divisor.n)}
	}
	return d.Sub(divisor.Mul(d.FloorDiv(divisor)))
}

// Product multiplies dims. The product of none is 1.
func Product(dims []Dim) Dim {
	product := Of(1)
	for _, d := range dims {
		product = product.Mul(d)
	}
	return product
}

// Identical reports whether a and b are the same number or the same
// expression. Expressions that are not identical may still be equal at some
// sizes: [Env.Eq] asks that. A Dim with an error is identical to nothing.
func Identical(a, b Dim) bool {
	if a.p == nil || b.p == nil {
		return a.p == b.p && a.n == b.n
	}
	return samePoly(a.p, b.p)
}

// Names lists the names in d, in the order of their declaration.
func (d Dim) Names() []string { return nameStrings(d.appendNames(nil)) }
