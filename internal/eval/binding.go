package eval

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/syntax"
)

// bindings is the state of the names that the user binds, and of named sizes.
type bindings struct {
	calls     map[string]*syntax.Let // what --let 'f()=…' declared
	usedLets  map[string]bool
	inBinding bool
	// declaring is the text in which an unbound name is a new named size.
	declaring     declaring
	sizesAreNamed bool // some shape has a named size, so ops may introduce more
	dataSizes     int  // the number in the latest name for a size from data
	// unboundParams are those of a pasted def. They hide builtins, such as input.
	unboundParams []string
	// unbound holds the errors about names without a value. If one ends the run, all such names are listed.
	unbound map[*diag.Error]bool
}

type declaring struct {
	graph.Place
	inShape bool // it is the shape at the start of a chain
	never   bool
}

// pending is a binding that is evaluated on first use, so that an unused one adds no step or named size.
type pending struct{ let *syntax.Let }

func (pending) TypeName() string { return "object" }
func (p pending) String() string { return p.let.Name }

// Force implements interp.Lazy.
func (p pending) Force(th *interp.Thread) Value { return hostOf(th).valueOf(p.let) }

func (m *machine) bindLets() {
	for i := range m.options.Lets {
		let := &m.options.Lets[i]
		if !let.Call {
			m.main.Attrs.SetNamed(m.Thread, let.Name, pending{let})
		} else if m.calls == nil {
			m.calls = map[string]*syntax.Let{let.Name: let}
		} else {
			m.calls[let.Name] = let
		}
	}
	if !m.Python || m.options.Target != "" {
		return
	}
	// A program's tensors exist before its first line, in the order given.
	for i := range m.options.Lets {
		if let := &m.options.Lets[i]; let.Tensors != nil && !let.Call {
			m.Variable(let.Name)
		}
	}
}

// letOf returns the binding of a name, or nil.
func (m *machine) letOf(name string) *syntax.Let {
	for i, let := range slices.Backward(m.options.Lets) {
		if let.Name == name && !let.Call {
			return &m.options.Lets[i]
		}
	}
	return nil
}

// Keeps implements interp.Host: --let stands in for what cannot be imported.
func (h host) Keeps(th *interp.Thread, name string) bool {
	return th.Frame().Module == h.main && h.letOf(name) != nil
}

