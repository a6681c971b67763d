package edit

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// The reader follows variables, but a tensor can also be reached through an attribute, a container or another file. This
// file has the statements that may write to it in such ways.

// harmlessCalls change no tensor.
const harmlessCalls = "print len isinstance tuple list append extend debug info warning warn error log train eval"

// mayWriteAnywhere objects to a statement that is there for its effect, while a variable holds what used to be a snapshot.
func (r *reader) mayWriteAnywhere(statement syntax.Statement) {
	isLoop := func(outer syntax.Expr) bool { return syntax.Is[*syntax.For](outer) || syntax.Is[*syntax.While](outer) }
	for name, t := range r.names {
		if t&borrowed != 0 && (r.function.isInside(statement, isLoop) || r.function.lastMention(name) >= statement.Where().End) {
			r.objectWith("the statement at " + r.function.file.Where(statement.Where()) + " may write to the original, and the copy would then change too")
		}
	}
}

// callOutOfSight looks at a call that made no step of its own.
func (r *reader) callOutOfSight(at *site) {
	if ops.HasWord(harmlessCalls, at.name()) {
		return
	}
	if at.isStatement() {
		r.mayWriteAnywhere(at.expr)
	}
	call := at.expr.(*syntax.Call)
	if at.callees() != nil || r.ranByName[at.name()] || !r.function.isInside(call, syntax.Is[*syntax.If]) {
		return
	}
	owner, _, _ := strings.Cut(syntax.Dotted(call.Callee), ".")
	_, method := at.method()
	isOp := ops.HasWord("torch F", owner) || method != nil && r.taintOf(method.Of) != 0
	isTrue := func(arg syntax.Arg) bool { return arg.Keyword == "" && syntax.Dotted(arg.Value) == "True" }
	if !isOp || at.name() == "save" || owner == "F" && slices.ContainsFunc(call.Args, isTrue) { // inplace may be given by position
		for _, arg := range call.Args {
			if r.taintOf(arg.Value)&joined != 0 {
				r.object(call, "is given a tensor that would share its memory with another")
			}
		}
	}
}

// isStatement reports whether an expression's value is thrown away.
func (s *site) isStatement() bool {
	switch parent := s.parent.(type) {
	case nil, *syntax.Function, *syntax.With, *syntax.Try, *syntax.Match:
		return true
	case *syntax.If:
		return parent.Test != s.expr
	case *syntax.While:
		return parent.Test != s.expr
	case *syntax.For:
		return parent.Over != s.expr
	}
	return false
}

// namesThatRan returns the names of the program's own functions and layers that made steps.
func (s *search) namesThatRan() map[string]bool {
	names, seen := map[string]bool{}, map[string]bool{}
	for i, at := range s.sites {
		if at == nil {
			continue
		}
		step := &s.g.Steps[i]
		if names[at.function.name()] = true; !seen[step.Module] && !strings.HasSuffix("."+step.Module, "."+at.name()) {
			seen[step.Module] = true
			for name := range strings.SplitSeq(step.Module, ".") {
				names[name] = true
			}
		}
	}
	return names
}

// isInside reports whether a node of the function is in a statement that passes a test.
func (f *function) isInside(node syntax.Statement, test func(syntax.Expr) bool) bool {
	for node = f.file.parents[node]; node != nil && !syntax.Is[*syntax.Function](node); node = f.file.parents[node] {
		if test(node) {
			return true
		}
	}
	return false
}

// lastMention returns the offset at which the function last names a variable.
func (f *function) lastMention(name string) int {
	if f.mentions == nil {
		f.mentions = map[string]int{}
		syntax.WalkAll(f.body, func(node syntax.Statement) bool {
			if name := syntax.Dotted(node); name != "" {
				f.mentions[name] = max(f.mentions[name], node.Where().Start)
			}
			return true
		})
	}
	return f.mentions[name]
}
