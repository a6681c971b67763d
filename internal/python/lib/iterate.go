package lib

import (
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/python/interp"
)

func iteration(t table) {
	t.variadic("iter", func(th *Thread, args Args) Value {
		a := th.Unpack(args, "obj", "sentinel?")
		if len(args) == 1 {
			return iterator(th, a[0])
		}
		done := false
		return th.NewIterator("callable_iterator", func() (item Value, more bool) {
			if !done {
				item = call(th, a[0])
				done = th.Coincide(item, a[1])
			}
			return item, !done
		})
	})
	t.impureVariadic("next", func(th *Thread, args Args) (item Value) {
		a := th.Unpack(args, "iterator", "default?")
		if len(args) == 1 {
			return next(th, a[0])
		}
		if th.Catch(interp.StopIteration, func() { item = next(th, a[0]) }) != nil {
			return a[1]
		}
		return item
	})
	t.pure("reversed(sequence)", func(th *Thread, a []Value) Value { return reversed(th, a[0]) })
	t.pure("enumerate(iterable, start?)", func(th *Thread, a []Value) Value {
		source, count := th.Iterate(a[0]), interp.IntOf(0)
		if a[1] != nil {
			count = th.Int(a[1])
		}
		return th.NewIterator("enumerate", func() (Value, bool) {
			item, more := source()
			pair := Tuple{count, item}
			count = th.Binary("+", count, interp.IntOf(1))
			return pair, more
		})
	})
	t.variadic("zip", func(th *Thread, args Args) Value {
		strict, _ := args.Keyword("strict")
		return th.NewIterator("zip", zip(th, positional(th, args, "strict"), th.Truth(strict)))
	})
	t.variadic("map", func(th *Thread, args Args) Value {
		function, args := first(th, args)
		source := zip(th, positional(th, args), false)
		return th.NewIterator("map", func() (Value, bool) {
			items, more := source()
			if !more {
				return nil, false
			}
			return call(th, function, items.(Tuple)...), true
		})
	})
	t.pure("filter(function, iterable)", func(th *Thread, a []Value) Value {
		source := th.Iterate(a[1])
		return th.NewIterator("filter", func() (Value, bool) {
			for {
				if item, more := source(); !more || th.Truth(keyOf(th, a[0], item)) {
					return item, more
				}
			}
		})
	})
}

// iterator is iter(v).
func iterator(th *Thread, v Value) Value {
	if interp.Is[*interp.Iterator](v) || interp.Is[*interp.Generator](v) {
		return v
	}
	if own, found := th.Special(v, "__iter__"); found {
		return own
	}
	return th.NewIterator(interp.ClassOf(v).Name+"_iterator", th.Iterate(v))
}

// next is next(v).
func next(th *Thread, v Value) Value {
	switch v := v.(type) {
	case *interp.Unknown:
		return v.Derived()
	case *interp.Generator:
		return resume(th, v, nil, nil)
	case *interp.Iterator:
		item, more := v.Iterate(th)()
		if !more {
			th.RaiseWith(interp.StopIteration)
		}
		return item
	}
	item, found := th.Special(v, "__next__")
	if !found {
		th.Mismatch("a %s is not an iterator", v)
	}
	return item
}

func reversed(th *Thread, v Value) Value {
	if own, found := th.Special(v, "__reversed__"); found {
		return own
	}
	switch th.Base(v).(type) {
	case *Dict, *view:
		v = Tuple(th.Items(v))
	case Tuple, *List, Str, *interp.Range:
	default:
		if _, indexed := interp.ClassOf(v).Override("__getitem__"); !indexed {
			th.Mismatch("a %s cannot be reversed", v)
		}
	}
	position := th.GoInt(th.Len(v))
	return th.NewIterator("reversed", func() (Value, bool) {
		if position--; position < 0 || interp.Is[*List](v) && position >= len(v.(*List).Items) {
			position = 0
			return nil, false
		}
		return th.Index(v, interp.IntOf(position)), true
	})
}

func zip(th *Thread, iterables []Value, strict bool) interp.Next {
	sources := each.Map(iterables, th.Iterate)
	return func() (Value, bool) {
		th.Spend(len(sources))
		items := make(Tuple, len(sources))
		for i, source := range sources {
			var more bool
			if items[i], more = source(); more {
				continue
			}
			if strict && (i > 0 || slices.ContainsFunc(sources[1:], func(other interp.Next) bool { _, more := other(); return more })) {
				th.Raise(interp.ValueError, "the arguments of zip differ in length")
			}
			return nil, false
		}
		return items, len(items) > 0
	}
}

// keyOf applies a key function, which may be None.
func keyOf(th *Thread, key, item Value) Value {
	if key == nil {
		return item
	}
	return call(th, key, item)
}

func reductions(t table) {
	t.pure("any(iterable)", func(th *Thread, a []Value) Value { return findTruth(th, a[0], true) })
	t.pure("all(iterable)", func(th *Thread, a []Value) Value { return findTruth(th, a[0], false) })
	t.pure("sum(iterable, start?)", sum)
	t.variadic("min", func(th *Thread, args Args) Value { return extreme(th, "<", args) })
	t.variadic("max", func(th *Thread, args Args) Value { return extreme(th, ">", args) })
	t.pure("sorted(iterable, key?, reverse?)", func(th *Thread, a []Value) Value {
		return th.NewList(sorted(th, th.Items(a[0]), a[1], th.Truth(a[2])))
	})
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
func sum(th *Thread, a []Value) Value {
	total, lost := a[1], Float(0)
	if total == nil {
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
	if len(items) == 0 {
		th.Raise(interp.TypeError, "min and max need an argument")
	} else if len(items) == 1 {
		items = th.Items(items[0])
	}
	if len(items) == 0 {
		fallback, given := args.Keyword("default")
		if !given {
			th.Raise(interp.ValueError, "an empty sequence has no least or greatest item")
		}
		return fallback
	}
	keys := each.Map(items, func(item Value) Value { return keyOf(th, key, item) })
	best := 0
	for i := 1; i < len(keys); i++ {
		th.Spend(comparisonCost)
		if interp.Is[Int](keys[best]) && interp.Is[Int](keys[i]) {
			// Asked this way round, the generic case of named sizes keeps the first.
			if !th.Truth(th.Binary(op+"=", keys[best], keys[i])) {
				best = i
			}
		} else if beats, unknown := th.Decide(th.Binary(op, keys[i], keys[best])); unknown != nil {
			if !slices.ContainsFunc(items, func(v Value) bool { return interp.ClassOf(v) != interp.FloatType }) {
				return interp.UnknownFloat
			}
			th.Need(unknown)
		} else if beats {
			best = i
		}
	}
	return items[best]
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
