package edit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// arrival is a variable as the expression at an offset read it.
type arrival struct {
	name   string
	offset int
}

// reader follows the variables of one function, in the order of its text.
type reader struct {
	*readers
	function *function
	results  map[*site]taint // of the expressions that ran
	arrives  map[arrival]taint
	given    map[string]taint // of the parameters and outer variables, by calls in the same file
	names    map[string]taint
	// skipped has how a variable has changed if the branch that last assigned it is not taken.
	skipped             map[string]taint
	callerHoldsSnapshot bool // see holdsSnapshot

	views     []*site
	returns   taint
	objection string
}

func (r *reader) read() {
	r.effort -= len(r.function.sites) / 2 // reading an expression takes half as long as running an op
	r.names, r.skipped, r.views = maps.Clone(r.given), map[string]taint{}, nil
	if def := r.function.def; def != nil {
		for _, param := range def.Params {
			r.names[param.Name.Text] |= r.seenNext(param.Name.Text, 0)
		}
	}
	syntax.WalkAll(r.function.body, r.visit)
}

// seenNext returns how a variable had changed at the first op that read it from an offset on.
func (r *reader) seenNext(name string, from int) taint {
	offsets := r.function.readsOf(name)
	if k, _ := slices.BinarySearch(offsets, from); k < len(offsets) {
		return r.arrives[arrival{name, offsets[k]}]
	}
	return 0
}

// readsOf returns where the expressions that ran, and that take a variable as it is, start. They are in order.
func (f *function) readsOf(name string) []int {
	if f.reads == nil {
		f.reads = map[string][]int{}
		for _, at := range f.sites {
			for _, name := range operandNames(at.expr) {
				if len(at.steps) > 0 {
					f.reads[name] = append(f.reads[name], at.expr.Where().Start)
				}
			}
		}
		for _, offsets := range f.reads {
			slices.Sort(offsets)
		}
	}
	return f.reads[name]
}

func (r *reader) visit(node syntax.Statement) bool {
	if f := r.function.file; syntax.Is[*syntax.Name](node) || f.byExpr[node] != nil {
		if t := r.taintOf(node); t&borrowed != 0 && !r.isUsedUp(node) {
			r.objectWith("the tensor is kept, returned or passed on at " + f.Where(node.Where()) + ", and would share its memory")
		} else if t&pinning != 0 && !r.isUsedUp(node) {
			r.objectWith("the tensor is kept, returned or passed on at " + f.Where(node.Where()) + ", and would keep a much larger one alive")
		} else if t&diverged != 0 && !r.isUsedUp(node) {
			r.objectWith("the tensor may be read at " + f.Where(node.Where()) + ", and a write would change different tensors")
		}
	}
	switch node := node.(type) {
	case *syntax.Function, *syntax.Class:
		return false
	case *syntax.For:
		r.assign(node.Target, node.Over)
	case *syntax.Comprehension:
		for _, clause := range node.Clauses {
			r.assign(clause.Target, clause.Over)
		}
	case *syntax.Walrus:
		r.assign(&node.Name, node.Value)
	case *syntax.Assign:
		if node.Value != nil {
			syntax.Walk(node.Value, r.visit)
			for _, target := range node.Targets {
				r.assign(target, node.Value)
			}
		}
		return false
	case *syntax.Update:
		if !r.ran(node) {
			r.written(node.Target)
		}
	case *syntax.Return:
		if node.Value != nil {
			r.returns |= r.taintOf(node.Value)
		}
	case *syntax.Call:
		r.call(r.function.file.byExpr[node])
	}
	return true
}

// isUsedUp reports whether an expression's value goes only to an op that ran, or to a variable that is followed.
func (r *reader) isUsedUp(e syntax.Expr) bool {
	f := r.function.file
	switch parent := f.parents[e].(type) {
	case nil, *syntax.Function, *syntax.If, *syntax.Comparisons: // a statement or a test
		return true
	case *syntax.Paren, *syntax.Tuple:
		return r.isUsedUp(parent)
	case *syntax.Assign:
		return len(parent.Targets) == 1 && syntax.Is[*syntax.Name](parent.Targets[0]) && !syntax.Is[*syntax.Tuple](e) &&
			(r.function.def == nil || !slices.Contains(r.function.def.Scope.Globals, syntax.Dotted(parent.Targets[0])))
	case *syntax.Attribute:
		at := f.byExpr[parent]
		return ops.HasWord("shape size dim ndim numel dtype device", parent.Name.Text) || len(at.steps) > 0 || at.isCallee() && r.isUsedUp(parent)
	default:
		return f.byExpr[parent] != nil && len(f.byExpr[parent].steps) > 0
	}
}

