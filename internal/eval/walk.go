package eval

import (
	"slices"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

func (m *machine) eachTensor(v Value, visit func(*tensor)) {
	m.eachLeaf(v, func(leaf Value) {
		if t, ok := leaf.(*tensor); ok {
			visit(t)
		}
	})
}

// eachLeaf visits what a value holds in tuples, lists and dicts. It looks at only so much, since it runs for every statement.
func (m *machine) eachLeaf(v Value, visit func(Value)) {
	const mostItems = 1000
	left := mostItems
	m.leavesWithin(v, &left, visit)
	m.Spend((mostItems - left) / 16)
}

func (m *machine) leavesWithin(v Value, left *int, visit func(Value)) {
	var items []Value
	switch v := v.(type) {
	case interp.Tuple:
		items = v
	case *interp.List:
		items = v.Items
	case *interp.Dict:
		for item := range v.Values() {
			if items = append(items, item); len(items) >= *left {
				break
			}
		}
	case *interp.Object:
		if items = []Value{v.Base}; v.Base == nil {
			visit(v)
		}
	default:
		visit(v)
	}
	for i := 0; i < len(items) && *left > 0; i++ {
		*left--
		m.leavesWithin(items[i], left, visit)
	}
}

// eachReachable visits every T that code with some values could get at, and returns how much work that took.
func eachReachable[T Value](values []Value, visit func(T)) (work int) {
	waiting, seen := slices.Clone(values), map[any]bool{}
	for ; len(waiting) > 0 && work < interp.MaxWork/4; work += 2 {
		v := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		if t, ok := v.(T); ok {
			visit(t)
		}
		if identity, holds := containerOf(v); holds && !seen[identity] {
			seen[identity], waiting = true, appendHeld(waiting, v)
		}
	}
	return work
}

// containerOf returns what identifies a value, if it can hold others.
func containerOf(v Value) (identity any, holds bool) {
	switch v := v.(type) {
	case interp.Tuple:
		if len(v) > 0 {
			return [...]*Value{&v[0], &v[len(v)-1]}, true
		}
	case *interp.List, *interp.Dict, *interp.Object, *interp.Function, *interp.Method, *opFunction, *pieces:
		return v, true
	}
	return nil, false
}

func appendHeld(values []Value, container Value) []Value {
	switch v := container.(type) {
	case interp.Tuple:
		return append(values, v...)
	case *interp.List:
		return append(values, v.Items...)
	case *interp.Dict:
		for item := range v.Values() {
			values = append(values, item)
		}
	case *interp.Object:
		return append(values, v.Attrs, v.Base)
	case *interp.Function:
		return append(values, v.Captured()...)
	case *interp.Method:
		return append(values, v.Function, v.Self)
	case *opFunction:
		if v.self != nil {
			return append(values, v.self)
		}
	case *pieces:
		if v.input != nil && v.Op.Copies == ops.Never {
			return append(values, v.input)
		}
	}
	return values
}
