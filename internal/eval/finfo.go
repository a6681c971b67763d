package eval

import (
	"math"
	"strings"

	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// dtypeLimits is what finfo and iinfo return.
type dtypeLimits struct {
	layout.DType
	framework ops.Framework
}

// limitsIn returns a framework's finfo and iinfo.
func limitsIn(framework ops.Framework) func(*interp.Thread, interp.Args) Value {
	return func(th *interp.Thread, args interp.Args) Value {
		return th.OrUnknown(func() Value {
			given := th.Unpack(args, "dtype?")[0]
			d, known := layout.Float32, given == nil
			if framework == ops.NumPy {
				d, known = asNumPyDType(given)
			} else if !known {
				d, known = hostOf(th).forOps(given).(layout.DType)
			}
			if !known || d == layout.Bool {
				return th.NewUnknown("tlayout does not know the limits of %s", th.Quote(given))
			}
			return dtypeLimits{d.RealPart(), framework}
		})
	}
}

func (dtypeLimits) TypeName() string { return "object" }
func (dtypeLimits) String() string   { return "<object>" }

// Attr implements interp.HasAttrs.
func (l dtypeLimits) Attr(th *interp.Thread, name string) (Value, bool) {
	switch bits := 8 * l.Size(); {
	case name == "bits":
		return interp.IntOf(bits), true
	case l.Inexact() && ops.HasWord("eps max min tiny smallest_normal resolution", name):
		if l.framework == ops.NumPy {
			return &numpyNumber{l.float(name), l.DType}, true
		}
		return l.float(name), true
	case name == "min" && l.Class() == layout.Signed:
		return interp.IntOf(int64(-1) << (bits - 1)), true
	case name == "max" && l.Class() == layout.Signed:
		return interp.IntOf(int64(1)<<(bits-1) - 1), true
	case name == "min":
		return interp.IntOf(0), true
	case name == "max" && bits < 64:
		return interp.IntOf(int64(1)<<bits - 1), true
	}
	return th.NewUnknown("tlayout does not know the %s of %s", name, l.DType), !strings.HasPrefix(name, "__")
}

func (l dtypeLimits) float(name string) Value {
	digits, known := map[layout.DType][2]int{layout.Float16: {10, 15}, layout.BFloat16: {7, 127}, layout.Float32: {23, 127}, layout.Float64: {52, 1023}}[l.DType]
	eps, exponent := math.Ldexp(1, -digits[0]), digits[1]
	switch {
	case !known || name == "resolution":
		return interp.UnknownFloat
	case name == "eps":
		return ops.Float(eps)
	case name == "max":
		return ops.Float(math.Ldexp(2-eps, exponent))
	case name == "min":
		return ops.Float(math.Ldexp(eps-2, exponent))
	}
	return ops.Float(math.Ldexp(1, 1-exponent))
}
