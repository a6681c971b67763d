package lib

import (
	"github.com/tlayout/tlayout/internal/python/interp"
)

func dictMembers(t table) { t.include(editable, dictReads, dictEdits) }

func dictReads(t table) {
	t.operators("== !=", interp.Is[*Dict])
	for name, class := range map[string]*Class{"keys": keysType, "values": valuesType, "items": itemsType} {
		t.impure(name+"(self)", func(th *Thread, a []Value) Value { return &view{class, as[*Dict](th, a[0])} })
	}
	t.pure("copy(self)", func(th *Thread, a []Value) Value { return copyDict(th, as[*Dict](th, a[0])) })
	t.pure("get(self, key, default?)", func(th *Thread, a []Value) Value {
		if v, found := as[*Dict](th, a[0]).Get(th, a[1]); found {
			return v
		}
		return a[2]
	})
	t.pure("fromkeys(cls, iterable, value?)", func(th *Thread, a []Value) Value {
		d := th.CallWith(a[0])
		for key := range th.Each(a[1]) {
			th.SetIndex(d, key, a[2])
		}
		return d
	})
	t.asClassMethod("fromkeys")
	for left, name := range [...]string{"__or__", "__ror__"} {
		t.pure(name+"(self, other)", func(th *Thread, a []Value) Value {
			if !interp.Is[*Dict](th.Base(known(th, a[1]))) {
				return interp.NotImplemented{}
			}
			d := copyDict(th, as[*Dict](th, a[left]))
			update(th, d, interp.Positional(a[1-left]))
			return d
		})
	}
	t.choosing("get")
}

func dictEdits(t table) {
	t.container(interp.DictType, func(th *Thread) Value { return th.NewDict() }, update)
	t.impureVariadic("update(self)", func(th *Thread, args Args) Value {
		self, args := first(th, args)
		update(th, self, args)
		return nil
	})
	t.impure("__ior__(self, other)", func(th *Thread, a []Value) Value {
		update(th, a[0], interp.Positional(a[1]))
		return a[0]
	})
	t.impure("clear(self)", func(th *Thread, a []Value) Value {
		as[*Dict](th, a[0]).Clear(th)
		return nil
	})
	t.impure("setdefault(self, key, default?)", func(th *Thread, a []Value) Value {
		d := as[*Dict](th, a[0])
		if v, found := d.Get(th, a[1]); found {
			return v
		}
		d.Set(th, a[1], a[2])
		return a[2]
	})
	t.impureVariadic("pop(self)", func(th *Thread, args Args) Value {
		a := th.Unpack(args, "self", "key", "default?")
		if v, found := as[*Dict](th, a[0]).Delete(th, a[1]); found {
			return v
		}
		if len(args) < len(a) {
			th.RaiseWith(interp.KeyError, a[1])
		}
		return a[2]
	})
	t.impure("popitem(self)", func(th *Thread, a []Value) Value {
		d := as[*Dict](th, a[0])
		keys := d.Keys(th)
		if len(keys) == 0 {
			th.Raise(interp.KeyError, "the dict is empty")
		}
		v, _ := d.Delete(th, keys[len(keys)-1])
		return Tuple{keys[len(keys)-1], v}
	})
}

func copyDict(th *Thread, d *Dict) *Dict {
	copied := th.NewDict()
	th.EachPair(d, func(key, v Value) { copied.Set(th, key, v) })
	return copied
}

// update takes a mapping or pairs, and then keywords.
func update(th *Thread, self Value, args Args) {
	d, sources := as[*Dict](th, self), args.Values()
	if len(sources) > 1 {
		th.Raise(interp.TypeError, "a dict is filled from at most one positional argument")
	}
	for _, source := range sources {
		if _, isMapping := optionalAttr(th, source, "keys"); isMapping {
			th.EachPair(source, func(key, v Value) { d.Set(th, key, v) })
			continue
		}
		for item := range th.Each(source) {
			pair := th.Items(item)
			if len(pair) != 2 {
				th.Raise(interp.ValueError, "a dict is made from pairs, and one item has length %d", len(pair))
			}
			d.Set(th, pair[0], pair[1])
		}
	}
	for _, arg := range args {
		if arg.Keyword != "" {
			d.SetNamed(th, arg.Keyword, arg.Value)
		}
	}
}

var (
	keysType   = &Class{Name: "dict_keys"}
	valuesType = &Class{Name: "dict_values"}
	itemsType  = &Class{Name: "dict_items"}
)

// view is a dict's keys(), values() or items().
type view struct {
	class *Class
	dict  *Dict
}

func viewMembers(t table) { t.include(collection, reversible) }

func setViewMembers(t table) {
	viewMembers(t)
	t["__hash__"] = nil
	t.pure("isdisjoint(self, other)", isDisjoint)
}

func (v *view) TypeName() string { return v.class.Name }
func (v *view) String() string   { return v.class.Name + "([…])" }

// Class implements interp.Typed.
func (v *view) Class() *Class { return v.class }

// Len implements interp.Sized.
func (v *view) Len(th *Thread) Int { return th.Int(th.Len(v.dict)) }

// Show implements interp.Shown.
func (v *view) Show(th *Thread, _ bool) string {
	return v.class.Name + "(" + th.Repr(th.NewList(th.Items(v))) + ")"
}

// Iterate implements interp.Iterable.
func (v *view) Iterate(th *Thread) interp.Next {
	keys := th.PlainIterate(v.dict)
	if v.class == keysType {
		return keys
	}
	return func() (Value, bool) {
		key, more := keys()
		if !more {
			return nil, false
		}
		item, _ := v.dict.Get(th, key)
		if v.class == itemsType {
			item = Tuple{key, item}
		}
		return item, true
	}
}

// Operate implements interp.HasOperators. Keys and items act as sets.
func (v *view) Operate(th *Thread, op string, left, right Value) (Value, bool) {
	isSet := func(side Value) bool {
		other, isView := side.(*view)
		return isView && other.class != valuesType || interp.Is[*Set](th.Base(side))
	}
	switch op {
	case "in":
		if v.class == keysType {
			return th.Binary(op, left, v.dict), true
		}
	case "&", "|", "-", "^":
		if v.class != valuesType {
			return th.OrUnknown(func() Value { return th.Binary(op, th.NewSet(th.Items(left)), th.NewSet(th.Items(right))) }), true
		}
	case "==", "!=", "<", "<=", ">", ">=":
		if isSet(left) && isSet(right) {
			return th.OrUnknown(func() Value { return compareSets(th, op, th.Base(left), th.Base(right)) }), true
		}
	}
	return nil, false
}