func (r *reader) assign(target, value syntax.Expr) {
	targets, isTuple := target.(*syntax.Tuple)
	values, _ := value.(*syntax.Tuple)
	switch name := syntax.Dotted(target); {
	case isTuple:
		for k, item := range targets.Items {
			if values != nil && len(values.Items) == len(targets.Items) {
				r.assign(item, values.Items[k])
			} else {
				r.assign(item, value)
			}
		}
	case name == "", r.callerHoldsSnapshot && strings.Contains(name, "."): // such as w.data
		if !r.ran(r.function.file.parents[target]) {
			r.written(target)
		}
	case r.function.file.byExpr[value] != nil && len(r.function.file.byExpr[value].steps) > 0:
		var skipped taint
		if parents := r.function.file.parents; syntax.Is[*syntax.If](parents[parents[value]]) {
			skipped = r.names[name] & (strided | laidOut)
		}
		r.names[name], r.skipped[name] = r.taintOf(value)|skipped, skipped
	default: // It may not have run, so the variable may keep its tensor.
		r.names[name] |= r.taintOf(value) | r.seenNext(name, value.Where().End)
	}
}

// ran reports whether a statement wrote to a tensor.
func (r *reader) ran(statement syntax.Statement) bool {
	span, ends := statement.Where(), r.writeEnds[r.function.file.Source]
	k, _ := slices.BinarySearch(ends, span.Start)
	return k < len(ends) && ends[k] <= span.End
}

func (r *reader) written(target syntax.Expr) {
	throughCall := false // such as flatten, which copies a tensor that is not contiguous
	syntax.Walk(target, func(node syntax.Statement) bool {
		throughCall = throughCall || syntax.Is[*syntax.Call](node)
		return !throughCall
	})
	if t := r.taintOf(target); t&shared != 0 || t&strided != 0 && throughCall {
		r.object(target, "writes to a tensor, and that write might then change different tensors")
	}
	if r.callerHoldsSnapshot || !syntax.Is[*syntax.Name](target) { // a name may be a counter
		r.mayWriteAnywhere(target)
	}
}

func (r *reader) objectWith(why string) { r.objection = cmp.Or(r.objection, why) }

func (r *reader) object(at syntax.Expr, does string) {
	r.objectWith("code that did not run, at " + r.function.file.Where(at.Where()) + ", " + does)
}

// asksForGradient objects because a copy has a gradient of its own, even if it has the values of its operand.
func (r *reader) asksForGradient(of syntax.Expr) {
	r.objectWith("autograd would treat the tensor at " + r.function.file.Where(of.Where()) + " differently")
}

func (r *reader) call(at *site) {
	call, callee := at.method()
	if len(at.steps) == 0 || at.name() == "backward" { // a trace has steps for backward, but none for its writes to the grads
		defer r.callOutOfSight(at)
	}
	if len(at.steps) > 0 {
		if at.isView() && !at.isIgnored() && r.skipped[syntax.Dotted(callee.Of)]&strided != 0 {
			r.views = append(r.views, at)
		}
		return
	}
	r.passOn(at)
	args := at.expr.(*syntax.Call).Args
	for _, arg := range args {
		if arg.Keyword == "out" {
			r.written(arg.Value)
		} else if arg.Keyword == "inplace" && syntax.Dotted(arg.Value) != "False" {
			r.written(args[0].Value)
		} else if at.name() == "grad" && r.taintOf(arg.Value)&shared != 0 {
			r.asksForGradient(arg.Value)
		}
	}
	if call == nil {
		return
	}
	subject := callee.Of
	if module := syntax.Dotted(subject); len(args) > 0 && ops.HasWord("torch F nn.init torch.nn.init", module) {
		subject = args[0].Value
	}
	switch name, receiver := at.name(), r.taintOf(subject); {
	case isInPlace(name):
		r.written(subject)
	case ops.HasWord("register_hook retain_grad", name) && receiver&shared != 0:
		r.asksForGradient(subject)
	case ops.HasWord("stride as_strided data_ptr storage untyped_storage storage_offset", name) && receiver != 0,
		ops.HasWord("is_contiguous numpy view_as_complex", name) && receiver&strided != 0:
		r.object(call, "depends on the layout")
	case !ops.HasWord("view view_as", name) || receiver&strided == 0:
	case at.isView() && !at.isIgnored():
		r.views = append(r.views, at)
	default:
		r.object(call, "needs a contiguous tensor")
	}
}

