package eval

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/syntax"
)

// callTarget calls what FILE::Name names. Each binding goes to the parameter of its name, in the constructor or the function.
func (m *machine) callTarget() Value {
	first, method, _ := strings.Cut(m.options.Target, ".")
	target, found := m.main.Attrs.Named(first)
	if !found || interp.Is[pending](target) {
		names := definitionsIn(m.program.Tree.Statements)
		err := diag.Errorf(diag.Syntax, "%s defines no %s", m.Source.Name, diag.Clip(first))
		if names != nil {
			err.WithHint("it defines %s", diag.And(names))
		}
		m.stopWithoutPlace(err.Suggesting(first, names))
	}
	scan := m.newNameScan()
	class, isClass := target.(*interp.Class)
	if !isClass {
		if method != "" {
			target = m.Attr(target, method)
		}
		arguments := m.argumentsFor(target, 0, scan, false)
		m.checkMissing(scan)
		return m.Call(target, arguments())
	}
	function, called := m.methodOf(class, method)
	if !interp.Is[*interp.Function](function) && method != "" { // a static or class method needs no instance
		arguments := m.argumentsFor(m.Attr(class, method), 0, scan, false)
		m.checkMissing(scan)
		return m.Call(m.Attr(class, method), arguments())
	}
	constructor, _ := class.Override("__init__")
	settings, inputs := m.argumentsFor(constructor, 1, scan, true), m.argumentsFor(function, 1, scan, false)
	m.checkMissing(scan)
	instance := m.Call(class, append(settings(), m.fieldsFor(class)...))
	if m.pointAt(function); called != "" {
		instance = m.Attr(instance, called)
	}
	return m.Call(instance, inputs())
}

// methodOf returns the method to bind parameters for, and the name to call it by, which is empty for the instance itself.
func (m *machine) methodOf(class *interp.Class, name string) (method Value, called string) {
	for _, usual := range [...]string{"forward", "__call__"} {
		if method, found := class.Override(usual); found && (name == "" || name == "forward" && usual == name) {
			if _, callable := class.Override("__call__"); !callable {
				return method, usual
			}
			return method, ""
		}
	}
	method, found := class.Override(name)
	if !found {
		var names []string
		for key := range class.Attrs.All() {
			names = append(names, m.Str(key))
		}
		err := diag.Errorf(diag.Syntax, "%s has no method %s", class.Name, diag.Clip(name)).Suggesting(name, names)
		if name == "" {
			err = diag.Errorf(diag.Syntax, "%s has no forward method", class.Name).WithHint("name the method to call, as in ::%s.method", class.Name)
		}
		m.stopWithoutPlace(err)
	}
	return method, name
}

// definitionOf returns the user's def behind a method or a decorator, and how many parameters are already bound.
func (m *machine) definitionOf(callee Value) (*interp.Function, int) {
	bound := 0
	for range interp.MaxCalls {
		if method, ok := callee.(*interp.Method); ok {
			callee, bound = method.Function, bound+1
		} else if wrapped, found := m.TryAttr(callee, "__wrapped__"); found && !interp.Is[*interp.Unknown](wrapped) {
			callee = wrapped
		} else {
			break
		}
	}
	if function, ok := callee.(*interp.Function); ok && !function.Module().IsLibrary {
		return function, bound
	}
	return nil, 0
}

// pointAt makes a function's name the place of what happens next.
func (m *machine) pointAt(callee Value) {
	if function, _ := m.definitionOf(callee); function != nil && function.Source() == m.Source {
		m.Frame().Node = &function.Def.Name
	}
}

