package interp

import (
	"iter"

	"github.com/tlayout/tlayout/internal/dim"
)

// Next returns an iterator's next item, or false at its end.
type Next func() (Value, bool)

// Iterator is what iter, zip, map and the like return.
type Iterator struct {
	Name string
	next Next
	born int
}

// NewIterator returns a Python iterator, whose type has a name such as "zip".
func (th *Thread) NewIterator(name string, next Next) *Iterator {
	th.Spend(4)
	return &Iterator{name, next, th.trials}
}

func (it *Iterator) TypeName() string { return it.Name }
func (it *Iterator) String() string   { return "<" + it.Name + " object>" }

// Class implements Typed.
func (*Iterator) Class() *Class { return IteratorType }

// Iterate implements Iterable.
func (it *Iterator) Iterate(th *Thread) Next {
	return func() (item Value, more bool) {
		th.Irreversibly(it.born, "advances an iterator")
		th.Nested(func() { item, more = it.next() })
		return item, more
	}
}

// Iterate starts a loop over a value.
func (th *Thread) Iterate(v Value) Next {
	if own, ok := v.(Iterable); ok {
		return own.Iterate(th)
	}
	if iterator, found := th.Special(v, "__iter__"); found {
		if _, steps := ClassOf(iterator).Override("__next__"); !steps {
			var next Next
			th.Nested(func() { next = th.Iterate(iterator) })
			return next
		}
		return func() (item Value, more bool) {
			return item, th.Catch(StopIteration, func() { item, _ = th.Special(iterator, "__next__") }) == nil
		}
	}
	if _, indexed := ClassOf(v).Override("__getitem__"); indexed && !Is[*Dict](th.Base(v)) {
		position := -1
		return func() (item Value, more bool) {
			position++
			end := th.Catch(IndexError, func() { item = th.Index(v, IntOf(position)) })
			return item, end == nil
		}
	}
	return th.PlainIterate(v)
}

// PlainIterate is Iterate without a subclass's __iter__.
func (th *Thread) PlainIterate(v Value) Next {
	switch base := th.Base(v).(type) {
	case Tuple:
		return th.Over(base)
	case *List:
		return th.Counting(func() int { return len(base.Items) }, func(i int) Value { return base.Items[i] })
	case *Dict:
		return th.Over(base.Keys(th))
	case *Set:
		return th.Over(th.setOrder(base))
	case Str:
		th.SpendOnText(len(base))
		letters := []rune(base)
		return th.Counting(func() int { return len(letters) }, func(i int) Value { return Str(letters[i]) })
	case *Range:
		length := th.GoInt(base.Len(th))
		return th.Counting(func() int { return length }, func(i int) Value { return th.checked(base.At(dim.Of(int64(i)))) })
	}
	th.Mismatch("a loop cannot go over a %s", v)
	return nil
}

// setOrder lists a set's items. Small integers come in ascending order, as in Python, where any other order is an accident.
func (th *Thread) setOrder(set *Set) []Value {
	const leastTable = 8
	items := set.Keys(th)
	byValue := make([]Value, max(leastTable, len(items)*5/3))
	for _, item := range items {
		size, isInt := item.(Int)
		n, known := size.Int()
		if !isInt || !known || n < 0 || n >= int64(len(byValue)) {
			return items
		}
		byValue[n] = item
	}
	items = items[:0]
	for _, item := range byValue {
		if item != nil {
			items = append(items, item)
		}
	}
	return items
}

// Over iterates over items.
func (th *Thread) Over(items []Value) Next {
	return th.Counting(func() int { return len(items) }, func(i int) Value { return items[i] })
}

// Counting iterates over the items at positions from 0, while those are below a length that may change.
func (th *Thread) Counting(length func() int, at func(int) Value) Next {
	position := 0
	return func() (Value, bool) {
		if position >= length() {
			return nil, false
		}
		th.Spend(1)
		position++
		return at(position - 1), true
	}
}

// Each yields what a loop over the value gets.
func (th *Thread) Each(v Value) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		next := th.Iterate(v)
		for item, more := next(); more && yield(item); item, more = next() {
			th.Spend(1)
		}
	}
}

// Items returns what a loop over the value gets, in a new slice.
func (th *Thread) Items(v Value) []Value {
	items := []Value{}
	next := th.Iterate(v)
	for item, more := next(); more; item, more = next() {
		items = append(items, item)
		th.checkLength(len(items))
	}
	return items
}
