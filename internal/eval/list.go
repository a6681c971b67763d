package eval

import (
	"slices"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// Lists are never changed in place: the variable gets a new one. That is Python's behaviour as long as nothing else
// refers to the list, so changeList refuses the rest.

// newList returns a list with its own backing array, even if it is empty. The array's address is the list's identity.
func newList(items []ops.Value) ops.List { return append(make(ops.List, 0, len(items)+1), items...) }

func sameList(a, b ops.List) bool { return cap(a) > 0 && cap(b) > 0 && &a[:1][0] == &b[:1][0] }

func (m *machine) holdsList(v ops.Value, list ops.List) bool {
	if other, ok := v.(ops.List); ok && sameList(other, list) {
		return true
	}
	items, _ := itemsIn(v)
	m.handled += 1 + len(items)
	return slices.ContainsFunc(items, func(item ops.Value) bool { return m.holdsList(item, list) })
}

// changeList replaces the items of the list variable that target names.
func (m *machine) changeList(target syntax.Expr, list ops.List, items []ops.Value) error {
	name := syntax.Dotted(target)
	_, isVariable := m.variables[name]
	shared := !isVariable || m.holdsList(ops.Tuple(items), list)
	for other, value := range m.variables {
		shared = shared || other != name && m.holdsList(value, list)
	}
	if shared {
		return sharedList(target)
	}
	changed := newList(items)
	m.set(name, changed)
	return m.checkSize(changed, target.Where())
}

func sharedList(target syntax.Expr) error {
	return outsideSubset("changing a list that something else refers to", target.Where())
}

func (m *machine) callListMethod(e *syntax.Call, method *syntax.Attribute, list ops.List) (ops.Value, error) {
	m.handled += len(m.listsInUse)
	if slices.ContainsFunc(m.listsInUse, func(other ops.List) bool { return sameList(other, list) }) {
		return nil, sharedList(method.Of) // as in s + [s.pop()]
	}
	args, err := m.positionalValues(e)
	if err != nil {
		return nil, err
	}
	if changed, ok := m.variables[syntax.Dotted(method.Of)].(ops.List); ok {
		list = changed // an argument may have changed it, as in s.append(s.pop(0))
	}
	var result ops.Value
	items := slices.Clone([]ops.Value(list))
	switch name := method.Name.Text; {
	case name == "append" && len(args) == 1:
		items = append(items, args[0])
	case name == "extend" && len(args) == 1:
		var more []ops.Value
		more, err = m.itemsOf(args[0], e.Span)
		items = append(items, more...)
	case name == "insert" && len(args) == 2:
		var at int
		if at, err = plainInt(args[0], e.Span); at < 0 {
			at += len(items)
		}
		items = slices.Insert(items, min(max(at, 0), len(items)), args[1])
	case name == "pop" && len(args) <= 1:
		var at int
		if at, err = position(append(args, number(-1))[0], len(items), e.Span); err == nil {
			result, items = list[at], slices.Delete(items, at, at+1)
		}
	case name == "reverse" && len(args) == 0:
		slices.Reverse(items)
	default:
		return nil, outsideSubset("this use of a list", method.Name.Span)
	}
	if err != nil {
		return nil, err
	}
	return result, m.changeList(method.Of, list, items)
}

// delete is del of one target.
func (m *machine) delete(target syntax.Expr) error {
	if name := syntax.Dotted(target); name != "" {
		m.Hold(m.variables[name])
		m.Assign(name, nil)
		delete(m.variables, name)
		return nil
	}
	item, isItem := target.(*syntax.Subscript)
	if !isItem {
		return outsideSubset("this del", target.Where())
	}
	index, err := m.evaluate(item.Index)
	if err != nil {
		return err
	}
	list, isList := m.variables[syntax.Dotted(item.Of)].(ops.List)
	if !isList {
		return outsideSubset("del of anything but a name or a list's item", target.Where())
	}
	at, err := position(index, len(list), item.Brackets)
	if err != nil {
		return err
	}
	return m.changeList(item.Of, list, slices.Concat(list[:at], list[at+1:]))
}
