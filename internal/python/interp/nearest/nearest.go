// Package nearest has elementary functions that round to the nearest float, as the C library that Python calls nearly
// always does and Go's often do not. The last bit shows when a float is printed, and decides what int(log10(1000)) is.
package nearest

import "math"

// wide is the sum of two floats, of which the second holds what the first rounds away.
type wide struct{ high, low float64 }

var (
	one  = wide{1, 0}
	ln2  = wide{math.Ln2, 2.3190468138462996e-17}
	ln10 = wide{math.Ln10, -2.1707562233822494e-16}
)

func of(x float64) wide { return wide{x, 0} }

func sum(a, b float64) wide {
	s := a + b
	fromB := s - a
	return wide{s, a - (s - fromB) + (b - fromB)}
}

func (a wide) neg() wide { return wide{-a.high, -a.low} }

func (a wide) add(b wide) wide {
	high, low := sum(a.high, b.high), sum(a.low, b.low)
	high = sum(high.high, high.low+low.high)
	return sum(high.high, high.low+low.low)
}

func (a wide) mul(b wide) wide {
	product := float64(a.high * b.high) // the conversion keeps the compiler from fusing it with a sum
	return sum(product, math.FMA(a.high, b.high, -product)+(a.high*b.low+a.low*b.high))
}

func (a wide) div(b wide) wide {
	quotient := a.high / b.high
	return sum(quotient, a.add(b.mul(of(-quotient))).high/b.high)
}

// expm1 is e^x - 1, for x up to about 0.35.
func expm1(x wide) wide {
	const terms = 18
	series := one
	for n := float64(terms); n > 1; n-- {
		series = series.mul(x).div(of(n)).add(one)
	}
	return series.mul(x)
}

func exp(x wide) float64 {
	doublings := math.Round(x.high / math.Ln2)
	return math.Ldexp(expm1(x.add(ln2.mul(of(-doublings)))).add(one).high, int(doublings))
}

// log improves Go's logarithm by one step of Newton's method.
func log(x float64) wide {
	fraction, doublings := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, doublings = 2*fraction, doublings-1
	}
	estimate := of(math.Log(fraction))
	correction := expm1(estimate.neg()).mul(of(fraction)).add(of(fraction - 1))
	return estimate.add(correction).add(ln2.mul(of(float64(doublings))))
}

func isOrdinary(x float64) bool { return x != 0 && math.Abs(x) <= math.MaxFloat64 }

// Exp returns e^x.
func Exp(x float64) float64 {
	const beyondAny = 800
	if math.Abs(x) < beyondAny {
		return exp(of(x))
	}
	return math.Exp(x)
}

func logInBase(x float64, logOfBase wide) float64 {
	if x < 0 || !isOrdinary(x) {
		return math.Log(x)
	}
	return log(x).div(logOfBase).high
}

// Log returns the natural logarithm.
func Log(x float64) float64 { return logInBase(x, one) }

// Log2 returns the binary logarithm.
func Log2(x float64) float64 { return logInBase(x, ln2) }

// Log10 returns the decimal logarithm.
func Log10(x float64) float64 { return logInBase(x, ln10) }

// Pow returns x^y.
func Pow(x, y float64) float64 {
	estimate := math.Pow(x, y)
	switch {
	case y == 2:
		return x * x
	case !isOrdinary(estimate) || !isOrdinary(x) || !isOrdinary(y):
		return estimate
	}
	return math.Copysign(exp(log(math.Abs(x)).mul(of(y))), estimate)
}

// largestAngle is the largest whose quarter turns can be counted in an int64.
const largestAngle = 1e19

// sine returns sin(x + quarters·π/2).
func sine(x float64, quarters int64) wide {
	const terms = 12
	rest := of(x)
	for math.Abs(rest.high) > 0.8 { // a large angle takes two rounds to come within an eighth of a turn
		turns := math.Round(rest.high / (math.Pi / 2))
		for _, part := range [...]float64{math.Pi / 2, 6.123233995736766e-17, -1.4973849048591698e-33} {
			rest = rest.add(of(part).mul(of(-turns)))
		}
		quarters += int64(turns)
	}
	square, series, odd := rest.mul(rest).neg(), one, float64(1-quarters&1)
	for n := 2*terms + odd; n > 1; n -= 2 {
		series = series.mul(square).div(of(n * (n - 1))).add(one)
	}
	if odd == 1 {
		series = series.mul(rest)
	}
	if quarters&2 != 0 {
		return series.neg()
	}
	return series
}

func isReducible(x float64) bool { return x != 0 && math.Abs(x) < largestAngle }

// Sin returns the sine.
func Sin(x float64) float64 {
	if !isReducible(x) {
		return math.Sin(x)
	}
	return sine(x, 0).high
}

// Cos returns the cosine.
func Cos(x float64) float64 {
	if !isReducible(x) {
		return math.Cos(x)
	}
	return sine(x, 1).high
}

// Tan returns the tangent.
func Tan(x float64) float64 {
	if !isReducible(x) {
		return math.Tan(x)
	}
	return sine(x, 0).div(sine(x, 1)).high
}

// angle improves Go's direction of a point by one step of Newton's method.
func angle(y, x wide) float64 {
	estimate := math.Atan2(y.high, x.high)
	sin, cos := sine(estimate, 0), sine(estimate, 1)
	if correction := y.mul(cos).add(x.mul(sin).neg()).high / math.Hypot(x.high, y.high); isOrdinary(correction) {
		return estimate + correction
	}
	return estimate
}

// otherLeg returns the root of 1 - x².
func otherLeg(x float64) wide {
	square := sum(1, x).mul(sum(1, -x))
	root := of(math.Sqrt(square.high))
	if root.high == 0 {
		return root
	}
	return root.add(square.div(root)).mul(of(0.5))
}

// Atan2 returns the direction of the point (x, y).
func Atan2(y, x float64) float64 { return angle(of(y), of(x)) }

// Atan returns the inverse tangent.
func Atan(x float64) float64 { return angle(of(x), one) }

// Asin returns the inverse sine.
func Asin(x float64) float64 { return angle(of(x), otherLeg(x)) }

// Acos returns the inverse cosine.
func Acos(x float64) float64 { return angle(otherLeg(x), of(x)) }
