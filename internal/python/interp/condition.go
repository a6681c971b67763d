package interp

import (
	"math"

	"github.com/tlayout/tlayout/internal/syntax"
)

// wish is the outcome that working code has for a test. With named sizes, it decides which case is the generic one.
type wish int8

const (
	assumesRelation wish = iota // outside a test, what is compared is taken to hold: a == b, and a <= b
	wantsTrue                   // in an assert
	wantsFalse                  // in a guard that raises
	indifferent                 // in any other branch: names are large, and differ
)

func wishOf(s *syntax.If) wish {
	switch {
	case onlyRaises(s.Then):
		return wantsFalse
	case onlyRaises(s.Else):
		return wantsTrue
	}
	return indifferent
}

func (w wish) negated() wish {
	switch w {
	case wantsTrue:
		return wantsFalse
	case wantsFalse:
		return wantsTrue
	}
	return w
}

// test evaluates a condition. It returns an Unknown if that cannot be decided.
func (th *Thread) test(e syntax.Expr, w wish) (holds bool, unknown *Unknown) {
	th.descend()
	defer func(f *Frame, outer wish, depth int) { f.wish, th.depth = outer, depth }(th.frame, th.frame.wish, th.depth-1)
	switch e := e.(type) {
	case *syntax.Paren:
		return th.test(e.Value, w)
	case *syntax.Unary:
		if e.Op == "not" {
			holds, unknown = th.test(e.Operand, w.negated())
			return !holds, unknown
		}
	case *syntax.Binary:
		if e.Op == "and" || e.Op == "or" {
			return th.testBoth(e, w)
		}
	}
	th.frame.wish = w
	v := th.Eval(e)
	th.frame.Node = e
	return th.Decide(v)
}

// testBoth decides "a and b" or "a or b". If a is unknown, b alone may settle it.
func (th *Thread) testBoth(e *syntax.Binary, w wish) (bool, *Unknown) {
	settles := e.Op == "or"
	left, unknown := th.test(e.Left, w)
	if unknown == nil && left == settles {
		return left, nil
	}
	var right bool
	var alsoUnknown *Unknown
	testRight := func() outcome {
		right, alsoUnknown = th.test(e.Right, w)
		return outcome{}
	}
	if unknown == nil || w == wantsFalse && settles || w == wantsTrue && !settles { // code that passes the test runs it
		testRight()
	} else { // it may not run at all
		alsoUnknown = unknown
		th.either(e.Left, unknown, testRight, func() outcome { return outcome{} })
	}
	if unknown == nil || alsoUnknown == nil && right == settles || alsoUnknown != nil && unknown.Data {
		return right, alsoUnknown
	}
	return false, unknown
}

// certain evaluates a condition that must be known.
func (th *Thread) certain(e syntax.Expr) bool {
	holds, unknown := th.test(e, indifferent)
	if unknown != nil {
		th.frame.Node = e
		th.Need(unknown)
	}
	return holds
}

func (th *Thread) conditional(e *syntax.Conditional) Value {
	holds, unknown := th.test(e.Test, indifferent)
	switch {
	case unknown != nil:
		return th.either(e.Test, unknown, th.sideOf(e.Then), th.sideOf(e.Else)).value
	case holds:
		return th.Eval(e.Then)
	}
	return th.Eval(e.Else)
}

func (th *Thread) sideOf(e syntax.Expr) func() outcome {
	return func() outcome { return outcome{value: th.Eval(e)} }
}

// shortCircuit is "left and rest", or with settles set, "left or rest".
func (th *Thread) shortCircuit(left Value, written syntax.Expr, settles bool, rest func() Value) Value {
	th.frame.Node = written
	holds, unknown := th.Decide(left)
	switch {
	case unknown != nil:
		return th.either(written, unknown, func() outcome { return outcome{value: rest()} }, func() outcome { return outcome{value: unknown} }).value
	case holds == settles:
		return left
	}
	return rest()
}

// Truth is bool(v), which must be known.
func (th *Thread) Truth(v Value) bool {
	holds, unknown := th.Decide(v)
	if unknown != nil {
		th.Need(unknown)
	}
	return holds
}

// Decide is bool(v). It returns an Unknown if that cannot be told.
func (th *Thread) Decide(v Value) (bool, *Unknown) {
	switch v := v.(type) {
	case nil:
		return false, nil
	case Bool:
		return bool(v), nil
	case Int:
		return !th.Env.IsZero(v), nil
	case Float:
		if math.IsNaN(float64(v)) {
			return false, th.unknownFloat()
		}
		return v != 0, nil
	case Ratio:
		return th.Decide(v.Over)
	case *Unknown:
		return false, v
	case Numeric:
		return th.Decide(v.Number(th))
	}
	if ClassOf(v) == FloatType { // one of the host's
		return th.Decide(th.Binary("!=", v, IntOf(0)))
	}
	if truth, found := th.Convert(v, "__bool__", BoolType); found {
		return th.Decide(truth)
	}
	if length, found := th.length(v); found {
		return th.Decide(length)
	}
	if base := th.Base(v); Is[*Object](v) && !Is[*Object](base) {
		return th.Decide(base)
	}
	return true, nil
}
