package eval

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/syntax"
)

// A run stops at the first name without a value. The others are found in the text, so that one command can bind them all.

// withAllMissing widens the report of one name without a value to all of them.
func (m *machine) withAllMissing(cause, report *diag.Error, at interp.Place) *diag.Error {
	if !m.unbound[cause] || !m.Python || at.Source != m.Source {
		return report
	}
	s := m.newNameScan()
	s.scan(m.topLevel(), at.Span)
	if len(s.missing) < 2 {
		return report
	}
	return s.report().At(at.Span)
}

// nameScan lists the names that code reads and nothing binds, with a guess at each one's value.
type nameScan struct {
	*machine
	bound   map[string]bool
	missing []string
	guesses map[string]guess
}

// guess is a binding's value, as far as the name's uses show it. One of a higher rank replaces it.
type guess struct {
	rank  int
	value string
}

var (
	guessNumber = guess{0, "=8"}
	guessTensor = guess{1, "=2x4x16"}
	guessNone   = guess{3, "=None"}
	guessLayer  = guess{5, "=nn.Linear(16, 16)"}
	guessCall   = guess{4, "()=2x4x16"}
)

func (m *machine) newNameScan() *nameScan {
	s := &nameScan{machine: m, bound: map[string]bool{}, guesses: map[string]guess{}}
	for _, let := range m.options.Lets {
		s.bound[let.Name] = true
	}
	syntax.WalkAll(m.topLevel(), func(node syntax.Statement) bool {
		switch node := node.(type) {
		case *syntax.Update, *syntax.Delete: // these need a value already
			return true
		case *syntax.Function:
			for _, p := range node.Params {
				s.bound[p.Name.Text] = true
			}
		case *syntax.Comprehension:
			for _, name := range node.Scope.Locals {
				s.bound[name] = true
			}
		}
		syntax.EachBound(node, func(name string) { s.bound[name] = true })
		return true
	})
	for name := range m.main.Attrs.All() {
		s.bound[m.Str(name)] = true
	}
	for _, name := range m.unboundParams {
		_, assigned := m.main.Attrs.Named(name)
		s.bound[name] = assigned
	}
	return s
}

// scan goes through code, and through the functions in it that hold a span.
func (s *nameScan) scan(code []syntax.Statement, within diag.Span) {
	visit := func(node syntax.Statement) bool {
		switch node := node.(type) {
		case *syntax.Function:
			if node.IsLambda || node.Span.Start <= within.Start && within.End <= node.Span.End {
				s.scan(node.Body, within)
			}
			return false
		case *syntax.Assign:
			s.noteUnpackedShape(node)
			if node.Annotation != nil && node.Value != nil {
				s.scan([]syntax.Statement{node.Value}, within)
			}
			return node.Annotation == nil
		case *syntax.Call:
			s.note(node.Callee, guessCall)
		case *syntax.Subscript:
			s.note(node.Of, guessTensor)
		case *syntax.Binary:
			if syntax.Dotted(node.Right) == "None" {
				s.note(node.Left, guessNone)
			} else if node.Op == "@" {
				s.note(node.Left, guessTensor)
				s.note(node.Right, guessTensor)
			}
		case *syntax.Name, *syntax.Attribute:
			s.note(node, guessNumber)
			return syntax.Dotted(node) == ""
		}
		return !syntax.Is[*syntax.Directive](node)
	}
	syntax.WalkAll(code, visit)
}

// noteUnpackedShape takes the shape of x from "B, T, C = x.shape".
func (s *nameScan) noteUnpackedShape(assign *syntax.Assign) {
	value := assign.Value
	if call, ok := value.(*syntax.Call); ok {
		value = call.Callee
	}
	targets, unpacks := assign.Targets[0].(*syntax.Tuple)
	if shape, ok := value.(*syntax.Attribute); ok && unpacks && len(targets.Items) > 1 && (shape.Name.Text == "shape" || shape.Name.Text == "size") {
		sizes := []string{"2", "4", "16"}
		for len(sizes) < len(targets.Items) {
			sizes = append(sizes, "16")
		}
		s.note(shape.Of, guess{2, "=" + strings.Join(sizes[:len(targets.Items)], "x")})
	}
}

func (s *nameScan) note(e syntax.Expr, g guess) {
	if owner := withoutTensorAttributes(e); owner != e {
		if g = guessTensor; isLayerMethod(e.(*syntax.Attribute).Name.Text) {
			g = guessLayer
		}
		e = owner
	}
	name := syntax.Dotted(e)
	if name == "" || s.hasValue(name) {
		return
	}
	known, isKnown := s.guesses[name]
	if !isKnown {
		s.missing = append(s.missing, name)
	}
	if !isKnown || g.rank > known.rank {
		s.guesses[name] = g
	}
}

func (s *nameScan) hasValue(name string) bool {
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '.') {
		if s.bound[name[:end]] {
			return true
		}
	}
	root, _, _ := strings.Cut(name, ".")
	module, _ := usualImport(root)
	_, isBuiltin := builtin(root)
	return !slices.Contains(s.unboundParams, root) && (module != "" || isBuiltin && root != "input" || slices.Contains(s.Env.Names(), root) ||
		strings.HasPrefix(root, "__") || root == "None" || root == "True" || root == "False")
}

// report names all that is missing, with a command that binds each to an example.
func (s *nameScan) report() *diag.Error {
	const mostNamed = 40
	names := s.missing[:min(len(s.missing), mostNamed)]
	hint := diag.Set("put your own values in place of these examples, and bind them", diag.Binding)
	hint.Values = each.Map(names, func(name string) string {
		switch g := s.guesses[name]; {
		case g == guessCall:
			hint.Caveat = strings.Replace(declaredStridesWarning, "That", "A call's result", 1)
		case strings.HasPrefix(g.value, "=2x") && ops.HasWord("idx ids input_ids tokens labels targets", name):
			return name + g.value + " int64"
		case g == guessTensor && ops.HasWord("img imgs image images pixel_values", name):
			return name + "=2x3x32x32"
		case g == guessNumber && strings.HasSuffix(name, "device"):
			return name + "=cpu"
		case g == guessNumber && strings.HasSuffix(name, "dtype"):
			return name + "=torch.float32"
		case g == guessNumber && strings.HasSuffix(name, "training"):
			return name + "=False"
		}
		return name + s.guesses[name].value
	})
	hint.Rerun = true
	verb := "have"
	if len(names) == 1 {
		verb = "has"
	}
	return diag.Errorf(diag.Syntax, "%s %s no value", diag.And(names), verb).With(hint)
}
