package ops

import (
	"math"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/layout"
)

// OutRule is what is known of how an op writes to out=.
type OutRule uint8

const (
	// usualOut is the loop's rule for an elementwise function, and otherwise UnknownOut.
	usualOut OutRule = iota
	UnknownOut
	// StrictOut is known only for an out that has the result's dtype and strides, and overlaps nothing.
	StrictOut
	// PlainOut is StrictOut for any strides.
	PlainOut
	// castingOut is PyTorch's elementwise loop, which casts to an out of the same kind of dtype or a higher one.
	castingOut
	// SameDTypeOut is that loop where it does not cast.
	SameDTypeOut
	// ufuncOut is NumPy's loop, which casts within a kind and broadcasts to out.
	ufuncOut
)

// NumPy's elementwise functions follow ufuncOut, unless they are listed here.
const (
	numpyUnknown = "where nan_to_num isclose isreal iscomplex angle sinc i0 real_if_close select piecewise copyto putmask place fill"
	numpyPlain   = "round around sum prod mean std var max min amax amin any all argmax argmin cumsum cumprod ptp median " +
		"cumulative_sum cumulative_prod percentile quantile nansum nanprod nanmean nanstd nanvar nanmax nanmin nanargmax nanargmin nancumsum " +
		"nancumprod nanmedian nanpercentile nanquantile trace matmul matvec vecmat vecdot outer einsum take concatenate concat stack " +
		"fft fft2 fftn ifft ifft2 ifftn rfft rfft2 rfftn irfft irfft2 irfftn hfft ihfft"
	numpyStrict = "dot"
)

// WithOut completes a row.
func (op Op) WithOut(rule OutRule) Op {
	op.Out = rule
	return op
}

func (op *Op) outRule() OutRule {
	name, f := op.Called(), op.Framework
	switch {
	case op.Out != usualOut:
		return op.Out
	case op.Forms&ByFramework(f, Function|Special, Function|Method|FFT) == 0, f == NumPy && HasWord(numpyUnknown, name):
		return UnknownOut
	case f == NumPy && HasWord(numpyPlain, name):
		return PlainOut
	case f == NumPy && HasWord(numpyStrict, name):
		return StrictOut
	case !op.Elementwise || op.Outputs != nil || strings.HasSuffix(name, "_"):
		return UnknownOut
	}
	return ByFramework(f, castingOut, ufuncOut)
}

// isLoop reports whether the rule is an elementwise loop's, whose checks on out are all known.
func (rule OutRule) isLoop() bool { return rule >= castingOut }

// casts reports whether PyTorch writes a result of one dtype into an out of another.
func (rule OutRule) casts(from, to layout.DType) bool {
	return from == to || rule == castingOut && from.Kind() <= to.Kind()
}

// OutPosition returns the position at which NumPy's elementwise functions take out without its keyword. For other ops it
// is past that of any argument.
func (op *Op) OutPosition() int {
	if op.Framework != NumPy || !op.Elementwise || op.outRule() == UnknownOut {
		return math.MaxInt
	}
	if first := slices.IndexFunc(op.params(), func(p param) bool { return p.keywordOnly }); first >= 0 {
		return first
	}
	return len(op.params())
}
