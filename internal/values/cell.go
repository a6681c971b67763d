package values

import (
	"math"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// cell is one element: an int64 for bools and integers, and the bits of a float64 for floats. Its dtype says which.
type cell struct {
	n     int64
	known bool
}

var unknown cell

func intCell(n int64) cell { return cell{n, true} }

func boolCell(b bool) cell {
	if b {
		return intCell(1)
	}
	return intCell(0)
}

func floatCell(f float64) cell {
	if math.IsNaN(f) {
		return unknown
	}
	return cell{int64(math.Float64bits(f)), true}
}

// float returns NaN for an unknown cell, so that what is computed from it is unknown too.
func (c cell) float() float64 {
	if !c.known {
		return math.NaN()
	}
	return math.Float64frombits(uint64(c.n))
}

func (c cell) value(dtype layout.DType) ops.Value {
	switch {
	case dtype == layout.Bool:
		return ops.Bool(c.n != 0)
	case dtype.Integer():
		return dim.Of(c.n)
	}
	return ops.Float(c.float())
}

// cellOf returns a Python number with the dtype that holds it.
func cellOf(v ops.Value) (cell, layout.DType) {
	switch v := v.(type) {
	case ops.Bool:
		return boolCell(bool(v)), layout.Bool
	case ops.Float:
		return floatCell(float64(v)), layout.Float64
	case dim.Dim:
		if n, ok := v.Int(); ok {
			return intCell(n), layout.Int64
		}
	}
	return unknown, layout.Int64
}

// floatFormat is a binary format of IEEE 754. Its exponents are those of math.Frexp, for normal numbers.
type floatFormat struct{ precision, minExponent, maxExponent int }

// formatOf returns the zero format for a dtype whose values are not followed.
func formatOf(dtype layout.DType) floatFormat {
	switch dtype {
	case layout.Float16:
		return floatFormat{11, -13, 16}
	case layout.BFloat16:
		return floatFormat{8, -125, 128}
	case layout.Float32:
		return floatFormat{24, -125, 128}
	case layout.Float64:
		return floatFormat{53, -1021, 1024}
	}
	return floatFormat{}
}

func isFollowed(dtype layout.DType) bool { return !dtype.Inexact() || formatOf(dtype).precision > 0 }

func isHalf(dtype layout.DType) bool { return dtype == layout.Float16 || dtype == layout.BFloat16 }

// round returns the nearest number of a float dtype, with ties to even.
func round(f float64, dtype layout.DType) float64 {
	switch dtype {
	case layout.Float64:
		return f
	case layout.Float32:
		return float64(float32(f))
	}
	format := formatOf(dtype)
	_, exponent := math.Frexp(f)
	unit := max(exponent, format.minExponent) - format.precision
	f = math.Ldexp(math.RoundToEven(math.Ldexp(f, -unit)), unit)
	if _, exponent = math.Frexp(f); exponent > format.maxExponent {
		return math.Copysign(math.Inf(1), f)
	}
	return f
}

// wrap keeps the bits of an integer that its dtype has room for. A uint64 from 2⁶³ up is unknown, as no dim.Dim holds it.
func wrap(n int64, dtype layout.DType) cell {
	switch spare := 64 - 8*dtype.Size(); {
	case dtype == layout.Bool:
		return boolCell(n != 0)
	case dtype.Class() == layout.Signed:
		return intCell(n << spare >> spare)
	case spare == 0 && n < 0:
		return unknown
	default:
		return intCell(int64(uint64(n) << spare >> spare))
	}
}

// fit is wrap for an integer that the frameworks do not always wrap. It is unknown unless the dtype holds it.
func fit(n int64, dtype layout.DType) cell {
	if c := wrap(n, dtype); c.n == n || dtype == layout.Bool {
		return c
	}
	return unknown
}

// agreed returns a result that can be reached in two ways, unless they differ.
func agreed(a, b float64) float64 {
	if math.Float64bits(a) != math.Float64bits(b) {
		return math.NaN()
	}
	return a
}

// cast converts an element. Some kernels narrow a number in two steps and some in one, so both must agree.
func (c cell) cast(from, to layout.DType) cell {
	switch {
	case !c.known || !isFollowed(to):
		return unknown
	case from == to:
		return c
	case !from.Inexact() && !to.Inexact():
		return wrap(c.n, to)
	case !from.Inexact() && to == layout.Float64:
		return floatCell(float64(c.n))
	case !from.Inexact():
		return floatCell(agreed(round(float64(c.n), to), round(float64(float32(c.n)), to)))
	}
	switch f := c.float(); {
	case to == layout.Bool:
		return boolCell(f != 0)
	case isHalf(to):
		return floatCell(agreed(round(f, to), round(round(f, layout.Float32), to)))
	case to.Inexact():
		return floatCell(round(f, to))
	case math.Abs(f) < 1<<63:
		return fit(int64(f), to)
	}
	return unknown
}

// number returns a Python number as a float, or NaN.
func number(v ops.Value) float64 { return numberAs(v, layout.Float64).float() }

// numberAs converts a Python number.
func numberAs(v ops.Value, dtype layout.DType) cell {
	c, from := cellOf(v)
	if c.known && from.Integer() && dtype.Integer() {
		return fit(c.n, dtype)
	}
	return c.cast(from, dtype)
}
