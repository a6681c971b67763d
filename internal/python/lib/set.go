package lib

import (
	"strings"

	"github.com/tlayout/tlayout/internal/python/interp"
)

// setOperation is one way to combine sets.
type setOperation struct {
	operator, method, inPlace string
	apply                     func(th *Thread, set *Set, other Value)
}

var setOperations = [...]setOperation{
	{"|", "union", "update", addAll},
	{"&", "intersection", "intersection_update", keepCommon},
	{"-", "difference", "difference_update", removeAll},
	{"^", "symmetric_difference", "symmetric_difference_update", toggleAll},
}

func addAll(th *Thread, set *Set, other Value) {
	for item := range th.Each(other) {
		set.Set(th, item, nil)
	}
}

func removeAll(th *Thread, set *Set, other Value) {
	if th.Base(other) == Value(set) {
		set.Clear(th)
	}
	for item := range th.Each(other) {
		set.Delete(th, item)
	}
}

func keepCommon(th *Thread, set *Set, other Value) {
	common := th.NewSet(nil)
	within, candidates := Value(set), other
	if larger, ok := th.Base(other).(*Set); ok && larger.Count() > set.Count() { // of 1 and True, Python keeps the smaller set's
		within, candidates = larger, set
	}
	for item := range th.Each(candidates) {
		if contains(th, within, item) {
			if common.Set(th, item, nil); common.Count() == set.Count() {
				break
			}
		}
	}
	set.Clear(th)
	addAll(th, set, common)
}

func toggleAll(th *Thread, set *Set, other Value) {
	for _, item := range th.NewSet(th.Items(other)).Keys(th) {
		if _, found := set.Delete(th, item); !found {
			set.Set(th, item, nil)
		}
	}
}

func copySet(th *Thread, v Value) *Set {
	set := as[*Set](th, v)
	return &Set{Dict: copyDict(th, set.Dict), Frozen: set.Frozen}
}

func contains(th *Thread, container, item Value) bool {
	return th.Truth(th.Binary("in", item, container))
}

func isDisjoint(th *Thread, a []Value) Value {
	return Bool(hasEach(th, th.Base(a[0]), a[1], false))
}

// hasEach reports whether a container has each of the items, or with wanted false, lacks each.
func hasEach(th *Thread, container, items Value, wanted bool) bool {
	for item := range th.Each(items) {
		if contains(th, container, item) != wanted {
			return false
		}
	}
	return true
}

// compareSets compares sets, or the views of dicts.
func compareSets(th *Thread, op string, a, b Value) Value {
	if op[0] == '>' {
		a, b = b, a
	}
	spare := th.GoInt(th.Len(b)) - th.GoInt(th.Len(a))
	fits := spare == 0 && len(op) == 2 || spare > 0 && (op[0] == '<' || op[0] == '>')
	return Bool((fits && hasEach(th, b, a, true)) != (op == "!="))
}

// setOperator defines the method of an operator, which takes only sets.
func (t table) setOperator(name string, run body) *interp.Builtin {
	return t.impure(name+"(self, other)", func(th *Thread, a []Value) Value {
		if !interp.Is[*Set](th.Base(known(th, a[1]))) {
			return interp.NotImplemented{}
		}
		return run(th, a)
	})
}

func setReads(t table) {
	collection(t)
	t.pure("copy(self)", func(th *Thread, a []Value) Value { return copySet(th, a[0]) })
	t.pure("isdisjoint(self, other)", isDisjoint)
	t.pure("issubset(self, other)", func(th *Thread, a []Value) Value {
		common := copySet(th, a[0])
		keepCommon(th, common, a[1])
		return Bool(common.Count() == as[*Set](th, a[0]).Count())
	})
	t.pure("issuperset(self, other)", func(th *Thread, a []Value) Value { return Bool(hasEach(th, th.Base(a[0]), a[1], true)) })
	for op := range strings.FieldsSeq(comparisons) {
		compare := func(th *Thread, a []Value) Value { return compareSets(th, op, th.Base(a[0]), th.Base(a[1])) }
		t.setOperator(interp.OperatorOf(op).Method, compare).Pure = true
	}
	for _, operation := range setOperations {
		combined := func(th *Thread, self Value, others ...Value) Value {
			return operation.applyAll(th, copySet(th, self), others)
		}
		names := interp.OperatorOf(operation.operator)
		t.setOperator(names.Method, func(th *Thread, a []Value) Value { return combined(th, a[0], a[1]) }).Pure = true
		t.setOperator(names.Reflected, func(th *Thread, a []Value) Value { return combined(th, a[1], a[0]) }).Pure = true
		t.variadic(operation.method+"(self)", func(th *Thread, args Args) Value {
			self, args := first(th, args)
			return combined(th, self, positional(th, args)...)
		})
	}
}

func (o setOperation) applyAll(th *Thread, set *Set, others []Value) *Set {
	for _, other := range others {
		o.apply(th, set, other)
	}
	return set
}

func frozenSetMembers(t table) {
	setReads(t)
	t.constructor(interp.FrozenSetType, func(th *Thread, args Args) Value {
		return &Set{Dict: th.NewSet(optionalItems(th, args)).Dict, Frozen: true}
	})
}

func setMembers(t table) {
	setReads(t)
	t["__hash__"] = nil
	t.container(interp.SetType, func(th *Thread) Value { return th.NewSet(nil) }, func(th *Thread, self Value, args Args) {
		set := as[*Set](th, self)
		set.Clear(th)
		addAll(th, set, Tuple(optionalItems(th, args)))
	})
	for _, operation := range setOperations {
		t.setOperator(interp.OperatorOf(operation.operator).InPlace, func(th *Thread, a []Value) Value {
			operation.apply(th, as[*Set](th, a[0]), a[1])
			return a[0]
		})
		t.impureVariadic(operation.inPlace+"(self)", func(th *Thread, args Args) Value {
			self, args := first(th, args)
			operation.applyAll(th, as[*Set](th, self), positional(th, args))
			return nil
		})
	}
	edit := func(signature string, run func(th *Thread, set *Set, a []Value)) {
		t.impure(signature, func(th *Thread, a []Value) Value {
			run(th, as[*Set](th, a[0]), a)
			return nil
		})
	}
	edit("add(self, item)", func(th *Thread, set *Set, a []Value) { set.Set(th, a[1], nil) })
	edit("discard(self, item)", func(th *Thread, set *Set, a []Value) { set.Delete(th, interp.AsMember(a[1])) })
	edit("remove(self, item)", func(th *Thread, set *Set, a []Value) { th.DelPlainIndex(set.Dict, interp.AsMember(a[1])) })
	edit("clear(self)", func(th *Thread, set *Set, _ []Value) { set.Clear(th) })
	t.impure("pop(self)", func(th *Thread, a []Value) Value {
		set := as[*Set](th, a[0])
		item, found := th.PlainIterate(set)()
		if !found {
			th.Raise(interp.KeyError, "the set is empty")
		}
		set.Delete(th, item)
		return item
	})
}
