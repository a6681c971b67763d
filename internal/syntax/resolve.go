package syntax

import (
	"cmp"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

// resolver fills in the Scopes, and rejects what is out of place, such as a break outside a loop.
type resolver struct {
	visit visitor
	depth int
	err   *diag.Error
	place
}

// place is what surrounds a node.
type place struct {
	function        *locals // nil at the top level and in a class's body
	inClass         bool
	inLoop          bool
	inComprehension bool
}

// locals collects a function's names.
type locals struct {
	scope    *Scope
	bound    []string
	declared map[string]bool // global or nonlocal
}

func (p *parser) resolve(list ...Statement) {
	if p.err != nil || !p.unresolved && len(p.tokens) < MaxDepth {
		return
	}
	r := &resolver{}
	r.visit = r.node
	r.visit.all(list...)
	p.fail(r.err)
}

func (r *resolver) failAt(node Statement, format string, args ...any) {
	if r.err == nil {
		r.err = diag.Errorf(diag.Syntax, format, args...).At(node.Where())
	}
}

func (r *resolver) node(node Statement) {
	if r.depth == MaxDepth && r.err == nil {
		r.err = diag.Errorf(diag.Limit, "more than %d operations or branches in a row", MaxDepth).At(node.Where())
	}
	if r.err != nil {
		return
	}
	if r.depth++; r.function != nil {
		EachBound(node, r.function.bind)
	}
	switch n := node.(type) {
	case *Name, *Int: // the most common, and they hold nothing
	case *Function:
		r.visit.signature(n)
		r.functionBody(n)
	case *Class:
		visitEach(r.visit, n.Decorators)
		r.visit.args(n.Bases)
		r.within(place{inClass: true}, n.Body)
	case *Comprehension:
		r.comprehension(n)
	case *For:
		r.visit.all(n.Target, n.Over)
		r.loop(n.Body, n.Else)
	case *While:
		r.visit(n.Test)
		r.loop(n.Body, n.Else)
	default:
		r.check(node)
		r.visit.children(node)
	}
	r.depth--
}

func (r *resolver) within(inner place, body []Statement) {
	outer := r.place
	r.place = inner
	r.visit.all(body...)
	r.place = outer
}

func (r *resolver) loop(body, otherwise []Statement) {
	inner := r.place
	inner.inLoop = true
	r.within(inner, body)
	r.visit.all(otherwise...)
}

// check rejects a node that is out of place. A return may end pasted code, and a notebook may await.
func (r *resolver) check(node Statement) {
	switch n := node.(type) {
	case *Break, *Continue:
		if !r.inLoop {
			r.failAt(n, "break and continue must be in a loop")
		}
	case *Return:
		if r.inClass {
			r.failAt(n, "a class's body cannot return")
		}
	case *Yield:
		if r.function == nil || r.inComprehension {
			r.failAt(n, "yield must be in a function, and outside any comprehension")
		} else {
			r.function.scope.Yields = true
		}
	case *Declare:
		r.declare(n)
	case *Import:
		if n.Names[0].Path == "*" && (r.function != nil || r.inClass) {
			r.failAt(n, "import * must be at the top level")
		}
	}
}

func (r *resolver) declare(d *Declare) {
	f := r.function
	if f == nil {
		if !d.Global && !r.inClass {
			r.failAt(d, "nonlocal must be in a function")
		}
		return
	}
	if f.declared == nil {
		f.declared = map[string]bool{}
	}
	for _, name := range d.Names {
		if _, isParam := f.scope.Slot(name.Text); isParam {
			r.failAt(name, "%s is a parameter, so it cannot be global or nonlocal", name.Text)
		}
		if d.Global && !f.declared[name.Text] {
			f.scope.Globals = append(f.scope.Globals, name.Text)
		}
		f.declared[name.Text] = true
	}
}

func (f *locals) bind(name string) { f.bound = append(f.bound, name) }

// EachBound calls bind for each name that a node itself binds in the scope around it. That may be dotted, as self.x is.
func EachBound(node Statement, bind func(name string)) {
	switch n := node.(type) {
	case *Assign:
		for _, target := range n.Targets {
			if n.Value != nil || Is[*Name](target) { // (x): int binds nothing
				eachName(target, bind)
			}
		}
	case *Update:
		eachName(n.Target, bind)
	case *For:
		eachName(n.Target, bind)
	case *Delete:
		for _, target := range n.Targets {
			eachName(target, bind)
		}
	case *With:
		for _, item := range n.Items {
			eachName(item.Target, bind)
		}
	case *Import:
		for _, alias := range n.Names {
			first, _, _ := strings.Cut(alias.Path, ".")
			bind(cmp.Or(alias.As, first))
		}
	case *Try:
		for _, handler := range n.Handlers {
			eachName(&handler.Name, bind)
		}
	case *Function:
		if !n.IsLambda {
			bind(n.Name.Text)
		}
	case *Class:
		bind(n.Name.Text)
	case *Walrus:
		bind(n.Name.Text)
	case *TypeAlias:
		bind(n.Name.Text)
	case *CapturePattern:
		eachName(&n.Name, bind)
	case *MappingPattern:
		eachName(&n.Rest, bind)
	}
}

// eachName calls bind for the names that an assignment to a target binds.
func eachName(target Expr, bind func(string)) {
	switch t := withoutParens(target).(type) {
	case *Name, *Attribute:
		if name := Dotted(t); name != "" {
			bind(name)
		}
	case *Star:
		eachName(t.Value, bind)
	case *Tuple:
		for _, item := range t.Items {
			eachName(item, bind)
		}
	}
}

func (r *resolver) functionBody(f *Function) {
	if f.Whole != nil {
		return
	}
	f.Scope = Scope{Locals: make([]string, 0, len(f.Params))}
	for i, param := range f.Params {
		if f.Scope.add(param.Name.Text); len(f.Scope.Locals) == i {
			r.failAt(param.Name, "two parameters are named %s", param.Name.Text)
		}
	}
	inner := &locals{scope: &f.Scope}
	for _, name := range f.TypeParams {
		inner.bound = append(inner.bound, name.Text)
	}
	r.within(place{function: inner}, f.Body)
	for _, name := range inner.bound {
		if !inner.declared[name] {
			f.Scope.add(name)
		}
	}
}

// comprehension leaves the function in place, because := in a comprehension binds the function's variable.
func (r *resolver) comprehension(c *Comprehension) {
	c.Scope = Scope{}
	outer := r.inComprehension
	for _, clause := range c.Clauses {
		r.visit(clause.Over) // the first runs outside
		r.inComprehension = true
		eachName(clause.Target, c.Scope.add)
		r.visit(clause.Target)
		visitEach(r.visit, clause.Ifs)
	}
	r.visit.all(c.Key, c.Value)
	r.inComprehension = outer
}
