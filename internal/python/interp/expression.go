package interp

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// Eval returns the value of an expression in the current frame.
func (th *Thread) Eval(e syntax.Expr) Value {
	th.descend()
	v := th.evalNode(e)
	th.depth--
	return v
}

func (th *Thread) evalNode(e syntax.Expr) Value {
	switch e := e.(type) {
	case *syntax.Name, *syntax.Attribute:
		return th.resolve(e, AsValue)
	case *syntax.Int:
		return IntOf(e.Value)
	case *syntax.Float:
		return Float(e.Value)
	case *syntax.String:
		if e.Bytes {
			return Bytes(e.Value)
		}
		return Str(e.Value)
	case *syntax.Format:
		return th.Worded(func() string { return th.format(e) })
	case *syntax.Ellipsis:
		return ops.Ellipsis{}
	case *syntax.Paren:
		return th.Eval(e.Value)
	case *syntax.Tuple:
		if e.List {
			return th.NewList(th.evalItems(e.Items))
		}
		return Tuple(th.evalItems(e.Items))
	case *syntax.Set:
		return th.NewSet(th.evalItems(e.Items))
	case *syntax.Dict:
		return th.dict(e)
	case *syntax.Comprehension:
		return th.comprehension(e)
	case *syntax.Slice:
		return Slice{Start: th.optional(e.Start), Stop: th.optional(e.Stop), Step: th.optional(e.Step)}
	case *syntax.Subscript:
		container, index := th.Eval(e.Of), th.Eval(e.Index)
		th.frame.Node = e
		return th.Index(container, index)
	case *syntax.Call:
		return th.call(e)
	case *syntax.Unary:
		return th.unary(e)
	case *syntax.Binary:
		return th.binary(e)
	case *syntax.Comparisons:
		return th.comparisons(th.Eval(e.Links[0].Left), e.Links)
	case *syntax.Conditional:
		return th.conditional(e)
	case *syntax.Function:
		return th.newFunction(e)
	case *syntax.Walrus:
		v := th.Eval(e.Value)
		th.SetVariable(e.Name.Text, v)
		return v
	case *syntax.Yield:
		return th.yieldExpression(e)
	}
	return th.unsupported(e)
}

func (th *Thread) unsupported(e syntax.Expr) Value {
	th.frame.Node = e
	switch e.(type) {
	case *syntax.Huge:
		return th.TooLarge(th.Excerpt(e) + " does not fit in a 64-bit integer")
	case *syntax.Imaginary:
		return th.NewUnknown("tlayout does not know Python's complex numbers")
	case *syntax.Await:
		th.Refuse("tlayout does not run async code")
	}
	th.Stop(diag.Errorf(diag.Syntax, "this expression is not allowed here"))
	return nil
}

func (th *Thread) optional(e syntax.Expr) Value {
	if e == nil {
		return nil
	}
	return th.Eval(e)
}

// resolve evaluates an expression that may be a name without a value.
func (th *Thread) resolve(e syntax.Expr, use Use) Value {
	v, found := th.find(e, use)
	if !found {
		th.frame.Node = e
		return th.Host.Missing(th, e, use)
	}
	return v
}

// find evaluates an expression. It reports false for a name, dotted or not, of which no part has a value.
func (th *Thread) find(e syntax.Expr, use Use) (Value, bool) {
	switch e := e.(type) {
	case *syntax.Name:
		switch e.Text {
		case "None":
			return nil, true
		case "True", "False":
			return Bool(e.Text == "True"), true
		case "__class__":
			if method := th.frame.method(); method != nil {
				return method.enclosing.class, true
			}
		}
		th.frame.Node = e
		if v, found := th.Variable(e.Text); found {
			return v, true
		}
		return th.Host.Global(th, e.Text, use)
	case *syntax.Attribute:
		th.descend()
		owner, found := th.find(e.Of, AsOwner)
		th.depth--
		return th.member(e, owner, found)
	}
	return th.Eval(e), true
}

