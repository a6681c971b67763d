package eval

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/syntax"
)

// evaluate returns the value of an expression, with a NumPy scalar as a Python number.
func (m *machine) evaluate(e syntax.Expr) (ops.Value, error) {
	value, err := m.operand(e)
	return plain(value), err
}

// operand is like evaluate, but keeps a NumPy scalar, whose dtype matters to an operator or op.
func (m *machine) operand(e syntax.Expr) (ops.Value, error) {
	value, err := m.evaluateNode(e)
	if err != nil {
		return nil, err
	}
	return value, m.checkSize(value, e.Where())
}

func (m *machine) evaluateNode(e syntax.Expr) (ops.Value, error) {
	switch e := e.(type) {
	case *syntax.Int:
		return integer(e.Value), nil
	case *syntax.Float:
		return ops.Float(e.Value), nil
	case *syntax.String:
		return ops.Str(e.Value), nil
	case *syntax.Format:
		return m.format(e)
	case *syntax.Ellipsis:
		return ops.Ellipsis{}, nil
	case *syntax.Name:
		return m.name(e)
	case *syntax.Paren:
		return m.operand(e.Value)
	case *syntax.Tuple:
		return m.tuple(e)
	case *syntax.Slice:
		return m.slice(e)
	case *syntax.Unary:
		return m.unary(e)
	case *syntax.Binary:
		return m.binary(e)
	case *syntax.Comparisons:
		return m.comparisons(e)
	case *syntax.Attribute:
		return m.attribute(e)
	case *syntax.Call:
		return m.call(e)
	case *syntax.Subscript:
		return m.subscript(e)
	case *syntax.Outside:
		return nil, refuseOutside(e)
	}
	return nil, diag.Errorf(diag.Syntax, "this expression is not allowed here").At(e.Where())
}

func (m *machine) slice(e *syntax.Slice) (ops.Value, error) {
	var bounds [3]ops.Value
	for i, part := range [...]syntax.Expr{e.Start, e.Stop, e.Step} {
		if part == nil {
			continue
		}
		var err error
		if bounds[i], err = m.evaluate(part); err != nil {
			return nil, err
		}
	}
	return newSlice(bounds, e.Span)
}

func newSlice(bounds [3]ops.Value, span diag.Span) (ops.Value, error) {
	for _, bound := range bounds {
		if _, isInteger := bound.(dim.Dim); bound != nil && !isInteger {
			return nil, diag.Errorf(diag.Syntax, "a slice takes integers, not %s", quote(bound)).At(span)
		}
	}
	return ops.Slice{Start: bounds[0], Stop: bounds[1], Step: bounds[2]}, nil
}

func (m *machine) containerAndIndex(e *syntax.Subscript) (container, index ops.Value, err error) {
	if container, err = m.evaluate(e.Of); err == nil {
		index, err = m.evaluate(e.Index)
	}
	return container, index, err
}

func (m *machine) subscript(e *syntax.Subscript) (ops.Value, error) {
	inUse := len(m.listsInUse)
	container, index, err := m.containerAndIndex(e)
	if err != nil {
		return nil, err
	}
	m.listsInUse = m.listsInUse[:inUse]
	switch container := container.(type) {
	case *ops.Tensor:
		return m.operate(syntax.IndexOp, m.textOf(e.Brackets), e.Brackets, container, index)
	case ops.Flags:
		return m.flag(container, str(index), e.Brackets)
	}
	return m.itemAt(container, index, e.Brackets)
}

// operate runs the op behind an operator, of which at least one operand is a tensor.
func (m *machine) operate(operator, text string, span diag.Span, operands ...ops.Value) (ops.Value, error) {
	var framework ops.Framework
	args := make([]ops.Arg, len(operands))
	for i, operand := range operands {
		if t, ok := operand.(*ops.Tensor); ok && (framework == "" || t.Framework == ops.Torch && operator != syntax.IndexOp) {
			framework = t.Framework
		}
		args[i].Value = operand
	}
	op := catalog.Find(framework, operator, ops.AnyForm)
	if op == nil {
		return nil, diag.Errorf(diag.Unsupported, "tlayout does not know the operator %s on tensors", strings.TrimSuffix(operator, "x")).At(span)
	}
	return m.apply(invoke(op, args, ops.AsMethod, text, span))
}