// argumentsFor notes the parameters that lack a binding, and returns what evaluates the others. In settings, (1, 2) is a
// tuple of numbers and not a shape.
func (m *machine) argumentsFor(callee Value, skipped int, scan *nameScan, areSettings bool) func() interp.Args {
	function, bound := m.definitionOf(callee)
	if function == nil {
		return func() interp.Args { return nil }
	}
	m.pointAt(callee)
	params := function.Def.Params[min(skipped+bound, len(function.Def.Params)):]
	uses := &nameScan{machine: m, guesses: map[string]guess{}}
	uses.scan(function.Def.Body, diag.Span{})
	for _, p := range params {
		name := p.Name.Text
		if m.letOf(name) != nil || p.Default != nil || p.Kind == syntax.VarArgs || p.Kind == syntax.VarKeywords {
			continue
		}
		g := uses.guesses[name]
		if areSettings || g == guessCall || g.value == "" {
			g = guessNumber
		}
		if !areSettings && g == guessNumber && (name == params[0].Name.Text || strings.HasSuffix(syntax.Dotted(p.Annotation), "Tensor")) {
			g = guessTensor
		}
		if class := m.settingsClass(p); areSettings && class != "" {
			g.value = "=" + class + "()"
		}
		scan.missing, scan.guesses[name] = append(scan.missing, name), g
	}
	return func() (args interp.Args) {
		for _, p := range params {
			if let := m.letOf(p.Name.Text); let != nil && p.Kind != syntax.VarArgs && p.Kind != syntax.VarKeywords {
				args = append(args, ops.Arg{Keyword: let.Name, Value: m.argumentOf(let, areSettings)})
				if p.Kind == syntax.PositionalOnly {
					args[len(args)-1].Keyword = ""
				}
			}
		}
		return args
	}
}

// settingsClass returns the file's class that a parameter such as config most likely takes, or "".
func (m *machine) settingsClass(p syntax.Param) string {
	for _, s := range m.program.Tree.Statements {
		class, ok := s.(*syntax.Class)
		if ok && (class.Name.Text == syntax.Dotted(p.Annotation) || len(p.Name.Text) > 3 && strings.HasSuffix(strings.ToLower(class.Name.Text), p.Name.Text)) {
			return class.Name.Text
		}
	}
	return ""
}

// fieldsFor returns the bindings of a dataclass's fields, whose constructor is not the user's own.
func (m *machine) fieldsFor(class *interp.Class) (args interp.Args) {
	if fields, isDataclass := class.Override("__dataclass_fields__"); isDataclass {
		for name := range m.Each(fields) {
			if let := m.letOf(m.Text(name)); let != nil {
				args = append(args, ops.Arg{Keyword: let.Name, Value: m.argumentOf(let, true)})
			}
		}
	}
	return args
}

func (m *machine) argumentOf(let *syntax.Let, isSetting bool) Value {
	if m.usedLets == nil {
		m.usedLets = map[string]bool{}
	}
	m.usedLets[let.Name] = true
	if shape := tupleIn(let); isSetting && shape != nil {
		return m.valueOf(&syntax.Let{Source: let.Source, Node: let.Node, Name: let.Name, Value: shape})
	}
	if v, _ := m.main.Attrs.Named(let.Name); interp.Is[pending](v) {
		v, _ = m.Variable(let.Name)
		return v
	}
	return m.valueOf(let) // the file has a variable of the same name
}

// tupleIn returns the shape of a binding such as size=(7, 7), which has nothing after it, or nil.
func tupleIn(let *syntax.Let) *syntax.Tuple {
	if len(let.Tensors) != 1 || len(let.Tensors[0].Stages) > 0 || len(let.Tensors[0].Source.Args) > 1 {
		return nil
	}
	if shape, ok := let.Tensors[0].Source.Args[0].Value.(*syntax.Tuple); ok && shape.Parens {
		return shape
	}
	return nil
}

func (m *machine) checkMissing(scan *nameScan) {
	if scan.missing != nil {
		m.Stop(scan.report())
	}
}

func (m *machine) stopWithoutPlace(err *diag.Error) {
	panic(&interp.Stopped{Err: err, Place: interp.Place{Source: &diag.Source{}}})
}