func (m *machine) unusedLets() (names []string) {
	for _, let := range m.options.Lets {
		waiting, _ := m.main.Attrs.Named(let.Name)
		if !let.Call && let.Source != m.Source && interp.Is[pending](waiting) && !m.usedLets[let.Name] {
			names = append(names, let.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// valueOf evaluates a binding, in its own text.
func (m *machine) valueOf(let *syntax.Let) (value Value) {
	defer func(outer bool) { m.inBinding = outer }(m.inBinding)
	m.inBinding = true
	m.Within(m.main, let.Source, func() {
		switch m.Frame().Node = let; {
		case let.Range != nil:
			value = m.Env.Name(let.Name)
		case let.Value != nil && ops.IsDevice(syntax.Dotted(let.Value)): // the shell has removed the quotes of "cuda"
			value = ops.Str(syntax.Dotted(let.Value))
		case let.Value != nil:
			value = m.evalDeclaring(let.Value, declaring{})
		default:
			tensors := each.Map(let.Tensors, func(chain *syntax.Chain) Value { return m.boundTensor(m.orRaise(m.runChain(chain))) })
			if value = ops.Tuple(tensors); len(tensors) == 1 {
				value = tensors[0]
			}
		}
	})
	return value
}

// boundTensor wraps the result of a binding's chain, whose steps say which tensor it is a view of.
func (m *machine) boundTensor(t *ops.Tensor) *tensor {
	step := &m.Steps[t.Step]
	if maker := m.Maker(t); maker != t.Step {
		return m.wrapResult(step.Result, &step.Call, m.boundTensor(m.Steps[maker].Tensor))
	}
	return m.wrapResult(step.Result, &step.Call, nil)
}

func (m *machine) evalDeclaring(e syntax.Expr, how declaring) (v Value) {
	m.whileDeclaring(e.Where(), how, func() { v = m.Eval(e) })
	return v
}

func (m *machine) whileDeclaring(span diag.Span, how declaring, body func()) {
	defer func(outer declaring) { m.declaring = outer }(m.declaring)
	how.Place = graph.Place{Source: m.Frame().Source, Span: span}
	m.declaring = how
	body()
}

// declaresHere reports whether the name being evaluated is in the text of a chain, a binding or a call.
func (m *machine) declaresHere() bool {
	f, d := m.Frame(), m.declaring
	return f.Source == d.Source && d.Span.Start <= f.Node.Where().Start && f.Node.Where().End <= d.Span.End
}

// declaresInOp reports whether the name being evaluated is among the sizes of an op in pasted code with named sizes.
func (m *machine) declaresInOp() bool {
	if !m.sizesAreNamed || !m.Frame().IsTopLevel() || m.Frame().Module != m.main {
		return false
	}
	for _, argument := range slices.Backward(m.Frame().Arguments) {
		if callee, ok := argument.Callee.(*opFunction); ok {
			return callee.op.TakesSizes() && (callee.self != nil || argument.Position > 0)
		}
	}
	return false
}

// namedSize returns the named size of a name, which it declares if that is new.
func (m *machine) namedSize(name string) dim.Dim {
	if err := m.checkSizeName(name); err != nil {
		m.Stop(err)
	}
	m.sizesAreNamed = true
	return m.Env.Name(name)
}

// checkSizeName rejects a word that is more likely a mistake than the name of a size: the dtype in 3x4xf32, or an op
// without a | before it.
func (m *machine) checkSizeName(name string) *diag.Error {
	const longestLikeASize = len("chunk")
	if slices.Contains(m.Env.Names(), name) {
		return nil
	}
	if _, isDType := ops.ParseDType(ops.Torch, name); isDType && len(name) > 2 && strings.ContainsAny(name, "0123456789") && name == strings.ToLower(name) {
		return diag.Errorf(diag.Syntax, "%s is a dtype, not a size", name).WithHint("put a space before it, as in 3x4 %s", name)
	}
	if m.declaring.inShape || len(name) <= longestLikeASize {
		return nil
	}
	if op := catalog.Find(m.options.Framework, name, ops.AnyForm); op != nil && (op.Copies == ops.Never || op.Copies == ops.May) {
		return diag.Errorf(diag.Syntax, "%s is an op, not a size", name).WithHint("put a | before it")
	}
	return nil
}

// SizeNamed implements ops.Scope. The size becomes an argument of the step, so that it can be replayed without the program.
func (m *machine) SizeNamed(name string, declare bool) (size dim.Dim, found bool) {
	if !m.sizesAreNamed || !m.Frame().IsTopLevel() {
		return size, false
	}
	if value, isVariable := m.Variable(name); isVariable {
		size, found = value.(dim.Dim)
	} else if declare || slices.Contains(m.Env.Names(), name) {
		size, found = m.Env.Name(name), true
	}
	if found {
		m.patternSizes = append(m.patternSizes, ops.Arg{Keyword: name, Value: size})
	}
	return size, found
}

// DataSize implements ops.Scope. The names are n1, n2 and so on, without those that the program uses, and a binding may
// give one a number. A program that shares its Env with an earlier one gets no name, since it could not tell which of
// the earlier program's counts are its own too.
func (m *machine) DataSize(most dim.Dim) (dim.Dim, bool) {
	for {
		m.dataSizes++
		name := "n" + strconv.Itoa(m.dataSizes)
		if m.Spend(len(m.Source.Text) / 1024); mentions(m.Source.Text, name) || slices.Contains(m.Env.Names(), name) && !m.Env.IsDataSize(name) {
			continue
		}
		let := m.letOf(name)
		if let == nil || let.Range != nil {
			return m.Env.DataSize(name, most)
		}
		size, isSize := m.argumentOf(let, false).(dim.Dim)
		return size, isSize
	}
}

// mentions reports whether a text has a name as a word of its own.
func mentions(text, name string) bool {
	return strings.Contains(text, name) && slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.In(r, unicode.Letter, unicode.Digit) }), name)
}
