package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/syntax"
)

// callTarget calls what FILE::Name names. Each binding goes to the parameter of its name, in the constructor or the function.
func (m *machine) callTarget() Value {
	first, method, _ := strings.Cut(m.options.Target, ".")
	target, found := m.main.Attrs.Named(first)
	if !found || interp.Is[pending](target) {
		m.stopWithoutPlace(m.notDefined(first))
	}
	if class, isClass := target.(*interp.Class); isClass {
		function, called := m.methodOf(class, method)
		if kind := interp.ClassOf(function).Name; kind != "staticmethod" && kind != "classmethod" {
			return m.callOnInstance(class, function, called)
		}
	}
	if method != "" {
		target = m.Attr(target, method)
	}
	inputs := m.signatureOf(target, 0)
	m.checkBound(inputs)
	return m.Call(target, m.argumentsFor(inputs))
}

func (m *machine) notDefined(name string) *diag.Error {
	names := definitionsIn(m.program.Tree.Statements)
	err := diag.Errorf(diag.Syntax, "%s defines no %s", cmp.Or(m.Source.Name, "the code"), diag.Clip(name))
	if names != nil {
		err.WithHint("it defines %s", someOf(names))
	}
	return err.Suggesting(name, names)
}

// callOnInstance makes an instance, and calls it or one of its methods.
func (m *machine) callOnInstance(class *interp.Class, function Value, called string) Value {
	constructor, _ := class.Override("__init__")
	settings, inputs := m.signatureOf(constructor, 1), m.signatureOf(function, 1)
	settings.isConstructor, settings.other, inputs.other = true, inputs.names, settings.names
	if fields, isDataclass := class.Override("__dataclass_fields__"); isDataclass && len(settings.params) == 0 {
		settings.names = each.Map(m.Items(fields), m.Text)
	}
	m.checkBound(settings, inputs)
	m.pointAt(settings)
	instance := m.Call(class, m.argumentsFor(settings))
	if m.pointAt(inputs); called != "" {
		instance = m.Attr(instance, called)
	}
	return m.Call(instance, m.argumentsFor(inputs))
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

// signature is what a function takes of the bindings.
type signature struct {
	function      *interp.Function // nil if it is not written in Python
	params        []syntax.Param   // those that have names and are not yet bound
	names         []string         // of the bindings that it takes
	other         []string         // those that the target's other function takes
	takesAny      bool             // it has **kwargs
	isConstructor bool             // so (1, 2) is a tuple of numbers, and not a shape
}

// signatureOf looks behind methods and decorators for a def. skipped counts the parameters that the call itself fills.
func (m *machine) signatureOf(callee Value, skipped int) *signature {
	s := new(signature)
	for range interp.MaxCalls {
		if method, ok := callee.(*interp.Method); ok {
			callee, skipped = method.Function, skipped+1
		} else if layer, ok := callee.(*decorated); ok {
			callee = layer.function
		} else if wrapped, found := m.TryAttr(callee, "__wrapped__"); found && !interp.Is[*interp.Unknown](wrapped) {
			callee = wrapped
		} else {
			break
		}
	}
	if s.function, _ = callee.(*interp.Function); s.function == nil {
		return s
	}
	for i, p := range s.function.Complete(m.Thread).Def.Params {
		if p.Kind == syntax.VarKeywords {
			s.takesAny = !s.function.Module().IsLibrary
		} else if i >= skipped && p.Kind != syntax.VarArgs {
			s.params, s.names = append(s.params, p), append(s.names, p.Name.Text)
		}
	}
	return s
}

// pointAt makes a function's name the place of what happens next.
func (m *machine) pointAt(s *signature) {
	if s.function != nil && s.function.Source() == m.Source {
		m.Frame().Node = &s.function.Def.Name
	}
}

// checkBound ends the run with the names of all parameters that lack a binding.
func (m *machine) checkBound(signatures ...*signature) {
	scan := m.newNameScan()
	for _, s := range signatures {
		m.pointAt(s)
		for _, p := range s.params {
			if name := p.Name.Text; m.letOf(name) == nil && p.Default == nil {
				scan.missing, scan.guesses[name] = append(scan.missing, name), m.guessParam(s, p)
			}
		}
	}
	if scan.missing != nil {
		m.Stop(scan.report())
	}
}

func (m *machine) guessParam(s *signature, p syntax.Param) guess {
	if class := m.settingsClass(p); class != "" {
		return guess{value: "=" + class + "()"}
	}
	uses := &nameScan{machine: m, guesses: map[string]guess{}}
	uses.scan(s.function.Def.Body, diag.Span{})
	switch g := uses.guesses[p.Name.Text]; {
	case s.isConstructor || g == guessCall:
	case g.rank > guessNumber.rank:
		return g
	case p.Name == s.params[0].Name || strings.HasSuffix(syntax.Dotted(p.Annotation), "Tensor"):
		return guessTensor
	}
	return guessNumber
}

// argumentsFor evaluates the bindings that a function takes. **kwargs gets those that nothing else has a use for.
func (m *machine) argumentsFor(s *signature) (args interp.Args) {
	for i, name := range s.names {
		if let := m.letOf(name); let != nil {
			args = append(args, ops.Arg{Keyword: name, Value: m.argumentOf(let, s.isConstructor)})
			if i < len(s.params) && s.params[i].Kind == syntax.PositionalOnly {
				args[len(args)-1].Keyword = ""
			}
		}
	}
	for _, let := range m.options.Lets {
		isUsed := slices.Contains(s.names, let.Name) || slices.Contains(s.other, let.Name) || m.usedLets[let.Name] || m.letOf(let.Name) == nil ||
			slices.ContainsFunc(m.options.Lets, func(other syntax.Let) bool { return other.Name != let.Name && namesSize(other, let.Name) })
		if s.takesAny && !isUsed && !strings.Contains(let.Name, ".") {
			args = append(args, ops.Arg{Keyword: let.Name, Value: m.argumentOf(m.letOf(let.Name), s.isConstructor)})
		}
	}
	return args
}

// namesSize reports whether a binding's value reads a name, as x=BxT reads B.
func namesSize(let syntax.Let, name string) (found bool) {
	values := []syntax.Statement{}
	if let.Value != nil {
		values = append(values, let.Value)
	}
	for _, chain := range let.Tensors {
		for _, stage := range append([]syntax.Stage{chain.Source}, chain.Stages...) {
			for _, arg := range stage.Args {
				values = append(values, arg.Value)
			}
		}
	}
	syntax.WalkAll(values, func(node syntax.Statement) bool {
		found = found || syntax.Is[*syntax.Name](node) && syntax.Dotted(node) == name
		return !found
	})
	return found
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

func (m *machine) stopWithoutPlace(err *diag.Error) {
	panic(&interp.Stopped{Err: err, Place: interp.Place{Source: &diag.Source{}}})
}
