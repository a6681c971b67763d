package interp

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// editingMethods are the methods that change a list, a dict or a set.
const editingMethods = "append appendleft extend insert add update setdefault pop popleft popitem remove discard clear sort reverse __setitem__"

// HandOver notes that unknown code may advance an iterator or call a function, at any time. The items that are left,
// and the outer variables and attributes that the function is seen to change, become u.
func (th *Thread) HandOver(given Value, u *Unknown) {
	switch v := given.(type) {
	case *Iterator:
		v.lost = u
	case *Generator:
		v.lost = u
	default:
		(&spoiler{Thread: th, with: u}).function(v)
	}
}

// PassOver is HandOver for a statement that did not run to its end.
func (th *Thread) PassOver(s syntax.Statement, u *Unknown) {
	(&spoiler{Thread: th, with: u}).code(th.frame, []syntax.Statement{s})
}

// spoiler makes unknown what some code would change. It reads the code, and that of the functions which it calls by name.
type spoiler struct {
	*Thread
	with *Unknown
	seen []*syntax.Function
}

func (s *spoiler) function(v Value) {
	var self Value
	if method, ok := v.(*Method); ok {
		v, self = method.Function, method.Self
	}
	f, ok := v.(*Function)
	if !ok || f.Module().IsLibrary || slices.Contains(s.seen, f.Def) {
		return
	}
	s.seen = append(s.seen, f.Def)
	inside := s.nested(f.enclosing, &f.Def.Scope)
	if self != nil && len(inside.slots) > 0 {
		inside.slots[0] = self
	}
	s.code(inside, f.Def.Body)
}

func (s *spoiler) code(inside *Frame, code []syntax.Statement) {
	syntax.WalkAll(code, func(node syntax.Statement) bool {
		s.Spend(1)
		if call, ok := node.(*syntax.Call); ok {
			callee, _ := inside.peek(syntax.Dotted(call.Callee))
			s.function(callee)
		}
		for _, target := range changedBy(node) {
			s.target(inside, target)
		}
		return !syntax.Is[*syntax.Function](node) && !syntax.Is[*syntax.Class](node)
	})
}

// changedBy lists what one node assigns to or edits.
func changedBy(node syntax.Statement) []syntax.Expr {
	switch node := node.(type) {
	case *syntax.Assign:
		return node.Targets
	case *syntax.Update:
		return []syntax.Expr{node.Target}
	case *syntax.Call:
		if method, ok := node.Callee.(*syntax.Attribute); ok && ops.HasWord(editingMethods, method.Name.Text) {
			return []syntax.Expr{&syntax.Subscript{Of: method.Of}}
		}
	}
	return nil
}

// target spoils a variable or an attribute. For an item, that is the one which holds the container.
func (s *spoiler) target(inside *Frame, target syntax.Expr) {
	if several, ok := target.(*syntax.Tuple); ok {
		for _, item := range several.Items {
			s.target(inside, item)
		}
	}
	isItem := false
	for ; syntax.Is[*syntax.Subscript](target); isItem = true {
		target = target.(*syntax.Subscript).Of
	}
	path := strings.Split(syntax.Dotted(target), ".")
	v, found := inside.peek(path[0])
	var attrs *Dict
	for _, name := range path[1:] {
		if attrs = userAttrs(v); attrs == nil {
			return
		}
		v, _ = attrs.Named(name)
	}
	switch base := builtinPart(v); {
	case !found || isItem && !Is[*List](base) && !Is[*Dict](base) && !Is[*Set](base):
	case attrs != nil:
		s.Store(attrs, path[len(path)-1], s.with)
	default:
		running := s.frame
		s.frame = inside
		s.SetVariable(path[0], s.with)
		s.frame = running
	}
}

// userAttrs returns the attributes of an instance, or of one of the user's classes or modules. It is nil for other values.
func userAttrs(v Value) *Dict {
	switch v := v.(type) {
	case *Object:
		return v.Attrs
	case *Class:
		if v.IsUsers() {
			return v.Attrs
		}
	case *Module:
		if !v.IsLibrary {
			return v.Attrs
		}
	}
	return nil
}
