package edit

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/syntax"
)

// The reader follows variables, but a tensor can also be reached through an attribute, a container or another file. This
// file has the statements that may write to it in such ways.

// holdsSnapshot reports whether, at a node, a variable holds what used to be a snapshot and may still be read.
func (r *reader) holdsSnapshot(node syntax.Statement) bool {
	isLoop := func(outer syntax.Expr) bool { return syntax.Is[*syntax.For](outer) || syntax.Is[*syntax.While](outer) }
	for name, t := range r.names {
		if t&borrowed != 0 && (r.function.isInside(node, isLoop) || r.function.lastMention[name] >= node.Where().Start) {
			return true
		}
	}
	return r.callerHoldsSnapshot
}

func (r *reader) mayWriteAnywhere(statement syntax.Statement) {
	if r.holdsSnapshot(statement) {
		r.objectWith("the statement at " + r.function.file.Where(statement.Where()) + " may write to the original, and the copy would then change too")
	}
}

// callOutOfSight looks at a call that made no step of its own.
func (r *reader) callOutOfSight(at *site) {
	call := at.expr.(*syntax.Call)
	mayNotHaveRun := !at.wasEntered && (r.callerHoldsSnapshot || len(r.results) == 0 || r.function.isInside(call, maySkipParts))
	if at.writesNoTensor() || !mayNotHaveRun && at.switchesMode() {
		return
	}
	owner, _, _ := strings.Cut(syntax.Dotted(call.Callee), ".")
	_, method := at.method()
	isTrue := func(arg syntax.Arg) bool { return arg.Keyword == "" && syntax.Dotted(arg.Value) == "True" }
	mayBeInPlace := owner == "F" && slices.ContainsFunc(call.Args, isTrue) // inplace may be given by position
	isOp := ops.HasWord("torch F", owner) && !mayBeInPlace || method != nil && r.taintOf(method.Of) != 0
	if r.holdsSnapshot(call) {
		for _, callee := range at.callees() {
			r.grew = r.grew || !r.of(callee).callerHoldsSnapshot
			r.of(callee).callerHoldsSnapshot = true
		}
	}
	if (at.isStatement() || mayNotHaveRun && !isOp && !at.mayOnlyCompute()) && !at.function.isOnly(syntax.Dotted(call.Callee), isPlainDef) {
		r.mayWriteAnywhere(call)
	}
	if at.callees() != nil || !mayNotHaveRun {
		return
	}
	if !isOp || at.name() == "save" {
		for _, arg := range call.Args {
			if r.taintOf(arg.Value)&joined != 0 {
				r.object(call, "is given a tensor that would share its memory differently")
			}
		}
	}
}

func maySkipParts(node syntax.Expr) bool {
	switch node := node.(type) {
	case *syntax.If, *syntax.Conditional, *syntax.For, *syntax.While, *syntax.Comprehension, *syntax.Try, *syntax.Match:
		return true
	case *syntax.Binary:
		return node.Op == "and" || node.Op == "or"
	}
	return false
}

// writesNoTensor reports whether a call is known to go to a builtin, a list or a logger.
func (s *site) writesNoTensor() bool {
	_, method := s.method()
	if method == nil {
		return ops.HasWord("print len isinstance tuple list str int float range zip enumerate", s.name()) && s.function.bindings(s.name()) == nil
	}
	return s.function.isOnly(syntax.Dotted(method.Of), givesListOrLogger) && ops.HasWord("append extend debug info warning warn error log", s.name())
}

// mayOnlyCompute reports whether a call is such as mask.float(): a method that tensors have, and that writes to none.
func (s *site) mayOnlyCompute() bool {
	_, method := s.method()
	return method != nil && syntax.Dotted(method.Of) != "self" && !isInPlace(s.name()) &&
		(ops.HasWord("size dim numel item tolist", s.name()) || catalog.Find(ops.Torch, s.name(), ops.Method) != nil)
}

// isInPlace reports whether a method of this name writes to a tensor or to an array.
func isInPlace(name string) bool {
	return strings.HasSuffix(name, "_") && !strings.HasSuffix(name, "__") || ops.HasWord("fill put sort", name)
}

// switchesMode reports whether a call is such as model.eval(), on something that the file also calls, as it does a layer.
func (s *site) switchesMode() bool {
	_, method := s.method()
	return method != nil && ops.HasWord("train eval", s.name()) && s.file.calls[strings.TrimPrefix(syntax.Dotted(method.Of), "self.")] != nil
}

func isPlainDef(binding syntax.Statement) bool {
	def, ok := binding.(*syntax.Function)
	return ok && def.Decorators == nil
}

func givesListOrLogger(node syntax.Statement) bool {
	isOther := func(e syntax.Expr) bool { return !givesListOrLogger(e) }
	switch node := node.(type) {
	case *syntax.Import:
		return !node.IsFrom && !slices.ContainsFunc(node.Names, func(a syntax.Alias) bool { return !ops.HasWord("logging warnings", a.Path) })
	case *syntax.Assign:
		values, isTuple := node.Value.(*syntax.Tuple)
		if syntax.Is[*syntax.Tuple](node.Targets[0]) {
			return isTuple && !slices.ContainsFunc(values.Items, isOther)
		}
		return givesListOrLogger(node.Value)
	case *syntax.Conditional:
		return givesListOrLogger(node.Then) && givesListOrLogger(node.Else)
	case *syntax.Tuple:
		return node.List
	case *syntax.Comprehension:
		return node.Bracket == '['
	case *syntax.Call:
		return ops.HasWord("list logging.getLogger logging.get_logger", syntax.Dotted(node.Callee))
	}
	return syntax.Dotted(node) == "None"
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

// isInside reports whether a node of the function is in a statement that passes a test.
func (f *function) isInside(node syntax.Statement, test func(syntax.Expr) bool) bool {
	for node = f.file.parents[node]; node != nil && !syntax.Is[*syntax.Function](node); node = f.file.parents[node] {
		if test(node) {
			return true
		}
	}
	return false
}
