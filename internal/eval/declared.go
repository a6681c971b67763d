package eval

import (
	"strings"
	"unicode"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/syntax"
)

// unknownCall adds a hint on how to declare what a call returns. We never guess that, as most answers depend on its strides.
func (m *machine) unknownCall(e *syntax.Call, err *diag.Error) error {
	name := diag.Clip(syntax.Dotted(e.Callee))
	declare := diag.Bind("declare its result (with ; between several)", name+"()=2x4x16")
	switch {
	case strings.HasPrefix(strings.TrimPrefix(name, "torch."), "nn.") && !strings.Contains(name, ".functional."):
		declare = diag.Bind("call the layer by a name, and declare its result", "self.layer()=2x4x16")
	case strings.Contains(name, ".") && m.isUnbound(e.Callee):
		declare = diag.Bind(declare.Advice+" or bind a layer", name+"()=2x4x16", name+"=nn.Linear(16, 16)")
	}
	switch variable, method, changesLayout := m.inPlaceView(e); {
	case changesLayout:
		err.WithHint("write it out of place, as in %s = %[1]s.%s(…)", variable, method)
	case name == "":
	case err.Hint.Advice == "" || err.Hint.Setting == diag.OpList:
		declare.Meant = err.Hint.Meant // what looks like a typo may be a real op that tlayout lacks
		err.With(declare)
	}
	return err.At(e.Callee.Where())
}

// inPlaceView recognises a call such as x.transpose_(0, 1). It returns the variable whose layout changes, and the
// out-of-place op.
func (m *machine) inPlaceView(e *syntax.Call) (variable, method string, found bool) {
	callee, isMethod := e.Callee.(*syntax.Attribute)
	if !isMethod {
		return "", "", false
	}
	variable = syntax.Dotted(callee.Of)
	method, inPlace := strings.CutSuffix(callee.Name.Text, "_")
	if !inPlace || !isTensor(m.variables[variable]) {
		return "", "", false
	}
	op := catalog.Find(ops.Torch, method, ops.Method)
	return variable, method, op != nil && op.Copies == ops.Never
}

// declaredCall makes the tensors that --let says a call returns. It ignores arguments that are unbound or unsupported.
func (m *machine) declaredCall(e *syntax.Call, let *syntax.Let) (ops.Value, error) {
	var args []ops.Arg
	for i, arg := range e.Args {
		more, err := m.appendArguments(args, e.Args[i:i+1], nil)
		if err == nil {
			args = more
		} else if syntax.Dotted(arg.Value) == "" && !syntax.Is[*syntax.Outside](arg.Value) {
			return nil, err
		} else {
			m.passNamedIn(arg.Value)
		}
	}
	m.passNamedIn(e.Callee) // the tensor whose method this is
	first := len(m.Steps)
	m.UnknownCalls = append(m.UnknownCalls, first)
	delete(m.calls, let.Name) // or a declaration that mentions itself would recurse forever
	value, err := m.valueOf(let)
	m.calls[let.Name] = let
	inputs := graph.InputsOf(args)
	for i := first; i < len(m.Steps); i++ {
		step := &m.Steps[i]
		step.Place = m.placeOf(e.Span)
		if step.Effect == ops.Input {
			step.Text, step.Effect, step.Inputs, step.Call = m.callText(e), ops.Compute, inputs, graph.Call{}
		}
	}
	for _, arg := range args {
		m.Hold(arg.Value)
		m.Escape(arg.Value, graph.Passed)
	}
	if variable, _, changesLayout := m.inPlaceView(e); changesLayout && err == nil {
		m.set(variable, value)
	}
	return value, err
}

// passNamedIn notes that unknown code gets every variable that an expression names, where that was not evaluated.
func (m *machine) passNamedIn(e syntax.Expr) {
	endsName := func(r rune) bool { return r != '.' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for name := range strings.FieldsFuncSeq(m.current.Slice(e.Where()), endsName) {
		for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '.') {
			m.Escape(m.variables[name[:end]], graph.Passed)
		}
	}
}
