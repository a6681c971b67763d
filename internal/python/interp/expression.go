package interp

import (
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
	next, frame := th.Iterate(over), th.nested(th.frame, &e.Scope)
	if e.Bracket == '(' {
		return th.newGenerator(frame, func() Value {
			th.clauses(e.Clauses, next, func() { th.yield(th.Eval(e.Value)) })
			return nil
		})
	}
	var result Value
	var add func()
	switch list, d := th.NewList(nil), th.NewDict(); {
	case e.Bracket == '[':
		result, add = list, func() { list.Append(th, th.Eval(e.Value)) }
	case e.Key == nil:
		result, add = &Set{Dict: d}, func() { d.Set(th, th.Eval(e.Value), nil) }
	default:
		result, add = d, func() { d.Set(th, th.Eval(e.Key), th.Eval(e.Value)) }
	}
	th.push(frame)
	th.clauses(e.Clauses, next, add)
	th.frame = frame.caller
	return result
}

// clauses calls emit for each round of nested loops, of which the first goes over next.
func (th *Thread) clauses(clauses []syntax.Clause, next Next, emit func()) {
	clause := clauses[0]
rounds:
	for th.frame.Node = clause.Over; ; th.frame.Node = clause.Over {
		item, more := next()
		if !more {
			return
		}
		th.assign(clause.Target, item)
		for _, condition := range clause.Ifs {
			if !th.certain(condition) {
				continue rounds
			}
		}
		if len(clauses) == 1 {
			emit()
			continue
		}
		over := th.Eval(clauses[1].Over)
		th.frame.Node = clauses[1].Over
		th.Nested(func() { th.clauses(clauses[1:], th.Iterate(over), emit) })
	}
}

func (th *Thread) format(e *syntax.Format) string {
	var text strings.Builder
	for _, field := range e.Fields {
		v, spec := th.Eval(field.Value), ""
		if field.Spec != nil {
			spec = th.format(field.Spec)
		}
		switch th.frame.Node = field.Value; field.Conversion {
		case 's':
			v = Str(th.Str(v))
		case 'r':
			v = Str(th.Repr(v))
		case 'a':
			v = Str(th.ASCII(v))
		}
		part := field.Before + th.Format(v, spec)
		if text.WriteString(part); text.Len() > syntax.MaxText {
			break // Worded refuses it
		}
	}
	return text.String() + e.Tail
}
