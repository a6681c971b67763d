package lib

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// optionalItems returns the items of the one argument that list, tuple and set may be given.
func optionalItems(th *Thread, args Args) []Value {
	if a := th.Unpack(args, "iterable?"); len(args) > 0 {
		return th.Items(a[0])
	}
	return nil
}

// find returns the position of the first item that equals v, or -1.
func find(th *Thread, items []Value, v Value) int {
	return slices.IndexFunc(items, func(item Value) bool { return th.Coincide(item, v) })
}

// clamp returns a bound of a slice as a position from 0 to length.
func clamp(bound, length int) int {
	if bound < 0 {
		return max(bound+length, 0)
	}
	return min(bound, length)
}

func searchable(t table) {
	t.pure("count(self, value)", func(th *Thread, a []Value) Value {
		count := 0
		for item := range th.Each(th.Base(a[0])) {
			if th.Coincide(item, a[1]) {
				count++
			}
		}
		return interp.IntOf(count)
	})
	t.pure("index(self, value, start?, stop?)", func(th *Thread, a []Value) Value {
		items := th.Items(th.Base(a[0]))
		start, stop := clamp(intOr(th, a[2], 0), len(items)), clamp(intOr(th, a[3], len(items)), len(items))
		at := find(th, items[start:max(start, stop)], a[1])
		if at < 0 {
			th.Raise(interp.ValueError, "%s is not among the items", th.Quote(a[1]))
		}
		return interp.IntOf(start + at)
	})
}

func tupleMembers(t table) {
	t.include(indexable, searchable, sequence[Tuple])
	t.constructor(interp.TupleType, func(th *Thread, args Args) Value {
		if len(args) == 1 && args[0].Keyword == "" && interp.Is[Tuple](args[0].Value) {
			return args[0].Value
		}
		return Tuple(optionalItems(th, args))
	})
}

func listMembers(t table) {
	t.include(editable, searchable, sequence[*List])
	t.container(interp.ListType, func(th *Thread) Value { return th.NewList(nil) }, func(th *Thread, self Value, args Args) {
		list := as[*List](th, self)
		list.Edit(th)
		list.Items = optionalItems(th, args)
	})
	t.pure("copy(self)", func(th *Thread, a []Value) Value { return th.NewList(slices.Clone(as[*List](th, a[0]).Items)) })
	for _, op := range [...]string{"+", "*"} {
		t.impure(interp.OperatorOf(op).InPlace+"(self, other)", func(th *Thread, a []Value) Value {
			th.InPlace(op, as[*List](th, a[0]), a[1])
			return a[0]
		})
	}
	t.impure("pop(self, index?)", func(th *Thread, a []Value) Value {
		list := as[*List](th, a[0])
		return removeAt(th, list, th.Position(interp.IntOf(intOr(th, a[1], -1)), len(list.Items)))
	})
	edit := func(signature string, run func(th *Thread, list *List, a []Value)) {
		t.impure(signature, func(th *Thread, a []Value) Value {
			list := as[*List](th, a[0])
			list.Edit(th)
			run(th, list, a)
			return nil
		})
	}
	edit("append(self, item)", func(th *Thread, list *List, a []Value) { list.Append(th, a[1]) })
	edit("extend(self, iterable)", func(th *Thread, list *List, a []Value) { list.Extend(th, a[1]) })
	edit("clear(self)", func(_ *Thread, list *List, _ []Value) { list.Items = nil })
	edit("insert(self, index, item)", func(th *Thread, list *List, a []Value) {
		at := clamp(th.GoInt(a[1]), len(list.Items))
		th.Spend((len(list.Items) - at) / movesPerUnit)
		list.Append(th, nil)
		copy(list.Items[at+1:], list.Items[at:])
		list.Items[at] = a[2]
	})
	edit("remove(self, value)", func(th *Thread, list *List, a []Value) {
		at := find(th, list.Items, a[1])
		if at < 0 || at >= len(list.Items) {
			th.Raise(interp.ValueError, "%s is not in the list", th.Quote(a[1]))
		}
		removeAt(th, list, at)
	})
	edit("reverse(self)", func(th *Thread, list *List, _ []Value) {
		th.Spend(len(list.Items) / movesPerUnit)
		slices.Reverse(list.Items)
	})
	edit("sort(self, key=, reverse=)", func(th *Thread, list *List, a []Value) {
		list.Items = sorted(th, list.Items, a[1], th.Truth(a[2]))
	})
}

// movesPerUnit is how many items of a list can be moved for a unit of work.
const movesPerUnit = 16

func removeAt(th *Thread, list *List, at int) Value {
	list.Edit(th)
	th.Spend((len(list.Items) - at) / movesPerUnit)
	item := list.Items[at]
	list.Items = slices.Delete(list.Items, at, at+1)
	return item
}

// bounds reads the arguments of range or slice, where one alone is the stop.
func bounds(th *Thread, args Args) []Value {
	a := th.Unpack(args, "start", "stop?", "step?")
	if len(args) == 1 {
		a[0], a[1] = nil, a[0]
	}
	return a
}

func (t table) boundFields(get func(th *Thread, self Value) Tuple) {
	for i, name := range [...]string{"start", "stop", "step"} {
		t.field(name, func(th *Thread, self Value) Value { return get(th, self)[i] })
	}
}

func rangeMembers(t table) {
	t.include(indexable, searchable, reversible)
	t.operators("== !=", interp.Is[*interp.Range])
	t.constructor(interp.RangeType, func(th *Thread, args Args) Value {
		a := bounds(th, args)
		r := &interp.Range{Stop: th.Int(a[1]), Step: dim.Of(1)}
		if len(args) > 1 {
			r.Start = th.Int(a[0])
		}
		if len(args) > 2 {
			r.Step = th.Int(a[2])
		}
		if th.Env.IsZero(r.Step) {
			th.Raise(interp.ValueError, "a range's step cannot be 0")
		}
		return r
	})
	t.boundFields(func(th *Thread, self Value) Tuple {
		r := as[*interp.Range](th, self)
		return Tuple{r.Start, r.Stop, r.Step}
	})
}

func sliceMembers(t table) {
	t.operators(comparisons, interp.Is[interp.Slice])
	t.constructor(interp.SliceType, func(th *Thread, args Args) Value {
		a := bounds(th, args)
		return interp.Slice{Start: a[0], Stop: a[1], Step: a[2]}
	})
	t.boundFields(func(th *Thread, self Value) Tuple {
		s := as[interp.Slice](th, self)
		return Tuple{s.Start, s.Stop, s.Step}
	})
	t.pure("indices(self, length)", func(th *Thread, a []Value) Value {
		length := th.GoInt(a[1])
		if length < 0 {
			th.Raise(interp.ValueError, "a length cannot be negative")
		}
		r := th.Positions(as[interp.Slice](th, a[0]), length)
		return Tuple{r.Start, r.Stop, r.Step}
	})
}