// member returns an attribute. Where its owner is not known, a variable with a dotted name may stand for it.
func (th *Thread) member(e *syntax.Attribute, owner Value, hasOwner bool) (Value, bool) {
	th.frame.Node = e
	if !hasOwner || Is[*Unknown](owner) {
		if v, found := th.Variable(syntax.Dotted(e)); found || !hasOwner {
			return v, found
		}
	}
	return th.Attr(owner, th.frame.mangled(e.Name.Text)), true
}

func (th *Thread) evalItems(written []syntax.Expr) []Value {
	items := make([]Value, 0, len(written))
	for _, item := range written {
		star, starred := item.(*syntax.Star)
		if !starred {
			items = append(items, th.Eval(item))
			continue
		}
		v := th.Eval(star.Value)
		th.frame.Node = star
		items = append(items, th.Items(v)...)
		th.checkLength(len(items))
	}
	return items
}

func (th *Thread) dict(e *syntax.Dict) Value {
	d := th.NewDict()
	for i, written := range e.Keys {
		key, v := th.optional(written), th.Eval(e.Values[i])
		if th.frame.Node = e.Values[i]; written == nil {
			th.EachPair(v, func(key, v Value) { d.Set(th, key, v) })
		} else {
			d.Set(th, key, v)
		}
	}
	return d
}

func (th *Thread) comprehension(e *syntax.Comprehension) Value {
	over := th.Eval(e.Clauses[0].Over)
	if unknown, ok := over.(*Unknown); ok {
		return unknown.Call(th, nil) // its body may do anything that unknown code can
	}
	th.frame.Node = e.Clauses[0].Over
	loops, frame := []Next{th.Iterate(over)}, th.nested(th.frame, &e.Scope)
	if e.Bracket == '(' {
		return th.newGenerator(frame, func() (Value, bool) {
			if loops = th.advance(e.Clauses, loops); loops == nil {
				return nil, false
			}
			return th.Eval(e.Value), true
		})
	}
	var result Value
	switch {
	case e.Bracket == '[':
		result = th.NewList(nil)
	case e.Key == nil:
		result = th.NewSet(nil)
	default:
		result = th.NewDict()
	}
	th.push(frame)
	for loops = th.advance(e.Clauses, loops); loops != nil; loops = th.advance(e.Clauses, loops) {
		switch result := result.(type) {
		case *List:
			result.Append(th, th.Eval(e.Value))
		case *Set:
			result.Set(th, th.Eval(e.Value), nil)
		case *Dict:
			result.Set(th, th.Eval(e.Key), th.Eval(e.Value))
		}
	}
	th.leave()
	return result
}

// advance starts the next round of a comprehension. It takes and returns the loops that are running, outermost first,
// which are nil at the end.
func (th *Thread) advance(clauses []syntax.Clause, loops []Next) []Next {
	for len(loops) > 0 {
		depth := len(loops) - 1
		th.frame.Node = clauses[depth].Over
		item, more := loops[depth]()
		if !more {
			loops = loops[:depth]
			continue
		}
		th.assign(clauses[depth].Target, item)
		switch {
		case slices.ContainsFunc(clauses[depth].Ifs, func(test syntax.Expr) bool { return !th.certain(test) }):
		case len(loops) == len(clauses):
			return loops
		default:
			loops = append(loops, th.loopOver(clauses[depth+1].Over))
		}
	}
	return nil
}

// loopOver starts a loop over the value of an expression.
func (th *Thread) loopOver(e syntax.Expr) Next {
	over := th.Eval(e)
	th.frame.Node = e
	return th.Iterate(over)
}

func (th *Thread) format(e *syntax.Format) string {
	var text strings.Builder
	for _, field := range e.Fields {
		v, spec := th.Eval(field.Value), ""
		if field.Spec != nil {
			spec = th.format(field.Spec)
		}
		if th.frame.Node = field.Value; field.Conversion != 0 {
			v = Str(th.Show(v, byte(field.Conversion)))
		}
		part := field.Before + th.Format(v, spec)
		if text.WriteString(part); text.Len() > syntax.MaxText {
			break // Worded refuses it
		}
	}
	return text.String() + e.Tail
}
