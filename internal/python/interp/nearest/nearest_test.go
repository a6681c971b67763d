package nearest

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func exact(x float64) *big.Float { return big.NewFloat(x).SetPrec(400) }

// series sums every other term of the power series of e^x from the first, with alternating signs, or else all of them.
func series(x *big.Float, first int, alternates bool) *big.Float {
	total, term := exact(0), exact(1)
	for n := range 300 {
		if !alternates || n%4 == first {
			total.Add(total, term)
		} else if n%4 == first+2 {
			total.Sub(total, term)
		}
		term.Mul(term, x).Quo(term, exact(float64(n+1)))
	}
	return total
}

func exactExp(x *big.Float) *big.Float { return series(x, 0, false) }
func exactSin(x *big.Float) *big.Float { return series(x, 1, true) }
func exactCos(x *big.Float) *big.Float { return series(x, 0, true) }
func exactTan(x *big.Float) *big.Float { return exact(0).Quo(exactSin(x), exactCos(x)) }

func TestResultsAreTheNearestFloats(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	expect := func(name string, x, got float64, want *big.Float) {
		if nearest, _ := want.Float64(); got != nearest {
			t.Errorf("%s(%v) = %v, want %v", name, x, got, nearest)
		}
	}
	// An inverse is nearest if the argument lies between the images of the points halfway to its neighbours.
	expectInverse := func(name string, x, got float64, inverse func(*big.Float) *big.Float) {
		side := func(towards float64) int {
			halfway := exact(math.Nextafter(got, towards))
			return inverse(halfway.Add(halfway, exact(got)).Quo(halfway, exact(2))).Cmp(exact(x))
		}
		if side(math.Inf(-1)) == side(math.Inf(1)) {
			t.Errorf("%s(%v) = %v, which is not the nearest float", name, x, got)
		}
	}
	for range 40 {
		unit := 2*random.Float64() - 1
		x := 20 * unit
		expect("Exp", x, Exp(x), exactExp(exact(x)))
		expect("Sin", x, Sin(x), exactSin(exact(x)))
		expect("Cos", x, Cos(x), exactCos(exact(x)))
		expect("Tan", x, Tan(x), exactTan(exact(x)))
		expect("cube", x, Pow(x, 3), exact(0).Mul(exact(x), exact(0).Mul(exact(x), exact(x))))
		expect("root", x, Pow(math.Abs(x), 0.5), exact(0).Sqrt(exact(math.Abs(x))))
		expectInverse("Log", math.Abs(x), Log(math.Abs(x)), exactExp)
		expectInverse("Asin", unit, Asin(unit), exactSin)
		expectInverse("Acos", unit, Acos(unit), exactCos)
		expectInverse("Atan", x, Atan(x), exactTan)
	}
}

func TestWholeResultsAreExact(t *testing.T) {
	for n := range 23 {
		if power := math.Pow10(n); Log10(power) != float64(n) || Pow(10, float64(n)) != power {
			t.Errorf("10^%d is %v, and its logarithm %v", n, Pow(10, float64(n)), Log10(power))
		}
	}
	for n := -1074; n < 1024; n++ {
		if power := math.Ldexp(1, n); Log2(power) != float64(n) || Pow(2, float64(n)) != power {
			t.Errorf("2^%d is %v, and its logarithm %v", n, Pow(2, float64(n)), Log2(power))
		}
	}
}
