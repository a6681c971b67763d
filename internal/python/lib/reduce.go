package lib

import (
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// keyOf applies a key function, which may be None.
func keyOf(th *Thread, key, item Value) Value {
	if key == nil {
		return item
	}
	return th.CallWith(key, item)
}

func reductions(t table) {
	t.pure("any(iterable)", func(th *Thread, a []Value) Value { return findTruth(th, a[0], true) })
	t.pure("all(iterable)", func(th *Thread, a []Value) Value { return findTruth(th, a[0], false) })
	t.variadic("sum", sum)
	t.variadic("min", func(th *Thread, args Args) Value { return extreme(th, "<", args) })
	t.variadic("max", func(th *Thread, args Args) Value { return extreme(th, ">", args) })
	t.pure("sorted(iterable, key=, reverse=)", func(th *Thread, a []Value) Value {
		return th.NewList(sorted(th, th.Items(a[0]), a[1], th.Truth(a[2])))
	})
	t.choosing("min", "max", "sorted")
}

// findTruth is any, or all. An item that is known may settle it after one that is not.
func findTruth(th *Thread, iterable Value, settles bool) Value {
	result := Value(Bool(!settles))
	for item := range th.Each(iterable) {
		if holds, unknown := th.Decide(item); unknown != nil {
			result = unknown.Derived()
		} else if holds == settles {
			return Bool(settles)
		}
	}
	return result
}

// sum keeps what adding floats rounds away, as Python has since 3.12.
func sum(th *Thread, args Args) Value {
	a := th.Unpack(args, "iterable", "start?")
	total, lost := a[1], Float(0)
	if len(args) == 1 {
		total = interp.IntOf(0)
	} else if interp.Is[Str](total) {
		th.Raise(interp.TypeError, "sum does not add strings; use join")
	}
	settled := func() Value {
		if f, ok := total.(Float); ok && lost != 0 && isFinite(float64(lost)) {
			total, lost = f+lost, 0
		}
		return total
	}
	for item := range th.Each(a[0]) {
		x, isFloat := total.(Float)
		if y, both := item.(Float); isFloat && both {
			if math.Abs(float64(x)) < math.Abs(float64(y)) {
				x, y = y, x
			}
			lost += x - (x + y) + y
		} else if !interp.IsNumber(item) {
			settled()
		}
		total = th.Binary("+", total, item)
	}
	return settled()
}

// extreme is min for "<" and max for ">".
func extreme(th *Thread, op string, args Args) Value {
	items := positional(th, args, "key", "default")
	key, _ := args.Keyword("key")
	best, hasDefault := args.Keyword("default")
	var iterable Value
	switch {
	case len(items) == 1:
		iterable = items[0]
	case len(items) == 0 || hasDefault:
		th.Raise(interp.TypeError, "min and max take an iterable and perhaps a default, or else several values")
	default:
		iterable = Tuple(items)
	}
	var bestKey Value
	var undecided *interp.Unknown
	isEmpty, allFloats := true, true
	for item := range th.Each(iterable) {
		th.Spend(comparisonCost)
		itsKey, beats := keyOf(th, key, item), isEmpty
		switch {
		case isEmpty || undecided != nil:
		case interp.Is[Int](bestKey) && interp.Is[Int](itsKey):
			beats = !th.Truth(th.Binary(op+"=", bestKey, itsKey)) // asked this way round, the generic case of named sizes keeps the first
		default:
			beats, undecided = th.Decide(th.Binary(op, itsKey, bestKey))
		}
		if isEmpty, allFloats = false, allFloats && interp.ClassOf(item) == interp.FloatType; beats {
			best, bestKey = item, itsKey
		}
	}
	switch {
	case isEmpty && !hasDefault:
		th.Raise(interp.ValueError, "an empty sequence has no least or greatest item")
	case undecided != nil && allFloats:
		return interp.UnknownFloat
	case undecided != nil:
		th.Need(undecided)
	}
	return best
}

const comparisonCost = 3

// sorted returns the items in order, in a new slice.
func sorted(th *Thread, items []Value, key Value, reverse bool) []Value {
	type keyed struct{ key, item Value }
	pairs := each.Map(items, func(item Value) keyed { return keyed{keyOf(th, key, item), item} })
	slices.SortStableFunc(pairs, func(a, b keyed) int {
		if th.Spend(comparisonCost); reverse {
			a, b = b, a
		}
		if th.Truth(th.Binary("<", a.key, b.key)) {
			return -1
		}
		return 0 // the sort asks only whether a is less
	})
	return each.Map(pairs, func(pair keyed) Value { return pair.item })
}
