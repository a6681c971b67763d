package lib

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/syntax"
)

// style is how to format a value: [[fill]align][sign][z][#][0][width][grouping][.precision][kind]. What is not given is
// zero, except that precision is -1.
type style struct {
	fill                             string
	align, sign, grouping, kind      byte
	noNegativeZero, alternate, zeros bool
	width, precision                 int
	leastDigits                      int // of an integer; only % can ask for that
}

// Format implements interp.Library.
func (Library) Format(th *Thread, v Value, spec string) string {
	if scalar, ok := v.(interp.Numeric); ok {
		if own, asked := v.(interface{ FormatsAsNumber() bool }); spec != "" || asked && own.FormatsAsNumber() {
			v = scalar.Number(th)
		}
	}
	if spec == "" || interp.Is[*interp.Unknown](v) {
		return th.Str(v)
	}
	base := th.Base(v)
	if !interp.Is[Str](base) && !interp.IsNumber(base) {
		th.Mismatch("a %s takes no format", v)
	}
	s, valid := parseStyle(spec)
	if !valid || !s.suits(base) {
		th.Raise(interp.ValueError, "%s is not a format for a %s", th.Quote(Str(spec)), interp.ClassOf(v).Name)
	}
	if text, ok := base.(Str); ok {
		return s.text(th, string(text))
	}
	return s.number(th, base)
}

// scanner reads a format from its start.
type scanner string

// take reads one of the given characters, or returns 0.
func (s *scanner) take(oneOf string) (c byte) {
	if *s != "" && strings.IndexByte(oneOf, (*s)[0]) >= 0 {
		c, *s = (*s)[0], (*s)[1:]
	}
	return c
}

// count reads a number, or returns -1.
func (s *scanner) count() int {
	const digits = "0123456789"
	n := -1
	for c := s.take(digits); c != 0; c = s.take(digits) {
		n = min(max(n, 0)*10+int(c-'0'), syntax.MaxText+1)
	}
	return n
}

// until reads up to one of the given characters, or to the end.
func (s *scanner) until(oneOf string) (text string) {
	end := strings.IndexAny(string(*s), oneOf)
	if end < 0 {
		end = len(*s)
	}
	text, *s = string((*s)[:end]), (*s)[end:]
	return text
}

func parseStyle(spec string) (s style, valid bool) {
	const alignments = "<>=^"
	_, size := utf8.DecodeRuneInString(spec)
	in := scanner(spec[size:])
	if s.align = in.take(alignments); s.align != 0 {
		s.fill = spec[:size]
	} else {
		in = scanner(spec)
		s.align = in.take(alignments)
	}
	s.sign, s.noNegativeZero, s.alternate, s.zeros = in.take("+- "), in.take("z") != 0, in.take("#") != 0, in.take("0") != 0
	s.width, s.grouping, s.precision = max(in.count(), 0), in.take(",_"), -1
	if in.take(".") != 0 {
		if s.precision = in.count(); s.precision < 0 {
			return s, false
		}
	}
	s.kind = in.take("bcdeEfFgGnosxX%")
	return s, in == ""
}

func (s style) is(kinds string) bool { return strings.IndexByte(kinds, s.kind) >= 0 }

const floatKinds = "eEfFgG%"

func (s style) suits(v Value) bool {
	switch {
	case s.grouping != 0 && s.is("cn"), s.grouping == ',' && s.is("boxX"):
		return false
	case interp.Is[Str](v):
		return s.is("\x00s") && s.sign == 0 && s.grouping == 0 && s.align != '=' && !s.alternate && !s.noNegativeZero
	case isInteger(v) && !s.is(floatKinds):
		return s.kind != 's' && s.precision < 0 && !s.noNegativeZero && (s.kind != 'c' || s.sign == 0 && !s.alternate)
	}
	return s.is("\x00n" + floatKinds)
}

func (s style) text(th *Thread, text string) string {
	if th.SpendOnText(len(text)); s.precision >= 0 && s.precision < utf8.RuneCountInString(text) {
		text = string([]rune(text)[:s.precision])
	}
	s.align = cmp.Or(s.align, '<')
	return s.pad(th, "", text)
}

func (s style) filler() string {
	if s.zeros {
		return cmp.Or(s.fill, "0")
	}
	return cmp.Or(s.fill, " ")
}

