package interp

import (
	"math"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/ops"
)

func isComparison(op string) bool {
	return op == "==" || op == "!=" || op == "<" || op == "<=" || op == ">" || op == ">="
}

// holdsFor reports whether a comparison holds for two values that are totally ordered.
func holdsFor(op string, less, equal bool) bool {
	switch {
	case equal:
		return op == "==" || op == "<=" || op == ">="
	case less:
		return op == "!=" || op[0] == '<'
	}
	return op == "!=" || op[0] == '>'
}

// compareInts asks about named sizes in the way that makes the frame's wish the generic case.
func (th *Thread) compareInts(op string, a, b Int) bool {
	w := th.frame.wish
	if op == "==" || op == "!=" {
		if w == assumesRelation || w == wantsTrue && op == "==" || w == wantsFalse && op == "!=" {
			return th.Env.NeedEq(a, b) == (op == "==")
		}
		return th.Env.Eq(a, b) == (op == "==")
	}
	if op[0] == '>' {
		a, b = b, a
	}
	if len(op) == 1 {
		a = a.Plus(1)
	}
	switch w {
	case indifferent:
		return th.Env.LessEq(a, b)
	case wantsFalse:
		return !th.Env.NeedLessEq(b.Plus(1), a)
	}
	return th.Env.NeedLessEq(a, b)
}

// Equal is a == b as a container tests it: an object equals itself. The answer must be known.
func (th *Thread) Equal(a, b Value) bool {
	if !IsNumber(a) && !Is[Tuple](a) && !Is[Slice](a) && th.identityOf(a) == th.identityOf(b) && !Is[*Unknown](a) {
		return true
	}
	var equal Value
	th.Nested(func() { equal = th.Binary("==", a, b) })
	return th.Truth(equal)
}

// Coincide is Equal where nothing suggests that named sizes are equal.
func (th *Thread) Coincide(a, b Value) bool {
	defer func(f *Frame, outer wish) { f.wish = outer }(th.frame, th.frame.wish)
	th.frame.wish = indifferent
	return th.Equal(a, b)
}

// compare compares builtin values, and objects that have no method for it.
func (th *Thread) compare(op string, left, right Value) Value {
	if IsNumber(left) && IsNumber(right) {
		return th.arithmetic(op, left, right)
	}
	switch a := left.(type) {
	case Str:
		if b, ok := right.(Str); ok {
			th.Spend(min(len(a), len(b)) / 256)
			return Bool(holdsFor(op, a < b, a == b))
		}
	case Tuple:
		if b, ok := right.(Tuple); ok {
			return th.compareItems(op, a, b)
		}
	case *List:
		if b, ok := right.(*List); ok {
			return th.compareItems(op, a.Items, b.Items)
		}
	case Slice:
		if b, ok := right.(Slice); ok {
			return th.compareItems(op, Tuple{a.Start, a.Stop, a.Step}, Tuple{b.Start, b.Stop, b.Step})
		}
	}
	if op != "==" && op != "!=" {
		th.Mismatch("a %s and a %s cannot be compared with < or >", left, right)
	}
	return Bool(th.equalOthers(left, right) == (op == "=="))
}

func (th *Thread) compareItems(op string, a, b []Value) Value {
	asksEqual := op == "==" || op == "!="
	if asksEqual && len(a) != len(b) {
		return Bool(op == "!=")
	}
	if op == "!=" { // each pair is asked whether it is equal, so the wish turns round
		defer func(f *Frame, outer wish) { f.wish = outer }(th.frame, th.frame.wish)
		th.frame.wish = th.frame.wish.negated()
	}
	for i := range min(len(a), len(b)) {
		if th.Equal(a[i], b[i]) {
			continue
		}
		if asksEqual {
			return Bool(op == "!=")
		}
		return th.Binary(op, a[i], b[i])
	}
	return Bool(holdsFor(op, len(a) < len(b), len(a) == len(b)))
}

func (th *Thread) equalOthers(left, right Value) bool {
	switch a := left.(type) {
	case *Dict:
		b, ok := right.(*Dict)
		return ok && a.Count() == b.Count() && !slices.ContainsFunc(a.Keys(th), func(key Value) bool {
			ours, _ := a.Get(th, key)
			theirs, found := b.Get(th, key)
			return !found || !th.Equal(ours, theirs)
		})
	case *Range:
		b, ok := right.(*Range)
		return ok && th.Equal(a.essence(th), b.essence(th))
	case *Method:
		b, ok := right.(*Method)
		return ok && th.Equal(a.Function, b.Function) && th.Identical(a.Self, b.Self) == Bool(true)
	}
	for _, v := range [...]Value{left, right} {
		if opaque := ClassOf(v).opaque; opaque != nil && left != nil && right != nil {
			th.Need(opaque)
		}
	}
	return th.identityOf(left) == th.identityOf(right)
}

// identityOf returns something that Go can compare, and that is equal for one object.
func (th *Thread) identityOf(v Value) any {
	switch v := v.(type) {
	case Identified:
		return v.Identity()
	case Int:
		if n, known := v.Int(); known {
			return n
		}
		return sizeHash(v.String())
	case Tuple:
		if len(v) == 0 {
			return tupleHash{}
		}
		return hashPair{&v[0], len(v)}
	case Slice:
		return hashPair{th.identityOf(v.Start), hashPair{th.identityOf(v.Stop), th.identityOf(v.Step)}}
	}
	return v
}

// Identical is "a is b": a Bool or an Unknown.
func (th *Thread) Identical(a, b Value) Value {
	for _, pair := range [...][2]Value{{a, b}, {b, a}} {
		if unknown, ok := pair[0].(*Unknown); ok {
			if unknown.Text != "" && pair[1] == nil {
				return Bool(false)
			}
			return unknown.Derived()
		}
	}
	if own, ok := a.(HasOperators); ok {
		if result, ok := own.Operate(th, "is", a, b); ok {
			return result
		}
	}
	if Is[Int](a) && Is[Int](b) {
		return th.arithmetic("==", a, b)
	}
	same := th.identityOf(a) == th.identityOf(b)
	if !same && isNaN(a) && isNaN(b) {
		return th.NewData("whether two floats are one object")
	}
	if !same && Is[Tuple](a) && ops.Equal(a, b) {
		return th.NewData("whether Python keeps equal tuples as one object")
	}
	return Bool(same)
}

// contains is "item in container".
func (th *Thread) contains(container, item Value) Value {
	if own, ok := container.(HasOperators); ok {
		if result, ok := own.Operate(th, "in", item, container); ok {
			return result
		}
	}
	if found, ok := th.Special(container, "__contains__", item); ok {
		return Bool(th.Truth(found))
	}
	switch base := th.Base(container).(type) {
	case *Dict:
		_, found := base.Get(th, item)
		return Bool(found)
	case *Set:
		_, found := base.Get(th, AsMember(item))
		return Bool(found)
	case Str:
		th.Spend(len(base) / 64)
		return Bool(strings.Contains(string(base), th.Text(item)))
	case *Range:
		if n, ok := asInt(item); ok {
			position := n.Sub(base.Start).FloorDiv(base.Step)
			return Bool(th.Env.Eq(base.At(position), n) && !th.Env.IsNegative(position) && th.Env.Less(position, base.Len(th)))
		}
	}
	for candidate := range th.Each(container) {
		if th.Equal(candidate, item) {
			return Bool(true)
		}
	}
	return Bool(false)
}

// isNaN is also true for a float whose value is not known.
func isNaN(v Value) bool {
	f, ok := v.(Float)
	return ok && math.IsNaN(float64(f))
}
