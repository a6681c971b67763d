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

// WithOut completes a row.
func (op Op) WithOut(rule OutRule) Op {
	op.Out = rule
	return op
}

func (op *Op) outRule() OutRule {
	f := op.Framework
	switch {
	case op.Out != usualOut:
		return op.Out
	case op.Forms&ByFramework(f, Function|Special, Function|Method) == 0,
		!op.Elementwise || op.Outputs != nil || strings.HasSuffix(op.Called(), "_"):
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