// isView reports whether the expression is a view with new sizes, for which reshape can be written.
func (s *site) isView() bool {
	call, _ := s.method()
	if call == nil || !ops.HasWord("view view_as", s.name()) || slices.ContainsFunc(call.Args, hasKeyword) {
		return false
	}
	if len(call.Args) != 1 || s.name() == "view_as" {
		return true
	}
	only := syntax.Dotted(call.Args[0].Value)
	return !strings.HasSuffix(only, "dtype") && !strings.HasPrefix(only, "torch.")
}

// taintOf returns how an expression's value has changed. For one that did not run, that is a guess from its operands.
func (r *reader) taintOf(e syntax.Expr) (found taint) {
	at := r.function.file.byExpr[e]
	if name := syntax.Dotted(e); at != nil && len(at.steps) > 0 {
		return r.results[at]
	} else if known, isVariable := r.names[name]; isVariable {
		return known
	}
	// Any view of a tensor with other strides may be one that is no longer contiguous, as its transpose is.
	defer func() {
		if at != nil && found&laidOut != 0 {
			found |= strided
		}
	}()
	switch e := e.(type) {
	case *syntax.Paren:
		return r.taintOf(e.Value)
	case *syntax.Tuple:
		for _, item := range e.Items {
			found |= r.taintOf(item)
		}
	case *syntax.Dict:
		return r.taintOf(&syntax.Tuple{Items: e.Values})
	case *syntax.Conditional:
		return r.taintOf(e.Then) | r.taintOf(e.Else)
	case *syntax.Subscript:
		return r.taintOf(e.Of)
	case *syntax.Binary: // a new tensor, in the order of its operands
		return (r.taintOf(e.Left) | r.taintOf(e.Right)) &^ ofMemory
	case *syntax.Attribute:
		if ops.HasWord("T mT data real imag", e.Name.Text) {
			return r.taintOf(e.Of)
		}
	case *syntax.Call:
		for _, arg := range e.Args {
			found |= r.taintOf(arg.Value) &^ ofMemory
		}
		for _, callee := range at.callees() {
			if other := r.byFunction[callee]; other != nil {
				found |= other.returns
			}
		}
		if _, callee := at.method(); callee != nil {
			found |= r.taintOf(callee.Of)
		}
		switch name := at.name(); {
		case strings.HasPrefix(name, "new_") || ops.HasWord("clone masked_fill softmax sum mean matmul repeat gather", name):
			found &^= ofMemory // a new tensor
		case name == "contiguous":
			found &^= strided | laidOut
		case ops.HasWord("size dim item len", name):
			return 0
		}
	}
	return found
}

// operandNames lists the variables that an expression takes as they are.
func operandNames(e syntax.Expr) (names []string) {
	var operands []syntax.Expr
	switch e := e.(type) {
	case *syntax.Call:
		if callee, ok := e.Callee.(*syntax.Attribute); ok {
			operands = append(operands, callee.Of)
		}
		for _, arg := range e.Args {
			operands = append(operands, arg.Value)
		}
	case *syntax.Attribute:
		operands = append(operands, e.Of)
	case *syntax.Subscript:
		operands = append(operands, e.Of)
	case *syntax.Binary:
		operands = append(operands, e.Left, e.Right)
	}
	for _, operand := range operands {
		if name, ok := operand.(*syntax.Name); ok && name.Text != "self" {
			names = append(names, name.Text)
		}
	}
	return names
}
