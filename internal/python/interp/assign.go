package interp

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/syntax"
)

func (th *Thread) assignment(s *syntax.Assign) {
	if name, ok := s.Targets[0].(*syntax.Name); ok && s.Annotation != nil && th.frame.names != nil {
		th.annotate(name.Text, s.Annotation)
	}
	if s.Value == nil {
		return
	}
	v := th.Eval(s.Value)
	result := v
	for _, target := range s.Targets {
		th.frame.Node = s
		result = th.assign(target, v)
	}
	th.finished(s, result)
}

// annotate records a class's annotation as text, since it may name anything and decides no value.
func (th *Thread) annotate(name string, annotation syntax.Expr) {
	annotations, _ := th.frame.names.Named("__annotations__")
	if !Is[*Dict](annotations) {
		annotations = th.NewDict()
		th.frame.names.SetNamed(th, "__annotations__", annotations)
	}
	annotations.(*Dict).SetNamed(th, name, Str(th.frame.Source.Slice(annotation.Where())))
}

// assign stores a value in a target. It returns what the statement gave: the value, its items, or the container written to.
func (th *Thread) assign(target syntax.Expr, v Value) Value {
	statement := th.frame.Node
	switch target := target.(type) {
	case *syntax.Name:
		th.SetVariable(target.Text, v)
	case *syntax.Paren:
		return th.assign(target.Value, v)
	case *syntax.Tuple:
		return th.unpack(target, v)
	case *syntax.Subscript:
		container, index := th.Eval(target.Of), th.Eval(target.Index)
		th.frame.Node = statement
		return th.storeItem(container, index, v)
	case *syntax.Attribute:
		owner, found := th.find(target.Of, AsOwner)
		th.frame.Node = statement
		return th.storeAttr(target, owner, found, v)
	}
	return v
}

func (th *Thread) storeItem(container, index, v Value) Value {
	if th.SetIndex(container, index, v); Is[HasSetIndex](container) {
		return container
	}
	return v
}

// storeAttr sets an attribute. If its owner is not known, as self in a pasted method is not, it is a variable with a dotted name.
func (th *Thread) storeAttr(target *syntax.Attribute, owner Value, hasOwner bool, v Value) Value {
	name := ""
	if !hasOwner || Is[*Unknown](owner) {
		name = syntax.Dotted(target)
	}
	switch {
	case name != "" && (!hasOwner || th.frame.IsTopLevel()):
		th.Host.Stored(nil, v)
		th.SetVariable(name, v)
		return v
	case !hasOwner:
		owner = th.Host.Missing(th, target.Of, AsOwner)
	}
	th.SetAttr(owner, th.frame.mangled(target.Name.Text), v)
	if Is[HasSetAttr](owner) {
		return nil
	}
	return v
}

func (th *Thread) unpack(targets *syntax.Tuple, v Value) Value {
	statement, want := th.frame.Node, len(targets.Items)
	star := slices.IndexFunc(targets.Items, syntax.Is[*syntax.Star])
	th.frame.Node = targets
	var items []Value
	if unpackable, ok := v.(Unpackable); ok && (star < 0 || Is[*Unknown](v)) {
		items = unpackable.Unpack(th, want)
	} else if star < 0 && (Is[*Generator](v) || Is[*Iterator](v) || Is[*Object](th.Base(v))) { // it may be endless
		for item := range th.Each(v) {
			if items = append(items, item); len(items) > want {
				th.Raise(ValueError, "there are too many values to unpack into %s", diag.Count(want, "name"))
			}
		}
	} else {
		items = th.Items(v)
	}
	if star < 0 && len(items) != want || len(items) < want-1 {
		th.Raise(ValueError, "cannot unpack %s into %s", diag.Count(len(items), "value"), diag.Count(want, "name"))
	}
	rest := items
	for i, target := range targets.Items {
		var item Value
		if i != star {
			item, rest = rest[0], rest[1:]
		} else if taken := len(items) - want + 1; Is[*Unknown](v) {
			target, item, rest = target.(*syntax.Star).Value, rest[0], rest[1:]
		} else {
			target, item, rest = target.(*syntax.Star).Value, th.NewList(slices.Clone(rest[:taken])), rest[taken:]
		}
		th.frame.Node = statement
		th.assign(target, item)
	}
	return Tuple(items)
}

func (th *Thread) update(s *syntax.Update) Value {
	combine := func(left Value) Value {
		right := th.Eval(s.Value)
		th.frame.Node = s
		return th.InPlace(s.Op, left, right)
	}
	switch target := s.Target.(type) {
	case *syntax.Subscript:
		container, index := th.Eval(target.Of), th.Eval(target.Index)
		th.frame.Node = target
		return th.storeItem(container, index, combine(th.Index(container, index)))
	case *syntax.Attribute:
		owner, hasOwner := th.find(target.Of, AsOwner)
		left, found := th.member(target, owner, hasOwner)
		if !found {
			left = th.Host.Missing(th, target, AsValue)
		}
		return th.storeAttr(target, owner, hasOwner, combine(left))
	}
	return th.assign(s.Target, combine(th.Eval(s.Target)))
}

func (th *Thread) delete(target syntax.Expr) {
	switch target := target.(type) {
	case *syntax.Name:
		if v, _ := th.Peek(target.Text); Is[unset](v) {
			th.Raise(UnboundLocalError, "%s is deleted before it is given a value", target.Text)
		}
		th.SetVariable(target.Text, unset{})
	case *syntax.Paren:
		th.delete(target.Value)
	case *syntax.Tuple:
		for _, item := range target.Items {
			th.delete(item)
		}
	case *syntax.Subscript:
		container, index := th.Eval(target.Of), th.Eval(target.Index)
		th.frame.Node = target
		th.DelIndex(container, index)
	case *syntax.Attribute:
		if owner, found := th.find(target.Of, AsOwner); found {
			th.frame.Node = target
			th.DelAttr(owner, th.frame.mangled(target.Name.Text))
		} else {
			th.SetVariable(syntax.Dotted(target), unset{})
		}
	}
}
