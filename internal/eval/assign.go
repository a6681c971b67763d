package eval

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// assign stores a value in a target. It returns the value of the statement, which may become the result.
func (m *machine) assign(target syntax.Expr, value ops.Value, statement diag.Span) (ops.Value, error) {
	switch target := target.(type) {
	case *syntax.Paren:
		return m.assign(target.Value, value, statement)
	case *syntax.Tuple:
		return m.unpack(target, value, statement)
	case *syntax.Subscript:
		return m.assignItem(target, value, statement)
	}
	name := syntax.Dotted(target)
	if _, isConstant := constant(name); name == "" || isConstant {
		return nil, diag.Errorf(diag.Syntax, "nothing can be assigned to this").At(target.Where())
	}
	if attribute, ok := target.(*syntax.Attribute); ok && !m.isUnbound(attribute.Of) {
		return nil, m.assignAttribute(attribute, value)
	}
	if syntax.Is[*syntax.Attribute](target) {
		m.Escape(value, graph.Returned)
	}
	m.set(name, value)
	return value, nil
}

// assignAttribute sets an attribute of something that has a value. Only requires_grad is supported.
func (m *machine) assignAttribute(target *syntax.Attribute, value ops.Value) error {
	of, err := m.owner(target.Of)
	if err != nil {
		return err
	}
	t, isTensor := of.(*ops.Tensor)
	wanted, isFlag := value.(ops.Bool)
	if !isTensor || !isFlag || target.Name.Text != "requires_grad" || t.Framework != ops.Torch || t.Grad == ops.Derived || !t.DType.Inexact() {
		return outsideSubset("setting this attribute", target.Span)
	}
	t.Grad = ops.Untracked
	if wanted {
		t.Grad = ops.Leaf
	}
	return nil
}

func (m *machine) unpack(targets *syntax.Tuple, value ops.Value, statement diag.Span) (ops.Value, error) {
	star := slices.IndexFunc(targets.Items, syntax.Is[*syntax.Star])
	want := len(targets.Items)
	if t, ok := value.(*ops.Tensor); ok && t.Rank() == want && m.wasBoundInParentheses(t) {
		return nil, diag.Errorf(diag.Syntax, "%s was bound as a tensor, and this line unpacks it like sizes", m.Steps[t.Step].Text).
			With(diag.Bind("bind numbers in brackets, or a tensor with x", "NAME=[7, 7]", "NAME=7x7")).At(targets.Span)
	}
	value, err := m.iterable(value, targets.Span)
	if err != nil {
		return nil, err
	}
	if cut, ok := value.(*pieces); ok && star < 0 {
		if !m.Env.NeedEq(cut.count, number(want)) {
			return nil, pythonRaises(targets.Span, "cannot unpack %v tensors into %s", cut.count, diag.Count(want, "name"))
		}
		cut.count = number(want)
	}
	items, err := m.itemsOf(value, targets.Span)
	if err != nil {
		return nil, err
	}
	if star < 0 && len(items) != want || len(items) < want-1 {
		return nil, pythonRaises(targets.Span, "cannot unpack %s into %s", diag.Count(len(items), "value"), diag.Count(want, "name"))
	}
	rest := items
	for i, target := range targets.Items {
		var item ops.Value
		if i == star {
			taken := len(items) - want + 1
			target, item, rest = target.(*syntax.Star).Value, newList(rest[:taken]), rest[taken:]
		} else {
			item, rest = rest[0], rest[1:]
		}
		if _, err := m.assign(target, item, statement); err != nil {
			return nil, err
		}
	}
	return ops.Tuple(items), nil
}

// wasBoundInParentheses reports whether t comes from a binding such as size=(7, 7), with nothing after the shape.
func (m *machine) wasBoundInParentheses(t *ops.Tensor) bool {
	if t.Step == ops.Unnumbered {
		return false
	}
	for _, let := range m.options.Lets {
		for _, chain := range let.Tensors {
			shape, isTuple := chain.Source.Args[0].Value.(*syntax.Tuple)
			if isTuple && shape.Parens && m.Steps[t.Step].Place == (graph.Place{Source: let.Source, Span: shape.Span}) {
				return true
			}
		}
	}
	return false
}

func (m *machine) assignItem(target *syntax.Subscript, value ops.Value, statement diag.Span) (ops.Value, error) {
	container, index, err := m.containerAndIndex(target)
	if err != nil {
		return nil, err
	}
	if isTensor(container) {
		return m.operate("[]=", m.textOf(statement), statement, container, index, value)
	}
	list, isList := container.(ops.List)
	if !isList {
		return nil, outsideSubset("this assignment to an item", target.Span)
	}
	i, err := position(index, len(list), target.Brackets)
	if err != nil {
		return nil, err
	}
	return value, m.changeList(target.Of, list, slices.Concat(list[:i], []ops.Value{value}, list[i+1:]))
}

func (m *machine) update(s *syntax.Update) (ops.Value, error) {
	left, err := m.operand(s.Target)
	if err != nil {
		return nil, err
	}
	right, err := m.operand(s.Value)
	if err != nil {
		return nil, err
	}
	op := s.Op
	t, isTensor := left.(*ops.Tensor)
	inPlace := isTensor && !t.Scalar && (op != "@" || t.Framework == ops.NumPy)
	if inPlace {
		op += "="
	}
	list, isList := left.(ops.List)
	if more, ok := itemsIn(right); ok && isList {
		right = ops.List(more)
	}
	value, err := m.combine(op, m.textOf(s.Span), s.Span, left, right)
	if err != nil {
		return nil, err
	}
	if items, ok := itemsIn(value); ok && isList {
		return value, m.changeList(s.Target, list, items)
	}
	if inPlace && syntax.Is[*syntax.Subscript](s.Target) {
		if m.Steps[t.Step].Effect != ops.Copy {
			return value, nil // storing a written view back in its place changes nothing
		}
		// A written copy is stored back, so the write is not lost.
		written := &m.Steps[len(m.Steps)-1]
		written.Notes = slices.DeleteFunc(written.Notes, func(note *ops.Reason) bool { return note.Code == graph.LostWrite })
	}
	return m.assign(s.Target, value, s.Span)
}
