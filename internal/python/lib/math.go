package lib

import (
	"math"
	"math/big"

	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/python/interp/nearest"
)

func mathFunctions(t table) { t.include(realFunctions, floatParts, wholeFunctions, sums) }

// checkedFloat returns what a function made of its arguments, and raises where Python does. An infinity that comes of
// finite arguments raises the given exception.
func checkedFloat(th *Thread, result float64, infinite *Class, args ...float64) Value {
	const cost = 20
	th.Spend(cost)
	finite := true
	for _, x := range args {
		if finite = finite && isFinite(x); math.IsNaN(x) {
			return interp.UnknownFloat
		}
	}
	if math.IsNaN(result) {
		th.Raise(interp.ValueError, "the function is not defined for this number")
	} else if finite && !isFinite(result) {
		th.Raise(infinite, "the function has no finite value for this number")
	}
	return Float(result)
}

func realFunctions(t table) {
	t["pi"], t["e"], t["tau"] = Float(math.Pi), Float(math.E), Float(2*math.Pi)
	t["inf"], t["nan"] = Float(math.Inf(1)), interp.UnknownFloat
	define := func(infinite *Class, functions map[string]func(float64) float64) {
		for name, f := range functions {
			t.pure(name+"(x)", func(th *Thread, a []Value) Value {
				x := toFloat(th, a[0])
				return checkedFloat(th, f(x), infinite, x)
			})
		}
	}
	define(interp.ValueError, map[string]func(float64) float64{
		"sqrt": math.Sqrt, "cbrt": math.Cbrt, "fabs": math.Abs, "log2": nearest.Log2, "log10": nearest.Log10, "log1p": math.Log1p,
		"sin": nearest.Sin, "cos": nearest.Cos, "tan": nearest.Tan, "asin": nearest.Asin, "acos": nearest.Acos, "atan": nearest.Atan,
		"tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh, "erf": math.Erf, "erfc": math.Erfc,
		"lgamma":  func(x float64) float64 { f, _ := math.Lgamma(x); return f },
		"degrees": func(x float64) float64 { return x * (180 / math.Pi) },
		"radians": func(x float64) float64 { return x * (math.Pi / 180) },
	})
	define(interp.OverflowError, map[string]func(float64) float64{
		"exp": nearest.Exp, "expm1": math.Expm1, "sinh": math.Sinh, "cosh": math.Cosh,
		"exp2": func(x float64) float64 { return nearest.Pow(2, x) },
		"gamma": func(x float64) float64 {
			if x == 0 {
				return math.NaN()
			}
			return math.Gamma(x)
		},
	})
	for name, f := range map[string]func(x, y float64) float64{
		"atan2": nearest.Atan2, "copysign": math.Copysign, "fmod": math.Mod, "remainder": math.Remainder, "nextafter": math.Nextafter,
		"pow": func(x, y float64) float64 {
			if x == 0 && y < 0 && isFinite(y) {
				return math.NaN()
			}
			return nearest.Pow(x, y)
		},
	} {
		t.pure(name+"(x, y)", func(th *Thread, a []Value) Value {
			x, y := toFloat(th, a[0]), toFloat(th, a[1])
			th.SpendOnRemainder(x, y)
			return checkedFloat(th, f(x, y), interp.OverflowError, x, y)
		})
	}
	t.pure("log(x, base?)", func(th *Thread, a []Value) Value {
		log := func(v Value) Value {
			x := toFloat(th, v)
			return checkedFloat(th, nearest.Log(x), interp.ValueError, x)
		}
		if a[1] == nil {
			return log(a[0])
		}
		return th.Binary("/", log(a[0]), log(a[1]))
	})
}

func floatParts(t table) {
	for name, r := range map[string]rounding{"floor": down, "ceil": up, "trunc": towardsZero} {
		t.pure(name+"(x)", func(th *Thread, a []Value) Value { return r.of(th, a[0]) })
	}
	for name, test := range map[string]func(float64) bool{
		"isnan": math.IsNaN, "isfinite": isFinite, "isinf": func(x float64) bool { return !isFinite(x) },
	} {
		t.pure(name+"(x)", func(th *Thread, a []Value) Value {
			v := th.Number(a[0])
			if !interp.Is[Float](v) { // a named size is as finite as any
				v = Float(0)
			}
			return Bool(test(th.KnownFloat(v)))
		})
	}
	t.pure("isclose(a, b, rel_tol=, abs_tol=)", func(th *Thread, a []Value) Value {
		f := [...]float64{th.KnownFloat(a[0]), th.KnownFloat(a[1]), 1e-9, 0}
		for i := 2; i < len(f); i++ {
			if a[i] == nil {
				continue
			}
			if f[i] = th.KnownFloat(a[i]); f[i] < 0 {
				th.Raise(interp.ValueError, "a tolerance cannot be negative")
			}
		}
		larger := max(math.Abs(f[0]), math.Abs(f[1]))
		return Bool(f[0] == f[1] || isFinite(larger) && math.Abs(f[0]-f[1]) <= max(f[2]*larger, f[3]))
	})
	t.pure("modf(x)", func(th *Thread, a []Value) Value {
		whole, part := math.Modf(toFloat(th, a[0]))
		if math.IsInf(whole, 0) {
			part = math.Copysign(0, whole)
		}
		return Tuple{Float(part), Float(whole)}
	})
	t.pure("frexp(x)", func(th *Thread, a []Value) Value {
		fraction, exponent := math.Frexp(th.KnownFloat(a[0]))
		return Tuple{Float(fraction), interp.IntOf(exponent)}
	})
	t.pure("ldexp(x, i)", func(th *Thread, a []Value) Value {
		const beyondAny = 1 << 12
		x := toFloat(th, a[0])
		return checkedFloat(th, math.Ldexp(x, min(max(th.GoInt(a[1]), -beyondAny), beyondAny)), interp.OverflowError, x)
	})
	t.pure("ulp(x)", func(th *Thread, a []Value) Value {
		x := math.Abs(toFloat(th, a[0]))
		return Float(math.Nextafter(x, math.Inf(1)) - x)
	})
}

