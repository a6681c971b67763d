package lib

import (
	"errors"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/python/interp"
)

func numberFunctions(t table) {
	t.pure("abs(x)", func(th *Thread, a []Value) Value { return absolute(th, a[0]) })
	t.pure("round(number, ndigits?)", func(th *Thread, a []Value) Value { return round(th, a[0], a[1]) })
	t.pure("divmod(x, y)", func(th *Thread, a []Value) Value {
		if own, found := th.Special(a[0], "__divmod__", a[1]); found {
			return own
		}
		if own, found := th.Special(a[1], "__rdivmod__", a[0]); found {
			return own
		}
		return Tuple{th.Binary("//", a[0], a[1]), th.Binary("%", a[0], a[1])}
	})
	t.pure("pow(base, exp, mod?)", func(th *Thread, a []Value) Value {
		if a[2] == nil {
			return th.Binary("**", a[0], a[1])
		}
		wide := func(v Value) *big.Int { return big.NewInt(int64(th.GoInt(v))) }
		const cost = 100
		th.Spend(cost)
		power, base, exponent, modulus := new(big.Int), wide(a[0]), wide(a[1]), wide(a[2])
		if modulus.Sign() == 0 || power.Exp(base, exponent, new(big.Int).Abs(modulus)) == nil {
			th.Raise(interp.ValueError, "this power has no value modulo %v", modulus)
		}
		return th.Binary("%", interp.IntOf(power.Int64()), a[2])
	})
}

func absolute(th *Thread, v Value) Value {
	if own, ok := v.(interp.HasOperators); ok {
		if result, ok := own.Operate(th, "abs", v, nil); ok {
			return result
		}
	}
	if result, found := th.Special(v, "__abs__"); found {
		return result
	}
	if v = realNumber(th, v); !isInteger(v) {
		return Float(math.Abs(th.Float(v)))
	}
	return extreme(th, ">", interp.Positional(th.Int(v), th.Unary("-", v)))
}

// realNumber is Thread.Number for a function that takes no object for its __index__ or __float__.
func realNumber(th *Thread, v Value) Value {
	if interp.Is[*interp.Object](th.Base(v)) {
		th.Mismatch("this needs a number, not a %s", v)
	}
	return th.Number(v)
}

// rounding is a way to make a whole number.
type rounding struct {
	method string
	apply  func(float64) float64
}

var (
	towardsZero = rounding{"__trunc__", math.Trunc}
	down        = rounding{"__floor__", math.Floor}
	up          = rounding{"__ceil__", math.Ceil}
	toEven      = rounding{"__round__", math.RoundToEven}
)

func (r rounding) of(th *Thread, v Value) Value {
	if result, found := th.Special(v, r.method); found {
		return result
	}
	if v = th.Number(v); isInteger(v) {
		return th.Int(v)
	}
	if ratio, ok := v.(interp.Ratio); ok && r.method != toEven.method {
		if r.method == up.method || r.method == towardsZero.method && th.Env.IsNegative(ratio.Over) != th.Env.IsNegative(ratio.Under) {
			return th.Unary("-", th.Binary("//", ratio.Over.Neg(), ratio.Under))
		}
		return th.Binary("//", ratio.Over, ratio.Under)
	}
	f := r.apply(th.KnownFloat(v))
	if math.IsInf(f, 0) {
		th.Raise(interp.OverflowError, "infinity cannot be an integer")
	} else if math.Abs(f) >= math.MaxInt64 {
		tooLarge(th)
	}
	return interp.IntOf(int64(f))
}

func tooLarge(th *Thread) { th.Need(th.TooLarge(dim.ErrOverflow.Error())) }

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

