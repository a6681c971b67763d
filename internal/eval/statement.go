package eval

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

func (m *machine) runStatements(statements []syntax.Statement) error {
	for i, statement := range statements[:syntax.Reachable(statements)] {
		m.listsInUse = m.listsInUse[:0]
		value, err := m.runStatement(statement)
		if err == nil {
			err = m.takeAsResult(value)
		}
		if i == len(statements)-1 {
			m.Escape(value, graph.Returned)
		}
		if limit := m.Env.Err(); limit != nil && err == nil {
			err = graph.BeyondLimit(limit, statement.Where())
		}
		if err != nil {
			return graph.FailureIn(m.current, err, statement.Where())
		}
	}
	// Python would run the code that follows a def, even after its return. The parser stops there.
	if last := len(statements) - 1; last >= 0 {
		if outside, ok := statements[last].(*syntax.Outside); ok && outside.What == syntax.AfterDef {
			return refuseOutside(outside)
		}
	}
	return nil
}

// takeAsResult makes a statement's first tensor the result so far.
func (m *machine) takeAsResult(value ops.Value) error {
	if cut, ok := value.(*pieces); ok && !m.Env.IsZero(cut.count) {
		var err error
		if value, err = m.piece(cut, 0); err != nil {
			return err
		}
	}
	found := false
	graph.EachTensor(value, func(t *ops.Tensor) {
		if !found {
			m.Result, found = t.Step, true
		}
	})
	return nil
}

func (m *machine) runStatement(statement syntax.Statement) (ops.Value, error) {
	switch s := statement.(type) {
	case *syntax.Assign:
		value, err := m.operand(s.Value)
		for i := 0; i < len(s.Targets) && err == nil; i++ {
			value, err = m.assign(s.Targets[i], value, s.Span)
		}
		return value, err
	case *syntax.Update:
		return m.update(s)
	case *syntax.Return:
		if s.Value == nil {
			return nil, nil
		}
		value, err := m.evaluate(s.Value)
		m.Escape(value, graph.Returned)
		return value, err
	case *syntax.Import:
		m.importName(s)
	case *syntax.Default:
		return nil, m.setDefault(s)
	case *syntax.Delete:
		for _, target := range s.Targets {
			if err := m.delete(target); err != nil {
				return nil, err
			}
		}
	case *syntax.Autograd:
		m.noGrad = !s.On
	case *syntax.Assert:
		return nil, m.pythonAssert(s)
	case *syntax.Directive:
		if m.Result == ops.Unnumbered {
			return nil, diag.Errorf(diag.Syntax, "no statement before this assertion gives a tensor").At(s.Span)
		}
		m.assert(s.Rules, m.Steps[m.Result].Tensor)
	default:
		return m.evaluate(s)
	}
	return nil, nil
}

// setDefault binds a parameter's default. It may be Python that we do not support, so it is evaluated only on first use.
// But one that replaces a variable, as in def f(n=n), is evaluated now.
func (m *machine) setDefault(s *syntax.Default) (err error) {
	if m.isLet(s.Name) {
		return nil
	}
	var value ops.Value = pending{&syntax.Let{Source: m.current, Node: s.Node, Name: s.Name, Value: s.Value}}
	if _, hides := m.variables[s.Name]; hides {
		value, err = m.operand(s.Value)
	}
	m.set(s.Name, value)
	return err
}

func (m *machine) pythonAssert(s *syntax.Assert) error {
	value, err := m.evaluate(s.Test)
	if err != nil {
		return err
	}
	holds, err := m.isTrue(value, s.Test.Where())
	if err != nil {
		return err
	}
	subject := len(m.Steps) - 1
	if t, ok := m.variables[rootName(s.Test)].(*ops.Tensor); ok {
		subject = t.Step
	}
	if subject >= 0 || !holds {
		rule := syntax.Rule{Node: s.Node, Name: graph.PythonAssert, Text: m.textOf(s.Test.Where())}
		m.Assertions = append(m.Assertions, graph.Assertion{Rule: rule, Source: m.current, Subject: max(subject, 0), Steps: len(m.Steps), Value: ops.Bool(holds)})
	}
	return nil
}

// rootName returns the variable that an expression such as "not y.is_contiguous()" is about, or "".
func rootName(e syntax.Expr) string {
	for {
		switch node := e.(type) {
		case *syntax.Name:
			return node.Text
		case *syntax.Attribute:
			e = node.Of
		case *syntax.Call:
			if _, isMethod := node.Callee.(*syntax.Attribute); !isMethod {
				return ""
			}
			e = node.Callee
		case *syntax.Subscript:
			e = node.Of
		case *syntax.Unary:
			e = node.Operand
		case *syntax.Binary:
			e = node.Left
		case *syntax.Comparisons:
			e = node.Links[0]
		default:
			return ""
		}
	}
}
