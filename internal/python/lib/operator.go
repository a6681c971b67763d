package lib

import (
	"strings"

	"github.com/tlayout/tlayout/internal/python/interp"
)

// The interpreter applies operators to builtin values itself. The methods here are for a program that names them, as in
// super().__getitem__(key) or hasattr(x, "__len__").

const (
	comparisons = "== != < <= > >="
	arithmetic  = "+ - * / // % **"
)

// operators defines the methods of binary operators, and their reflections, for the other operands that it takes.
func (t table) operators(operators string, takes func(Value) bool) {
	for op := range strings.FieldsSeq(operators) {
		define := func(name string, left int) {
			t.impure(name+"(self, other)", func(th *Thread, a []Value) Value {
				if other := th.Base(a[1]); !takes(other) && !interp.Is[*interp.Unknown](other) {
					return interp.NotImplemented{}
				}
				return th.Binary(op, th.Base(a[left]), th.Base(a[1-left]))
			})
		}
		names := interp.OperatorOf(op)
		if define(names.Method, 0); names.InPlace != "" {
			define(names.Reflected, 1)
		}
	}
}

// collection defines what has a length and can be looped over.
func collection(t table) {
	t.pure("__len__(self)", func(th *Thread, a []Value) Value { return th.Len(th.Base(a[0])) })
	t.pure("__iter__(self)", func(th *Thread, a []Value) Value { return iterator(th, th.Base(a[0])) })
	t.pure("__contains__(self, item)", func(th *Thread, a []Value) Value { return th.Binary("in", a[1], th.Base(a[0])) })
}

func indexable(t table) {
	collection(t)
	t.pure("__getitem__(self, index)", func(th *Thread, a []Value) Value {
		if own, ok := a[0].(interp.Indexable); ok {
			return own.Index(th, a[1])
		}
		return th.PlainIndex(a[0], a[1])
	})
}

func reversible(t table) {
	t.pure("__reversed__(self)", func(th *Thread, a []Value) Value { return reversed(th, th.Base(a[0])) })
}

// editable defines what a list and a dict share.
func editable(t table) {
	indexable(t)
	reversible(t)
	t["__hash__"] = nil
	t.impure("__setitem__(self, index, item)", func(th *Thread, a []Value) Value {
		if own, ok := a[0].(interp.HasSetIndex); ok {
			own.SetIndex(th, a[1], a[2])
		} else {
			th.SetPlainIndex(a[0], a[1], a[2])
		}
		return nil
	})
	t.impure("__delitem__(self, index)", func(th *Thread, a []Value) Value {
		th.DelPlainIndex(a[0], a[1])
		return nil
	})
}

var protocolTable lazyTable

// protocolMethod returns the method that stands for what a value of the host, such as a tensor, can do in Go.
func protocolMethod(v Value, name string) (Value, bool) {
	if !interp.IsScalar(v) && (name == "__iter__" && interp.Is[interp.Iterable](v) || name == "__len__" && interp.Is[interp.Sized](v)) ||
		name == "__getitem__" && interp.Is[interp.Indexable](v) || name == "__setitem__" && interp.Is[interp.HasSetIndex](v) {
		return interp.MethodOf(protocolTable.get(editable)[name], v), true
	}
	return nil, false
}

// sequence defines the operators of a tuple, a list or a string.
func sequence[T Value](t table) {
	t.operators(comparisons, interp.Is[T])
	t.operators("+ *", func(Value) bool { return true }) // these raise, and never return NotImplemented
	delete(t, "__radd__")
}

func isInteger(v Value) bool { return interp.Is[Int](v) || interp.Is[Bool](v) }
