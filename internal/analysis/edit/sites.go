package edit

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// site is an expression that can run an op: a call, an attribute, a subscript or an operator.
type site struct {
	file       *file
	expr       syntax.Expr
	parent     syntax.Statement
	function   *function
	steps      []int // that it made, in order
	wasEntered bool  // it is a call that is known to have run
}

// function is a def or a lambda, or the top level of a file.
type function struct {
	file        *file
	def         *syntax.Function // nil for the top level
	body        []syntax.Statement
	sites       []*site
	reads       map[string][]int // see readsOf
	lastMention map[string]int   // the offset at which it last names each variable
	outer       *function
	bound       map[string][]syntax.Statement // what gives each of its variables a value; nil for a caller
}

func newFunction(f *file, def *syntax.Function, body []syntax.Statement, outer *function) *function {
	return &function{file: f, def: def, body: body, outer: outer, lastMention: map[string]int{}, bound: map[string][]syntax.Statement{}}
}

// owner returns the function whose variable a name is. One with a dot, such as self.x, is the whole file's.
func (f *function) owner(name string) *function {
	for ; f.def != nil; f = f.outer {
		if _, isLocal := f.def.Scope.Slot(name); isLocal {
			break
		}
	}
	return f
}

func (f *function) bindings(name string) []syntax.Statement { return f.owner(name).bound[name] }

// isOnly reports whether the file gives a name a value, and only in ways that pass a test.
func (f *function) isOnly(name string, test func(syntax.Statement) bool) bool {
	all := f.bindings(name)
	return all != nil && !slices.ContainsFunc(all, func(binding syntax.Statement) bool { return !test(binding) })
}

func (f *function) name() string {
	if f.def == nil {
		return ""
	}
	return f.def.Name.Text
}

type file struct {
	*diag.Source
	top     *function
	byEnd   map[int][]*site // the outermost first
	byExpr  map[syntax.Expr]*site
	parents map[syntax.Statement]syntax.Statement
	// functions has the defs by name, and calls has the calls such as f(x) and self.f(x) by that name.
	functions map[string][]*function
	calls     map[string][]*site
}

func (f *file) at(span diag.Span) graph.Place { return graph.Place{Source: f.Source, Span: span} }

// sources finds the expressions that steps came from.
type sources map[*diag.Source]*file

// file parses a source. It has no sites if it is not a whole Python file.
func (s sources) file(source *diag.Source) *file {
	if f := s[source]; f != nil {
		return f
	}
	f := &file{Source: source, byEnd: map[int][]*site{}, byExpr: map[syntax.Expr]*site{}, parents: map[syntax.Statement]syntax.Statement{}}
	s[source], f.functions, f.calls = f, map[string][]*function{}, map[string][]*site{}
	if tree, err := syntax.ParsePython(source.Text); err == nil && !source.IsFlag && source.LinesBefore == 0 {
		f.top = newFunction(f, nil, tree.Statements, nil)
		for _, statement := range tree.Statements {
			f.index(statement, nil, f.top)
		}
	}
	return f
}

func (f *file) index(node, parent syntax.Statement, in *function) {
	f.parents[node] = parent
	syntax.EachBound(node, func(name string) { in.owner(name).bound[name] = append(in.bindings(name), node) })
	if name := syntax.Dotted(node); name != "" {
		for user := in; user != nil; user = user.outer {
			user.lastMention[name] = max(user.lastMention[name], node.Where().Start)
		}
	}
	switch node := node.(type) {
	case *syntax.Function:
		in = newFunction(f, node, node.Body, in)
		for _, param := range node.Params {
			in.bound[param.Name.Text] = []syntax.Statement{nil}
		}
		f.functions[in.name()] = append(f.functions[in.name()], in)
	case *syntax.Call, *syntax.Attribute, *syntax.Subscript, *syntax.Binary:
		s := &site{file: f, expr: node, parent: parent, function: in}
		f.byExpr[node], f.byEnd[node.Where().End], in.sites = s, append(f.byEnd[node.Where().End], s), append(in.sites, s)
		if name := s.calledName(); name != "" {
			f.calls[name] = append(f.calls[name], s)
		}
	}
	syntax.Walk(node, func(child syntax.Statement) bool {
		if child != node {
			f.index(child, node, in)
		}
		return child == node
	})
}

const anyCall = "()"

