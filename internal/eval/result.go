package eval

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/syntax"
)

// latest is what a frame's statements have given so far. It is the subject of an assertion, and at the top level the result.
type latest struct {
	step    int             // of the latest tensor, or ops.Unnumbered
	unknown *interp.Unknown // if something unknown came after that tensor
	weight  *tensor         // if the latest statement gave one that is no step yet
	steps   int             // how many there were after the frame's latest statement
}

func (latest) TypeName() string { return "object" }
func (latest) String() string   { return "<latest>" }

func latestOf(frame *interp.Frame) latest {
	if l, ok := frame.Latest.(latest); ok {
		return l
	}
	return latest{step: ops.Unnumbered, steps: frame.Started}
}

// Finished implements interp.Host.
func (h host) Finished(th *interp.Thread, s syntax.Statement, v Value) {
	isTop := th.Frame().IsTopLevel() && th.Frame().Module == h.main
	isExpression := !syntax.Is[*syntax.Assign](s) && !syntax.Is[*syntax.Update](s) && !syntax.Is[*syntax.Return](s)
	switch u, isUnknown := v.(*interp.Unknown); {
	case isUnknown && (writesItem(s) || isExpression && (s != h.last || h.onlyHasEffect(s, u))):
		v = nil
	case interp.Is[*tensor](v) && writesItem(s) && len(h.Steps) > 0 && h.Steps[len(h.Steps)-1].InPlace:
		v = &tensor{object: new(object), at: h.Steps[len(h.Steps)-1].Tensor}
	}
	if isTop && s == h.last && h.printed != nil && syntax.Is[*syntax.Call](s) && syntax.Dotted(s.(*syntax.Call).Callee) == "print" {
		v = h.printed // it is the tensor that the user asks about
	}
	if h.printed = nil; isTop && (syntax.Is[*syntax.Return](s) || s == h.last) {
		h.takeAsResult(v, isExpression && !syntax.Is[*syntax.String](s) || syntax.Is[*syntax.Return](s))
		return
	}
	h.noteLatest(v)
}

func writesItem(s syntax.Statement) bool {
	if update, ok := s.(*syntax.Update); ok {
		return syntax.Is[*syntax.Subscript](update.Target)
	}
	assign, ok := s.(*syntax.Assign)
	return ok && syntax.Is[*syntax.Subscript](assign.Targets[len(assign.Targets)-1])
}

// onlyHasEffect reports whether a statement is a call such as plt.show(), which is given no tensor.
func (m *machine) onlyHasEffect(s syntax.Statement, u *interp.Unknown) bool {
	call, isCall := s.(*syntax.Call)
	return isCall && u == m.effectOnly && u.Place.Span == call.Callee.Where()
}

// takeAsResult makes a value the program's result so far. If it has no tensor, it may be shown.
func (m *machine) takeAsResult(v Value, shows bool) {
	if m.Value = ""; !m.noteLatest(v) && v != nil && shows {
		m.Value = m.Repr(v)
	}
	m.escape(v, graph.Returned)
}

// noteLatest takes a value's first tensor as the frame's latest, and reports whether it has one.
func (m *machine) noteLatest(v Value) bool {
	if cut, ok := v.(*pieces); ok && !m.Env.IsZero(cut.count) {
		v = cut.Index(m.Thread, interp.IntOf(0))
	}
	found, searched := latest{step: ops.Unnumbered}, false
	var visit func(Value)
	visit = func(leaf Value) {
		switch leaf := leaf.(type) {
		case *tensor:
			if leaf.lost != nil && found.unknown == nil {
				found.unknown = leaf.lost
			} else if found.step == ops.Unnumbered && (leaf.now().Step != ops.Unnumbered || interp.Is[*tensor](v) && m.Frame().IsTopLevel()) {
				found.step = m.inStep(leaf).Step
			}
		case *interp.Unknown:
			if !leaf.Data && (leaf.Name == "" || interp.Is[*tensor](leaf.Receiver)) && leaf.Text == "" && found.unknown == nil {
				found.unknown = leaf
			}
		case *interp.Object:
			if _, isRecord := leaf.Class().Override("__dataclass_fields__"); isRecord && !searched {
				searched = true
				m.eachLeaf(leaf.Attrs, visit)
			}
		}
	}
	m.eachLeaf(v, visit)
	was, has := latestOf(m.Frame()), found.step != ops.Unnumbered || found.unknown != nil
	if !has {
		found = was
		if weight, ok := v.(*tensor); ok {
			found.weight = weight
		}
	}
	if found.steps = len(m.Steps); found != was {
		m.Frame().Latest = found
	}
	return has
}