func wholeFunctions(t table) {
	t.variadic("gcd", func(th *Thread, args Args) Value {
		result := interp.IntOf(0)
		for _, v := range positional(th, args) {
			result = gcd(th, result, v)
		}
		return result
	})
	t.variadic("lcm", func(th *Thread, args Args) Value {
		result := interp.IntOf(1)
		for _, v := range positional(th, args) {
			if common := gcd(th, result, v); th.Truth(common) {
				result = absolute(th, th.Binary("*", th.Binary("//", result, common), th.Int(v)))
			}
		}
		return result
	})
	t.pure("isqrt(n)", func(th *Thread, a []Value) Value {
		const cost = 20
		th.Spend(cost)
		return interp.IntOf(new(big.Int).Sqrt(big.NewInt(int64(natural(th, a[0])))).Int64())
	})
	t.pure("factorial(n)", func(th *Thread, a []Value) Value { return arrangements(th, a[0], a[0]) })
	t.pure("perm(n, k?)", func(th *Thread, a []Value) Value {
		if a[1] == nil {
			a[1] = a[0]
		}
		return arrangements(th, a[0], a[1])
	})
	t.pure("comb(n, k)", func(th *Thread, a []Value) Value {
		n, k, count := natural(th, a[0]), natural(th, a[1]), interp.IntOf(1)
		if k > n {
			return interp.IntOf(0)
		}
		for i := range min(k, n-k) { // count * (n-i) / (i+1), without a product that is larger than that
			th.Spend(8)
			common := gcd(th, count, interp.IntOf(i+1))
			count = th.Binary("*", th.Binary("//", count, common), interp.IntOf((n-i)/((i+1)/th.GoInt(common))))
		}
		return count
	})
}

func natural(th *Thread, v Value) int {
	n := th.GoInt(v)
	if n < 0 {
		th.Raise(interp.ValueError, "this needs a number that is not negative")
	}
	return n
}

func gcd(th *Thread, a, b Value) Value {
	x, y := th.GoInt(a), th.GoInt(b)
	for ; y != 0; x, y = y, x%y {
		th.Spend(1)
	}
	return absolute(th, interp.IntOf(x))
}

func arrangements(th *Thread, of, chosen Value) Value {
	n, k, count := natural(th, of), natural(th, chosen), interp.IntOf(1)
	if k > n {
		return interp.IntOf(0)
	}
	for i := range k {
		count = th.Int(th.Binary("*", count, interp.IntOf(n-i)))
	}
	return count
}

func sums(t table) {
	t.pure("prod(iterable, start=)", func(th *Thread, a []Value) Value {
		product := a[1]
		if product == nil {
			product = interp.IntOf(1)
		}
		for item := range th.Each(a[0]) {
			product = th.Binary("*", product, item)
		}
		return product
	})
	t.pure("fsum(iterable)", func(th *Thread, a []Value) Value { return exactSum(th, th.Items(a[0]), false) })
	t.variadic("hypot", func(th *Thread, args Args) Value { return exactSum(th, positional(th, args), true) })
	t.pure("dist(p, q)", func(th *Thread, a []Value) Value {
		pairs := th.Items(newIterator(th, zipType, zip(th, a, true)))
		return exactSum(th, each.Map(pairs, func(pair Value) Value { return th.Binary("-", pair.(Tuple)[0], pair.(Tuple)[1]) }), true)
	})
}

// exactSum adds numbers, or takes the root of the sum of their squares, and rounds only once.
func exactSum(th *Thread, items []Value, ofSquares bool) Value {
	const precision, cost = 2200, 10 // the bits from the least float to the greatest
	total, unbounded := new(big.Float).SetPrec(precision), 0.0
	for _, item := range items {
		th.Spend(cost)
		x := toFloat(th, item)
		if ofSquares {
			x = math.Abs(x)
		}
		if !isFinite(x) {
			unbounded += x
			continue
		}
		term := big.NewFloat(x).SetPrec(precision)
		if ofSquares {
			term.Mul(term, term)
		}
		total.Add(total, term)
	}
	if ofSquares {
		th.Spend(10 * cost)
		total = new(big.Float).SetPrec(128).Sqrt(total)
	}
	f, _ := total.Float64()
	return Float(f + unbounded)
}
