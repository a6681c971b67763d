package interp

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
)

// Next returns an iterator's next item, or false at its end. There, a generator or an object gives what it returns.
type Next func() (Value, bool)

// Iterator is what iter, zip, map and the like return.
type Iterator struct {
	Name string
	Type *Class // IteratorType, or one that derives from it
	next Next
	born int
	lost *Unknown // if unknown code may have advanced it
}

// NewIterator returns a Python iterator, whose type has a name such as "zip".
func (th *Thread) NewIterator(name string, next Next) *Iterator {
	th.Spend(4)
	return &Iterator{Name: name, Type: IteratorType, next: next, born: th.trials}
}

func (it *Iterator) TypeName() string { return it.Name }
func (it *Iterator) String() string   { return "<" + it.Name + " object>" }

// Iterate implements Iterable.
func (it *Iterator) Iterate(th *Thread) Next {
	return func() (item Value, more bool) {
		if it.lost != nil {
			th.Need(it.lost)
		}
		th.Irreversibly(it.born, "advances an iterator")
		th.Catch(StopIteration, func() { th.Nested(func() { item, more = it.next() }) }) // from a function that it calls
		return item, more
	}
}

// Iterate starts a loop over a value.
func (th *Thread) Iterate(v Value) Next {
	if own, ok := v.(Iterable); ok {
		return own.Iterate(th)
	}
	if iterator, found := th.Special(v, "__iter__"); found {
		if !has(iterator, "__next__") {
			var next Next
			th.Nested(func() { next = th.Iterate(iterator) })
			return next
		}
		return func() (item Value, more bool) {
			if end := th.Catch(StopIteration, func() { item, _ = th.Special(iterator, "__next__") }); end != nil {
				return th.Attr(end.Object, "value"), false
			}
			return item, true
		}
	}
	if has(v, "__getitem__") && (Is[*Class](v) || builtinPart(v) == nil) {
		position := 0
		return func() (item Value, more bool) {
			if position >= 0 {
				th.Catch(StopIteration, func() { th.Catch(IndexError, func() { item, more = th.Index(v, IntOf(position)), true }) })
			}
			if position++; !more {
				position = -1
			}
			return item, more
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
		return th.overKeys(base, base.Keys(th))
	case *Set:
		return th.overKeys(base.Dict, th.setOrder(base))
	case Str:
		th.SpendOnText(len(base))
		letters := []rune(base)
		return th.Counting(func() int { return len(letters) }, func(i int) Value { return Str(letters[i]) })
	case *Range:
		length := th.GoInt(base.Len(th))
		return th.Counting(func() int { return length }, func(i int) Value { return th.checked(base.At(dim.Of(int64(i)))) })
	}
	th.Mismatch("a %s is not iterable", v)
	return nil
}

// overKeys iterates over the keys of a dict or set, whose size must not change meanwhile.
func (th *Thread) overKeys(d *Dict, keys []Value) Next {
	return th.Counting(func() int {
		if d.Count() != len(keys) {
			th.Raise(RuntimeError, "a dict or set changed size during iteration")
		}
		return len(keys)
	}, func(i int) Value { return keys[i] })
}

// setOrder lists a set's items. Integers come in the order of the hash table that Python gets by adding them one by one.
func (th *Thread) setOrder(set *Set) []Value {
	const leastTable, longRun = 8, 9
	items := set.Keys(th)
	if !ops.Every(items, ops.IsConstantInt) {
		return items
	}
	table := make([]Value, leastTable)
	place := func(item Value) {
		mask, rest := uint64(len(table)-1), uint64(item.(Int).Number())
		if int64(rest) == -1 {
			rest-- // no hash is -1
		}
		for at := rest & mask; ; at = (5*at + 1 + rest) & mask {
			run := table[at : at+1]
			if at+longRun <= mask {
				run = table[at : at+1+longRun]
			}
			th.Spend(1)
			if free := slices.Index(run, nil); free >= 0 {
				run[free] = item
				return
			}
			rest >>= 5
		}
	}
	taken := func() []Value { return slices.DeleteFunc(table, func(v Value) bool { return v == nil }) }
	for i, item := range items {
		if place(item); 5*(i+1) >= 3*(len(table)-1) {
			old := taken()
			table = make([]Value, 1<<bits.Len(uint(4*len(old))))
			for _, item := range old {
				place(item)
			}
		}
	}
	return taken()
}

// Over iterates over items.
func (th *Thread) Over(items []Value) Next {
	return func() (item Value, more bool) {
		if more = len(items) > 0; more {
			th.Spend(3)
			item, items = items[0], items[1:]
		}
		return item, more
	}
}

// Counting iterates over the items at positions from 0, while those are below a length that may change.
func (th *Thread) Counting(length func() int, at func(int) Value) Next {
	position, ended := 0, false
	return func() (Value, bool) {
		if ended = ended || position >= length(); ended {
			return nil, false
		}
		th.Spend(3)
		position++
		return at(position - 1), true
	}
}

// Each yields what a loop over the value gets.
func (th *Thread) Each(v Value) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if tuple, ok := v.(Tuple); ok { // as below, without making an iterator
			for i := 0; i < len(tuple) && yield(tuple[i]); i++ {
				th.Spend(2)
			}
			return
		}
		next := th.Iterate(v)
		for item, more := next(); more && yield(item); item, more = next() {
			th.Spend(1)
		}
	}
}

// Items returns what a loop over the value gets, in a new slice.
func (th *Thread) Items(v Value) []Value {
	items := []Value{}
	switch v := v.(type) {
	case Tuple:
		items = append(items, v...)
	case *List:
		items = append(items, v.Items...)
	default:
		for item := range th.Each(v) {
			items = append(items, item)
			th.checkLength(len(items))
		}
	}
	th.Spend(2 * len(items))
	return items
}
