package interp

import (
	"cmp"
	"math"
	"math/big"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp/nearest"
)

// UnknownFloat is a float whose value is not known.
var UnknownFloat = Float(math.NaN())

// Ratio is the float that one division by or of a named size gives. It is unknown, except that it can be rounded exactly.
type Ratio struct{ Over, Under Int }

func (Ratio) TypeName() string { return "float" }
func (Ratio) String() string   { return UnknownFloat.String() }

// Identity implements Identified.
func (r Ratio) Identity() any { return hashPair{r.Over.String(), r.Under.String()} }

// IsNumber reports whether a value is an int, a bool or a float.
func IsNumber(v Value) bool { return ops.IsNumber(v) || Is[Ratio](v) }

// Number returns a value as an int, a bool or a float. A tensor gives its only element.
func (th *Thread) Number(v Value) Value {
	if numeric, ok := v.(Numeric); ok {
		v = numeric.Number(th)
	}
	if !IsNumber(v) && !IsNumber(th.Base(v)) {
		converted, found := th.Convert(v, "__float__", FloatType)
		if !found {
			converted, found = th.Convert(v, "__index__", IntType)
		}
		if !found || Is[*Unknown](converted) {
			th.Mismatch("this needs a number, not a %s", cmp.Or(converted, v))
		}
		v = converted
	}
	return th.Base(v)
}

// Int returns a value that must be an integer, as an index must.
func (th *Thread) Int(v Value) Int {
	n, ok := asInt(v)
	if ok {
		return n
	}
	if index, found := th.Convert(v, "__index__", IntType); found {
		v = index
	}
	if n, ok = asInt(th.Number(v)); !ok {
		th.Mismatch("this needs an integer, not a %s", v)
	}
	return n
}

// GoInt returns an integer that must not depend on a named size.
func (th *Thread) GoInt(v Value) int {
	size := th.Env.Simplify(th.Int(v))
	n, known := th.Int(th.checked(size)).Int()
	if !known {
		th.Stop(diag.Errorf(diag.Unsupported, "this needs a number, not %v", size).With(diag.Bind("bind " + size.Names()[0])))
	}
	return int(n)
}

// Float returns any number as a float, which is NaN if it is not known.
func (th *Thread) Float(v Value) float64 {
	if f, known := ops.AsFloat(th.Number(v)); known {
		return f
	}
	return math.NaN()
}

// KnownFloat is Float for a value that is needed.
func (th *Thread) KnownFloat(v Value) float64 {
	f := th.Float(v)
	if math.IsNaN(f) {
		th.Need(th.unknownFloat())
	}
	return f
}

func (th *Thread) unknownFloat() *Unknown {
	u := th.NewUnknown("tlayout cannot know this float exactly")
	if u.Data = true; len(th.Env.Names()) > 0 {
		u.Err.With(diag.Bind("use integers and //, or bind its named sizes"))
	}
	return u
}

// asInt takes True and False as 1 and 0, as Python does.
func asInt(v Value) (Int, bool) {
	if flag, ok := v.(Bool); ok && bool(flag) {
		return dim.Of(1), true
	}
	n, ok := v.(Int)
	return n, ok || Is[Bool](v)
}

// checked returns an integer as a value, which is unknown if it overflowed.
func (th *Thread) checked(n Int) Value {
	if small, known := n.Int(); known {
		return IntOf(small)
	}
	const cost = 20 // of arithmetic on names
	if th.Spend(cost); n.Err() != nil {
		return th.TooLarge(n.Err().Error())
	}
	return n
}

// TooLarge stands for an integer past the limits. Like any unknown value, it is an error only where it is needed.
func (th *Thread) TooLarge(why string) *Unknown {
	return &Unknown{Err: diag.Errorf(diag.Limit, "%s", why), Place: th.Place(), Data: true, Text: "<large integer>"}
}

func (th *Thread) arithmetic(op string, left, right Value) Value {
	a, leftWhole := asInt(left)
	b, rightWhole := asInt(right)
	if (op == "/" || op == "//" || op == "%") && (rightWhole && th.Env.IsZero(b) || right == Float(0)) {
		th.Raise(ZeroDivisionError, "division by zero")
	}
	if !leftWhole || !rightWhole || op == "/" || op == "**" && th.Env.IsNegative(b) {
		if ratio, ok := ratioOf(op, left, right); ok {
			return ratio
		}
		if result, ok := th.beyondFloats(op, left, right); ok {
			return result
		}
		return th.floatArithmetic(op, th.Float(left), th.Float(right))
	}
	switch op {
	case "+":
		return th.checked(a.Add(b))
	case "-":
		return th.checked(a.Sub(b))
	case "*":
		return th.checked(a.Mul(b))
	case "//":
		return th.checked(a.FloorDiv(b))
	case "%":
		return th.checked(a.Mod(b))
	case "**", "<<", ">>":
		return th.checked(th.powerOrShift(op, a, th.GoInt(b)))
	case "&", "|", "^":
		return th.bitwise(op, left, right)
	case "@":
		th.Raise(TypeError, "numbers have no operator @")
	}
	return Bool(th.compareInts(op, a, b))
}

