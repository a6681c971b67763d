package eval

import (
	"maps"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/syntax"
)

// pending is a binding that is evaluated on first use, so that an unused one adds no step or named size.
type pending struct{ let *syntax.Let }

func (pending) TypeName() string { return "object" }
func (p pending) String() string { return p.let.Name }

func (m *machine) bindLets() error {
	for i := range m.options.Lets {
		let := &m.options.Lets[i]
		if !let.Call {
			m.set(let.Name, pending{let})
		} else if m.calls == nil {
			m.calls = map[string]*syntax.Let{let.Name: let}
		} else {
			m.calls[let.Name] = let
		}
	}
	if !m.Python {
		return nil
	}
	// A program's tensors exist before its first line, in the order given.
	for i := range m.options.Lets {
		if let := &m.options.Lets[i]; let.Tensors != nil && !let.Call {
			if _, _, err := m.lookUp(let.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

// isLet reports whether --let binds a name.
func (m *machine) isLet(name string) bool {
	return slices.ContainsFunc(m.options.Lets, func(let syntax.Let) bool { return let.Name == name && !let.Call })
}

func (m *machine) set(name string, value ops.Value) {
	if m.variables == nil {
		m.variables = map[string]ops.Value{}
	}
	m.Hold(m.variables[name])
	m.variables[name] = value
	if !ops.Is[pending](value) {
		m.Assign(name, value)
	}
}

// lookUp returns a variable, which may have a dotted name.
func (m *machine) lookUp(name string) (ops.Value, bool, error) {
	value, found := m.variables[name]
	if waiting, ok := value.(pending); ok {
		delete(m.variables, name) // or a binding that mentions itself would recurse forever
		var err error
		if value, err = m.valueOf(waiting.let); err != nil {
			return nil, true, err
		}
		m.set(name, value)
	}
	if list, ok := value.(ops.List); ok {
		m.listsInUse = append(m.listsInUse, list)
	}
	return value, found, nil
}

// valueOf evaluates a binding, in its own text.
func (m *machine) valueOf(let *syntax.Let) (value ops.Value, err error) {
	outer, declaring, inShape := m.current, m.declaring, m.inShape
	m.current, m.declaring, m.inShape = let.Source, true, false
	switch {
	case let.Range != nil:
		value = m.Env.Name(let.Name)
	case let.Value != nil && ops.IsDevice(syntax.Dotted(let.Value)): // the shell has removed the quotes of "cuda"
		value = ops.Str(syntax.Dotted(let.Value))
	case let.Value != nil:
		value, err = m.evaluate(let.Value)
	default:
		value, err = m.tensorsOf(let.Tensors)
	}
	if err != nil {
		err = graph.FailureIn(m.current, err, let.Span)
	}
	m.current, m.declaring, m.inShape = outer, declaring, inShape
	return value, err
}

func (m *machine) tensorsOf(chains []*syntax.Chain) (ops.Value, error) {
	tensors := make(ops.Tuple, len(chains))
	for i, chain := range chains {
		var err error
		if tensors[i], err = m.runChain(chain); err != nil {
			return nil, err
		}
	}
	if len(tensors) == 1 {
		return tensors[0], nil
	}
	return tensors, nil
}

func constant(name string) (ops.Value, bool) {
	switch name {
	case "None":
		return nil, true
	case "True", "False":
		return ops.Bool(name == "True"), true
	case "Ellipsis":
		return ops.Ellipsis{}, true
	}
	return nil, false
}

func (m *machine) name(e *syntax.Name) (ops.Value, error) {
	if value, ok := constant(e.Text); ok {
		return value, nil
	}
	if value, found, err := m.lookUp(e.Text); found {
		if _, isSize := value.(dim.Dim); isSize && m.inShape {
			m.sizesAreNamed = true
		}
		return value, err
	}
	global, isGlobal := wellKnown(e.Text)
	// F means torch.nn.functional only before a dot. Elsewhere it can name a size.
	if slices.Contains(m.Env.Names(), e.Text) || m.declaring && (!isGlobal || e.Text == "F") {
		if err := m.checkSizeName(e.Text); err != nil {
			return nil, err.At(e.Span)
		}
		m.sizesAreNamed = true
		return m.Env.Name(e.Text), nil
	}
	if isGlobal && e.Text != "F" {
		return global, nil
	}
	return nil, m.unbound(e.Text, e.Span)
}

// checkSizeName rejects a word that is more likely a mistake than the name of a size: the dtype in 3x4xf32, or an op
// without a | before it.
func (m *machine) checkSizeName(name string) *diag.Error {
	const longestLikeASize = len("chunk")
	if _, isDType := ops.ParseDType(ops.Torch, name); isDType && len(name) > 2 && strings.ContainsAny(name, "0123456789") && name == strings.ToLower(name) {
		return diag.Errorf(diag.Syntax, "%s is a dtype, not a size", name).WithHint("put a space before it, as in 3x4 %s", name)
	}
	if op := catalog.Find(m.options.Framework, name, ops.AnyForm); op != nil && !m.inShape && len(name) > longestLikeASize &&
		(op.Copies == ops.Never || op.Copies == ops.May) && !slices.Contains(m.Env.Names(), name) {
		return diag.Errorf(diag.Syntax, "%s is an op, not a size", name).WithHint("put a | before it")
	}
	return nil
}

// SizeNamed implements ops.Scope. The size becomes an argument of the step, so that it can be replayed without the program.
func (m *machine) SizeNamed(name string, declare bool) (size dim.Dim, found bool) {
	if !m.sizesAreNamed {
		return size, false
	}
	if value, isVariable, _ := m.lookUp(name); isVariable {
		size, found = value.(dim.Dim)
	} else if declare || slices.Contains(m.Env.Names(), name) {
		size, found = m.Env.Name(name), true
	}
	if found {
		m.patternSizes = append(m.patternSizes, ops.Arg{Keyword: name, Value: size})
	}
	return size, found
}

func (m *machine) unbound(name string, span diag.Span) *diag.Error {
	if name == "" {
		return diag.Errorf(diag.Limit, "a dotted name has more than %d parts", syntax.MaxNameParts).At(span)
	}
	name = diag.Clip(name)
	err := diag.Errorf(diag.Syntax, "%s has no value", name).At(span)
	if !m.Python {
		return err.With(diag.Bind("write a number or bind the name", name+"=8"))
	}
	if strings.HasSuffix(name, "device") {
		return err.With(diag.Bind("bind it", name+"=cuda", name+"=cpu"))
	}
	err.With(diag.Bind("bind it to a tensor or a number", name+"=3x4", name+"=8"))
	if nearest, ok := diag.Nearest(name, slices.Sorted(maps.Keys(m.variables))); ok && len(name) > 3 && !strings.Contains(name, ".") {
		err.Hint.Meant = nearest
	}
	return err
}

// isUnbound reports whether an expression is a dotted name of which no part has a value.
func (m *machine) isUnbound(e syntax.Expr) bool {
	for name := syntax.Dotted(e); name != ""; {
		if _, found := m.variables[name]; found {
			return false
		}
		dot := strings.LastIndex(name, ".")
		if dot < 0 {
			_, isGlobal := wellKnown(name)
			return !isGlobal
		}
		name = name[:dot]
	}
	return false
}

// Elements implements ops.Scope.
func (m *machine) Elements(*ops.Tensor) []ops.Value { return nil }

// DataSize implements ops.Scope. A program that shares its Env with an earlier one gets no name, since it could not
// tell which of the earlier program's counts are its own too.
func (m *machine) DataSize(most dim.Dim) (dim.Dim, bool) {
	declared := func(step graph.Step) bool {
		return slices.ContainsFunc(step.Notes, func(note *ops.Reason) bool { return note.Code == ops.DataDependent })
	}
	if slices.ContainsFunc(m.Env.Names(), m.Env.IsDataSize) && !slices.ContainsFunc(m.Steps, declared) {
		return dim.Dim{}, false
	}
	return m.Env.DataSize(most)
}