// locate returns the expression at a place where an op of this name ran, or any call if the name is anyCall, or nil.
func (s sources) locate(place graph.Place, name string) *site {
	if place.Source == nil {
		return nil
	}
	f := s.file(place.Source)
	var found *site
	for _, candidate := range f.byEnd[place.Span.End] {
		if candidate.expr.Where().Start <= place.Span.Start {
			found = candidate
		}
	}
	line := f.LineAt(place.Span.Start)
	fits := func(s *site) bool { return s.name() == name || name == anyCall && syntax.Is[*syntax.Call](s.expr) }
	if found != nil && fits(found) || strings.TrimSpace(f.Slice(line)) != f.Slice(place.Span) {
		return found
	}
	// Python before 3.11 tells only the line.
	var named []*site
	for end := line.Start; end <= line.End; end++ {
		for _, candidate := range f.byEnd[end] {
			if fits(candidate) && !candidate.isCallee() {
				named = append(named, candidate)
			}
		}
	}
	if len(named) == 1 {
		return named[0]
	}
	return found
}

// name returns the name of the function, method or attribute, or that of the op behind a subscript.
func (s *site) name() string {
	e := s.expr
	if call, ok := e.(*syntax.Call); ok {
		e = call.Callee
	}
	switch e := e.(type) {
	case *syntax.Name:
		return e.Text
	case *syntax.Attribute:
		return e.Name.Text
	case *syntax.Subscript:
		if e == s.expr {
			return syntax.IndexOp
		}
	}
	return ""
}

// calledName returns the f of f(x), self.f(x) or super().f(x), and is empty for any other expression.
func (s *site) calledName() string {
	if call, ok := s.expr.(*syntax.Call); ok && strings.TrimPrefix(syntax.Dotted(call.Callee), "self.") == s.name() {
		return s.name()
	}
	if _, method := s.method(); method != nil {
		if of, ok := method.Of.(*syntax.Call); ok && syntax.Dotted(of.Callee) == "super" {
			return s.name()
		}
	}
	return ""
}

// callees returns the functions of its file that the expression may call.
func (s *site) callees() []*function { return s.file.functions[s.calledName()] }

func (s *site) isCallee() bool {
	call, ok := s.parent.(*syntax.Call)
	return ok && call.Callee == s.expr
}

// method returns the parts of a call such as x.view(2), or nil.
func (s *site) method() (*syntax.Call, *syntax.Attribute) {
	if call, ok := s.expr.(*syntax.Call); ok {
		if callee, ok := call.Callee.(*syntax.Attribute); ok {
			return call, callee
		}
	}
	return nil, nil
}

// isWrittenTo reports whether the expression is the target of an assignment.
func (s *site) isWrittenTo() bool {
	var node syntax.Statement = s.expr
	for syntax.Is[*syntax.Tuple](s.file.parents[node]) {
		node = s.file.parents[node]
	}
	switch statement := s.file.parents[node].(type) {
	case *syntax.Assign:
		return slices.Contains(statement.Targets, syntax.Expr(node))
	case *syntax.Update:
		return statement.Target == node
	case *syntax.For:
		return statement.Target == node
	}
	return false
}

// isIgnored reports whether a comment at the end of one of its lines accepts the expression as it is.
func (s *site) isIgnored() bool {
	span := s.expr.Where()
	lines := s.file.Slice(s.file.LineAt(span.Start).To(s.file.LineAt(span.End)))
	return strings.Contains(strings.ReplaceAll(lines, " ", ""), "#tlayout:ignore")
}

// nameOf returns the name under which a step's op was called.
func nameOf(step *graph.Step) string {
	if step.Op == nil {
		return ""
	}
	return step.Op.Called()
}

func (s *site) callsOp(step *graph.Step) bool {
	return !step.ViaLayer && ops.HasWord(step.Op.Names, s.name())
}

// callsLayer reports whether the expression calls a layer, as self.conv(x) does, that is no more than this step.
func (s *site) callsLayer(step *graph.Step) bool {
	call, _ := s.method()
	return call != nil && step.Parts == nil && strings.HasSuffix("."+step.Module, "."+s.name())
}

// results returns the steps whose tensors are the values of the expression, each time that it ran. It is nil if that
// is not certain: the expression may be a layer that returns a tuple, or may be NumPy's at other times.
func (s *site) results(g *graph.Graph) (results []int) {
	name := s.name()
	isEinops := name == "rearrange" || name == "repeat" && syntax.Is[*syntax.Name](s.expr.(*syntax.Call).Callee)
	for k, i := range s.steps {
		step := &g.Steps[i]
		if step.Op == nil || step.Op.Outputs != nil && name != syntax.IndexOp || step.InPlace || step.Tensor.Framework != ops.Torch {
			return nil
		}
		switch {
		case isEinops: // a trace shows the ops inside it
			if k+1 < len(s.steps) && s.steps[k+1] == i+1 && g.Program == nil && slices.Contains(g.Steps[i+1].Inputs, i) {
				continue
			}
		case syntax.Is[*syntax.Binary](s.expr):
			if !step.Op.Elementwise {
				return nil
			}
		case k > 0 && g.Steps[s.steps[k-1]].Op.Names != step.Op.Names, !s.callsOp(step) && !s.callsLayer(step):
			return nil
		}
		results = append(results, i)
	}
	return results
}