// beyondFloats compares numbers, or divides integers, where an integer has more digits than a float. Python does not
// round it first.
func (th *Thread) beyondFloats(op string, left, right Value) (Value, bool) {
	isLong := func(v Value) bool {
		const longest = 1 << 53
		return ops.IsConstantInt(v) && (v.(Int).Number() > longest || v.(Int).Number() < -longest)
	}
	exactly := func(v Value) *big.Rat {
		if ops.IsConstantInt(v) {
			return new(big.Rat).SetInt64(v.(Int).Number())
		} else if f, known := ops.AsFloat(v); known {
			return new(big.Rat).SetFloat64(f) // nil if it is infinite
		}
		return nil
	}
	if !isLong(left) && !isLong(right) {
		return nil, false
	}
	const cost = 30
	th.Spend(cost)
	switch a, b := exactly(left), exactly(right); {
	case a == nil || b == nil:
	case isComparison(op):
		return Bool(holdsFor(op, a.Cmp(b) < 0, a.Cmp(b) == 0)), true
	case op == "/" && a.Sign() != 0 && !Is[Float](left) && !Is[Float](right):
		quotient, _ := a.Quo(a, b).Float64()
		return Float(quotient), true
	}
	return nil, false
}

// ratioOf divides or scales a named size, where the float that Python gets is rounded at most once.
func ratioOf(op string, left, right Value) (Ratio, bool) {
	isNamed := func(v Value) bool { return Is[Int](v) && !ops.IsConstantInt(v) }
	if op != "*" && op != "/" || !isNamed(left) && !isNamed(right) {
		return Ratio{}, false
	}
	a, leftExact := asFraction(left)
	b, rightExact := asFraction(right)
	if op == "/" {
		b.Over, b.Under = b.Under, b.Over
	}
	return Ratio{a.Over.Mul(b.Over), a.Under.Mul(b.Under)}, leftExact && rightExact
}

// asFraction returns an integer, or a float such as 0.25 or 4.0 that has only a few binary digits.
func asFraction(v Value) (Ratio, bool) {
	const finest, largest = 1 << 10, 1 << 20
	if n, ok := asInt(v); ok {
		return Ratio{n, dim.Of(1)}, true
	}
	f, ok := v.(Float)
	for under := Float(1); ok && under <= finest && -largest < f && f < largest; under *= 2 {
		if over := f * under; over == Float(int64(over)) {
			return Ratio{dim.Of(int64(over)), dim.Of(int64(under))}, true
		}
	}
	return Ratio{}, false
}

func (th *Thread) bitwise(op string, left, right Value) Value {
	a, b := th.GoInt(left), th.GoInt(right)
	result := a ^ b
	if op == "&" {
		result = a & b
	} else if op == "|" {
		result = a | b
	}
	if Is[Bool](left) && Is[Bool](right) {
		return Bool(result != 0)
	}
	return IntOf(result)
}

// powerOrShift evaluates **, << and >>. A shift multiplies or divides by a power of two.
func (th *Thread) powerOrShift(op string, a Int, exponent int) Int {
	if exponent < 0 {
		th.Raise(ValueError, "a shift cannot be negative")
	}
	const digits = 62 // of the largest power of two
	if op == ">>" && exponent > digits {
		return th.powerOrShift(op, a, digits).FloorDiv(dim.Of(2))
	} else if op == "<<" && dim.Identical(a, Int{}) {
		return a
	}
	base, power := a, dim.Of(1)
	if op != "**" {
		base = dim.Of(2)
	}
	const overflowing = 128 // even, so that the powers of -1 keep their sign
	for range min(exponent, overflowing+exponent%2) {
		power = power.Mul(base)
	}
	switch op {
	case "<<":
		return a.Mul(power)
	case ">>":
		return a.FloorDiv(power)
	}
	return power
}

func (th *Thread) floatArithmetic(op string, a, b float64) Value {
	switch op {
	case "+":
		return Float(a + b)
	case "-":
		return Float(a - b)
	case "*":
		return Float(a * b)
	case "/":
		return Float(a / b)
	case "//":
		th.SpendOnRemainder(a, b)
		return Float(floatFloorDiv(a, b))
	case "%":
		th.SpendOnRemainder(a, b)
		return Float(floatMod(a, b))
	case "**":
		if a == 0 && b < 0 {
			th.Raise(ZeroDivisionError, "division by zero")
		}
		const cost = 20
		th.Spend(cost)
		power := nearest.Pow(a, b)
		if math.IsInf(power, 0) && !math.IsInf(a, 0) && !math.IsInf(b, 0) {
			th.Raise(OverflowError, "the power is too large for a float")
		}
		return Float(power)
	}
	if !isComparison(op) {
		th.Raise(TypeError, "a float has no operator %s", op)
	}
	if math.IsNaN(a) || math.IsNaN(b) {
		return th.unknownFloat()
	}
	return Bool(holdsFor(op, a < b, a == b))
}

// SpendOnRemainder counts a remainder of floats, which takes a step for each binary digit of the quotient.
func (th *Thread) SpendOnRemainder(a, b float64) {
	_, high := math.Frexp(a)
	_, low := math.Frexp(b)
	th.Spend(max(high-low, 0) / 4)
}

// floatMod has the divisor's sign, as in Python.
func floatMod(a, b float64) float64 {
	rest := math.Mod(a, b)
	if rest != 0 && rest < 0 != (b < 0) {
		rest += b
	}
	return math.Copysign(rest, b)
}

// floatFloorDiv agrees with floatMod, so that 1 // 0.1 is 9.
func floatFloorDiv(a, b float64) float64 {
	rest := math.Mod(a, b)
	quotient := (a - rest) / b
	if rest != 0 && rest < 0 != (b < 0) {
		quotient--
	}
	whole := math.Floor(quotient)
	if quotient-whole > 0.5 {
		whole++
	}
	return math.Copysign(whole, a/b)
}
