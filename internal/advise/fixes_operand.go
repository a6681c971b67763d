package advise

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// Operand is the tensor that a fix's Python is written over for people.
type Operand struct {
	Text string // a name or an expression
	Step int
	// Own is set if the program itself reaches the step by this text, so that the Python can be pasted as it stands.
	Own bool
}

// scope is the names of a program where it ends, or where it is rejected.
type scope struct {
	g          *graph.Graph
	statements []syntax.Statement
	lets       []syntax.Let
	// assignments holds, for each name, the statements that give it a value or delete it.
	assignments map[string][]diag.Span
}

func scopeOf(g *graph.Graph, lets []syntax.Let) *scope {
	s := &scope{g: g, lets: lets, assignments: map[string][]diag.Span{}}
	if g.Python {
		program, _ := syntax.Parse(g.Source.Text) // it ran, so it parses
		s.statements = program.Statements
	}
	for _, statement := range s.statements {
		for _, name := range s.assignedBy(statement) {
			s.assignments[name] = append(s.assignments[name], statement.Where())
		}
	}
	return s
}

func (s *scope) isLet(name string) bool {
	return slices.ContainsFunc(s.lets, func(let syntax.Let) bool { return let.Name == name })
}

func (s *scope) assignedBy(statement syntax.Statement) []string {
	switch statement := statement.(type) {
	case *syntax.Assign:
		return namesIn(statement.Targets...)
	case *syntax.Update:
		return namesIn(statement.Target)
	case *syntax.Delete:
		return namesIn(statement.Targets...)
	case *syntax.Import:
		return []string{statement.Name}
	case *syntax.Default:
		if !s.isLet(statement.Name) {
			return []string{statement.Name}
		}
	}
	return nil
}

func namesIn(targets ...syntax.Expr) (names []string) {
	for _, target := range targets {
		switch target.(type) {
		case *syntax.Name, *syntax.Attribute:
			names = append(names, syntax.Dotted(target))
		case *syntax.Tuple, *syntax.Paren, *syntax.Star:
			names = append(names, namesIn(partsOf(target)...)...)
		}
	}
	return names
}

// meanings counts how often the program gives a name a value: as a variable, by a binding, or as a named size.
func (s *scope) meanings(name string) int {
	count := len(s.assignments[name])
	if s.isLet(name) || slices.Contains(s.g.Env.Names(), name) {
		count++
	}
	return count
}

// hasOtherX reports whether the program's x ever is something else than a step.
func (s *scope) hasOtherX(step int) bool {
	if step < len(s.g.Steps) && s.g.Steps[step].Variable == "x" {
		return s.meanings("x") > 1
	}
	return s.meanings("x") > 0
}

// variableOf returns a step's variable if it surely still holds that step, and else nothing.
func (s *scope) variableOf(index int) string {
	if index >= len(s.g.Steps) {
		return ""
	}
	step, failure := &s.g.Steps[index], s.g.Failure
	later := slices.DeleteFunc(slices.Clone(s.assignments[step.Variable]), func(statement diag.Span) bool {
		neverRan := failure != nil && statement.End >= failure.Place.Span.End
		return neverRan || step.Place.Source == s.g.Source && statement.Start <= step.Place.Span.Start
	})
	if len(later) > 0 {
		return ""
	}
	return step.Variable
}

// operand chooses what to write a fix over, given the fix's input and the steps that it leaves as they are. That is
// the last of them that a variable holds, or else the text of a rejected view's tensor, or else a name that is free.
func (s *scope) operand(input int, kept []int) Operand {
	if len(kept) == 0 {
		kept = []int{input}
	}
	for _, step := range slices.Backward(kept) {
		if name := s.variableOf(step); name != "" {
			return Operand{name, step, true}
		}
	}
	if viewed, found := s.viewed(); found && slices.Contains(kept, viewed.Step) {
		return viewed
	}
	name := "x"
	for suffix := strconv.Itoa(input); s.meanings(name) > 0; suffix = "_" {
		name += suffix
	}
	return Operand{Text: name, Step: input}
}

// viewed returns the tensor of a rejected view as the program writes it, if that takes one line.
func (s *scope) viewed() (Operand, bool) {
	failure := s.g.Failure
	if failure == nil || len(failure.Args) == 0 {
		return Operand{}, false
	}
	tensor, isTensor := failure.Args[0].Value.(*ops.Tensor)
	call, found := s.callAt(failure.Place.Span)
	if !isTensor || !found {
		return Operand{}, false
	}
	text := "(" + s.g.Source.Slice(failure.Args[0].Span) + ")"
	if method, isMethod := call.Callee.(*syntax.Attribute); isMethod && method.Name.Span.Start == failure.Place.Span.Start {
		text = s.g.Source.Slice(method.Of.Where())
	}
	return Operand{text, tensor.Step, true}, !strings.Contains(text, "\n")
}

// callAt returns the innermost call that ends with a span.
func (s *scope) callAt(span diag.Span) (call *syntax.Call, found bool) {
	holds := func(node syntax.Expr) bool {
		return node != nil && node.Where().Start <= span.Start && span.End <= node.Where().End
	}
	var nodes []syntax.Expr
	for _, statement := range s.statements {
		nodes = append(nodes, statement)
	}
	for at := slices.IndexFunc(nodes, holds); at >= 0; at = slices.IndexFunc(nodes, holds) {
		if inner, isCall := nodes[at].(*syntax.Call); isCall && inner.Span.End == span.End {
			call, found = inner, true
		}
		nodes = partsOf(nodes[at])
	}
	return call, found
}

// partsOf lists the expressions right inside a statement or an expression that can give a tensor.
func partsOf(node syntax.Expr) []syntax.Expr {
	switch node := node.(type) {
	case *syntax.Assign:
		return []syntax.Expr{node.Value}
	case *syntax.Update:
		return []syntax.Expr{node.Value}
	case *syntax.Return:
		return []syntax.Expr{node.Value}
	case *syntax.Tuple:
		return node.Items
	case *syntax.Paren:
		return []syntax.Expr{node.Value}
	case *syntax.Star:
		return []syntax.Expr{node.Value}
	case *syntax.Unary:
		return []syntax.Expr{node.Operand}
	case *syntax.Binary:
		return []syntax.Expr{node.Left, node.Right}
	case *syntax.Attribute:
		return []syntax.Expr{node.Of}
	case *syntax.Subscript:
		return []syntax.Expr{node.Of, node.Index}
	case *syntax.Call:
		parts := []syntax.Expr{node.Callee}
		for _, arg := range node.Args {
			parts = append(parts, arg.Value)
		}
		return parts
	}
	return nil
}
