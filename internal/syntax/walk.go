package syntax

// Walk calls visit for a node and then, unless that returns false, for the statements, expressions and patterns in
// it, in source order. It visits neither the Names that nodes hold by value, such as an Attribute's, nor the Links of
// Comparisons (only their operands), nor a Directive's rules.
func Walk(node Statement, visit func(node Statement) bool) {
	WalkAll([]Statement{node}, visit)
}

// WalkAll walks each node of a list.
func WalkAll(list []Statement, visit func(node Statement) bool) {
	var walk visitor
	walk = func(node Statement) {
		if visit(node) {
			walk.children(node)
		}
	}
	walk.all(list...)
}

// visitor is called for nodes, and never for nil.
type visitor func(node Statement)

func (v visitor) all(nodes ...Statement) { visitEach(v, nodes) }

func visitEach[T Statement](v visitor, nodes []T) {
	for _, node := range nodes {
		if node := Statement(node); node != nil {
			v(node)
		}
	}
}

func (v visitor) args(args []Arg) {
	for _, arg := range args {
		v(arg.Value)
	}
}

// signature visits the parts of a function that run where it is defined.
func (v visitor) signature(f *Function) {
	visitEach(v, f.Decorators)
	for _, param := range f.Params {
		v.all(param.Annotation, param.Default)
	}
	v.all(f.Returns)
}

// children visits the nodes directly in a node.
func (v visitor) children(node Statement) {
	switch n := node.(type) {
	case *Attribute:
		v(n.Of)
	case *Call:
		v(n.Callee)
		v.args(n.Args)
	case *Subscript:
		v.all(n.Of, n.Index)
	case *Slice:
		v.all(n.Start, n.Stop, n.Step)
	case *Tuple:
		visitEach(v, n.Items)
	case *Set:
		visitEach(v, n.Items)
	case *Dict:
		for i, key := range n.Keys {
			v.all(key, n.Values[i])
		}
	case *Format:
		for _, field := range n.Fields {
			if v(field.Value); field.Spec != nil {
				v(field.Spec)
			}
		}
	case *Paren:
		v(n.Value)
	case *Star:
		v(n.Value)
	case *Unary:
		v(n.Operand)
	case *Binary:
		v.all(n.Left, n.Right)
	case *Comparisons:
		v(n.Links[0].Left)
		for _, link := range n.Links {
			v(link.Right)
		}
	case *Comprehension:
		v.all(n.Key, n.Value)
		for _, clause := range n.Clauses {
			v.all(clause.Target, clause.Over)
			visitEach(v, clause.Ifs)
		}
	case *Conditional:
		v.all(n.Then, n.Test, n.Else)
	case *Walrus:
		v(n.Value)
	case *Yield:
		v.all(n.Value)
	case *Await:
		v(n.Value)

	case *Function:
		v.signature(n)
		v.all(n.Body...)
	case *Class:
		visitEach(v, n.Decorators)
		v.args(n.Bases)
		v.all(n.Body...)
	case *Assign:
		visitEach(v, n.Targets)
		v.all(n.Annotation, n.Value)
	case *Update:
		v.all(n.Target, n.Value)
	case *TypeAlias:
		v(n.Value)
	case *Return:
		v.all(n.Value)
	case *Raise:
		v.all(n.Value, n.Cause)
	case *Delete:
		visitEach(v, n.Targets)
	case *Assert:
		v.all(n.Test, n.Message)
	case *If:
		v(n.Test)
		v.all(n.Then...)
		v.all(n.Else...)
	case *While:
		v(n.Test)
		v.all(n.Body...)
		v.all(n.Else...)
	case *For:
		v.all(n.Target, n.Over)
		v.all(n.Body...)
		v.all(n.Else...)
	case *With:
		for _, item := range n.Items {
			v.all(item.Context, item.Target)
		}
		v.all(n.Body...)
	case *Try:
		v.all(n.Body...)
		for _, handler := range n.Handlers {
			v.all(handler.Type)
			v.all(handler.Body...)
		}
		v.all(n.Else...)
		v.all(n.Finally...)
	case *Match:
		v(n.Subject)
		for _, c := range n.Cases {
			v.all(c.Pattern, c.Guard)
			v.all(c.Body...)
		}

	case *ValuePattern:
		v(n.Value)
	case *CapturePattern:
		v.all(n.Pattern)
	case *SequencePattern:
		visitEach(v, n.Items)
	case *MappingPattern:
		for i, key := range n.Keys {
			v.all(key, n.Values[i])
		}
	case *ClassPattern:
		v(n.Class)
		visitEach(v, n.Items)
	case *OrPattern:
		visitEach(v, n.Options)
	}
}
