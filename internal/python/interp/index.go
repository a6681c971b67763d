package interp

import (
	"slices"
	"unicode/utf8"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
)

// Len is len(v): an Int or an Unknown.
func (th *Thread) Len(v Value) Value {
	length, found := th.length(v)
	if !found {
		th.Mismatch("a %s has no length", v)
	}
	return length
}

func (th *Thread) length(v Value) (Value, bool) {
	switch v := v.(type) {
	case Sized:
		return v.Len(th), true
	case *Unknown:
		return v.Derived(), true
	}
	if length, found := th.Special(v, "__len__"); found {
		return th.OrUnknown(func() Value {
			n := th.Int(length)
			if ops.IsConstantInt(n) && n.Number() < 0 {
				th.Raise(ValueError, "a length cannot be negative")
			}
			return n
		}), true
	}
	switch v := th.Base(v).(type) {
	case Tuple:
		return IntOf(len(v)), true
	case *List:
		return IntOf(len(v.Items)), true
	case *Dict:
		return IntOf(v.Count()), true
	case *Set:
		return IntOf(v.Count()), true
	case Bytes:
		return IntOf(len(v)), true
	case Str:
		th.Spend(len(v) / 256)
		return IntOf(utf8.RuneCountInString(string(v))), true
	}
	return nil, false
}

// Index is container[index].
func (th *Thread) Index(container, index Value) Value {
	if own, ok := container.(Indexable); ok {
		return own.Index(th, index)
	}
	if item, found := th.Special(container, "__getitem__", index); found {
		return item
	}
	if class, ok := container.(*Class); ok {
		if hook, found := class.Override("__class_getitem__"); found {
			return th.CallWith(th.boundToClass(hook, class), index)
		}
		return class // list[int] and the like
	}
	if Is[Int](index) || Is[Str](index) {
		return th.PlainIndex(container, index)
	}
	return th.Choosing(Tuple{container}, func() Value { return th.PlainIndex(container, index) })
}

// PlainIndex is Index without a subclass's __getitem__.
func (th *Thread) PlainIndex(container, index Value) Value {
	slice, isSlice := index.(Slice)
	switch base := th.Base(container).(type) {
	case *Dict:
		item, found := base.Get(th, index)
		if !found {
			if item, found = th.Special(container, "__missing__", index); !found {
				th.RaiseWith(KeyError, index)
			}
		}
		return item
	case Tuple:
		if isSlice {
			return sliceOf(th, base, slice)
		}
		return base[th.Position(index, len(base))]
	case *List:
		if isSlice {
			return th.NewList(sliceOf(th, base.Items, slice))
		}
		return base.Items[th.Position(index, len(base.Items))]
	case Str:
		th.SpendOnText(len(base))
		letters := []rune(base)
		if isSlice {
			return Str(sliceOf(th, letters, slice))
		}
		return Str(letters[th.Position(index, len(letters))])
	case *Range:
		length := th.GoInt(base.Len(th))
		if !isSlice {
			return base.At(dim.Of(int64(th.Position(index, length))))
		}
		part := th.Positions(slice, length)
		checked := func(n Int) Int { return th.checked(n).(Int) }
		return &Range{checked(base.At(part.Start)), checked(base.At(part.Stop)), checked(base.Step.Mul(part.Step))}
	}
	exception := th.Catch(TypeError, func() { th.Mismatch("a %s cannot be indexed", container) })
	exception.Lacking = container
	panic(exception)
}

// Position returns an index as a position from 0, and raises if it is out of range.
func (th *Thread) Position(index Value, length int) int {
	i := th.GoInt(index)
	if i < -length || i >= length {
		th.Raise(IndexError, "index %d is out of range for %s", i, diag.Count(length, "item"))
	}
	return (i + length) % length
}

// Positions returns the positions that a slice takes from a sequence.
func (th *Thread) Positions(slice Slice, length int) *Range {
	step, least, most := 1, 0, length
	if slice.Step != nil {
		step = th.GoInt(slice.Step)
	}
	start, stop := least, most
	if step == 0 {
		th.Raise(ValueError, "a slice's step cannot be 0")
	} else if step < 0 {
		least, most = -1, length-1
		start, stop = most, least
	}
	position := func(bound Value, otherwise int) Int {
		if bound == nil {
			return dim.Of(int64(otherwise))
		}
		n := th.GoInt(bound)
		if n < 0 {
			n += length
		}
		return dim.Of(int64(min(max(n, least), most)))
	}
	return &Range{position(slice.Start, start), position(slice.Stop, stop), dim.Of(int64(step))}
}

func sliceOf[S ~[]E, E any](th *Thread, items S, slice Slice) S {
	positions := th.Positions(slice, len(items))
	part := make(S, th.GoInt(positions.Len(th)))
	th.Spend(len(part))
	for i := range part {
		part[i] = items[positions.At(dim.Of(int64(i))).Number()]
	}
	return part
}

// SetIndex is container[index] = item.
func (th *Thread) SetIndex(container, index, item Value) {
	if own, ok := container.(HasSetIndex); ok {
		own.SetIndex(th, index, item)
	} else if _, found := th.Special(container, "__setitem__", index, item); !found {
		th.SetPlainIndex(container, index, item)
	}
}

// SetPlainIndex is SetIndex without a subclass's __setitem__.
func (th *Thread) SetPlainIndex(container, index, item Value) {
	switch base := th.Base(container).(type) {
	case *Dict:
		base.Set(th, index, item)
	case *List:
		if base.Edit(th); Is[Slice](index) {
			th.setSlice(base, index.(Slice), item)
		} else {
			base.Items[th.Position(index, len(base.Items))] = item
		}
	default:
		th.Mismatch("the items of a %s cannot be assigned", container)
	}
}

func (th *Thread) setSlice(list *List, slice Slice, iterable Value) {
	th.Positions(slice, 0) // a bad slice raises before the iterable runs, which may change the list
	items := th.Items(iterable)
	positions := th.Positions(slice, len(list.Items))
	th.SpendOnItems(len(list.Items) + len(items))
	if positions.Step.Number() == 1 {
		start := positions.Start.Number()
		list.Items = slices.Concat(list.Items[:start], items, list.Items[max(start, positions.Stop.Number()):])
		return
	}
	if count := th.GoInt(positions.Len(th)); count != len(items) {
		th.Raise(ValueError, "a slice of %s cannot be assigned a sequence of length %d", diag.Count(count, "item"), len(items))
	}
	for i, item := range items {
		list.Items[positions.At(dim.Of(int64(i))).Number()] = item
	}
}

// DelIndex is del container[index].
func (th *Thread) DelIndex(container, index Value) {
	if _, found := th.Special(container, "__delitem__", index); !found && !Is[*Unknown](container) {
		th.DelPlainIndex(container, index)
	}
}

// DelPlainIndex is DelIndex without a subclass's __delitem__.
func (th *Thread) DelPlainIndex(container, index Value) {
	switch base := th.Base(container).(type) {
	case *Dict:
		if _, found := base.Delete(th, index); !found {
			th.RaiseWith(KeyError, index)
		}
	case *List:
		base.Edit(th)
		th.Spend(len(base.Items) / 8)
		if slice, ok := index.(Slice); !ok {
			base.Items[th.Position(index, len(base.Items))] = unset{}
		} else {
			for position := range th.Each(th.Positions(slice, len(base.Items))) {
				base.Items[th.GoInt(position)] = unset{}
			}
		}
		base.Items = slices.DeleteFunc(base.Items, Is[unset])
	default:
		th.Mismatch("the items of a %s cannot be deleted", container)
	}
}
