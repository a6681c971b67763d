package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// A graph shows one way through the program. A branch that did not run, such as one for training, may view or write to
// a tensor that a change has touched. So each function that handles such a tensor is read, and its variables are followed.

// taint says how the tensor in a variable has changed.
type taint uint8

const (
	strided taint = 1 << iota // it has other strides, and is not contiguous
	shared                    // it shares memory with other tensors than before
	laidOut                   // it has other strides at all
)

// unrunCode returns the views that did not run and must become reshapes, or else an objection.
func (gd *guard) unrunCode() (views []*site, objection string) {
	readers, order := gd.readers()
	for _, f := range order {
		r := readers[f]
		r.read()
		views, objection = append(views, r.views...), cmp.Or(objection, r.objection)
	}
	return views, objection
}

// readers returns a reader for each function that makes or reads a changed tensor.
func (gd *guard) readers() (map[*function]*reader, []*function) {
	taints := make([]taint, len(gd.g.Steps))
	for i := range gd.g.Steps {
		if !gd.isChanged(i) {
			continue
		}
		if gd.isLessContiguous(i) {
			taints[i] |= strided
		}
		if gd.isRestrided(i) {
			taints[i] |= laidOut
		}
		if was, now := gd.g.Steps[i].Tensor.Storage, gd.state[i].tensor.Storage; was != now {
			for _, other := range slices.Concat([]int{i}, gd.members[was], gd.members[now]) {
				taints[other] |= shared
			}
		}
	}
	readers := map[*function]*reader{}
	var order []*function
	for i, at := range gd.sites {
		var operands taint
		for _, input := range gd.g.Steps[i].Inputs {
			operands |= taints[input]
		}
		if at == nil || taints[i]|operands == 0 {
			continue
		}
		if readers[at.function] == nil {
			readers[at.function] = &reader{guard: gd, function: at.function, results: map[*site]taint{}, names: map[string]taint{}}
			order = append(order, at.function)
		}
		r := readers[at.function]
		r.results[at] |= taints[i]
		// The tensor may have come as an argument, or from a call to the program's own code.
		for _, name := range operandNames(at.expr) {
			r.arrives = append(r.arrives, arrival{name, at.expr.Where().Start, operands})
		}
	}
	return readers, order
}

// arrival is a sign that a variable held a changed tensor, when the expression at an offset read it.
type arrival struct {
	name   string
	offset int
	taint  taint
}

// reader follows the variables of one function, in the order of its text.
type reader struct {
	*guard
	function *function
	results  map[*site]taint // of the expressions that ran
	arrives  []arrival
	names    map[string]taint

	views     []*site
	returns   taint
	objection string
}

func (r *reader) read() {
	if def := r.function.def; def != nil {
		for _, param := range def.Params {
			r.names[param.Name.Text] = r.seenNext(param.Name.Text, 0)
		}
	}
	syntax.WalkAll(r.function.body, r.visit)
}

// seenNext returns how a variable had changed at the first op that read it from an offset on.
func (r *reader) seenNext(name string, from int) (found taint) {
	for _, at := range r.function.sites {
		if start := at.expr.Where().Start; len(at.steps) > 0 && start >= from && slices.Contains(operandNames(at.expr), name) {
			for _, a := range r.arrives {
				if a.name == name && a.offset == start {
					found |= a.taint
				}
			}
			break
		}
	}
	return found
}

func (r *reader) visit(node syntax.Statement) bool {
	switch node := node.(type) {
	case *syntax.Function, *syntax.Class:
		return false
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
	case name == "":
		if !r.ran(r.function.file.parents[target]) {
			r.written(target)
		}
	case r.function.file.byExpr[value] != nil && len(r.function.file.byExpr[value].steps) > 0:
		r.names[name] = r.taintOf(value)
	default: // It may not have run, so the variable may keep its tensor.
		r.names[name] |= r.taintOf(value) | r.seenNext(name, value.Where().End)
	}
}

// ran reports whether a statement wrote to a tensor.
func (r *reader) ran(statement syntax.Statement) bool {
	span := statement.Where()
	return slices.ContainsFunc(r.writes, func(w write) bool {
		step := &r.g.Steps[w.step]
		return step.InPlace && step.Place.Source == r.function.file.Source && span.Start <= step.Place.Span.End && step.Place.Span.End <= span.End
	})
}

func (r *reader) written(target syntax.Expr) {
	if r.taintOf(target)&shared != 0 {
		r.object(target, "writes to a tensor whose memory would be shared otherwise")
	}
}

func (r *reader) object(at syntax.Expr, does string) {
	r.objection = cmp.Or(r.objection, "code that did not run, at "+r.function.file.Where(at.Where())+", "+does)
}

func (r *reader) call(at *site) {
	call, callee := at.method()
	if len(at.steps) > 0 {
		return
	}
	for _, arg := range at.expr.(*syntax.Call).Args {
		if arg.Keyword == "out" {
			r.written(arg.Value)
		}
	}
	if call == nil {
		return
	}
	switch name, receiver := at.name(), r.taintOf(callee.Of); {
	case strings.HasSuffix(name, "_") && !strings.HasSuffix(name, "__"):
		r.written(callee.Of)
	case ops.HasWord("stride as_strided data_ptr storage untyped_storage storage_offset", name) && receiver != 0:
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
	if call == nil || !ops.HasWord("view view_as", s.name()) || slices.ContainsFunc(call.Args, func(arg syntax.Arg) bool { return arg.Keyword != "" }) {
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
	case *syntax.Conditional:
		return r.taintOf(e.Then) | r.taintOf(e.Else)
	case *syntax.Subscript:
		return r.taintOf(e.Of)
	case *syntax.Binary: // a new tensor, in the order of its operands
		return (r.taintOf(e.Left) | r.taintOf(e.Right)) &^ shared
	case *syntax.Attribute:
		if ops.HasWord("T mT data real imag", e.Name.Text) {
			return r.taintOf(e.Of)
		}
	case *syntax.Call:
		for _, arg := range e.Args {
			found |= r.taintOf(arg.Value) &^ shared
		}
		if _, callee := at.method(); callee != nil {
			found |= r.taintOf(callee.Of)
		}
		found &^= map[string]taint{"contiguous": strided | laidOut, "clone": shared, "size": found, "dim": found, "item": found, "len": found}[at.name()]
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