func round(th *Thread, v, places Value) Value {
	given := []Value{places}
	if places == nil && !interp.Is[interp.HasSpecial](v) {
		given = nil
	}
	if result, found := th.Special(v, "__round__", given...); found {
		return result
	}
	if places == nil {
		return toEven.of(th, realNumber(th, v))
	}
	if interp.Is[interp.Numeric](v) {
		return th.NewData("how NumPy rounds to decimal places")
	}
	const mostPlaces, cost = 400, 60 // more places than any float has
	n, exact := min(max(th.GoInt(places), -mostPlaces), mostPlaces), new(big.Rat)
	th.Spend(cost + max(n, -n))
	if v = realNumber(th, v); isInteger(v) && n >= 0 {
		return th.Int(v)
	} else if isInteger(v) {
		exact.SetInt64(int64(th.GoInt(v)))
	} else if exact.SetFloat64(th.Float(v)) == nil {
		return Float(th.Float(v))
	}
	unit, _ := new(big.Rat).SetString("1e" + strconv.Itoa(-n))
	exact.Quo(exact, unit).Add(exact, big.NewRat(1, 2))
	units := new(big.Int).Div(exact.Num(), exact.Denom())
	if exact.IsInt() && units.Bit(0) == 1 { // a tie goes to the even side
		units.Sub(units, big.NewInt(1))
	}
	if exact.SetInt(units).Mul(exact, unit); !isInteger(v) {
		f, _ := exact.Float64()
		return Float(math.Copysign(f, th.Float(v)))
	}
	if !exact.Num().IsInt64() {
		tooLarge(th)
	}
	return interp.IntOf(exact.Num().Int64())
}

// numeric defines what int and float share.
func numeric(t table) {
	unary := func(name string, run func(*Thread, Value) Value) {
		t.pure(name+"(self)", func(th *Thread, a []Value) Value { return run(th, th.Base(a[0])) })
	}
	for _, r := range [...]rounding{towardsZero, down, up} {
		unary(r.method, r.of)
	}
	unary("__neg__", func(th *Thread, v Value) Value { return th.Unary("-", v) })
	unary("__int__", towardsZero.of)
	unary("__abs__", absolute)
	unary("__float__", func(th *Thread, v Value) Value { return Float(th.Float(v)) })
	unary("__bool__", func(th *Thread, v Value) Value { return Bool(th.Truth(v)) })
	unary("is_integer", func(th *Thread, v Value) Value {
		if ratio, ok := v.(interp.Ratio); ok {
			return Bool(th.Env.NeedDivisible(ratio.Over, ratio.Under))
		}
		return Bool(isInteger(v) || math.Mod(th.KnownFloat(v), 1) == 0)
	})
	unary("as_integer_ratio", func(th *Thread, v Value) Value {
		if isInteger(v) {
			return Tuple{th.Int(v), interp.IntOf(1)}
		}
		exact := new(big.Rat).SetFloat64(th.KnownFloat(v))
		if exact == nil || !exact.Num().IsInt64() || !exact.Denom().IsInt64() {
			tooLarge(th)
		}
		return Tuple{interp.IntOf(exact.Num().Int64()), interp.IntOf(exact.Denom().Int64())}
	})
	plain := func(th *Thread, v Value) Value { return th.Unary("+", th.Base(v)) }
	unary("__pos__", plain)
	unary("conjugate", plain)
	t.field("real", plain)
	t.pure("__round__(self, ndigits?)", func(th *Thread, a []Value) Value { return round(th, th.Base(a[0]), a[1]) })
}

func intMembers(t table) {
	numeric(t)
	t.constructor(interp.IntType, newInt)
	t.operators(comparisons+" "+arithmetic+" & | ^ << >>", isInteger)
	t.lacks("to_bytes from_bytes __divmod__ __rdivmod__")
	t["__index__"], t["numerator"] = t["__int__"], t["real"]
	t.field("imag", func(*Thread, Value) Value { return interp.IntOf(0) })
	t.field("denominator", func(*Thread, Value) Value { return interp.IntOf(1) })
	t.pure("__invert__(self)", func(th *Thread, a []Value) Value { return th.Unary("~", th.Base(a[0])) })
	for name, count := range map[string]func(uint64) int{"bit_length": bits.Len64, "bit_count": bits.OnesCount64} {
		t.pure(name+"(self)", func(th *Thread, a []Value) Value { return interp.IntOf(count(magnitude(th.GoInt(a[0])))) })
	}
}

func magnitude(n int) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