// settleResult ends the run unless the program has a result.
func (m *machine) settleResult() {
	l := latestOf(m.Frame())
	m.Frame().Node = nil
	switch m.Result = l.step; {
	case l.unknown != nil:
		m.Need(l.unknown)
	case l.step != ops.Unnumbered:
	case m.lastUnknown != nil && m.Unknown[len(m.Unknown)-1].Steps == len(m.Steps): // the last tensor may be that call's
		m.Need(m.lastUnknown)
	case len(m.Steps) == 0:
		m.Stop(m.noTensor())
	default:
		m.Result = len(m.Steps) - 1
	}
}

// Directed implements interp.Host.
func (h host) Directed(_ *interp.Thread, s *syntax.Directive) {
	h.assertRules(s.Rules, h.aboutLatest())
}

// assertAtEnd records the rules that were given apart from the text.
func (m *machine) assertAtEnd(assertion graph.Assertion) {
	for _, added := range m.options.AtEnd {
		m.Within(m.main, added.Source, func() { m.assertRules(added.Rules, assertion) })
	}
}

func (m *machine) aboutLatest() graph.Assertion {
	l := latestOf(m.Frame())
	if l.weight != nil {
		l.step, l.unknown = m.inStep(l.weight).Step, nil
	}
	if l.step == ops.Unnumbered && l.unknown == nil {
		if l.step = len(m.Steps) - 1; l.step < m.Frame().Started {
			m.Stop(diag.Errorf(diag.Syntax, "no statement before this assertion gives a tensor"))
		}
	}
	return graph.Assertion{Subject: max(l.step, 0), From: m.Frame().Started, Unknown: remarkOn(l.unknown)}
}

func remarkOn(u *interp.Unknown) *graph.Remark {
	if u == nil {
		return nil
	}
	return &graph.Remark{Message: u.Err.Message, Hint: u.Err.Hint, Place: graph.Place(u.Place)}
}

// assertRules records rules, each with the fields of a template.
func (m *machine) assertRules(rules []syntax.Rule, assertion graph.Assertion) {
	assertion.Source, assertion.Steps = m.Frame().Source, len(m.Steps)
	for _, rule := range rules {
		a := assertion
		if a.Rule = rule; rule.Value != nil {
			if err := m.Run(func() { a.Value = m.forOps(m.Eval(rule.Value)) }); err != nil {
				failure := m.failureOf(err)
				a.ValueErr = &diag.Error{Kind: failure.Kind, Message: failure.Message(), Hint: failure.Hint, Span: rule.Value.Where()}
			}
		} else if rule.Text != "" {
			a.ValueErr = diag.Errorf(diag.Syntax, "%s is not a number or a tuple", diag.Clip(rule.Text))
		}
		m.addAssertion(a)
	}
}

func (m *machine) addAssertion(a graph.Assertion) {
	const cost = 100
	m.Spend(cost)
	a.Module, a.Unfollowed = m.path(), len(m.Unknown)
	m.Assertions = append(m.Assertions, a)
}

// Asserted implements interp.Host. An assert about data is a branch of which one side only raises, and
// one in an imported file is not what the user asked about.
func (h host) Asserted(th *interp.Thread, s *syntax.Assert, outcome Value) {
	u, isUnknown := outcome.(*interp.Unknown)
	if isUnknown && (u.Data || th.Frame().Module != h.main) {
		if h.importing == 0 {
			h.assume("this assert depends on values that are not known, so tlayout assumes that it passes")
		}
		return
	}
	subject, source := len(h.Steps)-1, th.Frame().Source
	if v, _ := th.Peek(rootName(s.Test)); interp.Is[*tensor](v) && v.(*tensor).now().Step != ops.Unnumbered {
		subject = v.(*tensor).now().Step
	}
	if subject < 0 && outcome == interp.Bool(true) {
		return
	}
	rule := syntax.Rule{Node: s.Node, Name: graph.PythonAssert, Text: textOf(source, s.Test.Where())}
	h.addAssertion(graph.Assertion{
		Rule: rule, Source: source, Subject: max(subject, 0), Steps: len(h.Steps), Value: interp.Bool(outcome == interp.Bool(true)), Unknown: remarkOn(u),
	})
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