func (s style) pad(th *Thread, prefix, text string) string {
	spare := max(s.width-len(prefix)-utf8.RuneCountInString(text), 0)
	fill := func(count int) string { return th.RepeatText(s.filler(), count) }
	switch s.align {
	case '<':
		return prefix + text + fill(spare)
	case '^':
		return fill(spare/2) + prefix + text + fill(spare-spare/2)
	case '=':
		return prefix + fill(spare) + text
	}
	return fill(spare) + prefix + text
}

func (s style) number(th *Thread, v Value) string {
	const cost, mostDigits = 6, 1100 // that a float has; any more are zeros
	th.Spend(cost + min(s.precision, mostDigits))
	th.SpendOnText(max(s.width, s.precision))
	f, isKnown := ops.AsFloat(v)
	if !isKnown {
		return style{width: s.width, align: s.align}.pad(th, "", th.Repr(v))
	}
	if s.zeros {
		s.align = cmp.Or(s.align, '=')
	}
	var prefix, digits, rest string
	negative, groupSize := math.Signbit(f), 3
	switch {
	case s.kind == 'c':
		rest = character(th, v, interp.OverflowError)
	case isInteger(v) && !s.is(floatKinds):
		base := 10
		if at := strings.IndexByte("boxX", s.kind); at >= 0 {
			if base, groupSize = [...]int{2, 8, 16, 16}[at], 4; s.alternate {
				prefix = "0" + string(s.kind)
			}
		}
		digits = strconv.FormatUint(magnitude(th.GoInt(v)), base)
		digits = th.RepeatText("0", s.leastDigits-len(digits)) + digits
	default:
		text := s.float(math.Abs(f))
		rest = strings.TrimLeft(text, "0123456789")
		digits = text[:len(text)-len(rest)]
		mantissa, _, _ := strings.Cut(text, "e")
		negative = negative && (!s.noNegativeZero || strings.Trim(mantissa, "0.%") != "")
	}
	if s.is("EFGX") {
		digits, rest = strings.ToUpper(digits), strings.ToUpper(rest)
	}
	if negative {
		prefix = "-" + prefix
	} else if s.sign == '+' || s.sign == ' ' {
		prefix = string(s.sign) + prefix
	}
	if s.grouping != 0 && digits != "" {
		digits = s.group(digits, groupSize, s.width-len(prefix)-len(rest))
	}
	return s.pad(th, prefix, digits+rest)
}

// group separates digits. Zeros that pad the number to its room are separated too.
func (s style) group(digits string, size, room int) string {
	if s.align == '=' && s.filler() == "0" {
		digits = strings.Repeat("0", max(room-(room-1)/(size+1)-len(digits), 0)) + digits
	}
	var out strings.Builder
	for i := range len(digits) {
		if i > 0 && (len(digits)-i)%size == 0 {
			out.WriteByte(s.grouping)
		}
		out.WriteByte(digits[i])
	}
	return out.String()
}

// float writes a number that is not negative, in lower case.
func (s style) float(f float64) string {
	const usualPrecision = 6
	suffix, precision := "", s.precision
	if precision < 0 {
		precision = usualPrecision
	}
	if s.kind == '%' {
		f, suffix = f*100, "%"
	}
	var text string
	switch {
	case math.IsInf(f, 0):
		return "inf" + suffix
	case s.is("eE"):
		text = strconv.FormatFloat(f, 'e', precision, 64)
	case s.is("fF%"):
		text = strconv.FormatFloat(f, 'f', precision, 64)
	case s.kind == 0 && s.precision < 0:
		text = Float(f).String()
	default:
		text = s.significant(f, max(precision, 1))
	}
	if mantissa, _, _ := strings.Cut(text, "e"); s.alternate && !strings.Contains(mantissa, ".") {
		text = mantissa + "." + text[len(mantissa):]
	}
	return text + suffix
}

// significant writes so many digits, with an exponent only if the number is large or small.
func (s style) significant(f float64, digits int) string {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', digits-1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	exponent = "e" + exponent
	if power >= -4 && (power < digits-1 || power < digits && s.kind != 0) {
		mantissa, exponent = strconv.FormatFloat(f, 'f', digits-1-power, 64), ""
	}
	if !s.alternate && strings.Contains(mantissa, ".") {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	if s.kind == 0 && exponent == "" && !strings.Contains(mantissa, ".") {
		return mantissa + ".0"
	}
	return mantissa + exponent
}