func newInt(th *Thread, args Args) Value {
	a := th.Unpack(args, "x?", "base?")
	if len(args) == 0 {
		return interp.IntOf(0)
	}
	if len(args) == 2 || interp.Is[Str](th.Base(a[0])) {
		return parseInt(th, th.Text(a[0]), intOr(th, a[1], 10))
	}
	if own, found := th.Convert(a[0], "__int__", interp.IntType); found {
		return own
	}
	if _, converts := interp.ClassOf(a[0]).Override("__float__"); converts {
		return th.Int(a[0])
	}
	return towardsZero.of(th, a[0])
}

// numeral strips what Python allows around and between the digits of a number. It returns "" if that is misplaced.
func numeral(th *Thread, text string, isDigit func(byte) bool) string {
	th.SpendOnText(len(text))
	text = strings.ToLower(strings.TrimFunc(text, isSpace))
	for i := range len(text) {
		if text[i] >= 0x80 {
			th.Refuse("tlayout reads only numbers that are written in ASCII")
		}
		if text[i] == '_' && (i == 0 || i == len(text)-1 || !isDigit(text[i-1]) || !isDigit(text[i+1])) {
			return ""
		}
	}
	return strings.ReplaceAll(text, "_", "")
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func parseInt(th *Thread, text string, base int) Value {
	digits, sign := numeral(th, text, func(c byte) bool { return isDigit(c) || 'a' <= c && c <= 'z' }), "+"
	if strings.IndexAny(digits, "+-") == 0 {
		sign, digits = digits[:1], digits[1:]
	}
	for prefix, itsBase := range map[string]int{"0b": 2, "0o": 8, "0x": 16} {
		if rest, found := strings.CutPrefix(digits, prefix); found && (base == 0 || base == itsBase) {
			digits, base = rest, itsBase
			break
		}
	}
	if base == 0 && strings.HasPrefix(digits, "0") && strings.Trim(digits, "0") != "" {
		digits = ""
	}
	n, err := strconv.ParseInt(sign+digits, base, 64)
	if errors.Is(err, strconv.ErrRange) {
		tooLarge(th)
	} else if err != nil {
		th.Raise(interp.ValueError, "%s is not an integer in base %d", th.Quote(Str(text)), base)
	}
	return interp.IntOf(n)
}

func boolMembers(t table) {
	t.constructor(interp.BoolType, func(th *Thread, args Args) Value { return Bool(th.Truth(th.Unpack(args, "x?")[0])) })
}

func floatMembers(t table) {
	numeric(t)
	t.operators(comparisons+" "+arithmetic, interp.IsNumber)
	t.field("imag", func(*Thread, Value) Value { return Float(0) })
	t.lacks("hex fromhex __divmod__ __rdivmod__")
	t.constructor(interp.FloatType, func(th *Thread, args Args) Value {
		v := th.Unpack(args, "x?")[0]
		if len(args) == 0 {
			return Float(0)
		}
		if interp.ClassOf(v) == interp.FloatType {
			return v
		}
		switch base := th.Base(v).(type) {
		case Str:
			return parseFloat(th, string(base))
		case Int:
			if _, isNumber := base.Int(); !isNumber {
				return th.Binary("/", base, interp.IntOf(1))
			}
		}
		return Float(toFloat(th, v))
	})
}

// toFloat converts a number. One that depends on data is still known to be a float.
func toFloat(th *Thread, v Value) float64 {
	if own, found := th.Convert(v, "__float__", interp.FloatType); found {
		v = own
	} else if number, ok := v.(interp.Numeric); ok {
		v = number.Number(th)
	}
	if unknown, ok := v.(*interp.Unknown); ok && unknown.Data {
		return math.NaN()
	}
	return th.Float(v)
}

func parseFloat(th *Thread, text string) Value {
	digits := numeral(th, text, isDigit)
	if digits == "-nan" || digits == "+nan" {
		return interp.UnknownFloat
	}
	f, err := strconv.ParseFloat(digits, 64)
	if errors.Is(err, strconv.ErrSyntax) || strings.Contains(digits, "x") {
		th.Raise(interp.ValueError, "%s is not a number", th.Quote(Str(text)))
	}
	return Float(f)
}
